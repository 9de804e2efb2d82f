//! Classes of keys and errors: how to draw from them, and how rare they are.

mod errors;
mod keys;
mod structure;

pub use errors::ErrorClass;
pub(crate) use errors::Placement;
pub use keys::KeyClass;
pub(crate) use keys::Pattern;
pub(crate) use structure::{
    multiplicity, nearest_in_n, nearest_near_codeword, overlap, spectrum, tightest_window,
};

use std::f64::consts::LN_2;

use crate::random::Stream;

/// Draws distinct values, and remembers them until told to forget.
pub(crate) struct Urn {
    /// A value is taken if its mark equals `round`, so that forgetting needs no pass over memory.
    marks: Vec<u8>,
    round: u8,
}

impl Urn {
    pub fn new(capacity: u32) -> Self {
        Self { marks: vec![0; capacity as usize], round: 1 }
    }

    fn forget(&mut self) {
        if self.round == u8::MAX {
            self.marks.fill(0);
            self.round = 0;
        }
        self.round += 1;
    }

    fn exclude(&mut self, values: &[u32]) {
        for &value in values {
            self.marks[value as usize] = self.round;
        }
    }

    /// Appends `count` values of `candidate` that are not yet taken.
    #[inline(always)]
    fn draw(&mut self, out: &mut Vec<u32>, count: u32, mut candidate: impl FnMut() -> u32) {
        let (marks, round) = (&mut self.marks[..], self.round);
        let (mut filled, end) = (out.len(), out.len() + count as usize);
        // Drawing all that is missing before looking for repeats lets the look-ups overlap.
        while filled < end {
            out.resize(end, 0);
            for slot in &mut out[filled..] {
                *slot = candidate();
            }
            let mut index = filled;
            while let Some(&value) = out.get(index) {
                if std::mem::replace(&mut marks[value as usize], round) == round {
                    out.swap_remove(index);
                } else {
                    index += 1;
                }
            }
            filled = out.len();
        }
    }

    /// Appends a uniform subset of 0..size.
    pub fn uniform(&mut self, out: &mut Vec<u32>, count: u32, size: u32, stream: &mut Stream) {
        self.forget();
        // A local copy of the generator can stay in registers.
        let mut local = stream.clone();
        self.draw(out, count, || local.below(size));
        *stream = local;
    }

    /// Appends a subset of 0..size that has exactly `shared` members in `pattern`.
    fn overlapping(
        &mut self,
        out: &mut Vec<u32>,
        count: u32,
        size: u32,
        (pattern, shared): (&[u32], u32),
        stream: &mut Stream,
    ) {
        self.forget();
        self.draw(out, shared, || pattern[stream.below(pattern.len() as u32) as usize]);
        self.exclude(pattern);
        self.draw(out, count - shared, || stream.below(size));
    }

    /// Appends a subset of 0..r with all but `outside` members in a cyclic window that starts at one of them.
    fn gathering(
        &mut self,
        out: &mut Vec<u32>,
        count: u32,
        r: u32,
        (window, outside): (u32, u32),
        stream: &mut Stream,
    ) {
        let start = stream.below(r);
        self.forget();
        self.draw(out, 1, || start);
        self.draw(out, count - outside - 1, || (start + stream.below(window)) % r);
        self.draw(out, outside, || (start + window + stream.below(r - window)) % r);
    }
}

fn gathering_is_possible(count: u32, r: u32, window: u32, outside: u32) -> bool {
    outside < count && window <= r && count - outside <= window && outside <= r - window
}

/// log2 of the number of blocks that [`Urn::gathering`] can draw, counted once for each window.
fn log2_gathering_blocks(count: u32, r: u32, window: u32, outside: u32) -> f64 {
    f64::from(r).log2()
        + log2_choose(window - 1, count - outside - 1)
        + log2_choose(r - window, outside)
}

/// log2 C(n, k), which is minus infinity for k > n.
pub(crate) fn log2_choose(n: u32, k: u32) -> f64 {
    statrs::function::factorial::ln_binomial(n.into(), k.into()) / LN_2
}
