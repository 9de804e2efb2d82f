//! Proposals guided by the counters.
//!
//! A deep failure has many counters just on the bad side of the first threshold, and a blind move
//! pushes some across. So take one position out of the error or the key, and put in one that looks
//! alike against what is left: about the same syndrome weight, the same threshold, and, to first
//! order, about as many right flips less wrong ones. The old position and the new one choose from
//! the same set, so the Hastings ratio is 1.

use velo_cpu::Backend;

use super::loads::Slot;
use super::particle::Region;
use crate::decoder::Decoder;
use crate::engine::Decoding;
use crate::instance::Instance;
use crate::point::Point;
use crate::random::Stream;
use crate::threshold::{Rule, Situation};

/// Giving up is as likely from the new position as from the old.
const MOST_DRAWS: u32 = 250;
/// The widths of the bins in which positions are alike: in unsatisfied checks, and in flips.
const CHECKS_BIN: u32 = 3;
const FLIPS_BIN: i32 = 2;

pub(super) struct Guide {
    rule: Rule,
    /// From the rule's threshold to the least counter that the first iteration acts on.
    offset: i32,
    /// The instance without the position, and its decoding at the start.
    rest: Instance,
    decoding: Decoding,
    /// For each check, the right flips less wrong ones that toggling it would add.
    gains: Vec<i16>,
    /// The indices of the error in each block.
    halves: [Vec<u32>; 2],
    /// For a one of the key: the indices in its block that are one short of the threshold, and
    /// whether each is in error.
    short: Vec<(u32, bool)>,
}

impl Guide {
    pub fn new(point: &Point, backend: Backend) -> Self {
        let offset = match point.decoder() {
            Decoder::Bg | Decoder::Bgb | Decoder::Bgf => -(point.margin() as i32),
            Decoder::BikeFlip => point.margin() as i32,
            _ => 0,
        };
        Self {
            rule: point.rule().expect("a point's rule has been checked"),
            offset,
            rest: Instance::default(),
            decoding: Decoding::new(point, backend),
            gains: vec![0; point.r() as usize],
            halves: Default::default(),
            short: Vec::new(),
        }
    }

    /// A uniform position of the region among those that look like the one in the slot.
    pub fn draw_alike(
        &mut self,
        instance: &Instance,
        slot: Slot,
        region: Region,
        stream: &mut Stream,
    ) -> Option<u32> {
        let old = self.take_out(instance, slot);
        let unsatisfied = self.unsatisfied(slot, old);
        let cut = self.cut(slot, old, unsatisfied);
        self.weigh_checks(slot, cut);

        // Bins that start at random let a chain drift.
        let (checks_start, flips_start) =
            (stream.below(CHECKS_BIN), stream.below(FLIPS_BIN as u32) as i32);
        let checks_bin = |count: u32| (count + checks_start) / CHECKS_BIN;
        let flips_bin = |flips: i32| (flips + flips_start).div_euclid(FLIPS_BIN);
        let flips = flips_bin(self.flips(slot, old, unsatisfied, cut));
        (0..MOST_DRAWS).map(|_| region.draw(stream)).find(|&new| {
            let count = self.unsatisfied(slot, new);
            checks_bin(count) == checks_bin(unsatisfied)
                && flips_bin(self.flips(slot, new, count, cut)) == flips
                && self.cut(slot, new, count) == cut
        })
    }

    fn take_out(&mut self, instance: &Instance, slot: Slot) -> u32 {
        let (r, rest) = (self.decoding.code().r, &mut self.rest);
        rest.key.clone_from(&instance.key);
        rest.error.clone_from(&instance.error);
        rest.noise.clone_from(&instance.noise);
        let old = match slot {
            Slot::Error(index) => rest.error.swap_remove(index),
            Slot::Key { half, one } => rest.key[half].swap_remove(one),
        };
        self.halves.iter_mut().for_each(Vec::clear);
        for &position in &rest.error {
            let (block, index) = split(r, position);
            self.halves[block].push(index);
        }
        self.decoding.start(rest, false);
        old
    }

    /// The checks that a position would toggle: a list, and its shift.
    fn checks(&self, slot: Slot, position: u32) -> (&[u32], u32) {
        let (block, index) = split(self.decoding.code().r, position);
        match slot {
            Slot::Error(_) => (&self.rest.key[block], index),
            Slot::Key { half, .. } => (&self.halves[half], index),
        }
    }

    fn unsatisfied(&self, slot: Slot, position: u32) -> u32 {
        match slot {
            Slot::Error(_) => self.decoding.counter(position),
            Slot::Key { half, .. } => self.decoding.unsatisfied_among(&self.halves[half], position),
        }
    }

    /// The least counter that the first iteration would act on, with the position put in.
    fn cut(&mut self, slot: Slot, position: u32, unsatisfied: u32) -> u32 {
        let (code, toggled) = (self.decoding.code(), self.checks(slot, position).0.len() as u32);
        let syndrome_weight =
            (self.decoding.syndrome_weight() + toggled).saturating_sub(2 * unsatisfied);
        let first =
            Situation { iteration: 1, syndrome_weight, estimate_weight: 0, error_weight: code.t };
        self.rule.threshold(&first, || code.d).saturating_add_signed(self.offset).max(2)
    }

    fn weigh_checks(&mut self, slot: Slot, cut: u32) {
        let r = self.decoding.code().r;
        self.gains.fill(0);
        self.short.clear();
        let marked = self.decoding.counters_from(cut - 1);
        let near = || marked.iter().filter(|&(_, counter)| counter <= cut);
        // Where wrong flips are many, weighing them costs more than it gains.
        let is_crowded = near().count() > self.rest.error.len();
        for (position, counter) in near() {
            let ((block, index), is_short) = (split(r, position), counter < cut);
            let is_wrong = self.decoding.is_wrong(position);
            if is_crowded && !is_wrong {
                continue;
            }
            // One that is short crosses if a satisfied check toggles, and one at the cut otherwise.
            let gain = if is_short == is_wrong { 1 } else { -1 };
            for &one in &self.rest.key[block] {
                let check = wrap(r, index + one);
                self.gains[check as usize] +=
                    gain * i16::from(self.decoding.is_unsatisfied(check) != is_short);
            }
            if is_short && matches!(slot, Slot::Key { half, .. } if half == block) {
                self.short.push((index, is_wrong));
            }
        }
    }

    fn flips(&self, slot: Slot, position: u32, unsatisfied: u32, cut: u32) -> i32 {
        let (r, (checks, shift)) = (self.decoding.code().r, self.checks(slot, position));
        let others: i32 =
            checks.iter().map(|check| i32::from(self.gains[wrap(r, check + shift) as usize])).sum();
        // A new one of the key gives each position of its block another check, which an error toggles.
        let crosses = |&(index, is_wrong): &(u32, bool)| {
            i32::from(is_wrong) - i32::from(self.decoding.is_unsatisfied(wrap(r, index + shift)))
        };
        match slot {
            Slot::Error(_) => others + i32::from(checks.len() as u32 - unsatisfied >= cut),
            Slot::Key { .. } => others + self.short.iter().map(crosses).sum::<i32>(),
        }
    }
}

fn wrap(r: u32, index: u32) -> u32 {
    index.min(index.wrapping_sub(r))
}

fn split(r: u32, position: u32) -> (usize, u32) {
    (usize::from(position >= r), wrap(r, position))
}
