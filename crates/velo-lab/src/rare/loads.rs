//! The first counters of an error's own positions, kept up to date as the key and the error change.
//!
//! Each check lists the errors that lie in it. Trying another position then takes about d look-ups,
//! where a decoding takes several passes over all 2r counters.

use velo_cpu::Backend;

use super::bands::Band;
use crate::bits::BitSet;
use crate::code::Code;
use crate::engine::FirstPass;
use crate::instance::Instance;

/// Errors are numbered below this, so that a mask replaces a bounds check.
const IDS: usize = 1024;
/// The last numbers stand for no error. With several, their updates do not wait for one another.
const BLANKS: usize = 32;
/// The errors of a check that are updated without a branch. Few checks hold more.
const USUAL_LOAD: usize = 3;
/// The numbers in the cell of a check, until one overflows.
const FIRST_WIDTH: usize = 8;
/// With more errors than this in the mean check, the lists save nothing.
const MOST_MEAN_LOAD: u64 = 4;

type Counters = [u16; IDS];

/// A position of an instance.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Error(usize),
    Key { half: usize, one: usize },
}

impl Slot {
    pub fn of(self, instance: &mut Instance) -> &mut u32 {
        match self {
            Self::Error(index) => &mut instance.error[index],
            Self::Key { half, one } => &mut instance.key[half][one],
        }
    }
}

pub(super) struct Loads {
    held: Instance,
    out: Option<Slot>,
    /// The key and the errors without the slot that is out.
    key: [Vec<u32>; 2],
    errors: BitSet,
    is_key_new: bool,
    checks: Checks,
    /// What the slot that is out would add in each block, before a shift: a check and an error each.
    lines: [Vec<(u32, u16)>; 2],
    /// For a position that is tried out: its cells, the errors whose counters rise and fall, and the counters.
    cells: Vec<[u16; FIRST_WIDTH]>,
    moving: [Vec<u16>; 2],
    trial: Box<Counters>,
}

struct Checks {
    r: u32,
    /// For each check, `width` numbers: its load, its errors, and then blanks.
    cells: Vec<u16>,
    width: usize,
    counters: Box<Counters>,
    syndrome_weight: u32,
    parities: Vec<u8>,
    pass: FirstPass,
}

fn blank(check: usize, place: usize) -> u16 {
    (IDS - BLANKS + (USUAL_LOAD * check + place) % BLANKS) as u16
}

#[inline(always)]
pub(super) fn shifted(r: u32, index: u32, shift: u32) -> usize {
    (index + shift).min((index + shift).wrapping_sub(r)) as usize
}

#[inline(always)]
fn bump(counters: &mut Counters, id: u16, change: u16) {
    let counter = &mut counters[usize::from(id) % IDS];
    *counter = counter.wrapping_add(change);
}

/// Adds `change` to the counter of every error in a cell.
#[inline(always)]
fn bump_all(counters: &mut Counters, cell: &[u16], change: u16) {
    let &[load, ref usual @ ..] = cell.first_chunk::<{ USUAL_LOAD + 1 }>().expect("a whole cell");
    usual.iter().for_each(|&id| bump(counters, id, change));
    if usize::from(load) > USUAL_LOAD {
        cell[USUAL_LOAD + 1..=load.into()].iter().for_each(|&id| bump(counters, id, change));
    }
}

impl Checks {
    fn empty(r: u32, width: usize) -> Vec<u16> {
        let cell = |check| (0..width).map(move |place| blank(check, place) * u16::from(place > 0));
        (0..r as usize).flat_map(cell).collect()
    }

    #[cold]
    fn widen(&mut self) {
        let mut wider = Self::empty(self.r, 2 * self.width);
        for (new, old) in wider.chunks_mut(2 * self.width).zip(self.cells.chunks(self.width)) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.cells, self.width) = (wider, 2 * self.width);
    }

    #[inline]
    fn add(&mut self, check: usize, id: u16) {
        let load = self.cells[check * self.width];
        if usize::from(load) + 1 == self.width {
            self.widen();
        }
        let (cell, even) = (&mut self.cells[check * self.width..], !load & 1);
        bump_all(&mut self.counters, cell, (2 * even).wrapping_sub(1));
        bump(&mut self.counters, id, even);
        (cell[0], cell[usize::from(load) + 1]) = (load + 1, id);
        self.syndrome_weight = self.syndrome_weight + 2 * u32::from(even) - 1;
        self.toggle(check);
    }

    #[inline]
    fn remove(&mut self, check: usize, id: u16) {
        let cell = &mut self.cells[check * self.width..];
        let (last, even) = (usize::from(cell[0]), cell[0] & 1);
        // Without a branch for the usual places, because they follow no pattern.
        let later = usize::from(cell[1] != id);
        let mut place = 1 + later + (later & usize::from(cell[2] != id));
        while cell[place] != id {
            place += 1;
        }
        cell[place] = cell[last];
        (cell[0], cell[last]) = (cell[0] - 1, blank(check, last));
        bump_all(&mut self.counters, cell, 1u16.wrapping_sub(2 * even));
        bump(&mut self.counters, id, even.wrapping_neg());
        self.syndrome_weight = self.syndrome_weight + 1 - 2 * u32::from(even);
        self.toggle(check);
    }

    #[inline]
    fn toggle(&mut self, check: usize) {
        self.parities[check] ^= 1;
        self.pass.toggle(check as u32);
    }
}

impl Loads {
    pub fn suits(Code { r, d, t }: Code) -> bool {
        t as usize <= IDS - BLANKS && u64::from(t * d) <= MOST_MEAN_LOAD * u64::from(r)
    }

    pub fn new(instance: &Instance, code: Code, backend: Backend) -> Self {
        let (r, width, counters) = (code.r, FIRST_WIDTH, Box::new([0; IDS]));
        let (cells, parities) = (Checks::empty(r, width), vec![0; r as usize]);
        let pass = FirstPass::new(code, backend);
        let mut loads = Self {
            held: instance.clone(),
            out: None,
            key: instance.key.clone(),
            errors: BitSet::new(code.n()),
            is_key_new: true,
            checks: Checks { r, cells, width, counters, syndrome_weight: 0, parities, pass },
            lines: Default::default(),
            cells: vec![[0; FIRST_WIDTH]; instance.error.len().max(instance.key[0].len())],
            moving: Default::default(),
            trial: Box::new([0; IDS]),
        };
        for (index, &position) in instance.error.iter().enumerate() {
            loads.line_up(Slot::Error(index));
            loads.put_in(Slot::Error(index), position);
        }
        instance.noise.iter().for_each(|&check| loads.checks.add(check as usize, blank(0, 0)));
        loads
    }

    /// The counter of each error, and the syndrome weight.
    pub fn state(&self) -> (&[u16], u32) {
        (&self.checks.counters[..self.held.error.len()], self.checks.syndrome_weight)
    }

    /// The position and the counter of each error that is in.
    pub fn errors(&self) -> impl Iterator<Item = (u32, usize)> {
        let is_in = |&(id, _): &_| !matches!(self.out, Some(Slot::Error(out)) if out == id);
        let errors = self.held.error.iter().enumerate().filter(is_in);
        errors.map(|(id, &position)| (position, self.checks.counters[id].into()))
    }

    pub fn key(&self) -> &[Vec<u32>; 2] {
        &self.key
    }

    /// The syndrome, with a byte for each check.
    pub fn parities(&self) -> &[u8] {
        &self.checks.parities
    }

    /// The positions that are not in error and have counters from `least` up, with their counters.
    /// This takes a pass over all counters.
    pub fn suspects(&mut self, least: u32) -> Vec<(u32, u32)> {
        if std::mem::take(&mut self.is_key_new) {
            self.checks.pass.set_key(&self.key);
        }
        let mut found = self.checks.pass.at_least(least.max(1));
        found.retain(|&(position, _)| !self.errors.contains(position));
        found
    }

    /// Removes what a slot adds, until [`Self::put_in`].
    pub fn take_out(&mut self, slot: Slot) {
        self.line_up(slot);
        let old = *slot.of(&mut self.held);
        self.out = Some(slot);
        match slot {
            Slot::Error(_) => self.errors.toggle_all(&[old]),
            Slot::Key { half, one } => {
                self.key[half].swap_remove(one);
                self.is_key_new = true;
            }
        }
        let (line, shift) = self.line_of(old);
        self.fetch(line, shift);
        for &(index, id) in &self.lines[line] {
            self.checks.remove(shifted(self.checks.r, index, shift), id);
        }
        let longest = self.cells.len() * self.checks.width;
        self.moving.iter_mut().for_each(|list| list.resize(longest, 0));
    }

    /// The [state](Self::state) that this position would give in the slot that is out, unless its
    /// syndrome weight is outside the band.
    #[inline]
    pub fn try_out(&mut self, position: u32, band: Band) -> Option<(&[u16], u32)> {
        let (line, shift) = self.line_of(position);
        let Checks { r, ref cells, width, ref counters, syndrome_weight, .. } = self.checks;
        let (line, t) = (&self.lines[line], self.held.error.len());
        let cell = |index| &cells[shifted(r, index, shift) * width..][..width];
        // In a loop of its own, because a store whose address waits for a load holds up later loads.
        let (mut evens, mut heaviest) = (0, 0);
        for (copy, &(index, _)) in self.cells.iter_mut().zip(line) {
            *copy = *cell(index).first_chunk().expect("a whole cell");
            (evens, heaviest) = (evens + u32::from(!copy[0] & 1), heaviest | copy[0]);
        }
        let weight = Some(syndrome_weight + 2 * evens - line.len() as u32);
        let weight = weight.filter(|&weight| band.holds(weight))?;

        // Loads follow no pattern, so each cell goes whole to both lists, and only their ends move.
        let [rising, falling] = self.moving.each_mut().map(Vec::as_mut_slice);
        let (mut rises, mut falls) = (0, 0);
        for (&[load, ref ids @ ..], &(index, id)) in self.cells.iter().zip(line) {
            let (load, even) = (usize::from(load), usize::from(!load & 1));
            rising[rises] = id;
            if usize::from(heaviest) < FIRST_WIDTH {
                rising[rises + 1..rises + FIRST_WIDTH].copy_from_slice(ids);
                falling[falls..falls + FIRST_WIDTH - 1].copy_from_slice(ids);
            } else {
                rising[rises + 1..][..load].copy_from_slice(&cell(index)[1..=load]);
                falling[falls..][..load].copy_from_slice(&cell(index)[1..=load]);
            }
            rises += (load + 1) & even.wrapping_neg();
            falls += load & even.wrapping_sub(1);
        }
        let trial = &mut *self.trial;
        trial[..t].copy_from_slice(&counters[..t]);
        rising[..rises].iter().for_each(|&id| bump(trial, id, 1));
        falling[..falls].iter().for_each(|&id| bump(trial, id, 1u16.wrapping_neg()));
        Some((&trial[..t], weight))
    }

    pub fn put_in(&mut self, slot: Slot, position: u32) {
        (*slot.of(&mut self.held), self.out) = (position, None);
        match slot {
            Slot::Error(_) => self.errors.toggle_all(&[position]),
            Slot::Key { half, .. } => {
                self.key[half].clone_from(&self.held.key[half]);
                self.is_key_new = true;
            }
        }
        let (line, shift) = self.line_of(position);
        self.fetch(line, shift);
        for &(index, id) in &self.lines[line] {
            self.checks.add(shifted(self.checks.r, index, shift), id);
        }
    }

    /// Becomes the loads of another instance of the same sizes, and says how many slots changed.
    pub fn follow(&mut self, instance: &Instance) -> u64 {
        let mut changed = 0;
        for (list, new) in [&instance.key[0], &instance.key[1], &instance.error].iter().enumerate()
        {
            for (index, &position) in new.iter().enumerate() {
                let slot = if list < 2 {
                    Slot::Key { half: list, one: index }
                } else {
                    Slot::Error(index)
                };
                if *slot.of(&mut self.held) != position {
                    self.take_out(slot);
                    self.put_in(slot, position);
                    changed += 1;
                }
            }
        }
        for (old, &new) in self.held.noise.iter_mut().zip(&instance.noise) {
            if *old != new {
                self.checks.remove(std::mem::replace(old, new) as usize, blank(0, 0));
                self.checks.add(new as usize, blank(0, 0));
            }
        }
        changed
    }

    fn line_up(&mut self, slot: Slot) {
        let (r, Instance { key, error, .. }) = (self.checks.r, &self.held);
        self.lines.iter_mut().for_each(Vec::clear);
        match slot {
            Slot::Error(id) => (self.lines.iter_mut().zip(key))
                .for_each(|(line, half)| line.extend(half.iter().map(|&one| (one, id as u16)))),
            Slot::Key { half, .. } => {
                // Without a branch, because the blocks of the errors follow no pattern.
                let (line, mut count) = (&mut self.lines[0], 0);
                line.resize(error.len(), (0, 0));
                for (id, position) in (0..).zip(error) {
                    line[count] = (position.wrapping_sub(half as u32 * r), id);
                    count += usize::from(line[count].0 < r);
                }
                line.truncate(count);
            }
        }
    }

    /// Brings the cells of a line into the cache, all at once.
    fn fetch(&self, line: usize, shift: u32) {
        let Checks { r, cells, width, .. } = &self.checks;
        let loads =
            self.lines[line].iter().map(|&(index, _)| cells[shifted(*r, index, shift) * width]);
        std::hint::black_box(loads.fold(0, |all, load| all | load));
    }

    fn line_of(&self, position: u32) -> (usize, u32) {
        let r = self.checks.r;
        (usize::from(position >= r), position.min(position.wrapping_sub(r)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Decoding;
    use crate::random::{Purpose, Stream};
    use crate::{Decoder, Settings, Simulator};

    /// The second code is so dense that the lists must be widened.
    #[test]
    fn loads_agree_with_the_decoders_counters() {
        for (r, d, t, noise) in [(523, 15, 18, 0), (53, 13, 16, 3)] {
            let settings = Settings {
                noise,
                threshold: "max".parse().unwrap(),
                ..Settings::new(r, d, t, Decoder::Simple)
            };
            let point = settings.point().unwrap();
            let mut simulator = Simulator::new(&point, Backend::selected());
            let mut decoding = Decoding::new(&point, Backend::selected());
            let mut expected = |instance: &Instance| {
                decoding.start(instance, false);
                let counters = instance.error.iter().map(|&error| decoding.counter(error) as u16);
                (counters.collect::<Vec<_>>(), decoding.syndrome_weight())
            };
            let owned = |(counters, weight): (&[u16], u32)| (counters.to_vec(), weight);
            let mut stream = Stream::new(1, point.code(), Purpose::Splitting, 0);
            let mut loads =
                Loads::new(&simulator.instance(1, 0), point.code(), Backend::selected());
            for trial in 1..200 {
                let mut instance = simulator.instance(1, trial);
                loads.follow(&instance);
                assert_eq!(owned(loads.state()), expected(&instance));
                let (least, mut slow) = (2 * d / 3, Decoding::new(&point, Backend::selected()));
                slow.start(&instance, false);
                let suspects: Vec<(u32, u32)> = (0..2 * r)
                    .filter(|position| !instance.error.contains(position))
                    .map(|position| (position, slow.counter(position)))
                    .filter(|&(_, counter)| counter >= least)
                    .collect();
                let mut found = loads.suspects(least);
                found.sort_unstable();
                assert_eq!(found, suspects);

                let (slot, bound) = match trial as usize % 3 {
                    2 => (Slot::Error(stream.index(t as usize)), 2 * r),
                    half => (Slot::Key { half, one: stream.index(d as usize) }, r),
                };
                let position = stream.below(bound);
                *slot.of(&mut instance) = position;
                if instance.check(point.code()).is_ok() {
                    loads.take_out(slot);
                    assert_eq!(
                        owned(loads.try_out(position, Band::ALL).unwrap()),
                        expected(&instance)
                    );
                    loads.put_in(slot, position);
                    assert_eq!(owned(loads.state()), expected(&instance));
                }
            }
            assert_eq!(loads.checks.width > 8, r == 53);
        }
    }
}
