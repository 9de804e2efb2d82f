//! The decoder that a schedule describes: bit flipping with a score for each position.

use velo_ring::DecoderSchedule;
use velo_ring::counters::{CheckMatrix, Scoring, Stage};

use super::{Decode, DecoderState};

/// A schedule, and the number of passes to run.
pub struct Scheduled {
    pub schedule: DecoderSchedule,
    pub passes: u32,
}

impl Scheduled {
    /// Recall at the level with this column weight.
    pub const fn recall(d: usize) -> Self {
        let schedule = velo_ring::schedule::recall(d as u32).expect("the d of a level");
        Self { schedule, passes: schedule.passes() }
    }

    /// The scratch of its [`DecoderState`]. On the stack, the counters give up room to the scores.
    pub const fn blocks(r: usize, d: usize) -> usize {
        let counting = if cfg!(feature = "alloc") {
            CheckMatrix::blocks(r, d)
        } else {
            CheckMatrix::least_blocks(r, d)
        };
        2 * CheckMatrix::score_blocks(r) + counting
    }
}

impl Decode for Scheduled {
    fn decode(&self, decoding: &mut DecoderState<'_>) {
        let (mut scores, d) = (decoding.room_for_scores(), self.schedule.d() as usize);
        for number in 0..self.passes {
            let stage = match number {
                0 => Stage::First,
                _ if number + 1 == self.passes => Stage::Last,
                _ => Stage::Middle,
            };
            let scoring = Scoring::new(self.schedule.pass(number), d, decoding.syndrome_weight());
            decoding.rescore(&mut scores, scoring.at(stage));
        }
    }
}
