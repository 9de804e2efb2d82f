//! `velo dfr plot`.

use std::path::PathBuf;

use velo_lab::{Method, Plot};

use super::curves::{CurveArgs, warn_about};
use super::values;
use crate::error::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  velo dfr plot bgf.json --method two-point --at 12323 --out bgf.svg --out bgf.png"
)]
pub struct Args {
    #[command(flatten)]
    data: CurveArgs,
    /// File to write, ending in .svg or .png; may be repeated
    #[arg(long, short, required = true, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Fit to draw: best-linear, two-point or quadratic [default: best-linear with --at or --target]
    #[arg(long, alias = "fit")]
    method: Option<Method>,
    /// Carry the fits on to this block size
    #[arg(long, value_name = "R", value_parser = values::block_size)]
    at: Option<u32>,
    /// Mark this rate, and carry the fits on to it
    #[arg(long, value_name = "RATE", allow_negative_numbers = true, value_parser = values::log2_rate)]
    target: Option<f64>,
    /// Confidence of the intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = values::confidence)]
    confidence: f64,
    /// Draw the strata of the rare-event estimates: density times rate for each class
    #[arg(long, conflicts_with_all = ["method", "at"])]
    strata: bool,
    /// Draw the rare-event estimates against the error weight t
    #[arg(long, conflicts_with_all = ["method", "at", "strata"])]
    against_t: bool,
    /// Title above the plot
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

impl Args {
    pub fn run(self) -> Result {
        let (mut curves, rare) = self.data.read_with_rare()?;
        curves.retain(|_| !self.strata && !self.against_t);
        let extrapolates = self.at.is_some() || self.target.is_some();
        let fits = match self.method.or(extrapolates.then_some(Method::BestLinear)) {
            Some(method) => self.data.fit(&curves, method)?,
            None => {
                curves.iter().for_each(|curve| warn_about(&curves, curve, &curve.warnings()));
                vec![None; curves.len()]
            }
        };
        let plot = Plot::new().title(self.title.unwrap_or_default()).confidence(self.confidence);
        let plot = if self.against_t { plot.against_t() } else { plot };
        let plot =
            rare.into_iter().fold(if self.strata { plot.strata() } else { plot }, Plot::rare);
        let plot = self.at.into_iter().fold(plot, Plot::reach);
        let plot = self.target.into_iter().fold(plot, Plot::target);
        let plot =
            curves.into_iter().zip(fits).fold(plot, |plot, (curve, fit)| plot.curve(curve, fit));
        Ok(self.out.iter().try_for_each(|path| plot.save(path))?)
    }
}
