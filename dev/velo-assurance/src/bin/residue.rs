//! `residue BACKEND SCHEME OPERATION`: the process that `tests/residue/` searches.
//!
//! It reads secret and public input, runs one operation and drops everything. It then takes a
//! signal, for which the kernel saves every register on the stack, says that it is done, and waits.
//! SCHEME is the name of a parameter set, or an index into `velo_assurance::schemes::all`.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout as MemoryLayout, System};
use std::convert::Infallible;
use std::ffi::{CString, c_int};
use std::fs::File;
use std::hint::black_box;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use velo_assurance::{Replay, schemes};
use velo_kem::pkcs8::EncodePrivateKey;
use velo_kem::rand_core::{TryCryptoRng, TryRng};
use velo_kem::{
    Backend, BikeL1, BikeL3, BikeL5, BikeV52L1, BikeV52L3, BikeV52L5, Ciphertext, EphemeralKey,
    KeyDecoder, Layout, ParameterSet, PublicKey, SecretKey, batch,
};
use velo_variants::Kem;

/// Never reuses or unmaps freed memory, so whatever was left in it is still there.
struct Hoarder;

// SAFETY: allocation is the system's, and not freeing is always sound.
unsafe impl GlobalAlloc for Hoarder {
    unsafe fn alloc(&self, layout: MemoryLayout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, _: *mut u8, _: MemoryLayout) {}
}

#[global_allocator]
static ALLOCATOR: Hoarder = Hoarder;

const SIGALRM: c_int = 14;

unsafe extern "C" {
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn raise(number: c_int) -> c_int;
}

extern "C" fn do_nothing(_: c_int) {}

fn main() {
    let [_, backend, scheme, operation] =
        std::env::args().collect::<Vec<_>>().try_into().expect("three arguments");
    Backend::from_name(&backend).unwrap().select();
    // `Stdin` would keep a copy in its buffer.
    let mut input = File::from(std::io::stdin().as_fd().try_clone_to_owned().unwrap());
    let [mut secret, public] = [(); 2].map(|()| {
        let mut length = [0; 4];
        input.read_exact(&mut length).unwrap();
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        input.read_exact(&mut bytes).unwrap();
        bytes
    });

    let other = scheme.parse().ok().map(|index| schemes::all().swap_remove(index));
    let work = || match (scheme.as_str(), &other) {
        (_, Some(other)) => run_on_bytes(&**other, &operation, &secret, &public),
        (BikeL1::NAME, _) => run_v51::<BikeL1>(&operation, &secret, &public),
        (BikeL3::NAME, _) => run_v51::<BikeL3>(&operation, &secret, &public),
        (BikeL5::NAME, _) => run_v51::<BikeL5>(&operation, &secret, &public),
        (BikeV52L1::NAME, _) => run::<BikeV52L1>(&operation, &secret, &public),
        (BikeV52L3::NAME, _) => run::<BikeV52L3>(&operation, &secret, &public),
        (BikeV52L5::NAME, _) => run::<BikeV52L5>(&operation, &secret, &public),
        _ => panic!("no scheme {scheme}"),
    };
    signal(SIGALRM, do_nothing);
    below_a_gap(&|| {
        below_a_gap(&work);
        assert_eq!(raise(SIGALRM), 0);
    });
    black_box(&mut secret).fill(0);
    black_box(&secret);

    std::io::stdout().write_all(b"\n").unwrap();
    let _ = input.read(&mut [0]);
}

/// Keeps the calls that follow from overwriting what `work` left on the stack.
#[inline(never)]
fn below_a_gap(work: &dyn Fn()) {
    let gap = black_box([0_u8; 32 * 1024]);
    black_box(work)();
    black_box(&gap);
}

/// Only these have key files.
fn run_v51<P: ParameterSet>(operation: &str, secret: &[u8], public: &[u8]) {
    let parse = || SecretKey::<P>::from_bytes(secret).unwrap();
    match operation {
        "pkcs8" => {
            consume(SecretKey::<P>::from_der(&parse().to_der(Layout::Compact).unwrap()).unwrap())
        }
        "pkcs8-trait" => consume(parse().to_pkcs8_der().unwrap()),
        _ => run::<P>(operation, secret, public),
    }
}

fn run<P: ParameterSet>(operation: &str, secret: &[u8], public: &[u8]) {
    let parse = || SecretKey::<P>::from_bytes(secret);
    let rng = &mut Replay(secret);
    match operation {
        "generate" => consume(SecretKey::<P>::generate_with_rng(rng)),
        "import" => consume(parse()),
        "export" => consume(
            [Layout::Seed, Layout::Compact, Layout::Long]
                .map(|layout| parse().unwrap().to_bytes(layout)),
        ),
        "encapsulate" => {
            consume(PublicKey::<P>::from_bytes(public).unwrap().encapsulate_with_rng(rng))
        }
        "decapsulate" => {
            consume(parse().unwrap().decapsulate(&Ciphertext::from_bytes(public).unwrap()))
        }
        "decapsulate-by-bgf" | "decapsulate-by-recall" => {
            let mut key = parse().unwrap();
            let decoder =
                if operation.ends_with("bgf") { KeyDecoder::Bgf } else { KeyDecoder::Recall };
            key.set_decoder(decoder);
            consume(key.decapsulate(&Ciphertext::from_bytes(public).unwrap()))
        }
        "ephemeral" => consume(
            EphemeralKey::<P>::generate_with_rng(rng)
                .decapsulate(&Ciphertext::from_bytes(public).unwrap()),
        ),
        "batch-generate" => consume(batch::generate_with_rng::<P>(3, rng)),
        "batch-encapsulate" => consume(batch::encapsulate_with_rng::<P>([public; 3], rng)),
        "batch-decapsulate" => consume(batch::decapsulate([(&parse().unwrap(), public); 3])),
        "compare" => {
            let (key, ciphertext) = (parse().unwrap(), Ciphertext::from_bytes(public).unwrap());
            assert!(key.decapsulate(&ciphertext) == key.decapsulate(&ciphertext));
        }
        "panic" => {
            let key = PublicKey::<P>::from_bytes(public).unwrap();
            let encapsulate = || key.encapsulate_with_rng(&mut Failing(Replay(secret)));
            assert!(catch_unwind(AssertUnwindSafe(encapsulate)).is_err());
        }
        "c-keypair" | "c-encapsulate" | "c-decapsulate" => run_in_c::<P>(operation, secret, public),
        "leak-in-register" => keep_in_a_register(secret.first_chunk().unwrap()),
        "leak-key" => std::mem::forget(black_box(parse())),
        "leak-on-stack" => consume(
            *parse().unwrap().decapsulate(&Ciphertext::from_bytes(public).unwrap()).as_bytes(),
        ),
        _ => panic!("no operation {operation}"),
    }
}

/// Makes one call as a C program would, and wipes its secret output as the manual asks.
fn run_in_c<P: ParameterSet>(operation: &str, secret: &[u8], public: &[u8]) {
    use velokem::*;
    let name = CString::new(P::NAME).unwrap();
    let [mut pk, mut sk, mut ct, mut ss] =
        [P::PUBLIC_KEY_BYTES, Layout::Compact.length::<P>(), P::CIPHERTEXT_BYTES, 32]
            .map(|length| vec![0; length]);
    let (input, length) = (secret.as_ptr(), secret.len());
    // SAFETY: each pointer comes with the length of its slice.
    unsafe {
        let scheme = velo_scheme_from_name(name.as_ptr());
        let (status, output) = match operation {
            "c-keypair" => (
                velo_keypair_from_seed(
                    scheme,
                    pk.as_mut_ptr(),
                    pk.len(),
                    sk.as_mut_ptr(),
                    sk.len(),
                    input,
                    length,
                ),
                &mut sk,
            ),
            "c-encapsulate" => (
                velo_hazmat_encapsulate_with_seed(
                    scheme,
                    ct.as_mut_ptr(),
                    ct.len(),
                    ss.as_mut_ptr(),
                    ss.len(),
                    public.as_ptr(),
                    public.len(),
                    input,
                    length,
                ),
                &mut ss,
            ),
            _ => (
                velo_decapsulate(
                    scheme,
                    ss.as_mut_ptr(),
                    ss.len(),
                    public.as_ptr(),
                    public.len(),
                    input,
                    length,
                ),
                &mut ss,
            ),
        };
        velo_wipe(output.as_mut_ptr().cast(), output.len());
        assert_eq!(status, VELO_OK);
    }
}

fn run_on_bytes(scheme: &dyn Kem, operation: &str, secret: &[u8], public: &[u8]) {
    match operation {
        "generate" => consume(scheme.generate_from_seed(secret).unwrap()),
        "import" => consume(scheme.check_secret_key(secret).unwrap()),
        "encapsulate" => consume(scheme.encapsulate_with_seed(public, secret).unwrap()),
        "decapsulate" => consume(scheme.decapsulate(secret, public)),
        _ => panic!("no operation {operation}"),
    }
}

/// A generator that panics once it has handed over its bytes.
struct Failing<'a>(Replay<'a>);

impl TryRng for Failing<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)?;
        keep_in_a_register(black_box(bytes).first_chunk().unwrap());
        resume_unwind(Box::new("the generator broke"))
    }
}

impl TryCryptoRng for Failing<'_> {}

fn keep_in_a_register(bytes: &[u8; 16]) {
    // SAFETY: this reads the array into a register that is declared as clobbered.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("movdqu xmm15, [{}]", in(reg) bytes, out("xmm15") _);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("ldr q31, [{}]", in(reg) bytes, out("v31") _);
    }
}

fn consume<T>(result: T) {
    black_box(result);
}
