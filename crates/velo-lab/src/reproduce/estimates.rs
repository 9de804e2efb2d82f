//! The rates that the papers give, beside those that the rare-event estimator measured.

use super::PaperTable;
use super::report::{Report, label};
use super::tables::PaperRate;
use crate::error::Result;
use crate::rare::Estimate;

impl Report<'_> {
    pub fn estimates(&mut self) -> Result<()> {
        let mut rows = Vec::new();
        for table in PaperTable::all() {
            for PaperRate { point, log2_dfr, source } in table.rates()? {
                let record = self.results.rare_record(&point, self.seed);
                if record.decodes() == 0 {
                    continue;
                }
                let estimate = record.estimate(0.95);
                rows.push(vec![
                    label(point.decoder(), point.iterations()),
                    point.r().to_string(),
                    source,
                    format!("2^{}", (log2_dfr * 10.0).round() / 10.0),
                    describe(&estimate),
                    if estimate.converged { "Yes" } else { "No" }.into(),
                    estimate.decodes.to_string(),
                ]);
            }
        }
        if !rows.is_empty() {
            self.paragraph("## Measured at the papers' block sizes");
            self.paragraph(
                "The rates of BIKE-1 at Level 1, by the rare-event estimator. An estimate that has not \
                 converged may be far too low, so trust only its lower limit.",
            );
            let header = [
                "Decoder",
                "r",
                "Source",
                "Paper's rate",
                "Our estimate",
                "Converged",
                "Decodings",
            ];
            self.table(&header, rows);
        }
        Ok(())
    }
}

fn describe(estimate: &Estimate) -> String {
    let [rate, low, high] = [estimate.dfr, estimate.ci.0, estimate.ci.1].map(f64::log2);
    if estimate.dfr == 0.0 {
        "unknown: it reached no failure".into()
    } else if estimate.converged {
        format!("2^{rate:.1}, from 2^{low:.1} to 2^{high:.1}")
    } else if low.is_finite() {
        format!("2^{rate:.1}, and at least 2^{low:.1}")
    } else {
        format!("2^{rate:.1}, with no lower limit")
    }
}
