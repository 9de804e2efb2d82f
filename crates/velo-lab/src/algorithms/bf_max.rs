//! BF-Max (Baldelli, Baldi, Chiaraluce and Santini): flip one position whose counter is largest.
//!
//! Ties go to the lowest position, as in the authors' latest code.

use crate::engine::Decoding;

pub(super) fn decode(decoding: &mut Decoding) {
    let mut guess = decoding.code().d * 3 / 4;
    while decoding.next_iteration() {
        // The largest counter seldom falls by more from one flip to the next.
        guess = decoding.step_over_largest("max", 1, guess).saturating_sub(2);
    }
}
