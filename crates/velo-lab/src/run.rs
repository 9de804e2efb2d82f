//! Trials on all cores, with stopping rules and checkpoints.
//!
//! Workers take batches of consecutive trials, and the batches are counted strictly in order. So a
//! run that is cut short holds a prefix of its trials, and one that stops at a number of failures
//! stops at the same trial on any number of threads.

mod by_function;
mod checkpoint;
mod cluster;
mod splitting;

pub use cluster::{Cluster, Part};
pub use splitting::{Workers, split_on};

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use velo_cpu::Backend;

use crate::error::{Error, Result, require};
use crate::point::Point;
use crate::simulator::Simulator;
use crate::store::{Record, ResultFile, Sharding, TrialSet};
use crate::tally::Tally;
use checkpoint::{Resumable, Watch, checkpointed};

/// Long enough that handing out batches costs nothing, short enough to stop promptly.
const BATCH_TIME: Duration = Duration::from_millis(20);
pub(crate) const MAX_THREADS: usize = 4096;

/// Which trials to run, when to stop, and on what.
///
/// ```
/// use velo_lab::{Decoder, Run, Settings};
///
/// let mut settings = Settings::level(1, Decoder::Bgf)?;
/// settings.r = 9803;
/// let record = Run::new(2000).seed(1).simulate(&settings.point()?)?;
/// let (low, high) = record.tally().rate().interval(0.999);
/// assert!(low < 0.059 && 0.059 < high);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Run {
    trials: Range<u64>,
    /// The index of this shard, and the run that it is a part of.
    shard: Option<(u64, Sharding)>,
    seed: u64,
    failures: u64,
    time: Duration,
    threads: usize,
    backend: Backend,
}

impl Run {
    /// The first so many trials of seed 0, on all cores and the fastest back end.
    pub fn new(trials: u64) -> Self {
        Self {
            trials: 0..trials,
            shard: None,
            seed: 0,
            failures: u64::MAX,
            time: Duration::MAX,
            threads: thread::available_parallelism().map_or(1, NonZeroUsize::get),
            backend: Backend::selected(),
        }
    }

    /// Runs the trials with these numbers instead.
    pub fn range(self, trials: Range<u64>) -> Self {
        Self { trials, shard: None, ..self }
    }

    /// Keeps one of `count` equal parts of the trials. Parts may be numbered from 0 or from 1: part
    /// `count` is part 0.
    ///
    /// If its file holds the same shard of a shorter run, it keeps those trials and adds its part of
    /// the new ones. So shards that are extended alike never overlap.
    pub fn shard(self, index: u64, count: u64) -> Result<Self> {
        require!(count > 0 && index <= count, "there is no shard {index} of {count}");
        if count == 1 {
            return Ok(self);
        }
        let (index, sharding) = (index % count, Sharding::new(self.trials.clone(), count));
        let trials = sharding.share(index).ranges().next().unwrap_or(0..0);
        Ok(Self { trials, shard: Some((index, sharding)), ..self })
    }

    /// The trials that the record should end up with.
    fn wanted(&self, record: &Record) -> TrialSet {
        let Some((index, sharding)) = &self.shard else { return self.trials.clone().into() };
        sharding.after(record.shards.as_ref()).share(*index).intersection(&sharding.whole().into())
    }

    fn left(&self, record: &Record) -> TrialSet {
        self.wanted(record).without(record.trial_set())
    }

    /// Chooses the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops at the trial that brings the record to so many failures. [`Record::dfr`] allows for that.
    pub fn until_failures(self, failures: u64) -> Self {
        Self { failures, ..self }
    }

    /// Stops when the record holds this much running time, earlier runs included.
    pub fn until_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Chooses the number of threads, which changes no count.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Chooses the back end, which changes no count.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The share of this run that a record has done, by whichever stopping rule is nearest.
    pub fn progress(&self, record: &Record) -> f64 {
        let (wanted, left) = (self.wanted(record).len(), self.left(record).len());
        let by_trials = (wanted - left) as f64 / wanted as f64;
        let by_failures = record.tally().failures() as f64 / self.failures as f64;
        by_trials.max(by_failures).max(record.seconds() / self.time.as_secs_f64()).min(1.0)
    }

    /// Runs the trials in memory.
    pub fn simulate(&self, point: &Point) -> Result<Record> {
        self.simulate_with(point, None, |_| ControlFlow::Continue(()))
    }

    /// Runs the trials that `file` does not hold yet, and checkpoints them there about once a second.
    ///
    /// `watch` sees the record many times a second, and may stop the run. The record that is returned
    /// holds all of the file's trials for this point and seed.
    pub fn simulate_with(
        &self,
        point: &Point,
        file: Option<&mut ResultFile>,
        watch: impl FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<Record> {
        check_threads(self.threads)?;
        point.check_built_in()?;
        self.resumed(point, file, watch, |record, watch| self.extend(record, watch))
    }

    /// Lets `extend` add trials to the file's record of this point and seed.
    fn resumed(
        &self,
        point: &Point,
        file: Option<&mut ResultFile>,
        watch: impl FnMut(&Record) -> ControlFlow<()>,
        extend: impl FnOnce(&mut Record, Watch<'_, Record>) -> Result<()>,
    ) -> Result<Record> {
        let mut record = match &file {
            Some(file) => file.results().record(point, self.seed),
            None => Record::new(point, self.seed),
        };
        let plan = self.shard.as_ref().map(|(_, sharding)| sharding.after(record.shards.as_ref()));
        // A shard must note an extension that gives it no work, or it would cut the next one
        // differently from the other shards.
        let is_extended = (plan.as_ref().zip(record.shards.as_ref())).is_some_and(|(new, old)| {
            new.count() == old.count() && new.whole().end > old.whole().end
        });
        let is_done = self.is_finished(&record) || self.left(&record).is_empty();
        if record.work() > 0 && is_done && !is_extended {
            return Ok(record);
        }
        record.shards = plan.or(record.shards);
        checkpointed(record, file, watch, extend)
    }

    /// Counts the next trials in order.
    fn count(&self, record: &mut Record, first: u64, tally: &Tally, time: Duration) {
        record.add(first, tally, time.as_secs_f64());
        record.stopped_at_failures = record.tally().failures() == self.failures;
    }

    fn is_finished(&self, record: &Record) -> bool {
        record.tally().failures() >= self.failures || record.seconds() >= self.time.as_secs_f64()
    }

    fn extend(&self, record: &mut Record, watch: Watch<'_, Record>) -> Result<()> {
        if self.is_finished(record) || watch(record)?.is_break() {
            return Ok(());
        }
        let (point, started) = (record.point().clone(), Instant::now());
        let work = Work::new(self.left(record).ranges().collect());
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(16 * self.threads);
            let spawned = (0..self.threads).try_for_each(|_| {
                let (sender, simulator, work) =
                    (sender.clone(), Simulator::new(&point, self.backend), &work);
                let worker = move || work.serve(simulator, self.seed, &sender);
                thread::Builder::new().spawn_scoped(scope, worker).map(drop)
            });
            drop(sender);
            let result = spawned
                .map_err(spawn_error(self.threads))
                .and_then(|()| self.collect(record, receiver, started, watch));
            work.stopped.store(true, Ordering::Relaxed);
            result
        })
    }

    /// Counts the batches in the order in which they were handed out.
    fn collect(
        &self,
        record: &mut Record,
        batches: mpsc::Receiver<Batch>,
        mut clock: Instant,
        watch: Watch<'_, Record>,
    ) -> Result<()> {
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for batch in batches {
            early.insert(batch.number, batch);
            while let Some(Batch { trials, mut tally, .. }) = early.remove(&next) {
                next += 1;
                let wanted = self.failures - record.tally().failures();
                if tally.failures() >= wanted {
                    let mut simulator = Simulator::new(record.point(), self.backend);
                    tally = simulator.run_until(self.seed, trials.clone(), None, |tally| {
                        tally.failures() == wanted
                    });
                }
                let since = std::mem::replace(&mut clock, Instant::now());
                self.count(record, trials.start, &tally, clock - since);
                if watch(record)?.is_break() || self.is_finished(record) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl Resumable for Record {
    fn work(&self) -> u64 {
        self.tally().trials()
    }

    fn save(&self, file: &mut ResultFile) -> Result<()> {
        file.save(std::slice::from_ref(self))
    }
}

pub(crate) fn check_threads(threads: usize) -> Result<()> {
    require!(
        (1..=MAX_THREADS).contains(&threads),
        "the number of threads must be from 1 to {MAX_THREADS}"
    );
    Ok(())
}

pub(crate) fn spawn_error(threads: usize) -> impl FnOnce(std::io::Error) -> Error {
    move |error| Error::Parameter(format!("cannot start {threads} threads: {error}"))
}

struct Batch {
    number: u64,
    trials: Range<u64>,
    tally: Tally,
}

/// The trials not yet handed out, and the number of the next batch.
struct Work {
    queue: Mutex<(VecDeque<Range<u64>>, u64)>,
    stopped: AtomicBool,
}

impl Work {
    fn new(ranges: VecDeque<Range<u64>>) -> Self {
        Self { queue: Mutex::new((ranges, 0)), stopped: AtomicBool::new(false) }
    }

    fn take(&self, size: u64) -> Option<(u64, Range<u64>)> {
        let (ranges, next) = &mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let range = ranges.pop_front()?;
        let end = range.end.min(range.start.saturating_add(size));
        if end < range.end {
            ranges.push_front(end..range.end);
        }
        *next += 1;
        Some((*next - 1, range.start..end))
    }

    fn serve(&self, mut simulator: Simulator, seed: u64, results: &mpsc::SyncSender<Batch>) {
        let mut size = 1;
        while let Some((number, trials)) = self.take(size) {
            let started = Instant::now();
            let tally = simulator
                .run_until(seed, trials.clone(), None, |_| self.stopped.load(Ordering::Relaxed));
            // A batch is cut short only after the receiver has gone, so none is ever counted in part.
            if results.send(Batch { number, trials, tally }).is_err() {
                return;
            }
            size = if started.elapsed() < BATCH_TIME {
                size.saturating_mul(2)
            } else {
                (size / 2).max(1)
            };
        }
    }
}
