//! The C calls give the peers' answers. `contract.c` tests the rest, from C.

#![allow(unsafe_code, reason = "these are calls across the boundary")]

use std::ffi::{CStr, CString, c_int};

use velo_kem::{Backend, BikeL1, BikeL3, BikeL5, KeyDecoder, ParameterSet};
use velo_vectors::json_lines;
use velokem::*;

fn decapsulate(scheme: c_int, ct: &[u8], sk: &[u8]) -> Vec<u8> {
    let mut ss = vec![0; VELO_SHARED_SECRET_BYTES];
    // SAFETY: each pointer goes with its slice's length.
    let status = unsafe {
        velo_decapsulate(scheme, ss.as_mut_ptr(), 32, ct.as_ptr(), ct.len(), sk.as_ptr(), sk.len())
    };
    assert_eq!(status, VELO_OK);
    ss
}

fn decapsulate_with(decoder: c_int, scheme: c_int, ct: &[u8], sk: &[u8]) -> (c_int, Vec<u8>) {
    let mut ss = vec![1; VELO_SHARED_SECRET_BYTES];
    // SAFETY: each pointer goes with its slice's length.
    let status = unsafe {
        let (s, c, k) = (ss.as_mut_ptr(), ct.as_ptr(), sk.as_ptr());
        velo_decapsulate_with_decoder(scheme, s, 32, c, ct.len(), k, sk.len(), decoder)
    };
    (status, ss)
}

#[test]
fn the_default_decoder_accepts_what_bgf_rejects() {
    let sk = include_bytes!("../../velo-cli/tests/data/gathered.bin");
    let ct = include_bytes!("../../velo-cli/tests/data/gathered-ciphertext.bin");
    let sent = include_str!("../../velo-cli/tests/data/gathered-secret.hex").trim();
    let is_sent =
        |ss: &[u8]| ss.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == sent;
    assert!(is_sent(&decapsulate(VELO_BIKE_L1, ct, sk)));
    for decoder in [VELO_DECODER_BGF, VELO_DECODER_BIKE_FLIP, VELO_DECODER_RECALL] {
        let (status, ss) = decapsulate_with(decoder, VELO_BIKE_L1, ct, sk);
        assert_eq!((status, is_sent(&ss)), (VELO_OK, decoder != VELO_DECODER_BGF));
    }
}

#[test]
fn decoders_are_reported_and_checked() {
    let number = |decoder| match decoder {
        KeyDecoder::Recall => VELO_DECODER_RECALL,
        KeyDecoder::BikeFlip => VELO_DECODER_BIKE_FLIP,
        _ => VELO_DECODER_BGF,
    };
    for (scheme, expected) in [
        (VELO_BIKE_L1, number(BikeL1::DEFAULT_DECODER)),
        (VELO_BIKE_L3, number(BikeL3::DEFAULT_DECODER)),
        (VELO_BIKE_L5, number(BikeL5::DEFAULT_DECODER)),
        (VELO_MLKEM768_X25519_BIKE_L3, number(BikeL3::DEFAULT_DECODER)),
        (VELO_BIKE_V52_L1, VELO_DECODER_BIKE_FLIP),
        (0, VELO_ERROR_SCHEME),
    ] {
        assert_eq!(velo_default_decoder(scheme), expected);
    }
    for (decoder, scheme) in [(0, VELO_BIKE_L1), (VELO_DECODER_BGF, VELO_MLKEM768_X25519_BIKE_L1)] {
        let ct = vec![0; velo_ciphertext_bytes(scheme)];
        assert_eq!(
            decapsulate_with(decoder, scheme, &ct, &[1; 64]),
            (VELO_ERROR_DECODER, vec![0; 32])
        );
    }
}

#[test]
fn seeds_give_the_peers_keys_in_each_layout() {
    for case in json_lines("vectors/decaps/bouncycastle.jsonl").unwrap_or_default() {
        let (scheme, seed) = (case.parse("level"), case.bytes("seed"));
        for (layout, field) in
            [(VELO_LAYOUT_LONG, "sk"), (VELO_LAYOUT_COMPACT, "bc_sk"), (VELO_LAYOUT_SEED, "seed")]
        {
            let mut pk = vec![0; velo_public_key_bytes(scheme)];
            let mut sk = vec![0; velo_secret_key_bytes(scheme, layout)];
            let (public, secret) = (pk.as_mut_ptr(), sk.as_mut_ptr());
            // SAFETY: each pointer goes with its vector's length.
            let status = unsafe {
                let (start, length) = (seed.as_ptr(), seed.len());
                velo_keypair_from_seed(scheme, public, pk.len(), secret, sk.len(), start, length)
            };
            assert_eq!((status, &pk, &sk), (VELO_OK, &case.bytes("pk"), &case.bytes(field)));
            assert_eq!(decapsulate(scheme, &case.bytes("ct"), &sk), case.bytes("ss"));
        }
    }
}

#[test]
fn edge_cases_give_the_peers_ciphertexts_and_secrets() {
    let Some(keys) = json_lines("vectors/decaps/keys.jsonl") else { return };
    let mut encapsulations = 0;
    for case in json_lines("vectors/decaps/edge.jsonl").unwrap_or_default() {
        let key = keys.iter().find(|key| key.get("id") == case.get("key")).unwrap_or(&case);
        let (scheme, sk) = (case.parse("level"), key.bytes("sk"));
        let answer = decapsulate_with(VELO_DECODER_BGF, scheme, &case.bytes("ct"), &sk);
        assert_eq!(answer, (VELO_OK, case.bytes("ss")));
        if case.get("m").is_none() {
            continue;
        }
        let (m, pk_len) = (case.bytes("m"), velo_public_key_bytes(scheme));
        let pk = &sk[sk.len() - 32 - pk_len..][..pk_len];
        let (mut ct, mut ss) = (vec![0; velo_ciphertext_bytes(scheme)], vec![0; 32]);
        // SAFETY: each pointer goes with its slice's length.
        let status = unsafe {
            let (c, s, p) = (ct.as_mut_ptr(), ss.as_mut_ptr(), pk.as_ptr());
            velo_hazmat_encapsulate_with_seed(scheme, c, ct.len(), s, 32, p, pk_len, m.as_ptr(), 32)
        };
        assert_eq!((status, ct), (VELO_OK, case.bytes("ct")));
        assert_eq!(ss == case.bytes("ss"), case.parse::<bool>("accepted"));
        encapsulations += 1;
    }
    assert!(encapsulations > 0);
}

#[test]
fn version_5_2_gives_its_known_secrets() {
    for (scheme, level) in [(VELO_BIKE_V52_L1, 1), (VELO_BIKE_V52_L3, 3), (VELO_BIKE_V52_L5, 5)] {
        assert_eq!(velo_secret_key_bytes(scheme, VELO_LAYOUT_LONG), 0);
        let file = format!("vectors/v52/bike-v52-l{level}.rsp");
        for entry in velo_vectors::known_answers(&file).unwrap_or_default() {
            assert_eq!(velo_secret_key_bytes(scheme, VELO_LAYOUT_COMPACT), entry.bytes("sk").len());
            assert_eq!(
                decapsulate(scheme, &entry.bytes("ct"), &entry.bytes("sk")),
                entry.bytes("ss")
            );
        }
    }
}

#[test]
fn version_5_2_makes_an_exchange() {
    let mut pk = [0; VELO_BIKE_L1_PUBLIC_KEY_BYTES];
    let mut sk = [0; VELO_BIKE_V52_L1_SECRET_KEY_BYTES];
    let (mut ct, mut ss) = ([0; VELO_BIKE_L1_CIPHERTEXT_BYTES], [0; 32]);
    // SAFETY: each pointer goes with its array's length.
    let statuses = unsafe {
        let (p, c) = (pk.as_mut_ptr(), ct.as_mut_ptr());
        [
            velo_keypair(VELO_BIKE_V52_L1, p, pk.len(), sk.as_mut_ptr(), sk.len()),
            velo_encapsulate(VELO_BIKE_V52_L1, c, ct.len(), ss.as_mut_ptr(), 32, p, pk.len()),
        ]
    };
    assert_eq!(statuses, [VELO_OK; 2]);
    assert_eq!(decapsulate(VELO_BIKE_V52_L1, &ct, &sk), ss);
}

#[test]
fn each_back_end_is_selected_and_reported_by_its_name() {
    for backend in Backend::available() {
        let name = CString::new(backend.name()).unwrap();
        // SAFETY: both strings end with a zero byte.
        let (status, reported) =
            unsafe { (velo_select_backend(name.as_ptr()), CStr::from_ptr(velo_backend())) };
        assert_eq!((status, reported), (VELO_OK, &*name));
    }
}
