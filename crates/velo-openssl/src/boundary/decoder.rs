//! provider-decoder(7): reading key files. OpenSSL has already undone any PEM and encryption.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use velo_kem::pkcs8::der::{Decode, Encode, Header, SliceReader, Tag};
use zeroize::Zeroizing;

use super::encoder::does_selection;
use super::keymgmt::{self, Slot};
use super::params::{Argument, Callback, Param};
use super::provider::Offer;
use super::upcalls::Stream;
use super::{Dispatch, Provider, Selection, dispatch, free};
use crate::algorithms::ALGORITHMS;
use crate::files::{self, Structure};
use crate::key::Bytes;

/// `OSSL_OBJECT_PKEY`
const KEY_OBJECT: c_int = 2;
/// `OSSL_KEYMGMT_SELECT_ALL`
const WHOLE_KEY: Selection = Selection(0x87);

pub fn offers<const ROW: usize>() -> [Offer; 2] {
    [
        (c"provider=velo,input=der,structure=PrivateKeyInfo", functions::<ROW, true>()),
        (c"provider=velo,input=der,structure=SubjectPublicKeyInfo", functions::<ROW, false>()),
    ]
}

fn functions<const ROW: usize, const SECRET: bool>() -> &'static [Dispatch] {
    dispatch! {
        1 => new,
        2 => free::<Context>,
        10 => does_selection::<SECRET>,
        11 => decode::<ROW, SECRET>,
        20 => export_object,
    }
}

struct Context(&'static Provider);

extern "C" fn new(provider: &'static Provider) -> Box<Context> {
    Box::new(Context(provider))
}

/// One DER sequence and no more, since the stream may go on, or be a terminal. A header of four
/// bytes limits it to 64 KiB, which is three times the longest key.
fn read_sequence(provider: &Provider, stream: Stream) -> Option<Bytes> {
    let mut start = [0; 4];
    provider.upcalls.read_exact(stream, &mut start)?;
    let header = Header::decode(&mut SliceReader::new(&start).ok()?).ok()?;
    let length = usize::try_from((header.encoded_len() + header.length()).ok()?).ok()?;
    if header.tag() != Tag::Sequence {
        return None;
    }
    let mut der = Zeroizing::new(vec![0; length]);
    let (read, rest) = der.split_at_mut_checked(start.len())?;
    read.copy_from_slice(&start);
    provider.upcalls.read_exact(stream, rest).map(|()| der)
}

/// Success without a call to `callback` tells OpenSSL to try its other decoders.
extern "C" fn decode<const ROW: usize, const SECRET: bool>(
    &Context(provider): &Context,
    stream: Stream,
    _: Selection,
    callback: Callback,
    argument: Argument,
    _passphrase_callback: *const c_void,
    _its_argument: *mut c_void,
) -> c_int {
    let algorithm = &ALGORITHMS[ROW];
    let carry_on = provider.run(|| {
        let Some(der) = read_sequence(provider, stream) else { return Ok(true) };
        let Some(key) = files::read(algorithm, Structure::holding(SECRET), &der)? else {
            return Ok(true);
        };
        let slot = &Slot { provider, algorithm, key: Some(Arc::new(key)) };
        let params = [
            Param::integer(c"type", &KEY_OBJECT),
            Param::text(c"data-type", algorithm.name),
            Param::reference(c"reference", &slot),
        ];
        Ok(callback.call(argument, params))
    });
    carry_on.unwrap_or(false).into()
}

/// For when another provider is to hold the key.
extern "C" fn export_object(
    _: &Context,
    reference: &&Slot,
    size: usize,
    callback: Callback,
    argument: Argument,
) -> c_int {
    if size != size_of::<&Slot>() {
        return 0;
    }
    keymgmt::export(reference, WHOLE_KEY, callback, argument)
}
