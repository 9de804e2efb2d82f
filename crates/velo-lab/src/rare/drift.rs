//! Chains that are steered by a [`Statistic`], and decode only what it cannot rule out.
//!
//! A move first draws a range of the statistic around its present value. It then redraws some
//! positions, each uniformly among those that keep the statistic in that range and the syndrome
//! weight in its band. Last it decodes, and undoes everything if the result has left the level. The
//! way back has the same range and the same choices, so the chain is reversible.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::loads::{Loads, Slot};
use super::particle::{Particle, Region, Space};
use super::plan::{Focus, TILT};
use super::statistic::{BIT, Profile, Statistic};
use super::walker::{Stopped, Walker};
use crate::classes::KeyClass;
use crate::random::Stream;
use crate::simulator::Hardness;

/// Giving up is as likely from the new position as from the old.
const MOST_DRAWS: u64 = 48;
/// The work of taking a position out and putting one in, counted in draws.
const CHANGE_WORK: u64 = 6;

/// The width of the window of the statistic, where a decoding follows.
const WINDOW: i64 = 5 * BIT;

/// How far a chain tries to go in one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stride {
    /// The positions that are redrawn before a decoding.
    pub redraws: u32,
    /// A decoding is abandoned, and its move undone, if the number of wrong positions after its first
    /// iteration has changed by more than this.
    pub leeway: u32,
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
    next: Particle,
    pub here: Particle,
    pub value: i64,
    hardness: Option<Hardness>,
}

impl<'a> Chain<'a> {
    pub fn new(
        space: Space,
        statistic: &'a Statistic,
        loads: &'a mut Loads,
        start: &Particle,
        walker: &mut Walker,
    ) -> Self {
        walker.spend(CHANGE_WORK * loads.follow(&start.instance));
        let (focus, value) = (space.level.focus(), statistic.of(loads.state()));
        let (here, next) = (start.clone(), start.clone());
        Self { space, focus, statistic, loads, next, here, value, hardness: None }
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
        Stride { redraws, leeway }: Stride,
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> Result<Move, Stopped> {
        walker.heed()?;
        let range = self.range(stream);
        let accepted = (0..redraws).map(|_| u64::from(self.redraw(&range, walker, stream))).sum();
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
        (self.value, self.hardness) = (self.statistic.of(self.loads.state()), hardness);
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
        walker: &mut Walker,
        stream: &mut Stream,
    ) -> bool {
        let (focus, statistic) = (self.focus, self.statistic);
        let is_allowed = |state: (&[u16], u32)| {
            focus.band.holds(state.1) && range.contains(&statistic.of(state))
        };
        let Some((slot, region)) = self.slot(stream) else {
            // The ordinary blind moves know the classes of keys, the noise and the coins.
            let mut other = self.next.clone();
            walker.spend(2 * CHANGE_WORK);
            if self.space.propose(&self.next, &mut other, None, stream) {
                self.loads.follow(&other.instance);
                if is_allowed(self.loads.state()) {
                    self.next = other;
                    return true;
                }
                self.loads.follow(&self.next.instance);
            }
            return false;
        };
        let (old, mut draws) = (*slot.of(&mut self.next.instance), 0);
        self.loads.take_out(slot);
        let new = loop {
            let new = region.draw(stream);
            draws += 1;
            if new == old
                || self.loads.try_out(new, focus.band).is_some_and(is_allowed)
                    && !self.is_taken(slot, new)
            {
                break new;
            } else if draws == MOST_DRAWS {
                break old;
            }
        };
        self.loads.put_in(slot, new);
        *slot.of(&mut self.next.instance) = new;
        walker.spend(CHANGE_WORK + draws);
        new != old
    }

    pub fn profile(&self) -> Profile {
        Profile::new(self.space.code.d, self.loads.state())
    }

    /// The profile of a random neighbour, if that lies in the band.
    pub fn neighbour(&mut self, walker: &mut Walker, stream: &mut Stream) -> Option<Profile> {
        let (slot, region) = self.slot(stream)?;
        let new = Some(region.draw(stream)).filter(|&new| !self.is_taken(slot, new))?;
        self.loads.take_out(slot);
        let state = self.loads.try_out(new, self.focus.band);
        let profile = state.map(|state| Profile::new(self.space.code.d, state));
        self.loads.put_in(slot, *slot.of(&mut self.next.instance));
        // Most of this is the neighbour's part in the fit.
        walker.spend(8 * CHANGE_WORK);
        profile
    }
}
