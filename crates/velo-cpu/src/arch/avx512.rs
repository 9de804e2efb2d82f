//! AVX-512 F, BW and VL (Skylake-X), and with VBMI2 and VPCLMULQDQ (Ice Lake, Zen 4).
//!
//! Three-input logic is mostly written with plain operators, which LLVM fuses into `vpternlog`.

use core::arch::x86_64::*;

use super::pclmul::{Multiplies, Pclmul, Xmm};
use crate::{Pairs, Simd, Vector};

feature_set!(has_avx512, enter_avx512:
    "avx512f", "avx512bw", "avx512vl", "bmi1", "bmi2", "popcnt", "pclmulqdq");
feature_set!(has_avx512_vpclmul, enter_avx512_vpclmul:
    "avx512f", "avx512bw", "avx512vl", "bmi1", "bmi2", "popcnt", "pclmulqdq",
    "avx512vbmi2", "vpclmulqdq");

/// Proof of AVX-512 F, BW and VL, and of VBMI2 and VPCLMULQDQ if `VPCLMUL`.
#[derive(Clone, Copy)]
pub struct Avx512<const VPCLMUL: bool>(());

/// Eight lanes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Zmm<const VPCLMUL: bool>(pub(super) __m512i);

impl<const VPCLMUL: bool> Avx512<VPCLMUL> {
    pub(super) fn detect() -> Option<Self> {
        if VPCLMUL { has_avx512_vpclmul::get() } else { has_avx512::get() }.then_some(Self(()))
    }
}

impl Multiplies for Avx512<false> {
    type With = Xmm;
}

impl Multiplies for Avx512<true> {
    type With = Zmm<true>;
}

impl<const VPCLMUL: bool> Simd for Avx512<VPCLMUL>
where
    Self: Multiplies,
{
    type Vector = Zmm<VPCLMUL>;
    type Pairs = <Self as Multiplies>::With;
    type Narrow = Pclmul<true>;

    #[inline(always)]
    fn narrow(self) -> Pclmul<true> {
        Pclmul(())
    }

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { if VPCLMUL { enter_avx512_vpclmul(kernel) } else { enter_avx512(kernel) } }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        Zmm(intrinsic!(_mm512_set1_epi64(word as i64)))
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Self::Vector {
        let [low, high] = super::subset_table(bytes);
        self.load(&[low, high, low, high, low, high, low, high])
    }

    #[inline(always)]
    fn load_padded(self, words: &[u64], start: usize) -> Self::Vector {
        let words = words.get(start..).unwrap_or_default();
        // SAFETY: the token proves the instruction, and the mask keeps it inside the slice.
        Zmm(unsafe { _mm512_maskz_loadu_epi64(first_lanes(words.len()), words.as_ptr().cast()) })
    }

    #[inline(always)]
    fn permute_or_zero(
        self,
        vector: Self::Vector,
        control: Self::Vector,
        kept: u8,
    ) -> Self::Vector {
        Zmm(intrinsic!(_mm512_maskz_permutexvar_epi64(kept, control.0, vector.0)))
    }

    memory_access!();
}

/// The mask of this many lanes, or of all. The count is public.
#[inline(always)]
fn first_lanes(count: usize) -> __mmask8 {
    ((1_u32 << count.min(8)) - 1) as u8
}

bitwise_operators!([const VPCLMUL: bool] Zmm<VPCLMUL>,
    _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512, intrinsic!(_mm512_set1_epi8(-1)));

impl<const VPCLMUL: bool> Zmm<VPCLMUL> {
    #[inline(always)]
    fn from_mask(mask: __mmask8) -> Self {
        Self(intrinsic!(_mm512_maskz_set1_epi64(mask, -1)))
    }

    /// The function of three vectors that has this truth table.
    #[inline(always)]
    fn logic<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        // MemorySanitizer cannot follow the intrinsic, so the taint harness spells the table out.
        if cfg!(velo_taint) {
            let literal = crate::inlined(
                #[inline(always)]
                |vector: Self, is_set: i32| if is_set == 0 { !vector } else { vector },
            );
            let mut sum = a & !a;
            for row in 0..8 {
                if TABLE >> row & 1 == 1 {
                    sum = sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1);
                }
            }
            return sum;
        }
        // SAFETY: a vector proves the instruction, which touches only registers.
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0) })
    }

    /// The even lanes of `a` and `b` in turn, and the odd ones.
    #[inline(always)]
    fn unpack(a: Self, b: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm512_unpacklo_epi64(a.0, b.0))),
            Self(intrinsic!(_mm512_unpackhi_epi64(a.0, b.0))),
        ]
    }

    /// The even 128-bit quarters of `a` and `b`, and the odd ones.
    #[inline(always)]
    fn unzip_quarters(a: Self, b: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm512_shuffle_i64x2::<0x88>(a.0, b.0))),
            Self(intrinsic!(_mm512_shuffle_i64x2::<0xdd>(a.0, b.0))),
        ]
    }
}

impl Pairs for Zmm<true> {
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
        Self(intrinsic!(_mm512_clmulepi64_epi128::<0x01>(self.0, self.0)))
    }

    #[inline(always)]
    fn times(self, other: Self) -> [Self; 2] {
        [
            Self(intrinsic!(_mm512_clmulepi64_epi128::<0x00>(self.0, other.0))),
            Self(intrinsic!(_mm512_clmulepi64_epi128::<0x11>(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        Self::unpack(self, other)
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(intrinsic!(_mm512_alignr_epi8::<8>(next.0, self.0)))
    }

    #[inline(always)]
    fn unzip(self, next: Self) -> [Self; 2] {
        Self::unzip_quarters(self, next)
    }

    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        Self(intrinsic!(_mm512_alignr_epi64::<7>(self.0, previous.0)))
    }
}

impl<const VPCLMUL: bool> Vector for Zmm<VPCLMUL> {
    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        super::store_unaligned(self, words);
    }

    #[inline(always)]
    fn store_clipped(self, words: &mut [u64], start: usize) {
        let words = words.get_mut(start..).unwrap_or_default();
        let mask = first_lanes(words.len());
        // SAFETY: the vector proves the instruction, and the mask keeps it inside the slice.
        unsafe { _mm512_mask_storeu_epi64(words.as_mut_ptr().cast(), mask, self.0) }
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        super::hygiene::hide_vector(self)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_add_epi64(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(intrinsic!(_mm512_sll_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(intrinsic!(_mm512_srl_epi64(self.0, intrinsic!(_mm_cvtsi32_si128(count as i32)))))
    }

    #[inline(always)]
    fn rotate_left(self, count: u32) -> Self {
        Self(intrinsic!(_mm512_rolv_epi64(self.0, intrinsic!(_mm512_set1_epi64(count.into())))))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self::from_mask(intrinsic!(_mm512_cmpeq_epi64_mask(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self::from_mask(intrinsic!(_mm512_cmplt_epi64_mask(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        // The carry is the majority of `b`, `c` and the sum's complement, so no register is copied.
        let sum = self.xor3(b, c);
        (sum, Self::logic::<0xd4>(b, c, sum))
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        Self::logic::<0x96>(self, b, c)
    }

    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        Self::logic::<0xe8>(self, b, c)
    }

    #[inline(always)]
    fn in_order(self, other: Self) -> (Self, Self) {
        let least = Self(intrinsic!(_mm512_min_epu64(self.0, other.0)));
        (least, self.xor3(other, least))
    }

    #[inline(always)]
    fn funnel_control(self) -> [Self; 2] {
        [self, Self(intrinsic!(_mm512_srlv_epi64(intrinsic!(_mm512_set1_epi8(-1)), self.0)))]
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, [counts, kept]: [Self; 2]) -> Self {
        if VPCLMUL {
            return Self(intrinsic!(_mm512_shrdv_epi64(self.0, high.0, counts.0)));
        }
        // A row's rotation is also the next row's, so a loop pays for one and a `vpternlog`.
        let low = Self(intrinsic!(_mm512_rorv_epi64(self.0, counts.0)));
        kept.select(low, Self(intrinsic!(_mm512_rorv_epi64(high.0, counts.0))))
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        self
    }

    #[inline(always)]
    fn permute(self, control: Self) -> Self {
        Self(intrinsic!(_mm512_permutexvar_epi64(control.0, self.0)))
    }

    #[inline(always)]
    fn choose_bytes(self, table: Self) -> Self {
        Self(intrinsic!(_mm512_shuffle_epi8(table.0, self.0)))
    }

    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        for i in [0, 2, 4, 6] {
            [rows[i], rows[i + 1]] = Self::unpack(rows[i], rows[i + 1]);
        }
        for i in [0, 1, 4, 5] {
            [rows[i], rows[i + 2]] = Self::unzip_quarters(rows[i], rows[i + 2]);
        }
        for i in [0, 1, 2, 3] {
            [rows[i], rows[i + 4]] = Self::unzip_quarters(rows[i], rows[i + 4]);
        }
    }
}
