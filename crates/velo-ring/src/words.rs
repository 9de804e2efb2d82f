//! Long strings of bits held in words. All offsets are public.

use velo_cpu::{Block, Simd, Vector, unrolled};

/// A one in each byte.
pub const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The block size of Level 1, for which some kernels are specialised.
pub const LEVEL_1: usize = 12323;

/// Entry `level` has the lower half of each block of 2^(level + 1) bits set.
pub const LOWER_HALVES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Evaluates `$kernel` with `$length` as a constant if it has one of these values, which are Level 1's.
/// On wide vectors its loops are so short that setting them up would cost as much as running them.
macro_rules! with_known {
    ($S:ident, $length:ident in $($value:expr),+ => $kernel:expr) => {
        match $length {
            $(_ if const { $S::LANES == velo_cpu::MAX_LANES } && $length == $value => {
                let $length: usize = $value;
                $kernel
            })+
            _ => $kernel,
        }
    };
}
pub(crate) use with_known;

/// `sum ^= term`, over the shorter of the two.
#[inline(always)]
pub fn add(sum: &mut [u64], term: &[u64]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum ^= term;
    }
}

/// Calls `step` with the start of each vector of a string of `words`. In all but the last call, the
/// compiler sees that nothing is padded or clipped.
#[inline(always)]
pub fn each_vector<S: Simd>(words: usize, mut step: impl FnMut(usize)) {
    let mut at = 0;
    while at + S::LANES <= words {
        step(at);
        at += S::LANES;
    }
    if at < words {
        step(at);
    }
}

/// The whole blocks of `length` words. A loop over them by number needs no bounds check.
#[inline(always)]
pub fn blocks(words: &[u64], length: usize) -> &[[u64; Block::WORDS]] {
    &words.as_chunks().0[..length / Block::WORDS]
}

/// The same, to be changed.
#[inline(always)]
pub fn blocks_mut(words: &mut [u64], length: usize) -> &mut [[u64; Block::WORDS]] {
    &mut words.as_chunks_mut().0[..length / Block::WORDS]
}

/// Calls `step` with the number of each block of `length` words, and each multiple of `width` in it.
#[inline(always)]
pub fn each_in_blocks(length: usize, width: usize, mut step: impl FnMut(usize, usize)) {
    for block in 0..length / Block::WORDS {
        for i in 0..Block::WORDS / width {
            step(block, i * width);
        }
    }
}

/// A string of bits from some offset on, read a vector at a time.
#[derive(Clone, Copy)]
pub struct Window<'a, S: Simd> {
    simd: S,
    words: &'a [u64],
    shift: u32,
    control: [S::Vector; 2],
}

impl<'a, S: Simd> Window<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, words: &'a [u64], offset: usize) -> Self {
        let (words, shift) = (&words[offset / 64..], offset as u32 % 64);
        let count = simd.splat(shift.into());
        let control = if const { S::LANES < 4 } { [count; 2] } else { count.funnel_control() };
        Self { simd, words, shift, control }
    }

    /// The same for reading only this many words. Windows of one length share their bounds checks.
    #[inline(always)]
    pub fn first(self, words: usize) -> Self {
        Self { words: &self.words[..words + 1], ..self }
    }

    /// The vector that starts this many words in. The string must go on for a word after it.
    #[inline(always)]
    pub fn at(&self, start: usize) -> S::Vector {
        let words = &self.words[start..start + S::LANES + 1];
        self.shifted(self.simd.load(words), self.simd.load(&words[1..]))
    }

    /// [`Window::at`], reading zeros past the end of the string.
    #[inline(always)]
    fn padded_at(&self, start: usize) -> S::Vector {
        self.shifted(
            self.simd.load_padded(self.words, start),
            self.simd.load_padded(self.words, start + 1),
        )
    }

    #[inline(always)]
    fn shifted(&self, low: S::Vector, high: S::Vector) -> S::Vector {
        match S::LANES {
            // A secret count costs the narrow back ends more than a public one.
            ..4 => low.shift_right(self.shift) | high.shift_left(1).shift_left(63 - self.shift),
            _ => low.funnel_right(high, self.control),
        }
    }
}

/// Sets `sum`, which is whole blocks, to the sum of two windows.
#[inline(always)]
pub fn add_windows<S: Simd>(simd: S, sum: &mut [u64], [a, b]: [Window<'_, S>; 2]) {
    for (i, vector) in simd.vectors(sum).iter_mut().enumerate() {
        *vector = a.at(i * S::LANES) ^ b.at(i * S::LANES);
    }
}

/// Replaces each vector of `result` by what `combine` makes of it and of `source >> offset`.
#[inline(always)]
fn combine_shifted<S: Simd>(
    simd: S,
    result: &mut [u64],
    source: &[u64],
    offset: usize,
    combine: impl Fn(S::Vector, S::Vector) -> S::Vector,
) {
    let source = source.get(offset / 64..).unwrap_or_default();
    let (source, mut at) = (Window::new(simd, source, offset % 64), 0);
    while at + S::LANES <= result.len() && at + S::LANES < source.words.len() {
        combine(simd.load(&result[at..]), source.at(at)).store(&mut result[at..]);
        at += S::LANES;
    }
    while at < result.len().min(source.words.len()) {
        combine(simd.load_padded(result, at), source.padded_at(at)).store_clipped(result, at);
        at += S::LANES;
    }
}

/// `result = source >> offset`, over the length of `result`.
#[inline(always)]
pub fn copy_shifted_down<S: Simd>(simd: S, result: &mut [u64], source: &[u64], offset: usize) {
    if let Some(beyond @ [_, ..]) = result.get_mut(source.len().saturating_sub(offset / 64)..) {
        beyond.fill(0);
    }
    combine_shifted(
        simd,
        result,
        source,
        offset,
        #[inline(always)]
        |_, shifted| shifted,
    );
}

/// `result |= term << offset`, over the length of `result`.
#[inline(always)]
pub fn or_shifted_up<S: Simd>(simd: S, result: &mut [u64], term: &[u64], offset: usize) {
    let Some([first, rest @ ..]) = result.get_mut(offset / 64..) else { return };
    *first |= term[0] << (offset % 64);
    combine_shifted(
        simd,
        rest,
        term,
        64 - offset % 64,
        #[inline(always)]
        |old, shifted| old | shifted,
    );
}

/// Fills `result` with copies of an element of `r` bits, end to end.
#[inline(always)]
pub fn repeat<S: Simd>(simd: S, result: &mut [u64], element: &[u64], r: usize) {
    copy_shifted_down(simd, result, element, 0);
    let mut offset = r;
    while offset < 64 * result.len() {
        or_shifted_up(simd, result, element, offset);
        offset += r;
    }
}

/// The number of bits that are set, by sums of ever wider fields. Intel does not promise that
/// `popcnt` takes constant time.
#[inline(always)]
pub fn weight<S: Simd>(simd: S, words: &[u64]) -> u64 {
    #[inline(always)]
    fn widen<S: Simd>(simd: S, mut fields: S::Vector, from_level: usize) -> S::Vector {
        unrolled!(STEP in 0 1 2, {
            let lower = simd.splat(LOWER_HALVES[from_level + STEP]);
            fields = (fields & lower).plus(fields.shift_right(1 << (from_level + STEP)) & lower);
        });
        fields
    }
    let mut total = simd.splat(0);
    // A byte holds the ones of that byte in up to 31 vectors.
    for run in words.chunks(31 * S::LANES) {
        let (mut bytes, mut start) = (simd.splat(0), 0);
        while start < run.len() {
            bytes = bytes.plus(widen(simd, simd.load_padded(run, start).hidden(), 0));
            start += S::LANES;
        }
        total = total.plus(widen(simd, bytes, 3));
    }
    total.to_words().iter().sum()
}
