//! The points at which the papers' curves are measured.

use crate::decoder::Decoder::{self, B, BackflipPlus, Bg, Bgb, Bgf};
use crate::error::Result;
use crate::point::{Point, Settings};
use crate::threshold::Threshold;

/// A code, apart from its block size.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scheme {
    is_bike3: bool,
    level: u8,
}

pub(super) const BIKE_1_L1: Scheme = Scheme { is_bike3: false, level: 1 };
pub(super) const BIKE_1_L3: Scheme = Scheme { is_bike3: false, level: 3 };
pub(super) const BIKE_3_L1: Scheme = Scheme { is_bike3: true, level: 1 };
pub(super) const BIKE_3_L3: Scheme = Scheme { is_bike3: true, level: 3 };

impl Scheme {
    /// With the thresholds of 2019, when the lines had no minimum.
    pub fn settings(self, decoder: Decoder, iterations: u32, r: u32) -> Result<Settings> {
        let preset = if self.is_bike3 { Settings::bike3 } else { Settings::level };
        let threshold =
            if decoder == BackflipPlus { Threshold::Standard } else { Threshold::NoMinimum };
        Ok(Settings { r, iterations: Some(iterations), threshold, ..preset(self.level, decoder)? })
    }
}

/// One decoder at several block sizes. A run at the largest iteration limit also gives the smaller ones.
struct Family(Scheme, Decoder, u32, &'static [u32]);

/// Eleven of the 19 block sizes that Shades simulated. The others lie within 24 of these, and at a
/// small budget would only let noise steer the fits.
const SHADES_R: &[u32] = &[9349, 9547, 9749, 9803, 9859, 9901, 9949, 10037, 10067, 10099, 10139];
const BIKE_3_R: &[u32] = &[10501, 10589, 10667, 10733, 10789, 10867, 10949];

/// Each starts where even its last iteration fails often enough for 10,000 trials to show it.
const FAMILIES: [Family; 13] = [
    Family(BIKE_1_L1, Bg, 5, SHADES_R),
    Family(BIKE_1_L1, Bgb, 6, SHADES_R),
    Family(BIKE_1_L1, Bgf, 7, SHADES_R),
    Family(BIKE_1_L1, B, 6, SHADES_R),
    Family(
        BIKE_1_L1,
        BackflipPlus,
        9,
        &[9349, 9397, 9547, 9749, 9803, 9859, 9901, 9949, 10037, 10139, 10253],
    ),
    Family(BIKE_1_L1, BackflipPlus, 11, &[9323, 9371, 9421, 9467, 9547, 9643, 9749, 9859]),
    Family(BIKE_3_L1, Bg, 5, BIKE_3_R),
    Family(BIKE_3_L1, Bg, 7, BIKE_3_R),
    Family(BIKE_3_L1, BackflipPlus, 11, &[10259, 10331, 10427, 10501, 10589, 10709, 10867, 11027]),
    Family(BIKE_1_L3, Bg, 5, &[19139, 19181, 19237, 19301, 19373, 19469, 19541]),
    Family(BIKE_1_L3, BackflipPlus, 11, &[18269, 18413, 18493, 18637, 18787, 19013, 19219, 19427]),
    Family(BIKE_3_L3, Bg, 7, &[20899, 21011, 21101, 21157, 21221, 21317, 21419, 21557]),
    Family(BIKE_3_L3, BackflipPlus, 11, &[20219, 20341, 20507, 20749, 21011, 21317, 21557]),
];

/// The points whose runs give the curve of a decoder with so many iterations.
pub(super) fn points(scheme: Scheme, decoder: Decoder, iterations: u32) -> Result<Vec<Point>> {
    let serves =
        |family: &&Family| (family.0, family.1) == (scheme, decoder) && family.2 >= iterations;
    let &Family(.., limit, sizes) = FAMILIES.iter().find(serves).expect("every row has a family");
    sizes.iter().map(|&r| scheme.settings(decoder, limit, r)?.point()).collect()
}
