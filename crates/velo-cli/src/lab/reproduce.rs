//! `velo dfr reproduce`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use velo_lab::front::{PaperTable, RareOptions, ReproductionOptions, Stage};

use super::progress::Progress;
use super::report::print_lines;
use super::values;
use crate::error::{Error, Result};

const RARE_LIMITS: [&str; 3] = ["rare_seconds", "rare_decodes", "rare_precision"];
const RARE_HEADING: &str =
    "The rare-event estimator, at the papers' block sizes for BIKE-1 at Level 1";

#[derive(clap::Args)]
#[command(group = ArgGroup::new("rare").args(RARE_LIMITS).multiple(true))]
#[command(group = ArgGroup::new("work").args(["trials", "report_only"]).args(RARE_LIMITS).required(true).multiple(true))]
#[command(after_help = "Examples:
  velo dfr reproduce --trials 10k --out papers
  velo dfr reproduce --table bike3-l1 --trials 100k --out papers
  velo dfr reproduce --table recommended --rare-decodes 2M --out papers")]
pub struct Args {
    /// Most trials for each point of a curve. A later, larger budget adds to the same folder
    #[arg(long, value_name = "N", value_parser = values::positive_count)]
    trials: Option<u64>,
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help = table_help())]
    table: Vec<PaperTable>,
    /// Run nothing, and write the report of what the folder holds
    #[arg(long, conflicts_with_all = ["trials", "table", "rare"])]
    report_only: bool,
    /// Folder for results.json, report.md and the plots
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Seed of the keys and errors
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Threads [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
    /// Time for each point, such as 90, 15m or 2h
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = RARE_HEADING)]
    rare_seconds: Option<Duration>,
    /// Decodings for each, roughly. Unlike a time, this gives the same result on every machine
    #[arg(long, value_name = "N", value_parser = values::positive_count, help_heading = RARE_HEADING)]
    rare_decodes: Option<u64>,
    /// Stop each when it has converged to within a factor 2^BITS
    #[arg(long, value_name = "BITS", value_parser = values::bits, help_heading = RARE_HEADING)]
    rare_precision: Option<f64>,
    /// Independent replicas [default: as for `velo dfr rare`]
    #[arg(long, value_name = "N", requires = "rare", help_heading = RARE_HEADING)]
    rare_replicas: Option<u32>,
}

impl Args {
    pub fn run(self) -> Result {
        let Self { trials, seed, threads, .. } = self;
        let rare = RareOptions {
            seconds: self.rare_seconds.map(|time| time.as_secs_f64()),
            decodes: self.rare_decodes,
            precision: self.rare_precision,
            confidence: 0.95,
            seed,
            replicas: self.rare_replicas,
            shard: None,
            threads,
        };
        let has_limit = rare.seconds.or(rare.precision).is_some() || rare.decodes.is_some();
        let rare = has_limit.then(|| rare.local());
        let plan =
            ReproductionOptions { tables: self.table, trials, rare, seed, threads }.plan()?;
        let mut progress = Progress::new(plan.stages());
        let flow = plan.run_stages(&self.out, &mut |index, stage| match stage {
            Stage::Plain(run, record) => progress.watch(index, run, record),
            Stage::Rare(schedule) => progress.watch_rare(index, schedule),
        })?;
        drop(progress);
        if flow.is_break() {
            return Err(Error::failure("the run was interrupted; the same command resumes it"));
        }
        print_lines(&[format!("wrote {}", self.out.join("report.md").display())])
    }
}

fn table_help() -> String {
    let names: Vec<String> = PaperTable::all().map(|table| table.to_string()).collect();
    format!("Run only these: {} [default: all]", names.join(", "))
}
