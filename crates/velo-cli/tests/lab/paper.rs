//! From runs to a paper: sweeps, CSV, weighted fits, `which-r` and the look of plots.

use serde_json::json;

use super::{Folder, SMALL, number};

const COUNTS: &str = "dfr run --r 443..491 --d 15 --t 18 --trials 2k";
const ESTIMATE: &str = "dfr rare --r 523 --d 15 --t 18 --precision 1";

/// The texts of an SVG file.
fn texts(folder: &Folder, name: &str) -> Vec<String> {
    let svg = String::from_utf8(folder.read(name)).unwrap();
    let text = |line: &str| Some(line.strip_suffix("</text>")?.split_once('>')?.1.to_owned());
    svg.lines().filter_map(text).collect()
}

#[track_caller]
fn assert_shows(folder: &Folder, name: &str, expected: &[&str]) {
    let texts = texts(folder, name);
    for text in expected {
        assert_eq!(texts.iter().filter(|own| own == text).count(), 1, "{text}: {texts:?}");
    }
}

#[test]
fn a_sweep_is_its_single_runs_and_plots_as_one_curve_for_each_decoder() {
    let (folder, run) = (Folder::new(), "dfr run --r 523 --d 15 --trials 300");
    let sweep = folder.objects(&format!("{run} --t 20..24:2,22 --decoder bgf,simple --out a.json"));
    assert_eq!(Vec::from_iter(sweep.iter().map(|one| &one["t"])), [20, 22, 24, 20, 22, 24]);
    assert_eq!(sweep[4], folder.objects(&format!("{run} --t 22 --decoder simple"))[0]);
    for (option, cause) in
        [("24..20", "backwards"), ("20..24:0", "140..180:10"), ("1..99999", "limit")]
    {
        folder.assert_refused(&format!("{run} --t {option}"), 2, cause);
    }

    folder.text("dfr rare --r 523 --d 15 --t 18 --precision 1 --out a.json");
    folder.write("a.csv", folder.text("dfr merge a.json --csv"));
    folder.text("dfr plot a.json --x t --out a.svg");
    let curves = ["bgf, 5 iterations, d = 15, r = 523", "simple, 10 iterations, d = 15, r = 523"];
    assert_shows(&folder, "a.svg", &curves);
    assert_shows(&folder, "a.svg", &["error weight t", "splitting, converged, 95% interval"]);
    folder.text("dfr plot a.csv --x t --out b.svg");
    assert_eq!(folder.read("a.svg"), folder.read("b.svg"));
    folder.assert_refused(
        "dfr plot a.json --x t --method weighted --out a.svg",
        2,
        "function of r",
    );
}

#[test]
fn csv_is_flat_and_gives_the_fit_of_its_result_file() {
    let folder = Folder::new();
    let table = folder.text(&format!("{COUNTS} --csv --out all.json"));
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    let cell = |name| rows[1][rows[0].iter().position(|own| *own == name).unwrap()];
    let first = &folder.objects(COUNTS)[0];
    let expected = [&first["failures"], &first["dfr"], &first["ci"][0], &first["ci"][1]];
    let cells = ["failures", "dfr", "ci_low", "ci_high"].map(|name| cell(name).parse().ok());
    assert_eq!(cells, expected.map(serde_json::Value::as_f64));
    folder.write("run.csv", &table);
    folder.write("rare.csv", folder.text(&format!("{ESTIMATE} --csv --out all.json")));

    let fit = |files| {
        let (_, object, warnings) =
            folder.run(&format!("dfr fit {files} --r 467..523 --at 900 --json"));
        assert!(!warnings.contains(".csv"), "{warnings}");
        serde_json::from_str::<serde_json::Value>(&object).unwrap()
    };
    let (whole, counted) = (fit("all.json"), fit("run.csv"));
    assert_eq!(whole, fit("rare.csv run.csv"));
    assert_eq!(whole, fit("run.csv rare.csv rare.csv"));
    assert_eq!(
        (&whole["method"], &whole["log2_dfr"]),
        (&json!("best-linear"), &counted["log2_dfr"])
    );
    let weighted = &whole["weighted"];
    assert_eq!(
        (&weighted["estimated_r"], &weighted["extrapolated"]),
        (&json!([523]), &json!(true))
    );
    let [low, high] = [0, 1].map(|end| number(&weighted["interval"][end]));
    assert!(low < number(&weighted["log2_dfr"]) && number(&weighted["log2_dfr"]) < high);

    folder.write("bad.csv", "r,converged,dfr,ci_low,ci_high\n523,true,0.00,0.00,0.00\n");
    folder.assert_refused("dfr fit bad.csv", 1, "line 2: a converged estimate needs");
}

#[test]
fn which_r_says_whether_it_extrapolates() {
    let folder = Folder::new();
    let rows = "bg,9803,9,99\nbgf,9803,2355,40000\nbgf,9901,595,120000\nbgf,9949,90,120000\n";
    folder.write("a.csv", format!("decoder,r,failures,trials\n{rows}"));
    let answer = &folder.objects("dfr which-r a.csv --decoder bgf --target 2^-6")[0];
    assert!(answer["r"] == 9859 && answer["measured_r"] == 9901 && answer["extrapolated"] == false);
    assert_eq!(answer["interval"], json!([9859, 9859]));
    let text = folder.text("dfr which-r a.csv --decoder bgf --target 2^-64");
    assert!(text.contains("extrapolated") && text.contains("no measured point"), "{text}");
    folder.assert_refused("dfr which-r a.csv --decoder bg", 1, "at 2 values of r");
}

#[test]
fn a_plot_takes_its_look_from_the_options_and_explains_every_mark() {
    let folder = Folder::new();
    let table = "r,failures,trials,converged,dfr,ci_low,ci_high\n9803,2355,40000,,,,\n\
        9901,595,120000,,,,\n10037,0,1000,,,,\n10151,,,true,1e-6,5e-7,2e-6\n10883,,,false,0,1e-16,1\n";
    folder.write("a.csv", table);
    let plot = "dfr plot a.csv --method weighted --at 12323 --target 2^-128";
    let look = "--label mine --x-label across --y-label up --size 10x12cm --font-size 8";
    folder.text(&format!("{plot} {look} --out a.svg --out a.pdf --out a.png"));
    assert_shows(&folder, "a.svg", &["mine", "across", "up", "r = 12323", "target 2⁻¹²⁸"]);
    assert_shows(&folder, "a.svg", &["counted, 95% interval", "no failure: upper limit"]);
    assert_shows(&folder, "a.svg", &["splitting, not converged: lower limit", "weighted fit"]);
    assert_shows(&folder, "a.svg", &["extrapolated", "95% interval of the fit"]);
    let pdf = String::from_utf8_lossy(&folder.read("a.pdf")).into_owned();
    assert!(
        pdf.starts_with("%PDF")
            && pdf.contains("/MediaBox [0 0 283.46")
            && pdf.contains("/FontFile2")
    );
    assert_eq!(folder.read("a.png")[16..20], 1181u32.to_be_bytes());

    folder.text(&format!("{plot} --x-limits 9800..10000 --y-limits 2^-8..1 --out a.svg"));
    assert_shows(&folder, "a.svg", &["9800", "10000", "2⁻⁸"]);
    assert!(!texts(&folder, "a.svg").iter().any(|text| text == "11000" || text == "2⁻¹⁶"));
    for (option, cause) in [
        ("--label a --label b", "2 labels"),
        ("--size 1x1", "no room"),
        ("--size 800x600", "1 to 20 inches"),
        ("--y-limits 1..2^-8", "must be rates that rise"),
    ] {
        folder.assert_refused(&format!("{plot} {option} --out b.svg"), 2, cause);
    }
}

#[test]
fn a_table_s_label_gives_a_schedule_by_its_hash() {
    let (folder, mut log) = (Folder::new(), String::new());
    for slope in [92, 90] {
        folder
            .write("mine", format!("velo-schedule 1; r 523; d 15; passes 1; pass {slope} 0 0 0 0"));
        log += &folder.text(&format!("dfr run {SMALL} --schedule mine --trials 9 --json"));
    }
    folder.write("a.log", &log);
    folder.text("dfr plot a.log --out a.svg");
    let last: serde_json::Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    let hash = last["threshold_rule"].as_str().unwrap().rsplit(' ').next().unwrap();
    assert_shows(&folder, "a.svg", &[&format!("schedule, {hash}")]);
}
