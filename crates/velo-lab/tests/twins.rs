//! Every decoder equals its slow twin step for step, on every back end.
//!
//! The twins are given the papers' constants here, so the lab's defaults are checked too.

use velo_lab::{Instance, Settings, Simulator, Trace};
use velo_model::lab::Decoder::{
    Backflip, BfMax, BikeFlip, BlackGray, MinSum, OneRound, PickyFix, Simple, StepByStep,
    WithLookup,
};
use velo_model::lab::Threshold::{
    Arpin, Ceiling, Fixed, Floor, FloorPlusTwo, Max, Model2019, Model2021, Multiple, Oracle,
};
use velo_model::lab::{self as model, Pick};

const LEVEL_1: model::Threshold = Floor(0.0069722, 13.530, 36);
/// For decoders without a threshold. The twin would panic if it asked this for one.
const NO_RULE: model::Threshold = Fixed(Vec::new());

fn settings((r, d, t): (u32, u32, u32), decoder: &str, threshold: &str) -> Settings {
    let mut settings = Settings::new(r, d, t, decoder.parse().unwrap());
    settings.threshold = threshold.parse().unwrap();
    settings
}

fn black_gray(steps: (usize, usize), masked: usize) -> model::Decoder {
    BlackGray { steps, delta: 3, masked }
}

fn widen(list: &[u32]) -> Vec<usize> {
    list.iter().map(|&value| value as usize).collect()
}

fn problem(r: u32, instance: &Instance) -> model::Problem {
    let Instance { key, error, noise, coins, .. } = instance;
    model::Problem {
        r: r as usize,
        key: key.each_ref().map(|half| widen(half)),
        error: widen(error),
        noise: widen(noise),
        coins: *coins,
    }
}

fn steps(trace: &Trace) -> (Vec<model::Step>, usize) {
    let steps = trace.steps.iter().map(|step| model::Step {
        iteration: step.iteration as usize,
        name: step.name,
        threshold: step.threshold.map(|threshold| threshold as usize),
        flipped: widen(&step.flipped),
        syndrome_weight: step.syndrome_weight as usize,
        error_weight: step.error_weight as usize,
    });
    (steps.collect(), trace.outcome.iterations as usize)
}

/// Returns the number of failed decodings.
fn compare(
    settings: &Settings,
    decoder: &model::Decoder,
    threshold: &model::Threshold,
    trials: u64,
) -> u64 {
    let point = settings.point().unwrap();
    let mut simulators: Vec<_> = velo_vectors::backends()
        .into_iter()
        .map(|backend| (backend, Simulator::new(&point, backend)))
        .collect();
    let mut failures = 0;
    for trial in 0..trials {
        let instance = simulators[0].1.instance(7, trial);
        let expected = model::decode(
            &problem(point.r(), &instance),
            decoder,
            threshold,
            point.iterations() as usize,
        );
        for (backend, simulator) in &mut simulators {
            assert_eq!(
                steps(&simulator.trace(&instance).unwrap()),
                expected,
                "{point}, trial {trial}, {backend}"
            );
        }
        failures += u64::from(expected.0.last().is_none_or(|step| step.error_weight > 0));
    }
    failures
}

#[test]
fn level_1_decoders_with_their_published_constants() {
    let flip_line = Ceiling(0.006254868353074983, 11.101432337243956, 36);
    for (r, name, rule, decoder, threshold) in [
        (9547, "b", "standard", black_gray((2, 2), 37), LEVEL_1),
        (9547, "bg", "standard", black_gray((3, 3), 37), LEVEL_1),
        (9547, "bgb", "standard", black_gray((3, 2), 37), LEVEL_1),
        (9661, "bgf", "standard", black_gray((3, 1), 37), LEVEL_1),
        (12323, "bgf", "standard", black_gray((3, 1), 37), LEVEL_1),
        (9803, "bgf", "no-minimum", black_gray((3, 1), 37), Floor(0.0069721, 13.530, 0)),
        (9901, "simple", "standard", Simple, LEVEL_1),
        (9901, "simple", "oracle", Simple, Oracle),
        (9901, "step-by-step", "standard", StepByStep(Pick::Index), LEVEL_1),
        (
            10163,
            "one-round",
            "standard",
            OneRound { buckets: 10, handover: 3000, test: 36 },
            Ceiling(0.0069721, 13.530, 0),
        ),
        (9547, "backflip", "standard", Backflip(0.45, 1.1), Model2021),
        (9901, "backflip", "multi", Backflip(0.45, 1.1), Multiple),
        (9547, "backflip-plus", "standard", Backflip(0.45, 1.1), Model2019),
        (9803, "pickyfix", "standard", PickyFix { fixed: 55, undo: 36 }, LEVEL_1),
        (12323, "bike-flip", "standard", BikeFlip(3), flip_line),
    ] {
        compare(&settings((r, 71, 134), name, rule), &decoder, &threshold, 4);
    }
}

#[test]
fn other_published_parameter_sets() {
    let (level_3, level_5) = ((19853, 103, 199), (32749, 137, 264));
    for (code, name, decoder, threshold) in [
        (level_3, "bgf", black_gray((3, 1), 53), Floor(0.005265, 15.2588, 52)),
        (level_5, "bgf", black_gray((3, 1), 70), Floor(0.00402312, 17.8785, 69)),
        (level_3, "pickyfix", PickyFix { fixed: 65, undo: 52 }, Floor(0.005265, 15.2588, 52)),
        (level_5, "pickyfix", PickyFix { fixed: 100, undo: 69 }, Floor(0.00402312, 17.8785, 69)),
        ((4801, 45, 84), "bf-max", BfMax, NO_RULE),
        ((4801, 45, 84), "min-sum", MinSum, NO_RULE),
        (level_3, "backflip", Backflip(0.36, 1.41), Model2021),
        (level_5, "backflip-plus", Backflip(0.45, 1.0), Model2019),
        (
            level_3,
            "one-round",
            OneRound { buckets: 8, handover: 7000, test: 52 },
            Ceiling(0.0052936, 15.932, 0),
        ),
        (
            level_5,
            "one-round",
            OneRound { buckets: 10, handover: 12000, test: 69 },
            Ceiling(0.0043536, 17.489, 0),
        ),
        (
            (24659, 103, 199),
            "bike-flip",
            BikeFlip(5),
            Ceiling(0.004533882596007288, 13.282669604666431, 52),
        ),
        (
            (40973, 137, 264),
            "bike-flip",
            BikeFlip(6),
            Ceiling(0.0036083738659016262, 15.430866686308178, 69),
        ),
        ((4801, 45, 84), "qcbits", Simple, Fixed(vec![29, 27, 25, 24, 23, 23])),
        (level_5, "qcbits", Simple, FloorPlusTwo(0.0043536, 17.489)),
    ] {
        compare(&settings(code, name, "standard"), &decoder, &threshold, 1);
    }
}

#[test]
fn the_noisy_syndrome_of_bike_3() {
    for (level, name, decoder, threshold) in [
        (1, "bg", black_gray((3, 3), 35), Floor(0.0060515, 13.209, 34)),
        (3, "bg", black_gray((3, 3), 51), Floor(0.0046692, 15.561, 50)),
        (5, "bg", black_gray((3, 3), 68), Floor(0.0038459, 17.061, 67)),
        (1, "backflip", Backflip(0.46, 1.16), Model2021),
        (
            1,
            "one-round",
            OneRound { buckets: 10, handover: 3000, test: 34 },
            Ceiling(0.0060515, 13.209, 0),
        ),
    ] {
        let failures = compare(
            &Settings::bike3(level, name.parse().unwrap()).unwrap(),
            &decoder,
            &threshold,
            1,
        );
        assert_eq!(failures, 0, "{name} at level {level}");
    }
}

#[test]
fn every_decoder_and_rule_on_a_small_code_where_some_trials_fail() {
    let decoders = [
        ("simple", Simple),
        ("step-by-step", StepByStep(Pick::Index)),
        ("step-by-step:uniform", StepByStep(Pick::Uniform)),
        ("step-by-step:check", StepByStep(Pick::Check)),
        ("step-by-step:two-checks", StepByStep(Pick::TwoChecks)),
        ("one-round", OneRound { buckets: 10, handover: 132, test: 8 }),
        ("b", black_gray((2, 2), 9)),
        ("bg", black_gray((3, 3), 9)),
        ("bgb", black_gray((3, 2), 9)),
        ("bgf", black_gray((3, 1), 9)),
        ("backflip", Backflip(0.45, 1.1)),
    ];
    for (name, decoder) in &decoders {
        let line = if *name == "one-round" { Ceiling } else { Floor };
        let rules = [
            ("affine:0.02,7.5", line(0.02, 7.5, 8)),
            ("fixed:12,11,10,9", Fixed(vec![12, 11, 10, 9])),
            ("max:1", Max(1)),
            ("model", Model2021),
            ("model-2019", Model2019),
            ("model-a22", Arpin),
            ("oracle", Oracle),
            ("multi", Multiple),
        ];
        let (mut failures, trials) = (0, 6);
        for (index, (rule, threshold)) in (0..).zip(&rules) {
            let mut settings = settings((443, 15, 14 + index % 3 * 3), name, rule);
            settings.iterations = Some(6);
            settings.noise = index % 2 * 3;
            failures += compare(&settings, decoder, threshold, trials);
        }
        assert!(
            (1..trials * rules.len() as u64).contains(&failures),
            "{name} failed {failures} times"
        );
    }
}

#[test]
fn the_baselines_on_small_codes_where_some_trials_fail() {
    let codes =
        [(443, 15u32, 14u32), (443, 15, 26), (256, 9, 13), (65, 5, 6), (131, 65, 2), (3, 1, 1)];
    for name in ["bf-max", "pickyfix", "min-sum"] {
        let (mut failures, trials) = (0, 8);
        for (index, code @ (_, d, t)) in (0..).zip(codes) {
            let majority = d.div_ceil(2) as usize;
            let (decoder, rule, threshold) = match name {
                "bf-max" => (BfMax, "standard", NO_RULE),
                "min-sum" => (MinSum, "standard", NO_RULE),
                _ => (
                    PickyFix { fixed: (3 * t as usize).div_ceil(8), undo: majority },
                    "max:1",
                    Max(1),
                ),
            };
            let mut settings = settings(code, name, rule);
            settings.noise = index % 2 * 2;
            failures += compare(&settings, &decoder, &threshold, trials);
        }
        assert!((1..trials * codes.len() as u64).contains(&failures), "{name}: {failures}");
    }
    // Sums of messages that are clamped.
    let mut heavy = settings((1201, 215, 1), "min-sum", "standard");
    heavy.iterations = Some(2);
    compare(&heavy, &MinSum, &NO_RULE, 1);
}

#[test]
fn the_look_up_mends_some_failures_of_each_decoder() {
    let line = Floor(0.02, 7.5, 8);
    for (name, rule, decoder, threshold) in [
        ("bgf", "affine:0.02,7.5", black_gray((3, 1), 9), &line),
        ("backflip", "affine:0.02,7.5", Backflip(0.45, 1.1), &line),
        ("pickyfix", "affine:0.02,7.5", PickyFix { fixed: 7, undo: 8 }, &line),
        ("bf-max", "standard", BfMax, &NO_RULE),
        ("min-sum", "standard", MinSum, &NO_RULE),
    ] {
        // With an even r, the ones of a square can cancel, and two members can share a syndrome.
        for r in [587, 600] {
            let mut settings = settings((r, 15, 18), name, rule);
            (settings.errors, settings.iterations) = ("near-n:14".parse().unwrap(), Some(12));
            let without = compare(&settings, &decoder, threshold, 12);
            settings.lookup = true;
            let with = compare(&settings, &WithLookup(Box::new(decoder.clone())), threshold, 12);
            assert!(with < without, "{name} at r = {r}: {with} and {without}");
        }
    }
}

#[test]
fn sizes_at_the_edges_of_bytes_vectors_and_counters() {
    let tiny = (3..20).map(|r| (r, 1 + (r - 2) / 4 * 2, r / 2));
    let edges = [255, 256, 257, 511, 512, 513, 1023, 1024, 1025, 1031, 2552, 2553, 2560, 5119]
        .map(|r| (r, 9, r / 100));
    let heavy = [
        (1201, 63, 3),
        (1201, 65, 3),
        (2003, 129, 4),
        (3001, 257, 3),
        (2053, 1023, 1),
        (101, 5, 202),
    ];
    let long = [(32_500, 7, 40), (32_768, 7, 40), (velo_lab::MAX_R, 5, 30)];
    for code @ (r, d, _) in tiny.chain(edges).chain(heavy).chain(long) {
        let majority = d.div_ceil(2) as usize;
        // Extreme thresholds flip nearly everything, which is too slow to model for a long code.
        let first_thresholds =
            if r < 2100 { vec![1, majority, d as usize] } else { vec![d as usize - 1] };
        for first in first_thresholds {
            let mut settings = settings(code, "bg", &format!("fixed:{first},{majority}"));
            (settings.iterations, settings.gray_margin, settings.masked_threshold) =
                (Some(2), Some(2), Some(majority as u32));
            let decoder = BlackGray { steps: (3, 3), delta: 2, masked: majority };
            compare(&settings, &decoder, &Fixed(vec![first, majority]), 2);
        }
    }
}

#[test]
fn sparse_syndromes_of_weak_keys_where_folding_finds_many_suspects() {
    for (keys, errors, t) in [
        ("run:45", "uniform", 2),
        ("type3:40", "uniform", 5),
        ("uniform", "near-n:71", 73),
        ("uniform", "near-c:140", 140),
    ] {
        let mut settings = settings((9803, 71, t), "bgf", "standard");
        (settings.keys, settings.errors) = (keys.parse().unwrap(), errors.parse().unwrap());
        compare(&settings, &black_gray((3, 1), 37), &LEVEL_1, 3);
    }
}

/// The binomial model breaks down on dense errors, and both sides must break down alike.
#[test]
fn dense_and_degenerate_points_agree_too() {
    let mut disagreements = Vec::new();
    let rules = ["model", "model-2019", "model-a22", "oracle", "multi", "refit", "affine:0.5,1e12"];
    let codes = [(5, 3), (13, 3), (13, 11), (37, 9), (101, 31), (461, 15), (331, 257)];
    for ((r, d), rule) in codes.into_iter().flat_map(|code| rules.map(|rule| (code, rule))) {
        for t in [1, 2, 5, r / 8 + 1, r / 2, r, 2 * r - 1, 2 * r] {
            for decoder in ["bgf", "backflip", "bike-flip"] {
                let mut settings = settings((r, d, t), decoder, rule);
                settings.iterations = Some(4);
                let Ok(point) = settings.point() else {
                    assert!(rule == "refit" || decoder == "bike-flip");
                    continue;
                };
                let mut simulator = Simulator::new(&point, velo_lab::Backend::selected());
                for trial in 0..3 {
                    let instance = simulator.instance(0, trial);
                    if let Err(error) = simulator.confirm(&instance) {
                        disagreements.push(format!("{point}, trial {trial}: {error}"));
                    }
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}

#[test]
fn all_the_counters_at_once_are_the_numbers_of_unsatisfied_checks() {
    use velo_lab::{Backend, Decoder, Threshold, front::Steps};
    for backend in Backend::available() {
        // The last code has counters over 255.
        for (r, d, t) in [(3, 1, 1), (256, 9, 7), (523, 15, 22), (1031, 701, 3)] {
            let mut settings = Settings::new(r, d, t, Decoder::Simple);
            settings.threshold = Threshold::Max(0);
            let point = settings.point().unwrap();
            let instance = Simulator::new(&point, backend).instance(1, 0);
            let checks = |position: u32| {
                let ones = instance.key[(position / r) as usize].iter();
                ones.map(move |one| ((position + one) % r) as usize)
            };
            let mut syndrome = vec![0; r as usize];
            instance.error.iter().flat_map(|&at| checks(at)).for_each(|check| syndrome[check] ^= 1);
            let slow = (0..2 * r).map(|at| checks(at).map(|check| syndrome[check]).sum::<u16>());

            let mut steps = Steps::new(&point, backend);
            steps.start(&instance, false).unwrap();
            assert_eq!(steps.counters(), Vec::from_iter(slow), "r = {r}, {}", backend.name());
        }
    }
}
