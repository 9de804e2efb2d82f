//! Lines and parabolas through log2 of the rate, with their sampling error.

use std::f64::consts::LN_2;

use super::Rate;

/// Two points always fit a line perfectly, so they would always be the best.
const FEWEST_IN_BEST_LINEAR: usize = 3;

/// A polynomial in r - centre. Powers of r itself would make the fit ill-conditioned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Polynomial {
    pub centre: f64,
    pub coefficients: [f64; 3],
    pub covariance: [[f64; 3]; 3],
}

impl Polynomial {
    /// Projects on 1, x and x² - skew·x - variance, which are orthogonal over the points.
    pub fn least_squares(points: &[(u32, Rate)], degree: usize) -> Self {
        let count = points.len() as f64;
        let centre = points.iter().map(|&(r, _)| f64::from(r)).sum::<f64>() / count;
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(r, rate)| term(f64::from(r) - centre, rate.log2())).sum::<f64>()
                / count
        };
        let variance = mean(&|x, _| x * x);
        let skew = mean(&|x, _| x * x * x) / variance;
        let bend = |x: f64| x * x - skew * x - variance;
        let norm = if degree == 2 { mean(&|x, _| bend(x).powi(2)) } else { f64::INFINITY };
        let from_means = |y: f64, xy: f64, bent: f64| {
            let c2 = if degree == 2 { bent / norm } else { 0.0 };
            [y - c2 * variance, xy / variance - c2 * skew, c2]
        };
        let coefficients =
            from_means(mean(&|_, y| y), mean(&|x, y| x * y), mean(&|x, y| bend(x) * y));

        // The coefficients are linear in each point's height, and so pass its error on.
        let mut covariance = [[0.0; 3]; 3];
        for &(r, rate) in points {
            let x = f64::from(r) - centre;
            let pull = from_means(1.0 / count, x / count, bend(x) / count);
            let successes = (1.0 - rate.estimate()).max(1.0 / rate.trials() as f64);
            let own = successes / (rate.failures() as f64 * LN_2 * LN_2);
            for (row, one) in covariance.iter_mut().zip(pull) {
                row.iter_mut().zip(pull).for_each(|(sum, other)| *sum += own * one * other);
            }
        }
        Self { centre, coefficients, covariance }
    }

    pub fn at(&self, r: f64) -> f64 {
        let ([c0, c1, c2], x) = (self.coefficients, r - self.centre);
        c0 + x * (c1 + x * c2)
    }

    /// The standard error of [`at`](Self::at).
    pub fn deviation(&self, r: f64) -> f64 {
        let x = r - self.centre;
        let at = |[c0, c1, c2]: [f64; 3]| c0 + x * (c1 + x * c2);
        at(self.covariance.map(at)).abs().sqrt()
    }
}

/// Where the tail starts whose least-squares line has the least mean squared error.
pub(super) fn straightest_tail(points: &[(u32, Rate)]) -> usize {
    // Welford's updates of the means and of the sums of products about them, from the last point back.
    let (mut mean_x, mut mean_y, mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0, 0.0, 0.0);
    let mut best = (0, f64::INFINITY);
    for (start, &(r, rate)) in points.iter().enumerate().rev() {
        let (x, y, count) = (f64::from(r), rate.log2(), points.len() - start);
        let (dx, dy) = (x - mean_x, y - mean_y);
        mean_x += dx / count as f64;
        mean_y += dy / count as f64;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
        let error = (yy - xy * xy / xx) / count as f64;
        if count >= FEWEST_IN_BEST_LINEAR && error <= best.1 {
            best = (start, error);
        }
    }
    best.0
}
