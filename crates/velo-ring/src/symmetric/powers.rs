//! Squaring and k-squaring of a half.

use velo_cpu::{Block, Scratch, Simd, dispatch_gfni};

use super::fold::{Sides, clear_from, mirror, reversed, with_margins};
use super::network;
use crate::squaring::{interleave, tiles};
use crate::{KSquaring, Ring};

/// A plan for raising a half to the power 2^k.
#[derive(Clone, Copy, Debug)]
pub struct HalfSquaring {
    steps: KSquaring,
    network: Option<usize>,
}

impl HalfSquaring {
    /// Plans it.
    pub const fn new(r: usize, k: usize) -> Self {
        Self { steps: KSquaring::plan(r, k, true), network: network::find(r, k) }
    }

    pub(super) const fn blocks(r: usize) -> usize {
        2 * Block::count(2 * Ring::half_words(r) + tiles::OVERRUN_WORDS) + tiles::BLOCKS
    }
}

impl Ring {
    /// Raises a half to the power 2^k, by a plan for this r.
    pub fn k_square_half(self, half: &mut [u64], plan: &HalfSquaring, mut scratch: Scratch<'_>) {
        if let Some(number) = plan.network
            && network::apply(self.backend(), number, half)
        {
            return;
        }
        if let Some(tiling) = &plan.steps.tiling {
            let (mut scratch, n, length) = (scratch.lend(), self.r() / 2, half.len());
            let input = scratch.take(2 * length + tiles::OVERRUN_WORDS);
            let output = scratch.take_zeroed(input.len());
            dispatch_gfni!(self.backend(), |simd| mirror(simd, input, half));
            self.apply_tiling(tiling, output, input, 64 * length - 1 - n, scratch);
            dispatch_gfni!(self.backend(), |simd| unite_sides(simd, half, output, n));
        }
        for _ in 0..plan.steps.squarings {
            self.square_half(half, scratch.lend());
        }
    }

    /// A square takes the bits on the two sides of the half's middle in turn.
    pub(super) fn square_half(self, half: &mut [u64], mut scratch: Scratch<'_>) {
        let (n, string) = (self.r() / 2, with_margins(half, &mut scratch));
        let words = n.div_ceil(128).next_multiple_of(Block::WORDS);
        let (up, down) = (scratch.take(words), scratch.take(words));
        dispatch_gfni!(self.backend(), |simd| {
            part_sides(simd, [up, down], Sides::new(simd, string, n.div_ceil(2), words));
            let (even, odd) = if n % 2 == 0 { (up, down) } else { (down, up) };
            interleave(simd, half, even, odd);
            clear_from(simd, half, n);
        });
        half[n / 64 + 1..].fill(0);
    }
}

#[inline(always)]
fn part_sides<S: Simd>(simd: S, [up, down]: [&mut [u64]; 2], sides: Sides<'_, S>) {
    for (i, (up, down)) in simd.vectors(up).iter_mut().zip(simd.vectors(down)).enumerate() {
        let [upper, lower] = sides.at(i * S::LANES);
        (*up, *down) = (upper, reversed(simd, lower));
    }
}

/// Undoes [`mirror`], for a string that may have each bit on either side.
#[inline(always)]
fn unite_sides<S: Simd>(simd: S, half: &mut [u64], both: &mut [u64], n: usize) {
    let (middle, count) = (half.len() / S::LANES, n / 64 / S::LANES + 1);
    let (lower, upper) = simd.vectors(both)[middle - count..].split_at(count);
    let (vectors, upper) = (&mut simd.vectors(half)[..count], &upper[..count]);
    for i in 0..count {
        vectors[i] = upper[i] | reversed(simd, lower[count - 1 - i]);
    }
    clear_from(simd, half, n);
}
