//! SHA3-384 and SHAKE256 (FIPS 202), on several messages side by side.

#[cfg(feature = "options")]
pub mod aes_sha2;
mod keccak;
mod lanes;

use velo_cpu::{Backend, Block, MAX_LANES, Scratch, dispatch};

const SHA3_384_RATE: usize = 104;
const SHAKE256_RATE: usize = 136;
const STATE_WORDS: usize = 25;

/// A choice of stream and hash.
#[derive(Clone, Copy)]
pub struct Hashes {
    /// As [`shake256`].
    pub streams: Streams,
    /// As [`absorb_sha3_384`].
    pub absorb: fn(Backend, &mut [Sponge<'_>]),
}

type Streams = for<'a> fn(Backend, &[&[u8]], usize, &mut Scratch<'a>) -> [&'a [u8]; MAX_LANES];

pub const SHA3: Hashes = Hashes { streams: shake256, absorb: absorb_sha3_384 };

impl Hashes {
    /// Sets `digest` to the start of the hash of `first` and then `second`.
    pub fn hash(
        &self,
        backend: Backend,
        digest: &mut [u8],
        [first, second]: [&[u8]; 2],
        mut scratch: Scratch<'_>,
    ) {
        let mut sponge = [Sponge::for_digest(first.len() + second.len(), &mut scratch)];
        sponge[0].message()[..first.len()].copy_from_slice(first);
        sponge[0].message()[first.len()..].copy_from_slice(second);
        (self.absorb)(backend, &mut sponge);
        sponge[0].output(digest);
    }
}

/// One message and the state that absorbs it.
#[derive(Default)]
pub struct Sponge<'a> {
    state: &'a mut [u64],
    /// The message with its padding.
    padded: &'a mut [u8],
    length: usize,
    absorbed: usize,
    /// How much of `padded` is final, and may be absorbed.
    ready: usize,
}

impl<'a> Sponge<'a> {
    /// The scratch of [`Sponge::for_digest`].
    pub const fn digest_blocks(length: usize) -> usize {
        Block::count(STATE_WORDS) + Block::count((length + SHA3_384_RATE).div_ceil(8))
    }

    /// Makes room for a message of `length` bytes, to be written to [`Sponge::message`] and hashed
    /// by any [`Hashes::absorb`]. It is padded for SHA3-384, and SHA-384 reads only the message.
    pub fn for_digest(length: usize, scratch: &mut Scratch<'a>) -> Self {
        let ready = (length / SHA3_384_RATE + 1) * SHA3_384_RATE;
        let (state, padded) = (scratch.take_zeroed(STATE_WORDS), scratch.take_bytes(ready));
        padded[length..].fill(0);
        padded[length] = 0x06;
        padded[ready - 1] |= 0x80;
        Self { state, padded, length, absorbed: 0, ready }
    }

    /// The message, without its padding.
    pub fn message(&mut self) -> &mut [u8] {
        &mut self.padded[..self.length]
    }

    /// Keeps the message's last `bytes` from being absorbed, while they are not known.
    pub fn hold_back(&mut self, bytes: usize) {
        self.ready = if bytes == 0 { self.padded.len() } else { self.length - bytes };
    }

    /// Copies the start of the state.
    pub fn output(&self, bytes: &mut [u8]) {
        debug_assert_eq!(self.absorbed, self.padded.len());
        let (whole, rest) = bytes.as_chunks_mut();
        for (bytes, word) in whole.iter_mut().zip(&*self.state) {
            *bytes = word.to_le_bytes();
        }
        rest.copy_from_slice(&self.state[whole.len()].to_le_bytes()[..rest.len()]);
    }

    fn has_block(&self) -> bool {
        self.absorbed + SHA3_384_RATE <= self.ready
    }
}

/// Absorbs all that is ready of each SHA3-384 message.
pub fn absorb_sha3_384(backend: Backend, sponges: &mut [Sponge<'_>]) {
    dispatch!(backend, |simd| lanes::absorb(simd, sponges));
}

/// The scratch of [`shake256`] for each seed.
pub const fn stream_blocks(length: usize) -> usize {
    Block::count((length + SHAKE256_RATE).div_ceil(8))
}

/// The first `length` bytes of SHAKE256 of each of up to [`MAX_LANES`] short seeds.
pub fn shake256<'a>(
    backend: Backend,
    seeds: &[&[u8]],
    length: usize,
    scratch: &mut Scratch<'a>,
) -> [&'a [u8]; MAX_LANES] {
    let mut streams: [&mut [u8]; MAX_LANES] = Default::default();
    streams[..seeds.len()].fill_with(|| scratch.take_bytes(length + SHAKE256_RATE));
    dispatch!(backend, |simd| lanes::squeeze(simd, &mut streams[..seeds.len()], seeds));
    streams.map(|stream| stream.get(..length).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::{vec, vec::Vec};

    use proptest::{collection, prelude::*};
    use sha3::{Digest, Sha3_384};

    use super::*;

    proptest! {
        #![proptest_config(velo_vectors::seeded(40))]

        #[test]
        fn sha3_384_side_by_side(messages in collection::vec(collection::vec(any::<u8>(), 0..420), 1..12)) {
            for backend in velo_vectors::backends() {
                let mut memory = vec![Block::ZERO; messages.len() * Sponge::digest_blocks(420)];
                let mut scratch = Scratch::new(&mut memory);
                let mut sponges: Vec<_> = messages.iter().map(|message| Sponge::for_digest(message.len(), &mut scratch)).collect();
                for (sponge, message) in sponges.iter_mut().zip(&messages) {
                    sponge.message().copy_from_slice(message);
                }
                absorb_sha3_384(backend, &mut sponges);
                for (sponge, message) in sponges.iter().zip(&messages) {
                    let mut digest = [0; 48];
                    sponge.output(&mut digest);
                    assert_eq!(digest[..], Sha3_384::digest(message)[..], "{backend}");
                }
            }
        }

        #[test]
        fn shake256_side_by_side(seeds in collection::vec(any::<[u8; 32]>(), 1..=MAX_LANES), words in 0..200_usize) {
            let expand = |seed: &[u8; 32]| velo_model::kem::shake_words(seed).take(words).flat_map(u32::to_le_bytes).collect();
            let expected: Vec<Vec<u8>> = seeds.iter().map(expand).collect();
            for backend in velo_vectors::backends() {
                let mut memory = vec![Block::ZERO; seeds.len() * stream_blocks(4 * words)];
                let seeds: Vec<_> = seeds.iter().map(|seed| &seed[..]).collect();
                let streams = shake256(backend, &seeds, 4 * words, &mut Scratch::new(&mut memory));
                assert_eq!(streams[..seeds.len()], expected, "{backend}");
            }
        }
    }
}
