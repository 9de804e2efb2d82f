//! BIKE-1 in specification v3.2, as liboqs 0.3 to 0.6 and s2n-tls have it.
//!
//! The public key is (f0, f1) = (g h1, g h0), and a ciphertext is (m f0 + e0, m f1 + e1).

use velo_kem::kernels::bike::{check_dense, layout::require};
use velo_kem::kernels::{check_length, secret_bytes, sha384};

use super::workspace::{self, Workspace, reject_implicitly, require_decoded};
use super::{
    BIKE_1_AND_2, SEED_BYTES, SHORT_ENCAPSULATION_SEED, SHORT_KEY_SEED, Security, plan_level,
    shared_secret, tree_hash,
};
use crate::halves::Halves;
use crate::kem::Sealed;
use crate::tuning::Tuned;
use crate::{Error, Kem, KeyPair, SharedSecret, Sizes, Tuning};

/// BIKE-1 of Round 2, specification v3.2, in constant time: the `r2-bike1-*` schemes.
///
/// ```
/// use velo_variants::{Decoder, Kem, Round2, Security, Tuning};
///
/// // Drucker, Gueron and Kostic extrapolate a failure rate of 2^-128 for this. The lab's estimate,
/// // which has not converged, is 2^-72.
/// let tuning = Tuning::new().r(12757).decoder(Decoder::Bg).iterations(3);
/// let scheme = Round2::new(Security::Cca, 1)?.with(tuning)?;
/// let keys = scheme.generate()?;
/// let (ciphertext, sent) = scheme.encapsulate(&keys.public)?;
/// assert_eq!(scheme.decapsulate(&keys.secret, &ciphertext)?, sent);
/// # Ok::<(), velo_variants::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Round2 {
    security: Security,
    pub(crate) tuned: Tuned,
}

impl Round2 {
    /// The scheme at Level 1 or 3.
    ///
    /// # Errors
    /// At any other level.
    pub fn new(security: Security, level: u8) -> Result<Self, Error> {
        let (code, line) = plan_level(&BIKE_1_AND_2[..2], level, security)?;
        let iterations = velo_ring::published::round_2_bgf_iterations(code.d as u32);
        Ok(Self { security, tuned: Tuned::standard(code, line, iterations) })
    }

    /// The scheme with these changes.
    ///
    /// # Errors
    /// If r is not admissible, with the nearest values that are, or a number is out of range.
    pub fn with(&self, tuning: Tuning) -> Result<Self, Error> {
        Ok(Self { security: self.security, tuned: self.tuned.with(tuning)? })
    }

    /// The name of its decoder, or `schedule` for one from a file.
    #[doc(hidden)]
    pub fn decoder_name(&self) -> &'static str {
        self.tuned.decoder_name
    }

    /// The length of two ring elements.
    fn pair_bytes(&self) -> usize {
        2 * self.tuned.code.r.div_ceil(8)
    }

    /// Checks a secret key, fills `h`, and gives sigma.
    fn read_key<'k>(
        &self,
        work: &mut Workspace<'_>,
        h: &mut Halves<'_>,
        secret_key: &'k [u8],
    ) -> Result<&'k [u8], Error> {
        check_length("secret key", self.sizes().secret_key, secret_key)?;
        let (indices, rest) = secret_key.split_at(8 * self.tuned.code.d);
        let (halves, sigma) = rest.split_at(self.pair_bytes());
        work.read_halves(h, halves, Some(indices))?;
        if self.security == Security::Cca {
            require(work.read_pair(sigma).1, velo_kem::Error::SecretKeyPadding)?;
        }
        Ok(sigma)
    }
}

impl Sealed for Round2 {}

impl Kem for Round2 {
    fn sizes(&self) -> Sizes {
        let (pair, draw) = (self.pair_bytes(), self.security.draw_bytes());
        let sigma = if self.security == Security::Cca { pair } else { 0 };
        Sizes {
            public_key: pair,
            secret_key: 8 * self.tuned.code.d + pair + sigma,
            ciphertext: pair,
            key_seed: draw,
            encapsulation_seed: draw,
        }
    }

    fn code(&self) -> (usize, usize, usize) {
        self.tuned.code.into()
    }

    fn generate_from_seed(&self, seed: &[u8]) -> Result<KeyPair, Error> {
        workspace::run(self.tuned.code, |mut work| {
            let [z0, z1, z2] = work.seeds(seed, SHORT_KEY_SEED, self.security)?;
            let mut h = work.halves();
            work.sample_halves(&mut h, z0);
            let (g, key) = (work.odd(z1), h.parity_check());
            let (f0, f1) = (work.mul(g, key.halves[1]), work.mul(g, key.halves[0]));

            let secret = secret_bytes(self.sizes().secret_key, |bytes| {
                let (indices, rest) = bytes.split_at_mut(8 * self.tuned.code.d);
                let (halves, sigma) = rest.split_at_mut(self.pair_bytes());
                let supports = key.supports.into_iter().flatten();
                for (bytes, index) in indices.as_chunks_mut().0.iter_mut().zip(supports) {
                    *bytes = index.to_le_bytes();
                }
                halves.copy_from_slice(work.write_pair(key.halves));
                if self.security == Security::Cca {
                    let [sigma0, sigma1] = work.dense(z2);
                    sigma.copy_from_slice(work.write_pair([sigma0, sigma1]));
                }
            });
            Ok(KeyPair { public: work.publish([f0, f1]), secret })
        })
    }

    fn encapsulate_with_seed(
        &self,
        public_key: &[u8],
        seed: &[u8],
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.check_public_key(public_key)?;
        workspace::run(self.tuned.code, |mut work| {
            let [z0, z1, _] = work.seeds(seed, SHORT_ENCAPSULATION_SEED, self.security)?;
            let (([f0, f1], _), [m]) = (work.read_pair(public_key), work.dense(z1));
            let (c0, c1) = (work.mul(m, f0), work.mul(m, f1));
            let codeword = work.write_pair([c0, c1]);
            let mut error = match self.security {
                Security::Cpa => work.sample_error(z0),
                Security::Cca => work.sample_error(&sha384(&[codeword])[..SEED_BYTES]),
            };
            error.add_to([c0, c1]);
            let ciphertext = work.publish([c0, c1]);
            let digest = match self.security {
                Security::Cpa => tree_hash(work.pack(&mut error, &[])),
                Security::Cca => sha384(&[codeword, &ciphertext]),
            };
            Ok((ciphertext, shared_secret(&digest)))
        })
    }

    fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        check_length("ciphertext", self.pair_bytes(), ciphertext)?;
        workspace::run(self.tuned.code, |mut work| {
            let mut h = work.halves();
            let sigma = self.read_key(&mut work, &mut h, secret_key)?;
            let ([c0, c1], unpadded) = work.read_pair(ciphertext);
            let first = work.mul(c0, h.dense[0]);
            let syndrome = work.mul_add(first, c1, h.dense[1]);
            let (mut error, decoded) = work.decode(&self.tuned.plan, &h, syndrome);
            if self.security == Security::Cpa {
                require_decoded(unpadded & decoded)?;
                return Ok(shared_secret(&tree_hash(work.pack(&mut error, &[]))));
            }

            error.add_to([c0, c1]);
            let codeword = work.write_pair([c0, c1]);
            let expected = work.sample_error(&sha384(&[codeword])[..SEED_BYTES]);
            reject_implicitly(unpadded & decoded & error.equals(&expected), codeword, sigma);
            Ok(shared_secret(&sha384(&[codeword, ciphertext])))
        })
    }

    fn check_public_key(&self, public_key: &[u8]) -> Result<(), Error> {
        check_length("public key", self.pair_bytes(), public_key)?;
        let ring = workspace::ring(self.tuned.code);
        let (f0, f1) = public_key.split_at(ring.bytes());
        Ok(check_dense(ring, f0, true).and(check_dense(ring, f1, true))?)
    }

    /// The secret key does not hold g, so it gives no public key.
    fn check_secret_key(&self, secret_key: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        workspace::run(self.tuned.code, |mut work| {
            let mut h = work.halves();
            self.read_key(&mut work, &mut h, secret_key).map(|_| None)
        })
    }
}
