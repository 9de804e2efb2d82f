//! SSE4.2 with PCLMULQDQ, for x86-64 CPUs without AVX2: Westmere to Ivy Bridge, and Atoms.

use core::arch::x86_64::*;

use crate::{Pairs, Simd, Vector, ct};

feature_set!(has_pclmul, enter_pclmul: "sse4.2", "sse4.1", "ssse3", "popcnt", "pclmulqdq");

/// Proof of SSE4.2 and PCLMULQDQ. With `AVX512` it is the narrow token of those back ends.
#[derive(Clone, Copy)]
pub struct Pclmul<const AVX512: bool = false>(pub(super) ());

/// The registers that a wider back end multiplies.
pub trait Multiplies {
    type With: Pairs;
}

/// Two lanes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Xmm<const AVX512: bool = false>(__m128i);

impl Pclmul {
    pub(super) fn detect() -> Option<Self> {
        has_pclmul::get().then_some(Self(()))
    }
}

impl<const AVX512: bool> Simd for Pclmul<AVX512> {
    type Vector = Xmm<AVX512>;
    type Pairs = Xmm;
    type Narrow = Self;

    #[inline(always)]
    fn narrow(self) -> Self {
        self
    }

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { enter_pclmul(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        Xmm(intrinsic!(_mm_set1_epi64x(word as i64)))
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Self::Vector {
        self.load(&super::subset_table(bytes))
    }

    memory_access!();
}

bitwise_operators!([const AVX512: bool] Xmm<AVX512>, _mm_and_si128, _mm_or_si128, _mm_xor_si128, intrinsic!(_mm_set1_epi8(-1)));

impl<const AVX512: bool> Xmm<AVX512> {
    #[inline(always)]
    fn from_lanes(low: u64, high: u64) -> Self {
        Self(intrinsic!(_mm_set_epi64x(high as i64, low as i64)))
    }

    /// SSE has one shift count for both lanes, so the scalar unit rotates.
    #[inline(always)]
    fn rotate_lanes_right(self, counts: [u64; 2]) -> Self {
        let [low, high, ..] = self.to_words();
        Self::from_lanes(ct::rotate_right(low, counts[0]), ct::rotate_right(high, counts[1]))
    }
}

impl<const AVX512: bool> Pairs for Xmm<AVX512> {
    #[inline(always)]
    fn write(self, words: &mut [u64]) {
        self.store(words);
    }

    #[inline(always)]
    fn doubled(self) -> Self {
        self.plus(self)
    }

    #[inline(always)]
    fn product(self) -> Self {
        Self(intrinsic!(_mm_clmulepi64_si128::<0x01>(self.0, self.0)))
    }

    #[inline(always)]
    fn times(self, other: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm_clmulepi64_si128::<0x00>(self.0, other.0))),
            Self(intrinsic!(_mm_clmulepi64_si128::<0x11>(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm_unpacklo_epi64(self.0, other.0))),
            Self(intrinsic!(_mm_unpackhi_epi64(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(intrinsic!(_mm_alignr_epi8::<8>(next.0, self.0)))
    }
}

impl<const AVX512: bool> Vector for Xmm<AVX512> {
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        super::store_unaligned(self, words);
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        super::hygiene::hide_vector(self)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(intrinsic!(_mm_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(intrinsic!(_mm_sll_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(intrinsic!(_mm_srl_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(intrinsic!(_mm_cmpeq_epi64(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self(intrinsic!(_mm_cmpgt_epi64(other.0, self.0))).hidden()
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        // MemorySanitizer cannot follow the intrinsic.
        if const { AVX512 && !cfg!(velo_taint) } {
            return Self(intrinsic!(_mm_ternarylogic_epi64::<0x96>(self.0, b.0, c.0)));
        }
        self ^ (b ^ c)
    }

    #[inline(always)]
    fn funnel_control(self) -> [Self; 2] {
        let [first, second, ..] = self.to_words();
        [self, Self::from_lanes(ct::ones_shifted_right(first), ct::ones_shifted_right(second))]
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, [counts, kept]: [Self; 2]) -> Self {
        let [first, second, ..] = counts.to_words();
        kept.select(
            self.rotate_lanes_right([first, second]),
            high.rotate_lanes_right([first, second]),
        )
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        let each_byte = Self::from_lanes(0, 0x0808_0808_0808_0808);
        let byte_numbers = Self::from_lanes(0x0706_0504_0302_0100, 0x0706_0504_0302_0100);
        self.shift_left(3).permute(each_byte) | byte_numbers
    }

    #[inline(always)]
    fn permute(self, control: Self) -> Self {
        Self(intrinsic!(_mm_shuffle_epi8(self.0, control.0)))
    }

    #[inline(always)]
    fn choose_bytes(self, table: Self) -> Self {
        table.permute(self)
    }

    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        [rows[0], rows[1]] = rows[0].zip(rows[1]);
    }
}
