//! The beta distribution, for counts up to 2^64.
//!
//! The continued fraction in statrs stops after 140 terms and subtracts log-gamma values, so it loses
//! its accuracy at the billions of trials that the papers use. This integrates the density instead,
//! on the logit scale, where it is smooth and log-concave for every count.

const CELLS: usize = 20_000;
/// The integral ends where the density has fallen to e^-40 of its peak.
const LN_NEGLIGIBLE: f64 = -40.0;

/// The distribution function at evenly spaced values of logit(p).
pub(super) struct Beta {
    first: f64,
    spacing: f64,
    cumulative: Vec<f64>,
}

impl Beta {
    /// Both parameters must be at least 1.
    pub fn new(a: f64, b: f64) -> Self {
        // Written from the side of the smaller parameter, where nothing large cancels.
        let (small, sign) = if a <= b { (a, 1.0) } else { (b, -1.0) };
        let ln_density = |offset: f64| {
            small * sign * offset - (a + b) * (small / (a + b) * (sign * offset).exp_m1()).ln_1p()
        };
        let reach = |mut offset: f64| {
            while ln_density(offset) > LN_NEGLIGIBLE {
                offset *= 1.1;
            }
            offset
        };
        let deviation = (1.0 / a + 1.0 / b).sqrt();
        let (low, high) = (reach(-deviation), reach(deviation));
        let spacing = (high - low) / CELLS as f64;

        let mut cumulative = vec![0.0];
        for cell in 0..CELLS {
            cumulative
                .push(cumulative[cell] + ln_density(low + (cell as f64 + 0.5) * spacing).exp());
        }
        let total = cumulative[CELLS];
        cumulative.iter_mut().for_each(|mass| *mass /= total);
        Self { first: (a / b).ln() + low, spacing, cumulative }
    }

    fn value_at(&self, cell: f64) -> f64 {
        1.0 / (1.0 + (-self.first - cell * self.spacing).exp())
    }

    pub fn quantile(&self, probability: f64) -> f64 {
        let cell = self.cumulative.partition_point(|&mass| mass < probability).clamp(1, CELLS) - 1;
        let (below, above) = (self.cumulative[cell], self.cumulative[cell + 1]);
        self.value_at(cell as f64 + (probability - below) / (above - below))
    }

    pub fn cdf(&self, p: f64) -> f64 {
        if p >= 1.0 {
            return 1.0;
        }
        let place = (((p / (1.0 - p)).ln() - self.first) / self.spacing).clamp(0.0, CELLS as f64);
        let cell = (place as usize).min(CELLS - 1);
        self.cumulative[cell]
            + (place - cell as f64) * (self.cumulative[cell + 1] - self.cumulative[cell])
    }

    /// The mean of a function of p.
    pub fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        const STRIDE: usize = 10;
        let term = |cell: usize| {
            (self.cumulative[cell + STRIDE] - self.cumulative[cell])
                * function(self.value_at((cell + STRIDE / 2) as f64))
        };
        (0..CELLS).step_by(STRIDE).map(term).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_statrs_where_that_is_accurate() {
        for a in [1.0, 2.0, 6.0, 120.0, 900.0] {
            for b in [1.0, 3.0, 50.0, 4000.0] {
                let beta = Beta::new(a, b);
                for probability in [0.0025, 0.025, 0.5, 0.975] {
                    let p = beta.quantile(probability);
                    let exact = statrs::function::beta::beta_reg(a, b, p);
                    assert!(
                        (exact / probability - 1.0).abs() < 1e-4,
                        "Beta({a}, {b}) at {probability}: {exact}"
                    );
                    assert!((beta.cdf(p) / probability - 1.0).abs() < 1e-6);
                }
            }
        }
    }
}
