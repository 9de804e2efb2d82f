//! The ring, its encoding and its product.

use velo_cpu::ct::Mask;
use velo_cpu::{Backend, Block, Scratch, Simd, Vector, dispatch};

use crate::words::{Window, with_known};
use crate::{product, words};

/// F2\[x\]/(x^r - 1) on one back end.
///
/// An element is a slice of [`Ring::words`] words, with x^i at bit `i % 64` of word `i / 64`. The
/// padding bits above x^(r-1) are zero. Each operation that takes a [`Scratch`] has a `_blocks`
/// function that bounds its needs on any back end.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    r: usize,
    backend: Backend,
}

/// The blocks of scratch that one element takes.
pub(crate) const fn element_blocks(r: usize) -> usize {
    Block::count(r.div_ceil(64))
}

impl Ring {
    /// The largest block size.
    pub const MAX_R: usize = 1 << 17;

    /// The ring of an odd r from 3 to [`Ring::MAX_R`].
    pub fn new(r: usize, backend: Backend) -> Self {
        assert!(r % 2 == 1 && (3..=Self::MAX_R).contains(&r), "unsupported block size");
        Self { r, backend }
    }

    /// The block size.
    pub fn r(self) -> usize {
        self.r
    }

    /// The back end.
    pub fn backend(self) -> Backend {
        self.backend
    }

    /// The length of an element.
    pub fn words(self) -> usize {
        self.r.div_ceil(64)
    }

    /// The length of an element's encoding.
    pub fn bytes(self) -> usize {
        self.r.div_ceil(8)
    }

    /// Reads an encoding without its padding bits, and says whether they were zero.
    pub fn decode(self, element: &mut [u64], bytes: &[u8]) -> Mask {
        let (last, whole) = element[..self.words()].split_last_mut().expect("r is positive");
        let (body, tail) = bytes[..self.bytes()].split_at(8 * whole.len());
        for (word, bytes) in whole.iter_mut().zip(body.as_chunks().0) {
            *word = u64::from_le_bytes(*bytes);
        }
        let padded = tail.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        *last = padded & self.last_word_mask();
        Mask::equal(*last, padded)
    }

    /// Writes an element's encoding.
    pub fn encode(self, bytes: &mut [u8], element: &[u64]) {
        let (last, whole) = element[..self.words()].split_last().expect("r is positive");
        let (body, tail) = bytes[..self.bytes()].split_at_mut(8 * whole.len());
        for (bytes, word) in body.as_chunks_mut().0.iter_mut().zip(whole) {
            *bytes = word.to_le_bytes();
        }
        tail.copy_from_slice(&last.to_le_bytes()[..tail.len()]);
    }

    /// The Hamming weight.
    pub fn weight(self, element: &[u64]) -> u64 {
        dispatch!(self.backend, |simd| words::weight(simd, element))
    }

    /// The Hamming weight of a public encoding, padding included.
    pub fn encoded_weight(self, bytes: &[u8]) -> u64 {
        dispatch!(self.backend, |_simd| {
            let (words, tail) = bytes.as_chunks();
            let mut weight = 0;
            for word in words {
                weight += u64::from(u64::from_le_bytes(*word).count_ones());
            }
            for byte in tail {
                weight += u64::from(byte.count_ones());
            }
            weight
        })
    }

    /// `product = a * b`.
    pub fn mul(self, product: &mut [u64], a: &[u64], b: &[u64], scratch: Scratch<'_>) {
        product.fill(0);
        self.mul_add(product, [[a, b]], scratch);
    }

    /// Adds the product of each pair of factors to `sum`. Two terms together cost less than apart.
    pub fn mul_add<const TERMS: usize>(
        self,
        sum: &mut [u64],
        terms: [[&[u64]; 2]; TERMS],
        scratch: Scratch<'_>,
    ) {
        const { assert!(TERMS == 1 || TERMS == 2) };
        match TERMS {
            1 => self.add_one_product(sum, terms[0], scratch),
            _ => self.add_two_products(sum, [terms[0], terms[TERMS - 1]], scratch),
        }
    }

    // These two are not generic, or each crate that calls them would compile the kernels again.
    #[inline(never)]
    fn add_one_product(self, sum: &mut [u64], factors: [&[u64]; 2], scratch: Scratch<'_>) {
        self.add_products(sum, [factors], scratch);
    }

    #[inline(never)]
    fn add_two_products(self, sum: &mut [u64], terms: [[&[u64]; 2]; 2], scratch: Scratch<'_>) {
        self.add_products(sum, terms, scratch);
    }

    #[inline(always)]
    fn add_products<const TERMS: usize>(
        self,
        sum: &mut [u64],
        terms: [[&[u64]; 2]; TERMS],
        mut scratch: Scratch<'_>,
    ) {
        debug_assert!(
            self.is_element(sum)
                && terms.as_flattened().iter().all(|factor| self.is_element(factor))
        );
        let wide = scratch.take(product::room(self.words()) + Block::WORDS);
        product::multiply(self.backend, wide, terms, scratch);
        self.add_reduced(sum, wide);
    }

    #[inline(never)]
    fn add_reduced(self, sum: &mut [u64], wide: &[u64]) {
        #[inline(always)]
        fn add<S: Simd>(simd: S, sum: &mut [u64], wide: &[u64], r: usize) {
            with_known!(S, r in words::LEVEL_1 => {
                let (sum, wide) = (&mut sum[..r.div_ceil(64)], &wide[..2 * r.div_ceil(64) + Block::WORDS]);
                let wrapped = Window::new(simd, wide, r);
                words::each_vector::<S>(
                    sum.len(),
                    #[inline(always)]
                    |at| {
                        let reduced = simd.load(&wide[at..]) ^ wrapped.at(at);
                        (simd.load_padded(sum, at) ^ reduced).store_clipped(sum, at);
                    },
                );
            });
        }
        dispatch!(self.backend, |simd| add(simd, sum, wide, self.r));
        self.clear_padding(sum);
    }

    /// The scratch of [`Ring::mul_add`], and with one term of [`Ring::mul`].
    pub const fn mul_blocks(r: usize, terms: usize) -> usize {
        Block::count(product::room(r.div_ceil(64))) + 1 + product::blocks(r.div_ceil(64), terms)
    }

    #[inline(always)]
    pub(crate) fn clear_padding(self, element: &mut [u64]) {
        element[self.words() - 1] &= self.last_word_mask();
    }

    fn last_word_mask(self) -> u64 {
        (1 << (self.r % 64)) - 1
    }

    fn is_element(self, words: &[u64]) -> bool {
        words.len() == self.words() && words[self.words() - 1] & !self.last_word_mask() == 0
    }
}
