//! The public interface: layouts, refusals, batches, traits and redaction.

#[macro_use]
mod common;

use common::SeededRng;
use velo_kem::kem::{Decapsulate, Encapsulate, FromSeed, KeyExport, TryKeyInit};
use velo_kem::padded::seeded::{self, Seeded};
use velo_kem::padded::{DecapsulationKey, EncapsulationKey, Padded, PaddedSizes};
use velo_kem::pkcs8::{
    DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, LineEnding,
};
use velo_kem::{
    Backend, BackendError, BikeL1, BikeL3, Ciphertext, EphemeralKey, Error, Layout, ParameterSet,
    PublicKey, SecretKey, batch,
};
use velo_model::ring::Polynomial;

test_everywhere!(
    layouts_round_trip,
    bad_public_keys,
    bad_secret_keys,
    batches_equal_single_calls,
    kem_traits,
    only_a_key_with_a_seed_can_be_exported
);

fn layouts_round_trip<P: ParameterSet>() {
    let key = SecretKey::<P>::generate().unwrap();
    let (ciphertext, secret) = key.public_key().encapsulate().unwrap();
    for layout in [Layout::Seed, Layout::Compact, Layout::Long] {
        let bytes = key.to_bytes(layout).unwrap();
        assert_eq!(Layout::of_length::<P>(bytes.len()), Ok(layout));
        for read in
            [SecretKey::<P>::from_bytes(&bytes), SecretKey::from_der(&key.to_der(layout).unwrap())]
        {
            let read = read.unwrap();
            assert_eq!(read.public_key(), key.public_key());
            assert!(*read.to_bytes(layout).unwrap() == *bytes);
            assert_eq!(
                read.to_bytes(Layout::Seed).err(),
                (layout != Layout::Seed).then_some(Error::SeedUnknown)
            );
            assert_eq!(EphemeralKey::from(read).decapsulate(&ciphertext), secret);
        }
    }
}

fn bad_public_keys<P: ParameterSet>() {
    let read = |bytes: &[u8]| PublicKey::<P>::from_bytes(bytes).err();
    let of_weight =
        |weight| Polynomial::from_support(P::R, &(0..weight).collect::<Vec<_>>()).to_bytes();
    let limit = 8.0 * (P::R as f64).sqrt();
    let lightest = (P::R as f64 / 2.0 - limit).ceil() as usize | 1;
    let heaviest = ((P::R as f64 / 2.0 + limit) as usize - 1) | 1;
    for weight in [lightest, heaviest] {
        assert_eq!(read(&of_weight(weight)), None);
    }
    for weight in [1, lightest - 2, heaviest + 2, P::R] {
        assert_eq!(read(&of_weight(weight)), Some(Error::PublicKeyWeight));
    }
    for weight in [0, lightest + 1] {
        assert_eq!(read(&of_weight(weight)), Some(Error::PublicKeyParity));
    }
    let mut padded = of_weight(lightest + 1);
    padded[P::R / 8] |= 1 << (P::R % 8);
    assert_eq!(read(&padded), Some(Error::PublicKeyPadding));
    assert!(
        matches!(read(&padded[1..]), Some(Error::Length { expected, .. }) if expected == padded.len())
    );
    assert!(matches!(Ciphertext::<P>::from_bytes(&[]), Err(Error::Length { found: 0, .. })));
}

fn bad_secret_keys<P: ParameterSet>() {
    let key = SecretKey::<P>::from_seed(&[1; 64]);
    let altered = |layout, change: &dyn Fn(&mut Vec<u8>)| {
        let mut bytes = key.to_bytes(layout).unwrap().to_vec();
        change(&mut bytes);
        SecretKey::<P>::from_bytes(&bytes).unwrap_err()
    };
    let element = P::PUBLIC_KEY_BYTES;
    for (layout, start) in [(Layout::Compact, 0), (Layout::Long, 8 * P::D)] {
        for half in [start, start + element] {
            assert_eq!(altered(layout, &|key| key[half] ^= 1), Error::SecretKeyWeight);
            assert_eq!(
                altered(layout, &|key| key[half + element - 1] |= 0x80),
                Error::SecretKeyPadding
            );
        }
        assert!(matches!(altered(layout, &|key| key.push(0)), Error::SecretKeyLength { .. }));
    }
    for list in [0, 4 * P::D] {
        for index in [P::R as u32, u32::MAX] {
            let change = |key: &mut Vec<u8>| key[list..][..4].copy_from_slice(&index.to_le_bytes());
            assert_eq!(altered(Layout::Long, &change), Error::SecretKeyIndexRange);
        }
        assert_eq!(
            altered(Layout::Long, &|key| key.copy_within(list..list + 4, list + 4)),
            Error::SecretKeyIndices
        );
        assert_eq!(altered(Layout::Long, &|key| key[list] ^= 1), Error::SecretKeyIndices);
    }
    let public = 8 * P::D + 2 * element;
    assert_eq!(altered(Layout::Long, &|key| key[public] ^= 3), Error::SecretKeyMismatch);
    assert_eq!(
        altered(Layout::Long, &|key| key[public + element - 1] |= 0x80),
        Error::SecretKeyPadding
    );
}

fn batches_equal_single_calls<P: ParameterSet>() {
    for count in [0, 1, 2, 11] {
        let (mut batch_rng, mut single_rng) =
            (SeededRng::new(count as u8), SeededRng::new(count as u8));
        let keys = batch::generate_with_rng::<P>(count, &mut batch_rng);
        assert_eq!(keys.len(), count);
        for key in &keys {
            let single = SecretKey::<P>::generate_with_rng(&mut single_rng);
            assert!(
                *key.to_bytes(Layout::Long).unwrap() == *single.to_bytes(Layout::Long).unwrap()
            );
        }

        // The third public key is cut short, and so its ciphertext is empty.
        let public_keys: Vec<_> = (keys.iter().enumerate())
            .map(|(i, key)| &key.public_key().as_bytes()[usize::from(i == 2)..])
            .collect();
        let singles: Vec<_> = (public_keys.iter())
            .map(|bytes| {
                PublicKey::<P>::from_bytes(bytes)
                    .map(|key| key.encapsulate_with_rng(&mut single_rng))
            })
            .collect();
        assert_eq!(batch::encapsulate_with_rng::<P>(&public_keys, &mut batch_rng), singles);

        let mut ciphertexts: Vec<_> = singles
            .iter()
            .map(|single| single.as_ref().map_or(vec![], |sent| sent.0.as_bytes().to_vec()))
            .collect();
        ciphertexts.iter_mut().skip(4).step_by(3).for_each(|ciphertext| ciphertext[0] ^= 1);
        let singles: Vec<_> = (keys.iter().zip(&ciphertexts))
            .map(|(key, bytes)| {
                Ciphertext::from_bytes(bytes).map(|ciphertext| key.decapsulate(&ciphertext))
            })
            .collect();
        assert_eq!(singles.iter().filter(|single| single.is_err()).count(), usize::from(count > 2));
        assert_eq!(batch::decapsulate(keys.iter().zip(&ciphertexts)), singles);
    }
}

fn only_a_key_with_a_seed_can_be_exported<P: PaddedSizes>() {
    let (secret_key, public_key) = Seeded::<P>::from_seed(&[2; 64].into());
    assert_eq!(secret_key.to_bytes(), [2; 64]);
    assert_eq!(seeded::EncapsulationKey::new(&public_key.to_bytes()).as_ref(), Ok(&public_key));
    let (ciphertext, sent) = public_key.encapsulate();
    assert_eq!(secret_key.decapsulate(&ciphertext), sent);

    for layout in [Layout::Seed, Layout::Compact, Layout::Long] {
        let bytes = secret_key.as_ref().to_bytes(layout).unwrap();
        let read = || SecretKey::<P>::from_bytes(&bytes).unwrap();
        assert_eq!(DecapsulationKey::from(read()).decapsulate(&ciphertext), sent);
        let exported = seeded::DecapsulationKey::try_from(read()).map(|key| key.to_bytes().0);
        let expected = if layout == Layout::Seed { Ok([2; 64]) } else { Err(Error::SeedUnknown) };
        assert_eq!(exported, expected);
    }

    let (fresh, public_key) = <Seeded<P> as velo_kem::kem::Kem>::generate_keypair();
    assert_eq!(Seeded::<P>::from_seed(&fresh.to_bytes()).1, public_key);
}

fn kem_traits<P: PaddedSizes>() {
    let (secret_key, public_key) = Padded::<P>::from_seed(&[2; 64].into());
    let plain = SecretKey::<P>::from_seed(&[2; 64]);
    let mut bytes = public_key.to_bytes();
    assert!(bytes.starts_with(plain.public_key().as_bytes()));
    assert_eq!(EncapsulationKey::new(&bytes), Ok(public_key.clone()));
    bytes[P::PUBLIC_KEY_BYTES] = 1;
    assert!(EncapsulationKey::<P>::new(&bytes).is_err());

    let (mut ciphertext, sent) = public_key.encapsulate();
    assert_eq!(secret_key.decapsulate(&ciphertext), sent);
    let unpadded = Ciphertext::from_bytes(&ciphertext[..P::CIPHERTEXT_BYTES]).unwrap();
    assert_eq!(plain.decapsulate(&unpadded).as_bytes(), &sent.0);

    // Every mix of a spare bit of c0 and of padding has a secret of its own.
    let (mut secrets, spare) = (Vec::new(), ciphertext[P::PUBLIC_KEY_BYTES - 1]);
    for changes in 0..8 {
        ciphertext[P::PUBLIC_KEY_BYTES - 1] = spare | (changes & 1) << 7;
        ciphertext[P::CIPHERTEXT_BYTES] = changes & 2;
        *ciphertext.last_mut().unwrap() = changes & 4;
        let secret = secret_key.decapsulate(&ciphertext);
        assert!(!secrets.contains(&secret) && secret == secret_key.decapsulate(&ciphertext));
        secrets.push(secret);
    }
    assert!(!secrets.contains(&Padded::<P>::from_seed(&[3; 64].into()).0.decapsulate(&ciphertext)));
}

#[test]
fn a_key_parsed_on_one_back_end_works_on_another() {
    let key = SecretKey::<BikeL1>::from_seed(&[3; 64]);
    let (ciphertext, secret) = key.public_key().encapsulate().unwrap();
    let mut parsed = Vec::new();
    velo_vectors::on_each_backend(|_| {
        parsed.push(SecretKey::<BikeL1>::from_bytes(&[3; 64]).unwrap())
    });
    velo_vectors::on_each_backend(|_| {
        parsed.iter().for_each(|key| assert_eq!(key.decapsulate(&ciphertext), secret))
    });
}

#[test]
fn pem_round_trips_and_other_levels_are_refused() {
    let key = SecretKey::<BikeL1>::generate().unwrap();
    let read =
        SecretKey::<BikeL1>::from_pkcs8_pem(&key.to_pkcs8_pem(LineEnding::LF).unwrap()).unwrap();
    let public = PublicKey::from_public_key_pem(
        &key.public_key().to_public_key_pem(LineEnding::LF).unwrap(),
    )
    .unwrap();
    assert_eq!(*read.public_key(), public);

    let der = key.to_der(Layout::Seed).unwrap();
    assert_eq!(SecretKey::<BikeL3>::from_der(&der).unwrap_err(), Error::KeyFileAlgorithm);
    assert_eq!(PublicKey::<BikeL3>::from_der(&public.to_der()), Err(Error::KeyFileAlgorithm));
    assert_eq!(SecretKey::<BikeL1>::from_der(&der[..der.len() - 1]).unwrap_err(), Error::KeyFile);
    assert_eq!(PublicKey::<BikeL1>::from_der(&der), Err(Error::KeyFile));
}

#[test]
fn randomness_is_fresh() {
    let [first, second] = [(); 2].map(|()| EphemeralKey::<BikeL1>::generate().unwrap());
    assert_ne!(first.public_key(), second.public_key());
    assert_ne!(first.public_key().encapsulate(), first.public_key().encapsulate());
}

#[test]
fn debug_shows_no_secret() {
    let key = SecretKey::<BikeL1>::generate().unwrap();
    assert_eq!(format!("{key:?}"), "SecretKey(bike-l1, <redacted>)");
    assert_eq!(format!("{:?}", key.to_bytes(Layout::Seed).unwrap()), "SecretBytes(<64 redacted>)");
    assert_eq!(
        format!("{:?}", key.public_key().encapsulate().unwrap().1),
        "SharedSecret(<redacted>)"
    );
    assert_eq!(format!("{:?}", EphemeralKey::from(key)), "EphemeralKey(bike-l1, <redacted>)");
}

#[test]
fn back_ends_are_found_by_name() {
    assert_eq!(Backend::from_name("Portable").map(Backend::name), Ok("portable"));
    assert_eq!(Backend::from_name("mmx"), Err(BackendError::Unknown));
    for name in Backend::names() {
        let available = Backend::available().find(|backend| backend.name() == name);
        assert_eq!(Backend::from_name(name), available.ok_or(BackendError::Unsupported));
    }
}
