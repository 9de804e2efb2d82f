//! Splitting agrees with plain simulation, says so when it cannot, and can be driven from outside.

use std::ops::ControlFlow;

use velo_lab::{
    Backend, Decoder, Estimate, Ladder, Plot, Point, Rare, RareRecord, ResultFile, Results, Run,
    Settings, Simulator, Strata, Task, TaskResult, Threshold,
};

/// The decoder of Arpin et al.'s study of the error floor.
fn arpin(r: u32, keys: &str) -> Point {
    let mut settings = Settings::new(r, 15, 18, Decoder::Bgf);
    (settings.iterations, settings.masked_threshold) = (Some(7), Some(8));
    (settings.threshold, settings.keys) = (Threshold::ModelA22, keys.parse().unwrap());
    settings.point().unwrap()
}

/// Three in four of its failures end on most of a near-codeword.
fn on_a_floor() -> Point {
    let mut settings = Settings::new(317, 9, 14, Decoder::Simple);
    (settings.iterations, settings.threshold) = (Some(30), Threshold::Max(0));
    settings.point().unwrap()
}

fn estimate(point: &Point, seed: u64, decodes: u64) -> Estimate {
    Rare::new().seed(seed).until_decodes(decodes).run(point).unwrap().estimate(0.95)
}

fn without_time(record: &RareRecord) -> serde_json::Value {
    let mut json = serde_json::to_value(record).unwrap();
    json["seconds"].take();
    json
}

/// A quick form of the coverage runs of `docs/rare-events.md`, which says where the truths are from.
#[test]
fn converged_intervals_cover_the_truth() {
    for (point, truth, decodes) in
        [(arpin(523, "filter:3"), 946.0 / 1e6, 40_000), (on_a_floor(), 4048.0 / 4e6, 150_000)]
    {
        let runs: Vec<Estimate> = (1..=10).map(|seed| estimate(&point, seed, decodes)).collect();
        let count = |test: &dyn Fn(&Estimate) -> bool| runs.iter().filter(|run| test(run)).count();
        let mean = runs.iter().map(|run| run.dfr).sum::<f64>() / runs.len() as f64;
        // An interval that has not converged runs up to 1, and plain simulation proves nothing here.
        let is_fair = |run: &Estimate| run.converged && run.acceptance.is_some();
        let converged = count(&is_fair);
        let covered = count(&|run| is_fair(run) && run.ci.0 <= truth && truth <= run.ci.1);
        assert!(
            runs.iter().all(|run| !is_fair(run) || run.ci.1 < 8.0 * run.ci.0),
            "{point}: too wide"
        );
        println!(
            "{point}: {covered} covered, {converged} converged, mean {:.2} times the truth",
            mean / truth
        );
        assert!(covered + 1 >= converged, "{point}: {covered} of {converged} intervals cover");
        assert!(converged >= 6, "{point}: {converged} runs of 10 converged by splitting");
        assert!((mean / truth).log2().abs() < 0.6, "{point}: {mean:e} against {truth:e}");
    }
}

/// Both ladders are unbiased, so even tiny replicas must agree with plain simulation on average.
#[test]
fn every_class_and_ladder_agrees_with_plain_simulation() {
    let mut ratios = Vec::new();
    for (r, decoder, noise, keys, errors) in [
        (269, "bgf", 0, "run:3", "balanced"),
        (269, "bgb", 0, "type1:3", "gathering:200,1"),
        (443, "backflip-plus", 0, "type2:3", "near-c:3"),
        (443, "b", 0, "type3:3", "near-2n:3"),
        (227, "bg", 2, "gathering:150,1", "near-n:2"),
    ] {
        let mut settings = Settings::new(r, 9, 8, decoder.parse().unwrap());
        (settings.keys, settings.errors) = (keys.parse().unwrap(), errors.parse().unwrap());
        (settings.noise, settings.iterations) = (noise, Some(2));
        // On so small a code, a threshold that jumps with the weight gives the weights long tails.
        settings.threshold = Threshold::Fixed(vec![7]);
        let point = settings.point().unwrap();
        let plain = Run::new(10_000).simulate(&point).unwrap().tally().rate();

        // In the first round both ladders run, with the same effort at each rung.
        let runs: Vec<Estimate> = (0..12).map(|seed| first_round(&point, seed)).collect();
        for ladder in [Ladder::Main, Ladder::Rival] {
            let bottom = |run: &Estimate| {
                run.rungs.iter().rfind(|rung| rung.ladder == ladder).map(|rung| rung.dfr)
            };
            let rates: Vec<f64> = runs.iter().filter_map(bottom).collect();
            assert!(rates.len() > 8, "{point}: {plain:?}, too common to split");
            let count = rates.len() as f64;
            let mean = rates.iter().sum::<f64>() / count;
            let variance = rates.iter().map(|rate| (rate - mean).powi(2)).sum::<f64>()
                / (count * (count - 1.0));
            let error = (variance + plain.estimate() / plain.trials() as f64).sqrt();
            println!("{point}: {ladder:?} {mean:.5} ± {error:.5} against {:.5}", plain.estimate());
            assert!((mean - plain.estimate()).abs() < 4.0 * error, "{point}: {ladder:?}");
            ratios.push(mean / plain.estimate());
        }
    }
    // A noisy ladder passes the test above too easily.
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    assert!((0.8..1.25).contains(&mean), "{ratios:?}");
}

fn first_round(point: &Point, seed: u64) -> Estimate {
    let rare = Rare::new().seed(seed).until_decodes(60_000);
    let mut schedule = rare.schedule(RareRecord::new(point, seed)).unwrap();
    while schedule.record().estimate(0.95).replicas.len() < 8 {
        let task = schedule.next_task().unwrap();
        schedule.accept(run(&task)).unwrap();
    }
    schedule.record().estimate(0.95)
}

fn run(task: &Task) -> TaskResult {
    task.run(Backend::selected(), |_| ControlFlow::Continue(())).unwrap().unwrap()
}

fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

#[test]
fn threads_order_and_restarts_change_nothing() {
    let (point, folder) = (arpin(1019, "uniform"), tempfile::tempdir().unwrap());
    let rare = Rare::new().seed(3).until_decodes(20_000);
    let local = rare.clone().threads(3).run(&point).unwrap();

    // A driver that takes results backwards, and is killed after every fifth.
    let path = folder.path().join("rare.json");
    loop {
        let mut file = ResultFile::open(&path).unwrap();
        let mut schedule = rare.schedule(file.results().rare_record(&point, 3)).unwrap();
        if schedule.is_finished() {
            break;
        }
        let tasks: Vec<Task> = std::iter::from_fn(|| schedule.next_task()).collect();
        for task in tasks.iter().rev().take(5) {
            let result = through_json(&run(&through_json(task)));
            schedule.accept(result.clone()).unwrap();
            assert!(schedule.accept(result).is_err(), "a result was counted twice");
        }
        file.save_rare(schedule.record()).unwrap();
    }
    let mut file = ResultFile::open(&path).unwrap();
    assert_eq!(without_time(&file.results().rare_record(&point, 3)), without_time(&local));
    assert!(file.save_rare(&RareRecord::new(&point, 3)).is_err(), "a run was lost");
}

#[test]
fn a_starved_run_says_that_it_has_not_converged() {
    let point = Settings::level(1, Decoder::Bgf).unwrap().point().unwrap();
    let starved = estimate(&point, 1, 20_000);
    assert!(!starved.converged && !starved.reasons.is_empty());
    assert_eq!(starved.ci, (starved.lower_limit, 1.0));

    let stopped =
        Rare::new().until_precision(1.0, 0.95).run_with(&point, None, |_| ControlFlow::Break(()));
    let nothing = stopped.unwrap().estimate(0.95);
    assert!(!nothing.converged && nothing.ci == (0.0, 1.0));
}

#[test]
fn an_interval_has_width_when_every_trial_fails() {
    let point = Settings::new(523, 15, 200, Decoder::Bgf).point().unwrap();
    let Estimate { dfr, ci: (low, high), .. } = estimate(&point, 1, 5000);
    assert!(dfr == 1.0 && high == 1.0 && (0.9..0.9999).contains(&low), "{low}");
}

#[test]
fn a_precision_is_reached() {
    let record = Rare::new().until_precision(0.5, 0.95).run(&arpin(523, "filter:3")).unwrap();
    let Estimate { converged, dfr, ci: (low, high), .. } = record.estimate(0.95);
    assert!(converged && high / dfr <= 2f64.sqrt() && dfr / low <= 2f64.sqrt());
}

#[test]
fn impossible_runs_are_refused() {
    let point = arpin(523, "uniform");
    let mut shared = point.settings().clone();
    shared.errors_per_key = 2;
    let budget = || Rare::new().until_decodes(1000);
    assert!(Rare::new().run(&point).is_err());
    assert!(budget().replicas(7).run(&point).is_err());
    assert!(budget().threads(0).run(&point).is_err());
    assert!(budget().until_precision(f64::NAN, 0.95).run(&point).is_err());
    assert!(budget().run(&shared.point().unwrap()).is_err());
    assert!(budget().schedule(RareRecord::new(&point, 1)).is_err());
    assert!(
        ["type2", "type2:3..x", "near-n:1..1e9"].iter().all(|text| text.parse::<Strata>().is_err())
    );
    assert!("type2:4".parse::<Strata>().unwrap().points(&arpin(523, "filter:3")).is_err());
}

const SAMPLE: &str = include_str!("data/results-v2.json");

/// The sample holds a plain record, and a rare-event run that was stopped inside a replica.
#[test]
fn a_file_of_version_2_opens_whole_and_resumes() {
    let results = Results::from_json(SAMPLE).unwrap();
    assert_eq!(results.records()[0].tally().trials(), 1000);
    let record = &results.rare_records()[0];
    assert_eq!((record.decodes(), record.failures().count()), (107_385, 9));
    assert_eq!(record.estimate(0.95).dfr, 1.691833463813168e-5);
    assert_eq!(Results::from_json(&results.to_json()).unwrap(), results);

    let mut simulator = Simulator::new(record.point(), Backend::selected());
    assert!(
        record.failures().all(|failure| !simulator.confirm(failure).unwrap().outcome.succeeded())
    );
    assert!(Plot::new().rare(record.clone()).strata().to_svg().unwrap().contains("near-n"));

    let mut schedule = Rare::new().until_decodes(1).schedule(record.clone()).unwrap();
    let task = schedule.next_task().unwrap();
    schedule.accept(run(&task)).unwrap();
    assert!(schedule.record().decodes() > record.decodes());
}

#[test]
fn a_damaged_record_is_refused() {
    for (whole, damaged) in [
        ("\"chains\":", "\"chains\":9"),
        ("\"extra\":0", "\"extra\":1"),
        ("\"rate\":", "\"rate\":-"),
        ("\"error\":[", "\"error\":[5000,"),
        ("\"distance\":0", "\"distance\":5000"),
    ] {
        assert!(SAMPLE.contains(whole), "{whole}");
        assert!(Results::from_json(&SAMPLE.replacen(whole, damaged, 1)).is_err(), "{damaged}");
    }
}
