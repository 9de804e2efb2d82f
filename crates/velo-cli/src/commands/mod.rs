//! One module a command: its options, its help and its work.

pub mod bench;
pub mod completions;
pub mod convert;
pub mod decaps;
pub mod encaps;
pub mod exchange;
pub mod inspect;
pub mod kat;
pub mod keygen;
pub mod lists;
