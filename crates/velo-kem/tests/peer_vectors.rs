//! What the peers answer, from the vectors beside the checkout.

#[macro_use]
mod common;

use common::{check_decoder_row, decapsulate, decapsulate_with_bgf, flip_bits};
use velo_kem::{Layout, ParameterSet, PublicKey, SecretKey, hazmat};
use velo_model::kem::hash;
use velo_vectors::{Record, json_lines, known_answers, on_each_backend, table};

/// The rows of a table that are about Round 4, each with its level and its file's first entry.
fn round_four_rows(name: &str) -> Option<Vec<(u8, Record, Record)>> {
    let mut rows = Vec::new();
    for row in table(&format!("vectors/kat/{name}"))? {
        let file = row.text("file");
        if file.ends_with("-sha3-fy.rsp") || file.ends_with("-sha3-fy-compact.rsp") {
            let entry = known_answers(&format!("vectors/kat/{file}"))?.remove(0);
            rows.push((file.as_bytes()[6] - b'0', row, entry));
        }
    }
    assert!(rows.len() >= 12);
    Some(rows)
}

#[test]
fn altered_ciphertexts() {
    let Some(rows) = round_four_rows("decaps.tsv") else { return };
    on_each_backend(|backend| {
        for (level, row, entry) in &rows {
            let mut ciphertext = entry.bytes("ct");
            flip_bits(&mut ciphertext, row.text("flipped_bits"));
            let secret = at_level!(*level, decapsulate(&entry.bytes("sk"), &ciphertext));
            assert_eq!(secret, row.bytes("ss"), "{backend} {row:?}");
        }
    });
}

#[test]
fn decoder_outputs() {
    let Some(rows) = round_four_rows("decoder.tsv") else { return };
    on_each_backend(|_| {
        rows.iter().for_each(|(level, row, entry)| {
            at_level!(*level, check_decoder_row(row, &entry.bytes("sk")))
        })
    });
}

fn check_decapsulations(name: &str, count: usize) {
    fn check<P: ParameterSet>(case: &Record, key: &[u8]) {
        let (id, ciphertext) = (case.text("id"), case.bytes("ct"));
        let rejection = hash(&[&key[key.len() - 32..], &ciphertext]);
        // The peers accept these. We reject every ciphertext with padding bits.
        let folded = id.contains("folded");
        let secret = decapsulate_with_bgf::<P>(key, &ciphertext);
        assert_eq!(secret, if folded { rejection.clone() } else { case.bytes("ss") }, "{id}");
        assert_eq!(secret != rejection, case.parse::<bool>("accepted") && !folded, "{id}");
        // Only with the weak keys of the hard cases does the decoder matter.
        if case.get("catches").is_none() {
            assert_eq!(decapsulate::<P>(key, &ciphertext), secret, "{id}");
        }
        if case.get("m").is_some() {
            let key = SecretKey::<P>::from_bytes(key).unwrap();
            let (made, _) = hazmat::encapsulate_with_seed(
                key.public_key(),
                &case.bytes("m").try_into().unwrap(),
            );
            assert!(made.as_bytes() == ciphertext, "{id}");
        }
    }
    let Some(keys) = json_lines("vectors/decaps/keys.jsonl") else { return };
    let Some(cases) = json_lines(&format!("vectors/decaps/{name}.jsonl")) else { return };
    assert_eq!(cases.len(), count);
    on_each_backend(|_| {
        for case in &cases {
            let holder = keys.iter().find(|key| key.get("id") == case.get("key")).unwrap_or(case);
            at_level!(case.parse("level"), check(case, &holder.bytes("sk")));
        }
    });
}

#[test]
fn hard_cases() {
    check_decapsulations("hard", 100);
}

#[test]
fn edge_cases() {
    check_decapsulations("edge", 99);
}

#[test]
fn padding_cases() {
    check_decapsulations("padding", 15);
}

#[test]
fn bouncy_castle_exchanges() {
    check_decapsulations("bouncycastle", 9);
}

#[test]
fn bouncy_castle_key_files() {
    fn check<P: ParameterSet>(case: &Record) {
        let key = SecretKey::<P>::from_seed(&case.bytes("seed").try_into().unwrap());
        assert!(key.public_key().as_bytes() == case.bytes("pk"));
        assert!(key.public_key().to_der() == case.bytes("spki"));
        assert!(*key.to_bytes(Layout::Long).unwrap() == case.bytes("sk"));
        assert!(*key.to_bytes(Layout::Compact).unwrap() == case.bytes("bc_sk"));
        assert!(*key.to_der(Layout::Compact).unwrap() == case.bytes("pkcs8"));

        let read = SecretKey::<P>::from_der(&case.bytes("pkcs8")).unwrap();
        assert_eq!(*read.public_key(), PublicKey::from_der(&case.bytes("spki")).unwrap());
        let secret = decapsulate::<P>(&read.to_bytes(Layout::Long).unwrap(), &case.bytes("ct"));
        assert!(secret.starts_with(&case.bytes("bc_ss")));
    }
    let Some(cases) = json_lines("vectors/decaps/bouncycastle.jsonl") else { return };
    on_each_backend(|_| cases.iter().for_each(|case| at_level!(case.parse("level"), check(case))));
}
