//! Ranges of the syndrome weight that share a first threshold.
//!
//! A failure seldom survives a change of the first threshold, so deep chains hardly cross from one
//! range to the next. Each range therefore gets a ladder of its own, and their rates are added.

use serde::{Deserialize, Serialize};

use crate::point::Point;
use crate::threshold::Situation;

pub(super) const MAX_BANDS: usize = 8;

/// The syndrome weights from one number to another, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Band(pub u32, pub u32);

impl Band {
    pub const ALL: Self = Self(0, u32::MAX);

    #[inline]
    pub fn holds(self, weight: u32) -> bool {
        self.0 <= weight && weight <= self.1
    }

    pub fn covers(self, other: Self) -> bool {
        self.0 <= other.0 && other.0 <= other.1 && other.1 <= self.1
    }

    /// Whether there are some bands and not too many, in order, and no weight is in two.
    pub fn are_apart(bands: &[Self]) -> bool {
        (1..=MAX_BANDS).contains(&bands.len())
            && bands.iter().all(|band| band.0 <= band.1)
            && bands.windows(2).all(|pair| pair[0].1 < pair[1].0)
    }

    /// Cuts out the weights that have the same first threshold as this one, and gives the parts in order.
    pub fn cut(self, point: &Point, weight: u32) -> Vec<Self> {
        let (code, mut rule) =
            (point.code(), point.rule().expect("a point's rule has been checked"));
        let mut threshold = |syndrome_weight| {
            let first = Situation {
                iteration: 1,
                syndrome_weight,
                estimate_weight: 0,
                error_weight: code.t,
            };
            rule.threshold(&first, || code.d)
        };
        let weight = weight.clamp(self.0, self.1).min(code.r);
        let own = threshold(weight);
        let below = (self.0..weight).rev().find(|&other| threshold(other) != own);
        let above = (weight..=self.1.min(code.r)).find(|&other| threshold(other) != own);
        let middle =
            Self(below.map_or(self.0, |end| end + 1), above.map_or(self.1, |start| start - 1));
        let [below, above] =
            [below.map(|end| Self(self.0, end)), above.map(|start| Self(start, self.1))];
        [below, Some(middle), above].into_iter().flatten().collect()
    }
}
