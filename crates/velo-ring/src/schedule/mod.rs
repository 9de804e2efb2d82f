//! Decoders as data: bit flipping that remembers a small score for each position.
//!
//! Every score starts at -16, and a position is in the estimate while its score is not negative.
//! With σ its counter and s the syndrome that the estimate leaves, a pass sets
//!
//! ```text
//! threshold = max(minimum, intercept + floor(slope |s| / 4096))
//! vote      = σ, or d - σ + hold for a position in the estimate
//! score     = floor((8 vote + memory score - threshold) / 8), kept within -16 to 15
//! ```
//!
//! Nothing changes once s is zero. `counters::scores` has this arithmetic on bit planes.

mod recall;
mod text;

use core::ops::RangeInclusive;

pub use recall::{RECALL_LEVELS, recall};
pub use text::{MAX_BYTES, ScheduleError};
use velo_cpu::ct::{self, Mask};

/// The most passes that a schedule lists.
pub const MAX_PASSES: usize = 20;
/// A slope is the rise of the threshold over 2^this unsatisfied checks.
pub const SLOPE_BITS: u32 = 12;
/// From this threshold up every score becomes the least, so capping it there changes no result.
const HOPELESS: u64 = 8 * (255 + 64 + 32);

/// The constants of one pass. The threshold and the memory are in eighths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pass {
    pub intercept: i16,
    pub slope: i16,
    pub minimum: i16,
    pub hold: i8,
    pub memory: u8,
}

impl Pass {
    /// The name and the limits of each constant, in the order of a file.
    pub const FIELDS: [(&str, RangeInclusive<i32>); 5] = [
        ("intercept", -32767..=32767),
        ("slope", -32767..=32767),
        ("minimum", 0..=2048),
        ("hold", -64..=64),
        ("memory", 0..=8),
    ];

    /// The nearest pass that is within the limits.
    pub fn nearest(mut values: [i32; 5]) -> Self {
        for (value, (_, limits)) in values.iter_mut().zip(Self::FIELDS) {
            *value = (*value).clamp(*limits.start(), *limits.end());
        }
        let [intercept, slope, minimum, hold, memory] = values.map(|value| value as i16);
        Self { intercept, slope, minimum, hold: hold as i8, memory: memory as u8 }
    }

    pub const fn values(self) -> [i32; 5] {
        let Self { intercept, slope, minimum, hold, memory } = self;
        [intercept as i32, slope as i32, minimum as i32, hold as i32, memory as i32]
    }

    const fn is_within_limits(self) -> bool {
        let (values, mut field) = (self.values(), 0);
        while field < values.len() {
            let limits = &Self::FIELDS[field].1;
            if values[field] < *limits.start() || values[field] > *limits.end() {
                return false;
            }
            field += 1;
        }
        true
    }

    /// The threshold in eighths, at a secret weight of the syndrome.
    #[inline]
    pub fn threshold(self, syndrome_weight: u64) -> u64 {
        let mut rise = [i64::from(self.slope).wrapping_mul(syndrome_weight as i64) >> SLOPE_BITS];
        ct::still_secret(&mut rise);
        let (line, minimum) =
            (rise[0].wrapping_add(self.intercept.into()) as u64, self.minimum as u64);
        let line = Mask::bit(line.wrapping_sub(minimum), 63).select(minimum, line);
        Mask::less_than(line, HOPELESS).select(line, HOPELESS)
    }
}

/// A bit-flipping decoder with memory, as the integer constants of each of its passes.
///
/// It is read from the text of a schedule file, and displays as that text. `docs/recall.md` defines
/// the decoder and the file.
///
/// ```
/// let text = "velo-schedule 1
///     r 12323
///     d 71
///     passes 2
///     pass 150 170   0 0 0
///     pass 200 100 288 2 4";
/// let schedule: velo_ring::DecoderSchedule = text.parse()?;
/// assert_eq!((schedule.r(), schedule.d(), schedule.passes()), (12323, 71, 2));
/// # Ok::<(), velo_ring::ScheduleError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DecoderSchedule {
    r: u32,
    d: u8,
    count: u8,
    /// Those past `count` are all zeros.
    passes: [Pass; MAX_PASSES],
}

impl DecoderSchedule {
    /// There must be 1 to [`MAX_PASSES`] passes, each within the limits, or this panics. So a bad
    /// constant does not compile.
    #[doc(hidden)]
    pub const fn new(r: u32, d: u8, listed: &[Pass]) -> Self {
        assert!(!listed.is_empty() && listed.len() <= MAX_PASSES, "too few or too many passes");
        let mut number = 0;
        while number < listed.len() {
            assert!(listed[number].is_within_limits(), "a constant of a pass is beyond its limits");
            number += 1;
        }
        let blank = Pass { intercept: 0, slope: 0, minimum: 0, hold: 0, memory: 0 };
        let mut passes = [blank; MAX_PASSES];
        passes.split_at_mut(listed.len()).0.copy_from_slice(listed);
        Self { r, d, count: listed.len() as u8, passes }
    }

    /// The block size that it was made for.
    pub const fn r(&self) -> u32 {
        self.r
    }

    /// The column weight that it was made for.
    pub const fn d(&self) -> u32 {
        self.d as u32
    }

    /// The number of passes that it lists.
    pub const fn passes(&self) -> u32 {
        self.count as u32
    }

    /// The pass with this number, from 0. The last one repeats.
    #[doc(hidden)]
    pub fn pass(&self, number: u32) -> Pass {
        self.passes[number.min(self.passes() - 1) as usize]
    }

    #[doc(hidden)]
    pub fn listed(&self) -> &[Pass] {
        &self.passes[..self.count.into()]
    }
}
