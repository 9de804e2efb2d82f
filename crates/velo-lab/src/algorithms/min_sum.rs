//! Scaled min-sum: belief propagation on small integers. `engine/messages.rs` has its arithmetic.

use crate::engine::Decoding;

pub(super) fn decode(decoding: &mut Decoding) {
    while decoding.next_iteration() {
        decoding.step_by_messages();
    }
}
