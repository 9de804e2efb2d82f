//! Drawn keys and errors are in their classes, and the densities are the published ones.

use std::collections::{BTreeMap, BTreeSet};

use velo_lab::{
    Backend, Decoder, Instance, KeyClass, Point, Settings, Simulator, Verdict, Vetting,
};

const LEVEL_1: (u32, u32, u32) = (12323, 71, 134);
const SMALL: (u32, u32, u32) = (587, 15, 18);
const R: u32 = SMALL.0;

fn settings((r, d, t): (u32, u32, u32), keys: &str, errors: &str) -> Settings {
    let mut settings = Settings::new(r, d, t, Decoder::Bgf);
    (settings.keys, settings.errors) = (keys.parse().unwrap(), errors.parse().unwrap());
    settings.threshold = if d == 71 { "standard" } else { "max" }.parse().unwrap();
    settings
}

fn point(code: (u32, u32, u32), keys: &str, errors: &str) -> Point {
    settings(code, keys, errors).point().unwrap()
}

/// Instances of the small code. Decoding each checks that its lists are in range and have no repeats.
fn instances(keys: &str, errors: &str) -> impl Iterator<Item = Instance> + use<> {
    let mut simulator = Simulator::new(&point(SMALL, keys, errors), Backend::selected());
    (0..20).map(move |trial| {
        let instance = simulator.instance(3, trial);
        simulator.decode(&instance).unwrap();
        assert_eq!(instance.error.len(), 18);
        instance
    })
}

/// For each shift, how many ones of the shifted `pattern` are in `set`.
fn overlaps(pattern: &[u32], set: &[u32]) -> Vec<usize> {
    (0..R)
        .map(|shift| pattern.iter().filter(|&one| set.contains(&((one + shift) % R))).count())
        .collect()
}

fn largest_overlap([h0, h1]: &[Vec<u32>; 2]) -> usize {
    let all = [&overlaps(h0, h0)[1..], &overlaps(h1, h1)[1..], &overlaps(h0, h1)].concat();
    all.into_iter().max().unwrap()
}

fn halves(error: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let (e0, e1): (Vec<u32>, Vec<u32>) = error.iter().partition(|&&position| position < R);
    (e0, e1.iter().map(|position| position - R).collect())
}

#[test]
fn keys_are_in_their_classes() {
    let has_progression = |h: &Vec<u32>| {
        h.iter()
            .any(|start| (1..R).any(|step| (0..9).all(|i| h.contains(&((start + i * step) % R)))))
    };
    let window: Vec<u32> = (0..60).collect();
    assert!(instances("run:9", "uniform").all(|it| (0..9).all(|one| it.key[0].contains(&one))));
    assert!(instances("type1:9", "uniform").all(|it| it.key.iter().any(has_progression)));
    assert!(
        instances("type2:9", "uniform")
            .all(|it| it.key.iter().any(|h| overlaps(h, h).contains(&9)))
    );
    assert!(
        instances("type3:9", "uniform").all(|it| overlaps(&it.key[0], &it.key[1]).contains(&9))
    );
    assert!(
        instances("gathering:60,2", "uniform")
            .all(|it| overlaps(&window, &it.key[0]).contains(&13))
    );
    assert!(instances("filter:3", "uniform").all(|it| largest_overlap(&it.key) < 3));
    assert!(instances("weak:5", "uniform").all(|it| largest_overlap(&it.key) >= 5));
}

#[test]
fn errors_are_in_their_classes() {
    let sums = |errors: &str| {
        instances("uniform", errors).map(|it| {
            let ([h0, h1], (e0, e1)) = (&it.key, halves(&it.error));
            [overlaps(h0, &e0), overlaps(h1, &e1), overlaps(h1, &e0), overlaps(h0, &e1)]
        })
    };
    assert!(sums("near-n:10").all(|[a, b, ..]| a.contains(&10) || b.contains(&10)));
    assert!(sums("near-2n:14").all(|[a, b, ..]| a.iter().any(|x| b.iter().any(|y| x + y == 14))));
    assert!(sums("near-c:14").all(|[.., a, b]| a.iter().zip(b).any(|(x, y)| x + y == 14)));
    assert!(instances("uniform", "balanced").all(|it| halves(&it.error).0.len() == 9));
    let window: Vec<u32> = (0..30).collect();
    assert!(
        instances("uniform", "gathering:30,1")
            .all(|it| overlaps(&window, &halves(&it.error).0).contains(&8))
    );
}

#[test]
fn uniform_draws_give_every_set_equally_often() {
    let mut simulator =
        Simulator::new(&point((7, 3, 2), "uniform", "uniform"), Backend::selected());
    let mut counts = BTreeMap::<_, f64>::new();
    for trial in 0..100_000 {
        let Instance { key: [h0, _], error, .. } = simulator.instance(1, trial);
        *counts.entry((BTreeSet::from_iter(h0), BTreeSet::from_iter(error))).or_default() += 1.0;
    }
    let cells = 35.0 * 91.0;
    let expected = 100_000.0 / cells;
    let chi_square: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
    assert_eq!(counts.len() as f64, cells);
    assert!((chi_square - cells).abs() < 4.0 * (2.0 * cells).sqrt(), "{chi_square}");
}

#[test]
fn densities_are_the_published_ones() {
    for (keys, errors, published) in [
        ("type1:10", "uniform", -48.17),
        ("type1:20", "uniform", -125.86),
        ("type2:10", "uniform", -23.66),
        ("type2:20", "uniform", -82.58),
        ("type3:10", "uniform", -23.45),
        ("type3:20", "uniform", -82.11),
        ("gathering:4000,1", "uniform", -87.29),
        ("uniform", "near-n:20", -80.71),
        ("uniform", "near-n:30", -150.02),
        ("uniform", "near-2n:20", -46.35),
        ("uniform", "near-c:30", -115.81),
    ] {
        let point = point(LEVEL_1, keys, errors);
        let density = point.log2_key_density() + point.log2_error_density();
        assert!((density - published).abs() < 0.006, "{point}: {density}");
    }
    for (length, published) in [(10, -72.0), (20, -146.0), (30, -223.0), (40, -304.0)] {
        let density =
            point((9803, 71, 134), &format!("run:{length}"), "uniform").log2_key_density();
        assert!((density - published).abs() < 1.0, "{length}: {density}");
    }
}

#[test]
fn the_density_of_the_filter_is_close_to_its_pass_rate() {
    let mut simulator = Simulator::new(&point(SMALL, "uniform", "uniform"), Backend::selected());
    let passed =
        (0..500).filter(|&trial| largest_overlap(&simulator.instance(1, trial).key) < 4).count();
    let density = point(SMALL, "filter:4", "uniform").log2_key_density().exp2();
    assert!((passed as f64 / 500.0 - density).abs() < 0.07, "{passed} against {density}");
}

#[test]
fn empty_classes_are_refused() {
    for keys in [
        "run:72",
        "type2:71",
        "type3:72",
        "gathering:50,1",
        "gathering:12323,1",
        "filter:2",
        "weak:30",
    ] {
        assert!(settings(LEVEL_1, keys, "uniform").point().unwrap_err().to_string().contains(keys));
    }
    for errors in ["near-n:72", "near-c:135", "gathering:10,0"] {
        assert!(
            settings(LEVEL_1, "uniform", errors).point().unwrap_err().to_string().contains(errors)
        );
    }
}

#[test]
fn vetting_tells_ordinary_unusual_and_weak_keys_apart() {
    let standard = point(LEVEL_1, "uniform", "uniform");
    let key = |class: &str| {
        Simulator::new(&point(LEVEL_1, class, "uniform"), Backend::selected()).instance(1, 0).key
    };
    let vet = |key: &[Vec<u32>; 2]| Vetting::new_vartime(&standard, key, 200, 1).unwrap();

    assert_eq!(vet(&key("uniform")).verdict(), Verdict::Ordinary);
    assert_eq!(vet(&key("run:40")).verdict(), Verdict::Weak);
    let (type2, type3) = (vet(&key("type2:12")), vet(&key("type3:12")));
    assert_eq!(
        (type2.verdict(), type2.multiplicity.class),
        (Verdict::Unusual, KeyClass::Type2(12))
    );
    assert_eq!((type3.verdict(), type3.overlap.class), (Verdict::Unusual, KeyClass::Type3(12)));

    let disguised =
        key("gathering:4000,1").map(|half| half.iter().map(|one| one * 1234 % 12323).collect());
    let gathering = vet(&disguised).gathering;
    assert!(gathering.log2_share <= -87.28, "{gathering:?}");
}
