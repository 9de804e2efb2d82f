//! The JSON objects of `run`, `rare` and `vet`. Their fields are released, and may only be added to.

use serde_json::{Value, json};

use crate::classes::spectrum;
use crate::point::Point;
use crate::rare::RareRecord;
use crate::store::Record;
use crate::vet::{Feature, Vetting};

pub fn run_json(record: &Record, confidence: f64, with_histograms: bool) -> Value {
    let (point, tally) = (record.point(), record.tally());
    let within = (1..=point.iterations()).map(|limit| tally.rate_within(limit).failures());
    let mut counts = json!({
        "seed": record.seed(),
        "trials": tally.trials(),
        "failures": tally.failures(),
        "dfr": record.dfr(),
        "ci": tally.rate().interval(confidence),
        "confidence": confidence,
        "seconds": record.seconds(),
        "ranges": record.trial_set(),
        "stopped_at_failures": record.stopped_at_failures,
        "threshold_line": point.threshold_line(),
        "log2_key_density": point.log2_key_density(),
        "log2_error_density": point.log2_error_density(),
        "failures_within": within.collect::<Vec<_>>(),
        "first_failures": tally.first_failures(),
        "iteration_histogram": tally.iterations(),
        "failures_per_key": tally.failures_per_key(),
    });
    if with_histograms {
        counts["error_weight_histograms"] = json!(tally.error_weights());
    }
    at_point(counts, point)
}

pub fn rare_json(record: &RareRecord, confidence: f64) -> Value {
    let estimate = record.estimate(confidence);
    let mut object = json!(estimate);
    object["seed"] = json!(record.seed());
    object["log2_dfr"] = json!(estimate.dfr.log2());
    object["saved_failures"] = json!(record.failures().count());
    at_point(object, record.point())
}

/// The settings of a point as a report shows them. Its key may be a real one, so only a digest is there.
pub(super) fn shown(point: &Point) -> Value {
    let mut settings = json!(point);
    if let Some((fields, key)) = settings.as_object_mut().zip(point.settings().key.as_ref()) {
        fields.remove("key");
        fields.insert("key_digest".into(), key.digest().into());
    }
    settings
}

fn at_point(mut object: Value, point: &Point) -> Value {
    for name in ["schedule", "function", "key_digest"] {
        object[name] = Value::Null;
    }
    object["lookup"] = json!(false);
    for (name, value) in shown(point).as_object().into_iter().flatten() {
        object[name] = value.clone();
    }
    object["threshold_rule"] = json!(point.threshold_rule());
    object
}

/// The distance spectra of a key that has been vetted: entry i counts the pairs of ones that are i apart.
pub fn spectra(r: u32, key: &[Vec<u32>; 2]) -> [Vec<u16>; 2] {
    key.each_ref().map(|half| spectrum(r, half))
}

pub fn vet_json(scheme: &str, vetting: &Vetting, confidence: f64) -> Value {
    let feature =
        |feature: Feature| json!({"class": feature.class, "log2_share": feature.log2_share});
    json!({
        "scheme": scheme,
        "verdict": vetting.verdict().to_string(),
        "multiplicities": vetting.multiplicities,
        "multiplicity": feature(vetting.multiplicity),
        "overlap": feature(vetting.overlap),
        "gathering": feature(vetting.gathering),
        "trials": vetting.rate.trials(),
        "failures": vetting.rate.failures(),
        "dfr": vetting.rate.estimate(),
        "ci": vetting.rate.interval(confidence),
    })
}
