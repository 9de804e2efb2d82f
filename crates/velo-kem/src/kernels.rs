//! The parts under the key types, for Velo's own crates.

pub use crate::bike::sampler::fisher_yates::{blocks as fisher_yates_blocks, fisher_yates};
pub use crate::error::system_randomness;
pub use crate::hash::aes_sha2::{aes_stream, sha384};
pub use crate::hash::{Sponge, absorb_sha3_384, shake256, stream_blocks};
use crate::{Error, KeyDecoder, ParameterSet, SecretBytes, SharedSecret};

pub mod bike {
    pub use crate::bike::decoder::{
        BikeFlip, BlackGrayFlip, Decode, DecoderState, FixedLine, Half, Scheduled,
    };
    pub use crate::bike::error_vector::ErrorVector;
    pub use crate::bike::key_generation::{check_dense, check_public_key, element_of};
    pub use crate::bike::sampler::Sampler;
    pub use crate::bike::{
        Decapsulation, Encapsulation, Key, KeyMut, Parameters, ParityCheck, decapsulate,
        decapsulate_blocks, element_blocks, encapsulate, encapsulate_blocks,
    };

    pub mod layout {
        pub use crate::bike::layout::{
            check_exists, length, of_length, read, read_blocks, read_halves, read_indices, require,
            write,
        };
    }

    pub mod uniform {
        pub use crate::bike::sampler::uniform::{Stream, blocks, enough_words};
    }
}

pub fn parameters<P: ParameterSet>() -> bike::Parameters<'static> {
    *P::PARAMETERS
}

/// The decoder of the scheme's specification, which need not be its default.
pub fn specified_decoder<P: ParameterSet>() -> KeyDecoder {
    P::SPECIFIED_DECODER
}

pub fn check_length(what: &'static str, expected: usize, bytes: &[u8]) -> Result<(), Error> {
    Error::check_length(what, expected, bytes.len())
}

/// The secret that `fill` writes in place.
pub fn shared_secret(fill: impl FnOnce(&mut [u8; 32])) -> SharedSecret {
    let mut secret = SharedSecret::blank();
    fill(&mut secret.0);
    secret
}

/// The bytes that `fill` writes in place.
pub fn secret_bytes(length: usize, fill: impl FnOnce(&mut [u8])) -> SecretBytes {
    let mut bytes = SecretBytes::blank(length);
    fill(&mut bytes.0);
    bytes
}
