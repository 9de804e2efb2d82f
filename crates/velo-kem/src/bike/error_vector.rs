//! An error as its two ring elements.

use velo_cpu::ct::{self, LowBit, Mask};
use velo_cpu::{Block, Scratch};
use velo_ring::{Ring, sparse};

/// (e0, e1), where e1 starts on the block after e0 ends.
pub struct ErrorVector<'a> {
    ring: Ring,
    words: &'a mut [u64],
}

impl<'a> ErrorVector<'a> {
    pub const MAX_WEIGHT: usize = 512;

    pub const fn blocks(r: usize) -> usize {
        2 * super::element_blocks(r)
    }

    pub fn zero(ring: Ring, scratch: &mut Scratch<'a>) -> Self {
        Self { ring, words: scratch.take_zeroed(Self::blocks(ring.r()) * Block::WORDS) }
    }

    /// The error at these positions below 2r, which are overwritten.
    pub fn at(ring: Ring, positions: &mut [u32], scratch: &mut Scratch<'a>) -> Self {
        let gap = (64 * ring.words().next_multiple_of(Block::WORDS) - ring.r()) as u64;
        let (last_of_e0, low_bit) = (ring.r() as u32 - 1, LowBit::new());
        for position in positions.iter_mut() {
            *position +=
                (low_bit.mask((last_of_e0.wrapping_sub(*position) >> 31).into()) & gap) as u32;
        }
        ct::still_secret(positions);
        let error = Self::zero(ring, scratch);
        sparse::scatter(ring.backend(), error.words, positions);
        error
    }

    pub fn halves(&mut self) -> [&mut [u64]; 2] {
        let (e0, e1) = self.words.split_at_mut(self.words.len() / 2);
        [&mut e0[..self.ring.words()], &mut e1[..self.ring.words()]]
    }

    /// Zeroes both halves, and lends them out as whole blocks.
    pub fn cleared_blocks(&mut self) -> [&mut [u64]; 2] {
        self.words.fill(0);
        self.words.split_at_mut(self.words.len() / 2).into()
    }

    /// Adds e0 to the first element, and e1 to the second.
    #[cfg(feature = "kernels")]
    pub fn add_to(&mut self, elements: [&mut [u64]; 2]) {
        for (element, half) in elements.into_iter().zip(self.halves()) {
            element.iter_mut().zip(half).for_each(|(word, e)| *word ^= *e);
        }
    }

    pub fn equals(&self, other: &Self) -> Mask {
        Mask::all_equal(self.words, other.words)
    }

    /// Writes the encodings of e0 and e1, one after the other.
    pub fn encode(&mut self, bytes: &mut [u8]) {
        let (ring, [e0, e1]) = (self.ring, self.halves());
        ring.encode(bytes, e0);
        ring.encode(&mut bytes[ring.bytes()..], e1);
    }
}
