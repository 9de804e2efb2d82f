//! An axis: its extent, and round numbers to mark on it.

use serde::Serialize;

/// How the values of an axis are written.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scale {
    Whole,
    Percent,
    /// The values are exponents of this base.
    Power(u32),
}

#[derive(Serialize)]
pub(super) struct Axis {
    pub title: String,
    scale: Scale,
    pub low: f64,
    pub high: f64,
    /// Whether the user chose the ends.
    is_fixed: bool,
}

impl Axis {
    /// An axis that holds the finite values, with a little room at each end.
    pub fn around(title: &str, scale: Scale, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite
            .fold(None, |ends, value| {
                let (low, high) = ends.unwrap_or((value, value));
                Some((value.min(low), value.max(high)))
            })
            .unwrap_or((0.0, 1.0));
        let room = 0.04 * (high - low);
        let (low, high) = match scale {
            Scale::Whole => (low - room.max(1.0), high + room.max(1.0)),
            Scale::Percent => (0.0, high + room.max(0.1)),
            // An arrow reaches past its place.
            Scale::Power(_) => {
                ((low - 1.5 * room).floor().min(-1.0), (high + room).ceil().min(room))
            }
        };
        Self { title: title.into(), scale, low, high: high.max(low + 1.0), is_fixed: false }
    }

    pub fn limited(self, limits: Option<(f64, f64)>) -> Self {
        let (low, high) = limits.unwrap_or((self.low, self.high));
        Self { low, high, is_fixed: limits.is_some(), ..self }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    /// Round values with their labels, about as many as there is room for.
    pub fn ticks(&self, room: f64) -> Vec<(f64, String)> {
        let finest = (self.high - self.low) / room.clamp(3.0, 10.0);
        let round = |index: u32| match self.scale {
            Scale::Power(2) => 1 << index,
            _ => [1, 2, 5][index as usize % 3] * 10i64.pow(index / 3),
        };
        let step = (0..50).map(round).find(|&step| step as f64 >= finest).unwrap_or(i64::MAX);
        let multiples =
            (self.low / step as f64).ceil() as i64..=(self.high / step as f64).floor() as i64;
        multiples
            .map(move |multiple| multiple * step)
            .map(|value| (value as f64, self.label(value)))
            .collect()
    }

    fn label(&self, value: i64) -> String {
        match self.scale {
            Scale::Whole => value.to_string(),
            Scale::Percent => format!("{value}%"),
            Scale::Power(base) => power(base, value),
        }
    }
}

pub(super) fn power(base: u32, exponent: i64) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    match exponent {
        0 => "1".into(),
        _ => format!("{base}{}", exponent.to_string().chars().map(raise).collect::<String>()),
    }
}
