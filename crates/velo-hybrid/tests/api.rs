//! Exchanges, and what each kind of bad input gives.

use velo_hybrid::{BikeL1, BikeL3, Error, Level, PublicKey, SecretKey};

fn exchange<L: Level>(public_key_bytes: usize, ciphertext_bytes: usize) {
    let key = SecretKey::<L>::generate().unwrap();
    let public = PublicKey::<L>::from_bytes(key.public_key().as_bytes()).unwrap();
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!((public.as_bytes().len(), ciphertext.len()), (public_key_bytes, ciphertext_bytes));
    assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
    assert_eq!(SecretKey::<L>::from_seed(key.seed()).decapsulate(&ciphertext).unwrap(), sent);
    assert_ne!(public.encapsulate().unwrap().1, sent);
    assert_ne!(SecretKey::<L>::generate().unwrap().public_key(), &public);
}

#[test]
fn both_sides_agree() {
    exchange::<BikeL1>(2757, 2693);
    exchange::<BikeL3>(4299, 4235);
}

#[test]
fn a_change_to_any_part_of_a_ciphertext_gives_another_secret() {
    let key = SecretKey::<BikeL1>::from_seed(&[1; 64]);
    let (ciphertext, sent) = key.public_key().encapsulate_with_seed(&[2; 32]);
    let mut secrets = vec![sent];
    // X25519 ignores the top bit of byte 1119, so there only the combiner sees the change.
    for place in [0, 1087, 1088, 1119, 1120, 2660, 2692] {
        let mut changed = ciphertext.clone();
        changed[place] ^= 0x80;
        let secret = key.decapsulate(&changed).unwrap();
        assert!(!secrets.contains(&secret), "byte {place}");
        secrets.push(secret);
    }
    let error = key.decapsulate(&ciphertext[1..]).unwrap_err();
    assert_eq!(error.to_string(), "the ciphertext has 2692 bytes, expected 2693");
}

#[test]
fn each_part_of_a_public_key_is_checked() {
    let key = SecretKey::<BikeL1>::from_seed(&[1; 64]);
    let good = key.public_key().as_bytes();
    let with = |place: usize, bytes: &[u8]| {
        let mut changed = good.to_vec();
        changed[place..][..bytes.len()].copy_from_slice(bytes);
        PublicKey::<BikeL1>::from_bytes(&changed).err()
    };
    assert_eq!(with(0, &[0xff; 2]), Some(Error::MlKemPublicKey));
    // Points of order 2, 4, 8 and 8, then -1 on the twist, and 0 and 1 plus the modulus.
    for point in [
        "0000000000000000000000000000000000000000000000000000000000000000",
        "0100000000000000000000000000000000000000000000000000000000000080",
        "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
        "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
        "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
    ] {
        assert_eq!(with(1184, &hex::decode(point).unwrap()), Some(Error::X25519PublicKey));
    }
    let parity = Error::BikePublicKey(velo_kem::Error::PublicKeyParity);
    assert_eq!(with(1216, &[good[1216] ^ 1]), Some(parity));
    for length in [0, 1215, 2756] {
        let error = PublicKey::<BikeL1>::from_bytes(&good[..length]).unwrap_err();
        assert!(matches!(error, Error::Length { expected: 2757, .. }));
    }
}

#[test]
fn debug_shows_no_secret() {
    let key = SecretKey::<BikeL3>::from_seed(&[1; 64]);
    assert_eq!(format!("{key:?}"), "SecretKey(mlkem768-x25519-bike-l3, <redacted>)");
}
