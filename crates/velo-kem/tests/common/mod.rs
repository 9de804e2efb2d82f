//! What the test files share.

#![allow(dead_code, unused_macros)]

use std::convert::Infallible;

use velo_kem::rand_core::{TryCryptoRng, TryRng, utils};
use velo_kem::{Ciphertext, ParameterSet, SecretKey};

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
    velo_model::kem::Parameters::level(P::NAME.as_bytes()[6] - b'0')
}

/// Bytes in and bytes out.
pub fn decapsulate<P: ParameterSet>(key: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let key = SecretKey::<P>::from_bytes(key).unwrap();
    key.decapsulate(&Ciphertext::from_bytes(ciphertext).unwrap()).as_bytes().to_vec()
}

/// A repeatable source of randomness.
pub struct SeededRng(Box<dyn Iterator<Item = u32>>);

impl SeededRng {
    pub fn new(seed: u8) -> Self {
        Self(Box::new(velo_model::kem::shake_words(&[seed])))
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
