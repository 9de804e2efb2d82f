//! Single counters as the overlap of a key half with a rotation of the syndrome. Where a vector's ones
//! can be counted at once, that beats looking up each check.

use velo_cpu::{Backend, Simd, Vector, dispatch_gfni};

use super::bytes::{Bytes, LINE, padded_bytes, width};
use crate::code::Code;

/// Positions that share the loads of the key. Their counters are summed in the 16-bit fields of a word.
const BATCH: usize = 4;

pub(super) struct Overlaps {
    backend: Backend,
    code: Code,
    /// Both halves of the key, one after the other.
    halves: Bytes,
}

impl Overlaps {
    /// If this back end gains by it.
    pub fn new(code: Code, backend: Backend) -> Option<Self> {
        fn has_gfni<S: Simd>(_: S) -> bool {
            S::HAS_GFNI
        }
        let bytes = padded_bytes(code.r);
        let pays = dispatch_gfni!(backend, |simd| has_gfni(simd)) && bytes / LINE < code.d as usize;
        pays.then(|| Self { backend, code, halves: Bytes::new(2 * bytes) })
    }

    pub fn set_key(&mut self, key: &[Vec<u32>; 2]) {
        self.halves.fill(0);
        for (half, ones) in self.halves.chunks_exact_mut(padded_bytes(self.code.r)).zip(key) {
            ones.iter().for_each(|&one| half[one as usize / 8] |= 1 << (one % 8));
        }
    }

    /// Whether this many positions are worth shifting the syndrome for.
    pub fn pays_for(&self, positions: usize) -> bool {
        let rows = padded_bytes(self.code.r) / LINE;
        positions * (self.code.d as usize - rows) > 16 * rows
    }

    /// Adds the positions of each block to `marked`, with their counters. It reads the syndrome
    /// shifted by 0 to 7 bits, in copies that are `stride` bytes apart.
    pub fn count(
        &self,
        (shifts, stride): (&[u8], usize),
        blocks: [&[u32]; 2],
        marked: &mut Vec<(u32, u32)>,
    ) {
        dispatch_gfni!(self.backend, |simd| self.count_on(simd, (shifts, stride), blocks, marked));
    }

    #[inline(always)]
    fn count_on<S: Simd>(
        &self,
        simd: S,
        (shifts, stride): (&[u8], usize),
        blocks: [&[u32]; 2],
        marked: &mut Vec<(u32, u32)>,
    ) {
        if const { !S::HAS_GFNI } {
            unreachable!("`new` refuses this back end");
        }
        let (r, bytes) = (self.code.r, padded_bytes(self.code.r));
        for (block, positions) in blocks.into_iter().enumerate() {
            let half = &self.halves[block * bytes..][..bytes];
            for batch in positions.chunks(BATCH) {
                let mut rotations = [half; BATCH];
                for (i, rotation) in rotations.iter_mut().enumerate() {
                    let index = (batch[i.min(batch.len() - 1)] - block as u32 * r) as usize;
                    *rotation = &shifts[index % 8 * stride + index / 8..][..bytes];
                }
                let (mut sums, mut at) = ([simd.splat(0); BATCH], 0);
                while at + width::<S>() <= bytes {
                    let ones = simd.load_bytes(&half[at..]);
                    for (sum, rotation) in sums.iter_mut().zip(rotations) {
                        *sum = sum
                            .plus(simd.count_ones_vartime(ones & simd.load_bytes(&rotation[at..])));
                    }
                    at += width::<S>();
                }
                let [a, b, c, d] = sums;
                let fields = a | b.shift_left(16) | c.shift_left(32) | d.shift_left(48);
                let totals: u64 = fields.to_words().iter().sum();
                marked.extend(
                    batch
                        .iter()
                        .enumerate()
                        .map(|(i, &position)| (position, (totals >> (16 * i)) as u32 & 0xffff)),
                );
            }
        }
    }
}
