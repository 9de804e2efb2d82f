//! The other schemes of the QC-MDPC papers, **for study and compatibility**. To protect data, use
//! `velo-kem`.
//!
//! None of these is a standard, and this crate has not been audited. Each scheme is a value that
//! implements [`Kem`], on keys and ciphertexts as bytes.

#![forbid(unsafe_code)]

mod decoder;
mod error;
mod halves;
mod kem;
mod qcbits;
mod round2;
mod round4;
mod tuning;

pub use decoder::Decoder;
pub use error::Error;
pub use kem::{Kem, KeyPair, Sizes};
pub use qcbits::QcBits;
pub use round2::{Family, Round2, Security, Submission};
pub use round4::Round4;
pub use tuning::Tuning;
pub use velo_kem::{SecretBytes, SharedSecret};
pub use velo_ring::{DecoderSchedule, ScheduleError};
