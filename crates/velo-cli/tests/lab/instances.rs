//! One key, and saved failures decoded again.

use serde_json::{Value, json};

use super::{Folder, SMALL};

const CODE: &str = "--r 523 --d 15 --t 22";

fn column(objects: &[Value], name: &str) -> Vec<Value> {
    objects.iter().map(|object| object[name].clone()).collect()
}

#[test]
fn run_measures_one_key_as_vet_does_and_keeps_it_secret() {
    let folder = Folder::new();
    let seed = "07".repeat(64);
    folder.text(&format!("keygen --r 9803 --seed {seed} --public-key p --secret-key s"));
    let vetted = folder.text("vet --secret-key s --r 9803 --trials 200 --spectrum --json");
    let vetted: Value = serde_json::from_str(&vetted).unwrap();
    let run = folder.objects("dfr run --key s --r 9803 --trials 200 --out k.json").remove(0);
    assert!(run["failures"] == vetted["failures"] && run["failures"] != 0);
    assert!(run.get("key").is_none() && run["key_digest"].is_string());
    let table = folder.text("dfr merge k.json --csv");
    assert!(table.contains(",key_digest,") && !table.contains(",key,"), "{table}");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(folder.0.path().join("k.json").metadata().unwrap().mode() & 0o777, 0o600);
    }

    // The same key as positions, in any order, is the same point.
    let replayed = folder.objects("dfr replay k.json --no-confirm").remove(0);
    let [mut h0, h1]: [Vec<u64>; 2] =
        serde_json::from_value(replayed["instance"]["key"].clone()).unwrap();
    h0.reverse();
    folder.write("plain", format!("\u{feff}{:#}\r\n", json!({"h0": h0, "h1": h1})));
    folder.write("replayed", replayed.to_string());
    assert_eq!(folder.objects("dfr run --key plain --r 9803 --trials 200")[0], run);
    assert_eq!(folder.objects("dfr run --key replayed --trials 200")[0], run);

    let mut spectrum = vec![0; 9803 / 2 + 1];
    for (index, a) in h1.iter().enumerate() {
        h1[..index].iter().for_each(|b| spectrum[(a - b).min(9803 + b - a) as usize] += 1);
    }
    assert_eq!(vetted["spectrum"][1], json!(spectrum));

    folder.assert_refused("dfr run --key replayed --r 9901 --trials 1", 2, "key has r = 9803");
    folder.assert_refused("dfr run --key plain --r 523 --trials 1", 2, "not below 523");
    folder.assert_refused("dfr run --key plain --keys run:9 --trials 1", 2, "no class of keys");
    folder.assert_refused("dfr run --key p --r 9803 --trials 1", 1, "public key, expected");
    folder.assert_refused("dfr run --decoder python --trials 1", 2, "in Python");
}

#[test]
fn saved_failures_are_decoded_again_in_another_way() {
    let folder = Folder::new();
    let point = "--r 523 --d 15 --t 16 --threshold max:1 --trials 60";
    let saved = folder.objects(&format!("dfr run {point} --iterations 2 --out r.json")).remove(0);
    let again = folder.objects("dfr decode r.json");
    assert_eq!(json!(column(&again, "trial")), saved["first_failures"]);
    assert!(again.iter().all(|one| one["failed"] == true));

    // The same decoder keeps its threshold, and another starts from its own.
    let other = "--r 523 --d 15 --t 16 --trials 60 --decoder bg";
    for (change, replay, run) in [
        ("--iterations 9", "--iterations 9", &*format!("{point} --iterations 9")),
        ("--decoder bg", "--with bg", other),
    ] {
        let failing = folder.objects(&format!("dfr run {run}")).remove(0);
        let failing = failing["first_failures"].as_array().unwrap();
        let decoded = folder.objects(&format!("dfr decode r.json {change}"));
        assert!(decoded.iter().all(|one| one["failed"] == failing.contains(&one["trial"])));
        let mended = decoded.iter().find(|one| one["failed"] == false).unwrap();
        let line = format!("dfr replay r.json {replay} --trial {}", mended["trial"]);
        assert_eq!(folder.objects(&line)[0]["failed"], false);
    }
    folder.assert_refused("dfr explain r.json --r 541", 1, "no matching record");
}

#[test]
fn explain_tells_the_three_kinds_apart_as_longer_decodings_do() {
    let folder = Folder::new();
    folder.text(&format!("dfr run {SMALL} --trials 200 --out r.json"));
    let found = folder.objects("dfr explain r.json");
    let weights = |iterations: u32| {
        let decoded = folder.objects(&format!("dfr decode r.json --iterations {iterations}"));
        Vec::from_iter(
            column(&decoded, "error_weight").into_iter().zip(column(&decoded, "syndrome_weight")),
        )
    };
    let (now, next, last) = (weights(5), weights(6), weights(105));
    for (index, one) in found.iter().enumerate() {
        assert_eq!((one["error_weight"].clone(), one["syndrome_weight"].clone()), now[index]);
        assert_eq!(one["fate"] == "decoded", last[index].0 == 0);
        let is_still = now[index] == next[index] && now[index] == last[index];
        assert!(is_still || one["kind"] != "stuck", "{one}");
        assert!(one["kind"] == "unfinished" || one["fate"] == one["kind"], "{one}");
    }
    let stuck = found.iter().filter(|one| one["kind"] == "stuck").count();
    assert!(stuck > 0 && folder.text("dfr explain r.json").contains(&format!(": {stuck} stuck, ")));

    // A shift of h1 has a syndrome of weight d, and no counter reaches d.
    let key = folder.objects("dfr replay r.json")[0]["instance"]["key"].clone();
    let ones = key[1].as_array().unwrap().iter();
    let error = Vec::from_iter(ones.map(|one| 523 + (one.as_u64().unwrap() + 500) % 523));
    folder.write("word", json!({"h0": key[0], "h1": key[1], "error": error}).to_string());
    let explain = |rule: &str| {
        let line = format!("dfr explain word {CODE} --decoder simple --threshold fixed:{rule}");
        folder.objects(&format!("{line} --iterations 2")).remove(0)
    };
    let stuck = explain("15");
    assert!(stuck["kind"] == "stuck" && stuck["syndrome_weight"] == 15);
    let near = json!({"block": 1, "shift": 500, "overlap": 15, "distance": 0, "error_overlap": 15});
    assert_eq!(stuck["near_codeword"], near);
    // A threshold of 1 flips most positions, and then flips them back.
    let cycle = explain("1");
    assert!(cycle["kind"] == "oscillating" && cycle["period"] == 2);
    let late = explain("15,15,15,1");
    assert!(late["kind"] == "unfinished" && late["fate"] == "oscillating");
    assert_eq!(late["fate_iteration"], 4);
}

#[test]
fn words_in_a_list_have_their_own_lines_and_a_huge_one_is_refused() {
    let folder = Folder::new();
    let ones = Vec::from_iter((0..15).map(|index| index * index));
    let word = json!({"h0": ones, "h1": ones, "error": [7]}).to_string();
    let line = format!("dfr decode words {CODE}");
    folder.write("words", format!("[\n{word},\n\n{word}\n]\n[]\n{word}"));
    assert_eq!(column(&folder.objects(&line), "line"), [2, 4, 7]);
    for (text, cause) in [
        (format!("[\n{},\n{word}\n]", word.replace("[7]", "[7,7]")), "line 2: the error has a rep"),
        (format!("[\n{word},\n{}]", word.replace("[7]", "\n[-7]")), "line 4: invalid type"),
        (format!("[{word}\n{word}]"), "line 2: expected `,` or `]`"),
        (format!("[{word},"), "no object starts here"),
        (word.replace("[7]", &format!("[{}7]", "7,".repeat(1 << 19))), "over 524288 positions"),
    ] {
        folder.write("words", text);
        folder.assert_refused(&line, 1, cause);
    }
}
