//! Prints `crates/velo-kem/tests/data/hard.tsv`: exchanges with weak keys, on which each plausible
//! mistake in the decoder changes the shared secret.

use velo_model::bgf::Mistake::{self, *};
use velo_model::kem::{Parameters, SecretKey};

/// The run of ones at which about half of all decodings fail, at each level.
const RUNS: [(u8, usize); 3] = [(1, 34), (3, 49), (5, 61)];

fn main() {
    println!("# Made by `cargo run --release -p velo-model --example hard_cases`.");
    println!(
        "# Every byte of the key's seed is `seed`, and every byte of the message is its complement."
    );
    println!("level\tseed\trun\taccepted\tss\tcatches");
    for (level, run) in RUNS {
        let parameters = Parameters::level(level);
        let mut uncaught = mistakes();
        for seed in 0..=u8::MAX {
            let key = SecretKey::with_run(parameters, &[seed; 64], run);
            let (ciphertext, _) = parameters.encapsulate(&key.public_key(), &[!seed; 32]);
            let (secret, accepted) = key.decapsulate(&ciphertext, None);
            let is_caught =
                |mistake: &mut Mistake| key.decapsulate(&ciphertext, Some(*mistake)).0 != secret;
            let caught: Vec<_> = uncaught.extract_if(.., is_caught).collect();
            if !caught.is_empty() {
                let secret: String = secret.iter().map(|byte| format!("{byte:02x}")).collect();
                println!("{level}\t{seed}\t{run}\t{accepted}\t{secret}\t{caught:?}");
            }
            if uncaught.is_empty() {
                break;
            }
        }
        assert!(uncaught.is_empty(), "nothing at level {level} catches {uncaught:?}");
    }
}

fn mistakes() -> Vec<Mistake> {
    let mut mistakes = vec![
        Iterations(4),
        Iterations(6),
        GrayMargin(2),
        GrayMargin(4),
        GrayIncludesBlack,
        StaleGrayCounters,
    ];
    for offset in [-1, 1] {
        mistakes.extend([BlackThreshold(offset), GrayThreshold(offset)]);
        mistakes.extend((0..5).map(|iteration| Threshold(iteration, offset)));
    }
    mistakes
}
