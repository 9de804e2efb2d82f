//! The operations of `velo-kem`.

use velo_assurance::Replay;
use velo_kem::{Ciphertext, KeyDecoder, Layout, ParameterSet, SecretKey, SharedSecret, batch};

use crate::marks::{mark_secret, secret_seed};

/// Key generation, encapsulation, and decapsulation of a good ciphertext by the default decoder and
/// of a bad one by BGF. No branch can tell the two ciphertexts apart, so each covers its decoder.
pub fn exchange<P: ParameterSet>() -> SharedSecret {
    let key = SecretKey::<P>::generate_with_rng(&mut Replay(&secret_seed(1)));
    let (ciphertext, sent) = key.public_key().encapsulate_with_rng(&mut Replay(&secret_seed(2)));
    let received = key.decapsulate(&ciphertext);
    assert!(received == sent);

    let mut bad = ciphertext.as_bytes().to_vec();
    bad[..100].iter_mut().for_each(|byte| *byte = !*byte);
    let stored = key.to_bytes(Layout::Long).or_else(|_| key.to_bytes(Layout::Compact));
    let mut parsed = SecretKey::<P>::from_bytes(&stored.unwrap()).unwrap();
    parsed.set_decoder(KeyDecoder::Bgf);
    assert!(parsed.decapsulate(&Ciphertext::from_bytes(&bad).unwrap()) != sent);
    received
}

/// Every layout, raw and as PKCS#8, and an invalid key.
pub fn imports<P: ParameterSet>() {
    let key = SecretKey::<P>::from_bytes(&secret_seed(3)).unwrap();
    let read = SecretKey::<P>::from_der(&key.to_der(Layout::Compact).unwrap()).unwrap();
    assert!(read.public_key() == key.public_key());

    let mut long = read.to_bytes(Layout::Long).unwrap().to_vec();
    mark_secret(&mut long);
    assert!(SecretKey::<P>::from_bytes(&long).unwrap().public_key() == key.public_key());
    long[0] ^= 1;
    assert!(SecretKey::<P>::from_bytes(&long).is_err());
}

/// A key of v5.2 that is secret in every byte, with a right and with a wrong mu.
#[cfg(feature = "schemes")]
pub fn imports_with_mu<P: ParameterSet>() {
    let key = SecretKey::<P>::from_bytes(&secret_seed(3)).unwrap();
    let mut compact = key.to_bytes(Layout::Compact).unwrap().to_vec();
    mark_secret(&mut compact);
    assert!(SecretKey::<P>::from_bytes(&compact).unwrap().public_key() == key.public_key());
    compact[2 * P::PUBLIC_KEY_BYTES] ^= 1;
    assert!(SecretKey::<P>::from_bytes(&compact).is_err());
}

pub fn batches<P: ParameterSet>() {
    let mut keys = batch::generate_with_rng::<P>(3, &mut Replay(&secret_seed(4)));
    for (key, decoder) in
        keys.iter_mut().zip([KeyDecoder::Bgf, KeyDecoder::BikeFlip, KeyDecoder::Recall])
    {
        key.set_decoder(decoder);
    }
    let sent = batch::encapsulate_with_rng::<P>(
        keys.iter().map(SecretKey::public_key),
        &mut Replay(&secret_seed(5)),
    );
    let sent: Vec<_> = sent.iter().flatten().collect();
    let received =
        batch::decapsulate(keys.iter().zip(sent.iter().map(|(ciphertext, _)| ciphertext)));
    assert!(
        received
            .iter()
            .flatten()
            .zip(sent)
            .filter(|(received, (_, sent))| *received == sent)
            .count()
            == 3
    );
}
