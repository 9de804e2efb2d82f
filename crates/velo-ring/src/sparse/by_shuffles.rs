//! Scattering by look-ups of bytes, for back ends without GFNI.

use velo_cpu::{Simd, Vector, ct, inlined};

use crate::words::EACH_BYTE;

/// The rows whose masks are kept in registers.
const TILE_ROWS: usize = 8;

/// Sets the bits at `positions`.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, rows: &mut [S::Vector], positions: &[u32]) {
    for four in positions.chunks(4) {
        // A short group repeats its last position.
        let last = four.len() - 1;
        scatter_four(simd, rows, [four[0], four[last.min(1)], four[last.min(2)], four[last]]);
    }
}

/// Visits every row. Each byte of a selector says which of the four positions fall in that byte
/// of the row, and one table look-up turns it into their bits.
#[inline(always)]
fn scatter_four<S: Simd>(simd: S, rows: &mut [S::Vector], positions: [u32; 4]) {
    const EACH_FIELD: u64 = 0x0001_0001_0001_0001;
    let mut bits = [0; 4];
    let mut by_column = simd.splat(0);
    let mut by_row_in_tile = 0;
    let mut tiles = 0;
    for i in 0..4 {
        let position = u64::from(positions[i]);
        let (word, row) = (position >> 6, position >> 6 >> S::LANES.ilog2());
        bits[i] = ct::single_bit(position & 7) as u8;
        let in_lane = simd.lane_numbers().equals(simd.splat(word & (S::LANES as u64 - 1)));
        by_column = by_column | in_lane & simd.splat(ct::single_bit(position & 56) << i);
        by_row_in_tile |= ct::single_bit((row & (TILE_ROWS as u64 - 1)) << 3) << i;
        tiles |= row >> TILE_ROWS.ilog2() << (16 * i);
    }
    let table = simd.byte_choices(bits);
    let mut selectors = [by_column; TILE_ROWS];
    for (row, selector) in selectors.iter_mut().enumerate() {
        *selector =
            by_column & simd.splat((by_row_in_tile >> (8 * row) & 15).wrapping_mul(EACH_BYTE));
    }

    let mut tile_number = 0;
    let mut scatter_tile = inlined(
        #[inline(always)]
        |tile: &mut [S::Vector]| {
            // Bit 15 of a field survives only if the field is zero. The multiply collects the four.
            let matches =
                ct::hide((EACH_FIELD << 15).wrapping_sub(tiles ^ tile_number)) >> 15 & EACH_FIELD;
            let in_tile = matches.wrapping_mul(0x1000_2000_4000_8000) >> 60;
            let in_tile = simd.splat(in_tile.wrapping_mul(EACH_BYTE));
            for (row, &selector) in tile.iter_mut().zip(&selectors) {
                *row = *row | (selector & in_tile).choose_bytes(table);
            }
            tile_number += EACH_FIELD;
        },
    );
    let (whole, rest) = rows.as_chunks_mut::<TILE_ROWS>();
    for tile in whole {
        scatter_tile(tile);
    }
    scatter_tile(rest);
}
