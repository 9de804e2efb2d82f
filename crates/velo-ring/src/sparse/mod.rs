//! Between a list of secret positions and the bits that it names, with no secret address.

mod by_matrices;
mod by_shuffles;

use velo_cpu::ct::{self, Mask};
use velo_cpu::{Backend, Block, Scratch, Simd, Vector, dispatch, dispatch_gfni};

use crate::words::LOWER_HALVES;

/// Sets `dense` to the bits at `positions`. It must be whole blocks of scratch.
///
/// A position must be below 2^20. One that is past the end sets nothing, and one that is repeated
/// may set its bit or not.
pub fn scatter(backend: Backend, dense: &mut [u64], positions: &[u32]) {
    #[inline(always)]
    fn scatter_on<S: Simd>(simd: S, rows: &mut [S::Vector], positions: &[u32]) {
        if const { S::HAS_GFNI } {
            by_matrices::scatter(simd, rows, positions);
        } else {
            by_shuffles::scatter(simd, rows, positions);
        }
    }
    assert!(dense.len().is_multiple_of(Block::WORDS));
    dense.fill(0);
    dispatch_gfni!(backend, |simd| scatter_on(simd, simd.vectors(dense), positions));
    ct::still_secret(dense);
}

/// The scratch of [`support`].
pub const fn support_blocks(words: usize, count: usize) -> usize {
    2 * Block::count(words) + 3 * Block::count(count)
}

/// Sets `positions` to those of the first bits that are set in `dense`, ascending.
///
/// If too few are set, the remaining positions are meaningless but below `64 * dense.len()`.
pub fn support(backend: Backend, positions: &mut [u32], dense: &[u64], mut scratch: Scratch<'_>) {
    let (ones_before, labels) = (scratch.take(dense.len()), scratch.take(dense.len()));
    let mut ones = 0;
    for (i, word) in dense.iter().enumerate() {
        (ones_before[i], labels[i]) = (ones, (64 * i as u64) << 32 | ones);
        ones += ct::count_ones(*word);
    }

    // The one of each rank is in the last word that has no more ones before it than that.
    let padded = positions.len().next_multiple_of(Block::WORDS);
    let [ranks, found_words, found_labels] = [(); 3].map(|()| scratch.take(padded));
    ranks.iter_mut().zip(0..).for_each(|(rank, i)| *rank = i);
    look_up(backend, found_words, ranks, ones_before, dense, Match::LastNotAbove);
    look_up(backend, found_labels, ranks, ones_before, labels, Match::LastNotAbove);
    for (rank, position) in positions.iter_mut().enumerate() {
        let (start, before) = (found_labels[rank] >> 32, found_labels[rank] & 0xffff_ffff);
        *position = (start + position_in_word(found_words[rank], rank as u64 - before)) as u32;
    }
}

/// A binary search for the one that has `rank` ones below it.
fn position_in_word(mut word: u64, mut rank: u64) -> u64 {
    let mut position = 0;
    for level in (0..6).rev() {
        let width = 1 << level;
        let lower = word & LOWER_HALVES[level];
        let ones = ct::count_ones(lower);
        let in_upper = !Mask::less_than(rank, ones);
        word = in_upper.select(word >> width, lower);
        rank -= in_upper.word() & ones;
        position += in_upper.word() & width;
    }
    position
}

/// Which key answers a query.
#[derive(Clone, Copy)]
pub enum Match {
    /// The one that equals it.
    Equal,
    /// The last that is not above it.
    LastNotAbove,
}

/// Answers each secret query with the value of the matching key, by reading every entry.
/// `answers` and `queries` are whole blocks.
pub fn look_up(
    backend: Backend,
    answers: &mut [u64],
    queries: &[u64],
    keys: &[u64],
    values: &[u64],
    rule: Match,
) {
    dispatch!(backend, |simd| look_up_on(simd, answers, queries, keys, values, rule));
}

#[inline(always)]
fn look_up_on<S: Simd>(
    simd: S,
    answers: &mut [u64],
    queries: &[u64],
    keys: &[u64],
    values: &[u64],
    rule: Match,
) {
    for start in (0..queries.len() / S::LANES).map(|step| step * S::LANES) {
        let query = simd.load(&queries[start..]);
        let mut answer = simd.splat(0);
        for (&key, &value) in keys.iter().zip(values) {
            let (key, value) = (simd.splat(key), simd.splat(value));
            answer = match rule {
                Match::Equal => answer | query.equals(key) & value,
                Match::LastNotAbove => query.less_than(key).select(answer, value),
            };
        }
        answer.store(&mut answers[start..]);
    }
}
