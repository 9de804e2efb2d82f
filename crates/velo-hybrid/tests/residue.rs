//! The guard must wipe as deep as the libraries' frames reach.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use velo_hybrid::{BikeL3, SecretKey};

const PAINT: u8 = 0xa5;
const PAINTED_BYTES: usize = 512 * 1024;
/// The wipe itself calls `memset`, whose frame lies below what is wiped.
const WIPERS_FRAME_BYTES: usize = 512;
/// The frames above the guard, which reading the stack also uses.
const CALLERS_FRAME_BYTES: usize = 6 * 1024;

#[inline(never)]
fn paint_stack() -> u64 {
    black_box(&[black_box(PAINT); PAINTED_BYTES]).as_ptr() as u64
}

/// Whether all the stack that `work` touched is left as zeros.
fn wipes_its_stack(work: &dyn Fn()) -> bool {
    let (memory, mut stack) = (File::open("/proc/self/mem").unwrap(), vec![0; PAINTED_BYTES]);
    let bottom = paint_stack();
    black_box(work)();
    memory.read_exact_at(&mut stack, bottom).unwrap();
    let deepest = stack.iter().position(|&byte| byte != PAINT).unwrap();
    println!("{} bytes of stack", PAINTED_BYTES - deepest);
    stack[deepest + WIPERS_FRAME_BYTES..PAINTED_BYTES - CALLERS_FRAME_BYTES]
        .iter()
        .all(|&byte| byte == 0)
}

#[test]
fn every_operation_wipes_all_the_stack_that_it_used() {
    let key = SecretKey::<BikeL3>::generate().unwrap();
    let (ciphertext, _) = key.public_key().encapsulate().unwrap();
    assert!(wipes_its_stack(&|| drop(SecretKey::<BikeL3>::generate())));
    assert!(wipes_its_stack(&|| drop(key.public_key().encapsulate())));
    assert!(wipes_its_stack(&|| drop(key.decapsulate(&ciphertext))));
    let unguarded = || drop(black_box(ml_kem::DecapsulationKey768::from_seed([1; 64].into())));
    assert!(!wipes_its_stack(&unguarded));
}
