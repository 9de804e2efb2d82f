//! Results as CSV, with one flat row for each point. Runs and estimates share their columns.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::report::shown;
use crate::point::Point;
use crate::rare::RareRecord;
use crate::schedules::fingerprint;
use crate::store::Record;

const COLUMNS: &str = "r d t decoder iterations failures trials dfr ci_low ci_high confidence \
    converged decodes seconds seed ranges stopped_at_failures";

/// The columns of a table.
pub struct Csv(Vec<String>);

impl Csv {
    /// A table that has room for every setting of these points.
    pub fn new<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let mut columns: Vec<String> = COLUMNS.split(' ').map(str::to_owned).collect();
        let mut settings = BTreeSet::from(["schedule".to_owned()]);
        for point in points {
            settings.extend(
                shown(point).as_object().into_iter().flatten().map(|(name, _)| name.clone()),
            );
        }
        // A fixed key may be a real one. The label of its curve has its digest.
        settings.retain(|name| name != "key" && !columns.contains(name));
        columns.extend(settings.into_iter().chain(["curve".to_owned()]));
        Self(columns)
    }

    pub fn header(&self) -> String {
        self.0.join(",")
    }

    pub fn run(&self, record: &Record, confidence: f64) -> String {
        let (rate, ranges) = (record.tally().rate(), json!(record.trial_set()));
        let (low, high) = rate.interval(confidence);
        let ranges = ranges.as_array().into_iter().flatten();
        let ranges: Vec<_> = ranges.map(|ends| format!("{}..{}", ends[0], ends[1])).collect();
        let results = json!({
            "failures": rate.failures(),
            "trials": rate.trials(),
            "dfr": record.dfr(),
            "ci_low": low,
            "ci_high": high,
            "confidence": confidence,
            "seconds": record.seconds(),
            "seed": record.seed(),
            "ranges": ranges.join(" "),
            "stopped_at_failures": record.stopped_at_failures,
        });
        self.row(record.point(), results)
    }

    pub fn rare(&self, record: &RareRecord, confidence: f64) -> String {
        let estimate = record.estimate(confidence);
        let results = json!({
            "dfr": estimate.dfr,
            "ci_low": estimate.ci.0,
            "ci_high": estimate.ci.1,
            "confidence": confidence,
            "converged": estimate.converged,
            "decodes": estimate.decodes,
            "seconds": estimate.seconds,
            "seed": record.seed(),
        });
        self.row(record.point(), results)
    }

    fn row(&self, point: &Point, mut results: Value) -> String {
        results["schedule"] = json!(point.schedule().map(fingerprint));
        results["ttl"] = json!(point.settings().ttl.map(|(alpha, beta)| format!("{alpha},{beta}")));
        results["curve"] = json!(point.curve_label(point.iterations()));
        let settings = shown(point);
        let cell = |name: &String| match results.get(name).unwrap_or(&settings[name]) {
            Value::Null => String::new(),
            // A spreadsheet would run this as a formula.
            Value::String(text) if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            Value::String(text) => text.clone(),
            value => value.to_string(),
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.0.iter().map(cell)).expect("memory takes any write");
        let bytes = writer.into_inner().expect("memory takes any write");
        String::from_utf8_lossy(&bytes).trim_end().to_owned()
    }
}
