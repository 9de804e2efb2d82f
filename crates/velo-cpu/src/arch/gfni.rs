//! AVX-512 with GFNI, VBMI and VPOPCNTDQ too (Ice Lake, Zen 4), unless a hypervisor hides them.

use core::arch::x86_64::*;

use super::avx512::{Avx512, Zmm};
use super::pclmul::Pclmul;
use crate::{Simd, Vector};

feature_set!(has_gfni, enter_avx512_gfni:
    "avx512f", "avx512bw", "avx512vl", "bmi1", "bmi2", "popcnt", "pclmulqdq",
    "avx512vbmi2", "vpclmulqdq", "gfni", "avx512vbmi", "avx512vpopcntdq");

/// Bochs 2.7 inverts every bit of an affine product, so the builds that run there invert it back.
const AFFINE_CONSTANT: i32 = if cfg!(velo_bochs) { 0xff } else { 0 };

/// Proof of those three, and of all that `avx512-vpclmul` has.
#[derive(Clone, Copy)]
pub struct Gfni {
    pub(super) base: Avx512<true>,
}

impl Gfni {
    pub(super) fn detect() -> Option<Self> {
        Avx512::detect().filter(|_| has_gfni::get()).map(|base| Self { base })
    }
}

impl Simd for Gfni {
    type Vector = Zmm<true>;
    type Pairs = Zmm<true>;
    type Narrow = Pclmul<true>;

    const HAS_GFNI: bool = true;

    #[inline(always)]
    fn narrow(self) -> Pclmul<true> {
        self.base.narrow()
    }

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { enter_avx512_gfni(kernel) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Zmm<true> {
        self.base.splat(word)
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Zmm<true> {
        self.base.byte_choices(bytes)
    }

    #[inline(always)]
    fn load_padded(self, words: &[u64], start: usize) -> Zmm<true> {
        self.base.load_padded(words, start)
    }

    #[inline(always)]
    fn permute_or_zero(self, vector: Zmm<true>, control: Zmm<true>, kept: u8) -> Zmm<true> {
        self.base.permute_or_zero(vector, control, kept)
    }

    #[inline(always)]
    fn affine(self, bytes: Zmm<true>, matrices: Zmm<true>) -> Zmm<true> {
        let products =
            Zmm(intrinsic!(_mm512_gf2p8affine_epi64_epi8::<AFFINE_CONSTANT>(bytes.0, matrices.0)));
        if !cfg!(velo_taint) {
            return products;
        }
        // To MemorySanitizer two secret bits cancel here. So the harness adds a zero that is secret
        // wherever a lane has any secret bit.
        let mut spread = bytes ^ matrices;
        for level in 0..6 {
            spread = spread ^ spread.rotate_left(1 << level).hidden();
        }
        products ^ spread ^ spread.hidden()
    }

    #[inline(always)]
    fn pick_bytes(self, vector: Zmm<true>, places: Zmm<true>) -> Zmm<true> {
        Zmm(intrinsic!(_mm512_permutexvar_epi8(places.0, vector.0)))
    }

    #[inline(always)]
    fn count_ones_vartime(self, vector: Zmm<true>) -> Zmm<true> {
        Zmm(intrinsic!(_mm512_popcnt_epi64(vector.0)))
    }

    memory_access!();
}
