//! The decoders, one family to a file, each composed from the steps of [`Decoding`].
//!
//! [`Decoding`]: crate::engine::Decoding

mod backflip;
mod bf_max;
mod bike_flip;
mod black_gray;
mod min_sum;
mod one_round;
mod picky_fix;
mod scheduled;
mod simple;
mod step_by_step;

pub(crate) use one_round::handover_weight;
pub(crate) use picky_fix::fixed_flips;

use crate::decoder::Decoder;
use crate::engine::Decoding;
use crate::point::Point;

pub(crate) fn decode(decoding: &mut Decoding, point: &Point) {
    match point.decoder() {
        Decoder::Simple | Decoder::QcBits => simple::decode(decoding),
        Decoder::StepByStep(pick) => step_by_step::decode(decoding, pick),
        Decoder::OneRound => one_round::decode(decoding, point),
        Decoder::B => black_gray::decode(decoding, point, black_gray::B),
        Decoder::Bg => black_gray::decode(decoding, point, black_gray::BG),
        Decoder::Bgb => black_gray::decode(decoding, point, black_gray::BGB),
        Decoder::Bgf => black_gray::decode(decoding, point, black_gray::BGF),
        Decoder::Backflip | Decoder::BackflipPlus => backflip::decode(decoding, point),
        Decoder::BikeFlip => bike_flip::decode(decoding, point),
        Decoder::BfMax => bf_max::decode(decoding),
        Decoder::PickyFix => picky_fix::decode(decoding, point),
        Decoder::MinSum => min_sum::decode(decoding),
        // Callers refuse it, or take its steps themselves.
        Decoder::Python => {}
        Decoder::Schedule | Decoder::Recall => {
            scheduled::decode(decoding, point.schedule().expect("it was checked"))
        }
    }
}
