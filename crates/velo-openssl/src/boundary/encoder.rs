//! provider-encoder(7): writing key files.

use std::ffi::{c_int, c_void};

use super::keymgmt::Slot;
use super::params::{Given, Param, known};
use super::provider::Offer;
use super::upcalls::Stream;
use super::{Dispatch, Provider, Selection, dispatch, free};
use crate::error::Reason;
use crate::files::{self, Structure};

pub const OFFERS: [Offer; 4] = [
    (c"provider=velo,output=der,structure=PrivateKeyInfo", functions::<true, false>()),
    (c"provider=velo,output=pem,structure=PrivateKeyInfo", functions::<true, true>()),
    (c"provider=velo,output=der,structure=SubjectPublicKeyInfo", functions::<false, false>()),
    (c"provider=velo,output=pem,structure=SubjectPublicKeyInfo", functions::<false, true>()),
];

const fn functions<const SECRET: bool, const PEM: bool>() -> &'static [Dispatch] {
    dispatch! {
        1 => new,
        2 => free::<Context>,
        5 => set_params,
        6 => settable_params,
        10 => does_selection::<SECRET>,
        11 => encode::<SECRET, PEM>,
    }
}

struct Context {
    provider: &'static Provider,
    wants_encryption: bool,
}

extern "C" fn new(provider: &'static Provider) -> Box<Context> {
    Box::new(Context { provider, wants_encryption: false })
}

extern "C" fn settable_params(_: &Provider) -> *const Param<'static> {
    known! { c"cipher" => Text }
}

/// An encoder that ignored the cipher would write in the clear a key that was to be encrypted.
extern "C" fn set_params(context: &mut Context, given: Given) -> c_int {
    context.provider.status(|| {
        // Callers may leave the size of the name at 0, so it is not read.
        context.wants_encryption = given.is_set(c"cipher").unwrap_or(context.wants_encryption);
        Ok(())
    })
}

pub extern "C" fn does_selection<const SECRET: bool>(_: &Provider, selection: Selection) -> c_int {
    selection.fits_file(SECRET).into()
}

extern "C" fn encode<const SECRET: bool, const PEM: bool>(
    context: &Context,
    stream: Stream,
    slot: Option<&Slot>,
    _other_encoders_output: Given,
    _: Selection,
    _passphrase_callback: *const c_void,
    _its_argument: *mut c_void,
) -> c_int {
    context.provider.status(|| {
        let key = slot.ok_or_else(|| Reason::MissingKey.because("no key was given"))?.key()?;
        if SECRET && context.wants_encryption {
            let cause = "write the key without a cipher, and encrypt it with openssl pkcs8 -topk8";
            return Err(Reason::Unsupported.because(cause));
        }
        let write = if PEM { files::pem } else { files::der };
        context.provider.upcalls.write_all(stream, &write(key, Structure::holding(SECRET))?)
    })
}
