//! What runs a row of the catalogue. Everything here is on bare bytes.

mod hybrid;
mod typed;
#[cfg(feature = "full")]
mod untyped;

use velo_kem::{Layout, SharedSecret};

use crate::{Error, Result};
pub use hybrid::Hybrid;
pub use typed::Typed;
#[cfg(feature = "full")]
pub use untyped::Untyped;

/// A scheme's code, and its lengths in bytes.
#[derive(Clone, Copy)]
pub struct Dimensions {
    pub r: usize,
    pub d: usize,
    pub t: usize,
    pub public_key: usize,
    pub ciphertext: usize,
    /// The randomness that it draws for a key.
    pub key_seed: usize,
    pub encapsulation_seed: usize,
}

pub trait Engine: Send + Sync {
    fn dimensions(&self) -> Dimensions;
    /// The name of the decoder that its keys start with.
    fn decoder(&self) -> &'static str;
    /// `None` for a layout that the scheme lacks.
    fn secret_key_bytes(&self, layout: Layout) -> Option<usize>;
    /// Without a seed, the randomness is the system's.
    fn generate(&self, seed: Option<&[u8]>) -> Result<Box<dyn Decapsulator>>;
    fn public_key(&self, bytes: &[u8]) -> Result<Box<dyn Encapsulator>>;
    fn secret_key(&self, bytes: &[u8]) -> Result<Box<dyn Decapsulator>>;

    fn is_hybrid(&self) -> bool {
        false
    }

    #[cfg(feature = "full")]
    fn oid(&self) -> Option<velo_kem::pkcs8::ObjectIdentifier> {
        None
    }

    /// The engine with another block size or decoder, if it has the choice.
    #[cfg(feature = "full")]
    fn tuned(&self, tuning: crate::Tuning) -> Result<Option<std::sync::Arc<dyn Engine>>>;
}

/// A checked public key.
pub trait Encapsulator: Send + Sync {
    fn bytes(&self) -> &[u8];
    fn encapsulate(&self, seed: Option<&[u8]>) -> Result<(Vec<u8>, SharedSecret)>;
}

/// A checked secret key.
pub trait Decapsulator: Send + Sync {
    /// The scheme has the layout, and `bytes` has its length.
    fn write(&self, layout: Layout, bytes: &mut [u8]) -> Result<()>;
    /// Some of the Round-2 secret keys do not determine theirs.
    fn public_key(&self) -> Option<Box<dyn Encapsulator>>;
    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret>;

    fn set_decoder(&mut self, _: velo_kem::KeyDecoder) -> Result<()> {
        Err(Error::Choice("this key has no choice of decoder".into()))
    }
}

fn sized<const N: usize>(seed: &[u8]) -> Result<&[u8; N]> {
    seed.try_into()
        .map_err(|_| Error::Refused(format!("the seed has {} bytes, expected {N}", seed.len())))
}
