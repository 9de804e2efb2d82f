//! Plain runs, and their records.

use pyo3::prelude::*;
use serde_json::json;
use velo_lab::front::{RunOptions, run_json};

use crate::decoding::on_trials;
use crate::errors::{lab_error, value_error};
use crate::files::Output;
use crate::point::{Point, from_json};
use crate::pool::Pool;
use crate::watch::watched;

/// Calls `show` with the share that is done, the trials and the failures. Gives warnings too.
#[pyfunction]
pub fn simulate(
    point: &Point,
    options: &str,
    output: &mut Output,
    pool: Option<Py<PyAny>>,
    show: &Bound<'_, PyAny>,
    function: Option<Py<PyAny>>,
) -> PyResult<(Record, Vec<String>)> {
    let options: RunOptions = from_json(options)?;
    let (run, file) = (options.run().map_err(lab_error)?, output.0.as_mut());
    let record = watched(show, |watcher| {
        let watch = |record: &velo_lab::Record| {
            let tally = record.tally();
            watcher.show(|| (run.progress(record), tally.trials(), tally.failures()))
        };
        match (&pool, &function) {
            (Some(pool), _) => run.simulate_on(&mut Pool { pool, watcher }, &point.0, file, watch),
            (None, Some(function)) => {
                run.simulate_by(&mut on_trials(function, watcher), &point.0, file, watch)
            }
            (None, None) => run.simulate_with(&point.0, file, watch),
        }
    })?;
    let warnings = options.warnings(&record);
    Ok((Record(record), warnings))
}

#[pyclass(frozen, module = "velo._native")]
pub struct Record(pub velo_lab::Record);

#[pymethods]
impl Record {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        serde_json::from_str(text).map(Self).map_err(value_error)
    }

    fn __getnewargs__(&self) -> (String,) {
        (json!(self.0).to_string(),)
    }

    #[getter]
    fn point(&self) -> Point {
        Point(self.0.point().clone())
    }

    /// The object that `velo dfr run --json --histograms` prints.
    fn report(&self, confidence: f64) -> String {
        run_json(&self.0, confidence, true).to_string()
    }
}
