//! Measures the peak stack of each operation on each back end, and then runs whole exchanges on
//! small threads: every level on 128 KiB with an allocator, and Level 1 on 64 KiB without.

use std::hint::black_box;
use std::os::unix::fs::FileExt;

use velo_kem::{
    Backend, BikeL1, BikeL3, BikeL5, KeyDecoder, Layout, ParameterSet, SecretKey, hazmat,
};

const PAINTED_BYTES: usize = 512 * 1024;
const PAINT: u8 = 0xa5;

fn main() {
    println!(
        "| Level | keygen | import | encaps | decaps, BGF | decaps, Recall | whole exchange |"
    );
    println!("|---|---|---|---|---|---|---|");
    print_peaks::<BikeL1>(1);
    print_peaks::<BikeL3>(3);
    print_peaks::<BikeL5>(5);

    let (levels, kibibytes) =
        if cfg!(feature = "alloc") { (&[1, 3, 5][..], 128) } else { (&[1][..], 64) };
    for backend in Backend::available() {
        backend.select();
        for &level in levels {
            // An overflow aborts the process.
            let thread = std::thread::Builder::new().stack_size(kibibytes * 1024);
            assert_ne!(
                thread.spawn(move || velo_bare::velo_known_answer(level)).unwrap().join().unwrap(),
                0
            );
        }
        println!("{backend}: levels {levels:?} ran on a {kibibytes} KiB thread");
    }
}

/// Prints the most KiB that any back end uses.
fn print_peaks<P: ParameterSet>(level: u32) {
    let key = SecretKey::<P>::from_seed(&[1; 64]);
    let (ciphertext, _) = hazmat::encapsulate_with_seed(key.public_key(), &[2; 32]);
    let mut compact = vec![0; Layout::Compact.length::<P>()];
    key.write_bytes(Layout::Compact, &mut compact).unwrap();
    let decapsulation = |decoder| {
        let mut key = SecretKey::<P>::from_seed(&[1; 64]);
        key.set_decoder(decoder);
        peak(&|| _ = black_box(&key.decapsulate(&ciphertext)))
    };
    let peaks = [
        peak(&|| _ = black_box(&SecretKey::<P>::from_seed(&[1; 64]))),
        peak(&|| _ = black_box(&SecretKey::<P>::from_bytes(&compact))),
        peak(&|| _ = black_box(&hazmat::encapsulate_with_seed(key.public_key(), &[2; 32]))),
        decapsulation(KeyDecoder::Bgf),
        decapsulation(KeyDecoder::Recall),
        peak(&|| _ = black_box(velo_bare::velo_known_answer(level))),
    ];
    println!("| {level} | {} |", peaks.join(" | "));
}

fn peak(operation: &dyn Fn()) -> String {
    let on = |backend: Backend| {
        backend.select();
        peak_bytes(operation)
    };
    Backend::available().map(on).max().unwrap().div_ceil(1024).to_string()
}

/// Paints the stack, runs `operation`, and finds the deepest byte that changed.
fn peak_bytes(operation: &dyn Fn()) -> usize {
    let memory = std::fs::File::open("/proc/self/mem").unwrap();
    let mut stack = vec![0; PAINTED_BYTES];
    let bottom = paint();
    black_box(operation)();
    memory.read_exact_at(&mut stack, bottom).unwrap();
    PAINTED_BYTES - stack.iter().position(|&byte| byte != PAINT).unwrap()
}

#[inline(never)]
fn paint() -> u64 {
    black_box(&mut [PAINT; PAINTED_BYTES]).as_ptr() as u64
}
