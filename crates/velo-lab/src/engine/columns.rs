//! Adding columns of the parity-check matrix to a syndrome.
//!
//! A column is a rotation of a key half, so it starts at some byte of the doubled half and 0 to 7
//! bits into it. Columns of the same bit phase are summed by unaligned loads alone, and only the
//! eight sums are shifted.

use velo_cpu::{Backend, Simd, dispatch};

use super::bytes::{Bytes, LINE, bit, load_shifted, padded_bytes, store, width};
use super::cyclic::Cyclic;

/// The vectors summed at once, all in registers. The long tile needs AVX-512's 32.
const SHORT_TILE: usize = 10;
const LONG_TILE: usize = 25;
const SUM_BYTES: usize = (LONG_TILE + 1) * LINE;
/// Up to this many columns, toggling their bits one by one is faster.
const FEW: usize = 2;

pub(super) struct Columns {
    backend: Backend,
    r: u32,
    key: [Vec<u32>; 2],
    /// Each half of the key written out twice, `half_stride` bytes apart.
    halves: Bytes,
    half_stride: usize,
    /// For each bit phase, the bytes of `halves` at which its columns start, and their number.
    starts: Box<[[u32; 256]; 8]>,
    counts: [u8; 8],
    /// For each bit phase, one tile of the sum of its columns.
    sums: Bytes,
}

impl Columns {
    pub fn new(r: u32, backend: Backend) -> Self {
        let half_stride = padded_bytes(2 * r);
        Self {
            backend,
            r,
            key: Default::default(),
            halves: Bytes::new(2 * half_stride + SUM_BYTES),
            half_stride,
            starts: Box::new([[0; 256]; 8]),
            counts: [0; 8],
            sums: Bytes::new(8 * SUM_BYTES),
        }
    }

    pub fn key(&self) -> &[Vec<u32>; 2] {
        &self.key
    }

    pub fn set_key(&mut self, key: &[Vec<u32>; 2]) {
        self.key.clone_from(key);
        for (half, ones) in self.halves.chunks_exact_mut(self.half_stride).zip(key) {
            half.fill(0);
            for &one in ones {
                for copy in [one, one + self.r] {
                    half[copy as usize / 8] |= 1 << (copy % 8);
                }
            }
        }
    }

    /// The block of a position, and its index in the block.
    #[inline(always)]
    pub fn split(&self, position: u32) -> (usize, u32) {
        (usize::from(position >= self.r), position.min(position.wrapping_sub(self.r)))
    }

    /// The entry of the matrix at this column and row.
    pub fn entry(&self, position: u32, check: u32) -> bool {
        let (block, index) = self.split(position);
        bit(&self.halves[block * self.half_stride..], check + self.r - index)
    }

    pub fn add_to(&mut self, syndrome: &mut Cyclic, positions: &[u32]) {
        if positions.len() <= FEW {
            for &position in positions {
                let (block, index) = self.split(position);
                syndrome.add_sparse(&self.key[block], index);
            }
            return;
        }
        let r = self.r;
        // A column starts at this bit of `halves`, less its position.
        let ends = [r, 8 * self.half_stride as u32 + 2 * r];
        for batch in positions.chunks(u8::MAX.into()) {
            let starts = &mut *self.starts;
            // One byte for each phase. In memory, each count would wait for the store before it.
            let mut counts = 0u64;
            for &position in batch {
                let first_bit = ends[usize::from(position >= r)] - position;
                let phase = first_bit % 8;
                starts[phase as usize][usize::from((counts >> (8 * phase)) as u8)] = first_bit / 8;
                counts += 1 << (8 * phase);
            }
            self.counts = counts.to_le_bytes();
            dispatch!(self.backend, |simd| self.add_by_best_tiles(simd, syndrome));
        }
    }

    #[inline(always)]
    fn add_by_best_tiles<S: Simd>(&mut self, simd: S, syndrome: &mut Cyclic) {
        let rows = padded_bytes(self.r) / LINE;
        if const { width::<S>() == LINE }
            && rows.next_multiple_of(LONG_TILE) <= rows.next_multiple_of(SHORT_TILE)
        {
            self.add_tiles::<S, LONG_TILE>(simd, syndrome);
        } else {
            self.add_tiles::<S, SHORT_TILE>(simd, syndrome);
        }
    }

    #[inline(always)]
    fn add_tiles<S: Simd, const TILE: usize>(&mut self, simd: S, syndrome: &mut Cyclic) {
        let tile_bytes = TILE * width::<S>();
        for (tile, out) in
            syndrome.first_copy_mut(tile_bytes).chunks_exact_mut(tile_bytes).enumerate()
        {
            self.add_tile::<S, TILE>(simd, tile * tile_bytes, out);
        }
        syndrome.repeat(simd);
    }

    /// Adds the bytes of the columns from `offset` on.
    #[inline(always)]
    fn add_tile<S: Simd, const TILE: usize>(&mut self, simd: S, offset: usize, out: &mut [u8]) {
        let (halves, step) = (&self.halves[offset..], width::<S>());
        let sums: &mut [[u8; SUM_BYTES]; 8] =
            self.sums.as_chunks_mut().0.first_chunk_mut().expect("eight sums");
        for ((starts, count), sum) in self.starts.iter().zip(self.counts).zip(sums.iter_mut()) {
            // The shift will need one byte more than the tile.
            let (mut vectors, mut last_byte) = ([simd.splat(0); TILE], 0);
            for &start in &starts[..count.into()] {
                let column = &halves[start as usize..start as usize + TILE * step + 1];
                for (index, vector) in vectors.iter_mut().enumerate() {
                    *vector = *vector ^ simd.load_bytes(&column[index * step..]);
                }
                last_byte ^= column[TILE * step];
            }
            for (index, &vector) in vectors.iter().enumerate() {
                store(vector, &mut sum[index * step..]);
            }
            sum[TILE * step] = last_byte;
        }
        for (index, out) in out[..TILE * step].chunks_exact_mut(step).enumerate() {
            let mut total = simd.load_bytes(out) ^ simd.load_bytes(&sums[0][index * step..]);
            for phase in 1..8 {
                total = total ^ load_shifted(simd, &sums[phase as usize][index * step..], phase);
            }
            store(total, out);
        }
    }
}
