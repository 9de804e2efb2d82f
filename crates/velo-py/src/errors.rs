//! Velo's errors as Python's exceptions.

use std::fmt::Display;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(printable(&cause.to_string()))
}

/// Users' text, made safe for the terminal on which a warning or a traceback is shown.
#[pyfunction]
pub fn printable(text: &str) -> String {
    velo_lab::front::printable(text)
}

pyo3::import_exception!(velo._keys, DecodingError);
pyo3::import_exception!(velo._serialization, MissingPasswordError);

pub fn kem_error(error: velo_schemes::Error) -> PyErr {
    match error {
        velo_schemes::Error::Kem(velo_kem::Error::Randomness) => {
            PyOSError::new_err(error.to_string())
        }
        velo_schemes::Error::Decoding(cause) => DecodingError::new_err(cause),
        _ => value_error(error),
    }
}

/// The reader's errors are sentences without their subject.
pub fn key_file_error(error: velo_schemes::Error) -> PyErr {
    if matches!(error, velo_schemes::Error::NoPassphrase) {
        return MissingPasswordError::new_err(format!("the data {error}: give its password"));
    }
    let is_ambiguous = matches!(error, velo_schemes::Error::Ambiguous(_));
    value_error(format!("the data {error}{}", if is_ambiguous { ": name its scheme" } else { "" }))
}

pub fn lab_error(error: velo_lab::Error) -> PyErr {
    let velo_lab::Error::Io { path, source, .. } = &error else { return value_error(error) };
    match source.raw_os_error() {
        // Given a number, Python picks the subclass, such as FileNotFoundError, and names the file.
        Some(number) if cfg!(unix) => {
            let cause = source.to_string().replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, cause, path.as_os_str().to_owned()))
        }
        _ => std::io::Error::new(source.kind(), error.to_string()).into(),
    }
}
