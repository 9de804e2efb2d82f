//! The decoder lab's commands: `velo dfr` and `velo vet`.

mod cases;
mod curves;
mod decode;
mod explain;
mod fit;
mod key;
mod merge;
mod out;
mod plot;
mod point;
mod progress;
mod rare;
mod rare_report;
mod replay;
mod report;
mod reproduce;
mod run;
mod tune;
mod values;
mod verify;
pub mod vet;
mod which_r;

use clap::Subcommand;

use crate::error::{Error, Result};

pub const EXAMPLES: &str = "Examples:
  velo dfr run --r 9749..9901 --decoder bgf --trials 20k --out bgf.json
  velo dfr rare --r 10253 --decoder bgf --seconds 60 --out bgf.json
  velo dfr fit bgf.json --at 12323
  velo dfr plot bgf.json --out bgf.svg";

/// The subcommands of `velo dfr`.
#[derive(Subcommand)]
pub enum Dfr {
    /// Measure a decoder's failure rate by simulation
    Run(run::Args),
    /// Estimate a failure rate too low to simulate, by splitting
    Rare(rare::Args),
    /// Extrapolate measured rates to a block size or a target rate
    Fit(fit::Args),
    /// Find the block size that a decoder needs for a target rate, from measured points
    WhichR(which_r::Args),
    /// Draw measured and rare-event rates with their intervals and fits, as PDF, SVG or PNG
    Plot(plot::Args),
    /// Add result files together, refusing to count a trial twice
    Merge(merge::Args),
    /// Show one trial or saved failure step by step, and confirm it on the slow model
    Replay(replay::Args),
    /// Decode given keys and errors, or saved failures, with any decoder
    Decode(decode::Args),
    /// Say why each saved failure failed: stuck, oscillating or unfinished
    Explain(explain::Args),
    /// Fit a decoder's schedule, or a threshold line, to a code
    Tune(tune::Args),
    /// Check a certificate of a lower bound on a failure rate, by repeating its work
    Verify(verify::Args),
    /// Repeat the experiments of Drucker, Gueron and Kostic, and write tables and plots
    Reproduce(reproduce::Args),
}

impl Dfr {
    pub fn run(self) -> Result {
        match self {
            Self::Run(args) => args.run(),
            Self::Rare(args) => args.run(),
            Self::Fit(args) => args.run(),
            Self::WhichR(args) => args.run(),
            Self::Plot(args) => args.run(),
            Self::Merge(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Decode(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Reproduce(args) => args.run(),
        }
    }
}

impl From<velo_lab::Error> for Error {
    fn from(error: velo_lab::Error) -> Self {
        match error {
            velo_lab::Error::Parameter(message) => Self::usage(message),
            other => Self::failure(other),
        }
    }
}
