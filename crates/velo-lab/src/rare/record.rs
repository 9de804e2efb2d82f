//! Everything that a rare-event run has done, as a result file keeps it.

use serde::{Deserialize, Serialize};

use super::diagnostics::Sample;
use super::harvest::Measure;
use super::particle::Particle;
use super::plan::{Level, MAX_EXTRA, Plan};
use super::routes::Pass;
use super::walker::space;
use crate::code::MAX_D;
use crate::error::{Error, Result, bad_data};
use crate::instance::Instance;
use crate::point::Point;

pub(super) const MAX_REPLICAS: u32 = 1 << 16;
pub(super) const MAX_ROUNDS: usize = 1 << 10;
const MAX_PASSES: usize = 8 * MAX_ROUNDS;

/// Where the ladders start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Survey {
    pub main: u32,
    pub floor: Option<u32>,
    /// A score that a quarter of the trials reach.
    pub score: u32,
    pub decodes: u64,
}

/// One independent walk down a plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Replica {
    /// One for each rung done.
    pub measures: Vec<Measure>,
    /// The members of the last rung done, until the walk ends.
    pub population: Vec<Particle>,
    /// A failure from the bottom of each ladder.
    pub failures: Vec<Instance>,
}

impl Replica {
    pub fn is_complete(&self, plan: &Plan) -> bool {
        self.measures.len() == plan.len()
    }

    pub fn decodes(&self) -> u64 {
        self.measures.iter().fold(0, |sum, measure| sum.saturating_add(measure.decodes))
    }

    pub fn check(&self, point: &Point, plan: &Plan) -> Result<()> {
        let is_sound = |measure: &Measure| {
            [measure.rate, measure.own_rate, measure.truncated, measure.parents]
                .iter()
                .all(|value| (0.0..1e100).contains(value))
                && measure.accepted <= measure.moves
                && measure.failures <= measure.hits
                && measure.hits <= measure.tries
        };
        let is_placed = |particle| {
            let last = self.measures.len().checked_sub(1);
            last.is_some_and(|last| space(point, plan.rung(last).level).admits(particle))
        };
        let is_instance = |failure: &Instance| {
            failure.check(point.code()).is_ok()
                && failure.error.len() == point.t() as usize
                && failure.noise.len() == point.settings().noise as usize
        };
        if !(self.measures.len() <= plan.len()
            && self.measures.iter().all(is_sound)
            && [0, plan.chains as usize].contains(&self.population.len())
            && self.population.iter().all(is_placed)
            && self.failures.iter().all(is_instance))
        {
            bad_data!("a replica of a rare-event run does not fit {point}");
        }
        Ok(())
    }

    fn extends(&self, earlier: &Self) -> bool {
        self.measures.starts_with(&earlier.measures)
    }
}

/// Replicas of one plan. Each round has more effort than the last, which tunes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Round {
    pub plan: Plan,
    pub replicas: Vec<Replica>,
    /// Files before version 5 have none, and their rounds could gain replicas as they went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowance: Option<Allowance>,
}

/// What a round was planned to take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Allowance {
    pub decodes: u64,
    /// Whether that was the rest of the budget. Only such a round is shared among shards.
    pub is_last: bool,
}

impl Round {
    /// The replicas before the first that is unfinished. Taking all that have finished would favour
    /// the quick ones.
    pub fn complete(&self) -> &[Replica] {
        let count =
            self.replicas.iter().take_while(|replica| replica.is_complete(&self.plan)).count();
        &self.replicas[..count]
    }

    pub fn is_complete(&self) -> bool {
        self.complete().len() == self.replicas.len()
    }

    pub fn decodes(&self) -> u64 {
        self.replicas.iter().map(Replica::decodes).fold(0, u64::saturating_add)
    }

    pub fn is_last(&self) -> bool {
        self.allowance.is_some_and(|allowance| allowance.is_last)
    }

    /// The complete replicas' estimates of a rung's rate.
    pub fn sample(&self, rung: usize) -> Sample {
        Sample(self.measures(rung).map(|measure| measure.rate).collect())
    }

    /// What the complete replicas saw at a rung.
    pub fn measures(&self, rung: usize) -> impl Iterator<Item = &Measure> + Clone {
        self.complete().iter().map(move |replica| &replica.measures[rung])
    }
}

/// A rare-event run of one point and one seed, finished or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct RareRecord {
    point: Point,
    seed: u64,
    pub(super) seconds: f64,
    pub(super) survey: Option<Survey>,
    pub(super) rounds: Vec<Round>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) passes: Vec<Pass>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    point: Point,
    seed: u64,
    seconds: f64,
    survey: Option<Survey>,
    rounds: Vec<Round>,
    #[serde(default)]
    passes: Vec<Pass>,
}

impl TryFrom<Unchecked> for RareRecord {
    type Error = Error;

    fn try_from(unchecked: Unchecked) -> Result<Self> {
        let Unchecked { point, seed, seconds, survey, rounds, passes } = unchecked;
        let is_placed =
            |pass: &Pass| (1..=rounds.len()).contains(&pass.round) && pass.is_sound(&point);
        let is_sized = |round: &Round| (1..=MAX_REPLICAS as usize).contains(&round.replicas.len());
        if !(seconds >= 0.0
            && survey.map_or(rounds.is_empty(), Survey::is_sound)
            && rounds.len() <= MAX_ROUNDS
            && rounds.iter().all(is_sized)
            && passes.len() <= MAX_PASSES
            && passes.iter().all(is_placed))
        {
            bad_data!("the rounds of the rare-event run of {point} are malformed");
        }
        for Round { plan, replicas, .. } in &rounds {
            plan.check(&point)?;
            replicas.iter().try_for_each(|replica| replica.check(&point, plan))?;
        }
        Ok(Self { point, seed, seconds, survey, rounds, passes })
    }
}

impl Survey {
    pub fn is_sound(self) -> bool {
        self.main.max(self.floor.unwrap_or(0)) <= MAX_EXTRA + 2 * MAX_D
    }
}

impl RareRecord {
    /// A record of no work.
    pub fn new(point: &Point, seed: u64) -> Self {
        let (rounds, passes) = Default::default();
        Self { point: point.clone(), seed, seconds: 0.0, survey: None, rounds, passes }
    }

    /// The point.
    pub fn point(&self) -> &Point {
        &self.point
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The wall-clock time of all the runs that it holds.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The work that it holds, tuning included, counted in decodings.
    pub fn decodes(&self) -> u64 {
        let survey = self.survey.map_or(0, |survey| survey.decodes);
        let scouts = self.passes.iter().flat_map(Pass::routes).map(|(_, route)| route.decodes);
        self.rounds.iter().map(Round::decodes).chain(scouts).fold(survey, u64::saturating_add)
    }

    /// Keys and errors of the point that fail to decode: one from each ladder of each replica, the
    /// latest round first.
    pub fn failures(&self) -> impl Iterator<Item = &Instance> {
        let replicas = self.rounds.iter().rev().flat_map(|round| &round.replicas);
        replicas.flat_map(|replica| &replica.failures)
    }

    pub(crate) fn is_for(&self, point: &Point, seed: u64) -> bool {
        self.seed == seed && self.point == *point
    }

    /// Whether it holds all the work of an earlier record.
    pub(crate) fn extends(&self, earlier: &Self) -> bool {
        let round_extends = |(new, old): (&Round, &Round)| {
            new.plan == old.plan
                && new.replicas.len() >= old.replicas.len()
                && new.replicas.iter().zip(&old.replicas).all(|(new, old)| new.extends(old))
        };
        let pass_extends = |(new, old): (&Pass, &Pass)| {
            old.routes().all(|trip| new.routes().any(|other| other == trip))
        };
        self.rounds.len() >= earlier.rounds.len()
            && self.rounds.iter().zip(&earlier.rounds).all(round_extends)
            && self.passes.len() >= earlier.passes.len()
            && self.passes.iter().zip(&earlier.passes).all(pass_extends)
    }

    /// Adds the replicas of another shard of the same run. If it cannot, nothing changes.
    pub(crate) fn join(&mut self, other: Self) -> Result<()> {
        let subject = format!("the rare-event run of {} with seed {}", self.point, self.seed);
        if self.extends(&other) || other.extends(self) {
            bad_data!("{subject} would be counted twice");
        }
        let tuning = |record: &Self| record.rounds.len().saturating_sub(1);
        let is_alike = self.passes == other.passes
            && self.rounds[..tuning(self)] == other.rounds[..tuning(&other)];
        let Some((ours, theirs)) =
            self.rounds.last_mut().zip(other.rounds.last()).filter(|(a, b)| {
                is_alike && a.plan == b.plan && a.replicas.len() == b.replicas.len()
            })
        else {
            bad_data!(
                "{subject} is there with two plans; its shards need the same decodings and replicas"
            );
        };
        let is_begun = |replica: &Replica| !replica.measures.is_empty();
        if ours.replicas.iter().zip(&theirs.replicas).any(|(a, b)| is_begun(a) && is_begun(b)) {
            bad_data!("a replica of {subject} would be counted twice");
        }
        for (own, new) in ours.replicas.iter_mut().zip(&theirs.replicas) {
            if is_begun(new) {
                own.clone_from(new);
            }
        }
        self.seconds += other.seconds;
        Ok(())
    }

    /// The replicas of the last round that are unfinished, and all that it has.
    pub fn unfinished_replicas(&self) -> (usize, usize) {
        self.rounds.last().map_or((0, 0), |Round { plan, replicas, .. }| {
            (replicas.iter().filter(|replica| !replica.is_complete(plan)).count(), replicas.len())
        })
    }

    /// The lowest version of a result file that can hold it.
    pub(crate) fn version(&self) -> u32 {
        if self.rounds.iter().any(|round| round.plan.has_forecasts())
            || self.passes.iter().any(Pass::has_forecasts)
        {
            return 6;
        }
        let is_new = self.rounds.iter().any(|round| round.allowance.is_some());
        if is_new || !self.passes.is_empty() { 5 } else { 2 }
    }

    pub(super) fn bottom(&self) -> Level {
        Level::of(self.point.settings().errors)
    }
}
