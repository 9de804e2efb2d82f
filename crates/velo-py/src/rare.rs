//! Rare-event runs, on local threads or on a pool of workers.

use pyo3::prelude::*;
use serde_json::{from_str, json};
use velo_lab::Schedule;
use velo_lab::front::{RareOptions, rare_json, saved_failures, split_on};

use crate::arrays::{Columns, columns};
use crate::errors::{lab_error, value_error};
use crate::files::Output;
use crate::point::{Point, from_json};
use crate::pool::Pool;
use crate::watch::watched;

/// Calls `show` with the share that is done, the decodings and `None`.
#[pyfunction]
pub fn estimate(
    point: &Point,
    options: &str,
    output: &mut Output,
    pool: Option<Py<PyAny>>,
    show: &Bound<'_, PyAny>,
) -> PyResult<RareRecord> {
    let (options, file) = (from_json::<RareOptions>(options)?, output.0.as_mut());
    let record = watched(show, |watcher| {
        let watch = |schedule: &Schedule| {
            watcher.show(|| (schedule.progress(), schedule.record().decodes(), None::<u64>))
        };
        let Some(pool) = &pool else { return options.local().run_with(&point.0, file, watch) };
        split_on(&mut Pool { pool, watcher }, |threads| options.on(threads), &point.0, file, watch)
    });
    record.map(RareRecord)
}

#[pyclass(frozen, module = "velo._native")]
pub struct RareRecord(pub velo_lab::RareRecord);

#[pymethods]
impl RareRecord {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        from_str(text).map(Self).map_err(value_error)
    }

    fn __getnewargs__(&self) -> (String,) {
        (json!(self.0).to_string(),)
    }

    #[getter]
    fn r(&self) -> u32 {
        self.0.point().r()
    }

    #[getter]
    fn t(&self) -> u32 {
        self.0.point().t()
    }

    #[getter]
    fn point(&self) -> Point {
        Point(self.0.point().clone())
    }

    fn failures<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        columns(py, &saved_failures(&self.0).map_err(lab_error)?)
    }

    /// That of the curve which its point is on.
    #[getter]
    fn label(&self) -> String {
        self.0.point().to_string().replacen(&format!("r = {}, ", self.r()), "", 1)
    }

    /// The object that `velo dfr rare --json` prints.
    fn report(&self, py: Python<'_>, confidence: f64) -> String {
        py.detach(|| rare_json(&self.0, confidence)).to_string()
    }
}
