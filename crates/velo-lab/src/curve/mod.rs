//! Failure rates as a function of r, from result files or from tables.

mod class;
mod columns;
mod counts;
mod delimited;
mod estimates;
mod grouping;
mod json_lines;
mod number;
mod remarks;
mod sheet;
mod splitting;
mod table;

pub(crate) use class::Class;
pub(crate) use splitting::Splitting;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use crate::error::{Error, Result, bad_data, require};
use crate::point::Settings;
use crate::rare::RareRecord;
use crate::stats::Rate;
use crate::store::{Record, Results, read_text};

/// The rates of one decoder at several block sizes.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    label: String,
    points: Vec<(u32, Rate)>,
    estimates: Vec<(u32, Splitting)>,
    /// d and t, where they are known.
    weights: (Option<u32>, Option<u32>),
    class: Option<Class>,
    shares_keys: bool,
}

impl Curve {
    /// Sorts the points by r. Counts at the same r are added, so they must be of independent trials.
    pub fn new(
        label: impl Into<String>,
        points: impl IntoIterator<Item = (u32, Rate)>,
    ) -> Result<Self> {
        let mut by_r = BTreeMap::<u32, Rate>::new();
        for (r, rate) in points.into_iter().filter(|(_, rate)| rate.trials() > 0) {
            let sum = by_r.entry(r).or_default();
            let Some(trials) = sum.trials().checked_add(rate.trials()) else {
                bad_data!("the trials at r = {r} add up to more than 2^64");
            };
            *sum = Rate::of(sum.failures() + rate.failures(), trials);
        }
        let points = by_r.into_iter().collect();
        Ok(Self {
            label: label.into(),
            points,
            estimates: Vec::new(),
            weights: (None, None),
            class: None,
            shares_keys: false,
        })
    }

    /// What tells it from other curves. It is empty for a table that holds only numbers.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The counted rates, by increasing r.
    pub fn points(&self) -> &[(u32, Rate)] {
        &self.points
    }

    /// Each r that has counts or a rare-event estimate, in increasing order.
    pub fn block_sizes(&self) -> Vec<u32> {
        let counted = self.points.iter().map(|&(r, _)| r);
        Vec::from_iter(BTreeSet::from_iter(counted.chain(self.estimates.iter().map(|&(r, _)| r))))
    }

    /// The weight of each half of the key, unless the data do not give it.
    pub fn d(&self) -> Option<u32> {
        self.weights.0
    }

    /// The weight of the error, unless the data do not give it.
    pub fn t(&self) -> Option<u32> {
        self.weights.1
    }

    pub(crate) fn estimates(&self) -> &[(u32, Splitting)] {
        &self.estimates
    }

    /// What a user should know about the way that its trials were drawn.
    pub fn warnings(&self) -> Vec<String> {
        let shared =
            "trials that share a key are not independent, so the intervals may be too narrow";
        let class = "these are rates within a class, whose part of the DFR is density times rate";
        let causes = [(self.shares_keys, shared), (self.class.is_some(), class)];
        causes.into_iter().filter(|&(holds, _)| holds).map(|(_, cause)| cause.into()).collect()
    }

    pub(crate) fn class(&self) -> Option<Class> {
        self.class
    }

    /// The same curve with only some of its block sizes.
    #[must_use]
    pub fn only(mut self, keep: impl Fn(u32) -> bool) -> Self {
        self.points.retain(|&(r, _)| keep(r));
        self.estimates.retain(|&(r, _)| keep(r));
        self
    }
}

/// The curves of some files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Curves {
    /// Those of the tables, then those of the result files.
    pub curves: Vec<Curve>,
    /// The rare-event runs of the result files.
    pub rare: Vec<RareRecord>,
    /// The lines of a table that were left out or may have been misread, and any missing shards.
    pub warnings: Vec<String>,
}

impl Curves {
    /// Reads result files, and tables with the columns `r`, `failures` and `trials`. `-` is standard input.
    ///
    /// Result files are merged, and give one curve for each of the iteration limits, or else for
    /// the limit that they were run with. Each table gives curves of its own, and must have rows
    /// at each of the limits. Its rare-event estimates are on its curves, and [`Curve::join`] adds
    /// those of the result files.
    pub fn read(paths: &[impl AsRef<Path>], iterations: &[u32]) -> Result<Self> {
        let (mut all, mut results) = (Self::default(), Results::default());
        let mut seen = HashSet::new();
        let iterations: Vec<u32> =
            iterations.iter().copied().filter(|&limit| seen.insert(limit)).collect();
        require!(!iterations.contains(&0), "an iteration limit must be at least 1");
        let mut tables = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let text = read_text(path)?;
            let in_file = |error: Error| error.in_file(path);
            if Results::is_claimed_by(&text) {
                let file = Results::from_json(&text).map_err(in_file)?;
                file.records()
                    .iter()
                    .try_for_each(|record| results.add(record))
                    .map_err(in_file)?;
                file.rare_records()
                    .iter()
                    .try_for_each(|record| results.add_rare(record))
                    .map_err(in_file)?;
                continue;
            }
            let (curves, warnings) = table::parse(&text, &iterations).map_err(in_file)?;
            tables.extend(curves.into_iter().map(|curve| (path, curve)));
            all.warnings
                .extend(warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        }
        let tables = splitting::absorbed(tables);
        all.curves = if paths.len() > 1 {
            labelled_by_file(tables)
        } else {
            tables.into_iter().map(|(_, curve)| curve).collect()
        };
        all.warnings.extend(results.records().iter().filter_map(Record::gaps));
        let is_wanted = |record: &&RareRecord| {
            iterations.is_empty() || iterations.contains(&record.point().iterations())
        };
        all.rare = results.rare_records().iter().filter(is_wanted).cloned().collect();
        if iterations.is_empty() {
            all.curves.extend(results.curves(None)?);
        }
        for &limit in &iterations {
            let curves = results.curves(Some(limit))?;
            if curves.is_empty() && !results.records().is_empty() {
                bad_data!("no result was run with {limit} iterations or more");
            }
            all.curves.extend(curves);
        }
        if all.curves.is_empty() && all.rare.is_empty() {
            bad_data!("there are no trials to fit or plot");
        }
        Ok(all)
    }
}

impl Results {
    /// Groups the records that differ only in r and seed.
    ///
    /// With an iteration limit, the rates are those at that limit, of the records that reach it.
    pub fn curves(&self, iterations: Option<u32>) -> Result<Vec<Curve>> {
        // Runs of one seed with different limits decode the same instances, so they are never added.
        let family = |record: &Record| Settings { r: 0, ..record.point().settings().clone() };
        let limit_of = |record: &Record| iterations.unwrap_or(record.point().iterations());
        let mut places = HashMap::new();
        let mut groups: Vec<Vec<&Record>> = Vec::new();
        for record in self.records() {
            if record.tally().trials() > 0 && limit_of(record) <= record.point().iterations() {
                // Settings hold floats, which have no hash.
                let place = *places.entry(format!("{:?}", family(record))).or_insert(groups.len());
                groups.resize(groups.len().max(place + 1), Vec::new());
                groups[place].push(record);
            }
        }
        let label = |records: &[&Record]| records[0].point().curve_label(limit_of(records[0]));
        let shared = repeated(groups.iter().map(|records| label(records)));
        let curve = |records: &Vec<&Record>| {
            let (point, mut label) = (records[0].point(), label(records));
            if shared.contains(&label) {
                label += &format!(", from a run of {}", point.iterations());
            }
            let entry = |record: &&Record| {
                let rate = record.tally().rate_within(limit_of(record));
                let stopped = record.stopped_at_failures;
                (record.point().r(), if stopped { without_last_failure(rate) } else { rate })
            };
            let &Settings { keys, errors, d, t, errors_per_key, .. } = point.settings();
            Ok(Curve {
                weights: (Some(d), Some(t)),
                class: Class::new(keys, errors, d, t),
                shares_keys: errors_per_key > 1,
                ..Curve::new(label, records.iter().map(entry))?
            })
        };
        groups.iter().map(curve).collect()
    }
}

/// Adds the name of its file to each label that is empty or is also another's.
fn labelled_by_file(curves: Vec<(&Path, Curve)>) -> Vec<Curve> {
    let shared = repeated(curves.iter().map(|(_, curve)| curve.label.clone()));
    let relabel = |(path, mut curve): (&Path, Curve)| {
        let file = path.file_stem().unwrap_or_default().display();
        if curve.label.is_empty() {
            curve.label = file.to_string();
        } else if shared.contains(&curve.label) {
            curve.label += &format!(", {file}");
        }
        curve
    };
    curves.into_iter().map(relabel).collect()
}

fn repeated(labels: impl Iterator<Item = String>) -> HashSet<String> {
    let mut seen = HashSet::new();
    labels.filter(|label| !seen.insert(label.clone())).collect()
}

/// A run that stops at its N-th failure always ends on one. Without that trial, its rate has no bias.
fn without_last_failure(rate: Rate) -> Rate {
    let last = u64::from(rate.failures() > 1);
    Rate::of(rate.failures() - last, rate.trials() - last)
}
