//! Failure-rate experiments on QC-MDPC decoders: the library under `velo dfr` and `velo vet`.
//!
//! **Everything here runs in variable time.** It is for throw-away keys, and for offline vetting.
//!
//! [`Settings`] describe a code, a decoder and the classes of keys and errors, and are checked into a
//! [`Point`]. A [`Run`] simulates a point on all cores and gives a [`Record`], which a [`ResultFile`]
//! keeps. The records of several block sizes make a [`Curve`], for a [`Fit`] or a [`Plot`]. A
//! [`Simulator`] decodes single trials, or keys and errors of your own. [`Rare`] estimates rates
//! that are too low to simulate.
//!
//! ```
//! use velo_lab::{Decoder, Fit, Method, Results, Run, Settings};
//!
//! let mut settings = Settings::level(1, Decoder::Bgf)?;
//! let mut results = Results::default();
//! for r in [9749, 9803, 9859] {
//!     settings.r = r;
//!     results.add(&Run::new(2000).seed(1).simulate(&settings.point()?)?)?;
//! }
//! let fit = Fit::new(&results.curves(None)?[0], Method::BestLinear)?;
//! assert!(fit.log2_dfr(12323) < -50.0);
//! # Ok::<(), velo_lab::Error>(())
//! ```

mod algorithms;
mod bits;
mod classes;
mod code;
mod curve;
mod decoder;
mod engine;
mod error;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod front;
mod instance;
mod key;
mod names;
mod plot;
mod point;
mod random;
mod rare;
#[allow(missing_docs, reason = "only the hidden `front` shows its options")]
mod reproduce;
mod run;
mod schedules;
mod simulator;
mod slow;
mod stats;
mod store;
mod tally;
mod threshold;
#[allow(missing_docs, reason = "only the hidden `front` shows it")]
mod tune;
mod vet;

pub use classes::{ErrorClass, KeyClass};
pub use code::{MAX_D, MAX_R, is_admissible};
pub use curve::{Curve, Curves};
pub use decoder::{Decoder, Pick};
pub use error::Error;
pub use instance::{Instance, Outcome, Step, Trace};
pub use key::FixedKey;
pub use plot::Plot;
pub use point::{MAX_ITERATIONS, Point, Settings};
pub use rare::{
    BandReport, Certificate, Component, Estimate, Ladder, Pooled, Rare, RareRecord, RungReport,
    Schedule, Strata, Stratum, Task, TaskResult,
};
pub use reproduce::Reproduction;
pub use run::{Cluster, Part, Run};
pub use simulator::Simulator;
pub use stats::{Fit, Method, Rate, Sizing};
pub use store::{Record, ResultFile, Results};
pub use tally::{Histogram, Tally};
pub use threshold::Threshold;
pub use velo_cpu::Backend;
pub use velo_ring::{DecoderSchedule, ScheduleError};
pub use vet::{Feature, Verdict, Vetting};
