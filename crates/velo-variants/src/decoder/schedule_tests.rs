//! One schedule gives the same estimate in constant time, in the lab and in the slow model.

use velo_kem::kernels::bike::Scheduled;
use velo_kem::{BikeL1, BikeL3, BikeL5};
use velo_lab::{Backend, Settings, Simulator};
use velo_model::kem::shake_words;
use velo_ring::schedule::Pass;

use super::tests::{decode, equals_the_lab};
use super::*;
use crate::{DecoderSchedule, Kem, Round4, Tuning};

const SAMPLE: &str = include_str!("../../../velo-ring/tests/data/v1.schedule");

fn settings(schedule: DecoderSchedule, t: u32) -> Settings {
    let mut settings = Settings::new(schedule.r(), schedule.d(), t, velo_lab::Decoder::Schedule);
    settings.schedule = Some(schedule);
    settings
}

/// Compares all three after each number of passes, and says whether the word was decoded.
fn all_agree(schedule: DecoderSchedule, t: u32, trial: u64) -> bool {
    let (r, mut settings) = (schedule.r() as usize, settings(schedule, t));
    settings.iterations = Some(schedule.passes() + 1);
    let point = settings.point().unwrap();
    let instance = Simulator::new(&point, Backend::selected()).instance(1, trial);
    let trace = Simulator::new(&point, Backend::selected()).confirm(&instance).unwrap();
    let first = Simulator::new(&point, Backend::selected()).instance(2, trial);
    for backend in velo_vectors::backends() {
        // Nothing may be left of the decoding before.
        let mut lab = Simulator::new(&point, backend);
        lab.decode(&first).unwrap();
        assert_eq!(lab.trace(&instance).unwrap(), trace, "{schedule:?} on {backend}");
        let mut expected = vec![0; 2 * r];
        for passes in 1..=point.iterations() {
            let flips = trace.steps.get(passes as usize - 1).map_or(&[][..], |step| &step.flipped);
            flips.iter().for_each(|&position| expected[position as usize] ^= 1);
            let plan: PlannedDecoder = Arc::new(Scheduled { schedule, passes });
            let ([e0, e1], _) = decode(&plan, r, backend, &instance.key, [&instance.error, &[]]);
            assert!([e0.0, e1.0].concat() == expected, "{passes} of {schedule:?} on {backend}");
        }
    }
    trace.outcome.succeeded()
}

#[test]
fn random_schedules_agree_pass_by_pass() {
    let mut words = shake_words(&[7; 32]);
    let mut within =
        |low: i32, high: i32| low + (words.next().unwrap() % (high - low + 1) as u32) as i32;
    // The largest three take the chain on AVX-512, and the others the barrel.
    let codes = [
        (67, 1, 2),
        (131, 5, 3),
        (523, 15, 18),
        (1019, 255, 2),
        (2053, 129, 9),
        (4621, 45, 60),
        (5147, 71, 50),
        (5147, 255, 2),
    ];
    for trial in 0..42 {
        let (r, d, t) = codes[trial % codes.len()];
        let passes = [(); 4].map(|()| {
            let mut values = [
                within(3 * d, 5 * d),
                within(-40, 200),
                within(0, 5 * d),
                within(-6, 6),
                within(0, 8),
            ];
            // Now and then a constant is at one of its limits, where a sum could overflow.
            if let Some(value) = values.get_mut(within(0, 14) as usize) {
                *value = [i32::MIN, i32::MAX][within(0, 1) as usize];
            }
            Pass::nearest(values)
        });
        all_agree(DecoderSchedule::new(r, d as u8, &passes), t, trial as u64);
    }
}

/// At this size the lab's offsets need 32 bits.
#[test]
fn a_schedule_agrees_at_level_5() {
    let text = "velo-schedule 1; r 40973; d 137; passes 2; pass 700 0 0 0 0; pass 640 0 0 -4 6";
    all_agree(text.parse().unwrap(), 264, 0);
}

/// The first pass decodes, and the second would put every position into the estimate.
#[test]
fn a_zero_syndrome_ends_the_decoding() {
    let text = "velo-schedule 1; r 5147; d 71; passes 2; pass 480 0 0 0 0; pass 0 0 0 0 0";
    assert!(all_agree(text.parse().unwrap(), 3, 0));
}

#[test]
fn the_sample_agrees_at_level_1() {
    let schedule = SAMPLE.parse().unwrap();
    assert!(all_agree(schedule, 134, 0) && !all_agree(schedule, 220, 0));
    let scheme = Round4::of::<BikeL1>().with(Tuning::new().schedule(schedule)).unwrap();
    equals_the_lab(&scheme.tuned.plan, scheme.tuned.code, settings(schedule, 134));
}

#[test]
fn a_scheme_runs_a_schedule_for_its_own_code_only() {
    let (standard, tuning) =
        (Round4::of::<BikeL1>(), Tuning::new().schedule(SAMPLE.parse().unwrap()));
    let keys = standard.generate_from_seed(&[1; 64]).unwrap();
    let (ciphertext, sent) = standard.encapsulate_with_seed(&keys.public, &[2; 32]).unwrap();
    let received = |tuning| standard.with(tuning).unwrap().decapsulate(&keys.secret, &ciphertext);
    assert!(received(tuning).unwrap() == sent && received(tuning.iterations(1)).unwrap() != sent);
    for refused in [Round4::of::<BikeL3>().with(tuning), standard.with(tuning.r(11261))] {
        assert!(refused.unwrap_err().to_string().contains("is for r = 12323 and d = 71"));
    }
}

#[test]
fn recall_is_the_labs_at_each_level() {
    let tuning = Tuning::new().decoder("Recall".parse().unwrap());
    let levels = [Round4::of::<BikeL1>(), Round4::of::<BikeL3>(), Round4::of::<BikeL5>()];
    for (level, scheme) in [1, 3, 5].into_iter().zip(levels) {
        let settings = Settings::level(level, velo_lab::Decoder::Recall).unwrap();
        let Round4 { tuned, .. } = scheme.with(tuning).unwrap();
        equals_the_lab(&tuned.plan, tuned.code, settings);
    }
    let refused = Round4::of::<BikeL1>().with(tuning.r(11261));
    assert!(refused.unwrap_err().to_string().contains("recall exists only for"));
}
