//! Counters, by whichever exact method is cheapest: a full pass, a pass over a folded syndrome, or
//! one position at a time.

use std::cmp::Reverse;

use velo_cpu::{Backend, dispatch};

use super::bytes::WINDOW;
use super::cyclic::Cyclic;
use super::overlaps::Overlaps;
use super::scan::Scanner;
use crate::code::Code;

/// Positions whose counters are taken together, to share the reading of the key. More would not fit in registers.
const BATCH: usize = 3;
/// Below the first a fold saves too little, and above the second too many positions need checking.
const FOLDS: std::ops::RangeInclusive<u32> = 4..=10;

/// Positions in increasing order, each with its counter.
pub(crate) struct Marked(Vec<(u32, u32)>);

impl Marked {
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The positions whose counters pass a test.
    pub fn positions_where(&self, test: impl Fn(u32) -> bool) -> Vec<u32> {
        // Without a branch, because the outcomes follow no pattern.
        let (mut positions, mut count) = (vec![0; self.0.len()], 0);
        for (position, counter) in self.iter() {
            positions[count] = position;
            count += usize::from(test(counter));
        }
        positions.truncate(count);
        positions
    }
}

pub(super) struct Counters {
    pub backend: Backend,
    code: Code,
    scanner: Scanner,
    folded: Cyclic,
    taps: [Vec<Tap>; 2],
    overlaps: Option<Overlaps>,
}

/// Where a one of the key is.
struct Tap {
    byte: u16,
    bit: u16,
}

impl Counters {
    pub fn new(code: Code, backend: Backend) -> Self {
        Self {
            backend,
            code,
            scanner: Scanner::new(code, backend),
            folded: Cyclic::new(code.r),
            taps: Default::default(),
            overlaps: Overlaps::new(code, backend),
        }
    }

    pub fn set_key(&mut self, key: &[Vec<u32>; 2]) {
        self.scanner.set_key(key);
        self.overlaps.iter_mut().for_each(|overlaps| overlaps.set_key(key));
        for (taps, half) in self.taps.iter_mut().zip(key) {
            taps.clear();
            taps.extend(
                half.iter().map(|one| Tap { byte: (one / 8) as u16, bit: (one % 8) as u16 }),
            );
        }
    }

    /// The counter of one position.
    pub fn at(&self, syndrome: &Cyclic, position: u32) -> u32 {
        let block = u32::from(position >= self.code.r);
        count(syndrome, &self.taps[block as usize], [position - block * self.code.r])[0]
    }

    /// The counters of positions that are in increasing order.
    pub fn among(&mut self, syndrome: &Cyclic, positions: &[u32]) -> Marked {
        debug_assert!(positions.is_sorted());
        let r = self.code.r;
        let (low, high) = positions.split_at(positions.partition_point(|&position| position < r));
        let mut marked = Vec::with_capacity(positions.len());
        if let Some(overlaps) = self.overlaps.as_ref().filter(|it| it.pays_for(positions.len())) {
            overlaps.count(self.scanner.shifts(syndrome, r), [low, high], &mut marked);
            return Marked(marked);
        }
        for (positions, taps, first) in [(low, &self.taps[0], 0), (high, &self.taps[1], r)] {
            for batch in positions.chunks(BATCH) {
                let indices: [u32; BATCH] = std::array::from_fn(|lane| {
                    batch.get(lane).map_or(0, |position| position - first)
                });
                // Dispatched for the three-operand shifts that come with the vector instructions.
                let counters = dispatch!(self.backend, |_simd| count(syndrome, taps, indices));
                marked.extend(batch.iter().copied().zip(counters));
            }
        }
        Marked(marked)
    }

    /// Every position whose counter is at least `threshold`.
    pub fn at_least(&mut self, syndrome: &Cyclic, threshold: u32) -> Marked {
        let Code { r, d, .. } = self.code;
        if threshold > d.min(syndrome.weight()) {
            return Marked(Vec::new());
        }
        // As many folds as leave the threshold about four deviations above the mean counter.
        let safe_mean = ((f64::from(threshold) + 4.6).sqrt() - 4.6f64.sqrt()).powi(2);
        let folds =
            (safe_mean * f64::from(r) / (f64::from(d) * f64::from(syndrome.weight()))) as u32;
        if folds < *FOLDS.start() {
            return Marked(self.scanner.scan(syndrome, r, threshold));
        }
        self.at_least_by_folding(syndrome, threshold, folds.min(*FOLDS.end()))
    }

    /// For a sparse syndrome. A counter over the OR of its rotations by multiples of `span` bounds
    /// those of all the positions `span` apart, so one short pass rules out nearly all of them.
    fn at_least_by_folding(&mut self, syndrome: &Cyclic, threshold: u32, folds: u32) -> Marked {
        let r = self.code.r;
        let span = r.div_ceil(folds).next_multiple_of(256).min(r.next_multiple_of(8));
        dispatch!(self.backend, |simd| self.folded.fold(simd, syndrome, span));
        let mut suspects = Vec::new();
        for (position, _) in self.scanner.scan(&self.folded, span.min(r), threshold) {
            suspects
                .extend((position..if position < r { r } else { 2 * r }).step_by(span as usize));
        }
        suspects.sort_unstable();
        let mut marked = self.among(syndrome, &suspects);
        marked.0.retain(|&(_, counter)| counter >= threshold);
        marked
    }

    /// The `count` positions with the largest counters, the least of them last. Ties go to the lowest
    /// position. It is fastest if that least counter is `guess` or just above.
    pub fn top(&mut self, syndrome: &Cyclic, count: usize, guess: u32) -> Vec<(u32, u32)> {
        let mut floor = guess.min(self.code.d).min(syndrome.weight());
        loop {
            let Marked(mut marked) = self.at_least(syndrome, floor);
            if marked.len() >= count {
                marked
                    .select_nth_unstable_by_key(count - 1, |&(at, counter)| (Reverse(counter), at));
                marked.truncate(count);
                return marked;
            }
            floor = floor * 15 / 16;
        }
    }

    pub fn largest(&mut self, syndrome: &Cyclic) -> u32 {
        self.top(syndrome, 1, self.code.majority())[0].1
    }
}

/// The counters at some indices of one block, by looking up each check.
#[inline(always)]
fn count<const N: usize>(syndrome: &Cyclic, taps: &[Tap], indices: [u32; N]) -> [u32; N] {
    let window = |index: u32| {
        syndrome.bytes()[index as usize / 8..].first_chunk().expect("a padded syndrome")
    };
    let (mut windows, mut masks, mut sums): ([&[u8; WINDOW]; N], _, _) =
        ([window(0); N], [0; N], [0; N]);
    for lane in 0..N {
        (windows[lane], masks[lane]) = (window(indices[lane]), 1 << (indices[lane] % 8));
    }
    for tap in taps {
        for lane in 0..N {
            let four =
                windows[lane][usize::from(tap.byte)..].first_chunk().expect("inside the window");
            sums[lane] += u32::from_le_bytes(*four).wrapping_shr(tap.bit.into()) & masks[lane];
        }
    }
    for lane in 0..N {
        sums[lane] >>= indices[lane] % 8;
    }
    sums
}
