//! The cost of each kernel.

use velo_cpu::{Backend, Block, Scratch};
use velo_kem::kernels::{Sponge, absorb_sha3_384, fisher_yates};
use velo_kem::{ParameterSet, SecretKey};
use velo_ring::counters::CheckMatrix;
use velo_ring::{HalfSquaring, Inversion, Ring, sparse};

use crate::race::{contestant, race};

/// Keccak is timed over this many permutations.
const PERMUTATIONS: usize = 64;

pub fn costs<P: ParameterSet>(rounds: usize, prefix: &str) {
    let mut memory = vec![Block::ZERO; 4096];
    let mut report = |name: &str, repeats: usize, kernel: &mut dyn FnMut(Scratch<'_>)| {
        if !name.starts_with(prefix) {
            return;
        }
        let [time] = race(rounds, [contestant(|| kernel(Scratch::new(&mut memory)))]);
        println!("| {} | {name} | {:.2} |", P::NAME, time / repeats as f64);
    };

    let backend = Backend::selected();
    let ring = Ring::new(P::R, backend);
    let key = SecretKey::<P>::from_seed(&[0; 64]);
    let random_bytes = key.public_key().as_bytes();
    let [mut a, mut b, mut symmetric] = [(); 3].map(|()| vec![0; ring.words()]);
    ring.decode(&mut a, random_bytes);
    ring.conjugate(&mut symmetric, &a, Scratch::new(&mut vec![Block::ZERO; ring.words()]));
    symmetric.iter_mut().zip(&a).for_each(|(sum, word)| *sum ^= word);

    report("product", 1, &mut |scratch| ring.mul(&mut b, &a, &a, scratch));
    report("product, sum of two", 1, &mut |scratch| {
        ring.mul_add(&mut b, [[&a, &a], [&a, &symmetric]], scratch)
    });
    let (mut room, half_words) = (vec![Block::ZERO; 4096], Ring::half_words(P::R));
    let mut room = Scratch::new(&mut room);
    let (half, factor) = (room.take(half_words), room.take(half_words));
    ring.scaled_norm(half, &a, room.lend());
    factor.copy_from_slice(half);
    report("symmetric product", 1, &mut |scratch| ring.mul_halves(half, factor, scratch));
    report("squaring", 1, &mut |scratch| ring.square(&mut b, scratch));
    // The exponents of Level 1's inversion, and about those of the others.
    let exponents = [101, 303, 606, 1515, 3030];
    let plans = exponents.map(|k| HalfSquaring::new(P::R, k));
    report("k-squaring", plans.len(), &mut |mut scratch| {
        plans.iter().for_each(|plan| ring.k_square_half(half, plan, scratch.lend()));
    });
    let chain = Inversion::new(P::R);
    report("inversion", 1, &mut |scratch| ring.invert(&mut b, &a, &chain, scratch));

    let (mut error, mut support) = (vec![0; P::T], Vec::from_iter(0..P::D as u32));
    report("sampling an error", 1, &mut |scratch| {
        fisher_yates(backend, &mut error, 2 * P::R, random_bytes, scratch)
    });
    report("scattering an error", 1, &mut |mut scratch| {
        sparse::scatter(
            backend,
            scratch.take((2 * ring.words()).next_multiple_of(Block::WORDS)),
            &error,
        );
    });
    report("sampling and scattering half a key", 1, &mut |mut scratch| {
        fisher_yates(backend, &mut support, P::R, random_bytes, scratch.lend());
        sparse::scatter(
            backend,
            scratch.take(ring.words().next_multiple_of(Block::WORDS)),
            &support,
        );
    });
    report("scheduling a key", 1, &mut |mut scratch| {
        CheckMatrix::new(ring, [&support; 2], [&a; 2], &mut scratch.lend());
    });
    let checks = CheckMatrix::new(ring, [&support; 2], [&a; 2], &mut room);
    let (syndrome, set) = (checks.set_of(&a, &mut room), room.take(checks.set_words()));
    report("counter pass, both halves", 1, &mut |scratch| {
        let mut counters = checks.counters(syndrome, scratch);
        for half in 0..2 {
            counters.count(half);
            counters.at_least(set, 40);
        }
    });
    report("syndrome of an estimate", 1, &mut |scratch| {
        checks.add_syndrome(set, [syndrome; 2], scratch)
    });

    for (name, states) in
        [("Keccak-f, one state", 1), ("Keccak-f, two states", 2), ("Keccak-f, eight states", 8)]
    {
        report(name, PERMUTATIONS, &mut |mut scratch| {
            let mut sponges: Vec<_> = (0..states)
                .map(|_| Sponge::for_digest(104 * PERMUTATIONS - 1, &mut scratch))
                .collect();
            absorb_sha3_384(backend, &mut sponges);
        });
    }
    let mut state = [0; 25];
    report("Keccak-f, one state, `keccak` crate", PERMUTATIONS, &mut |_| {
        keccak::Keccak::new().with_f1600(|permute| {
            (0..PERMUTATIONS).for_each(|_| permute(std::hint::black_box(&mut state)))
        });
    });
}
