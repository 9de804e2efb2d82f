//! Rare-event estimates beside the measured curves, and their strata in a plot of their own.

use super::axis::{Axis, Scale};
use super::chart::{Chart, Series};
use super::{Plot, check_count, extent, samples, with_intervals};
use crate::classes::{ErrorClass, KeyClass};
use crate::error::{Result, bad_data};
use crate::point::Settings;
use crate::rare::{Component, RareRecord, Stratum};

impl Plot {
    /// Whether a record restricts another one of the plot to a class.
    fn is_stratum(&self, record: &RareRecord) -> bool {
        let own = record.point().settings();
        let wider = [
            Settings { keys: KeyClass::Uniform, ..own.clone() },
            Settings { errors: ErrorClass::Uniform, ..own.clone() },
        ];
        let mut others = self.rare.iter().map(|other| other.point().settings());
        others.any(|other| other != own && wider.contains(other))
    }

    /// In log2 of the rate, against r or t.
    pub(super) fn rare_series(&self, confidence: f64) -> Result<Vec<Series>> {
        let mut labels: Vec<String> =
            self.curves.iter().map(|(curve, _)| curve.label().into()).collect();
        let mut all = Vec::new();
        for record in self.rare.iter().filter(|record| !self.is_stratum(record)) {
            let (point, estimate) = (record.point(), record.estimate(confidence));
            let (mut label, mut x) = (point.curve_label(point.iterations()), point.r());
            if self.is_against_t {
                label = label.replacen(&format!("t = {}", point.t()), &format!("r = {x}"), 1);
                x = point.t();
            }
            let style = style_of(&mut labels, &label);
            let kind = if estimate.converged {
                "splitting"
            } else {
                "splitting, not converged: lower limit"
            };
            let rate =
                Component { dfr: estimate.dfr, ci: estimate.ci, converged: estimate.converged };
            if estimate.ci.0 > 0.0 {
                add(series_of(&mut all, format!("{label}; {kind}"), style), x.into(), rate, 0.0);
            }
        }
        if all.is_empty() && self.curves.is_empty() && !self.rare.is_empty() {
            bad_data!(
                "there is nothing to plot: too few replicas found a failure for even a lower limit"
            );
        }
        Ok(all)
    }

    pub(super) fn weight_chart(&self, confidence: f64) -> Result<Chart> {
        if self.rare.is_empty() {
            bad_data!(
                "a plot against t needs the estimates of `velo dfr rare`, and there are none"
            );
        }
        let mut series = self.rare_series(confidence)?;
        check_count(&series)?;
        let places = || series.iter().flat_map(extent);
        let x = Axis::around("error weight t", Scale::Whole, places().map(|(x, _)| x));
        let heights = places().map(|(_, y)| y).chain(self.log2_target);
        let y = Axis::around(&with_intervals("failure rate", confidence), Scale::Power(2), heights);
        if let Some(target) = self.log2_target {
            let dashed = samples(x.range().start, x.range().end).map(|t| (t, target)).collect();
            series.push(Series { label: "target".into(), style: 6, dashed, ..Series::default() });
        }
        Ok(Chart { title: self.title.clone(), x, y, series })
    }

    pub(super) fn strata_chart(&self, confidence: f64) -> Result<Chart> {
        let whole = |record: &RareRecord| {
            let settings = record.point().settings().clone();
            let plain =
                Settings { keys: KeyClass::Uniform, errors: ErrorClass::Uniform, ..settings };
            plain.point().map(|point| point.to_string())
        };
        let wholes = self.rare.iter().map(whole).collect::<Result<Vec<_>>>()?;
        let is_one_point = wholes.iter().all(|whole| *whole == wholes[0]);
        let (mut labels, mut series, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        for (record, whole) in self.rare.iter().zip(&wholes) {
            let estimate = record.estimate(confidence);
            let prefix = if is_one_point { String::new() } else { format!("{whole}; ") };
            for stratum in &estimate.strata {
                let Some((family, size)) = family(stratum) else { continue };
                let label = format!("{prefix}{family}");
                let style = style_of(&mut labels, &label);
                add(
                    series_of(&mut series, label, style),
                    size.into(),
                    stratum.rate,
                    stratum.log2_density,
                );
            }
            let point = record.point();
            if point.to_string() == *whole && estimate.ci.0 > 0.0 {
                let (kind, rate) = if estimate.converged {
                    ("", estimate.dfr)
                } else {
                    (", lower limit", estimate.ci.0)
                };
                levels.push((format!("{prefix}all keys and errors{kind}"), rate.log2()));
            }
        }
        if series.iter().flat_map(extent).next().is_none() {
            bad_data!("there are no strata to plot; measure some with `velo dfr rare --strata`");
        }
        check_count(&series)?;
        for series in series.iter_mut().filter(|series| !series.floors.is_empty()) {
            series.label += " (arrows: lower limits)";
        }
        levels.extend(self.log2_target.map(|target| ("target".into(), target)));
        let places = || series.iter().flat_map(extent);
        let x = Axis::around(
            "overlap, multiplicity, length or window",
            Scale::Whole,
            places().map(|(x, _)| x),
        );
        let heights = places().map(|(_, y)| y).chain(levels.iter().map(|&(_, level)| level));
        let y =
            Axis::around(&with_intervals("density × rate", confidence), Scale::Power(2), heights);
        for (style, (label, level)) in (labels.len()..).zip(levels) {
            let dashed = samples(x.range().start, x.range().end).map(|x| (x, level)).collect();
            series.push(Series { label, style, dashed, ..Series::default() });
        }
        let title = if self.title.is_empty() && is_one_point { &wholes[0] } else { &self.title };
        Ok(Chart { title: title.clone(), x, y, series })
    }
}

/// A stratum's classes without the number that varies along the axis, and that number.
fn family(stratum: &Stratum) -> Option<(String, u32)> {
    let (keys, errors) = (stratum.keys.to_string(), stratum.errors.to_string());
    let (varied, other) = if errors.contains(':') { (errors, keys) } else { (keys, errors) };
    let (name, numbers) = varied.split_once(':')?;
    let (size, rest) = numbers.split_once(',').unwrap_or((numbers, ""));
    let mut family = if rest.is_empty() { name.to_owned() } else { format!("{name}:M,{rest}") };
    if other != "uniform" {
        family += &format!(" with {other}");
    }
    Some((family, size.parse().ok()?))
}

fn style_of(labels: &mut Vec<String>, label: &str) -> usize {
    labels.iter().position(|known| known == label).unwrap_or_else(|| {
        labels.push(label.into());
        labels.len() - 1
    })
}

fn series_of(all: &mut Vec<Series>, label: String, style: usize) -> &mut Series {
    let index = all.iter().position(|series| series.label == label).unwrap_or_else(|| {
        all.push(Series { label, style, ..Series::default() });
        all.len() - 1
    });
    &mut all[index]
}

fn add(
    series: &mut Series,
    x: f64,
    Component { dfr, ci: (low, high), converged }: Component,
    log2_scale: f64,
) {
    let height = |rate: f64| rate.log2() + log2_scale;
    if converged {
        series.rings.push((x, height(dfr)));
        series.intervals.push((x, height(low), height(high)));
    } else if low > 0.0 {
        series.floors.push((x, height(low)));
    }
}
