//! The failures that a result file keeps, and decoding them in another way.

use serde::Deserialize;
use velo_cpu::Backend;
use velo_ring::DecoderSchedule;

use crate::decoder::Decoder;
use crate::error::{Result, bad_data};
use crate::instance::Instance;
use crate::point::{Point, Settings};
use crate::rare::RareRecord;
use crate::simulator::Simulator;
use crate::store::Record;
use crate::tally::KEPT_FAILURES;
use crate::threshold::Threshold;

/// The failing trials that a run remembers, each with its number.
pub fn saved_trials(record: &Record) -> impl Iterator<Item = (u64, Instance)> {
    let mut simulator = Simulator::new(record.point(), Backend::selected());
    let trials = record.tally().first_failures().iter().take(KEPT_FAILURES);
    trials.map(move |&trial| (trial, simulator.instance(record.seed(), trial)))
}

/// The failures that a rare-event run saved. A file may have been edited, so they are checked.
pub fn saved_failures(record: &RareRecord) -> Result<Vec<Instance>> {
    let point = record.point();
    let checked = |one: &Instance| {
        one.check(point.code())?;
        let weights = [one.error.len(), one.noise.len()];
        if weights != [point.t(), point.settings().noise].map(|weight| weight as usize) {
            bad_data!("a saved failure of {point} has another weight, so the file was altered");
        }
        Ok(one.clone())
    };
    record.failures().map(checked).collect()
}

/// What a user changes of a saved point's decoder. `None` changes nothing.
#[derive(Default, Deserialize)]
pub struct DecoderChanges {
    pub decoder: Option<Decoder>,
    #[serde(default, with = "crate::schedules")]
    pub schedule: Option<DecoderSchedule>,
    pub function: Option<String>,
    pub iterations: Option<u32>,
    pub threshold: Option<Threshold>,
    pub gray_margin: Option<u32>,
    pub masked_threshold: Option<u32>,
    pub ttl: Option<(f64, f64)>,
    pub lookup: Option<bool>,
}

impl DecoderChanges {
    /// The saved decoder keeps its saved settings, and another starts from its own defaults.
    pub fn apply(&self, saved: &Point) -> Result<Point> {
        let saved = saved.settings().clone();
        let decoder = self.decoder.or(self.schedule.map(|_| Decoder::Schedule));
        let base = match decoder.filter(|&it| it != saved.decoder || self.schedule.is_some()) {
            None => saved,
            Some(decoder) => {
                let Settings { r, d, t, noise, keys, errors, errors_per_key, key, .. } = saved;
                let fresh = Settings::new(r, d, t, decoder);
                Settings { noise, keys, errors, errors_per_key, key, ..fresh }
            }
        };
        Settings {
            schedule: self.schedule.or(base.schedule),
            function: self.function.clone().or(base.function.clone()),
            iterations: self.iterations.or(base.iterations),
            threshold: self.threshold.clone().unwrap_or(base.threshold.clone()),
            gray_margin: self.gray_margin.or(base.gray_margin),
            masked_threshold: self.masked_threshold.or(base.masked_threshold),
            ttl: self.ttl.or(base.ttl),
            lookup: self.lookup.unwrap_or(base.lookup),
            ..base
        }
        .point()
    }
}
