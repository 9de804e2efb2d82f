//! The state of one decoding, and the few steps from which every decoder is composed.
//!
//! Nothing here is secret, so the code branches and indexes freely.

mod adder;
mod bytes;
mod columns;
mod counters;
mod cyclic;
mod every_counter;
mod first_pass;
mod lookup;
mod messages;
mod overlaps;
mod scan;
mod scores;

use std::ops::RangeInclusive;

use velo_cpu::Backend;
use velo_ring::counters::Scoring;
use velo_ring::schedule::Pass;

use crate::bits::BitSet;
use crate::code::Code;
use crate::instance::{Instance, Outcome, Step, Trace};
use crate::point::Point;
use crate::random::Coins;
use crate::threshold::{Line, MAX_TTL, Rule, Situation};
use columns::Columns;
use counters::{Counters, Marked};
use cyclic::Cyclic;
pub(crate) use first_pass::FirstPass;
use messages::Messages;
pub(crate) use messages::{MAX_EDGES, first_message_threshold};
use scores::Scores;

pub(crate) struct Decoding {
    code: Code,
    max_iterations: u32,
    target_weight: u32,
    rule: Rule,
    columns: Columns,
    counters: Counters,
    /// Present if the point has a schedule.
    scores: Option<Scores>,
    messages: Messages,
    has_lookup: bool,

    iteration: u32,
    syndrome: Cyclic,
    estimate: BitSet,
    coins: Coins,

    /// What only the experimenter knows. Decoders cannot see it.
    wrong: BitSet,
    noise: Vec<u32>,
    error_weights: Vec<u32>,
    first_syndrome_weight: u32,
    steps: Option<Vec<Step>>,
    first_window: RangeInclusive<u32>,
}

/// What a decoder can see and do.
impl Decoding {
    pub fn code(&self) -> Code {
        self.code
    }

    /// Starts another iteration, unless the syndrome is at its target or none is left.
    pub fn next_iteration(&mut self) -> bool {
        if self.iteration > 0 {
            self.look_up();
            self.error_weights.push(self.wrong.len());
        }
        let is_abandoned = self.iteration == 1 && !self.first_window.contains(&self.wrong.len());
        let goes_on = !is_abandoned && !self.at_target() && self.iteration < self.max_iterations;
        self.iteration += u32::from(goes_on);
        goes_on
    }

    /// The current iteration, counted from 1.
    pub fn iteration(&self) -> u32 {
        self.iteration
    }

    pub fn syndrome_weight(&self) -> u32 {
        self.syndrome.weight()
    }

    /// Whether the syndrome is zero or, for BIKE-3, no heavier than the noise.
    pub fn at_target(&self) -> bool {
        self.syndrome.weight() <= self.target_weight
    }

    /// The threshold that the point's rule gives now.
    pub fn threshold(&mut self) -> u32 {
        let now = self.situation();
        self.rule.threshold(&now, || self.counters.largest(&self.syndrome))
    }

    pub fn threshold_line(&self) -> Option<Line> {
        self.rule.line()
    }

    pub fn threshold_ladder(&mut self) -> Option<[u32; MAX_TTL as usize]> {
        self.rule.ladder(&self.situation())
    }

    /// Every position whose counter is at least `threshold`.
    pub fn counters_from(&mut self, threshold: u32) -> Marked {
        self.counters.at_least(&self.syndrome, threshold)
    }

    /// The counters of a set in increasing order.
    pub fn counters_among(&mut self, positions: &[u32]) -> Marked {
        self.counters.among(&self.syndrome, positions)
    }

    /// The step P(all, T): flips every position whose counter is at least T.
    pub fn step_over_all(&mut self, name: &'static str, threshold: u32) {
        let flips = self.counters_from(threshold).positions_where(|_| true);
        self.flip(name, Some(threshold), &flips);
    }

    /// The step P(A, T), for a set A in increasing order.
    pub fn step_over(&mut self, name: &'static str, positions: &[u32], threshold: u32) {
        let flips = self.counters_among(positions).positions_where(|counter| counter >= threshold);
        self.flip(name, Some(threshold), &flips);
    }

    /// Flips the `count` positions, from 1 to n, whose counters are largest, and gives the least of
    /// those counters. Ties go to the lowest position. A `guess` of the result only saves time.
    pub fn step_over_largest(&mut self, name: &'static str, count: u32, guess: u32) -> u32 {
        let (flips, counters): (Vec<u32>, Vec<u32>) =
            self.counters.top(&self.syndrome, count as usize, guess).into_iter().unzip();
        let least = counters[counters.len() - 1];
        self.flip(name, Some(least), &flips);
        least
    }

    /// One iteration of min-sum, which must make all the flips of its decoding.
    pub fn step_by_messages(&mut self) {
        if self.iteration == 1 {
            self.messages.start(self.columns.key(), |check| self.syndrome.get(check));
        }
        let mut changes = self.estimate.clone();
        changes.toggle_all(&self.messages.update(self.columns.key()));
        self.flip("messages", None, &changes.to_vec());
    }

    /// One pass of a schedule, which must make all the flips of its decoding.
    pub fn step_by_scores(&mut self, pass: Pass) {
        let scores = self.scores.as_mut().expect("a point with a schedule");
        if self.iteration == 1 {
            scores.clear();
        }
        let scoring = Scoring::new(pass, self.code.d as usize, self.syndrome.weight().into());
        let flips = scores.update(&self.syndrome, self.columns.key(), scoring);
        self.flip("score", None, &flips);
    }

    /// Flips one position if its counter is at least `threshold`, and says whether it did.
    pub fn test(&mut self, name: &'static str, position: u32, threshold: u32) -> bool {
        let reached = self.counters.at(&self.syndrome, position) >= threshold;
        if reached {
            self.flip(name, Some(threshold), &[position]);
        }
        reached
    }

    /// Flips distinct positions. The name and the threshold are for the trace.
    pub fn flip(&mut self, name: &'static str, threshold: Option<u32>, positions: &[u32]) {
        self.estimate.toggle_all(positions);
        self.wrong.toggle_all(positions);
        if (self.wrong.len() as usize) < positions.len() {
            // The same syndrome, from fewer columns.
            self.form_syndrome(&self.wrong.to_vec());
        } else {
            self.columns.add_to(&mut self.syndrome, positions);
        }
        if let Some(steps) = &mut self.steps {
            let mut flipped = positions.to_vec();
            flipped.sort_unstable();
            let (syndrome_weight, error_weight) = (self.syndrome.weight(), self.wrong.len());
            steps.push(Step {
                iteration: self.iteration,
                name,
                threshold,
                flipped,
                syndrome_weight,
                error_weight,
            });
        }
    }

    /// The positions set in the estimate, in increasing order.
    pub fn estimate(&self) -> Vec<u32> {
        self.estimate.to_vec()
    }

    pub fn in_estimate(&self, position: u32) -> bool {
        self.estimate.contains(position)
    }

    pub fn is_unsatisfied(&self, check: u32) -> bool {
        self.syndrome.get(check)
    }

    /// One of the w positions of a check: those of block 0 first, in the order of the key's ones.
    pub fn position_in_check(&self, check: u32, slot: u32) -> u32 {
        let Code { r, d, .. } = self.code;
        let block = u32::from(slot >= d);
        let index = check + r - self.columns.key()[block as usize][(slot - block * d) as usize];
        block * r + if index >= r { index - r } else { index }
    }

    pub fn is_in_check(&self, position: u32, check: u32) -> bool {
        self.columns.entry(position, check)
    }

    /// A random number below `bound`.
    pub fn coin(&mut self, bound: u32) -> u32 {
        self.coins.below(bound)
    }
}

/// What the simulator does around a decoder.
impl Decoding {
    pub fn new(point: &Point, backend: Backend) -> Self {
        let code = point.code();
        Self {
            code,
            max_iterations: point.iterations(),
            target_weight: point.settings().noise,
            rule: point.rule().expect("a point's rule has been checked"),
            columns: Columns::new(code.r, backend),
            counters: Counters::new(code, backend),
            scores: point.schedule().map(|_| Scores::new(code.r, backend)),
            messages: Messages::new(code.r, backend),
            has_lookup: point.settings().lookup,
            iteration: 0,
            syndrome: Cyclic::new(code.r),
            estimate: BitSet::new(code.n()),
            coins: Coins::new(0),
            wrong: BitSet::new(code.n()),
            noise: Vec::new(),
            error_weights: Vec::new(),
            first_syndrome_weight: 0,
            steps: None,
            first_window: 0..=u32::MAX,
        }
    }

    pub fn start(&mut self, instance: &Instance, tracing: bool) {
        if *self.columns.key() != instance.key {
            self.columns.set_key(&instance.key);
            self.counters.set_key(&instance.key);
        }
        self.iteration = 0;
        self.estimate.clear();
        self.coins = Coins::new(instance.coins);
        self.wrong.clear();
        self.wrong.toggle_all(&instance.error);
        self.noise.clone_from(&instance.noise);
        self.error_weights.clear();
        self.steps = tracing.then(Vec::new);
        self.first_window = 0..=u32::MAX;
        self.form_syndrome(&instance.error);
        self.first_syndrome_weight = self.syndrome.weight();
    }

    /// Ends this decoding after its first iteration, unless that leaves so many wrong positions.
    pub fn abandon_outside(&mut self, window: RangeInclusive<u32>) {
        self.first_window = window;
    }

    pub fn outcome(&self) -> Outcome {
        Outcome {
            iterations: self.iteration,
            syndrome_weight: self.syndrome.weight(),
            error_weight: self.wrong.len(),
        }
    }

    pub fn is_wrong(&self, position: u32) -> bool {
        self.wrong.contains(position)
    }

    pub fn counter(&self, position: u32) -> u32 {
        self.counters.at(&self.syndrome, position)
    }

    /// How many of these checks are unsatisfied, after a rotation by `shift`.
    pub fn unsatisfied_among(&self, checks: &[u32], shift: u32) -> u32 {
        let bytes = self.syndrome.bytes();
        checks.iter().map(|check| u32::from(bytes::bit(bytes, check + shift))).sum()
    }

    /// The number of wrong positions after each iteration that ran.
    pub fn error_weights(&self) -> &[u32] {
        &self.error_weights
    }

    pub fn take_trace(&mut self) -> Trace {
        Trace {
            syndrome_weight: self.first_syndrome_weight,
            steps: self.steps.take().unwrap_or_default(),
            estimate: self.estimate(),
            outcome: self.outcome(),
        }
    }

    fn look_up(&mut self) {
        if self.has_lookup
            && let Some(flips) =
                lookup::near_codeword(self.code, self.columns.key(), &self.syndrome)
        {
            self.flip("look-up", None, &flips);
        }
    }

    fn form_syndrome(&mut self, error: &[u32]) {
        self.syndrome.clear();
        self.syndrome.add_sparse(&self.noise, 0);
        self.columns.add_to(&mut self.syndrome, error);
    }

    fn situation(&self) -> Situation {
        Situation {
            iteration: self.iteration,
            syndrome_weight: self.syndrome.weight(),
            estimate_weight: self.estimate.len(),
            error_weight: self.wrong.len(),
        }
    }
}
