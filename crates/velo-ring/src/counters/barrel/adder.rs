//! Bit-sliced sums in carry-save form: one full adder for each input.
//!
//! A *plane* holds one bit, of some weight 2^level, for every position. Whenever three planes have
//! one level, a full adder turns them into a sum and a carry, and frees the third for the next
//! rotation. The adder runs in that rotation's loop, on data that does not wait for it, and so
//! fills the slots that the shifts leave idle. If there is no room for another plane, half adders
//! move carries up until some level has three.

use velo_cpu::ct::Mask;
use velo_cpu::{Simd, Vector};

use super::MAX_WEIGHT;
use super::rotation::{Shifter, rotate};
use crate::counters::{COUNTER_BITS, Scoring};

const LEVELS: usize = MAX_WEIGHT.ilog2() as usize + 1;

/// Which planes have which level. This depends only on the number of inputs, so it is public.
#[derive(Clone, Copy)]
pub struct PlaneTally {
    /// A full level waits while a lower one is served, and can gain a fourth plane meanwhile.
    planes: [[usize; 4]; LEVELS + 1],
    counts: [usize; LEVELS + 1],
    used: usize,
}

impl PlaneTally {
    pub const EMPTY: Self = Self { planes: [[0; 4]; LEVELS + 1], counts: [0; LEVELS + 1], used: 0 };

    /// The planes that a sum of this many inputs needs.
    pub const fn planes_for(inputs: usize) -> usize {
        let (mut tally, mut added) = (Self::EMPTY, 0);
        while added < inputs {
            tally.next_input();
            added += 1;
        }
        tally.used
    }

    /// Up to two planes fewer, at the cost of some half adders.
    pub const fn fewer_planes_for(inputs: usize) -> usize {
        let ample = Self::planes_for(inputs);
        let mut planes = ample;
        while planes + 2 > ample && planes > 0 && Self::fits(inputs, planes - 1) {
            planes -= 1;
        }
        planes
    }

    const fn fits(inputs: usize, planes: usize) -> bool {
        let (mut tally, mut added) = (Self::EMPTY, 0);
        while added < inputs && tally.used <= planes {
            while tally.used == planes && tally.next_half_adder().is_some() {}
            tally.next_input();
            added += 1;
        }
        tally.used <= planes
    }

    /// Books a half adder towards a full one, unless that is due already or cannot be reached.
    /// Its sum goes to the first plane and its carry to the second.
    #[inline(always)]
    const fn next_half_adder(&mut self) -> Option<[usize; 2]> {
        // The highest pair that has a pair above it, or else the lowest pair.
        let (mut chosen, mut level) = (None, 0);
        while level < LEVELS {
            if self.counts[level] >= 3 {
                return None;
            }
            let can_carry = self.counts[level] == 2 && level + 1 < LEVELS;
            if can_carry && (chosen.is_none() || self.counts[level + 1] == 2) {
                chosen = Some(level);
            }
            level += 1;
        }
        let Some(level) = chosen else { return None };
        Some(self.half_adder(level))
    }

    #[inline(always)]
    const fn half_adder(&mut self, level: usize) -> [usize; 2] {
        let [sum, carry, ..] = self.planes[level];
        self.counts[level] = 1;
        self.push(level + 1, carry);
        [sum, carry]
    }

    #[inline(always)]
    const fn push(&mut self, level: usize, plane: usize) {
        self.planes[level][self.counts[level]] = plane;
        self.counts[level] += 1;
    }

    /// Books a full adder if one is due. Its sum goes to the first plane and its carry to the second.
    #[inline(always)]
    const fn next_adder(&mut self) -> Option<[usize; 3]> {
        let mut level = 0;
        while level < LEVELS {
            if self.counts[level] >= 3 {
                let [sum, carry, freed, fourth] = self.planes[level];
                self.planes[level][1] = fourth;
                self.counts[level] -= 2;
                self.push(level + 1, carry);
                return Some([sum, carry, freed]);
            }
            level += 1;
        }
        None
    }

    /// Books the plane of the next input, with the other two of the adder that frees it.
    #[inline(always)]
    const fn next_input(&mut self) -> (usize, Option<[usize; 2]>) {
        let (plane, others) = match self.next_adder() {
            Some([sum, carry, freed]) => (freed, Some([sum, carry])),
            None => {
                self.used += 1;
                (self.used - 1, None)
            }
        };
        self.push(0, plane);
        (plane, others)
    }
}

// Evaluating this shows that no level ever has a fifth.
const _: usize = PlaneTally::planes_for(MAX_WEIGHT);

#[inline(always)]
fn disjoint<V, const N: usize>(planes: &mut [V], rows: usize, wanted: [usize; N]) -> [&mut [V]; N] {
    let ranges = wanted.map(
        #[inline(always)]
        |plane| plane * rows..plane * rows + rows,
    );
    planes.get_disjoint_mut(ranges).expect("the tally books distinct planes")
}

/// Adds one rotation of `window` to the sum in `planes`, which have `rows` rows each.
#[inline(always)]
pub fn add_rotation<V: Vector>(
    tally: &mut PlaneTally,
    planes: &mut [V],
    rows: usize,
    window: &[V],
    shifter: Shifter<V>,
) {
    while (tally.used + 1) * rows > planes.len()
        && let Some(adder) = tally.next_half_adder()
    {
        half_add(planes, rows, adder);
    }
    match tally.next_input() {
        (plane, None) => rotate(
            shifter,
            window,
            disjoint(planes, rows, [plane]),
            #[inline(always)]
            |_, rotated| [rotated],
        ),
        (plane, Some([sum, carry])) => rotate(
            shifter,
            window,
            disjoint(planes, rows, [sum, carry, plane]),
            #[inline(always)]
            |[a, b, c], rotated| {
                let (sum, carry) = a.full_add(b, c);
                [sum, carry, rotated]
            },
        ),
    }
}

/// Propagates the carries, which leaves one plane at each level.
#[inline(always)]
pub fn finish<V: Vector>(tally: &mut PlaneTally, planes: &mut [V], rows: usize) {
    for level in 0..LEVELS {
        while let Some(adder) = tally.next_adder() {
            let [sum, carry, third] = disjoint(planes, rows, adder);
            for ((sum, carry), &third) in sum.iter_mut().zip(carry).zip(&*third) {
                (*sum, *carry) = sum.full_add(*carry, third);
            }
        }
        if tally.counts[level] == 2 {
            half_add(planes, rows, tally.half_adder(level));
        }
    }
}

#[inline(always)]
fn half_add<V: Vector>(planes: &mut [V], rows: usize, adder: [usize; 2]) {
    let [sum, carry] = disjoint(planes, rows, adder);
    for (sum, carry) in sum.iter_mut().zip(carry) {
        (*sum, *carry) = (*sum ^ *carry, *sum & *carry);
    }
}

/// Sets `reached` to the positions whose finished sum is at least the secret `threshold`.
#[inline(always)]
pub fn compare<S: Simd>(
    simd: S,
    reached: &mut [S::Vector],
    tally: &PlaneTally,
    planes: &[S::Vector],
    threshold: u64,
) {
    let rows = reached.len();
    let levels = tally.counts.iter().take_while(|&&count| count > 0).count();
    // From the lowest bit up: where the threshold has a one the sum needs one too, and where it
    // has a zero a one in the sum settles it.
    let reachable = Mask::equal(threshold >> levels, 0);
    reached.fill(simd.splat(reachable.word()));
    for level in 0..levels {
        let is_zero = simd.splat((reachable & !Mask::bit(threshold, level as u32)).word());
        for (reached, &bit) in reached.iter_mut().zip(&planes[tally.planes[level][0] * rows..]) {
            *reached = (bit & is_zero) | (*reached & (bit | is_zero));
        }
    }
}

/// Updates the scores and the estimate from the finished sum.
#[inline(always)]
pub fn rescore<S: Simd>(
    simd: S,
    estimate: &mut [S::Vector],
    scores: &mut [S::Vector],
    tally: &PlaneTally,
    planes: &[S::Vector],
    scoring: Scoring,
) {
    let (rows, scoring) = (estimate.len(), scoring.on(simd));
    // A light key has no planes at the upper levels.
    let mut levels: [&[S::Vector]; COUNTER_BITS] = [&[]; COUNTER_BITS];
    for (level, plane) in levels.iter_mut().enumerate() {
        if tally.counts[level] > 0 {
            *plane = &planes[tally.planes[level][0] * rows..][..rows];
        }
    }
    for (row, (estimate, scores)) in estimate.iter_mut().zip(scores.as_chunks_mut().0).enumerate() {
        let mut counters = [simd.splat(0); COUNTER_BITS];
        for (counter, plane) in counters.iter_mut().zip(&levels) {
            if let Some(&bits) = plane.get(row) {
                *counter = bits;
            }
        }
        *estimate = scoring.update_at_stage(scores, *estimate, counters);
    }
}
