//! The decoder that a schedule describes: bit flipping with a score for each position.

use velo_ring::DecoderSchedule;

use crate::engine::Decoding;

pub(super) fn decode(decoding: &mut Decoding, schedule: &DecoderSchedule) {
    while decoding.next_iteration() {
        decoding.step_by_scores(schedule.pass(decoding.iteration() - 1));
    }
}
