//! One iteration of each decoder.

use super::{State, Threshold, baselines, weight};

/// A decoder with all of its constants.
#[derive(Clone, Debug)]
pub enum Decoder {
    /// Simple-Parallel and QcBits.
    Simple,
    /// Step-by-Step.
    StepByStep(Pick),
    /// One-Round.
    OneRound {
        /// D.
        buckets: usize,
        /// W.
        handover: usize,
        /// The threshold of a test.
        test: usize,
    },
    /// B, BG, BGB and BGF.
    BlackGray {
        /// The number of steps in the first iteration, and in the later ones.
        steps: (usize, usize),
        /// δ.
        delta: usize,
        /// The threshold of Steps II and III.
        masked: usize,
    },
    /// Backflip and Backflip+, with (α, β).
    Backflip(f64, f64),
    /// BIKE-flip, with δ. Its line is that of a [`Threshold::Ceiling`].
    BikeFlip(usize),
    /// A schedule: the intercept, slope, minimum, hold and memory of each pass.
    Schedule(Vec<[i32; 5]>),
    /// BF-Max.
    BfMax,
    /// PickyFix.
    PickyFix {
        /// K.
        fixed: usize,
        /// The threshold of a position in the estimate.
        undo: usize,
    },
    /// Scaled min-sum.
    MinSum,
    /// Another decoder, with the near-codeword look-up after each iteration.
    WithLookup(Box<Decoder>),
}

/// How Step-by-Step picks a position.
#[derive(Clone, Copy, Debug)]
pub enum Pick {
    /// In order.
    Index,
    /// At random.
    Uniform,
    /// From a random unsatisfied check.
    Check,
    /// From two.
    TwoChecks,
}

impl Decoder {
    pub(super) fn iterate(&self, state: &mut State) {
        match *self {
            Self::Simple => state.step("flip", &state.all(), state.threshold()),
            Self::StepByStep(pick) => step_by_step(state, pick),
            Self::OneRound { buckets, handover, test } => one_round(state, buckets, handover, test),
            Self::BlackGray { steps: (first, later), delta, masked } => {
                let steps = if state.iteration == 1 { first } else { later };
                black_gray(state, steps, delta, masked);
            }
            Self::Backflip(alpha, beta) => backflip(state, alpha, beta),
            Self::BikeFlip(delta) => bike_flip(state, delta as f64),
            Self::Schedule(ref passes) => {
                scheduled(state, passes[state.iteration.min(passes.len()) - 1]);
            }
            Self::BfMax => baselines::flip_largest(state, "max", 1),
            Self::PickyFix { fixed, undo } => baselines::picky_fix(state, fixed, undo),
            Self::MinSum => baselines::min_sum(state),
            Self::WithLookup(ref decoder) => {
                decoder.iterate(state);
                baselines::look_up(state);
            }
        }
    }
}

fn scheduled(state: &mut State, pass: [i32; 5]) {
    let [intercept, slope, minimum, hold, memory] = pass.map(i64::from);
    let rise = (slope * weight(&state.syndrome) as i64).div_euclid(4096);
    let threshold = minimum.max(intercept + rise);
    for (j, counter) in state.counters().into_iter().enumerate() {
        let vote =
            if state.estimate[j] { (state.d - counter) as i64 + hold } else { counter as i64 };
        let eighths = 8 * vote + memory * state.scores[j] - threshold;
        state.scores[j] = eighths.div_euclid(8).clamp(-16, 15);
    }
    let flipped = state.all().into_iter().filter(|&j| (state.scores[j] >= 0) != state.estimate[j]);
    state.flip("score", None, flipped.collect());
}

fn black_gray(state: &mut State, steps: usize, delta: usize, masked: usize) {
    let (threshold, counters) = (state.threshold(), state.counters());
    let (black, rest): (Vec<_>, Vec<_>) =
        state.all().into_iter().partition(|&j| counters[j] >= threshold);
    let gray: Vec<_> = rest.into_iter().filter(|&j| counters[j] + delta >= threshold).collect();
    state.flip("flip", Some(threshold), black.clone());
    if steps >= 2 {
        state.step("black", &black, masked);
    }
    if steps >= 3 {
        state.step("gray", &gray, masked);
    }
}

fn bike_flip(state: &mut State, delta: f64) {
    let Threshold::Ceiling(a, b, _) = *state.rule else { panic!("BIKE-flip needs a line") };
    let f = |s: usize| a * s as f64 + b;
    let (f0, m) = (f(weight(&state.first_syndrome)), state.majority() as f64);
    let lambdas = [f0, (2.0 * f0 + m) / 3.0, (f0 + 2.0 * m) / 3.0, m];
    let lambda = lambdas[state.iteration.min(4) - 1] + delta;
    state.step("flip", &state.all(), state.threshold().max(lambda.ceil() as u32 as usize));
}

fn backflip(state: &mut State, alpha: f64, beta: f64) {
    let (threshold, counters) = (state.threshold(), state.counters());
    for j in state.all().into_iter().filter(|&j| counters[j] >= threshold) {
        let ttl = match state.rule {
            Threshold::Multiple => {
                (1..=5).rfind(|&k| counters[j] >= state.rung(k)).unwrap() as usize
            }
            _ => (alpha * (counters[j] - threshold) as f64 + beta).floor().clamp(1.0, 5.0) as usize,
        };
        state.expiry[j] = state.iteration + ttl;
    }
    state.step("flip", &state.all(), threshold);
    if !state.at_target() {
        let expired = state
            .all()
            .into_iter()
            .filter(|&j| state.estimate[j] && state.expiry[j] == state.iteration);
        state.flip("expire", None, expired.collect());
    }
}

fn step_by_step(state: &mut State, pick: Pick) {
    let mut threshold = state.threshold();
    if state.is_stuck(threshold) {
        return;
    }
    let unsatisfied_row = |state: &mut State| loop {
        let check = state.coin(state.r);
        if state.syndrome[check] {
            break state.row(check);
        }
    };
    for index in state.all() {
        let position = match pick {
            Pick::Index => index,
            Pick::Uniform => state.coin(2 * state.r),
            Pick::Check => unsatisfied_row(state)[state.coin(2 * state.d)],
            Pick::TwoChecks => {
                let (mut shared, second) = (unsatisfied_row(state), unsatisfied_row(state));
                shared.retain(|position| second.contains(position));
                if shared.is_empty() {
                    continue;
                }
                shared[state.coin(shared.len())]
            }
        };
        if state.test("pick", position, threshold) {
            if state.at_target() {
                return;
            }
            threshold = state.threshold();
        }
    }
}

fn one_round(state: &mut State, buckets: usize, handover: usize, test: usize) {
    let (threshold, counters) = (state.threshold(), state.counters());
    let bucket = |b: usize| -> Vec<usize> {
        (0..counters.len()).filter(|&j| threshold.saturating_sub(counters[j]) == b).collect()
    };
    state.flip("flip", Some(threshold), bucket(0));

    if !state.at_target() {
        let members: Vec<usize> = (0..buckets).flat_map(bucket).collect();
        for _pass in state.all() {
            let steps_before = state.steps.len();
            if weight(&state.syndrome) > handover {
                for &j in &members {
                    state.test("bucket", j, test);
                }
            }
            if state.steps.len() == steps_before {
                break;
            }
        }
    }

    if !state.at_target() {
        for j in state.all() {
            if state.estimate[j] {
                state.test("estimate", j, test);
            }
        }
    }

    for _pass in state.all() {
        if state.at_target() {
            break;
        }
        let start = state.coin(state.r);
        let check =
            (start..).map(|check| check % state.r).find(|&check| state.syndrome[check]).unwrap();
        if !state.row(check).into_iter().any(|j| state.test("check", j, test))
            && state.is_stuck(test)
        {
            break;
        }
    }
}
