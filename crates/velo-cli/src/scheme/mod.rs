//! The table of schemes, and what the commands need from each.

mod bike;

use std::fmt;
use std::time::Duration;

use velo_kem::pkcs8::ObjectIdentifier;
use velo_kem::{BikeL1, BikeL3, BikeL5, Error, SecretBytes, SharedSecret};

use crate::args::Layout;
use bike::Bike;

pub const CAUTION: &str = "BIKE is not a NIST standard. Version 5.1 claims IND-CPA security, with \
each key used once.\nVelo has not been audited.";

pub const DEFAULT: &str = "bike-l1";

/// Where a length fits several schemes and none is named, the first is taken.
pub static ALL: &[&dyn Scheme] = &[
    &Bike::<BikeL1>::new(1, "bike-l1-sha3-fy"),
    &Bike::<BikeL3>::new(3, "bike-l3-sha3-fy"),
    &Bike::<BikeL5>::new(5, "bike-l5-sha3-fy"),
];

pub struct Facts {
    pub name: &'static str,
    /// The name that spells out every option.
    pub full_name: &'static str,
    pub specification: &'static str,
    pub level: u8,
    pub r: usize,
    pub d: usize,
    pub t: usize,
    pub oid: Option<ObjectIdentifier>,
    pub public_key_bytes: usize,
    pub ciphertext_bytes: usize,
    pub secret_key_bytes: Vec<(Layout, usize)>,
}

/// Whether a key's bytes are bare, or inside SubjectPublicKeyInfo or PKCS#8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapping {
    Raw,
    Der,
}

pub const OPERATIONS: [&str; 3] = ["keygen", "encaps", "decaps"];

pub struct Exchange {
    /// The time of each of the [`OPERATIONS`].
    pub times: [Duration; 3],
    pub sent: SharedSecret,
    pub received: SharedSecret,
}

pub trait Scheme: Sync {
    fn facts(&self) -> Facts;
    fn generate(&self, seed: Option<&[u8; 64]>) -> Result<Box<dyn SecretKey>, Error>;
    fn public_key(&self, bytes: &[u8], wrapping: Wrapping) -> Result<Box<dyn PublicKey>, Error>;
    fn secret_key(&self, bytes: &[u8], wrapping: Wrapping) -> Result<Box<dyn SecretKey>, Error>;
    /// One timed exchange with a fresh, single-use key.
    fn exchange(&self) -> Result<Exchange, Error>;
    fn write_known_answers(
        &self,
        out: &mut dyn fmt::Write,
        count: usize,
        layout: Layout,
    ) -> fmt::Result;

    fn name(&self) -> &'static str {
        self.facts().name
    }
}

pub trait PublicKey {
    fn encode(&self, wrapping: Wrapping) -> Vec<u8>;
    fn encapsulate(&self, seed: Option<&[u8; 32]>) -> Result<(Vec<u8>, SharedSecret), Error>;
}

pub trait SecretKey {
    fn encode(&self, layout: Layout, wrapping: Wrapping) -> Result<SecretBytes, Error>;
    fn public_key(&self) -> &dyn PublicKey;
    fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error>;
}

/// Finds a scheme by name, whatever its letter case, hyphens and underscores.
pub fn parse(name: &str) -> Result<&'static dyn Scheme, String> {
    let plain = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
    let wanted = plain(name);
    let is_wanted = |facts: Facts| [facts.name, facts.full_name].map(plain).contains(&wanted);
    ALL.iter().copied().find(|scheme| is_wanted(scheme.facts())).ok_or_else(|| {
        if wanted.ends_with("compact") {
            return "`compact` is a layout: leave it off the name, and pass --layout compact"
                .into();
        }
        let names: Vec<_> = ALL.iter().map(|scheme| scheme.name()).collect();
        format!("no such scheme, expected one of {}", names.join(", "))
    })
}
