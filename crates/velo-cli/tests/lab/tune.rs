//! `velo dfr tune`.

use super::Folder;

const CODE: &str = "--r 523 --d 15 --t 14";
const SEARCH: &str = "dfr tune --r 523 --d 15 --t 14 --passes 3 --words 300";

fn failures(folder: &Folder, decoder: &str) -> u64 {
    let line = format!("dfr run {CODE} {decoder} --iterations 3 --trials 3000");
    folder.objects(&line)[0]["failures"].as_u64().unwrap()
}

#[test]
fn a_search_improves_on_its_start_and_resumes_to_the_same_result() {
    let folder = Folder::new();
    folder.write("poor", "velo-schedule 1; r 523; d 15; passes 1; pass 88 0 0 0 0");
    let search = format!("{SEARCH} --start poor");
    let whole = folder.text(&format!("{search} --rounds 8 --threads 1 --out tuned"));
    assert_eq!(whole.as_bytes(), folder.read("tuned"));
    let [before, after] =
        ["poor", "tuned"].map(|it| failures(&folder, &format!("--schedule {it}")));
    assert!(4 * after < before, "{after} against {before}");

    let resumed = format!("{search} --checkpoint c --threads 3 --out tuned");
    assert_ne!(folder.text(&format!("{resumed} --rounds 3")), whole);
    assert_eq!(folder.text(&format!("{resumed} --rounds 8")), whole);
    folder.assert_refused(&format!("{resumed} --rounds 2"), 1, "already at round 8");
    folder.assert_refused(&format!("{resumed} --seed 1"), 1, "other options");
}

#[test]
fn a_line_is_fitted_for_another_decoder() {
    let folder = Folder::new();
    let tuned = &folder.objects(&format!("{SEARCH} --line simple --rounds 6"))[0];
    let [refit, ours] = ["refit", tuned["threshold"].as_str().unwrap()]
        .map(|rule| failures(&folder, &format!("--decoder simple --threshold {rule}")));
    assert!(ours < refit, "{ours} against {refit}");
}

#[test]
fn given_failures_and_the_seed_change_the_search() {
    let folder = Folder::new();
    folder.text("dfr run --r 523 --d 15 --t 22 --trials 20 --out plain.json");
    folder.write("words", folder.text("dfr replay plain.json --json"));
    let population = |name: &str, options: &str| {
        folder.text(&format!("{SEARCH} --rounds 2 --checkpoint {name} {options}"));
        serde_json::from_slice::<serde_json::Value>(&folder.read(name)).unwrap()["population"]
            .take()
    };
    let plain = population("a", "");
    assert!(plain != population("b", "--failures words") && plain != population("c", "--seed 1"));
    folder.assert_refused(
        &format!("{SEARCH} --failures plain.json"),
        1,
        "no failure that `rare` saved",
    );
}

#[test]
fn bad_options_and_other_files_are_refused() {
    let folder = Folder::new();
    folder.write("notes", "mine");
    for (options, status, cause) in [
        ("--passes 21", 2, "1 to 20"),
        ("--d 257", 2, "limit of 255"),
        ("--words 5", 2, "100 to 1000000"),
        ("--threads 0", 2, "0 threads"),
        ("--line schedule", 2, "no single line"),
        ("--out notes", 1, "did not write this file"),
        ("--checkpoint notes", 1, "notes: not a checkpoint"),
    ] {
        folder.assert_refused(&format!("dfr tune {options}"), status, cause);
    }
    assert_eq!(folder.read("notes"), b"mine");
}
