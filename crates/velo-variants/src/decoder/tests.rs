//! The decoders against the lab's, which shares no code with them, and against the peers' tables.

use sha2::{Digest, Sha256};
use velo_cpu::{Backend, Block, Scratch};
use velo_kem::kernels::bike::ErrorVector;
use velo_kem::kernels::bike::{BlackGrayFlip, ParityCheck};
use velo_kem::{BikeL1, BikeL3, BikeL5, ParameterSet};
use velo_lab::{Settings, Simulator};
use velo_model::kem::{shake_words, uniform};
use velo_model::ring::Polynomial;
use velo_ring::Ring;

use super::*;
use crate::tuning::Tuned;
use crate::{Family, Round2, Round4, Security, Submission, Tuning};

/// The estimate's two halves, and the weight of the syndrome that it leaves.
pub(super) fn decode(
    plan: &PlannedDecoder,
    r: usize,
    backend: Backend,
    key: &[Vec<u32>; 2],
    [error, noise]: [&[u32]; 2],
) -> ([Polynomial; 2], u64) {
    let element = |ones: &mut dyn Iterator<Item = u32>| {
        Polynomial::from_support(r, &ones.map(|one| one as usize).collect::<Vec<_>>())
    };
    let h = key.each_ref().map(|support| element(&mut support.iter().copied()));
    let e = [0, 1].map(|half| {
        element(&mut error.iter().filter(|&&p| p / r as u32 == half).map(|p| p % r as u32))
    });
    let noise = element(&mut noise.iter().copied());
    let syndrome = h[0].mul(&e[0]).add(&h[1].mul(&e[1])).add(&noise).to_words();

    let (ring, [h0, h1]) = (Ring::new(r, backend), h.map(|half| half.to_words()));
    let key = ParityCheck { supports: [&key[0], &key[1]], halves: [&h0, &h1] };
    let mut memory = vec![Block::ZERO; ErrorVector::blocks(r) + blocks(r, key.supports[0].len())];
    // A decoder may not count on what its scratch holds.
    Scratch::new(&mut memory).take_rest().fill(0x5a5a_a5a5_0ff0_c33c);
    let mut scratch = Scratch::new(&mut memory);
    let mut error = ErrorVector::zero(ring, &mut scratch);
    error.halves()[1].copy_from_slice(&syndrome);
    let weight = DecoderState::decode(ring, &mut error, key, scratch, |decoding| {
        plan.decode(decoding);
        decoding.syndrome_weight()
    });
    (error.halves().map(|half| Polynomial::from_words(r, half)), weight)
}

/// Compares on the lab's errors and on heavier ones, until a tenth more has made decoding fail.
pub(super) fn equals_the_lab(plan: &PlannedDecoder, code: Code, mut settings: Settings) {
    (settings.r, settings.noise) = (code.r as u32, code.noise as u32);
    let mut lab = Simulator::new(&settings.point().unwrap(), Backend::selected());
    let (backends, mut outcomes) = (velo_vectors::backends(), [0; 2]);
    for trial in 0.. {
        settings.t = (code.t * (100 + 3 * trial) / 100) as u32;
        let instance = Simulator::new(&settings.point().unwrap(), Backend::selected())
            .instance(1, trial as u64);
        let trace = lab.trace(&instance).unwrap();
        outcomes[usize::from(trace.outcome.succeeded())] += 1;
        for &backend in &backends {
            let ([e0, e1], weight) =
                decode(plan, code.r, backend, &instance.key, [&instance.error, &instance.noise]);
            let estimate =
                e0.support().into_iter().chain(e1.support().into_iter().map(|i| code.r + i));
            assert!(
                estimate.map(|i| i as u32).eq(trace.estimate.iter().copied()),
                "{settings:?} on {backend}"
            );
            assert_eq!(weight, u64::from(trace.outcome.syndrome_weight));
        }
        if outcomes[0] == 3 {
            break;
        }
    }
    assert!(outcomes[1] > 0, "{settings:?} never succeeded");
}

fn lab_settings(code: Code, decoder: &str, threshold: &str) -> Settings {
    let mut settings =
        Settings::new(code.r as u32, code.d as u32, code.t as u32, decoder.parse().unwrap());
    settings.threshold = threshold.parse().unwrap();
    settings
}

fn round_4(level: &str) -> Tuned {
    match level {
        "1" => Round4::of::<BikeL1>().tuned,
        "3" => Round4::of::<BikeL3>().tuned,
        _ => Round4::of::<BikeL5>().tuned,
    }
}

#[test]
fn each_decoder_equals_the_labs() {
    for &decoder in Decoder::ALL {
        for (level, r, iterations) in [
            ("1", None, None),
            ("1", Some(10163), Some(8)),
            ("1", Some(11261), Some(3)),
            ("3", None, None),
            ("5", None, None),
        ] {
            let is_shade = !matches!(decoder, Decoder::BackflipPlus | Decoder::BikeFlip);
            if is_shade && level != "1" && decoder != Decoder::Bgf
                || !is_shade && iterations == Some(3)
            {
                continue;
            }
            let mut tuning = Tuning::new().decoder(decoder);
            tuning = r.map_or(tuning, |r| tuning.r(r));
            tuning = iterations.map_or(tuning, |iterations| tuning.iterations(iterations));
            let tuned = round_4(level).with(tuning).unwrap();
            let is_refitted = decoder == Decoder::BikeFlip && r.is_some();
            let mut settings = lab_settings(
                tuned.code,
                decoder.name(),
                if is_refitted { "refit" } else { "standard" },
            );
            settings.iterations = iterations;
            equals_the_lab(&tuned.plan, tuned.code, settings);
        }
    }
}

#[test]
fn the_decoders_of_round_2_equal_the_labs() {
    let Round2 { tuned, .. } = Round2::new(Security::Cca, 1).unwrap();
    equals_the_lab(&tuned.plan, tuned.code, lab_settings(tuned.code, "bgf", "no-minimum"));
    for family in [Family::Bike1, Family::Bike3] {
        let Submission { plan, code, .. } = Submission::new(family, Security::Cpa, 1).unwrap();
        let mut settings = lab_settings(code, "bg", "no-minimum");
        settings.iterations = Some(10);
        equals_the_lab(&plan, code, settings);
        let Submission { plan, code, .. } = Submission::new(family, Security::Cca, 1).unwrap();
        equals_the_lab(&plan, code, lab_settings(code, "backflip", "model-2019"));
    }
}

#[test]
fn the_table_of_backflip_is_its_rule() {
    let code = round_4("1").code;
    let table =
        planning::backflip(code, Limit { iterations: 1, noise: 0, stops_early: false }).table;
    for tau in [1, 2, 3, 11, 25, 70, 133, 134] {
        for weight in 0..=code.r as u64 {
            let row = table.partition_point(|&(from, _)| from <= backflip::situation(tau, weight));
            assert_eq!(
                table[row - 1].1,
                planning::backflip_threshold(code, tau, weight),
                "{tau} {weight}"
            );
        }
    }
}

/// The lab's standard rule has the minimum M, which the reference lacks.
#[test]
fn bike_flip_on_a_light_syndrome_is_the_labs_with_no_minimum() {
    let Tuned { code, plan, .. } =
        round_4("1").with(Tuning::new().decoder(Decoder::BikeFlip)).unwrap();
    let published::Line { slope, intercept } = published::Line::bike_flip(71).unwrap();
    let mut differences = 0;
    for trial in 0..8 {
        let traces = ["standard", &format!("affine:{slope},{intercept},0")].map(|threshold| {
            let mut settings = lab_settings(Code { t: 60, ..code }, "bike-flip", threshold);
            settings.iterations = Some(1);
            let mut lab = Simulator::new(&settings.point().unwrap(), Backend::selected());
            let instance = lab.instance(1, trial);
            (lab.trace(&instance).unwrap().estimate, instance)
        });
        let [(standard, _), (reference, instance)] = traces;
        let once = super::plan(Decoder::BikeFlip, 1, code, BlackGrayFlip::published(71).0);
        let run =
            |plan| decode(plan, code.r, Backend::selected(), &instance.key, [&instance.error, &[]]);
        let [e0, e1] = run(&once).0.map(|half| half.support());
        let estimate = e0.into_iter().chain(e1.into_iter().map(|i| code.r + i));
        assert!(estimate.map(|i| i as u32).eq(reference.iter().copied()));
        assert_eq!(run(&plan).1, 0);
        differences += usize::from(standard != reference);
    }
    assert!(differences > 0);
}

#[test]
fn version_5_2_keeps_its_own_decoder_when_it_is_tuned() {
    let scheme = Round4::of::<velo_kem::BikeV52L1>();
    let tuned = scheme.with(Tuning::new().r(10163).iterations(8)).unwrap().tuned;
    for (tuned, threshold, iterations) in
        [(scheme.tuned, "standard", None), (tuned, "refit", Some(8))]
    {
        let mut settings = lab_settings(tuned.code, "bike-flip", threshold);
        settings.iterations = iterations;
        equals_the_lab(&tuned.plan, tuned.code, settings);
    }
}

#[test]
fn another_r_or_count_of_iterations_brings_in_the_specified_decoder() {
    let default = BikeL1::DEFAULT_DECODER.name();
    for (tuning, decoder) in [
        (Tuning::new(), default),
        (Tuning::new().r(BikeL1::R), default),
        (Tuning::new().r(11261), "bgf"),
        (Tuning::new().iterations(5), "bgf"),
    ] {
        let tuned = round_4("1").with(tuning).unwrap();
        assert_eq!(tuned.decoder_name, decoder);
        equals_the_lab(&tuned.plan, tuned.code, lab_settings(tuned.code, decoder, "standard"));
    }
}

#[test]
fn every_row_of_the_peers_decoder_table() {
    let Some(rows) = velo_vectors::table("vectors/kat/decoder.tsv") else { return };
    assert_eq!(rows.len(), 84);
    for row in rows {
        let file = row.text("file");
        let Tuned { code: Code { r, d, .. }, plan, .. } =
            match file.trim_end_matches(".rsp").split('-').collect::<Vec<_>>()[..] {
                ["bike", level, ..] => {
                    round_4(&level[1..]).with(Tuning::new().decoder(Decoder::Bgf)).unwrap()
                }
                [.., security, level] => {
                    let security = if security == "cpa" { Security::Cpa } else { Security::Cca };
                    Round2::new(security, level[1..].parse().unwrap()).unwrap().tuned
                }
                _ => unreachable!(),
            };
        let secret =
            velo_vectors::known_answers(&format!("vectors/kat/{file}")).unwrap()[0].bytes("sk");
        let key = [0, d].map(|start| {
            secret.as_chunks().0[start..][..d]
                .iter()
                .map(|&word| u32::from_le_bytes(word))
                .collect()
        });
        let error =
            uniform(row.parse("weight"), 2 * r, &mut shake_words(&[row.parse("seed_byte"); 32]));
        let error: Vec<_> = error.into_iter().map(|position| position as u32).collect();
        for backend in velo_vectors::backends() {
            let ([e0, e1], weight) = decode(&plan, r, backend, &key, [&error, &[]]);
            let digest = Sha256::digest([e0.to_bytes(), e1.to_bytes()].concat());
            assert_eq!(
                (e0.weight() + e1.weight(), weight, digest.to_vec()),
                (
                    row.parse("estimate_weight"),
                    row.parse("final_syndrome_weight"),
                    row.bytes("sha256_estimate")
                ),
                "{row:?} on {backend}"
            );
        }
    }
}
