//! Thresholds that are affine in the syndrome weight: the published lines, and new ones for any r.

use super::binomial::{Counters, mean_syndrome_weight, xi};
use crate::code::Code;

/// f(S) = slope·S + intercept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub slope: f64,
    pub intercept: f64,
}

impl Line {
    pub fn at(self, syndrome_weight: u32) -> f64 {
        self.slope * f64::from(syndrome_weight) + self.intercept
    }

    const fn new(slope: f64, intercept: f64) -> Option<Self> {
        Some(Self { slope, intercept })
    }

    /// Rounds 1 and 2. Each parameter set has its own column weight, which therefore selects it.
    pub fn round_2(d: u32) -> Option<Self> {
        match d {
            71 => Self::new(0.0069721, 13.530),
            103 => Self::new(0.0052936, 15.932),
            137 => Self::new(0.0043536, 17.489),
            // BIKE-3
            67 => Self::new(0.0060515, 13.209),
            99 => Self::new(0.0046692, 15.561),
            133 => Self::new(0.0038459, 17.061),
            _ => None,
        }
    }

    /// Round 3 to specification v5.1. BIKE-3, which was withdrawn, keeps its older lines.
    pub fn round_4(d: u32) -> Option<Self> {
        match d {
            71 => Self::new(0.0069722, 13.530),
            103 => Self::new(0.005265, 15.2588),
            137 => Self::new(0.00402312, 17.8785),
            _ => Self::round_2(d),
        }
    }

    /// Specification v5.2.
    pub fn bike_flip(d: u32) -> Option<Self> {
        match d {
            71 => Self::new(0.006254868353074983, 11.101432337243956),
            103 => Self::new(0.004533882596007288, 13.282669604666431),
            137 => Self::new(0.0036083738659016262, 15.430866686308178),
            _ => None,
        }
    }

    /// The tangent of the binomial model at the mean syndrome weight, if the model holds there.
    pub fn refit(code: Code, noise: u32) -> Option<Self> {
        let mean = mean_syndrome_weight(code, noise).floor();
        let xi = xi(code, code.t, u32::MAX);
        let crossing = |weight| Counters::new(code, weight, code.t, xi * weight).crossing();
        let slope = crossing(mean + 1.0) - crossing(mean);
        Self::new(slope, crossing(mean) - slope * mean).filter(|_| slope.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refitting_gives_the_constants_of_bike_flip() {
        for (r, d, t) in [(12323, 71, 134), (24659, 103, 199), (40973, 137, 264)] {
            let derived = Line::refit(Code { r, d, t }, 0).unwrap();
            let published = Line::bike_flip(d).unwrap();
            assert!((derived.slope / published.slope - 1.0).abs() < 1e-7, "{derived:?}");
            assert!((derived.intercept / published.intercept - 1.0).abs() < 1e-7, "{derived:?}");
        }
    }
}
