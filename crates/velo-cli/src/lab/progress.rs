//! The progress bar, and stopping cleanly on Ctrl-C.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use velo_lab::front::TuneProgress;
use velo_lab::{Record, Run, Schedule};

use super::out::Out;
use crate::error::{Error, Result};

const STEPS: u64 = 1000;
/// The time after a first signal in which more are ignored, since `timeout` sends two at once.
const GRACE: Duration = Duration::from_secs(2);

/// Draws on standard error, and only if that is a terminal.
pub struct Progress {
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
    /// When the current point began, with the trials and the share of it that were done already.
    start: Option<(Instant, u64, f64)>,
    point: usize,
    points: usize,
}

impl Progress {
    pub fn new(points: usize) -> Self {
        let interrupted = catch_signals();
        let style = ProgressStyle::with_template("{prefix} [{bar:12}] {wide_msg}")
            .expect("a valid template");
        let bar = ProgressBar::new(STEPS).with_style(style.progress_chars("=> "));
        Self { bar, interrupted, start: None, point: 0, points }
    }

    /// Shows the state of a point, counted from 0, and says whether to go on.
    pub fn watch(&mut self, point: usize, run: &Run, record: &Record) -> ControlFlow<()> {
        let tally = record.tally();
        let state = format!("{} failed of {}", tally.failures(), HumanCount(tally.trials()));
        self.show(point, record.point().r(), (tally.trials(), run.progress(record)), &state)
    }

    /// The same for a rare-event run.
    pub fn watch_rare(&mut self, point: usize, schedule: &Schedule) -> ControlFlow<()> {
        let record = schedule.record();
        let state = match (!self.bar.is_hidden()).then(|| record.estimate(0.95)) {
            Some(estimate) if estimate.dfr > 0.0 => {
                let doubt = if estimate.converged { "" } else { ", not converged" };
                format!("2^{:.1} so far{doubt}", estimate.dfr.log2())
            }
            _ => "no estimate yet".into(),
        };
        self.show(point, record.point().r(), (record.decodes(), schedule.progress()), &state)
    }

    /// The same for a search by `tune`.
    pub fn watch_tuning(&mut self, now: &TuneProgress, rounds: u32) -> ControlFlow<()> {
        let done = f64::from(now.round) / f64::from(rounds.max(1));
        let (began, _, done_before) = *self.start.get_or_insert((Instant::now(), 0, done));
        let left = time_left(began.elapsed().as_secs_f64(), done_before, done);
        self.bar.set_prefix(format!("round {}/{rounds}", now.round));
        self.bar.set_message(format!("{left} left, failures begin near t = {}", now.reach));
        self.bar.set_position((done * STEPS as f64) as u64);
        if self.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The same for the replicas of a certificate.
    pub fn watch_replicas(&self, done: usize, all: usize) -> ControlFlow<()> {
        self.bar.set_prefix("certificate");
        self.bar.set_message(format!("{done} replicas done"));
        self.bar.set_position(done as u64 * STEPS / all as u64);
        if self.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn show(
        &mut self,
        point: usize,
        r: u32,
        (decodes, done): (u64, f64),
        state: &str,
    ) -> ControlFlow<()> {
        let is_new = std::mem::replace(&mut self.point, point) != point;
        if is_new || self.start.is_some_and(|(.., done_before)| done < done_before) {
            self.start = None;
        }
        let (began, decodes_before, done_before) =
            *self.start.get_or_insert((Instant::now(), decodes, done));
        let seconds = began.elapsed().as_secs_f64();
        let rate = HumanCount(((decodes - decodes_before) as f64 / seconds) as u64);
        let left = time_left(seconds, done_before, done);

        self.bar.set_prefix(format!("{}/{} r={r}", point + 1, self.points));
        self.bar.set_message(format!("{rate}/s, {left} left, {state}"));
        self.bar.set_position((done * STEPS as f64) as u64);
        if self.is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Closes the output, and fails if the run was cut short.
    pub fn finish(self, mut out: Out) -> Result {
        self.hidden(|| out.finish())?;
        let advice = match out.file() {
            Some(_) => "the same command resumes it",
            None => "with --out FILE it could be resumed",
        };
        if self.is_interrupted() {
            return Err(Error::failure(format!("the run was interrupted; {advice}")));
        }
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Takes the bar off the screen while something is printed.
    pub fn hidden<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The time to finish, if going from one share of the work to another took so many seconds.
fn time_left(seconds: f64, done_before: f64, done: f64) -> String {
    let left = Duration::try_from_secs_f64(seconds * (1.0 - done) / (done - done_before));
    left.map_or("?".into(), |left| format!("{:#}", HumanDuration(left)))
}

/// A flag that the first signal sets. A later one, after the grace, ends the process at once.
fn catch_signals() -> Arc<AtomicBool> {
    let [interrupted, impatient] = [(); 2].map(|()| Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        // Without the handlers a signal loses only the trials since the last checkpoint.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&impatient));
        let _ = signal_hook::flag::register(signal, Arc::clone(&interrupted));
    }
    let seen = Arc::clone(&interrupted);
    let _ = std::thread::Builder::new().spawn(move || {
        while !seen.load(Ordering::Relaxed) {
            std::thread::sleep(GRACE / 10);
        }
        std::thread::sleep(GRACE);
        impatient.store(true, Ordering::Relaxed);
    });
    interrupted
}
