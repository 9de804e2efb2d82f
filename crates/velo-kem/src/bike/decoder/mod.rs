//! The constant-time decoders. Each is a value that holds its constants, so a scheme can take any.

mod bgf;
mod bike_flip;
mod choice;
mod scheduled;
mod state;
mod threshold;

pub use bgf::BlackGrayFlip;
pub use bike_flip::BikeFlip;
pub use choice::{Decoders, KeyDecoder};
pub use scheduled::Scheduled;
pub use state::DecoderState;
#[cfg(feature = "kernels")]
pub use state::Half;
pub use threshold::FixedLine;

/// A rule for flipping bits.
pub trait Decode: Sync {
    /// Improves the estimate, whether or not it ends up explaining the syndrome.
    fn decode(&self, decoding: &mut DecoderState<'_>);
}
