//! `taint BACKEND [leak]`: runs every operation with its secrets marked as undefined, so that
//! valgrind or MemorySanitizer reports any branch or address that depends on one.
//!
//! With `leak` it branches on a shared secret, which the checker must report. Build it with
//! `--cfg velo_taint`, or the library's own declassifications are reported too.
//!
//! It has no Rust `main` because the standard library is not built with MemorySanitizer.

#![no_main]
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::hint::black_box;

use velo_assurance::Replay;
use velo_kem::{
    Backend, BikeL1, BikeL3, BikeL5, Ciphertext, Layout, ParameterSet, SecretKey, SharedSecret,
    batch,
};

unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> c_int;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, arguments: *const *const c_char) -> c_int {
    assert!(count >= 2, "usage: taint BACKEND [leak]");
    // SAFETY: the C runtime passes `count` strings.
    let name = unsafe { CStr::from_ptr(*arguments.add(1)) };
    // Valgrind hides some CPU features, so automatic dispatch would check another back end.
    let backend = Backend::available().find(|backend| backend.name().as_bytes() == name.to_bytes());
    backend.expect("the checker's CPU has that back end").select();

    if count > 2 {
        planted_leak(&exchange::<BikeL1>());
    } else {
        exchange::<BikeL1>();
        exchange::<BikeL3>();
        exchange::<BikeL5>();
        imports::<BikeL1>();
        imports::<BikeL3>();
        imports::<BikeL5>();
        batches::<BikeL1>();
    }
    // SAFETY: the format takes one string.
    unsafe { printf(c"taint: finished on %s\n".as_ptr(), name.as_ptr()) };
    0
}

fn secret_seed(byte: u8) -> [u8; 64] {
    let mut seed = std::array::from_fn(|i| byte ^ i as u8);
    mark(seed.as_mut_ptr(), seed.len(), true);
    seed
}

/// Key generation, encapsulation, and decapsulation of a good and of a bad ciphertext.
fn exchange<P: ParameterSet>() -> SharedSecret {
    let key = SecretKey::<P>::generate_with_rng(&mut Replay(&secret_seed(1)));
    let (ciphertext, sent) = key.public_key().encapsulate_with_rng(&mut Replay(&secret_seed(2)));
    let received = key.decapsulate(&ciphertext);
    assert!(received == sent);

    let mut bad = ciphertext.as_bytes().to_vec();
    bad[..100].iter_mut().for_each(|byte| *byte = !*byte);
    let parsed = SecretKey::<P>::from_bytes(&key.to_bytes(Layout::Long).unwrap()).unwrap();
    assert!(parsed.decapsulate(&Ciphertext::from_bytes(&bad).unwrap()) != sent);
    received
}

/// Every layout, raw and as PKCS#8, and an invalid key.
fn imports<P: ParameterSet>() {
    let key = SecretKey::<P>::from_bytes(&secret_seed(3)).unwrap();
    let read = SecretKey::<P>::from_der(&key.to_der(Layout::Compact).unwrap()).unwrap();
    assert!(read.public_key() == key.public_key());

    let mut long = read.to_bytes(Layout::Long).unwrap().to_vec();
    mark(long.as_mut_ptr(), long.len(), true);
    assert!(SecretKey::<P>::from_bytes(&long).unwrap().public_key() == key.public_key());
    long[0] ^= 1;
    assert!(SecretKey::<P>::from_bytes(&long).is_err());
}

fn batches<P: ParameterSet>() {
    let keys = batch::generate_with_rng::<P>(3, &mut Replay(&secret_seed(4)));
    let sent = batch::encapsulate_with_rng::<P>(
        keys.iter().map(SecretKey::public_key),
        &mut Replay(&secret_seed(5)),
    );
    let sent: Vec<_> = sent.iter().flatten().collect();
    let received =
        batch::decapsulate(keys.iter().zip(sent.iter().map(|(ciphertext, _)| ciphertext)));
    assert!(
        received
            .iter()
            .flatten()
            .zip(sent)
            .filter(|(received, (_, sent))| *received == sent)
            .count()
            == 3
    );
}

/// The control of the taint check, which also shows that the marks survive a whole exchange. Its
/// division and its call to an intrinsic are the controls of the disassembly check.
#[inline(never)]
fn planted_leak(secret: &SharedSecret) {
    if secret.as_bytes()[0] & 1 == 1 {
        black_box(secret);
    }
    black_box(u32::from(secret.as_bytes()[1]) / black_box(7));
    #[cfg(target_arch = "x86_64")]
    if black_box(false) {
        // SAFETY: this never runs.
        black_box(unsafe { std::arch::x86_64::_pdep_u64(black_box(1), black_box(1)) });
    }
}

#[unsafe(no_mangle)]
extern "C" fn velo_taint_declassify(start: *mut u8, length: usize) {
    mark(start, length, false);
}

#[cfg(feature = "msan")]
fn mark(start: *mut u8, length: usize, secret: bool) {
    unsafe extern "C" {
        fn __msan_poison(start: *mut u8, length: usize);
        fn __msan_unpoison(start: *mut u8, length: usize);
    }
    // SAFETY: these change only the sanitizer's shadow of the range.
    unsafe { if secret { __msan_poison(start, length) } else { __msan_unpoison(start, length) } }
}

/// Memcheck's client requests MAKE_MEM_UNDEFINED and MAKE_MEM_DEFINED.
#[cfg(not(feature = "msan"))]
fn mark(start: *mut u8, length: usize, secret: bool) {
    let request = [if secret { 0x4d43_0001 } else { 0x4d43_0002 }, start as usize, length, 0, 0, 0];
    black_box(&request);
    // SAFETY: the rotations add up to whole turns, so outside valgrind the sequence does nothing.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &request,
            inout("rdx") 0_usize => _,
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") &request,
            inout("x3") 0_usize => _,
        );
    }
}
