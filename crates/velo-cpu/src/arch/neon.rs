//! AArch64 NEON with PMULL.
//!
//! With the SHA3 extension on, LLVM fuses the plain operators into `eor3`, `bcax`, `rax1` and
//! `xar`, in the products as well as in Keccak.

use core::arch::aarch64::*;

use crate::{Pairs, Simd, Vector};

// Rust's `aes` feature includes PMULL.
feature_set!(has_pmull, enter_neon: "aes");
feature_set!(has_sha3, enter_neon_sha3: "aes", "sha3");

/// Proof of PMULL, and of the SHA3 instructions if `SHA3`.
#[derive(Clone, Copy)]
pub struct Neon<const SHA3: bool>(());

/// Two lanes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(uint64x2_t);

impl<const SHA3: bool> Neon<SHA3> {
    pub(super) fn detect() -> Option<Self> {
        if SHA3 { has_sha3::get() } else { has_pmull::get() }.then_some(Self(()))
    }
}

impl<const SHA3: bool> Simd for Neon<SHA3> {
    type Vector = Quad;
    type Pairs = Quad;
    type Narrow = Self;

    #[inline(always)]
    fn narrow(self) -> Self {
        self
    }

    #[inline(always)]
    fn enter<T>(self, kernel: impl FnOnce() -> T) -> T {
        // SAFETY: the token proves the features.
        unsafe { if SHA3 { enter_neon_sha3(kernel) } else { enter_neon(kernel) } }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Quad {
        Quad(intrinsic!(vdupq_n_u64(word)))
    }

    #[inline(always)]
    fn byte_choices(self, bytes: [u8; 4]) -> Quad {
        self.load(&super::subset_table(bytes))
    }

    memory_access!();
}

bitwise_operators!([] Quad, vandq_u64, vorrq_u64, veorq_u64, intrinsic!(vdupq_n_u64(u64::MAX)));

#[target_feature(enable = "aes")]
#[inline]
fn pmull(a: Quad, b: Quad) -> [Quad; 2] {
    let (a, b) = (vreinterpretq_p64_u64(a.0), vreinterpretq_p64_u64(b.0));
    let even = vmull_p64(vgetq_lane_p64::<0>(a), vgetq_lane_p64::<0>(b));
    [Quad(vreinterpretq_u64_p128(even)), Quad(vreinterpretq_u64_p128(vmull_high_p64(a, b)))]
}

impl Pairs for Quad {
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
        self.times(self.straddle(self))[0]
    }

    #[inline(always)]
    fn times(self, other: Self) -> [Self; 2] {
        intrinsic!(pmull(self, other))
    }

    #[inline(always)]
    fn zip(self, other: Self) -> [Self; 2] {
        [
            Self(intrinsic!(vzip1q_u64(self.0, other.0))),
            Self(intrinsic!(vzip2q_u64(self.0, other.0))),
        ]
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(intrinsic!(vextq_u64::<1>(self.0, next.0)))
    }
}

impl Vector for Quad {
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
        Self(intrinsic!(vaddq_u64(self.0, other.0)))
    }

    #[inline(always)]
    fn shift_left(self, count: u32) -> Self {
        Self(intrinsic!(vshlq_u64(self.0, intrinsic!(vdupq_n_s64(count.into())))))
    }

    #[inline(always)]
    fn shift_right(self, count: u32) -> Self {
        Self(intrinsic!(vshlq_u64(self.0, intrinsic!(vdupq_n_s64(-i64::from(count))))))
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        Self(intrinsic!(vceqq_u64(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Self {
        Self(intrinsic!(vcltq_u64(self.0, other.0))).hidden()
    }

    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        Self(intrinsic!(vbslq_u64(self.0, set.0, clear.0)))
    }

    #[inline(always)]
    fn full_add(self, b: Self, c: Self) -> (Self, Self) {
        let half = self ^ b;
        (half ^ c, half.select(c, b))
    }

    #[inline(always)]
    fn funnel_control(self) -> [Self; 2] {
        // A negative count shifts right.
        let right = (!self).plus(Self(intrinsic!(vdupq_n_u64(1))));
        [right, right.plus(Self(intrinsic!(vdupq_n_u64(64))))]
    }

    #[inline(always)]
    fn funnel_right(self, high: Self, [right, left]: [Self; 2]) -> Self {
        Self(intrinsic!(vshlq_u64(self.0, intrinsic!(vreinterpretq_s64_u64(right.0)))))
            | Self(intrinsic!(vshlq_u64(high.0, intrinsic!(vreinterpretq_s64_u64(left.0)))))
    }

    #[inline(always)]
    fn permutation(self) -> Self {
        let each_byte = Self(intrinsic!(vcombine_u64(
            intrinsic!(vcreate_u64(0)),
            intrinsic!(vcreate_u64(0x0808_0808_0808_0808))
        )));
        self.shift_left(3).permute(each_byte) | Self(intrinsic!(vdupq_n_u64(0x0706_0504_0302_0100)))
    }

    #[inline(always)]
    fn permute(self, control: Self) -> Self {
        Self(intrinsic!(vreinterpretq_u64_u8(intrinsic!(vqtbl1q_u8(
            intrinsic!(vreinterpretq_u8_u64(self.0)),
            intrinsic!(vreinterpretq_u8_u64(control.0)),
        )))))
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
