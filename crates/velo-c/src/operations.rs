//! The operations on checked buffers. Each reads all of its inputs before it writes.

use velo_kem::{KeyDecoder, Layout};
use velo_schemes::{Result, Scheme};

use crate::buffers::{Input, Output};
use crate::schemes::VELO_SHARED_SECRET_BYTES;
use crate::status::*;

/// The layout that a length names. If none does, the longest, whose length check then fails.
fn layout_of(scheme: &Scheme, length: usize) -> (Layout, usize) {
    scheme.layouts().find(|layout| layout.1 == length).unwrap_or_else(|| scheme.longest_layout())
}

/// Runs `operation` on the caller's seed, or on none.
fn seeded<T>(
    seed: Option<&Input>,
    length: usize,
    operation: impl FnOnce(Option<&[u8]>) -> Result<T>,
) -> Outcome<T> {
    let Some(seed) = seed else { return operation(None).map_err(code) };
    seed.read(length, VELO_ERROR_SEED_LENGTH, |seed| operation(Some(seed)).map_err(code))
}

pub fn keypair(scheme: &Scheme, pk: &Output, sk: &Output, seed: Option<&Input>) -> Outcome {
    let (sizes, (layout, length)) = (scheme.dimensions(), layout_of(scheme, sk.length()));
    pk.require(sizes.public_key, VELO_ERROR_PUBLIC_KEY_LENGTH)?;
    sk.require(length, VELO_ERROR_SECRET_KEY_LENGTH)?;
    let key = seeded(seed, sizes.key_seed, |seed| scheme.generate(seed))?;
    pk.copy_from(key.public_key().map_err(code)?.as_bytes());
    sk.write(|bytes| key.write_bytes(layout, bytes)).map_err(code)
}

pub fn public_key(scheme: &Scheme, pk: &Output, sk: &Input) -> Outcome {
    pk.require(scheme.dimensions().public_key, VELO_ERROR_PUBLIC_KEY_LENGTH)?;
    let (_, length) = layout_of(scheme, sk.length());
    let key = sk.read(length, VELO_ERROR_SECRET_KEY_LENGTH, |sk| {
        scheme.secret_key(sk).and_then(|key| key.public_key()).map_err(code)
    })?;
    pk.copy_from(key.as_bytes());
    Ok(())
}

pub fn encapsulate(
    scheme: &Scheme,
    ct: &Output,
    ss: &Output,
    pk: &Input,
    seed: Option<&Input>,
) -> Outcome {
    let sizes = scheme.dimensions();
    ct.require(sizes.ciphertext, VELO_ERROR_CIPHERTEXT_LENGTH)?;
    ss.require(VELO_SHARED_SECRET_BYTES, VELO_ERROR_SHARED_SECRET_LENGTH)?;
    let key = pk.read(sizes.public_key, VELO_ERROR_PUBLIC_KEY_LENGTH, |bytes| {
        scheme.public_key(bytes).map_err(code)
    })?;
    let (ciphertext, secret) =
        seeded(seed, sizes.encapsulation_seed, |seed| key.encapsulate(seed))?;
    ct.copy_from(&ciphertext);
    ss.copy_from(secret.as_bytes());
    Ok(())
}

pub fn decapsulate(
    scheme: &Scheme,
    decoder: Option<KeyDecoder>,
    ss: &Output,
    ct: &Input,
    sk: &Input,
) -> Outcome {
    ss.require(VELO_SHARED_SECRET_BYTES, VELO_ERROR_SHARED_SECRET_LENGTH)?;
    let (_, length) = layout_of(scheme, sk.length());
    let secret = ct.read(scheme.dimensions().ciphertext, VELO_ERROR_CIPHERTEXT_LENGTH, |ct| {
        sk.read(length, VELO_ERROR_SECRET_KEY_LENGTH, |sk| {
            let key = scheme.secret_key(sk).map_err(code)?;
            match decoder {
                Some(decoder) => key.decapsulate_with(decoder, ct).map_err(code),
                None => key.decapsulate(ct).map_err(code),
            }
        })
    })?;
    ss.copy_from(secret.as_bytes());
    Ok(())
}
