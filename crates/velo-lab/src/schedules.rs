//! Decoder schedules in files, in points and in labels.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serializer};
use velo_ring::DecoderSchedule;
use velo_ring::counters::SCORE_BITS;
use velo_ring::schedule::{MAX_BYTES, SLOPE_BITS};

use crate::error::{Error, Result};
use crate::store::read_text_within;
use crate::threshold::Threshold;

/// Reads a schedule file. `-` is standard input.
pub fn read_schedule(path: &Path) -> Result<DecoderSchedule> {
    let parsed = read_text_within(path, MAX_BYTES as u64, "a schedule")?.parse::<DecoderSchedule>();
    parsed.map_err(|error| Error::Data(error.to_string()).in_file(path))
}

/// The counter at which the first pass flips, which no score has a say in yet.
pub(crate) fn first_threshold(schedule: &DecoderSchedule) -> Threshold {
    let pass = schedule.pass(0);
    // The 7 rounds up, and the rest is what the pass recalls of the least score.
    let raised = |eighths: i16| {
        f64::from(i32::from(eighths) + 7 + (i32::from(pass.memory) << SCORE_BITS)) / 8.0
    };
    Threshold::Affine {
        slope: f64::from(pass.slope) / f64::from(8 << SLOPE_BITS),
        intercept: raised(pass.intercept),
        minimum: Some(raised(pass.minimum) as u32),
    }
}

/// Eight hex digits that tell schedules apart in a label: FNV-1a of the text on one line.
pub(crate) fn fingerprint(schedule: &DecoderSchedule) -> String {
    fingerprint_of(&format!("{schedule:#}"))
}

pub(crate) fn fingerprint_of(text: &str) -> String {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("{:08x}", text.bytes().fold(0x811c_9dc5, mix))
}

/// JSON holds a schedule as its text on one line, which is also a valid file.
pub(crate) fn serialize<S: Serializer>(
    schedule: &Option<DecoderSchedule>,
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    match schedule {
        Some(schedule) => out.serialize_some(&format!("{schedule:#}")),
        None => out.serialize_none(),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    input: D,
) -> std::result::Result<Option<DecoderSchedule>, D::Error> {
    let text = Option::<String>::deserialize(input)?;
    text.map(|text| text.parse()).transpose().map_err(serde::de::Error::custom)
}
