//! The page of a reproduction. It shows every table that the folder holds results for.

use std::path::Path;

use super::PaperTable;
use crate::decoder::Decoder;
use crate::error::{Result, require};
use crate::point::Point;
use crate::store::{Claim, Record, Results};

const FORMATS: [&str; 2] = ["svg", "png"];

pub(super) struct Report<'a> {
    pub results: &'a Results,
    pub seed: u64,
    folder: &'a Path,
    text: String,
}

/// Reserves the report's file, so that one of the user's own is refused before the work begins.
pub(super) fn claim(folder: &Path) -> Result<Claim> {
    Claim::take_own(&folder.join("report.md"), |head| head.starts_with(b"# Reproduction\n\nSeed "))
}

pub(super) fn write(results: &Results, seed: u64, folder: &Path, file: &Claim) -> Result<()> {
    let mut report = Report { results, seed, folder, text: String::new() };
    report.estimates()?;
    report.block_sizes()?;
    report.weak_keys()?;
    require!(
        !report.text.is_empty(),
        "{} holds no whole table with seed {seed}, so there is nothing to report",
        folder.display()
    );
    let (cost, text) = (report.cost(), report.text.trim_end());
    file.replace(|out| writeln!(out, "# Reproduction\n\n{cost}\n\n{text}"))
}

impl Report<'_> {
    fn cost(&self) -> String {
        let plain = || self.results.records().iter().filter(|it| it.seed() == self.seed);
        let rare = || self.results.rare_records().iter().filter(|it| it.seed() == self.seed);
        let rare_seconds: f64 = rare().map(|record| record.estimate(0.95).seconds).sum();
        format!(
            "Seed {}, with {} trials at {} points, and {} decodings of the rare-event estimator at {} \
             points, in {:.0} s of wall-clock time. Intervals are 95%.",
            self.seed,
            plain().map(|record| u128::from(record.tally().trials())).sum::<u128>(),
            plain().count(),
            rare().map(|record| u128::from(record.decodes())).sum::<u128>(),
            rare().count(),
            plain().map(Record::seconds).sum::<f64>() + rare_seconds
        )
    }

    /// Whether the table has curves, and trials at all of their points.
    pub fn has_curves_of(&self, table: PaperTable) -> Result<bool> {
        let points = table.curve_points()?;
        Ok(!points.is_empty() && points.iter().all(|point| self.record(point).tally().trials() > 0))
    }

    pub fn record(&self, point: &Point) -> Record {
        self.results.record(point, self.seed)
    }

    pub fn paragraph(&mut self, text: &str) {
        self.text += text;
        self.text += "\n\n";
    }

    pub fn table(&mut self, header: &[&str], rows: Vec<Vec<String>>) {
        let head =
            [format!("| {} |", header.join(" | ")), format!("|{}", "---|".repeat(header.len()))];
        let lines: Vec<String> = head
            .into_iter()
            .chain(rows.iter().map(|row| format!("| {} |", row.join(" | "))))
            .collect();
        self.paragraph(&lines.join("\n"));
    }

    pub fn figure(&mut self, stem: &str, save: impl Fn(&Path) -> Result<()>) -> Result<()> {
        self.paragraph(&format!("![{}]({stem}.svg)", stem.replace('-', " ")));
        FORMATS.iter().try_for_each(|format| save(&self.folder.join(format!("{stem}.{format}"))))
    }
}

/// A decoder as the papers write it.
pub(super) fn name(decoder: Decoder) -> String {
    if decoder == Decoder::BackflipPlus {
        "Backflip+".into()
    } else {
        decoder.to_string().to_uppercase()
    }
}

pub(super) fn label(decoder: Decoder, iterations: u32) -> String {
    format!("{}, {iterations} iterations", name(decoder))
}
