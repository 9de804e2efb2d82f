//! The line of greatest likelihood through counts and converged estimates, and the points to trust it on.
//!
//! A count enters by its likelihood, not by its logarithm, so that few failures or none bring no
//! bias. Rates are natural logarithms here.

use std::f64::consts::LN_2;
use std::ops::Range;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::polynomial::Polynomial;
use super::{Rate, normal_reach};
use crate::curve::Curve;

/// Points are not on a line if chance would scatter them so widely less often than this.
const SIGNIFICANCE: f64 = 0.05;
/// A local line has enough points once its slope is so many times its standard error.
const SURE_SLOPE: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) enum Evidence {
    Counts(Rate),
    Estimate { ln_dfr: f64, deviation: f64 },
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub r: u32,
    pub evidence: Evidence,
}

/// What a reading says of a fitted rate.
struct Verdict {
    /// The slope and the curvature of its log-likelihood.
    score: f64,
    weight: f64,
    /// Its share of chi-squared.
    deviance: f64,
}

impl Reading {
    /// The counts and the converged estimates of a curve, by increasing r.
    pub fn all(curve: &Curve) -> Vec<Self> {
        let counted = curve.points().iter().map(|&(r, rate)| (r, Evidence::Counts(rate)));
        let estimated = curve.estimates().iter().filter_map(|(r, estimate)| {
            let rate = estimate.rate(0.95);
            let reach = (rate.dfr / rate.ci.0).max(rate.ci.1 / rate.dfr).ln();
            let deviation = (reach / normal_reach(0.95)).max(1e-6);
            (rate.converged && rate.dfr > 0.0 && reach.is_finite())
                .then(|| (*r, Evidence::Estimate { ln_dfr: rate.dfr.ln(), deviation }))
        });
        let mut all: Vec<_> =
            counted.chain(estimated).map(|(r, evidence)| Self { r, evidence }).collect();
        all.sort_by_key(|reading| reading.r);
        all
    }

    /// It has none if no trial failed.
    pub fn ln_dfr(&self) -> Option<f64> {
        match self.evidence {
            Evidence::Counts(rate) => (rate.failures() > 0).then(|| rate.estimate().ln()),
            Evidence::Estimate { ln_dfr, .. } => Some(ln_dfr),
        }
    }

    fn verdict(&self, fitted: f64) -> Verdict {
        match self.evidence {
            Evidence::Estimate { ln_dfr, deviation } => {
                let (weight, gap) = (deviation.powi(-2), ln_dfr - fitted);
                Verdict { score: weight * gap, weight, deviance: weight * gap * gap }
            }
            Evidence::Counts(rate) if rate.failures() == 0 => {
                let expected = rate.trials() as f64 * fitted.exp();
                Verdict { score: -expected, weight: expected, deviance: 2.0 * expected }
            }
            // Poisson's likelihood, scaled to the binomial variance. Unlike the binomial one, it
            // lets a line pass above a rate of 1.
            Evidence::Counts(rate) => {
                let count = rate.failures() as f64 / (1.0 - rate.estimate()).max(0.1);
                let gap = fitted - rate.estimate().ln();
                let deviance = 2.0 * count * (gap.exp_m1() - gap);
                Verdict { score: -count * gap.exp_m1(), weight: count * gap.exp(), deviance }
            }
        }
    }
}

/// A line, and the readings that it was fitted to.
pub(super) struct Line {
    pub window: Range<usize>,
    centre: f64,
    height: f64,
    slope: f64,
    /// The inverse variances of the height and of the slope, which are independent at the centre.
    precision: (f64, f64),
    deviance: f64,
    freedom: usize,
}

impl Line {
    /// The line through the most last points that one line fits.
    pub fn through_tail(readings: &[Reading]) -> Option<Self> {
        let &[.., shortest, _] = &anchors(readings)[..] else { return None };
        let mut start = 0;
        loop {
            let line = Self::new(readings, start..readings.len());
            if line.fits() || start == shortest {
                return Some(line);
            }
            // Steps of a twentieth keep the search of a long curve linear.
            start += (shortest - start).div_ceil(20);
        }
    }

    /// The line through the fewest points around a rate that fix its slope. Below all points, it is the tail's.
    pub fn around(readings: &[Reading], ln_dfr: f64) -> Option<Self> {
        let anchors = anchors(readings);
        let is_above = |&&index: &&usize| {
            let mut here = readings[index..].iter().filter_map(Reading::ln_dfr);
            here.next().is_some_and(|own| own > ln_dfr)
        };
        let above = anchors.iter().filter(is_above).count();
        if anchors.len() < 2 || above == anchors.len() {
            return Self::through_tail(readings);
        }
        let middle = above.max(1);
        let line = |reach: usize| {
            let start = anchors[middle.saturating_sub(reach)];
            Self::new(readings, start..*anchors.get(middle + reach).unwrap_or(&readings.len()))
        };
        let (mut best, mut reach) = (line(1), 1);
        while best.slope * best.precision.1.sqrt() > -SURE_SLOPE && reach < anchors.len() {
            reach += reach.div_ceil(4);
            let wider = line(reach);
            if wider.fits() {
                best = wider;
            }
        }
        Some(best)
    }

    /// Newton's method, from a level line. The likelihood is concave, so it has one peak.
    fn new(all: &[Reading], window: Range<usize>) -> Self {
        let readings = &all[window.clone()];
        let height = readings.iter().filter_map(Reading::ln_dfr).fold(f64::INFINITY, f64::min);
        let mut line = Self {
            window,
            centre: 0.0,
            height,
            slope: 0.0,
            precision: (0.0, 0.0),
            deviance: 0.0,
            freedom: 0,
        };
        for _ in 0..500 {
            let verdicts: Vec<_> = readings
                .iter()
                .map(|one| (f64::from(one.r), one.verdict(line.at(one.r))))
                .collect();
            let sum = |term: &dyn Fn(f64, &Verdict) -> f64| {
                verdicts.iter().map(|(r, verdict)| term(*r, verdict)).sum::<f64>()
            };
            let weight = sum(&|_, one| one.weight);
            let centre = sum(&|r, one| one.weight * r) / weight;
            line.height += line.slope * (centre - line.centre);
            line.centre = centre;
            line.precision = (weight, sum(&|r, one| one.weight * (r - centre).powi(2)));
            line.deviance = sum(&|_, one| one.deviance);
            let rise = sum(&|_, one| one.score) / weight;
            let turn = sum(&|r, one| one.score * (r - centre)) / line.precision.1;
            let deviance = |share: f64| {
                let moved = |r: u32| line.at(r) + share * (rise + turn * (f64::from(r) - centre));
                readings.iter().map(|one| one.verdict(moved(one.r)).deviance).sum::<f64>()
            };
            let mut shares = (0..100).map(|halvings| 0.5f64.powi(halvings));
            let is_done = rise * rise * weight + turn * turn * line.precision.1 < 1e-12;
            let better =
                if is_done { None } else { shares.find(|&share| deviance(share) < line.deviance) };
            let Some(share) = better else { break };
            line.height += share * rise;
            line.slope += share * turn;
        }
        // No failure where none was expected is no test of the line.
        let is_test =
            |one: &&Reading| one.ln_dfr().is_some() || one.verdict(line.at(one.r)).weight > 0.5;
        line.freedom = readings.iter().filter(is_test).count() - 2;
        line
    }

    fn at(&self, r: u32) -> f64 {
        self.height + self.slope * (f64::from(r) - self.centre)
    }

    /// Whether sampling error explains the distances of the points from the line.
    pub fn fits(&self) -> bool {
        let chance =
            |law: ChiSquared| law.sf(if self.deviance < 1e9 { self.deviance } else { 1e9 });
        ChiSquared::new(self.freedom as f64).ok().is_none_or(|law| chance(law) >= SIGNIFICANCE)
    }

    /// In log2. Points that scatter more than they should widen the interval, and less never narrows it.
    pub fn polynomial(&self) -> Polynomial {
        let scatter = (self.deviance / self.freedom.max(1) as f64).max(1.0) / (LN_2 * LN_2);
        let (height, slope) = (scatter / self.precision.0, scatter / self.precision.1);
        Polynomial {
            centre: self.centre,
            coefficients: [self.height / LN_2, self.slope / LN_2, 0.0],
            covariance: [[height, 0.0, 0.0], [0.0, slope, 0.0], [0.0; 3]],
        }
    }
}

/// Where the readings start of each block size that has a rate above 0. A line needs two of them.
pub(super) fn anchors(readings: &[Reading]) -> Vec<usize> {
    let (mut anchors, mut start) = (Vec::new(), 0);
    for here in readings.chunk_by(|a, b| a.r == b.r) {
        anchors.extend(here.iter().any(|reading| reading.ln_dfr().is_some()).then_some(start));
        start += here.len();
    }
    anchors
}
