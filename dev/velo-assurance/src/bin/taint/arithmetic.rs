//! The ring on its own.

use std::hint::black_box;

use velo_cpu::{Backend, Block, Scratch};
use velo_kem::ParameterSet;
use velo_ring::counters::{CheckMatrix, Scoring, Stage};
use velo_ring::schedule::Pass;
use velo_ring::{CyclicRing, DivisionInversion, Element, Ring, SparseProduct};

use crate::marks::mark_secret;

const WEIGHT: usize = 15;

fn secret_element(ring: &CyclicRing, step: u32) -> Element {
    let mut support: [u32; WEIGHT] = std::array::from_fn(|i| step * i as u32 + (i * i) as u32);
    mark_secret(&mut support);
    ring.element_from_support(&support).unwrap()
}

/// The public interface, at a small r.
pub fn all() {
    let ring = CyclicRing::new(1019).unwrap();
    let (a, b) = (secret_element(&ring, 53), secret_element(&ring, 41));
    let product = ring.mul(&a, &b).unwrap();
    assert!(ring.element_from_bytes(&product.to_bytes()).unwrap() == product);
    assert!(ring.k_square(&a, 1).unwrap() == ring.mul(&a, &a).unwrap());
    std::hint::black_box(ring.k_square(&a, 500).unwrap());
    assert!(SparseProduct::new(&ring, WEIGHT, 64).unwrap().mul(&a, &b).unwrap() == product);

    let inverse = ring.invert(&a).unwrap();
    assert!(DivisionInversion::new(&ring, 64).unwrap().invert(&a).unwrap() == inverse);
    assert!(ring.invert(&ring.add(&a, &b).unwrap()).is_err());
    assert!(ring.invert_batch(&[a, b]).unwrap()[0] == inverse);
}

/// The kernels whose path depends on the level, once each.
pub fn kernels<P: ParameterSet>() {
    let ring = Ring::new(P::R, Backend::selected());
    let mut memory = vec![Block::ZERO; Ring::mul_blocks(P::R, 2)];
    let (mut a, mut b) = (vec![1; ring.words()], vec![0; ring.words()]);
    let mut support = Vec::from_iter(0..P::D as u32);
    mark_secret(&mut a);
    mark_secret(&mut support);
    ring.mul(&mut b, &a, &a, Scratch::new(&mut memory));
    ring.mul_add(&mut b, [[&a, &a]; 2], Scratch::new(&mut memory));
    // With the least scratch, counting takes the path of a build without an allocator.
    for blocks in [CheckMatrix::blocks, CheckMatrix::least_blocks] {
        counting::<P>(ring, &support, [&a, &b], blocks(P::R, P::D));
    }
}

fn counting<P: ParameterSet>(ring: Ring, support: &[u32], [a, b]: [&[u64]; 2], blocks: usize) {
    let sets = Block::count(ring.words()) + CheckMatrix::score_blocks(P::R);
    let mut memory = vec![Block::ZERO; sets + blocks];
    let mut scratch = Scratch::new(&mut memory);
    let checks = CheckMatrix::new(ring, [support; 2], [a; 2], &mut scratch);
    let (syndrome, set) = (checks.set_of(b, &mut scratch), scratch.take(checks.set_words()));
    let scores = checks.room_for_scores(&mut scratch);
    let mut counters = checks.counters(syndrome, scratch.lend());
    counters.count(0);
    counters.at_least(set, ring.weight(a));
    // Each memory takes its own path through the additions.
    for memory in 0..=8 {
        let pass = black_box(Pass { intercept: 200, slope: 100, minimum: 280, hold: 2, memory });
        let scoring = Scoring::new(pass, P::D, ring.weight(a));
        for stage in [Stage::First, Stage::Middle, Stage::Last] {
            counters.rescore(set, scores, scoring.at(black_box(stage)));
        }
    }
    checks.add_syndrome(set, [syndrome; 2], scratch.lend());
    checks.make_element(set, scratch);
    black_box(set);
}
