//! Evidence that log DFR is not concave in r, which every extrapolation assumes.

use super::{DOUBT, Rate, bounds};
use crate::curve::Curve;

/// Names the point that lies furthest below a chord between two others, beyond sampling error.
pub(super) fn warning(curve: &Curve) -> Option<String> {
    // Exact intervals are slow. If narrower ones allow a concave curve, so do they.
    let narrow = |&(r, rate): &(u32, Rate)| {
        let reach = 2.0 * ((1.0 - rate.estimate()) / rate.failures() as f64).sqrt();
        match rate.failures() {
            0 => (r, (f64::NEG_INFINITY, -(rate.trials() as f64 + 1.0).log2())),
            _ => (r, (rate.log2() - reach, rate.log2() + reach)),
        }
    };
    if curve.estimates().is_empty() {
        deepest_dip(&Vec::from_iter(curve.points().iter().map(narrow)))?;
    }
    deepest_dip(&bounds(curve, DOUBT))
}

fn deepest_dip(bounds: &[(u32, (f64, f64))]) -> Option<String> {
    let bounds: Vec<(f64, (f64, f64))> = bounds.iter().map(|&(r, ends)| (r.into(), ends)).collect();
    // Any concave curve through the intervals lies on or above the hull of their lower ends.
    let mut hull: Vec<(f64, f64)> = Vec::new();
    for &(r, (low, _)) in bounds.iter().filter(|(_, (low, _))| low.is_finite()) {
        while let [.., left, middle] = hull[..]
            && middle.1 <= chord(left, (r, low), middle.0)
        {
            hull.pop();
        }
        hull.push((r, low));
    }
    let dips = bounds.iter().filter_map(|&(r, (_, high))| {
        let right = hull.partition_point(|corner| corner.0 < r);
        let edge = hull.get(right.checked_sub(1)?..=right).filter(|edge| r < edge[1].0)?;
        Some((chord(edge[0], edge[1], r) - high, r, edge[0].0, edge[1].0))
    });
    let (depth, r, left, right) =
        dips.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|dip| dip.0 > 0.0)?;
    Some(format!(
        "the data are not concave: the rate at r = {r} is at least {depth:.2} bits below the line from \
         r = {left} to r = {right}, so an extrapolated rate may be too low"
    ))
}

fn chord(left: (f64, f64), right: (f64, f64), x: f64) -> f64 {
    left.1 + (right.1 - left.1) * (x - left.0) / (right.0 - left.0)
}
