//! Many operations at once, for servers.
//!
//! Key generation shares one inversion among all keys. All three operations hash side by side in
//! vector lanes. Each result equals the single call's, byte for byte, and a bad item gets its own
//! error.
//!
//! ```
//! use velo_kem::{BikeL1, EphemeralKey, batch};
//!
//! let keys: Vec<EphemeralKey<BikeL1>> = batch::generate(32)?.into_iter().map(Into::into).collect();
//! let sent = batch::encapsulate::<BikeL1>(keys.iter().map(|key| key.public_key()));
//! let (ciphertexts, secrets): (Vec<_>, Vec<_>) = sent.into_iter().collect::<Result<_, _>>()?;
//! let received = batch::decapsulate_ephemeral(keys.into_iter().zip(&ciphertexts));
//! assert_eq!(received.into_iter().collect::<Result<Vec<_>, _>>()?, secrets);
//! # Ok::<(), velo_kem::Error>(())
//! ```

use alloc::{vec, vec::Vec};
use core::convert::Infallible;

use rand_core::CryptoRng;
use velo_cpu::{Block, MAX_LANES, guarded};

use crate::bike::{self, Encapsulation};
use crate::levels::decapsulate_blocks;
use crate::{Ciphertext, EphemeralKey, Error, ParameterSet, SecretKey, SharedSecret};

/// Makes `count` keys with randomness from the operating system.
///
/// # Errors
/// If the operating system gives no random bytes.
#[cfg(feature = "getrandom")]
pub fn generate<P: ParameterSet>(count: usize) -> Result<Vec<SecretKey<P>>, Error> {
    generate_seeds(count, crate::error::system_randomness)
}

/// Makes the keys that `count` calls of [`SecretKey::generate_with_rng`] would.
pub fn generate_with_rng<P: ParameterSet>(
    count: usize,
    rng: &mut (impl CryptoRng + ?Sized),
) -> Vec<SecretKey<P>> {
    let Ok(keys) = generate_seeds::<P, Infallible>(count, |seed| rng.try_fill_bytes(seed));
    keys
}

/// Checks each raw or parsed public key and encapsulates to it, with randomness from the
/// operating system.
#[cfg(feature = "getrandom")]
pub fn encapsulate<P: ParameterSet>(
    public_keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Vec<Result<(Ciphertext<P>, SharedSecret), Error>> {
    encapsulate_messages(public_keys, crate::error::system_randomness)
}

/// Checks each raw or parsed public key and encapsulates to it, with 32 bytes from `rng` for each
/// key that passes.
pub fn encapsulate_with_rng<P: ParameterSet>(
    public_keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rng: &mut (impl CryptoRng + ?Sized),
) -> Vec<Result<(Ciphertext<P>, SharedSecret), Error>> {
    encapsulate_messages(public_keys, |message| {
        rng.fill_bytes(message);
        Ok(())
    })
}

/// Decapsulates each raw or parsed ciphertext with the key beside it. Only a wrong length is an error.
pub fn decapsulate<'a, P: ParameterSet>(
    items: impl IntoIterator<Item = (&'a SecretKey<P>, impl AsRef<[u8]>)>,
) -> Vec<Result<SharedSecret, Error>> {
    let items: Vec<_> = items.into_iter().collect();
    let items: Vec<_> = items.iter().map(|(key, ciphertext)| (key, ciphertext.as_ref())).collect();
    let check = |bytes: &[u8]| Error::check_length("ciphertext", P::CIPHERTEXT_BYTES, bytes.len());
    let mut results: Vec<_> =
        items.iter().map(|(_, bytes)| check(bytes).map(|()| SharedSecret::blank())).collect();
    let mut work: Vec<_> = (items.iter().zip(&mut results))
        .filter_map(|((key, bytes), result)| Some(key.decapsulation(bytes, result.as_mut().ok()?)))
        .collect();
    let mut decoders: Vec<_> = items.iter().map(|(key, _)| key.decoder()).collect();
    decoders.dedup();
    let needed = |decoder| decapsulate_blocks::<P>(decoder, work.len().min(MAX_LANES));
    let blocks = decoders.into_iter().map(needed).fold(0, usize::max);
    guarded(&mut vec![Block::ZERO; blocks], &mut |mut scratch| {
        for group in work.chunks_mut(MAX_LANES) {
            bike::decapsulate(P::PARAMETERS, group, scratch.lend());
        }
    });
    results
}

/// [`decapsulate`] for single-use keys, which it consumes.
pub fn decapsulate_ephemeral<P: ParameterSet>(
    items: impl IntoIterator<Item = (EphemeralKey<P>, impl AsRef<[u8]>)>,
) -> Vec<Result<SharedSecret, Error>> {
    let items: Vec<_> = items.into_iter().collect();
    decapsulate(items.iter().map(|(key, ciphertext)| (&key.0, ciphertext)))
}

fn generate_seeds<P: ParameterSet, E>(
    count: usize,
    mut draw: impl FnMut(&mut [u8]) -> Result<(), E>,
) -> Result<Vec<SecretKey<P>>, E> {
    let mut keys: Vec<_> = (0..count).map(|_| SecretKey::<P>::blank(true)).collect();
    let mut views: Vec<_> = keys.iter_mut().map(SecretKey::view_mut).collect();
    let mut drawn = Ok(());
    guarded(&mut vec![Block::ZERO; bike::generate_blocks(P::PARAMETERS)], &mut |scratch| {
        drawn = views.iter_mut().try_for_each(|view| draw(view.seed));
        if drawn.is_ok() {
            bike::generate(P::PARAMETERS, &mut views, scratch);
        }
    });
    drawn.map(|()| keys)
}

fn encapsulate_messages<P: ParameterSet>(
    public_keys: impl IntoIterator<Item = impl AsRef<[u8]>>,
    mut draw: impl FnMut(&mut [u8]) -> Result<(), Error>,
) -> Vec<Result<(Ciphertext<P>, SharedSecret), Error>> {
    let public_keys: Vec<_> = public_keys.into_iter().collect();
    let public_keys: Vec<&[u8]> = public_keys.iter().map(AsRef::as_ref).collect();
    let blank = |()| (Ciphertext::<P>::blank(), SharedSecret::blank());
    let mut results: Vec<_> = public_keys
        .iter()
        .map(|key| bike::check_public_key(P::PARAMETERS, key).map(blank))
        .collect();
    let mut work: Vec<_> =
        public_keys.into_iter().zip(&mut results).filter(|(_, result)| result.is_ok()).collect();
    let blocks = bike::encapsulate_blocks(P::PARAMETERS, work.len().min(MAX_LANES));
    guarded(&mut vec![Block::ZERO; blocks], &mut |mut scratch| {
        for group in work.chunks_mut(MAX_LANES) {
            let mut messages = [[0; 32]; MAX_LANES];
            let mut items = Vec::with_capacity(MAX_LANES);
            for ((public_key, result), message) in group.iter_mut().zip(&mut messages) {
                if let Err(error) = draw(message) {
                    **result = Err(error);
                } else if let Ok((ciphertext, secret)) = result {
                    let (ciphertext, secret) = (ciphertext.0.as_mut(), &mut *secret.0);
                    items.push(Encapsulation { public_key, message, ciphertext, secret });
                }
            }
            bike::encapsulate(P::PARAMETERS, &mut items, scratch.lend());
        }
    });
    results
}
