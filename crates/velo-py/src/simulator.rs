//! Instances of the user's own, decoded by the lab without the GIL, or by a Python function.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use pyo3::prelude::*;
use serde_json::json;
use velo_lab::front::{Diagnosis, Steps, prolonged};
use velo_lab::{Backend, Error, Instance, Outcome, Trace};

use crate::arrays::{Array, Batch, Columns, array, columns};
use crate::decoding::lend;
use crate::errors::{lab_error, value_error};
use crate::point::Point;
use crate::watch::{INTERVAL, watched};

type Function<'a, 'py> = Option<&'a Bound<'py, PyAny>>;
type Step<'py> = (u32, &'static str, Option<u32>, Array<'py>, u32, u32);

#[pyclass(frozen, module = "velo._native")]
pub struct Simulator {
    point: velo_lab::Point,
    /// Working memory that no thread is using.
    idle: Mutex<Vec<velo_lab::Simulator>>,
}

#[pymethods]
impl Simulator {
    #[new]
    fn new(point: &Point) -> Self {
        Self { point: point.0.clone(), idle: Mutex::default() }
    }

    fn draw<'py>(&self, py: Python<'py>, seed: u64, trials: Vec<u64>) -> PyResult<Columns<'py>> {
        let draw = |simulator: &mut velo_lab::Simulator| {
            Vec::from_iter(trials.iter().map(|&trial| simulator.instance(seed, trial)))
        };
        columns(py, &py.detach(|| self.with_memory(draw)))
    }

    /// For each instance its iterations, its syndrome weight and its error weight.
    fn decode<'py>(
        &self,
        batch: Batch,
        function: Function<'_, 'py>,
        check: &Bound<'py, PyAny>,
    ) -> PyResult<Array<'py>> {
        let outcomes = match function {
            None => self.each(&batch, check, velo_lab::Simulator::decode)?,
            Some(function) => each_held(&batch, |row, instance| {
                Ok(by_function(&self.point, function, (row, instance), false)?.outcome())
            })?,
        };
        array(check.py(), &Vec::from_iter(outcomes.iter().flat_map(numbers_of)))
    }

    /// For each instance its first syndrome weight, its steps, its estimate and its outcome.
    #[expect(clippy::type_complexity, reason = "a tuple for Python")]
    fn trace<'py>(
        &self,
        batch: Batch,
        function: Function<'_, 'py>,
        check: &Bound<'py, PyAny>,
    ) -> PyResult<Vec<(u32, Vec<Step<'py>>, Array<'py>, [u32; 3])>> {
        let traces = match function {
            None => self.each(&batch, check, velo_lab::Simulator::trace)?,
            Some(function) => each_held(&batch, |row, instance| {
                Ok(by_function(&self.point, function, (row, instance), true)?.take_trace())
            })?,
        };
        let step = |it: &velo_lab::Step| {
            let flipped = array(check.py(), &it.flipped)?;
            Ok((it.iteration, it.name, it.threshold, flipped, it.syndrome_weight, it.error_weight))
        };
        let shown = |trace: &Trace| {
            let steps = trace.steps.iter().map(step).collect::<PyResult<_>>()?;
            let estimate = array(check.py(), &trace.estimate)?;
            Ok((trace.syndrome_weight, steps, estimate, numbers_of(&trace.outcome)))
        };
        traces.iter().map(shown).collect()
    }

    /// A list of the objects that `velo dfr explain --json` prints.
    fn explain(
        &self,
        batch: Batch,
        function: Function<'_, '_>,
        check: &Bound<'_, PyAny>,
    ) -> PyResult<String> {
        let point = &self.point;
        let diagnoses = match function {
            None => self.each(&batch, check, |_, instance| Diagnosis::new(point, instance))?,
            Some(function) => each_held(&batch, |row, instance| {
                let trace = |point: &_| {
                    by_function(point, function, (row, instance), true)
                        .map(|mut it| it.take_trace())
                };
                let longer = || trace(&prolonged(point).map_err(lab_error)?);
                Diagnosis::from_traces(point, instance, &trace(point)?, longer)
            })?,
        };
        Ok(json!(diagnoses).to_string())
    }

    /// The counters of each instance before any flip.
    fn counters<'py>(&self, py: Python<'py>, batch: Batch) -> PyResult<Vec<Array<'py>>> {
        each_held(&batch, |row, instance| {
            array(py, &started(&self.point, (row, instance), false)?.counters())
        })
    }
}

impl Simulator {
    fn idle(&self) -> MutexGuard<'_, Vec<velo_lab::Simulator>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_memory<T>(&self, work: impl FnOnce(&mut velo_lab::Simulator) -> T) -> T {
        let idle = self.idle().pop();
        let new = || velo_lab::Simulator::new(&self.point, Backend::selected());
        let mut simulator = idle.unwrap_or_else(new);
        let value = work(&mut simulator);
        self.idle().push(simulator);
        value
    }

    /// Works on each instance without the GIL, which only a long batch takes again, for Ctrl-C.
    fn each<T: Send>(
        &self,
        batch: &Batch,
        check: &Bound<'_, PyAny>,
        work: impl Fn(&mut velo_lab::Simulator, &Instance) -> Result<T, Error> + Sync,
    ) -> PyResult<Vec<T>> {
        watched(check, |watcher| {
            let (mut values, began) = (Vec::with_capacity(batch.0), Instant::now());
            self.with_memory(|simulator| {
                batch.for_each(|row, instance| {
                    values.push(work(simulator, instance).map_err(|it| in_row(row, &it))?);
                    Ok(began.elapsed() < INTERVAL || watcher.show(|| ()).is_continue())
                })
            })
            .map(|()| values)
        })
    }
}

fn each_held<T>(
    batch: &Batch,
    mut work: impl FnMut(usize, &Instance) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let mut values = Vec::new();
    batch.for_each(|row, instance| {
        values.push(work(row, instance)?);
        PyResult::Ok(true)
    })?;
    Ok(values)
}

fn started(
    point: &velo_lab::Point,
    (row, instance): (usize, &Instance),
    tracing: bool,
) -> PyResult<Steps> {
    let mut steps = Steps::new(point, Backend::selected());
    steps.start(instance, tracing).map_err(|error| value_error(in_row(row, &error)))?;
    Ok(steps)
}

fn by_function(
    point: &velo_lab::Point,
    function: &Bound<'_, PyAny>,
    numbered: (usize, &Instance),
    tracing: bool,
) -> PyResult<Steps> {
    lend(function, started(point, numbered, tracing)?, || format!("row {}", numbered.0))
}

fn in_row(row: usize, error: &Error) -> Error {
    Error::Data(format!("row {row}: {error}"))
}

fn numbers_of(outcome: &Outcome) -> [u32; 3] {
    [outcome.iterations, outcome.syndrome_weight, outcome.error_weight]
}
