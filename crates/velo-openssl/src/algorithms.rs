//! Every algorithm, one to a row. Each is a TLS group, a key type and a KEM of one name.

use std::ffi::CStr;

use velo_kem::{BikeL1, BikeL3, BikeL5};
use velo_schemes::Scheme;

use crate::files::Files;

/// One of OpenSSL's curves.
pub struct Curve {
    pub key_type: &'static CStr,
    /// The curve's name, if the key type has several. Its points then have SEC 1's encoding.
    pub group: Option<&'static CStr>,
    pub point_bytes: usize,
    pub secret_bytes: usize,
}

const X25519: Curve = Curve { key_type: c"X25519", group: None, point_bytes: 32, secret_bytes: 32 };
const X448: Curve = Curve { key_type: c"X448", group: None, point_bytes: 56, secret_bytes: 56 };
const P256: Curve = nist(c"P-256", 32);
const P384: Curve = nist(c"P-384", 48);
const P521: Curve = nist(c"P-521", 66);

const fn nist(group: &'static CStr, secret_bytes: usize) -> Curve {
    Curve { key_type: c"EC", group: Some(group), point_bytes: 1 + 2 * secret_bytes, secret_bytes }
}

pub struct Algorithm {
    pub name: &'static CStr,
    /// Another name of the key type and of the group.
    pub alias: Option<&'static CStr>,
    pub code_point: u16,
    /// Its part comes first in public keys, ciphertexts and secrets, with no length before it.
    pub curve: Option<Curve>,
    scheme: &'static str,
    pub files: Option<Files>,
}

#[rustfmt::skip]
pub static ALGORITHMS: [Algorithm; 10] = [
    Algorithm { name: c"bikel1", alias: Some(c"bike-l1"), code_point: 65040, curve: None, scheme: "bike-l1", files: Files::of::<BikeL1>() },
    Algorithm { name: c"bikel3", alias: Some(c"bike-l3"), code_point: 65043, curve: None, scheme: "bike-l3", files: Files::of::<BikeL3>() },
    Algorithm { name: c"bikel5", alias: Some(c"bike-l5"), code_point: 65046, curve: None, scheme: "bike-l5", files: Files::of::<BikeL5>() },
    Algorithm { name: c"p256_bikel1", alias: None, code_point: 65041, curve: Some(P256), scheme: "bike-l1", files: None },
    Algorithm { name: c"x25519_bikel1", alias: None, code_point: 65042, curve: Some(X25519), scheme: "bike-l1", files: None },
    Algorithm { name: c"p384_bikel3", alias: None, code_point: 65044, curve: Some(P384), scheme: "bike-l3", files: None },
    Algorithm { name: c"x448_bikel3", alias: None, code_point: 65045, curve: Some(X448), scheme: "bike-l3", files: None },
    Algorithm { name: c"p521_bikel5", alias: None, code_point: 65047, curve: Some(P521), scheme: "bike-l5", files: None },
    Algorithm { name: c"mlkem768-x25519-bike-l1", alias: Some(c"mlkem768_x25519_bikel1"), code_point: 65201, curve: None, scheme: "mlkem768-x25519-bike-l1", files: None },
    Algorithm { name: c"mlkem768-x25519-bike-l3", alias: Some(c"mlkem768_x25519_bikel3"), code_point: 65203, curve: None, scheme: "mlkem768-x25519-bike-l3", files: None },
];

/// The secret of every scheme.
const SECRET_BYTES: usize = 32;

impl Algorithm {
    pub fn names(&self) -> impl Iterator<Item = &'static CStr> {
        [self.name].into_iter().chain(self.alias)
    }

    pub fn scheme(&self) -> Scheme {
        let found = Scheme::for_use().find(|scheme| scheme.name() == self.scheme);
        found.expect("each row names a scheme")
    }

    pub fn point_bytes(&self) -> usize {
        self.curve.as_ref().map_or(0, |curve| curve.point_bytes)
    }

    pub fn public_key_bytes(&self) -> usize {
        self.point_bytes() + self.scheme().dimensions().public_key
    }

    pub fn ciphertext_bytes(&self) -> usize {
        self.point_bytes() + self.scheme().dimensions().ciphertext
    }

    pub fn secret_bytes(&self) -> usize {
        self.curve.as_ref().map_or(0, |curve| curve.secret_bytes) + SECRET_BYTES
    }

    /// 128, 192 or 256, for NIST's categories 1, 3 and 5.
    pub fn security_bits(&self) -> usize {
        96 + 32 * usize::from(self.scheme().level())
    }
}

impl std::fmt::Display for Algorithm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name.to_string_lossy())
    }
}
