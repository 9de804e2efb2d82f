//! Encapsulation and decapsulation: the Fujisaki-Okamoto transform with implicit rejection.
//!
//! H(m) samples an error from SHAKE256(m). L(e0, e1) and K(m, c) are SHA3-384, cut to 32 bytes.

use velo_cpu::ct::{self, Mask};
use velo_cpu::{Block, MAX_LANES, Scratch};
use velo_ring::{Ring, sparse};

use super::{Key, Parameters, SECRET_BYTES, decoder, max, sampler};
use crate::hash::{self, Sponge};

/// The inputs and outputs of one encapsulation.
pub struct Encapsulation<'a> {
    pub public_key: &'a [u8],
    pub message: &'a [u8; SECRET_BYTES],
    pub ciphertext: &'a mut [u8],
    pub secret: &'a mut [u8; SECRET_BYTES],
}

/// The inputs and output of one decapsulation.
pub struct Decapsulation<'a> {
    pub key: Key<'a>,
    pub ciphertext: &'a [u8],
    pub secret: &'a mut [u8; SECRET_BYTES],
}

/// Up to [`MAX_LANES`] encapsulations: c = (e0 + e1 h, m + L(e)) and K(m, c), where e = H(m).
pub fn encapsulate(
    parameters: &Parameters,
    items: &mut [Encapsulation<'_>],
    mut scratch: Scratch<'_>,
) {
    let (ring, count) = (parameters.ring(), items.len());
    let mut messages = [&[][..]; MAX_LANES];
    messages.iter_mut().zip(&*items).for_each(|(message, item)| *message = item.message);
    let streams = error_streams(parameters, ring, &messages[..count], &mut scratch);

    let mut sponges: [Sponge<'_>; 2 * MAX_LANES] = Default::default();
    for (i, item) in items.iter_mut().enumerate() {
        sponges[i] = Sponge::sha3_384(2 * ring.bytes(), &mut scratch);
        sponges[count + i] = Sponge::sha3_384(SECRET_BYTES + item.ciphertext.len(), &mut scratch);
        let mut scratch = scratch.lend();
        let mut error = ErrorVector::sample(parameters, ring, streams[i], &mut scratch);
        error.encode(sponges[i].message());

        let h = scratch.take(ring.words());
        ring.decode(h, item.public_key);
        let [c0, e1] = error.halves();
        ring.mul_add(c0, [[e1, h]], scratch);
        ring.encode(item.ciphertext, c0);

        // Only the end of K's input waits for L, so the two are hashed side by side until then.
        let k = &mut sponges[count + i];
        k.message()[..SECRET_BYTES].copy_from_slice(item.message);
        k.message()[SECRET_BYTES..][..ring.bytes()]
            .copy_from_slice(&item.ciphertext[..ring.bytes()]);
        k.hold_back(SECRET_BYTES);
    }
    hash::absorb_sha3_384(ring.backend(), &mut sponges[..2 * count]);

    let (ls, ks) = sponges[..2 * count].split_at_mut(count);
    for ((item, l), k) in items.iter_mut().zip(ls).zip(&mut *ks) {
        let c1 = &mut item.ciphertext[ring.bytes()..];
        mask_message(c1, item.message, l);
        k.message()[SECRET_BYTES + ring.bytes()..].copy_from_slice(c1);
        k.hold_back(0);
        ct::declassify(item.ciphertext, "a ciphertext is sent in the clear");
    }
    hash::absorb_sha3_384(ring.backend(), ks);
    items.iter_mut().zip(ks).for_each(|(item, k)| k.output(item.secret));
}

/// Up to [`MAX_LANES`] decapsulations: e' = decoder(c0 h0), m' = c1 + L(e'), and then K(m', c) if
/// e' = H(m'), or else K(sigma, c).
///
/// We depart from the peers in one way: a c0 with padding bits is always rejected.
pub fn decapsulate(
    parameters: &Parameters,
    items: &mut [Decapsulation<'_>],
    mut scratch: Scratch<'_>,
) {
    let (ring, count) = (parameters.ring(), items.len());
    let mut estimates: [Option<ErrorVector<'_>>; MAX_LANES] = Default::default();
    let mut well_formed = [Mask::FALSE; MAX_LANES];
    for (i, item) in items.iter().enumerate() {
        let estimate = estimates[i].insert(ErrorVector::zero(ring, &mut scratch));
        let mut scratch = scratch.lend();
        let (syndrome, [c0, _]) = (scratch.take(ring.words()), estimate.halves());
        well_formed[i] = ring.decode(c0, item.ciphertext);
        ring.mul(syndrome, c0, item.key.halves[0], scratch.lend());
        decoder::black_gray_flip(parameters, ring, estimate.halves(), &item.key, syndrome, scratch);
    }

    let mut sponges: [Sponge<'_>; MAX_LANES] = Default::default();
    let sponges = &mut sponges[..count];
    for (l, estimate) in sponges.iter_mut().zip(estimates.iter_mut().flatten()) {
        *l = Sponge::sha3_384(2 * ring.bytes(), &mut scratch);
        estimate.encode(l.message());
    }
    hash::absorb_sha3_384(ring.backend(), sponges);
    let mut messages = [[0; SECRET_BYTES]; MAX_LANES];
    for ((message, item), l) in messages.iter_mut().zip(&*items).zip(&*sponges) {
        mask_message(message, &item.ciphertext[ring.bytes()..], l);
    }

    let streams = error_streams(
        parameters,
        ring,
        &messages.each_ref().map(|m| &m[..])[..count],
        &mut scratch,
    );
    for (i, (item, estimate)) in items.iter().zip(estimates.iter().flatten()).enumerate() {
        sponges[i] = Sponge::sha3_384(SECRET_BYTES + item.ciphertext.len(), &mut scratch);
        let mut scratch = scratch.lend();
        let error = ErrorVector::sample(parameters, ring, streams[i], &mut scratch);
        let accepted = well_formed[i] & Mask::all_equal(error.words, estimate.words);
        let (prefix, ciphertext) = sponges[i].message().split_at_mut(SECRET_BYTES);
        for ((byte, &message), &sigma) in prefix.iter_mut().zip(&messages[i]).zip(item.key.sigma())
        {
            *byte = accepted.select(message.into(), sigma.into()) as u8;
        }
        ciphertext.copy_from_slice(item.ciphertext);
    }
    hash::absorb_sha3_384(ring.backend(), sponges);
    items.iter_mut().zip(sponges).for_each(|(item, k)| k.output(item.secret));
}

/// The scratch of [`encapsulate`] for `count` items.
pub const fn encapsulate_blocks(parameters: &Parameters, count: usize) -> usize {
    let product = parameters.element_blocks() + Ring::mul_blocks(parameters.r, 1);
    count * hashing_blocks(parameters)
        + ErrorVector::blocks(parameters)
        + max(product, sampler::blocks(parameters.t))
}

/// The scratch of [`decapsulate`] for `count` items.
pub const fn decapsulate_blocks(parameters: &Parameters, count: usize) -> usize {
    let decoding = parameters.element_blocks() + decoder::blocks(parameters);
    let checking = count * hashing_blocks(parameters)
        + ErrorVector::blocks(parameters)
        + sampler::blocks(parameters.t);
    count * ErrorVector::blocks(parameters) + max(decoding, checking)
}

/// The scratch of one item's H, L and K.
const fn hashing_blocks(parameters: &Parameters) -> usize {
    hash::stream_blocks(4 * parameters.t)
        + Sponge::sha3_384_blocks(2 * parameters.element_bytes())
        + Sponge::sha3_384_blocks(SECRET_BYTES + parameters.ciphertext_bytes())
}

/// The first half of H: the bytes from which each message's error is sampled.
fn error_streams<'a>(
    parameters: &Parameters,
    ring: Ring,
    messages: &[&[u8]],
    scratch: &mut Scratch<'a>,
) -> [&'a [u8]; MAX_LANES] {
    hash::shake256(ring.backend(), messages, 4 * parameters.t, scratch)
}

/// `masked = message + L(e)`, where `l` has absorbed e.
fn mask_message(masked: &mut [u8], message: &[u8], l: &Sponge<'_>) {
    l.output(masked);
    masked.iter_mut().zip(message).for_each(|(masked, byte)| *masked ^= byte);
}

/// (e0, e1), where e1 starts on the word after e0 ends.
struct ErrorVector<'a> {
    ring: Ring,
    words: &'a mut [u64],
}

impl<'a> ErrorVector<'a> {
    const MAX_WEIGHT: usize = 512;

    const fn blocks(parameters: &Parameters) -> usize {
        2 * parameters.element_blocks()
    }

    fn zero(ring: Ring, scratch: &mut Scratch<'a>) -> Self {
        Self { ring, words: scratch.take_zeroed((2 * ring.words()).next_multiple_of(Block::WORDS)) }
    }

    /// The second half of H.
    fn sample(
        parameters: &Parameters,
        ring: Ring,
        stream: &[u8],
        scratch: &mut Scratch<'a>,
    ) -> Self {
        let error = Self::zero(ring, scratch);
        let positions = &mut [0; Self::MAX_WEIGHT][..parameters.t];
        sampler::fisher_yates(ring.backend(), positions, 2 * ring.r(), stream, scratch.lend());
        let gap = (64 * ring.words() - ring.r()) as u64;
        for position in positions.iter_mut() {
            *position += Mask::less_than((*position).into(), ring.r() as u64).select(0, gap) as u32;
        }
        sparse::scatter(ring.backend(), error.words, positions);
        error
    }

    fn halves(&mut self) -> [&mut [u64]; 2] {
        let (e0, e1) = self.words.split_at_mut(self.ring.words());
        [e0, &mut e1[..self.ring.words()]]
    }

    fn encode(&mut self, bytes: &mut [u8]) {
        let (ring, [e0, e1]) = (self.ring, self.halves());
        ring.encode(bytes, e0);
        ring.encode(&mut bytes[ring.bytes()..], e1);
    }
}
