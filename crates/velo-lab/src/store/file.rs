//! A result file on disk. At every moment it holds one whole checkpoint.

use std::path::Path;

use super::disk::Claim;
use super::{Record, Results, write_json};
use crate::error::{Result, bad_data};
use crate::rare::RareRecord;

/// A result file that only this process may write, until the value is dropped.
#[derive(Debug)]
pub struct ResultFile {
    claim: Claim,
    results: Results,
}

impl ResultFile {
    /// Opens a result file, or prepares a new one. Any other kind of file is refused and left alone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let claim = Claim::take(path.as_ref())?;
        let results = if claim.is_empty() { Results::default() } else { Results::read(path)? };
        Ok(Self { claim, results })
    }

    /// What the file holds.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Writes records in place of the earlier ones for their points and seeds, which they must extend.
    ///
    /// If that fails, or the file would grow over 256 MiB, it keeps its last checkpoint.
    pub fn save(&mut self, records: &[Record]) -> Result<()> {
        self.write(records, &[])
    }

    /// The same for a rare-event record.
    pub fn save_rare(&mut self, record: &RareRecord) -> Result<()> {
        self.write(&[], std::slice::from_ref(record))
    }

    /// The same for records of both kinds, in one step.
    pub fn save_all(&mut self, results: &Results) -> Result<()> {
        self.write(results.records(), results.rare_records())
    }

    fn write(&mut self, plain: &[Record], rare: &[RareRecord]) -> Result<()> {
        let path = self.claim.path().display();
        let plain_after = match self.results.plain.with(plain) {
            Ok(records) => records,
            Err(point) => bad_data!(
                "{path}: writing would lose trials that it holds of {point}; merge it in, or write elsewhere"
            ),
        };
        let rare_after = match self.results.rare.with(rare) {
            Ok(records) => records,
            Err(point) => bad_data!(
                "{path}: writing would lose the rare-event run that it holds of {point}; write elsewhere"
            ),
        };
        let has_key = plain_after.iter().any(|record| record.point().settings().key.is_some());
        self.claim.replace_as(has_key, |out| write_json(out, &plain_after, &rare_after))?;
        plain.iter().for_each(|record| self.results.plain.set(record.clone()));
        rare.iter().for_each(|record| self.results.rare.set(record.clone()));
        Ok(())
    }
}
