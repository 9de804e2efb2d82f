//! Failure rates with exact intervals, and their extrapolation.

mod beta;
mod concavity;
mod fit;
mod polynomial;
mod sizing;
mod two_point;
mod weighted;

pub use fit::{Fit, Method};
pub use sizing::Sizing;

use beta::Beta;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::curve::Curve;
use crate::error::{Result, require};

/// The confidence at which a point contradicts a fit. It is high, because many points are tested.
const DOUBT: f64 = 0.999;

/// log2 of the interval of each count and estimate, by increasing r.
fn bounds(curve: &Curve, confidence: f64) -> Vec<(u32, (f64, f64))> {
    let counted = curve.points().iter().map(|&(r, rate)| (r, rate.interval(confidence)));
    let estimated =
        curve.estimates().iter().map(|(r, estimate)| (*r, estimate.rate(confidence).ci));
    let mut all: Vec<_> =
        counted.chain(estimated).map(|(r, (low, high))| (r, (low.log2(), high.log2()))).collect();
    all.sort_by_key(|&(r, _)| r);
    all
}

/// How many standard deviations a normal interval of this confidence reaches to each side.
pub(crate) fn normal_reach(confidence: f64) -> f64 {
    let share = if confidence > 0.0 { confidence.min(1.0 - 1e-12) } else { 0.0 };
    Normal::standard().inverse_cdf(0.5 + share / 2.0)
}

/// So many failures in so many trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    failures: u64,
    trials: u64,
}

impl Rate {
    /// Refuses more failures than trials.
    pub fn new(failures: u64, trials: u64) -> Result<Self> {
        require!(failures <= trials, "{failures} failures are more than the {trials} trials");
        Ok(Self::of(failures, trials))
    }

    pub(crate) fn of(failures: u64, trials: u64) -> Self {
        debug_assert!(failures <= trials);
        Self { failures, trials }
    }

    /// The number of failures.
    pub fn failures(self) -> u64 {
        self.failures
    }

    /// The number of trials.
    pub fn trials(self) -> u64 {
        self.trials
    }

    /// Failures over trials, or 0 if there were no trials.
    pub fn estimate(self) -> f64 {
        self.failures as f64 / self.trials.max(1) as f64
    }

    /// The Clopper-Pearson interval at a confidence between 0 and 1, such as 0.95.
    ///
    /// ```
    /// let (low, high) = velo_lab::Rate::new(0, 1000)?.interval(0.95);
    /// assert_eq!(low, 0.0);
    /// assert!((high - 0.003682).abs() < 1e-6);
    /// # Ok::<(), velo_lab::Error>(())
    /// ```
    pub fn interval(self, confidence: f64) -> (f64, f64) {
        let tail = (1.0 - confidence) / 2.0;
        let (failures, successes) = self.counts();
        let low =
            if failures == 0.0 { 0.0 } else { Beta::new(failures, successes + 1.0).quantile(tail) };
        let high = if successes == 0.0 {
            1.0
        } else {
            Beta::new(failures + 1.0, successes).quantile(1.0 - tail)
        };
        (low, high)
    }

    /// The distribution of the true rate, from a uniform prior.
    fn posterior(self) -> Beta {
        let (failures, successes) = self.counts();
        Beta::new(failures + 1.0, successes + 1.0)
    }

    fn counts(self) -> (f64, f64) {
        (self.failures as f64, (self.trials - self.failures) as f64)
    }

    pub(crate) fn log2(self) -> f64 {
        self.estimate().log2()
    }

    pub(crate) fn log2_interval(self, confidence: f64) -> (f64, f64) {
        let (low, high) = self.interval(confidence);
        (low.log2(), high.log2())
    }
}
