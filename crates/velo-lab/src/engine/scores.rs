//! The passes of a schedule. Every position has a score, so none can be skipped: each vector of
//! counters goes straight from the [`Adder`] into the KEM's own arithmetic on scores.

use velo_cpu::{Backend, Block, Scratch, Simd, Vector, dispatch};
use velo_ring::counters::{COUNTER_BITS, SCORE_BITS, Scoring};

use super::adder::Adder;
use super::bytes::{Bytes, LINE, WINDOW, padded_bytes, width};
use super::cyclic::Cyclic;
use crate::bits::ones;

/// The planes of a score, with that of the estimate last.
const PLANES: usize = SCORE_BITS + 1;

pub(super) struct Scores {
    backend: Backend,
    r: u32,
    /// The syndrome shifted by 0 to 7 bits, then zeros, `stride` bytes apart.
    table: Bytes,
    stride: usize,
    /// For each block, the planes of each vector of positions.
    planes: [Vec<Block>; 2],
    /// The positions of one block that enter or leave the estimate.
    changes: Vec<u64>,
}

impl Scores {
    pub fn new(r: u32, backend: Backend) -> Self {
        let (stride, lines) = (padded_bytes(2 * r) + LINE, padded_bytes(r) / LINE);
        Self {
            backend,
            r,
            table: Bytes::new(9 * stride + WINDOW),
            stride,
            planes: [(); 2].map(|()| vec![Block::ZERO; PLANES * lines]),
            changes: vec![0; lines * Block::WORDS],
        }
    }

    pub fn clear(&mut self) {
        self.planes.iter_mut().for_each(|planes| planes.fill(Block::ZERO));
    }

    /// Updates every score, and gives the positions to flip, in increasing order.
    pub fn update(&mut self, syndrome: &Cyclic, key: &[Vec<u32>; 2], scoring: Scoring) -> Vec<u32> {
        let (r, stride) = (self.r, self.stride);
        let length = padded_bytes(2 * r);
        dispatch!(self.backend, |simd| syndrome.write_shifts(
            simd,
            &mut self.table,
            stride,
            length
        ));
        let mut flips = Vec::with_capacity(256);
        for (block, half) in key.iter().enumerate() {
            // A load at a 16-bit offset needs no bounds check.
            if 8 * stride <= u16::MAX.into() {
                self.update_block(block, half, scoring, |offset| offset as u16);
            } else {
                self.update_block(block, half, scoring, |offset| offset);
            }
            for (base, &word) in (0..).step_by(64).zip(&self.changes) {
                let indices = ones(word).map(|bit| base + bit).filter(|&index| index < r);
                indices.for_each(|index| flips.push(block as u32 * r + index));
            }
        }
        flips
    }

    fn update_block<O: Copy + Into<u32>>(
        &mut self,
        block: usize,
        half: &[u32],
        scoring: Scoring,
        narrow: impl Fn(u32) -> O,
    ) {
        let stride = self.stride as u32;
        let mut offsets = [narrow(8 * stride); 1 << COUNTER_BITS];
        for (offset, one) in offsets.iter_mut().zip(half) {
            *offset = narrow(one % 8 * stride + one / 8);
        }
        let offsets = &offsets[..half.len().next_multiple_of(8)];
        dispatch!(self.backend, |simd| self.update_on(simd, block, offsets, scoring));
    }

    #[inline(always)]
    fn update_on<S: Simd, O: Copy + Into<u32>>(
        &mut self,
        simd: S,
        block: usize,
        offsets: &[O],
        scoring: Scoring,
    ) {
        let (scoring, zero) = (scoring.on(simd), simd.splat(0));
        let planes = simd.vectors(Scratch::new(&mut self.planes[block]).take_rest());
        let rows = planes.as_chunks_mut::<PLANES>().0.iter_mut();
        for (row, ([scores @ .., estimate], changes)) in
            rows.zip(self.changes.chunks_exact_mut(S::LANES)).enumerate()
        {
            let table = &self.table[row * width::<S>()..];
            let mut adder = Adder { planes: [zero; COUNTER_BITS], wrapped: zero };
            adder.add(simd, if size_of::<O>() == 2 { &table[..WINDOW] } else { table }, offsets);
            let old = *estimate;
            *estimate = scoring.update(scores, old, adder.planes);
            (old ^ *estimate).store(changes);
        }
    }
}
