//! A run cut into parts for other machines.
//!
//! Like the batches of local threads, parts are counted strictly in order, so the counts are the same.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Run;
use crate::error::{Result, bad_data};
use crate::front::Function;
use crate::point::Point;
use crate::store::{Record, ResultFile};

/// One part runs and one waits, so that no thread idles during a round trip.
pub(super) const SUBMITTED_PER_THREAD: usize = 2;
/// How far the cluster may get ahead of a late part. It bounds the memory.
const UNCOUNTED_PER_THREAD: usize = 32;
const SHORTEST_PART_SECONDS: f64 = 0.5;
/// On a large cluster parts are longer, to keep to a rate that a scheduler handles easily.
const PARTS_PER_SECOND: f64 = 100.0;
/// The first part has this many trials, and none has more than this many times an earlier one's.
const GROWTH: u64 = 16;

/// Machines that simulate [`Part`]s. One that breaks down stops the run through its `watch`.
pub trait Cluster {
    /// How many parts can run at once just now. It may be 0.
    fn threads(&mut self) -> usize;

    /// Has a part simulated, again if a machine is lost.
    fn submit(&mut self, part: Part);

    /// Waits a moment for parts to finish, and gives the record of each once, in any order.
    fn finished(&mut self) -> Vec<Record>;
}

/// Consecutive trials for one thread. Only the same release can read its serialised form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    point: Point,
    seed: u64,
    trials: Range<u64>,
    failures: u64,
}

impl Part {
    /// Runs the trials on one thread.
    pub fn simulate(&self) -> Result<Record> {
        self.run().simulate(&self.point)
    }

    /// The same for a decoder that is a function.
    #[doc(hidden)]
    pub fn simulate_by(&self, decode: Function<'_>) -> Result<Record> {
        self.run().simulate_by(decode, &self.point, None, |_| ControlFlow::Continue(()))
    }

    fn run(&self) -> Run {
        let run = Run::new(0).range(self.trials.clone()).seed(self.seed);
        run.until_failures(self.failures).threads(1)
    }

    fn is_answered_by(&self, record: &Record) -> bool {
        let (tally, Range { start, end }) = (record.tally(), self.trials.clone());
        let reached = start.saturating_add(tally.trials());
        record.is_for(&self.point, self.seed)
            && record.ranges().eq(std::iter::once(start..reached))
            && (reached == end || reached < end && tally.failures() == self.failures)
    }
}

impl Run {
    /// Like [`simulate_with`](Self::simulate_with), with the same counts, but on a cluster.
    ///
    /// At most two parts for each thread are unfinished at a time. Those still unfinished when this
    /// returns are not needed. Time counts from the start of the first part to finish, since a
    /// cluster may be slow to start.
    pub fn simulate_on(
        &self,
        cluster: &mut dyn Cluster,
        point: &Point,
        file: Option<&mut ResultFile>,
        watch: impl FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<Record> {
        self.resumed(point, file, watch, |record, watch| {
            let mut dispatch = Dispatch {
                run: self,
                unassigned: self.left(record).ranges().collect(),
                uncounted: BTreeMap::new(),
                submitted: 0,
                trials_per_second: 0.0,
                longest: 1,
                clock: None,
            };
            while watch(record)?.is_continue() && !dispatch.is_finished(record) {
                dispatch.submit(cluster, record);
                cluster.finished().into_iter().try_for_each(|answer| dispatch.accept(answer))?;
                dispatch.count(cluster, record);
            }
            Ok(())
        })
    }
}

struct Dispatch<'a> {
    run: &'a Run,
    unassigned: VecDeque<Range<u64>>,
    /// The parts by their first trials, each with its answer once that has come.
    uncounted: BTreeMap<u64, (Part, Option<Record>)>,
    /// How many of those have no answer.
    submitted: usize,
    trials_per_second: f64,
    /// The most trials in an answer so far.
    longest: u64,
    clock: Option<Instant>,
}

impl Dispatch<'_> {
    fn is_finished(&self, record: &Record) -> bool {
        self.run.is_finished(record) || self.unassigned.is_empty() && self.uncounted.is_empty()
    }

    fn submit(&mut self, cluster: &mut dyn Cluster, record: &Record) {
        let threads = cluster.threads().max(1);
        while self.submitted < threads.saturating_mul(SUBMITTED_PER_THREAD)
            && self.uncounted.len() < threads.saturating_mul(UNCOUNTED_PER_THREAD)
            && let Some(Range { start, end }) = self.unassigned.pop_front()
        {
            let cut = start + self.part_size(end - start, threads);
            if cut < end {
                self.unassigned.push_front(cut..end);
            }
            self.send(cluster, start..cut, record);
        }
    }

    fn part_size(&self, left: u64, threads: usize) -> u64 {
        let seconds = SHORTEST_PART_SECONDS.max(threads as f64 / PARTS_PER_SECOND);
        let full = (self.trials_per_second * seconds) as u64;
        // Parts shrink toward the end, so that the threads finish together.
        let share = (left / threads as u64 / 2).clamp(full / 8, full);
        let size = if self.clock.is_none() { GROWTH } else { share };
        size.clamp(1, self.longest.saturating_mul(GROWTH)).min(left)
    }

    fn send(&mut self, cluster: &mut dyn Cluster, trials: Range<u64>, record: &Record) {
        let failures = self.run.failures - record.tally().failures();
        let part = Part { point: record.point().clone(), seed: record.seed(), trials, failures };
        self.uncounted.insert(part.trials.start, (part.clone(), None));
        self.submitted += 1;
        cluster.submit(part);
    }

    fn accept(&mut self, answer: Record) -> Result<()> {
        let first = answer.ranges().next().and_then(|range| self.uncounted.get_mut(&range.start));
        let Some((_, place @ None)) = first.filter(|(part, _)| part.is_answered_by(&answer)) else {
            bad_data!("the cluster sent trials of {} that were not asked for", answer.point());
        };
        let (now, took) = (Instant::now(), Duration::try_from_secs_f64(answer.seconds()));
        self.clock.get_or_insert(took.ok().and_then(|took| now.checked_sub(took)).unwrap_or(now));
        self.submitted -= 1;
        self.longest = self.longest.max(answer.tally().trials());
        self.trials_per_second = answer.tally().trials() as f64 / answer.seconds();
        *place = Some(answer);
        Ok(())
    }

    fn count(&mut self, cluster: &mut dyn Cluster, record: &mut Record) {
        while !self.run.is_finished(record)
            && let Some(first) = self.uncounted.first_entry()
            && first.get().1.is_some()
            && let (part, Some(answer)) = first.remove()
        {
            let wanted = self.run.failures - record.tally().failures();
            if answer.tally().failures() >= wanted && part.failures > wanted {
                // The run ends inside this part, which only now can be told where to stop.
                self.unassigned.clear();
                return self.send(cluster, part.trials, record);
            }
            let now = Instant::now();
            let since = self.clock.replace(now).unwrap_or(now);
            self.run.count(record, part.trials.start, answer.tally(), now - since);
        }
    }
}
