//! A measure of how hard an instance looks that needs no decoding, and how it is learnt.
//!
//! It is fitted so that 2^statistic is about how much likelier an instance is among hard cases than
//! among all. The fit tells each hard case from its random neighbours by logistic regression, which
//! is the conditional noise-contrastive estimation of Ceylan and Gutmann.

use std::ops::Range;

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

/// Suspects are worth their pass over the counters if they tell hard cases apart by so many bits.
const LEAST_SUSPICION: f64 = 3.0;
/// The lowest counters of suspects are left out while their weights are below this.
const LEAST_WEIGHT: i32 = BIT as i32 / 12;

/// A weight for each value of an error's first counter, one for the syndrome weight, and one for the
/// counter of each *suspect*: a position that is not in error, but whose counter is high.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Statistic {
    pub counters: Vec<i32>,
    pub syndrome: i32,
    /// Empty if suspects do not count. Otherwise the weights are 0 below some counter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<i32>,
    /// The mean sum of the hard cases, at which the statistic is 0.
    pub centre: i32,
}

/// The numbers of errors and of suspects with each first counter, and the syndrome weight.
#[derive(Clone)]
pub(super) struct Profile {
    counts: [Vec<u32>; 2],
    syndrome_weight: u32,
}

impl Profile {
    pub fn new(
        d: u32,
        (counters, syndrome_weight): (&[u16], u32),
        suspects: &[(u32, u32)],
    ) -> Self {
        let mut counts = [(); 2].map(|()| vec![0; d as usize + 1]);
        counters.iter().for_each(|&counter| counts[0][usize::from(counter)] += 1);
        suspects.iter().for_each(|&(_, counter)| counts[1][counter as usize] += 1);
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
        Self { counters: vec![0; d as usize + 1], syndrome: 0, suspects: Vec::new(), centre: 0 }
    }

    pub fn fits(&self, code: Code) -> bool {
        let mut weights = self.counters.iter().chain([&self.syndrome]).chain(&self.suspects);
        self.counters.len() == code.d as usize + 1
            && [0, self.counters.len()].contains(&self.suspects.len())
            && self.cut() != Some(0)
            && weights.all(|weight| (-MOST_WEIGHT..=MOST_WEIGHT).contains(weight))
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// The least counter at which a suspect has a weight.
    pub fn cut(&self) -> Option<u32> {
        self.suspects.iter().position(|&weight| weight != 0).map(|cut| cut as u32)
    }

    /// The suspects' part.
    pub fn suspicion(&self, suspects: &[(u32, u32)]) -> i64 {
        suspects.iter().map(|&(_, counter)| i64::from(self.suspects[counter as usize])).sum()
    }

    /// All but the suspects' part.
    #[inline]
    pub fn of(&self, (counters, syndrome_weight): (&[u16], u32)) -> i64 {
        let sum: i32 = counters.iter().map(|&counter| self.counters[usize::from(counter)]).sum();
        i64::from(sum) + i64::from(self.syndrome) * i64::from(syndrome_weight)
            - i64::from(self.centre)
    }

    /// Uses no function that rounds differently from one machine to another.
    pub fn learn(cases: &[Case]) -> Self {
        let with_suspects = Self::fit(cases, true);
        // A move loses about 4/t of what makes the suspects unusual.
        let suspicion = |profile: &Profile| dot(&with_suspects.suspects, &profile.counts[1]) as f64;
        let losses = cases.iter().flat_map(|case| {
            case.neighbours.iter().map(|other| suspicion(&case.hard) - suspicion(other))
        });
        let loss = losses.clone().sum::<f64>() / losses.count().max(1) as f64 / BIT as f64;
        let errors: u32 = cases[0].hard.counts[0].iter().sum();
        if loss * f64::from(errors) / 4.0 >= LEAST_SUSPICION {
            with_suspects
        } else {
            Self::fit(cases, false)
        }
    }

    fn fit(cases: &[Case], has_suspects: bool) -> Self {
        let errors = Bins::new(cases, 0, 0);
        let suspects =
            has_suspects.then(|| Bins::new(cases, 1, errors.places.end)).filter(Bins::is_used);
        let parts: Vec<&Bins> = [Some(&errors), suspects.as_ref()].into_iter().flatten().collect();
        let size = parts[parts.len() - 1].places.end + 1;
        let change = |from: &Profile, to: &Profile| {
            let mut row = vec![0.0; size];
            for ((bins, from), to) in parts.iter().zip(&from.counts).zip(&to.counts) {
                for ((place, &old), &new) in bins.place_of.iter().zip(from).zip(to) {
                    place.iter().for_each(|&place| row[place] += f64::from(new) - f64::from(old));
                }
            }
            row[size - 1] = f64::from(to.syndrome_weight) - f64::from(from.syndrome_weight);
            row
        };
        let rows = cases
            .iter()
            .flat_map(|case| case.neighbours.iter().map(move |neighbour| (&case.hard, neighbour)));
        let rows: Vec<Vec<f64>> = rows.map(|(hard, other)| change(hard, other)).collect();
        let mut weights = vec![0.0; size];
        for _ in 0..NEWTON_STEPS {
            newton_step(&mut weights, &rows, &parts);
        }

        let whole = |nats: f64| {
            ((nats * std::f64::consts::LOG2_E * BIT as f64).round() as i32)
                .clamp(-MOST_WEIGHT, MOST_WEIGHT)
        };
        let table = |bins: &Bins| -> Vec<i32> {
            bins.place_of
                .iter()
                .map(|place| place.map_or(0, |place| whole(weights[place])))
                .collect()
        };
        let (counters, syndrome) = (table(&errors), whole(weights[size - 1]));
        let mut suspects = suspects.as_ref().map_or(Vec::new(), table);
        let is_slight = |weight: &&mut i32| **weight < LEAST_WEIGHT;
        suspects.iter_mut().take_while(is_slight).for_each(|weight| *weight = 0);
        Self { counters, syndrome, suspects, centre: 0 }
    }

    /// The same weights, with a mean of 0 on these instances.
    pub fn centred_on(self, hard: &[Profile]) -> Self {
        let sum = |hard: &Profile| {
            dot(&self.counters, &hard.counts[0])
                + dot(&self.suspects, &hard.counts[1])
                + i64::from(self.syndrome) * i64::from(hard.syndrome_weight)
        };
        Self { centre: (hard.iter().map(sum).sum::<i64>() / hard.len() as i64) as i32, ..self }
    }
}

fn dot(weights: &[i32], counts: &[u32]) -> i64 {
    weights.iter().zip(counts).map(|(&weight, &count)| i64::from(weight) * i64::from(count)).sum()
}

/// Which of the fitted weights each counter of the errors, or of the suspects, gets.
struct Bins {
    place_of: Vec<Option<usize>>,
    places: Range<usize>,
}

impl Bins {
    fn new(cases: &[Case], part: usize, first: usize) -> Self {
        let count = |counter: usize| {
            cases.iter().map(move |case| f64::from(case.hard.counts[part][counter]))
        };
        let counts: Vec<f64> =
            (0..cases[0].hard.counts[part].len()).map(|counter| count(counter).sum()).collect();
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
        let place = |counter: usize| first + (counter.clamp(low, high) - low) / stride;
        let place_of =
            (0..counts.len()).map(|counter| (part == 0 || counter >= low).then(|| place(counter)));
        Self { place_of: place_of.collect(), places: first..place(high) + 1 }
    }

    /// Whether there were any suspects.
    fn is_used(&self) -> bool {
        self.place_of[0].is_none()
    }
}

/// Lowers the sum of ln(1 + e^(weights·row)) and of the penalty. The last weight is not a counter's.
fn newton_step(weights: &mut [f64], rows: &[Vec<f64>], parts: &[&Bins]) {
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
    for Bins { places, .. } in parts {
        let firsts = places.start..places.end.saturating_sub(2);
        firsts.for_each(|first| penalise(first, &[1.0, -2.0, 1.0], strength));
    }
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
                Profile::new(7, (&other, 100), &[])
            };
            Case {
                hard: Profile::new(7, (&counters, 100), &[]),
                neighbours: (0..20).map(neighbour).collect(),
            }
        };
        let statistic = Statistic::learn(&(0..500).map(&mut case).collect::<Vec<_>>());
        for pair in statistic.counters.windows(2) {
            assert!((pair[1] - pair[0] - BIT as i32 / 2).abs() < 130, "{statistic:?}");
        }
    }
}
