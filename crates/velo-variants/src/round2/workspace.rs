//! The building blocks of Round 2, with every value in the guard's scratch.

use velo_cpu::Scratch;
use velo_cpu::ct::{self, Mask};
use velo_cpu::{Backend, Block};
use velo_kem::kernels::bike::uniform::{self, Stream, enough_words};
use velo_kem::kernels::bike::{DecoderState, ErrorVector, element_blocks, element_of, layout};
use velo_kem::kernels::{aes_stream, check_length, shake256};
use velo_ring::{Inversion, Ring, sparse};

use super::{SEED_BYTES, Security};
use crate::Error;
use crate::decoder::{self, Code, PlannedDecoder};
use crate::halves::Halves;
use crate::kem::guarded;

pub type Words<'a> = &'a mut [u64];

/// Nothing is given back, and the longest operation keeps less than this many elements' worth.
const KEPT_ELEMENTS: usize = 28;

pub struct Workspace<'a> {
    ring: Ring,
    code: Code,
    scratch: Scratch<'a>,
}

pub fn ring(code: Code) -> Ring {
    Ring::new(code.r, Backend::selected())
}

/// Runs `work` under the guard.
pub fn run<T>(code: Code, work: impl FnOnce(Workspace<'_>) -> T) -> T {
    let Code { r, d, t, .. } = code;
    let decoding = decoder::blocks(r, d);
    // No stream is longer than that of two errors.
    let words = 2 * enough_words(t, r);
    let sampling = Block::count(words) + uniform::blocks(words);
    let blocks =
        KEPT_ELEMENTS * element_blocks(r) + decoding.max(sampling).max(Ring::invert_blocks(r));
    guarded(blocks, |scratch| work(Workspace { ring: ring(code), code, scratch }))
}

impl<'a> Workspace<'a> {
    /// Cuts a draw into z0, z1 and z2. CPA has no z2. A seed of `short` bytes is first stretched.
    pub fn seeds(
        &mut self,
        seed: &[u8],
        short: usize,
        security: Security,
    ) -> Result<[&'a [u8]; 3], Error> {
        let draw = self.scratch.take_bytes(security.draw_bytes());
        if seed.len() == short && short < draw.len() {
            let streams =
                shake256(self.ring.backend(), &[seed], draw.len(), &mut self.scratch.lend());
            draw.copy_from_slice(streams[0]);
        } else {
            check_length("seed", draw.len(), seed)?;
            draw.copy_from_slice(seed);
        }
        let (z0, rest) = draw.split_at(SEED_BYTES);
        let (z1, z2) = rest.split_at(SEED_BYTES);
        Ok([z0, z1, z2])
    }

    pub fn zero(&mut self) -> Words<'a> {
        self.scratch.take_zeroed(self.ring.words())
    }

    /// Two encodings side by side, and whether their padding was zero.
    pub fn read_pair(&mut self, bytes: &[u8]) -> ([Words<'a>; 2], Mask) {
        let [first, second] = [self.zero(), self.zero()];
        let unpadded =
            self.ring.decode(first, bytes) & self.ring.decode(second, &bytes[self.ring.bytes()..]);
        ([first, second], unpadded)
    }

    pub fn write_pair(&mut self, [first, second]: [&[u64]; 2]) -> &'a mut [u8] {
        let bytes = self.scratch.take_bytes(2 * self.ring.bytes());
        self.ring.encode(bytes, first);
        self.ring.encode(&mut bytes[self.ring.bytes()..], second);
        bytes
    }

    /// [`Workspace::write_pair`] for a public key or a ciphertext.
    pub fn publish(&mut self, pair: [&[u64]; 2]) -> Vec<u8> {
        let mut bytes = self.write_pair(pair).to_vec();
        ct::declassify(&mut bytes, "it is sent in the clear");
        bytes
    }

    /// An error as one string of 2r bits, followed by `suffix`.
    pub fn pack(&mut self, error: &mut ErrorVector<'_>, suffix: &[u8]) -> &'a mut [u8] {
        let (r, length) = (self.ring.r(), (2 * self.ring.r()).div_ceil(8));
        let packed = self.scratch.take_bytes(length + suffix.len());
        let apart = self.scratch.lend().take_bytes(2 * self.ring.bytes());
        error.encode(apart);
        let (e0, e1) = apart.split_at(self.ring.bytes());
        packed[..e0.len()].copy_from_slice(e0);
        let mut window = u16::from(e0[r / 8]);
        for (packed, &byte) in packed[r / 8..length].iter_mut().zip(e1.iter().chain([&0])) {
            window |= u16::from(byte) << (r % 8);
            (*packed, window) = (window as u8, window >> 8);
        }
        packed[length..].copy_from_slice(suffix);
        packed
    }

    /// `addend + a * b`.
    pub fn mul_add(&mut self, addend: &[u64], a: &[u64], b: &[u64]) -> Words<'a> {
        let sum = self.scratch.take(self.ring.words());
        sum.copy_from_slice(addend);
        self.ring.mul_add(sum, [[a, b]], self.scratch.lend());
        sum
    }

    pub fn mul(&mut self, a: &[u64], b: &[u64]) -> Words<'a> {
        let product = self.zero();
        self.ring.mul_add(product, [[a, b]], self.scratch.lend());
        product
    }

    pub fn invert(&mut self, unit: &[u64], plan: &Inversion) -> Words<'a> {
        let inverse = self.zero();
        self.ring.invert(inverse, unit, plan, self.scratch.lend());
        inverse
    }

    /// The first `N` elements of a seed's stream, with their spare bits cleared.
    pub fn dense<const N: usize>(&mut self, seed: &[u8]) -> [Words<'a>; N] {
        let mut elements = [(); N].map(|()| self.zero());
        let stream = aes_stream(seed, N * self.ring.bytes(), &mut self.scratch.lend());
        for (i, element) in elements.iter_mut().enumerate() {
            self.ring.decode(element, &stream[i * self.ring.bytes()..]);
        }
        elements
    }

    /// The first element of a seed's stream, with its spare bits reduced modulo x^r - 1.
    pub fn dense_reduced(&mut self, seed: &[u8]) -> Words<'a> {
        let (element, r) = (self.zero(), self.ring.r());
        let stream = aes_stream(seed, self.ring.bytes(), &mut self.scratch.lend());
        self.ring.decode(element, stream);
        element[0] ^= u64::from(stream[r / 8] >> (r % 8));
        element
    }

    /// A dense element of odd weight.
    pub fn odd(&mut self, seed: &[u8]) -> Words<'a> {
        let [element] = self.dense(seed);
        element[0] ^= !self.ring.weight(element) & 1;
        element
    }

    /// Fills each list with distinct values below its bound, from one seed's stream.
    fn sample(&mut self, seed: &[u8], lists: &mut [(&mut [u32], usize)]) {
        let words: usize = lists.iter().map(|(list, bound)| enough_words(list.len(), *bound)).sum();
        let mut scratch = self.scratch.lend();
        let mut stream = Stream::new(aes_stream(seed, 4 * words, &mut scratch));
        for (list, bound) in lists {
            stream.sample(self.ring.backend(), list, *bound, scratch.lend());
        }
    }

    fn sparse(&mut self, element: &mut [u64], support: &[u32]) {
        element.copy_from_slice(element_of(self.ring, support, self.scratch.lend()));
    }

    #[inline(always)]
    pub fn halves(&mut self) -> Halves<'a> {
        Halves::new(self.ring, self.code.d, &mut self.scratch)
    }

    pub fn sample_halves(&mut self, h: &mut Halves<'_>, seed: &[u8]) {
        let (supports, halves) = h.parts();
        let mut lists = supports.map(|support| (support, self.ring.r()));
        self.sample(seed, &mut lists);
        halves.into_iter().zip(lists).for_each(|(half, (support, _))| self.sparse(half, support));
    }

    /// Reads and checks the encodings of h0 and h1, and their indices if the key lists them.
    pub fn read_halves(
        &mut self,
        h: &mut Halves<'_>,
        bytes: &[u8],
        indices: Option<&[u8]>,
    ) -> Result<(), Error> {
        let (mut supports, mut halves) = h.parts();
        layout::read_halves(self.ring, self.code.d, &mut halves, bytes)?;
        if let Some(indices) = indices {
            layout::read_indices(self.ring, &mut supports, &halves, indices, self.scratch.lend())?;
        } else {
            for (support, half) in supports.into_iter().zip(halves) {
                sparse::support(self.ring.backend(), support, half, self.scratch.lend());
            }
        }
        Ok(())
    }

    pub fn sample_error(&mut self, seed: &[u8]) -> ErrorVector<'a> {
        let positions = &mut [0; ErrorVector::MAX_WEIGHT][..self.code.t];
        self.sample(seed, &mut [(positions, 2 * self.ring.r())]);
        ErrorVector::at(self.ring, positions, &mut self.scratch)
    }

    /// The noise of BIKE-3. If `after_error`, it follows an error in the seed's stream.
    pub fn sample_noise(&mut self, seed: &[u8], after_error: bool) -> Words<'a> {
        let Code { r, t, noise, .. } = self.code;
        let mut positions = [0; ErrorVector::MAX_WEIGHT];
        let (skipped, support) = positions[..t + noise].split_at_mut(t);
        self.sample(seed, &mut [(skipped, 2 * r), (support, r)][usize::from(!after_error)..]);
        let element = self.zero();
        self.sparse(element, support);
        element
    }

    /// The decoder's estimate, and whether it has weight t and leaves only the noise.
    pub fn decode(
        &mut self,
        plan: &PlannedDecoder,
        h: &Halves<'_>,
        syndrome: &[u64],
    ) -> (ErrorVector<'a>, Mask) {
        let mut error = ErrorVector::zero(self.ring, &mut self.scratch);
        let (ring, code, scratch) = (self.ring, self.code, self.scratch.lend());
        error.halves()[1].copy_from_slice(syndrome);
        let succeeded =
            DecoderState::decode(ring, &mut error, h.parity_check(), scratch, |decoding| {
                plan.decode(decoding);
                let weight = decoding.estimate.iter().map(|half| ring.weight(half)).sum();
                Mask::equal(decoding.syndrome_weight(), code.noise as u64)
                    & Mask::equal(weight, code.t as u64)
            });
        (error, succeeded)
    }
}

/// Keeps `message` if it is `accepted`, and else overwrites its start with that of `sigma`.
pub fn reject_implicitly(accepted: Mask, message: &mut [u8], sigma: &[u8]) {
    for (byte, &sigma) in message.iter_mut().zip(sigma) {
        *byte = accepted.select((*byte).into(), sigma.into()) as u8;
    }
}

/// The verdict of a CPA decapsulation.
pub fn require_decoded(succeeded: Mask) -> Result<(), Error> {
    let reason = "a CPA scheme reports a failure, which is why its keys are used once";
    if succeeded.declassify(reason) { Ok(()) } else { Err(Error::Decoding) }
}
