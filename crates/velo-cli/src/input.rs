//! Reading keys and ciphertexts from files.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use velo_schemes::Scheme;
use velo_schemes::files::{self, Bytes, Expected, Found, Kind, MAX_BYTES};

use crate::error::{Error, Result};
use crate::passphrase::Unlock;

/// Whether a path is `-`, which names standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An input's name in messages.
pub fn name(path: &Path) -> impl fmt::Display {
    if is_standard(path) { Path::new("standard input").display() } else { path.display() }
}

/// Reads a public key or a ciphertext.
pub fn load(path: &Path, kind: Kind, scheme: Option<Scheme>) -> Result<Found> {
    load_any(path, Some(kind), scheme, &Unlock::default())
}

/// Reads a file, decrypts it if need be, and recognises what it holds.
pub fn load_any(
    path: &Path,
    kind: Option<Kind>,
    scheme: Option<Scheme>,
    unlock: &Unlock,
) -> Result<Found> {
    unlock.source().check_stdin_is_free(path)?;
    let expected = Expected { kind, scheme, format: None };
    let bytes = read(path).map_err(|cause| {
        Error::file(name(path), format_args!("{cause}, expected {}", expected.noun()))
    })?;
    recognise(&bytes, path, kind, expected.scheme, unlock)
}

/// The same for a file that has been read.
pub fn recognise(
    bytes: &[u8],
    path: &Path,
    kind: Option<Kind>,
    scheme: Option<Scheme>,
    unlock: &Unlock,
) -> Result<Found> {
    let expected = Expected { kind, scheme, format: None };
    let found = match files::read(bytes, &expected) {
        Err(velo_schemes::Error::NoPassphrase) => {
            files::read_with_passphrase(bytes, &expected, Some(&unlock.passphrase_of(path)?))
        }
        found => found,
    };
    found.map_err(about(path))
}

/// Puts a file's name on an error, with the option that may mend it.
pub fn about(path: &Path) -> impl Fn(velo_schemes::Error) -> Error {
    move |error| {
        let advice = match error {
            velo_schemes::Error::Choice(_) => return error.into(),
            velo_schemes::Error::Ambiguous(_) => ": name one with --scheme",
            velo_schemes::Error::Length(_) => ". If it was made with --r, give that again",
            _ => "",
        };
        Error::file(name(path), format_args!("{error}{advice}"))
    }
}

pub fn read(path: &Path) -> std::result::Result<Bytes, String> {
    let read = if is_standard(path) {
        read_past_limit(io::stdin().lock())
    } else if path.is_dir() {
        return Err("is a directory".into());
    } else {
        File::open(path).and_then(read_past_limit)
    };
    read.map_err(|error| format!("cannot read: {error}"))
}

/// Reads into one buffer that never moves, where `read_to_end` would leave copies behind.
fn read_past_limit(mut source: impl Read) -> io::Result<Bytes> {
    let mut bytes = Bytes::new(vec![0; MAX_BYTES + 1]);
    let mut filled = 0;
    while filled < bytes.len() {
        match source.read(&mut bytes[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}
