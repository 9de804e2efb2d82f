//! Bit strings kept as bytes, so that a vector can be loaded from any multiple of 8 bits.

use std::ops::{Deref, DerefMut};

use velo_cpu::{MAX_LANES, Simd, Vector};

/// The size of the widest vector, and of a cache line.
pub(super) const LINE: usize = 8 * MAX_LANES;

/// A slice of this length can be read at any `u16` offset without a bounds check.
pub(super) const WINDOW: usize = (1 << 16) + LINE;

/// The bytes of one vector.
#[inline(always)]
pub(super) const fn width<S: Simd>() -> usize {
    8 * S::LANES
}

/// The whole cache lines that hold so many bits, in bytes.
pub(super) fn padded_bytes(bits: u32) -> usize {
    (bits as usize).div_ceil(8).next_multiple_of(LINE)
}

/// Zeroed bytes that start on a cache line.
pub(super) struct Bytes {
    storage: Vec<u8>,
    start: usize,
}

impl Bytes {
    pub fn new(at_least: usize) -> Self {
        let storage = vec![0; at_least + LINE];
        Self { start: storage.as_ptr().addr().wrapping_neg() % LINE, storage }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Bytes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..]
    }
}

#[inline(always)]
pub(super) fn bit(bytes: &[u8], index: u32) -> bool {
    bytes[index as usize / 8] >> (index % 8) & 1 == 1
}

#[inline(always)]
pub(super) fn store<V: Vector>(vector: V, bytes: &mut [u8]) {
    let words = vector.to_words();
    for (chunk, word) in bytes[..size_of::<V>()].as_chunks_mut().0.iter_mut().zip(words) {
        *chunk = word.to_le_bytes();
    }
}

/// The vector that starts `shift` bits, at most 8, into the bytes.
#[inline(always)]
pub(super) fn load_shifted<S: Simd>(simd: S, bytes: &[u8], shift: u32) -> S::Vector {
    let bytes = &bytes[..=width::<S>()];
    // The two loads overlap, and agree where they do.
    simd.load_bytes(bytes).shift_right(shift) | simd.load_bytes(&bytes[1..]).shift_left(8 - shift)
}
