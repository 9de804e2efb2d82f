//! Constant-time comparisons, and the one way for a secret to become public.
//!
//! `subtle` and `ctutils` pass the secret itself through inline assembly or a volatile read.
//! MemorySanitizer reports the first, and the second is slow in a loop. Here only a zero passes
//! through the barrier.

use core::ops::{BitAnd, BitOr, Not};

use crate::arch::{mark, opaque_zero};

/// Returns `value`, of which the optimiser then knows nothing.
#[inline(always)]
pub fn hide(value: u64) -> u64 {
    value ^ opaque_zero()
}

/// The number of ones in a secret word. Intel does not promise that `popcnt` takes constant time,
/// and the barrier keeps this from becoming one.
#[inline(always)]
pub fn count_ones(word: u64) -> u64 {
    let pairs = hide(word.wrapping_sub(word >> 1 & 0x5555_5555_5555_5555));
    let nibbles = (pairs & 0x3333_3333_3333_3333) + (pairs >> 2 & 0x3333_3333_3333_3333);
    ((nibbles + (nibbles >> 4)) & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(0x0101_0101_0101_0101) >> 56
}

/// Rotates `word` right by a secret count below 64.
#[inline(always)]
pub fn rotate_right(word: u64, count: u64) -> u64 {
    if cfg!(target_pointer_width = "64") {
        return word.rotate_right(count as u32);
    }
    // A 32-bit target may branch on whether a 64-bit shift crosses a register.
    let word = Mask::bit(count, 5).select(word.rotate_right(32), word);
    let (low, high, count) = (word as u32, (word >> 32) as u32, count as u32 & 31);
    let funnel = |low: u32, high: u32| u64::from(low >> count | high << 1 << (31 - count));
    funnel(low, high) | funnel(high, low) << 32
}

/// `1 << position`, for a secret position that is taken modulo 64.
#[inline(always)]
pub fn single_bit(position: u64) -> u64 {
    rotate_right(hide(1), position.wrapping_neg() & 63)
}

/// `u64::MAX >> count`, for a secret count below 64.
#[inline(always)]
pub(crate) fn ones_shifted_right(count: u64) -> u64 {
    (rotate_right(hide(1 << 63), count) << 1).wrapping_sub(1)
}

/// Makes masks from the lowest bits of words, behind barriers that a whole loop shares.
#[derive(Clone, Copy)]
pub struct LowBit {
    zero: u64,
    one: u64,
}

impl LowBit {
    /// Passes the barriers.
    #[inline(always)]
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self { zero: hide(0), one: hide(1) }
    }

    /// All ones if `word` is odd, and else zero. For all the optimiser knows, it may be any word.
    #[inline(always)]
    pub fn mask(self, word: u64) -> u64 {
        // Without the zero, a word that is known to be 0 or 1 would give a known mask.
        ((word ^ self.zero) & self.one).wrapping_neg()
    }
}

/// A secret truth value: all ones or all zeros.
#[derive(Clone, Copy)]
pub struct Mask(u64);

impl Mask {
    /// True.
    pub const TRUE: Self = Self(u64::MAX);
    /// False.
    pub const FALSE: Self = Self(0);

    /// Whether bit `position` of `word` is set. The position is public.
    #[inline(always)]
    pub fn bit(word: u64, position: u32) -> Self {
        // The inner barrier hides that this may be a comparison, the outer that it is a mask.
        Self(hide(((hide(word) << (63 - position)) as i64 >> 63) as u64))
    }

    /// Whether `a < b`. Both must be below 2^63.
    #[inline(always)]
    pub fn less_than(a: u64, b: u64) -> Self {
        Self::bit(a.wrapping_sub(b), 63)
    }

    /// Whether `a == b`.
    #[inline(always)]
    pub fn equal(a: u64, b: u64) -> Self {
        let difference = a ^ b;
        Self::bit(!difference & hide(difference).wrapping_sub(1), 63)
    }

    /// Whether two slices, whose lengths are public, are equal.
    #[inline(always)]
    pub fn all_equal<T: Copy + Into<u64>>(a: &[T], b: &[T]) -> Self {
        let lengths = (a.len() ^ b.len()) as u64;
        let difference = a.iter().zip(b).fold(lengths, |sum, (&a, &b)| sum | (a.into() ^ b.into()));
        Self::equal(difference, 0)
    }

    /// `if self { set } else { clear }`.
    #[inline(always)]
    pub fn select(self, set: u64, clear: u64) -> u64 {
        clear ^ (self.0 & (set ^ clear))
    }

    /// All ones or all zeros.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0
    }

    /// Makes the truth value public, for the reason given.
    #[inline(always)]
    pub fn declassify(self, reason: &'static str) -> bool {
        let mut word = [self.0];
        declassify(&mut word, reason);
        word[0] != 0
    }
}

impl BitAnd for Mask {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Declares that values derived from secrets are public from here on.
///
/// This does nothing in an ordinary build. Under `--cfg velo_taint` it tells the taint checker,
/// so the calls are the complete list of what Velo reveals.
#[inline(always)]
pub fn declassify<T: Copy>(values: &mut [T], _reason: &'static str) {
    mark(values, false);
}

/// Reminds the taint checker that values are secret. MemorySanitizer follows no carries, so it
/// loses track of the high half of a product. This does nothing in an ordinary build.
#[inline(always)]
pub fn still_secret<T: Copy>(values: &mut [T]) {
    mark(values, true);
}
