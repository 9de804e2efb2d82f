//! Keyword arguments as a checked point.

use std::path::PathBuf;
use std::str::FromStr;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use velo_lab::Strata;
use velo_lab::front::{self, PointOptions};

use crate::errors::{lab_error, value_error};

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
