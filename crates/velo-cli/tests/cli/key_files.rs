//! Hybrids, other programs' key files, encryption, fingerprints and keys that are used once.

use std::fs;
use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use sha2::{Digest, Sha256};

use crate::Folder;

const DECAPS: &str = "decaps --ciphertext ciphertext.bin --secret-key";

#[test]
fn a_hybrid_needs_no_scheme_after_keygen() {
    let folder = Folder::new();
    folder.run("keygen --scheme mlkem768-x25519-bike-l1 --public-key p --secret-key s");
    let secret = folder.run("encaps --public-key p --ciphertext c");
    assert_eq!(folder.run("decaps --secret-key s --ciphertext c"), secret);
    assert_eq!(["s", "p", "c"].map(|name| folder.read(name).len()), [64, 2757, 2693]);
    assert!(!folder.run("inspect p").contains("assumed"));
    folder.refuses("decaps --secret-key secret.pem --ciphertext c", 1, "expected bike-l1 to match");
    folder.refuses("decaps --secret-key s --ciphertext c --decoder bg", 2, "has no choice");
    // A scheme for study has public keys of just this length.
    folder.write("p", [folder.read("p"), b"\n".into()].concat());
    folder.refuses("encaps --public-key p --ciphertext d", 1, "with a newline added");
}

#[test]
fn oqs_providers_files_are_read_and_written() {
    let Some(text) = velo_vectors::text("cases/keys/oqs-provider.json") else { return };
    let case: serde_json::Value = serde_json::from_str(&text).unwrap();
    let folder = Folder::new();
    for (name, digits) in case.as_object().unwrap() {
        folder.write(name, digits.as_str().unwrap());
    }
    let secret = folder.run("decaps --secret-key pkcs8 --ciphertext ciphertext");
    assert_eq!(secret.trim(), case["shared_secret"]);

    let is_as_theirs = |line: &str, name: &str| {
        folder.run(&format!("convert {line} ours --format der --force"));
        assert_eq!(format!("{:x}", base16ct::HexDisplay(&folder.read("ours"))), case[name]);
    };
    is_as_theirs("pkcs8", "pkcs8");
    folder.run("convert pkcs8 long --format raw");
    is_as_theirs("--layout oqs-provider long", "pkcs8");
    is_as_theirs(
        "--oid 1.3.9999.99.80 --scheme bike-l3 spki_with_other_oid",
        "spki_with_other_oid",
    );
    assert_eq!(folder.run("convert certificate -"), folder.run("convert pkcs8 - --public"));
    assert!(folder.run("inspect certificate").contains("are not checked"));
}

#[test]
fn any_scheme_can_have_an_identifier() {
    let folder = Folder::new();
    for scheme in ["bike-l3 --layout oqs-provider", "mlkem768-x25519-bike-l3", "qcbits-4801"] {
        folder.run(&format!(
            "keygen --scheme {scheme} --oid 1.3.9999.7 --public-key p --secret-key s --force"
        ));
        folder.refuses(
            "inspect s",
            1,
            "OID 1.3.9999.7 stands for no scheme: name one with --scheme",
        );
        folder.refuses("inspect p --scheme bike-l5", 1, "expected a bike-l5");
        let named = format!("--scheme {}", scheme.split(' ').next().unwrap());
        let secret = folder.run(&format!("encaps {named} --public-key p --ciphertext c --force"));
        assert_eq!(folder.run(&format!("decaps {named} --secret-key s --ciphertext c")), secret);
    }
    for (options, cause) in [
        ("--oid 1.3.9999.7 --format raw", "only PEM and DER"),
        ("--oid 1.3.6.1.4.1.22554.5.8.2", "stands for bike-l3"),
        ("--oid 2.16.840.1.101.3.4.4.2", "a seed would be taken for another"),
        ("--oid 1.3.4294967296", "not an object identifier"),
        ("--oid bike", "not an object identifier"),
        ("--layout oqs-provider --format hex", "needs PEM or DER"),
    ] {
        folder.refuses(&format!("convert seed.pem out {options}"), 2, cause);
    }
}

#[test]
fn an_encrypted_key_needs_its_passphrase() {
    let folder = Folder::new();
    folder.write("right", "correct horse\r\n");
    folder.write("wrong", "correct horse \n");
    folder.write("empty", "\n");
    let secret = folder.text("shared-secret.hex");
    assert_eq!(folder.run(&format!("{DECAPS} encrypted.pem --passphrase-file right")), secret);
    let mut by_variable = folder.command("convert encrypted.pem - --passphrase-env WORDS");
    by_variable.env("WORDS", "correct horse").assert().stdout(folder.text("seed.pem"));

    folder.run("keygen --public-key p --secret-key s --format der --passphrase-file right");
    let found = folder.json("inspect s --passphrase-file right");
    assert_eq!(found["container"], "encrypted-pkcs8");
    assert_eq!(found["fingerprint"], folder.json("inspect p")["fingerprint"]);

    for (line, status, cause) in [
        ("inspect s", 1, "s: is an encrypted key: give the passphrase with --passphrase-file"),
        ("inspect s --passphrase-file wrong", 1, "the passphrase is wrong"),
        ("inspect s --passphrase-file hunter2", 1, "--passphrase-file: cannot read"),
        ("inspect s --passphrase-env hunter2", 1, "no such variable"),
        ("inspect - --passphrase-file -", 2, "only one of"),
        ("encaps --public-key s --ciphertext c", 1, "is an encrypted secret key"),
        ("convert secret.pem out --passphrase-file right", 1, "use --new-passphrase-file"),
        ("convert secret.pem out --encrypt", 2, "no terminal"),
        ("convert secret.pem out --new-passphrase-file empty", 1, "passphrase has 0 bytes"),
        ("convert secret.pem out --new-passphrase-file right --format raw", 2, "needs PEM or DER"),
        ("convert secret.pem right --new-passphrase-file right --force", 1, "the same file"),
        ("convert public.pem out --new-passphrase-file right", 1, "expected a BIKE secret key"),
    ] {
        assert!(!folder.refuses(line, status, cause).contains("hunter2"));
    }
}

#[test]
fn every_form_of_a_pair_has_one_fingerprint() {
    let folder = Folder::new();
    folder.run("convert public.pem raw --format raw");
    let digest = format!("sha256:{:x}", base16ct::HexDisplay(&Sha256::digest(folder.read("raw"))));
    for name in ["raw", "public.pem", "secret.pem", "long.bin", "seed.bin --scheme bike-l1"] {
        assert_eq!(folder.json(&format!("inspect {name}"))["fingerprint"], digest);
        assert!(folder.run(&format!("inspect {name}")).contains(&digest));
    }
    assert!(folder.json("inspect ciphertext.bin")["fingerprint"].is_null());
    assert!(folder.json("inspect seed.bin")["fingerprint"].is_null());
    assert!(folder.run("inspect seed.bin").contains("no fingerprint until --scheme"));
}

#[test]
fn of_several_commands_only_one_consumes_a_key() {
    let folder = Folder::new();
    let mut left = folder.snapshot();
    left.remove(&folder.path("secret.pem"));
    let start = |_| {
        let mut command = folder.command(&format!("{DECAPS} secret.pem --consume"));
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    let done = [(); 6].map(start).map(|child| child.wait_with_output().unwrap());
    assert_eq!(done.iter().filter(|output| output.status.success()).count(), 1);
    assert_eq!(done.map(|output| output.stdout).concat(), folder.read("shared-secret.hex"));
    assert!(folder.snapshot() == left);
}

#[test]
fn a_key_is_consumed_only_if_it_was_used() {
    let folder = Folder::new();
    folder.refuses("decaps --secret-key secret.pem --ciphertext long.bin --consume", 1, "expected");
    folder.refuses(&format!("{DECAPS} - --consume"), 2, "cannot be -");
    folder.refuses(&format!("{DECAPS} . --consume"), 1, "not a regular file");

    // A reported decoding failure is a use.
    let named = "--scheme qcbits-4801";
    folder.run(&format!("keygen {named} --public-key p --secret-key lost"));
    folder.run(&format!("encaps {named} --public-key p --ciphertext c"));
    folder.run(&format!("keygen {named} --public-key other --secret-key s"));
    folder
        .command(&format!("decaps {named} --secret-key s --ciphertext c --consume"))
        .assert()
        .code(1);
    assert!(!fs::exists(folder.path("s")).unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn consuming_follows_links_and_loses_no_secret() {
    let folder = Folder::new();
    let before = folder.snapshot();
    let full = fs::File::create("/dev/full").unwrap();
    folder.command(&format!("{DECAPS} secret.pem --consume")).stdout(full).assert().code(1);
    assert!(folder.snapshot() == before);

    fs::hard_link(folder.path("long.bin"), folder.path("twin")).unwrap();
    folder.refuses(&format!("{DECAPS} twin --consume"), 1, "another hard link");
    std::os::unix::fs::symlink("secret.pem", folder.path("link")).unwrap();
    assert_eq!(folder.run(&format!("{DECAPS} link --consume")), folder.text("shared-secret.hex"));
    assert!(!fs::exists(folder.path("secret.pem")).unwrap());
}

#[test]
fn a_file_with_other_blocks_is_not_consumed() {
    let folder = Folder::new();
    folder.run("keygen --public-key stranger --secret-key s");
    let [key, public, secret] =
        ["secret.pem", "public.pem", "shared-secret.hex"].map(|name| folder.text(name));
    let block = |label| format!("-----BEGIN {label}-----\nMAA=\n-----END {label}-----\n");
    let others = ["EC PRIVATE KEY", "RSA PRIVATE KEY", "CERTIFICATE"].map(block);
    for other in others.into_iter().chain([folder.text("stranger")]) {
        for file in [[&*key, &other, ""], [&other, &key, ""], [&key, &public, &other]] {
            folder.write("bundle", file.concat());
            folder.refuses(&format!("{DECAPS} bundle --consume"), 1, "other PEM blocks");
        }
        assert_eq!(folder.run(&format!("{DECAPS} bundle")), secret);
    }
    folder.write("pair", public + &key);
    assert_eq!(folder.run(&format!("{DECAPS} pair --consume")), secret);
    assert!(!fs::exists(folder.path("pair")).unwrap());
}

#[test]
fn a_bare_seed_is_not_consumed_on_a_guess() {
    let folder = Folder::new();
    folder.refuses(&format!("{DECAPS} seed.bin --consume"), 1, "name one with --scheme");
    let secret = folder.run(&format!("{DECAPS} seed.bin --consume --scheme bike-l1"));
    assert_eq!(secret, folder.text("shared-secret.hex"));

    folder.run("keygen --scheme mlkem768-x25519-bike-l1 --public-key p --secret-key s");
    folder.refuses(&format!("{DECAPS} s --consume"), 1, "name one with --scheme");
    let secret = folder.run("encaps --public-key p --ciphertext c");
    assert_eq!(folder.run("decaps --secret-key s --ciphertext c --consume"), secret);
    assert!(["seed.bin", "s"].iter().all(|name| !fs::exists(folder.path(name)).unwrap()));
}

#[cfg(unix)]
#[test]
fn a_key_is_consumed_only_if_the_secret_is_kept() {
    let folder = Folder::new();
    let (before, line) = (folder.snapshot(), format!("{DECAPS} secret.pem --consume"));
    for redirection in [">/dev/null", ">&-"] {
        let script = format!("exec \"$0\" {line} {redirection}");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_velo")]);
        let done = shell.assert().code(1);
        assert!(String::from_utf8_lossy(&done.get_output().stderr).contains("would be lost"));
        assert!(folder.snapshot() == before);
    }
    folder.command(&line).stdout(fs::File::create(folder.path("out")).unwrap()).assert().success();
    assert_eq!(folder.read("out"), folder.read("shared-secret.hex"));
    assert!(!fs::exists(folder.path("secret.pem")).unwrap());
}
