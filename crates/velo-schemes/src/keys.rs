//! Keys of any scheme.

use velo_kem::{Layout, SharedSecret};

use crate::engine::{Decapsulator, Encapsulator};
use crate::{Error, Result, Scheme};

impl Scheme {
    /// Makes a key from a seed, or else from the system's randomness.
    pub fn generate(&self, seed: Option<&[u8]>) -> Result<SecretKey> {
        Ok(SecretKey { scheme: self.clone(), key: self.engine().generate(seed)? })
    }

    /// Reads and checks a raw public key.
    pub fn public_key(&self, bytes: &[u8]) -> Result<PublicKey> {
        Ok(PublicKey { scheme: self.clone(), key: self.engine().public_key(bytes)? })
    }

    /// Reads and checks a raw secret key in any layout.
    pub fn secret_key(&self, bytes: &[u8]) -> Result<SecretKey> {
        Ok(SecretKey { scheme: self.clone(), key: self.engine().secret_key(bytes)? })
    }
}

pub struct PublicKey {
    scheme: Scheme,
    key: Box<dyn Encapsulator>,
}

impl PublicKey {
    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.key.bytes()
    }

    /// A ciphertext and its secret, from a seed or else from the system's randomness.
    pub fn encapsulate(&self, seed: Option<&[u8]>) -> Result<(Vec<u8>, SharedSecret)> {
        self.key.encapsulate(seed)
    }
}

/// It is wiped on drop.
pub struct SecretKey {
    scheme: Scheme,
    key: Box<dyn Decapsulator>,
}

impl SecretKey {
    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    /// A new key always has one. Some Round-2 keys that were read do not.
    pub fn public_key(&self) -> Result<PublicKey> {
        let scheme = self.scheme.clone();
        match self.key.public_key() {
            Some(key) => Ok(PublicKey { scheme, key }),
            None => {
                Err(Error::Refused(format!("a {scheme} secret key does not give the public key")))
            }
        }
    }

    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret> {
        self.key.decapsulate(ciphertext)
    }

    /// One decapsulation by another decoder, for the C library, which has no `Tuning`. Only the
    /// schemes for use have this choice, and the hybrids do not.
    pub fn decapsulate_with(
        mut self,
        decoder: velo_kem::KeyDecoder,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        self.key.set_decoder(decoder)?;
        self.decapsulate(ciphertext)
    }

    /// Writes the raw key into `bytes`, which must have the length of the layout.
    pub fn write_bytes(&self, layout: Layout, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(self.scheme.secret_key_bytes(layout), Some(bytes.len()));
        self.key.write(layout, bytes)
    }
}

#[cfg(feature = "full")]
impl SecretKey {
    pub fn to_bytes(&self, layout: Layout) -> Result<zeroize::Zeroizing<Vec<u8>>> {
        let (_, length) = self.scheme.layout(Some(layout), layout)?;
        let mut bytes = zeroize::Zeroizing::new(vec![0; length]);
        self.write_bytes(layout, &mut bytes).map(|()| bytes)
    }

    /// The positions of the ones of h0 and h1, for vetting. They are not wiped.
    pub fn supports_vartime(&self) -> Result<[Vec<u32>; 2]> {
        // The compact layout starts with h0 and h1, one bit for each coefficient.
        let bytes = self.to_bytes(Layout::Compact).map_err(|_| {
            Error::Refused(format!("is a {} key, expected one of the bike-* schemes", self.scheme))
        })?;
        let r = self.scheme.dimensions().r;
        Ok([0, r.div_ceil(8)].map(|start| {
            let ones = (0..r).filter(|i| bytes[start + i / 8] >> (i % 8) & 1 == 1);
            ones.map(|i| i as u32).collect()
        }))
    }
}
