//! The KEM of Rounds 3 and 4, with its parameters as run-time values. The code is `velo-kem`'s.

use std::fmt;
use std::sync::Arc;

use velo_cpu::Scratch;
use velo_kem::kernels::bike::{
    self, BlackGrayFlip, Decapsulation, Encapsulation, Key, KeyMut, Parameters, Sampler, layout,
    uniform,
};
use velo_kem::kernels::{self, check_length};
use velo_kem::{Layout, ParameterSet};
use velo_ring::{Inversion, published};

use crate::decoder::{self, Code};
use crate::halves::Halves;
use crate::kem::{Sealed, guarded};
use crate::tuning::Tuned;
use crate::{Error, Kem, KeyPair, SecretBytes, SharedSecret, Sizes, Tuning};

/// Round-4 BIKE with a choice of r, decoder and iterations, in constant time.
///
/// While r is the level's own, its keys and ciphertexts are those of `velo-kem`. It writes secret
/// keys in the long layout, or for BIKE v5.2 in the compact one, and reads them all.
///
/// ```
/// use velo_kem::{BikeL1, Layout, SecretKey};
/// use velo_variants::{Decoder, Kem, Round4, Tuning};
///
/// let key = SecretKey::<BikeL1>::generate()?;
/// let (ciphertext, sent) = key.public_key().encapsulate()?;
/// let scheme = Round4::of::<BikeL1>().with(Tuning::new().decoder(Decoder::BikeFlip))?;
/// assert_eq!(scheme.decapsulate(&key.to_bytes(Layout::Long)?, ciphertext.as_bytes())?, sent);
/// # Ok::<(), velo_variants::Error>(())
/// ```
#[derive(Clone)]
pub struct Round4 {
    level: Parameters<'static>,
    pub(crate) tuned: Tuned,
    /// Present if r is not the level's.
    resized: Option<(Arc<Inversion>, Sampler)>,
}

impl Round4 {
    /// A level of `velo-kem`, with any of its options, or of specification v5.2. It has
    /// the default decoder of `P`.
    pub fn of<P: ParameterSet>() -> Self {
        let (level, BlackGrayFlip(line)) =
            (kernels::parameters::<P>(), const { BlackGrayFlip::published(P::D) });
        let code = Code { r: P::R, d: P::D, t: P::T, noise: 0 };
        let tuned = Tuned::standard(code, line, published::BGF_ITERATIONS);
        let (default, specified) = (P::DEFAULT_DECODER, kernels::specified_decoder::<P>());
        Self { level, tuned: tuned.with_own(default.into(), specified.into()), resized: None }
    }

    /// The scheme with these changes. B, BG, BGB and BGF keep the level's threshold at any r, as
    /// in the papers. That of BIKE-flip is derived again.
    ///
    /// # Errors
    /// If r is not admissible, with the nearest values that are, or a number is out of range.
    pub fn with(&self, tuning: Tuning) -> Result<Self, Error> {
        let tuned = self.tuned.with(tuning)?;
        let Code { r, d, t, .. } = tuned.code;
        let sampler = match self.level.sampler {
            Sampler::Uniform { .. } => Sampler::Uniform {
                key_words: uniform::enough_words(2 * d, r),
                error_words: uniform::enough_words(t, 2 * r),
            },
            same => same,
        };
        let resized = (r != self.level.r).then(|| (crate::kem::plan_inversion(r), sampler));
        Ok(Self { level: self.level, tuned, resized })
    }

    /// The name of its decoder, or `schedule` for one from a file.
    #[doc(hidden)]
    pub fn decoder_name(&self) -> &'static str {
        self.tuned.decoder_name
    }

    /// The length of a secret key in a layout, or 0 if the scheme lacks it.
    pub fn secret_key_bytes(&self, layout: Layout) -> usize {
        layout::length(&self.parameters(), layout)
    }

    /// Checks a secret key in any layout, and writes it in another.
    ///
    /// # Errors
    /// If the key is not valid, the scheme lacks the layout, or the seed is asked for and is not known.
    pub fn convert(&self, secret_key: &[u8], layout: Layout) -> Result<SecretBytes, Error> {
        layout::check_exists(&self.parameters(), layout)?;
        if layout == Layout::Seed && secret_key.len() != self.secret_key_bytes(layout) {
            return Err(velo_kem::Error::SeedUnknown.into());
        }
        self.with_key(secret_key, |parameters, key, _| write(parameters, &key, layout))
    }

    /// The layout that this scheme writes.
    fn fullest_layout(&self) -> Layout {
        if self.secret_key_bytes(Layout::Long) > 0 { Layout::Long } else { Layout::Compact }
    }

    fn parameters(&self) -> Parameters<'_> {
        let Some((inversion, sampler)) = &self.resized else { return self.level };
        Parameters { r: self.tuned.code.r, inversion, sampler: *sampler, ..self.level }
    }

    /// Reads and checks a secret key, and works with it under the guard.
    fn with_key<T>(
        &self,
        secret_key: &[u8],
        work: impl FnOnce(&Parameters<'_>, Key<'_>, Scratch<'_>) -> T,
    ) -> Result<T, Error> {
        let parameters = &self.parameters();
        let layout = layout::of_length(parameters, secret_key.len())?;
        let decoding = decoder::blocks(parameters.r, parameters.d);
        let decapsulation = bike::decapsulate_blocks(parameters, 1, decoding);
        let blocks = layout::read_blocks(parameters).max(decapsulation);
        guarded(Halves::blocks(parameters.r) + blocks, |mut scratch| {
            let (seed, public) = (&mut [0; 64], &mut vec![0; parameters.element_bytes()]);
            let mut h = Halves::new(parameters.ring(), parameters.d, &mut scratch);
            let (supports, halves) = h.parts();
            let key = KeyMut { seed, supports, halves, public };
            layout::read(parameters, layout, key, secret_key, scratch.lend())?;
            Ok(work(parameters, Key { seed, parity_check: h.parity_check(), public }, scratch))
        })
    }
}

fn write(parameters: &Parameters<'_>, key: &Key<'_>, layout: Layout) -> SecretBytes {
    kernels::secret_bytes(layout::length(parameters, layout), |bytes| {
        layout::write(parameters, layout, bytes, key)
    })
}

impl Sealed for Round4 {}

impl Kem for Round4 {
    fn sizes(&self) -> Sizes {
        Sizes {
            public_key: self.parameters().element_bytes(),
            secret_key: self.secret_key_bytes(self.fullest_layout()),
            ciphertext: self.parameters().ciphertext_bytes(),
            key_seed: self.secret_key_bytes(Layout::Seed),
            encapsulation_seed: 32,
        }
    }

    fn code(&self) -> (usize, usize, usize) {
        self.tuned.code.into()
    }

    fn generate_from_seed(&self, seed: &[u8]) -> Result<KeyPair, Error> {
        check_length("seed", self.sizes().key_seed, seed)?;
        self.with_key(seed, |parameters, key, _| KeyPair {
            public: key.public.to_vec(),
            secret: write(parameters, &key, self.fullest_layout()),
        })
    }

    fn encapsulate_with_seed(
        &self,
        public_key: &[u8],
        seed: &[u8],
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.check_public_key(public_key)?;
        check_length("seed", self.sizes().encapsulation_seed, seed)?;
        let message = seed.first_chunk().expect("the length was checked");
        let parameters = &self.parameters();
        let mut ciphertext = vec![0; parameters.ciphertext_bytes()];
        let secret = guarded(bike::encapsulate_blocks(parameters, 1), |scratch| {
            kernels::shared_secret(|secret| {
                let item =
                    Encapsulation { public_key, message, ciphertext: &mut ciphertext, secret };
                bike::encapsulate(parameters, &mut [item], scratch);
            })
        });
        Ok((ciphertext, secret))
    }

    fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        check_length("ciphertext", self.sizes().ciphertext, ciphertext)?;
        self.with_key(secret_key, |parameters, key, scratch| {
            kernels::shared_secret(|secret| {
                let item = Decapsulation { key, decoder: &*self.tuned.plan, ciphertext, secret };
                bike::decapsulate(parameters, &mut [item], scratch)
            })
        })
    }

    fn check_public_key(&self, public_key: &[u8]) -> Result<(), Error> {
        Ok(bike::check_public_key(&self.parameters(), public_key)?)
    }

    fn check_secret_key(&self, secret_key: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        self.with_key(secret_key, |_, key, _| Some(key.public.to_vec()))
    }
}

impl fmt::Debug for Round4 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Round4").field(&self.tuned).finish()
    }
}
