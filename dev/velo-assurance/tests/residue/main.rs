//! After each operation, searches a process's registers and writable memory for its secrets.

#![cfg(target_os = "linux")]

mod exchange;
mod scores;

use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};

use exchange::Exchange;
use velo_kem::{
    Backend, BikeL1, BikeL3, BikeL5, BikeV52L1, BikeV52L3, BikeV52L5, Layout, ParameterSet,
};
use velo_variants::Round4;

/// An operation's name, its secret input and its public input.
type Operation<'a> = (&'a str, &'a [u8], &'a [u8]);

/// All that a process holds after an operation.
fn memory_after(backend: Backend, scheme: &str, (operation, secret, public): Operation) -> Vec<u8> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_residue"))
        .args([backend.name(), scheme, operation])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    for bytes in [secret, public] {
        input.write_all(&[&(bytes.len() as u32).to_le_bytes(), bytes].concat()).unwrap();
    }
    child.stdout.take().unwrap().read_exact(&mut [0]).expect("the operation finishes");
    let memory = writable_memory(child.id());
    drop(input);
    assert!(child.wait().unwrap().success());
    memory
}

/// Pages of zeros are left out. No piece of a secret is that long without a one.
fn writable_memory(process: u32) -> Vec<u8> {
    let file = std::fs::File::open(format!("/proc/{process}/mem")).unwrap();
    let mut memory = Vec::new();
    for line in std::fs::read_to_string(format!("/proc/{process}/maps")).unwrap().lines() {
        if let Some((range, _)) = line.split_once(" rw") {
            let (start, end) = range.split_once('-').unwrap();
            let [start, end] =
                [start, end].map(|address| u64::from_str_radix(address, 16).unwrap());
            let mut region = vec![0; (end - start) as usize];
            file.read_exact_at(&mut region, start).unwrap();
            region
                .chunks(4096)
                .filter(|&page| page != [0; 4096])
                .for_each(|page| memory.extend(page));
        }
    }
    memory
}

/// A line for each operation that leaves something behind.
fn leaks(
    exchange: &Exchange,
    backend: Backend,
    scheme: &str,
    operations: &[Operation],
) -> Vec<String> {
    let leak = |&operation: &Operation| {
        let found = exchange.found_in(&memory_after(backend, scheme, operation));
        (!found.is_empty())
            .then(|| format!("{} of {scheme} on {backend} left {found:?}", operation.0))
    };
    operations.iter().filter_map(leak).collect()
}

fn leaks_of_typed_keys<P: ParameterSet>(has_key_files: bool) -> Vec<String> {
    let scheme = Round4::of::<P>();
    let exchange = Exchange::new(&scheme);
    let Exchange { seed, message, public_key, secret_key, good, bad, .. } = &exchange;
    let compact = scheme.convert(seed, Layout::Compact).unwrap();
    let mut invalid = secret_key.clone();
    invalid[secret_key.len() - 40] ^= 1;
    let on_every_backend: &[Operation] = &[
        ("generate", seed, &[]),
        ("import", seed, &[]),
        ("import", &compact, &[]),
        ("import", secret_key, &[]),
        ("import", &invalid, &[]),
        ("encapsulate", message, public_key),
        ("decapsulate", secret_key, good),
        ("decapsulate", secret_key, bad),
        ("decapsulate-by-bgf", secret_key, good),
        ("batch-generate", seed, &[]),
        ("batch-encapsulate", message, public_key),
        ("batch-decapsulate", secret_key, good),
    ];
    // These add only code that is the same on every back end.
    let on_one: &[Operation] = &[
        ("export", seed, &[]),
        ("ephemeral", seed, good),
        ("compare", secret_key, good),
        ("panic", message, public_key),
        ("c-keypair", seed, &[]),
        ("c-encapsulate", message, public_key),
        ("c-decapsulate", secret_key, good),
    ];
    let mut found = leaks(&exchange, Backend::selected(), P::NAME, on_one);
    if has_key_files {
        let operations: &[Operation] =
            &[("pkcs8", secret_key, &[]), ("pkcs8-trait", secret_key, &[])];
        found.extend(leaks(&exchange, Backend::selected(), P::NAME, operations));
    }
    for backend in velo_vectors::backends() {
        found.extend(leaks(&exchange, backend, P::NAME, on_every_backend));
    }
    found
}

#[test]
fn bike_v51_leaves_nothing_behind() {
    let found = [
        leaks_of_typed_keys::<BikeL1>(true),
        leaks_of_typed_keys::<BikeL3>(true),
        leaks_of_typed_keys::<BikeL5>(true),
    ]
    .concat();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn bike_v52_leaves_nothing_behind() {
    let found = [
        leaks_of_typed_keys::<BikeV52L1>(false),
        leaks_of_typed_keys::<BikeV52L3>(false),
        leaks_of_typed_keys::<BikeV52L5>(false),
    ]
    .concat();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_other_schemes_leave_nothing_behind() {
    let mut found = Vec::new();
    for (index, scheme) in velo_assurance::schemes::all().iter().enumerate() {
        let exchange = Exchange::new(&**scheme);
        let Exchange { seed, message, public_key, secret_key, good, bad, .. } = &exchange;
        let operations: &[Operation] = &[
            ("generate", seed, &[]),
            ("import", secret_key, &[]),
            ("encapsulate", message, public_key),
            ("decapsulate", secret_key, good),
            ("decapsulate", secret_key, bad),
        ];
        let leaks = leaks(&exchange, Backend::selected(), &index.to_string(), operations);
        found.extend(leaks.iter().map(|leak| format!("{scheme:?}: {leak}")));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn planted_leaks_are_found() {
    let exchange = Exchange::new(&Round4::of::<BikeL1>());
    let Exchange { seed, message, good, .. } = &exchange;
    let found =
        |operation| exchange.found_in(&memory_after(Backend::selected(), BikeL1::NAME, operation));
    assert_eq!(found(("leak-key", seed, &[])), ["key bits", "key indices", "seed", "sigma"].into());
    assert_eq!(found(("leak-on-stack", seed, good)), ["shared secret"].into());
    assert_eq!(found(("leak-in-register", message, &[])), ["message"].into());
}
