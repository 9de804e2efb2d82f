//! The two levels of Karatsuba that fill the lanes.
//!
//! Eight of the nine products fill `8 / LANES` *panels*, each with one product in each lane of the
//! multiplier. A panel has `rows` rows: a quarter of a factor, rounded up to whole vectors.

use velo_cpu::{MAX_LANES, Scratch, Simd, Vector, inlined};

use super::{Terms, lanes};

/// The scratch of [`multiply`].
pub const fn blocks(quarter: usize, terms: usize) -> usize {
    let rows = quarter.next_multiple_of(MAX_LANES);
    let (spare, ninth) = (lanes::spare_rows(rows), super::blocks(quarter, terms));
    // A block is one word of each of the eight, and the ninth takes an eighth as much again.
    let words = 2 * terms * rows + 2 * rows;
    words + words / 8 + if spare > ninth { spare } else { ninth }
}

/// Sets `product` to the sum of the terms, whose factors are at most four quarters long.
#[inline(always)]
pub fn multiply<S: Simd, const TERMS: usize>(
    simd: S,
    product: &mut [u64],
    terms: Terms<'_, TERMS>,
    quarter: usize,
    mut scratch: Scratch<'_>,
) {
    let (multiplier, lanes) = (simd.multiplier(), S::Multiplier::LANES);
    let rows = quarter.next_multiple_of(lanes);
    let is_exact = rows == quarter && product.len() == 8 * quarter;
    let factors = scratch.take(8 * 2 * TERMS * rows);
    let products = scratch.take(8 * 2 * rows);
    let ninth = scratch.take(2 * rows);

    let mut ninth_terms = terms;
    for (place, factor) in ninth_terms.as_flattened_mut().iter_mut().enumerate() {
        let quarters = if is_exact {
            *factor
        } else {
            copy_pieces(&mut products[..4 * rows], rows, factor, quarter)
        };
        let sum = scratch.take(rows);
        evaluate::<_, TERMS>(multiplier, multiplier.vectors(factors), place, sum, quarters);
        *factor = &sum[..quarter];
    }
    super::multiply(simd, &mut ninth[..2 * quarter], ninth_terms, scratch.lend());

    let spare = scratch.take(lanes * lanes::spare_rows(quarter));
    for panel in 0..8 / lanes {
        let product = &mut products[panel * 2 * rows * lanes..][..2 * quarter * lanes];
        lanes::multiply::<S, TERMS>(
            simd,
            product,
            &factors[panel * 2 * TERMS * rows * lanes..],
            spare,
        );
    }

    let eighths = if is_exact { &mut *product } else { &mut factors[..8 * rows] };
    interpolate(multiplier, eighths, multiplier.vectors(products), ninth, quarter);
    if !is_exact {
        copy_pieces(product, quarter, factors, rows);
    }
}

/// Copies pieces of one length to pieces of another, cut short or padded with zeros.
fn copy_pieces<'a>(
    target: &'a mut [u64],
    target_piece: usize,
    source: &[u64],
    source_piece: usize,
) -> &'a [u64] {
    target.fill(0);
    let (mut to, mut from) = (0, 0);
    while to < target.len() && from < source.len() {
        let length = target_piece.min(source_piece).min(target.len() - to).min(source.len() - from);
        target[to..][..length].copy_from_slice(&source[from..][..length]);
        (to, from) = (to + target_piece, from + source_piece);
    }
    target
}

/// The first `N` pieces of `length` items, whose lengths the compiler then knows to be equal.
#[inline(always)]
fn pieces<T, const N: usize>(mut items: &mut [T], length: usize) -> [&mut [T]; N] {
    let mut pieces = [(); N].map(|()| Default::default());
    for piece in &mut pieces {
        (*piece, items) = items.split_at_mut(length);
    }
    pieces
}

/// Lays the quarters a0, a1, a2, a3 and the sums a0 + a1, a2 + a3, a0 + a2, a1 + a3 out at one
/// `place` of each row of the panels, and sets `ninth` to the sum of all four.
#[inline(always)]
fn evaluate<S: Simd, const TERMS: usize>(
    simd: S,
    panels: &mut [S::Vector],
    place: usize,
    ninth: &mut [u64],
    quarters: &[u64],
) {
    let rows = ninth.len();
    let load = inlined(
        #[inline(always)]
        |quarter: usize, row: usize| simd.load(&quarters[quarter * rows..][..rows][row..]),
    );
    let panels = panels.as_chunks_mut::<2>().0.as_chunks_mut::<TERMS>().0;
    let mut row = 0;
    while row + S::LANES <= rows {
        let (a0, a1, a2, a3) = (load(0, row), load(1, row), load(2, row), load(3, row));
        let mut points = [a0, a1, a2, a3, a0 ^ a1, a2 ^ a3, a0 ^ a2, a1 ^ a3];
        (points[4] ^ points[5]).store(&mut ninth[row..]);
        for panel in 0..8 / S::LANES {
            let square = &mut points[panel * S::LANES..][..S::LANES];
            Vector::transpose(square);
            for (target, &vector) in
                panels[panel * rows..][..rows][row..][..S::LANES].iter_mut().zip(&*square)
            {
                target[place / 2 % TERMS][place % 2] = vector;
            }
        }
        row += S::LANES;
    }
}

/// Sets the eight pieces of `product` from the nine products. Rows past a quarter hold junk.
#[inline(always)]
fn interpolate<S: Simd>(
    simd: S,
    product: &mut [u64],
    panels: &[S::Vector],
    ninth: &[u64],
    quarter: usize,
) {
    let rows = product.len() / 8;
    let eighths = pieces::<_, 8>(product, rows);
    let mut row = 0;
    while row + S::LANES <= rows {
        let mut halves = [[simd.splat(0); 9]; 2];
        for (half, points) in halves.iter_mut().enumerate() {
            for panel in 0..8 / S::LANES {
                let square = &mut points[panel * S::LANES..][..S::LANES];
                square.copy_from_slice(
                    &panels[panel * 2 * rows + half * quarter..][..rows][row..][..S::LANES],
                );
                Vector::transpose(square);
            }
            points[8] = simd.load(&ninth[half * quarter..][..rows][row..]);
        }
        let low = combine_points(&halves, [0, 1, 4]);
        let high = combine_points(&halves, [2, 3, 5]);
        let middle = combine_points(&halves, [6, 7, 8]);
        let even = lanes::combine([low[0], low[2]], [high[0], high[2]], [middle[0], middle[2]]);
        let odd = lanes::combine([low[1], low[3]], [high[1], high[3]], [middle[1], middle[3]]);
        for i in 0..4 {
            even[i].store(&mut eighths[2 * i][row..]);
            odd[i].store(&mut eighths[2 * i + 1][row..]);
        }
        row += S::LANES;
    }
}

#[inline(always)]
fn combine_points<V: Vector>(
    [lower, upper]: &[[V; 9]; 2],
    [low, high, middle]: [usize; 3],
) -> [V; 4] {
    lanes::combine(
        [lower[low], upper[low]],
        [lower[high], upper[high]],
        [lower[middle], upper[middle]],
    )
}
