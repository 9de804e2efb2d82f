//! What the command and the Python package share, so that they only parse and print. Not a stable API.

mod fits;
mod flat;
mod merge;
mod options;
mod report;
mod terminal;
mod words;

pub use fits::{fit_json, fit_with, sizing_json};
pub use flat::Csv;
pub use merge::{Merged, merge_files};
pub use options::{PointOptions, RareOptions, RunOptions, warnings};
pub use report::{rare_json, run_json, vet_json};
pub use terminal::printable;
pub use words::{Word, parse_words, read_failures, read_words};

pub use crate::run::{Workers, split_on};
pub use crate::schedules::read_schedule;
pub use crate::store::Claim;
pub use crate::threshold::EXPECTED as THRESHOLDS;
pub use crate::tune::{Tune, TuneProgress, Tuned};
