//! Why a decoding failed: what it left, and what more iterations would have done.

use std::fmt;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde::Serialize;
use velo_cpu::Backend;

use crate::bits::BitSet;
use crate::classes::nearest_near_codeword;
use crate::error::Result;
use crate::instance::{Instance, Trace};
use crate::point::{MAX_ITERATIONS, Point, Settings};
use crate::simulator::Simulator;

/// A failure is followed for this many iterations past its limit.
pub const FURTHER_ITERATIONS: u32 = 100;
/// A cycle counts once it has held for this many iterations, and has come round twice. Thresholds
/// that fall, and flips that expire, can start a decoder again after a shorter pause.
const SETTLED: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Decoded,
    /// More iterations leave the estimate as it is.
    Stuck,
    /// More iterations take the estimate round a cycle.
    Oscillating,
    /// The estimate was still on its way when the iterations ran out.
    Unfinished,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Decoded => "decoded",
            Self::Stuck => "stuck",
            Self::Oscillating => "oscillating",
            Self::Unfinished => "unfinished",
        })
    }
}

/// The word x^shift times one half of the key, in that half's block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct NearCodeword {
    pub block: u32,
    pub shift: u32,
    /// The wrong positions that are among its d.
    pub overlap: u32,
    /// The positions in which it differs from the wrong ones.
    pub distance: u32,
    /// The positions of the original error that are among its d.
    pub error_overlap: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnosis {
    /// The state at the point's limit.
    pub kind: Kind,
    pub failed: bool,
    pub iterations: u32,
    pub error_weight: u32,
    pub syndrome_weight: u32,
    pub near_codeword: Option<NearCodeword>,
    /// The state after the further iterations.
    pub fate: Kind,
    /// The iteration that reached it, or the last one if it is unfinished.
    pub fate_iteration: u32,
    /// The length of the cycle, if the fate is to oscillate.
    pub period: Option<u32>,
}

/// The same point with the further iterations.
pub fn prolonged(point: &Point) -> Result<Point> {
    let iterations = Some(MAX_ITERATIONS.min(point.iterations() + FURTHER_ITERATIONS));
    Settings { iterations, ..point.settings().clone() }.point()
}

impl Diagnosis {
    /// For a decoder of the lab's own.
    pub fn new(point: &Point, instance: &Instance) -> Result<Self> {
        let trace = |point: &Point| Simulator::new(point, Backend::selected()).trace(instance);
        Self::from_traces(point, instance, &trace(point)?, || trace(&prolonged(point)?))
    }

    /// `longer` decodes the same instance at the [`prolonged`] point.
    pub fn from_traces<E>(
        point: &Point,
        instance: &Instance,
        trace: &Trace,
        longer: impl FnOnce() -> std::result::Result<Trace, E>,
    ) -> std::result::Result<Self, E> {
        let outcome = trace.outcome;
        let failed = !outcome.succeeded();
        let (fate, fate_iteration, period) = match failed {
            true => fate(&longer()?, point.iterations() + FURTHER_ITERATIONS),
            false => (Kind::Decoded, outcome.iterations, None),
        };
        let is_late = failed && fate == Kind::Decoded || fate_iteration > outcome.iterations;
        Ok(Self {
            kind: if is_late { Kind::Unfinished } else { fate },
            failed,
            iterations: outcome.iterations,
            error_weight: outcome.error_weight,
            syndrome_weight: outcome.syndrome_weight,
            near_codeword: failed.then(|| nearest(point, instance, &trace.estimate)),
            fate,
            fate_iteration,
            period,
        })
    }
}

fn fate(trace: &Trace, limit: u32) -> (Kind, u32, Option<u32>) {
    let last = trace.outcome.iterations;
    if trace.outcome.succeeded() {
        return (Kind::Decoded, last, None);
    }
    let states = estimates(trace);
    // A decoder that stops by itself, as on a wrong word with the right syndrome, stays as it is.
    let has_stopped = last < limit.min(MAX_ITERATIONS);
    for period in 1..states.len().max(2) {
        let pairs = states.iter().rev().zip(states.iter().rev().skip(period));
        let held = pairs.take_while(|(later, earlier)| later == earlier).count();
        if has_stopped || held >= SETTLED.max(period) {
            let since = (states.len() - held - period) as u32;
            return match period {
                1 => (Kind::Stuck, since, None),
                _ => (Kind::Oscillating, since, Some(period as u32)),
            };
        }
    }
    (Kind::Unfinished, last, None)
}

/// A hash of the estimate at the start, and after each iteration.
fn estimates(trace: &Trace) -> Vec<u64> {
    let mut states = vec![0; trace.outcome.iterations as usize + 1];
    for step in &trace.steps {
        for &position in &step.flipped {
            states[step.iteration as usize] ^=
                SplitMix64::seed_from_u64(position.into()).next_u64();
        }
    }
    (1..states.len()).for_each(|index| states[index] ^= states[index - 1]);
    states
}

fn nearest(point: &Point, instance: &Instance, estimate: &[u32]) -> NearCodeword {
    let (r, mut wrong) = (point.r(), BitSet::new(point.code().n()));
    wrong.toggle_all(&instance.error);
    wrong.toggle_all(estimate);
    let (block, shift, overlap) = nearest_near_codeword(r, &instance.key, &wrong.to_vec());
    let ones = instance.key[block as usize].iter().map(|one| block * r + (one + shift) % r);
    NearCodeword {
        block,
        shift,
        overlap,
        distance: wrong.len() + point.d() - 2 * overlap,
        error_overlap: ones.filter(|position| instance.error.contains(position)).count() as u32,
    }
}
