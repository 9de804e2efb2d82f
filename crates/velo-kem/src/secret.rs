//! Containers that wipe their secrets and never print them.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec};
use core::fmt;
use core::ops::{Deref, DerefMut};

use velo_cpu::ct::Mask;
use zeroize::{ZeroizeOnDrop, optimization_barrier};

/// Plain data with an all-zero value, so that it is wiped by type and never by a length.
pub trait Blank: Copy {
    const BLANK: Self;
}

macro_rules! blank_integers {
    ($($integer:ty),+) => {$(
        impl Blank for $integer {
            const BLANK: Self = 0;
        }
    )+};
}

blank_integers!(u8, u32, u64);

impl<T: Blank, const N: usize> Blank for [T; N] {
    const BLANK: Self = [T::BLANK; N];
}

/// A secret that is filled in place and wiped on drop.
///
/// With an allocator it lives on the heap, so that moving its owner leaves no copy behind.
pub(crate) struct Secret<T: Blank>(
    #[cfg(feature = "alloc")] Box<T>,
    #[cfg(not(feature = "alloc"))] T,
);

impl<T: Blank> Secret<T> {
    pub(crate) fn blank() -> Self {
        #[cfg(feature = "alloc")]
        return Self(Box::new(T::BLANK));
        #[cfg(not(feature = "alloc"))]
        Self(T::BLANK)
    }
}

impl<T: Blank> Deref for Secret<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Blank> DerefMut for Secret<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Blank> Drop for Secret<T> {
    fn drop(&mut self) {
        **self = T::BLANK;
        optimization_barrier::<T>(self);
    }
}

/// The 32 bytes that both sides of an exchange end with.
///
/// It is wiped on drop, compared in constant time, and not shown by `Debug`.
pub struct SharedSecret(pub(crate) Secret<[u8; 32]>);

impl SharedSecret {
    pub(crate) fn blank() -> Self {
        Self(Secret::blank())
    }

    /// For `velo-hybrid`, which calls it under the guard. Not stable.
    #[doc(hidden)]
    pub fn copy_of(bytes: &[u8; 32]) -> Self {
        let mut secret = Self::blank();
        *secret.0 = *bytes;
        secret
    }

    /// The secret itself. Copies of it are the caller's to wipe.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl AsRef<[u8]> for SharedSecret {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl PartialEq for SharedSecret {
    fn eq(&self, other: &Self) -> bool {
        velo_cpu::scrubbed(|| {
            Mask::all_equal(self.as_bytes(), other.as_bytes())
                .declassify("the caller asked whether two secrets are equal")
        })
    }
}

impl Eq for SharedSecret {}

impl ZeroizeOnDrop for SharedSecret {}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedSecret(<redacted>)")
    }
}

/// An encoded secret key. It is wiped on drop, and not shown by `Debug`.
#[cfg(feature = "alloc")]
pub struct SecretBytes(pub(crate) Box<[u8]>);

#[cfg(feature = "alloc")]
impl SecretBytes {
    pub(crate) fn blank(length: usize) -> Self {
        Self(vec![0; length].into())
    }
}

#[cfg(feature = "alloc")]
impl Deref for SecretBytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(feature = "alloc")]
impl AsRef<[u8]> for SecretBytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

#[cfg(feature = "alloc")]
impl Drop for SecretBytes {
    fn drop(&mut self) {
        self.0.fill(0);
        optimization_barrier::<[u8]>(self);
    }
}

#[cfg(feature = "alloc")]
impl ZeroizeOnDrop for SecretBytes {}

#[cfg(feature = "alloc")]
impl fmt::Debug for SecretBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretBytes(<{} redacted>)", self.len())
    }
}
