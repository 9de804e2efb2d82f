//! The schedules that ship under the name Recall. `docs/recall.md` gives the commands that made them.

use super::{DecoderSchedule, Pass};

/// For messages.
pub const RECALL_LEVELS: &str = "Levels 1, 3 and 5";

/// Recall at the level with this column weight.
pub const fn recall(d: u32) -> Option<DecoderSchedule> {
    match d {
        71 => Some(LEVEL_1),
        103 => Some(LEVEL_3),
        137 => Some(LEVEL_5),
        _ => None,
    }
}

const fn pass(intercept: i16, slope: i16, minimum: i16, hold: i8, memory: u8) -> Pass {
    Pass { intercept, slope, minimum, hold, memory }
}

const LEVEL_1: DecoderSchedule = DecoderSchedule::new(
    12323,
    71,
    &[
        pass(328, 19, 270, 0, 0),
        pass(297, 3, 270, -7, 7),
        pass(177, 93, 270, -6, 6),
        pass(238, 39, 270, -3, 7),
        pass(232, 49, 270, -4, 3),
        pass(181, 105, 270, 2, 2),
        pass(204, 99, 270, 0, 2),
    ],
);

const LEVEL_3: DecoderSchedule = DecoderSchedule::new(
    24659,
    103,
    &[
        pass(337, 61, 334, 0, 0),
        pass(432, 1, 334, -8, 7),
        pass(410, 3, 334, -6, 7),
        pass(352, 27, 334, -3, 5),
        pass(394, 12, 334, -1, 4),
        pass(326, 41, 334, -3, 2),
        pass(275, 70, 334, -4, 3),
    ],
);

const LEVEL_5: DecoderSchedule = DecoderSchedule::new(
    40973,
    137,
    &[
        pass(497, 35, 506, 0, 0),
        pass(536, 10, 506, -7, 7),
        pass(315, 58, 506, -6, 6),
        pass(314, 56, 506, -5, 6),
        pass(525, 11, 506, -1, 2),
        pass(493, 15, 506, -2, 3),
        pass(435, 37, 506, 0, 4),
    ],
);
