//! Work that any thread or machine can do: the survey, a scout's trip, or the next stretch of one replica.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use velo_cpu::Backend;

use super::particle::Particle;
use super::plan::{Ladder, Level, Plan};
use super::record::{Replica, Survey};
use super::scout::{Brief, Route, scout};
use super::tuning;
use super::walker::{Above, Stopped, Walker};
use crate::classes::nearest_in_n;
use crate::error::{Error, Result};
use crate::point::Point;
use crate::random::{Purpose, Stream};

/// A task ends with the rung that brings it to so many decodings.
const TASK_DECODES: u64 = 30_000;
const SURVEY_TRIALS: u64 = 64;
/// The failure rates at which a ladder starts. The strata are listed from where most trials fail.
const TOP_RATE: f64 = 0.1;
const TOP_STRATUM_RATE: f64 = 0.75;

/// A piece of a rare-event run. Its result depends on nothing but the task, and both are plain JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub(super) point: Point,
    pub(super) seed: u64,
    pub(super) job: Job,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Job {
    Survey,
    Scout { pass: u16, index: u32, brief: Brief },
    Replica { round: u16, index: u32, plan: Plan, replica: Replica },
}

/// What a [`Task`] found, for [`Schedule::accept`](super::Schedule::accept).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskResult {
    pub(super) point: Point,
    pub(super) seed: u64,
    pub(super) found: Found,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Found {
    Survey(Survey),
    Scout { pass: u16, index: u32, brief: Brief, route: Route },
    Replica { round: u16, index: u32, plan: Plan, replica: Replica },
}

impl Task {
    /// Does the work on this thread. The back end changes the speed, and never the result.
    ///
    /// `watch` sees the number of decodings so far, every few decodings. If it stops the task, there
    /// is no result. A task that was damaged on its way here is an error.
    pub fn run(
        &self,
        backend: Backend,
        mut watch: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Option<TaskResult>> {
        let mut walker = Walker::new(&self.point, backend, &mut watch);
        let found =
            match self.job.clone() {
                Job::Survey => self.survey(&mut walker).map(Found::Survey),
                Job::Scout { pass, index, brief } => {
                    if !brief.fits(&self.point) {
                        return Err(Error::Data("the task does not fit its point".into()));
                    }
                    let stream = self.stream((u64::from(pass) + 1) << 24 | u64::from(index));
                    scout(&self.point, &brief, &mut walker, stream).map(|route| Found::Scout {
                        pass,
                        index,
                        brief,
                        route,
                    })
                }
                Job::Replica { round, index, plan, mut replica } => {
                    plan.check(&self.point)?;
                    replica.check(&self.point, &plan)?;
                    if replica.is_complete(&plan) {
                        return Err(Error::Data("the task has no work left".into()));
                    }
                    let streams = (u64::from(round) + 1) << 48 | u64::from(index) << 24;
                    self.advance(&mut walker, &plan, &mut replica, streams)
                        .map(|()| Found::Replica { round, index, plan, replica })
                }
            };
        Ok(found.ok().map(|found| TaskResult { point: self.point.clone(), seed: self.seed, found }))
    }

    fn stream(&self, index: u64) -> Stream {
        Stream::new(self.seed, self.point.code(), Purpose::Splitting, index)
    }

    fn survey(&self, walker: &mut Walker) -> std::result::Result<Survey, Stopped> {
        let (bottom, mut stream) = (Level::of(self.point.settings().errors), self.stream(0));
        let scores = walker.scores(bottom, SURVEY_TRIALS, &mut stream)?;
        let mut scores: Vec<u32> = scores.iter().map(|score| score.unwrap_or(u32::MAX)).collect();
        scores.sort_unstable();
        let main = self.height(walker, bottom, &mut stream)?;
        let floor = tuning::lowest_stratum(&self.point)
            .map(|level| self.height(walker, level, &mut stream));
        let score = scores[scores.len() * 3 / 4];
        Ok(Survey { main, floor: floor.transpose()?, score, decodes: walker.decodes })
    }

    /// The number of levels from `level` up to one at which failures are common.
    fn height(
        &self,
        walker: &mut Walker,
        mut level: Level,
        stream: &mut Stream,
    ) -> std::result::Result<u32, Stopped> {
        let mut height = 0;
        while let Some(above) = level.above(self.point.code()) {
            let scores = walker.scores(level, SURVEY_TRIALS, stream)?;
            let failures = scores.iter().filter(|score| score.is_none()).count();
            let wanted = if above.is_stratum() { TOP_STRATUM_RATE } else { TOP_RATE };
            if failures as f64 >= wanted * SURVEY_TRIALS as f64 {
                break;
            }
            (level, height) = (above, height + 1);
        }
        Ok(height)
    }

    fn advance(
        &self,
        walker: &mut Walker,
        plan: &Plan,
        replica: &mut Replica,
        streams: u64,
    ) -> std::result::Result<(), Stopped> {
        while !replica.is_complete(plan) && walker.decodes < TASK_DECODES {
            let index = replica.measures.len();
            let own_share = |particle: &Particle| self.own_share(plan, index, particle);
            let above = Above {
                level: plan.rung(index.saturating_sub(1)).level,
                rate: replica.measures.last().map_or(1.0, |above| above.rate),
                population: &replica.population,
                statistic: plan.statistic(index),
            };
            let stream = self.stream(streams | index as u64);
            let (measure, population) =
                walker.measure(plan.rung(index), plan.chains, &above, &own_share, stream)?;
            if plan.is_bottom(index) {
                replica.failures.extend(population.first().map(|heir| heir.instance.clone()));
            }
            replica.measures.push(measure);
            replica.population = if replica.is_complete(plan) { Vec::new() } else { population };
        }
        Ok(())
    }

    /// How much of a failure a rung counts, so that the main ladder and the floor count each once.
    ///
    /// A failure belongs to its largest overlap with N, and a stratum draws it once for each member
    /// of N that has this overlap.
    fn own_share(&self, plan: &Plan, index: usize, particle: &Particle) -> f64 {
        let instance = &particle.instance;
        let nearest = || nearest_in_n(self.point.r(), &instance.key, &instance.error);
        match (plan.floor_overlaps(), plan.ladder(index)) {
            (Some(overlaps), Ladder::Main | Ladder::Rival) if plan.is_bottom(index) => {
                f64::from(!overlaps.contains(&nearest().0))
            }
            (_, Ladder::Floor) => {
                let (most, members) = nearest();
                f64::from(Some(most) == plan.rung(index).level.errors.overlap())
                    / f64::from(members)
            }
            _ => 1.0,
        }
    }
}
