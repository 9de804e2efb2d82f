//! `timing [SAMPLES [BACKEND]]`: a dudect-style test (Reparaz, Balasch and Verbauwhede) of Level-1
//! key generation and decapsulation. Run it on an idle machine.
//!
//! Inputs of two classes are timed in random order. Welch's t compares the classes, on all samples
//! and on those below several percentiles. A |t| above 4.5 is evidence of a leak.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use velo_assurance::Replay;
use velo_kem::{Backend, BikeL1, Ciphertext, Layout, SecretKey};

const LEAK_THRESHOLD: f64 = 4.5;
/// The inputs of each class. The fixed class has as many copies, so both use the cache alike.
const POOL: usize = 256;

/// A long secret key and a ciphertext, or a seed and nothing.
type Input = (Vec<u8>, Vec<u8>);

/// SplitMix64, which is enough to pick inputs.
struct Generator(u64);

impl Generator {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn seed(&mut self) -> [u8; 64] {
        std::array::from_fn(|_| self.next() as u8)
    }

    fn valid_input(&mut self, key_seed: &[u8; 64]) -> Input {
        let key = SecretKey::<BikeL1>::from_seed(key_seed);
        let (ciphertext, _) = key.public_key().encapsulate_with_rng(&mut Replay(&self.seed()));
        (key.to_bytes(Layout::Long).unwrap().to_vec(), ciphertext.as_bytes().to_vec())
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let samples = arguments.next().map_or(Ok(1_000_000), |count| count.parse::<usize>());
    let backend =
        arguments.next().map_or(Ok(Backend::selected()), |name| Backend::from_name(&name));
    let (Ok(samples @ 1000..), Ok(backend)) = (samples, backend) else {
        eprintln!(
            "usage: timing [SAMPLES [BACKEND]], with 1000 samples or more and a back end of this CPU"
        );
        return ExitCode::from(2);
    };
    backend.select();

    let mut generator = Generator(1);
    let fixed_seed = generator.seed();
    let (mut seeds, mut keys, mut ciphertexts) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..POOL {
        let random_seed = generator.seed();
        seeds.push([fixed_seed, random_seed].map(|seed| (seed.to_vec(), Vec::new())));
        keys.push([generator.valid_input(&fixed_seed), generator.valid_input(&random_seed)]);
        let [valid, mut invalid] = [(); 2].map(|()| generator.valid_input(&fixed_seed));
        invalid.1[..200].fill_with(|| generator.next() as u8);
        ciphertexts.push([valid, invalid]);
    }

    println!(
        "Back end {backend}, {samples} samples a test.\n\n| Test | Largest t | Verdict |\n|---|---|---|"
    );
    let mut as_expected = true;
    for (name, pool, planted) in [
        ("fixed against random seed", &seeds, false),
        ("fixed against random key", &keys, false),
        ("valid against invalid ciphertext", &ciphertexts, false),
        ("control: a planted early-exit comparison, a tenth of the samples", &keys, true),
    ] {
        let t = largest_t(measure(
            pool,
            if planted { samples / 10 } else { samples },
            planted,
            &mut generator,
        ));
        let leaks = t > LEAK_THRESHOLD;
        println!("| {name} | {t:.2} | {} |", if leaks { "leak" } else { "no leak seen" });
        as_expected &= leaks == planted;
    }
    if as_expected { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The nanoseconds to parse and decapsulate, and the class, of each sample. Parsing a seed generates its key.
fn measure(
    pool: &[[Input; 2]],
    samples: usize,
    planted: bool,
    generator: &mut Generator,
) -> Vec<(u64, usize)> {
    let (mut key, mut ciphertext) = pool[0][0].clone();
    let sample = |_| {
        let choice = generator.next() as usize;
        let (class, pair) = (choice % 2, &pool[choice / 2 % POOL]);
        // Both classes run from the same addresses.
        key.copy_from_slice(&pair[class].0);
        ciphertext.copy_from_slice(&pair[class].1);
        let start = Instant::now();
        let parsed = SecretKey::<BikeL1>::from_bytes(black_box(&key)).unwrap();
        if !ciphertext.is_empty() {
            black_box(parsed.decapsulate(&Ciphertext::from_bytes(black_box(&ciphertext)).unwrap()));
        }
        if planted {
            black_box(key.iter().zip(&pool[0][0].0).all(|(a, b)| black_box(a == b)));
        }
        (start.elapsed().as_nanos() as u64, class)
    };
    (0..samples).map(sample).collect()
}

fn largest_t(mut samples: Vec<(u64, usize)>) -> f64 {
    samples.sort_unstable_by_key(|&(time, _)| time);
    let below = |percent: usize| {
        // Cutting by value keeps ties from being split by class.
        let limit = samples[samples.len() * percent / 100 - 1].0;
        welch_t(&samples[..samples.partition_point(|&(time, _)| time <= limit)]).abs()
    };
    [25, 50, 75, 90, 99, 100].map(below).into_iter().fold(0.0, f64::max)
}

fn welch_t(samples: &[(u64, usize)]) -> f64 {
    let [(mean0, error0), (mean1, error1)] = [0, 1].map(|wanted| {
        let times = || {
            samples.iter().filter(move |&&(_, class)| class == wanted).map(|&(time, _)| time as f64)
        };
        let count = times().count() as f64;
        let mean = times().sum::<f64>() / count;
        (mean, times().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
    });
    (mean0 - mean1) / (error0 + error1).sqrt()
}
