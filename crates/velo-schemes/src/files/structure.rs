//! The DER structures that hold a key.

use velo_kem::key_files::Envelope;
use velo_kem::pkcs8::der::asn1::BitStringRef;
use velo_kem::pkcs8::der::{self, AnyRef, Decode, Reader, Tagged};
use velo_kem::pkcs8::spki::AlgorithmIdentifierRef;
use velo_kem::pkcs8::{PrivateKeyInfoRef, SubjectPublicKeyInfoRef};

use super::encryption::Encrypted;
use super::{Container, sieve};

pub enum Structure<'a> {
    Clear(Container, Envelope<'a>),
    Encrypted(Encrypted<'a>),
}

impl<'a> Structure<'a> {
    pub fn of(der: &'a [u8]) -> Option<Self> {
        if !sieve::may_be_der(der) {
            return None;
        }
        let public = |container, info| Self::Clear(container, Envelope::of_public_key(&info));
        if let Ok(info) = SubjectPublicKeyInfoRef::from_der(der) {
            Some(public(Container::PublicKeyInfo, info))
        } else if let Ok(info) = PrivateKeyInfoRef::from_der(der) {
            Some(Self::Clear(Container::Pkcs8, Envelope::of_secret_key(&info)))
        } else if let Ok(info) = subject_key(der) {
            Some(public(Container::Certificate, info))
        } else {
            Encrypted::from_der(der).ok().map(Self::Encrypted)
        }
    }

    pub fn container(&self) -> Container {
        match self {
            Self::Clear(container, _) => *container,
            Self::Encrypted(_) => Container::EncryptedPkcs8,
        }
    }
}

/// The key of an X.509 certificate (RFC 5280, section 4.1). Nothing else in it is checked.
fn subject_key(certificate: &[u8]) -> der::Result<SubjectPublicKeyInfoRef<'_>> {
    let signed = AnyRef::from_der(certificate)?.sequence(|fields| {
        let signed: AnyRef<'_> = fields.decode()?;
        let _: (AlgorithmIdentifierRef<'_>, BitStringRef<'_>) =
            (fields.decode()?, fields.decode()?);
        der::Result::Ok(signed)
    })?;
    signed.sequence(|fields| {
        // The version is optional. Then come the serial number, algorithm, issuer, dates and subject.
        let has_version = fields.decode::<AnyRef<'_>>()?.tag().is_context_specific();
        for _ in 0..4 + usize::from(has_version) {
            fields.decode::<AnyRef<'_>>()?;
        }
        let key = fields.decode()?;
        fields.drain(fields.remaining_len())?;
        Ok(key)
    })
}
