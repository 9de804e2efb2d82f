//! Velo's CPU back ends: run-time detection, a small vector interface that kernels are written
//! against once, and the primitives that keep secrets out of branches and memory.
//!
//! All of the library's `unsafe` code is in this crate's `arch` module.
//!
//! This crate is internal. Only [`Backend`] and [`BackendError`], which `velo-kem` re-exports,
//! are stable.

#![no_std]

#[allow(unsafe_code)]
mod arch;
mod backend;
#[doc(hidden)]
pub mod ct;
mod guard;
mod pairs;
mod scratch;
mod simd;

#[doc(hidden)]
pub use arch::{Portable, Token, Word, word_bytes};
pub use backend::{Backend, BackendError};
#[doc(hidden)]
pub use guard::{guarded, guarded_on_stack, scrubbed, scrubbed_to};
#[doc(hidden)]
pub use pairs::Pairs;
#[doc(hidden)]
pub use scratch::{Block, Scratch};
#[doc(hidden)]
pub use simd::{MAX_LANES, Simd, Vector, inlined};
