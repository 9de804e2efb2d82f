//! A measure of how hard an instance looks that needs no decoding, and how it is learnt.
//!
//! It is fitted so that 2^statistic is about how much likelier an instance is among hard cases than
//! among all. The fit tells each hard case from its random neighbours by logistic regression, which
//! is the conditional noise-contrastive estimation of Ceylan and Gutmann.

use serde::{Deserialize, Serialize};

use crate::code::Code;

/// A statistic counts in parts of a bit, so that it is an integer on every machine.
pub(super) const BIT: i64 = 1024;
const MOST_WEIGHT: i32 = 1 << 16;
/// The most weights that are fitted. With a wider range of counters, neighbours share one.
const MOST_BINS: usize = 48;
/// Counters beyond this share of all, at either end, get the weight of the last one that is fitted.
const TAIL: f64 = 0.002;
/// The penalty on the bends of the weights, for each neighbour.
const SMOOTHING: f64 = 0.004;
const NEWTON_STEPS: usize = 7;

/// A weight for each value of an error's first counter, and one for the syndrome weight.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Statistic {
    pub counters: Vec<i32>,
    pub syndrome: i32,
    /// The mean sum of the hard cases, at which the statistic is 0.
    pub centre: i32,
}

/// The number of errors with each first counter, and the syndrome weight.
#[derive(Clone)]
pub(super) struct Profile {
    counts: Vec<u16>,
    syndrome_weight: u32,
}

impl Profile {
    pub fn new(d: u32, (counters, syndrome_weight): (&[u16], u32)) -> Self {
        let mut counts = vec![0; d as usize + 1];
        counters.iter().for_each(|&counter| counts[usize::from(counter)] += 1);
        Self { counts, syndrome_weight }
    }
}

/// A hard case, and instances that differ from it in one position.
pub(super) struct Case {
    pub hard: Profile,
    pub neighbours: Vec<Profile>,
}

impl Statistic {
    /// The statistic to which all instances look alike.
    pub fn flat(d: u32) -> Self {
        Self { counters: vec![0; d as usize + 1], syndrome: 0, centre: 0 }
    }

    pub fn fits(&self, code: Code) -> bool {
        let mut weights = self.counters.iter().chain([&self.syndrome]);
        self.counters.len() == code.d as usize + 1
            && weights.all(|weight| (-MOST_WEIGHT..=MOST_WEIGHT).contains(weight))
    }

    #[inline]
    pub fn of(&self, (counters, syndrome_weight): (&[u16], u32)) -> i64 {
        let sum: i32 = counters.iter().map(|&counter| self.counters[usize::from(counter)]).sum();
        i64::from(sum) + i64::from(self.syndrome) * i64::from(syndrome_weight)
            - i64::from(self.centre)
    }

    /// Uses no function that rounds differently from one machine to another.
    pub fn learn(cases: &[Case]) -> Self {
        let (bin_of, bins) = bins(cases);
        let change = |from: &Profile, to: &Profile| {
            let mut row = vec![0.0; bins + 1];
            for ((&bin, &old), &new) in bin_of.iter().zip(&from.counts).zip(&to.counts) {
                row[bin] += f64::from(new) - f64::from(old);
            }
            row[bins] = f64::from(to.syndrome_weight) - f64::from(from.syndrome_weight);
            row
        };
        let rows = cases
            .iter()
            .flat_map(|case| case.neighbours.iter().map(move |neighbour| (&case.hard, neighbour)));
        let rows: Vec<Vec<f64>> = rows.map(|(hard, other)| change(hard, other)).collect();
        let mut weights = vec![0.0; bins + 1];
        for _ in 0..NEWTON_STEPS {
            newton_step(&mut weights, &rows);
        }

        let whole = |nats: f64| {
            ((nats * std::f64::consts::LOG2_E * BIT as f64).round() as i32)
                .clamp(-MOST_WEIGHT, MOST_WEIGHT)
        };
        let counters: Vec<i32> = bin_of.iter().map(|&bin| whole(weights[bin])).collect();
        let syndrome = whole(weights[bins]);
        let sum = |Case { hard, .. }: &Case| {
            let terms = counters.iter().zip(&hard.counts);
            terms.map(|(&weight, &count)| i64::from(weight) * i64::from(count)).sum::<i64>()
                + i64::from(syndrome) * i64::from(hard.syndrome_weight)
        };
        let centre = (cases.iter().map(sum).sum::<i64>() / cases.len() as i64) as i32;
        Self { counters, syndrome, centre }
    }
}

/// The weight that each counter gets, and the number of weights.
fn bins(cases: &[Case]) -> (Vec<usize>, usize) {
    let count = |counter: usize| cases.iter().map(move |case| f64::from(case.hard.counts[counter]));
    let counts: Vec<f64> =
        (0..cases[0].hard.counts.len()).map(|counter| count(counter).sum()).collect();
    let total: f64 = counts.iter().sum();
    let quantile = |share: f64| {
        let mut below = 0.0;
        let is_past = |count: &f64| {
            below += count;
            below >= share * total
        };
        counts.iter().position(is_past).expect("a share below 1")
    };
    let (low, high) = (quantile(TAIL), quantile(1.0 - TAIL));
    let stride = (high - low) / MOST_BINS + 1;
    let bin = |counter: usize| (counter.clamp(low, high) - low) / stride;
    ((0..counts.len()).map(bin).collect(), bin(high) + 1)
}

/// Lowers the sum of ln(1 + e^(weights·row)) and of the penalty. The last weight is not a counter's.
fn newton_step(weights: &mut [f64], rows: &[Vec<f64>]) {
    let size = weights.len();
    // The Hessian, with the gradient as one more column.
    let mut system = vec![vec![0.0; size + 1]; size];
    let mut add = |row: &[f64], slope: f64, curvature: f64| {
        for (equation, &factor) in system.iter_mut().zip(row).filter(|(_, factor)| **factor != 0.0)
        {
            equation.iter_mut().zip(row).for_each(|(sum, term)| *sum += curvature * factor * term);
            equation[size] += slope * factor;
        }
    };
    let dot = |row: &[f64]| row.iter().zip(&*weights).map(|(a, b)| a * b).sum::<f64>();
    for row in rows {
        let chance = 1.0 / (1.0 + libm::exp(-dot(row)));
        add(row, chance, chance * (1.0 - chance));
    }
    let mut penalise = |first: usize, shape: &[f64], strength: f64| {
        let mut row = vec![0.0; size];
        row[first..][..shape.len()].copy_from_slice(shape);
        add(&row, strength * dot(&row), strength);
    };
    let strength = SMOOTHING * (rows.len() + 1) as f64;
    (0..size.saturating_sub(3)).for_each(|first| penalise(first, &[1.0, -2.0, 1.0], strength));
    // Only differences between the counters' weights matter, so this pins their level.
    (0..size).for_each(|index| penalise(index, &[1.0], strength / 100.0));

    // Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix.
    for pivot in 0..size {
        let source = system[pivot].clone();
        for (_, equation) in system.iter_mut().enumerate().filter(|&(index, _)| index != pivot) {
            let factor = equation[pivot] / source[pivot];
            equation.iter_mut().zip(&source).for_each(|(term, other)| *term -= factor * other);
        }
    }
    for (index, (weight, equation)) in weights.iter_mut().zip(&system).enumerate() {
        *weight -= equation[size] / equation[index];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, Stream};

    /// Counters that are 2^(c/2) times as likely as uniform ones must get half a bit for each step.
    #[test]
    fn a_known_tilt_is_learnt() {
        let mut stream = Stream::new(1, Code::BIKE[0], Purpose::Splitting, 0);
        let mut case = |_| {
            let mut tilted = || loop {
                let counter = stream.below(8);
                if stream.fraction() < (f64::from(counter) / 2.0 - 3.5).exp2() {
                    break counter as u16;
                }
            };
            let counters: Vec<u16> = (0..20).map(|_| tilted()).collect();
            let neighbour = |index: usize| {
                let mut other = counters.clone();
                other[index] = stream.below(8) as u16;
                Profile::new(7, (&other, 100))
            };
            Case {
                hard: Profile::new(7, (&counters, 100)),
                neighbours: (0..20).map(neighbour).collect(),
            }
        };
        let statistic = Statistic::learn(&(0..500).map(&mut case).collect::<Vec<_>>());
        for pair in statistic.counters.windows(2) {
            assert!((pair[1] - pair[0] - BIT as i32 / 2).abs() < 130, "{statistic:?}");
        }
    }
}
