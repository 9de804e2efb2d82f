//! provider-keymgmt(7): the object behind an `EVP_PKEY`.

use std::ffi::c_int;
use std::sync::Arc;

use velo_kem::Layout;

use super::params::{Argument, Asked, Callback, Given, Param, known};
use super::{Dispatch, Provider, Selection, dispatch, free};
use crate::algorithms::{ALGORITHMS, Algorithm};
use crate::error::{Reason, Result};
use crate::key::Key;

pub fn functions<const ROW: usize>() -> &'static [Dispatch] {
    dispatch! {
        1 => new::<ROW>,
        2 => gen_init::<ROW>,
        3 => gen_set_template,
        4 => gen_set_params,
        5 => gen_settable_params,
        6 => generate,
        7 => free::<Generator>,
        8 => load,
        10 => free::<Slot>,
        11 => get_params,
        12 => gettable_params,
        13 => set_params,
        14 => settable_params,
        21 => has,
        22 => validate,
        23 => matches,
        40 => import,
        41 => key_types,
        42 => export,
        43 => key_types,
        44 => duplicate,
    }
}

/// OpenSSL's `keydata`. It starts empty, and a TLS server then puts the client's share in it.
#[derive(Clone)]
pub struct Slot {
    pub provider: &'static Provider,
    pub algorithm: &'static Algorithm,
    pub key: Option<Arc<Key>>,
}

impl Slot {
    pub fn key(&self) -> Result<&Arc<Key>> {
        self.key.as_ref().ok_or_else(|| Reason::MissingKey.because("the key is empty"))
    }

    fn read_public(&self, bytes: &[u8]) -> Result<Key> {
        Key::from_public(self.algorithm, Some(&self.provider.library), bytes)
    }
}

extern "C" fn new<const ROW: usize>(provider: &'static Provider) -> Box<Slot> {
    Box::new(Slot { provider, algorithm: &ALGORITHMS[ROW], key: None })
}

struct Generator {
    empty: Slot,
    selection: Selection,
}

extern "C" fn gen_init<const ROW: usize>(
    provider: &'static Provider,
    selection: Selection,
    given: Given,
) -> Option<Box<Generator>> {
    let generator = Box::new(Generator { empty: *new::<ROW>(provider), selection });
    (gen_set_params(&generator, given) == 1).then_some(generator)
}

/// The algorithm fixes every parameter, so a template has nothing to add.
extern "C" fn gen_set_template(_: &Generator, _: Option<&Slot>) -> c_int {
    1
}

/// TLS names the group here.
extern "C" fn gen_set_params(generator: &Generator, given: Given) -> c_int {
    let Slot { provider, algorithm, .. } = generator.empty;
    provider.status(|| match given.text(c"group")? {
        Some(group) if !algorithm.names().any(|own| own.to_bytes().eq_ignore_ascii_case(group)) => {
            Err(Reason::Argument.because(format!("the only group of {algorithm} is {algorithm}")))
        }
        _ => Ok(()),
    })
}

extern "C" fn gen_settable_params(_: Option<&Generator>, _: &Provider) -> *const Param<'static> {
    known! { c"group" => Text }
}

/// It is too quick to report any progress.
extern "C" fn generate(
    generator: &Generator,
    _: Option<Callback>,
    _: Argument,
) -> Option<Box<Slot>> {
    let Generator { empty, selection } = generator;
    empty.provider.run(|| {
        let generate = || Key::generate(empty.algorithm, &empty.provider.library).map(Arc::new);
        let key = selection.either_half().then(generate).transpose()?;
        Ok(Box::new(Slot { key, ..*empty }))
    })
}

/// Takes the key that a decoder has just passed to OpenSSL.
extern "C" fn load(reference: &&Slot, size: usize) -> Option<Box<Slot>> {
    (size == size_of::<&Slot>()).then(|| Box::new(Slot::clone(reference)))
}

extern "C" fn gettable_params(_: &Provider) -> *const Param<'static> {
    known! {
        c"bits" => Integer,
        c"security-bits" => Integer,
        c"security-category" => Integer,
        c"max-size" => Integer,
        c"encoded-pub-key" => Bytes,
        c"pub" => Bytes,
        c"priv" => Bytes,
    }
}

/// A half that the key lacks is left unanswered.
extern "C" fn get_params(slot: &Slot, asked: Asked) -> c_int {
    let algorithm = slot.algorithm;
    slot.provider.status(|| {
        asked.number(c"bits", algorithm.scheme().dimensions().r)?;
        asked.number(c"security-bits", algorithm.security_bits())?;
        asked.number(c"security-category", algorithm.scheme().level().into())?;
        asked.number(c"max-size", algorithm.ciphertext_bytes())?;
        let Some(key) = &slot.key else { return Ok(()) };
        asked.bytes(c"encoded-pub-key", || Ok(key.public_bytes()))?;
        asked.bytes(c"pub", || Ok(key.public_bytes()))?;
        if key.has_secret() {
            asked.bytes(c"priv", || key.secret_bytes(Layout::Long))?;
        }
        Ok(())
    })
}

extern "C" fn settable_params(_: &Provider) -> *const Param<'static> {
    known! { c"encoded-pub-key" => Bytes }
}

/// A new public key replaces both halves of the old key.
extern "C" fn set_params(slot: &mut Slot, given: Given) -> c_int {
    slot.provider.status(|| {
        if let Some(bytes) = given.bytes(c"encoded-pub-key")? {
            slot.key = Some(Arc::new(slot.read_public(bytes)?));
        }
        Ok(())
    })
}

extern "C" fn has(slot: Option<&Slot>, selection: Selection) -> c_int {
    let has = |slot: &Slot| match &slot.key {
        Some(key) => key.has_secret() || !selection.secret(),
        None => !selection.either_half(),
    };
    slot.is_some_and(has).into()
}

/// A key is checked in full when it is read, so this only asks whether the halves are there.
extern "C" fn validate(slot: &Slot, selection: Selection, _thoroughness: c_int) -> c_int {
    slot.provider.status(|| match selection {
        _ if selection.secret() => slot.key()?.secret().map(drop),
        _ if selection.public() => slot.key().map(drop),
        _ => Ok(()),
    })
}

/// The manual lets equal public halves stand for equal keys.
extern "C" fn matches(first: &Slot, second: &Slot, selection: Selection) -> c_int {
    let equal = first.provider.run(|| {
        let keys = first.key.as_ref().zip(second.key.as_ref());
        let same_keys = || keys.is_some_and(|keys| keys.0.public_bytes() == keys.1.public_bytes());
        let same_algorithm = first.algorithm.name == second.algorithm.name;
        Ok(same_algorithm && (!selection.either_half() || same_keys()))
    });
    equal.unwrap_or(false).into()
}

/// What `import` takes and `export` gives.
extern "C" fn key_types(selection: Selection) -> *const Param<'static> {
    match selection {
        _ if selection.secret() => known! { c"pub" => Bytes, c"priv" => Bytes },
        _ if selection.public() => known! { c"pub" => Bytes },
        _ => known! {},
    }
}

extern "C" fn import(slot: &mut Slot, selection: Selection, given: Given) -> c_int {
    slot.provider.status(|| {
        if !selection.either_half() {
            return Ok(());
        }
        let secret = if selection.secret() { given.bytes(c"priv")? } else { None };
        let key = match (secret, given.bytes(c"pub")?) {
            (Some(secret), public) => {
                let key = Key::from_secret(slot.algorithm, secret)?;
                if public.is_some_and(|public| public != key.public_bytes()) {
                    return Err(Reason::SecretKey.because("\"pub\" is another key's public half"));
                }
                key
            }
            (None, Some(public)) => slot.read_public(public)?,
            (None, None) => return Err(Reason::MissingKey.because("expected \"pub\" or \"priv\"")),
        };
        slot.key = Some(Arc::new(key));
        Ok(())
    })
}

/// It gives those of the selected halves that the key has.
pub extern "C" fn export(
    slot: &Slot,
    selection: Selection,
    callback: Callback,
    argument: Argument,
) -> c_int {
    let taken = slot.provider.run(|| {
        let key = slot.key.as_ref();
        let public = key.filter(|_| selection.public()).map(|key| key.public_bytes());
        let secret = key.filter(|key| selection.secret() && key.has_secret());
        let secret = secret.map(|key| key.secret_bytes(Layout::Long)).transpose()?;
        let public = public.iter().map(|bytes| Param::bytes(c"pub", bytes));
        let secret = secret.iter().map(|bytes| Param::bytes(c"priv", bytes));
        Ok(callback.call(argument, public.chain(secret)))
    });
    taken.unwrap_or(false).into()
}

extern "C" fn duplicate(slot: &Slot, selection: Selection) -> Option<Box<Slot>> {
    slot.provider.run(|| {
        let key = match &slot.key {
            Some(key) if selection.secret() => Some(key.clone()),
            Some(key) if selection.public() => {
                Some(Arc::new(key.public_half(&slot.provider.library)?))
            }
            _ => None,
        };
        Ok(Box::new(Slot { key, ..*slot }))
    })
}
