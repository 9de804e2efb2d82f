//! Barrel shifters over rows: a coarse one for each group, and a fine one for each index.
//!
//! Both choose among a few rows that are four steps apart as they load them, and then take the
//! last two bits of the distance from a window that slides through registers.

use velo_cpu::ct::Mask;
use velo_cpu::{Simd, Vector, enter, inlined};

use super::schedule::Rotation;

/// The rows among which the fine shifter chooses as it loads.
const FINE_CHOICES: usize = 3;
/// The fine shifter moves by less than this many rows.
pub const REACH_ROWS: usize = 4 * FINE_CHOICES;
/// The step of the coarse shifter. The spare row of reach absorbs the overhang.
pub const BUCKET_ROWS: usize = REACH_ROWS - 1;

/// `row / BUCKET_ROWS` for a secret row below 2^16, without a division.
pub const fn bucket_of_row(row: u64) -> u64 {
    (row * const { (1_u64 << 24).div_ceil(BUCKET_ROWS as u64) }) >> 24
}

/// Delays a stream of rows so as to skip the first 0 to 3 of them. The fourth `push` returns the
/// first row of the result.
struct Barrel<V> {
    skip_two: V,
    skip_one: V,
    inputs: [V; 2],
    between: V,
}

impl<V: Vector> Barrel<V> {
    #[inline(always)]
    fn new(skip_two: V, skip_one: V, first_rows: [V; 3]) -> Self {
        let between = skip_two.select(first_rows[2], first_rows[0]);
        Self { skip_two, skip_one, inputs: [first_rows[1], first_rows[2]], between }
    }

    #[inline(always)]
    fn push(&mut self, row: V) -> V {
        let between = self.skip_two.select(row, self.inputs[0]);
        let output = self.skip_one.select(between, self.between);
        (self.inputs, self.between) = ([self.inputs[1], row], between);
        output
    }
}

/// Copies the rows of `table` from `BUCKET_ROWS * bucket` on into `window`, for a secret bucket.
pub fn select_window<S: Simd>(
    simd: S,
    window: &mut [S::Vector],
    table: &[S::Vector],
    bucket: u64,
    buckets: usize,
) {
    // With a constant number of choices, their masks stay in registers.
    enter!(
        simd,
        match buckets.div_ceil(4) {
            1 => select_window_among(simd, window, table, bucket, 1),
            2 => select_window_among(simd, window, table, bucket, 2),
            3 => select_window_among(simd, window, table, bucket, 3),
            4 => select_window_among(simd, window, table, bucket, 4),
            choices => select_window_among(simd, window, table, bucket, choices),
        }
    );
}

#[inline(always)]
fn select_window_among<S: Simd>(
    simd: S,
    window: &mut [S::Vector],
    table: &[S::Vector],
    bucket: u64,
    choices: usize,
) {
    let (skip_two, skip_one) =
        (simd.splat(Mask::bit(bucket, 1).word()), simd.splat(Mask::bit(bucket, 0).word()));
    let bucket = simd.splat(bucket);
    let span = 4 * BUCKET_ROWS * (choices - 1) + 1;
    let choose = inlined(
        #[inline(always)]
        |row: usize| {
            let rows = &table[row..][..span];
            let mut chosen = rows[0];
            for choice in 1..choices {
                let further = simd.splat(4 * choice as u64 - 1).less_than(bucket);
                chosen = further.select(rows[4 * BUCKET_ROWS * choice], chosen);
            }
            chosen
        },
    );
    for column in 0..BUCKET_ROWS {
        let first_rows =
            [choose(column), choose(column + BUCKET_ROWS), choose(column + 2 * BUCKET_ROWS)];
        let mut barrel = Barrel::new(skip_two, skip_one, first_rows);
        let mut row = column;
        while row < window.len() {
            window[row] = barrel.push(choose(row + 3 * BUCKET_ROWS));
            row += BUCKET_ROWS;
        }
    }
}

/// The secret controls that finish one rotation from its group's window.
#[derive(Clone, Copy)]
pub struct Shifter<V> {
    skip_fours: [V; FINE_CHOICES - 1],
    skip_two: V,
    skip_one: V,
    bits: V,
    lanes: V,
}

impl<V: Vector> Shifter<V> {
    #[inline(always)]
    pub fn new<S: Simd<Vector = V>>(simd: S, rotation: Rotation, overhang: usize) -> Self {
        let (lanes, segments) = (simd.lane_numbers(), simd.splat(rotation.segments));
        let wraps = lanes.less_than(segments);
        let offsets = simd.splat(rotation.offset).plus(wraps & simd.splat(overhang as u64));
        let mut skip_fours = [offsets; FINE_CHOICES - 1];
        for (i, skip) in skip_fours.iter_mut().enumerate() {
            *skip = simd.splat(256 * (i as u64 + 1) - 1).less_than(offsets);
        }
        Self {
            skip_fours,
            skip_two: (offsets & simd.splat(128)).equals(simd.splat(128)),
            skip_one: (offsets & simd.splat(64)).equals(simd.splat(64)),
            bits: offsets & simd.splat(63),
            lanes: (lanes.plus(segments) & simd.splat(S::LANES as u64 - 1)).permutation(),
        }
    }

    /// Hands each row of the rotation to `sink`, with its cell.
    #[inline(always)]
    pub fn rotate<C>(&self, window: &[V], cells: &mut [C], mut sink: impl FnMut(&mut C, V)) {
        let window = &window[..cells.len() + REACH_ROWS];
        let start = &window[..REACH_ROWS];
        let first_rows = [self.choose(start), self.choose(&start[1..]), self.choose(&start[2..])];
        let mut barrel = Barrel::new(self.skip_two, self.skip_one, first_rows);
        let mut low = barrel.push(self.choose(&start[3..]));
        let mut step = inlined(
            #[inline(always)]
            |cell: &mut C, rows: &[V]| {
                let high = barrel.push(self.choose(rows));
                sink(cell, low.funnel_right(high, self.bits).permute(self.lanes));
                low = high;
            },
        );

        // Two rows a turn bring the delay lines back to their registers without a copy.
        let (pairs, last) = cells.as_chunks_mut::<2>();
        let mut ahead = &window[4..];
        for [first, second] in pairs {
            let rows = &ahead[..REACH_ROWS - 2];
            step(first, rows);
            step(second, &rows[1..]);
            ahead = &ahead[2..];
        }
        if let [last] = last {
            step(last, ahead);
        }
    }

    #[inline(always)]
    fn choose(&self, rows: &[V]) -> V {
        let mut chosen = rows[0];
        for (i, skip) in self.skip_fours.iter().enumerate() {
            chosen = skip.select(rows[4 * (i + 1)], chosen);
        }
        chosen
    }
}
