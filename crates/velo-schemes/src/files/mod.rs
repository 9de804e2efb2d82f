//! Keys and ciphertexts as files hold them: raw, DER, PEM, hex or base64. Nothing here does I/O.

mod encryption;
mod read;
mod shape;
mod sieve;
mod structure;
mod text;
mod wrapped;
mod write;

use std::str::FromStr;

use velo_kem::Layout;
use zeroize::Zeroizing;

use crate::{Error, PublicKey, Result, Scheme, SecretKey};
pub use encryption::MAX_PASSPHRASE_BYTES;
pub use read::{read, read_with_passphrase};
pub use text::hex_digits;
pub use write::{FileLayout, Form, hex_line, oid_named};

/// The largest file that is read.
pub const MAX_BYTES: usize = 1 << 20;

/// Bytes that may be secret.
pub type Bytes = Zeroizing<Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Pem,
    /// SubjectPublicKeyInfo or PKCS#8.
    Der,
    Raw,
    Hex,
    /// It is read, and never written.
    Base64,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pem => "pem",
            Self::Der => "der",
            Self::Raw => "raw",
            Self::Hex => "hex",
            Self::Base64 => "base64",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let written = [Self::Pem, Self::Der, Self::Raw, Self::Hex];
        written.into_iter().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(
            || Error::Choice(format!("there is no format {name:?}, expected pem, der, raw or hex")),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    PublicKey,
    SecretKey,
    Ciphertext,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::PublicKey => "public key",
            Self::SecretKey => "secret key",
            Self::Ciphertext => "ciphertext",
        }
    }
}

/// A DER structure that holds a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    PublicKeyInfo,
    Certificate,
    Pkcs8,
    EncryptedPkcs8,
}

impl Container {
    const ALL: [Self; 4] =
        [Self::PublicKeyInfo, Self::Certificate, Self::Pkcs8, Self::EncryptedPkcs8];

    pub fn name(self) -> &'static str {
        match self {
            Self::PublicKeyInfo => "spki",
            Self::Certificate => "certificate",
            Self::Pkcs8 => "pkcs8",
            Self::EncryptedPkcs8 => "encrypted-pkcs8",
        }
    }

    /// Its label in PEM.
    fn label(self) -> &'static str {
        match self {
            Self::PublicKeyInfo => "PUBLIC KEY",
            Self::Certificate => "CERTIFICATE",
            Self::Pkcs8 => "PRIVATE KEY",
            Self::EncryptedPkcs8 => "ENCRYPTED PRIVATE KEY",
        }
    }

    fn kind(self) -> Kind {
        match self {
            Self::PublicKeyInfo | Self::Certificate => Kind::PublicKey,
            Self::Pkcs8 | Self::EncryptedPkcs8 => Kind::SecretKey,
        }
    }
}

/// What the caller says that a file must be. The rest is recognised.
#[derive(Clone, Default)]
pub struct Expected {
    pub kind: Option<Kind>,
    pub scheme: Option<Scheme>,
    /// If this is raw or DER, even a file that looks like text is not decoded as text.
    pub format: Option<Format>,
}

impl Expected {
    pub fn noun(&self) -> String {
        let scheme = self.scheme.as_ref().map_or("BIKE".into(), Scheme::to_string);
        format!("a {scheme} {}", self.kind.map_or("key or ciphertext", Kind::name))
    }
}

pub enum Object {
    PublicKey(PublicKey),
    SecretKey(SecretKey, Layout),
    /// A secret key in the seed layout, with nothing to tell its level.
    Seed(Bytes),
    Ciphertext(Scheme, Vec<u8>),
}

impl Object {
    /// The key of a file that was read as a secret key. A bare seed takes `seed_scheme`.
    pub fn into_secret_key(self, seed_scheme: Option<&Scheme>) -> Result<SecretKey> {
        match (self, seed_scheme) {
            (Self::SecretKey(key, _), _) => Ok(key),
            (Self::Seed(seed), Some(scheme)) => scheme.secret_key(&seed),
            (Self::Seed(_), None) => {
                Err(Error::Ambiguous("is a bare seed, which fits every level".into()))
            }
            _ => Err(Error::Refused("is not a secret key".into())),
        }
    }
}

/// A checked key or a ciphertext, and the form that it came in.
pub struct Found {
    pub object: Object,
    pub format: Format,
    /// `None` for bare bytes, which have no identifier either.
    pub container: Option<Container>,
    pub oid: Option<velo_kem::pkcs8::ObjectIdentifier>,
    is_oqs_provider: bool,
    /// The length of the bare key or ciphertext.
    pub length: usize,
    /// What else it could be, where a scheme gives two kinds one length.
    pub or_kind: Option<Kind>,
    /// How many PEM blocks the file has, whatever they hold.
    pub pem_blocks: usize,
}

impl Found {
    fn bare(object: Object, format: Format, length: usize) -> Self {
        let (container, oid, or_kind) = (None, None, None);
        Self {
            object,
            format,
            container,
            oid,
            is_oqs_provider: false,
            length,
            or_kind,
            pem_blocks: 0,
        }
    }

    /// The layout, if it is a secret key.
    pub fn layout(&self) -> Option<FileLayout> {
        match self.object {
            _ if self.is_oqs_provider => Some(FileLayout::OqsProvider),
            Object::SecretKey(_, layout) => Some(FileLayout::Plain(layout)),
            Object::Seed(_) => Some(FileLayout::Plain(Layout::Seed)),
            _ => None,
        }
    }

    pub fn is_encrypted(&self) -> bool {
        self.container == Some(Container::EncryptedPkcs8)
    }
}
