//! One rung of one replica: waste-free sequential Monte Carlo (Dau and Chopin).
//!
//! Each chain moves within the level above, and gathers weighted members of the level below. Their
//! mean weight estimates the ratio of the two levels' rates. The product of these means down a
//! ladder is unbiased however badly the chains mix.

use std::ops::{ControlFlow, RangeInclusive};

use velo_cpu::Backend;

use super::drift::{Bench, Chain, Stride};
use super::guide::Guide;
use super::harvest::{Harvest, Measure, gather};
use super::particle::{Particle, Space};
use super::plan::{Effort, Level, Rung, TILT};
use super::statistic::{BIT, Statistic};
use crate::classes::{KeyClass, Urn};
use crate::decoder::{Decoder, Pick};
use crate::point::Point;
use crate::random::Stream;
use crate::simulator::{Hardness, Simulator};

/// The ascents that must fail. Their number of tries, divided by this, has the mean 1/u.
pub(super) const ASCENTS: u32 = 3;
/// Giving up here lowers the estimate, so the weight that it touches is reported.
const MOST_ASCENTS: u32 = 1500;
/// Drawing a key by rejection costs many decodings. Sharing it adds variance, and no bias.
const ERRORS_FOR_A_FILTERED_KEY: u64 = 32;
const MOST_WEIGHT_BITS: f64 = 200.0;
const WATCH_INTERVAL: u64 = 16;
/// A decoding takes about as long as r/this + `LEAST_DRAWS` draws of a position by a drifting chain.
const BLOCK_FOR_A_DRAW: u32 = 150;
const LEAST_DRAWS: u32 = 20;

/// The caller asked to stop.
pub(super) struct Stopped;

pub(super) fn space(point: &Point, level: Level) -> Space {
    let settings = point.settings();
    let uses_coins = matches!(point.decoder(), Decoder::OneRound)
        || matches!(point.decoder(), Decoder::StepByStep(pick) if pick != Pick::Index);
    Space { code: point.code(), noise: settings.noise, uses_coins, keys: settings.keys, level }
}

pub(super) struct Walker<'a> {
    point: &'a Point,
    pub backend: Backend,
    simulator: Simulator,
    guide: Guide,
    urn: Urn,
    watch: &'a mut dyn FnMut(u64) -> ControlFlow<()>,
    /// The work so far, in decodings and in draws that do not yet make up another.
    pub decodes: u64,
    draws: u64,
    /// The part of the work that was decoding.
    pub decoding_work: f64,
    next_watch: u64,
}

/// A level that has been measured, with one of its members for each chain.
pub(super) struct Above<'a> {
    pub level: Level,
    pub rate: f64,
    pub population: &'a [Particle],
    pub statistic: Option<&'a Statistic>,
}

/// One rung in progress.
struct Climb<'a> {
    level: Level,
    stream: Stream,
    measure: Measure,
    own_share: &'a dyn Fn(&Particle) -> f64,
}

impl Climb<'_> {
    fn collect(
        &mut self,
        harvest: &mut Harvest,
        (particle, score): (&Particle, Option<u32>),
        count: u64,
        weight: f64,
    ) {
        if count > 0 && self.level.counts(score) {
            self.measure.hits += count;
            self.measure.failures += count * u64::from(score.is_none());
            harvest.add(
                particle,
                count as f64 * weight,
                (self.own_share)(particle),
                &mut self.stream,
            );
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(
        point: &'a Point,
        backend: Backend,
        watch: &'a mut dyn FnMut(u64) -> ControlFlow<()>,
    ) -> Self {
        let (simulator, urn) = (Simulator::new(point, backend), Urn::new(point.code().n()));
        let guide = Guide::new(point, backend);
        Self {
            point,
            backend,
            simulator,
            guide,
            urn,
            watch,
            decodes: 0,
            draws: 0,
            decoding_work: 0.0,
            next_watch: 0,
        }
    }

    /// Measures a rung, and gives `chains` members of its level, or none if it found none.
    pub fn measure(
        &mut self,
        Rung { level, effort }: Rung,
        chains: u32,
        above: &Above,
        own_share: &dyn Fn(&Particle) -> f64,
        stream: Stream,
    ) -> Result<(Measure, Vec<Particle>), Stopped> {
        let decodes_before = self.decodes;
        let mut climb = Climb { level, stream, measure: Measure::default(), own_share };
        let (space, starts) = (space(self.point, above.level), above.population.iter());
        let (scale, harvests): (f64, Result<Vec<_>, _>) = match effort {
            Effort::Direct { trials } => {
                (1.0, (0..chains).map(|chain| self.simulate(chain, trials, &mut climb)).collect())
            }
            Effort::Split { moves, descents } => (
                above.rate,
                starts
                    .map(|start| self.split(space, start, (moves, descents), &mut climb))
                    .collect(),
            ),
            Effort::Narrow { moves } => (
                above.rate,
                starts.map(|start| self.narrow(space, start, moves, &mut climb)).collect(),
            ),
            Effort::Drift { moves, stride } => {
                (above.rate, self.drift(above, moves, stride, &mut climb))
            }
        };
        climb.measure.decodes = self.decodes - decodes_before;
        let heirs = gather(&harvests?, scale, &mut climb.measure, &mut climb.stream);
        Ok((climb.measure, heirs))
    }

    /// The scores of plain trials at a level.
    pub fn scores(
        &mut self,
        level: Level,
        trials: u64,
        stream: &mut Stream,
    ) -> Result<Vec<Option<u32>>, Stopped> {
        let (space, mut particle) = (space(self.point, level), Particle::default());
        (0..trials).map(|trial| self.draw(space, trial, &mut particle, stream)).collect()
    }

    /// Independent members of a level that holds everything.
    pub fn population(&mut self, level: Level, count: usize, stream: &mut Stream) -> Vec<Particle> {
        let (space, mut population) = (space(self.point, level), vec![Particle::default(); count]);
        for particle in &mut population {
            space.draw_key(particle, &mut self.urn, stream);
            space.draw_error(particle, &mut self.urn, stream);
        }
        population
    }

    fn draws_for_a_decoding(&self) -> u64 {
        (self.point.r() / BLOCK_FOR_A_DRAW + LEAST_DRAWS).into()
    }

    /// Counts work that is not a whole decoding.
    pub fn spend(&mut self, draws: u64) {
        self.draws += draws;
        while self.draws >= self.draws_for_a_decoding() {
            self.draws -= self.draws_for_a_decoding();
            self.decodes += 1;
        }
    }

    /// Counts one pass over the counters.
    pub fn spend_on_pass(&mut self) {
        self.spend(self.draws_for_a_decoding() / 7);
    }

    /// Counts a field to which so many positions add.
    pub fn spend_on_field(&mut self, positions: u64, takes_a_pass: bool) {
        self.spend(positions * u64::from(self.point.d()) / 700 + u64::from(self.point.r()) / 3000);
        if takes_a_pass {
            self.spend_on_pass();
        }
    }

    pub fn work(&self) -> f64 {
        self.decodes as f64 + self.draws as f64 / self.draws_for_a_decoding() as f64
    }

    /// Lets the caller stop the work, every few decodings.
    pub fn heed(&mut self) -> Result<(), Stopped> {
        if self.decodes >= self.next_watch {
            self.next_watch = self.decodes + WATCH_INTERVAL;
            if (self.watch)(self.decodes).is_break() {
                return Err(Stopped);
            }
        }
        Ok(())
    }

    /// Decodes, unless the first iteration leaves a number of wrong positions outside `window`.
    pub fn hardness(
        &mut self,
        particle: &Particle,
        window: RangeInclusive<u32>,
    ) -> Result<Hardness, Stopped> {
        self.heed()?;
        let hardness = self.simulator.hardness(&particle.instance, window.clone());
        let parts = if window.contains(&hardness.first_left) { 1 } else { 3 };
        self.spend(self.draws_for_a_decoding() / parts);
        self.decoding_work += 1.0 / parts as f64;
        Ok(hardness)
    }

    fn score(&mut self, particle: &Particle) -> Result<Option<u32>, Stopped> {
        Ok(self.hardness(particle, 0..=u32::MAX)?.score)
    }

    fn draw(
        &mut self,
        space: Space,
        trial: u64,
        particle: &mut Particle,
        stream: &mut Stream,
    ) -> Result<Option<u32>, Stopped> {
        let is_filtered = matches!(space.keys, KeyClass::Filter(_) | KeyClass::Weak(_));
        if !is_filtered || trial.is_multiple_of(ERRORS_FOR_A_FILTERED_KEY) {
            space.draw_key(particle, &mut self.urn, stream);
        }
        space.draw_error(particle, &mut self.urn, stream);
        self.score(particle)
    }

    fn simulate(&mut self, chain: u32, trials: u64, climb: &mut Climb) -> Result<Harvest, Stopped> {
        let space = space(self.point, climb.level);
        let mut particle = Particle { ancestor: chain, ..Particle::default() };
        let mut harvest = Harvest::default();
        for trial in 0..trials {
            let score = self.draw(space, trial, &mut particle, &mut climb.stream)?;
            climb.collect(&mut harvest, (&particle, score), 1, 1.0);
        }
        climb.measure.tries += trials;
        Ok(harvest)
    }

    /// Proposes `next`, and gives its score if the chain is to move there.
    fn try_move(
        &mut self,
        space: Space,
        here: &Particle,
        next: &mut Particle,
        climb: &mut Climb,
    ) -> Result<Option<Option<u32>>, Stopped> {
        climb.measure.moves += 1;
        next.copy(here);
        if !space.propose(here, next, Some(&mut self.guide), &mut climb.stream) {
            return Ok(None);
        }
        let accepted = Some(self.score(next)?).filter(|&score| space.level.counts(score));
        climb.measure.accepted += u64::from(accepted.is_some());
        Ok(accepted)
    }

    /// Subset simulation (Au and Beck): the share of its time that a chain spends in the level below.
    fn narrow(
        &mut self,
        space: Space,
        start: &Particle,
        moves: u64,
        climb: &mut Climb,
    ) -> Result<Harvest, Stopped> {
        let (mut here, mut next, mut harvest) = (start.clone(), start.clone(), Harvest::default());
        let (mut score, mut stay) = (self.score(start)?, 0);
        for _ in 0..moves {
            if let Some(next_score) = self.try_move(space, &here, &mut next, climb)? {
                climb.collect(&mut harvest, (&here, score), stay, 1.0);
                std::mem::swap(&mut here, &mut next);
                (score, stay) = (next_score, 0);
            }
            stay += 1;
        }
        climb.collect(&mut harvest, (&here, score), stay, 1.0);
        climb.measure.tries += moves;
        Ok(harvest)
    }

    /// Like [`Self::narrow`]. A change of the tilt gives each member of the level below a weight.
    fn drift(
        &mut self,
        above: &Above,
        moves: u64,
        stride: Stride,
        climb: &mut Climb,
    ) -> Result<Vec<Harvest>, Stopped> {
        let Some(first) = above.population.first() else { return Ok(Vec::new()) };
        let (space, focus) = (space(self.point, above.level), climb.level.focus());
        let statistic = above.statistic.expect("a checked plan has a statistic for each band");
        let change = i64::from(focus.tilt) - i64::from(above.level.focus().tilt);
        let (mut bench, mut harvests) = (Bench::new(first, space.code, self.backend), Vec::new());
        for start in above.population {
            let mut chain = Chain::new(space, statistic, &mut bench, start, self);
            let mut harvest = Harvest::default();
            for _ in 0..moves {
                climb.measure.accepted += chain.step(stride, self, &mut climb.stream)?.accepted;
                if focus.band.holds(chain.syndrome_weight()) {
                    let score =
                        if climb.level.is_cheap() { Some(0) } else { chain.hardness(self)?.score };
                    // The cap keeps sums finite under an absurd statistic, and can only lower a rate.
                    let bits = (change * chain.value) as f64 / (BIT * TILT) as f64;
                    let weight = libm::exp2(bits.min(MOST_WEIGHT_BITS));
                    climb.collect(&mut harvest, (&chain.here, score), 1, weight);
                }
            }
            climb.measure.moves += moves * u64::from(stride.redraws);
            climb.measure.tries += moves;
            harvests.push(harvest);
        }
        Ok(harvests)
    }

    /// The levels are not nested: a failure below need not come from one above. So a descent that
    /// still fails has the weight 1/u, where u is the chance that an ascent from it fails.
    fn split(
        &mut self,
        space: Space,
        start: &Particle,
        (moves, descents): (u64, u64),
        climb: &mut Climb,
    ) -> Result<Harvest, Stopped> {
        let (mut here, mut next, mut harvest) = (start.clone(), start.clone(), Harvest::default());
        let mut moves_due = 0;
        for _ in 0..descents {
            moves_due += moves;
            while moves_due >= descents {
                moves_due -= descents;
                if self.try_move(space, &here, &mut next, climb)?.is_some() {
                    std::mem::swap(&mut here, &mut next);
                }
            }
            next.copy(&here);
            space.descend(&mut next, &mut climb.stream);
            if self.score(&next)?.is_none() {
                let weight = self.weigh(space, &next, climb)?;
                climb.collect(&mut harvest, (&next, None), 1, weight);
            }
        }
        climb.measure.tries += descents;
        Ok(harvest)
    }

    /// An unbiased estimate of 1/u, for a failure one level below `space`.
    fn weigh(
        &mut self,
        space: Space,
        failure: &Particle,
        climb: &mut Climb,
    ) -> Result<f64, Stopped> {
        let (mut above, mut tries, mut failures) = (failure.clone(), 0, 0);
        while failures < ASCENTS && tries < MOST_ASCENTS {
            above.copy(failure);
            space.ascend(&mut above, &mut climb.stream);
            failures += u32::from(self.score(&above)?.is_none());
            tries += 1;
        }
        let weight = f64::from(tries) / f64::from(ASCENTS);
        if failures < ASCENTS {
            climb.measure.truncated += weight;
        }
        Ok(weight)
    }
}
