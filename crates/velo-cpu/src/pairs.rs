//! The registers of the carry-less multiplier, which may be narrower than a back end's vectors.

use core::ops::BitXor;

/// A register of one, two or four *pairs* of words. No operation's timing depends on their values.
pub trait Pairs: Copy + BitXor<Output = Self> {
    /// The number of words.
    const WORDS: usize = size_of::<Self>() / 8;
    /// The number of pairs.
    const COUNT: usize = Self::WORDS / 2;

    /// Writes the words to the start of `words`, at any alignment.
    fn write(self, words: &mut [u64]);

    /// Shifts each word left by one bit.
    fn doubled(self) -> Self;

    /// Replaces each pair by the 128-bit carry-less product of its two words.
    fn product(self) -> Self;

    /// The carry-less products of the first words of each pair of the two, and of the second words.
    fn times(self, other: Self) -> [Self; 2];

    /// Pairs up the first words of each pair of the two, and their second words.
    fn zip(self, other: Self) -> [Self; 2];

    /// The second word of each pair, followed by the first word of that pair of `next`.
    fn straddle(self, next: Self) -> Self;

    /// The even pairs of `self` and then of `next`, and their odd pairs.
    #[inline(always)]
    fn unzip(self, next: Self) -> [Self; 2] {
        const { assert!(Self::COUNT == 1) };
        [self, next]
    }

    /// The last word of `previous`, followed by all words of `self` but the last.
    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        const { assert!(Self::COUNT == 1) };
        previous.straddle(self)
    }
}
