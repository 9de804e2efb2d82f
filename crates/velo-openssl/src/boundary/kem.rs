//! provider-kem(7): encapsulation and decapsulation.

use std::ffi::c_int;
use std::slice;
use std::sync::Arc;

use super::keymgmt::Slot;
use super::params::Given;
use super::{Dispatch, Provider, dispatch, free};
use crate::error::{Reason, Result};
use crate::key::Key;

pub const FUNCTIONS: &[Dispatch] = dispatch! {
    1 => new,
    2 => encapsulate_init,
    3 => encapsulate,
    4 => decapsulate_init,
    5 => decapsulate,
    6 => free::<Context>,
    7 => duplicate,
};

#[derive(Clone)]
struct Context {
    provider: &'static Provider,
    key: Option<Arc<Key>>,
}

impl Context {
    fn key(&self) -> Result<&Key> {
        self.key.as_deref().ok_or_else(|| Reason::MissingKey.because("no key was given"))
    }
}

extern "C" fn new(provider: &'static Provider) -> Box<Context> {
    Box::new(Context { provider, key: None })
}

extern "C" fn duplicate(context: &Context) -> Box<Context> {
    Box::new(context.clone())
}

extern "C" fn encapsulate_init(context: &mut Context, slot: &Slot, _: Given) -> c_int {
    context.key = context.provider.run(|| slot.key().cloned());
    context.key.is_some().into()
}

extern "C" fn decapsulate_init(context: &mut Context, slot: &Slot, _: Given) -> c_int {
    context.key = context.provider.run(|| slot.key()?.secret().and(slot.key().cloned()));
    context.key.is_some().into()
}

/// A caller's buffer, and its length, which is the room on entry and what was written on return.
struct Output {
    start: *mut u8,
    length: *mut usize,
}

impl Output {
    /// # Safety
    /// `length` is null or writable. If neither is null, `start` has room for `*length` bytes.
    unsafe fn new(start: *mut u8, length: *mut usize) -> Self {
        Self { start, length }
    }

    fn set_length(&self, length: usize) {
        if !self.length.is_null() {
            // SAFETY: it is not null, so `new` makes it writable.
            unsafe { self.length.write(length) }
        }
    }

    fn require(&self, name: &str, needed: usize) -> Result {
        if self.start.is_null() || self.length.is_null() {
            return Err(Reason::Argument.because(format!("the {name} or its length is null")));
        }
        // SAFETY: neither is null, so `new` makes it the room.
        let room = unsafe { self.length.read() };
        if room < needed {
            let cause = format!("the {name} has room for {room} bytes, and needs {needed}");
            return Err(Reason::Argument.because(cause));
        }
        Ok(())
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result {
        self.require(name, bytes.len())?;
        // SAFETY: there is room, and `bytes` is our own memory.
        unsafe { self.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.set_length(bytes.len());
        Ok(())
    }
}

/// With a null `ciphertext`, it only gives the lengths.
unsafe extern "C" fn encapsulate(
    context: &Context,
    ciphertext: *mut u8,
    ciphertext_length: *mut usize,
    secret: *mut u8,
    secret_length: *mut usize,
) -> c_int {
    // SAFETY: that is the contract of EVP_PKEY_encapsulate.
    let (ciphertext, secret) =
        unsafe { (Output::new(ciphertext, ciphertext_length), Output::new(secret, secret_length)) };
    context.provider.status(|| {
        let key = context.key()?;
        if ciphertext.start.is_null() {
            ciphertext.set_length(key.algorithm.ciphertext_bytes());
            secret.set_length(key.algorithm.secret_bytes());
            return Ok(());
        }
        // Before anything is written, so that a failed call changes nothing.
        secret.require("secret", key.algorithm.secret_bytes())?;
        let made = key.encapsulate(&context.provider.library)?;
        ciphertext.write("ciphertext", &made.0)?;
        secret.write("secret", &made.1)
    })
}

/// With a null `secret`, it only gives the length.
unsafe extern "C" fn decapsulate(
    context: &Context,
    secret: *mut u8,
    secret_length: *mut usize,
    ciphertext: *const u8,
    ciphertext_length: usize,
) -> c_int {
    // SAFETY: that is the contract of EVP_PKEY_decapsulate.
    let secret = unsafe { Output::new(secret, secret_length) };
    context.provider.status(|| {
        let key = context.key()?;
        if secret.start.is_null() {
            secret.set_length(key.algorithm.secret_bytes());
            return Ok(());
        }
        if ciphertext.is_null() || isize::try_from(ciphertext_length).is_err() {
            return Err(Reason::Ciphertext.because("it is null, or its length is negative"));
        }
        // SAFETY: the caller has that many bytes. The borrow ends before the secret is written.
        let ciphertext = unsafe { slice::from_raw_parts(ciphertext, ciphertext_length) };
        let recovered = key.decapsulate(&context.provider.library, ciphertext)?;
        secret.write("secret", &recovered)
    })
}
