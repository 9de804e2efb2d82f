//! Option values as people type them.

use std::ops::RangeInclusive;
use std::time::Duration;

type Parsed<T> = Result<T, String>;

/// `1000000`, `1_000_000`, `1,000,000`, `1e6`, `1M`, `3.84M`, `10^6` or `2^20`.
pub fn count(text: &str) -> Parsed<u64> {
    exact_count(&text.trim().to_lowercase()).ok_or_else(|| {
        "expected a whole number below 2^64, such as 1000000, 1_000_000, 1e6 or 1M".into()
    })
}

fn exact_count(text: &str) -> Option<u64> {
    if text.split(',').skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let text = text.replace(['_', ',', ' '], "");
    if let Some((base, exponent)) = text.split_once('^') {
        return base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?);
    }
    let suffixes = [('k', 3), ('m', 6), ('g', 9), ('b', 9), ('t', 12)];
    let (mantissa, exponent) = match text.split_once('e') {
        Some((mantissa, exponent)) => (mantissa, exponent.parse().ok()?),
        None => suffixes
            .iter()
            .find_map(|&(suffix, exponent)| Some((text.strip_suffix(suffix)?, exponent)))
            .unwrap_or((&text, 0u32)),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // "1.000" may mean a thousand, so only "1.0" and scaled numbers may end in zeros.
    let fraction = if exponent == 0 && fraction.len() == 3 {
        fraction
    } else {
        fraction.trim_end_matches('0')
    };
    let scale = 10u64.checked_pow(exponent.checked_sub(fraction.len() as u32)?)?;
    format!("{whole}{fraction}").parse::<u64>().ok()?.checked_mul(scale)
}

pub fn positive_count(text: &str) -> Parsed<u64> {
    Some(count(text)?).filter(|&count| count > 0).ok_or_else(|| "expected at least 1".into())
}

/// A count, or hex digits after `0x`.
pub fn seed(text: &str) -> Parsed<u64> {
    match text.trim().to_lowercase().strip_prefix("0x") {
        Some(digits) => {
            u64::from_str_radix(digits, 16).map_err(|_| "expected up to 16 hex digits".into())
        }
        None => count(text),
    }
}

/// `90`, `90s`, `15m`, `2h` or `1d`.
pub fn duration(text: &str) -> Parsed<Duration> {
    let units = [("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0), ("", 1.0)];
    let seconds = units.iter().find_map(|(unit, seconds)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds)
    });
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a positive time, such as 90, 15m or 2h".into())
}

/// `0.95`, `95` or `95%`.
pub fn confidence(text: &str) -> Parsed<f64> {
    let number = text.trim().trim_end_matches('%').parse::<f64>().ok();
    let share = number.map(|number| if number > 1.0 { number / 100.0 } else { number });
    share
        .filter(|share| (0.5..=0.999_999_999).contains(share))
        .ok_or_else(|| "expected a level from 0.5 to below 1, such as 0.95 or 99%".into())
}

/// log2 of a rate written `2^-128`, `10^-8` or `1e-8`. A negative number is taken as log2 already.
pub fn log2_rate(text: &str) -> Parsed<f64> {
    let text = text.replace("**", "^").replace('−', "-").replace(['(', ')', '{', '}', ' '], "");
    let number = |text: &str| text.parse::<f64>().ok();
    let log2 = match text.split_once('^') {
        Some((base, exponent)) => {
            number(base).zip(number(exponent)).map(|(base, exponent)| base.log2() * exponent)
        }
        None => number(&text).map(|value| if value < 0.0 { value } else { value.log2() }),
    };
    log2.filter(|log2| (-1e6..0.0).contains(log2))
        .ok_or_else(|| "expected a rate between 0 and 1, such as 2^-128 or 1e-8".into())
}

pub fn bits(text: &str) -> Parsed<f64> {
    let bits = text.trim().trim_end_matches("bits").trim_end_matches("bit").trim().parse().ok();
    bits.filter(|&bits: &f64| bits > 0.0 && bits.is_finite())
        .ok_or_else(|| "expected a positive number of bits, such as 1 or 0.5".into())
}

pub fn shard(text: &str) -> Parsed<(u64, u64)> {
    pair(text, '/').ok_or_else(|| "expected I/N, such as 3/8".into())
}

pub fn ttl(text: &str) -> Parsed<(f64, f64)> {
    pair(text, ',').ok_or_else(|| "expected two numbers, such as 0.45,1.1".into())
}

fn pair<T: std::str::FromStr>(text: &str, separator: char) -> Option<(T, T)> {
    let (first, second) = text.split_once(separator)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

/// One block size, or all of those from LO to HI.
#[derive(Clone)]
pub struct BlockSizes {
    pub range: RangeInclusive<u32>,
    pub is_single: bool,
}

pub fn block_sizes(text: &str) -> Parsed<BlockSizes> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    let (low, high) = (block_size(low)?, block_size(high.trim_start_matches('='))?);
    if low > high {
        return Err("the range runs backwards".into());
    }
    Ok(BlockSizes { range: low..=high, is_single: !text.contains("..") })
}

/// Every `step`-th error weight of a range.
#[derive(Clone)]
pub struct Weights {
    pub range: RangeInclusive<u32>,
    step: usize,
}

impl Weights {
    pub fn iter(&self) -> impl Iterator<Item = u32> + use<> {
        self.range.clone().step_by(self.step)
    }

    pub fn contains(&self, t: u32) -> bool {
        self.range.contains(&t) && ((t - self.range.start()) as usize).is_multiple_of(self.step)
    }
}

/// `134`, `134..140` or `140..180:10`.
pub fn weights(text: &str) -> Parsed<Weights> {
    let (range, step) = text.split_once(':').unwrap_or((text, "1"));
    let (low, high) = range.split_once("..").unwrap_or((range, range));
    let numbers = [low, high.trim_start_matches('='), step].map(|text| text.trim().parse::<u32>());
    match numbers {
        [Ok(low), Ok(high), _] if low > high => Err("the range runs backwards".into()),
        [Ok(low), Ok(high), Ok(step @ 1..)] if range.contains("..") || range == text => {
            Ok(Weights { range: low..=high, step: step as usize })
        }
        _ => Err("expected a weight such as 134, a range such as 134..140, or 140..180:10".into()),
    }
}

/// `WIDTHxHEIGHT` in inches, or with `in`, `cm`, `mm` or `pt` at the end. It gives inches.
pub fn size(text: &str) -> Parsed<(f64, f64)> {
    let text = text.trim().to_lowercase().replace('×', "x");
    let units = [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.0)];
    let (unit, inch) = units.into_iter().find(|(unit, _)| text.ends_with(unit)).unwrap_or(units[0]);
    let size = pair::<f64>(&text.replace(unit, ""), 'x');
    size.map(|(width, height)| (width / inch, height / inch))
        .ok_or_else(|| "expected a width and a height, such as 3.4x2.8in or 12x8cm".into())
}

pub fn limits(text: &str) -> Parsed<(f64, f64)> {
    let ends = text.split_once("..").or_else(|| text.split_once(','));
    let ends = ends.and_then(|(low, high)| block_size(low).ok().zip(block_size(high).ok()));
    ends.map(|(low, high)| (low.into(), high.into()))
        .ok_or_else(|| "expected two whole numbers, such as 9700..12500".into())
}

/// log2 of both ends of `2^-64..1`.
pub fn rate_limits(text: &str) -> Parsed<(f64, f64)> {
    let end = |text: &str| match text.trim() {
        "1" | "1.0" | "2^0" | "10^0" | "1e0" => Some(0.0),
        text => log2_rate(text).ok(),
    };
    let ends = text.split_once("..").or_else(|| text.split_once(','));
    ends.and_then(|(low, high)| end(low).zip(end(high)))
        .ok_or_else(|| "expected two rates, such as 2^-64..1 or 1e-9..1e-2".into())
}

pub fn block_size(text: &str) -> Parsed<u32> {
    let size = count(text).ok().and_then(|size| u32::try_from(size).ok());
    size.ok_or_else(|| "expected a block size below 2^32, such as 9803".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact() {
        for text in [
            "1000000",
            "1_000_000",
            "1,000,000",
            "1e6",
            "1E+06",
            "1M",
            "1000k",
            "0.001G",
            "10^6",
            "1000000.0",
        ] {
            assert_eq!(count(text), Ok(1_000_000), "{text}");
        }
        assert_eq!(count("7.296e9"), Ok(7_296_000_000));
        assert_eq!(count("18446744073709551615"), Ok(u64::MAX));
        for text in ["", "M", "-1", "1.5", "1,5M", "1.000", "1e-3", "1e20", "2^64", "many"] {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn rates_and_times_take_their_usual_spellings() {
        for text in ["2^-3", "2**(-3)", "0.125", "-3", "8^-1"] {
            assert_eq!(log2_rate(text), Ok(-3.0), "{text}");
        }
        assert!(["0", "1", "128", "nan", "2^3"].iter().all(|text| log2_rate(text).is_err()));
        assert!(
            ["90", "90s", "1.5m", "0.025h"]
                .iter()
                .all(|text| duration(text) == Ok(Duration::from_secs(90)))
        );
    }
}
