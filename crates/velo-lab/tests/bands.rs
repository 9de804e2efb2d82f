//! Runs that are large enough for scouts and bands: their shards, their files and their certificates.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use serde_json::{Value, json};
use velo_lab::{
    Backend, Certificate, Decoder, Plot, Point, Pooled, Rare, RareRecord, Results, Settings, Task,
};

const BUDGET: u64 = 320_000;

fn point() -> Point {
    Settings::new(653, 15, 18, Decoder::Bgf).point().unwrap()
}

fn budget() -> Rare {
    Rare::new().seed(1).until_decodes(BUDGET).replicas(8)
}

static WHOLE: LazyLock<RareRecord> = LazyLock::new(|| {
    // Every task and result travels as JSON, as on a cluster.
    let mut schedule = budget().schedule(RareRecord::new(&point(), 1)).unwrap();
    while let Some(task) = schedule.next_task() {
        let task: Task = serde_json::from_str(&json!(task).to_string()).unwrap();
        let result = task.run(Backend::selected(), |_| ControlFlow::Continue(())).unwrap();
        schedule.accept(serde_json::from_str(&json!(result).to_string()).unwrap()).unwrap();
    }
    schedule.into_record()
});

fn without_time(record: &RareRecord) -> Value {
    let mut json = json!(record);
    json["seconds"].take();
    json
}

fn go_on(_: usize, _: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn the_bands_cover_every_syndrome_and_add_up() {
    let estimate = WHOLE.estimate(0.95);
    assert!(estimate.bands.len() >= 2 && estimate.replicas.len() == 8);
    let next = estimate.bands.iter().fold(0, |next, band| {
        assert_eq!(band.syndrome_weights.0, next);
        band.syndrome_weights.1 + 1
    });
    assert_eq!(next, point().r() + 1);
    let sum: f64 = estimate.bands.iter().map(|band| band.rate.dfr).sum();
    assert!(sum > 0.0 && (sum / estimate.main.dfr - 1.0).abs() < 1e-9);
    assert!(estimate.decodes.abs_diff(BUDGET) < BUDGET / 4, "{}", estimate.decodes);
}

#[test]
fn shards_join_into_the_run_of_one_machine() {
    let [first, second] = [1, 2].map(|index| budget().shard(index, 2).run(&point()).unwrap());
    assert_eq!(first.unfinished_replicas(), (4, 8));
    let mut results = Results::default();
    results.add_rare(&first).unwrap();
    assert!(results.add_rare(&first).unwrap_err().to_string().contains("counted twice"));
    let smaller = budget().until_decodes(5000).run(&point()).unwrap();
    assert!(results.add_rare(&smaller).unwrap_err().to_string().contains("two plans"));

    let mut results = Results::from_json(&results.to_json()).unwrap();
    results.add_rare(&second).unwrap();
    assert_eq!(without_time(&results.rare_records()[0]), without_time(&WHOLE));
    assert!(results.add_rare(&second).is_err());

    assert!(budget().shard(3, 2).run(&point()).is_err());
    assert!(budget().shard(1, 9).run(&point()).is_err());
    assert!(budget().shard(1, 2).until_precision(1.0, 0.95).run(&point()).is_err());
}

#[test]
fn seeds_pool_their_replicas() {
    let other = budget().seed(2).until_decodes(3000).run(&point()).unwrap();
    assert_eq!(Pooled::new(&point(), std::slice::from_ref(&other), 0.95), None);
    let [ours, theirs] = [&*WHOLE, &other].map(|record| record.estimate(0.95));
    let pooled = Pooled::new(&point(), &[WHOLE.clone(), other], 0.95).unwrap();
    assert_eq!((&pooled.seeds[..], pooled.replicas), (&[1, 2][..], 16));
    assert!((2.0 * pooled.rate.dfr / (ours.dfr + theirs.dfr) - 1.0).abs() < 1e-9);
    assert!(pooled.found_failure && !theirs.converged && !pooled.rate.converged);
    assert!(pooled.reasons.contains(&"seed 2 has not converged".into()), "{:?}", pooled.reasons);
}

#[test]
fn a_floor_is_not_given_as_the_rate() {
    let mut json = json!(*WHOLE);
    json["rounds"].as_array_mut().unwrap().truncate(1);
    json["passes"] = json!([]);
    let round = &mut json["rounds"][0];
    let bottom = round["plan"]["main"].as_array().unwrap().len() - 1;
    for replica in round["replicas"].as_array_mut().unwrap() {
        for field in ["rate", "own_rate"] {
            replica["measures"][bottom][field] = json!(0.0);
        }
    }
    let record: RareRecord = serde_json::from_value(json).unwrap();
    let estimate = record.estimate(0.95);
    assert!(estimate.floor.unwrap().dfr > 0.0);
    assert!(!estimate.found_failure && !estimate.converged);
    assert_eq!((estimate.dfr, estimate.ci), (0.0, (0.0, 1.0)));
    assert!(estimate.reasons[0].contains("found no failure"));
    assert!(Plot::new().rare(record).to_svg().is_err());
}

/// The reasons of the whole run, after a change to what each replica saw at each rung of the band that
/// has the most failures. The change gets the number of rungs that follow.
fn reasons_after(change: impl Fn(usize, &mut Value)) -> String {
    let (estimate, mut json) = (WHOLE.estimate(0.95), json!(*WHOLE));
    let leading = estimate.bands.iter().max_by(|a, b| a.rate.dfr.total_cmp(&b.rate.dfr)).unwrap();
    let weights = Some(leading.syndrome_weights);
    let bottom = estimate.rungs.iter().rposition(|rung| rung.syndrome_weights == weights).unwrap();
    let round = json["rounds"].as_array_mut().unwrap().last_mut().unwrap();
    for replica in round["replicas"].as_array_mut().unwrap() {
        (0..3).for_each(|height| change(height, &mut replica["measures"][bottom - height]));
    }
    let changed = serde_json::from_value::<RareRecord>(json).unwrap().estimate(0.95);
    assert!(!changed.converged);
    changed.reasons.join("\n")
}

#[test]
fn a_band_that_stalls_or_dies_out_is_named() {
    let stalled = reasons_after(|_, measure| measure["accepted"] = json!(1));
    assert!(stalled.contains("with syndrome weights from") && stalled.contains("hardly moved"));
    let dead = reasons_after(|height, measure| {
        if height == 0 {
            (measure["rate"], measure["own_rate"]) = (json!(0.0), json!(0.0));
        }
    });
    assert!(dead.contains("failures may hide there"), "{dead}");
}

/// A converged form of the whole run, in which each replica saw the highest rate at every rung,
/// and no band stalled or died out.
fn in_agreement(seed: u64) -> RareRecord {
    let (rungs, mut json) = (WHOLE.estimate(0.95).rungs.len(), json!(*WHOLE));
    let round = json["rounds"].as_array_mut().unwrap().last_mut().unwrap();
    let replicas = round["replicas"].as_array_mut().unwrap();
    for rung in 0..rungs {
        let measures = replicas.iter().map(|replica| &replica["measures"][rung]);
        let rate = |measure: &Value| measure["rate"].as_f64().unwrap();
        let mut best = measures.max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap().clone();
        if rate(&best) == 0.0 {
            best = replicas[0]["measures"][rung - 1].clone();
            (best["rate"], best["own_rate"]) = (json!(1e-30), json!(1e-30));
        }
        (best["parents"], best["moves"], best["accepted"]) = (json!(2.0), json!(999), json!(999));
        replicas.iter_mut().for_each(|replica| replica["measures"][rung] = best.clone());
    }
    json["seed"] = json!(seed);
    serde_json::from_value(json).unwrap()
}

#[test]
fn replicas_that_agree_do_not_narrow_the_interval_of_bands() {
    let estimate = in_agreement(1).estimate(0.95);
    assert!(estimate.converged && estimate.spread.unwrap() < 1e-9, "{:?}", estimate.reasons);
    let bits = |dfr: f64, (low, high): (f64, f64)| [(dfr / low).log2(), (high / dfr).log2()];
    let whole = (estimate.dfr, estimate.ci);
    let parts = [estimate.main, estimate.bands[0].rate].map(|part| (part.dfr, part.ci));
    for (dfr, ci) in [whole, parts[0], parts[1]] {
        assert!(bits(dfr, ci).iter().all(|bits| (bits - 1.25).abs() < 0.01), "{dfr} in {ci:?}");
    }
    let pooled = Pooled::new(&point(), &[in_agreement(1), in_agreement(2)], 0.95).unwrap().rate;
    assert!(bits(pooled.dfr, pooled.ci).iter().all(|bits| (bits - 0.79).abs() < 0.01));
}

#[test]
fn a_fine_precision_brings_more_replicas_but_starves_none() {
    for (bits, replicas) in [(0.5, 36), (0.1, 64)] {
        let rare = budget().until_decodes(100 * BUDGET).until_precision(bits, 0.95);
        let mut schedule = rare.schedule(in_agreement(1)).unwrap();
        while schedule.record().unfinished_replicas().0 == 0 {
            let task = schedule.next_task().unwrap();
            let result = task.run(Backend::selected(), |_| ControlFlow::Continue(())).unwrap();
            schedule.accept(result.unwrap()).unwrap();
        }
        assert_eq!(schedule.record().unfinished_replicas(), (replicas, replicas));
    }
}

#[test]
fn a_new_certificate_is_below_the_estimate_and_verifies() {
    let certificate = Certificate::new(&WHOLE, 2, &go_on).unwrap();
    let gap = WHOLE.estimate(0.95).dfr.log2() - certificate.log2_lower_bound();
    assert!((3.0..16.0).contains(&gap), "{gap}");
    Certificate::from_json(&certificate.to_json()).unwrap().verify(1, &go_on).unwrap();
    assert!(certificate.verify(1, &|_, _| ControlFlow::Break(())).is_err());
}

const CERTIFICATE: &str = include_str!("data/certificate-v1.json");

/// If the sample no longer verifies, a replica's use of its seed has changed, and every certificate
/// that users have made is broken.
#[test]
fn the_sample_certificate_verifies_and_no_changed_one_does() {
    let check = |text: &str| Certificate::from_json(text)?.verify(2, &go_on);
    check(CERTIFICATE).unwrap();
    let whole: Value = serde_json::from_str(CERTIFICATE).unwrap();
    check(&format!("{whole:#}").replace('\n', "\r\n")).unwrap();
    for place in [
        "/version",
        "/log2_lower_bound",
        "/subject/replicas",
        "/subject/point/iterations",
        "/subject/point/r",
        "/subject/plan/chains",
        "/subject/plan/main/2/effort/drift/moves",
        "/subject/plan/main/2/level/focus/tilt",
        "/subject/plan/statistics/0/centre",
        "/replicas/0/rate",
        "/replicas/0/failure/coins",
        "/replicas/2/failure/error/0",
    ] {
        let mut changed = whole.clone();
        let value = changed.pointer_mut(place).unwrap();
        *value = match (value.as_u64(), value.as_i64()) {
            (Some(number), _) => json!(number + 1),
            (_, Some(number)) => json!(number + 1),
            _ => json!(value.as_f64().unwrap() * (1.0 - 1e-12)),
        };
        assert!(check(&changed.to_string()).is_err(), "{place}");
    }
    let mut slow = whole.clone();
    (slow["subject"]["point"]["r"], slow["subject"]["point"]["iterations"]) =
        (json!(200_003), json!(1000));
    slow["subject"]["point"]["threshold"] = json!("fixed:9");
    slow["subject"]["plan"]["main"][2]["effort"]["drift"]["moves"] = json!(1u64 << 22);
    assert!(check(&slow.to_string()).unwrap_err().to_string().contains("the limit"));
    let mut endless = whole;
    endless["subject"]["plan"]["main"][2]["effort"]["drift"]["moves"] = json!(1u64 << 39);
    assert!(check(&endless.to_string()).unwrap_err().to_string().contains("the limit"));
    assert!(check(&CERTIFICATE[..500]).unwrap_err().to_string().contains("damaged"));
}

const SAMPLE: &str = include_str!("data/results-v5.json");

/// The sample is one shard of two.
#[test]
fn a_file_of_version_5_opens_whole_and_resumes() {
    let results = Results::from_json(SAMPLE).unwrap();
    let record = &results.rare_records()[0];
    assert_eq!((record.decodes(), record.unfinished_replicas()), (247390, (4, 8)));
    assert_eq!(record.estimate(0.95).dfr, 0.0001034413253287771);
    assert_eq!(Results::from_json(&results.to_json()).unwrap(), results);
    assert!(results.to_json().contains("\"version\":5"));

    let mut schedule = budget().schedule(record.clone()).unwrap();
    assert_eq!(std::iter::from_fn(|| schedule.next_task()).count(), 4);
    for (whole, damaged) in [
        ("\"redraws\":1", "\"redraws\":0"),
        ("\"counters\":[", "\"counters\":[0,"),
        ("\"band\":[0,4294967295]", "\"band\":[9,4294967295]"),
        ("\"round\":1", "\"round\":7"),
    ] {
        assert!(SAMPLE.contains(whole), "{whole}");
        assert!(Results::from_json(&SAMPLE.replacen(whole, damaged, 1)).is_err(), "{damaged}");
    }
}
