//! The back end for any CPU: vectors of one word.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use crate::ct::{self, Mask};
use crate::{Pairs, Simd, Vector};

/// The token that needs no detection. Other back ends use it for scalar work.
#[derive(Clone, Copy)]
pub struct Portable;

/// A vector of one lane.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Word(pub u64);

/// One pair of words.
#[derive(Clone, Copy)]
pub struct Pair(u64, u64);

impl Simd for Portable {
    type Vector = Word;
    type Pairs = Pair;
    type Narrow = Self;

    #[inline(always)]
    fn narrow(self) -> Self {
        self
    }

    #[inline(never)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Word {
        Word(word)
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> Word {
        Word(words[0])
    }

    #[inline(always)]
    fn load_pairs(self, words: &[u64]) -> Pair {
        Pair(words[0], words[1])
    }

    #[inline(always)]
    fn load_bytes(self, bytes: &[u8]) -> Word {
        Word(u64::from_le_bytes(*bytes.first_chunk().expect("a whole word")))
    }

    #[inline(always)]
    fn vectors(self, words: &mut [u64]) -> &mut [Word] {
        // SAFETY: `Word` is a transparent `u64`.
        unsafe { super::cast_words(words) }
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Word {
        Word(u32::from_le_bytes(bytes).into())
    }
}

impl Pairs for Pair {
    #[inline(always)]
    fn write(self, words: &mut [u64]) {
        words[..2].copy_from_slice(&[self.0, self.1]);
    }

    #[inline(always)]
    fn doubled(self) -> Self {
        Self(self.0 << 1, self.1 << 1)
    }

    #[inline(always)]
    fn product(self) -> Self {
        let product = carryless_mul(self.0, self.1);
        Self(product as u64, (product >> 64) as u64)
    }

    #[inline(always)]
    fn times(self, other: Self) -> [Self; 2] {
        [Self(self.0, other.0).product(), Self(self.1, other.1).product()]
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        [Self(self.0, other.0), Self(self.1, other.1)]
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(self.1, next.0)
    }
}

impl BitXor for Pair {
    type Output = Self;
    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0, self.1 ^ other.1)
    }
}

impl Vector for Word {
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[0] = self.0;
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        Self(ct::hide(self.0))
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(self.0 << count)
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(self.0 >> count)
    }

    #[inline(always)]
    fn rotate_left(self, count: u32) -> Self {
        Self(self.0.rotate_left(count))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(Mask::equal(self.0, other.0).word())
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self(Mask::less_than(self.0, other.0).word())
    }

    #[inline(always)]
    fn funnel_control(self) -> [Self; 2] {
        [self, Self(ct::ones_shifted_right(self.0))]
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, [count, kept]: [Self; 2]) -> Self {
        // A row's rotation is also the next row's, so a loop pays for one.
        let low = Self(ct::rotate_right(self.0, count.0));
        let high = Self(ct::rotate_right(high.0, count.0));
        Self(super::hygiene::kept_scalar(kept.select(low, high).0))
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        self
    }

    #[inline(always)]
    fn permute(self, _control: Self) -> Self {
        self
    }

    #[inline(always)]
    fn choose_bytes(self, table: Self) -> Self {
        let mut chosen = 0;
        for choice in 0..4 {
            let wanted = (self.0 >> choice) & 0x0101_0101_0101_0101;
            chosen |= wanted.wrapping_mul((table.0 >> (8 * choice)) & 0xff);
        }
        Self(chosen)
    }

    #[inline(always)]
    fn transpose(_rows: &mut [Self]) {}
}

/// A carry-less product from integer multiplies. Each operand keeps one bit in four, so that a
/// column's carries fall into the three holes above it and are masked away.
///
/// This is constant-time only where the integer multiplier is.
#[inline(never)]
fn carryless_mul(a: u64, b: u64) -> u128 {
    const COMB: u64 = 0x1111_1111_1111_1111;
    let wide = |a: u64, b: u64| u128::from(a).wrapping_mul(u128::from(b));
    // Sixteen terms would overflow a column, so the low nibble of `a` is multiplied apart. Its
    // four adjacent bits meet at most one tooth of a comb in each column.
    let (nibble, body) = (a & 0xf, a & !0xf);
    let mut product = 0;
    for column in 0..4 {
        let mut sum = 0;
        for i in 0..4 {
            sum ^= wide(body & (COMB << i), b & (COMB << ((column + 4 - i) % 4)));
        }
        let comb = COMB << column;
        product ^= sum & (u128::from(comb) << 64 | u128::from(comb));
        product ^= wide(nibble, b & comb);
    }
    product
}

macro_rules! word_operator {
    ($($trait:ident $method:ident),+) => {$(
        impl $trait for Word {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )+};
}

word_operator!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Word {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
