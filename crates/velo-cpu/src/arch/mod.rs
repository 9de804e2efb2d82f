//! Everything that needs `unsafe`: one module for each instruction set, and views of memory.

/// Implements the bitwise operators of a vector type by its intrinsics.
#[allow(unused_macros)]
macro_rules! bitwise_operators {
    ([$($generics:tt)*] $vector:ty, $and:ident, $or:ident, $xor:ident, $ones:expr) => {
        bitwise_operators!(@binary [$($generics)*] $vector, BitAnd, bitand, $and);
        bitwise_operators!(@binary [$($generics)*] $vector, BitOr, bitor, $or);
        bitwise_operators!(@binary [$($generics)*] $vector, BitXor, bitxor, $xor);
        impl<$($generics)*> core::ops::Not for $vector {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self($ones)
            }
        }
    };
    (@binary [$($generics:tt)*] $vector:ty, $trait:ident, $method:ident, $intrinsic:ident) => {
        impl<$($generics)*> core::ops::$trait for $vector {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(intrinsic!($intrinsic(self.0, other.0)))
            }
        }
    };
}

/// Calls one register-only intrinsic, in a method of a token or of a vector.
///
/// The arguments are evaluated outside the `unsafe` block, and an intrinsic that is unsafe for any
/// reason but its target feature does not compile.
#[allow(unused_macros)]
macro_rules! intrinsic {
    ($name:ident $(::<$constant:tt>)? ($($argument:expr),+ $(,)?)) => {
        intrinsic!(@bind $name $(::<$constant>)?; []; $($argument,)+)
    };
    (@bind $function:expr; [$($bound:ident)*]; $next:expr, $($rest:expr,)*) => {{
        let value = $next;
        intrinsic!(@bind $function; [$($bound)* value]; $($rest,)*)
    }};
    (@bind $function:expr; [$($bound:ident)*];) => {{
        #[cfg_attr(
            target_arch = "x86_64",
            target_feature(enable = "avx512bw,avx512vl,avx512vbmi2,vpclmulqdq"),
            target_feature(enable = "gfni,avx512vbmi,avx512vpopcntdq")
        )]
        #[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon,aes"))]
        fn _is_safe_given_its_feature() {
            $(let $bound = $crate::arch::any();)*
            $function($($bound),*);
        }
        // SAFETY: only detection makes a token and only a token makes a vector, so the CPU has
        // the back end's instructions. The function above shows that nothing else is needed.
        #[allow(unused_unsafe)]
        unsafe {
            $function($($bound),*)
        }
    }};
}

/// A value of any type, in code that is only type-checked.
#[allow(dead_code)]
fn any<T>() -> T {
    unreachable!()
}

/// Implements the methods of `Simd` that read memory, for a little-endian back end.
#[allow(unused_macros)]
macro_rules! memory_access {
    () => {
        #[inline(always)]
        fn load(self, words: &[u64]) -> Self::Vector {
            // SAFETY: the slice is as long as a vector, for which any bits are valid.
            unsafe { words[..Self::LANES].as_ptr().cast::<Self::Vector>().read_unaligned() }
        }

        #[inline(always)]
        fn load_pairs(self, words: &[u64]) -> Self::Pairs {
            let words = &words[..<Self::Pairs as crate::Pairs>::WORDS];
            // SAFETY: the slice is as long as the pairs, for which any bits are valid.
            unsafe { words.as_ptr().cast::<Self::Pairs>().read_unaligned() }
        }

        #[inline(always)]
        fn load_bytes(self, bytes: &[u8]) -> Self::Vector {
            // SAFETY: the slice is as long as a vector, for which any bits are valid.
            unsafe { bytes[..8 * Self::LANES].as_ptr().cast::<Self::Vector>().read_unaligned() }
        }

        #[inline(always)]
        fn vectors(self, words: &mut [u64]) -> &mut [Self::Vector] {
            // SAFETY: a vector is plain words, and `self` allows making one.
            unsafe { super::cast_words(words) }
        }
    };
}

/// Defines the detection of a set of target features, and a function that runs a kernel with them.
#[allow(unused_macros)]
macro_rules! feature_set {
    ($detection:ident, $enter:ident: $($feature:tt),+) => {
        cpufeatures::new!($detection, $($feature),+);

        $(#[target_feature(enable = $feature)])+
        #[inline(never)]
        fn $enter<T>(kernel: impl FnOnce() -> T) -> T {
            // Without an aligned local the frame is not aligned, and spilled vectors cross cache lines.
            core::hint::black_box(&mut core::mem::MaybeUninit::<crate::Block>::uninit());
            kernel()
        }
    };
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod gfni;
mod hygiene;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod pclmul;
mod portable;

pub(crate) use hygiene::{DataIndependentTiming, clear_registers, mark, opaque_zero};
pub use portable::{Portable, Word};

use crate::Block;

/// The token of one back end. [`dispatch!`](crate::dispatch) matches on it.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Token {
    Portable(Portable),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Pclmul(pclmul::Pclmul),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(avx2::Avx2<false>),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2Vpclmul(avx2::Avx2<true>),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512(avx512::Avx512<false>),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    /// With the second token, this is `avx512-gfni`.
    Avx512Vpclmul(avx512::Avx512<true>, Option<gfni::Gfni>),
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    Neon(neon::Neon<false>),
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    NeonSha3(neon::Neon<true>),
}

type Detection = fn() -> Option<Token>;

/// Each back end's name and detection, slowest first.
pub(crate) const BACKENDS: &[(&core::ffi::CStr, Detection)] = &[
    (c"portable", || Some(Token::Portable(Portable))),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"pclmul", || pclmul::Pclmul::detect().map(Token::Pclmul)),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"avx2", || avx2::Avx2::detect().map(Token::Avx2)),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"avx2-vpclmul", || avx2::Avx2::detect().map(Token::Avx2Vpclmul)),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"avx512", || avx512::Avx512::detect().map(Token::Avx512)),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"avx512-vpclmul", || Some(Token::Avx512Vpclmul(avx512::Avx512::detect()?, None))),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    (c"avx512-gfni", || gfni::Gfni::detect().map(|it| Token::Avx512Vpclmul(it.base, Some(it)))),
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    (c"neon", || neon::Neon::detect().map(Token::Neon)),
    #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
    (c"neon-sha3", || neon::Neon::detect().map(Token::NeonSha3)),
];

/// The 16 ORs of subsets of four bytes, as the two words of a byte-shuffle table.
#[allow(dead_code)]
#[inline(always)]
fn subset_table(bytes: [u8; 4]) -> [u64; 2] {
    let [a, b, c, d] = bytes.map(u64::from);
    let low = a.wrapping_mul(0x0100_0100_0100_0100)
        | b.wrapping_mul(0x0101_0000_0101_0000)
        | c.wrapping_mul(0x0101_0101_0000_0000);
    [low, low | d.wrapping_mul(0x0101_0101_0101_0101)]
}

/// Views words as another type, dropping any that are left over.
///
/// # Safety
/// `T` must have no padding, and any bits must be a value of it that the caller may make.
#[inline(always)]
unsafe fn cast_words<T>(words: &mut [u64]) -> &mut [T] {
    let start = words.as_mut_ptr().cast::<T>();
    assert!(start.is_aligned(), "vectors start on a block boundary");
    // SAFETY: the memory is aligned, borrowed for the same lifetime, and valid by the contract.
    unsafe { core::slice::from_raw_parts_mut(start, size_of_val(words) / size_of::<T>()) }
}

/// Writes a vector to the start of `words`.
#[allow(dead_code)]
#[inline(always)]
fn store_unaligned<V: crate::Vector>(vector: V, words: &mut [u64]) {
    // SAFETY: the slice is as long as the vector, and this crate's vectors have no padding.
    unsafe { words[..size_of::<V>() / 8].as_mut_ptr().cast::<V>().write_unaligned(vector) }
}

/// Views words as their bytes, in the CPU's own order.
#[inline(always)]
pub fn word_bytes(words: &mut [u64]) -> &mut [u8] {
    // SAFETY: any bits are a byte.
    unsafe { cast_words(words) }
}

#[inline(always)]
pub(crate) fn block_words(blocks: &mut [Block]) -> &mut [u64] {
    let words = blocks.len() * Block::WORDS;
    // SAFETY: a block is `repr(C)` words with no padding.
    unsafe { core::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast(), words) }
}

pub(crate) fn word_blocks(words: &mut [u64]) -> &mut [Block] {
    // SAFETY: any bits are a block. Going by bytes works where words are not aligned to their size.
    unsafe { word_bytes(words).align_to_mut().1 }
}
