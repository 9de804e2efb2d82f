//! Chains that are steered by a [`Statistic`], and decode only what it cannot rule out.
//!
//! A move first draws a range of the statistic around its present value. It then redraws some
//! positions, each uniformly among those that keep the statistic in that range and the syndrome
//! weight in its band. Last it decodes, and undoes everything if the result has left the level. The
//! way back has the same range and the same choices, so the chain is reversible.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use velo_cpu::Backend;

use super::field::Field;
use super::loads::{Loads, Slot};
use super::particle::{Particle, Region, Space};
use super::plan::{Focus, TILT};
use super::statistic::{BIT, Profile, Statistic};
use super::walker::{Stopped, Walker};
use crate::classes::KeyClass;
use crate::code::Code;
use crate::random::Stream;
use crate::simulator::Hardness;

/// Giving up is as likely from the new position as from the old.
const MOST_DRAWS: u64 = 48;
/// The work of taking a position out and putting one in, counted in draws.
const CHANGE_WORK: u64 = 6;

/// The width of the window of the statistic, where a decoding follows.
const WINDOW: i64 = 5 * BIT;
/// How far outside the range a position's forecast may lie: that of the field alone, and that in
/// which only the suspects are still a forecast.
const ROUGH_SLACK: i64 = 4 * BIT;
const FINE_SLACK: i64 = 2 * BIT;
/// The passes over the counters that a redraw may spend on positions that then do not fit.
const MOST_PASSES: u32 = 4;
/// The runs of positions that a field forecasts for each redraw, and the most that a plan may ask for.
pub(super) const FIELD_RUNS: u32 = 16;

/// How far a chain tries to go in one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stride {
    /// The positions that are redrawn before a decoding.
    pub redraws: u32,
    /// A decoding is abandoned, and its move undone, if the number of wrong positions after its first
    /// iteration has changed by more than this.
    pub leeway: u32,
    /// The runs of positions that a [`Field`] forecasts for a redraw. With none, it draws blindly.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub runs: u32,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde's signature")]
fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// The working memory of chains.
pub(super) struct Bench {
    loads: Loads,
    field: Field,
    candidates: Vec<u32>,
}

impl Bench {
    pub fn new(start: &Particle, code: Code, backend: Backend) -> Self {
        let loads = Loads::new(&start.instance, code, backend);
        Self { loads, field: Field::new(code.r, backend), candidates: Vec::new() }
    }
}

/// What came of one move.
#[derive(Default)]
pub(super) struct Move {
    /// The positions that changed for good.
    pub accepted: u64,
    /// If it took a decoding, the change in the wrong positions after the first iteration.
    pub jump: Option<u32>,
}

pub(super) struct Chain<'a> {
    space: Space,
    focus: Focus,
    statistic: &'a Statistic,
    /// Those of `next`, which equals `here` between moves.
    loads: &'a mut Loads,
    field: &'a mut Field,
    candidates: &'a mut Vec<u32>,
    next: Particle,
    next_value: i64,
    pub here: Particle,
    pub value: i64,
    hardness: Option<Hardness>,
}

impl<'a> Chain<'a> {
    pub fn new(
        space: Space,
        statistic: &'a Statistic,
        Bench { loads, field, candidates }: &'a mut Bench,
        start: &Particle,
        walker: &mut Walker,
    ) -> Self {
        walker.spend(CHANGE_WORK * loads.follow(&start.instance));
        let (focus, here, next) = (space.level.focus(), start.clone(), start.clone());
        let value = statistic.of(loads.state()) + suspicion(statistic, loads, walker);
        let (next_value, hardness) = (value, None);
        Self {
            space,
            focus,
            statistic,
            loads,
            field,
            candidates,
            next,
            next_value,
            here,
            value,
            hardness,
        }
    }

    pub fn syndrome_weight(&self) -> u32 {
        self.loads.state().1
    }

    pub fn hardness(&mut self, walker: &mut Walker) -> Result<Hardness, Stopped> {
        if self.hardness.is_none() {
            self.hardness = Some(walker.hardness(&self.here, 0..=u32::MAX)?);
        }
        Ok(self.hardness.expect("just set"))
    }

    pub fn step(
        &mut self,
        Stride { redraws, leeway, runs }: Stride,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> Result<Move, Stopped> {
        walker.heed()?;
        let range = self.range(stream);
        let accepted =
            (0..redraws).map(|_| u64::from(self.redraw(&range, runs, walker, stream))).sum();
        let mut made = Move { accepted, jump: None };
        if accepted == 0 {
            return Ok(made);
        }
        let mut hardness = None;
        if !self.space.level.is_cheap() {
            let left = self.hardness(walker)?.first_left;
            let window = left.saturating_sub(leeway)..=left.saturating_add(leeway);
            let new = walker.hardness(&self.next, window.clone())?;
            made.jump = Some(new.first_left.abs_diff(left));
            if !window.contains(&new.first_left) || !self.space.level.counts(new.score) {
                self.next.copy(&self.here);
                walker.spend(CHANGE_WORK * self.loads.follow(&self.here.instance));
                return Ok(Move { accepted: 0, ..made });
            }
            hardness = Some(new);
        }
        self.here.copy(&self.next);
        (self.value, self.hardness) = (self.next_value, hardness);
        Ok(made)
    }

    /// The tilt sets its lower end, as in Neal's slice sampling. Where a decoding follows, a window
    /// that starts at random narrows it, because a move that looks much easier is seldom accepted.
    fn range(&self, stream: &mut Stream) -> RangeInclusive<i64> {
        let mut low = i64::MIN;
        if self.focus.tilt > 0 {
            let bits = -libm::log2(1.0 - stream.fraction());
            low = self.value - (bits * (BIT * TILT) as f64 / f64::from(self.focus.tilt)) as i64;
        }
        if self.space.level.is_cheap() {
            return low..=i64::MAX;
        }
        let start = self.value - i64::from(stream.below(WINDOW as u32));
        low.max(start)..=start + WINDOW - 1
    }

    /// A random slot, with its region if it can be redrawn without regard to the others.
    fn slot(&self, stream: &mut Stream) -> Option<(Slot, Region)> {
        let (code, error) = (self.space.code, &self.next.instance.error);
        let (d, choices) = (code.d as usize, self.space.slots() + u32::from(self.space.uses_coins));
        match stream.below(choices) as usize {
            index if index < error.len() => {
                Some((Slot::Error(index), self.space.error_region(error, index)?))
            }
            index if index < error.len() + 2 * d && self.space.keys == KeyClass::Uniform => {
                let index = index - error.len();
                Some((Slot::Key { half: index / d, one: index % d }, Region::whole(0, code.r)))
            }
            _ => None,
        }
    }

    fn is_taken(&self, slot: Slot, position: u32) -> bool {
        match slot {
            Slot::Error(_) => self.next.instance.error.contains(&position),
            Slot::Key { half, .. } => self.next.instance.key[half].contains(&position),
        }
    }

    fn redraw(
        &mut self,
        range: &RangeInclusive<i64>,
        runs: u32,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> bool {
        let Some((slot, region)) = self.slot(stream) else {
            return self.move_blindly(range, walker, stream);
        };
        self.refill((slot, region, runs), range, walker, stream)
    }

    /// Gives a slot a new position, if it finds one that fits.
    fn refill(
        &mut self,
        (slot, region, runs): (Slot, Region, u32),
        range: &RangeInclusive<i64>,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> bool {
        let old = *slot.of(&mut self.next.instance);
        walker.spend(CHANGE_WORK);
        self.loads.take_out(slot);
        let new = match runs {
            0 => self.draw(slot, region, range, walker, stream),
            _ => self.draw_by_field((slot, region, runs), range, walker, stream),
        };
        match new {
            Some(new) => *slot.of(&mut self.next.instance) = new,
            None => self.loads.put_in(slot, old),
        }
        new.is_some()
    }

    /// The ordinary blind moves know the classes of keys, the noise and the coins.
    fn move_blindly(
        &mut self,
        range: &RangeInclusive<i64>,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> bool {
        let mut other = self.next.clone();
        walker.spend(2 * CHANGE_WORK);
        if self.space.propose(&self.next, &mut other, None, stream) {
            self.loads.follow(&other.instance);
            let value = self.statistic.of(self.loads.state())
                + suspicion(self.statistic, self.loads, walker);
            if self.focus.band.holds(self.syndrome_weight()) && range.contains(&value) {
                (self.next, self.next_value) = (other, value);
                return true;
            }
            self.loads.follow(&self.next.instance);
        }
        false
    }

    /// Draws until a new position fits the slot that is out, and puts it in.
    fn draw(
        &mut self,
        slot: Slot,
        region: Region,
        range: &RangeInclusive<i64>,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> Option<u32> {
        let old = *slot.of(&mut self.next.instance);
        let mut draws = (0..MOST_DRAWS).map(|_| region.draw(stream)).take_while(|&new| new != old);
        draws.find(|&new| {
            self.try_out(new, walker)
                .is_some_and(|part| self.put_in(slot, new, part, range, walker))
        })
    }

    /// Like [`Self::draw`], among the positions of some runs whose forecasts are near the range.
    /// The old position's run is one of them, so the new position could draw the same runs.
    fn draw_by_field(
        &mut self,
        (slot, region, runs): (Slot, Region, u32),
        range: &RangeInclusive<i64>,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> Option<u32> {
        let (old, statistic) = (*slot.of(&mut self.next.instance), self.statistic);
        let near =
            |slack: i64| range.start().saturating_sub(slack)..=range.end().saturating_add(slack);
        let (rough, fine) = (near(ROUGH_SLACK), near(FINE_SLACK));
        let adding = self.field.build(self.loads, slot, statistic, self.focus.band);
        walker.spend_on_field(adding, statistic.cut().is_some());

        self.candidates.clear();
        self.field.sift(self.field.run_of(old), &rough, self.candidates);
        self.candidates.swap_remove(self.candidates.iter().position(|&other| other == old)?);
        let forecast = |chain: &mut Self, position, walker: &mut Walker| {
            let part = chain.try_out(position, walker)?;
            (statistic.cut().is_none() || fine.contains(&(part + chain.field.suspicion(position))))
                .then_some(part)
        };
        forecast(self, old, walker)?;
        let blocks = if matches!(slot, Slot::Error(_)) { 2 } else { 1 };
        for _ in 0..runs {
            let first = self.field.nth_run(stream.below(blocks * self.field.runs_in_a_block()));
            self.field.sift(first, &rough, self.candidates);
        }
        walker.spend(u64::from(runs));

        let mut passes = 0;
        for _ in 0..MOST_DRAWS.min(self.candidates.len() as u64) {
            let new = self.candidates.swap_remove(stream.index(self.candidates.len()));
            if new == old || passes == MOST_PASSES {
                break;
            }
            if let Some(part) = region.holds(new).then(|| forecast(self, new, walker)).flatten() {
                if self.put_in(slot, new, part, range, walker) {
                    return Some(new);
                }
                passes += u32::from(statistic.cut().is_some());
            }
        }
        None
    }

    /// The statistic without its suspects that a position would give, if that is in the band.
    fn try_out(&mut self, position: u32, walker: &mut Walker) -> Option<i64> {
        walker.spend(1);
        self.loads.try_out(position, self.focus.band).map(|state| self.statistic.of(state))
    }

    /// Fills the slot that is out, if the position is free and the whole statistic is then in the range.
    fn put_in(
        &mut self,
        slot: Slot,
        new: u32,
        part: i64,
        range: &RangeInclusive<i64>,
        walker: &mut Walker,
    ) -> bool {
        if self.statistic.cut().is_none() && !range.contains(&part) || self.is_taken(slot, new) {
            return false;
        }
        self.loads.put_in(slot, new);
        let value = part + suspicion(self.statistic, self.loads, walker);
        if range.contains(&value) {
            self.next_value = value;
        } else {
            walker.spend(CHANGE_WORK);
            self.loads.take_out(slot);
        }
        range.contains(&value)
    }

    /// The counter above which an instance has about as many suspects as errors.
    pub fn least_suspect(&mut self) -> u32 {
        let Code { d, t, .. } = self.space.code;
        let is_crowded = |&least: &u32| self.loads.suspects(least).len() > t as usize;
        (1..d).rev().find(is_crowded).map_or(d.min(2), |least| least + 1)
    }

    pub fn profile(&mut self, least_suspect: u32, walker: &mut Walker) -> Profile {
        walker.spend_on_pass();
        let suspects = self.loads.suspects(least_suspect);
        Profile::new(self.space.code.d, self.loads.state(), &suspects)
    }

    /// The profile of a random neighbour, if that lies in the band.
    pub fn neighbour(
        &mut self,
        least_suspect: u32,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> Option<Profile> {
        let (slot, region) = self.slot(stream)?;
        let new = Some(region.draw(stream)).filter(|&new| !self.is_taken(slot, new))?;
        self.loads.take_out(slot);
        self.loads.put_in(slot, new);
        let is_in = self.focus.band.holds(self.syndrome_weight());
        let profile = is_in.then(|| self.profile(least_suspect, walker));
        self.loads.follow(&self.next.instance);
        // Most of this is the neighbour's part in the fit.
        walker.spend(10 * CHANGE_WORK);
        profile
    }
}

/// The suspects' part of a statistic.
fn suspicion(statistic: &Statistic, loads: &mut Loads, walker: &mut Walker) -> i64 {
    statistic.cut().map_or(0, |cut| {
        walker.spend_on_pass();
        statistic.suspicion(&loads.suspects(cut))
    })
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::random::Purpose;
    use crate::rare::bands::Band;
    use crate::rare::plan::Level;
    use crate::rare::walker::space;
    use crate::{Decoder, Settings};

    /// Detailed balance: from equally many starts at each position that fits, as many redraws must
    /// arrive at a position as leave it, and none may arrive anywhere else.
    #[test]
    fn a_redraw_is_as_likely_as_its_reverse() {
        let point = Settings::new(149, 9, 8, Decoder::Bgf).point().unwrap();
        let (code, mut watch) = (point.code(), |_| ControlFlow::Continue(()));
        let mut walker = Walker::new(&point, Backend::selected(), &mut watch);
        let mut stream = Stream::new(1, code, Purpose::Splitting, 0);
        let statistic = Statistic {
            counters: vec![0, 0, 300, 900, 1500, 2000, 2100, 200, -900, -1000],
            syndrome: 40,
            suspects: vec![0, 0, 0, 0, 0, 200, 1100, 2500, 2600, 2600],
            centre: 0,
        };
        let mut level = Level { score: Some(0), ..Level::of(point.settings().errors) };
        let start = walker.population(level, 1, &mut stream).remove(0);
        let mut bench = Bench::new(&start, code, Backend::selected());
        let weight = bench.loads.state().1;
        let band = Band(weight - 4, weight + 2);
        level.focus = Some(Focus { band, tilt: 0 });
        let space = space(&point, level);
        let value = Chain::new(space, &statistic, &mut bench, &start, &mut walker).value;
        let range = value - BIT..=value + 3 * BIT;

        let (error, one) = (Slot::Error(3), Slot::Key { half: 1, one: 2 });
        for (slot, size, runs) in [(error, code.n(), 0), (error, code.n(), 2), (one, code.r, 1)] {
            let (mut left, mut arrived) = (vec![0.0; size as usize], vec![0.0; size as usize]);
            for position in 0..size {
                let mut from = start.clone();
                *slot.of(&mut from.instance) = position;
                for _ in 0..if from.instance.check(code).is_ok() { 400 } else { 0 } {
                    let mut chain = Chain::new(space, &statistic, &mut bench, &from, &mut walker);
                    if !(range.contains(&chain.value) && band.holds(chain.syndrome_weight())) {
                        break;
                    }
                    let choices = (slot, Region::whole(0, size), runs);
                    if chain.refill(choices, &range, &mut walker, &mut stream) {
                        left[position as usize] += 1.0;
                        arrived[*slot.of(&mut chain.next.instance) as usize] += 1.0;
                    }
                }
            }
            let flows = left.iter().zip(&arrived).filter(|&(left, arrived)| left + arrived > 0.0);
            let terms: Vec<f64> =
                flows.map(|(a, b): (&f64, _)| (a - b) * (a - b) / (a + b)).collect();
            let chi_square = terms.iter().sum::<f64>() / terms.len() as f64;
            assert!(terms.len() > 10 && chi_square < 1.3, "{runs}: {chi_square}, {terms:?}");
        }
    }
}
