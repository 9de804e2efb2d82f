//! Keys and errors from a file, for `velo dfr decode`.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::objects::{self, Positions, Whole};
use crate::error::{Error, Result, bad_data};
use crate::instance::Instance;
use crate::point::Point;
use crate::store::{Results, read_text};

const EXPECTED: &str =
    "expected JSON objects with h0, h1 and error, or what `replay --json` prints";

const MAX_KEY_BYTES: usize = 1 << 20;

/// A key and an error to decode, with the line on which they end.
pub struct Word {
    pub line: usize,
    pub instance: Instance,
}

/// A file of things to decode.
pub enum Source {
    Results(Results),
    /// For [`parse_words`], once the point is known.
    Words(String),
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        if !Results::is_claimed_by(&text) {
            return Ok(Self::Words(text));
        }
        Results::from_json(&text).map(Self::Results).map_err(|error| error.in_file(path))
    }
}

/// A plain word, or one that `replay --json` printed. Other fields are skipped without being kept.
#[derive(Deserialize)]
struct Object {
    h0: Option<Positions>,
    h1: Option<Positions>,
    error: Option<Positions>,
    #[serde(default)]
    noise: Positions,
    #[serde(default)]
    coins: Whole,
    r: Option<Whole>,
    instance: Option<Replayed>,
    point: Option<Sizes>,
}

#[derive(Deserialize)]
struct Replayed {
    key: [Positions; 2],
    error: Positions,
    noise: Positions,
    coins: Whole,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Sizes {
    r: Option<Whole>,
    t: Option<Whole>,
}

impl Object {
    /// The r and t that it names.
    fn sizes(&self) -> [Option<u64>; 2] {
        let Sizes { r, t } = self.point.unwrap_or_default();
        [r.or(self.r), t].map(|size| size.map(|Whole(size)| size))
    }

    /// The name of a field that it lacks, otherwise.
    fn into_instance(self) -> std::result::Result<Instance, &'static str> {
        let Replayed { key, error, noise, coins } = match self.instance {
            Some(replayed) => replayed,
            None => Replayed {
                key: [self.h0.ok_or("h0")?, self.h1.ok_or("h1")?],
                error: self.error.ok_or("error")?,
                noise: self.noise,
                coins: self.coins,
            },
        };
        Ok(Instance { key: key.map(|half| half.0), error: error.0, noise: noise.0, coins: coins.0 })
    }
}

/// A key as the ones of its halves, with the r and t that its file names.
#[derive(Clone, Deserialize, Serialize)]
pub struct KeyPositions {
    pub halves: [Vec<u32>; 2],
    pub r: Option<u32>,
    pub t: Option<u32>,
}

/// The key of a file of words, which need no errors. `None` if the file is of another kind.
pub fn parse_key(bytes: &[u8]) -> Result<Option<KeyPositions>> {
    let (text, _, is_binary) = encoding_rs::UTF_8.decode(bytes);
    let is_other = is_binary || text.contains('\0') || text.contains("-----BEGIN");
    // The reader of secret keys refuses a file that is too long.
    if is_other || !text.contains('{') || bytes.len() > MAX_KEY_BYTES {
        return Ok(None);
    } else if Results::is_claimed_by(&text) {
        bad_data!("a result file; `velo dfr replay --json` prints the key of a failure");
    }
    let (expected, mut found) = ("expected a JSON object with the lists h0 and h1", None);
    let take = |mut object: Object, _| {
        let [r, t] = object.sizes().map(|it| it.map(|size| size.try_into().unwrap_or(u32::MAX)));
        object.error.get_or_insert_default();
        let instance = object.into_instance();
        let halves = instance.map_err(|name| format!("missing field `{name}`; {expected}"))?.key;
        let first = found.get_or_insert_with(|| KeyPositions { halves: halves.clone(), r, t });
        if (&first.halves, first.r) == (&halves, r) {
            return Ok(());
        }
        Err("a second key; expected one".into())
    };
    objects::for_each(&text, expected, take).map_err(Error::Data)?;
    Ok(found)
}

/// The failures that `rare` saved in a result file, or else the words of a file.
pub fn read_failures(path: &Path, point: &Point) -> Result<Vec<Instance>> {
    let text = read_text(path)?;
    let failures = || {
        if !Results::is_claimed_by(&text) {
            // A tuner learns from the failures of heavier errors too.
            return Ok(parse(&text, point, None)?.into_iter().map(|word| word.instance).collect());
        }
        let (results, r, d) = (Results::from_json(&text)?, point.r(), point.d());
        let suits = |other: &Point| (other.r(), other.d(), other.settings().noise) == (r, d, 0);
        let records = results.rare_records().iter().filter(|record| suits(record.point()));
        let saved = Vec::from_iter(records.flat_map(|record| record.failures().cloned()));
        if saved.is_empty() {
            bad_data!("no failure that `rare` saved has r = {r}, d = {d} and no noise");
        }
        saved.iter().try_for_each(|word| word.check(point.code()))?;
        Ok(saved)
    };
    failures().map_err(|error| error.in_file(path))
}

/// Every word of a text, each checked to suit the point. An object may take several lines, or be in a list.
pub fn parse_words(text: &str, point: &Point) -> Result<Vec<Word>> {
    // Some thresholds depend on t.
    parse(text, point, Some(point.t()))
}

/// A word that names its point must have this `t`, if one is given.
fn parse(text: &str, point: &Point, t: Option<u32>) -> Result<Vec<Word>> {
    let mut words = Vec::new();
    let take = |object, line| {
        words.push(Word { line, instance: instance_of(object, point, t)? });
        Ok(())
    };
    objects::for_each(text, EXPECTED, take).map_err(Error::Data)?;
    if words.is_empty() {
        bad_data!("nothing to decode; {EXPECTED}");
    }
    Ok(words)
}

fn instance_of(
    object: Object,
    point: &Point,
    t: Option<u32>,
) -> std::result::Result<Instance, String> {
    let [own_r, own_t] = object.sizes();
    let instance =
        object.into_instance().map_err(|name| format!("missing field `{name}`; {EXPECTED}"))?;
    // Under another r the same positions would silently be another word.
    for (name, own, ours) in [("r", own_r, Some(point.r())), ("t", own_t, t)] {
        if let Some((own, ours)) = own.zip(ours).filter(|&(own, ours)| own != u64::from(ours)) {
            return Err(format!("the word has {name} = {own}, not {ours}; pass --{name} {own}"));
        }
    }
    let advice = "--level, --r and --d give the code";
    instance.check(point.code()).map_err(|error| format!("{error}; {advice}"))?;
    let noise = instance.noise.len();
    if noise != point.settings().noise as usize {
        return Err(format!("the word has noise of weight {noise}; pass --noise {noise}"));
    }
    Ok(instance)
}
