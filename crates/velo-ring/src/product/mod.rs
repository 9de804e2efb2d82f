//! The product of two binary polynomials, sized to their length.
//!
//! Two levels of Karatsuba make nine products of a quarter of the length. Eight of them go into
//! vector lanes, one each, and are multiplied side by side with no shuffle between lanes. The
//! ninth is split again, so no lane is ever idle and nothing is padded to a power of two.

mod karatsuba;
mod lanes;

use velo_cpu::{Block, MAX_LANES, Scratch, Simd, Vector, enter};

/// Longer operands are halved first, so that the lanes' rows stay in the first-level cache.
const MAX_LANE_SPLIT_WORDS: usize = 208;

/// The scratch of [`multiply`] for operands of this many words.
pub const fn blocks(words: usize) -> usize {
    if words <= lanes::MAX_LEAF_WORDS {
        return 0;
    }
    if words > MAX_LANE_SPLIT_WORDS {
        let half = words.div_ceil(2);
        return Block::count(2 * half) + blocks(half);
    }
    let quarter = words.div_ceil(4);
    let rows = quarter.next_multiple_of(MAX_LANES);
    let (in_lanes, ninth) = (lanes::scratch_rows(quarter), blocks(quarter));
    // A block is one row of all eight products.
    3 * rows + quarter + 4 * Block::count(rows) + if in_lanes > ninth { in_lanes } else { ninth }
}

/// `product = a * b`, where `a` and `b` are equally long and `product` is twice as long.
pub fn multiply<S: Simd>(
    simd: S,
    product: &mut [u64],
    a: &[u64],
    b: &[u64],
    mut scratch: Scratch<'_>,
) {
    enter!(simd, {
        if a.len() <= lanes::MAX_LEAF_WORDS {
            multiply_in_one_lane(simd, product, a, b);
        } else if a.len() <= MAX_LANE_SPLIT_WORDS {
            multiply_quarters(simd, product, a, b, scratch);
        } else {
            let middle = scratch.take(2 * a.len().div_ceil(2));
            karatsuba::step(product, a, b, middle, |product, a, b| {
                multiply(simd, product, a, b, scratch.lend())
            });
        }
    });
}

#[inline(always)]
fn multiply_in_one_lane<S: Simd>(simd: S, product: &mut [u64], a: &[u64], b: &[u64]) {
    let mut operands = [[simd.splat(0); lanes::MAX_LEAF_WORDS]; 2];
    let mut rows = [simd.splat(0); 2 * lanes::MAX_LEAF_WORDS];
    for i in 0..a.len() {
        (operands[0][i], operands[1][i]) = (simd.splat(a[i]), simd.splat(b[i]));
    }
    let length = a.len();
    lanes::multiply(
        simd,
        &mut rows[..2 * length],
        &operands[0][..length],
        &operands[1][..length],
        &mut [],
    );
    for (word, row) in product.iter_mut().zip(&rows) {
        *word = row.to_words()[0];
    }
}

/// The eight products fill `8 / LANES` *panels*, each with one product in each lane.
#[inline(always)]
fn multiply_quarters<S: Simd>(
    simd: S,
    product: &mut [u64],
    a: &[u64],
    b: &[u64],
    mut scratch: Scratch<'_>,
) {
    let quarter = a.len().div_ceil(4);
    let rows = quarter.next_multiple_of(S::LANES);
    let (a_panels, a_ninth) = evaluate(simd, a, &mut scratch);
    let (b_panels, b_ninth) = evaluate(simd, b, &mut scratch);
    let panels = simd.vectors(scratch.take(8 * (quarter + rows)));
    let ninth = scratch.take(quarter + rows);

    multiply(
        simd,
        &mut ninth[..2 * quarter],
        &a_ninth[..quarter],
        &b_ninth[..quarter],
        scratch.lend(),
    );
    let spare = simd.vectors(scratch.take(S::LANES * lanes::scratch_rows(quarter)));
    for panel in 0..8 / S::LANES {
        lanes::multiply(
            simd,
            &mut panels[panel * (quarter + rows)..][..2 * quarter],
            &a_panels[panel * rows..][..quarter],
            &b_panels[panel * rows..][..quarter],
            spare,
        );
    }
    interpolate(simd, product, panels, ninth, quarter);
}

/// Lays the quarters a0, a1, a2, a3 and the sums a0 + a1, a2 + a3, a0 + a2, a1 + a3 out in panels,
/// and returns them with the sum of all four. Rows past the end of a quarter hold junk.
#[inline(always)]
fn evaluate<'a, S: Simd>(
    simd: S,
    operand: &[u64],
    scratch: &mut Scratch<'a>,
) -> (&'a [S::Vector], &'a [u64]) {
    let quarter = operand.len().div_ceil(4);
    let rows = quarter.next_multiple_of(S::LANES);
    let panels = simd.vectors(scratch.take(8 * rows));
    let ninth = scratch.take(rows);
    for step in 0..rows / S::LANES {
        let row = step * S::LANES;
        let a0 = simd.load_padded(operand, row);
        let a1 = simd.load_padded(operand, row + quarter);
        let a2 = simd.load_padded(operand, row + 2 * quarter);
        let a3 = simd.load_padded(operand, row + 3 * quarter);
        let mut points = [a0, a1, a2, a3, a0 ^ a1, a2 ^ a3, a0 ^ a2, a1 ^ a3];
        (points[4] ^ points[5]).store(&mut ninth[row..]);
        for panel in 0..8 / S::LANES {
            let square = &mut points[panel * S::LANES..][..S::LANES];
            Vector::transpose(square);
            panels[panel * rows + row..][..S::LANES].copy_from_slice(square);
        }
    }
    (panels, ninth)
}

#[inline(always)]
fn interpolate<S: Simd>(
    simd: S,
    product: &mut [u64],
    panels: &[S::Vector],
    ninth: &[u64],
    quarter: usize,
) {
    let rows = quarter.next_multiple_of(S::LANES);
    // The last step spills junk into the start of the next eighth, so it goes first.
    for step in (0..rows / S::LANES).rev() {
        let row = step * S::LANES;
        let mut halves = [[simd.splat(0); 9]; 2];
        for (half, points) in halves.iter_mut().enumerate() {
            let row = row + half * quarter;
            for panel in 0..8 / S::LANES {
                let square = &mut points[panel * S::LANES..][..S::LANES];
                square.copy_from_slice(&panels[panel * (quarter + rows) + row..][..S::LANES]);
                Vector::transpose(square);
            }
            points[8] = simd.load(&ninth[row..]);
        }
        let low = combine_points(&halves, [0, 1, 4]);
        let high = combine_points(&halves, [2, 3, 5]);
        let middle = combine_points(&halves, [6, 7, 8]);
        let even = karatsuba::combine([low[0], low[2]], [high[0], high[2]], [middle[0], middle[2]]);
        let odd = karatsuba::combine([low[1], low[3]], [high[1], high[3]], [middle[1], middle[3]]);
        for i in 0..4 {
            even[i].store_clipped(product, 2 * i * quarter + row);
            odd[i].store_clipped(product, (2 * i + 1) * quarter + row);
        }
    }
}

#[inline(always)]
fn combine_points<V: Vector>(
    [lower, upper]: &[[V; 9]; 2],
    [low, high, middle]: [usize; 3],
) -> [V; 4] {
    karatsuba::combine(
        [lower[low], upper[low]],
        [lower[high], upper[high]],
        [lower[middle], upper[middle]],
    )
}
