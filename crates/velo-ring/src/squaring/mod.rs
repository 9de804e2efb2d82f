//! Squaring and k-squaring, which in this ring only move bits.

mod planning;
pub mod tiles;

use velo_cpu::{Block, MAX_LANES, Pairs, Scratch, Simd, dispatch};

use crate::{Ring, words};
pub use planning::KSquaring;

impl Ring {
    /// Raises `element` to the power 2^k, by a plan for this r.
    pub fn k_square(self, element: &mut [u64], plan: &KSquaring, mut scratch: Scratch<'_>) {
        if let Some(tiling) = &plan.tiling {
            let mut scratch = scratch.lend();
            let [input, output] =
                [(); 2].map(|()| scratch.take_zeroed(self.words() + tiles::OVERRUN_WORDS));
            input[..self.words()].copy_from_slice(element);
            self.apply_tiling(tiling, output, input, 0, scratch);
            element.copy_from_slice(&output[..self.words()]);
            self.clear_padding(element);
        }
        for _ in 0..plan.squarings {
            self.square(element, scratch.lend());
        }
    }

    #[inline(never)]
    pub(crate) fn apply_tiling(
        self,
        tiling: &tiles::Tiling,
        output: &mut [u64],
        input: &mut [u64],
        start: usize,
        scratch: Scratch<'_>,
    ) {
        dispatch!(self.backend(), |simd| tiling.apply(simd, output, input, start, scratch));
    }

    /// The scratch of [`Ring::k_square`] and [`Ring::square`].
    pub const fn k_square_blocks(r: usize) -> usize {
        2 * Block::count(r.div_ceil(64) + tiles::OVERRUN_WORDS) + tiles::BLOCKS
    }

    /// Squares `element`: its lower half goes to the even positions, its upper half to the odd.
    pub fn square(self, element: &mut [u64], mut scratch: Scratch<'_>) {
        dispatch!(self.backend(), |simd| {
            let half = self.words().div_ceil(2).next_multiple_of(MAX_LANES);
            let (lower, upper, spread) =
                (scratch.take(half), scratch.take(half), scratch.take(2 * half));
            words::copy_shifted_down(simd, lower, element, 0);
            words::copy_shifted_down(simd, upper, element, self.r().div_ceil(2));
            interleave(simd, spread, lower, upper);
            words::copy_shifted_down(simd, element, spread, 0);
            self.clear_padding(element);
        });
    }
}

/// Sets `spread` to the bits of `even` and `odd` in turn. They are whole blocks.
/// A carry-less square moves bit i to 2i.
#[inline(always)]
pub fn interleave<S: Simd>(simd: S, spread: &mut [u64], even: &[u64], odd: &[u64]) {
    if const { S::LANES == 1 } {
        // The portable multiplier is far slower than five exchanges.
        for ((pair, even), odd) in spread.as_chunks_mut().0.iter_mut().zip(even).zip(odd) {
            *pair = [even & 0xffff_ffff | odd << 32, even >> 32 | odd & !0xffff_ffff]
                .map(interleave_halves);
        }
        return;
    }
    let step = S::Pairs::WORDS;
    for at in (0..even.len() / step).map(|i| i * step) {
        let (even, odd) = (simd.load_pairs(&even[at..]), simd.load_pairs(&odd[at..]));
        let ([a, b], [c, d]) = (even.times(even), odd.times(odd));
        let mut squares = [a ^ c.doubled(), b ^ d.doubled()];
        // Unzipping this often puts the pairs of the two in turn.
        for _ in 0..S::Pairs::COUNT.ilog2() {
            squares = squares[0].unzip(squares[1]);
        }
        squares[0].write(&mut spread[2 * at..]);
        squares[1].write(&mut spread[2 * at + step..]);
    }
}

/// The perfect shuffle of a word's two halves.
#[inline(always)]
fn interleave_halves(mut word: u64) -> u64 {
    for level in (0..5).rev() {
        let width = 1 << level;
        let moved =
            (word ^ word >> width) & !words::LOWER_HALVES[level] & words::LOWER_HALVES[level + 1];
        word ^= moved | moved << width;
    }
    word
}
