//! A decoding whose steps are taken from outside the lab, by a Python function.

use velo_cpu::Backend;

use crate::engine::Decoding;
use crate::error::{Result, require};
use crate::instance::{Instance, Outcome, Trace, check_positions};
use crate::point::Point;

/// Takes a decoding that has started, and gives it back when it has ended. `None` stops the work.
pub type Function<'a> = &'a mut dyn FnMut(Steps, u64) -> Option<Steps>;

/// What the engine offers a decoder, with every argument checked.
pub struct Steps {
    pub(crate) decoding: Box<Decoding>,
    key: [Vec<u32>; 2],
}

impl Steps {
    pub fn new(point: &Point, backend: Backend) -> Self {
        Self { decoding: Box::new(Decoding::new(point, backend)), key: Default::default() }
    }

    pub fn start(&mut self, instance: &Instance, tracing: bool) -> Result<()> {
        instance.check(self.decoding.code())?;
        self.key.clone_from(&instance.key);
        self.decoding.start(instance, tracing);
        Ok(())
    }

    pub fn outcome(&self) -> Outcome {
        self.decoding.outcome()
    }

    pub fn take_trace(&mut self) -> Trace {
        self.decoding.take_trace()
    }

    /// r, d and t.
    pub fn code(&self) -> (u32, u32, u32) {
        let code = self.decoding.code();
        (code.r, code.d, code.t)
    }

    pub fn key(&self) -> &[Vec<u32>; 2] {
        &self.key
    }

    pub fn next_iteration(&mut self) -> bool {
        self.decoding.next_iteration()
    }

    pub fn iteration(&self) -> u32 {
        self.decoding.iteration()
    }

    pub fn threshold(&mut self) -> Result<u32> {
        require!(self.iteration() > 0, "there is no threshold before the first next_iteration()");
        Ok(self.decoding.threshold())
    }

    pub fn syndrome_weight(&self) -> u32 {
        self.decoding.syndrome_weight()
    }

    /// One byte for each check, which is 1 if it is unsatisfied.
    pub fn syndrome(&self) -> Vec<u8> {
        let checks = 0..self.decoding.code().r;
        checks.map(|check| self.decoding.is_unsatisfied(check).into()).collect()
    }

    pub fn estimate(&self) -> Vec<u32> {
        self.decoding.estimate()
    }

    /// The counters of all 2r positions.
    pub fn counters(&self) -> Vec<u16> {
        self.decoding.all_counters()
    }

    pub fn counters_at(&self, positions: &[u32]) -> Result<Vec<u16>> {
        let n = self.decoding.code().n();
        require!(positions.iter().all(|&at| at < n), "a position is not below 2r = {n}");
        Ok(positions.iter().map(|&at| self.decoding.counter(at) as u16).collect())
    }

    pub fn counters_from(&mut self, threshold: u32) -> (Vec<u32>, Vec<u16>) {
        let marked = self.decoding.counters_from(threshold);
        marked.iter().map(|(position, counter)| (position, counter as u16)).unzip()
    }

    pub fn flip(&mut self, positions: &[u32]) -> Result<()> {
        check_positions("the set to flip", positions, self.decoding.code().n())?;
        self.decoding.flip("flip", None, positions);
        Ok(())
    }

    pub fn step_over_all(&mut self, threshold: u32) {
        self.decoding.step_over_all("flip", threshold);
    }

    pub fn step_over(&mut self, mut positions: Vec<u32>, threshold: u32) -> Result<()> {
        check_positions("the set", &positions, self.decoding.code().n())?;
        positions.sort_unstable();
        self.decoding.step_over("masked", &positions, threshold);
        Ok(())
    }

    pub fn coin(&mut self, bound: u32) -> Result<u32> {
        require!(bound > 0, "a coin needs a bound of at least 1");
        Ok(self.decoding.coin(bound))
    }
}
