//! Sizes, names, back ends and wiping.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use velo_kem::Backend;
use velo_schemes::Scheme;
use zeroize::optimization_barrier;

use crate::buffers::{Output, status_of};
use crate::schemes::{default_decoder, layout_numbered, numbered};
use crate::status::{VELO_ERROR_BACKEND, VELO_ERROR_NULL_POINTER, message};

/// The length of a public key, or 0 for an unknown scheme.
#[unsafe(no_mangle)]
pub extern "C" fn velo_public_key_bytes(scheme: c_int) -> usize {
    numbered(scheme).map_or(0, |scheme| scheme.dimensions().public_key)
}

/// The length of a secret key in a VELO_LAYOUT_*, or 0 for an unknown scheme or layout.
#[unsafe(no_mangle)]
pub extern "C" fn velo_secret_key_bytes(scheme: c_int, layout: c_int) -> usize {
    let Some(layout) = layout_numbered(layout) else { return 0 };
    numbered(scheme).ok().and_then(|scheme| scheme.secret_key_bytes(layout)).unwrap_or(0)
}

/// The length of a ciphertext, or 0 for an unknown scheme.
#[unsafe(no_mangle)]
pub extern "C" fn velo_ciphertext_bytes(scheme: c_int) -> usize {
    numbered(scheme).map_or(0, |scheme| scheme.dimensions().ciphertext)
}

/// The scheme with a name such as "bike-l1", "BIKE-L1" or "bikel1", or else a negative status.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_scheme_from_name(name: *const c_char) -> c_int {
    // SAFETY: the header's contract.
    let Some(name) = (unsafe { text(name) }) else { return VELO_ERROR_NULL_POINTER };
    let found = Scheme::for_use().find(|scheme| scheme.is_named(name.to_bytes()));
    found.and_then(|scheme| scheme.c_number()).unwrap_or(crate::VELO_ERROR_SCHEME)
}

/// The name of a scheme, or NULL for an unknown one.
#[unsafe(no_mangle)]
pub extern "C" fn velo_scheme_name(scheme: c_int) -> *const c_char {
    numbered(scheme).map_or(ptr::null(), |scheme| scheme.c_name().as_ptr())
}

/// The VELO_DECODER_* that velo_decapsulate uses for a scheme, or else a negative status. A later
/// release may change it to one that fails less often.
#[unsafe(no_mangle)]
pub extern "C" fn velo_default_decoder(scheme: c_int) -> c_int {
    let (Ok(number) | Err(number)) = numbered(scheme).and_then(|scheme| default_decoder(&scheme));
    number
}

/// A description of a status. Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn velo_strerror(status: c_int) -> *const c_char {
    message(status).as_ptr()
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn velo_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The name of the back end in use, such as "avx2": the fastest, unless another was selected.
#[unsafe(no_mangle)]
pub extern "C" fn velo_backend() -> *const c_char {
    Backend::selected().c_name().as_ptr()
}

/// Makes the whole process use a back end. All give the same results, and "portable" always works.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_select_backend(name: *const c_char) -> c_int {
    // SAFETY: the header's contract.
    let name = unsafe { text(name) };
    status_of(&[], || {
        let name = name.ok_or(VELO_ERROR_NULL_POINTER)?.to_string_lossy();
        Backend::from_name(&name).map(Backend::select).map_err(|_| VELO_ERROR_BACKEND)
    })
}

/// Zeroes memory in a way that the compiler cannot remove. Does nothing for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn velo_wipe(memory: *mut c_void, len: usize) {
    // SAFETY: the header's contract.
    let memory = unsafe { Output::new(memory.cast(), len, len) };
    memory.write(|zeroed| optimization_barrier(zeroed));
}

/// # Safety
/// `start` is null, or a string that ends with a zero byte and outlives the result.
unsafe fn text<'a>(start: *const c_char) -> Option<&'a CStr> {
    // SAFETY: passed on to the caller.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}
