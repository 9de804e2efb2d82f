//! The numbers in one row of a table.

use std::ops::Range;

use super::columns::{FAILURES, NEEDED, R, Role, TRIALS};
use super::estimates::EstimateReader;
use super::number::{self, DecimalMark, Reading};
use super::remarks::quoted;
use super::sheet::{Row, Sheet};
use super::splitting::Splitting;
use crate::error::{Error, Result, bad_data};
use crate::stats::Rate;

const MISSING: [&str; 10] = ["", "-", "–", "—", "?", "na", "n/a", "nan", "null", "none"];

pub(super) fn is_missing(cell: &str) -> bool {
    // A spreadsheet's errors, such as #DIV/0!, all start alike.
    cell.starts_with('#') || MISSING.contains(&cell.to_lowercase().as_str())
}

#[derive(Clone)]
pub(super) struct Counts {
    pub line: usize,
    pub r: u32,
    pub rate: Rate,
    /// A row with an estimate has no trials.
    pub estimate: Option<Splitting>,
    pub seed: Option<String>,
    /// The numbers of the seed's trials, if the row gives them.
    pub ranges: Option<Vec<Range<u64>>>,
}

/// Reads rows by the conventions of their table.
pub(super) struct CountReader {
    mark: Option<DecimalMark>,
    seed: Option<usize>,
    ranges: Option<usize>,
    stopped: Option<usize>,
    estimates: EstimateReader,
}

impl CountReader {
    pub fn new(sheet: &Sheet) -> Self {
        Self {
            mark: decimal_mark(sheet),
            seed: sheet.column("seed"),
            ranges: sheet.column("ranges"),
            stopped: sheet.column("stoppedatfailures"),
            estimates: EstimateReader::new(sheet),
        }
    }

    /// The row's counts, or why it has none.
    pub fn read(&self, row: &Row) -> Result<std::result::Result<Counts, String>> {
        let line = row.line;
        let missing = [FAILURES, TRIALS].into_iter().find(|&place| is_missing(row.cell(place)));
        if let Some(place) = missing.filter(|_| !self.estimates.claims(row)) {
            return Ok(Err(format!("left out, for having no number under {}", NEEDED[place])));
        }
        let r = self.value(row, R)?;
        let Ok(r @ 1..) = u32::try_from(r) else {
            bad_data!("line {line}: {r} is not a block size")
        };
        let cell = |place: Option<usize>| Some(row.cell(place?)).filter(|cell| !cell.is_empty());
        let seed = cell(self.seed)
            .map(|seed| number::plain(seed).map_or_else(|| seed.into(), |seed| seed.to_string()));
        if missing.is_some() {
            let estimate = Some(self.estimates.read(row)?);
            return Ok(Ok(Counts { line, r, rate: Rate::default(), estimate, seed, ranges: None }));
        }
        let rate = Rate::new(self.value(row, FAILURES)?, self.value(row, TRIALS)?)
            .map_err(|error| Error::Data(format!("line {line}: {error}")))?;
        if rate.trials() == 0 {
            return Ok(Err("left out, for having no trials".into()));
        }
        let ranges = cell(self.ranges).map(|cell| ranges(cell, line)).transpose()?;
        Ok(Ok(Counts { line, r, rate, estimate: None, seed, ranges }))
    }

    /// Whether the run ended because it had reached a number of failures.
    pub fn has_stopped(&self, row: &Row) -> bool {
        self.stopped.is_some_and(|place| ["true", "1"].contains(&&*row.cell(place).to_lowercase()))
    }

    fn value(&self, row: &Row, place: usize) -> Result<u64> {
        let cause = match (number::read(row.cell(place)), self.mark) {
            (Reading::Plain(value), _)
            | (Reading::Ambiguous { point: value, .. }, Some(DecimalMark::Point))
            | (Reading::Ambiguous { comma: value, .. }, Some(DecimalMark::Comma)) => {
                return Ok(value);
            }
            (Reading::Needs(needed, value), mark) if mark == Some(needed) => return Ok(value),
            (Reading::Ambiguous { point, comma }, None) => {
                format!(", which may be {point} or {comma}; write it without separators")
            }
            (Reading::Needs(..), _) => {
                ", which is not whole with this table's decimal mark; write it without separators"
                    .into()
            }
            (Reading::Invalid, _) => "; expected a whole number".into(),
        };
        bad_data!("line {}: {} is {}{cause}", row.line, NEEDED[place], quoted(row.cell(place)))
    }
}

/// A table has one decimal mark. A rate shows it best, and else a count that is whole with only one.
fn decimal_mark(sheet: &Sheet) -> Option<DecimalMark> {
    let cells = |role| {
        let places =
            (0..sheet.columns.len()).filter(move |&place| sheet.columns[place].role == role);
        places.flat_map(|place| sheet.rows.iter().map(move |row| row.cell(place)))
    };
    let of_counts = || {
        cells(Role::Needed).find_map(|cell| match number::read(cell) {
            Reading::Needs(mark, _) => Some(mark),
            _ => None,
        })
    };
    // Between commas, "1,000" in quotes is a thousand, but 1.000 could still be either.
    let of_syntax = || {
        (sheet.has_decimal_points && cells(Role::Needed).all(|cell| !cell.contains('.')))
            .then_some(DecimalMark::Point)
    };
    cells(Role::Ignored).find_map(number::mark_of_fraction).or_else(of_counts).or_else(of_syntax)
}

/// A list of whole numbers as JSON or Python writes it, at any depth.
pub(super) fn list(cell: &str) -> Option<Vec<u64>> {
    let items = cell.split(|c| "[](), ".contains(c)).filter(|item| !item.is_empty());
    items.map(|item| item.parse().ok()).collect()
}

fn ranges(cell: &str, line: usize) -> Result<Vec<Range<u64>>> {
    match list(&cell.replace("..", " ")) {
        Some(ends) if ends.len() % 2 == 0 && ends.is_sorted() => {
            Ok(ends.chunks(2).map(|pair| pair[0]..pair[1]).collect())
        }
        _ => bad_data!(
            "line {line}: ranges is {}; expected a list such as [[0, 1000]] or 0..1000",
            quoted(cell)
        ),
    }
}
