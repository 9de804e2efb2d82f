//! Which work comes next, for the local threads and for any other driver.
//!
//! A round is planned only when the last is complete, so the order of results changes nothing.

use std::collections::BTreeSet;
use std::time::Instant;

use super::diagnostics::{LEAST_REPLICAS, banded_margin};
use super::plan::Plan;
use super::record::{Allowance, MAX_REPLICAS, MAX_ROUNDS, RareRecord, Replica, Round};
use super::task::{Found, Job, Task, TaskResult};
use super::{Rare, routes, tuning};
use crate::error::{Result, bad_data};

/// Each round takes about this many times the decodings of the one before.
const GROWTH: f64 = 8.0;
/// The share of the time left that a round is planned to take.
const TIME_MARGIN: f64 = 0.88;
/// A round supports an interval only if it is whole, so the last may overrun the time by this share.
const GRACE: f64 = 0.1;

/// Hands out the tasks of a rare-event run, and takes their results in any order.
///
/// ```
/// use std::ops::ControlFlow;
/// use velo_lab::{Backend, Decoder, Rare, RareRecord, Settings};
///
/// let point = Settings::new(587, 15, 18, Decoder::Bgf).point()?;
/// let rare = Rare::new().seed(1).until_decodes(20_000);
/// let mut schedule = rare.schedule(RareRecord::new(&point, 1))?;
/// while let Some(task) = schedule.next_task() {
///     let result = task.run(Backend::selected(), |_| ControlFlow::Continue(()))?;
///     schedule.accept(result.expect("nothing stopped it"))?;
/// }
/// assert!(schedule.is_finished());
/// assert_eq!(schedule.record().estimate(0.95).dfr, rare.run(&point)?.estimate(0.95).dfr);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Debug)]
pub struct Schedule {
    rare: Rare,
    record: RareRecord,
    /// The scouts or the replicas that wait for a task. The survey is number 0.
    waiting: BTreeSet<u32>,
    running: BTreeSet<u32>,
    started: Instant,
    seconds_before: f64,
}

impl Schedule {
    pub(super) fn new(rare: Rare, record: RareRecord) -> Self {
        let (waiting, running, seconds_before) = (BTreeSet::new(), BTreeSet::new(), record.seconds);
        let mut schedule =
            Self { rare, record, waiting, running, started: Instant::now(), seconds_before };
        schedule.refill();
        schedule
    }

    /// The work done so far, for an estimate or for [`ResultFile::save_rare`](crate::ResultFile::save_rare).
    pub fn record(&self) -> &RareRecord {
        &self.record
    }

    /// A task that has not been handed out, if there is one now. Accepting a result may bring more.
    ///
    /// Each is handed out once: if a worker is lost, run the same task again.
    pub fn next_task(&mut self) -> Option<Task> {
        if self.is_finished() {
            return None;
        }
        let index = self.waiting.pop_first()?;
        self.running.insert(index);
        let RareRecord { rounds, passes, .. } = &self.record;
        let job = match (passes.last().filter(|_| self.is_scouting()), rounds.last()) {
            (Some(pass), _) => Job::Scout {
                pass: passes.len() as u16 - 1,
                index,
                brief: pass.trips[index as usize].brief.clone(),
            },
            (None, Some(round)) => Job::Replica {
                round: rounds.len() as u16 - 1,
                index,
                plan: round.plan.clone(),
                replica: round.replicas[index as usize].clone(),
            },
            (None, None) => Job::Survey,
        };
        Some(Task { point: self.record.point().clone(), seed: self.record.seed(), job })
    }

    /// Counts a result. One that is not awaited, such as a second copy, is refused and changes nothing.
    pub fn accept(&mut self, result: TaskResult) -> Result<()> {
        let (point, rounds) = (self.record.point().clone(), self.record.rounds.len());
        let is_ours = self.record.is_for(&result.point, result.seed);
        let (is_scouting, passes) = (self.is_scouting(), &mut self.record.passes);
        let index = match (result.found, self.record.rounds.last_mut()) {
            (Found::Survey(survey), None)
                if is_ours && survey.is_sound() && self.running.contains(&0) =>
            {
                self.record.survey = Some(survey);
                0
            }
            (Found::Scout { pass, index, brief, route }, _)
                if is_ours
                    && is_scouting
                    && usize::from(pass) + 1 == passes.len()
                    && self.running.contains(&index)
                    && brief == passes[usize::from(pass)].trips[index as usize].brief =>
            {
                routes::check_route(&point, &brief, &route)?;
                passes[usize::from(pass)].trips[index as usize].route = Some(route);
                index
            }
            (Found::Replica { round, index, plan, replica }, Some(last))
                if is_ours
                    && !is_scouting
                    && usize::from(round) + 1 == rounds
                    && plan == last.plan
                    && self.running.contains(&index)
                    && replica.measures.len() > last.replicas[index as usize].measures.len() =>
            {
                replica.check(&point, &plan)?;
                if !replica.is_complete(&plan) {
                    self.waiting.insert(index);
                }
                last.replicas[index as usize] = replica;
                index
            }
            _ => bad_data!("the rare-event run of {point} is not waiting for this result"),
        };
        self.running.remove(&index);
        self.update_clock();
        if self.waiting.is_empty() && self.running.is_empty() {
            self.refill();
        }
        Ok(())
    }

    /// Whether the run has reached a limit. Tasks that are still out may then be abandoned.
    pub fn is_finished(&self) -> bool {
        let is_last = self.record.rounds.last().is_some_and(Round::is_last);
        let grace =
            self.rare.time.filter(|_| is_last).map_or(0.0, |time| GRACE * time.as_secs_f64());
        self.waiting.is_empty() && self.running.is_empty() || self.seconds_left() + grace <= 0.0
    }

    fn is_scouting(&self) -> bool {
        self.record.passes.last().is_some_and(|pass| !pass.is_complete())
    }

    /// The share of the budget that is spent. With only a precision to reach, that of the current round.
    pub fn progress(&self) -> f64 {
        let by_time = self.rare.time.map(|time| self.seconds() / time.as_secs_f64());
        let by_decodes = self.rare.decodes.map(|limit| self.record.decodes() as f64 / limit as f64);
        let by_round = self.record.rounds.last().map_or(0.0, |round| {
            let done: usize = round.replicas.iter().map(|replica| replica.measures.len()).sum();
            done as f64 / (round.replicas.len() * round.plan.len()) as f64
        });
        let share = by_time.into_iter().chain(by_decodes).reduce(f64::max).unwrap_or(by_round);
        if self.is_finished() { 1.0 } else { share.min(1.0) }
    }

    /// Ends the run, and gives its record with the time brought up to date.
    pub fn into_record(mut self) -> RareRecord {
        if !self.running.is_empty() {
            self.update_clock();
        }
        self.record
    }

    fn seconds(&self) -> f64 {
        self.seconds_before + self.started.elapsed().as_secs_f64()
    }

    fn seconds_left(&self) -> f64 {
        self.rare.time.map_or(f64::INFINITY, |time| time.as_secs_f64() - self.seconds())
    }

    pub(crate) fn update_clock(&mut self) {
        self.record.seconds = self.seconds();
    }

    fn decodes_left(&self) -> f64 {
        let done = self.record.decodes() as f64;
        let by_count = self.rare.decodes.map_or(f64::INFINITY, |limit| limit as f64 - done);
        by_count.min(TIME_MARGIN * self.seconds_left() * (done + 1.0) / self.seconds())
    }

    /// Finds the work that is unfinished, after planning more if there is none.
    fn refill(&mut self) {
        let Some(survey) = self.record.survey else {
            self.waiting.insert(0);
            return;
        };
        match self.record.rounds.last() {
            None => {
                // The survey ran on one thread, so its speed says little about the time.
                let limit = self.rare.decodes.map_or(f64::INFINITY, |limit| limit as f64 / 4.0);
                let plan = tuning::first_plan(&self.record, survey, limit / LEAST_REPLICAS as f64);
                let decodes = plan.steps() as u64 * LEAST_REPLICAS as u64;
                self.begin(plan, LEAST_REPLICAS, Allowance { decodes, is_last: false });
            }
            Some(last) if last.is_complete() && !self.is_scouting() => self.follow(),
            Some(_) => {}
        }
        if let Some(pass) = self.record.passes.last().filter(|_| self.is_scouting()) {
            let unfinished = (0..).zip(&pass.trips).filter(|(_, trip)| trip.route.is_none());
            return self.waiting.extend(unfinished.map(|(index, _)| index));
        }
        let round = self.record.rounds.last().expect("a round has been planned");
        let (own, count) = self.rare.shard.filter(|_| round.is_last()).unwrap_or((0, 1));
        let is_due = |&(index, replica): &(u32, &Replica)| {
            u64::from(index) % count == own % count && !replica.is_complete(&round.plan)
        };
        self.waiting.extend((0..).zip(&round.replicas).filter(is_due).map(|(index, _)| index));
    }

    /// The number of replicas is fixed here. If it could depend on what they cost, it would depend
    /// on what they found.
    fn begin(&mut self, plan: Plan, count: usize, allowance: Allowance) {
        let replicas = vec![Replica::default(); count];
        self.record.rounds.push(Round { plan, replicas, allowance: Some(allowance) });
    }

    /// After a complete round or pass: a pass of scouts, a larger round, or nothing.
    fn follow(&mut self) {
        let (left, record) = (self.decodes_left(), &self.record);
        let last = &record.rounds[record.rounds.len() - 1];
        // Replicas that die out cost less than planned, and the next round must still be larger.
        let planned = last.allowance.map_or(0.0, |allowance| allowance.decodes as f64);
        let cost = (last.decodes() as f64).max(0.75 * planned).max(1.0);
        let Some(enough) = self.growth_for_precision().map(|growth| growth * cost) else { return };
        if left < 1.5 * cost || record.rounds.len() == MAX_ROUNDS {
            return;
        }
        let wanted = if 3.0 * enough < left { enough } else { left };
        // Smaller rounds tune the last one, which gets most of the budget.
        let mut size = wanted;
        while size > 2.0 * GROWTH * cost {
            size /= GROWTH;
        }
        let is_for_tuning = size < wanted;
        let count = if is_for_tuning {
            LEAST_REPLICAS.max(self.rare.replicas as usize / 2)
        } else {
            self.replicas_after(last, size / cost)
        };
        let effort = size / count as f64;
        if routes::are_worthwhile(record.point(), wanted)
            && tuning::wants_bands(record, last, effort)
            && let Some(pass) = routes::next_pass(record, effort)
        {
            return self.record.passes.push(pass);
        }
        let plan = tuning::next_plan(record, last, effort, is_for_tuning);
        self.begin(plan, count, Allowance { decodes: size as u64, is_last: size == left });
    }

    /// With bands, only more replicas narrow an interval beyond a point, so a precision may need more.
    /// Their number grows no faster than the round, or each would get less effort than before.
    fn replicas_after(&self, last: &Round, growth: f64) -> usize {
        let least = self.rare.replicas as usize;
        let most =
            ((growth * last.replicas.len() as f64) as usize).clamp(least, MAX_REPLICAS as usize);
        match self.rare.precision.filter(|_| last.plan.is_banded()) {
            Some((bits, confidence)) => (least..most)
                .find(|&count| banded_margin(count, confidence).log2() < bits)
                .unwrap_or(most),
            None => least,
        }
    }

    /// How many times the last round's decodings the precision may need; `None` if it is reached.
    fn growth_for_precision(&self) -> Option<f64> {
        let Some((bits, confidence)) = self.rare.precision else { return Some(f64::INFINITY) };
        let estimate = self.record.estimate(confidence);
        if !estimate.converged {
            return Some(GROWTH / 2.0);
        }
        let error = (estimate.ci.1 / estimate.dfr).max(estimate.dfr / estimate.ci.0).log2();
        (error > bits).then(|| (1.5 * (error / bits).powi(2)).clamp(2.0, GROWTH))
    }
}
