//! Rotations as a sorted chain of short shifts, for back ends with eight lanes.
//!
//! Write 8k = q r + u. In `strips`, a rotation by k shifts each lane by about u / 8 bits, and then
//! moves the lanes round by q. So `steps` sorts the indices by u, with public dummies among them that
//! keep every gap short. Each rotation is then one funnel shift of the one before, and one
//! permutation. Every key takes the same number of steps, and no address is secret.
//!
//! The same chain, walked backwards, multiplies by the key.

mod sort;
mod steps;
mod strips;

use velo_cpu::ct::Mask;
use velo_cpu::{Block, Scratch, Simd, Vector, dispatch, unrolled};

use super::{COUNTER_BITS, Room, Scoring};
use crate::Ring;
use steps::{TRIP, Walk};
use strips::Strips;

const LANES: usize = 8;
/// Whether this architecture has a back end with that many.
pub const IS_BUILT: bool = cfg!(all(target_arch = "x86_64", target_feature = "sse2"));

/// The bits of a counter that each trip adds to, and the others below the top one.
const LOW_BITS: usize = 3;
const HIGH_BITS: usize = 4;
const TOP_BIT: usize = LOW_BITS + HIGH_BITS;
/// The trips whose carries are added to the high bits together, or half as many in tight room.
const CARRIES: usize = 4;

const fn lanes<S: Simd>(_: S) -> usize {
    S::LANES
}

/// [`dispatch!`] that compiles the kernel only for the back ends that use it.
macro_rules! on_wide {
    ($ring:expr, |$simd:ident| $kernel:expr) => {
        velo_cpu::dispatch!($ring.backend(), |$simd| {
            $crate::counters::chain::if_wide(
                $simd,
                #[inline(always)]
                || $kernel,
            )
        })
    };
}
use on_wide;

#[inline(always)]
fn if_wide<S: Simd>(_: S, kernel: impl FnOnce()) {
    if const { S::LANES == LANES } { kernel() } else { unreachable!("a chain needs eight lanes") }
}

/// A trip reads this far into the next strip, so very short ones do not suit it.
pub const fn suits_size(r: usize) -> bool {
    Strips::rows(r) > TRIP + 1
}

pub fn suits(ring: Ring) -> bool {
    IS_BUILT && suits_size(ring.r()) && dispatch!(ring.backend(), |it| lanes(it)) == LANES
}

/// The chains of h0 and h1.
pub struct ChainKey<'a> {
    pub strips: Strips,
    /// 1 if a counter can reach the top bit, and else 0.
    top_planes: usize,
    forward: [&'a [u64]; 2],
    backward: [&'a [u64]; 2],
}

impl<'a> ChainKey<'a> {
    /// The scratch that it keeps, and then that of any call.
    pub const fn blocks(room: Room, r: usize, weight: usize) -> usize {
        let (steps, rows) = (steps::steps(r, weight), Strips::rows(r));
        let carries = if matches!(room, Room::Tight) { CARRIES / 2 } else { CARRIES };
        let counting = (1 + TOP_BIT + (weight >> TOP_BIT) + carries) * rows + 1;
        let others = Strips::square_rows(r) + Block::count(steps.next_power_of_two());
        4 * Block::count(steps) + rows + if counting > others { counting } else { others }
    }

    pub fn new(ring: Ring, supports: [&[u32]; 2], scratch: &mut Scratch<'a>) -> Self {
        let strips = Strips::new(ring);
        let [[f0, b0], [f1, b1]] = supports.map(|support| {
            let [forward, backward] =
                [(); 2].map(|()| scratch.take(steps::steps(ring.r(), support.len())));
            steps::plan(strips, [forward, backward], support, scratch.lend());
            [&*forward, &*backward]
        });
        let top_planes = supports[0].len() >> TOP_BIT;
        Self { strips, top_planes, forward: [f0, f1], backward: [b0, b1] }
    }

    pub fn add_syndrome(&self, sum: &mut [u64], error: [&[u64]; 2], mut scratch: Scratch<'_>) {
        let (strips, moving) = (self.strips, scratch.take(self.strips.words() + LANES));
        on_wide!(strips.ring, |simd| {
            let sum = &mut simd.vectors(sum)[..strips.rows];
            for (half, chain) in error.into_iter().zip(self.backward) {
                let mut walk = Walk::new(simd, strips, simd.vectors(moving), half);
                for trip in chain.as_chunks().0 {
                    walk.trip(
                        trip,
                        strips.rows,
                        #[inline(always)]
                        |row, [a, b, c, d, e, f, g, h]| {
                            sum[row] = sum[row].xor3(a, b).xor3(c, d).xor3(e, f).xor3(g, h);
                        },
                    );
                }
            }
            sum[strips.rows - 1] = sum[strips.rows - 1] & strips.last_row_mask(simd);
        });
    }
}

pub struct ChainCounters<'a> {
    key: &'a ChainKey<'a>,
    syndrome: &'a [u64],
    moving: &'a mut [u64],
    /// Row by row, one vector for each bit of the counters.
    low: &'a mut [u64],
    high: &'a mut [u64],
    /// Empty for a light key.
    top: &'a mut [u64],
    /// Trip by trip, the carries out of the low bits.
    carries: &'a mut [u64],
}

impl<'a> ChainCounters<'a> {
    pub fn new(key: &'a ChainKey<'a>, syndrome: &'a [u64], mut scratch: Scratch<'a>) -> Self {
        let [low, high, top] = [LOW_BITS, HIGH_BITS, key.top_planes]
            .map(|sets| scratch.take(sets * key.strips.words()));
        let moving = scratch.take(key.strips.words() + LANES);
        Self { key, syndrome, moving, low, high, top, carries: scratch.take_rest() }
    }

    pub fn count(&mut self, half: usize) {
        on_wide!(self.key.strips.ring, |simd| self.count_on(simd, self.key.forward[half]));
    }

    #[inline(always)]
    fn count_on<S: Simd>(&mut self, simd: S, chain: &[u64]) {
        let (rows, zero) = (self.key.strips.rows, simd.splat(0));
        let low = &mut simd.vectors(self.low).as_chunks_mut::<LOW_BITS>().0[..rows];
        let high = &mut simd.vectors(self.high).as_chunks_mut::<HIGH_BITS>().0[..rows];
        let (top, carries) = (simd.vectors(self.top), simd.vectors(self.carries));
        let is_tight = carries.len() < CARRIES * rows;
        let together = if is_tight { CARRIES / 2 } else { CARRIES };
        let (carries, mut later) = (&mut carries[..together * rows], chain.as_chunks().0);
        let mut walk = Walk::new(simd, self.key.strips, simd.vectors(self.moving), self.syndrome);
        low.fill([zero; LOW_BITS]);
        top.fill(zero);
        let mut is_first = true;
        // `chunks` would divide.
        while !later.is_empty() {
            let trips;
            (trips, later) = later.split_at(together.min(later.len()));
            for (number, trip) in trips.iter().enumerate() {
                let eights = &mut carries[number * rows..][..rows];
                walk.trip(
                    trip,
                    rows,
                    #[inline(always)]
                    |row, [a, b, c, d, e, f, g, h]| {
                        let [ones, twos, fours] = &mut low[row];
                        let (first, second) = (add(ones, a, b), add(ones, c, d));
                        let four = add(twos, first, second);
                        let (first, second) = (add(ones, e, f), add(ones, g, h));
                        eights[row] = add(fours, four, add(twos, first, second));
                    },
                );
            }
            carries[trips.len() * rows..].fill(zero);
            match (is_tight, core::mem::take(&mut is_first)) {
                (false, true) => add_carries::<_, true>(high, top, carries, zero),
                (false, false) => add_carries::<_, false>(high, top, carries, zero),
                (true, is_first) => add_two_carries(high, top, carries, is_first, zero),
            }
        }
    }

    pub fn at_least(&mut self, positions: &mut [u64], threshold: u64) {
        let strips = self.key.strips;
        on_wide!(strips.ring, |simd| {
            // The counter reaches the threshold if adding 256 less the threshold to it carries.
            let reachable = Mask::equal(threshold >> COUNTER_BITS, 0);
            let mut is_zero = [simd.splat(0); COUNTER_BITS];
            for (bit, is_zero) in is_zero.iter_mut().enumerate() {
                *is_zero = simd.splat((reachable & !Mask::bit(threshold, bit as u32)).word());
            }
            let low = simd.vectors(self.low).as_chunks::<LOW_BITS>().0;
            let high = simd.vectors(self.high).as_chunks::<HIGH_BITS>().0;
            let positions = &mut simd.vectors(positions)[..strips.rows];
            let (top, zero) = (simd.vectors(self.top), simd.splat(0));
            for (row, ((reached, low), high)) in positions.iter_mut().zip(low).zip(high).enumerate()
            {
                let mut carry = simd.splat(reachable.word());
                unrolled!(BIT in 0 1 2, carry = carry.majority(low[BIT], is_zero[BIT]));
                unrolled!(BIT in 0 1 2 3, carry = carry.majority(high[BIT], is_zero[LOW_BITS + BIT]));
                *reached = carry.majority(*top.get(row).unwrap_or(&zero), is_zero[TOP_BIT]);
            }
            positions[strips.rows - 1] = positions[strips.rows - 1] & strips.last_row_mask(simd);
        });
    }

    pub fn rescore(&mut self, estimate: &mut [u64], scores: &mut [u64], scoring: Scoring) {
        let strips = self.key.strips;
        on_wide!(strips.ring, |simd| {
            let (scoring, rows) = (scoring.on(simd), strips.rows);
            let low = &simd.vectors(self.low).as_chunks::<LOW_BITS>().0[..rows];
            let high = &simd.vectors(self.high).as_chunks::<HIGH_BITS>().0[..rows];
            let scores = &mut simd.vectors(scores).as_chunks_mut().0[..rows];
            let estimate = &mut simd.vectors(estimate)[..rows];
            let (top, zero) = (simd.vectors(self.top), simd.splat(0));
            for row in 0..rows {
                let ([a, b, c], [d, e, f, g]) = (low[row], high[row]);
                let counters = [a, b, c, d, e, f, g, *top.get(row).unwrap_or(&zero)];
                estimate[row] = scoring.update_at_stage(&mut scores[row], estimate[row], counters);
            }
            estimate[rows - 1] = estimate[rows - 1] & strips.last_row_mask(simd);
        });
    }
}

/// Adds two vectors to `sum`, and gives the carry.
#[inline(always)]
fn add<V: Vector>(sum: &mut V, a: V, b: V) -> V {
    let carry;
    (*sum, carry) = sum.full_add(a, b);
    carry
}

#[inline(always)]
fn add_carries<V: Vector, const IS_FIRST: bool>(
    high: &mut [[V; HIGH_BITS]],
    top: &mut [V],
    carries: &[V],
    zero: V,
) {
    let rows = high.len();
    let (a, b) = (&carries[..rows], &carries[rows..][..rows]);
    let (c, d) = (&carries[2 * rows..][..rows], &carries[3 * rows..][..rows]);
    for row in 0..rows {
        let mut bits = if IS_FIRST { [zero; HIGH_BITS] } else { high[row] };
        let pair = (add(&mut bits[0], a[row], b[row]), add(&mut bits[0], c[row], d[row]));
        let mut carry = add(&mut bits[1], pair.0, pair.1);
        unrolled!(BIT in 2 3, (bits[BIT], carry) = (bits[BIT] ^ carry, bits[BIT] & carry));
        add_to_top(top, row, carry);
        high[row] = bits;
    }
}

#[inline(always)]
fn add_two_carries<V: Vector>(
    high: &mut [[V; HIGH_BITS]],
    top: &mut [V],
    carries: &[V],
    is_first: bool,
    zero: V,
) {
    if is_first {
        high.fill([zero; HIGH_BITS]);
    }
    let (first, second) = carries.split_at(high.len());
    for (row, ((bits, &a), &b)) in high.iter_mut().zip(first).zip(second).enumerate() {
        let mut carry = add(&mut bits[0], a, b);
        unrolled!(BIT in 1 2 3, (bits[BIT], carry) = (bits[BIT] ^ carry, bits[BIT] & carry));
        add_to_top(top, row, carry);
    }
}

#[inline(always)]
fn add_to_top<V: Vector>(top: &mut [V], row: usize, carry: V) {
    if let Some(bits) = top.get_mut(row) {
        *bits = *bits ^ carry;
    }
}
