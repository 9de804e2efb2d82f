//! The KEM's keys. Every operation runs without the GIL.
//!
//! A call that copies a secret to or from Python is `scrubbed`, since a copy passes through registers.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PySlice};
use velo_cpu::scrubbed;
use velo_kem::Backend;
use velo_schemes::files::{self, Expected, Form, Kind, Object};
use velo_schemes::{Scheme, Tuning};
use zeroize::Zeroizing;

use crate::errors::{kem_error, key_file_error};

type Bytes<'py> = Bound<'py, PyBytes>;

#[pyfunction]
pub fn backend() -> &'static str {
    Backend::selected().name()
}

/// The list that `velo schemes --json` prints.
#[pyfunction]
pub fn schemes() -> String {
    Scheme::all().map(|scheme| scheme.record()).collect::<serde_json::Value>().to_string()
}

#[pyfunction]
pub fn scheme(name: &str, r: Option<usize>) -> PyResult<String> {
    Ok(chosen(Some(name), r)?.unwrap_or_default().record().to_string())
}

#[pyclass(frozen, module = "velo._native")]
pub struct PublicKey(velo_schemes::PublicKey);

#[pymethods]
impl PublicKey {
    #[staticmethod]
    fn read(
        data: &Bound<'_, PyAny>,
        format: Option<&str>,
        scheme: Option<&str>,
        r: Option<usize>,
    ) -> PyResult<Self> {
        match read(data, Kind::PublicKey, format, chosen(scheme, r)?, None)? {
            Object::PublicKey(key) => Ok(Self(key)),
            _ => unreachable!("the kind was checked"),
        }
    }

    #[getter]
    fn scheme(&self) -> &'static str {
        self.0.scheme().name()
    }

    #[getter]
    fn r(&self) -> usize {
        self.0.scheme().dimensions().r
    }

    fn write<'py>(&self, py: Python<'py>, format: &str, oid: Option<&str>) -> PyResult<Bytes<'py>> {
        let form = form(self.0.scheme(), format, oid).map_err(kem_error)?;
        Ok(PyBytes::new(py, &self.0.to_file(form)))
    }

    fn encapsulate<'py>(&self, py: Python<'py>) -> PyResult<(Bytes<'py>, Bytes<'py>)> {
        scrubbed(|| {
            let (ciphertext, secret) = py.detach(|| self.0.encapsulate(None)).map_err(kem_error)?;
            Ok((PyBytes::new(py, secret.as_bytes()), PyBytes::new(py, &ciphertext)))
        })
    }
}

#[pyclass(frozen, module = "velo._native")]
pub struct SecretKey(pub velo_schemes::SecretKey);

#[pymethods]
impl SecretKey {
    #[staticmethod]
    fn generate(
        py: Python<'_>,
        scheme: &str,
        r: Option<usize>,
        seed: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let scheme = chosen(Some(scheme), r)?.unwrap_or_default();
        scrubbed(|| {
            let seed = seed.map(copy_of).transpose()?;
            py.detach(|| scheme.generate(seed.as_deref().map(Vec::as_slice)))
                .map(Self)
                .map_err(kem_error)
        })
    }

    #[staticmethod]
    fn read(
        data: &Bound<'_, PyAny>,
        format: Option<&str>,
        scheme: Option<&str>,
        r: Option<usize>,
        password: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        scrubbed(|| {
            let found = read(data, Kind::SecretKey, format, chosen(scheme, r)?, password)?;
            found.into_secret_key(None).map(Self).map_err(key_file_error)
        })
    }

    /// The same key with another decoder.
    fn tuned(
        &self,
        py: Python<'_>,
        decoder: Option<&str>,
        iterations: Option<u32>,
    ) -> PyResult<Self> {
        let tuning = decoding(decoder, iterations).map_err(kem_error)?;
        scrubbed(|| py.detach(|| self.0.tuned(tuning)).map(Self).map_err(kem_error))
    }

    #[getter]
    fn scheme(&self) -> &'static str {
        self.0.scheme().name()
    }

    #[getter]
    fn r(&self) -> usize {
        self.0.scheme().dimensions().r
    }

    fn write<'py>(
        &self,
        py: Python<'py>,
        format: &str,
        layout: Option<&str>,
        oid: Option<&str>,
        password: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Bytes<'py>> {
        let scheme = self.0.scheme();
        let layout = layout.map(str::parse).transpose().and_then(|asked| scheme.file_layout(asked));
        let (layout, form) =
            (layout.map_err(kem_error)?, form(scheme, format, oid).map_err(kem_error)?);
        scrubbed(|| {
            let password = password.map(copy_of).transpose()?;
            let file =
                py.detach(|| self.0.to_file(layout, form, password.as_deref().map(Vec::as_slice)));
            Ok(PyBytes::new(py, &file.map_err(kem_error)?))
        })
    }

    fn public_key(&self) -> PyResult<PublicKey> {
        self.0.public_key().map(PublicKey).map_err(kem_error)
    }

    fn decapsulate<'py>(&self, ciphertext: &Bound<'py, PyAny>) -> PyResult<Bytes<'py>> {
        let (py, ciphertext) = (ciphertext.py(), copy_of(ciphertext)?);
        scrubbed(|| {
            let secret = py.detach(|| self.0.decapsulate(&ciphertext)).map_err(kem_error)?;
            Ok(PyBytes::new(py, secret.as_bytes()))
        })
    }
}

fn chosen(name: Option<&str>, r: Option<usize>) -> PyResult<Option<Scheme>> {
    let named = name.map(Scheme::named).transpose();
    named.and_then(|named| Scheme::chosen(named, r)).map_err(kem_error)
}

fn form(scheme: &Scheme, format: &str, oid: Option<&str>) -> velo_schemes::Result<Form> {
    scheme.form(Some(format.parse()?), oid.map(files::oid_named).transpose()?)
}

fn decoding(decoder: Option<&str>, iterations: Option<u32>) -> velo_schemes::Result<Tuning> {
    Ok(velo_schemes::decoding(decoder.map(str::parse).transpose()?, iterations))
}

fn read(
    data: &Bound<'_, PyAny>,
    kind: Kind,
    format: Option<&str>,
    scheme: Option<Scheme>,
    password: Option<&Bound<'_, PyAny>>,
) -> PyResult<Object> {
    let format = format.map(str::parse).transpose().map_err(kem_error)?;
    let (file, expected) = (copy_of(data)?, Expected { kind: Some(kind), scheme, format });
    let password = password.map(copy_of).transpose()?;
    let password = password.as_deref().map(Vec::as_slice);
    let found = data.py().detach(|| files::read_with_passphrase(&file, &expected, password));
    let found = found.map_err(key_file_error)?;
    if password.is_some() && !found.is_encrypted() {
        return Err(PyTypeError::new_err("a password was given, but the key is not encrypted"));
    }
    Ok(found.object)
}

/// A copy that no other Python thread can change, and that is wiped.
fn copy_of(data: &Bound<'_, PyAny>) -> PyResult<Zeroizing<Vec<u8>>> {
    if let Ok(bytes) = data.cast::<PyBytes>() {
        return Ok(Zeroizing::new(bytes.as_bytes().to_vec()));
    }
    let Ok(view) = PyMemoryView::from(data) else {
        let found = data.get_type().name()?;
        return Err(PyTypeError::new_err(format!("expected a bytes-like object, not {found}")));
    };
    // The stable ABI of Python 3.10 cannot read a buffer, except by way of a bytearray.
    let array = PyByteArray::from(&view)?;
    let copy = Zeroizing::new(array.to_vec());
    array.set_item(PySlice::full(data.py()), vec![0u8; copy.len()])?;
    Ok(copy)
}
