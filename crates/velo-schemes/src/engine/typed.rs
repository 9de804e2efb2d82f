//! The engine of a parameter set of `velo-kem`. Its keys stay parsed.

use std::marker::PhantomData;

use velo_kem::{Ciphertext, Layout, ParameterSet, PublicKey, SecretKey, SharedSecret, hazmat};

use super::{Decapsulator, Dimensions, Encapsulator, Engine, sized};
use crate::Result;

pub struct Typed<P>(PhantomData<P>);

impl<P> Typed<P> {
    pub const NEW: Self = Self(PhantomData);
}

impl<P: ParameterSet> Engine for Typed<P> {
    fn dimensions(&self) -> Dimensions {
        Dimensions {
            r: P::R,
            d: P::D,
            t: P::T,
            public_key: P::PUBLIC_KEY_BYTES,
            ciphertext: P::CIPHERTEXT_BYTES,
            key_seed: 64,
            encapsulation_seed: 32,
        }
    }

    fn decoder(&self) -> &'static str {
        P::DEFAULT_DECODER.name()
    }

    fn secret_key_bytes(&self, layout: Layout) -> Option<usize> {
        Some(layout.length::<P>()).filter(|&length| length > 0)
    }

    fn generate(&self, seed: Option<&[u8]>) -> Result<Box<dyn Decapsulator>> {
        Ok(Box::new(match seed {
            Some(seed) => SecretKey::<P>::from_seed(sized(seed)?),
            None => SecretKey::generate()?,
        }))
    }

    fn public_key(&self, bytes: &[u8]) -> Result<Box<dyn Encapsulator>> {
        Ok(Box::new(PublicKey::<P>::from_bytes(bytes)?))
    }

    fn secret_key(&self, bytes: &[u8]) -> Result<Box<dyn Decapsulator>> {
        Ok(Box::new(SecretKey::<P>::from_bytes(bytes)?))
    }

    #[cfg(feature = "full")]
    fn oid(&self) -> Option<velo_kem::pkcs8::ObjectIdentifier> {
        const { velo_kem::key_files::oid_if_any::<P>() }
    }

    #[cfg(feature = "full")]
    fn tuned(&self, tuning: crate::Tuning) -> Result<Option<std::sync::Arc<dyn Engine>>> {
        super::Untyped::Round4(velo_variants::Round4::of::<P>()).tuned(tuning)
    }
}

impl<P: ParameterSet> Encapsulator for PublicKey<P> {
    fn bytes(&self) -> &[u8] {
        self.as_bytes()
    }

    fn encapsulate(&self, seed: Option<&[u8]>) -> Result<(Vec<u8>, SharedSecret)> {
        let (ciphertext, secret) = match seed {
            Some(seed) => hazmat::encapsulate_with_seed(self, sized(seed)?),
            None => Self::encapsulate(self)?,
        };
        Ok((ciphertext.as_bytes().to_vec(), secret))
    }
}

impl<P: ParameterSet> Decapsulator for SecretKey<P> {
    fn write(&self, layout: Layout, bytes: &mut [u8]) -> Result<()> {
        Ok(self.write_bytes(layout, bytes)?)
    }

    fn public_key(&self) -> Option<Box<dyn Encapsulator>> {
        Some(Box::new(Self::public_key(self).clone()))
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        Ok(Self::decapsulate(self, &Ciphertext::from_bytes(ciphertext)?))
    }

    fn set_decoder(&mut self, decoder: velo_kem::KeyDecoder) -> Result<()> {
        Self::set_decoder(self, decoder);
        Ok(())
    }
}
