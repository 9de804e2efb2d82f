//! Intervals for the line through two measured rates (Vasseur's thesis, chapter 14).

use super::Rate;

/// log2 p3 = w1·log2 p1 + w2·log2 p2, as the two rates with their weights -A and 1 + A.
pub(super) struct Extrapolation([(Rate, f64); 2]);

impl Extrapolation {
    pub fn new((r1, first): (u32, Rate), (r2, second): (u32, Rate), r3: u32) -> Self {
        let a = (f64::from(r3) - f64::from(r2)) / (f64::from(r2) - f64::from(r1));
        Self([(first, -a), (second, 1.0 + a)])
    }

    /// Combines opposite ends of two Clopper-Pearson intervals that share the risk equally.
    pub fn simple_interval(&self, confidence: f64) -> (f64, f64) {
        self.0.iter().fold((0.0, 0.0), |(low, high), &(rate, weight)| {
            let ends = rate.log2_interval((1.0 + confidence) / 2.0);
            let (one, other) = (weight * ends.0, weight * ends.1);
            (low + one.min(other), high + one.max(other))
        })
    }

    /// Quantiles of log2 p3 when each rate has its beta posterior.
    pub fn posterior_interval(&self, confidence: f64) -> (f64, f64) {
        // Averaging over the term of smaller spread keeps the integrand smooth.
        let spread = |&(rate, weight): &(Rate, f64)| {
            let (low, high) = rate.log2_interval(0.9);
            weight.abs() * (high - low)
        };
        let [mut narrow, mut wide] = self.0;
        if spread(&narrow) > spread(&wide) {
            std::mem::swap(&mut narrow, &mut wide);
        }
        let (outer, inner) = (narrow.0.posterior(), wide.0.posterior());
        let cdf = |log2_p3: f64| {
            let below =
                outer.mean_of(|p| inner.cdf(((log2_p3 - narrow.1 * p.log2()) / wide.1).exp2()));
            if wide.1 > 0.0 { below } else { 1.0 - below }
        };
        // The simple interval at a far higher confidence brackets the answer.
        let bracket = self.simple_interval(1.0 - (1.0 - confidence) / 100.0);
        let quantile = |probability: f64| {
            let (mut low, mut high) = bracket;
            for _ in 0..40 {
                let middle = (low + high) / 2.0;
                *(if cdf(middle) < probability { &mut low } else { &mut high }) = middle;
            }
            low
        };
        (quantile((1.0 - confidence) / 2.0), quantile((1.0 + confidence) / 2.0))
    }
}
