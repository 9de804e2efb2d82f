//! Scattering as a product of matrices of bits, which GFNI does for eight positions and 512 bits at once.
//!
//! In octal, a position's digits are its bit, byte, lane and row, and then three for its tile. Each
//! digit of a *group* of eight positions becomes a word, in which bit k of byte v says whether that
//! digit of position k is v. A bit of the result is set if some k has all of its digits.

use velo_cpu::{MAX_LANES, Simd, Vector, unrolled};

use crate::words::EACH_BYTE;

/// Byte i is 2^i.
const DIAGONAL: u64 = 0x8040_2010_0804_0201;
const DIGITS: usize = 7;

/// For each digit, the words of eight groups.
type Digits = [[u64; MAX_LANES]; DIGITS];

/// Adds the bits at `positions`. A vector must have eight lanes.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, rows: &mut [S::Vector], positions: &[u32]) {
    for some in positions.chunks(64) {
        let digits = digits(simd, some);
        if some.len() > 16 {
            add_groups::<S, 8>(simd, rows, &digits);
        } else {
            add_groups::<S, 2>(simd, rows, &digits);
        }
    }
}

#[inline(always)]
fn digits<S: Simd>(simd: S, positions: &[u32]) -> Digits {
    // Past the end of any string.
    let mut padded = [u32::MAX; 64];
    padded[..positions.len()].copy_from_slice(positions);
    let mut bytes = [[0; 64]; 4];
    for (pair, bytes) in bytes.iter_mut().enumerate() {
        for (byte, position) in bytes.iter_mut().zip(&padded) {
            *byte = (position >> (6 * pair)) as u8;
        }
    }
    let (mut digits, diagonal) = (Digits::default(), simd.splat(DIAGONAL));
    unrolled!(DIGIT in 0 1 2 3 4 5 6, {
        let values = simd.load_bytes(&bytes[DIGIT / 2]).shift_right(3 * (DIGIT as u32 % 2));
        // `affine` counts the rows of a matrix from the top.
        let values = if DIGIT == 0 { !values } else { values } & simd.splat(7 * EACH_BYTE);
        // As a matrix, the positions' bytes are transposed.
        simd.affine(diagonal, values.choose_bytes(diagonal)).store(&mut digits[DIGIT]);
    });
    digits
}

#[inline(always)]
fn add_groups<S: Simd, const GROUPS: usize>(simd: S, rows: &mut [S::Vector], digits: &Digits) {
    let zero = simd.splat(0);
    let lane_in_each_byte = simd.gather(
        #[inline(always)]
        |lane| lane as u64 * EACH_BYTE,
    );
    let (mut columns, mut matrices) = ([zero; GROUPS], [[0; MAX_LANES]; GROUPS]);
    for group in 0..GROUPS {
        let in_lane = lane_in_each_byte.choose_bytes(simd.splat(digits[2][group]));
        columns[group] = simd.splat(digits[1][group]) & in_lane;
        let in_row = lane_in_each_byte.choose_bytes(simd.splat(digits[3][group]));
        (simd.splat(digits[0][group]) & in_row).store(&mut matrices[group]);
    }
    for (number, tile) in rows.chunks_mut(8).enumerate() {
        let mut in_tile = !zero;
        unrolled!(DIGIT in 0 1 2, {
            let value = simd.splat((number as u64 >> (3 * DIGIT) & 7) * EACH_BYTE);
            let places = value | lane_in_each_byte.shift_left(3) & simd.splat(8 * EACH_BYTE);
            in_tile = in_tile & places.choose_bytes(simd.load(&digits[4 + DIGIT]));
        });
        let (in_tile, mut chosen) = (in_tile.to_words(), columns);
        for group in 0..GROUPS {
            chosen[group] = chosen[group] & simd.splat(in_tile[group]);
        }
        for (place, row) in tile.iter_mut().enumerate() {
            for group in 0..GROUPS {
                *row = *row ^ simd.affine(chosen[group], simd.splat(matrices[group][place % 8]));
            }
        }
    }
}
