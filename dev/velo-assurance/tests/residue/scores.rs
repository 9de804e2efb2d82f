//! Recall's scores, which tell as much about the key as its counters do.

use velo_cpu::{Backend, Block, Scratch};
use velo_kem::kernels::bike::{Decode, DecoderState, ErrorVector, ParityCheck, Scheduled};
use velo_kem::{BikeL1, ParameterSet};
use velo_model::ring::Polynomial;
use velo_ring::Ring;
use velo_ring::counters::{SCORE_BITS, Scoring, Stage};
use velo_variants::Round4;

use crate::exchange::Exchange;

const R: usize = BikeL1::R;
const D: usize = BikeL1::D;
const RECALL: Scheduled = Scheduled::recall(D);

/// Decodes outside the guard, and gives the scratch as that leaves it.
fn unwiped(
    backend: Backend,
    secret_key: &[u8],
    ciphertext: &[u8],
    decode: impl FnOnce(&mut DecoderState<'_>),
) -> Vec<u8> {
    let halves = [0, 1].map(|half| &secret_key[8 * D + half * BikeL1::PUBLIC_KEY_BYTES..]);
    let h = halves.map(|bytes| Polynomial::from_bytes(R, bytes));
    let syndrome = h[0].mul(&Polynomial::from_bytes(R, ciphertext)).to_words();
    let [ones0, ones1] =
        h.each_ref().map(|half| Vec::from_iter(half.support().iter().map(|&one| one as u32)));
    let [h0, h1] = h.map(|half| half.to_words());
    let key = ParityCheck { supports: [&ones0, &ones1], halves: [&h0, &h1] };

    let mut memory = vec![Block::ZERO; ErrorVector::blocks(R) + Scheduled::blocks(R, D)];
    let (ring, mut scratch) = (Ring::new(R, backend), Scratch::new(&mut memory));
    let mut error = ErrorVector::zero(ring, &mut scratch);
    error.halves()[1].copy_from_slice(&syndrome);
    DecoderState::decode(ring, &mut error, key, scratch, decode);
    Scratch::new(&mut memory).take_rest().iter().flat_map(|word| word.to_ne_bytes()).collect()
}

#[test]
fn recall_leaves_no_score_behind() {
    // The scores of a ciphertext that decodes end as little but its error.
    let Exchange { secret_key, good: mut garbled, .. } = Exchange::new(&Round4::of::<BikeL1>());
    garbled[..100].iter_mut().for_each(|byte| *byte = !*byte);

    // Every back end keeps the scores of the first r / 8 positions in the same words.
    let mut needles = Vec::new();
    unwiped(Backend::from_name("portable").unwrap(), &secret_key, &garbled, |decoding| {
        let mut scores = decoding.room_for_scores();
        for number in 0..RECALL.passes {
            let scoring = Scoring::new(RECALL.schedule.pass(number), D, decoding.syndrome_weight());
            let stage = if number == 0 { Stage::First } else { Stage::Middle };
            decoding.rescore(&mut scores, scoring.at(stage));
            let words = scores.iter().flat_map(|half| &half[..SCORE_BITS * (R / 8 / 64)]);
            // A word with few ones or few zeros might turn up by chance.
            needles.extend(words.filter(|word| (8..56).contains(&word.count_ones())).copied());
        }
    });
    let needles = std::collections::HashSet::<u64>::from_iter(needles);
    let has_scores = |memory: &[u8]| {
        memory.as_chunks().0.iter().any(|&word| needles.contains(&u64::from_ne_bytes(word)))
    };

    for backend in velo_vectors::backends() {
        let control = unwiped(backend, &secret_key, &garbled, |decoding| RECALL.decode(decoding));
        assert!(has_scores(&control), "the search would miss scores on {backend}");
        let operation = ("decapsulate-by-recall", &secret_key[..], &garbled[..]);
        assert!(!has_scores(&crate::memory_after(backend, BikeL1::NAME, operation)), "{backend}");
    }
}
