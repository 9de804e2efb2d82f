//! A forecast of the statistic for many new positions at once.
//!
//! A new position toggles some checks, and each of those moves the counters that lie in it by one.
//! The *field* of a check is what that adds to the statistic, if no counter moves twice. Positions
//! that follow one another have checks that do too, so vector additions forecast a whole run of them.
//! The field is that of the instance without the slot, so the old position and the new share it.

use std::ops::RangeInclusive;

use velo_cpu::{Backend, dispatch};

use super::bands::Band;
use super::loads::{Loads, Slot, shifted};
use super::statistic::{BIT, Statistic};

/// The positions that are forecast together.
pub(super) const RUN: usize = 64;
/// A forecast counts in this many parts of the statistic, so that the field of a check fits a byte.
/// One that overflows only spoils a forecast.
const UNIT: i64 = BIT / 16;

/// A position whose counter has a weight: its index in its block, and the gain of one more check.
type Row = (u32, i16);

pub(super) struct Field {
    backend: Backend,
    r: u32,
    /// For each check, and then the first ones again: its parity, its field, and the suspects' part of that.
    odd: Vec<u8>,
    whole: Vec<i16>,
    of_suspects: Vec<i16>,
    /// What the slot would toggle in each block, before a shift. A one of the key also gives the
    /// errors and the suspects of its block another check.
    lines: [Vec<Row>; 2],
    suspects: Vec<Row>,
    /// By the number of toggled checks that were unsatisfied: the rest of the forecast, or `None`
    /// outside the band, and the suspects' part of it.
    rest: Vec<(Option<i64>, i64)>,
}

/// What a counter's weight gains if it rises by one, and if it falls.
fn gains(weights: &[i32], counter: usize) -> [i16; 2] {
    let gain = |other: Option<&i32>| other.map_or(0, |other| i64::from(other - weights[counter]));
    [weights.get(counter + 1), weights.get(counter.wrapping_sub(1))]
        .map(|other| (gain(other) + UNIT / 2).div_euclid(UNIT) as i16)
}

/// Adds a position's gains to each of its checks, as two bytes. Says whether it had any.
fn scatter(field: &mut [i16], ones: &[u32], index: u32, [rise, fall]: [i16; 2]) -> bool {
    let (r, both) = ((field.len() - RUN) as u32, rise.wrapping_add(fall << 8));
    if both != 0 {
        for &one in ones {
            let sum = &mut field[shifted(r, one, index)];
            *sum = sum.wrapping_add(both);
        }
    }
    both != 0
}

/// Keeps the one of the two bytes that toggling the check would bring.
#[inline(always)]
fn choose(both: i16, odd: u8) -> i16 {
    let rise = i16::from(both as i8);
    if odd == 0 { rise } else { both.wrapping_sub(rise) >> 8 }
}

fn wrap_round<T: Copy>(values: &mut [T]) {
    let r = values.len() - RUN;
    (0..RUN).for_each(|index| values[r + index] = values[index]);
}

#[inline(always)]
fn run_at<T>(values: &[T], start: usize) -> &[T; RUN] {
    values[start..].first_chunk().expect("a run past the last check")
}

impl Field {
    pub fn new(r: u32, backend: Backend) -> Self {
        let length = r as usize + RUN;
        let (odd, whole, of_suspects) = (vec![0; length], vec![0; length], vec![0; length]);
        let (lines, suspects, rest) = Default::default();
        Self { backend, r, odd, whole, of_suspects, lines, suspects, rest }
    }

    /// Becomes the field of the slot that is out, and gives the number of positions that add to it.
    pub fn build(
        &mut self,
        loads: &mut Loads,
        slot: Slot,
        statistic: &Statistic,
        band: Band,
    ) -> u64 {
        let suspects = statistic.cut().map_or(Vec::new(), |cut| loads.suspects(cut - 1));
        let (r, key, mut adding) = (self.r, loads.key(), 0);
        let split =
            |position: u32| (usize::from(position >= r), position.min(position.wrapping_sub(r)));
        let is_widened = |block| matches!(slot, Slot::Key { half, .. } if half == block);
        self.whole.fill(0);
        self.of_suspects.fill(0);
        self.lines.iter_mut().for_each(Vec::clear);
        self.suspects.clear();

        for &(position, counter) in &suspects {
            let ((block, index), gains) =
                (split(position), gains(&statistic.suspects, counter as usize));
            adding += u64::from(scatter(&mut self.of_suspects, &key[block], index, gains));
            if is_widened(block) && gains[0] != 0 {
                self.suspects.push((index, gains[0]));
            }
        }
        let mut known = -i64::from(statistic.centre);
        for (position, counter) in loads.errors() {
            let ((block, index), gains) = (split(position), gains(&statistic.counters, counter));
            adding += u64::from(scatter(&mut self.whole, &key[block], index, gains));
            known += i64::from(statistic.counters[counter]);
            if is_widened(block) {
                self.lines[0].push((index, gains[0]));
                known += UNIT * i64::from(gains[0]);
            }
        }
        if let Slot::Error(_) = slot {
            for (line, half) in self.lines.iter_mut().zip(key) {
                line.extend(half.iter().map(|&one| (one, 0)));
            }
        }

        self.odd[..r as usize].copy_from_slice(loads.parities());
        dispatch!(self.backend, |_simd| {
            for ((whole, part), &odd) in
                self.whole.iter_mut().zip(&mut self.of_suspects).zip(&self.odd)
            {
                *part = choose(*part, odd);
                *whole = choose(*whole, odd) + *part;
            }
        });
        wrap_round(&mut self.odd);
        wrap_round(&mut self.whole);
        wrap_round(&mut self.of_suspects);

        let (toggled, suspicion) = (self.lines[0].len(), statistic.suspicion(&suspects));
        self.rest.clear();
        self.rest.extend((0..=toggled).map(|unsatisfied| {
            let weight = (loads.state().1 + toggled as u32).wrapping_sub(2 * unsatisfied as u32);
            let (mut own, mut part) = (0, suspicion);
            if let Slot::Error(_) = slot {
                own = i64::from(statistic.counters[toggled - unsatisfied]);
                // A suspect that becomes an error takes its weight and its own field away.
                if let Some(&weight) = statistic.suspects.get(unsatisfied) {
                    let [rise, fall] = gains(&statistic.suspects, unsatisfied).map(i64::from);
                    let field = rise * (toggled - unsatisfied) as i64 + fall * unsatisfied as i64;
                    part -= i64::from(weight) + UNIT * field;
                }
            }
            let sum = known + own + part + i64::from(statistic.syndrome) * i64::from(weight);
            (band.holds(weight).then_some(sum), part)
        }));
        adding
    }

    /// The first position of the run that holds this one.
    pub fn run_of(&self, position: u32) -> u32 {
        position - position % self.r % RUN as u32
    }

    /// The first position of each run in one block, and then in the next.
    pub fn nth_run(&self, number: u32) -> u32 {
        number / self.runs_in_a_block() * self.r + number % self.runs_in_a_block() * RUN as u32
    }

    pub fn runs_in_a_block(&self) -> u32 {
        self.r.div_ceil(RUN as u32)
    }

    /// Lists the positions of a run whose forecasts are in a range.
    pub fn sift(&self, first: u32, range: &RangeInclusive<i64>, found: &mut Vec<u32>) {
        let (sums, counts) = dispatch!(self.backend, |_simd| self.add_rows(first));
        let lanes = (first..).zip(sums).zip(counts).take((self.r - first % self.r) as usize);
        for ((position, sum), count) in lanes {
            let rest = self.rest[usize::from(count)].0;
            if rest.is_some_and(|rest| range.contains(&(rest + UNIT * i64::from(sum)))) {
                found.push(position);
            }
        }
    }

    /// For each position of a run, its field and its unsatisfied checks.
    #[inline(always)]
    fn add_rows(&self, first: u32) -> ([i16; RUN], [u8; RUN]) {
        let (mut sums, mut counts, shift) = ([0i16; RUN], [0u8; RUN], first % self.r);
        for &(index, gain) in &self.lines[(first / self.r) as usize] {
            let start = shifted(self.r, index, shift);
            let (field, odd) = (run_at(&self.whole, start), run_at(&self.odd, start));
            for lane in 0..RUN {
                let lost = gain.wrapping_mul(odd[lane].into());
                sums[lane] = sums[lane].wrapping_add(field[lane]).wrapping_sub(lost);
                counts[lane] = counts[lane].wrapping_add(odd[lane]);
            }
        }
        for &(index, gain) in &self.suspects {
            let odd = run_at(&self.odd, shifted(self.r, index, shift));
            for lane in 0..RUN {
                sums[lane] = sums[lane].wrapping_add(gain.wrapping_mul(odd[lane].into()));
            }
        }
        (sums, counts)
    }

    /// The suspects' part of the forecast for one position.
    pub fn suspicion(&self, position: u32) -> i64 {
        let check = |index| shifted(self.r, index, position % self.r);
        let (mut sum, mut count) = (0, 0);
        for &(index, _) in &self.lines[(position / self.r) as usize] {
            sum += i64::from(self.of_suspects[check(index)]);
            count += usize::from(self.odd[check(index)]);
        }
        for &(index, gain) in &self.suspects {
            sum += i64::from(gain) * i64::from(self.odd[check(index)]);
        }
        self.rest[count].1 + UNIT * sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Decoder, Settings, Simulator};

    /// For each position that a slot could take: whether the field lists it for a range, its
    /// statistic without the suspects, their part, and the forecast of that.
    fn survey(
        statistic: &Statistic,
        backend: Backend,
        trial: u64,
        range: &RangeInclusive<i64>,
    ) -> Vec<(bool, i64, i64, i64)> {
        let point = Settings::new(523, 15, 18, Decoder::Bgf).point().unwrap();
        let instance = Simulator::new(&point, backend).instance(1, trial);
        let (slot, taken, blocks) = match trial as usize % 3 {
            2 => (Slot::Error(5), &instance.error, 2),
            half => (Slot::Key { half, one: 4 }, &instance.key[half], 1),
        };
        let mut loads = Loads::new(&instance, point.code(), backend);
        let (mut field, mut listed) = (Field::new(point.r(), backend), Vec::new());
        loads.take_out(slot);
        field.build(&mut loads, slot, statistic, Band::ALL);
        for number in 0..blocks * field.runs_in_a_block() {
            field.sift(field.nth_run(number), range, &mut listed);
        }
        let free = (0..blocks * point.r()).filter(|position| !taken.contains(position));
        let row = |position| {
            loads.put_in(slot, position);
            let part = statistic.of(loads.state());
            let suspects = statistic.cut().map_or(Vec::new(), |cut| loads.suspects(cut));
            loads.take_out(slot);
            (
                listed.contains(&position),
                part,
                statistic.suspicion(&suspects),
                field.suspicion(position),
            )
        };
        free.map(row).collect()
    }

    #[test]
    fn the_forecast_of_linear_weights_is_exact() {
        let counters = (0..16).map(|counter| 3 * UNIT as i32 * counter).collect();
        let statistic = Statistic { counters, syndrome: -50, ..Statistic::flat(15) };
        for (backend, trial) in Backend::available().flat_map(|one| (0..6).map(move |n| (one, n))) {
            let least = survey(&statistic, backend, trial, &(0..=0))[0].1;
            let range = least..=least + BIT;
            for (is_listed, value, ..) in survey(&statistic, backend, trial, &range) {
                assert_eq!(is_listed, range.contains(&value), "{backend}, trial {trial}");
            }
        }
    }

    #[test]
    fn the_forecast_of_the_suspects_explains_much_of_their_variance() {
        let suspects = (0..16).map(|counter: i32| 500 * (counter - 9).max(0)).collect();
        let statistic = Statistic { suspects, ..Statistic::flat(15) };
        let variance = |values: Vec<i64>| {
            let mean = values.iter().sum::<i64>() / values.len() as i64;
            values.iter().map(|value| (value - mean).pow(2)).sum::<i64>()
        };
        for trial in 0..6 {
            let rows = survey(&statistic, Backend::selected(), trial, &(0..=0));
            let whole = variance(rows.iter().map(|row| row.2).collect());
            let left = variance(rows.iter().map(|row| row.2 - row.3).collect());
            assert!(2 * left < whole, "trial {trial}: {left} of {whole}");
        }
    }
}
