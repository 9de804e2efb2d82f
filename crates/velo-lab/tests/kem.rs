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
