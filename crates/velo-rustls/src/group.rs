//! The groups: their names, code points and parts.

use std::fmt;
use std::str::FromStr;

use rustls::NamedGroup;
use rustls::crypto::{CryptoProvider, SupportedKxGroup};

use crate::Error;
use crate::bike::{BIKE_L1, BIKE_L3, BIKE_L5};
use crate::curves::{self, Curve};
use crate::hedge::{HEDGE_L1, HEDGE_L3};
use crate::hybrid::Hybrid;

/// A TLS 1.3 group. It prints and parses by its name, which is oqs-provider's if that has the group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// `x25519_bikel1`: X25519 and Level 1.
    X25519BikeL1,
    /// `p256_bikel1`: P-256 and Level 1.
    P256BikeL1,
    /// `p384_bikel3`: P-384 and Level 3.
    P384BikeL3,
    /// `x448_bikel3`: X448 and Level 3.
    X448BikeL3,
    /// `p521_bikel5`: P-521 and Level 5.
    P521BikeL5,
    /// `bikel1`: Level 1 alone.
    BikeL1,
    /// `bikel3`: Level 3 alone.
    BikeL3,
    /// `bikel5`: Level 5 alone.
    BikeL5,
    /// `mlkem768-x25519-bike-l1`: ML-KEM-768, X25519 and Level 1. Only Velo speaks it.
    MlKem768X25519BikeL1,
    /// `mlkem768-x25519-bike-l3`: ML-KEM-768, X25519 and Level 3. Only Velo speaks it.
    MlKem768X25519BikeL3,
}

struct Definition {
    name: &'static str,
    code_point: u16,
    /// A curve to put before `kem`.
    curve: Option<Curve>,
    kem: &'static dyn SupportedKxGroup,
}

impl Group {
    /// Every group, hybrids first.
    pub const ALL: &[Self] = &[
        Self::X25519BikeL1,
        Self::P256BikeL1,
        Self::P384BikeL3,
        Self::X448BikeL3,
        Self::P521BikeL5,
        Self::MlKem768X25519BikeL1,
        Self::MlKem768X25519BikeL3,
        Self::BikeL1,
        Self::BikeL3,
        Self::BikeL5,
    ];

    fn definition(self) -> Definition {
        let (name, code_point, curve, kem) = match self {
            Self::BikeL1 => ("bikel1", 65040, None, BIKE_L1),
            Self::P256BikeL1 => ("p256_bikel1", 65041, Some(curves::P256), BIKE_L1),
            Self::X25519BikeL1 => ("x25519_bikel1", 65042, Some(curves::X25519), BIKE_L1),
            Self::BikeL3 => ("bikel3", 65043, None, BIKE_L3),
            Self::P384BikeL3 => ("p384_bikel3", 65044, Some(curves::P384), BIKE_L3),
            Self::X448BikeL3 => ("x448_bikel3", 65045, Some(curves::X448), BIKE_L3),
            Self::BikeL5 => ("bikel5", 65046, None, BIKE_L5),
            Self::P521BikeL5 => ("p521_bikel5", 65047, Some(curves::P521), BIKE_L5),
            Self::MlKem768X25519BikeL1 => ("mlkem768-x25519-bike-l1", 65201, None, HEDGE_L1),
            Self::MlKem768X25519BikeL3 => ("mlkem768-x25519-bike-l3", 65203, None, HEDGE_L3),
        };
        Definition { name, code_point, curve, kem }
    }

    /// The name, such as `x25519_bikel1`.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// The code point, which is in the range for private use.
    pub fn named_group(self) -> NamedGroup {
        self.definition().code_point.into()
    }

    /// The group with this code point, such as the one that a connection negotiated.
    pub fn from_named_group(named: NamedGroup) -> Option<Self> {
        Self::ALL.iter().copied().find(|group| u16::from(group.named_group()) == u16::from(named))
    }

    /// Whether the group joins BIKE with a curve, and perhaps with ML-KEM too.
    pub fn is_hybrid(self) -> bool {
        !matches!(self, Self::BikeL1 | Self::BikeL3 | Self::BikeL5)
    }

    /// The group as an entry for [`CryptoProvider::kx_groups`], to build that list yourself. Mind
    /// the groups that [`with_bike`](crate::with_bike) removes.
    ///
    /// # Errors
    /// If neither `provider` nor this crate's features have the curve of a hybrid.
    pub fn kx_group(
        self,
        provider: &CryptoProvider,
    ) -> Result<&'static dyn SupportedKxGroup, Error> {
        let Definition { curve, kem, .. } = self.definition();
        let Some(curve) = curve else { return Ok(kem) };
        let find = |name| provider.kx_groups.iter().copied().find(|own| own.name() == name);
        // A provider that already has the hybrid may have lost its curve to `with_bike`.
        let hybrid = find(self.named_group()).or_else(|| {
            let classical = find(curve.name).or(curve.built_in)?;
            Some(Hybrid::shared(self, classical, curve.share_bytes, kem))
        });
        hybrid.ok_or(Error::MissingCurve { group: self, curve: curve.name })
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Letter case, hyphens and underscores do not matter.
impl FromStr for Group {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let bare = |name: &str| name.trim().replace(['-', '_'], "").to_ascii_lowercase();
        let found = Self::ALL.iter().find(|group| bare(group.name()) == bare(name));
        found.copied().ok_or_else(|| Error::UnknownGroup { name: name.to_owned() })
    }
}
