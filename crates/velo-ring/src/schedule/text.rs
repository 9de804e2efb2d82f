//! The schedule file: a keyword and its integers on each line.

use core::fmt;
use core::ops::RangeInclusive;
use core::str::FromStr;

use super::{DecoderSchedule, MAX_PASSES, Pass};
use crate::counters::MAX_WEIGHT;

const FORMAT: &str = "velo-schedule";
/// Covers the layout and the arithmetic. Every later release must run every earlier version.
const VERSION: i32 = 1;
/// The longest text.
pub const MAX_BYTES: usize = 1 << 20;
/// What a file must say once, and the limits of each.
const SIZES: [(&str, RangeInclusive<i32>); 3] =
    [("r", 3..=1 << 18), ("d", 1..=MAX_WEIGHT as i32), ("passes", 1..=MAX_PASSES as i32)];

/// Why a text is not a [`DecoderSchedule`]. The message names the line and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScheduleError {
    line: Option<usize>,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Fault {
    TooLong,
    NotASchedule,
    Version(i32),
    Keyword,
    Count { keyword: &'static str, expected: usize, found: usize },
    Value(&'static str, RangeInclusive<i32>),
    Repeated(&'static str),
    Missing(&'static str),
    Passes { said: i32, listed: usize },
}

impl FromStr for DecoderSchedule {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Self, ScheduleError> {
        let whole = |fault| ScheduleError { line: None, fault };
        if text.len() > MAX_BYTES {
            return Err(whole(Fault::TooLong));
        }
        let mut draft = Draft::default();
        // A line ends in LF, CR LF or CR alone.
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (number, line) in lines.enumerate() {
            let uncommented = line.split_once('#').map_or(line, |(before, _)| before);
            for statement in uncommented.split(';') {
                draft
                    .take(statement)
                    .map_err(|fault| ScheduleError { line: Some(number + 1), fault })?;
            }
        }
        draft.finish().map_err(whole)
    }
}

#[derive(Default)]
struct Draft {
    has_header: bool,
    sizes: [Option<i32>; 3],
    passes: [Pass; MAX_PASSES],
    listed: usize,
}

impl Draft {
    fn take(&mut self, statement: &str) -> Result<(), Fault> {
        let mut words = statement.split_whitespace();
        let Some(keyword) = words.next() else { return Ok(()) };
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        if is(FORMAT) {
            let [version] = integers(FORMAT, words, [("the version", 1..=i32::MAX)])?;
            if version != VERSION {
                return Err(Fault::Version(version));
            }
            if core::mem::replace(&mut self.has_header, true) {
                return Err(Fault::Repeated(FORMAT));
            }
        } else if !self.has_header {
            return Err(Fault::NotASchedule);
        } else if is("pass") {
            let pass = Pass::nearest(integers("pass", words, Pass::FIELDS)?);
            // One too many is reported at the end, with the count.
            if let Some(slot) = self.passes.get_mut(self.listed) {
                *slot = pass;
            }
            self.listed += 1;
        } else {
            let index = SIZES.iter().position(|(name, _)| is(name)).ok_or(Fault::Keyword)?;
            let (name, limits) = SIZES[index].clone();
            let [value] = integers(name, words, [(name, limits)])?;
            if self.sizes[index].replace(value).is_some() {
                return Err(Fault::Repeated(name));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<DecoderSchedule, Fault> {
        if !self.has_header {
            return Err(Fault::NotASchedule);
        }
        let size = |index: usize| self.sizes[index].ok_or(Fault::Missing(SIZES[index].0));
        let (r, d, said, listed) = (size(0)?, size(1)?, size(2)?, self.listed);
        if said as usize != listed {
            return Err(Fault::Passes { said, listed });
        }
        Ok(DecoderSchedule::new(r as u32, d as u8, &self.passes[..listed]))
    }
}

fn integers<'a, const N: usize>(
    keyword: &'static str,
    words: impl Iterator<Item = &'a str> + Clone,
    fields: [(&'static str, RangeInclusive<i32>); N],
) -> Result<[i32; N], Fault> {
    let (found, mut values) = (words.clone().count(), [0; N]);
    if found != N {
        return Err(Fault::Count { keyword, expected: N, found });
    }
    for ((value, word), (name, limits)) in values.iter_mut().zip(words).zip(fields) {
        let parsed = word.parse().ok().filter(|parsed| limits.contains(parsed));
        *value = parsed.ok_or(Fault::Value(name, limits))?;
    }
    Ok(values)
}

/// The text of a file or, with `{:#}`, the same on one line.
impl fmt::Display for DecoderSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (end, width) = if f.alternate() { ("; ", 0) } else { ("\n", 9) };
        let Self { r, d, count, .. } = self;
        write!(f, "{FORMAT} {VERSION}{end}r {r}{end}d {d}{end}passes {count}")?;
        if !f.alternate() {
            f.write_str("\n#   ")?;
            Pass::FIELDS.iter().try_for_each(|(name, _)| write!(f, " {name:>width$}"))?;
        }
        for pass in self.listed() {
            write!(f, "{end}pass")?;
            pass.values().iter().try_for_each(|value| write!(f, " {value:width$}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for DecoderSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DecoderSchedule({self:#})")
    }
}

impl fmt::Display for ScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        match &self.fault {
            Fault::TooLong => write!(f, "over {} MiB, the limit for a schedule", MAX_BYTES >> 20),
            Fault::NotASchedule => {
                write!(
                    f,
                    "not a schedule; expected `{FORMAT} {VERSION}` before anything but comments"
                )
            }
            Fault::Version(version) => write!(
                f,
                "a schedule of version {version}; this release reads version {VERSION}, so update Velo"
            ),
            Fault::Keyword => {
                f.write_str("expected r, d, passes or pass and then a space, or # before a comment")
            }
            Fault::Count { keyword, expected: 1, found } => {
                write!(f, "`{keyword}` has {found} values; expected one integer")
            }
            Fault::Count { keyword, found, .. } => write!(
                f,
                "`{keyword}` has {found} values; expected intercept, slope, minimum, hold and memory, \
                 with spaces between them"
            ),
            Fault::Value(name, limits) => {
                write!(
                    f,
                    "{name} must be a plain integer from {} to {}",
                    limits.start(),
                    limits.end()
                )
            }
            Fault::Repeated(name) => write!(f, "`{name}` is given twice"),
            Fault::Missing(name) => write!(f, "the schedule has no line `{name} N`"),
            Fault::Passes { said, listed } => {
                write!(f, "the schedule says `passes {said}` but lists {listed}")
            }
        }
    }
}

impl core::error::Error for ScheduleError {}
