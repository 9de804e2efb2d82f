//! The vector interface that every kernel is written against.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use crate::Pairs;

/// The most 64-bit lanes that any back end has.
pub const MAX_LANES: usize = 8;

/// Proof that the CPU has a back end's instructions, and the only source of its vectors.
///
/// Every method is force-inlined, and becomes an instruction only inside [`Simd::enter`]. A helper
/// or closure that uses vectors must therefore be `#[inline(always)]` or call `enter` itself.
pub trait Simd: Copy + Send + Sync + 'static {
    /// The back end's register.
    type Vector: Vector;

    /// The widest registers that this back end can multiply.
    type Pairs: Pairs;

    /// The token of the registers in which one or two Keccak states are fastest: two lanes on
    /// AVX-512, and otherwise this one.
    type Narrow: Simd;

    /// The number of 64-bit lanes in a vector: 1, 2, 4 or 8.
    const LANES: usize = size_of::<Self::Vector>() / 8;

    /// Whether [`Simd::affine`], [`Simd::pick_bytes`] and [`Simd::count_ones_vartime`] are single
    /// instructions. Only [`dispatch_gfni!`](crate::dispatch_gfni) gives such a token.
    const HAS_GFNI: bool = false;

    /// Runs `kernel` in a function of its own, compiled with this back end's instructions.
    /// Mark the closure `#[inline(always)]`.
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T;

    /// The narrow token, for use inside this token's [`Simd::enter`].
    fn narrow(self) -> Self::Narrow;

    /// `word` in every lane.
    fn splat(self, word: u64) -> Self::Vector;

    /// The first `LANES` words, at any alignment.
    fn load(self, words: &[u64]) -> Self::Vector;

    /// The first words as pairs, at any alignment.
    fn load_pairs(self, words: &[u64]) -> Self::Pairs;

    /// The first `8 * LANES` bytes as little-endian words, at any alignment.
    fn load_bytes(self, bytes: &[u8]) -> Self::Vector;

    /// Views words that start on a [`Block`](crate::Block) boundary as vectors.
    fn vectors(self, words: &mut [u64]) -> &mut [Self::Vector];

    /// The table with which [`Vector::choose_bytes`] picks among four bytes.
    fn byte_choices(self, bytes: [u8; 4]) -> Self::Vector;

    /// The vector whose lane `i` is `lane(i)`.
    #[inline(always)]
    fn gather(self, mut lane: impl FnMut(usize) -> u64) -> Self::Vector {
        let mut words = [0; MAX_LANES];
        for (i, word) in words[..Self::LANES].iter_mut().enumerate() {
            *word = lane(i);
        }
        self.load(&words)
    }

    /// The words from `start` on, reading zeros past the end of the slice.
    #[inline(always)]
    fn load_padded(self, words: &[u64], start: usize) -> Self::Vector {
        match words.get(start..start + Self::LANES) {
            Some(whole) => self.load(whole),
            None => self.gather(
                #[inline(always)]
                |i| words.get(start + i).copied().unwrap_or(0),
            ),
        }
    }

    /// [`Vector::permute`] in each lane i for which bit i of the secret `kept` is set, and else zero.
    #[inline(always)]
    fn permute_or_zero(
        self,
        vector: Self::Vector,
        control: Self::Vector,
        kept: u8,
    ) -> Self::Vector {
        let bits = self.load(&[1, 2, 4, 8, 16, 32, 64, 128]);
        vector.permute(control) & (self.splat(kept.into()) & bits).equals(bits)
    }

    /// Multiplies each byte by the 8 x 8 matrix of bits in its lane of `matrices`. Bit i of the result
    /// is the parity of the bits that the byte shares with byte 7 - i of the matrix.
    #[inline(always)]
    fn affine(self, bytes: Self::Vector, matrices: Self::Vector) -> Self::Vector {
        let (bytes, matrices) = (bytes.to_words(), matrices.to_words());
        self.gather(|lane| {
            let times = |byte: u8| {
                matrices[lane].to_le_bytes().iter().fold(0, |bits, row| {
                    bits << 1 | (crate::ct::count_ones((row & byte).into()) & 1) as u8
                })
            };
            u64::from_le_bytes(bytes[lane].to_le_bytes().map(times))
        })
    }

    /// Fills each byte from the byte of the whole vector that a public byte of `places` names.
    #[inline(always)]
    fn pick_bytes(self, vector: Self::Vector, places: Self::Vector) -> Self::Vector {
        let (bytes, places) = (vector.to_words().map(u64::to_le_bytes), places.to_words());
        let pick = |place: u8| bytes.as_flattened()[usize::from(place)];
        self.gather(|lane| u64::from_le_bytes(places[lane].to_le_bytes().map(pick)))
    }

    /// The number of ones in each lane, which must be public.
    #[inline(always)]
    fn count_ones_vartime(self, vector: Self::Vector) -> Self::Vector {
        let words = vector.to_words();
        self.gather(|lane| words[lane].count_ones().into())
    }

    /// Lane `i` holds `i`.
    #[inline(always)]
    fn lane_numbers(self) -> Self::Vector {
        self.load(&[0, 1, 2, 3, 4, 5, 6, 7])
    }
}

/// A register of 64-bit lanes. No operation's timing depends on a lane's value.
///
/// A *mask* is a vector in which every lane is all ones or all zeros.
pub trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Writes the lanes to the start of `words`, at any alignment.
    fn store(self, words: &mut [u64]);

    /// The same value, of which the optimiser then knows nothing. Comparisons return their masks
    /// so, or LLVM would turn some uses into masked loads and stores.
    fn hidden(self) -> Self;

    /// Wrapping sum of each lane.
    fn plus(self, other: Self) -> Self;

    /// Shifts each lane left by a public count below 64.
    fn shift_left(self, count: u32) -> Self;

    /// Shifts each lane right by a public count below 64.
    fn shift_right(self, count: u32) -> Self;

    /// The mask of the lanes that are equal.
    fn equals(self, other: Self) -> Self;

    /// The mask of the lanes where `self < other`. Both must be below 2^63.
    fn less_than(self, other: Self) -> Self;

    /// Turns a count below 64 in each lane into the control of [`Vector::funnel_right`].
    fn funnel_control(self) -> [Self; 2];

    /// The low word of `(high : self) >> count` in each lane, for secret counts.
    fn funnel_right(self, high: Self, control: [Self; 2]) -> Self;

    /// Turns a lane number in each lane into the control of [`Vector::permute`].
    fn permutation(self) -> Self;

    /// Fills each lane from the lane that a secret [`Vector::permutation`] names.
    fn permute(self, control: Self) -> Self;

    /// Replaces each byte, which must be below 16, by the OR of those of the table's four
    /// [`Simd::byte_choices`] that its bits select.
    ///
    /// With two lanes or more it is a plain look-up: each pair of lanes may have any 16 bytes as its table.
    fn choose_bytes(self, table: Self) -> Self;

    /// Transposes the square matrix of words in the first `LANES` vectors.
    fn transpose(rows: &mut [Self]);

    /// Takes `set` in the lanes where the mask `self` is set, and `clear` elsewhere.
    ///
    /// This is not a choice bit by bit: AVX2 reads only the top bit of a lane or of a byte.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        clear ^ (self & (set ^ clear))
    }

    /// Wrapping difference of each lane.
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        !(!self).plus(other)
    }

    /// The lesser and the greater of each lane. Both must be below 2^63.
    #[inline(always)]
    fn in_order(self, other: Self) -> (Self, Self) {
        let is_less = self.less_than(other);
        (is_less.select(self, other), is_less.select(other, self))
    }

    /// `self ^ (b ^ c)`. Where that is one instruction, the optimiser does not regroup it.
    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        self ^ (b ^ c)
    }

    /// The bits that are set in at least two of three vectors.
    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        (b & c) | (self & (b | c))
    }

    /// Rotates each lane left by a public count from 1 to 63.
    #[inline(always)]
    fn rotate_left(self, count: u32) -> Self {
        self.shift_left(count) | self.shift_right(64 - count)
    }

    /// The bitwise sum and carry of three vectors.
    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        let half = self ^ b;
        (half ^ c, (self & b) | (half & c))
    }

    /// The lanes, followed by zeros.
    #[inline(always)]
    fn to_words(self) -> [u64; MAX_LANES] {
        let mut words = [0; MAX_LANES];
        self.store(&mut words);
        words
    }

    /// Writes the lanes from `start` on, dropping those past the end of the slice.
    #[inline(always)]
    fn store_clipped(self, words: &mut [u64], start: usize) {
        let lanes = size_of::<Self>() / 8;
        if let Some(whole) = words.get_mut(start..start + lanes) {
            self.store(whole);
        } else {
            for (i, &lane) in self.to_words()[..lanes].iter().enumerate() {
                if let Some(word) = words.get_mut(start + i) {
                    *word = lane;
                }
            }
        }
    }
}

/// Returns `closure`. Rust accepts `#[inline(always)]` on a closure only where it is an argument.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

/// Evaluates `$kernel` with `$simd` bound to the token of a [`Backend`](crate::Backend), inside
/// [`Simd::enter`].
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch {
    ($backend:expr, |$simd:ident| $kernel:expr) => {
        match $backend.token() {
            $crate::Token::Portable($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Pclmul($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Avx2($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Avx2Vpclmul($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Avx512($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Avx512Vpclmul($simd, _) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
            $crate::Token::Neon($simd) => $crate::enter!($simd, $kernel),
            #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
            $crate::Token::NeonSha3($simd) => $crate::enter!($simd, $kernel),
        }
    };
}

/// [`dispatch!`] for the few kernels that gain from GFNI, VBMI or VPOPCNTDQ. All others share their
/// code with `avx512-vpclmul`.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch_gfni {
    ($backend:expr, |$simd:ident| $kernel:expr) => {
        match $backend.token() {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            $crate::Token::Avx512Vpclmul(_, Some($simd)) => $crate::enter!($simd, $kernel),
            _ => $crate::dispatch!($backend, |$simd| $kernel),
        }
    };
}

/// Evaluates `$kernel` inside [`Simd::enter`].
#[doc(hidden)]
#[macro_export]
macro_rules! enter {
    ($simd:expr, $kernel:expr) => {
        $crate::Simd::enter(
            $simd,
            #[inline(always)]
            || $kernel,
        )
    };
}

/// Repeats code with a constant set to each value, so that indices are constants at any
/// optimisation level.
#[doc(hidden)]
#[macro_export]
macro_rules! unrolled {
    ($name:ident in $($value:literal)+, $body:expr) => {{$({
        const $name: usize = $value;
        $body;
    })+}};
}
