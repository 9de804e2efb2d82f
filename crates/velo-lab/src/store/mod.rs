//! Results, and the files that keep them.

mod disk;
mod file;
mod record;
mod sharding;
mod shelf;
mod trial_set;

pub use disk::Claim;
pub(crate) use disk::{read_text, read_text_within};
pub use file::ResultFile;
pub use record::Record;
pub(crate) use sharding::Sharding;
pub(crate) use trial_set::TrialSet;

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, bad_data};
use crate::point::Point;
use crate::rare::RareRecord;
use shelf::{Shelf, Shelved};

const FORMAT: &str = "velo-dfr";
/// Covers the layout and the trial streams. Every later release must read every earlier version.
/// Version 2 adds rare-event records, and version 3 says how a run was sharded or stopped. Version 4
/// adds a point's schedule, and version 5 the scouts and bands of a rare-event run. Version 6 adds
/// a point's look-up, function and key, and the decoders bf-max, pickyfix and min-sum. A file is
/// written in the lowest version that can hold it.
const VERSION: u32 = 6;

/// The records of any number of points, as a result file holds them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    plain: Shelf<Record>,
    rare: Shelf<RareRecord>,
}

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Body {
    records: Vec<Record>,
    #[serde(default)]
    rare: Vec<RareRecord>,
}

impl Results {
    /// Reads a result file of up to 256 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&read_text(path)?).map_err(|error| error.in_file(path))
    }

    /// Parses the text of a result file.
    pub fn from_json(text: &str) -> Result<Self> {
        let damaged = |error| Error::Data(format!("damaged result file: {error}"));
        match serde_json::from_str::<Header>(text) {
            Ok(Header { format, version: 1..=VERSION }) if format == FORMAT => {}
            Ok(Header { format, version }) if format == FORMAT => {
                bad_data!(
                    "result file of version {version}; this release reads versions 1 to {VERSION}, so update Velo"
                )
            }
            Err(error) if Self::is_claimed_by(text) => return Err(damaged(error)),
            _ => bad_data!("not a result file; expected one written by `velo dfr run --out`"),
        }
        let Body { records, rare } = serde_json::from_str(text).map_err(damaged)?;
        let mut results = Self::default();
        records.into_iter().try_for_each(|record| results.take(record, Record::merge))?;
        rare.into_iter().try_for_each(|record| results.take_rare(record))?;
        Ok(results)
    }

    /// Whether the text sets out to be a result file, whole or not.
    pub(crate) fn is_claimed_by(text: &str) -> bool {
        text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""))
    }

    /// The text of a result file: JSON, with one record on each line.
    pub fn to_json(&self) -> String {
        let (plain, rare) = (Vec::from_iter(self.records()), Vec::from_iter(self.rare_records()));
        let mut text = Vec::new();
        write_json(&mut text, &plain, &rare).expect("a record is plain data");
        String::from_utf8(text).expect("JSON is UTF-8")
    }

    /// One record for each pair of point and seed, in the order of their first appearance.
    pub fn records(&self) -> &[Record] {
        self.plain.records()
    }

    /// The record of a point and seed, which is empty if there is none yet.
    pub fn record(&self, point: &Point, seed: u64) -> Record {
        self.plain.get((point, seed)).cloned().unwrap_or_else(|| Record::new(point, seed))
    }

    /// Adds a record's trials. If any is counted already, nothing changes.
    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.take(record.clone(), Record::merge)
    }

    /// One rare-event record for each pair of point and seed, in the order of their first appearance.
    pub fn rare_records(&self) -> &[RareRecord] {
        self.rare.records()
    }

    /// The rare-event record of a point and seed, which is empty if there is none yet.
    pub fn rare_record(&self, point: &Point, seed: u64) -> RareRecord {
        self.rare.get((point, seed)).cloned().unwrap_or_else(|| RareRecord::new(point, seed))
    }

    /// Adds a rare-event record. A second one for the same point and seed must be another shard of that run.
    pub fn add_rare(&mut self, record: &RareRecord) -> Result<()> {
        self.take_rare(record.clone())
    }

    /// Adds all of another file, with `merge` for two plain records of one point and seed.
    pub(crate) fn absorb(
        &mut self,
        other: Self,
        mut merge: impl FnMut(&mut Record, &Record) -> Result<()>,
    ) -> Result<()> {
        other.plain.into_records().into_iter().try_for_each(|one| self.take(one, &mut merge))?;
        other.rare.into_records().into_iter().try_for_each(|record| self.take_rare(record))
    }

    fn take(
        &mut self,
        record: Record,
        merge: impl FnOnce(&mut Record, &Record) -> Result<()>,
    ) -> Result<()> {
        match self.plain.get_mut(record.subject()) {
            Some(sum) => merge(sum, &record)?,
            None => self.plain.set(record),
        }
        Ok(())
    }

    fn take_rare(&mut self, record: RareRecord) -> Result<()> {
        match self.rare.get_mut(record.subject()) {
            Some(sum) => sum.join(record)?,
            None => self.rare.set(record),
        }
        Ok(())
    }
}

fn write_json(out: &mut dyn Write, plain: &[&Record], rare: &[&RareRecord]) -> io::Result<()> {
    let least = rare.iter().map(|record| record.version()).fold(1, u32::max);
    let version = plain.iter().map(|record| record.version()).fold(least, u32::max);
    let points = plain.iter().map(|it| it.point()).chain(rare.iter().map(|it| it.point()));
    let version = points.map(Point::version).fold(version, u32::max);
    let software = concat!("velo-lab ", env!("CARGO_PKG_VERSION"));
    write!(out, r#"{{"format":"{FORMAT}","version":{version},"software":"{software}""#)?;
    write_list(out, "records", plain)?;
    if !rare.is_empty() {
        write_list(out, "rare", rare)?;
    }
    writeln!(out, "}}")
}

fn write_list(out: &mut dyn Write, name: &str, records: &[impl Serialize]) -> io::Result<()> {
    write!(out, ",\"{name}\":[")?;
    for (index, record) in records.iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, record)?;
    }
    write!(out, "\n]")
}
