//! Working memory, and the guard that wipes it.

use crate::arch;

/// A cache line of words: the unit of working memory, aligned for any vector.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Block([u64; Block::WORDS]);

impl Block {
    /// The number of words in a block.
    pub const WORDS: usize = 8;
    /// A block of zeros.
    pub const ZERO: Self = Self([0; Self::WORDS]);

    /// The number of blocks that [`Scratch::take`] uses for this many words.
    pub const fn count(words: usize) -> usize {
        words.div_ceil(Self::WORDS)
    }
}

/// Working memory from which kernels take aligned buffers, so that none needs an allocator.
pub struct Scratch<'a>(&'a mut [Block]);

impl<'a> Scratch<'a> {
    /// Lends out `blocks`.
    pub fn new(blocks: &'a mut [Block]) -> Self {
        Self(blocks)
    }

    /// Takes a buffer of words with arbitrary contents.
    #[inline(always)]
    pub fn take(&mut self, words: usize) -> &'a mut [u64] {
        &mut arch::block_words(self.take_blocks(Block::count(words)))[..words]
    }

    /// Takes a buffer of zero words.
    #[inline(always)]
    pub fn take_zeroed(&mut self, words: usize) -> &'a mut [u64] {
        let buffer = self.take(words);
        buffer.fill(0);
        buffer
    }

    /// Takes a buffer of bytes with arbitrary contents.
    #[inline(always)]
    pub fn take_bytes(&mut self, bytes: usize) -> &'a mut [u8] {
        &mut arch::word_bytes(self.take(bytes.div_ceil(8)))[..bytes]
    }

    /// Takes all that is left, with arbitrary contents.
    #[inline(always)]
    pub fn take_rest(self) -> &'a mut [u64] {
        arch::block_words(self.0)
    }

    /// Lends out what is left. Buffers taken from the loan come back when it ends.
    #[inline(always)]
    pub fn lend(&mut self) -> Scratch<'_> {
        Scratch(self.0)
    }

    #[inline(always)]
    fn take_blocks(&mut self, count: usize) -> &'a mut [Block] {
        self.0.split_off_mut(..count).expect("scratch is sized by the kernels' own bounds")
    }
}

/// An upper bound on the stack that kernels use below their scratch, in an optimised build.
const KERNEL_FRAME_BYTES: usize = 12 * 1024;

/// Runs an operation on secrets with `memory` as its scratch, and cleans up after it.
///
/// The scratch, the stack that the operation used and the vector registers are wiped, and on Arm
/// the operation runs with data-independent timing on. Secrets must leave `operation` through
/// references, since a returned value may be copied.
#[inline(never)]
pub fn guarded(memory: &mut [Block], operation: &mut dyn FnMut(Scratch<'_>)) {
    let _timing = arch::DataIndependentTiming::enable();
    let memory = Wiped(memory);
    // Were the operation inlined, its spills would be in this frame, which is not wiped.
    core::hint::black_box(operation)(Scratch::new(memory.0));
    arch::clear_vector_registers();
    zeroize::zeroize_stack::<KERNEL_FRAME_BYTES>();
}

/// [`guarded`], with `BLOCKS` of scratch on the stack.
#[inline(never)]
pub fn guarded_on_stack<const BLOCKS: usize>(operation: &mut dyn FnMut(Scratch<'_>)) {
    guarded(&mut [Block::ZERO; BLOCKS], operation);
}

struct Wiped<'a>(&'a mut [Block]);

impl Drop for Wiped<'_> {
    fn drop(&mut self) {
        // `Zeroize` writes a word at a time, which would add a twentieth to an encapsulation.
        arch::block_words(self.0).fill(0);
        zeroize::optimization_barrier(self.0);
    }
}
