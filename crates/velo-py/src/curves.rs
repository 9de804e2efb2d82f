//! Curves, their fits, and the lab's own plots.

use std::path::PathBuf;

use pyo3::prelude::*;
use velo_lab::front::{fit_json, fit_with, sizing_json};
use velo_lab::{Curves, Sizing};

use crate::errors::lab_error;
use crate::point::parse;
use crate::rare::RareRecord;

/// The curves and rare-event runs of result files and tables, and the warnings about them.
#[pyfunction]
pub fn read_curves(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    iterations: Vec<u32>,
) -> PyResult<(Vec<Curve>, Vec<RareRecord>, Vec<String>)> {
    let read = py.detach(|| Curves::read(&paths, &iterations)).map_err(lab_error)?;
    let rare = read.rare.into_iter().map(RareRecord).collect();
    Ok((read.curves.into_iter().map(Curve).collect(), rare, read.warnings))
}

#[pyfunction]
pub fn join_curves(curves: Vec<Bound<'_, Curve>>, rare: Vec<Bound<'_, RareRecord>>) -> Vec<Curve> {
    let curves = curves.iter().map(|curve| curve.get().0.clone()).collect();
    let rare: Vec<_> = rare.iter().map(|record| record.get().0.clone()).collect();
    velo_lab::Curve::join(curves, &rare).into_iter().map(Curve).collect()
}

#[pyclass(frozen, module = "velo._native")]
pub struct Curve(velo_lab::Curve);

#[pymethods]
impl Curve {
    #[getter]
    fn label(&self) -> &str {
        self.0.label()
    }

    #[getter]
    fn t(&self) -> Option<u32> {
        self.0.t()
    }

    #[getter]
    fn has_counts(&self) -> bool {
        !self.0.points().is_empty()
    }

    fn block_sizes(&self) -> Vec<u32> {
        self.0.block_sizes()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// The object that `velo dfr which-r --json` prints.
    fn sizing(&self, py: Python<'_>, log2_target: f64, confidence: f64) -> PyResult<String> {
        let sizing =
            py.detach(|| Sizing::new(&self.0, log2_target, confidence)).map_err(lab_error)?;
        Ok(sizing_json(&self.0, &sizing, log2_target, confidence).to_string())
    }

    fn only(&self, block_sizes: Vec<u32>) -> Self {
        Self(self.0.clone().only(|r| block_sizes.contains(&r)))
    }
}

#[pyclass(frozen, module = "velo._native")]
pub struct Fit(velo_lab::Fit);

#[pymethods]
impl Fit {
    #[new]
    fn new(curve: &Curve, method: Option<&str>, min_failures: Option<u64>) -> PyResult<Self> {
        let least = min_failures.unwrap_or(velo_lab::Fit::MIN_FAILURES);
        fit_with(&curve.0, method.map(parse).transpose()?, least).map(Self).map_err(lab_error)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    /// The object that `velo dfr fit --json` prints.
    fn report(
        &self,
        py: Python<'_>,
        curve: &Curve,
        at: Option<u32>,
        log2_target: f64,
        confidence: f64,
    ) -> String {
        py.detach(|| fit_json(&curve.0, &self.0, at, log2_target, confidence)).to_string()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct PlotOptions {
    strata: bool,
    against_t: bool,
    at: Option<u32>,
    log2_target: Option<f64>,
    confidence: f64,
    title: String,
    labels: Vec<String>,
    x_label: Option<String>,
    y_label: Option<String>,
    x_limits: Option<(f64, f64)>,
    y_limits: Option<(f64, f64)>,
    size: Option<(f64, f64)>,
    font_size: Option<f64>,
}

#[pyclass(frozen, module = "velo._native")]
pub struct Plot(velo_lab::Plot);

#[pymethods]
impl Plot {
    #[new]
    fn new(
        curves: Vec<(Bound<'_, Curve>, Option<Bound<'_, Fit>>)>,
        rare: Vec<Bound<'_, RareRecord>>,
        options: PlotOptions,
    ) -> Self {
        use velo_lab::Plot;

        let mut plot = if options.strata { Plot::new().strata() } else { Plot::new() };
        plot = if options.against_t { plot.against_t() } else { plot };
        plot = plot.title(options.title).labels(options.labels).confidence(options.confidence);
        plot = options.at.into_iter().fold(plot, Plot::reach);
        plot = options.log2_target.into_iter().fold(plot, Plot::target);
        plot = options.x_label.into_iter().fold(plot, Plot::x_label);
        plot = options.y_label.into_iter().fold(plot, Plot::y_label);
        plot = options.x_limits.iter().fold(plot, |plot, &(low, high)| plot.x_limits(low, high));
        plot = options.y_limits.iter().fold(plot, |plot, &(low, high)| plot.y_limits(low, high));
        plot = options.size.iter().fold(plot, |plot, &(width, height)| plot.size(width, height));
        plot = options.font_size.into_iter().fold(plot, Plot::font_size);
        plot = rare.iter().map(|record| record.get().0.clone()).fold(plot, Plot::rare);
        for (curve, fit) in curves {
            plot = plot.curve(curve.get().0.clone(), fit.map(|fit| fit.get().0.clone()));
        }
        Self(plot)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(lab_error)
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| self.0.to_json()).map_err(lab_error)
    }
}
