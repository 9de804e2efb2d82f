//! AVX2, with 128-bit PCLMULQDQ (Haswell, Zen 1 and 2) or 256-bit VPCLMULQDQ (Zen 3, Alder Lake).

use core::arch::x86_64::*;

use super::pclmul::{Multiplies, Xmm};
use crate::{Pairs, Simd, Vector};

feature_set!(has_avx2, enter_avx2: "avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq");
feature_set!(has_avx2_vpclmul, enter_avx2_vpclmul:
    "avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq", "vpclmulqdq");

/// Proof of AVX2, BMI and PCLMULQDQ, and of VPCLMULQDQ if `VPCLMUL`.
#[derive(Clone, Copy)]
pub struct Avx2<const VPCLMUL: bool>(());

/// Four lanes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ymm<const VPCLMUL: bool>(__m256i);

impl<const VPCLMUL: bool> Avx2<VPCLMUL> {
    pub(super) fn detect() -> Option<Self> {
        if VPCLMUL { has_avx2_vpclmul::get() } else { has_avx2::get() }.then_some(Self(()))
    }
}

impl Multiplies for Avx2<false> {
    type With = Xmm;
}

impl Multiplies for Avx2<true> {
    type With = Ymm<true>;
}

impl<const VPCLMUL: bool> Simd for Avx2<VPCLMUL>
where
    Self: Multiplies,
{
    type Vector = Ymm<VPCLMUL>;
    type Pairs = <Self as Multiplies>::With;
    type Narrow = Self;

    #[inline(always)]
    fn narrow(self) -> Self {
        self
    }

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { if VPCLMUL { enter_avx2_vpclmul(kernel) } else { enter_avx2(kernel) } }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        Ymm(intrinsic!(_mm256_set1_epi64x(word as i64)))
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Self::Vector {
        let [low, high] = super::subset_table(bytes);
        self.load(&[low, high, low, high])
    }

    memory_access!();
}

bitwise_operators!([const VPCLMUL: bool] Ymm<VPCLMUL>,
    _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256, intrinsic!(_mm256_set1_epi8(-1)));

impl<const VPCLMUL: bool> Ymm<VPCLMUL> {
    #[inline(always)]
    fn doubles(self) -> __m256d {
        intrinsic!(_mm256_castsi256_pd(self.0))
    }

    /// The even lanes of `a` and `b` in turn, and the odd ones.
    #[inline(always)]
    fn unpack(a: Self, b: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm256_unpacklo_epi64(a.0, b.0))),
            Self(intrinsic!(_mm256_unpackhi_epi64(a.0, b.0))),
        ]
    }
}

impl Pairs for Ymm<true> {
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
        Self(intrinsic!(_mm256_clmulepi64_epi128::<0x01>(self.0, self.0)))
    }

    #[inline(always)]
    fn times(self, other: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm256_clmulepi64_epi128::<0x00>(self.0, other.0))),
            Self(intrinsic!(_mm256_clmulepi64_epi128::<0x11>(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        Self::unpack(self, other)
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(intrinsic!(_mm256_alignr_epi8::<8>(next.0, self.0)))
    }

    #[inline(always)]
    fn unzip(self, next: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm256_permute2x128_si256::<0x20>(self.0, next.0))),
            Self(intrinsic!(_mm256_permute2x128_si256::<0x31>(self.0, next.0))),
        ]
    }

    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        Self(intrinsic!(_mm256_permute2x128_si256::<0x21>(previous.0, self.0))).straddle(self)
    }
}

impl<const VPCLMUL: bool> Vector for Ymm<VPCLMUL> {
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
        Self(intrinsic!(_mm256_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(intrinsic!(_mm256_sll_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(intrinsic!(_mm256_srl_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_cmpeq_epi64(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_cmpgt_epi64(other.0, self.0))).hidden()
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        // Both blends read only sign bits, so they need a true mask. Only `vpblendvb` is on Intel's
        // list of instructions with data-independent timing, but Zen 1 and 2, which lack
        // VPCLMULQDQ, run it at half the rate of `vblendvpd`.
        if VPCLMUL {
            return Self(intrinsic!(_mm256_blendv_epi8(clear.0, set.0, self.0)));
        }
        let blended = intrinsic!(_mm256_blendv_pd(clear.doubles(), set.doubles(), self.doubles()));
        Self(intrinsic!(_mm256_castpd_si256(blended)))
    }

    #[inline(always)]
    fn funnel_control(self) -> [Self; 2] {
        // Equal counts would become one `vpsrlq`, which valgrind takes for a leak. Written any
        // other way, LLVM guards each shift with a comparison.
        let right = self.hidden() & Self(intrinsic!(_mm256_set1_epi64x(63)));
        [
            right,
            Self(intrinsic!(_mm256_sub_epi64(intrinsic!(_mm256_set1_epi64x(64)), self.0))).hidden(),
        ]
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, [right, left]: [Self; 2]) -> Self {
        Self(intrinsic!(_mm256_srlv_epi64(self.0, right.0)))
            | Self(intrinsic!(_mm256_sllv_epi64(high.0, left.0)))
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        self.shift_left(1) | self.shift_left(33) | Self(intrinsic!(_mm256_set1_epi64x(1 << 32)))
    }

    #[inline(always)]
    fn permute(self, control: Self) -> Self {
        Self(intrinsic!(_mm256_permutevar8x32_epi32(self.0, control.0)))
    }

    #[inline(always)]
    fn choose_bytes(self, table: Self) -> Self {
        Self(intrinsic!(_mm256_shuffle_epi8(table.0, self.0)))
    }

    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let top = Self::unpack(rows[0], rows[1]);
        let bottom = Self::unpack(rows[2], rows[3]);
        for i in 0..2 {
            rows[i] = Self(intrinsic!(_mm256_permute2x128_si256::<0x20>(top[i].0, bottom[i].0)));
            rows[i + 2] =
                Self(intrinsic!(_mm256_permute2x128_si256::<0x31>(top[i].0, bottom[i].0)));
        }
    }
}
