//! The decoders that a key can use, by name.

use core::fmt;

use super::{BikeFlip, BlackGrayFlip, Decode, DecoderState, Scheduled};

/// How decapsulation finds the sender's error. All run in constant time.
///
/// The choice changes no byte on the wire, and the sender need not know it. Two decoders give
/// different secrets only for a ciphertext that one of them fails to decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyDecoder {
    /// Black-Gray-Flip, of specification v5.1. It fails exactly where liboqs does.
    Bgf,
    /// The decoder of specification v5.2.
    BikeFlip,
    /// Velo's own decoder, which remembers its counters from pass to pass. A later release may
    /// change its constants. `docs/recall.md` defines it.
    Recall,
}

impl KeyDecoder {
    /// Its name on the command line and in Python, such as `bike-flip`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bgf => "bgf",
            Self::BikeFlip => "bike-flip",
            Self::Recall => "recall",
        }
    }

    /// The scratch of its [`DecoderState`].
    pub(crate) const fn blocks(self, r: usize, d: usize) -> usize {
        match self {
            Self::Bgf | Self::BikeFlip => DecoderState::blocks(r, d),
            Self::Recall => Scheduled::blocks(r, d),
        }
    }
}

impl fmt::Display for KeyDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Each [`KeyDecoder`] with the constants of one level.
pub struct Decoders {
    bgf: BlackGrayFlip,
    bike_flip: BikeFlip,
    recall: Scheduled,
}

impl Decoders {
    /// Those of the level with this column weight.
    pub const fn published(d: usize) -> Self {
        let (bgf, bike_flip) = (BlackGrayFlip::published(d), BikeFlip::published(d));
        Self { bgf, bike_flip, recall: Scheduled::recall(d) }
    }

    pub const fn get(&self, decoder: KeyDecoder) -> &dyn Decode {
        match decoder {
            KeyDecoder::Bgf => &self.bgf,
            KeyDecoder::BikeFlip => &self.bike_flip,
            KeyDecoder::Recall => &self.recall,
        }
    }
}
