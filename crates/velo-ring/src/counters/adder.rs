//! Bit-sliced sums in carry-save form (Harley and Seal): one full adder for each input.
//!
//! A *cell* holds one row of every bit plane. Each of the three lowest planes also has a waiting
//! addend, which is in use when that bit of the number of inputs so far is set.

use velo_cpu::ct::Mask;
use velo_cpu::{Simd, Vector, enter};

use super::MAX_WEIGHT;
use super::rotation::Shifter;

const PLANES: usize = planes(MAX_WEIGHT);
const SAVED_PLANES: usize = 3;
pub const CELL_VECTORS: usize = PLANES + SAVED_PLANES;

type Cell<V> = [V; CELL_VECTORS];

/// The planes that a sum of this many inputs reaches.
const fn planes(inputs: usize) -> usize {
    (usize::BITS - inputs.leading_zeros()) as usize
}

/// The low planes sit beside their addends, so the busiest vectors share cache lines.
const fn plane(level: usize) -> usize {
    if level < SAVED_PLANES { 2 * level } else { level + SAVED_PLANES }
}

const fn waiting(level: usize) -> usize {
    2 * level + 1
}

#[inline(always)]
pub fn cells<S: Simd>(simd: S, words: &mut [u64], rows: usize) -> &mut [Cell<S::Vector>] {
    &mut simd.vectors(words).as_chunks_mut().0[..rows]
}

#[inline(always)]
pub fn clear<S: Simd>(simd: S, cells: &mut [Cell<S::Vector>]) {
    for cell in cells {
        for level in 0..PLANES {
            cell[plane(level)] = simd.splat(0);
        }
    }
}

/// Adds one rotation of `window` to cells that hold `added` already.
#[inline(always)]
pub fn add_rotation<S: Simd>(
    simd: S,
    cells: &mut [Cell<S::Vector>],
    window: &[S::Vector],
    shifter: &Shifter<S::Vector>,
    added: usize,
) {
    match (added.trailing_ones(), planes(added + 1)) {
        (0, _) => add_through::<S, 0, 0>(simd, cells, window, shifter),
        (1, _) => add_through::<S, 1, 0>(simd, cells, window, shifter),
        (2, _) => add_through::<S, 2, 0>(simd, cells, window, shifter),
        (_, ..=5) => add_through::<S, SAVED_PLANES, 5>(simd, cells, window, shifter),
        (_, 6) => add_through::<S, SAVED_PLANES, 6>(simd, cells, window, shifter),
        (_, 7) => add_through::<S, SAVED_PLANES, 7>(simd, cells, window, shifter),
        _ => add_through::<S, SAVED_PLANES, PLANES>(simd, cells, window, shifter),
    }
}

/// Runs `FULL` full adders. The carry then waits, or ripples through the planes below `TOP`.
fn add_through<S: Simd, const FULL: usize, const TOP: usize>(
    simd: S,
    cells: &mut [Cell<S::Vector>],
    window: &[S::Vector],
    shifter: &Shifter<S::Vector>,
) {
    enter!(simd, {
        // A copy cannot alias the cells, so it stays in registers.
        let shifter = *shifter;
        shifter.rotate(
            window,
            cells,
            #[inline(always)]
            |cell, mut carry| {
                for level in 0..FULL {
                    (cell[plane(level)], carry) =
                        cell[plane(level)].full_add(cell[waiting(level)], carry);
                }
                if FULL < SAVED_PLANES {
                    cell[waiting(FULL)] = carry;
                }
                ripple(cell, carry, TOP);
            },
        );
    });
}

#[inline(always)]
fn ripple<V: Vector>(cell: &mut Cell<V>, mut carry: V, top: usize) {
    for level in SAVED_PLANES..top {
        let bit = cell[plane(level)];
        (cell[plane(level)], carry) = (bit ^ carry, bit & carry);
    }
}

/// Adds in the addends that still wait after `inputs` rotations.
#[inline(always)]
pub fn finish<S: Simd>(simd: S, cells: &mut [Cell<S::Vector>], inputs: usize) {
    for cell in cells {
        let mut carry = simd.splat(0);
        for level in 0..SAVED_PLANES {
            let addend =
                if inputs >> level & 1 == 1 { cell[waiting(level)] } else { simd.splat(0) };
            (cell[plane(level)], carry) = cell[plane(level)].full_add(addend, carry);
        }
        ripple(cell, carry, PLANES);
    }
}

/// Sets each of `rows` to the positions of its cell whose sum is at least the secret `threshold`.
#[inline(always)]
pub fn compare<S: Simd>(
    simd: S,
    rows: &mut [S::Vector],
    cells: &[Cell<S::Vector>],
    threshold: u64,
) {
    let mut zero_bits = [simd.splat(0); PLANES];
    for (level, bit) in zero_bits.iter_mut().enumerate() {
        *bit = simd.splat((!Mask::bit(threshold, level as u32)).word());
    }
    let reachable = simd.splat(Mask::equal(threshold >> PLANES, 0).word());
    for (row, cell) in rows.iter_mut().zip(cells) {
        // The carry out of sum + !threshold + 1.
        let mut carry = !simd.splat(0);
        for (level, &bit) in zero_bits.iter().enumerate() {
            (_, carry) = cell[plane(level)].full_add(bit, carry);
        }
        *row = carry & reachable;
    }
}
