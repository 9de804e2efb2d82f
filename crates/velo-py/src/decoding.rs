//! A decoding that a Python function drives.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use velo_lab::front::Steps;

use crate::arrays::{Array, array, numbers};
use crate::errors::lab_error;
use crate::watch::Watcher;

/// Lends the function a decoding that has started. `place` says which, in a note on an exception.
pub fn lend(
    function: &Bound<'_, PyAny>,
    steps: Steps,
    place: impl FnOnce() -> String,
) -> PyResult<Steps> {
    let py = function.py();
    let decoding = Bound::new(py, Decoding(Some(steps)))?;
    let returned = py.check_signals().and_then(|()| function.call1((&decoding,)));
    if let Err(exception) = returned {
        // Python 3.10 has no notes. The decoding stays open, for a debugger to look at.
        let _ =
            exception.value(py).call_method1("add_note", (format!("while decoding {}", place()),));
        return Err(exception);
    }
    decoding.try_borrow_mut()?.0.take().ok_or_else(ended)
}

/// The function as a run calls it. Its first exception stops the run.
pub fn on_trials(
    function: &Py<PyAny>,
    watcher: &Watcher<'_>,
) -> impl FnMut(Steps, u64) -> Option<Steps> {
    move |steps, trial| {
        watcher.call(|py| lend(function.bind(py), steps, || format!("trial {trial}")))
    }
}

fn ended() -> PyErr {
    PyRuntimeError::new_err("this decoding ended when its function returned")
}

#[pyclass(module = "velo._native")]
pub struct Decoding(Option<Steps>);

impl Decoding {
    fn steps(&mut self) -> PyResult<&mut Steps> {
        self.0.as_mut().ok_or_else(ended)
    }
}

#[pymethods]
impl Decoding {
    fn code(&mut self) -> PyResult<(u32, u32, u32)> {
        Ok(self.steps()?.code())
    }

    fn half<'py>(&mut self, py: Python<'py>, second: bool) -> PyResult<Array<'py>> {
        array(py, &self.steps()?.key()[usize::from(second)])
    }

    fn next_iteration(&mut self) -> PyResult<bool> {
        Ok(self.steps()?.next_iteration())
    }

    fn iteration(&mut self) -> PyResult<u32> {
        Ok(self.steps()?.iteration())
    }

    fn threshold(&mut self) -> PyResult<u32> {
        self.steps()?.threshold().map_err(lab_error)
    }

    fn syndrome_weight(&mut self) -> PyResult<u32> {
        Ok(self.steps()?.syndrome_weight())
    }

    fn syndrome<'py>(&mut self, py: Python<'py>) -> PyResult<Array<'py>> {
        Ok(PyByteArray::new(py, &self.steps()?.syndrome()))
    }

    fn estimate<'py>(&mut self, py: Python<'py>) -> PyResult<Array<'py>> {
        array(py, &self.steps()?.estimate())
    }

    fn counters<'py>(&mut self, py: Python<'py>, at: Option<&[u8]>) -> PyResult<Array<'py>> {
        let steps = self.steps()?;
        let counters = match at {
            Some(at) => steps.counters_at(&Vec::from_iter(numbers(at))).map_err(lab_error)?,
            None => steps.counters(),
        };
        array(py, &counters)
    }

    fn counters_from<'py>(
        &mut self,
        py: Python<'py>,
        threshold: u32,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let (positions, counters) = self.steps()?.counters_from(threshold);
        Ok((array(py, &positions)?, array(py, &counters)?))
    }

    fn flip(&mut self, positions: &[u8]) -> PyResult<()> {
        self.steps()?.flip(&Vec::from_iter(numbers(positions))).map_err(lab_error)
    }

    fn step_over_all(&mut self, threshold: u32) -> PyResult<()> {
        self.steps().map(|steps| steps.step_over_all(threshold))
    }

    fn step_over(&mut self, positions: &[u8], threshold: u32) -> PyResult<()> {
        self.steps()?.step_over(numbers(positions).collect(), threshold).map_err(lab_error)
    }

    fn coin(&mut self, bound: u32) -> PyResult<u32> {
        self.steps()?.coin(bound).map_err(lab_error)
    }
}
