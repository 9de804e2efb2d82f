//! The curves, which come from the other providers that the program has loaded.

use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};

use openssl_sys::{
    EVP_PKEY, EVP_PKEY_CTX, EVP_PKEY_CTX_free, EVP_PKEY_CTX_new_from_name, EVP_PKEY_Q_keygen,
    EVP_PKEY_derive, EVP_PKEY_derive_init, EVP_PKEY_derive_set_peer_ex, EVP_PKEY_free,
    EVP_PKEY_fromdata, EVP_PKEY_fromdata_init, EVP_PKEY_get_octet_string_param, OSSL_LIB_CTX,
    OSSL_LIB_CTX_free,
};
use zeroize::Zeroizing;

use super::Dispatch;
use super::params::Param;
use super::upcalls::Handle;
use crate::algorithms::Curve;
use crate::error::{Error, Reason, Result};
use crate::key::Bytes;

unsafe extern "C" {
    fn OSSL_LIB_CTX_new_child(handle: Handle, upcalls: *const Dispatch) -> *mut OSSL_LIB_CTX;
    fn EVP_PKEY_CTX_new_from_pkey(
        library: *mut OSSL_LIB_CTX,
        key: *mut EVP_PKEY,
        properties: *const c_void,
    ) -> *mut EVP_PKEY_CTX;
    fn EVP_PKEY_public_check_quick(context: *mut EVP_PKEY_CTX) -> c_int;
}

/// `EVP_PKEY_PUBLIC_KEY`
const PUBLIC_KEY_AND_PARAMETERS: c_int = 0x86;
/// SEC 1's first byte for a point with both coordinates, the only form that TLS 1.3 allows.
const UNCOMPRESSED: u8 = 4;

/// A library context that follows the providers and properties of the one that loaded us.
pub struct Library(NonNull<OSSL_LIB_CTX>);

impl Library {
    /// # Safety
    /// The arguments are those of `OSSL_provider_init`.
    pub(super) unsafe fn child(handle: Handle, upcalls: *const Dispatch) -> Option<Self> {
        // SAFETY: the caller's promise.
        NonNull::new(unsafe { OSSL_LIB_CTX_new_child(handle, upcalls) }).map(Self)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: we own it, and OpenSSL frees a provider's keys before the provider.
        unsafe { OSSL_LIB_CTX_free(self.0.as_ptr()) }
    }
}

/// An `EVP_PKEY_CTX`.
struct Operation(NonNull<EVP_PKEY_CTX>);

impl Operation {
    fn on(library: &Library, key: &Owned) -> Option<Self> {
        // SAFETY: both are alive, and the operation takes its own reference to the key.
        let made = unsafe { EVP_PKEY_CTX_new_from_pkey(library.0.as_ptr(), key.0, ptr::null()) };
        NonNull::new(made).map(Self)
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        // SAFETY: we own it.
        unsafe { EVP_PKEY_CTX_free(self.0.as_ptr()) }
    }
}

/// An `EVP_PKEY` or null.
struct Owned(*mut EVP_PKEY);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: we own it. OpenSSL wipes its secret.
        unsafe { EVP_PKEY_free(self.0) }
    }
}

pub struct CurveKey {
    curve: &'static Curve,
    key: Owned,
    point: Vec<u8>,
}

// SAFETY: threads may share an `EVP_PKEY` that none of them changes, and any may free it.
unsafe impl Send for CurveKey {}
// SAFETY: as above.
unsafe impl Sync for CurveKey {}

impl CurveKey {
    pub fn generate(library: &Library, curve: &'static Curve) -> Result<Self> {
        let (library, key_type) = (library.0.as_ptr(), curve.key_type.as_ptr());
        let group = curve.group.map_or(ptr::null(), |group| group.as_ptr());
        // SAFETY: the type "EC" takes a curve's name, and the others read no further argument.
        let key = Owned(unsafe { EVP_PKEY_Q_keygen(library, ptr::null(), key_type, group) });
        if key.0.is_null() {
            return Err(missing(curve));
        }
        let (name, mut point, mut length) = (c"encoded-pub-key", vec![0; curve.point_bytes], 0);
        // SAFETY: the key is alive, and the size is the buffer's.
        let status = unsafe {
            let room = point.len();
            EVP_PKEY_get_octet_string_param(
                key.0,
                name.as_ptr(),
                point.as_mut_ptr(),
                room,
                &mut length,
            )
        };
        if status <= 0 || length != point.len() {
            return Err(Reason::Curve.because("its provider gave no uncompressed point"));
        }
        Ok(Self { curve, key, point })
    }

    /// Reads and checks a peer's point. A bad one is an error for `reason`.
    pub fn from_point(
        library: &Library,
        curve: &'static Curve,
        point: &[u8],
        reason: Reason,
    ) -> Result<Self> {
        if curve.group.is_some() && point.first() != Some(&UNCOMPRESSED) {
            return Err(reason.because("the point is not in the uncompressed form"));
        }
        // SAFETY: the library is alive.
        let import = unsafe {
            EVP_PKEY_CTX_new_from_name(library.0.as_ptr(), curve.key_type.as_ptr(), ptr::null())
        };
        let import = Operation(NonNull::new(import).ok_or_else(|| missing(curve))?);
        let group = curve.group.map_or(Param::END, |group| Param::text(c"group", group));
        let mut params = [Param::bytes(c"pub", point), group, Param::END];
        let mut key = Owned(ptr::null_mut());
        // SAFETY: the parameters are ended, and only read. The key is checked only once it exists.
        let is_valid = unsafe {
            let (import, params) = (import.0.as_ptr(), params.as_mut_ptr().cast());
            EVP_PKEY_fromdata_init(import) > 0
                && EVP_PKEY_fromdata(import, &mut key.0, PUBLIC_KEY_AND_PARAMETERS, params) > 0
                && Operation::on(library, &key)
                    .is_some_and(|check| EVP_PKEY_public_check_quick(check.0.as_ptr()) > 0)
        };
        if !is_valid {
            return Err(reason.because("the point is not on its curve"));
        }
        Ok(Self { curve, key, point: point.to_vec() })
    }

    pub fn point(&self) -> &[u8] {
        &self.point
    }

    /// Diffie-Hellman. OpenSSL refuses a point of low order, which is an error for `reason`.
    pub fn agree(&self, library: &Library, peer: &Self, reason: Reason) -> Result<Bytes> {
        let operation = Operation::on(library, &self.key).ok_or_else(|| missing(self.curve))?;
        let mut secret = Zeroizing::new(vec![0; self.curve.secret_bytes]);
        let mut length = secret.len();
        // A full check would multiply by the order, which adds nothing on curves of prime order.
        let check_again = 0;
        // SAFETY: the keys are alive, and the length is the buffer's.
        let agreed = unsafe {
            let operation = operation.0.as_ptr();
            EVP_PKEY_derive_init(operation) > 0
                && EVP_PKEY_derive_set_peer_ex(operation, peer.key.0, check_again) > 0
                && EVP_PKEY_derive(operation, secret.as_mut_ptr(), &mut length) > 0
        };
        if !agreed || length != secret.len() {
            return Err(reason.because("the point gives no secret, as if its order were low"));
        }
        Ok(secret)
    }
}

fn missing(curve: &Curve) -> Error {
    let name = curve.group.unwrap_or(curve.key_type).to_string_lossy();
    Reason::Curve.because(format!("no {name} key could be made: is the default provider loaded?"))
}
