//! `OSSL_PARAM` arrays, in which OpenSSL passes named values.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;
use std::{ptr, slice};

use openssl_sys::{
    OSSL_PARAM, OSSL_PARAM_get_octet_string_ptr, OSSL_PARAM_get_utf8_string_ptr, OSSL_PARAM_locate,
    OSSL_PARAM_locate_const,
};

use crate::error::{Reason, Result};

unsafe extern "C" {
    fn OSSL_PARAM_set_size_t(param: *mut OSSL_PARAM, value: usize) -> c_int;
    fn OSSL_PARAM_set_octet_string(param: *mut OSSL_PARAM, bytes: *const u8, len: usize) -> c_int;
    fn OSSL_PARAM_set_utf8_ptr(param: *mut OSSL_PARAM, text: *const c_char) -> c_int;
}

/// The `data_type` of a parameter, from `<openssl/core.h>`.
#[derive(Clone, Copy)]
pub enum Type {
    Integer = 1,
    Unsigned = 2,
    Text = 4,
    Bytes = 5,
    TextPointer = 6,
}

/// A parameter that we make. It borrows its value.
#[repr(transparent)]
pub struct Param<'a>(OSSL_PARAM, PhantomData<&'a [u8]>);

impl<'a> Param<'a> {
    pub const END: Self = Self::new(ptr::null(), 0, ptr::null(), 0);

    const fn new(key: *const c_char, data_type: c_uint, data: *const u8, size: usize) -> Self {
        let (data, unmodified) = (data.cast_mut().cast(), usize::MAX);
        let param = OSSL_PARAM { key, data_type, data, data_size: size, return_size: unmodified };
        Self(param, PhantomData)
    }

    /// A parameter with no value, for a list of those that a function knows.
    pub const fn known(name: &'static CStr, kind: Type) -> Self {
        let size = if matches!(kind, Type::Integer) { size_of::<c_int>() } else { 0 };
        Self::new(name.as_ptr(), kind as c_uint, ptr::null(), size)
    }

    pub fn integer(name: &'static CStr, value: &'a c_int) -> Self {
        let data = ptr::from_ref(value).cast();
        Self::new(name.as_ptr(), Type::Integer as c_uint, data, size_of::<c_int>())
    }

    pub fn unsigned(name: &'static CStr, value: &'a c_uint) -> Self {
        let data = ptr::from_ref(value).cast();
        Self::new(name.as_ptr(), Type::Unsigned as c_uint, data, size_of::<c_uint>())
    }

    pub fn text(name: &'static CStr, value: &'a CStr) -> Self {
        Self::new(name.as_ptr(), Type::Text as c_uint, value.as_ptr().cast(), value.count_bytes())
    }

    pub fn bytes(name: &'static CStr, value: &'a [u8]) -> Self {
        Self::new(name.as_ptr(), Type::Bytes as c_uint, value.as_ptr(), value.len())
    }

    /// The address of a value, which only this provider can use.
    pub fn reference<T>(name: &'static CStr, value: &'a &T) -> Self {
        Self::new(
            name.as_ptr(),
            Type::Bytes as c_uint,
            ptr::from_ref(value).cast(),
            size_of::<&T>(),
        )
    }
}

/// A constant list of the parameters that a function knows.
macro_rules! known {
    ($($name:expr => $kind:ident),* $(,)?) => {
        const { &[$(Param::known($name, super::params::Type::$kind),)* Param::END] }.as_ptr()
    };
}
pub(super) use known;

/// `OSSL_CALLBACK`: a function of OpenSSL's that takes parameters from us.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Callback(unsafe extern "C" fn(*const Param<'_>, Argument) -> c_int);

/// What came with a [`Callback`], and goes back to it.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Argument(*mut c_void);

impl Callback {
    /// Whether the function succeeded. If it did not, it has said why.
    pub fn call<'a>(self, argument: Argument, params: impl IntoIterator<Item = Param<'a>>) -> bool {
        let params: Vec<_> = params.into_iter().chain([Param::END]).collect();
        // SAFETY: the array is ended, and OpenSSL gave the function and its argument.
        unsafe { self.0(params.as_ptr(), argument) > 0 }
    }
}

/// Values from OpenSSL: null, or an array that lives as long as the call that received it.
#[repr(transparent)]
pub struct Given(*const OSSL_PARAM);

impl Given {
    fn find(&self, name: &CStr) -> Option<&OSSL_PARAM> {
        // SAFETY: the array is null or ended, and the result is null or in it.
        unsafe { OSSL_PARAM_locate_const(self.0, name.as_ptr()).as_ref() }
    }

    /// Whether the parameter has a value that is not null, or `None` if it is not given.
    pub fn is_set(&self, name: &CStr) -> Option<bool> {
        self.find(name).map(|param| !param.data.is_null())
    }

    pub fn bytes(&self, name: &CStr) -> Result<Option<&[u8]>> {
        let Some(param) = self.find(name) else { return Ok(None) };
        let (mut start, mut length) = (ptr::null(), 0);
        // SAFETY: the parameter is whole, and the two results are writable.
        if unsafe { OSSL_PARAM_get_octet_string_ptr(param, &mut start, &mut length) } <= 0 {
            return Err(Reason::Argument.because(format!("{name:?} must be an octet string")));
        }
        if start.is_null() {
            return Ok(Some(&[]));
        }
        // SAFETY: the parameter holds that many bytes.
        Ok(Some(unsafe { slice::from_raw_parts(start.cast(), length) }))
    }

    /// A null string is empty.
    pub fn text(&self, name: &CStr) -> Result<Option<&[u8]>> {
        let Some(param) = self.find(name) else { return Ok(None) };
        let mut start = ptr::null();
        // SAFETY: the parameter is whole, and the result is writable.
        if unsafe { OSSL_PARAM_get_utf8_string_ptr(param, &mut start) } <= 0 {
            return Err(Reason::Argument.because(format!("{name:?} must be a string")));
        }
        if start.is_null() {
            return Ok(Some(&[]));
        }
        // SAFETY: the size is the string's, which need not end in a zero but may have one.
        let text = unsafe { slice::from_raw_parts(start.cast::<u8>(), param.data_size) };
        Ok(text.split(|&byte| byte == 0).next())
    }
}

/// OpenSSL's questions: null, or an array with room for the answers.
#[repr(transparent)]
pub struct Asked(*mut OSSL_PARAM);

impl Asked {
    fn answer(&self, name: &CStr, set: impl FnOnce(*mut OSSL_PARAM) -> Result<c_int>) -> Result {
        // SAFETY: the array is null or ended.
        let param = unsafe { OSSL_PARAM_locate(self.0, name.as_ptr()) };
        if param.is_null() || set(param)? > 0 {
            return Ok(());
        }
        Err(Reason::Argument.because(format!("{name:?} has the wrong type, or too little room")))
    }

    pub fn number(&self, name: &CStr, value: usize) -> Result {
        // SAFETY: the parameter is whole, and OpenSSL checks its type and size.
        self.answer(name, |param| Ok(unsafe { OSSL_PARAM_set_size_t(param, value) }))
    }

    pub fn text(&self, name: &CStr, value: &'static CStr) -> Result {
        // SAFETY: as above, and the string lives as long as the provider.
        self.answer(name, |param| Ok(unsafe { OSSL_PARAM_set_utf8_ptr(param, value.as_ptr()) }))
    }

    /// Calls `value` only if it is asked for.
    pub fn bytes<B: AsRef<[u8]>>(&self, name: &CStr, value: impl FnOnce() -> Result<B>) -> Result {
        self.answer(name, |param| {
            let value = value()?;
            let bytes = value.as_ref();
            // SAFETY: as above, and the bytes are copied.
            Ok(unsafe { OSSL_PARAM_set_octet_string(param, bytes.as_ptr(), bytes.len()) })
        })
    }
}
