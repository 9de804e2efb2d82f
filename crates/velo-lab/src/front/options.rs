//! A user's options, turned into points and budgets.

use std::collections::HashSet;
use std::time::Duration;

use serde::Deserialize;
use velo_ring::DecoderSchedule;
use velo_ring::schedule::recall;

use super::KeyPositions;
use crate::classes::{ErrorClass, KeyClass};
use crate::decoder::Decoder;
use crate::error::{Result, require};
use crate::point::{Point, Settings};
use crate::rare::{Rare, Strata};
use crate::run::{MAX_THREADS, Run};
use crate::store::Record;
use crate::threshold::Threshold;

/// Everything but r that describes a point. `None` is the published value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointOptions {
    pub level: u8,
    pub bike3: bool,
    pub d: Option<u32>,
    pub t: Option<u32>,
    pub decoder: Decoder,
    pub iterations: Option<u32>,
    pub threshold: Threshold,
    pub gray_margin: Option<u32>,
    pub masked_threshold: Option<u32>,
    pub ttl: Option<(f64, f64)>,
    pub lookup: bool,
    pub noise: Option<u32>,
    pub keys: KeyClass,
    pub errors: ErrorClass,
    pub errors_per_key: u64,
    /// It gives r its default, in place of the level.
    #[serde(default, with = "crate::schedules")]
    pub schedule: Option<DecoderSchedule>,
    #[serde(default)]
    pub function: Option<String>,
    /// It gives d its default, and r and t if it has them.
    #[serde(default)]
    pub key: Option<KeyPositions>,
}

impl PointOptions {
    /// The point at each block size, or at the level's if there is none, followed by its strata.
    /// No point comes twice.
    pub fn points(&self, block_sizes: &[u32], strata: &[Strata]) -> Result<Vec<Point>> {
        let (settings, mut points) = (self.settings()?, Vec::new());
        for r in block_sizes.iter().copied().chain(block_sizes.is_empty().then_some(settings.r)) {
            let own = self.r_of_key().unwrap_or(r);
            require!(r == own, "the key has r = {own}, not {r}");
            let point = Settings { r, ..settings.clone() }.point()?;
            points.push(point.clone());
            for classes in strata {
                points.append(&mut classes.points(&point)?);
            }
        }
        let mut seen = HashSet::new();
        points.retain(|point| seen.insert(point.identity()));
        Ok(points)
    }

    fn r_of_key(&self) -> Option<u32> {
        self.key.as_ref()?.r
    }

    fn settings(&self) -> Result<Settings> {
        require!(
            self.decoder != Decoder::Recall
                || self.schedule.is_none_or(|it| recall(it.d()) == Some(it)),
            "the decoder recall has a schedule of its own; give one or the other"
        );
        let preset = if self.bike3 { Settings::bike3 } else { Settings::level };
        let preset = preset(self.level, self.decoder)?;
        let key = self.key.as_ref();
        let t = self.t.or(key.and_then(|key| key.t)).unwrap_or(preset.t);
        let weight = key.map(|key| key.halves[0].len() as u32);
        Ok(Settings {
            r: self.r_of_key().or(self.schedule.map(|schedule| schedule.r())).unwrap_or(preset.r),
            d: self.d.or(weight).unwrap_or(preset.d),
            function: self.function.clone(),
            key: key.map(|key| key.halves.clone().into()),
            schedule: self.schedule,
            t,
            noise: self.noise.unwrap_or(if self.bike3 { t / 2 } else { 0 }),
            iterations: self.iterations,
            threshold: self.threshold.clone(),
            gray_margin: self.gray_margin,
            masked_threshold: self.masked_threshold,
            ttl: self.ttl,
            lookup: self.lookup,
            keys: self.keys,
            errors: self.errors,
            errors_per_key: self.errors_per_key,
            ..preset
        })
    }
}

/// The warnings of all the points, each once.
pub fn warnings<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<String> {
    distinct(points.into_iter().flat_map(Point::warnings))
}

pub(super) fn distinct(messages: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    messages.filter(|message| seen.insert(message.clone())).collect()
}

/// Which trials a plain run takes, and when it stops.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunOptions {
    pub trials: Option<u64>,
    pub failures: Option<u64>,
    pub seconds: Option<f64>,
    pub seed: u64,
    pub threads: Option<usize>,
    pub shard: Option<(u64, u64)>,
}

impl RunOptions {
    pub fn run(&self) -> Result<Run> {
        let (index, count) = self.shard.unwrap_or((0, 1));
        let run = Run::new(self.trials.unwrap_or(u64::MAX))
            .shard(index, count)?
            .seed(self.seed)
            .until_failures(self.failures.unwrap_or(u64::MAX))
            .until_time(self.seconds.map_or(Duration::MAX, duration));
        Ok(self.threads.into_iter().fold(run, Run::threads))
    }

    /// What to tell the user about the record that the run gave.
    pub fn warnings(&self, record: &Record) -> Vec<String> {
        let mut warnings = record.warnings();
        if self.trials.is_some_and(|trials| record.tally().trials() > trials) {
            let surplus = "the result file holds more trials than were asked for, and all of them are reported";
            warnings.push(surplus.into());
        }
        warnings
    }
}

/// The budget of a rare-event run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RareOptions {
    pub seconds: Option<f64>,
    pub decodes: Option<u64>,
    pub precision: Option<f64>,
    pub confidence: f64,
    pub seed: u64,
    pub replicas: Option<u32>,
    pub shard: Option<(u64, u64)>,
    pub threads: Option<usize>,
}

impl RareOptions {
    /// The budget on this machine.
    pub fn local(&self) -> Rare {
        self.on(self.threads.unwrap_or(Rare::new().threads))
    }

    /// The budget on so many threads.
    pub fn on(&self, threads: usize) -> Rare {
        let mut rare = Rare::new().seed(self.seed).threads(threads);
        rare = self.seconds.map(duration).into_iter().fold(rare, Rare::until_time);
        rare = self.decodes.into_iter().fold(rare, Rare::until_decodes);
        if let Some(bits) = self.precision {
            rare = rare.until_precision(bits, self.confidence);
        }
        if let Some((index, count)) = self.shard {
            rare = rare.shard(index, count);
        }
        // Without a time, the result must not depend on the machine.
        let busy = self.seconds.map(|_| threads.clamp(16, MAX_THREADS) as u32);
        self.replicas.or(busy).into_iter().fold(rare, Rare::replicas)
    }
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}
