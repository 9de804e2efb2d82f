//! The counter pass: every position whose counter reaches a threshold.
//!
//! Eight copies of the syndrome, shifted by 0 to 7 bits, make each rotation an unaligned load that
//! goes straight into the [`Adder`].

use velo_cpu::{Backend, Simd, Vector, dispatch};

use super::adder::Adder;
use super::bytes::{Bytes, LINE, WINDOW, padded_bytes, width};
use super::cyclic::Cyclic;
use crate::bits::ones;
use crate::code::{Code, MAX_D};

const MAX_PLANES: usize = (MAX_D + 1).ilog2() as usize;

pub(super) struct Scanner {
    backend: Backend,
    code: Code,
    /// The eight shifted copies, then zeros, `stride` bytes apart.
    table: Bytes,
    stride: usize,
    /// For each block, where in the table its rotations start, padded with zeros to a multiple of 8.
    offsets: [Vec<u32>; 2],
    /// The same if they fit, because a load at a 16-bit offset needs no bounds check.
    short_offsets: [Vec<u16>; 2],
    sums: Sums,
}

/// The adders of one block, kept until the few positions that matter are read from them.
struct Sums {
    /// For each vector of positions, its planes and then its `wrapped`.
    words: Vec<u64>,
    /// The numbers of the 64-position groups in which some counter wrapped.
    groups: Vec<u32>,
}

impl Scanner {
    pub fn new(code: Code, backend: Backend) -> Self {
        let stride = padded_bytes(2 * code.r) + LINE;
        let groups = padded_bytes(code.r) / 8;
        Self {
            backend,
            code,
            table: Bytes::new(9 * stride + WINDOW),
            stride,
            offsets: Default::default(),
            short_offsets: Default::default(),
            sums: Sums {
                words: vec![0; groups * (MAX_PLANES + 1) + LINE / 8],
                groups: vec![0; groups + 1],
            },
        }
    }

    pub fn set_key(&mut self, key: &[Vec<u32>; 2]) {
        let stride = self.stride as u32;
        for ((offsets, short), half) in
            self.offsets.iter_mut().zip(&mut self.short_offsets).zip(key)
        {
            offsets.clear();
            offsets.extend(half.iter().map(|one| one % 8 * stride + one / 8));
            offsets.resize(half.len().next_multiple_of(8), 8 * stride);
            short.clear();
            short.extend(offsets.iter().map(|&offset| offset as u16));
        }
    }

    /// The eight shifted copies of `source`, as far as the first `span` positions read, and their distance.
    pub fn shifts(&mut self, source: &Cyclic, span: u32) -> (&[u8], usize) {
        dispatch!(self.backend, |simd| source.write_shifts(
            simd,
            &mut self.table,
            self.stride,
            padded_bytes(self.code.r + span)
        ));
        (&self.table, self.stride)
    }

    /// The positions among the first `span` of each block whose counters over `source` are at least
    /// `threshold`, in order, each with its counter. The threshold is at most d.
    pub fn scan(&mut self, source: &Cyclic, span: u32, threshold: u32) -> Vec<(u32, u32)> {
        let Code { r, d, .. } = self.code;
        self.shifts(source, span);

        // The planes must count up to the threshold, and from there up to d.
        let range = threshold.max(d - threshold + 1);
        let is_short = 8 * self.stride <= u16::MAX.into();
        let mut found = Vec::with_capacity(128);
        for (first, (offsets, short)) in
            [0, r].into_iter().zip(self.offsets.iter().zip(&self.short_offsets))
        {
            let pass = Pass { backend: self.backend, table: &self.table, first, span, threshold };
            match (is_short, range) {
                (true, ..=64) => pass.run::<6, _>(short, &mut self.sums, &mut found),
                (true, ..=128) => pass.run::<7, _>(short, &mut self.sums, &mut found),
                (false, ..=128) => pass.run::<7, _>(offsets, &mut self.sums, &mut found),
                _ => pass.run::<MAX_PLANES, _>(offsets, &mut self.sums, &mut found),
            }
        }
        found
    }
}

/// The pass over the block that starts at position `first`.
struct Pass<'a> {
    backend: Backend,
    table: &'a [u8],
    first: u32,
    span: u32,
    threshold: u32,
}

impl Pass<'_> {
    fn run<const PLANES: usize, O: Copy + Into<u32>>(
        &self,
        offsets: &[O],
        sums: &mut Sums,
        found: &mut Vec<(u32, u32)>,
    ) {
        dispatch!(self.backend, |simd| self.run_on::<_, PLANES, O>(simd, offsets, sums, found));
    }

    #[inline(always)]
    fn run_on<S: Simd, const PLANES: usize, O: Copy + Into<u32>>(
        &self,
        simd: S,
        offsets: &[O],
        sums: &mut Sums,
        found: &mut Vec<(u32, u32)>,
    ) {
        let rows = (self.span as usize).div_ceil(64 * S::LANES);
        let row_words = (PLANES + 1) * S::LANES;
        let misalignment = sums.words.as_ptr().addr().wrapping_neg() % LINE / 8;
        let (words, groups) =
            (&mut sums.words[misalignment..][..rows * row_words], &mut sums.groups[..]);

        let start = Adder::<S::Vector, PLANES>::wrapping_at(simd, self.threshold);
        for (row, out) in words.chunks_exact_mut(row_words).enumerate() {
            let table = &self.table[row * width::<S>()..];
            let mut adder = start;
            adder.add(simd, if size_of::<O>() == 2 { &table[..WINDOW] } else { table }, offsets);
            for (place, plane) in adder.planes.iter().enumerate() {
                plane.store(&mut out[place * S::LANES..]);
            }
            adder.wrapped.store(&mut out[PLANES * S::LANES..]);
        }

        // Listing the groups without a branch saves a misprediction for each.
        let mut count = 0;
        for (row, words) in words.chunks_exact(row_words).enumerate() {
            for lane in 0..S::LANES {
                groups[count] = (row * S::LANES + lane) as u32;
                count += usize::from(words[PLANES * S::LANES + lane] != 0);
            }
        }
        for &group in &groups[..count] {
            let (row, lane) = (group as usize / S::LANES, group as usize % S::LANES);
            let words = &words[row * row_words + lane..][..=PLANES * S::LANES];
            for bit in ones(words[PLANES * S::LANES]) {
                let excess = (0..PLANES)
                    .rev()
                    .fold(0, |sum, place| 2 * sum + (words[place * S::LANES] >> bit & 1));
                if 64 * group + bit < self.span {
                    found.push((self.first + 64 * group + bit, self.threshold + excess as u32));
                }
            }
        }
    }
}
