//! Vetting a secret key, in variable time.

use pyo3::prelude::*;
use velo_lab::front::{spectra, vet_json};
use velo_lab::{Decoder, Settings, Vetting};

use crate::errors::key_file_error;
use crate::keys::SecretKey;
use crate::watch::watched;

/// The object that `velo vet --spectrum --json` prints. Calls `show` as a run does.
#[pyfunction]
pub fn vet(key: &SecretKey, trials: u64, seed: u64, show: &Bound<'_, PyAny>) -> PyResult<String> {
    let halves = key.0.supports_vartime().map_err(key_file_error)?;
    let velo_schemes::Dimensions { r, d, t, .. } = key.0.scheme().dimensions();

    let vetting = watched(show, |watcher| {
        let point = Settings::new(r as u32, d as u32, t as u32, Decoder::Bgf).point()?;
        Vetting::watched_vartime(&point, &halves, trials, seed, |rate| {
            watcher.show(|| (rate.trials() as f64 / trials as f64, rate.trials(), rate.failures()))
        })
    })?;
    let mut object = vet_json(&key.0.scheme().to_string(), &vetting, 0.95);
    object["spectrum"] = serde_json::json!(spectra(r as u32, &halves));
    Ok(object.to_string())
}
