//! Printing a record, for people, as JSON or as CSV.

use std::io::Write;

use velo_lab::front::{Csv, printable, run_json};
use velo_lab::{ErrorClass, Histogram, KeyClass, Point, RareRecord, Rate, Record};

use super::{rare_report, values};
use crate::error::Result;
use crate::output::print;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// Print one JSON object a line for each point
    #[arg(long)]
    json: bool,
    /// Print a table with one flat row for each point
    #[arg(long, conflicts_with_all = ["json", "histograms"])]
    csv: bool,
    /// Also print the rate at each smaller iteration limit, and the histograms
    #[arg(long)]
    histograms: bool,
    /// Confidence of the Clopper-Pearson intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = values::confidence)]
    confidence: f64,
}

impl ReportArgs {
    /// The table for these points, if one was asked for.
    pub fn table<'a>(&self, points: impl IntoIterator<Item = &'a Point>) -> Option<Table> {
        self.csv.then(|| Table::new(points, self.confidence))
    }

    pub fn rare_lines(&self, records: &[RareRecord], index: usize) -> Vec<String> {
        let lines =
            rare_report::lines(&records[index], self.confidence, self.json, self.histograms);
        rare_report::with_pool(lines, records, index, self.confidence, self.json)
    }

    pub fn lines(&self, record: &Record) -> Vec<String> {
        if self.json {
            return vec![run_json(record, self.confidence, self.histograms).to_string()];
        }
        let (point, tally, settings) = (record.point(), record.tally(), record.point().settings());
        let counts = describe_as(tally.rate(), record.dfr(), self.confidence);
        let mut lines = vec![
            format!("{point}, seed {}", record.seed()),
            format!("  {counts} ({})", time(record.seconds())),
        ];
        if record.dfr() != tally.rate().estimate() {
            lines.push("  the rate leaves out the last trial, which was bound to fail".into());
        }
        lines.push(format!("  threshold: {}", point.threshold_rule()));
        if settings.keys != KeyClass::Uniform || settings.errors != ErrorClass::Uniform {
            let density = point.log2_key_density() + point.log2_error_density();
            let product = if tally.failures() == 0 {
                String::new()
            } else {
                format!("; density times rate: 2^{:.2}", density + record.dfr().log2())
            };
            lines.push(format!("  density of the class: about 2^{density:.2}{product}"));
        }
        if settings.errors_per_key > 1 && tally.failures_per_key().total() > 1 {
            let keys = tally.failures_per_key();
            lines.push(format!(
                "  failures per key, over {} keys: mean {:.2}, deviation {:.2}",
                keys.total(),
                keys.mean(),
                keys.deviation()
            ));
        }
        if self.histograms {
            for (limit, _) in tally.iterations().iter() {
                lines.push(format!(
                    "  within {limit} iterations: {}",
                    describe(tally.rate_within(limit as u32), self.confidence)
                ));
            }
            lines.push(format!("  iterations of the successes: {}", pairs(tally.iterations())));
            for (iteration, weights) in (1..).zip(tally.error_weights()) {
                lines.push(format!(
                    "  error weight after iteration {iteration}: {}",
                    pairs(weights)
                ));
            }
            lines.push(format!("  failures per key: {}", pairs(tally.failures_per_key())));
        }
        lines
    }
}

/// The lines of `--csv`. The header comes with the first row, so that an error prints neither.
pub struct Table {
    csv: Csv,
    header: Option<String>,
    confidence: f64,
}

impl Table {
    pub fn new<'a>(points: impl IntoIterator<Item = &'a Point>, confidence: f64) -> Self {
        let csv = Csv::new(points);
        Self { header: Some(csv.header()), csv, confidence }
    }

    pub fn lines(&mut self, record: &Record) -> Vec<String> {
        self.header.take().into_iter().chain([self.csv.run(record, self.confidence)]).collect()
    }

    pub fn rare_lines(&mut self, record: &RareRecord) -> Vec<String> {
        self.header.take().into_iter().chain([self.csv.rare(record, self.confidence)]).collect()
    }
}

pub fn describe(rate: Rate, confidence: f64) -> String {
    describe_as(rate, rate.estimate(), confidence)
}

fn describe_as(rate: Rate, dfr: f64, confidence: f64) -> String {
    let (low, high) = rate.interval(confidence);
    let counts = format!("{} of {} trials failed", rate.failures(), rate.trials());
    if rate.failures() == 0 {
        return format!("{counts}: {} interval [0, {high:.3e}]", percent(confidence));
    }
    format!(
        "{counts}: DFR {dfr:.3e} = 2^{:.2}, {} interval [{low:.3e}, {high:.3e}]",
        dfr.log2(),
        percent(confidence)
    )
}

pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e9).round() / 1e7)
}

fn pairs(histogram: &Histogram) -> String {
    histogram.iter().map(|(value, count)| format!("{value}:{count}")).collect::<Vec<_>>().join(" ")
}

pub fn time(seconds: f64) -> String {
    format!("{seconds:.0$} s", if seconds < 1.0 { 3 } else { 1 })
}

pub fn print_lines(lines: &[String]) -> Result {
    print(joined(lines))
}

/// Prints on standard error.
pub fn print_aside(lines: &[String]) {
    let _ = std::io::stderr().write_all(joined(lines).as_bytes());
}

pub fn warn(message: &str) {
    print_aside(&[format!("warning: {message}")]);
}

/// Labels and file names come from users, and must not steer the terminal or start a line.
fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| printable(&line.replace(['\n', '\t'], " ")) + "\n").collect()
}
