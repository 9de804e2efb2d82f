//! One estimate from the runs of several seeds.

use serde::Serialize;

use super::diagnostics::{Sample, banded_margin};
use super::record::RareRecord;
use super::report::Component;
use crate::point::Point;

/// The mean of the replicas of all seeds of a point. Each is unbiased, whatever its plan.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pooled {
    /// The seeds.
    pub seeds: Vec<u64>,
    /// The number of replicas.
    pub replicas: usize,
    /// The rate. It has converged if every seed has, and their replicas agree with one another too.
    #[serde(flatten)]
    pub rate: Component,
    /// Whether any seed found a failure. If none did, the rate is unknown.
    pub found_failure: bool,
    /// Why it has not converged.
    pub reasons: Vec<String>,
}

impl Pooled {
    /// Pools those of the records that are of this point, if there are at least two.
    pub fn new(point: &Point, records: &[RareRecord], confidence: f64) -> Option<Self> {
        let own: Vec<_> = records.iter().filter(|record| record.point() == point).collect();
        if own.len() < 2 {
            return None;
        }
        let estimates: Vec<_> = own.iter().map(|record| record.estimate(confidence)).collect();
        let confidence = estimates[0].confidence;
        let sample =
            Sample(estimates.iter().flat_map(|one| one.replicas.iter().copied()).collect());
        let mut reasons = sample.doubts();
        for (record, _) in own.iter().zip(&estimates).filter(|(_, estimate)| !estimate.converged) {
            reasons.push(format!("seed {} has not converged", record.seed()));
        }
        // The runs' own intervals allow for how few tries there were, which the replicas cannot show.
        let dfr = sample.mean().min(1.0);
        let least = estimates.iter().map(|one| one.ci.0 / one.dfr).fold(0.0, f64::max);
        let has_bands = estimates.iter().any(|estimate| !estimate.bands.is_empty());
        let ci = match sample.interval(confidence).filter(|_| reasons.is_empty()) {
            Some((low, high)) if low == high && !has_bands => (dfr * least, (dfr / least).min(1.0)),
            Some(interval) => interval,
            None => (sample.lower_limit(confidence), 1.0),
        };
        let margin = if has_bands { banded_margin(sample.0.len(), confidence) } else { 1.0 };
        let rate = Component { dfr, ci, converged: reasons.is_empty() }.widened(margin);
        let seeds = own.iter().map(|record| record.seed()).collect();
        let found_failure = estimates.iter().any(|estimate| estimate.found_failure);
        Some(Self { seeds, replicas: sample.0.len(), rate, found_failure, reasons })
    }
}
