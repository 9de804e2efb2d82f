//! `velo dfr which-r`.

use velo_lab::front::sizing_json;
use velo_lab::{Curve, Sizing};

use super::curves::CurveArgs;
use super::fit::{CAUTION, block_sizes, summary};
use super::report::print_lines;
use super::values;
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  velo dfr which-r runs.json --decoder bgf --target 2^-40")]
pub struct Args {
    #[command(flatten)]
    data: CurveArgs,
    /// Failure rate to reach
    #[arg(long, value_name = "RATE", default_value = "2^-128", allow_negative_numbers = true, value_parser = values::log2_rate)]
    target: f64,
    /// Confidence of the interval
    #[arg(long, value_name = "LEVEL", default_value = "0.99", value_parser = values::confidence)]
    confidence: f64,
    /// Print one JSON object a line for each curve
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let curves = self.data.read()?;
        let answer = |curve: &Curve| Sizing::new(curve, self.target, self.confidence);
        let answers = self.data.fit(&curves, answer, |sizing| &sizing.warnings)?;
        for (curve, sizing) in curves.iter().zip(answers) {
            let Some(sizing) = sizing else { continue };
            print_lines(&if self.json {
                vec![sizing_json(curve, &sizing, self.target, self.confidence).to_string()]
            } else {
                self.lines(curve, &sizing)
            })?;
        }
        Ok(())
    }

    fn lines(&self, curve: &Curve, sizing: &Sizing) -> Vec<String> {
        let subject =
            if curve.label().is_empty() { String::new() } else { format!("{}: ", curve.label()) };
        let target = (self.target * 100.0).round() / 100.0;
        let kind = if sizing.extrapolated { "extrapolated" } else { "interpolated" };
        let mut lines = vec![
            match sizing.r {
                Some(r) => format!("{subject}2^{target} needs r = {r}, {kind}"),
                None => format!("{subject}these points give no r for 2^{target}"),
            },
            format!("  {}", block_sizes(sizing.interval, self.confidence)),
            format!("  from a {}", summary(&sizing.fit)),
            match sizing.measured_r {
                Some(r) => format!("  the least measured r that meets the target is {r}"),
                None => "  no measured point is known to meet the target".into(),
            },
        ];
        lines.extend(sizing.r.filter(|_| sizing.extrapolated).map(|_| CAUTION.into()));
        lines
    }
}
