//! The KEM's operations, from bytes to bytes: parsing, key checks, system randomness and wiping
//! are all timed.

use oqs::kem::Kem;
use velo_kem::{
    Ciphertext, KeyDecoder, Layout, ParameterSet, PublicKey, SecretBytes, SecretKey, batch,
};

use crate::cold::race_cold;
use crate::race::{contestant, race};

const BATCH: usize = 32;

fn export<P: ParameterSet>(key: &SecretKey<P>) -> (Vec<u8>, SecretBytes) {
    (key.public_key().as_bytes().to_vec(), key.to_bytes(Layout::Long).unwrap())
}

fn keygen<P: ParameterSet>() -> (Vec<u8>, SecretBytes) {
    export(&SecretKey::<P>::generate().unwrap())
}

fn encaps<P: ParameterSet>(public_key: &[u8]) -> (Vec<u8>, [u8; 32]) {
    let (ciphertext, secret) =
        PublicKey::<P>::from_bytes(public_key).unwrap().encapsulate().unwrap();
    (ciphertext.as_bytes().to_vec(), *secret.as_bytes())
}

fn decaps_with<P: ParameterSet>(key: &SecretKey<P>, ciphertext: &[u8]) -> [u8; 32] {
    *key.decapsulate(&Ciphertext::from_bytes(ciphertext).unwrap()).as_bytes()
}

fn decaps<P: ParameterSet>(secret_key: &[u8], ciphertext: &[u8]) -> [u8; 32] {
    decaps_with(&SecretKey::<P>::from_bytes(secret_key).unwrap(), ciphertext)
}

pub fn beside_peer<P: ParameterSet>(peer: &Kem, rounds: usize, is_cold: bool) {
    let (public_key, secret_key) = keygen::<P>();
    let (ciphertext, secret) = encaps::<P>(&public_key);
    let peer_encaps =
        || peer.encapsulate(peer.public_key_from_bytes(&public_key).unwrap()).unwrap();
    let peer_decaps = || {
        let key = peer.secret_key_from_bytes(&secret_key).unwrap();
        peer.decapsulate(key, peer.ciphertext_from_bytes(&ciphertext).unwrap()).unwrap()
    };
    assert!(peer_decaps().as_ref() == secret && decaps::<P>(&secret_key, &ciphertext) == secret);

    for (operation, contestants) in [
        ("keygen", [contestant(keygen::<P>), contestant(|| peer.keypair().unwrap())]),
        ("encaps", [contestant(|| encaps::<P>(&public_key)), contestant(peer_encaps)]),
        ("decaps", [contestant(|| decaps::<P>(&secret_key, &ciphertext)), contestant(peer_decaps)]),
    ] {
        let [ours, theirs] =
            if is_cold { race_cold(rounds, contestants) } else { race(rounds, contestants) };
        println!("| {} | {operation} | {ours:.1} | {theirs:.1} | {:.2}x |", P::NAME, theirs / ours);
    }
}

/// The decoders that a key can be given, from bytes and with a parsed key.
pub fn beside_bgf<P: ParameterSet>(rounds: usize) {
    let (public_key, secret_key) = keygen::<P>();
    let (ciphertext, secret) = encaps::<P>(&public_key);
    let parse = |decoder| {
        let mut key = SecretKey::<P>::from_bytes(&secret_key).unwrap();
        key.set_decoder(decoder);
        key
    };
    let (decoders, ciphertext) =
        ([KeyDecoder::Bgf, KeyDecoder::BikeFlip, KeyDecoder::Recall], &ciphertext);
    let keys = decoders.map(parse);
    assert!(keys.iter().all(|key| decaps_with(key, ciphertext) == secret));

    let from_bytes = |decoder| contestant(move || decaps_with(&parse(decoder), ciphertext));
    let parsed = keys.each_ref().map(|key| contestant(|| decaps_with(key, ciphertext)));
    for (name, contestants) in [("from bytes", decoders.map(from_bytes)), ("parsed", parsed)] {
        let [bgf, flip, recall] = race(rounds, contestants);
        println!("| {} | {name} | {bgf:.1} | {:.3} | {:.3} |", P::NAME, flip / bgf, recall / bgf);
    }
}

pub fn beside_single_calls<P: ParameterSet>(rounds: usize) {
    let (public_keys, secret_keys): (Vec<_>, Vec<_>) = (0..BATCH).map(|_| keygen::<P>()).unzip();
    let ciphertexts: Vec<_> = public_keys.iter().map(|key| encaps::<P>(key).0).collect();
    let parse = |bytes: &SecretBytes| SecretKey::<P>::from_bytes(bytes).unwrap();
    let (parsed_public, parsed_secret) =
        (PublicKey::<P>::from_bytes(&public_keys[0]).unwrap(), parse(&secret_keys[0]));

    let batch_keygen = || {
        batch::generate::<P>(BATCH)
            .unwrap()
            .iter()
            .for_each(|key| drop(std::hint::black_box(export(key))))
    };
    let batch_decaps = || {
        let keys: Vec<_> = secret_keys.iter().map(parse).collect();
        batch::decapsulate(keys.iter().zip(&ciphertexts))
    };
    let single_encaps = || encaps::<P>(&public_keys[0]);
    let single_decaps = || decaps::<P>(&secret_keys[0], &ciphertexts[0]);
    for (name, items, contestants) in [
        ("keygen in a batch of 32", BATCH, [contestant(batch_keygen), contestant(keygen::<P>)]),
        (
            "encaps in a batch of 32",
            BATCH,
            [contestant(|| batch::encapsulate::<P>(&public_keys)), contestant(single_encaps)],
        ),
        ("decaps in a batch of 32", BATCH, [contestant(batch_decaps), contestant(single_decaps)]),
        (
            "encaps to a parsed key",
            1,
            [contestant(|| parsed_public.encapsulate()), contestant(single_encaps)],
        ),
        (
            "decaps with a parsed key",
            1,
            [
                contestant(|| decaps_with(&parsed_secret, &ciphertexts[0])),
                contestant(single_decaps),
            ],
        ),
    ] {
        let [all, single] = race(rounds, contestants);
        let each = all / items as f64;
        println!(
            "| {} | {name} | {each:.1} | {single:.1} | {:.1}% | {:.2}x |",
            P::NAME,
            100.0 * each / single,
            single / each
        );
    }
}
