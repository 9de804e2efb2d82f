//! The functions that OpenSSL lends to a provider: its error queue and its streams.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::mem::transmute;
use std::panic::Location;
use std::ptr;

use openssl_sys::{OSSL_PARAM, OSSL_PARAM_construct_end};

use super::Dispatch;
use crate::error::{Error, Reason, Result};

/// `OSSL_CORE_HANDLE`: OpenSSL's record of this provider.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Handle(*const c_void);

/// `OSSL_CORE_BIO`: a stream that is open for the call that received it.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Stream(*mut c_void);

type GetParams = unsafe extern "C" fn(Handle, *mut OSSL_PARAM) -> c_int;
type NewError = unsafe extern "C" fn(Handle);
type SetErrorDebug = unsafe extern "C" fn(Handle, *const c_char, c_int, *const c_char);
type Read = unsafe extern "C" fn(Stream, *mut u8, usize, &mut usize) -> c_int;
type Write = unsafe extern "C" fn(Stream, *const u8, usize, &mut usize) -> c_int;

unsafe extern "C" {
    safe fn OPENSSL_version_major() -> c_uint;
    fn OSSL_PARAM_construct_utf8_ptr(
        name: *const c_char,
        text: *mut *const c_char,
        size: usize,
    ) -> OSSL_PARAM;
    /// In `raise.c`.
    fn velo_set_error(vset: *const c_void, handle: Handle, reason: u32, format: *const c_char, ...);
}

pub struct Upcalls {
    handle: Handle,
    get_params: GetParams,
    new_error: NewError,
    set_error_debug: SetErrorDebug,
    vset_error: *const c_void,
    read: Read,
    write: Write,
}

impl Upcalls {
    /// # Safety
    /// The arguments are those of `OSSL_provider_init`.
    pub unsafe fn find(handle: Handle, table: *const Dispatch) -> Option<Self> {
        let find = |number| {
            // SAFETY: nothing is read after the entry that ends the table.
            let entries = (0..).map(|index| unsafe { *table.add(index) });
            let mut entries = entries.take_while(|entry| entry.number != 0);
            entries.find(|entry| entry.number == number).map(|entry| entry.function)
        };
        // SAFETY: these are the types that <openssl/core_dispatch.h> gives these numbers.
        Some(unsafe {
            Self {
                handle,
                get_params: transmute::<*const c_void, GetParams>(find(2)?),
                new_error: transmute::<*const c_void, NewError>(find(5)?),
                set_error_debug: transmute::<*const c_void, SetErrorDebug>(find(6)?),
                vset_error: find(7)?,
                read: transmute::<*const c_void, Read>(find(42)?),
                write: transmute::<*const c_void, Write>(find(43)?),
            }
        })
    }

    /// A program of another major version has a second libcrypto, and mixing the two would crash it.
    pub fn check_version(&self) -> Result {
        let mut version = c"".as_ptr();
        // SAFETY: the array is ended, and OpenSSL answers with a static string.
        let theirs = unsafe {
            let asked =
                OSSL_PARAM_construct_utf8_ptr(c"openssl-version".as_ptr(), &raw mut version, 0);
            (self.get_params)(self.handle, [asked, OSSL_PARAM_construct_end()].as_mut_ptr());
            CStr::from_ptr(version).to_string_lossy()
        };
        let ours = OPENSSL_version_major();
        if theirs.starts_with(&format!("{ours}.")) {
            return Ok(());
        }
        let cause = format!("this module is for OpenSSL {ours}; build it again for {theirs}");
        Err(Reason::Unsupported.because(cause))
    }

    /// Adds an entry to this thread's error queue.
    pub fn raise(&self, error: Error, place: &Location<'_>) {
        let cause = CString::new(error.cause).unwrap_or_default();
        let file = CString::new(place.file()).unwrap_or_default();
        // SAFETY: the format takes one string. OpenSSL copies the strings, and allows no function name.
        unsafe {
            (self.new_error)(self.handle);
            (self.set_error_debug)(self.handle, file.as_ptr(), place.line() as c_int, ptr::null());
            let (reason, format) = (error.reason as u32, c"%s".as_ptr());
            velo_set_error(self.vset_error, self.handle, reason, format, cause.as_ptr());
        }
    }

    /// Fills `bytes`, or returns `None` if the stream ends first.
    pub fn read_exact(&self, stream: Stream, mut bytes: &mut [u8]) -> Option<()> {
        while !bytes.is_empty() {
            let mut count = 0;
            // SAFETY: the stream is open, and the length is the buffer's.
            let status =
                unsafe { (self.read)(stream, bytes.as_mut_ptr(), bytes.len(), &mut count) };
            if status <= 0 || count == 0 {
                return None;
            }
            bytes = &mut bytes[count..];
        }
        Some(())
    }

    pub fn write_all(&self, stream: Stream, mut bytes: &[u8]) -> Result {
        while !bytes.is_empty() {
            let mut count = 0;
            // SAFETY: the stream is open, and the length is the buffer's.
            let status = unsafe { (self.write)(stream, bytes.as_ptr(), bytes.len(), &mut count) };
            if status <= 0 || count == 0 {
                return Err(Reason::Output.because("the key could not be written"));
            }
            bytes = &bytes[count..];
        }
        Ok(())
    }
}
