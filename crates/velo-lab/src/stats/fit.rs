//! Extrapolation of log DFR as a function of r.

use std::cmp::Reverse;
use std::f64::consts::LN_2;
use std::fmt;
use std::str::FromStr;

use super::polynomial::{Polynomial, straightest_tail};
use super::two_point::Extrapolation;
use super::weighted::{Evidence, Line, Reading, anchors};
use super::{Rate, concavity, normal_reach};
use crate::code::{MAX_R, is_admissible};
use crate::curve::{Class, Curve};
use crate::error::{Error, Result, bad_data};
use crate::names::Named;

/// The search for a block size ends here.
pub(super) const LARGEST_SEARCHED_R: u32 = 1 << 22;

/// A way to extrapolate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// `best-linear`: of the least-squares lines through the last three or more points, the one
    /// with the least mean squared error (Drucker, Gueron and Kostic).
    BestLinear,
    /// `two-point`: the line through the last two points (Sendrier and Vasseur).
    TwoPoint,
    /// `quadratic`: the least-squares parabola through all points.
    Quadratic,
    /// `weighted`: the line of greatest likelihood through the most last points that one line fits.
    /// Each count and each converged rare-event estimate has a say in keeping with its precision.
    Weighted,
}

/// A curve fitted to log2 DFR. It is an estimate, and an upper bound only if the truth is concave.
///
/// ```
/// use velo_lab::{Curve, Fit, Method, Rate};
///
/// let points = [(10037, Rate::new(66391, 3747161784)?), (10253, Rate::new(5, 1445221866)?)];
/// let fit = Fit::new(&Curve::new("BGF", points)?, Method::TwoPoint)?;
/// assert!((fit.log2_dfr(12323) + 146.20).abs() < 0.01);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    method: Method,
    points: Vec<(u32, Rate)>,
    block_sizes: Vec<u32>,
    estimated: Vec<u32>,
    polynomial: Polynomial,
    class: Option<Class>,
    warnings: Vec<String>,
}

impl Fit {
    /// The fewest failures of a point that [`new`](Self::new) takes at its word. With fewer, a
    /// point's rate is uncertain by over a bit, and extrapolation multiplies that.
    pub const MIN_FAILURES: u64 = 5;

    /// Fits a curve, leaving out the points with under [`MIN_FAILURES`](Self::MIN_FAILURES) failures.
    pub fn new(curve: &Curve, method: Method) -> Result<Self> {
        Self::with_min_failures(curve, method, Self::MIN_FAILURES)
    }

    /// Fits the points with at least so many failures. If the method needs more points than that,
    /// it takes those with the most failures among the rest, and warns. A weighted fit leaves none out.
    pub fn with_min_failures(curve: &Curve, method: Method, min_failures: u64) -> Result<Self> {
        if method == Method::Weighted {
            return Self::weighted(curve, None);
        }
        let degree = if method == Method::Quadratic { 2 } else { 1 };
        let mut counts: Vec<u64> = curve.points().iter().map(|(_, rate)| rate.failures()).collect();
        counts.retain(|&failures| failures > 0);
        counts.sort_unstable_by_key(|&failures| Reverse(failures));
        let Some(&affordable) = counts.get(degree) else {
            bad_data!(
                "a {method} fit needs failures at {} values of r or more, and there are {}",
                degree + 1,
                counts.len()
            );
        };
        let least = min_failures.clamp(1, affordable);
        let (usable, left_out): (Vec<_>, Vec<_>) =
            curve.points().iter().partition(|(_, rate)| rate.failures() >= least);
        let start = match method {
            Method::Quadratic | Method::Weighted => 0,
            Method::TwoPoint => usable.len() - 2,
            Method::BestLinear => straightest_tail(&usable),
        };
        let points = usable[start..].to_vec();
        let polynomial = Polynomial::least_squares(&points, degree);
        let mut fit = Self {
            method,
            block_sizes: points.iter().map(|&(r, _)| r).collect(),
            estimated: Vec::new(),
            points,
            polynomial,
            class: curve.class(),
            warnings: Vec::new(),
        };
        fit.warnings.extend(concavity::warning(curve));
        fit.warn_of_points(&left_out, least);
        fit.warn_of_curve(curve);
        Ok(fit)
    }

    /// The weighted line through the last points, or through those around a rate.
    pub(super) fn weighted(curve: &Curve, log2_dfr: Option<f64>) -> Result<Self> {
        let all = Reading::all(curve);
        let line = match log2_dfr {
            Some(log2) => Line::around(&all, log2 * LN_2),
            None => Line::through_tail(&all),
        };
        let Some(line) = line else {
            bad_data!(
                "a weighted fit needs failures or converged estimates at 2 values of r or more, and \
                 there are {}",
                anchors(&all).len()
            );
        };
        let readings = &all[line.window.clone()];
        let mut fit = Self {
            method: Method::Weighted,
            points: Vec::new(),
            block_sizes: anchors(readings).into_iter().map(|index| readings[index].r).collect(),
            estimated: Vec::new(),
            polynomial: line.polynomial(),
            class: curve.class(),
            warnings: Vec::new(),
        };
        for &Reading { r, evidence } in readings {
            match evidence {
                Evidence::Counts(rate) => fit.points.push((r, rate)),
                Evidence::Estimate { .. } => fit.estimated.push(r),
            }
        }
        fit.estimated.dedup();
        if log2_dfr.is_none_or(|log2| log2 < fit.log2_dfr(fit.last())) {
            fit.warnings.extend(concavity::warning(curve));
        }
        if !line.fits() {
            fit.warnings.push("no line fits these points within their errors".into());
        }
        // A window that ends early makes no claim about the estimates beyond it.
        let end = all.get(line.window.end).map_or(u32::MAX, |next| next.r);
        fit.warn_of_curve(&curve.clone().only(|r| r < end));
        Ok(fit)
    }

    fn last(&self) -> u32 {
        self.block_sizes[self.block_sizes.len() - 1]
    }

    fn warn_of_curve(&mut self, curve: &Curve) {
        let mut above = Vec::new();
        for (r, estimate) in curve.estimates().iter().filter(|(r, _)| *r > self.last()) {
            let low = estimate.rate(0.95).ci.0.log2();
            if low > self.log2_dfr(*r) {
                above.push(format!("2^{low:.1} at r = {r}"));
            }
        }
        if !above.is_empty() {
            let cause = "the fit is too low for the rare-event estimates, which are at least";
            self.warnings.push(format!("{cause} {}", above.join(", ")));
        }
        self.warn_of_shape();
        self.warnings.extend(curve.warnings());
    }

    fn warn_of_points(&mut self, left_out: &[(u32, Rate)], least: u64) {
        let (blank, few): (Vec<_>, Vec<_>) =
            left_out.iter().copied().partition(|(_, rate)| rate.failures() == 0);
        let mut thin = self.points.clone();
        thin.retain(|(_, rate)| rate.failures() < 10);
        // The first sign of an error floor is a few failures where the fit expects none.
        let mut above = few.clone();
        above.retain(|&(r, rate)| rate.log2_interval(0.99).0 > self.log2_dfr(r));
        for (points, cause) in [
            (blank, "left out for having no failure:".into()),
            (few, format!("left out for having fewer than {least} failures:")),
            (above, "the fit is too low for the failures that were seen at".into()),
            (thin, "the fit rests on fewer than 10 failures at".into()),
        ] {
            if !points.is_empty() {
                let sizes: Vec<_> = points.iter().map(|(r, _)| r.to_string()).collect();
                self.warnings.push(format!("{cause} r = {}", sizes.join(", ")));
            }
        }
    }

    fn warn_of_shape(&mut self) {
        let last = f64::from(self.last());
        if self.polynomial.at(last + 1.0) >= self.polynomial.at(last) {
            self.warnings.push("the fitted rate does not fall as r grows".into());
        } else if self.polynomial.coefficients[2] > 0.0 {
            self.warnings.push("the parabola is not concave: it turns upward at a larger r".into());
        }
    }

    /// The method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The block sizes, two or more, whose failures or estimates the fit rests on.
    pub fn block_sizes(&self) -> &[u32] {
        &self.block_sizes
    }

    /// Those of the [`block_sizes`](Self::block_sizes) that have a rare-event estimate.
    pub fn estimated_block_sizes(&self) -> &[u32] {
        &self.estimated
    }

    /// Whether a block size lies outside those that the fit rests on.
    pub fn is_extrapolated(&self, r: u32) -> bool {
        !(self.block_sizes[0]..=self.last()).contains(&r)
    }

    /// The counted points that the fit rests on.
    pub fn points(&self) -> &[(u32, Rate)] {
        &self.points
    }

    /// Reasons to doubt the fit, such as data that are not concave.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// c0, c1 and c2 in log2 DFR = c0 + c1·r + c2·r².
    pub fn coefficients(&self) -> [f64; 3] {
        let Polynomial { centre, coefficients: [c0, c1, c2], .. } = self.polynomial;
        [c0 - c1 * centre + c2 * centre * centre, c1 - 2.0 * c2 * centre, c2]
    }

    /// log2 of the fitted rate at a block size, at most 0.
    pub fn log2_dfr(&self, r: u32) -> f64 {
        self.polynomial.at(r.into()).min(0.0)
    }

    /// The interval for log2 DFR that the sampling error of the points allows. It does not allow
    /// for a true curve of another shape than the fit's.
    pub fn interval(&self, r: u32, confidence: f64) -> (f64, f64) {
        at_most_zero(self.band(r, normal_reach(confidence)))
    }

    fn band(&self, r: u32, reach: f64) -> (f64, f64) {
        let (middle, deviation) =
            (self.polynomial.at(r.into()), self.polynomial.deviation(r.into()));
        (middle - reach * deviation, middle + reach * deviation)
    }

    /// For a fit through two points, the interval for log2 DFR that combines two Clopper-Pearson intervals.
    pub fn simple_interval(&self, r: u32, confidence: f64) -> Option<(f64, f64)> {
        self.extrapolation(r).map(|line| at_most_zero(line.simple_interval(confidence)))
    }

    /// For a fit through two points, the narrower interval that comes from beta posteriors.
    pub fn posterior_interval(&self, r: u32, confidence: f64) -> Option<(f64, f64)> {
        self.extrapolation(r).map(|line| at_most_zero(line.posterior_interval(confidence)))
    }

    fn extrapolation(&self, r: u32) -> Option<Extrapolation> {
        (self.points.len() == 2 && self.method != Method::Weighted)
            .then(|| Extrapolation::new(self.points[0], self.points[1], r))
    }

    /// The least admissible r at which the fit is falling and meets the target, if there is one.
    pub fn least_r(&self, log2_target: f64) -> Option<u32> {
        let at = |r: u32| self.polynomial.at(r.into());
        (3..=LARGEST_SEARCHED_R).find(|&r| at(r) <= log2_target && self.is_candidate(r))
    }

    /// The admissible block sizes around [`least_r`](Self::least_r) at which each end of the
    /// [`interval`](Self::interval) meets the target. The upper end may never do so.
    pub fn least_r_interval(
        &self,
        log2_target: f64,
        confidence: f64,
    ) -> Option<(u32, Option<u32>)> {
        let (least, reach) = (self.least_r(log2_target)?, normal_reach(confidence));
        let possible = (3..least).rev().take_while(|&r| self.band(r, reach).0 <= log2_target);
        let low = (possible.last().unwrap_or(least)..least).find(|&r| is_admissible(r));
        let is_sure = |&r: &u32| self.band(r, reach).1 <= log2_target && is_admissible(r);
        Some((low.unwrap_or(least), (least..=LARGEST_SEARCHED_R).find(is_sure)))
    }

    /// If the curve was measured within a class of keys or errors, log2 of the class's share of all
    /// of them. Added to [`log2_dfr`](Self::log2_dfr), it gives the class's part of the DFR.
    pub fn log2_density(&self, r: u32) -> Option<f64> {
        self.class?.log2_density(r)
    }

    /// For a curve within a class, the least admissible r at which density times rate meets the
    /// target. The search runs from the fit's first point to [`MAX_R`].
    pub fn least_r_with_density(&self, log2_target: f64) -> Option<u32> {
        let class = self.class?;
        let meets = |r| {
            class.log2_density(r).is_some_and(|density| density + self.log2_dfr(r) <= log2_target)
        };
        (self.block_sizes[0]..=MAX_R).find(|&r| self.is_candidate(r) && meets(r))
    }

    fn is_candidate(&self, r: u32) -> bool {
        self.polynomial.at(f64::from(r) + 1.0) < self.polynomial.at(r.into()) && is_admissible(r)
    }
}

fn at_most_zero((low, high): (f64, f64)) -> (f64, f64) {
    (low.min(0.0), high.min(0.0))
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
            "best-linear" | "linear" => Ok(Self::BestLinear),
            "two-point" => Ok(Self::TwoPoint),
            "quadratic" => Ok(Self::Quadratic),
            "weighted" => Ok(Self::Weighted),
            _ => Named::new(text)
                .unknown("a method", "weighted, best-linear, two-point or quadratic"),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BestLinear => "best-linear",
            Self::TwoPoint => "two-point",
            Self::Quadratic => "quadratic",
            Self::Weighted => "weighted",
        })
    }
}
