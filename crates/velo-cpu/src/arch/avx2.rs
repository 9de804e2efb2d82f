//! AVX2, with 128-bit PCLMULQDQ (Haswell, Zen 1 and 2) or 256-bit VPCLMULQDQ (Zen 3, Alder Lake).

use core::arch::x86_64::*;

use crate::{Simd, Vector, ct};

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

impl<const VPCLMUL: bool> Simd for Avx2<VPCLMUL> {
    type Vector = Ymm<VPCLMUL>;

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { if VPCLMUL { enter_avx2_vpclmul(kernel) } else { enter_avx2(kernel) } }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        Ymm(intrinsics!(_mm256_set1_epi64x(word as i64)))
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Self::Vector {
        let [low, high] = super::subset_table(bytes);
        self.load(&[low, high, low, high])
    }

    memory_access!();
}

bitwise_operators!([const VPCLMUL: bool] Ymm<VPCLMUL>,
    _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256, _mm256_set1_epi8(-1));

impl<const VPCLMUL: bool> Ymm<VPCLMUL> {
    /// The products of the even lanes (`LANES` = 0x00) or the odd ones (0x11).
    #[inline(always)]
    fn products<const LANES: i32>(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(intrinsics!(if VPCLMUL {
            _mm256_clmulepi64_epi128::<LANES>(a, b)
        } else {
            let (a_high, b_high) =
                (_mm256_extracti128_si256::<1>(a), _mm256_extracti128_si256::<1>(b));
            _mm256_set_m128i(
                _mm_clmulepi64_si128::<LANES>(a_high, b_high),
                _mm_clmulepi64_si128::<LANES>(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b)),
            )
        }))
    }
}

impl<const VPCLMUL: bool> Vector for Ymm<VPCLMUL> {
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        super::store_unaligned(self, words);
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        self ^ Self(intrinsics!(_mm256_set1_epi64x(ct::hide(0) as i64)))
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(intrinsics!(_mm256_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(intrinsics!(_mm256_sll_epi64(self.0, _mm_cvtsi32_si128(count as i32))))
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(intrinsics!(_mm256_srl_epi64(self.0, _mm_cvtsi32_si128(count as i32))))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(intrinsics!(_mm256_cmpeq_epi64(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self(intrinsics!(_mm256_cmpgt_epi64(other.0, self.0))).hidden()
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        // A bitwise blend, whatever its name: on Zen it has twice the throughput of `vpblendvb`.
        Self(intrinsics!(_mm256_castpd_si256(_mm256_blendv_pd(
            _mm256_castsi256_pd(clear.0),
            _mm256_castsi256_pd(set.0),
            _mm256_castsi256_pd(self.0),
        ))))
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, counts: Self) -> Self {
        // Hiding the range of the counts keeps LLVM from guarding each shift with a comparison.
        let counts = counts.hidden();
        Self(intrinsics!(_mm256_or_si256(
            _mm256_srlv_epi64(self.0, counts.0),
            _mm256_sllv_epi64(high.0, _mm256_sub_epi64(_mm256_set1_epi64x(64), counts.0)),
        )))
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        self.shift_left(1) | self.shift_left(33) | Self(intrinsics!(_mm256_set1_epi64x(1 << 32)))
    }

    #[inline(always)]
    fn permute(self, control: Self) -> Self {
        Self(intrinsics!(_mm256_permutevar8x32_epi32(self.0, control.0)))
    }

    #[inline(always)]
    fn choose_bytes(self, table: Self) -> Self {
        Self(intrinsics!(_mm256_shuffle_epi8(table.0, self.0)))
    }

    #[inline(always)]
    fn carryless_mul(self, other: Self) -> [Self; 2] {
        [self.products::<0x00>(other), self.products::<0x11>(other)]
    }

    #[inline(always)]
    fn split_products([even, odd]: [Self; 2]) -> [Self; 2] {
        intrinsics!([
            Self(_mm256_unpacklo_epi64(even.0, odd.0)),
            Self(_mm256_unpackhi_epi64(even.0, odd.0))
        ])
    }

    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let top = Self::split_products([rows[0], rows[1]]);
        let bottom = Self::split_products([rows[2], rows[3]]);
        for i in 0..2 {
            rows[i] = Self(intrinsics!(_mm256_permute2x128_si256::<0x20>(top[i].0, bottom[i].0)));
            rows[i + 2] =
                Self(intrinsics!(_mm256_permute2x128_si256::<0x31>(top[i].0, bottom[i].0)));
        }
    }
}
