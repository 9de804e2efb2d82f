//! `velo dfr fit`.

use velo_lab::front::{fit_json, fit_with};
use velo_lab::{Curve, Fit, Method};

use super::curves::{CurveArgs, warn_about};
use super::report::{percent, print_lines};
use super::values;
use crate::error::Result;

pub const CAUTION: &str = "  An interval allows only for sampling error. An error floor would make an extrapolated rate too low.";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  velo dfr fit bgf.json --method weighted --at 12323 --target 2^-128"
)]
pub struct Args {
    #[command(flatten)]
    data: CurveArgs,
    /// weighted, best-linear, two-point or quadratic [default: best-linear, and weighted beside it]
    #[arg(long)]
    method: Option<Method>,
    /// Leave points with fewer failures out of a fit that is not weighted, as long as enough points remain
    #[arg(long, value_name = "N", default_value_t = Fit::MIN_FAILURES, value_parser = values::positive_count)]
    min_failures: u64,
    /// Block size to give the rate at
    #[arg(long, value_name = "R", value_parser = values::block_size)]
    at: Option<u32>,
    /// Rate to find the least admissible block size for
    #[arg(long, value_name = "RATE", default_value = "2^-128", allow_negative_numbers = true, value_parser = values::log2_rate)]
    target: f64,
    /// Confidence of the intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.99", value_parser = values::confidence)]
    confidence: f64,
    /// Print one JSON object a line for each curve
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let curves = self.data.read()?;
        let fit = |curve: &Curve| fit_with(curve, self.method, self.min_failures);
        for (curve, fit) in curves.iter().zip(self.data.fit(&curves, fit, Fit::warnings)?) {
            let Some(fit) = fit else { continue };
            let is_default = self.method.is_none() && fit.method() != Method::Weighted;
            let weighted = is_default.then(|| Fit::new(curve, Method::Weighted).ok()).flatten();
            let object = |fit| fit_json(curve, fit, self.at, self.target, self.confidence);
            if self.json {
                let mut first = object(&fit);
                first["weighted"] = weighted.as_ref().map(object).into();
                print_lines(&[first.to_string()])?;
                continue;
            }
            let mut lines = self.lines(curve, &fit);
            if let Some(weighted) = &weighted {
                let mut news = weighted.warnings().to_vec();
                news.retain(|warning| !fit.warnings().contains(warning));
                news.iter_mut().for_each(|warning| warning.insert_str(0, "weighted: "));
                warn_about(&curves, curve, &news);
                lines.extend(self.lines(curve, weighted));
            }
            lines.push(CAUTION.into());
            print_lines(&lines)?;
        }
        Ok(())
    }

    fn lines(&self, curve: &Curve, fit: &Fit) -> Vec<String> {
        let (sizes, [c0, c1, c2]) = (fit.block_sizes(), fit.coefficients());
        let subject =
            if curve.label().is_empty() { String::new() } else { format!("{}: ", curve.label()) };
        let square = if fit.method() == Method::Quadratic {
            format!(" {c2:+.9e} r^2")
        } else {
            String::new()
        };
        let mut lines = vec![
            format!("{subject}{}", summary(fit)),
            format!("  log2 DFR = {c0:.6} {c1:+.9} r{square}"),
        ];
        let is_class = fit.log2_density(sizes[0]).is_some();
        let kind = |r| if fit.is_extrapolated(r) { "extrapolated" } else { "interpolated" };
        let within = if is_class { " within the class" } else { "" };
        if let Some(r) = self.at {
            lines.push(format!("  at r = {r}: DFR 2^{:.2}{within}, {}", fit.log2_dfr(r), kind(r)));
            let intervals = [
                ("", Some(fit.interval(r, self.confidence))),
                ("simple ", fit.simple_interval(r, self.confidence)),
                ("posterior ", fit.posterior_interval(r, self.confidence)),
            ];
            for (name, (low, high)) in
                intervals.into_iter().filter_map(|(name, ends)| Some((name, ends?)))
            {
                lines.push(format!(
                    "    {name}{} interval [2^{low:.2}, 2^{high:.2}]",
                    percent(self.confidence)
                ));
            }
            lines.extend(fit.log2_density(r).map(|density| {
                format!(
                    "    density of the class: about 2^{density:.2}; density times rate: 2^{:.2}",
                    density + fit.log2_dfr(r)
                )
            }));
        }
        let target = (self.target * 100.0).round() / 100.0;
        lines.push(match fit.least_r(self.target) {
            Some(r) => format!(
                "  least admissible r for 2^{target}{within}: {r}, where r - 2 has weight {}, {}",
                (r - 2).count_ones(),
                kind(r)
            ),
            None => format!("  no admissible r reaches 2^{target}{within} on this fit"),
        });
        let interval = fit.least_r_interval(self.target, self.confidence);
        lines.extend(interval.map(|ends| format!("    {}", block_sizes(ends, self.confidence))));
        if is_class {
            lines.push(match fit.least_r_with_density(self.target) {
                Some(r) => format!("  density times rate is at most 2^{target} from r = {r}"),
                None => format!("  density times rate does not reach 2^{target} on this fit"),
            });
        }
        lines
    }
}

pub fn summary(fit: &Fit) -> String {
    let sizes = fit.block_sizes();
    let (count, first, last) = (sizes.len(), sizes[0], sizes[sizes.len() - 1]);
    let estimated = match fit.estimated_block_sizes().len() {
        0 => String::new(),
        count => format!(", {count} of them by splitting"),
    };
    format!("{} fit of {count} points, r = {first} to {last}{estimated}", fit.method())
}

pub fn block_sizes((low, high): (u32, Option<u32>), confidence: f64) -> String {
    let end = high.map_or("or more".into(), |high| format!("to {high}"));
    format!("{} interval: r = {low} {end}", percent(confidence))
}
