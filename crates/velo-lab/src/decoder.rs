//! The decoders' names and published settings. Their algorithms are in `algorithms`.

use std::fmt;
use std::str::FromStr;

use velo_ring::published;

use crate::code::Code;
use crate::error::{Error, Result};
use crate::names::{Named, serde_as_text};

/// A QC-MDPC decoder. The manual, `docs/lab.md`, defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoder {
    /// `simple`: Simple-Parallel.
    Simple,
    /// `step-by-step[:PICK]`: one position at a time. An iteration is 2r picks.
    StepByStep(Pick),
    /// `one-round`: the CPA decoder of Rounds 1 and 2. An iteration is the whole round.
    OneRound,
    /// `b`: Black.
    B,
    /// `bg`: Black-Gray.
    Bg,
    /// `bgb`: Black-Gray-Black.
    Bgb,
    /// `bgf`: Black-Gray-Flip, the decoder of specifications v4.0 to v5.1.
    Bgf,
    /// `backflip`: the CCA decoder of Round 2.
    Backflip,
    /// `backflip-plus`: Backflip with few iterations and the threshold rule of 2019.
    BackflipPlus,
    /// `qcbits`: Simple-Parallel with the thresholds of Chou, or of Guimarães, Aranha and Borin.
    QcBits,
    /// `bike-flip`: the decoder of specification v5.2.
    BikeFlip,
    /// `schedule`: the decoder that [`Settings::schedule`](crate::Settings::schedule) describes.
    Schedule,
    /// `recall`: the schedule that Velo ships for the d of a level.
    Recall,
    /// `bf-max`: BF-Max. An iteration flips one position whose counter is largest.
    BfMax,
    /// `pickyfix`: PickyFix, of Paiva and Terada.
    PickyFix,
    /// `min-sum`: belief propagation by scaled min-sum, on messages of five bits.
    MinSum,
    /// `python`: the function that [`Settings::function`](crate::Settings::function) names. Only the
    /// Python package can run it.
    Python,
}

/// How Step-by-Step picks its next position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// `index`: in order.
    #[default]
    Index,
    /// `uniform`: at random.
    Uniform,
    /// `check`: at random in a random unsatisfied check.
    Check,
    /// `two-checks`: at random in the intersection of two random unsatisfied checks.
    TwoChecks,
}

const NAMES: [(&str, Decoder); 20] = [
    ("simple", Decoder::Simple),
    ("step-by-step", Decoder::StepByStep(Pick::Index)),
    ("step-by-step:uniform", Decoder::StepByStep(Pick::Uniform)),
    ("step-by-step:check", Decoder::StepByStep(Pick::Check)),
    ("step-by-step:two-checks", Decoder::StepByStep(Pick::TwoChecks)),
    ("one-round", Decoder::OneRound),
    ("b", Decoder::B),
    ("bg", Decoder::Bg),
    ("bgb", Decoder::Bgb),
    ("bgf", Decoder::Bgf),
    ("backflip", Decoder::Backflip),
    ("backflip-plus", Decoder::BackflipPlus),
    ("qcbits", Decoder::QcBits),
    ("bike-flip", Decoder::BikeFlip),
    ("bf-max", Decoder::BfMax),
    ("pickyfix", Decoder::PickyFix),
    ("min-sum", Decoder::MinSum),
    ("recall", Decoder::Recall),
    ("schedule", Decoder::Schedule),
    ("python", Decoder::Python),
];

impl Decoder {
    /// Every decoder of this release that runs on any code. Those that follow a schedule or a
    /// function do not.
    pub fn all() -> impl Iterator<Item = Self> {
        let named = NAMES.into_iter().map(|(_, decoder)| decoder);
        named.filter(|&decoder| !decoder.has_schedule() && decoder != Self::Python)
    }

    pub(crate) fn has_schedule(self) -> bool {
        matches!(self, Self::Schedule | Self::Recall)
    }

    pub(crate) fn has_threshold(self) -> bool {
        !matches!(self, Self::BfMax | Self::MinSum)
    }

    pub(crate) fn default_iterations(self, Code { d, t, .. }: Code) -> u32 {
        match self {
            Self::BfMax => 3 * t / 2,
            Self::MinSum => 7,
            Self::OneRound => 1,
            Self::BikeFlip => published::BIKE_FLIP_ITERATIONS,
            Self::QcBits if d == 45 => published::QCBITS_THRESHOLDS.len() as u32,
            Self::QcBits => published::QCBITS_ITERATIONS,
            Self::BackflipPlus => published::BACKFLIP_PLUS_ITERATIONS,
            Self::Backflip => published::BACKFLIP_ITERATIONS,
            Self::Simple | Self::StepByStep(_) | Self::Python => 10,
            _ => published::BGF_ITERATIONS,
        }
    }

    /// δ, or the number of buckets D of One-Round, for the decoders that have one.
    pub(crate) fn default_margin(self, d: u32) -> Option<u32> {
        match (self, d) {
            (Self::OneRound, 103) => Some(8),
            (Self::OneRound, _) => Some(10),
            (Self::BikeFlip, _) => Some(published::bike_flip_margin(d)),
            (Self::Bg | Self::Bgb | Self::Bgf, _) => Some(published::GRAY_MARGIN),
            _ => None,
        }
    }

    pub(crate) fn default_masked_threshold(self, majority: u32) -> Option<u32> {
        match self {
            Self::B | Self::Bg | Self::Bgb | Self::Bgf => Some(majority + 1),
            Self::OneRound | Self::PickyFix => Some(majority),
            _ => None,
        }
    }

    pub(crate) fn default_ttl(self, d: u32) -> Option<(f64, f64)> {
        matches!(self, Self::Backflip | Self::BackflipPlus).then(|| published::backflip_ttl(d))
    }
}

impl FromStr for Decoder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bare =
            |name: &str| name.to_lowercase().replace(['-', '_', ' '], "").replace('+', "plus");
        let wanted = match bare(text).as_str() {
            "simpleparallel" => "simple".to_owned(),
            "stepbystep:index" => "stepbystep".to_owned(),
            other => other.to_owned(),
        };
        match NAMES.iter().find(|(name, _)| bare(name) == wanted) {
            Some(&(_, decoder)) => Ok(decoder),
            None => Named::new(text).unknown("a decoder", &NAMES.map(|(name, _)| name).join(", ")),
        }
    }
}

impl fmt::Display for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = NAMES.iter().find(|(_, decoder)| decoder == self).ok_or(fmt::Error)?;
        f.pad(name)
    }
}

serde_as_text!(Decoder);
