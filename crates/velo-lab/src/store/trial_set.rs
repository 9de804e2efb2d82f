//! Which trials have been run.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Half-open ranges of trial numbers: in order, not empty, and not touching.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TrialSet(Vec<(u64, u64)>);

impl TrialSet {
    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> + '_ {
        self.0.iter().map(|&(start, end)| start..end)
    }

    pub fn is_well_formed(&self) -> bool {
        self.0.iter().flat_map(|&(start, end)| [start, end]).is_sorted_by(|a, b| a < b)
    }

    pub fn len(&self) -> u64 {
        self.ranges().map(|range| range.end - range.start).sum()
    }

    /// The first stretch of `range` that is in the set.
    pub fn overlap(&self, range: &Range<u64>) -> Option<Range<u64>> {
        self.ranges()
            .map(|own| own.start.max(range.start)..own.end.min(range.end))
            .find(|both| !both.is_empty())
    }

    /// The stretches of `range` that are not in the set.
    pub fn missing(&self, mut range: Range<u64>) -> Vec<Range<u64>> {
        let mut gaps = Vec::new();
        while let Some(present) = self.overlap(&range) {
            gaps.push(range.start..present.start);
            range.start = present.end;
        }
        gaps.push(range);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    /// Adds a range that does not overlap the set.
    pub fn insert(&mut self, range: Range<u64>) {
        debug_assert!(self.overlap(&range).is_none());
        if !range.is_empty() {
            self.0.push((range.start, range.end));
        }
        self.0.sort_unstable();
        self.0.dedup_by(|next, kept| {
            let touching = kept.1 == next.0;
            if touching {
                kept.1 = next.1;
            }
            touching
        });
    }
}
