//! The engine of a scheme of `velo-variants`. Its keys stay bytes.

use std::sync::Arc;

use velo_kem::{Layout, SecretBytes, SharedSecret, kernels};
use velo_variants::{Kem, Round2, Round4, Tuning};

use super::{Decapsulator, Dimensions, Encapsulator, Engine};
use crate::Result;

#[derive(Clone)]
pub enum Untyped {
    Round4(Round4),
    Round2(Round2),
    /// It has one block size, one layout, and the one decoder that is named.
    Fixed(Arc<dyn Kem>, &'static str),
}

impl Untyped {
    pub fn fixed(kem: impl Kem + 'static, decoder: &'static str) -> Self {
        Self::Fixed(Arc::new(kem), decoder)
    }

    fn kem(&self) -> &dyn Kem {
        match self {
            Self::Round4(kem) => kem,
            Self::Round2(kem) => kem,
            Self::Fixed(kem, _) => &**kem,
        }
    }
}

fn copy(secret: &[u8]) -> SecretBytes {
    kernels::secret_bytes(secret.len(), |bytes| bytes.copy_from_slice(secret))
}

impl Engine for Untyped {
    fn dimensions(&self) -> Dimensions {
        let (sizes, (r, d, t)) = (self.kem().sizes(), self.kem().code());
        let velo_variants::Sizes { public_key, ciphertext, key_seed, encapsulation_seed, .. } =
            sizes;
        Dimensions { r, d, t, public_key, ciphertext, key_seed, encapsulation_seed }
    }

    fn decoder(&self) -> &'static str {
        match self {
            Self::Round4(kem) => kem.decoder_name(),
            Self::Round2(kem) => kem.decoder_name(),
            Self::Fixed(_, decoder) => decoder,
        }
    }

    fn secret_key_bytes(&self, layout: Layout) -> Option<usize> {
        match self {
            Self::Round4(kem) => Some(kem.secret_key_bytes(layout)).filter(|&length| length > 0),
            _ => (layout == Layout::Long).then(|| self.kem().sizes().secret_key),
        }
    }

    fn generate(&self, seed: Option<&[u8]>) -> Result<Box<dyn Decapsulator>> {
        let keys = match (seed, self.secret_key_bytes(Layout::Seed)) {
            (Some(seed), _) => self.kem().generate_from_seed(seed)?,
            (None, None) => self.kem().generate()?,
            // The seed is drawn here, so that the key can be written in that layout.
            (None, Some(length)) => {
                let mut drawn = Ok(());
                let seed =
                    kernels::secret_bytes(length, |seed| drawn = kernels::system_randomness(seed));
                drawn?;
                return self.generate(Some(&seed));
            }
        };
        let (engine, seed, public) = (self.clone(), seed.map(copy), Some(keys.public));
        Ok(Box::new(SecretHalf { engine, bytes: keys.secret, seed, public }))
    }

    fn public_key(&self, bytes: &[u8]) -> Result<Box<dyn Encapsulator>> {
        self.kem().check_public_key(bytes)?;
        Ok(Box::new(PublicHalf { engine: self.clone(), bytes: bytes.into() }))
    }

    fn secret_key(&self, bytes: &[u8]) -> Result<Box<dyn Decapsulator>> {
        if Some(bytes.len()) == self.secret_key_bytes(Layout::Seed) {
            return self.generate(Some(bytes));
        }
        let bytes = match self {
            // Or each decapsulation would derive the public key again.
            Self::Round4(kem) if self.secret_key_bytes(Layout::Long).is_some() => {
                kem.convert(bytes, Layout::Long)?
            }
            _ => copy(bytes),
        };
        let public = self.kem().check_secret_key(&bytes)?;
        Ok(Box::new(SecretHalf { engine: self.clone(), bytes, seed: None, public }))
    }

    fn tuned(&self, tuning: Tuning) -> Result<Option<Arc<dyn Engine>>> {
        Ok(Some(Arc::new(match self {
            Self::Round4(kem) => Self::Round4(kem.with(tuning)?),
            Self::Round2(kem) => Self::Round2(kem.with(tuning)?),
            Self::Fixed(..) => return Ok(None),
        })))
    }
}

struct PublicHalf {
    engine: Untyped,
    bytes: Vec<u8>,
}

impl Encapsulator for PublicHalf {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn encapsulate(&self, seed: Option<&[u8]>) -> Result<(Vec<u8>, SharedSecret)> {
        let (kem, key) = (self.engine.kem(), &self.bytes);
        Ok(seed.map_or_else(|| kem.encapsulate(key), |seed| kem.encapsulate_with_seed(key, seed))?)
    }
}

struct SecretHalf {
    engine: Untyped,
    bytes: SecretBytes,
    seed: Option<SecretBytes>,
    public: Option<Vec<u8>>,
}

impl Decapsulator for SecretHalf {
    fn write(&self, layout: Layout, bytes: &mut [u8]) -> Result<()> {
        match (&self.engine, layout, &self.seed) {
            (_, Layout::Seed, Some(seed)) => bytes.copy_from_slice(seed),
            (Untyped::Round4(kem), ..) => bytes.copy_from_slice(&kem.convert(&self.bytes, layout)?),
            _ => bytes.copy_from_slice(&self.bytes),
        }
        Ok(())
    }

    fn public_key(&self) -> Option<Box<dyn Encapsulator>> {
        Some(Box::new(PublicHalf { engine: self.engine.clone(), bytes: self.public.clone()? }))
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        Ok(self.engine.kem().decapsulate(&self.bytes, ciphertext)?)
    }
}
