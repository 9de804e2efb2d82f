//! Decapsulation: the Fujisaki-Okamoto transform, with implicit rejection.
//!
//! ```text
//! e' = decoder(c0 h0)    m' = c1 + L(e')    K(m', c) if e' = H(m'), or else K(sigma, c)
//! ```
//!
//! As in the reference program, the estimate e' counts whether or not it explains the syndrome. We
//! depart from the peers in one way: a c0 with padding bits is always rejected.

use velo_cpu::Scratch;
use velo_cpu::ct::Mask;
use velo_ring::Ring;

use super::decoder::{Decode, DecoderState};
use super::error_vector::ErrorVector;
use super::functions::{Digest, Functions, Group, add};
use super::{Key, Parameters, ParityCheck, max};

/// The inputs and output of one decapsulation.
pub struct Decapsulation<'a> {
    pub key: Key<'a>,
    pub decoder: &'a dyn Decode,
    pub ciphertext: &'a [u8],
    pub secret: &'a mut Digest,
}

/// What the decoder made of one ciphertext.
struct Estimate<'a> {
    /// e'.
    error: ErrorVector<'a>,
    is_unpadded: Mask,
}

/// Up to [`MAX_LANES`](velo_cpu::MAX_LANES) decapsulations.
pub fn decapsulate(
    parameters: &Parameters,
    items: &mut [Decapsulation<'_>],
    mut scratch: Scratch<'_>,
) {
    let functions = Functions::new(parameters);
    let ring = functions.ring;

    // e' = decoder(c0 h0)
    let mut estimates = Group::<Option<Estimate<'_>>>::default();
    for (estimate, item) in estimates.iter_mut().zip(&*items) {
        *estimate = Some(decode(ring, item, &mut scratch));
    }

    // m' = c1 + L(e')
    let mut messages =
        functions.l(estimates.iter_mut().flatten().map(|it| &mut it.error), scratch.lend());
    for (message, item) in messages.iter_mut().zip(&*items) {
        add(message, &item.ciphertext[ring.bytes()..]);
    }

    // Unless e' = H(m'), sigma takes the place of m'.
    let public_keys = items.iter().map(|item| item.key.public);
    let errors = functions.h(&mut messages.iter().zip(public_keys), &mut scratch);
    for (i, estimate) in estimates.iter().flatten().enumerate() {
        let accepted = estimate.matches(&functions.error(errors[i], &mut scratch.lend()));
        replace_unless(accepted, &mut messages[i], items[i].key.sigma());
    }

    // K(m', c)
    let secrets =
        functions.k(messages.iter().zip(items.iter().map(|item| item.ciphertext)), scratch);
    items.iter_mut().zip(&secrets).for_each(|(item, secret)| *item.secret = *secret);
}

/// The scratch of [`decapsulate`] for `count` items, whose decoders each need at most `decoding`.
pub const fn decapsulate_blocks(parameters: &Parameters, count: usize, decoding: usize) -> usize {
    let checking = count * Functions::blocks(parameters)
        + ErrorVector::blocks(parameters.r)
        + parameters.sampler.blocks(parameters.d, parameters.t);
    count * ErrorVector::blocks(parameters.r) + max(decoding, checking)
}

fn decode<'a>(ring: Ring, item: &Decapsulation<'_>, scratch: &mut Scratch<'a>) -> Estimate<'a> {
    let (key, mut error) = (item.key.parity_check, ErrorVector::zero(ring, scratch));
    // The estimate lends its room to c0 and the syndrome until the decoder starts.
    let [c0, syndrome] = error.halves();
    let is_unpadded = ring.decode(c0, item.ciphertext);
    ring.mul(syndrome, c0, key.halves[0], scratch.lend());
    DecoderState::decode(ring, &mut error, key, scratch.lend(), |it| item.decoder.decode(it));
    Estimate { error, is_unpadded }
}

impl Estimate<'_> {
    fn matches(&self, expected: &ErrorVector<'_>) -> Mask {
        self.is_unpadded & self.error.equals(expected)
    }
}

fn replace_unless(accepted: Mask, message: &mut Digest, sigma: &[u8]) {
    for (byte, &sigma) in message.iter_mut().zip(sigma) {
        *byte = accepted.select((*byte).into(), sigma.into()) as u8;
    }
}

/// The decoder alone, on encodings, with the scratch of a decapsulation.
pub fn decode_syndrome(
    parameters: &Parameters,
    decoder: &dyn Decode,
    encoded: &mut [u8],
    key: ParityCheck<'_>,
    syndrome: &[u8],
    mut scratch: Scratch<'_>,
) {
    let ring = parameters.ring();
    let mut estimate = ErrorVector::zero(ring, &mut scratch);
    ring.decode(estimate.halves()[1], syndrome);
    DecoderState::decode(ring, &mut estimate, key, scratch, |it| decoder.decode(it));
    estimate.encode(encoded);
}
