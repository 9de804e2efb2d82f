//! Sponges side by side, one in each lane of the registers that suit their number.

use velo_cpu::{MAX_LANES, Portable, Simd, Vector, enter};

use super::keccak::{self, State};
use super::{SHA3_384_RATE, SHAKE256_RATE, STATE_WORDS, Sponge};

/// Evaluates `$work` with the token for `$busy` states. One or two go to the narrow registers if
/// there are any, and else one goes to the scalar unit.
macro_rules! with_registers {
    ($simd:ident: $S:ident, $busy:expr, |$registers:ident| $work:expr) => {
        match $busy {
            1 | 2 if const { $S::Narrow::LANES < $S::LANES } => {
                let $registers = $simd.narrow();
                $work
            }
            1 if const { $S::Narrow::LANES == $S::LANES } => {
                let $registers = Portable;
                $work
            }
            _ => {
                let $registers = $simd;
                $work
            }
        }
    };
}

/// Fills the lanes with sponges that have a block ready, and refills them when one runs out.
#[inline(always)]
pub fn absorb<S: Simd>(simd: S, sponges: &mut [Sponge<'_>]) {
    loop {
        let (mut lanes, mut busy) = ([0; MAX_LANES], 0);
        for (i, sponge) in sponges.iter().enumerate() {
            if sponge.has_block() && busy < S::LANES {
                // Idle lanes repeat the last busy one.
                lanes[busy..].fill(i);
                busy += 1;
            }
        }
        if busy == 0 {
            return;
        }
        with_registers!(simd: S, busy, |registers| absorb_in(simd, registers, sponges, &lanes, busy));
    }
}

#[inline(always)]
fn absorb_in<S: Simd, R: Simd>(
    simd: S,
    registers: R,
    sponges: &mut [Sponge<'_>],
    lanes: &[usize; MAX_LANES],
    busy: usize,
) {
    let (mut states, mut messages) = ([&[0; STATE_WORDS]; MAX_LANES], [&[][..]; MAX_LANES]);
    let mut blocks = usize::MAX;
    for lane in 0..R::LANES {
        let sponge = &sponges[lanes[lane]];
        states[lane] = sponge.state.first_chunk().expect("a whole state");
        messages[lane] =
            sponge.padded[sponge.absorbed..sponge.ready].as_chunks::<SHA3_384_RATE>().0;
        blocks = blocks.min(messages[lane].len());
    }
    let mut stored = [registers.splat(0); STATE_WORDS];
    for (i, word) in stored.iter_mut().enumerate() {
        *word = registers.gather(
            #[inline(always)]
            |lane| states[lane][i],
        );
    }
    let mut state = stored;
    #[expect(clippy::needless_range_loop, reason = "it is the inner index")]
    for block in 0..blocks {
        for (i, word) in state[..SHA3_384_RATE / 8].iter_mut().enumerate() {
            *word = *word
                ^ registers.gather(
                    #[inline(always)]
                    |lane| u64::from_le_bytes(messages[lane][block].as_chunks().0[i]),
                );
        }
        if const { S::LANES == MAX_LANES && R::LANES == 2 } {
            // Here the state stays in registers from block to block.
            keccak::permute(registers, &mut state);
        } else {
            permute(simd, registers, &mut state);
        }
    }
    stored = state;
    for (lane, &i) in lanes[..busy.min(R::LANES)].iter().enumerate() {
        sponges[i].absorbed += blocks * SHA3_384_RATE;
        for (word, lanes) in sponges[i].state.iter_mut().zip(&stored) {
            *word = lanes.to_words()[lane];
        }
    }
}

/// Fills the whole blocks of each stream with SHAKE256 of its seed, which is less than one block.
/// The streams are equally long.
#[inline(always)]
pub fn squeeze<S: Simd>(simd: S, streams: &mut [&mut [u8]], seeds: &[&[u8]]) {
    for (stream, seed) in streams.iter_mut().zip(seeds) {
        let padded = &mut stream[..SHAKE256_RATE];
        padded.fill(0);
        padded[..seed.len()].copy_from_slice(seed);
        padded[seed.len()] = 0x1f;
        padded[SHAKE256_RATE - 1] |= 0x80;
    }
    for some in streams.chunks_mut(S::LANES) {
        with_registers!(simd: S, some.len(), |registers| squeeze_in(simd, registers, some));
    }
}

#[inline(always)]
fn squeeze_in<S: Simd, R: Simd>(simd: S, registers: R, streams: &mut [&mut [u8]]) {
    let (mut state, mut seeds) =
        ([registers.splat(0); STATE_WORDS], [&[0; SHAKE256_RATE]; MAX_LANES]);
    for (seed, stream) in seeds[..R::LANES].iter_mut().zip(&*streams) {
        *seed = stream.first_chunk().expect("a whole block");
    }
    for (i, word) in state[..SHAKE256_RATE / 8].iter_mut().enumerate() {
        *word = registers.gather(
            #[inline(always)]
            |lane| u64::from_le_bytes(seeds[lane].as_chunks().0[i]),
        );
    }
    let mut start = 0;
    while start + SHAKE256_RATE < streams[0].len() {
        permute(simd, registers, &mut state);
        for (lane, stream) in streams.iter_mut().take(R::LANES).enumerate() {
            let block = stream[start..][..SHAKE256_RATE].as_chunks_mut().0;
            for (bytes, lanes) in block.iter_mut().zip(&state) {
                *bytes = lanes.to_words()[lane].to_le_bytes();
            }
        }
        start += SHAKE256_RATE;
    }
}

/// Even the scalar permutation gains from the back end's instructions for rotation and and-not.
#[inline(never)]
fn permute<S: Simd, R: Simd>(simd: S, registers: R, state: &mut State<R::Vector>) {
    enter!(simd, {
        if const { S::LANES < MAX_LANES } {
            return keccak::permute(registers, state);
        }
        // With 32 registers, a copy of the state never touches memory between rounds.
        let mut copy = *state;
        keccak::permute(registers, &mut copy);
        *state = copy;
    });
}
