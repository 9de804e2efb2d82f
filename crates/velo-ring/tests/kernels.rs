//! Every kernel against the slow model, on every back end that this CPU has.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::TestRunner;
use velo_cpu::{Backend, Block, MAX_LANES, Scratch, Simd, Vector, dispatch, dispatch_gfni};
use velo_model::ring::Polynomial;
use velo_ring::counters::CheckMatrix;
use velo_ring::{HalfSquaring, Inversion, KSquaring, Ring, sparse};

const LEVELS: [usize; 3] = [12323, 24659, 40973];

/// Runs `test` on inputs for each of the three levels, and then for `cases` of the `others`.
fn check<S: Strategy>(
    others: impl Strategy<Value = usize>,
    cases: u32,
    inputs: impl Fn(usize) -> S,
    test: impl Fn(usize, S::Value),
) {
    let runner = |cases| TestRunner::new(velo_vectors::seeded(cases));
    let test = |(r, input)| {
        test(r, input);
        Ok(())
    };
    // The model takes minutes over the larger levels in an emulator. Known answers cover them there.
    for r in LEVELS.into_iter().take(if velo_vectors::is_emulated() { 1 } else { 3 }) {
        runner(4).run(&(Just(r), inputs(r)), test).unwrap();
    }
    runner(cases).run(&others.prop_flat_map(|r| (Just(r), inputs(r))), test).unwrap();
}

fn rings(r: usize) -> impl Iterator<Item = Ring> {
    velo_vectors::backends().into_iter().map(move |backend: Backend| Ring::new(r, backend))
}

fn odd_r() -> impl Strategy<Value = usize> {
    let largest: usize = if velo_vectors::is_emulated() { 7000 } else { 16000 };
    prop_oneof![4 => 1..300_usize, 4 => 300..3000_usize, 1 => 3000..largest].prop_map(|n| 2 * n + 1)
}

/// Some are where chains begin, or where a strip's last row is empty or full.
fn counted_r() -> impl Strategy<Value = usize> {
    prop_oneof![3 => odd_r(), 1 => select(vec![4607, 4609, 5121, 5127, 5625, 5631])]
}

/// Random, full, and nearly empty elements.
fn element(r: usize) -> impl Strategy<Value = Polynomial> {
    prop_oneof![
        6 => vec(any::<u64>(), r.div_ceil(64)).prop_map(move |words| Polynomial::from_words(r, &words)),
        1 => Just(Polynomial(vec![1; r])),
        1 => (0..r).prop_map(move |i| Polynomial::from_support(r, &[i, r - 1])),
    ]
}

/// Distinct indices: spread, or crowded into a run, which is the schedule's worst case.
fn support(r: usize) -> impl Strategy<Value = Vec<usize>> {
    let spread = subsequence((0..r).collect::<Vec<_>>(), 1..=r.min(255)).prop_shuffle();
    let run = (0..r, 1..=r.min(255))
        .prop_map(move |(start, d)| (0..d).map(|i| (start + i) % r).collect());
    prop_oneof![3 => spread, 1 => run]
}

fn conjugate(a: &Polynomial) -> Polynomial {
    Polynomial((0..a.r()).map(|i| a.0[(a.r() - i) % a.r()]).collect())
}

fn indices(positions: &[usize]) -> Vec<u32> {
    positions.iter().map(|&position| position as u32).collect()
}

/// Exactly the scratch that a kernel asks for, and dirty.
fn with_scratch<T>(blocks: usize, kernel: impl FnOnce(Scratch<'_>) -> T) -> T {
    let mut memory = vec![Block::ZERO; blocks];
    Scratch::new(&mut memory).take(blocks * Block::WORDS).fill(0xdead_beef_f00d_cafe);
    kernel(Scratch::new(&mut memory))
}

#[test]
fn encoding_and_weight() {
    check(odd_r(), 100, element, |r, a| {
        for ring in rings(r) {
            let (mut words, mut bytes) = (vec![!0; ring.words()], vec![!0; ring.bytes()]);
            ring.encode(&mut bytes, &a.to_words());
            assert_eq!(bytes, a.to_bytes());
            assert_eq!(ring.decode(&mut words, &bytes).word(), !0);
            assert_eq!(ring.weight(&words), a.weight() as u64);
            assert_eq!(ring.encoded_weight(&bytes), a.weight() as u64);
            bytes[r / 8] |= 0x80;
            assert_eq!(ring.decode(&mut words, &bytes).word(), 0);
            assert_eq!(words, a.to_words());
        }
    });
}

#[test]
fn product() {
    let inputs = |r| (element(r), element(r), element(r));
    check(odd_r(), 200, inputs, |r, (a, b, c)| {
        let expected = c.add(&a.mul(&b)).to_words();
        let second = c.add(&c.mul(&a)).to_words();
        let [a, b, c] = [a, b, c].map(|element| element.to_words());
        for ring in rings(r) {
            let mut sum = c.clone();
            with_scratch(Ring::mul_blocks(r, 1), |scratch| {
                ring.mul_add(&mut sum, [[&a, &b]], scratch)
            });
            assert!(sum == expected, "{ring:?}");
            with_scratch(Ring::mul_blocks(r, 2), |scratch| {
                ring.mul_add(&mut sum, [[&a, &c], [&b, &a]], scratch)
            });
            assert!(sum == second, "{ring:?}");
        }
    });
}

/// The half of a symmetric element.
fn half_of<'a>(element: &Polynomial, scratch: &mut Scratch<'a>) -> &'a mut [u64] {
    let words = Polynomial(element.0[element.r() / 2 + 1..].to_vec()).to_words();
    let half = scratch.take_zeroed(Ring::half_words(element.r()));
    half[..words.len()].copy_from_slice(&words);
    half
}

/// Checks what an operation makes of the half of an element, padding and all.
fn check_on_half(
    ring: Ring,
    [element, expected]: [&Polynomial; 2],
    extra_halves: usize,
    operation: impl FnOnce(&mut [u64], Scratch<'_>),
) {
    let (length, mut whole) = (Ring::half_words(ring.r()), vec![!0; ring.words()]);
    with_scratch(
        (2 + extra_halves) * Block::count(length) + Ring::half_blocks(ring.r()),
        |mut scratch| {
            let (half, expected_half) =
                (half_of(element, &mut scratch), half_of(expected, &mut scratch));
            operation(half, scratch.lend());
            assert!(half == expected_half, "{ring:?}");
            ring.unfold(&mut whole, half, scratch);
        },
    );
    assert!(whole == expected.to_words(), "{ring:?}");
}

/// Some have a half that ends with a word, or with a vector.
fn halved_r() -> impl Strategy<Value = usize> {
    prop_oneof![3 => odd_r(), 1 => select(vec![127, 129, 255, 257, 1023, 1025, 2047, 2049, 4095, 4097])]
}

/// At Level 1 these are the exponents that have networks.
#[test]
fn k_squaring_of_a_half() {
    let inputs = |r| (element(r), 0..2 * r, 0..20_usize);
    check(halved_r(), 100, inputs, |r, (a, large, small)| {
        let symmetric = a.add(&conjugate(&a));
        let with_networks = if r == LEVELS[0] { &[101, 303, 606, 1515, 3030][..] } else { &[] };
        for &k in [1, small, large].iter().chain(with_networks) {
            let (plan, expected) = (HalfSquaring::new(r, k), symmetric.k_square(k));
            for ring in rings(r) {
                check_on_half(ring, [&symmetric, &expected], 0, |half, scratch| {
                    ring.k_square_half(half, &plan, scratch)
                });
            }
        }
    });
}

#[test]
fn symmetric_product() {
    let inputs = |r| (element(r), element(r));
    check(halved_r(), 100, inputs, |r, (a, b)| {
        let [f, g] = [&a, &b].map(|element| element.add(&conjugate(element)));
        let expected = f.mul(&g);
        for ring in rings(r) {
            let mut result = vec![0; ring.words()];
            with_scratch(Block::count(ring.words()), |scratch| {
                ring.conjugate(&mut result, &a.to_words(), scratch)
            });
            assert!(result == conjugate(&a).to_words(), "{ring:?}");
            check_on_half(ring, [&f, &expected], 1, |half, mut scratch| {
                let mut scratch = scratch.lend();
                ring.mul_halves(half, half_of(&g, &mut scratch), scratch)
            });
        }
    });
}

#[test]
fn the_norm_and_its_scale() {
    check(halved_r(), 50, element, |r, a| {
        let y = Polynomial::from_support(r, &[1, r - 1]);
        let once = y.mul(&a.mul(&conjugate(&a)));
        let twice = y.mul(&once);
        for ring in rings(r) {
            check_on_half(ring, [&once, &twice], 0, |half, scratch| ring.times_y(half, scratch));
            check_on_half(ring, [&once, &twice], 2, |half, scratch| {
                ring.scaled_norm(half, &a.to_words(), scratch)
            });
        }
    });
}

#[test]
fn squaring_and_k_squaring() {
    let inputs = |r| (element(r), prop_oneof![0..20_usize, 0..2 * r]);
    check(odd_r(), 300, inputs, |r, (a, k)| {
        for k in [1, k] {
            let (plan, expected) = (KSquaring::new(r, k), a.k_square(k).to_words());
            for ring in rings(r) {
                let mut power = a.to_words();
                with_scratch(Ring::k_square_blocks(r), |scratch| {
                    ring.k_square(&mut power, &plan, scratch)
                });
                assert!(power == expected, "{ring:?} {plan:?}");
            }
        }
    });
}

#[test]
fn inversion() {
    // Two is not a primitive root of the last four, so they have non-units of odd weight.
    let primes =
        select(&[3, 5, 11, 13, 59, 67, 131, 587, 1019, 9803, 11779, 7, 127, 257, 4801][..]);
    check(primes, 64, element, |r, mut a| {
        a.0[0] ^= 1 - a.weight() as u8 % 2;
        let Some(expected) = a.inverse() else { return };
        for ring in rings(r) {
            let (mut inverse, chain) = (vec![0; ring.words()], Inversion::new(r));
            with_scratch(Ring::invert_blocks(r), |scratch| {
                ring.invert(&mut inverse, &a.to_words(), &chain, scratch)
            });
            assert!(inverse == expected.to_words(), "{ring:?}");
        }
    });
}

#[test]
fn scatter_and_support() {
    check(odd_r(), 100, support, |r, positions| {
        let expected = Polynomial::from_support(r, &positions);
        for ring in rings(r) {
            let blocks = Block::count(ring.words());
            with_scratch(
                blocks + sparse::support_blocks(ring.words(), positions.len()),
                |mut scratch| {
                    let dense = scratch.take(blocks * Block::WORDS);
                    let past_the_end = [64 * dense.len(), positions[0] | 1 << 19, (1 << 20) - 1];
                    sparse::scatter(
                        ring.backend(),
                        dense,
                        &indices(&[&positions[..], &past_the_end].concat()),
                    );
                    let (element, padding) = dense.split_at(ring.words());
                    assert!(
                        element == expected.to_words() && padding.iter().all(|&word| word == 0),
                        "{ring:?}"
                    );
                    let mut found = vec![0; positions.len()];
                    sparse::support(ring.backend(), &mut found, element, scratch);
                    assert_eq!(found, indices(&expected.support()), "{ring:?}");
                },
            );
        }
    });
}

#[test]
fn counters_at_every_threshold() {
    let inputs = |r| (element(r), support(r));
    check(counted_r(), 100, inputs, |r, (syndrome, support)| {
        let sums = syndrome.counters(&support);
        let (least, most) = (*sums.iter().min().unwrap(), *sums.iter().max().unwrap());
        let expected: Vec<_> = (least..=most + 1)
            .chain([0, 256, 300])
            .map(|threshold| {
                (
                    threshold,
                    Polynomial(sums.iter().map(|&sum| (sum >= threshold).into()).collect())
                        .to_words(),
                )
            })
            .collect();
        let rooms = [CheckMatrix::blocks, CheckMatrix::least_blocks];
        for (ring, blocks) in rings(r).flat_map(|ring| rooms.map(|blocks| (ring, blocks))) {
            let (indices, half) =
                (indices(&support), Polynomial::from_support(r, &support).to_words());
            let decoy = Vec::from_iter(0..support.len() as u32);
            let (syndrome, set_blocks) = (syndrome.to_words(), Block::count(ring.words()));
            with_scratch(blocks(r, support.len()) + set_blocks, |mut scratch| {
                let mut scratch = scratch.lend();
                let checks = CheckMatrix::new(ring, [&decoy, &indices], [&half; 2], &mut scratch);
                let syndrome = checks.set_of(&syndrome, &mut scratch);
                let positions = scratch.take(checks.set_words());
                let mut counters = checks.counters(syndrome, scratch);
                // A second count must start afresh.
                counters.count(0);
                counters.count(1);
                for (threshold, expected) in &expected {
                    counters.at_least(positions, *threshold as u64);
                    let weight = ring.weight(positions);
                    with_scratch(set_blocks + 8, |spare| checks.make_element(positions, spare));
                    assert!(positions[..ring.words()] == *expected, "{ring:?} at {threshold}");
                    assert_eq!(weight, ring.weight(expected));
                }
            });
        }
    });
}

/// Ones are summed in bytes, which a full element brings closest to overflowing.
#[test]
fn the_weight_of_a_full_element() {
    for r in LEVELS {
        let words = Polynomial(vec![1; r]).to_words();
        rings(r).for_each(|ring| assert_eq!(ring.weight(&words), r as u64));
    }
}

#[test]
fn syndromes_of_an_error() {
    let inputs = |r| ([element(r), element(r), element(r)], support(r), 0..r);
    check(counted_r(), 100, inputs, |r, (elements, h0, shift)| {
        let h1: Vec<usize> = h0.iter().map(|index| (r + shift - index) % r).collect();
        let halves = [&h0, &h1].map(|support| Polynomial::from_support(r, support));
        let [sum, e0, e1] = &elements;
        let expected = sum.add(&halves[0].mul(e0)).add(&halves[1].mul(e1)).to_words();
        let (halves, elements) =
            (halves.map(|half| half.to_words()), elements.map(|it| it.to_words()));
        for ring in rings(r) {
            let blocks = CheckMatrix::blocks(r, h0.len()) + 3 * Block::count(ring.words());
            with_scratch(blocks, |mut scratch| {
                let mut scratch = scratch.lend();
                let (supports, halves) =
                    ([&indices(&h0)[..], &indices(&h1)], [&halves[0][..], &halves[1]]);
                let checks = CheckMatrix::new(ring, supports, halves, &mut scratch);
                let [start, e0, e1] = elements.each_ref().map(|it| checks.set_of(it, &mut scratch));
                let sum = scratch.take(checks.set_words());
                sum.copy_from_slice(start);
                checks.add_syndrome(sum, [e0, e1], scratch.lend());
                checks.make_element(sum, scratch);
                assert!(sum[..ring.words()] == expected, "{ring:?}");
            });
        }
    });
}

/// The longest gaps in a chain, at the largest r.
#[test]
fn a_key_at_both_ends_of_the_largest_ring() {
    let r = Ring::MAX_R - 1;
    let [half, error, expected] = [&[0, r - 1][..], &[0, 5], &[0, 4, 5, r - 1]]
        .map(|ones| Polynomial::from_support(r, ones).to_words());
    for ring in rings(r) {
        with_scratch(CheckMatrix::blocks(r, 2) + 2 * Block::count(ring.words()), |mut scratch| {
            let mut scratch = scratch.lend();
            let checks = CheckMatrix::new(ring, [&[0, r as u32 - 1]; 2], [&half; 2], &mut scratch);
            let (error, sum) =
                (checks.set_of(&error, &mut scratch), scratch.take_zeroed(checks.set_words()));
            checks.add_syndrome(sum, [error, &vec![0; error.len()]], scratch.lend());
            checks.make_element(sum, scratch);
            assert!(sum[..ring.words()] == expected, "{ring:?}");
        });
    }
}

/// Without GFNI's token, these operations are their slow definitions.
#[test]
fn single_instructions_equal_their_definitions() {
    #[inline(always)]
    fn results<S: Simd>(simd: S, a: &[u64], b: &[u64]) -> [[u64; MAX_LANES]; 3] {
        let (a, b) = (simd.load(a), simd.load(b));
        let places = b & simd.splat(0x0101_0101_0101_0101 * (8 * S::LANES as u64 - 1));
        [simd.affine(a, b), simd.pick_bytes(a, places), simd.count_ones_vartime(a)]
            .map(Vector::to_words)
    }
    let inputs = any::<[[u64; MAX_LANES]; 2]>();
    TestRunner::new(velo_vectors::seeded(50))
        .run(&inputs, |[a, b]| {
            for backend in velo_vectors::backends() {
                let fast = dispatch_gfni!(backend, |simd| results(simd, &a, &b));
                assert_eq!(fast, dispatch!(backend, |simd| results(simd, &a, &b)), "{backend}");
            }
            Ok(())
        })
        .unwrap();
}
