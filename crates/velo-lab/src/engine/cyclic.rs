//! A polynomial modulo x^r - 1, written out twice so that every rotation is a contiguous run of bits.

use velo_cpu::{Simd, Vector};

use super::bytes::{Bytes, LINE, WINDOW, bit, load_shifted, padded_bytes, store, width};

/// Bits i and r + i both hold coefficient i. Kernels may read what follows, and must not depend on it.
pub(super) struct Cyclic {
    r: u32,
    bytes: Bytes,
    weight: u32,
}

impl Cyclic {
    pub fn new(r: u32) -> Self {
        Self { r, bytes: Bytes::new(padded_bytes(2 * r) + WINDOW), weight: 0 }
    }

    pub fn weight(&self) -> u32 {
        self.weight
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn get(&self, index: u32) -> bool {
        bit(&self.bytes, index)
    }

    pub fn clear(&mut self) {
        self.bytes[..padded_bytes(2 * self.r)].fill(0);
        self.weight = 0;
    }

    /// Adds x^shift times a sparse polynomial.
    pub fn add_sparse(&mut self, ones: &[u32], shift: u32) {
        let (r, bytes, mut weight) = (self.r, &mut *self.bytes, self.weight);
        for &one in ones {
            let index = (one + shift).min((one + shift).wrapping_sub(r));
            weight = weight + 1 - 2 * u32::from(bit(bytes, index));
            for copy in [index, index + r] {
                bytes[copy as usize / 8] ^= 1 << (copy % 8);
            }
        }
        self.weight = weight;
    }

    /// The first copy, rounded up to a multiple of `unit` bytes. A change to it must be followed by [`Self::repeat`].
    #[inline(always)]
    pub fn first_copy_mut(&mut self, unit: usize) -> &mut [u8] {
        &mut self.bytes[..(self.r as usize).div_ceil(8).next_multiple_of(unit)]
    }

    /// Works out the weight and the second copy from the first r bits.
    #[inline(always)]
    pub fn repeat<S: Simd>(&mut self, simd: S) {
        let (whole, spare) = (self.r as usize / 8, self.r % 8);
        let bytes = &mut *self.bytes;
        bytes[whole] &= (1 << spare) - 1;
        bytes[whole + 1..][..8].fill(0);
        let mut weight = 0;
        for word in &bytes.as_chunks().0[..=whole / 8] {
            weight += u64::from_ne_bytes(*word).count_ones();
        }
        self.weight = weight;
        if whole < 2 * LINE {
            // Too short for the source and the destination of a vector to lie apart.
            for index in 0..self.r {
                let (copy, value) = (index + self.r, u8::from(bit(bytes, index)));
                let byte = &mut bytes[copy as usize / 8];
                *byte = *byte & !(1 << (copy % 8)) | value << (copy % 8);
            }
            return;
        }
        bytes[whole] |= bytes[0] << spare;
        for offset in (0..=whole).step_by(width::<S>()) {
            let vector = load_shifted(simd, &bytes[offset..], 8 - spare);
            store(vector, &mut bytes[whole + 1 + offset..]);
        }
    }

    /// Becomes the OR of the rotations of `source` by each multiple of `span` below r.
    /// The span must be a multiple of 8.
    #[inline(always)]
    pub fn fold<S: Simd>(&mut self, simd: S, source: &Self, span: u32) {
        let folded = self.first_copy_mut(width::<S>());
        folded.fill(0);
        for start in (0..source.r).step_by(span as usize) {
            let rotation = source.bytes[start as usize / 8..].chunks_exact(width::<S>());
            for (sum, term) in folded.chunks_exact_mut(width::<S>()).zip(rotation) {
                store(simd.load_bytes(sum) | simd.load_bytes(term), sum);
            }
        }
        self.repeat(simd);
    }

    /// Fills eight rows of `table`, `stride` bytes apart, with `length` bytes from bits 0 to 7 on.
    #[inline(always)]
    pub fn write_shifts<S: Simd>(&self, simd: S, table: &mut [u8], stride: usize, length: usize) {
        let mut rows = table.chunks_exact_mut(stride).map(|row| &mut row[..length]);
        let rows: [&mut [u8]; 8] = std::array::from_fn(|_| rows.next().expect("eight rows"));
        let source = &self.bytes[..=length];
        for offset in (0..length / width::<S>()).map(|index| index * width::<S>()) {
            let bytes = &source[offset..=offset + width::<S>()];
            let (here, next) = (simd.load_bytes(bytes), simd.load_bytes(&bytes[1..]));
            store(here, &mut rows[0][offset..]);
            for shift in 1..8 {
                store(
                    here.shift_right(shift) | next.shift_left(8 - shift),
                    &mut rows[shift as usize][offset..],
                );
            }
        }
    }
}
