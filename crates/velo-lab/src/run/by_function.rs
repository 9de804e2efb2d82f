//! Trials of a decoder that is a function of the caller's.

use std::ops::ControlFlow;
use std::time::Instant;

use super::Run;
use crate::error::{Result, require};
use crate::front::{Function, Steps};
use crate::point::Point;
use crate::simulator::Simulator;
use crate::store::{Record, ResultFile};
use crate::tally::Tally;

impl Run {
    /// Like [`simulate_with`](Self::simulate_with), but `decode` takes each trial, once and in order,
    /// on this thread.
    #[doc(hidden)]
    pub fn simulate_by(
        &self,
        decode: Function<'_>,
        point: &Point,
        file: Option<&mut ResultFile>,
        watch: impl FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<Record> {
        require!(
            point.settings().function.is_some(),
            "the results of a function cannot go under the name {}",
            point.decoder()
        );
        self.resumed(point, file, watch, |record, watch| {
            let mut simulator = Simulator::new(point, self.backend);
            let (mut steps, mut clock) = (Steps::new(point, self.backend), Instant::now());
            for trial in self.left(record).ranges().flatten() {
                if self.is_finished(record) || watch(record)?.is_break() {
                    break;
                }
                steps.start(&simulator.instance(self.seed, trial), false)?;
                let Some(ended) = decode(steps, trial) else { break };
                steps = ended;
                let mut tally = Tally::new(point);
                tally.count(trial, steps.outcome(), steps.decoding.error_weights());
                let since = std::mem::replace(&mut clock, Instant::now());
                self.count(record, trial, &tally, clock - since);
            }
            Ok(())
        })
    }
}
