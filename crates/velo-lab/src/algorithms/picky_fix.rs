//! PickyFix (Paiva and Terada): a fixed number of first flips, then steps that undo a flip more
//! readily than they make one.

use crate::code::Code;
use crate::engine::Decoding;
use crate::point::Point;

/// K, the flips of the step Fix. The published values are near 3t/8, so other codes take that.
pub(crate) fn fixed_flips(code: Code) -> u32 {
    match code.d {
        71 => 55,
        103 => 65,
        137 => 100,
        _ => (3 * code.t).div_ceil(8),
    }
    .min(code.n())
}

pub(super) fn decode(decoding: &mut Decoding, point: &Point) {
    while decoding.next_iteration() {
        if decoding.iteration() == 1 {
            let guess = decoding.threshold();
            decoding.step_over_largest("fix", fixed_flips(decoding.code()), guess);
            picky(decoding, point.masked_threshold());
        }
        picky(decoding, point.masked_threshold());
    }
}

fn picky(decoding: &mut Decoding, undo_threshold: u32) {
    let threshold = decoding.threshold();
    let mut flips = decoding.counters_from(threshold).positions_where(|_| true);
    flips.retain(|&position| !decoding.in_estimate(position));
    let inside = decoding.counters_among(&decoding.estimate());
    flips.extend(inside.positions_where(|counter| counter >= undo_threshold));
    decoding.flip("picky", Some(threshold), &flips);
}
