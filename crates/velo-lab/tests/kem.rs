//! The lab's BGF is the KEM's, on ciphertexts chosen to tell BGF from decoders that are nearly right.

use velo_kem::{BikeL1, BikeL3, BikeL5, ParameterSet, SecretKey, hazmat};
use velo_lab::{Decoder, Instance, Settings, Simulator};
use velo_model::kem::{fisher_yates, shake_words};
use velo_model::ring::Polynomial;

fn hard_cases_agree<P: ParameterSet>(level: u8, expected_cases: usize) {
    let Some(keys) = velo_vectors::json_lines("vectors/decaps/keys.jsonl") else { return };
    let Some(mut cases) = velo_vectors::json_lines("vectors/decaps/hard.jsonl") else { return };
    cases.retain(|case| case.parse::<u8>("level") == level);
    assert_eq!(cases.len(), expected_cases);

    let point = Settings::level(level, Decoder::Bgf).unwrap().point().unwrap();
    let (r, d) = (point.r() as usize, point.d() as usize);
    for case in cases {
        let secret =
            keys.iter().find(|key| key.text("id") == case.text("key")).unwrap().bytes("sk");
        let ones: Vec<u32> =
            secret.as_chunks().0[..2 * d].iter().map(|&word| u32::from_le_bytes(word)).collect();
        let error = fisher_yates(point.t() as usize, 2 * r, &mut shake_words(&case.bytes("m")));
        let instance = Instance::new(
            [ones[..d].to_vec(), ones[d..].to_vec()],
            error.iter().map(|&position| position as u32).collect(),
        );

        let h0 = Polynomial::from_support(
            r,
            &ones[..d].iter().map(|&one| one as usize).collect::<Vec<_>>(),
        );
        let syndrome =
            h0.mul(&Polynomial::from_bytes(r, &case.bytes("ct")[..r.div_ceil(8)])).to_bytes();
        let mut halves = vec![0; 2 * syndrome.len()];
        hazmat::decode(&SecretKey::<P>::from_bytes(&secret).unwrap(), &syndrome, &mut halves)
            .unwrap();
        let positions = |(block, half)| {
            Polynomial::from_bytes(r, half)
                .support()
                .into_iter()
                .map(move |index| (block * r + index) as u32)
        };
        let estimate: Vec<u32> =
            halves.chunks(syndrome.len()).enumerate().flat_map(positions).collect();

        for backend in velo_vectors::backends() {
            let trace = Simulator::new(&point, backend).trace(&instance).unwrap();
            assert_eq!(trace.estimate, estimate, "{} on {backend}", case.text("id"));
            assert_eq!(trace.outcome.succeeded(), case.parse::<bool>("accepted"));
        }
    }
}

#[test]
fn level_1() {
    hard_cases_agree::<BikeL1>(1, 60);
}

#[test]
fn level_3() {
    hard_cases_agree::<BikeL3>(3, 20);
}

#[test]
fn level_5() {
    hard_cases_agree::<BikeL5>(5, 20);
}

/// Keys and errors that `velo dfr rare` found, at BIKE's own sizes.
fn saved_failures_defeat_the_kem<P: ParameterSet>(level: u8) {
    #[derive(serde::Deserialize)]
    struct Failure {
        level: u8,
        h0: Vec<usize>,
        h1: Vec<usize>,
        error: Vec<usize>,
    }
    let lines = include_str!("data/bgf-failures.jsonl").lines();
    let failures = lines.map(|line| serde_json::from_str::<Failure>(line).unwrap());
    let failures: Vec<_> = failures.filter(|failure| failure.level == level).collect();
    assert!(failures.len() >= 8);

    let settings = Settings::level(level, Decoder::Bgf).unwrap();
    let (r, t) = (settings.r as usize, settings.t as usize);
    for Failure { h0, h1, error, .. } in failures {
        let [h0, h1] = [h0, h1].map(|ones| Polynomial::from_support(r, &ones));
        let key = SecretKey::<P>::from_bytes(&[h0.to_bytes(), h1.to_bytes(), vec![0; 32]].concat());
        let decodes = |error: &[usize]| {
            let [e0, e1] = [0, 1].map(|block| {
                let ones = error.iter().filter(|&&position| position / r == block);
                Polynomial::from_support(r, &ones.map(|position| position % r).collect::<Vec<_>>())
            });
            assert_eq!(e0.support().len() + e1.support().len(), t);
            let syndrome = e0.mul(&h0).add(&e1.mul(&h1)).to_bytes();
            let mut halves = vec![0; 2 * syndrome.len()];
            hazmat::decode(key.as_ref().unwrap(), &syndrome, &mut halves).unwrap();
            halves == [e0.to_bytes(), e1.to_bytes()].concat()
        };
        assert!(!decodes(&error));
        // The key is not at fault: it decodes another error of the same weight.
        assert!(decodes(&error.iter().map(|position| position * 5 % (2 * r)).collect::<Vec<_>>()));
    }
}

#[test]
fn the_constant_time_decoder_fails_at_level_1() {
    saved_failures_defeat_the_kem::<BikeL1>(1);
}

#[test]
fn the_constant_time_decoder_fails_at_level_3() {
    saved_failures_defeat_the_kem::<BikeL3>(3);
}

#[test]
fn the_constant_time_decoder_fails_at_level_5() {
    saved_failures_defeat_the_kem::<BikeL5>(5);
}
