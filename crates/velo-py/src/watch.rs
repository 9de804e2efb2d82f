//! Long work without the GIL, which still shows progress and stops on Ctrl-C.

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::errors::lab_error;

pub const INTERVAL: Duration = Duration::from_millis(100);

/// The way back into Python. The first exception stops the work, which can then save what it has.
pub struct Watcher<'a> {
    show: &'a Py<PyAny>,
    shown: Cell<Option<Instant>>,
    exception: OnceCell<PyErr>,
}

/// Runs `work` without the GIL, and then raises any exception that Python raised meanwhile.
pub fn watched<T: Send>(
    show: &Bound<'_, PyAny>,
    work: impl FnOnce(&Watcher<'_>) -> Result<T, velo_lab::Error> + Send,
) -> PyResult<T> {
    let (py, show) = (show.py(), show.as_unbound());
    py.detach(|| {
        let watcher = Watcher { show, shown: Cell::new(None), exception: OnceCell::new() };
        // A checkpoint that failed matters more than the interruption before it.
        let value = work(&watcher).map_err(lab_error)?;
        watcher.exception.into_inner().map_or(Ok(value), Err)
    })
}

impl Watcher<'_> {
    /// Calls Python, unless it has raised already.
    pub fn call<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.exception.get().is_some() {
            return None;
        }
        Python::attach(call).map_err(|exception| self.exception.set(exception)).ok()
    }

    /// Every so often, runs the signal handlers and shows the state. Says whether to go on.
    pub fn show<S: for<'py> PyCallArgs<'py>>(&self, state: impl FnOnce() -> S) -> ControlFlow<()> {
        if self.shown.get().is_none_or(|shown| shown.elapsed() >= INTERVAL) {
            self.call(|py| {
                py.check_signals().and_then(|()| self.show.call1(py, state()).map(drop))
            });
            self.shown.set(Some(Instant::now()));
        }
        match self.exception.get() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }
}
