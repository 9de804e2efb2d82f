//! The vectors that `reference.py` makes, on every back end.

use sha3::{Digest, Sha3_256};
use velo_hybrid::{BikeL1, BikeL3, Level, SecretKey};

fn check<L: Level>(scheme: &str) {
    let mut rows = velo_vectors::parse_table(include_str!("data/vectors.tsv"));
    rows.retain(|row| row.text("scheme") == scheme);
    assert_eq!(rows.len(), 4);
    for row in rows {
        let key = SecretKey::<L>::from_seed(&row.bytes("sk").try_into().unwrap());
        let seed = row.bytes("seed").try_into().unwrap();
        let (mut ciphertext, sent) = key.public_key().encapsulate_with_seed(&seed);
        assert_eq!(Sha3_256::digest(key.public_key().as_bytes())[..], row.bytes("sha3_256_pk"));
        assert_eq!(Sha3_256::digest(&ciphertext)[..], row.bytes("sha3_256_ct"));
        assert_eq!(sent.as_ref(), row.bytes("ss"));
        assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
        [0, 1088, 1120].into_iter().for_each(|start| ciphertext[start] ^= 1);
        assert_eq!(key.decapsulate(&ciphertext).unwrap().as_ref(), row.bytes("ss_altered"));
    }
}

#[test]
fn the_independent_script_agrees() {
    velo_vectors::on_each_backend(|_| {
        check::<BikeL1>("mlkem768-x25519-bike-l1");
        check::<BikeL3>("mlkem768-x25519-bike-l3");
    });
}
