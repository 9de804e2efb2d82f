//! Operations that are unsafe to use carelessly: for test vectors, research, and protocols that
//! derive their own randomness.

use core::convert::Infallible;

use crate::levels::Operation;
use crate::{Ciphertext, Error, ParameterSet, PublicKey, SecretKey, SharedSecret, bike};

/// Encapsulates a chosen message m.
///
/// Whoever knows or guesses `message` has the shared secret. It must be uniformly random, and
/// used once.
pub fn encapsulate_with_seed<P: ParameterSet>(
    key: &PublicKey<P>,
    message: &[u8; 32],
) -> (Ciphertext<P>, SharedSecret) {
    let Ok(result) = key.encapsulate_message(copy_of(message));
    result
}

/// Runs the specification's decoder on an encoded syndrome, and writes the encodings of its
/// estimates e0 and e1, one after the other, whether or not it succeeded. That is Black-Gray-Flip
/// for v5.1, and BIKE-flip for v5.2, whichever decoder the key decapsulates with.
///
/// The estimate reveals the key to whoever chose the syndrome.
///
/// # Errors
/// If `syndrome` is not as long as a public key, or `estimate` not twice that.
pub fn decode<P: ParameterSet>(
    key: &SecretKey<P>,
    syndrome: &[u8],
    estimate: &mut [u8],
) -> Result<(), Error> {
    Error::check_length("syndrome", P::PUBLIC_KEY_BYTES, syndrome.len())?;
    Error::check_length("estimate buffer", 2 * P::PUBLIC_KEY_BYTES, estimate.len())?;
    let (decoder, key) = (P::DECODERS.get(P::SPECIFIED_DECODER), key.view().parity_check);
    P::guarded(Operation::Decapsulate(P::SPECIFIED_DECODER), &mut |scratch| {
        bike::decode_syndrome(P::PARAMETERS, decoder, estimate, key, syndrome, scratch);
    });
    Ok(())
}

/// Stands in for a source of randomness.
pub(crate) fn copy_of(seed: &[u8]) -> impl FnMut(&mut [u8]) -> Result<(), Infallible> {
    move |bytes| {
        bytes.copy_from_slice(seed);
        Ok(())
    }
}
