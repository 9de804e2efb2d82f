//! What independent replicas say about their mean, and the reasons not to believe it.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::report::RungReport;
use crate::stats::Rate;

pub(super) const LEAST_REPLICAS: usize = 8;
/// Beyond this deviation of log2, a mean rests on replicas too rare to have been seen.
const MOST_SPREAD: f64 = 1.25;
const LEAST_EFFECTIVE_SHARE: f64 = 0.4;
/// The moves that a replica must accept at each rung, for each position of the key and the error.
const LEAST_RENEWAL: f64 = 0.25;
const LEAST_PARENTS: f64 = 1.5;
const MOST_TRUNCATED: f64 = 0.05;

/// Independent, unbiased estimates of one rate.
pub(super) struct Sample(pub Vec<f64>);

fn variance(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)
}

/// Student's interval for the logarithm of the mean, as a factor. Products are skewed, so the
/// standard error is at least that of Cox's method for a log-normal mean.
fn margin(replicas: usize, spread: f64, relative_variance: f64, confidence: f64) -> Option<f64> {
    let (count, of_logs) = (replicas as f64, (spread * std::f64::consts::LN_2).powi(2));
    let cox = of_logs / count + of_logs * of_logs / (2.0 * (count - 1.0));
    let error = cox.max(relative_variance / count).sqrt();
    let student = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    Some((error * student.inverse_cdf(0.5 + confidence / 2.0)).exp())
}

/// The least factor of an interval with bands. Taking away a tilt gives rare, large weights, and
/// replicas that met none agree on too low a rate. So their spread counts as the largest that is allowed.
pub(super) fn banded_margin(replicas: usize, confidence: f64) -> f64 {
    margin(replicas, MOST_SPREAD, 0.0, confidence).unwrap_or(f64::INFINITY)
}

impl Sample {
    pub fn mean(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, value| sum + value) / self.0.len().max(1) as f64
    }

    /// In units of the mean, because the squares of the rates could underflow.
    fn relative(&self) -> Vec<f64> {
        let mean = self.mean();
        self.0.iter().map(|value| value / mean).collect()
    }

    /// The standard deviation of log2. How far below the rest a replica falls hardly moves the mean,
    /// so each counts as at least a sixth of the median.
    pub fn spread(&self) -> Option<f64> {
        let mut alive: Vec<f64> = self.0.iter().copied().filter(|&value| value > 0.0).collect();
        alive.sort_by(f64::total_cmp);
        let least = alive.get(alive.len() / 2)? / 6.0;
        let logs: Vec<f64> = self.0.iter().map(|value| libm::log2(value.max(least))).collect();
        (alive.len() > 1).then(|| variance(&logs).sqrt())
    }

    /// The interval that the replicas' own scatter gives.
    pub fn interval(&self, confidence: f64) -> Option<(f64, f64)> {
        let factor = margin(self.0.len(), self.spread()?, variance(&self.relative()), confidence)?;
        Some(((self.mean() / factor).min(1.0), (self.mean() * factor).min(1.0)))
    }

    /// A lower confidence limit that needs no mixing. By Markov's inequality a replica exceeds c
    /// times the rate with a chance of at most 1/c, so half of them rarely do.
    pub fn lower_limit(&self, confidence: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let half = sorted.len().div_ceil(2);
        let (chance, _) = Rate::of(half as u64, sorted.len() as u64).interval(confidence);
        sorted[..half].last().map_or(0.0, |median| (median * chance).min(1.0))
    }

    /// A value that three quarters of the replicas reach. Both a poor ladder and a blind one lower it.
    pub fn lower_quartile(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() / 4).copied().unwrap_or(0.0)
    }

    /// The mean, allowing for how low scattered replicas tend to be.
    pub fn generous_mean(&self) -> f64 {
        self.mean() * libm::exp2(self.spread().unwrap_or(2.0 * MOST_SPREAD))
    }

    /// Whether the replicas give at least the order of magnitude.
    pub fn is_rough_guide(&self) -> bool {
        4 * self.dead() <= self.0.len()
            && self.spread().is_some_and(|spread| spread < 1.6 * MOST_SPREAD)
    }

    pub fn is_mostly_alive(&self) -> bool {
        2 * self.dead() <= self.0.len()
    }

    fn dead(&self) -> usize {
        self.0.iter().filter(|&&value| value == 0.0).count()
    }

    /// Why the replicas cannot support an interval.
    pub fn doubts(&self) -> Vec<String> {
        let count = self.0.len();
        if count < LEAST_REPLICAS {
            return vec![format!(
                "only {count} replicas finished, and an interval needs {LEAST_REPLICAS}"
            )];
        }
        let dead = self.dead();
        if dead > count / 8 {
            return vec![format!(
                "{dead} of {count} replicas found no failure, and at most an eighth may"
            )];
        }
        let mut doubts = Vec::new();
        if let Some(spread) = self.spread().filter(|&spread| spread > MOST_SPREAD) {
            doubts.push(format!(
                "the replicas disagree: their estimates have a standard deviation of {spread:.2} bits, and the limit is {MOST_SPREAD}"
            ));
        }
        let share = count as f64 / self.relative().iter().map(|value| value * value).sum::<f64>();
        if share < LEAST_EFFECTIVE_SHARE {
            let effective = share * count as f64;
            doubts.push(format!(
                "a few replicas outweigh the rest: the mean rests on about {effective:.1} of the {count}, and needs {:.1}",
                LEAST_EFFECTIVE_SHARE * count as f64
            ));
        }
        doubts
    }
}

/// Why the chains of these rungs may have stalled, even if the replicas agree.
pub(super) fn stalls(rungs: &[RungReport]) -> Vec<String> {
    // A rung that nearly all of the level above reaches needs no mixing, unless it weighs its members.
    let is_step = |rung: &RungReport| rung.survival < 0.9 || rung.tilt.is_some();
    let split = || rungs.iter().filter(|rung| rung.acceptance.is_some() && is_step(rung));
    let least =
        |value: fn(&RungReport) -> f64| split().min_by(|a, b| value(a).total_cmp(&value(b)));
    let place = |rung: &RungReport| match rung.score {
        Some(0) => "before any decoding".into(),
        Some(_) => format!("on the way to near-failures with a rate of 2^{:.1}", rung.dfr.log2()),
        None => format!("on the way to failures of {} errors of weight {}", rung.errors, rung.t),
    };
    let mut stalls = Vec::new();
    if let Some(rung) = least(|rung| rung.renewal).filter(|rung| rung.renewal < LEAST_RENEWAL) {
        stalls.push(format!(
            "the search hardly moved {}: it accepted {:.2}% of its moves, which is {:.2} for each position of the key and the error, and needs {LEAST_RENEWAL}",
            place(rung),
            100.0 * rung.acceptance.unwrap_or(0.0),
            rung.renewal
        ));
    }
    if let Some(rung) = least(|rung| rung.parents).filter(|rung| rung.parents < LEAST_PARENTS) {
        stalls.push(format!(
            "too few chains succeeded {}: about {:.1} in each replica, and it needs {LEAST_PARENTS}",
            place(rung),
            rung.parents
        ));
    }
    let truncated: f64 = split().map(|rung| rung.truncated).sum();
    if truncated > MOST_TRUNCATED {
        stalls.push(format!(
            "{:.0}% of the weight is in failures that hardly lead back up the ladder, so more may be missed",
            100.0 * truncated.min(1.0)
        ));
    }
    stalls
}
