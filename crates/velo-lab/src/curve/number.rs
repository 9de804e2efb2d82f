//! Whole numbers as spreadsheets write them: `1,000,000`, `1.000.000`, `1 000`, `1.00E+06`, `12.0`.

/// The two ways to read a number's commas and points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reading {
    /// The same with either mark.
    Plain(u64),
    /// A whole number with only this mark.
    Needs(DecimalMark, u64),
    /// Such as `1.000`.
    Ambiguous {
        point: u64,
        comma: u64,
    },
    Invalid,
}

pub(super) fn read(cell: &str) -> Reading {
    let text: String = cell
        .chars()
        .filter(|&c| !c.is_whitespace() && !"_'’=\"".contains(c))
        .map(plain_digit)
        .collect();
    match (whole(&text, '.', ','), whole(&text, ',', '.')) {
        (Some(point), Some(comma)) if point == comma => Reading::Plain(point),
        (Some(point), Some(comma)) => Reading::Ambiguous { point, comma },
        (Some(value), None) => Reading::Needs(DecimalMark::Point, value),
        (None, Some(value)) => Reading::Needs(DecimalMark::Comma, value),
        (None, None) => Reading::Invalid,
    }
}

/// Turns full-width digits and punctuation into ASCII.
fn plain_digit(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from((u32::from(c) - 0xfee0) as u8) } else { c }
}

/// Works in integers, because a count can be over 2^53.
fn whole(text: &str, decimal: char, grouping: char) -> Option<u64> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (integer, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = integer.split(grouping).collect();
    // Groups of two occur in Indian numbering.
    if let [first, middle @ .., last] = &groups[..] {
        let regular = (1..=3).contains(&first.len())
            && last.len() == 3
            && middle.iter().all(|group| matches!(group.len(), 2 | 3));
        if !regular || first.starts_with('0') || mantissa.len() < text.len() {
            return None;
        }
    }
    let fraction = fraction.trim_end_matches('0');
    let digits = groups.concat() + fraction;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let scale = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    digits.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(scale)?)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point};
    use super::Reading::{Ambiguous, Invalid, Needs, Plain};
    use super::*;

    #[test]
    fn reads_what_spreadsheets_write() {
        for (cell, expected) in [
            ("3747161784", Plain(3747161784)),
            ("1\u{202f}000", Plain(1000)),
            ("1e6", Plain(1_000_000)),
            ("9,901", Needs(Point, 9901)),
            ("9.901", Needs(Comma, 9901)),
            ("12,34,567", Needs(Point, 1234567)),
            ("3.747E+09", Needs(Point, 3_747_000_000)),
            ("3,84E+08", Needs(Comma, 384_000_000)),
            ("5.0", Needs(Point, 5)),
            ("0.000", Needs(Point, 0)),
            ("120.000", Ambiguous { point: 120, comma: 120_000 }),
            ("1.5", Invalid),
            ("-3", Invalid),
            ("1e30", Invalid),
            ("many", Invalid),
        ] {
            assert_eq!(read(cell), expected, "{cell}");
        }
    }
}
