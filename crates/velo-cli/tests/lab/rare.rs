//! `velo dfr rare`, and what the other commands do with its files.

use super::{Folder, number};

const POINT: &str = "--r 587 --d 15 --t 18";

#[test]
fn rare_prints_an_estimate_for_each_point_and_stratum_on_any_threads() {
    let folder = Folder::new();
    let line = format!("dfr rare {POINT} --decodes 20k --strata near-n:5..8 --strata type2:4..5");
    let objects = folder.objects(&format!("{line} --threads 1"));
    assert_eq!(objects, folder.objects(&format!("{line} --threads 3")));
    assert_eq!(objects.len(), 4);
    for object in &objects {
        let dfr = number(&object["dfr"]);
        assert!(number(&object["ci"][0]) <= dfr && dfr <= number(&object["ci"][1]));
        assert!((15e3..25e3).contains(&number(&object["decodes"])), "{}", object["decodes"]);
        assert_eq!(object["converged"], object["reasons"].as_array().unwrap().is_empty());
    }
    let overlaps = objects[1]["strata"].as_array().unwrap();
    assert!(overlaps.len() >= 3 && overlaps.last().unwrap()["errors"] == "near-n:5");
    assert_eq!(objects[3]["strata"][0]["keys"], "type2:5");
}

#[test]
fn a_file_is_resumed_replayed_merged_and_plotted() {
    let folder = Folder::new();
    let rare = format!("dfr rare {POINT} --decodes 20k --strata near-n:6 --out rare.json");
    let first = folder.objects(&rare);
    let saved = folder.read("rare.json");
    assert_eq!(folder.objects(&rare), first);
    assert_eq!(folder.read("rare.json"), saved);

    let failures = folder.objects("dfr replay rare.json");
    let expected: f64 = first.iter().map(|object| number(&object["saved_failures"])).sum();
    assert!(expected >= 16.0 && failures.len() as f64 == expected);
    assert!(failures.iter().all(|one| one["failed"] == true && one["confirmed"] == true));
    assert!(folder.text("dfr replay rare.json --failure 2").contains("failure 2, confirmed"));
    folder.assert_refused("dfr replay rare.json --failure 9999", 1, "no saved failure");
    folder.assert_refused("dfr fit rare.json --at 900", 1, "converged estimates at 2 values");

    folder.text("dfr run --r 419..491 --d 15 --t 18 --trials 2k --out plain.json");
    assert!(String::from_utf8(folder.read("plain.json")).unwrap().contains("\"version\":1"));
    folder.text("dfr merge plain.json rare.json --out both.json");
    folder.assert_refused("dfr merge both.json rare.json", 1, "counted twice");
    folder.text("dfr merge plain.json --out both.json");
    folder.text("dfr plot both.json --at 587 --out rates.svg");
    folder.text("dfr plot both.json --strata --out strata.svg");
    let svg = |name| String::from_utf8(folder.read(name)).unwrap();
    assert!(svg("rates.svg").contains("best-linear fit") && svg("rates.svg").contains("splitting"));
    assert!(!svg("rates.svg").contains("near-n") && svg("strata.svg").contains("near-n"));
    folder.assert_refused("dfr plot plain.json --strata --out none.svg", 1, "no strata");
}

#[test]
fn a_time_limit_ends_a_run_that_cannot_converge() {
    let text = Folder::new().text("dfr rare --level 5 --seconds 0.2");
    assert!(text.contains("NOT CONVERGED") && text.contains("replicas"), "{text}");
}

#[test]
fn impossible_budgets_are_refused() {
    let folder = Folder::new();
    folder.assert_refused("dfr rare --r 10151", 2, "--seconds");
    folder.assert_refused("dfr rare --precision 0", 2, "positive number of bits");
    folder.assert_refused("dfr rare --seconds 1 --replicas 2", 2, "replicas");
    folder.assert_refused("dfr rare --seconds 1 --strata type9:3", 2, "list of strata");
    folder.assert_refused("dfr rare --seconds 1 --strata type2:90", 2, "no key");
}

#[test]
fn shards_and_seeds_are_merged_and_plotted_against_t() {
    let (folder, rare) = (Folder::new(), format!("dfr rare {POINT} --decodes 20k"));
    assert!(
        folder
            .text(&format!("{rare} --shard 1/2 --out a.json"))
            .contains("8 of the last round's 16")
    );
    folder.text(&format!("{rare} --shard 2/2 --out b.json"));
    assert_eq!(folder.objects("dfr merge a.json b.json --out all.json"), folder.objects(&rare));
    folder.assert_refused("dfr rare --seconds 1 --shard 1/2", 2, "--shard");

    folder.text(&format!("{rare} --seed 1 --out all.json"));
    assert!(folder.text("dfr merge all.json").contains("2 seeds pooled"));
    assert_eq!(folder.objects("dfr merge all.json")[1]["pooled"]["replicas"], 32);
    folder.text("dfr plot all.json --x t --out t.svg");
    assert!(String::from_utf8(folder.read("t.svg")).unwrap().contains("error weight t"));
}

#[test]
fn a_certificate_is_written_and_verified() {
    let (folder, rare) = (Folder::new(), format!("dfr rare {POINT} --decodes 40k --out run.json"));
    folder.text(&rare);
    folder.assert_refused(&format!("{rare} --certificate ./"), 1, "not a regular file");
    folder.text("dfr merge run.json --out other.json");
    folder.assert_refused(&format!("{rare} --certificate other.json"), 1, "will not replace");
    let estimate = folder.objects(&format!("{rare} --certificate proof.json"));
    let verdict = folder.objects("dfr verify proof.json");
    assert_eq!(verdict[0]["confirmed_by"], "the slow model");
    assert!(number(&verdict[0]["log2_lower_bound"]) < number(&estimate[0]["log2_dfr"]));
    folder.assert_refused("dfr verify run.json", 1, "not a certificate");
}
