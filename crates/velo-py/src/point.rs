//! Keyword arguments as a checked point.

use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;
use velo_lab::Strata;
use velo_lab::front::{self, DecoderChanges, KeyPositions, PointOptions};

use crate::errors::{key_file_error, lab_error, value_error};
use crate::keys::SecretKey;

/// Each point, followed by its strata, and their warnings.
#[pyfunction]
pub fn points(
    options: &str,
    block_sizes: Vec<u32>,
    strata: Vec<String>,
) -> PyResult<(Vec<Point>, Vec<String>)> {
    let strata = strata.iter().map(|text| parse(text)).collect::<PyResult<Vec<Strata>>>()?;
    let points =
        from_json::<PointOptions>(options)?.points(&block_sizes, &strata).map_err(lab_error)?;
    let warnings = front::warnings(&points);
    Ok((points.into_iter().map(Point).collect(), warnings))
}

#[pyclass(frozen, module = "velo._native")]
pub struct Point(pub velo_lab::Point);

#[pymethods]
impl Point {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        from_json(text).map(Self)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.settings(),)
    }

    fn settings(&self) -> String {
        json!(self.0).to_string()
    }

    /// The same trials under another decoder, and the warnings of that point.
    fn changed(&self, changes: &str) -> PyResult<(Self, Vec<String>)> {
        let point = from_json::<DecoderChanges>(changes)?.apply(&self.0).map_err(lab_error)?;
        let known = self.0.warnings();
        let warnings = point.warnings().into_iter().filter(|it| !known.contains(it)).collect();
        Ok((Self(point), warnings))
    }

    #[getter]
    fn r(&self) -> u32 {
        self.0.r()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// The schedule in a file, as its text on one line.
#[pyfunction]
pub fn read_schedule(path: PathBuf) -> PyResult<String> {
    Ok(format!("{:#}", front::read_schedule(&path).map_err(lab_error)?))
}

/// The positions in a file as JSON, or `None` if it is of another kind.
#[pyfunction]
pub fn parse_key(data: &[u8]) -> PyResult<Option<String>> {
    Ok(front::parse_key(data).map_err(lab_error)?.map(|key| json!(key).to_string()))
}

/// The same for a secret key, in variable time.
#[pyfunction]
pub fn key_positions(key: &SecretKey) -> PyResult<String> {
    let halves = key.0.supports_vartime().map_err(key_file_error)?;
    let velo_schemes::Dimensions { r, t, .. } = key.0.scheme().dimensions();
    Ok(json!(KeyPositions { halves, r: Some(r as u32), t: Some(t as u32) }).to_string())
}

#[pyfunction]
pub fn is_admissible(r: u32) -> bool {
    velo_lab::is_admissible(r)
}

pub fn parse<T: FromStr<Err = velo_lab::Error>>(name: &str) -> PyResult<T> {
    name.parse().map_err(lab_error)
}

/// Options arrive as JSON. The detour keeps places in that text, which no user saw, out of errors.
pub fn from_json<T: DeserializeOwned>(options: &str) -> PyResult<T> {
    serde_json::from_str(options).and_then(serde_json::from_value).map_err(value_error)
}
