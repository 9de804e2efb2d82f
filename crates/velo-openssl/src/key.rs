//! A checked key of any algorithm, and the KEM on it.

use velo_kem::Layout;
use velo_schemes::{PublicKey, SecretKey};
use zeroize::Zeroizing;

use crate::algorithms::Algorithm;
use crate::boundary::{CurveKey, Library};
use crate::error::{Reason, Result};

/// Bytes that may be secret.
pub type Bytes = Zeroizing<Vec<u8>>;

/// It never changes, so threads can share it.
pub struct Key {
    pub algorithm: &'static Algorithm,
    /// It has its secret half if `secret` is there.
    curve: Option<CurveKey>,
    public: PublicKey,
    secret: Option<SecretKey>,
}

impl Key {
    pub fn generate(algorithm: &'static Algorithm, library: &Library) -> Result<Self> {
        let curve = algorithm.curve.as_ref().map(|curve| CurveKey::generate(library, curve));
        let secret = algorithm.scheme().generate(None);
        let secret = secret.map_err(|error| Reason::Randomness.because(error))?;
        Self::pair(algorithm, curve.transpose()?, secret)
    }

    fn pair(
        algorithm: &'static Algorithm,
        curve: Option<CurveKey>,
        secret: SecretKey,
    ) -> Result<Self> {
        let public = secret.public_key().map_err(|error| Reason::Internal.because(error))?;
        Ok(Self { algorithm, curve, public, secret: Some(secret) })
    }

    /// Only an algorithm with a curve needs `library`.
    pub fn from_public(
        algorithm: &'static Algorithm,
        library: Option<&Library>,
        bytes: &[u8],
    ) -> Result<Self> {
        let reason = Reason::PublicKey;
        let (point, rest) = split(algorithm, bytes, algorithm.public_key_bytes(), reason)?;
        // BIKE's checks are the cheaper ones, so a malformed share costs a server less.
        let public = algorithm.scheme().public_key(rest).map_err(|error| reason.because(error))?;
        let curve = algorithm.curve.as_ref().map(|curve| {
            CurveKey::from_point(library.expect("a curve has its library"), curve, point, reason)
        });
        Ok(Self { algorithm, curve: curve.transpose()?, public, secret: None })
    }

    /// Reads a raw secret key in any layout.
    pub fn from_secret(algorithm: &'static Algorithm, bytes: &[u8]) -> Result<Self> {
        require_storable(algorithm)?;
        let secret = algorithm.scheme().secret_key(bytes);
        Self::pair(algorithm, None, secret.map_err(|error| Reason::SecretKey.because(error))?)
    }

    /// The same key without its secret half.
    pub fn public_half(&self, library: &Library) -> Result<Self> {
        Self::from_public(self.algorithm, Some(library), &self.public_bytes())
    }

    pub fn has_secret(&self) -> bool {
        self.secret.is_some()
    }

    pub fn secret(&self) -> Result<&SecretKey> {
        let missing = || Reason::MissingKey.because("the key has only its public half");
        self.secret.as_ref().ok_or_else(missing)
    }

    /// The client's key share, in TLS.
    pub fn public_bytes(&self) -> Vec<u8> {
        [self.curve.as_ref().map_or(&[][..], CurveKey::point), self.public.as_bytes()].concat()
    }

    /// The raw secret key, in `preferred` if the scheme has that layout.
    pub fn secret_bytes(&self, preferred: Layout) -> Result<Bytes> {
        require_storable(self.algorithm)?;
        let secret = self.secret()?;
        let written = secret.scheme().layout(None, preferred).and_then(|(layout, length)| {
            let mut bytes = Zeroizing::new(vec![0; length]);
            secret.write_bytes(layout, &mut bytes).map(|()| bytes)
        });
        written.map_err(|error| Reason::Internal.because(error))
    }

    /// A ciphertext and its secret.
    pub fn encapsulate(&self, library: &Library) -> Result<(Vec<u8>, Bytes)> {
        let (mut point, mut agreed) = (Vec::new(), Bytes::default());
        if let Some((curve, peer)) = self.algorithm.curve.as_ref().zip(self.curve.as_ref()) {
            let own = CurveKey::generate(library, curve)?;
            agreed = own.agree(library, peer, Reason::PublicKey)?;
            point = own.point().to_vec();
        }
        let (ciphertext, secret) =
            self.public.encapsulate(None).map_err(|error| Reason::Randomness.because(error))?;
        Ok(([point, ciphertext].concat(), join(&agreed, secret.as_bytes())))
    }

    pub fn decapsulate(&self, library: &Library, ciphertext: &[u8]) -> Result<Bytes> {
        let (algorithm, reason) = (self.algorithm, Reason::Ciphertext);
        let (point, rest) = split(algorithm, ciphertext, algorithm.ciphertext_bytes(), reason)?;
        let (key, mut agreed) = (self.secret()?, Bytes::default());
        if let Some((curve, own)) = algorithm.curve.as_ref().zip(self.curve.as_ref()) {
            let peer = CurveKey::from_point(library, curve, point, reason)?;
            agreed = own.agree(library, &peer, reason)?;
        }
        let secret = key.decapsulate(rest).map_err(|error| reason.because(error))?;
        Ok(join(&agreed, secret.as_bytes()))
    }
}

/// Two secrets side by side are safe only in a protocol that hashes its transcript, as TLS does.
fn require_storable(algorithm: &Algorithm) -> Result {
    if algorithm.curve.is_none() {
        return Ok(());
    }
    let cause = format!("{algorithm} is only for TLS, so its private keys are not stored");
    Err(Reason::Unsupported.because(cause))
}

/// The curve's part and the scheme's, of bytes that must have this `length`.
fn split<'a>(
    algorithm: &Algorithm,
    bytes: &'a [u8],
    length: usize,
    reason: Reason,
) -> Result<(&'a [u8], &'a [u8])> {
    if bytes.len() != length {
        let found = bytes.len();
        return Err(reason.because(format!("it has {found} bytes, and {algorithm} needs {length}")));
    }
    Ok(bytes.split_at(algorithm.point_bytes()))
}

/// `concat` allocates once, so it leaves no copy behind.
fn join(first: &[u8], second: &[u8]) -> Bytes {
    Zeroizing::new([first, second].concat())
}
