//! Bad input and bad usage: the status, and what the message says.

use crate::Folder;

#[test]
fn swapped_and_mismatched_files_are_named() {
    let folder = Folder::new();
    folder.run("keygen --scheme bike-l3 --public-key p3 --secret-key s3");
    for (key, ciphertext, cause) in [
        (
            "public.pem",
            "ciphertext.bin",
            "public.pem: is a bike-l1 public key, expected a BIKE secret",
        ),
        ("ciphertext.bin", "ciphertext.bin", "is a bike-l1 ciphertext, expected a BIKE secret key"),
        ("secret.pem", "long.bin", "long.bin: is a bike-l1 secret key, expected a BIKE ciphertext"),
        (
            "s3",
            "ciphertext.bin",
            "is a bike-l1 ciphertext, expected bike-l3 to match the key in s3",
        ),
        ("shared-secret.hex", "ciphertext.bin", "like a shared secret"),
        (".", "ciphertext.bin", ".: is a directory"),
        ("absent", "ciphertext.bin", "absent: cannot read"),
    ] {
        folder.refuses(&format!("decaps --secret-key {key} --ciphertext {ciphertext}"), 1, cause);
    }
    for (line, cause) in [
        ("encaps --scheme bike-l1 --public-key p3 --ciphertext c", "expected a bike-l1 public key"),
        ("encaps --public-key seed.bin --ciphertext c", "secret seed, expected a BIKE public key"),
        ("convert seed.bin out", "name one with --scheme"),
        ("convert secret.pem out --layout seed", "seed is not known"),
        ("convert public.pem out --layout long", "expected a BIKE secret key"),
        ("convert ciphertext.bin out --format pem", "no PEM or DER form"),
        ("convert ciphertext.bin out --public", "expected a key"),
    ] {
        folder.refuses(line, 1, cause);
    }
}

#[test]
fn damaged_files_are_explained() {
    let folder = Folder::new();
    let pem = folder.text("secret.pem");
    let hex = folder.run("convert secret.pem - --format hex");
    folder.run("convert public.pem der --format der");
    folder.run("convert public.pem raw --format raw");
    let flipped = |name| {
        let mut bytes = folder.read(name);
        bytes[0] ^= 1;
        bytes
    };
    let ed25519 = [&b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"[..], &[9; 32]].concat();
    let cases: [(Vec<u8>, &str); 17] = [
        (vec![], "is empty"),
        (vec![0; (1 << 20) + 1], "is larger than 1 MiB"),
        (vec![0; 1540], "has 1540 bytes, expected a BIKE key or ciphertext of 64, 1541,"),
        ("Hello, Bob!".into(), "is text, but not PEM, hex or base64"),
        (hex[1..].into(), "has an odd number of hex digits"),
        (format!("\nO{}", &hex[1..]).into(), "has a character that is not a hex digit on line 2"),
        (pem[..500].into(), "is PEM that stops before its END line"),
        (pem[28..].into(), "has no PEM BEGIN line"),
        (pem.repeat(2).into(), "has more than one PEM block"),
        (pem.replacen('\n', "\n!", 1).into(), "is PEM with damaged base64"),
        (pem.replace("PRIVATE KEY", "ENCRYPTED PRIVATE KEY").into(), "has the wrong PEM label"),
        (pem.replace("PRIVATE KEY", "CMS").into(), "is a PEM \"CMS\""),
        (pem.replace("PRIVATE KEY", "PUBLIC KEY").into(), "has the wrong PEM label"),
        (ed25519, "is a public key of another algorithm (OID 1.3.101.112)"),
        (folder.read("der")[..1541].into(), "has DER that is damaged"),
        (flipped("raw"), "is not a valid bike-l1 public key: the public key has even weight"),
        (flipped("long.bin"), "is not a valid bike-l1 secret key: the secret key's indices"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad", bytes);
        let message = folder.refuses("inspect bad", 1, &format!("error: bad: {cause}"));
        assert!(message.len() < 300, "it may quote the file: {message}");
    }
}

#[test]
fn bad_usage_has_status_two() {
    let folder = Folder::new();
    for (line, cause) in [
        ("", "Usage"),
        ("keygen --public-key p", "--secret-key"),
        ("exchange --scheme bike-l2", "expected one of bike-l1"),
        ("kat --scheme bike-l1-sha3-fy-compact", "pass --layout compact"),
        ("kat --layout seed", "long, compact"),
        ("bench --runs 0", "--runs"),
        ("exchange --backend abacus", "available: portable"),
        ("keygen --public-key - --secret-key -", "only one of"),
        ("decaps --secret-key - --ciphertext -", "only one of"),
        ("encaps --public-key public.pem --ciphertext -", "shared secret goes to standard output"),
        ("decaps --secret-key s --ciphertext c --decoder qcbits", "expected one of b, bg"),
    ] {
        folder.refuses(line, 2, cause);
    }
    for seed in ["c0ffee".into(), "c0ffee".repeat(21) + "zz", "-c0ffee".into()] {
        let line = format!("keygen --public-key p --secret-key s --seed={seed}");
        assert!(
            !folder.refuses(&line, 2, "expected 64 bytes as 128 hex digits").contains("c0ffee")
        );
    }
}
