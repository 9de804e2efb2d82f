//! Intervals and fits.

use std::f64::consts::TAU;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use velo_lab::{Curve, Curves, Fit, Method, Rate, Sizing, is_admissible};

fn rate(failures: u64, trials: u64) -> Rate {
    Rate::new(failures, trials).unwrap()
}

/// A curve whose rates follow a function of r, with too many trials for sampling error to matter.
fn curve(sizes: &[u32], log2_dfr: impl Fn(f64) -> f64) -> Curve {
    let point = |&r: &u32| (r, rate((log2_dfr(r.into()) + 60.0).exp2() as u64, 1 << 60));
    Curve::new("", sizes.iter().map(point)).unwrap()
}

#[track_caller]
fn assert_near((a, b): (f64, f64), (expected_a, expected_b): (f64, f64), tolerance: f64) {
    assert!((a - expected_a).abs() <= tolerance && (b - expected_b).abs() <= tolerance, "{a}, {b}");
}

#[test]
fn the_two_point_example_of_vasseurs_thesis() {
    let points = [(10037, rate(66391, 3747161784)), (10253, rate(5, 1445221866))];
    let fit = Fit::new(&Curve::new("", points).unwrap(), Method::TwoPoint).unwrap();
    assert!((fit.log2_dfr(12323) + 146.20).abs() < 0.006);
    assert_near(fit.simple_interval(12323, 0.99).unwrap(), (-172.30, -129.11), 0.006);
    assert_near(fit.posterior_interval(12323, 0.99).unwrap(), (-164.21, -130.31), 0.02);
}

#[test]
fn two_point_intervals_hold_the_estimate_on_either_side_of_the_data() {
    let fit = Fit::new(
        &Curve::new("", [(100, rate(40, 100_000)), (200, rate(900, 1 << 30))]).unwrap(),
        Method::TwoPoint,
    )
    .unwrap();
    for r in [50, 100, 150, 200, 900] {
        let (simple, posterior) =
            (fit.simple_interval(r, 0.95).unwrap(), fit.posterior_interval(r, 0.95).unwrap());
        assert!(
            [simple.0, posterior.0, fit.log2_dfr(r), posterior.1, simple.1].is_sorted(),
            "r = {r}"
        );
    }
}

#[test]
fn clopper_pearson_matches_closed_forms_at_any_count() {
    for trials in [1, 10, 100_000, 7_296_000_000, u64::MAX] {
        let root = |probability: f64| -(probability.ln() / trials as f64).exp_m1();
        let ratios = (
            rate(1, trials).interval(0.95).0 / root(0.975),
            rate(0, trials).interval(0.95).1 / root(0.025),
        );
        assert_near(ratios, (1.0, 1.0), 1e-5);
        assert_near(rate(trials, trials).interval(0.95), (1.0 - root(0.025), 1.0), 1e-6);
    }
    let half_width = 1.959964 * 0.5e-6;
    assert_near(
        rate(500_000_000_000, 1_000_000_000_000).interval(0.95),
        (0.5 - half_width, 0.5 + half_width),
        1e-10,
    );
    assert_eq!(rate(0, 0).interval(0.95), (0.0, 1.0));
    assert!(Rate::new(2, 1).is_err());
}

#[test]
fn best_linear_finds_the_straight_tail() {
    let tail = |r: f64| -5.0 - 0.05 * (r - 9800.0);
    let curve = curve(&[9500, 9600, 9700, 9800, 9900, 10000, 10100], |r| {
        tail(r).min(-1.0 - 0.001 * (r - 9500.0))
    });
    let fit = Fit::new(&curve, Method::BestLinear).unwrap();
    assert!(fit.points()[0].0 >= 9800 && fit.points().len() >= 3);
    assert!((fit.log2_dfr(12323) - tail(12323.0)).abs() < 1e-6);
    assert_eq!(fit.least_r(-128.0), (12260..).find(|&r| is_admissible(r)));
    assert_eq!(fit.warnings(), [""; 0]);
}

#[test]
fn quadratic_recovers_a_parabola() {
    let parabola = |r: f64| -2.0 - 0.01 * (r - 9000.0) - 1e-5 * (r - 9000.0).powi(2);
    let fit =
        Fit::new(&curve(&[9100, 9150, 9400, 9900, 10000], parabola), Method::Quadratic).unwrap();
    let [c0, c1, c2] = fit.coefficients();
    assert_near(
        (fit.log2_dfr(12000), c0 + c1 * 12000.0 + c2 * 144e6),
        (parabola(12000.0), parabola(12000.0)),
        1e-6,
    );
    assert!(
        fit.least_r(-64.0).unwrap() > 11000,
        "the rising side of the parabola is not an answer"
    );
}

#[test]
fn a_floor_is_reported_and_noise_is_not() {
    let warns = |points: [(u32, Rate); 3]| {
        let fit = Fit::new(&Curve::new("", points).unwrap(), Method::BestLinear).unwrap();
        fit.warnings().iter().any(|warning| warning.contains("not concave"))
    };
    assert!(warns([
        (563, rate(1000, 100_000_000)),
        (587, rate(128, 100_000_000)),
        (827, rate(7, 100_000_000))
    ]));
    assert!(!warns([(100, rate(400, 10_000)), (200, rate(33, 10_000)), (300, rate(6, 10_000))]));
}

#[test]
fn a_single_failure_does_not_move_a_fit() {
    let solid =
        [(9749, rate(2210, 10_000)), (9803, rate(5900, 100_000)), (9859, rate(12_000, 1_000_000))];
    let with = |last| Curve::new("", solid.into_iter().chain([(9901, last)])).unwrap();
    for method in [Method::BestLinear, Method::TwoPoint, Method::Quadratic] {
        let alone = Fit::new(&Curve::new("", solid).unwrap(), method).unwrap();
        let fit = Fit::new(&with(rate(1, 100)), method).unwrap();
        assert_eq!(fit.log2_dfr(12323), alone.log2_dfr(12323));
        assert_eq!(fit.warnings(), ["left out for having fewer than 5 failures: r = 9901"]);
        let asked_for = Fit::with_min_failures(&with(rate(1, 100)), method, 1).unwrap();
        assert_eq!(asked_for.points().last().unwrap().0, 9901);
    }
    let floor = Fit::new(&with(rate(4, 20)), Method::BestLinear).unwrap();
    assert!(floor.warnings().iter().any(|warning| warning.contains("too low for the failures")));

    let needed = Fit::new(&with(rate(1, 1000)).only(|r| r > 9803), Method::BestLinear).unwrap();
    assert_eq!(needed.warnings(), ["the fit rests on fewer than 10 failures at r = 9901"]);
    let (low, high) = needed.simple_interval(12323, 0.99).unwrap();
    assert!(high - low > 500.0);
}

#[test]
fn fits_that_say_nothing_are_refused_or_flagged() {
    let thin = Curve::new("", [(100, rate(5, 10)), (200, rate(0, 10))]).unwrap();
    assert!(Fit::new(&thin, Method::TwoPoint).unwrap_err().to_string().contains("2 values of r"));
    let rising = Fit::new(&curve(&[100, 200], |r| r / 100.0 - 9.0), Method::TwoPoint).unwrap();
    assert_eq!(rising.least_r(-64.0), None);
    assert!(rising.warnings()[0].contains("does not fall"));
}

/// Draws of counts and estimates whose true rates are known.
struct Experiments(Xoshiro256PlusPlus);

impl Experiments {
    fn new() -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(1))
    }

    fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    /// A binomial count, by the geometric gaps between its failures.
    fn count(&mut self, log2_dfr: f64, trials: u64) -> Rate {
        let gaps = std::iter::repeat_with(|| self.uniform().ln() / (-log2_dfr.exp2()).ln_1p());
        let mut done = 0.0;
        let failures = gaps.take_while(|gap| {
            done += gap.ceil();
            done <= trials as f64
        });
        rate(failures.count() as u64, trials)
    }

    fn curve(&mut self, sizes: &[u32], truth: impl Fn(u32) -> f64, trials: u64) -> Curve {
        Curve::new("", sizes.iter().map(|&r| (r, self.count(truth(r), trials)))).unwrap()
    }

    /// The share of the experiments that hold.
    fn share(count: u32, mut holds: impl FnMut(&mut Self) -> bool) -> f64 {
        let mut all = Self::new();
        (0..count).filter(|_| holds(&mut all)).count() as f64 / f64::from(count)
    }
}

const SIZES: [u32; 7] = [9800, 9850, 9900, 9950, 10000, 10050, 10100];

fn straight(r: u32) -> f64 {
    -4.0 - 0.04 * (f64::from(r) - 9800.0)
}

/// 400 experiments measure a share of 0.9 to within 0.045, at three standard deviations.
#[track_caller]
fn assert_covers(share: f64) {
    println!("coverage {share}");
    assert!((0.855..=0.97).contains(&share), "a 90% interval held in {share} of the experiments");
}

#[test]
fn a_weighted_interval_covers_a_line_whose_last_points_have_few_failures_or_none() {
    // 1250 failures are expected at the first point, and 0.3 at the last.
    assert_covers(Experiments::share(400, |draw| {
        let fit = Fit::new(&draw.curve(&SIZES, straight, 20_000), Method::Weighted).unwrap();
        let (low, high) = fit.interval(12323, 0.9);
        (low..=high).contains(&straight(12323))
    }));
}

#[test]
fn the_interval_of_a_paper_s_method_covers_a_line() {
    for method in [Method::BestLinear, Method::Quadratic] {
        assert_covers(Experiments::share(400, |draw| {
            let curve = draw.curve(&SIZES[..4], straight, 20_000);
            let (low, high) = Fit::new(&curve, method).unwrap().interval(10000, 0.9);
            (low..=high).contains(&straight(10000))
        }));
    }
}

#[test]
fn a_weighted_interval_covers_a_line_through_counts_and_estimates() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_covers(Experiments::share(400, |draw| {
        let mut table = String::from("r,failures,trials,converged,dfr,ci_low,ci_high\n");
        table += &format!("9800,{},5000,,,,\n", draw.count(straight(9800), 5000).failures());
        for (r, bits) in [(10200, 0.2), (10500, 0.4), (11000, 1.0)] {
            let normal = (-2.0 * draw.uniform().ln()).sqrt() * (TAU * draw.uniform()).cos();
            let [dfr, low, high] =
                [0.0, -1.96, 1.96].map(|end| straight(r) + bits * (normal + end));
            table += &format!("{r},,,true,{:e},{:e},{:e}\n", dfr.exp2(), low.exp2(), high.exp2());
        }
        // A fit must not rest on this one.
        std::fs::write(&file, table + "12000,,,false,1e-60,1e-70,1\n").unwrap();
        let curves = Curves::read(&[file.path()], &[]).unwrap().curves;
        let (low, high) = Fit::new(&curves[0], Method::Weighted).unwrap().interval(12323, 0.9);
        (low..=high).contains(&straight(12323))
    }));
}

#[test]
fn the_needed_r_is_covered_inside_a_bent_curve() {
    let bent = |r: u32| straight(r) - 5e-5 * (f64::from(r) - 9800.0).powi(2);
    let needed = (9800..).find(|&r| bent(r) <= -7.9 && is_admissible(r)).unwrap();
    let share = Experiments::share(60, |draw| {
        let sizing = Sizing::new(&draw.curve(&SIZES[..4], bent, 20_000), -7.9, 0.9).unwrap();
        assert!(!sizing.extrapolated && is_admissible(sizing.r.unwrap()));
        (sizing.interval.0..=sizing.interval.1.unwrap()).contains(&needed)
    });
    // Rounding to admissible values can only help.
    println!("coverage {share}");
    assert!(share >= 0.855, "{share}");
}

#[test]
fn a_weighted_fit_follows_the_precise_points_and_leaves_the_bend_out() {
    let exact = |r: u32| (r, rate((straight(r) + 40.0).exp2() as u64, 1 << 40));
    // The first point is off the line. The last is too, but five failures cannot show it.
    let points =
        [(9700, rate(1 << 38, 1 << 40)), exact(9800), exact(9900), (10000, rate(5, 10_000))];
    let curve = Curve::new("", points).unwrap();
    let [weighted, plain] =
        [Method::Weighted, Method::BestLinear].map(|how| Fit::new(&curve, how).unwrap());
    assert_eq!(weighted.block_sizes(), [9800, 9900, 10000]);
    assert!((weighted.log2_dfr(12323) - straight(12323)).abs() < 0.01);
    assert!((plain.log2_dfr(12323) - straight(12323)).abs() > 5.0);
    assert!(weighted.is_extrapolated(10001) && !weighted.is_extrapolated(10000));
}

#[test]
fn no_r_is_named_that_a_measurement_rules_out() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let table = "r,failures,trials,converged,dfr,ci_low,ci_high\n\
        9803,2355,40000,,,,\n9901,595,120000,,,,\n12323,,,false,1e-18,1e-19,1\n";
    std::fs::write(&file, table).unwrap();
    let curve = &Curves::read(&[file.path()], &[]).unwrap().curves[0];
    let refuted = Sizing::new(curve, -80.0, 0.99).unwrap();
    assert_eq!((refuted.r, refuted.interval), (None, (12347, None)));
    assert!(refuted.warnings.iter().any(|warning| warning.contains("r = 12323 is above it")));
    let near = Sizing::new(curve, -20.0, 0.99).unwrap();
    assert!(near.extrapolated && near.r.is_some() && near.measured_r.is_none());
    assert!(Sizing::new(curve, f64::NAN, 0.99).is_err());
}
