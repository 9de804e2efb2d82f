//! The constant-weight sampler of the specification: Sendrier's variant of Fisher-Yates, from
//! "Secure sampling of constant-weight words: application to BIKE" (ePrint 2021/1631).

use velo_cpu::ct::{self, Mask};
use velo_cpu::{Backend, Block, Scratch, Simd, Vector, dispatch, unrolled};

/// The most values that a position can have.
const MAX_BOUND: u64 = 1 << 19;
/// Entries are compared three at a time, in fields of this many bits.
const FIELD_BITS: u32 = 21;
const EACH_FIELD: u64 = 1 | 1 << FIELD_BITS | 1 << (2 * FIELD_BITS);
/// The words that a block of entries is packed in.
const PACKED_WORDS: usize = Block::WORDS.div_ceil(3);

/// The scratch of [`fisher_yates`].
pub const fn blocks(count: usize) -> usize {
    Block::count(count) + Block::count(PACKED_WORDS * Block::count(count))
}

/// Fills `positions` with distinct values below `bound`, from four bytes of `stream` each. The bound
/// is at most 2^19.
///
/// Position i, from the last down, is drawn from i to `bound - 1`, and becomes i if it is taken.
pub fn fisher_yates(
    backend: Backend,
    positions: &mut [u32],
    bound: usize,
    stream: &[u8],
    scratch: Scratch<'_>,
) {
    assert!(bound as u64 <= MAX_BOUND);
    let words = stream.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
    let draws =
        words.zip((bound + 1 - positions.len()) as u64..).map(|(word, range)| (word * range) >> 32);
    shuffle(backend, positions, draws, scratch);
}

/// [`fisher_yates`] with the draws made: for each position i, from the last down, how far above i.
#[inline(always)]
pub(super) fn shuffle(
    backend: Backend,
    positions: &mut [u32],
    draws: impl Iterator<Item = u64>,
    mut scratch: Scratch<'_>,
) {
    // The padding is distinct, and equals no position.
    let list = scratch.take(positions.len().next_multiple_of(Block::WORDS));
    list[positions.len()..]
        .iter_mut()
        .zip(MAX_BOUND..)
        .for_each(|(entry, padding)| *entry = padding);
    for ((i, entry), draw) in list[..positions.len()].iter_mut().enumerate().rev().zip(draws) {
        *entry = i as u64 + draw;
    }
    ct::still_secret(&mut list[..positions.len()]);
    settle(backend, positions, list, scratch);
}

fn settle(backend: Backend, positions: &mut [u32], list: &mut [u64], mut scratch: Scratch<'_>) {
    let packed = scratch.take(PACKED_WORDS * Block::count(list.len()));
    dispatch!(backend, |simd| {
        replace_duplicates(simd, list.as_chunks_mut().0, packed.as_chunks_mut().0);
        for (position, &entry) in positions.iter_mut().zip(&*list) {
            *position = entry as u32;
        }
    });
}

/// Settles a block of entries at a time: against all later blocks in vectors, and then one by one
/// against each other. If 1 is taken from each field of a difference, only a zero borrows from a top bit.
#[inline(always)]
fn replace_duplicates<S: Simd>(
    simd: S,
    list: &mut [[u64; Block::WORDS]],
    packed: &mut [[u64; PACKED_WORDS]],
) {
    const TOP_BITS: u64 = EACH_FIELD << (FIELD_BITS - 1);
    // No entry equals this.
    const EMPTY: u64 = TOP_BITS - EACH_FIELD;
    let minus_ones = simd.splat(EACH_FIELD.wrapping_neg());
    for (number, block) in list.iter_mut().enumerate().rev() {
        let (mut thrice, mut borrows) = ([0; Block::WORDS], [0; Block::WORDS]);
        for at in (0..Block::WORDS / S::LANES).map(|i| i * S::LANES) {
            let once = simd.load(&block[at..]);
            let entries = once | once.shift_left(FIELD_BITS) | once.shift_left(2 * FIELD_BITS);
            let mut borrowed = simd.splat(0);
            for later in packed[number + 1..].iter().rev() {
                unrolled!(I in 0 1 2, borrowed = borrowed | (entries ^ simd.splat(later[I])).plus(minus_ones));
            }
            entries.store(&mut thrice[at..]);
            borrowed.store(&mut borrows[at..]);
        }
        let mut settled = [EMPTY; PACKED_WORDS];
        unrolled!(DONE in 0 1 2 3 4 5 6 7, {
            let i = Block::WORDS - 1 - DONE;
            for later in &settled[..DONE.div_ceil(3)] {
                borrows[i] |= (thrice[i] ^ later).wrapping_sub(EACH_FIELD);
            }
            let is_taken = Mask::bit((borrows[i] & TOP_BITS).wrapping_neg(), 63);
            block[i] = is_taken.select((Block::WORDS * number + i) as u64, block[i]);
            settled[DONE / 3] ^= (block[i] ^ (2 * MAX_BOUND - 1)) << (DONE as u32 % 3 * FIELD_BITS);
        });
        packed[number] = settled;
    }
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::{vec, vec::Vec};

    use proptest::{collection, prelude::*};

    use super::*;

    proptest! {
        #![proptest_config(velo_vectors::seeded(200))]

        /// A bound near the count makes duplicates common.
        #[test]
        fn equals_the_model(words in collection::vec(any::<u32>(), 1..270), slack in prop_oneof![0..50_usize, 0..90_000_usize, Just(MAX_BOUND as usize)]) {
            let bound = (words.len() + slack).min(MAX_BOUND as usize);
            let expected = velo_model::kem::fisher_yates(words.len(), bound, &mut words.iter().copied());
            let stream: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            for backend in velo_vectors::backends() {
                let mut positions = vec![0; words.len()];
                let mut memory = vec![Block::ZERO; blocks(words.len())];
                fisher_yates(backend, &mut positions, bound, &stream, Scratch::new(&mut memory));
                assert_eq!(positions.iter().map(|&position| position as usize).collect::<Vec<_>>(), expected, "{backend}");
            }
        }
    }
}
