//! Trials on one thread.

use std::fmt;
use std::ops::{Range, RangeInclusive};

use velo_cpu::Backend;

use crate::algorithms;
use crate::classes::Urn;
use crate::engine::Decoding;
use crate::error::Result;
use crate::instance::{Instance, Outcome, Trace, check_key};
use crate::point::Point;
use crate::random::{Purpose, Stream};
use crate::tally::Tally;

/// Draws and decodes the trials of one point. It owns its working memory, so make one per thread.
///
/// ```
/// use velo_lab::{Backend, Decoder, Settings, Simulator};
///
/// let point = Settings::level(1, Decoder::Bgf)?.point()?;
/// let mut simulator = Simulator::new(&point, Backend::selected());
/// assert_eq!(simulator.run(1, 0..100).failures(), 0);
///
/// let instance = simulator.instance(1, 42);
/// assert!(simulator.decode(&instance)?.succeeded());
/// # Ok::<(), velo_lab::Error>(())
/// ```
pub struct Simulator {
    point: Point,
    decoding: Decoding,
    urn: Urn,
    /// The last key that was given, which a batch of errors need not check again.
    checked_key: Option<[Vec<u32>; 2]>,
}

/// How hard a decoding was.
#[derive(Clone, Copy)]
pub(crate) struct Hardness {
    /// The wrong positions summed over its iterations, or `None` if it failed.
    pub score: Option<u32>,
    /// The wrong positions after the first iteration.
    pub first_left: u32,
}

impl Simulator {
    /// The back end changes the speed, and never a result.
    pub fn new(point: &Point, backend: Backend) -> Self {
        Self {
            point: point.clone(),
            decoding: Decoding::new(point, backend),
            urn: Urn::new(point.code().n()),
            checked_key: None,
        }
    }

    /// The key and error of a trial. They depend on the seed, the code, the classes and the trial's
    /// number, and are the same in every release.
    pub fn instance(&mut self, seed: u64, trial: u64) -> Instance {
        let mut instance = Instance::default();
        self.draw_key(&mut instance, seed, trial / self.point.settings().errors_per_key);
        self.draw_error(&mut instance, seed, trial);
        instance
    }

    /// Decodes any instance with the point's r and d. The error may have any weight.
    pub fn decode(&mut self, instance: &Instance) -> Result<Outcome> {
        self.check(instance)?;
        Ok(self.decode_checked(instance, false))
    }

    /// Like [`decode`](Self::decode), and records every step.
    pub fn trace(&mut self, instance: &Instance) -> Result<Trace> {
        self.check(instance)?;
        self.decode_checked(instance, true);
        Ok(self.decoding.take_trace())
    }

    /// Like [`trace`](Self::trace), and decodes again on the slow model, which shares no code with
    /// the lab. It is an error if any step differs. The error must have the point's weight.
    pub fn confirm(&mut self, instance: &Instance) -> Result<Trace> {
        let trace = self.trace(instance)?;
        crate::slow::confirm(&self.point, instance, &trace)?;
        Ok(trace)
    }

    /// Runs the trials with these numbers. It runs none if the decoder is a Python function.
    pub fn run(&mut self, seed: u64, trials: Range<u64>) -> Tally {
        self.run_until(seed, trials, None, |_| false)
    }

    fn check(&mut self, instance: &Instance) -> Result<()> {
        self.point.check_built_in()?;
        if self.checked_key.as_ref() != Some(&instance.key) {
            check_key(&instance.key, self.point.code())?;
            self.checked_key.get_or_insert_default().clone_from(&instance.key);
        }
        instance.check_error(self.point.code())
    }

    /// Runs trials in order until `stop` says so. A given key takes the place of the drawn ones.
    pub(crate) fn run_until(
        &mut self,
        seed: u64,
        trials: Range<u64>,
        key: Option<&[Vec<u32>; 2]>,
        mut stop: impl FnMut(&Tally) -> bool,
    ) -> Tally {
        let errors_per_key = self.point.settings().errors_per_key;
        let mut tally = Tally::new(&self.point);
        if self.point.check_built_in().is_err() {
            return tally;
        }
        let mut instance = Instance::new(key.cloned().unwrap_or_default(), Vec::new());
        for trial in trials.clone() {
            if key.is_none() && (trial == trials.start || trial.is_multiple_of(errors_per_key)) {
                self.draw_key(&mut instance, seed, trial / errors_per_key);
            }
            self.draw_error(&mut instance, seed, trial);
            let outcome = self.decode_checked(&instance, false);
            tally.count(trial, outcome, self.decoding.error_weights());
            if stop(&tally) {
                break;
            }
        }
        tally
    }

    fn draw_key(&mut self, instance: &mut Instance, seed: u64, index: u64) {
        if let Some(key) = &self.point.settings().key {
            return instance.key.clone_from(key.halves());
        }
        let code = self.point.code();
        let mut stream = Stream::new(seed, code, Purpose::Key, index);
        self.point.settings().keys.draw(code, &mut instance.key, &mut self.urn, &mut stream);
    }

    fn draw_error(&mut self, instance: &mut Instance, seed: u64, trial: u64) {
        let (code, settings) = (self.point.code(), self.point.settings());
        let mut stream = Stream::new(seed, code, Purpose::Error, trial);
        settings.errors.draw(code, &instance.key, &mut instance.error, &mut self.urn, &mut stream);
        instance.noise.clear();
        self.urn.uniform(&mut instance.noise, settings.noise, code.r, &mut stream);
        instance.coins = stream.word();
    }

    /// Decodes, but gives up if the first iteration leaves a number of wrong positions outside `window`.
    pub(crate) fn hardness(
        &mut self,
        instance: &Instance,
        window: RangeInclusive<u32>,
    ) -> Hardness {
        self.decoding.start(instance, false);
        self.decoding.abandon_outside(window);
        algorithms::decode(&mut self.decoding, &self.point);
        let weights = self.decoding.error_weights();
        let sum = || weights.iter().fold(0, |sum: u32, &weight| sum.saturating_add(weight));
        Hardness {
            score: self.decoding.outcome().succeeded().then(sum),
            first_left: weights.first().copied().unwrap_or(0),
        }
    }

    fn decode_checked(&mut self, instance: &Instance, tracing: bool) -> Outcome {
        self.decoding.start(instance, tracing);
        algorithms::decode(&mut self.decoding, &self.point);
        self.decoding.outcome()
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("point", &self.point).finish_non_exhaustive()
    }
}
