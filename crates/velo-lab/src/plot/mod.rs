//! Plots of failure rates and of histograms, as PDF, SVG or PNG.
//!
//! A [`Plot`] makes a chart, in the units of the data. The layout turns that into a page of shapes,
//! which each format writes.

mod axis;
mod chart;
mod histograms;
mod layout;
mod page;
mod pdf;
mod pen;
mod raster;
mod rates;
mod strata;
mod svg;

pub(crate) use histograms::save_histograms;

use std::path::Path;

use crate::curve::Curve;
use crate::error::{Error, Result, require};
use crate::rare::RareRecord;
use crate::stats::Fit;
use crate::store::Claim;
use axis::{Axis, Scale};
use chart::{Chart, Drawing, Mark, Place, shown};
use page::{FAMILY, SOFTWARE};

/// More could not be told apart, and their legend would dwarf the plot.
const MAX_CURVES: usize = 28;
const LINE_SAMPLES: u32 = 200;

/// Failure rates against r or t, with their intervals and fits.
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
    labels: Vec<String>,
    x_label: Option<String>,
    y_label: Option<String>,
    x_limits: Option<(f64, f64)>,
    y_limits: Option<(f64, f64)>,
    size: Option<(f64, f64)>,
    font_size: Option<f64>,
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

    /// Marks a block size, and carries the fits on to it. Against t, it marks an error weight.
    pub fn reach(self, r: u32) -> Self {
        Self { reach: Some(r), ..self }
    }

    /// Marks a target, given as log2 DFR, and carries the fits on to it. The axis is then in powers of 2.
    pub fn target(self, log2_dfr: f64) -> Self {
        Self { log2_target: Some(log2_dfr), ..self }
    }

    /// Adds measured points, joined by a line. A fit is broad over the points that it rests on, and dashed beyond.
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

    /// Draws the rates against the error weight t instead, with one curve for each decoder and r.
    pub fn against_t(self) -> Self {
        Self { is_against_t: true, ..self }
    }

    /// Names the curves in the legend, in its order. There must be one label for each, and an empty
    /// one leaves its curve out of the legend.
    pub fn labels(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names the x axis.
    pub fn x_label(self, label: impl Into<String>) -> Self {
        Self { x_label: Some(label.into()), ..self }
    }

    /// Names the y axis.
    pub fn y_label(self, label: impl Into<String>) -> Self {
        Self { y_label: Some(label.into()), ..self }
    }

    /// Chooses the ends of the x axis.
    pub fn x_limits(self, low: f64, high: f64) -> Self {
        Self { x_limits: Some((low, high)), ..self }
    }

    /// Chooses the ends of the y axis, as log2 of two rates.
    pub fn y_limits(self, log2_low: f64, log2_high: f64) -> Self {
        Self { y_limits: Some((log2_low, log2_high)), ..self }
    }

    /// Chooses the size in inches, with the legend. By default a plot is 8 inches wide, and as high as it needs.
    pub fn size(self, width: f64, height: f64) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Chooses the size of the text in points. By default it is from 7 to 11, by the plot's width.
    pub fn font_size(self, points: f64) -> Self {
        Self { font_size: Some(points), ..self }
    }

    /// Adds a dashed line in the colour of the last curve.
    pub(crate) fn reference(mut self, label: String, through: [Place; 2]) -> Self {
        self.references.push((label, self.curves.len().saturating_sub(1), through));
        self
    }

    /// The plot as SVG, with its text as text.
    pub fn to_svg(&self) -> Result<String> {
        Ok(svg::write(&layout::page(&self.chart()?)?))
    }

    /// The plot as PNG, at 300 pixels an inch.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        raster::write(&layout::page(&self.chart()?)?)
    }

    /// The plot as PDF, with its font embedded.
    pub fn to_pdf(&self) -> Result<Vec<u8>> {
        pdf::write(&layout::page(&self.chart()?)?)
    }

    /// What the plot shows, for Python to draw with Matplotlib. Not a stable format.
    #[doc(hidden)]
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(&self.chart()?).map_err(failed)
    }

    /// Writes the plot in the format that the file's extension names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        save(&self.chart()?, path.as_ref())
    }

    fn level(&self) -> f64 {
        self.confidence.unwrap_or(0.95)
    }

    fn check(&self) -> Result<()> {
        require!(
            self.level() > 0.0 && self.level() < 1.0,
            "the confidence must be between 0 and 1"
        );
        require!(
            self.size
                .is_none_or(|size| [size.0, size.1].iter().all(|side| (1.0..=20.0).contains(side))),
            "the width and the height of a plot must be from 1 to 20 inches"
        );
        require!(
            self.font_size.is_none_or(|points| (4.0..=40.0).contains(&points)),
            "the font size must be from 4 to 40 points"
        );
        require!(
            self.x_limits.is_none_or(|(low, high)| -1e10 < low && low + 1.0 <= high && high < 1e10),
            "the limits of the x axis must rise, by 1 or more"
        );
        require!(
            self.y_limits.is_none_or(|(low, high)| -1e6 <= low && low + 1.0 <= high && high <= 0.0),
            "the limits of the y axis must be rates that rise, by a factor of 2 or more"
        );
        Ok(())
    }

    /// Powers of 10 suit counts, and powers of 2 suit security levels.
    fn base(&self) -> u32 {
        let has_estimates = self.curves.iter().any(|(curve, _)| !curve.estimates().is_empty());
        let is_deep = has_estimates || !self.rare.is_empty() || self.reach.is_some();
        let suits_two =
            |(low, high): (f64, f64)| low.fract() == 0.0 || high - low < std::f64::consts::LOG2_10;
        let is_asked = self.log2_target.is_some() || self.y_limits.is_some_and(suits_two);
        if is_deep || is_asked { 2 } else { 10 }
    }

    fn chart(&self) -> Result<Chart> {
        self.check()?;
        let (base, unit) = (self.base(), f64::from(self.base()).log2());
        let (variable, across) =
            if self.is_against_t { ("t", "error weight t") } else { ("r", "block size r") };
        let ((mut drawing, title), across, up) = if self.shows_strata {
            (self.draw_strata()?, "overlap, multiplicity, length or window", "density × rate")
        } else {
            ((self.draw_rates(unit)?, String::new()), across, "decoding failure rate")
        };
        if let Some(target) = self.log2_target {
            let rate = match target.fract() {
                0.0 => axis::power(2, target as i64),
                _ => format!("{:.1e}", target.exp2()).replace(".0e", "e"),
            };
            drawing.add(None, Mark::Level, vec![(0.0, target)]);
            drawing.explain(&format!("target {rate}"), &[Mark::Level]);
        }
        if let Some(at) = self.reach.filter(|_| !self.shows_strata) {
            drawing.add(None, Mark::Upright, vec![(at.into(), 0.0)]);
            drawing.explain(&format!("{variable} = {at}"), &[Mark::Upright]);
        }
        let name = |own: &Option<String>, usual| shown(own.as_deref().unwrap_or(usual));
        let x = Axis::around(&name(&self.x_label, across), Scale::Whole, drawing.widths())
            .limited(self.x_limits);
        let y = Axis::around(&name(&self.y_label, up), Scale::Power(base), drawing.heights())
            .limited(self.y_limits.map(|(low, high)| (low / unit, high / unit)));
        self.draw_references(&mut drawing, &x, unit);
        drawing.layers.sort_by_key(|layer| layer.mark);
        drawing.names.sort_by_key(|entry| entry.style);
        let title = shown(if self.title.is_empty() { &title } else { &self.title });
        Ok(Chart { title, x, y, drawing, size: self.size, font_size: self.font_size })
    }

    fn draw_references(&self, drawing: &mut Drawing, x: &Axis, unit: f64) {
        for (label, style, [(r1, y1), (r2, y2)]) in &self.references {
            let place = |r: f64| (r, (y1 + (y2 - y1) * (r - r1) / (r2 - r1)) / unit);
            drawing.add(Some(*style), Mark::Dashed, vec![place(x.low), place(x.high)]);
            drawing.name(label, *style, &[Mark::Dashed]);
        }
    }
}

fn check_count(count: usize) -> Result<()> {
    require!(count > 0, "a plot takes 1 to {MAX_CURVES} curves, and there are 0");
    require!(count <= MAX_CURVES, "a plot takes 1 to {MAX_CURVES} curves, and there are more");
    Ok(())
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

fn samples(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=LINE_SAMPLES)
        .map(move |index| from + (to - from) * f64::from(index) / f64::from(LINE_SAMPLES))
}

fn save(chart: &Chart, path: &Path) -> Result<()> {
    let page = layout::page(chart)?;
    let image = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "pdf" => pdf::write(&page)?,
        Some(extension) if extension == "svg" => svg::write(&page).into_bytes(),
        Some(extension) if extension == "png" => raster::write(&page)?,
        _ => {
            let cause = "the name of a plot must end in .pdf, .svg or .png";
            return Err(Error::Parameter(format!("{}: {cause}", path.display())));
        }
    };
    Claim::take_own(path, is_ours)?.replace(|out| out.write_all(&image))
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Data(format!("cannot draw the plot: {error}"))
}

/// Whether a file starts as the lab's images do. Release 0.1.0 left no mark but its size and style.
fn is_ours(head: &[u8]) -> bool {
    let has = |part: &str| head.windows(part.len()).any(|window| window == part.as_bytes());
    let is_unmarked_svg = head.starts_with(b"<svg width=\"800\"") && has(FAMILY);
    // 2400 pixels wide, 8-bit RGB, and no chunk before the pixels.
    let is_unmarked_png = [(12, &b"IHDR\0\0\x09\x60"[..]), (24, b"\x08\x02"), (37, b"IDAT")]
        .iter()
        .all(|(at, bytes)| head.get(*at..at + bytes.len()) == Some(bytes));
    has(&format!("<!-- {SOFTWARE} -->"))
        || has(&format!("Software\0{SOFTWARE}"))
        || has(&format!("/Producer ({SOFTWARE})"))
        || is_unmarked_svg
        || is_unmarked_png
}
