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

use super::{MAX_WEIGHT, Room, Scoring, Stage, chain};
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
    pub const fn blocks(room: Room, r: usize, weight: usize) -> usize {
        let planes = match room {
            Room::Ample => PlaneTally::planes_for(weight),
            Room::Tight => PlaneTally::fewer_planes_for(weight),
        };
        let most_lanes = if chain::suits_size(r) { MAX_LANES / 2 } else { MAX_LANES };
        let (product, mut most, mut lanes) = (Ring::mul_blocks(r, JOINT_PRODUCTS), 0, 1);
        while lanes <= most_lanes {
            let [table, window, planes] = Segments::new(r, lanes).buffer_words(planes);
            let counting = Block::count(table) + Block::count(planes);
            let blocks = Block::count(window) + if counting > product { counting } else { product };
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

    pub fn window_words(&self) -> usize {
        Segments::of(self.ring).buffer_words(0)[1]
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
    /// The syndrome is at the start of `window`.
    pub fn new(key: &BarrelKey<'a>, window: &'a mut [u64], mut scratch: Scratch<'a>) -> Self {
        let BarrelKey { ring, schedules, .. } = *key;
        let layout = Segments::of(ring);
        let [table, ..] = layout.buffer_words(0);
        let (table, planes) = (scratch.take(table), scratch.take_rest());
        let syndrome = &window[..ring.words()];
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

    pub fn rescore(&mut self, estimate: &mut [u64], scores: &mut [u64], scoring: Scoring) {
        dispatch!(self.ring.backend(), |simd| {
            if scoring.stage != Stage::First {
                self.layout.split_segments(simd, self.window, estimate);
            }
            let segments = &mut simd.vectors(self.window)[..self.layout.rows];
            let (scores, planes) = (simd.vectors(scores), simd.vectors(self.planes));
            adder::rescore(simd, segments, scores, &self.tally, planes, scoring);
            self.layout.join_segments(simd, estimate, self.window);
        });
        self.ring.clear_padding(estimate);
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
