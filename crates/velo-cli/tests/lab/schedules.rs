//! `--schedule` and `velo dfr decode`.

use super::{Folder, SMALL};

const SAMPLE: &str = include_str!("../../../velo-ring/tests/data/v1.schedule");
const SMALL_SCHEDULE: &str =
    "velo-schedule 1; r 523; d 15; passes 3; pass 92 0 0 0 0; pass 70 0 0 0 6; pass 68 0 0 1 3";

#[test]
fn a_result_file_holds_its_schedule() {
    let folder = Folder::new();
    folder.write("mine", SMALL_SCHEDULE);
    folder.write("other", SMALL_SCHEDULE.replace("92", "84"));
    let run = |name: &str| {
        folder
            .objects(&format!("dfr run {SMALL} --schedule {name} --trials 200 --out r.json"))
            .remove(0)
    };
    let (mine, other) = (run("mine"), run("other"));
    assert_eq!((&mine["schedule"], &mine["iterations"]), (&SMALL_SCHEDULE.into(), &3.into()));
    assert_ne!(mine["failures"], other["failures"]);
    folder.write("mine", "gone");
    let replayed = &folder.objects("dfr replay r.json")[0];
    assert!(replayed["failed"] == true && replayed["confirmed"] == true);
    assert_eq!(replayed["point"]["schedule"], SMALL_SCHEDULE);

    let run = format!("dfr run {SMALL} --trials 1");
    folder.assert_refused(&format!("{run} --schedule mine"), 1, "mine: line 1: not a schedule");
    folder.assert_refused(&format!("{run} --decoder schedule"), 2, "needs a schedule file");
    folder.assert_refused(&format!("{run} --schedule other --decoder bgf"), 2, "has no schedule");
    folder.assert_refused(&format!("{run} --schedule other --threshold max"), 2, "own thresholds");
    folder.assert_refused("dfr run --trials 1 --schedule other", 2, "is for d = 15, not d = 71");
}

#[test]
fn the_estimator_runs_a_schedule() {
    let folder = Folder::new();
    folder.write("mine", SMALL_SCHEDULE);
    let point = "--d 15 --t 13 --schedule mine --iterations 5";
    let estimate = &folder.objects(&format!("dfr rare {point} --decodes 40k"))[0];
    assert_eq!(estimate["schedule"], SMALL_SCHEDULE);
    // Plain simulation gives about 2^-13.
    assert!((-17.0..-10.0).contains(&estimate["dfr"].as_f64().unwrap().log2()), "{estimate}");
}

#[test]
fn decaps_runs_a_schedule() {
    let folder = Folder::new();
    folder.write("sample", SAMPLE);
    folder.write("small", SMALL_SCHEDULE);
    folder.text("keygen --public-key p --secret-key s");
    let sent = folder.text("encaps --public-key p --ciphertext c");
    let decaps = "decaps --secret-key s --ciphertext c --schedule";
    assert_eq!(folder.text(&format!("{decaps} sample")), sent);
    assert_ne!(folder.text(&format!("{decaps} sample --iterations 1")), sent);
    folder.assert_refused(&format!("{decaps} small"), 2, "is for r = 523 and d = 15");
}

#[test]
fn decode_reads_plain_words_and_replays() {
    let folder = Folder::new();
    folder.text(&format!("dfr run {SMALL} --trials 100 --out r.json"));
    let replayed = folder.objects("dfr replay r.json").remove(0);
    let [h0, h1] = [0, 1].map(|half| &replayed["instance"]["key"][half]);
    let light = serde_json::json!({"h0": h0, "h1": h1, "error": [7, 1045]});
    folder.write(
        "words",
        format!("\u{feff}{replayed}\r\n# A remark\r\n{light}\r\n").replace("1045]", "1045.0]"),
    );
    let decoded = folder.objects("dfr decode words --r 523 --d 15 --t 22");
    assert_eq!(decoded[0]["error_weight"], replayed["trace"]["outcome"]["error_weight"]);
    assert!(
        decoded[0]["failed"] == true && decoded[1]["failed"] == false && decoded[1]["line"] == 3
    );
    assert!(folder.text("dfr decode words --r 523 --d 15 --t 22").ends_with("1 of 2 failed\n"));

    folder.assert_refused("dfr decode words --r 541 --d 15", 1, "line 1: the word has r = 523");
    folder.assert_refused("dfr decode words --r 523 --d 15 --t 20", 1, "the word has t = 22");
    for (text, cause) in [
        (light.to_string().replace("1045", "1046"), "line 1: the error has a position that is not"),
        (light.to_string().replace("1045", "7"), "repeated position"),
        (light.to_string().replace("1045", "8.5"), "floating point `8.5`"),
        (light.to_string().replace("h1", "h2"), "missing field `h1`"),
        (light.to_string().replace('}', ""), "EOF"),
        (String::new(), "nothing to decode"),
    ] {
        folder.write("words", text);
        folder.assert_refused("dfr decode words --r 523 --d 15 --t 22", 1, cause);
    }
}

#[test]
fn recall_decodes_the_saved_failures_of_bgf() {
    let folder = Folder::new();
    for (name, level) in [("bgf5-l1", 1), ("bgf7-l1", 1), ("bgf5-l3", 3), ("bgf5-l5", 5)] {
        let Some(words) = velo_vectors::text(&format!("dfr/failures/{name}.jsonl")) else { return };
        folder.write("words", words);
        for (decoder, failed) in [("bgf", true), ("recall", false)] {
            let outcomes =
                folder.objects(&format!("dfr decode words --level {level} --decoder {decoder}"));
            assert!(
                outcomes.len() == 3 && outcomes.iter().all(|it| it["failed"] == failed),
                "{name}"
            );
        }
    }
    folder.assert_refused(
        "dfr run --r 523 --d 15 --t 9 --decoder recall --trials 1",
        2,
        "exists only for",
    );
}

/// Each schedule in the manual that `tune` made is the one that ships.
#[test]
fn the_manual_gives_the_constants_of_recall() {
    let (folder, manual) = (Folder::new(), include_str!("../../../../docs/recall.md"));
    let files = manual.split("```").filter_map(|block| block.strip_prefix("text\n# Made by"));
    let levels = files.zip([1, 3, 5]).map(|(file, level)| {
        folder.write("shown", format!("#{file}"));
        let [shown, shipped] = ["--schedule shown", "--decoder recall"].map(|decoder| {
            folder.objects(&format!("dfr run --level {level} {decoder} --trials 1")).remove(0)
        });
        assert_eq!(shown["schedule"], shipped["schedule"]);
    });
    let shipped = [71, 103, 137].into_iter().filter_map(velo_ring::schedule::recall);
    assert_eq!(levels.count(), shipped.count());
}
