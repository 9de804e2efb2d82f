//! What a rare-event run reports.

use serde::Serialize;

use super::plan::Ladder;
use crate::classes::{ErrorClass, KeyClass};

/// A failure rate estimated by splitting. It is an estimate, not a bound.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean of the replicas, or 0 unless `found_failure`. Unless `converged`, it may be far too low.
    pub dfr: f64,
    /// The interval. Unless `converged`, it runs from `lower_limit` to 1.
    pub ci: (f64, f64),
    /// The confidence of every interval here.
    pub confidence: f64,
    /// Whether every diagnostic passed.
    pub converged: bool,
    /// Whether the main ladder reached a failure. If not, the rate is unknown, whatever `floor` is.
    pub found_failure: bool,
    /// Why it has not converged.
    pub reasons: Vec<String>,
    /// The lower end of an interval that holds even if the chains have stalled.
    pub lower_limit: f64,
    /// The work of the whole run, counted in decodings.
    pub decodes: u64,
    /// The wall-clock time of the whole run.
    pub seconds: f64,
    /// The estimate of each replica.
    pub replicas: Vec<f64>,
    /// The standard deviation of their log2.
    pub spread: Option<f64>,
    /// The lowest share of accepted moves at any rung of the main ladder.
    pub acceptance: Option<f64>,
    /// The failures of plain simulation that have descendants at the last rung, over all replicas.
    pub ancestors: u32,
    /// The part of `dfr` that the main ladder found. It is all of it unless there is a `floor`.
    pub main: Component,
    /// The rest: the failures near a member of N, if they are enough to matter.
    pub floor: Option<Component>,
    /// `main` once more, by another ladder and with less effort. It is only a check.
    pub rival: Option<Component>,
    /// The parts of `main`, if it had a ladder for each range of syndrome weights.
    pub bands: Vec<BandReport>,
    /// The classes that the run measured: the point's own if it has any, and each overlap passed.
    pub strata: Vec<Stratum>,
    /// The rungs of each ladder, from its top.
    pub rungs: Vec<RungReport>,
}

/// A rate within an [`Estimate`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Component {
    /// The mean of the replicas.
    pub dfr: f64,
    /// The interval, which ends at 1 unless `converged`.
    pub ci: (f64, f64),
    /// Whether every diagnostic passed.
    pub converged: bool,
}

impl Component {
    /// The same, with a converged interval that reaches at least this factor either way.
    pub(super) fn widened(self, factor: f64) -> Self {
        let (low, high) = self.ci;
        let ci = (low.min(self.dfr / factor), high.max((self.dfr * factor).min(1.0)));
        if self.converged { Self { ci, ..self } } else { self }
    }
}

/// The failures whose syndromes have a weight in some range, and so usually one first threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BandReport {
    /// The least weight and the greatest.
    pub syndrome_weights: (u32, u32),
    /// Their part of the failure rate.
    pub rate: Component,
}

/// A class of keys and errors. Density times rate is its part of the failure rate of all of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stratum {
    /// The keys.
    pub keys: KeyClass,
    /// The errors.
    pub errors: ErrorClass,
    /// log2 of a union bound on the share of all keys and errors that it holds.
    pub log2_density: f64,
    /// The failure rate within it.
    pub rate: Component,
    /// log2 of density times rate, if any failure was found.
    pub log2_contribution: Option<f64>,
}

/// The diagnostics of one rung. Counts are means over the replicas that reached it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RungReport {
    /// The ladder that it is on.
    pub ladder: Ladder,
    /// The class of the errors.
    pub errors: ErrorClass,
    /// Their weight. The decoder keeps the thresholds of the point's own t.
    pub t: u32,
    /// If given, a success counts too when its wrong positions, summed over the iterations, reach this.
    pub score: Option<u32>,
    /// On the ladder of a band, the least syndrome weight and the greatest.
    pub syndrome_weights: Option<(u32, u32)>,
    /// On the same, each member of the rung counts 2^(tilt × statistic) times.
    pub tilt: Option<f64>,
    /// The rate of this rung's event. Under a `tilt` each instance counts with its weight, so it is no probability.
    pub dfr: f64,
    /// The standard deviation of the replicas' log2 here.
    pub spread: Option<f64>,
    /// The share of moves accepted on the way here, unless the rung was simulated directly.
    pub acceptance: Option<f64>,
    /// The moves that a replica accepted, for each position of the key and the error.
    pub renewal: f64,
    /// The share of its trials, descents or moves that ended at this rung.
    pub survival: f64,
    /// The effective number of chains that found the failures.
    pub parents: f64,
    /// The number of failures of plain simulation that still have descendants.
    pub ancestors: f64,
    /// The share of the weight that was cut short.
    pub truncated: f64,
}
