//! The block size that a decoder needs for a target rate.

use super::fit::{Fit, LARGEST_SEARCHED_R};
use super::{DOUBT, bounds};
use crate::code::is_admissible;
use crate::curve::Curve;
use crate::error::{Result, require};

/// Between points whose rates are more bits apart than this, a curve may bend noticeably.
const WIDEST_GAP: f64 = 8.0;

/// The answer to "which r do I need?".
///
/// ```
/// use velo_lab::{Curve, Rate, Sizing};
///
/// let points = [(9803, Rate::new(2355, 40000)?), (9901, Rate::new(595, 120000)?)];
/// let sizing = Sizing::new(&Curve::new("BGF", points)?, -6.0, 0.99)?;
/// assert_eq!((sizing.r, sizing.measured_r), (Some(9859), Some(9901)));
/// assert!(!sizing.extrapolated);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// The least admissible r at which the fit meets the target. There is none if the fit does not
    /// fall, or if a measurement at that r or above is too high.
    pub r: Option<u32>,
    /// The admissible block sizes that sampling error allows. The data may set no upper end.
    pub interval: (u32, Option<u32>),
    /// Whether the answer lies outside the measured points. An error floor would then make it too small.
    pub extrapolated: bool,
    /// The least measured r whose whole interval meets the target. It needs no fit, and may not be admissible.
    pub measured_r: Option<u32>,
    /// The weighted line through the points around the target, or through the last ones.
    pub fit: Fit,
    /// Reasons to doubt the answer, with those of the fit.
    pub warnings: Vec<String>,
}

impl Sizing {
    /// Answers from the counts and the converged estimates of a curve.
    pub fn new(curve: &Curve, log2_target: f64, confidence: f64) -> Result<Self> {
        require!((-1e6..0.0).contains(&log2_target), "log2 of the target must be below 0");
        require!(confidence > 0.0 && confidence < 1.0, "the confidence must be between 0 and 1");
        let fit = Fit::weighted(curve, Some(log2_target))?;
        let mut warnings = fit.warnings().to_vec();

        let too_high = bounds(curve, DOUBT).into_iter().rfind(|&(_, (low, _))| low > log2_target);
        let too_small = too_high.map_or(0, |(r, _)| r);
        let least = (too_small.saturating_add(1)..=u32::MAX).find(|&r| is_admissible(r));
        let least = least.unwrap_or(u32::MAX);
        let mut found = fit.least_r(log2_target).zip(fit.least_r_interval(log2_target, confidence));
        if let Some((r, _)) = found.take_if(|(r, _)| *r <= too_small) {
            warnings.push(format!(
                "the fit meets the target at r = {r}, but the rate at r = {too_small} is above it"
            ));
        } else if found.is_none() {
            warnings
                .push(format!("the fit does not fall to the target by r = {LARGEST_SEARCHED_R}"));
        }
        let r = found.map(|(r, _)| r);
        let interval = found.map_or((least, None), |(_, (low, high))| (low.max(least), high));

        // The admissible r may lie just past the last point, though the line crosses before it.
        let sizes = fit.block_sizes();
        let [first, last] = [sizes[0], sizes[sizes.len() - 1]].map(|r| fit.log2_dfr(r));
        let extrapolated = r.is_none() || !(last..=first).contains(&log2_target);
        let height = |r| fit.log2_dfr(r) - log2_target;
        let around = sizes.windows(2).find(|pair| height(pair[0]) > 1.0 && height(pair[1]) < -1.0);
        if let Some(&[left, right]) =
            around.filter(|pair| height(pair[0]) - height(pair[1]) > WIDEST_GAP)
        {
            warnings.push(format!(
                "the curve is taken to be straight from r = {left} to r = {right}, where it falls by \
                 {:.0} bits; measure a point between them",
                height(left) - height(right)
            ));
        }
        let meets = |&(r, (_, high)): &(u32, (f64, f64))| r > too_small && high <= log2_target;
        let measured_r = bounds(curve, confidence).into_iter().find(meets).map(|(r, _)| r);
        Ok(Self { r, interval, extrapolated, measured_r, fit, warnings })
    }
}
