//! Strings of bits read outwards from a centre: upwards, and downwards as in a mirror.

use velo_cpu::{Block, Scratch, Simd, Vector};

use super::by_bytes;
use crate::words::{Window, blocks, blocks_mut, each_in_blocks};

/// A string that is folded has this many words of junk before it, and twice as many after it.
pub const MARGIN_WORDS: usize = Block::WORDS;

/// A copy of `words` and one zero word, between margins.
#[inline(always)]
pub fn with_margins<'a>(words: &[u64], scratch: &mut Scratch<'a>) -> &'a mut [u64] {
    let copy = scratch.take(words.len() + 3 * MARGIN_WORDS);
    copy[MARGIN_WORDS..][..words.len()].copy_from_slice(words);
    copy[MARGIN_WORDS + words.len()] = 0;
    copy
}

/// The two sides of a centre in a string with margins.
#[derive(Clone, Copy)]
pub struct Sides<'a, S: Simd> {
    up: Window<'a, S>,
    down: Window<'a, S>,
    last: usize,
}

impl<'a, S: Simd> Sides<'a, S> {
    /// For reading `words` words of each, which are whole vectors.
    #[inline(always)]
    pub fn new(simd: S, string: &'a [u64], centre: usize, words: usize) -> Self {
        let centre = 64 * MARGIN_WORDS + centre;
        let (up, down) =
            (Window::new(simd, string, centre), Window::new(simd, string, centre - 64 * words));
        Self { up: up.first(words), down: down.first(words), last: words - S::LANES }
    }

    /// The vectors that are this many words from the centre. The lower one is still to be reversed.
    #[inline(always)]
    pub fn at(&self, distance: usize) -> [S::Vector; 2] {
        [self.up.at(distance), self.down.at(self.last - distance)]
    }
}

/// Sets bit i of `half`, for i below n, to the sum of bits c + i and c - 1 - i over each centre c.
/// Its padding must be zeros already.
#[inline(always)]
pub fn fold<S: Simd, const N: usize>(
    simd: S,
    half: &mut [u64],
    n: usize,
    string: &[u64],
    centres: [usize; N],
) {
    let words = n.div_ceil(64).next_multiple_of(S::LANES);
    const { assert!(N <= 2) };
    let sides = [
        Sides::new(simd, string, centres[0], words),
        Sides::new(simd, string, centres[N - 1], words),
    ];
    for (i, vector) in simd.vectors(&mut half[..words]).iter_mut().enumerate() {
        let mut sums = [simd.splat(0); 2];
        for sides in &sides[..N] {
            let [up, down] = sides.at(i * S::LANES);
            sums = [sums[0] ^ up, sums[1] ^ down];
        }
        *vector = sums[0] ^ reversed(simd, sums[1]);
    }
    clear_from(simd, half, n);
}

/// Clears the bits from `n` to the end of their vector.
#[inline(always)]
pub fn clear_from<S: Simd>(simd: S, half: &mut [u64], n: usize) {
    let (lanes, last) = (simd.lane_numbers(), simd.splat((n / 64 % S::LANES) as u64));
    let kept = lanes.less_than(last) | lanes.equals(last) & simd.splat((1 << (n % 64)) - 1);
    let vector = &mut simd.vectors(half)[n / 64 / S::LANES];
    *vector = *vector & kept;
}

/// Sets `both` to `half` backwards, and then forwards.
#[inline(always)]
pub fn mirror<S: Simd>(simd: S, both: &mut [u64], half: &[u64]) {
    let (length, (lower, upper)) = (half.len(), both.split_at_mut(half.len()));
    let (half, lower, upper) =
        (blocks(half, length), blocks_mut(lower, length), blocks_mut(upper, length));
    each_in_blocks(
        length,
        S::LANES,
        #[inline(always)]
        |i, at| {
            let vector = simd.load(&half[i][at..]);
            vector.store(&mut upper[i][at..]);
            reversed(simd, vector)
                .store(&mut lower[half.len() - 1 - i][Block::WORDS - S::LANES - at..]);
        },
    );
}

/// Sets `backwards`, which is whole blocks, to the bits of `words` and of zeros after them, reversed.
#[inline(always)]
pub fn reverse<S: Simd>(simd: S, backwards: &mut [u64], words: &[u64]) {
    for (i, vector) in simd.vectors(backwards).iter_mut().rev().enumerate() {
        *vector = reversed(simd, simd.load_padded(words, i * S::LANES));
    }
}

/// The bits of a whole vector, backwards.
#[inline(always)]
pub fn reversed<S: Simd>(simd: S, vector: S::Vector) -> S::Vector {
    if const { S::LANES > 1 } {
        by_bytes::reverse_bits(simd, vector)
    } else {
        simd.splat(vector.to_words()[0].reverse_bits())
    }
}
