//! The rare-event estimate in one row of a table, as `velo dfr rare --csv` writes it.

use super::remarks::quoted;
use super::sheet::{Row, Sheet};
use super::splitting::Splitting;
use crate::error::{Result, bad_data};
use crate::rare::Component;

/// The columns of an estimate.
pub(super) const NAMES: [&str; 6] = ["converged", "dfr", "ci", "cilow", "cihigh", "confidence"];

pub(super) struct EstimateReader([Option<usize>; 6]);

impl EstimateReader {
    pub fn new(sheet: &Sheet) -> Self {
        Self(NAMES.map(|name| sheet.column(name)))
    }

    /// Whether the row says that it has converged or that it has not.
    pub fn claims(&self, row: &Row) -> bool {
        self.0[0].is_some_and(|place| !super::counts::is_missing(row.cell(place)))
    }

    pub fn read(&self, row: &Row) -> Result<Splitting> {
        let line = row.line;
        let [converged, dfr, ci, low, high, confidence] =
            self.0.map(|place| place.map_or("", |place| row.cell(place)));
        let converged = match converged.to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => true,
            "false" | "no" | "0" | "0.0" => false,
            _ => {
                bad_data!("line {line}: converged is {}; expected true or false", quoted(converged))
            }
        };
        let pair = ci.trim_matches(|c| "[]()".contains(c)).split_once(',');
        let (low, high) = pair.filter(|_| low.is_empty()).unwrap_or((low, high));
        // A share has no thousands, so a comma can only be its decimal mark.
        let share = |name: &str, cell: &str| match cell
            .trim()
            .replace(',', ".")
            .replace('−', "-")
            .parse::<f64>()
        {
            Ok(value) if (0.0..=1.0).contains(&value) => Ok(value),
            _ => bad_data!(
                "line {line}: {name} is {}; an estimate needs a number from 0 to 1 there",
                quoted(cell)
            ),
        };
        let (dfr, low, high) = (share("dfr", dfr)?, share("ci_low", low)?, share("ci_high", high)?);
        let confidence =
            if confidence.is_empty() { 0.95 } else { share("confidence", confidence)? };
        if !(0.5..=0.999_999_999).contains(&confidence) {
            bad_data!("line {line}: confidence is {confidence}; expected 0.5 to below 1");
        }
        if converged && !(0.0 < low && low <= dfr && dfr <= high && low < high) {
            bad_data!(
                "line {line}: a converged estimate needs 0 < ci_low <= dfr <= ci_high, with ends \
                 that differ; if a spreadsheet rounded them, save them in scientific notation"
            );
        }
        Ok(Splitting::Row(Component { dfr, ci: (low, high), converged }, confidence))
    }
}
