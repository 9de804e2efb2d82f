//! Constant-time arithmetic and counters in F2\[x\]/(x^r - 1), for any odd r chosen at run time.
//!
//! This crate is internal: nothing in it is stable yet.

#![no_std]
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod counters;
mod inversion;
mod product;
mod ring;
#[doc(hidden)]
pub mod sparse;
mod squaring;
mod subfield;
mod symmetric;
mod words;

#[doc(hidden)]
pub use {inversion::Inversion, ring::Ring, squaring::KSquaring};
