//! The default fit, and the JSON objects of `fit` and `which-r`. Released fields may only be added to.

use serde_json::{Value, json};

use crate::curve::Curve;
use crate::error::Result;
use crate::stats::{Fit, Method, Sizing};

/// With no method it is best-linear, or weighted where the counts alone are too few.
pub fn fit_with(curve: &Curve, method: Option<Method>, min_failures: u64) -> Result<Fit> {
    let fit = Fit::with_min_failures(curve, method.unwrap_or(Method::BestLinear), min_failures);
    if fit.is_err() && method.is_none() && !curve.estimates().is_empty() {
        return Fit::new(curve, Method::Weighted);
    }
    fit
}

pub fn fit_json(
    curve: &Curve,
    fit: &Fit,
    at: Option<u32>,
    log2_target: f64,
    confidence: f64,
) -> Value {
    let (least_r, density) = (fit.least_r(log2_target), at.and_then(|r| fit.log2_density(r)));
    json!({
        "curve": curve.label(),
        "method": fit.method().to_string(),
        "fitted_r": fit.block_sizes(),
        "estimated_r": fit.estimated_block_sizes(),
        "coefficients": fit.coefficients(),
        "r": at,
        "log2_dfr": at.map(|r| fit.log2_dfr(r)),
        "extrapolated": at.map(|r| fit.is_extrapolated(r)),
        "confidence": confidence,
        "interval": at.map(|r| fit.interval(r, confidence)),
        "simple_interval": at.and_then(|r| fit.simple_interval(r, confidence)),
        "posterior_interval": at.and_then(|r| fit.posterior_interval(r, confidence)),
        "log2_target": log2_target,
        "least_r": least_r,
        "least_r_interval": fit.least_r_interval(log2_target, confidence),
        "least_r_extrapolated": least_r.map(|r| fit.is_extrapolated(r)),
        "weight_of_r_minus_2": least_r.map(inversion_weight),
        "log2_density": density,
        "log2_density_times_rate": at.zip(density).map(|(r, density)| density + fit.log2_dfr(r)),
        "least_r_with_density": fit.least_r_with_density(log2_target),
        "warnings": fit.warnings(),
        "weighted": null,
    })
}

pub fn sizing_json(curve: &Curve, sizing: &Sizing, log2_target: f64, confidence: f64) -> Value {
    json!({
        "curve": curve.label(),
        "d": curve.d(),
        "t": curve.t(),
        "log2_target": log2_target,
        "r": sizing.r,
        "interval": sizing.interval,
        "confidence": confidence,
        "extrapolated": sizing.extrapolated,
        "measured_r": sizing.measured_r,
        "weight_of_r_minus_2": sizing.r.map(inversion_weight),
        "fitted_r": sizing.fit.block_sizes(),
        "estimated_r": sizing.fit.estimated_block_sizes(),
        "warnings": sizing.warnings,
    })
}

/// The cost of key generation's inversion grows with this.
fn inversion_weight(r: u32) -> u32 {
    (r - 2).count_ones()
}
