//! The package's pool of Dask workers, and what a worker does. Tasks and answers travel as JSON.

use pyo3::prelude::*;
use serde_json::{Value, from_str, json};
use velo_lab::front::Workers;
use velo_lab::{Backend, Cluster, Error, Part, Record, Task, TaskResult};

use crate::decoding::on_trials;
use crate::errors::value_error;
use crate::watch::{Watcher, watched};

const PART: &str = "run";
const RARE: &str = "rare";

/// Does one task on a worker. A long one calls `check`, which raises if it is no longer wanted.
#[pyfunction]
pub fn work(
    kind: &str,
    task: &str,
    check: &Bound<'_, PyAny>,
    function: Option<Py<PyAny>>,
) -> PyResult<String> {
    let answer = if kind == PART {
        let part: Part = from_str(task).map_err(value_error)?;
        json!(watched(check, |watcher| match &function {
            Some(function) => part.simulate_by(&mut on_trials(function, watcher)),
            None => part.simulate(),
        })?)
    } else {
        let task: Task = from_str(task).map_err(value_error)?;
        json!(watched(check, |watcher| task.run(Backend::selected(), |_| watcher.show(|| ())))?)
    };
    Ok(answer.to_string())
}

/// Once Python has raised an exception it does nothing, and the watcher stops the run.
pub struct Pool<'a> {
    pub pool: &'a Py<PyAny>,
    pub watcher: &'a Watcher<'a>,
}

impl Pool<'_> {
    fn send(&self, kind: &str, task: &Value) {
        self.watcher.call(|py| self.pool.call_method1(py, "submit", (kind, task.to_string())));
    }

    /// Waits a moment for answers.
    fn receive<T>(&self, parse: fn(&str) -> serde_json::Result<T>) -> Vec<T> {
        let answers = self.watcher.call(|py| {
            let answers: Vec<String> = self.pool.call_method0(py, "finished")?.extract(py)?;
            answers.iter().map(|text| parse(text).map_err(value_error)).collect()
        });
        answers.unwrap_or_default()
    }
}

impl Cluster for Pool<'_> {
    fn threads(&mut self) -> usize {
        self.watcher.call(|py| self.pool.call_method0(py, "threads")?.extract(py)).unwrap_or(0)
    }

    fn submit(&mut self, part: Part) {
        self.send(PART, &json!(part));
    }

    fn finished(&mut self) -> Vec<Record> {
        self.receive(|text| from_str(text))
    }
}

impl Workers for Pool<'_> {
    fn threads(&mut self) -> usize {
        Cluster::threads(self)
    }

    fn submit(&mut self, task: Task) {
        self.send(RARE, &json!(task));
    }

    fn finished(&mut self) -> Result<Vec<TaskResult>, Error> {
        Ok(self.receive(|text| from_str(text)))
    }
}
