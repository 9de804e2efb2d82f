//! The slow twins of the decoders in `velo-lab`: one `bool` for each bit, and every counter counted.

mod baselines;
mod decoders;
mod thresholds;

pub use decoders::{Decoder, Pick};
pub use thresholds::Threshold;

/// A word to decode. Position i of block b is b·r + i.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The block size.
    pub r: usize,
    /// The ones of h0 and h1.
    pub key: [Vec<usize>; 2],
    /// The positions in error.
    pub error: Vec<usize>,
    /// The checks toggled by noise. Decoding stops at a syndrome of this weight.
    pub noise: Vec<usize>,
    /// The seed of the random choices.
    pub coins: u64,
}

/// One set of simultaneous flips, and the state after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The iteration, counted from 1.
    pub iteration: usize,
    /// The kind of step.
    pub name: &'static str,
    /// The threshold, if the step has one.
    pub threshold: Option<usize>,
    /// The flipped positions, in increasing order.
    pub flipped: Vec<usize>,
    /// The weight of the syndrome.
    pub syndrome_weight: usize,
    /// The number of wrong positions.
    pub error_weight: usize,
}

/// Decodes, and returns every step and the number of iterations that ran.
pub fn decode(
    problem: &Problem,
    decoder: &Decoder,
    threshold: &Threshold,
    iterations: usize,
) -> (Vec<Step>, usize) {
    let mut state = State::new(problem, threshold);
    while !state.at_target() && state.iteration < iterations {
        state.iteration += 1;
        decoder.iterate(&mut state);
    }
    (state.steps, state.iteration)
}

struct State<'a> {
    problem: &'a Problem,
    rule: &'a Threshold,
    r: usize,
    d: usize,
    iteration: usize,
    syndrome: Vec<bool>,
    first_syndrome: Vec<bool>,
    estimate: Vec<bool>,
    /// For Backflip, the iteration in which each position of the estimate expires.
    expiry: Vec<usize>,
    /// For a schedule, the score of each position.
    scores: Vec<i64>,
    /// For min-sum, v for each check and each position of its row.
    messages: Vec<Vec<i32>>,
    coins: u64,
    steps: Vec<Step>,
}

fn weight(bits: &[bool]) -> usize {
    bits.iter().filter(|&&bit| bit).count()
}

impl<'a> State<'a> {
    fn new(problem: &'a Problem, rule: &'a Threshold) -> Self {
        let r = problem.r;
        let mut state = Self {
            problem,
            rule,
            r,
            d: problem.key[0].len(),
            iteration: 0,
            syndrome: (0..r).map(|check| problem.noise.contains(&check)).collect(),
            first_syndrome: Vec::new(),
            estimate: vec![false; 2 * r],
            expiry: vec![0; 2 * r],
            scores: vec![-16; 2 * r],
            messages: Vec::new(),
            coins: problem.coins,
            steps: Vec::new(),
        };
        problem.error.iter().for_each(|&position| state.add_column(position));
        state.first_syndrome = state.syndrome.clone();
        state
    }

    fn majority(&self) -> usize {
        self.d.div_ceil(2)
    }

    fn all(&self) -> Vec<usize> {
        (0..2 * self.r).collect()
    }

    fn at_target(&self) -> bool {
        weight(&self.syndrome) <= self.problem.noise.len()
    }

    fn error_weight(&self) -> usize {
        let found = self.problem.error.iter().filter(|&&position| self.estimate[position]).count();
        self.problem.error.len() + weight(&self.estimate) - 2 * found
    }

    /// The checks that hold a position.
    fn column(&self, position: usize) -> impl Iterator<Item = usize> + use<'a> {
        let r = self.r;
        self.problem.key[position / r].iter().map(move |one| (position + one) % r)
    }

    /// The positions that a check holds.
    fn row(&self, check: usize) -> Vec<usize> {
        let r = self.r;
        let half = |block: usize| {
            self.problem.key[block].iter().map(move |one| block * r + (check + r - one) % r)
        };
        half(0).chain(half(1)).collect()
    }

    fn add_column(&mut self, position: usize) {
        self.column(position).for_each(|check| self.syndrome[check] ^= true);
    }

    fn counter(&self, position: usize) -> usize {
        self.column(position).filter(|&check| self.syndrome[check]).count()
    }

    fn counters(&self) -> Vec<usize> {
        (0..2 * self.r).map(|position| self.counter(position)).collect()
    }

    fn flip(&mut self, name: &'static str, threshold: Option<usize>, flipped: Vec<usize>) {
        for &position in &flipped {
            self.estimate[position] ^= true;
            self.add_column(position);
        }
        let (syndrome_weight, error_weight) = (weight(&self.syndrome), self.error_weight());
        self.steps.push(Step {
            iteration: self.iteration,
            name,
            threshold,
            flipped,
            syndrome_weight,
            error_weight,
        });
    }

    /// P(A, T).
    fn step(&mut self, name: &'static str, among: &[usize], threshold: usize) {
        let flipped =
            among.iter().copied().filter(|&position| self.counter(position) >= threshold).collect();
        self.flip(name, Some(threshold), flipped);
    }

    /// P({j}, T), recorded only if it flips.
    fn test(&mut self, name: &'static str, position: usize, threshold: usize) -> bool {
        let reached = self.counter(position) >= threshold;
        if reached {
            self.flip(name, Some(threshold), vec![position]);
        }
        reached
    }

    fn is_stuck(&self, threshold: usize) -> bool {
        self.counters().iter().all(|&counter| counter < threshold)
    }

    /// SplitMix64, scaled to 0..bound.
    fn coin(&mut self, bound: usize) -> usize {
        self.coins = self.coins.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.coins ^ self.coins >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(z ^ z >> 31) * bound as u128) >> 64) as usize
    }
}
