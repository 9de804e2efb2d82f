//! The syndrome by segments: lane i of row t holds the 64 bits from `i * segment_bits + 64 * t`.
//!
//! A rotation by `q * segment_bits + f` is then a shift of every lane by f, which never crosses
//! lanes, and one permutation of the lanes by q. The segments together are `overhang` bits longer
//! than r, so a lane that wraps round shifts by that much more.

use velo_cpu::{MAX_LANES, Simd, Vector, dispatch};

use super::rotation::{BUCKET_ROWS, REACH_ROWS, stage_rows, widest_step};
use crate::{Ring, words};

/// The dimensions of the counters for one r and one number of lanes. All are public.
#[derive(Clone, Copy)]
pub struct Segments {
    r: usize,
    pub lanes: usize,
    pub segment_bits: usize,
    pub overhang: usize,
    /// The rows of one rotation.
    pub rows: usize,
    /// The number of coarse rotations, [`BUCKET_ROWS`] apart.
    pub buckets: usize,
}

impl Segments {
    pub const fn new(r: usize, lanes: usize) -> Self {
        let segment_bits = (r + lanes - 1) >> lanes.ilog2();
        let rows = segment_bits.div_ceil(64);
        let buckets = super::rotation::bucket_of_row(rows as u64 - 1) as usize + 1;
        Self { r, lanes, segment_bits, overhang: lanes * segment_bits - r, rows, buckets }
    }

    pub fn of(ring: Ring) -> Self {
        fn lanes<S: Simd>(_: S) -> usize {
            S::LANES
        }
        Self::new(ring.r(), dispatch!(ring.backend(), |simd| lanes(simd)))
    }

    pub const fn window_rows(&self) -> usize {
        self.rows + REACH_ROWS
    }

    /// The rows of the table that some rotation selects, and one more to shift bits in from.
    const fn table_rows(&self) -> usize {
        (self.window_rows() + BUCKET_ROWS * (self.buckets - 1) + 1).next_multiple_of(MAX_LANES)
    }

    const fn repeated_words(&self) -> usize {
        self.r.div_ceil(64) + self.table_rows() + 1
    }

    /// The lengths of the table, the window and this many planes.
    pub const fn buffer_words(&self, planes: usize) -> [usize; 3] {
        // The coarse shifter reads, and discards, the buckets that round its first stage up.
        let step = widest_step(self.buckets);
        let table = self.table_rows() + BUCKET_ROWS * (self.buckets.wrapping_neg() & (step - 1));
        let window = stage_rows(self.window_rows(), step);
        let planes = self.lanes * self.rows * planes;
        let planes = if planes > self.repeated_words() { planes } else { self.repeated_words() };
        [self.lanes * table, self.lanes * window, planes]
    }

    /// Lays the syndrome, repeated end to end, out by segments.
    #[inline(always)]
    pub fn fill_table<S: Simd>(
        &self,
        simd: S,
        table: &mut [u64],
        syndrome: &[u64],
        spare: &mut [u64],
    ) {
        let repeated = &mut spare[..self.repeated_words()];
        words::repeat(simd, repeated, syndrome, self.r);
        let rows = &mut simd.vectors(table)[..self.table_rows()];
        let offsets = self.offsets_in_word(simd).funnel_control();
        for (step, square) in rows.chunks_exact_mut(S::LANES).enumerate() {
            for (lane, vector) in square.iter_mut().enumerate() {
                *vector = simd.load(&repeated[lane * self.segment_bits / 64 + step * S::LANES..]);
            }
            Vector::transpose(square);
        }
        for row in 0..rows.len() - 1 {
            rows[row] = rows[row].funnel_right(rows[row + 1], offsets);
        }
    }

    /// Where each lane's segment starts within a word.
    #[inline(always)]
    fn offsets_in_word<S: Simd>(&self, simd: S) -> S::Vector {
        simd.gather(
            #[inline(always)]
            |lane| (lane * self.segment_bits) as u64 % 64,
        )
    }

    /// Lays an element out by segments, with zeros after its end.
    #[inline(always)]
    pub fn split_segments<S: Simd>(&self, simd: S, segments: &mut [u64], element: &[u64]) {
        let rows = &mut simd.vectors(segments)[..(self.rows + 1).next_multiple_of(S::LANES)];
        for (step, square) in rows.chunks_exact_mut(S::LANES).enumerate() {
            for (lane, vector) in square.iter_mut().enumerate() {
                *vector =
                    simd.load_padded(element, lane * self.segment_bits / 64 + step * S::LANES);
            }
            Vector::transpose(square);
        }
        let offsets = self.offsets_in_word(simd).funnel_control();
        for row in 0..self.rows {
            rows[row] = rows[row].funnel_right(rows[row + 1], offsets);
        }
    }

    /// Joins the rows at the start of `segments` into one string of bits, padding included.
    ///
    /// Where a segment's last word runs into the next segment, the two agree.
    #[inline(always)]
    pub fn join_segments<S: Simd>(&self, simd: S, joined: &mut [u64], segments: &mut [u64]) {
        const { assert!(REACH_ROWS >= MAX_LANES) };
        let rows = simd.vectors(segments);
        let steps = (self.rows + 1).div_ceil(S::LANES);
        rows[self.rows..steps * S::LANES].fill(simd.splat(0));
        joined.fill(0);
        let mut previous = simd.splat(0);
        let offsets = (self.offsets_in_word(simd) ^ simd.splat(63)).funnel_control();
        for (step, square) in rows.chunks_exact_mut(S::LANES).take(steps).enumerate() {
            // Each lane moves up to its segment's place within a word.
            for row in square.iter_mut() {
                let (low, high) =
                    (previous.shift_right(1) | row.shift_left(63), row.shift_right(1));
                previous = *row;
                *row = low.funnel_right(high, offsets);
            }
            Vector::transpose(square);
            for (lane, &words) in square.iter().enumerate() {
                let start = lane * self.segment_bits / 64 + step * S::LANES;
                (simd.load_padded(joined, start) | words).store_clipped(joined, start);
            }
        }
    }
}
