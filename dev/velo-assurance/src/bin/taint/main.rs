//! `taint BACKEND [brief|schemes|leak]`: runs every operation with its secrets marked as undefined, so
//! that valgrind or MemorySanitizer reports any branch or address that depends on one.
//!
//! By default it runs BIKE v5.1 at every level, v5.2 at Level 1, and every other kernel that differs by back end.
//! With `brief`, Levels 3 and 5 run only their kernels. With `schemes` it runs all the other
//! constant-time schemes and decoders. With `leak` it branches on a shared secret, which the checker
//! must report. Build it with `--cfg velo_taint`, or the library's own declassifications are
//! reported too.
//!
//! It has no Rust `main` because the standard library is not built with MemorySanitizer.

#![no_main]
#![allow(unsafe_code)]

mod arithmetic;
mod kem;
mod marks;
#[cfg(feature = "schemes")]
mod schemes;

use std::ffi::{CStr, c_char, c_int};
use std::hint::black_box;

use kem::{batches, exchange, imports};
use velo_cpu::ct;
use velo_kem::options::{Sha3, Uniform, Variant};
use velo_kem::{Backend, BikeL1, BikeL3, BikeL5, BikeV52L1, SecretKey, SharedSecret};

unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> c_int;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    assert!(count >= 2, "usage: taint BACKEND [brief|schemes|leak]");
    // SAFETY: the C runtime passes `count` strings.
    let argument = |i| (i < count as usize).then(|| unsafe { CStr::from_ptr(*arguments.add(i)) });
    let name = argument(1).unwrap_or_default();
    // Valgrind hides some CPU features, so automatic dispatch would check another back end.
    // `Backend::name` would call the standard library, whose writes MemorySanitizer does not see.
    let backend = Backend::available().find(|backend| backend.c_name() == name);
    backend.expect("the checker's CPU has that back end").select();

    match argument(2).map(CStr::to_bytes) {
        None => {
            level_1();
            exchange::<BikeL3>();
            exchange::<BikeL5>();
            imports::<BikeL3>();
            imports::<BikeL5>();
        }
        Some(b"brief") => {
            level_1();
            arithmetic::kernels::<BikeL3>();
            arithmetic::kernels::<BikeL5>();
        }
        #[cfg(feature = "schemes")]
        Some(b"schemes") => {
            kem::imports_with_mu::<BikeV52L1>();
            exchange::<velo_kem::BikeV52L3>();
            exchange::<velo_kem::BikeV52L5>();
            schemes::all();
        }
        Some(b"leak") => planted_leak(&exchange::<BikeL1>()),
        Some(_) => panic!("this build has no such run"),
    }
    // SAFETY: the format takes one string.
    unsafe { printf(c"taint: finished on %s\n".as_ptr(), name.as_ptr()) };
    0
}

fn level_1() {
    exchange::<BikeL1>();
    imports::<BikeL1>();
    batches::<BikeL1>();
    SecretKey::<Variant<BikeL1, Sha3, Uniform>>::from_seed(&marks::secret_seed(6));
    exchange::<BikeV52L1>();
    arithmetic::all();
    arithmetic::kernels::<BikeL1>();
}

/// The control of the taint check, which also shows that the marks survive a whole exchange. Its
/// division and its call to an intrinsic are the controls of the disassembly check.
#[inline(never)]
fn planted_leak(secret: &SharedSecret) {
    if secret.as_bytes()[0] & 1 == 1 {
        black_box(secret);
    }
    black_box(u32::from(secret.as_bytes()[1]) / black_box(7));
    if ct::hide(0) != ct::hide(0) {
        barriers_differ();
    }
    #[cfg(target_arch = "x86_64")]
    if black_box(false) {
        // SAFETY: this never runs.
        black_box(unsafe { std::arch::x86_64::_pdep_u64(black_box(1), black_box(1)) });
    }
}

/// This never runs, but stays in the program unless the optimiser merges two barriers.
#[inline(never)]
fn barriers_differ() {
    black_box("the barriers differ");
}
