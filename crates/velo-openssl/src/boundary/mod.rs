//! The functions that OpenSSL calls, in one module for each page of its provider manual.
//!
//! Their arguments are declared as references, boxes and [`params`] types wherever that manual
//! promises as much. Each one that can fail does its work inside [`Provider::run`].

mod curve;
mod decoder;
mod encoder;
mod kem;
mod keymgmt;
mod params;
mod provider;
mod upcalls;

use std::ffi::{c_int, c_void};
use std::ptr;

pub use curve::{CurveKey, Library};
use provider::Provider;

/// `OSSL_DISPATCH`: a function and its number in `<openssl/core_dispatch.h>`.
#[repr(C)]
#[derive(Clone, Copy)]
struct Dispatch {
    number: c_int,
    function: *const c_void,
}

impl Dispatch {
    const END: Self = Self { number: 0, function: ptr::null() };
}

/// A constant table of functions, with the entry that ends it.
macro_rules! dispatch {
    ($($number:literal => $function:expr),+ $(,)?) => {
        const { &[$(Dispatch { number: $number, function: $function as *const _ },)+ Dispatch::END] }
    };
}
use dispatch;

/// `OSSL_KEYMGMT_SELECT_*`: the parts of a key that a call is about.
#[repr(transparent)]
#[derive(Clone, Copy)]
struct Selection(c_int);

impl Selection {
    fn secret(self) -> bool {
        self.0 & 1 != 0
    }

    fn public(self) -> bool {
        self.0 & 2 != 0
    }

    fn either_half(self) -> bool {
        self.secret() || self.public()
    }

    /// Whether a file with or without a secret key is what the caller wants. Nothing means anything.
    fn fits_file(self, secret: bool) -> bool {
        self.0 == 0 || self.either_half() && self.secret() == secret
    }
}

/// Frees any object that was handed to OpenSSL as a box.
extern "C" fn free<T>(object: Option<Box<T>>) {
    drop(object);
}
