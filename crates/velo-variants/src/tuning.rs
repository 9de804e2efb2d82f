//! A user's choice of block size, decoder and iterations.

use std::fmt;
use std::sync::Arc;

use velo_kem::kernels::bike::{FixedLine, Scheduled};
use velo_ring::published;
use velo_ring::schedule::{RECALL_LEVELS, recall};

use crate::decoder::{self, Code, PlannedDecoder};
use crate::{Decoder, DecoderSchedule, Error};

/// The most iterations of a decoder.
const MAX_ITERATIONS: u32 = 100;

/// Changes to a scheme, as Drucker, Gueron and Kostic recommend them. What is not set stays.
///
/// Both sides must agree on r. The decoder matters only to the side that decapsulates. Any change
/// moves the failure rate, which is then yours to measure.
///
/// A scheme's default decoder is made for its own r and number of iterations. So a change to either
/// that names no decoder brings in the decoder of the scheme's specification.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    r: Option<usize>,
    decoder: Option<Choice>,
    iterations: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Choice {
    Named(Decoder),
    Schedule(DecoderSchedule),
}

impl Tuning {
    /// No change.
    pub fn new() -> Self {
        Self::default()
    }

    /// The block size: a prime up to 2^16 with 2 as a primitive root.
    pub fn r(self, r: usize) -> Self {
        Self { r: Some(r), ..self }
    }

    /// The decoder. Unless they are set too, Backflip+ then runs 9 iterations, BIKE-flip 7,
    /// Recall all of its passes, and the others as many as the scheme's own BGF.
    pub fn decoder(self, decoder: Decoder) -> Self {
        Self { decoder: Some(Choice::Named(decoder)), ..self }
    }

    /// The decoder that a schedule describes, in place of a named one. It must have been made for
    /// the scheme's r and d. An iteration is a pass, and if more are set than it lists, the last repeats.
    pub fn schedule(self, schedule: DecoderSchedule) -> Self {
        Self { decoder: Some(Choice::Schedule(schedule)), ..self }
    }

    /// The number of iterations, from 1 to 100.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations: Some(iterations), ..self }
    }
}

/// A code and its decoder.
#[derive(Clone)]
pub(crate) struct Tuned {
    pub code: Code,
    pub plan: PlannedDecoder,
    pub decoder_name: &'static str,
    tuning: Tuning,
    own: Own,
}

/// What a scheme has before any change.
#[derive(Clone, Copy)]
struct Own {
    r: usize,
    default: Decoder,
    specified: Decoder,
    /// The threshold and the iterations of its BGF.
    line: FixedLine,
    iterations: u32,
}

impl Tuned {
    pub fn standard(code: Code, line: FixedLine, iterations: u32) -> Self {
        let plan = decoder::plan(Decoder::Bgf, iterations, code, line);
        let own =
            Own { r: code.r, default: Decoder::Bgf, specified: Decoder::Bgf, line, iterations };
        Self { code, plan, decoder_name: Decoder::Bgf.name(), tuning: Tuning::new(), own }
    }

    /// The scheme with this default decoder, and this one in its specification.
    pub fn with_own(self, default: Decoder, specified: Decoder) -> Self {
        let changed = Self { own: Own { default, specified, ..self.own }, ..self };
        changed.with(Tuning::new()).expect("a level has its own decoder")
    }

    pub fn with(&self, changes: Tuning) -> Result<Self, Error> {
        let tuning = Tuning {
            r: changes.r.or(self.tuning.r),
            decoder: changes.decoder.or(self.tuning.decoder),
            iterations: changes.iterations.or(self.tuning.iterations),
        };
        let code = Code { r: tuning.r.unwrap_or(self.code.r), ..self.code };
        let Code { r, d, t, .. } = code;
        // Below this the syndrome is as good as random, and the thresholds have no meaning.
        let least = d * t * 3 / 4;
        if r < least {
            return Err(Error::Parameters(format!(
                "r = {r} is too small to decode {t} errors, expected at least {least}"
            )));
        }
        velo_ring::check_block_size(r).map_err(|error| Error::Parameters(error.to_string()))?;

        let own = self.own;
        let is_as_made = r == own.r && tuning.iterations.is_none();
        let usual = if is_as_made { own.default } else { own.specified };
        let decoder = tuning.decoder.unwrap_or(Choice::Named(usual));
        let decoder_name = match decoder {
            Choice::Named(decoder) => decoder.name(),
            Choice::Schedule(_) => "schedule",
        };
        let decoder = match decoder {
            Choice::Named(Decoder::Recall) => Choice::Schedule(recall_for(code)?),
            other => other,
        };
        let iterations = tuning.iterations.unwrap_or(match decoder {
            Choice::Named(Decoder::BackflipPlus) => published::BACKFLIP_PLUS_ITERATIONS,
            Choice::Named(Decoder::BikeFlip) => published::BIKE_FLIP_ITERATIONS,
            Choice::Schedule(schedule) => schedule.passes(),
            _ => own.iterations,
        });
        if !(1..=MAX_ITERATIONS).contains(&iterations) {
            return Err(Error::Parameters(format!(
                "{iterations} iterations is out of range, expected 1 to {MAX_ITERATIONS}"
            )));
        }
        let plan = match decoder {
            Choice::Named(decoder) => decoder::plan(decoder, iterations, code, own.line),
            Choice::Schedule(schedule) => scheduled(schedule, iterations, code)?,
        };
        Ok(Self { code, plan, decoder_name, tuning, own })
    }
}

fn recall_for(Code { r, d, .. }: Code) -> Result<DecoderSchedule, Error> {
    recall(d as u32).filter(|schedule| schedule.r() as usize == r).ok_or_else(|| {
        Error::Parameters(format!(
            "recall exists only for the standard r of {RECALL_LEVELS}; \
             `velo dfr tune` makes a schedule for r = {r} and d = {d}"
        ))
    })
}

fn scheduled(schedule: DecoderSchedule, passes: u32, code: Code) -> Result<PlannedDecoder, Error> {
    let (r, d) = (schedule.r() as usize, schedule.d() as usize);
    if (r, d) != (code.r, code.d) {
        return Err(Error::Parameters(format!(
            "the schedule is for r = {r} and d = {d}, but the scheme has r = {} and d = {}",
            code.r, code.d
        )));
    }
    Ok(Arc::new(Scheduled { schedule, passes }))
}

impl fmt::Debug for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, {:?}", self.code, self.tuning)
    }
}
