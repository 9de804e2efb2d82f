//! The decoder that a schedule describes: bit flipping with a score for each position.

use velo_cpu::ct::Mask;
use velo_ring::DecoderSchedule;
use velo_ring::counters::{CheckMatrix, Scoring};

use super::state::Half;
use super::{Decode, DecoderState};

/// A schedule, and the number of passes to run.
pub struct Scheduled {
    pub schedule: DecoderSchedule,
    pub passes: u32,
}

impl Scheduled {
    /// The scratch that it takes from a [`DecoderState`].
    pub const fn blocks(r: usize) -> usize {
        2 * CheckMatrix::score_blocks(r)
    }
}

impl Decode for Scheduled {
    fn decode(&self, decoding: &mut DecoderState<'_>) {
        let scores = decoding.least_scores();
        for number in 0..self.passes {
            let weight = decoding.syndrome_weight();
            let scoring =
                Scoring::new(self.schedule.pass(number), self.schedule.d() as usize, weight);
            // Old scores could otherwise undo an estimate that already explains the syndrome.
            let is_done = Mask::equal(weight, 0);
            decoding.step(|Half { index, estimate, counters, spare }| {
                counters.rescore(spare, scores[index], estimate, scoring);
                for (old, &new) in estimate.iter_mut().zip(&*spare) {
                    *old = is_done.select(*old, new);
                }
            });
        }
    }
}
