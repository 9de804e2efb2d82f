//! The counts of a set of trials. Their size does not grow with the number of trials.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Result, bad_data};
use crate::instance::Outcome;
use crate::point::Point;
use crate::stats::Rate;

/// The error weight is recorded after this many iterations at most.
const WATCHED_ITERATIONS: u32 = 12;
/// How many failing trials are remembered for replay.
pub(crate) const KEPT_FAILURES: usize = 100;

/// How often each value occurred.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Histogram(BTreeMap<u64, u64>);

impl Histogram {
    /// The values that occurred, in increasing order, each with its count.
    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> + '_ {
        self.0.iter().map(|(&value, &count)| (value, count))
    }

    /// The sum of the counts.
    pub fn total(&self) -> u64 {
        self.0.values().fold(0, |total, &count| total.saturating_add(count))
    }

    /// The mean value, or NaN if there is none.
    pub fn mean(&self) -> f64 {
        self.sum(|value| value) / self.total() as f64
    }

    /// The sample standard deviation, or NaN for fewer than two values.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        (self.sum(|value| (value - mean).powi(2)) / self.total().saturating_sub(1) as f64).sqrt()
    }

    fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.iter().map(|(value, count)| term(value as f64) * count as f64).sum()
    }

    fn add(&mut self, value: u64, count: u64) {
        *self.0.entry(value).or_default() += count;
    }

    fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(value, count)| self.add(value, count));
    }

    fn remove(&mut self, part: &Self) {
        self.0.retain(|value, count| {
            *count = count.saturating_sub(part.0.get(value).copied().unwrap_or(0));
            *count > 0
        });
    }
}

/// What happened in some trials of one point. The order in which they ran leaves no mark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    trials: u64,
    failures: u64,
    iterations: Histogram,
    error_weights: Vec<Histogram>,
    errors_per_key: u64,
    failures_per_key: Histogram,
    /// Trials and failures of the keys that have not yet met all of their errors.
    open_keys: BTreeMap<u64, (u64, u64)>,
    first_failures: Vec<u64>,
}

impl Tally {
    pub(crate) fn new(point: &Point) -> Self {
        Self {
            trials: 0,
            failures: 0,
            iterations: Histogram::default(),
            error_weights: vec![
                Histogram::default();
                point.iterations().min(WATCHED_ITERATIONS) as usize
            ],
            errors_per_key: point.settings().errors_per_key,
            failures_per_key: Histogram::default(),
            open_keys: BTreeMap::new(),
            first_failures: Vec::new(),
        }
    }

    /// The number of trials.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The trials in which the decoder did not find the error.
    pub fn failures(&self) -> u64 {
        self.failures
    }

    /// The failure rate.
    pub fn rate(&self) -> Rate {
        self.rate_within(u32::MAX)
    }

    /// The failure rate that a limit of so many iterations would have had, up to the point's own limit.
    pub fn rate_within(&self, iterations: u32) -> Rate {
        let late = self.iterations.iter().filter(|&(needed, _)| needed > iterations.into());
        Rate::of(self.failures + late.map(|(_, count)| count).sum::<u64>(), self.trials)
    }

    /// The iterations that the successful trials took.
    pub fn iterations(&self) -> &Histogram {
        &self.iterations
    }

    /// The number of wrong positions after each iteration, for the first 12.
    pub fn error_weights(&self) -> &[Histogram] {
        &self.error_weights
    }

    /// The failures of each key that has met all of its errors.
    pub fn failures_per_key(&self) -> &Histogram {
        &self.failures_per_key
    }

    /// The lowest numbers of failing trials, at most 100.
    pub fn first_failures(&self) -> &[u64] {
        &self.first_failures
    }

    /// Adds a trial whose number is above all those counted so far.
    pub(crate) fn count(&mut self, trial: u64, outcome: Outcome, error_weights: &[u32]) {
        self.trials += 1;
        if outcome.succeeded() {
            self.iterations.add(outcome.iterations.into(), 1);
        } else {
            self.failures += 1;
            if self.first_failures.len() < KEPT_FAILURES {
                self.first_failures.push(trial);
            }
        }
        for (index, histogram) in self.error_weights.iter_mut().enumerate() {
            histogram
                .add(error_weights.get(index).copied().unwrap_or(outcome.error_weight).into(), 1);
        }
        self.count_for_key(trial / self.errors_per_key, 1, (!outcome.succeeded()).into());
    }

    fn count_for_key(&mut self, key: u64, trials: u64, failures: u64) {
        let (earlier_trials, earlier_failures) = self.open_keys.remove(&key).unwrap_or_default();
        let (trials, failures) = (trials + earlier_trials, failures + earlier_failures);
        if trials == self.errors_per_key {
            self.failures_per_key.add(failures, 1);
        } else {
            self.open_keys.insert(key, (trials, failures));
        }
    }

    /// Adds other trials of the same point and seed.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.trials += other.trials;
        self.failures += other.failures;
        self.iterations.merge(&other.iterations);
        self.error_weights
            .iter_mut()
            .zip(&other.error_weights)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self.failures_per_key.merge(&other.failures_per_key);
        for (&key, &(trials, failures)) in &other.open_keys {
            self.count_for_key(key, trials, failures);
        }
        self.first_failures.extend(&other.first_failures);
        self.first_failures.sort_unstable();
        self.first_failures.truncate(KEPT_FAILURES);
    }

    /// Takes away some of its trials. If they were not its own, `check` fails afterwards.
    pub(crate) fn remove(&mut self, part: &Self, is_removed: impl Fn(u64) -> bool) {
        self.trials = self.trials.saturating_sub(part.trials);
        self.failures = self.failures.saturating_sub(part.failures);
        self.iterations.remove(&part.iterations);
        for (ours, theirs) in self.error_weights.iter_mut().zip(&part.error_weights) {
            ours.remove(theirs);
        }
        self.failures_per_key.remove(&part.failures_per_key);
        self.open_keys.retain(|key, _| !part.open_keys.contains_key(key));
        self.first_failures.retain(|&trial| !is_removed(trial));
    }

    /// Refuses counts from a file that cannot be those of so many trials at this point.
    pub(crate) fn check(&self, point: &Point, trials: u64) -> Result<()> {
        let blank = Self::new(point);
        let consistent = self.trials == trials
            && self.failures.checked_add(self.iterations.total()) == Some(trials)
            && self.errors_per_key == blank.errors_per_key
            && self.error_weights.len() == blank.error_weights.len()
            && self.error_weights.iter().all(|histogram| histogram.total() == trials)
            && self.failures_per_key.total() <= trials
            && self.open_keys.values().all(|&(seen, failed)| failed <= seen && seen <= trials);
        if !consistent {
            bad_data!("the counts for {point} do not add up; the file was edited or damaged");
        }
        Ok(())
    }
}
