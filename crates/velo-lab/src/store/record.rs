//! The trials of one point and one seed.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::trial_set::TrialSet;
use crate::error::{Error, Result, bad_data};
use crate::point::Point;
use crate::tally::Tally;

/// A tally that knows which trials it counts, and so can be resumed and merged safely.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Record {
    point: Point,
    seed: u64,
    ranges: TrialSet,
    seconds: f64,
    tally: Tally,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    point: Point,
    seed: u64,
    ranges: TrialSet,
    seconds: f64,
    tally: Tally,
}

impl TryFrom<Unchecked> for Record {
    type Error = Error;

    fn try_from(Unchecked { point, seed, ranges, seconds, tally }: Unchecked) -> Result<Self> {
        if !ranges.is_well_formed() {
            bad_data!("the ranges of trials for {point} overlap or are out of order");
        }
        tally.check(&point, ranges.len())?;
        Ok(Self { point, seed, ranges, seconds, tally })
    }
}

impl Record {
    /// A record of no trials.
    pub fn new(point: &Point, seed: u64) -> Self {
        Self {
            point: point.clone(),
            seed,
            ranges: TrialSet::default(),
            seconds: 0.0,
            tally: Tally::new(point),
        }
    }

    /// The point.
    pub fn point(&self) -> &Point {
        &self.point
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The counts.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The wall-clock time of all the runs that it holds.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The numbers of the trials that it counts, in order.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> + '_ {
        self.ranges.ranges()
    }

    /// The stretches of `trials` that it does not count yet.
    pub fn missing(&self, trials: Range<u64>) -> Vec<Range<u64>> {
        self.ranges.missing(trials)
    }

    /// Adds other trials of the same point and seed. If any is counted already, nothing changes.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if !self.is_for(&other.point, other.seed) {
            bad_data!(
                "cannot add {} with seed {} to {} with seed {}",
                other.point,
                other.seed,
                self.point,
                self.seed
            );
        }
        if let Some(both) = other.ranges().find_map(|range| self.ranges.overlap(&range)) {
            bad_data!(
                "trials {} to {} of {} with seed {} would be counted twice",
                both.start,
                both.end - 1,
                self.point,
                self.seed
            );
        }
        other.ranges().for_each(|range| self.ranges.insert(range));
        self.tally.merge(&other.tally);
        self.seconds += other.seconds;
        Ok(())
    }

    pub(crate) fn is_for(&self, point: &Point, seed: u64) -> bool {
        self.seed == seed && self.point == *point
    }

    /// Adds consecutive new trials, of which `first` is the lowest.
    pub(crate) fn add(&mut self, first: u64, tally: &Tally, seconds: f64) {
        self.ranges.insert(first..first + tally.trials());
        self.tally.merge(tally);
        self.seconds += seconds;
    }
}
