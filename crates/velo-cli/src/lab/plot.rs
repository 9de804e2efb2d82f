//! `velo dfr plot`.

use std::path::PathBuf;

use velo_lab::front::fit_with;
use velo_lab::{Curve, Fit, Method, Plot};

use super::curves::{CurveArgs, warn_about};
use super::values;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Variable {
    R,
    T,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  velo dfr plot bgf.json --method two-point --at 12323 --out bgf.svg --out bgf.png
  velo dfr plot sweep.json --x t --size 3.4x3in --label BGF --label Recall --out sweep.pdf")]
pub struct Args {
    #[command(flatten)]
    data: CurveArgs,
    /// File to write, ending in .pdf, .svg or .png; may be repeated
    #[arg(long, short, required = true, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// What the x axis shows: the block size r, or the error weight t
    #[arg(long, default_value = "r", ignore_case = true, conflicts_with = "strata")]
    x: Variable,
    /// Fit to draw: weighted, best-linear, two-point or quadratic [default: best-linear with --at or --target]
    #[arg(long, alias = "fit")]
    method: Option<Method>,
    /// Leave points with fewer failures out of a fit that is not weighted, as long as enough points remain
    #[arg(long, value_name = "N", default_value_t = Fit::MIN_FAILURES, value_parser = values::positive_count)]
    min_failures: u64,
    /// Mark this block size, and carry the fits on to it. With --x t, mark this error weight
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
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The look")]
struct Look {
    /// Title above the plot
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Name of a curve in the legend; give one for each curve, in order
    #[arg(long, value_name = "TEXT")]
    label: Vec<String>,
    /// Name of the x axis
    #[arg(long, value_name = "TEXT", alias = "xlabel")]
    x_label: Option<String>,
    /// Name of the y axis
    #[arg(long, value_name = "TEXT", alias = "ylabel")]
    y_label: Option<String>,
    /// Ends of the x axis
    #[arg(long, value_name = "LO..HI", alias = "xlim", value_parser = values::limits)]
    x_limits: Option<(f64, f64)>,
    /// Ends of the y axis, such as 2^-64..1
    #[arg(long, value_name = "LO..HI", alias = "ylim", allow_hyphen_values = true, value_parser = values::rate_limits)]
    y_limits: Option<(f64, f64)>,
    /// Size with the legend, in inches or with cm, mm or pt at the end [default: 8 inches wide]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = values::size)]
    size: Option<(f64, f64)>,
    /// Size of the text [default: 7 to 11, by the width]
    #[arg(long, value_name = "POINTS")]
    font_size: Option<f64>,
}

impl Args {
    pub fn run(self) -> Result {
        let mut plot = self.look.plot().confidence(self.confidence);
        plot = self.at.into_iter().fold(plot, Plot::reach);
        plot = self.target.into_iter().fold(plot, Plot::target);
        if self.x == Variable::T {
            if self.method.is_some() {
                return Err(Error::usage("a fit is a function of r, so --x t takes no --method"));
            }
            plot = plot.against_t();
        }
        if self.strata {
            plot = self.data.read_with_rare()?.1.into_iter().fold(plot.strata(), Plot::rare);
        } else {
            let curves = self.data.read()?;
            let fits = self.fits(&curves)?;
            plot = curves
                .into_iter()
                .zip(fits)
                .fold(plot, |plot, (curve, fit)| plot.curve(curve, fit));
        }
        Ok(self.out.iter().try_for_each(|path| plot.save(path))?)
    }

    fn fits(&self, curves: &[Curve]) -> Result<Vec<Option<Fit>>> {
        let has_counts = curves.iter().any(|curve| !curve.points().is_empty());
        let has_goal = self.x == Variable::R && (self.at.is_some() || self.target.is_some());
        if self.method.is_some() || has_goal && has_counts {
            let fit = |curve: &Curve| fit_with(curve, self.method, self.min_failures);
            return self.data.fit(curves, fit, Fit::warnings);
        }
        curves.iter().for_each(|curve| warn_about(curves, curve, &curve.warnings()));
        Ok(vec![None; curves.len()])
    }
}

impl Look {
    fn plot(&self) -> Plot {
        let mut plot = Plot::new().labels(&self.label);
        plot = self.title.iter().fold(plot, Plot::title);
        plot = self.x_label.iter().fold(plot, Plot::x_label);
        plot = self.y_label.iter().fold(plot, Plot::y_label);
        plot = self.x_limits.iter().fold(plot, |plot, &(low, high)| plot.x_limits(low, high));
        plot = self.y_limits.iter().fold(plot, |plot, &(low, high)| plot.y_limits(low, high));
        plot = self.size.iter().fold(plot, |plot, &(width, height)| plot.size(width, height));
        self.font_size.into_iter().fold(plot, Plot::font_size)
    }
}
