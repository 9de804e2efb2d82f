//! SubjectPublicKeyInfo and PKCS#8, as Bouncy Castle lays them out. Those of oqs-provider are read
//! too. What is public here is for Velo's own crates, which choose the scheme at run time.

use alloc::vec::Vec;

use pkcs8::der::asn1::{BitStringRef, OctetStringRef};
use pkcs8::der::{Decode, Encode};
use pkcs8::spki::{self, AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use pkcs8::{AssociatedOid, Document, ObjectIdentifier, PrivateKeyInfoRef, SecretDocument};
use velo_cpu::guarded_on_stack;

use crate::{
    BikeL1, BikeL3, BikeL5, Error, Layout, ParameterSet, PublicKey, SecretBytes, SecretKey,
};

/// Bouncy Castle's arc for BIKE. No standards body has assigned one.
const BIKE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.4.1.22554.5.8");

pub const fn oid_if_any<P: ParameterSet>() -> Option<ObjectIdentifier> {
    let Some(arc) = P::OID_ARC else { return None };
    match BIKE.push_arc(arc) {
        Ok(oid) => Some(oid),
        Err(_) => panic!("the identifier is short"),
    }
}

const fn oid<P: ParameterSet>() -> ObjectIdentifier {
    oid_if_any::<P>().expect("only BIKE v5.1 has key files: store other schemes as raw bytes")
}

macro_rules! associate_oids {
    ($($level:ty),+) => {$(
        impl AssociatedOid for $level {
            const OID: ObjectIdentifier = oid::<Self>();
        }
    )+};
}

associate_oids!(BikeL1, BikeL3, BikeL5);

fn algorithm(oid: ObjectIdentifier) -> AlgorithmIdentifierRef<'static> {
    AlgorithmIdentifierRef { oid, parameters: None }
}

/// What a SubjectPublicKeyInfo or a PKCS#8 holds.
#[derive(Clone, Copy)]
pub struct Envelope<'a> {
    pub algorithm: AlgorithmIdentifierRef<'a>,
    key: Option<&'a [u8]>,
    is_secret: bool,
    /// The public key that oqs-provider puts after the secret key.
    appended: Option<&'a [u8]>,
    /// PKCS#8 may carry the public key too.
    public_key: Option<BitStringRef<'a>>,
}

impl<'a> Envelope<'a> {
    pub fn of_public_key(info: &SubjectPublicKeyInfoRef<'a>) -> Self {
        Self {
            algorithm: info.algorithm,
            key: info.subject_public_key.as_bytes(),
            is_secret: false,
            appended: None,
            public_key: None,
        }
    }

    pub fn of_secret_key(info: &PrivateKeyInfoRef<'a>) -> Self {
        let inner = <&OctetStringRef>::from_der(info.private_key.as_bytes());
        let key = inner.ok().map(OctetStringRef::as_bytes);
        Self {
            algorithm: info.algorithm,
            key,
            is_secret: true,
            appended: None,
            public_key: info.public_key,
        }
    }

    /// Undoes what only a scheme's lengths reveal: the public key that oqs-provider appends to a
    /// long key, and the OCTET STRING that Bouncy Castle 1.73 to 1.75 put around a public key.
    /// `long_bytes` is 0 if the scheme lacks that layout.
    #[must_use]
    pub fn sized(self, public_key_bytes: usize, long_bytes: usize) -> Self {
        let Some(key) = self.key else { return self };
        if self.is_secret && long_bytes > 0 && key.len() == long_bytes + public_key_bytes {
            let (key, appended) = key.split_at(long_bytes);
            Self { key: Some(key), appended: Some(appended), ..self }
        } else if !self.is_secret
            && key.len() != public_key_bytes
            && let Ok(inner) = <&OctetStringRef>::from_der(key)
        {
            Self { key: Some(inner.as_bytes()), ..self }
        } else {
            self
        }
    }

    pub fn appends_public_key(&self) -> bool {
        self.appended.is_some()
    }

    /// The raw key, which must be of this algorithm.
    pub fn key(&self, oid: ObjectIdentifier) -> Result<&'a [u8], Error> {
        if self.algorithm != algorithm(oid) {
            return Err(Error::KeyFileAlgorithm);
        }
        self.key.ok_or(Error::KeyFile)
    }

    /// Refuses to carry any other public key than the secret key's `own`.
    pub fn check_public_key(&self, own: &[u8]) -> Result<(), Error> {
        let mut carried =
            self.public_key.iter().map(BitStringRef::as_bytes).chain(self.appended.map(Some));
        if carried.all(|key| key == Some(own)) { Ok(()) } else { Err(Error::SecretKeyMismatch) }
    }
}

pub fn wrap_public_key(oid: ObjectIdentifier, raw: &[u8]) -> Vec<u8> {
    BitStringRef::from_bytes(raw)
        .and_then(|key| {
            SubjectPublicKeyInfoRef { algorithm: algorithm(oid), subject_public_key: key }.to_der()
        })
        .expect("a public key is far below DER's length limit")
}

pub fn wrap_secret_key(oid: ObjectIdentifier, raw: &[u8]) -> Result<SecretBytes, Error> {
    let inner = secret_der(&octets(raw)?)?;
    secret_der(&PrivateKeyInfoRef::new(algorithm(oid), octets(&inner)?))
}

/// Encodes straight into a buffer of the final size, so that no other copy needs wiping.
fn secret_der(value: &impl Encode) -> Result<SecretBytes, Error> {
    let length = value.encoded_len().and_then(usize::try_from).map_err(|_| Error::KeyFile)?;
    let mut bytes = SecretBytes::blank(length);
    let mut written = false;
    guarded_on_stack::<0>(&mut |_| written = value.encode_to_slice(&mut bytes.0).is_ok());
    if written { Ok(bytes) } else { Err(Error::KeyFile) }
}

impl<P: ParameterSet> PublicKey<P> {
    /// Reads and checks a SubjectPublicKeyInfo. For PEM, use [`pkcs8::DecodePublicKey`].
    ///
    /// # Errors
    /// If the DER is malformed or names another algorithm, and as [`PublicKey::from_bytes`].
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        Self::from_info(&SubjectPublicKeyInfoRef::from_der(der).map_err(|_| Error::KeyFile)?)
    }

    /// The SubjectPublicKeyInfo. For PEM, use [`pkcs8::EncodePublicKey`].
    pub fn to_der(&self) -> Vec<u8> {
        wrap_public_key(const { oid::<P>() }, self.as_bytes())
    }

    fn from_info(info: &SubjectPublicKeyInfoRef<'_>) -> Result<Self, Error> {
        let envelope = Envelope::of_public_key(info).sized(P::PUBLIC_KEY_BYTES, 0);
        Self::from_bytes(envelope.key(const { oid::<P>() })?)
    }
}

impl<P: ParameterSet> SecretKey<P> {
    /// Reads and checks a PKCS#8 key in any [`Layout`], or in oqs-provider's. For PEM, use
    /// [`pkcs8::DecodePrivateKey`].
    ///
    /// # Errors
    /// If the DER is malformed or names another algorithm, and as [`SecretKey::from_bytes`].
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        Self::from_info(&PrivateKeyInfoRef::from_der(der).map_err(|_| Error::KeyFile)?)
    }

    /// The key as PKCS#8. Bouncy Castle reads only [`Layout::Compact`], which
    /// [`pkcs8::EncodePrivateKey`] writes, as PEM too.
    ///
    /// # Errors
    /// As [`SecretKey::to_bytes`].
    pub fn to_der(&self, layout: Layout) -> Result<SecretBytes, Error> {
        wrap_secret_key(const { oid::<P>() }, &self.to_bytes(layout)?)
    }

    fn from_info(info: &PrivateKeyInfoRef<'_>) -> Result<Self, Error> {
        let envelope =
            Envelope::of_secret_key(info).sized(P::PUBLIC_KEY_BYTES, Layout::Long.length::<P>());
        let key = Self::from_bytes(envelope.key(const { oid::<P>() })?)?;
        envelope.check_public_key(key.public_key().as_bytes())?;
        Ok(key)
    }
}

fn octets(bytes: &[u8]) -> Result<&OctetStringRef, Error> {
    OctetStringRef::new(bytes).map_err(|_| Error::KeyFile)
}

fn spki_error(error: Error, algorithm: &AlgorithmIdentifierRef<'_>) -> spki::Error {
    match error {
        Error::KeyFileAlgorithm => spki::Error::OidUnknown { oid: algorithm.oid },
        _ => spki::Error::KeyMalformed,
    }
}

impl<P: ParameterSet> TryFrom<SubjectPublicKeyInfoRef<'_>> for PublicKey<P> {
    type Error = spki::Error;
    fn try_from(info: SubjectPublicKeyInfoRef<'_>) -> spki::Result<Self> {
        Self::from_info(&info).map_err(|error| spki_error(error, &info.algorithm))
    }
}

impl<P: ParameterSet> spki::EncodePublicKey for PublicKey<P> {
    fn to_public_key_der(&self) -> spki::Result<Document> {
        Ok(Document::try_from(self.to_der())?)
    }
}

impl<P: ParameterSet> TryFrom<PrivateKeyInfoRef<'_>> for SecretKey<P> {
    type Error = pkcs8::Error;
    fn try_from(info: PrivateKeyInfoRef<'_>) -> pkcs8::Result<Self> {
        Ok(Self::from_info(&info).map_err(|error| spki_error(error, &info.algorithm))?)
    }
}

impl<P: ParameterSet> pkcs8::EncodePrivateKey for SecretKey<P> {
    fn to_pkcs8_der(&self) -> pkcs8::Result<SecretDocument> {
        let der = self.to_der(Layout::Compact).map_err(|_| spki::Error::KeyMalformed)?;
        Ok(velo_cpu::scrubbed(|| SecretDocument::try_from(&*der))?)
    }
}
