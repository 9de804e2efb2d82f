//! All 2r counters as numbers, for a decoder that is written with arrays.

use velo_cpu::{Simd, Vector, dispatch};

use super::Decoding;
use super::bytes::{LINE, store, width};

/// The vectors of counters that are summed together, in registers.
const VECTORS: usize = 4;

impl Decoding {
    pub fn all_counters(&self) -> Vec<u16> {
        let r = self.code.r as usize;
        // A byte for each bit of the doubled syndrome makes every rotation a slice.
        let mut checks = vec![[0; 8]; (2 * r + VECTORS * LINE).div_ceil(8)];
        for (eight, &byte) in checks.iter_mut().zip(self.syndrome.bytes()) {
            let copies = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
            *eight =
                (((copies + 0x7f7f_7f7f_7f7f_7f7f) >> 7) & 0x0101_0101_0101_0101).to_le_bytes();
        }
        let mut counters = vec![0; 2 * r];
        for (block, half) in counters.chunks_mut(r).zip(self.columns.key()) {
            dispatch!(self.counters.backend, |simd| sum(simd, checks.as_flattened(), half, block));
        }
        counters
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, checks: &[u8], half: &[u32], block: &mut [u16]) {
    let (step, mut bytes) = (width::<S>(), [0; VECTORS * LINE]);
    for (tile, counters) in block.chunks_mut(VECTORS * step).enumerate() {
        // Each byte of a lane counts alone, as long as it cannot carry.
        for ones in half.chunks(u8::MAX.into()) {
            let mut sums = [simd.splat(0); VECTORS];
            for &one in ones {
                let rotation = &checks[tile * VECTORS * step + one as usize..][..VECTORS * step];
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.plus(simd.load_bytes(&rotation[index * step..]));
                }
            }
            for (index, &sum) in sums.iter().enumerate() {
                store(sum, &mut bytes[index * step..]);
            }
            for (counter, &sum) in counters.iter_mut().zip(&bytes) {
                *counter += u16::from(sum);
            }
        }
    }
}
