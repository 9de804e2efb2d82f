//! `velo dfr reproduce`.

use std::path::PathBuf;

use velo_lab::Reproduction;

use super::progress::Progress;
use super::report::print_lines;
use super::values;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  velo dfr reproduce --trials 10k --out papers")]
pub struct Args {
    /// Most trials for each point of a curve. A later, larger budget adds to the same folder
    #[arg(long, value_name = "N", value_parser = values::positive_count)]
    trials: u64,
    /// Folder for results.json, report.md and the plots
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Seed of the keys and errors
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Threads, which change no count [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
}

impl Args {
    pub fn run(self) -> Result {
        let reproduction = Reproduction::new(self.trials, self.seed, self.threads)?;
        let experiments = reproduction.experiments();
        let mut progress = Progress::new(experiments.len());
        let flow = reproduction
            .run(&self.out, |index, record| progress.watch(index, &experiments[index].1, record))?;
        drop(progress);
        if flow.is_break() {
            return Err(Error::failure("the run was interrupted; the same command resumes it"));
        }
        print_lines(&[format!("wrote {}", self.out.join("report.md").display())])
    }
}
