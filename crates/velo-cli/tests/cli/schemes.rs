//! The schemes beside BIKE v5.1, and the choice of block size and decoder.

use sha2::{Digest, Sha256};

use crate::Folder;

fn sha256(text: impl AsRef<[u8]>) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn names(folder: &Folder) -> Vec<String> {
    let schemes = folder.json("schemes");
    schemes.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap().into()).collect()
}

#[test]
fn all_49_published_digests() {
    let Some(rows) = velo_vectors::table("vectors/kat/digests.tsv") else { return };
    assert_eq!(rows.len(), 49);
    let folder = Folder::new();
    for row in rows {
        let name =
            row.text("file").trim_end_matches(".rsp").replace("-compact", " --layout compact");
        assert_eq!(
            sha256(folder.run(&format!("kat --scheme {name}"))),
            row.text("sha256_100_entries"),
            "{name}"
        );
    }
}

/// This needs no file from outside the repository.
#[test]
fn first_known_answers_on_every_back_end() {
    let folder = Folder::new();
    let is_of_the_peers =
        |name: &String| !["qcbits", "v52", "mlkem"].iter().any(|part| name.contains(part));
    let names: Vec<_> = names(&folder).into_iter().filter(is_of_the_peers).collect();
    assert_eq!(names.len(), 46);
    for backend in velo_vectors::backends() {
        let entry =
            |name| folder.run(&format!("kat --scheme {name} --count 1 --backend {backend}"));
        assert_eq!(
            sha256(names.iter().map(entry).collect::<String>()),
            "7f48402ccc30bf89e2add3bd802f830a803f78e1f7110841bfe363192725ffd2",
            "{backend}"
        );
    }
}

#[test]
fn every_row_of_the_peers_altered_ciphertexts() {
    let Some(rows) = velo_vectors::table("vectors/kat/decaps.tsv") else { return };
    assert_eq!(rows.len(), 104);
    let folder = Folder::new();
    for row in rows {
        let entry =
            &velo_vectors::known_answers(&format!("vectors/kat/{}", row.text("file"))).unwrap()[0];
        let (bits, mut ciphertext) = (row.text("flipped_bits"), entry.bytes("ct"));
        let (first, last) = bits.split_once('-').unwrap_or((bits, bits));
        for bit in first.parse::<usize>().unwrap()..=last.parse().unwrap() {
            ciphertext[bit / 8] ^= 1 << (bit % 8);
        }
        folder.write("s", entry.bytes("sk"));
        folder.write("c", ciphertext);
        let line = format!(
            "decaps --scheme {} --secret-key s --ciphertext c",
            row.text("file").trim_end_matches(".rsp")
        );
        match row.text("ss") {
            "error" => drop(folder.refuses(&line, 1, "c: decoding failed")),
            secret => assert_eq!(folder.run(&line).trim(), secret.to_lowercase(), "{row:?}"),
        }
    }
}

#[test]
fn every_scheme_works_through_files() {
    let folder = Folder::new();
    for (i, name) in names(&folder).iter().enumerate() {
        let run = |line: &str| folder.run(&format!("{line} --scheme {name}"));
        assert!(run("exchange").contains("The secrets match."));
        let (format, seeds) = match i % 3 {
            0 => ("--format hex", [String::new(), String::new()]),
            _ => ("", [64, 32].map(|length| format!("--seed {}", "9c".repeat(length)))),
        };
        run(&format!("keygen --force --public-key p --secret-key s {format} {}", seeds[0]));
        let secret = run(&format!("encaps --force --public-key p --ciphertext c {}", seeds[1]));
        assert_eq!(run("decaps --secret-key s --ciphertext c"), secret, "{name}");
        assert_eq!(
            folder.json(&format!("inspect s --scheme {name}"))["kind"],
            "secret-key",
            "{name}"
        );
        assert_eq!(
            folder.json(&format!("inspect p --scheme {name}"))["kind"],
            "public-key",
            "{name}"
        );
    }
}

#[test]
fn a_scheme_is_asked_for_only_where_the_length_does_not_tell_it() {
    let folder = Folder::new();
    folder.run("keygen --scheme r2-bike1-cca-l1 --public-key p --secret-key s");
    assert_eq!(folder.read("p").len(), 2946);
    folder.refuses(
        "encaps --public-key p --ciphertext c",
        1,
        "fits r2-bike1-cca-l1, r2sub-bike1-cca-l1",
    );
    let secret = folder.run("encaps --scheme R2_BIKE1_CCA_L1 --public-key p --ciphertext c");
    assert_eq!(folder.run("decaps --secret-key s --ciphertext c"), secret);
    assert_eq!(folder.json("inspect p --scheme r2-bike1-cca-l1")["or_kind"], "ciphertext");

    folder.refuses("convert s out --public", 1, "does not give the public key");
    folder.refuses("convert s out --format pem", 2, "no object identifier");
    folder.refuses("convert s out --layout compact", 2, "no compact layout");
    folder.refuses("vet --secret-key s", 1, "expected one of the bike-* schemes");
    folder.refuses(
        "encaps --scheme bike-l1-aes-fy --public-key public.pem --ciphertext out",
        1,
        "is a bike-l1 public key",
    );
}

#[test]
fn any_decoder_reads_a_ciphertext_of_version_5_1() {
    let folder = Folder::new();
    let secret = folder.run("encaps --public-key public.pem --ciphertext c");
    let decaps = "decaps --secret-key secret.pem --ciphertext c";
    for decoder in ["b", "bg", "bgb", "BGF", "backflip-plus", "bike-flip", "recall"] {
        assert_eq!(folder.run(&format!("{decaps} --decoder {decoder}")), secret);
    }
    assert_ne!(folder.run(&format!("{decaps} --decoder bike-flip --iterations 1")), secret);
    folder.refuses(&format!("{decaps} --decoder simple"), 2, "expected one of b, bg");
    folder.refuses(&format!("{decaps} --iterations 0"), 2, "expected 1 to 100");
    folder.refuses("exchange --scheme r2sub-bike2-cpa-l1 --decoder bg", 2, "has no choice");
}

#[test]
fn the_default_decoder_accepts_what_bgf_rejects() {
    let folder = Folder::new();
    let is_accepted = |options: &str| {
        let line = "decaps --secret-key gathered.pem --ciphertext gathered-ciphertext.bin";
        folder.run(&format!("{line} {options}")) == folder.text("gathered-secret.hex")
    };
    assert!(
        ["", "--r 12323", "--decoder recall", "--decoder bike-flip"].map(is_accepted) == [true; 4]
    );
    // Alone, the iterations are those of the specification's decoder.
    assert!(["--decoder bgf", "--iterations 5"].map(is_accepted) == [false; 2]);
}

#[test]
fn reports_name_the_decoder_that_runs() {
    use velo_kem::{BikeL1, BikeL3, BikeL5, ParameterSet};
    let folder = Folder::new();
    let [first, third, fifth] =
        [BikeL1::DEFAULT_DECODER, BikeL3::DEFAULT_DECODER, BikeL5::DEFAULT_DECODER]
            .map(|it| it.name());
    let schemes = folder.json("schemes");
    for (name, decoder) in [
        ("bike-l1", first),
        ("bike-l3", third),
        ("bike-l5", fifth),
        ("mlkem768-x25519-bike-l3", third),
        ("bike-l1-aes-fy", first),
        ("bike-v52-l1", "bike-flip"),
        ("r2-bike1-cca-l1", "bgf"),
    ] {
        let row = schemes.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
        assert_eq!(row["decoder"], decoder, "{name}");
    }
    for (options, decoder) in [("", first), ("--r 12757", "bgf"), ("--decoder bg", "bg")] {
        assert_eq!(folder.json(&format!("exchange {options}"))["decoder"], decoder);
    }
}

#[test]
fn a_schedule_tells_its_scheme_and_is_read_once() {
    let folder = Folder::new();
    let schedule = velo_ring::schedule::recall(103).unwrap().to_string();
    let from_stdin = |line: &str, text: &str| {
        assert_cmd::Command::from_std(folder.command(line)).write_stdin(text).output().unwrap()
    };
    let report = from_stdin("bench --runs 1 --json --schedule -", &schedule);
    let report: serde_json::Value = serde_json::from_slice(&report.stdout).unwrap();
    assert_eq!(report.as_array().unwrap().len(), 3);
    assert_eq!([&report[2]["scheme"], &report[2]["decoder"]], ["bike-l3", "schedule"]);

    let (other_d, endless) = (schedule.replace("d 103", "d 15"), "#".repeat(2 << 20));
    for (line, text, status, cause) in [
        ("exchange", &other_d, 2, "d = 15, which no level"),
        ("exchange", &endless, 1, "over 1 MiB, the limit for a schedule"),
        ("decaps --secret-key secret.pem --ciphertext -", &schedule, 2, "only one of"),
        ("decaps --secret-key s --ciphertext c --passphrase-file -", &schedule, 2, "only one of"),
        ("dfr decode - --level 3", &schedule, 2, "only one input can be -"),
    ] {
        let refusal = from_stdin(&format!("{line} --schedule -"), text);
        let message = String::from_utf8_lossy(&refusal.stderr);
        assert!(refusal.status.code() == Some(status) && message.contains(cause), "{message}");
    }
}

#[test]
fn the_block_size_can_be_chosen() {
    let folder = Folder::new();
    for (scheme, bytes) in [
        ("--r 12757", 1595),
        ("--scheme bike-v52-l1 --r 12757", 1595),
        ("--scheme r2-bike1-cca-l1 --r 11261", 2816),
    ] {
        folder.run(&format!("keygen {scheme} --force --public-key p --secret-key s"));
        assert_eq!(folder.read("p").len(), bytes);
        let secret = folder.run(&format!("encaps {scheme} --force --public-key p --ciphertext c"));
        let line =
            format!("decaps {scheme} --decoder bg --iterations 3 --secret-key s --ciphertext c");
        assert_eq!(folder.run(&line), secret);
    }
    folder.run("keygen --r 12757 --force --public-key p --secret-key s");
    let vetting = folder.json("vet --r 12757 --secret-key s --trials 50");
    assert_eq!(vetting["scheme"], "bike-l1 (r = 12757)");
    assert_eq!([&vetting["trials"], &vetting["failures"]], [50, 0]);
    folder.refuses("vet --secret-key s", 1, "If it was made with --r, give that again");
    folder.refuses("exchange --r 12300", 2, "12277 and 12301");
    folder.refuses("exchange --r 70000", 2, "over the limit");
    folder.refuses("exchange --r 587", 2, "too small");
}

#[test]
fn version_5_2_gives_its_known_answers() {
    let Some(rows) = velo_vectors::table("vectors/v52/digests.tsv") else { return };
    assert_eq!(rows.len(), 3);
    let folder = Folder::new();
    for row in rows {
        let line = format!("kat --scheme {}", row.text("file").trim_end_matches(".rsp"));
        assert_eq!(sha256(folder.run(&line)), row.text("sha256_100_entries"), "{line}");
    }
}

#[test]
fn only_its_secret_key_tells_version_5_2() {
    let folder = Folder::new();
    folder.run("keygen --scheme bike-v52-l1 --public-key p --secret-key s");
    assert_eq!(folder.json("inspect s")["scheme"], "bike-v52-l1");
    assert!(folder.run("inspect p").contains("v5.1 is assumed"));
    assert!(!folder.run("inspect public.pem").contains("assumed"));

    let decaps = "decaps --secret-key s --ciphertext c";
    let as_v51 = folder.run("encaps --public-key p --ciphertext c");
    assert_ne!(folder.run(decaps), as_v51);
    let secret = folder.run("encaps --force --scheme BIKE-v5.2-L1 --public-key p --ciphertext c");
    assert_eq!(folder.run(decaps), secret);
    assert_eq!(folder.run(&format!("{decaps} --decoder bgf")), secret);

    folder.refuses("convert s out --layout long", 2, "no long layout, expected seed or compact");
    folder.refuses("convert s out --format pem", 2, "no object identifier");
    folder.refuses(&format!("{decaps} --scheme bike-l1"), 1, "is a bike-v52-l1 secret key");
    let mut key = folder.read("s");
    key[2 * 1541] ^= 1;
    folder.write("s", key);
    folder.refuses(decaps, 1, "the public key inside the secret key does not belong to it");
}
