//! k-squaring by transposes.
//!
//! The 2^k-th power sends x^j to x^(jg), where g = 2^k mod r. Put the input bits from position
//! (o + u) / g into row u of a matrix. Its column v is then the output bits from position o + vg. So
//! a k-squaring gathers runs of bits, transposes *tiles* of them, one in each lane, and scatters runs.
//! Every address is public, and there is no table.

use core::hint::select_unpredictable;

use velo_cpu::{Block, MAX_LANES, Scratch, Simd, Vector, enter, unrolled, word_bytes};

use crate::words::{LOWER_HALVES, Window};

/// The rows of a tile. A column of this many bits lies within eight bytes, wherever it starts.
pub const RUN_BITS: usize = 56;
/// Both strings need this many words after the element, since runs may cross x^r.
pub const OVERRUN_WORDS: usize = 2 * MAX_LANES;
/// The scratch of [`Tiling::apply`].
pub const BLOCKS: usize = Block::count(65 * MAX_LANES);

/// A cover of the output by the runs that start at `origin + v * g`, for v below `count`.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    pub(super) r: usize,
    pub(super) g: usize,
    pub(super) g_inverse: usize,
    pub(super) origin: usize,
    /// `origin / g`.
    pub(super) source: usize,
    pub(super) count: usize,
    /// How many tiles of [`RUN_BITS`] rows the longest gap between two starts needs.
    pub(super) depth: usize,
}

/// `(a + b) mod r` for public values below r, without a division.
#[inline(always)]
fn add_mod(a: usize, b: usize, r: usize) -> usize {
    (a + b).min((a + b).wrapping_sub(r))
}

impl Tiling {
    /// Sets the covered bits of `output`, which must be zeros, and leaves junk after x^r.
    /// In both strings the element starts at bit `start`, and in `input` zeros fill its last word.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        output: &mut [u64],
        input: &mut [u64],
        start: usize,
        mut scratch: Scratch<'_>,
    ) {
        let (r, width) = (self.r, 64 * S::LANES);
        continue_cyclically(input, start, r, S::LANES + 1);
        let (bytes, tiles) = (word_bytes(output), scratch.take(width + S::LANES));
        let (mut first_source, mut first_target) = (self.source, self.origin);
        for _ in 0..self.depth {
            let (mut source, mut target, mut left) = (first_source, first_target, self.count);
            while left > 0 {
                let next_source = self.gather(simd, simd.vectors(tiles), input, start, source);
                if left == self.count {
                    first_source = next_source;
                }
                for lane in 0..S::LANES.min(left.div_ceil(64)) {
                    target = self.scatter(simd, bytes, &tiles[lane..], left.min(64), start, target);
                    (source, left) = (add_mod(source, 64, r), left.saturating_sub(64));
                }
            }
            first_target = add_mod(first_target, RUN_BITS, r);
        }
        let end = start + r;
        let beyond = bytes[end / 8..].first_chunk().expect("room for the overrun");
        add_run(bytes, start, u64::from_le_bytes(*beyond) >> (end % 8));
        output.iter_mut().for_each(|word| *word = u64::from_le(*word));
    }

    /// Adds the first columns of one tile, from `target` on, and gives the next column's target.
    /// Inlined, its few values would not stay in registers.
    #[inline(never)]
    fn scatter<S: Simd>(
        &self,
        simd: S,
        bytes: &mut [u8],
        tile: &[u64],
        count: usize,
        start: usize,
        target: usize,
    ) -> usize {
        enter!(simd, {
            let (Self { r, g, .. }, tile) = (*self, &tile[..64 * S::LANES]);
            let (mut position, wraps_from, back) =
                (start + target, start + r - g, g.wrapping_sub(r));
            for column in 0..count.min(64) {
                add_run(bytes, position, tile[column * S::LANES]);
                position =
                    position.wrapping_add(select_unpredictable(position < wraps_from, g, back));
            }
            position - start
        })
    }

    /// Fills the tiles with the columns of the rows from `source` on, and gives the next row's source.
    /// A transpose exchanges blocks of every size, in any order: the small ones first here.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        simd: S,
        tiles: &mut [S::Vector],
        input: &[u64],
        start: usize,
        mut source: usize,
    ) -> usize {
        let Self { r, g_inverse, .. } = *self;
        let (tiles, zero) = (&mut tiles.as_chunks_mut::<8>().0[..8], simd.splat(0));
        for eight in &mut tiles[..RUN_BITS / 8] {
            let mut rows = [zero; 8];
            unrolled!(ROW in 0 1 2 3 4 5 6 7, {
                rows[ROW] = Window::new(simd, input, start + source).at(0);
                source = add_mod(source, g_inverse, r);
            });
            *eight = exchange_blocks(simd, rows, 0);
        }
        #[expect(clippy::needless_range_loop, reason = "it is the inner index")]
        for place in 0..8 {
            let mut rows = [zero; 8];
            unrolled!(ROW in 0 1 2 3 4 5 6, rows[ROW] = tiles[ROW][place]);
            let rows = exchange_blocks(simd, rows, 3);
            unrolled!(ROW in 0 1 2 3 4 5 6 7, tiles[ROW][place] = rows[ROW]);
        }
        source
    }
}

/// Exchanges the off-diagonal blocks of three widths, from 2^`first_level` up.
#[inline(always)]
fn exchange_blocks<S: Simd>(
    simd: S,
    mut rows: [S::Vector; 8],
    first_level: usize,
) -> [S::Vector; 8] {
    unrolled!(STEP in 0 1 2, for pair in 0..4 {
        let (level, top) = (first_level + STEP, pair + (pair >> STEP << STEP));
        let (bottom, lower) = (top + (1 << STEP), simd.splat(LOWER_HALVES[level]));
        let moved = (rows[top].shift_right(1 << level) ^ rows[bottom]) & lower;
        (rows[top], rows[bottom]) = (rows[top] ^ moved.shift_left(1 << level), rows[bottom] ^ moved);
    });
    rows
}

/// Runs may overlap, and then agree.
#[inline(always)]
fn add_run(bytes: &mut [u8], position: usize, run: u64) {
    let eight: &mut [u8; 8] =
        (&mut bytes[position / 8..position / 8 + 8]).try_into().expect("eight");
    *eight = (u64::from_le_bytes(*eight) | run << (position % 8)).to_le_bytes();
}

/// Repeats the element of at least 64 bits, for `count` more words.
#[inline(always)]
fn continue_cyclically(words: &mut [u64], start: usize, r: usize, count: usize) {
    for from in (0..count).map(|word| start + 64 * word) {
        let (shift, to) = (from % 64, from + r);
        let run = words[from / 64] >> shift | words[from / 64 + 1] << 1 << (63 - shift);
        words[to / 64] |= run << (to % 64);
        words[to / 64 + 1] = run >> 1 >> (63 - to % 64);
    }
}
