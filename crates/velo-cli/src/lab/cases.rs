//! What `decode` and `explain` work on: words, or the failures that a result file keeps.

use std::path::PathBuf;

use serde_json::{Value, json};
use velo_lab::front::{self, Source, Word};
use velo_lab::{Instance, Point, Results};

use super::point::PointArgs;
use super::report::warn;
use crate::error::{Error, Result};
use crate::input;

#[derive(clap::Args)]
pub struct CaseArgs {
    /// A result file, JSON lines of h0, h1 and error, or the output of `replay --json`; - is standard input
    file: PathBuf,
    /// Number of one record of a result file, from 1. --r, --d and --t also choose among them
    #[arg(long, value_name = "K")]
    record: Option<usize>,
    /// Print one JSON object for each word
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    point: PointArgs,
}

/// Instances to decode at one point.
pub struct Cases {
    pub point: Point,
    /// The number of their record, and its seed.
    record: Option<(usize, u64)>,
    /// Where they come from, if that is a result file.
    pub origin: Option<String>,
    /// What their numbers count: "line", "trial" or "failure".
    pub unit: &'static str,
    pub instances: Vec<(u64, Instance)>,
}

impl Cases {
    /// Adds to a JSON object what finds its instance again.
    pub fn placed(&self, mut object: Value, number: u64) -> String {
        object[self.unit] = json!(number);
        if let Some((record, seed)) = self.record {
            object["record"] = json!(record);
            object["seed"] = json!(seed);
            object["r"] = json!(self.point.r());
            object["decoder"] = json!(self.point.decoder());
        }
        object.to_string()
    }
}

impl CaseArgs {
    pub fn for_each(&self, mut take: impl FnMut(Cases) -> Result) -> Result {
        let text = match Source::read(&self.file)? {
            Source::Results(results) => return self.for_each_record(&results, &mut take),
            Source::Words(text) => text,
        };
        if self.record.is_some() {
            return Err(self.error("is not a result file, so it has no records"));
        }
        let [point] = &self.point.points(&[])?[..] else {
            return Err(Error::usage("words take one block size, one t and one decoder"));
        };
        let words = front::parse_words(&text, point).map_err(|cause| self.error(cause))?;
        let numbered = |Word { line, instance }| (line as u64, instance);
        let instances = words.into_iter().map(numbered).collect();
        take(Cases { point: point.clone(), record: None, origin: None, unit: "line", instances })
    }

    fn for_each_record(&self, results: &Results, take: &mut dyn FnMut(Cases) -> Result) -> Result {
        let (plain, rare) = (results.records(), results.rare_records());
        let of_runs =
            plain.iter().map(|it| (it.point(), it.seed(), it.tally().first_failures().len()));
        let of_splitting = rare.iter().map(|it| (it.point(), it.seed(), it.failures().count()));

        let decoder = match self.point.decoder[..] {
            [] => None,
            [decoder] => Some(decoder),
            _ => return Err(Error::usage("saved failures take one decoder at a time")),
        };
        // Every point is checked before anything is decoded.
        let (changes, mut chosen) = (self.point.changes(decoder)?, Vec::new());
        for (index, (saved, seed, kept)) in of_runs.chain(of_splitting).enumerate() {
            let is_named = self.record.is_none_or(|wanted| wanted == index + 1);
            if kept > 0 && is_named && self.point.selects(saved) {
                let point = changes.apply(saved)?;
                match &point.settings().function {
                    None => chosen.push((index, saved, seed, kept, point)),
                    Some(function) => warn(&format!(
                        "record {} is left out, because its decoder is the Python function {function}; \
                         give --decoder, or use Python",
                        index + 1
                    )),
                }
            }
        }
        if chosen.is_empty() {
            return Err(self.error("no matching record has a failure to decode"));
        }
        front::warnings(chosen.iter().map(|it| &it.4)).iter().for_each(|warning| warn(warning));

        for (index, saved, seed, kept, point) in chosen {
            let (unit, instances, which) = match plain.get(index) {
                Some(record) => {
                    let which = format!("{kept} of its {} failures", record.tally().failures());
                    ("trial", front::saved_trials(record).collect(), which)
                }
                None => {
                    let failures = front::saved_failures(&rare[index - plain.len()]);
                    let failures = failures.map_err(|cause| self.error(cause))?;
                    let which = format!("{kept} failures that `rare` saved");
                    ("failure", (1..).zip(failures).collect(), which)
                }
            };
            let origin = Some(format!("record {}: {saved}, seed {seed}: {which}", index + 1));
            take(Cases { point, record: Some((index + 1, seed)), origin, unit, instances })?;
        }
        Ok(())
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(input::name(&self.file), cause)
    }
}
