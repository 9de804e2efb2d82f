//! BF-Max, PickyFix, min-sum and the look-up, through the commands.

use super::Folder;

const NEAR: &str = "--r 587 --d 15 --t 18 --errors near-n:12";

#[test]
fn each_runs_replays_and_is_estimated_by_splitting() {
    let folder = Folder::new();
    for decoder in ["bf-max", "pickyfix", "min-sum"] {
        let point = format!("--r 373 --d 15 --t 16 --decoder {decoder} --lookup");
        let plain = &folder.objects(&format!("dfr run {point} --trials 3000 --out {decoder}"))[0];
        assert_eq!(plain["lookup"], true);
        let replay = folder.text(&format!("dfr replay {decoder}"));
        assert!(replay.contains("confirmed on the slow model") && replay.contains("failed"));
        let rare = &folder.objects(&format!("dfr rare {point} --decodes 8000"))[0];
        let ratio = rare["dfr"].as_f64().unwrap() / plain["dfr"].as_f64().unwrap();
        assert!((0.4..2.5).contains(&ratio), "{decoder}: {ratio}");
    }
}

#[test]
fn a_log_of_runs_keeps_the_look_up_apart_and_joins_lines_that_do_not_name_it() {
    let folder = Folder::new();
    let run = |options: &str| folder.text(&format!("dfr run {NEAR} --trials 200 --json {options}"));
    let (without, with) = (run("--r 613"), run("--r 613 --lookup"));
    folder.write("log", without.replacen("\"lookup\":false,", "", 1) + &with);
    let curves = velo_lab::Curves::read(&[folder.0.path().join("log")], &[]).unwrap().curves;
    let shape = |curve: &velo_lab::Curve| (curve.label().contains("look-up"), curve.points().len());
    assert_eq!(curves.iter().map(shape).collect::<Vec<_>>(), [(false, 2), (true, 2)]);
}

#[test]
fn settings_that_would_do_nothing_are_refused() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--decoder bf-max --threshold refit", "has no threshold"),
        ("--decoder min-sum --gray-margin 2", "has no gray margin"),
        ("--decoder min-sum --r 262139 --d 137", "over the limit"),
        ("--bike3 --lookup", "cannot work with noise"),
    ] {
        folder.assert_refused(&format!("dfr run --trials 1 {options}"), 2, cause);
    }
}
