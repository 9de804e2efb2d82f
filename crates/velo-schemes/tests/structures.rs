//! Certificates, other programs' layouts, and the parameters of encrypted keys.

use velo_kem::pkcs8::der::{AnyRef, Encode, Tag, pem};
use velo_kem::pkcs8::{LineEnding, ObjectIdentifier};
use velo_kem::{BikeL1, BikeL3, Layout, PublicKey, SecretKey};
use velo_schemes::Scheme;
use velo_schemes::files::{Expected, Object, read_with_passphrase};

const BIKE_L1: &str = "1.3.6.1.4.1.22554.5.8.1";
const ED25519: &str = "1.3.101.112";

fn tagged(tag: Tag, parts: &[&[u8]]) -> Vec<u8> {
    AnyRef::new(tag, &parts.concat()).unwrap().to_der().unwrap()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    tagged(Tag::Sequence, parts)
}

fn octets(parts: &[&[u8]]) -> Vec<u8> {
    tagged(Tag::OctetString, parts)
}

fn algorithm(oid: &str, parameters: &[u8]) -> Vec<u8> {
    sequence(&[&ObjectIdentifier::new_unwrap(oid).to_der().unwrap(), parameters])
}

fn spki(oid: &str, key: &[u8]) -> Vec<u8> {
    sequence(&[&algorithm(oid, &[]), &tagged(Tag::BitString, &[&[0], key])])
}

fn pkcs8(oid: &str, key: &[&[u8]]) -> Vec<u8> {
    sequence(&[&[2, 1, 0], &algorithm(oid, &[]), &octets(&[&octets(key)])])
}

/// Version 3 with an extension, or else version 1.
fn certificate(spki: &[u8], is_v3: bool) -> Vec<u8> {
    let (signer, empty) = (algorithm(ED25519, &[]), sequence(&[]));
    let [version, extensions]: [&[u8]; 2] =
        if is_v3 { [&[0xa0, 3, 2, 1, 2], &[0xa3, 2, 0x30, 0]] } else { [&[], &[]] };
    let signed = [version, &[2, 1, 7], &signer, &empty, &empty, &empty, spki, extensions];
    sequence(&[&sequence(&signed), &signer, &tagged(Tag::BitString, &[&[0; 65]])])
}

fn key(seed: u8) -> SecretKey<BikeL1> {
    SecretKey::from_seed(&[seed; 64])
}

/// The public key of whatever was read, or the refusal.
fn read(file: impl AsRef<[u8]>, scheme: Option<Scheme>) -> Result<Vec<u8>, String> {
    let expected = Expected { scheme, ..Expected::default() };
    let found = read_with_passphrase(file.as_ref(), &expected, Some(b"words"));
    match found.map_err(|error| error.to_string())?.object {
        Object::PublicKey(key) => Ok(key.as_bytes().to_vec()),
        Object::SecretKey(key, _) => Ok(key.public_key().unwrap().as_bytes().to_vec()),
        _ => panic!("it was not taken for a key"),
    }
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, scheme: Option<Scheme>, cause: &str) {
    let message = read(file, scheme).map(drop).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_chain_gives_its_one_bike_key() {
    let [ours, other] = [key(1), key(2)].map(|key| key.public_key().clone());
    for is_v3 in [false, true] {
        let block = |spki: &[u8]| {
            pem::encode_string("CERTIFICATE", LineEnding::LF, &certificate(spki, is_v3)).unwrap()
        };
        let (leaf, authority) = (block(&ours.to_der()), block(&spki(ED25519, &[9; 32])));
        assert_eq!(read(certificate(&ours.to_der(), is_v3), None).unwrap(), ours.as_bytes());
        for chain in [format!("{leaf}{authority}"), format!("{authority}{leaf}")] {
            assert_eq!(read(chain, None).unwrap(), ours.as_bytes());
        }
        assert_refused(&authority, None, "another algorithm (OID 1.3.101.112)");
        assert_refused(leaf + &block(&other.to_der()), None, "several certificates");
    }
}

#[test]
fn a_bad_key_in_a_chain_never_gives_way_to_another() {
    let armour = |der: &[u8]| pem::encode_string("CERTIFICATE", LineEnding::LF, der).unwrap();
    let block = |spki: &[u8]| armour(&certificate(spki, true));
    let ours = key(1).public_key().clone();
    let (good, authority) = (block(&ours.to_der()), block(&spki(ED25519, &[9; 32])));
    let level_3 = SecretKey::<BikeL3>::from_seed(&[1; 64]).public_key().clone();
    let named = || Some(Scheme::default());
    for (bad, cause) in [
        (spki(BIKE_L1, &[0; 1541]), "weight"),
        (spki(BIKE_L1, &[9; 1540]), "wrong length"),
        (level_3.to_der().to_vec(), "is a bike-l3 public key"),
        (spki("1.3.9999.7", level_3.as_bytes()), "OID 1.3.9999.7"),
    ] {
        for scheme in [None, named()] {
            assert_refused(block(&bad) + &good, scheme, "several certificates");
        }
        assert_refused(block(&bad) + &authority, named(), cause);
        assert_refused(authority.clone() + &block(&bad), named(), cause);
    }
    let cut = armour(&certificate(&ours.to_der(), true)[..1000]);
    assert_refused(cut + &good, None, "DER that is damaged");

    // The keys of real authorities are not counted: EdDSA, ECDSA, RSA and ML-DSA.
    for length in [32, 57, 65, 97, 133, 270, 398, 526, 1038, 1312, 1952, 2592] {
        let chain = good.clone() + &block(&spki(ED25519, &vec![9; length]));
        assert_eq!(read(chain, None).as_deref(), Ok(ours.as_bytes()), "{length}");
    }
}

#[test]
fn old_bouncy_castle_wraps_its_public_keys_twice() {
    let public = key(1).public_key().clone();
    let old = spki(BIKE_L1, &octets(&[public.as_bytes()]));
    assert_eq!(read(&old, None).unwrap(), public.as_bytes());
    assert_eq!(PublicKey::from_der(&old), Ok(public));
}

#[test]
fn oqs_providers_second_public_key_must_match() {
    let (ours, other) = (key(1), key(2));
    let long = ours.to_bytes(Layout::Long).unwrap();
    let [good, bad] =
        [&ours, &other].map(|key| pkcs8(BIKE_L1, &[&long, key.public_key().as_bytes()]));
    assert_eq!(read(&good, None).unwrap(), ours.public_key().as_bytes());
    assert_eq!(SecretKey::<BikeL1>::from_der(&good).unwrap().public_key(), ours.public_key());
    assert_refused(&bad, None, "does not belong to it");
    assert!(SecretKey::<BikeL1>::from_der(&bad).is_err());
}

#[test]
fn other_algorithms_do_not_pass_for_bike() {
    assert_refused(spki(BIKE_L1, &[9; 836]), None, "x25519_mlkem512");
    let ml_kem = pkcs8("2.16.840.1.101.3.4.4.2", &[&[9; 64]]);
    assert_refused(ml_kem, Some(Scheme::default()), "another algorithm");
}

#[test]
fn a_file_can_demand_only_so_much_work() {
    let encrypted = |kdf: &str, numbers: &[u64]| {
        let numbers: Vec<_> = numbers.iter().flat_map(|number| number.to_der().unwrap()).collect();
        let sha_256 = algorithm("1.2.840.113549.2.9", &[5, 0]);
        let prf = if kdf == PBKDF2 { &sha_256[..] } else { &[] };
        let kdf = algorithm(kdf, &sequence(&[&octets(&[b"saltsalt"]), &numbers, prf]));
        let cipher = algorithm("2.16.840.1.101.3.4.1.42", &octets(&[&[0; 16]]));
        let pbes2 = algorithm("1.2.840.113549.1.5.13", &sequence(&[&kdf, &cipher]));
        sequence(&[&pbes2, &octets(&[&[0; 96]])])
    };
    const PBKDF2: &str = "1.2.840.113549.1.5.12";
    const SCRYPT: &str = "1.3.6.1.4.1.11591.4.11";
    let cases: [(_, &[u64], _); 12] = [
        (PBKDF2, &[1], "passphrase is wrong"),
        (PBKDF2, &[0], "expected 1 to 10000000"),
        (PBKDF2, &[10_000_001], "expected 1 to 10000000"),
        (PBKDF2, &[1 << 40], "cannot read"),
        (SCRYPT, &[16, 1, 1], "passphrase is wrong"),
        (SCRYPT, &[0, 8, 1], "not valid"),
        (SCRYPT, &[24, 8, 1], "not valid"),
        (SCRYPT, &[16, 0, 1], "not valid"),
        (SCRYPT, &[1 << 19, 8, 1], "expected at most"),
        (SCRYPT, &[1 << 63, 65535, 65535], "expected at most"),
        (SCRYPT, &[1 << 17, 8, 9], "expected at most"),
        (SCRYPT, &[2, 2048, 2048], "expected at most"),
    ];
    for (kdf, numbers, cause) in cases {
        assert_refused(encrypted(kdf, numbers), None, cause);
    }
}
