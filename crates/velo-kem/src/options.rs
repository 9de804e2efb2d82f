//! The three build options of awslabs/bike-kem, in any combination, for peers that do not speak
//! v5.1. All of them run in constant time.
//!
//! ```
//! use velo_kem::options::{AesSha2, Uniform, Variant};
//! use velo_kem::{BikeL1, EphemeralKey, ParameterSet};
//!
//! // Specification v4.1, as in liboqs 0.7.
//! type Round3 = Variant<BikeL1, AesSha2, Uniform>;
//! assert_eq!(Round3::NAME, "bike-l1-aes-uniform");
//!
//! let key = EphemeralKey::<Round3>::generate()?;
//! let (ciphertext, sent) = key.public_key().encapsulate()?;
//! assert_eq!(key.decapsulate(&ciphertext), sent);
//! # Ok::<(), velo_kem::Error>(())
//! ```
//!
//! Keys and ciphertexts have the same layouts under all options, so the bytes do not tell which
//! were used, and two sides that differ get different secrets with no error. No option has an
//! object identifier, so a call that would read or write DER does not compile:
//!
//! ```compile_fail,E0080
//! # use velo_kem::{BikeL1, SecretKey, options::{AesSha2, Variant}};
//! SecretKey::<Variant<BikeL1, AesSha2>>::from_seed(&[0; 64]).public_key().to_der();
//! ```

use alloc::vec;
use core::fmt::Debug;
use core::marker::PhantomData;

use velo_cpu::{Block, Scratch};

use crate::bike::decoder::Decoders;
use crate::bike::sampler::{Sampler, uniform};
use crate::bike::{self, KeyBinding, Parameters};
use crate::levels::{Operation, Storage, decapsulate_blocks};
use crate::{BikeL1, BikeL3, BikeL5, KeyDecoder, ParameterSet, hash};

/// A level with a choice of each option. The defaults are those of v5.1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant<L, H = Sha3, S = FisherYates, B = Unbound>(PhantomData<(L, H, S, B)>);

mod sealed {
    use super::*;

    pub trait Choice: Copy + Debug + Default + Ord + Send + Sync + 'static {
        const IS_DEFAULT: bool;
    }

    pub trait Level {
        /// The words that the peer's uniform sampler reads for an error.
        const ERROR_WORDS: usize;
        /// By binding, then hashes, then sampler, with the default last.
        const NAMES: [[[&'static str; 2]; 2]; 2];
    }
}

macro_rules! option {
    ($(#[$doc:meta])* $option:ident: $($(#[$choice_doc:meta])* $choice:ident = $is_default:literal),+) => {
        $(#[$doc])*
        pub trait $option: sealed::Choice {}
        $(
            $(#[$choice_doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $choice;
            impl $option for $choice {}
            impl sealed::Choice for $choice {
                const IS_DEFAULT: bool = $is_default;
            }
        )+
    };
}

option! {
    /// [`Sha3`] or [`AesSha2`].
    Hashing:
    /// SHAKE256 and SHA3-384.
    Sha3 = true,
    /// AES-256 in counter mode, on AES-NI or VAES where present, and SHA-384 (`USE_AES_AND_SHA2`).
    AesSha2 = false
}

option! {
    /// [`FisherYates`] or [`Uniform`].
    Sampling:
    /// One word of the stream for each position, with a slight bias.
    FisherYates = true,
    /// Rejection sampling, over a fixed number of words (`UNIFORM_SAMPLING`).
    Uniform = false
}

option! {
    /// [`Unbound`] or [`Bound`].
    Binding:
    /// The error depends on the message alone.
    Unbound = true,
    /// The error depends on the public key too (`BIND_PK_AND_M`).
    Bound = false
}

/// [`BikeL1`], [`BikeL3`] or [`BikeL5`].
pub trait Level: ParameterSet + sealed::Level {}

macro_rules! levels {
    ($($level:ident, $name:literal, $error_words:literal;)+) => {$(
        impl Level for $level {}
        impl sealed::Level for $level {
            const ERROR_WORDS: usize = $error_words;
            const NAMES: [[[&'static str; 2]; 2]; 2] = [levels!(@ $name "-bind"), levels!(@ $name "")];
        }
    )+};
    (@ $name:literal $binding:literal) => {[
        [concat!($name, "-aes-uniform", $binding), concat!($name, "-aes-fy", $binding)],
        [concat!($name, "-sha3-uniform", $binding), concat!($name, "-sha3-fy", $binding)],
    ]};
}

levels! {
    BikeL1, "bike-l1", 271;
    BikeL3, "bike-l3", 373;
    BikeL5, "bike-l5", 605;
}

impl<L: Level, H: Hashing, S: Sampling, B: Binding> ParameterSet for Variant<L, H, S, B> {
    const NAME: &'static str =
        L::NAMES[B::IS_DEFAULT as usize][H::IS_DEFAULT as usize][S::IS_DEFAULT as usize];
    const DEFAULT_DECODER: KeyDecoder = L::DEFAULT_DECODER;
}

impl<L: Level, H: Hashing, S: Sampling, B: Binding> Storage for Variant<L, H, S, B> {
    const PARAMETERS: &'static Parameters<'static> = &Parameters {
        hashes: if H::IS_DEFAULT { hash::SHA3 } else { hash::aes_sha2::AES_SHA2 },
        sampler: if S::IS_DEFAULT {
            Sampler::FisherYates
        } else {
            let key_words = uniform::enough_words(2 * L::D, L::R);
            Sampler::Uniform { key_words, error_words: L::ERROR_WORDS }
        },
        binding: if B::IS_DEFAULT { KeyBinding::None } else { KeyBinding::Hashed },
        ..*L::PARAMETERS
    };
    const DECODERS: &'static Decoders = L::DECODERS;
    const SPECIFIED_DECODER: KeyDecoder = L::SPECIFIED_DECODER;
    const OID_ARC: Option<u32> =
        if H::IS_DEFAULT && S::IS_DEFAULT && B::IS_DEFAULT { L::OID_ARC } else { None };
    type Element = L::Element;
    type Indices = L::Indices;
    type PublicKeyBytes = L::PublicKeyBytes;
    type CiphertextBytes = L::CiphertextBytes;

    fn guarded(operation: Operation, work: &mut dyn FnMut(Scratch<'_>)) {
        let blocks = match operation {
            Operation::MakeKey => const { bike::layout::read_blocks(Self::PARAMETERS) },
            Operation::Encapsulate => const { bike::encapsulate_blocks(Self::PARAMETERS, 1) },
            Operation::Decapsulate(decoder) => decapsulate_blocks::<Self>(decoder, 1),
        };
        velo_cpu::guarded(&mut vec![Block::ZERO; blocks], work);
    }
}
