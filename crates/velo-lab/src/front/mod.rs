//! What the command and the Python package share, so that they only parse and print. Not a stable API.

mod diagnosis;
mod fits;
mod flat;
mod merge;
mod objects;
mod options;
mod report;
mod saved;
mod steps;
mod terminal;
mod words;

pub use diagnosis::{Diagnosis, FURTHER_ITERATIONS, Kind, NearCodeword, prolonged};
pub use fits::{fit_json, fit_with, sizing_json};
pub use flat::Csv;
pub use merge::{Merged, merge_files};
pub use options::{PointOptions, RareOptions, RunOptions, warnings};
pub use report::{rare_json, run_json, spectra, vet_json};
pub use saved::{DecoderChanges, saved_failures, saved_trials};
pub use steps::{Function, Steps};
pub use terminal::printable;
pub use words::{KeyPositions, Source, Word, parse_key, parse_words, read_failures};

pub use crate::reproduce::{PaperTable, ReproductionOptions, Stage};
pub use crate::run::{Workers, split_on};
pub use crate::schedules::read_schedule;
pub use crate::store::Claim;
pub use crate::threshold::EXPECTED as THRESHOLDS;
pub use crate::tune::{Tune, TuneProgress, Tuned};
