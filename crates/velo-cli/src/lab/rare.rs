//! `velo dfr rare`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use velo_lab::front::RareOptions;
use velo_lab::{Certificate, Strata};

use super::out::Out;
use super::point::PointArgs;
use super::progress::Progress;
use super::report::{Table, print_aside};
use super::{rare_report, values, verify};
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("stop").required(true).multiple(true))]
#[command(after_help = "Examples:
  velo dfr rare --r 10253 --decoder bgf --iterations 7 --seconds 60
  velo dfr rare --r 12323 --errors near-n:26 --decodes 5M --out floor.json")]
pub struct Args {
    /// Time for each point and stratum, such as 90, 15m or 2h
    #[arg(long, value_name = "TIME", group = "stop", value_parser = values::duration)]
    seconds: Option<Duration>,
    /// Decodings for each, roughly. Unlike a time, this gives the same result on every machine
    #[arg(long, value_name = "N", group = "stop", value_parser = values::positive_count)]
    decodes: Option<u64>,
    /// Stop each when it has converged to within a factor 2^BITS
    #[arg(long, value_name = "BITS", group = "stop", value_parser = values::bits)]
    precision: Option<f64>,
    /// Also measure these classes, apart: all, near-n:24, type2:10..14, gathering:4000,1 and so on;
    /// may be repeated
    #[arg(long, value_name = "CLASSES")]
    strata: Vec<Strata>,
    /// Seed of the run
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Independent replicas, which is also the most threads that have work; a fine --precision can
    /// raise it [default: 16, or with --seconds at least the threads]
    #[arg(long, value_name = "N")]
    replicas: Option<u32>,
    /// Threads [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
    /// Run one of N equal parts of the replicas, numbered from 0 or from 1, for `velo dfr merge` to join
    #[arg(long, value_name = "I/N", requires = "decodes", conflicts_with_all = ["seconds", "precision"], value_parser = values::shard)]
    shard: Option<(u64, u64)>,
    /// Afterwards, write a certificate of a lower bound for `velo dfr verify`. That adds about a quarter to the work
    #[arg(long, value_name = "FILE", conflicts_with_all = ["shard", "strata"])]
    certificate: Option<PathBuf>,
    /// Result file to checkpoint to and to resume from, or - to print one at the end. It keeps the failures found
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    point: PointArgs,
    /// Print one JSON object a line for each point and stratum
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Print a table with one flat row for each point and stratum
    #[arg(long, conflicts_with_all = ["json", "rungs"], help_heading = "Output")]
    csv: bool,
    /// Also print the diagnostics of each rung
    #[arg(long, help_heading = "Output")]
    rungs: bool,
    /// Confidence of the intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = values::confidence, help_heading = "Output")]
    confidence: f64,
}

impl Args {
    pub fn run(self) -> Result {
        let options = RareOptions {
            seconds: self.seconds.map(|time| time.as_secs_f64()),
            decodes: self.decodes,
            precision: self.precision,
            confidence: self.confidence,
            seed: self.seed,
            replicas: self.replicas,
            shard: self.shard,
            threads: self.threads,
        };
        let (rare, points) = (options.local(), self.point.points(&self.strata)?);
        let mut progress = Progress::new(points.len());
        let mut out = Out::open(self.out.as_deref())?;
        if let Some(path) = &self.certificate {
            if points.len() > 1 {
                return Err(Error::usage(
                    "a certificate is for one point, so give one r, one t and one decoder",
                ));
            }
            Certificate::check_path(path)?;
        }
        let mut table = self.csv.then(|| Table::new(&points, self.confidence));
        for (index, point) in points.iter().enumerate() {
            let record =
                rare.run_with(point, out.file(), |schedule| progress.watch_rare(index, schedule))?;
            let lines = match &mut table {
                Some(table) => table.rare_lines(&record),
                None => rare_report::lines(&record, self.confidence, self.json, self.rungs),
            };
            progress.hidden(|| out.report_rare(&record, &lines))?;
            if progress.is_interrupted() {
                break;
            }
            if let Some(path) = &self.certificate {
                let watch = |done, all| progress.watch_replicas(done, all);
                let certificate = Certificate::new(&record, verify::threads(self.threads), &watch)?;
                certificate.save(path)?;
                let (name, bound) = (path.display(), certificate.log2_lower_bound());
                let note = format!("{name} certifies a DFR of at least 2^{bound:.2}");
                progress.hidden(|| print_aside(&[note]));
            }
        }
        progress.finish(out)
    }
}
