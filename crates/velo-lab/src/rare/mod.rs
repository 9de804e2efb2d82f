//! Failure rates that plain simulation cannot reach, by splitting. `docs/rare-events.md` has the method.

mod bands;
mod certificate;
mod diagnostics;
mod drift;
mod estimate;
mod field;
mod guess;
mod guide;
mod harvest;
mod loads;
mod moves;
mod particle;
mod plan;
mod pool;
mod record;
mod report;
mod routes;
mod schedule;
mod scout;
mod statistic;
mod strata;
mod task;
mod tuning;
mod walker;

pub use certificate::Certificate;
pub use plan::Ladder;
pub use pool::Pooled;
pub use record::RareRecord;
pub use report::{BandReport, Component, Estimate, RungReport, Stratum};
pub use schedule::Schedule;
pub use strata::Strata;
pub use task::{Task, TaskResult};

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use velo_cpu::Backend;

use crate::error::{Result, require};
use diagnostics::LEAST_REPLICAS;
use record::MAX_REPLICAS;

/// The budget of a rare-event run. It needs at least one limit, and stops at the first that it reaches.
///
/// ```
/// use velo_lab::{Decoder, Rare, Settings};
///
/// let mut settings = Settings::level(1, Decoder::Bgf)?;
/// settings.r = 10037;
/// let record = Rare::new().seed(1).until_decodes(50_000).run(&settings.point()?)?;
/// let estimate = record.estimate(0.95);
/// assert!(1e-5 < estimate.dfr && estimate.dfr < 3e-4);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Rare {
    pub(crate) seed: u64,
    time: Option<Duration>,
    decodes: Option<u64>,
    precision: Option<(f64, f64)>,
    replicas: u32,
    shard: Option<(u64, u64)>,
    pub(crate) threads: usize,
    pub(crate) backend: Backend,
}

impl Default for Rare {
    fn default() -> Self {
        Self::new()
    }
}

impl Rare {
    /// Seed 0 and 16 replicas, on all cores and the fastest back end, with no limit yet.
    pub fn new() -> Self {
        Self {
            seed: 0,
            time: None,
            decodes: None,
            precision: None,
            replicas: 16,
            shard: None,
            threads: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            backend: Backend::selected(),
        }
    }

    /// Chooses the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Plans for this much running time, earlier runs included. The result then depends on the speed.
    pub fn until_time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Plans for about this many decodings, earlier runs included.
    pub fn until_decodes(self, decodes: u64) -> Self {
        Self { decodes: Some(decodes), ..self }
    }

    /// Stops when the estimate has converged, and its interval at this confidence reaches no further
    /// from it than a factor 2^bits.
    pub fn until_precision(self, bits: f64, confidence: f64) -> Self {
        Self { precision: Some((bits, confidence)), ..self }
    }

    /// Chooses the number of replicas in a round, which is the most tasks that can run at once.
    /// A fine precision can raise it.
    pub fn replicas(self, replicas: u32) -> Self {
        Self { replicas, ..self }
    }

    /// Runs only one of `count` equal parts of the last round's replicas, numbered from 0 or from 1.
    ///
    /// Every shard repeats the tuning, so all need the same seed and the same number of decodings, and
    /// no other limit. [`Results::add_rare`](crate::Results::add_rare) joins their records.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Some((index, count)), ..self }
    }

    /// Chooses the number of threads, which changes no result unless there is a time limit.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Chooses the back end, which changes no result unless there is a time limit.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Starts or resumes a run for a driver of your own. The record must have this budget's seed.
    pub fn schedule(&self, record: RareRecord) -> Result<Schedule> {
        record.point().check_splittable()?;
        require!(
            self.time.is_some() || self.decodes.is_some() || self.precision.is_some(),
            "a rare-event run needs a limit: a time, a number of decodings or a precision"
        );
        require!(
            self.precision.is_none_or(|(bits, confidence)| bits > 0.0
                && confidence > 0.0
                && confidence < 1.0),
            "the precision must be a positive number of bits, at a confidence between 0 and 1"
        );
        require!(
            (LEAST_REPLICAS as u32..=MAX_REPLICAS).contains(&self.replicas),
            "the number of replicas must be from {LEAST_REPLICAS} to {MAX_REPLICAS}"
        );
        if let Some((index, count)) = self.shard {
            require!(
                count > 0 && index <= count,
                "there is no shard {index} of {count}; they are numbered from 0 or from 1"
            );
            require!(
                self.time.is_none() && self.precision.is_none(),
                "shards must agree on their plan, so their only limit can be a number of decodings"
            );
            require!(
                count <= self.replicas.into(),
                "{count} shards cannot share {} replicas; ask for at least as many replicas",
                self.replicas
            );
        }
        require!(
            record.point().settings().errors_per_key == 1,
            "a rare-event run moves keys and errors together, so it takes no errors per key"
        );
        require!(
            record.seed() == self.seed,
            "the record has seed {}, not {}",
            record.seed(),
            self.seed
        );
        Ok(Schedule::new(self.clone(), record))
    }
}
