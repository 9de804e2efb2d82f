//! Shards add up whatever their history, and writing harms no file.

use std::fs;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use velo_lab::front::{Merged, merge_files};
use velo_lab::{Decoder, Error, Plot, Point, Record, ResultFile, Results, Run, Settings};

fn point(errors_per_key: u64) -> Point {
    let mut settings = Settings::new(523, 15, 22, Decoder::Bgf);
    settings.errors_per_key = errors_per_key;
    settings.point().unwrap()
}

fn write(path: &Path, run: Run, point: &Point) -> Record {
    let mut file = ResultFile::open(path).unwrap();
    run.simulate_with(point, Some(&mut file), |_| ControlFlow::Continue(())).unwrap()
}

fn repaired(paths: &[PathBuf]) -> Result<Merged, Error> {
    merge_files(paths, Some(&mut |_, _| ControlFlow::Continue(())))
}

#[test]
fn extended_shards_add_up_to_the_longer_run_and_a_missing_one_is_named() {
    let (folder, point) = (tempfile::tempdir().unwrap(), point(1));
    let paths: Vec<_> = (0..3).map(|index| folder.path().join(format!("{index}.json"))).collect();
    // The second run adds a trial to only one of the shards.
    for trials in [100, 101, 350, 200, 1000] {
        for (index, path) in (0..).zip(&paths) {
            write(path, Run::new(trials).shard(index, 3).unwrap(), &point);
        }
    }
    let Merged { results, warnings } = merge_files(&paths, None).unwrap();
    assert_eq!(results.records()[0].tally(), Run::new(1000).simulate(&point).unwrap().tally());
    assert!(warnings.is_empty() && results.to_json().contains("\"version\":1"));

    let warnings = merge_files(&paths[..2], None).unwrap().warnings;
    assert!(
        warnings[0].contains("lacks 335 trials") && warnings[0].ends_with(": 2/3"),
        "{warnings:?}"
    );
}

#[test]
fn overlapping_files_are_refused_or_repaired() {
    let layouts: [&[Range<u64>]; 4] = [
        // Two shards of 1000 trials that release 0.1.0 extended to 2000.
        &[0..1000, 500..2000],
        &[33..1300, 0..101, 1205..2000],
        &[0..2000, 0..2000, 5..9],
        &[5..9, 0..2000],
    ];
    for point in [point(1), point(70)] {
        let whole = Run::new(2000).simulate(&point).unwrap();
        assert!(whole.tally().failures() > 100);
        for ranges in layouts {
            let folder = tempfile::tempdir().unwrap();
            let file = |(index, range): (usize, &Range<u64>)| {
                let path = folder.path().join(index.to_string());
                write(&path, Run::new(0).range(range.clone()), &point);
                path
            };
            let paths: Vec<_> = ranges.iter().enumerate().map(file).collect();
            let refusal = merge_files(&paths, None).err().unwrap().to_string();
            assert!(refusal.contains("counted twice") && refusal.contains("--repair"));
            assert_eq!(repaired(&paths).unwrap().results.records()[0].tally(), whole.tally());
        }
    }
}

#[test]
fn a_file_without_a_plan_shows_its_gaps_and_keeps_its_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("second.json");
    write(&path, Run::new(0).range(100..200), &point(10));
    let warnings = merge_files(&[path], None).unwrap().warnings;
    assert!(warnings[0].contains("not independent") && warnings[1].contains("lacks 100 trials"));
}

/// The sample holds shard 1 of 2, extended from 100 trials to 300, and a run stopped at 3 failures.
#[test]
fn a_file_of_version_3_opens_whole_and_resumes() {
    let sample = include_str!("data/results-v3.json");
    let results = Results::from_json(sample).unwrap();
    assert_eq!(Results::from_json(&results.to_json()).unwrap(), results);
    let stopped = &results.records()[1];
    assert_eq!(stopped.dfr(), 2.0 / (stopped.tally().trials() - 1) as f64);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shard.json");
    fs::write(&path, sample).unwrap();
    let longer = write(&path, Run::new(500).shard(1, 2).unwrap(), &point(1));
    assert_eq!(longer.ranges().collect::<Vec<_>>(), [50..100, 200..300, 400..500]);
    assert!(Results::from_json(&sample.replacen("\"count\":2", "\"count\":0", 1)).is_err());
}

#[test]
fn a_file_of_version_4_holds_a_schedule_that_still_gives_its_counts() {
    let results = Results::from_json(include_str!("data/results-v4.json")).unwrap();
    assert!(results.to_json().contains("\"version\":4"));
    let record = &results.records()[0];
    assert_eq!(record.point().settings().schedule.unwrap().passes(), 3);
    let again = Run::new(200).seed(record.seed()).simulate(record.point()).unwrap();
    assert_eq!(again.tally(), record.tally());
}

#[test]
fn a_file_of_version_6_keeps_points_with_and_without_the_look_up_apart() {
    let results = Results::from_json(include_str!("data/results-v6.json")).unwrap();
    assert_eq!((results.records().len(), results.curves(None).unwrap().len()), (5, 5));
    let mut versions = Vec::new();
    for record in results.records() {
        let again = Run::new(200).seed(record.seed()).simulate(record.point()).unwrap();
        assert_eq!(again.tally(), record.tally());
        let mut alone = Results::default();
        alone.add(record).unwrap();
        let file: serde_json::Value = serde_json::from_str(&alone.to_json()).unwrap();
        versions.push(file["version"].as_u64().unwrap());
    }
    assert_eq!(versions, [1, 6, 6, 6, 6]);
    let [without, with, ..] = results.records() else { unreachable!() };
    assert!(with.tally().failures() < without.tally().failures());
    assert!(without.clone().merge(with).unwrap_err().to_string().contains("look-up"));
}

#[test]
fn a_plot_replaces_only_a_plot_of_the_lab_s() {
    let folder = tempfile::tempdir().unwrap();
    let mut results = Results::default();
    results.add(&Run::new(100).simulate(&point(1)).unwrap()).unwrap();
    let plot = Plot::new().curve(results.curves(None).unwrap()[0].clone(), None);
    for name in ["a.svg", "a.png", "a.pdf"] {
        let path = folder.path().join(name);
        plot.save(&path).and_then(|()| plot.save(&path)).unwrap();
        fs::write(&path, "<svg>my drawing</svg>").unwrap();
        assert!(plot.save(&path).unwrap_err().to_string().contains("did not write"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "<svg>my drawing</svg>");
    }
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_mode_and_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("results.json"), folder.path().join("link"));
    write(&path, Run::new(10), &point(1));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    let record = write(&link, Run::new(20), &point(1));
    assert!(link.is_symlink() && Results::read(&path).unwrap().records() == [record]);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&path, fs::Permissions::from_mode(0o440)).unwrap();
    let more = Run::new(30).simulate(&point(1)).unwrap();
    let error = ResultFile::open(&path).unwrap().save(&[more]).unwrap_err();
    assert!(error.to_string().contains("read-only"));
}

#[test]
fn a_file_with_a_key_and_a_function_opens_whole_and_only_the_key_s_run_resumes() {
    let text = include_str!("data/results-v6-key.json");
    let results = Results::from_json(text).unwrap();
    assert_eq!(Results::from_json(&results.to_json()).unwrap(), results);
    assert!(results.to_json().contains("\"version\":6"));
    let [keyed, function] = results.records() else { panic!("two records") };
    let again = |record: &Record| Run::new(50).seed(record.seed()).simulate(record.point());
    assert_eq!(again(keyed).unwrap().tally(), keyed.tally());
    assert!(again(function).unwrap_err().to_string().contains("Python function mine 1"));

    let key = keyed.point().settings().key.as_ref().unwrap();
    let shown = format!("{keyed:?}");
    assert!(shown.contains(&key.digest()) && !shown.contains(&format!("{:?}", key.halves()[0])));
}
