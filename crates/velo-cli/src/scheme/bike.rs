//! BIKE v5.1 as a row of the table.

use std::fmt;
use std::marker::PhantomData;
use std::time::Instant;

use velo_kem::pkcs8::AssociatedOid;
use velo_kem::{Ciphertext, EphemeralKey, Error, ParameterSet, SecretBytes, SharedSecret, hazmat};

use super::{Exchange, Facts, PublicKey, Scheme, SecretKey, Wrapping};
use crate::args::Layout;

pub struct Bike<P> {
    level: u8,
    full_name: &'static str,
    parameters: PhantomData<P>,
}

impl<P> Bike<P> {
    pub const fn new(level: u8, full_name: &'static str) -> Self {
        Self { level, full_name, parameters: PhantomData }
    }
}

impl<P: ParameterSet + AssociatedOid> Scheme for Bike<P> {
    fn facts(&self) -> Facts {
        Facts {
            name: P::NAME,
            full_name: self.full_name,
            specification: "BIKE v5.1",
            level: self.level,
            r: P::R,
            d: P::D,
            t: P::T,
            oid: Some(P::OID),
            public_key_bytes: P::PUBLIC_KEY_BYTES,
            ciphertext_bytes: P::CIPHERTEXT_BYTES,
            secret_key_bytes: [Layout::Seed, Layout::Compact, Layout::Long]
                .map(|layout| (layout, velo_kem::Layout::from(layout).length::<P>()))
                .into(),
        }
    }

    fn generate(&self, seed: Option<&[u8; 64]>) -> Result<Box<dyn SecretKey>, Error> {
        Ok(Box::new(match seed {
            Some(seed) => velo_kem::SecretKey::<P>::from_seed(seed),
            None => velo_kem::SecretKey::generate()?,
        }))
    }

    fn public_key(&self, bytes: &[u8], wrapping: Wrapping) -> Result<Box<dyn PublicKey>, Error> {
        Ok(Box::new(match wrapping {
            Wrapping::Raw => velo_kem::PublicKey::<P>::from_bytes(bytes)?,
            Wrapping::Der => velo_kem::PublicKey::from_der(bytes)?,
        }))
    }

    fn secret_key(&self, bytes: &[u8], wrapping: Wrapping) -> Result<Box<dyn SecretKey>, Error> {
        Ok(Box::new(match wrapping {
            Wrapping::Raw => velo_kem::SecretKey::<P>::from_bytes(bytes)?,
            Wrapping::Der => velo_kem::SecretKey::from_der(bytes)?,
        }))
    }

    fn exchange(&self) -> Result<Exchange, Error> {
        let start = Instant::now();
        let key = EphemeralKey::<P>::generate()?;
        let generated = Instant::now();
        let (ciphertext, sent) = key.public_key().encapsulate()?;
        let encapsulated = Instant::now();
        let received = key.decapsulate(&ciphertext);
        let times = [generated - start, encapsulated - generated, encapsulated.elapsed()];
        Ok(Exchange { times, sent, received })
    }

    fn write_known_answers(
        &self,
        out: &mut dyn fmt::Write,
        count: usize,
        layout: Layout,
    ) -> fmt::Result {
        velo_kem::kat::write_rsp::<P>(out, count, layout.into())
    }
}

impl<P: ParameterSet> PublicKey for velo_kem::PublicKey<P> {
    fn encode(&self, wrapping: Wrapping) -> Vec<u8> {
        match wrapping {
            Wrapping::Raw => self.as_bytes().to_vec(),
            Wrapping::Der => self.to_der(),
        }
    }

    fn encapsulate(&self, seed: Option<&[u8; 32]>) -> Result<(Vec<u8>, SharedSecret), Error> {
        let (ciphertext, secret) = match seed {
            Some(seed) => hazmat::encapsulate_with_seed(self, seed),
            None => Self::encapsulate(self)?,
        };
        Ok((ciphertext.as_bytes().to_vec(), secret))
    }
}

impl<P: ParameterSet> SecretKey for velo_kem::SecretKey<P> {
    fn encode(&self, layout: Layout, wrapping: Wrapping) -> Result<SecretBytes, Error> {
        match wrapping {
            Wrapping::Raw => self.to_bytes(layout.into()),
            Wrapping::Der => self.to_der(layout.into()),
        }
    }

    fn public_key(&self) -> &dyn PublicKey {
        Self::public_key(self)
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(Self::decapsulate(self, &Ciphertext::from_bytes(ciphertext)?))
    }
}
