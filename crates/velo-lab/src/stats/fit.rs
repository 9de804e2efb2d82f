//! Extrapolation of log DFR as a function of r.

use std::fmt;
use std::str::FromStr;

use super::two_point::Extrapolation;
use super::{Rate, concavity};
use crate::code::is_admissible;
use crate::curve::Curve;
use crate::error::{Error, Result, bad_data};
use crate::names::Named;

/// The search for a block size ends here.
const LARGEST_SEARCHED_R: u32 = 1 << 22;
/// Two points always fit a line perfectly, so they would always be the best.
const FEWEST_IN_BEST_LINEAR: usize = 3;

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
    polynomial: Polynomial,
    warnings: Vec<String>,
}

impl Fit {
    /// Fits the points of a curve that have at least one failure.
    pub fn new(curve: &Curve, method: Method) -> Result<Self> {
        let (usable, blank): (Vec<_>, Vec<_>) =
            curve.points().iter().partition(|(_, rate)| rate.failures() > 0);
        let (count, degree) = (usable.len(), if method == Method::Quadratic { 2 } else { 1 });
        if count <= degree {
            bad_data!(
                "a {method} fit needs failures at {} values of r or more, and there are {count}",
                degree + 1
            );
        }
        let fit_from = |start: usize| Polynomial::least_squares(&usable[start..], degree);
        let start = match method {
            Method::Quadratic => 0,
            Method::TwoPoint => count - 2,
            Method::BestLinear => (0..=count.saturating_sub(FEWEST_IN_BEST_LINEAR))
                .map(|start| (start, fit_from(start).mean_squared_error(&usable[start..])))
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(0, |(start, _)| start),
        };
        let (points, polynomial) = (usable[start..].to_vec(), fit_from(start));

        let mut warnings: Vec<String> = concavity::warning(curve.points()).into_iter().collect();
        if !blank.is_empty() {
            warnings.push(format!("left out for having no failure: r = {}", list(blank.iter())));
        }
        let thin = list(points.iter().filter(|(_, rate)| rate.failures() < 10));
        if !thin.is_empty() {
            warnings.push(format!("the fit rests on fewer than 10 failures at r = {thin}"));
        }
        let last = f64::from(usable[count - 1].0);
        if polynomial.at(last + 1.0) >= polynomial.at(last) {
            warnings.push("the fitted rate does not fall as r grows".into());
        } else if polynomial.coefficients[2] > 0.0 {
            warnings.push("the parabola is not concave: it turns upward at a larger r".into());
        }
        Ok(Self { method, points, polynomial, warnings })
    }

    /// The method.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The points that the fit rests on.
    pub fn points(&self) -> &[(u32, Rate)] {
        &self.points
    }

    /// Reasons to doubt the fit, such as data that are not concave.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// c0, c1 and c2 in log2 DFR = c0 + c1·r + c2·r².
    pub fn coefficients(&self) -> [f64; 3] {
        let Polynomial { centre, coefficients: [c0, c1, c2] } = self.polynomial;
        [c0 - c1 * centre + c2 * centre * centre, c1 - 2.0 * c2 * centre, c2]
    }

    /// log2 of the fitted rate at a block size, at most 0.
    pub fn log2_dfr(&self, r: u32) -> f64 {
        self.polynomial.at(r.into()).min(0.0)
    }

    /// For a two-point fit, the interval for log2 DFR that combines two Clopper-Pearson intervals.
    pub fn simple_interval(&self, r: u32, confidence: f64) -> Option<(f64, f64)> {
        self.extrapolation(r).map(|line| at_most_zero(line.simple_interval(confidence)))
    }

    /// For a two-point fit, the narrower interval that comes from beta posteriors.
    pub fn posterior_interval(&self, r: u32, confidence: f64) -> Option<(f64, f64)> {
        self.extrapolation(r).map(|line| at_most_zero(line.posterior_interval(confidence)))
    }

    fn extrapolation(&self, r: u32) -> Option<Extrapolation> {
        (self.method == Method::TwoPoint)
            .then(|| Extrapolation::new(self.points[0], self.points[1], r))
    }

    /// The least admissible r at which the fit is falling and meets the target, if there is one.
    pub fn least_r(&self, log2_target: f64) -> Option<u32> {
        let at = |r: u32| self.polynomial.at(r.into());
        (3..=LARGEST_SEARCHED_R)
            .find(|&r| at(r) <= log2_target && at(r + 1) < at(r) && is_admissible(r))
    }
}

fn at_most_zero((low, high): (f64, f64)) -> (f64, f64) {
    (low.min(0.0), high.min(0.0))
}

fn list<'a>(points: impl Iterator<Item = &'a (u32, Rate)>) -> String {
    points.map(|(r, _)| r.to_string()).collect::<Vec<_>>().join(", ")
}

/// A polynomial in r - centre. Powers of r itself would make the fit ill-conditioned.
#[derive(Clone, Copy, Debug)]
struct Polynomial {
    centre: f64,
    coefficients: [f64; 3],
}

impl Polynomial {
    /// Projects on 1, x and x² - skew·x - variance, which are orthogonal over the points.
    fn least_squares(points: &[(u32, Rate)], degree: usize) -> Self {
        let count = points.len() as f64;
        let centre = points.iter().map(|&(r, _)| f64::from(r)).sum::<f64>() / count;
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(r, rate)| term(f64::from(r) - centre, rate.log2())).sum::<f64>()
                / count
        };
        let variance = mean(&|x, _| x * x);
        let skew = mean(&|x, _| x * x * x) / variance;
        let bend = |x: f64| x * x - skew * x - variance;
        let c2 = if degree == 2 {
            mean(&|x, y| bend(x) * y) / mean(&|x, _| bend(x).powi(2))
        } else {
            0.0
        };
        let coefficients =
            [mean(&|_, y| y) - c2 * variance, mean(&|x, y| x * y) / variance - c2 * skew, c2];
        Self { centre, coefficients }
    }

    fn at(&self, r: f64) -> f64 {
        let ([c0, c1, c2], x) = (self.coefficients, r - self.centre);
        c0 + x * (c1 + x * c2)
    }

    fn mean_squared_error(&self, points: &[(u32, Rate)]) -> f64 {
        points.iter().map(|&(r, rate)| (self.at(r.into()) - rate.log2()).powi(2)).sum::<f64>()
            / points.len() as f64
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
            "best-linear" | "linear" => Ok(Self::BestLinear),
            "two-point" => Ok(Self::TwoPoint),
            "quadratic" => Ok(Self::Quadratic),
            _ => Named::new(text).unknown("a method", "best-linear, two-point or quadratic"),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BestLinear => "best-linear",
            Self::TwoPoint => "two-point",
            Self::Quadratic => "quadratic",
        })
    }
}
