//! `velo dfr` and `velo vet`, as a user runs them.

mod baselines;
mod instances;
mod paper;
mod rare;
mod reproduce;
mod schedules;
mod tune;

use std::fs;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// A small code on which many trials fail.
const SMALL: &str = "--r 523 --d 15 --t 22 --seed 5";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_velo"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    fn run(&self, line: &str) -> (Option<i32>, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    fn text(&self, line: &str) -> String {
        let (status, stdout, stderr) = self.run(line);
        assert_eq!(status, Some(0), "{line}: {stderr}");
        stdout
    }

    /// The JSON lines of a command, without the one field that varies.
    fn objects(&self, line: &str) -> Vec<Value> {
        let parse = |text| {
            let mut object: Value = serde_json::from_str(text).unwrap();
            object.as_object_mut().unwrap().remove("seconds");
            object
        };
        self.text(&format!("{line} --json")).lines().map(parse).collect()
    }

    fn assert_refused(&self, line: &str, status: i32, cause: &str) {
        let (actual, stdout, stderr) = self.run(line);
        assert!(
            actual == Some(status) && stdout.is_empty() && stderr.contains(cause),
            "{line}: {actual:?}, {stderr}"
        );
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap_or_default()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn run_prints_one_object_for_each_admissible_r_and_nothing_else() {
    let (status, stdout, stderr) = Folder::new()
        .run("dfr run --level 1 --r 9740..9810 --decoder BGF --iterations 5 --trials 0.5k --json");
    assert_eq!((status, stderr.as_str()), (Some(0), ""));
    let points: Vec<Value> =
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        points.iter().map(|point| number(&point["r"])).collect::<Vec<_>>(),
        [9749.0, 9803.0]
    );
    for point in points {
        assert_eq!(
            ["d", "t", "iterations", "trials"].map(|name| number(&point[name])),
            [71.0, 134.0, 5.0, 500.0]
        );
        assert_eq!(number(&point["dfr"]), number(&point["failures"]) / 500.0);
        assert!(
            [0.01, number(&point["ci"][0]), number(&point["dfr"]), number(&point["ci"][1]), 0.3]
                .is_sorted()
        );
        assert!(point["decoder"] == "bgf" && number(&point["seconds"]) > 0.0);
    }
}

#[test]
fn an_inadmissible_r_runs_with_a_warning() {
    let (status, stdout, stderr) =
        Folder::new().run("dfr run --r 4801 --d 45 --t 84 --decoder qcbits --trials 50");
    assert!(
        status == Some(0) && stdout.contains("0 of 50") && stderr.contains("not admissible"),
        "{stderr}"
    );
}

#[test]
fn impossible_requests_are_refused_before_anything_is_written() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--r 101 --d 7 --t 203", "2r = 202"),
        ("--d 70", "even"),
        ("--r 9803,1e9", "limit of 262144"),
        ("--r 9804..9810", "no r from"),
        ("--level 2", "1, 3 or 5"),
        ("--decoder bfg", "bike-flip"),
        ("--keys run:99", "run:99"),
        ("--decoder simple --gray-margin 4", "no gray margin"),
        ("--shard 4/3", "no shard 4"),
        ("--threads 0", "threads"),
    ] {
        folder.assert_refused(&format!("dfr run --trials 10 --out a.json {options}"), 2, cause);
    }
    folder.assert_refused("dfr run", 2, "--trials");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);

    folder.write("notes.txt", "mine");
    folder.assert_refused("dfr run --trials 10 --out notes.txt", 1, "notes.txt: not a result file");
    assert_eq!(folder.read("notes.txt"), b"mine");
}

#[test]
fn shards_merge_to_the_whole_run_and_never_twice() {
    let folder = Folder::new();
    for shard in 1..=3 {
        folder.text(&format!(
            "dfr run {SMALL} --trials 1000 --shard {shard}/3 --threads {shard} --out {shard}.json"
        ));
    }
    let whole = folder.objects(&format!("--backend portable dfr run {SMALL} --trials 1000"));
    folder.text("dfr merge 1.json 2.json --out sum.json");
    assert_eq!(folder.objects("dfr merge sum.json 3.json --out sum.json"), whole);

    let before = folder.read("sum.json");
    folder.assert_refused("dfr merge sum.json 2.json --out sum.json", 1, "counted twice");
    folder.assert_refused("dfr merge 1.json --out sum.json", 1, "lose trials");
    assert_eq!(folder.read("sum.json"), before);
}

#[test]
fn a_killed_run_resumes_to_the_counts_of_an_unbroken_one() {
    let folder = Folder::new();
    let line = format!("dfr run {SMALL} --out a.json --threads 1 --trials");
    let mut child = folder.command(&format!("{line} 1e12")).stdout(Stdio::null()).spawn().unwrap();
    while folder.read("a.json").is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let trials = number(&folder.objects("dfr merge a.json")[0]["trials"]) + 500.0;
    assert!(trials > 500.0);
    assert_eq!(
        folder.objects(&format!("{line} {trials}")),
        folder.objects(&format!("dfr run {SMALL} --trials {trials}"))
    );
}

#[cfg(unix)]
#[test]
fn two_signals_at_once_still_give_the_counts() {
    let folder = Folder::new();
    let mut command =
        folder.command(&format!("dfr run {SMALL} --trials 1e12 --threads 1 --out a.json"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while !folder.0.path().join("a.json").exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let twice = format!("kill -INT {0}; kill -TERM {0}", child.id());
    Command::new("sh").args(["-c", &twice]).status().unwrap();
    let Output { status, stdout, .. } = child.wait_with_output().unwrap();
    assert!(
        status.code() == Some(1) && String::from_utf8(stdout).unwrap().contains("trials failed")
    );
}

#[test]
fn a_dash_prints_the_result_file_and_makes_none() {
    let folder = Folder::new();
    let (status, file, report) = folder.run(&format!("dfr run {SMALL} --trials 100 --out -"));
    assert!(status == Some(0) && report.contains("of 100 trials failed"));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 0);
    folder.write("a.json", &file);
    assert_eq!(folder.text("dfr merge a.json --out -"), file);
}

#[test]
fn replay_shows_a_failure_from_a_file_or_from_options() {
    let folder = Folder::new();
    let run = &folder.objects(&format!("dfr run {SMALL} --failures 3 --out a.json"))[0];
    assert_eq!(run["failures"], 3);
    let replay = &folder.objects("dfr replay a.json")[0];
    assert!(replay["failed"] == true && replay["trial"] == run["first_failures"][0]);
    assert_eq!(replay["trace"]["steps"].as_array().unwrap().len(), 7);

    let table = folder.text(&format!("dfr replay {SMALL} --trial {}", replay["trial"]));
    assert!(
        table == folder.text("dfr replay a.json")
            && table.contains("gray")
            && table.contains("failed")
    );
    folder.assert_refused("dfr replay a.json --r 9803 --trial 1", 1, "no record");
}

#[test]
fn fit_gives_the_two_point_example_of_vasseurs_thesis() {
    let folder = Folder::new();
    folder.write(
        "thesis.csv",
        "\u{feff}R;Failures;Trials\r\n10037;66.391;3.747.161.784\r\n10253;5;1.445.221.866\r\n",
    );
    let fit =
        &folder.objects("dfr fit thesis.csv --method two-point --at 12323 --target 2^-128")[0];
    let values = [&fit["log2_dfr"], &fit["simple_interval"][0], &fit["posterior_interval"][1]];
    assert_eq!(values.map(|value| format!("{:.1}", number(value))), ["-146.2", "-172.3", "-130.3"]);
    assert!(fit["least_r"] == 12011 && fit["weight_of_r_minus_2"] == 12009u32.count_ones());
    folder.assert_refused(
        "dfr fit thesis.csv --method quadratic",
        1,
        "thesis.csv: a quadratic fit needs",
    );
}

#[test]
fn a_json_log_gives_the_fit_of_its_result_file() {
    let folder = Folder::new();
    let run = "dfr run --d 15 --t 18 --r 421..470 --keys run:4 --failures 50 --trials 2000 --json";
    let log = folder.text(&format!("{run} --out a.json"));
    folder.write("twice.log", log.repeat(2));
    let [from_file, from_log] = ["a.json", "twice.log"].map(|name| {
        folder
            .objects(&format!("dfr fit {name} --method two-point --iterations 4 --at 600"))
            .remove(0)
    });
    for field in ["log2_dfr", "simple_interval", "log2_density_times_rate", "warnings"] {
        assert!(!from_file[field].is_null() && from_file[field] == from_log[field], "{field}");
    }
}

#[test]
fn fit_and_plot_read_a_result_file_at_any_smaller_iteration_limit() {
    let folder = Folder::new();
    folder.text("dfr run --r 9749,9803,9859 --trials 600 --out a.json");
    let fits = folder.objects("dfr fit a.json --iterations 3,5 --at 9803");
    assert!(fits.len() == 2 && number(&fits[0]["log2_dfr"]) > number(&fits[1]["log2_dfr"]) + 1.0);
    folder.assert_refused("dfr fit a.json --iterations 6", 1, "6 iterations");

    folder.text("dfr plot a.json --method quadratic --out a.svg --out a.PNG");
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains("quadratic fit"));
    assert_eq!(folder.read("a.PNG")[1..4], *b"PNG");
    folder.assert_refused("dfr plot a.json --out a.json", 2, ".svg or .png");
}

#[test]
fn vet_passes_a_fresh_key_and_fails_one_with_a_run_of_ones() {
    let folder = Folder::new();
    folder
        .text(&format!("keygen --public-key a.pub --secret-key a.key --seed {}", "07".repeat(64)));
    let report = folder.text("vet --secret-key a.key --trials 200");
    assert!(
        report.contains("ordinary")
            && report.contains("variable-time")
            && report.contains("offline")
    );

    let mut key = vec![0u8; 2 * 1541 + 32];
    for (block, run) in [(0, 45), (1, 0)] {
        for one in (0..71).map(|i| if i < run { i } else { 2 * i * i + i + 50 }) {
            key[1541 * block + one / 8] |= 1 << (one % 8);
        }
    }
    folder.write("weak.key", key);
    let report = &folder.objects("vet --secret-key weak.key --trials 200")[0];
    assert!(report["verdict"] == "weak" && report["multiplicities"][0] == 44, "{report}");
    folder.assert_refused("vet --secret-key a.pub", 1, "a.pub");
}
