//! Schemes that are chosen at run time, and their key files. The command, the Python package and
//! the C library stand on this crate. It is not a stable API: use `velo-kem` or `velo-variants`.
//!
//! A new scheme is a row in `catalogue.rs`. A new kind of scheme also needs an `Engine`.

#![doc(hidden)]
#![forbid(unsafe_code)]

mod catalogue;
mod engine;
mod error;
#[cfg(feature = "full")]
pub mod files;
mod keys;
mod scheme;
#[cfg(feature = "full")]
mod tuning;

pub use catalogue::Claims;
pub use engine::Dimensions;
pub use error::{Error, Result};
pub use keys::{PublicKey, SecretKey};
pub use scheme::{Scheme, layout_name, layout_named};
#[cfg(feature = "full")]
pub use tuning::decoding;
#[cfg(feature = "full")]
pub use velo_variants::{Decoder, DecoderSchedule, Tuning};
