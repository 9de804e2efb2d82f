//! What a decoder is given, and what it did.

use serde::{Deserialize, Serialize};

use crate::bits::BitSet;
use crate::code::Code;
use crate::error::{Result, require};

/// A key and an error. Position i of block b is numbered b·r + i.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instance {
    /// The ones of h0 and of h1, each below r.
    pub key: [Vec<u32>; 2],
    /// The positions in error, each below 2r.
    pub error: Vec<u32>,
    /// The checks that BIKE-3's noise toggles, each below r.
    pub noise: Vec<u32>,
    /// The seed of a randomised decoder's choices.
    pub coins: u64,
}

impl Instance {
    /// An instance without noise. The lists may be in any order.
    pub fn new(key: [Vec<u32>; 2], error: Vec<u32>) -> Self {
        Self { key, error, ..Self::default() }
    }

    pub(crate) fn check(&self, code: Code) -> Result<()> {
        check_key(&self.key, code)?;
        self.check_error(code)
    }

    pub(crate) fn check_error(&self, code: Code) -> Result<()> {
        check_positions("the error", &self.error, code.n())?;
        check_positions("the noise", &self.noise, code.r)
    }
}

pub(crate) fn check_key([h0, h1]: &[Vec<u32>; 2], code: Code) -> Result<()> {
    require!(
        h0.len() == code.d as usize && h1.len() == code.d as usize,
        "the halves of the key have weights {} and {}; expected {}",
        h0.len(),
        h1.len(),
        code.d
    );
    check_positions("h0", h0, code.r).and_then(|()| check_positions("h1", h1, code.r))
}

pub(crate) fn check_positions(name: &str, list: &[u32], bound: u32) -> Result<()> {
    require!(
        list.iter().all(|&position| position < bound),
        "{name} has a position that is not below {bound}"
    );
    if !list.is_sorted_by(|a, b| a < b) {
        let mut set = BitSet::new(bound);
        set.toggle_all(list);
        require!(set.len() as usize == list.len(), "{name} has a repeated position");
    }
    Ok(())
}

/// How a decoding ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The iterations that ran.
    pub iterations: u32,
    /// The weight of the syndrome at the end.
    pub syndrome_weight: u32,
    /// The number of positions in which the estimate differs from the error.
    pub error_weight: u32,
}

impl Outcome {
    /// Whether the decoder found the error exactly.
    pub fn succeeded(&self) -> bool {
        self.error_weight == 0
    }
}

/// One set of simultaneous flips.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The iteration, counted from 1.
    pub iteration: u32,
    /// The kind of step, such as `flip`, `black`, `gray` or `expire`.
    pub name: &'static str,
    /// The threshold, unless the flips did not depend on counters.
    pub threshold: Option<u32>,
    /// The flipped positions, in increasing order.
    pub flipped: Vec<u32>,
    /// The weight of the syndrome after the step.
    pub syndrome_weight: u32,
    /// The number of wrong positions after the step.
    pub error_weight: u32,
}

/// A decoding, step by step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The weight of the syndrome before the first step.
    pub syndrome_weight: u32,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// The positions set in the final estimate, in increasing order.
    pub estimate: Vec<u32>,
    /// How it ended.
    pub outcome: Outcome,
}
