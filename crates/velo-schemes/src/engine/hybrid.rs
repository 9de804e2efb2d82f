//! The engine of a level of `velo-hybrid`.

use std::marker::PhantomData;

use velo_hybrid::{Level, PublicKey, SecretKey};
use velo_kem::{Layout, SharedSecret};

use super::{Decapsulator, Dimensions, Encapsulator, Engine, Typed, sized};
use crate::Result;

pub struct Hybrid<L>(PhantomData<L>);

impl<L> Hybrid<L> {
    pub const NEW: Self = Self(PhantomData);
}

impl<L: Level> Engine for Hybrid<L> {
    fn dimensions(&self) -> Dimensions {
        Dimensions {
            public_key: PublicKey::<L>::BYTES,
            ciphertext: PublicKey::<L>::CIPHERTEXT_BYTES,
            ..Typed::<L>::NEW.dimensions()
        }
    }

    fn decoder(&self) -> &'static str {
        L::DEFAULT_DECODER.name()
    }

    fn is_hybrid(&self) -> bool {
        true
    }

    fn secret_key_bytes(&self, layout: Layout) -> Option<usize> {
        (layout == Layout::Seed).then_some(64)
    }

    fn generate(&self, seed: Option<&[u8]>) -> Result<Box<dyn Decapsulator>> {
        match seed {
            Some(seed) => self.secret_key(seed),
            None => Ok(Box::new(SecretKey::<L>::generate()?)),
        }
    }

    fn public_key(&self, bytes: &[u8]) -> Result<Box<dyn Encapsulator>> {
        Ok(Box::new(PublicKey::<L>::from_bytes(bytes)?))
    }

    fn secret_key(&self, bytes: &[u8]) -> Result<Box<dyn Decapsulator>> {
        Ok(Box::new(SecretKey::<L>::from_seed(sized(bytes)?)))
    }

    #[cfg(feature = "full")]
    fn tuned(&self, _: crate::Tuning) -> Result<Option<std::sync::Arc<dyn Engine>>> {
        Ok(None)
    }
}

impl<L: Level> Encapsulator for PublicKey<L> {
    fn bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    fn encapsulate(&self, seed: Option<&[u8]>) -> Result<(Vec<u8>, SharedSecret)> {
        Ok(match seed {
            Some(seed) => self.encapsulate_with_seed(sized(seed)?),
            None => Self::encapsulate(self)?,
        })
    }
}

impl<L: Level> Decapsulator for SecretKey<L> {
    fn write(&self, _: Layout, bytes: &mut [u8]) -> Result<()> {
        velo_cpu::scrubbed(|| bytes.copy_from_slice(self.seed()));
        Ok(())
    }

    fn public_key(&self) -> Option<Box<dyn Encapsulator>> {
        Some(Box::new(Self::public_key(self).clone()))
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        Ok(Self::decapsulate(self, ciphertext)?)
    }
}
