//! Keys as SubjectPublicKeyInfo and PKCS#8, in the layout of the `velo` command.

use velo_kem::pkcs8::der::{Decode, pem};
use velo_kem::pkcs8::spki::SubjectPublicKeyInfoRef;
use velo_kem::pkcs8::{AssociatedOid, LineEnding, ObjectIdentifier, PrivateKeyInfoRef};
use velo_kem::{Layout, ParameterSet, PublicKey, SecretBytes, SecretKey, key_files};
use zeroize::Zeroizing;

use crate::algorithms::Algorithm;
use crate::error::{Reason, Result};
use crate::key::{Bytes, Key};

/// What a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Structure {
    SubjectPublicKeyInfo,
    PrivateKeyInfo,
}

impl Structure {
    pub fn holding(secret: bool) -> Self {
        if secret { Self::PrivateKeyInfo } else { Self::SubjectPublicKeyInfo }
    }
}

/// An algorithm's identifier, and its readers from DER to raw keys.
pub struct Files {
    pub oid: ObjectIdentifier,
    public_key: fn(&[u8]) -> std::result::Result<Vec<u8>, velo_kem::Error>,
    secret_key: fn(&[u8]) -> std::result::Result<SecretBytes, velo_kem::Error>,
}

impl Files {
    pub const fn of<P: ParameterSet + AssociatedOid>() -> Option<Self> {
        Some(Self {
            oid: P::OID,
            public_key: |der| Ok(PublicKey::<P>::from_der(der)?.as_bytes().to_vec()),
            secret_key: |der| SecretKey::<P>::from_der(der)?.to_bytes(Layout::Long),
        })
    }
}

/// OpenSSL shows each decoder every file, so another algorithm's is `None` and not an error.
pub fn read(
    algorithm: &'static Algorithm,
    structure: Structure,
    der: &[u8],
) -> Result<Option<Key>> {
    let found = match structure {
        Structure::SubjectPublicKeyInfo => {
            SubjectPublicKeyInfoRef::from_der(der).map(|info| info.algorithm.oid)
        }
        Structure::PrivateKeyInfo => {
            PrivateKeyInfoRef::from_der(der).map(|info| info.algorithm.oid)
        }
    };
    let Some(files) = algorithm.files.as_ref().filter(|files| found == Ok(files.oid)) else {
        return Ok(None);
    };
    let key = match structure {
        Structure::SubjectPublicKeyInfo => {
            let raw = (files.public_key)(der).map_err(|error| Reason::PublicKey.because(error))?;
            Key::from_public(algorithm, None, &raw)
        }
        Structure::PrivateKeyInfo => {
            let raw = (files.secret_key)(der).map_err(|error| Reason::SecretKey.because(error))?;
            Key::from_secret(algorithm, &raw)
        }
    };
    key.map(Some)
}

pub fn der(key: &Key, structure: Structure) -> Result<Bytes> {
    let algorithm = key.algorithm;
    let Some(files) = &algorithm.files else {
        return Err(Reason::Unsupported.because(format!("{algorithm} has no key files")));
    };
    Ok(Zeroizing::new(match structure {
        Structure::SubjectPublicKeyInfo => {
            key_files::wrap_public_key(files.oid, &key.public_bytes())
        }
        Structure::PrivateKeyInfo => {
            let raw = key.secret_bytes(Layout::Compact)?;
            let der = key_files::wrap_secret_key(files.oid, &raw);
            der.map_err(|error| Reason::Internal.because(error))?.to_vec()
        }
    }))
}

pub fn pem(key: &Key, structure: Structure) -> Result<Bytes> {
    let label = match structure {
        Structure::SubjectPublicKeyInfo => "PUBLIC KEY",
        Structure::PrivateKeyInfo => "PRIVATE KEY",
    };
    let der = der(key, structure)?;
    let room = pem::encoded_len(label, LineEnding::LF, &der).expect("a key is short");
    let mut text = Zeroizing::new(vec![0; room]);
    let length = pem::encode(label, LineEnding::LF, &der, &mut text).expect("the text fits").len();
    text.truncate(length);
    Ok(text)
}
