//! Constant-time arithmetic in F2\[x\]/(x^r - 1), for any admissible r up to 2^16, chosen at run
//! time. It has not been audited.
//!
//! Start at `CyclicRing`. It needs the feature `alloc`, which is on by default. `SparseProduct`
//! and `DivisionInversion` are the alternatives with a chosen failure rate. The items that this
//! documentation hides are for Velo's own crates, and are not stable.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod block_size;
#[doc(hidden)]
pub mod counters;
mod error;
#[cfg(feature = "alloc")]
mod fallible;
mod inversion;
#[cfg(feature = "alloc")]
mod owned;
mod product;
#[doc(hidden)]
pub mod published;
mod ring;
#[doc(hidden)]
pub mod schedule;
#[doc(hidden)]
pub mod sparse;
mod squaring;
mod symmetric;
mod words;

pub use block_size::{MAX_BLOCK_SIZE, check_block_size, is_admissible};
pub use error::Error;
#[doc(inline)]
pub use schedule::{DecoderSchedule, ScheduleError};
pub use velo_cpu::{Backend, BackendError};
#[cfg(feature = "alloc")]
pub use {
    fallible::{DivisionInversion, SparseProduct},
    owned::{CyclicRing, Element},
};

#[doc(hidden)]
pub use {inversion::Inversion, ring::Ring, squaring::KSquaring, symmetric::HalfSquaring};
