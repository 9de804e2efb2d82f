//! The main calls, which take a scheme and lengths, and check them.

use std::ffi::c_int;

use crate::buffers::{Input, Output, status_of};
use crate::operations::{decapsulate, encapsulate, keypair, public_key};
use crate::schemes::{VELO_SHARED_SECRET_BYTES, decoder_numbered, limit, numbered};

/// Makes a key pair with randomness from the operating system.
///
/// sk_len chooses the layout of the secret key: see velo_secret_key_bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_keypair(
    scheme: c_int,
    pk: *mut u8,
    pk_len: usize,
    sk: *mut u8,
    sk_len: usize,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe { make_keypair(scheme, (pk, pk_len), (sk, sk_len), None) }
}

/// Makes the key pair that a seed of VELO_KEY_SEED_BYTES stands for.
///
/// The seed must be uniformly random, and is as secret as the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_keypair_from_seed(
    scheme: c_int,
    pk: *mut u8,
    pk_len: usize,
    sk: *mut u8,
    sk_len: usize,
    seed: *const u8,
    seed_len: usize,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe { make_keypair(scheme, (pk, pk_len), (sk, sk_len), Some(&Input::new(seed, seed_len))) }
}

/// Checks the secret key, which may have any layout, and gives its public key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_public_key_from_secret_key(
    scheme: c_int,
    pk: *mut u8,
    pk_len: usize,
    sk: *const u8,
    sk_len: usize,
) -> c_int {
    let most = limit(scheme, |scheme| scheme.dimensions().public_key);
    // SAFETY: the header's contract.
    let (pk, sk) = unsafe { (Output::new(pk, pk_len, most), Input::new(sk, sk_len)) };
    status_of(&[&pk], || public_key(&numbered(scheme)?, &pk, &sk))
}

/// Checks the public key, and makes a fresh shared secret and the ciphertext that carries it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_encapsulate(
    scheme: c_int,
    ct: *mut u8,
    ct_len: usize,
    ss: *mut u8,
    ss_len: usize,
    pk: *const u8,
    pk_len: usize,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe { make_ciphertext(scheme, (ct, ct_len), (ss, ss_len), &Input::new(pk, pk_len), None) }
}

/// Encapsulates with a seed of VELO_ENCAPSULATION_SEED_BYTES, for test vectors and for protocols
/// that derive their own randomness.
///
/// Whoever knows or guesses the seed has the secret. It must be uniformly random, and used once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_hazmat_encapsulate_with_seed(
    scheme: c_int,
    ct: *mut u8,
    ct_len: usize,
    ss: *mut u8,
    ss_len: usize,
    pk: *const u8,
    pk_len: usize,
    seed: *const u8,
    seed_len: usize,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe {
        let (pk, seed) = (Input::new(pk, pk_len), Input::new(seed, seed_len));
        make_ciphertext(scheme, (ct, ct_len), (ss, ss_len), &pk, Some(&seed))
    }
}

/// Checks the secret key, which may have any layout, and recovers the sender's secret.
///
/// A bad ciphertext of the right length is not an error: it gives a secret that the sender does
/// not have, in the same time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_decapsulate(
    scheme: c_int,
    ss: *mut u8,
    ss_len: usize,
    ct: *const u8,
    ct_len: usize,
    sk: *const u8,
    sk_len: usize,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe { recover_secret(scheme, None, (ss, ss_len), (ct, ct_len), (sk, sk_len)) }
}

/// The same with a VELO_DECODER_* in place of the scheme's default. The hybrids have no choice.
///
/// The secret differs only for a ciphertext that one of the two decoders fails to decode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_decapsulate_with_decoder(
    scheme: c_int,
    ss: *mut u8,
    ss_len: usize,
    ct: *const u8,
    ct_len: usize,
    sk: *const u8,
    sk_len: usize,
    decoder: c_int,
) -> c_int {
    // SAFETY: the header's contract.
    unsafe { recover_secret(scheme, Some(decoder), (ss, ss_len), (ct, ct_len), (sk, sk_len)) }
}

/// # Safety
/// As [`Output::new`] and [`Input::new`].
unsafe fn recover_secret(
    scheme: c_int,
    decoder: Option<c_int>,
    ss: (*mut u8, usize),
    ct: (*const u8, usize),
    sk: (*const u8, usize),
) -> c_int {
    // SAFETY: passed on to the caller.
    let (ss, ct, sk) = unsafe {
        let ss = Output::new(ss.0, ss.1, VELO_SHARED_SECRET_BYTES);
        (ss, Input::new(ct.0, ct.1), Input::new(sk.0, sk.1))
    };
    status_of(&[&ss], || {
        decapsulate(&numbered(scheme)?, decoder.map(decoder_numbered).transpose()?, &ss, &ct, &sk)
    })
}

/// # Safety
/// As [`Output::new`].
unsafe fn make_keypair(
    scheme: c_int,
    pk: (*mut u8, usize),
    sk: (*mut u8, usize),
    seed: Option<&Input>,
) -> c_int {
    let most_pk = limit(scheme, |scheme| scheme.dimensions().public_key);
    let most_sk = limit(scheme, |scheme| scheme.longest_layout().1);
    // SAFETY: passed on to the caller.
    let (pk, sk) = unsafe { (Output::new(pk.0, pk.1, most_pk), Output::new(sk.0, sk.1, most_sk)) };
    status_of(&[&pk, &sk], || keypair(&numbered(scheme)?, &pk, &sk, seed))
}

/// # Safety
/// As [`Output::new`].
unsafe fn make_ciphertext(
    scheme: c_int,
    ct: (*mut u8, usize),
    ss: (*mut u8, usize),
    pk: &Input,
    seed: Option<&Input>,
) -> c_int {
    let most = limit(scheme, |scheme| scheme.dimensions().ciphertext);
    // SAFETY: passed on to the caller.
    let (ct, ss) = unsafe {
        (Output::new(ct.0, ct.1, most), Output::new(ss.0, ss.1, VELO_SHARED_SECRET_BYTES))
    };
    status_of(&[&ct, &ss], || encapsulate(&numbered(scheme)?, &ct, &ss, pk, seed))
}
