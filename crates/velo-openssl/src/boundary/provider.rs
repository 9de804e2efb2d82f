//! provider-base(7): loading, the lists of algorithms, and the TLS groups.

use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::ptr;

use super::params::{Argument, Asked, Callback, Param, known};
use super::upcalls::{Handle, Upcalls};
use super::{Dispatch, Library, decoder, dispatch, encoder, free, kem, keymgmt};
use crate::algorithms::{ALGORITHMS, Algorithm};
use crate::error::{REASONS, Reason, Result};

/// `OSSL_OP_*`
const KEYMGMT: c_int = 10;
const KEM: c_int = 14;
const ENCODER: c_int = 20;
const DECODER: c_int = 21;

const TLS_1_3: c_int = 0x0304;

const VERSION: &CStr = {
    match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
        Ok(version) => version,
        Err(_) => panic!("a version has no zero byte"),
    }
};

/// One for each library context that loads the module. It never changes, and it outlives every
/// object that OpenSSL gets from it, which is why those hold it as `&'static`.
pub struct Provider {
    pub library: Library,
    pub upcalls: Upcalls,
    lists: [(c_int, Vec<Implementation>); 4],
    /// What `lists` points to.
    _names: Vec<CString>,
}

impl Provider {
    /// Runs a callback's work. An error or a panic becomes `None` and an entry in the error queue.
    /// It runs under the guard, since copying a secret to or from OpenSSL takes it through registers.
    #[track_caller]
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let place = Location::caller();
        guarded(work).map_err(|error| self.upcalls.raise(error, place)).ok()
    }

    /// [`Provider::run`], for a callback that returns 1 or 0.
    #[track_caller]
    pub fn status(&self, work: impl FnOnce() -> Result) -> c_int {
        self.run(work).is_some().into()
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = velo_cpu::scrubbed(|| catch_unwind(AssertUnwindSafe(work)));
    outcome.unwrap_or_else(|_| Err(Reason::Internal.because("a bug in Velo: please report it")))
}

/// `OSSL_ALGORITHM`
#[repr(C)]
struct Implementation {
    names: *const c_char,
    properties: *const c_char,
    functions: *const Dispatch,
    description: *const c_char,
}

impl Implementation {
    const END: Self = Self {
        names: ptr::null(),
        properties: ptr::null(),
        functions: ptr::null(),
        description: ptr::null(),
    };
}

/// A property string, and the functions that have those properties.
pub type Offer = (&'static CStr, &'static [Dispatch]);

/// OpenSSL does not tell a constructor which algorithm it wants, so each row has its own.
fn offers<const ROW: usize>(operation: c_int) -> Vec<Offer> {
    let has_files = ALGORITHMS[ROW].files.is_some();
    match operation {
        KEYMGMT => vec![(c"provider=velo", keymgmt::functions::<ROW>())],
        KEM => vec![(c"provider=velo", kem::FUNCTIONS)],
        ENCODER if has_files => encoder::OFFERS.to_vec(),
        DECODER if has_files => decoder::offers::<ROW>().to_vec(),
        _ => Vec::new(),
    }
}

#[rustfmt::skip]
const OFFERS: [fn(c_int) -> Vec<Offer>; ALGORITHMS.len()] = [
    offers::<0>, offers::<1>, offers::<2>, offers::<3>, offers::<4>, offers::<5>, offers::<6>,
    offers::<7>, offers::<8>, offers::<9>,
];

/// The identifier is among the names, since that is how OpenSSL finds the decoder of a file.
fn joined_names(algorithm: &Algorithm) -> CString {
    let names = algorithm.names().map(|name| name.to_string_lossy().into_owned());
    let oid = algorithm.files.as_ref().map(|files| files.oid.to_string());
    CString::new(names.chain(oid).collect::<Vec<_>>().join(":")).expect("names have no zero byte")
}

fn list(operation: c_int, names: &[CString]) -> (c_int, Vec<Implementation>) {
    let rows = names.iter().zip(OFFERS).flat_map(|(names, offers)| {
        offers(operation).into_iter().map(|(properties, functions)| Implementation {
            names: names.as_ptr(),
            properties: properties.as_ptr(),
            functions: functions.as_ptr(),
            description: ptr::null(),
        })
    });
    (operation, rows.chain([Implementation::END]).collect())
}

/// The module's only symbol.
///
/// # Safety
/// Only OpenSSL may call it.
#[unsafe(no_mangle)]
unsafe extern "C" fn OSSL_provider_init(
    handle: Handle,
    upcalls: *const Dispatch,
    functions: *mut *const Dispatch,
    provider: *mut *mut Provider,
) -> c_int {
    let table: &[Dispatch] = dispatch! {
        1024 => free::<Provider>,
        1025 => gettable_params,
        1026 => get_params,
        1027 => query_operation,
        1029 => get_reason_strings,
        1030 => get_capabilities,
    };
    let made = catch_unwind(|| {
        // SAFETY: these are the arguments that it needs.
        let (lent, upcalls) = (upcalls, unsafe { Upcalls::find(handle, upcalls)? });
        upcalls.check_version().map_err(|error| upcalls.raise(error, Location::caller())).ok()?;
        // SAFETY: the same.
        let library = unsafe { Library::child(handle, lent)? };
        let names: Vec<_> = ALGORITHMS.iter().map(joined_names).collect();
        let lists = [KEYMGMT, KEM, ENCODER, DECODER].map(|operation| list(operation, &names));
        Some(Box::new(Provider { library, upcalls, lists, _names: names }))
    });
    let Ok(Some(made)) = made else { return 0 };
    // SAFETY: OpenSSL gives room for both results.
    unsafe {
        functions.write(table.as_ptr());
        provider.write(Box::into_raw(made));
    }
    1
}

extern "C" fn gettable_params(_: &Provider) -> *const Param<'static> {
    known! {
        c"name" => TextPointer,
        c"version" => TextPointer,
        c"buildinfo" => TextPointer,
        c"status" => Integer,
    }
}

extern "C" fn get_params(provider: &Provider, asked: Asked) -> c_int {
    provider.status(|| {
        asked.text(c"name", c"Velo BIKE provider")?;
        asked.text(c"version", VERSION)?;
        asked.text(c"buildinfo", VERSION)?;
        asked.number(c"status", 1)
    })
}

extern "C" fn query_operation(
    provider: &Provider,
    operation: c_int,
    no_store: Option<&mut std::mem::MaybeUninit<c_int>>,
) -> *const Implementation {
    if let Some(no_store) = no_store {
        no_store.write(0);
    }
    let found = provider.lists.iter().find(|list| list.0 == operation);
    found.map_or(ptr::null(), |list| list.1.as_ptr())
}

/// `OSSL_ITEM`
#[repr(C)]
#[derive(Clone, Copy)]
struct ReasonString(c_uint, *const c_char);

extern "C" fn get_reason_strings(_: &Provider) -> *const ReasonString {
    const STRINGS: &[ReasonString] = &{
        let mut strings = [ReasonString(0, ptr::null()); REASONS.len() + 1];
        let mut index = 0;
        while index < REASONS.len() {
            strings[index] = ReasonString(REASONS[index].0 as c_uint, REASONS[index].1.as_ptr());
            index += 1;
        }
        strings
    };
    STRINGS.as_ptr()
}

unsafe extern "C" fn get_capabilities(
    provider: &Provider,
    capability: *const c_char,
    callback: Callback,
    argument: Argument,
) -> c_int {
    // SAFETY: OpenSSL names the capability with a string.
    if !unsafe { CStr::from_ptr(capability) }.to_bytes().eq_ignore_ascii_case(b"TLS-GROUP") {
        return 0;
    }
    let describe = |algorithm: &Algorithm, name| {
        let (code_point, bits) = (algorithm.code_point.into(), algorithm.security_bits() as c_uint);
        let (no_limit, never) = (0, -1);
        let params = [
            Param::text(c"tls-group-name", name),
            Param::text(c"tls-group-name-internal", algorithm.name),
            Param::text(c"tls-group-alg", algorithm.name),
            Param::unsigned(c"tls-group-id", &code_point),
            Param::unsigned(c"tls-group-sec-bits", &bits),
            Param::unsigned(c"tls-group-is-kem", &1),
            Param::integer(c"tls-min-tls", &TLS_1_3),
            Param::integer(c"tls-max-tls", &no_limit),
            Param::integer(c"tls-min-dtls", &never),
            Param::integer(c"tls-max-dtls", &never),
        ];
        callback.call(argument, params)
    };
    let all = || Ok(ALGORITHMS.iter().all(|row| row.names().all(|name| describe(row, name))));
    provider.run(all).unwrap_or(false).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        assert_eq!(guarded::<()>(|| panic!("a bug")).unwrap_err().reason, Reason::Internal);
    }
}
