//! Keys and errors from a file, for `velo dfr decode`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result, bad_data};
use crate::instance::Instance;
use crate::point::Point;
use crate::store::{Results, read_text};

const EXPECTED: &str =
    "expected JSON objects with h0, h1 and error, or what `replay --json` prints";

/// A key and an error to decode, with the line on which they end.
pub struct Word {
    pub line: usize,
    pub instance: Instance,
}

#[derive(Deserialize)]
struct Plain {
    h0: Vec<u32>,
    h1: Vec<u32>,
    error: Vec<u32>,
    #[serde(default)]
    noise: Vec<u32>,
    #[serde(default)]
    coins: u64,
}

/// Reads every word of a file, and checks that each suits the point. `-` is standard input.
pub fn read_words(path: &Path, point: &Point) -> Result<Vec<Word>> {
    parse_words(&read_text(path)?, point).map_err(|error| error.in_file(path))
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

/// The same as [`read_words`] from text, in which an object may take several lines, or be in a list.
pub fn parse_words(text: &str, point: &Point) -> Result<Vec<Word>> {
    // Some thresholds depend on t.
    parse(text, point, Some(point.t()))
}

/// A word that names its point must have this `t`, if one is given.
fn parse(text: &str, point: &Point, t: Option<u32>) -> Result<Vec<Word>> {
    if Results::is_claimed_by(text) {
        bad_data!("a result file; pass it through `velo dfr replay --json` for its failures");
    }
    let is_remark =
        |line: &str| ["#", "//", "```"].iter().any(|sign| line.trim_start().starts_with(sign));
    let lines = text.lines().map(|line| if is_remark(line) { "" } else { line });
    let text = &Vec::from_iter(lines).join("\n");
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let (mut words, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some(value) = values.next() {
        let mut value = value.map_err(|error| Error::Data(format!("{error}; {EXPECTED}")))?;
        make_whole(&mut value);
        line += text[counted..values.byte_offset()].matches('\n').count();
        counted = values.byte_offset();
        for object in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            let instance = instance_of(object, point, t)
                .map_err(|cause| Error::Data(format!("line {line}: {cause}")))?;
            words.push(Word { line, instance });
        }
    }
    if words.is_empty() {
        bad_data!("nothing to decode; {EXPECTED}");
    }
    Ok(words)
}

/// NumPy and spreadsheets write the position 212 as 212.0.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) =
                value.as_f64().filter(|&number| f64::from(number as u32) == number)
            {
                *value = (number as u32).into();
            }
        }
    }
}

fn instance_of(
    object: &Value,
    point: &Point,
    t: Option<u32>,
) -> std::result::Result<Instance, String> {
    if !object.is_object() {
        return Err(EXPECTED.into());
    }
    let instance =
        match object.get("instance") {
            Some(instance) => Instance::deserialize(instance),
            None => Plain::deserialize(object).map(|Plain { h0, h1, error, noise, coins }| {
                Instance { key: [h0, h1], error, noise, coins }
            }),
        };
    let instance = instance.map_err(|error| format!("{error}; {EXPECTED}"))?;
    // Under another r the same positions would silently be another word.
    let own_r = object["point"].get("r").or(object.get("r"));
    let same_t = t.map(|t| ("t", object["point"].get("t"), t));
    for (name, own, ours) in [("r", own_r, point.r())].into_iter().chain(same_t) {
        match own.map(Value::as_u64) {
            Some(None) => return Err(format!("the word's {name} is not a whole number")),
            Some(Some(own)) if own != u64::from(ours) => {
                return Err(format!(
                    "the word has {name} = {own}, not {ours}; pass --{name} {own}"
                ));
            }
            _ => {}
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
