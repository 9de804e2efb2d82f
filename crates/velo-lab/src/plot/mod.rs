//! Plots of failure rates and of histograms, as SVG or PNG.

mod axis;
mod chart;
mod rare;

use std::path::Path;

use crate::curve::Curve;
use crate::error::{Error, Result, require};
use crate::rare::RareRecord;
use crate::stats::Fit;
use crate::store::Claim;
use crate::tally::Histogram;
use axis::{Axis, Scale};
use chart::{Chart, Place, Series};

/// More could not be told apart, and their legend would dwarf the plot.
const MAX_CURVES: usize = 28;
const LINE_SAMPLES: u32 = 200;
const MAX_BINS: u64 = 120;

/// Failure rates against r, with their intervals and fits.
///
/// ```
/// use velo_lab::{Curve, Fit, Method, Plot, Rate};
///
/// let curve = Curve::new("BGF", [(9803, Rate::new(2355, 40000)?), (9901, Rate::new(595, 120000)?)])?;
/// let fit = Fit::new(&curve, Method::TwoPoint)?;
/// let svg = Plot::new().curve(curve, Some(fit)).target(-128.0).to_svg()?;
/// assert!(svg.contains("BGF"));
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Plot {
    title: String,
    confidence: Option<f64>,
    reach: Option<u32>,
    log2_target: Option<f64>,
    curves: Vec<(Curve, Option<Fit>)>,
    rare: Vec<RareRecord>,
    shows_strata: bool,
    is_against_t: bool,
    /// A label, the number of the curve that it belongs to, and two places on it as (r, log2 DFR).
    references: Vec<(String, usize, [Place; 2])>,
}

impl Plot {
    /// An empty plot, with 95% intervals.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a title.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Chooses the confidence of the intervals.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence: Some(confidence), ..self }
    }

    /// Carries the fits on to this block size.
    pub fn reach(self, r: u32) -> Self {
        Self { reach: Some(r), ..self }
    }

    /// Marks a target, given as log2 DFR, and carries the fits on to it. The axis is then in powers of 2.
    pub fn target(self, log2_dfr: f64) -> Self {
        Self { log2_target: Some(log2_dfr), ..self }
    }

    /// Adds measured points. A fit is solid over the points that it rests on, and dashed beyond.
    pub fn curve(mut self, curve: Curve, fit: Option<Fit>) -> Self {
        self.curves.push((curve, fit));
        self
    }

    /// Adds a rare-event estimate: a ring in the colour of its curve or, if it has not converged, an
    /// arrow at its lower limit. One that is a stratum of another is left to [`strata`](Self::strata).
    pub fn rare(mut self, record: RareRecord) -> Self {
        self.rare.push(record);
        self
    }

    /// Draws the strata of the rare-event estimates instead: density times rate, against the size
    /// of each class.
    pub fn strata(self) -> Self {
        Self { shows_strata: true, ..self }
    }

    /// Draws the rare-event estimates against the error weight t instead.
    pub fn against_t(self) -> Self {
        Self { is_against_t: true, ..self }
    }

    /// Adds a dashed line in the colour of the last curve.
    pub(crate) fn reference(mut self, label: String, through: [Place; 2]) -> Self {
        self.references.push((label, self.curves.len().saturating_sub(1), through));
        self
    }

    /// The plot as SVG, with its text as text.
    pub fn to_svg(&self) -> Result<String> {
        self.chart()?.to_svg()
    }

    /// The plot as PNG, 2400 pixels wide.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.chart()?.to_png()
    }

    /// Writes the plot in the format that the file's extension names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(&self.chart()?, path.as_ref())
    }

    fn chart(&self) -> Result<Chart> {
        let confidence = self.confidence.unwrap_or(0.95);
        require!(confidence > 0.0 && confidence < 1.0, "the confidence must be between 0 and 1");
        if self.shows_strata {
            return self.strata_chart(confidence);
        } else if self.is_against_t {
            return self.weight_chart(confidence);
        }
        let is_deep = self.log2_target.is_some() || self.reach.is_some() || !self.rare.is_empty();
        let base: u32 = if is_deep { 2 } else { 10 };
        let unit = f64::from(base).log2();

        let mut series = Vec::new();
        for (style, (curve, fit)) in self.curves.iter().enumerate() {
            let mut one = Series { style, ..measured(curve, confidence, unit) };
            if let Some(fit) = fit {
                self.add_fit(&mut one, fit, unit);
            }
            series.push(one);
        }
        series.extend(self.rare_series(confidence)?);
        check_count(&series)?;
        let places = || series.iter().flat_map(extent);
        let x = Axis::around("block size r", Scale::Whole, places().map(|(x, _)| x));
        let heights = places().map(|(_, y)| y).chain(self.log2_target);
        let y =
            Axis::around(&with_intervals("failure rate", confidence), Scale::Power(base), heights);

        let across = || samples(x.range().start, x.range().end);
        for (label, style, [(r1, y1), (r2, y2)]) in self.references.iter().cloned() {
            let dashed =
                across().map(|r| (r, (y1 + (y2 - y1) * (r - r1) / (r2 - r1)) / unit)).collect();
            let after_its_curve = series
                .iter()
                .rposition(|series| series.style == style)
                .map_or(0, |index| index + 1);
            series.insert(after_its_curve, Series { label, style, dashed, ..Series::default() });
        }
        if let Some(target) = self.log2_target {
            let dashed = across().map(|r| (r, target)).collect();
            series.push(Series { label: "target".into(), style: 6, dashed, ..Series::default() });
        }
        Ok(Chart { title: self.title.clone(), x, y, series })
    }

    fn add_fit(&self, series: &mut Series, fit: &Fit, unit: f64) {
        let (first, last) = (fit.points()[0].0, fit.points()[fit.points().len() - 1].0);
        let end =
            self.reach.max(self.log2_target.and_then(|target| fit.least_r(target))).unwrap_or(last);
        let line = |from: u32, to: u32| {
            let place = |r: f64| (r.round(), fit.log2_dfr(r.round() as u32) / unit);
            samples(from.into(), to.into()).map(place).collect()
        };
        series.solid = line(first, last);
        if end > last {
            series.dashed = line(last, end);
            // The band's edges are straight, and are sampled so that the frame can clip them.
            let band = |r: u32| fit.simple_interval(r, self.confidence.unwrap_or(0.95));
            if let Some((near, far)) = band(last).zip(band(end)) {
                let edge = |from: f64, to: f64| {
                    samples(last.into(), end.into()).zip(samples(from / unit, to / unit))
                };
                series.area = edge(near.0, far.0).collect();
                series.area.reverse();
                series.area.extend(edge(near.1, far.1));
            }
        }
        let separator = if series.label.is_empty() { "" } else { "; " };
        series.label = format!("{}{separator}{} fit", series.label, fit.method());
    }
}

fn check_count(series: &[Series]) -> Result<()> {
    let count = series.iter().map(|series| series.style + 1).max().unwrap_or(0);
    require!(
        (1..=MAX_CURVES).contains(&count),
        "a plot takes 1 to {MAX_CURVES} curves, and there are {count}"
    );
    Ok(())
}

fn with_intervals(quantity: &str, confidence: f64) -> String {
    format!("{quantity}, with {}% intervals", (confidence * 1e6).round() / 1e4)
}

/// A point with no failure shows only the upper end of its interval.
fn measured(curve: &Curve, confidence: f64, unit: f64) -> Series {
    let mut series = Series { label: curve.label().into(), ..Series::default() };
    for &(r, rate) in curve.points() {
        let (r, (low, high)) = (f64::from(r), rate.log2_interval(confidence));
        if rate.failures() == 0 {
            series.limits.push((r, high / unit));
        } else {
            series.markers.push((r, rate.log2() / unit));
            series.intervals.push((r, low / unit, high / unit));
        }
    }
    series
}

fn extent(series: &Series) -> impl Iterator<Item = Place> + '_ {
    let ends = series.intervals.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]);
    let arrows = series.limits.iter().flat_map(|&(x, y)| [(x, y), (x, y - 0.2)]);
    ends.chain(arrows)
        .chain(series.solid.iter().chain(&series.dashed).chain(&series.floors).copied())
}

fn samples(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=LINE_SAMPLES)
        .map(move |index| from + (to - from) * f64::from(index) / f64::from(LINE_SAMPLES))
}

/// Writes labelled histograms, as outlines on common bins.
pub(crate) fn save_histograms(
    path: &Path,
    title: &str,
    (values, counted): (&str, &str),
    histograms: &[(String, &Histogram)],
) -> Result<()> {
    let all =
        || histograms.iter().flat_map(|(_, histogram)| histogram.iter().map(|(value, _)| value));
    // A decoder that diverges leaves a few huge weights, which share the last bin.
    let bulk_end = |histogram: &Histogram| {
        let mut seen = 0;
        histogram.iter().find(|&(_, count)| {
            seen += count;
            seen >= histogram.total() - histogram.total() / 1000
        })
    };
    let low = all().min().unwrap_or(0);
    let high = histograms
        .iter()
        .filter_map(|(_, histogram)| bulk_end(histogram))
        .map(|(value, _)| value)
        .max()
        .unwrap_or(low);
    let width = (high - low + 1).div_ceil(MAX_BINS);

    let outline = |(style, (label, histogram)): (usize, &(String, &Histogram))| {
        let mut bins = vec![0; ((high - low) / width + 1) as usize];
        histogram
            .iter()
            .for_each(|(value, count)| bins[((value.min(high) - low) / width) as usize] += count);
        let edge = |bin: usize| (low + bin as u64 * width) as f64 - 0.5;
        let mut solid = vec![(edge(0), 0.0)];
        for (bin, &count) in bins.iter().enumerate() {
            let share = 100.0 * count as f64 / histogram.total().max(1) as f64;
            solid.extend([(edge(bin), share), (edge(bin + 1), share)]);
        }
        solid.push((edge(bins.len()), 0.0));
        solid.dedup();
        Series { label: label.clone(), style, area: solid.clone(), solid, ..Series::default() }
    };
    let series: Vec<Series> = histograms.iter().enumerate().map(outline).collect();
    let places = || series.iter().flat_map(extent);
    let x = Axis::around(values, Scale::Whole, places().map(|(x, _)| x));
    let y = Axis::around(
        &format!("share of {counted}, in bins of {width}"),
        Scale::Percent,
        places().map(|(_, y)| y),
    );
    save(&Chart { title: title.into(), x, y, series }, path)
}

fn save(chart: &Chart, path: &Path) -> Result<()> {
    let image = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "svg" => chart.to_svg()?.into_bytes(),
        Some(extension) if extension == "png" => chart.to_png()?,
        _ => {
            let cause = "the name of a plot must end in .svg or .png";
            return Err(Error::Parameter(format!("{}: {cause}", path.display())));
        }
    };
    Claim::take_own(path, chart::is_ours)?.replace(|out| out.write_all(&image))
}
