//! Known answers and hard cases that need no file from outside the repository.

#[macro_use]
mod common;

use sha2::{Digest, Sha256};
use velo_kem::{EphemeralKey, KeyDecoder, Layout, ParameterSet, batch, hazmat, kat};
use velo_model::kem::{Parameters, SecretKey};
use velo_vectors::{Record, on_each_backend};

/// SHA-256 of the 100-entry files of Round 4, with the long and the compact secret key.
const DIGESTS: [(u8, Layout, &str); 6] = [
    (1, Layout::Long, "b87120db2b3d9a5e03633d92e2a3e59a7a9ea51ff71342a85d4be02a5e057f93"),
    (3, Layout::Long, "5595ca0cf2d56125ea22ad2ce2c90e72dddb4c32af63f2ba6887b75a47a71028"),
    (5, Layout::Long, "8c3a6e9fae8134c8ffed9d5c06f6dbe24ee16d3b28f467dc907a251d0d13b386"),
    (1, Layout::Compact, "77853f4831ce668ed3a620218ad7d1dc9eeb920d5c33c9c4c4011fafe773699c"),
    (3, Layout::Compact, "4af64774c8152072bcbdb9f916f04848079a4b119d1a6b4b96fd5371b1addec3"),
    (5, Layout::Compact, "568188a47b53d35ed9622d53b094aa7ddf814ce43d5c503190d5910d4bc1824f"),
];

/// The same of their first three entries, which is what an emulator has time for.
const SHORT_DIGESTS: [(u8, Layout, &str); 6] = [
    (1, Layout::Long, "bbb84b620eef871b54aa3eea0d8da2294e6bd847139c19fd4f4cc6e2ad66fd18"),
    (3, Layout::Long, "319c21073400a33a364d8aaf773b21ba6f58a70b59411435878db8d315c15b8a"),
    (5, Layout::Long, "dc3182cab7ec6a3a52bc89f46316a742d40178c227cc38ecbb18614b8bf534c5"),
    (1, Layout::Compact, "9b0cebc24774a3ce1690160e1340cbcb15870d08ff4c4a999136538dbf850f5e"),
    (3, Layout::Compact, "411afdb5f495260dbf051d8da4f97df36bc7d11161229babfecaa1e029ed0f51"),
    (5, Layout::Compact, "f2ff75baf9ae10feb930a169187a301140fff33333a6d2d83a71bed0431b3818"),
];

/// The same two digests for v5.2. Its files were regenerated from the reference program.
const V52_DIGESTS: [(u8, [&str; 2]); 3] = [
    (
        1,
        [
            "44a2dfa61eef9121fbb17f1254a2e92c28f013e566908972840d749944f7f465",
            "61d5899e96419a172b19af9ee622dc275fc8d91c744fcc4ef6a3aaa7a7f23e12",
        ],
    ),
    (
        3,
        [
            "b4e20a841a486642ac02700d16fc4e56e8e6d640571978ba1c30707c0ec9b041",
            "b82fd8e3407b63fa519981d197454a7b4e74df80afd2dfa233855d024d076b4d",
        ],
    ),
    (
        5,
        [
            "8c4fa524a7d57ce14a548690c3c67d552d14e4babce2860175643d79f89dab8e",
            "88b437412a1771c7e3e6f8e264cdbc52f716f722cb0adff8c8a2d859b92ec63c",
        ],
    ),
];

fn digest<P: ParameterSet>(count: usize, layout: Layout) -> String {
    let mut text = String::new();
    kat::write_rsp::<P>(&mut text, count, layout).unwrap();
    hex::encode(Sha256::digest(text))
}

#[test]
fn nist_files_of_v52() {
    on_each_backend(|backend| {
        for (level, [whole, short]) in V52_DIGESTS {
            let (count, expected) =
                if velo_vectors::is_emulated() { (3, short) } else { (100, whole) };
            assert_eq!(at_v52_level!(level, digest(count, Layout::Compact)), expected, "{backend}");
        }
    });
}

#[test]
fn nist_files() {
    let (count, digests) =
        if velo_vectors::is_emulated() { (3, SHORT_DIGESTS) } else { (100, DIGESTS) };
    on_each_backend(|backend| {
        for (level, layout, expected) in digests {
            assert_eq!(
                at_level!(level, digest(count, layout)),
                expected,
                "{backend} level {level} {layout:?}"
            );
        }
    });
}

#[test]
fn own_hard_cases() {
    fn exchange<P: ParameterSet>(key: &SecretKey, message: &[u8; 32]) -> (bool, String) {
        let mut key = velo_kem::SecretKey::<P>::from_bytes(&key.compact_bytes()).unwrap();
        key.set_decoder(KeyDecoder::Bgf);
        let (ciphertext, sent) = hazmat::encapsulate_with_seed(key.public_key(), message);
        let received = key.decapsulate(&ciphertext);
        (sent == received, hex::encode(received))
    }
    let cases = velo_vectors::parse_table(include_str!("data/hard.tsv"));
    assert!(cases.len() >= 15);
    on_each_backend(|backend| {
        for case in &cases {
            let (level, seed) = (case.parse("level"), case.parse("seed"));
            let key = SecretKey::with_run(Parameters::level(level), &[seed; 64], case.parse("run"));
            let expected = (case.parse("accepted"), case.text("ss").to_owned());
            assert_eq!(
                at_level!(level, exchange(&key, &[!seed; 32])),
                expected,
                "{backend} {case:?}"
            );
        }
    });
}

#[test]
fn every_path_accepts_what_bgf_rejects_unless_it_is_given_bgf() {
    fn check<P: ParameterSet>(case: &Record) {
        let supports =
            ["h0", "h1"].map(|half| case.text(half).split(',').map(|one| one.parse().unwrap()));
        let (parameters, supports) = (common::model::<P>(), supports.map(Iterator::collect));
        let stored = SecretKey { parameters, supports, sigma: vec![0; 32] }.compact_bytes();
        let keys =
            [Some(KeyDecoder::Bgf), Some(KeyDecoder::BikeFlip), Some(KeyDecoder::Recall), None];
        let keys = keys.map(|decoder| {
            let mut key = velo_kem::SecretKey::<P>::from_bytes(&stored).unwrap();
            assert_eq!(key.decoder(), KeyDecoder::Recall);
            decoder.into_iter().for_each(|decoder| key.set_decoder(decoder));
            key
        });

        let (ciphertext, sent) = hazmat::encapsulate_with_seed(keys[0].public_key(), &[7; 32]);
        let together = batch::decapsulate(keys.iter().map(|key| (key, &ciphertext)));
        for (i, (key, together)) in keys.into_iter().zip(together).enumerate() {
            let received = key.decapsulate(&ciphertext);
            assert_eq!(received == sent, i > 0, "{} with {}", P::NAME, key.decoder());
            assert_eq!(together.unwrap(), received);
            assert_eq!(EphemeralKey::from(key).decapsulate(&ciphertext), received);
        }
    }
    let cases = velo_vectors::parse_table(include_str!("data/gathered.tsv"));
    assert_eq!(cases.len(), 3);
    on_each_backend(|_| cases.iter().for_each(|case| at_level!(case.parse("level"), check(case))));
}
