//! `velo dfr run`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use velo_lab::front::RunOptions;

use super::key::KeyArgs;
use super::out::Out;
use super::point::PointArgs;
use super::progress::Progress;
use super::report::{ReportArgs, warn};
use super::values;
use crate::error::Result;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("stop").required(true).multiple(true))]
#[command(after_help = "Examples:
  velo dfr run --level 1 --r 9803..9949 --decoder bgf --trials 100k --out bgf.json
  velo dfr run --t 150..170:5 --decoder bgf,recall --trials 10k --csv")]
pub struct Args {
    /// Trials for each point, such as 1e6, 1_000_000 or 1M
    #[arg(long, value_name = "N", group = "stop", value_parser = values::positive_count)]
    trials: Option<u64>,
    /// Stop each point at this many failures
    #[arg(long, value_name = "N", group = "stop", value_parser = values::positive_count)]
    failures: Option<u64>,
    /// Stop each point after this time, such as 90, 15m or 2h
    #[arg(long, value_name = "TIME", group = "stop", value_parser = values::duration)]
    seconds: Option<Duration>,
    /// Seed of the keys and errors
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Threads, which change no count [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
    /// Run one of N equal parts of the trials, numbered from 0 or from 1
    #[arg(long, value_name = "I/N", requires = "trials", value_parser = values::shard)]
    shard: Option<(u64, u64)>,
    /// Result file to checkpoint to, and to resume from, or - to print one at the end
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    point: PointArgs,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    report: ReportArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let options = RunOptions {
            trials: self.trials,
            failures: self.failures,
            seconds: self.seconds.map(|time| time.as_secs_f64()),
            seed: self.seed,
            threads: self.threads,
            shard: self.shard,
        };
        let (run, points) = (options.run()?, self.key.points(&self.point)?);
        let mut progress = Progress::new(points.len());
        let mut out = Out::open(self.out.as_deref())?;
        let mut table = self.report.table(&points);
        for (index, point) in points.iter().enumerate() {
            let record =
                run.simulate_with(point, out.file(), |record| progress.watch(index, &run, record))?;
            let lines = match &mut table {
                Some(table) => table.lines(&record),
                None => self.report.lines(&record),
            };
            progress.hidden(|| {
                options.warnings(&record).iter().for_each(|warning| warn(warning));
                out.report(&record, &lines)
            })?;
            if progress.is_interrupted() {
                break;
            }
        }
        progress.finish(out)
    }
}
