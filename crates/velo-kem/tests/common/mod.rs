//! What the test files share.

#![allow(dead_code, unused_macros)]

use std::convert::Infallible;

use sha2::{Digest, Sha256};
use velo_kem::rand_core::{TryCryptoRng, TryRng, utils};
use velo_kem::{Ciphertext, KeyDecoder, Layout, ParameterSet, SecretKey, hazmat};
use velo_model::kem::{shake_words, uniform};
use velo_model::ring::Polynomial;
use velo_vectors::Record;

/// Calls a function that is generic over the parameter set, at a level given as a number.
macro_rules! at_level {
    ($level:expr, $function:ident($($argument:expr),*)) => {
        match $level {
            1_u8 => $function::<velo_kem::BikeL1>($($argument),*),
            3 => $function::<velo_kem::BikeL3>($($argument),*),
            5 => $function::<velo_kem::BikeL5>($($argument),*),
            other => panic!("no level {other}"),
        }
    };
}

/// The same for specification v5.2.
macro_rules! at_v52_level {
    ($level:expr, $function:ident($($argument:expr),*)) => {
        match $level {
            1_u8 => $function::<velo_kem::BikeV52L1>($($argument),*),
            3 => $function::<velo_kem::BikeV52L3>($($argument),*),
            5 => $function::<velo_kem::BikeV52L5>($($argument),*),
            other => panic!("no level {other}"),
        }
    };
}

/// Makes a test that runs a generic function at every level on every back end.
macro_rules! test_everywhere {
    ($($function:ident),+ $(,)?) => {
        mod everywhere {$(
            #[test]
            fn $function() {
                use super::$function as test;
                velo_vectors::on_each_backend(|_| [1, 3, 5].into_iter().for_each(|level| at_level!(level, test())));
            }
        )+}
    };
}

pub fn model<P: ParameterSet>() -> velo_model::kem::Parameters {
    let mut model = velo_model::kem::Parameters::level(P::NAME.bytes().last().unwrap() - b'0');
    model.is_v52 = P::NAME.contains("v52");
    model
}

/// Bytes in and bytes out.
pub fn decapsulate<P: ParameterSet>(key: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let key = SecretKey::<P>::from_bytes(key).unwrap();
    key.decapsulate(&Ciphertext::from_bytes(ciphertext).unwrap()).as_bytes().to_vec()
}

/// The same with the decoder of the peers, for answers that depend on it.
pub fn decapsulate_with_bgf<P: ParameterSet>(key: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let mut key = SecretKey::<P>::from_bytes(key).unwrap();
    key.set_decoder(KeyDecoder::Bgf);
    key.decapsulate(&Ciphertext::from_bytes(ciphertext).unwrap()).as_bytes().to_vec()
}

/// A repeatable source of randomness.
pub struct SeededRng(Box<dyn Iterator<Item = u32>>);

impl SeededRng {
    pub fn new(seed: u8) -> Self {
        Self(Box::new(shake_words(&[seed])))
    }
}

impl TryRng for SeededRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.next().unwrap())
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

impl TryCryptoRng for SeededRng {}

/// Flips the bits of a list such as `0,7-9`. A `-` alone is the empty list.
pub fn flip_bits(bytes: &mut [u8], list: &str) {
    for range in list.split(',').filter(|&range| range != "-") {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        for bit in first.parse::<usize>().unwrap()..=last.parse().unwrap() {
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

/// Checks a row of a `decoder.tsv`, which gives the estimate for a seeded error.
pub fn check_decoder_row<P: ParameterSet>(row: &Record, key: &[u8]) {
    let key = SecretKey::<P>::from_bytes(key).unwrap();
    let halves = |bytes: &[u8]| {
        [0, P::PUBLIC_KEY_BYTES].map(|start| Polynomial::from_bytes(P::R, &bytes[start..]))
    };
    let [h0, h1] = halves(&key.to_bytes(Layout::Compact).unwrap());
    let syndrome_of = |[e0, e1]: &[Polynomial; 2]| h0.mul(e0).add(&h1.mul(e1));
    let positions =
        uniform(row.parse("weight"), 2 * P::R, &mut shake_words(&[row.parse("seed_byte"); 32]));
    let syndrome = syndrome_of(&model::<P>().split_error(&positions));

    let mut bytes = vec![0; 2 * P::PUBLIC_KEY_BYTES];
    hazmat::decode(&key, &syndrome.to_bytes(), &mut bytes).unwrap();
    let estimate = halves(&bytes);
    assert_eq!(Sha256::digest(&bytes)[..], row.bytes("sha256_estimate"), "{row:?}");
    assert_eq!(estimate[0].weight() + estimate[1].weight(), row.parse::<usize>("estimate_weight"));
    assert_eq!(
        syndrome.add(&syndrome_of(&estimate)).weight(),
        row.parse::<usize>("final_syndrome_weight")
    );
}
