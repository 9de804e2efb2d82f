//! Rotations by barrel shifters, as in QcBits. We depart from it in the layout of the syndrome, and
//! in sharing the coarse rotations. A set is a plain element here.
//!
//! - `segments` gives each vector lane its own segment of the syndrome.
//! - `schedule` orders a key's indices, once, into groups that share their coarse rotation.
//! - `rotation` has the barrel shifters.
//! - `adder` sums the rotations in carry-save form and compares the sums with a threshold.

mod adder;
mod rotation;
mod schedule;
mod segments;

use velo_cpu::{Block, MAX_LANES, Scratch, Simd, dispatch};

use super::{MAX_WEIGHT, Scoring};
use crate::Ring;
use adder::PlaneTally;
use rotation::Shifter;
use schedule::{Rotation, schedule, schedule_blocks};
use segments::Segments;

/// Two products together are faster, but need more scratch than a small stack has beside a key.
const JOINT_PRODUCTS: usize = if cfg!(feature = "alloc") { 2 } else { 1 };

/// h0 and h1, with the schedules of their rotations.
pub struct BarrelKey<'a> {
    pub ring: Ring,
    halves: [&'a [u64]; 2],
    schedules: [&'a [u64]; 2],
}

impl<'a> BarrelKey<'a> {
    /// The scratch that it keeps, and then that of any call.
    pub const fn blocks(r: usize, weight: usize) -> usize {
        let (mut most, mut lanes) = (Ring::mul_blocks(r, JOINT_PRODUCTS), 1);
        while lanes <= MAX_LANES {
            let [table, window, planes] =
                Segments::new(r, lanes).buffer_words(PlaneTally::planes_for(weight));
            let blocks = Block::count(table) + Block::count(window) + Block::count(planes);
            most = if blocks > most { blocks } else { most };
            lanes *= 2;
        }
        let scheduling = schedule_blocks(r, weight);
        2 * Block::count(weight) + if scheduling > most { scheduling } else { most }
    }

    pub fn new(
        ring: Ring,
        supports: [&[u32]; 2],
        halves: [&'a [u64]; 2],
        scratch: &mut Scratch<'a>,
    ) -> Self {
        let schedules = supports.map(|support| {
            let ordered = scratch.take(support.len().next_multiple_of(Block::WORDS));
            schedule(ring, ordered, support, scratch.lend());
            &ordered[..support.len()]
        });
        Self { ring, halves, schedules }
    }

    /// The length of one plane of the counters.
    pub fn plane_words(&self) -> usize {
        let layout = Segments::of(self.ring);
        layout.lanes * layout.rows
    }

    pub fn add_syndrome(&self, sum: &mut [u64], [e0, e1]: [&[u64]; 2], mut scratch: Scratch<'_>) {
        let terms = [[self.halves[0], e0], [self.halves[1], e1]];
        for &joint in terms.as_chunks::<JOINT_PRODUCTS>().0 {
            self.ring.mul_add(sum, joint, scratch.lend());
        }
    }
}

pub struct BarrelCounters<'a> {
    ring: Ring,
    schedules: [&'a [u64]; 2],
    layout: Segments,
    /// The syndrome by segments, continued for as far as a rotation reaches.
    table: &'a mut [u64],
    /// The rows that a group's rotations read, and then a buffer for results.
    window: &'a mut [u64],
    planes: &'a mut [u64],
    tally: PlaneTally,
}

impl<'a> BarrelCounters<'a> {
    pub fn new(key: &BarrelKey<'a>, syndrome: &[u64], mut scratch: Scratch<'a>) -> Self {
        let BarrelKey { ring, schedules, .. } = *key;
        let layout = Segments::of(ring);
        let [table, window, _] = layout.buffer_words(0);
        let (table, window, planes) =
            (scratch.take(table), scratch.take(window), scratch.take_rest());
        dispatch!(ring.backend(), |simd| layout.fill_table(simd, table, syndrome, planes));
        Self { ring, schedules, layout, table, window, planes, tally: PlaneTally::EMPTY }
    }

    pub fn count(&mut self, half: usize) {
        dispatch!(self.ring.backend(), |simd| self.count_on(simd, self.schedules[half]));
    }

    pub fn at_least(&mut self, positions: &mut [u64], threshold: u64) {
        dispatch!(self.ring.backend(), |simd| {
            let reached = &mut simd.vectors(self.window)[..self.layout.rows];
            adder::compare(simd, reached, &self.tally, simd.vectors(self.planes), threshold);
            self.layout.join_segments(simd, positions, self.window);
        });
        self.ring.clear_padding(positions);
    }

    pub fn rescore(
        &mut self,
        positions: &mut [u64],
        scores: &mut [u64],
        estimate: &[u64],
        scoring: Scoring,
    ) {
        dispatch!(self.ring.backend(), |simd| {
            self.layout.split_segments(simd, self.window, estimate);
            let estimate = &mut simd.vectors(self.window)[..self.layout.rows];
            let (scores, planes) = (simd.vectors(scores), simd.vectors(self.planes));
            adder::rescore(simd, estimate, scores, &self.tally, planes, scoring);
            self.layout.join_segments(simd, positions, self.window);
        });
        self.ring.clear_padding(positions);
    }

    #[inline(always)]
    fn count_on<S: Simd>(&mut self, simd: S, schedule: &[u64]) {
        let Segments { rows, buckets, overhang, .. } = self.layout;
        let (table, window, planes) =
            (simd.vectors(self.table), simd.vectors(self.window), simd.vectors(self.planes));
        self.tally = PlaneTally::EMPTY;
        for group in schedule::groups(schedule.len(), buckets) {
            let bucket = Rotation::unpack(schedule[group.start]).bucket;
            rotation::select_window(
                simd,
                window,
                self.layout.window_rows(),
                table,
                bucket,
                buckets,
            );
            for &packed in &schedule[group] {
                let shifter = Shifter::new(simd, Rotation::unpack(packed), overhang);
                adder::add_rotation(&mut self.tally, planes, rows, window, shifter);
            }
        }
        adder::finish(&mut self.tally, planes, rows);
    }
}
