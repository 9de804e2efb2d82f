//! The three security levels of each specification, as types.

use core::fmt::Debug;

use velo_cpu::Scratch;
use velo_ring::Inversion;

use crate::bike::decoder::{Decoders, KeyDecoder};
use crate::bike::sampler::Sampler;
use crate::bike::{self, KeyBinding, Parameters};
use crate::hash;
use crate::secret::Blank;

/// A BIKE parameter set: [`BikeL1`], [`BikeL3`] or [`BikeL5`], one of them with other `options`, or
/// [`BikeV52L1`], [`BikeV52L3`] or [`BikeV52L5`]. This trait is sealed.
pub trait ParameterSet: Storage + Copy + Debug + Default + Ord + Send + Sync + 'static {
    /// The scheme's name, such as `bike-l1`.
    const NAME: &'static str;
    /// The block size.
    const R: usize = Self::PARAMETERS.r;
    /// The weight of each half of a secret key.
    const D: usize = Self::PARAMETERS.d;
    /// The weight of an error.
    const T: usize = Self::PARAMETERS.t;
    /// The length of a public key.
    const PUBLIC_KEY_BYTES: usize = Self::PARAMETERS.element_bytes();
    /// The length of a ciphertext.
    const CIPHERTEXT_BYTES: usize = Self::PARAMETERS.ciphertext_bytes();
    /// The decoder that a key uses unless it is [given another](crate::SecretKey::set_decoder).
    /// A later release may change it to one that fails less often.
    const DEFAULT_DECODER: KeyDecoder;
}

/// The operations, which need different amounts of stack.
#[derive(Clone, Copy)]
pub enum Operation {
    /// Key generation or import.
    MakeKey,
    Encapsulate,
    Decapsulate(KeyDecoder),
}

/// An array whose length a parameter set chooses.
pub trait Array<T>: Blank + AsRef<[T]> + AsMut<[T]> + Eq + Send + Sync {}

impl<T: Blank + Eq + Send + Sync, const N: usize> Array<T> for [T; N] {}

/// The private side of [`ParameterSet`]: the sizes of things, which must be known when compiling.
pub trait Storage {
    const PARAMETERS: &'static Parameters<'static>;
    const DECODERS: &'static Decoders;
    const SPECIFIED_DECODER: KeyDecoder;
    /// The last arc of the object identifier.
    const OID_ARC: Option<u32>;
    type Element: Array<u64>;
    type Indices: Array<u32>;
    type PublicKeyBytes: Array<u8>;
    type CiphertextBytes: Array<u8>;

    /// Runs `work` under the guard, with the scratch that `operation` needs.
    fn guarded(operation: Operation, work: &mut dyn FnMut(Scratch<'_>));
}

/// The scratch of `count` decapsulations side by side.
pub const fn decapsulate_blocks<P: Storage>(decoder: KeyDecoder, count: usize) -> usize {
    let parameters = P::PARAMETERS;
    bike::decapsulate_blocks(parameters, count, decoder.blocks(parameters.r, parameters.d))
}

/// Scratch is on the heap where there is one, since threads may have small stacks.
fn guarded_with<const BLOCKS: usize>(work: &mut dyn FnMut(Scratch<'_>)) {
    // Zeroed words come from the allocator several times as fast as zeroed blocks.
    #[cfg(feature = "alloc")]
    velo_cpu::guarded(velo_cpu::Block::among(&mut alloc::vec![0; 8 * (BLOCKS + 1)]), work);
    #[cfg(not(feature = "alloc"))]
    velo_cpu::guarded_on_stack::<BLOCKS>(work);
}

const fn v5_1(r: usize, d: usize, t: usize, inversion: &'static Inversion) -> Parameters<'static> {
    let (hashes, sampler, binding) = (hash::SHA3, Sampler::FisherYates, KeyBinding::None);
    Parameters { r, d, t, hashes, sampler, binding, inversion }
}

/// Specification v5.2 keeps the sizes and the hashes of a level of v5.1.
const fn v5_2<L: Storage>() -> Parameters<'static> {
    Parameters { sampler: Sampler::ExactKeys, binding: KeyBinding::Mu, ..*L::PARAMETERS }
}

macro_rules! level {
    ($(#[$doc:meta])* $level:ident, $name:literal, arc $arc:literal, r $r:literal, d $d:literal, t $t:literal) => {
        level!($(#[$doc])* $level, $name, Some($arc), Bgf, Recall,
            v5_1($r, $d, $t, &const { Inversion::new($r) }));
    };
    ($(#[$doc:meta])* $level:ident, $name:literal, v5_2 of $base:ident) => {
        level!(
            $(#[$doc])*
            ///
            #[doc = concat!("Its public keys and ciphertexts look like those of [`", stringify!($base), "`].")]
            /// **If the two sides use different versions, they get different secrets with no error.**
            /// A secret key has no long layout, and no key has an object identifier, so a call that
            /// would read or write DER does not compile.
            $level, $name, None, BikeFlip, BikeFlip, v5_2::<$base>());
    };
    ($(#[$doc:meta])* $level:ident, $name:literal, $arc:expr, $specified:ident, $default:ident, $parameters:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $level;

        impl ParameterSet for $level {
            const NAME: &'static str = $name;
            const DEFAULT_DECODER: KeyDecoder = KeyDecoder::$default;
        }

        impl Storage for $level {
            const PARAMETERS: &'static Parameters<'static> = &$parameters;
            const DECODERS: &'static Decoders = &Decoders::published(Self::PARAMETERS.d);
            const SPECIFIED_DECODER: KeyDecoder = KeyDecoder::$specified;
            const OID_ARC: Option<u32> = $arc;
            type Element = [u64; Self::PARAMETERS.r.div_ceil(64)];
            type Indices = [u32; Self::PARAMETERS.d];
            type PublicKeyBytes = [u8; Self::PARAMETERS.element_bytes()];
            type CiphertextBytes = [u8; Self::PARAMETERS.ciphertext_bytes()];

            fn guarded(operation: Operation, work: &mut dyn FnMut(Scratch<'_>)) {
                const P: &Parameters = $level::PARAMETERS;
                match operation {
                    Operation::MakeKey => guarded_with::<{ bike::layout::read_blocks(P) }>(work),
                    Operation::Encapsulate => guarded_with::<{ bike::encapsulate_blocks(P, 1) }>(work),
                    Operation::Decapsulate(KeyDecoder::Bgf | KeyDecoder::BikeFlip) => {
                        guarded_with::<{ decapsulate_blocks::<$level>(KeyDecoder::Bgf, 1) }>(work)
                    }
                    Operation::Decapsulate(KeyDecoder::Recall) => {
                        guarded_with::<{ decapsulate_blocks::<$level>(KeyDecoder::Recall, 1) }>(work)
                    }
                }
            }
        }
    };
}

level! {
    /// Level 1, comparable to AES-128: public keys of 1541 bytes and ciphertexts of 1573.
    BikeL1, "bike-l1", arc 1, r 12323, d 71, t 134
}

level! {
    /// Level 3, comparable to AES-192: public keys of 3083 bytes and ciphertexts of 3115.
    BikeL3, "bike-l3", arc 2, r 24659, d 103, t 199
}

level! {
    /// Level 5, comparable to AES-256: public keys of 5122 bytes and ciphertexts of 5154.
    BikeL5, "bike-l5", arc 3, r 40973, d 137, t 264
}

level! {
    /// Level 1 of specification v5.2, with the decoder BIKE-flip.
    BikeV52L1, "bike-v52-l1", v5_2 of BikeL1
}

level! {
    /// Level 3 of specification v5.2, with the decoder BIKE-flip.
    BikeV52L3, "bike-v52-l3", v5_2 of BikeL3
}

level! {
    /// Level 5 of specification v5.2, with the decoder BIKE-flip.
    BikeV52L5, "bike-v52-l5", v5_2 of BikeL5
}
