//! Constant-time decoders to choose from. Each equals the lab's of that name, failures included.
//! For BIKE-flip, that is the lab's with no minimum under its line.

mod backflip;
mod planning;
#[cfg(test)]
mod schedule_tests;
mod shades;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use velo_cpu::ct::Mask;
use velo_kem::kernels::bike::{Decode, DecoderState, FixedLine, Scheduled, element_blocks};
use velo_ring::published;

use crate::Error;
use shades::{Shades, Step};

/// A constant-time decoder. It never stops early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decoder {
    /// Black: two steps an iteration.
    B,
    /// Black-Gray: three steps an iteration.
    Bg,
    /// One iteration of Black-Gray, then Black.
    Bgb,
    /// Black-Gray-Flip: one iteration of Black-Gray, then single steps.
    Bgf,
    /// Backflip for a fixed number of iterations.
    BackflipPlus,
    /// The decoder of specification v5.2.
    BikeFlip,
    /// Recall, which remembers its counters. It exists only at a level's own r.
    Recall,
}

impl Decoder {
    /// Every decoder that runs at any level and r, which [`Self::Recall`] does not.
    pub const ALL: &[Self] =
        &[Self::B, Self::Bg, Self::Bgb, Self::Bgf, Self::BackflipPlus, Self::BikeFlip];

    /// Its name in the lab and on the command line, such as `bike-flip`.
    pub fn name(self) -> &'static str {
        match self {
            Self::B => "b",
            Self::Bg => "bg",
            Self::Bgb => "bgb",
            Self::Bgf => "bgf",
            Self::BackflipPlus => "backflip-plus",
            Self::BikeFlip => "bike-flip",
            Self::Recall => "recall",
        }
    }
}

impl fmt::Display for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<velo_kem::KeyDecoder> for Decoder {
    fn from(decoder: velo_kem::KeyDecoder) -> Self {
        decoder.name().parse().expect("this crate has every decoder of velo-kem")
    }
}

impl FromStr for Decoder {
    type Err = Error;

    /// Letter case, hyphens and underscores do not matter, and `backflip+` is understood.
    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = |name: &str| name.replace(['-', '_'], "").replace('+', "plus").to_lowercase();
        let known = || Self::ALL.iter().copied().chain([Self::Recall]);
        known().find(|known| plain(known.name()) == plain(name)).ok_or_else(|| {
            let names: Vec<_> = known().map(Self::name).collect();
            Error::Parameters(format!("no such decoder, expected one of {}", names.join(", ")))
        })
    }
}

/// The sizes that a decoder's constants depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub r: usize,
    pub d: usize,
    pub t: usize,
    /// The weight that BIKE-3 leaves in the syndrome.
    pub noise: usize,
}

impl From<Code> for (usize, usize, usize) {
    fn from(Code { r, d, t, .. }: Code) -> Self {
        (r, d, t)
    }
}

/// A decoder with its constants worked out.
pub(crate) type PlannedDecoder = Arc<dyn Decode + Send>;

/// The scratch of a [`DecoderState`] for any plan.
pub(crate) fn blocks(r: usize, d: usize) -> usize {
    let more_sets = (backflip::MAX_TTL - 1) * 2 * element_blocks(r);
    (DecoderState::blocks(r, d) + more_sets).max(Scheduled::blocks(r, d))
}

/// `line` is the threshold of B, BG, BGB and BGF.
pub(crate) fn plan(
    decoder: Decoder,
    iterations: u32,
    code: Code,
    line: FixedLine,
) -> PlannedDecoder {
    let limit = Limit { iterations, noise: code.noise as u64, stops_early: false };
    let shades = |first, later| Arc::new(Shades { first, later, line, limit });
    match decoder {
        Decoder::B => shades(Step::II, Step::II),
        Decoder::Bg => shades(Step::III, Step::III),
        Decoder::Bgb => shades(Step::III, Step::II),
        Decoder::Bgf => shades(Step::III, Step::I),
        Decoder::BackflipPlus => Arc::new(planning::backflip(code, limit)),
        Decoder::BikeFlip => Arc::new(planning::bike_flip(code, iterations)),
        Decoder::Recall => unreachable!("it is planned as its schedule"),
    }
}

/// Black-Gray for the submission's CPA schemes, which stops when it has succeeded.
pub(crate) fn black_gray_vartime(code: Code, line: FixedLine) -> PlannedDecoder {
    let limit = Limit { iterations: 10, noise: code.noise as u64, stops_early: true };
    Arc::new(Shades { first: Step::III, later: Step::III, line, limit })
}

/// Backflip for the submission's CCA schemes, which stops when it has succeeded.
pub(crate) fn backflip_vartime(code: Code) -> PlannedDecoder {
    let limit = Limit {
        iterations: published::BACKFLIP_ITERATIONS,
        noise: code.noise as u64,
        stops_early: true,
    };
    Arc::new(planning::backflip(code, limit))
}

/// When a decoder ends.
#[derive(Clone, Copy)]
struct Limit {
    iterations: u32,
    noise: u64,
    stops_early: bool,
}

impl Limit {
    fn is_at_target(self, decoding: &mut DecoderState<'_>) -> Mask {
        Mask::less_than(decoding.syndrome_weight(), self.noise + 1)
    }

    /// Whether to run this iteration, counted from 1.
    fn allows(self, iteration: u32, decoding: &mut DecoderState<'_>) -> bool {
        let reason = "a scheme that stops early is documented as not constant-time";
        iteration <= self.iterations
            && !(self.stops_early && self.is_at_target(decoding).declassify(reason))
    }
}
