//! A walk down one band that places its rungs as it goes, and learns a statistic at the bottom.
//!
//! Choosing a rung from the very chains that must reach it biases the rate, so a scout's rate is
//! used only for planning. Replicas then walk its route with every choice fixed.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::bands::Band;
use super::drift::{Bench, Chain, FIELD_RUNS, Stride};
use super::loads::Loads;
use super::particle::Particle;
use super::plan::{Focus, Level, MAX_REDRAWS, MAX_STEPS, TILT};
use super::statistic::{BIT, Case, Statistic};
use super::walker::{Stopped, Walker, space};
use crate::point::Point;
use crate::random::Stream;

/// A chain that cannot renew its positions between two rungs falls behind, so there are few.
const CHAINS: usize = 3;
/// The states of each chain from which the next rung is chosen.
const SNAPSHOTS: usize = 100;
/// The least share of a rung that is to reach the next, which keeps each step under 2 bits.
const SURVIVAL: f64 = 0.3;
/// A change of the tilt spreads the weights by this many bits.
const TILT_STEP: f64 = 1.0;
/// The share of decodings that are to be accepted, where several positions can move at once.
const ACCEPTANCE: f64 = 0.3;
/// A scout that has no statistic learns one anew after so many rungs.
const RUNGS_FOR_A_LESSON: usize = 4;
/// The tilt stops rising when a smaller share of redraws than this finds a new position.
const LEAST_CHEAP_ACCEPTANCE: f64 = 0.2;
/// Under more tilt, the chains find too few of the failures that the statistic thinks easy.
const MOST_TILT: u32 = 5 * TILT as u32 / 4;
/// A rung that needs no decoding gets so many times the effort, because it has to move the most.
const CHEAP_EFFORT: f64 = 2.0;
/// The work of the redraws between two decodings, while a decoding rejects nothing.
const FIRST_MOVE_WORK: f64 = 4.0;
/// A lesson is learnt from so many of the latest states, all different. Where the chains have
/// frozen, those reach back over several rungs, because one state would teach mostly its own noise.
const LESSON_STATES: usize = 400;
const MOST_STUCK: u32 = 3;
const MOST_LEGS: usize = 400;
/// The changes after the first iteration that are told apart when the leeway is chosen.
const JUMPS: usize = 32;

/// What a scout is to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Brief {
    pub band: Band,
    /// What an earlier scout learnt. Without it there is no cheap descent.
    pub statistic: Option<Statistic>,
    /// The decodings for a rung at which an accepted move costs one.
    pub effort: u64,
    /// log2 of a rate below which the band does not matter.
    pub depth: i32,
}

/// A rung, and what it cost the chains that reached it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leg {
    pub level: Level,
    pub stride: Stride,
    /// The decodings' worth of work, and the positions accepted, for each move.
    pub work: f64,
    pub accepted: f64,
}

impl Leg {
    /// The share of a ladder's work that gives about the least variance.
    pub fn need(self) -> f64 {
        (self.work / self.accepted.max(self.work / 64.0)).sqrt()
    }
}

/// What a scout found. Its last leg ends at the failures, whether it got there or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Route {
    pub legs: Vec<Leg>,
    /// The statistic that steers the legs.
    pub statistic: Statistic,
    /// log2 of the rate of the last level that it reached, and whether that was the failures.
    pub log2_rate: f64,
    pub has_failures: bool,
    /// The statistic and the median syndrome weight of that level.
    pub lesson: Statistic,
    pub syndrome_weight: u32,
    pub decodes: u64,
}

impl Brief {
    pub fn fits(&self, point: &Point) -> bool {
        Loads::suits(point.code())
            && point.settings().errors.overlap().is_none()
            && (1..=MAX_STEPS).contains(&self.effort)
            && self.statistic.as_ref().is_none_or(|statistic| statistic.fits(point.code()))
    }
}

impl Route {
    pub fn need(&self) -> f64 {
        self.legs.iter().map(|leg| leg.need()).sum()
    }

    pub fn fits(&self, point: &Point, brief: &Brief) -> bool {
        let is_sound =
            |leg: &Leg| (1e-6..1e6).contains(&leg.work) && (0.0..1e6).contains(&leg.accepted);
        self.legs.last().is_some_and(|leg| leg.level.focus().band == brief.band)
            && self.legs.len() <= MOST_LEGS
            && self.legs.iter().all(is_sound)
            && self.log2_rate.abs() < 1e6
            && self.statistic.fits(point.code())
            && self.lesson.fits(point.code())
    }
}

#[derive(Clone)]
struct Snapshot {
    particle: Particle,
    /// The statistic, in bits.
    value: f64,
    syndrome_weight: u32,
    score: Option<u32>,
}

struct Scout<'a, 'w> {
    point: &'a Point,
    brief: &'a Brief,
    walker: &'a mut Walker<'w>,
    stream: Stream,
    bench: Bench,
    statistic: Statistic,
    population: Vec<Particle>,
    latest: VecDeque<Particle>,
    /// The level at which the chains are, how they move there, and what the last rung cost.
    leg: Leg,
    is_decoding: bool,
    /// The work of a redraw at the last rung, without the decodings.
    redraw_work: f64,
    /// The decodings and the accepted moves, by their change after the first iteration.
    jumps: [(f64, f64); JUMPS],
}

pub(super) fn scout(
    point: &Point,
    brief: &Brief,
    walker: &mut Walker,
    mut stream: Stream,
) -> Result<Route, Stopped> {
    let focus = Focus { band: Band::ALL, tilt: 0 };
    let level = Level { score: Some(0), focus: Some(focus), ..Level::of(point.settings().errors) };
    let population = walker.population(level, CHAINS, &mut stream);
    let stride = Stride { redraws: 1, leeway: u32::MAX, runs: 0 };
    Scout {
        bench: Bench::new(&population[0], point.code(), walker.backend),
        statistic: brief.statistic.clone().unwrap_or_else(|| Statistic::flat(point.d())),
        leg: Leg { level, stride, work: 0.05, accepted: 1.0 },
        latest: VecDeque::new(),
        is_decoding: false,
        redraw_work: 0.0,
        jumps: [(0.0, 0.0); JUMPS],
        point,
        brief,
        walker,
        stream,
        population,
    }
    .walk()
}

impl Scout<'_, '_> {
    fn walk(mut self) -> Result<Route, Stopped> {
        let focus = Some(Focus { band: self.brief.band, tilt: 0 });
        let bottom = Level { score: None, focus, ..self.leg.level };
        let (mut legs, mut log2_rate, mut stuck) = (Vec::new(), 0.0, 0);
        let mut snapshots = loop {
            let (level, snapshots) = (self.leg.level, self.explore(1 << stuck)?);
            let is_deep = log2_rate < f64::from(self.brief.depth) || legs.len() + 1 == MOST_LEGS;
            if level == bottom || is_deep || stuck == MOST_STUCK {
                break snapshots;
            }
            if level.is_cheap() && !self.is_decoding && self.next_cheap(&snapshots).is_none() {
                self.is_decoding = true;
                let most = space(self.point, level).slots().div_ceil(16);
                self.leg.stride.redraws =
                    ((FIRST_MOVE_WORK / self.redraw_work) as u32).clamp(1, most);
                continue;
            }
            let next = match self.is_decoding {
                false => self.next_cheap(&snapshots).expect("just checked"),
                true => self.next_hard(&snapshots),
            };
            if next == level {
                stuck += 1;
                continue;
            }
            legs.push(Leg { level: next, ..self.leg });
            log2_rate += self.resample(&snapshots, next);
            if self.leg.stride.runs == 0 && self.is_blindness_dear() {
                self.leg.stride.runs = FIELD_RUNS;
            }
            if !level.is_cheap() {
                self.adapt();
                if self.brief.statistic.is_none() && legs.len() % RUNGS_FOR_A_LESSON == 0 {
                    self.statistic = self.learn(4);
                }
            } else if self.is_decoding {
                self.leg.stride.redraws = self.leg.stride.redraws.min(4);
            }
            (self.leg.level, stuck) = (next, 0);
        };
        let has_failures = self.leg.level == bottom;
        if has_failures {
            snapshots.extend(self.explore(2)?);
        } else {
            legs.push(Leg { level: bottom, ..self.leg });
        }
        let lesson = self.learn(12);
        snapshots.sort_by_key(|snapshot| snapshot.syndrome_weight);
        let syndrome_weight = snapshots[snapshots.len() / 2].syndrome_weight;
        let decodes = self.walker.decodes;
        let statistic = self.statistic;
        Ok(Route { legs, statistic, log2_rate, has_failures, lesson, syndrome_weight, decodes })
    }

    /// Whether a blind redraw has come to cost more than one by the field.
    fn is_blindness_dear(&self) -> bool {
        self.redraw_work > if self.statistic.cut().is_some() { 0.5 } else { 0.25 }
    }

    /// Runs the chains at their level, and notes what their moves cost.
    fn explore(&mut self, patience: u64) -> Result<Vec<Snapshot>, Stopped> {
        let (space, walker) = (space(self.point, self.leg.level), &mut *self.walker);
        // A scout with no statistic need only find the way, so it does not wait for slow chains.
        let need = self.leg.need().min(if self.brief.statistic.is_some() { f64::MAX } else { 3.0 });
        let need = if self.is_decoding { need } else { need * CHEAP_EFFORT };
        let effort = (patience * self.brief.effort) as f64 * need;
        let (begun, mut moves, mut accepted) = (walker.work(), 0, 0);
        let (mut snapshots, decoding_before) = (Vec::new(), walker.decoding_work);
        for (index, start) in self.population.iter_mut().enumerate() {
            let mut chain = Chain::new(space, &self.statistic, &mut self.bench, start, walker);
            // One chain vetoes nothing, to show what the others' leeway loses.
            let leeway = if index == 0 { u32::MAX } else { self.leg.stride.leeway };
            for _ in 0..SNAPSHOTS {
                let accepted_before = accepted;
                // Counted in moves, because equal spells of work would favour the ends of costly ones.
                let work = (walker.work() - begun + self.leg.work) / f64::from(moves + 1);
                for _ in 0..(effort / work / (CHAINS * SNAPSHOTS) as f64).ceil() as u64 {
                    let stride = Stride { leeway, ..self.leg.stride };
                    let made = chain.step(stride, walker, &mut self.stream)?;
                    (moves, accepted) = (moves + 1, accepted + made.accepted);
                    if let Some(jump) = made.jump.filter(|_| index == 0) {
                        let (tried, taken) = &mut self.jumps[(jump as usize).min(JUMPS - 1)];
                        (*tried, *taken) = (*tried + 1.0, *taken + f64::from(made.accepted > 0));
                    }
                    if self.is_decoding {
                        chain.hardness(walker)?;
                    }
                }
                let score = if self.is_decoding { chain.hardness(walker)?.score } else { Some(0) };
                if accepted > accepted_before || self.latest.is_empty() {
                    self.latest.truncate(LESSON_STATES - 1);
                    self.latest.push_front(chain.here.clone());
                }
                snapshots.push(Snapshot {
                    particle: chain.here.clone(),
                    value: chain.value as f64 / BIT as f64,
                    syndrome_weight: chain.syndrome_weight(),
                    score,
                });
            }
            start.copy(&chain.here);
        }
        self.leg.work = (walker.work() - begun) / f64::from(moves);
        self.leg.accepted = accepted as f64 / f64::from(moves);
        let redraws = f64::from(moves) * f64::from(self.leg.stride.redraws);
        self.redraw_work =
            (walker.work() - begun - (walker.decoding_work - decoding_before)) / redraws;
        Ok(snapshots)
    }

    /// Towards the band, and then more tilt until the chains look like the hard cases.
    fn next_cheap(&self, snapshots: &[Snapshot]) -> Option<Level> {
        let (mut focus, Band(low, high)) = (self.leg.level.focus(), self.brief.band);
        if focus.band != self.brief.band {
            let mut weights: Vec<u32> = snapshots.iter().map(|one| one.syndrome_weight).collect();
            weights.sort_unstable();
            let kept = (SURVIVAL * weights.len() as f64) as usize;
            let (low, high) = (low.min(weights[weights.len() - kept]), high.max(weights[kept]));
            focus.band = Band(low.max(focus.band.0), high.min(focus.band.1));
            if !weights.iter().any(|&weight| focus.band.holds(weight)) {
                focus.band.1 = self.leg.level.focus().band.1;
            }
        } else {
            let (mean, deviation) = moments(snapshots.iter().map(|snapshot| snapshot.value));
            let is_stiff = focus.tilt == MOST_TILT || self.leg.accepted < LEAST_CHEAP_ACCEPTANCE;
            if mean >= -deviation / 2.0 || is_stiff {
                return None;
            }
            focus.tilt = (focus.tilt + tilt_step(-mean, deviation).max(1)).min(MOST_TILT);
        }
        Some(Level { focus: Some(focus), ..self.leg.level })
    }

    /// A higher score, and as much less tilt as keeps the statistic near 0. At the failures, all
    /// that is left of the tilt goes.
    fn next_hard(&self, snapshots: &[Snapshot]) -> Level {
        let (mut next, mut focus) = (self.leg.level, self.leg.level.focus());
        if let Some(least) = next.score {
            let mut scores: Vec<u32> =
                snapshots.iter().map(|snapshot| snapshot.score.unwrap_or(u32::MAX)).collect();
            scores.sort_unstable();
            let wanted = scores[((1.0 - SURVIVAL) * scores.len() as f64) as usize];
            let Some(&score) = scores.iter().find(|&&score| score >= wanted && score > least)
            else {
                return next;
            };
            next.score = Some(score).filter(|&score| score < u32::MAX);
        }
        let survivors = snapshots.iter().filter(|snapshot| next.counts(snapshot.score));
        let (mean, _) = moments(survivors.map(|snapshot| snapshot.value));
        let (_, deviation) = moments(snapshots.iter().map(|snapshot| snapshot.value));
        let fall = match self.leg.level.score {
            Some(_) => tilt_step(mean.min(deviation / 3.0), deviation),
            None => tilt_step(f64::INFINITY, deviation).max(1),
        };
        focus.tilt = focus.tilt.saturating_sub(fall);
        Level { focus: Some(focus), ..next }
    }

    /// Draws the chains of the next level, and gives log2 of its rate over this one's.
    fn resample(&mut self, snapshots: &[Snapshot], next: Level) -> f64 {
        let (old, new) = (self.leg.level.focus(), next.focus());
        let change = (f64::from(new.tilt) - f64::from(old.tilt)) / TILT as f64;
        let weight = |snapshot: &Snapshot| {
            let is_in = new.band.holds(snapshot.syndrome_weight) && next.counts(snapshot.score);
            f64::from(is_in) * libm::exp2((change * snapshot.value).clamp(-900.0, 900.0))
        };
        let total: f64 = snapshots.iter().map(weight).sum();
        let (mut passed, offset) = (0.0, self.stream.fraction());
        self.population.clear();
        for snapshot in snapshots {
            passed += weight(snapshot);
            let due = ((passed / total * CHAINS as f64 + offset) as usize).min(CHAINS);
            self.population.resize_with(due, || snapshot.particle.clone());
        }
        libm::log2(total / snapshots.len() as f64)
    }

    /// Chooses the stride that would have accepted the most for its work.
    fn adapt(&mut self) {
        let Leg { stride, accepted, .. } = &mut self.leg;
        let redraws = f64::from(stride.redraws);
        let acceptance = (*accepted / redraws).clamp(1e-3, 0.99);
        let factor = (libm::log2(ACCEPTANCE) / libm::log2(acceptance)).clamp(0.5, 2.0);
        stride.redraws = ((redraws * factor).round() as u32).clamp(1, MAX_REDRAWS);

        let all: f64 = self.jumps.iter().map(|(tried, _)| tried).sum();
        let (mut tried, mut taken, mut best) = (0.0, 0.0, 0.0);
        for (leeway, jump) in (0..).zip(&mut self.jumps) {
            (tried, taken) = (tried + jump.0, taken + jump.1);
            // An abandoned decoding costs about a third of a whole one.
            let yield_ = taken / (all + 2.0 * tried);
            if leeway >= 2 && yield_ > best {
                (best, stride.leeway) = (yield_, leeway);
            }
            *jump = (0.8 * jump.0, 0.8 * jump.1);
        }
        if stride.leeway as usize == JUMPS - 1 {
            stride.leeway = u32::MAX;
        }
    }

    /// The statistic of the latest states, which is 0 where the chains are now.
    fn learn(&mut self, neighbours: usize) -> Statistic {
        let (space, walker) = (space(self.point, self.leg.level), &mut *self.walker);
        let (statistic, bench) = (&self.statistic, &mut self.bench);
        let least = Chain::new(space, statistic, bench, &self.latest[0], walker).least_suspect();
        let mut case = |start: &Particle, neighbours: usize| {
            let mut chain = Chain::new(space, statistic, bench, start, walker);
            let others =
                (0..neighbours).filter_map(|_| chain.neighbour(least, walker, &mut self.stream));
            Case { neighbours: others.collect(), hard: chain.profile(least, walker) }
        };
        let cases: Vec<Case> = self.latest.iter().map(|start| case(start, neighbours)).collect();
        let deepest: Vec<_> = self.population.iter().map(|start| case(start, 0).hard).collect();
        Statistic::learn(&cases).centred_on(&deepest)
    }
}

/// The change of tilt that would move the statistic's mean by `distance`, or a safe part of it.
fn tilt_step(distance: f64, deviation: f64) -> u32 {
    let deviation = deviation.max(0.5);
    let wanted = distance * std::f64::consts::LOG2_E / (deviation * deviation);
    (wanted.min(TILT_STEP / deviation) * TILT as f64).round() as u32
}

/// The mean and the standard deviation.
fn moments(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt())
}
