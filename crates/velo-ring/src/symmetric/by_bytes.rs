//! The change of basis by shuffles of bytes.
//!
//! The recurrence for B_i adds the mirror image of each block's upper half to its lower half, for
//! blocks of every size. A mirror pairs each even byte with an odd one, so once the odd bytes are
//! reversed, the larger folds move only whole bytes. In the same way, once the odd vectors are
//! reversed, the largest move only whole vectors. The folds within a byte are one table look-up.

use velo_cpu::{Simd, Vector, enter, unrolled};

use crate::words::EACH_BYTE;

const ODD_BYTES: u64 = 0xff00_ff00_ff00_ff00;

/// A linear map of bytes.
#[derive(Clone, Copy)]
struct ByteMap {
    /// Its values at each low nibble, and at each high one.
    tables: [[u64; 2]; 2],
    /// The same for [`Simd::affine`].
    matrix: u64,
}

/// The steps from which the maps are made.
#[derive(Clone, Copy)]
enum Step {
    Reverse,
    /// A fold of blocks of twice this many bits.
    Fold(u32),
    /// An exchange of the bits that are this far apart.
    Exchange(u32),
}

use Step::{Exchange, Fold, Reverse};

impl ByteMap {
    const IDENTITY: Self = Self::of(&[]);
    const REVERSE: Self = Self::of(&[Reverse]);

    const fn of(steps: &[Step]) -> Self {
        let (mut tables, mut matrix, mut entry) = ([[0; 2]; 2], 0, 0);
        while entry < 32 {
            let input = (entry as u8 % 16) << (entry / 16 * 4);
            let (mut byte, mut i) = (input, 0);
            while i < steps.len() {
                byte = match steps[i] {
                    Reverse => byte.reverse_bits(),
                    Exchange(distance) => {
                        let lower = crate::words::LOWER_HALVES[distance.ilog2() as usize] as u8;
                        (byte & lower) << distance | byte >> distance & lower
                    }
                    Fold(1) => byte ^ byte >> 1 & 0x55,
                    Fold(2) => byte ^ byte.reverse_bits().rotate_left(4) & 0x33,
                    Fold(_) => byte ^ byte.reverse_bits() & 0x0f,
                };
                i += 1;
            }
            tables[entry / 16][entry / 8 % 2] |= (byte as u64) << (entry % 8 * 8);
            while input.is_power_of_two() && byte != 0 {
                matrix |= (input as u64) << (56 - 8 * byte.trailing_zeros());
                byte &= byte - 1;
            }
            entry += 1;
        }
        Self { tables, matrix }
    }

    const fn plus(self, other: Self) -> Self {
        let ([[a, b], [c, d]], [[e, f], [g, h]]) = (self.tables, other.tables);
        Self { tables: [[a ^ e, b ^ f], [c ^ g, d ^ h]], matrix: self.matrix ^ other.matrix }
    }

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, bytes: S::Vector) -> S::Vector {
        if const { S::HAS_GFNI } {
            return simd.affine(bytes, simd.splat(self.matrix));
        }
        let ([low, high], nibble) = (self.tables, simd.splat(0x0f * EACH_BYTE));
        (bytes & nibble).choose_bytes(in_each_pair(simd, low))
            ^ (bytes.shift_right(4) & nibble).choose_bytes(in_each_pair(simd, high))
    }

    /// This map for the even bytes, and another for the odd ones.
    #[inline(always)]
    fn apply_with<S: Simd>(self, odd: Self, simd: S, bytes: S::Vector) -> S::Vector {
        self.apply(simd, bytes) ^ self.plus(odd).apply(simd, bytes) & simd.splat(ODD_BYTES)
    }
}

#[inline(always)]
fn in_each_pair<S: Simd>(simd: S, [even, odd]: [u64; 2]) -> S::Vector {
    simd.load(&[even, odd, even, odd, even, odd, even, odd])
}

/// Exchanges the bytes whose numbers differ by the bits of `distance`.
#[inline(always)]
fn exchange_bytes<S: Simd>(simd: S, mut vector: S::Vector, distance: usize) -> S::Vector {
    if const { S::HAS_GFNI } {
        let places = simd.gather(
            #[inline(always)]
            |lane| 0x0706_0504_0302_0100 + 8 * lane as u64 * EACH_BYTE,
        );
        return simd.pick_bytes(vector, places ^ simd.splat(distance as u64 * EACH_BYTE));
    }
    if distance >= 16 {
        let pairs = simd.lane_numbers() ^ simd.splat(distance as u64 / 16 * 2);
        vector = vector.permute(pairs.permutation());
    }
    let places = in_each_pair(simd, [0x0706_0504_0302_0100, 0x0f0e_0d0c_0b0a_0908]);
    (places ^ simd.splat(distance as u64 % 16 * EACH_BYTE)).choose_bytes(vector)
}

/// Exchanges the bits that are 2^`LEVEL` apart.
#[inline(always)]
pub fn exchange_bits<S: Simd, const LEVEL: usize>(simd: S, vector: S::Vector) -> S::Vector {
    if LEVEL >= 3 {
        exchange_bytes(simd, vector, (1 << LEVEL) / 8)
    } else if const { S::HAS_GFNI } {
        const { ByteMap::of(&[Exchange(1 << (LEVEL % 3))]) }.apply(simd, vector)
    } else {
        let lower = simd.splat(crate::words::LOWER_HALVES[LEVEL % 3]);
        (vector & lower).shift_left(1 << LEVEL) | vector.shift_right(1 << LEVEL) & lower
    }
}

/// Reverses the bytes in each block of this many, which is a power of two.
#[inline(always)]
fn reverse_bytes<S: Simd>(simd: S, vector: S::Vector, block: usize) -> S::Vector {
    exchange_bytes(simd, vector, block - 1)
}

#[inline(always)]
pub fn reverse_bits<S: Simd>(simd: S, vector: S::Vector) -> S::Vector {
    ByteMap::REVERSE.apply(simd, reverse_bytes(simd, vector, 8 * S::LANES))
}

#[inline(always)]
fn reverse_odd_bytes<S: Simd>(simd: S, vector: S::Vector) -> S::Vector {
    let change = const { ByteMap::IDENTITY.plus(ByteMap::REVERSE) };
    vector ^ change.apply(simd, vector) & simd.splat(ODD_BYTES)
}

/// The fold of blocks of twice `half` bytes, if a vector holds one.
#[inline(always)]
fn fold_bytes<S: Simd>(simd: S, vector: S::Vector, half: usize) -> S::Vector {
    if half >= 8 * S::LANES {
        return vector;
    }
    let lower = simd.gather(
        #[inline(always)]
        |lane| match half {
            ..8 => crate::words::LOWER_HALVES[3 + half.ilog2() as usize],
            _ if (8 * lane) & half == 0 => u64::MAX,
            _ => 0,
        },
    );
    vector ^ reverse_bytes(simd, vector, 2 * half) & lower
}

/// Vectors are folded four at a time, so a string is padded with zeros to whole fours.
type Four<V> = [V; 4];

/// The fold of blocks of twice `half` fours.
#[inline(always)]
fn fold_fours<V: Vector>(fours: &mut [Four<V>], half: usize) {
    let mut upper = half;
    while upper < fours.len() {
        let (mirror, lower) = (fours[upper], &mut fours[upper ^ (2 * half - 1)]);
        unrolled!(I in 0 1 2 3, lower[I] = lower[I] ^ mirror[3 - I]);
        upper = (upper + 1) | half;
    }
}

/// The four with this number, after a change to each of its vectors that is among the first `count`.
/// The change is told whether the vector is an odd one.
#[inline(always)]
fn changed<V: Vector>(
    mut four: Four<V>,
    number: usize,
    count: usize,
    change: impl Fn(V, bool) -> V,
) -> Four<V> {
    unrolled!(I in 0 1 2 3, if 4 * number + I < count {
        four[I] = change(four[I], I % 2 == 1);
    });
    four
}

#[inline(always)]
fn reverse_if_odd<S: Simd>(simd: S, vector: S::Vector, is_odd: bool) -> S::Vector {
    if is_odd { reverse_bytes(simd, vector, 8 * S::LANES) } else { vector }
}

/// Rewrites a sum of B_i, which is `length` words and then zeros, as a polynomial in Y.
#[inline(never)]
pub fn to_polynomial_basis<S: Simd>(simd: S, polynomial: &mut [u64], sum: &[u64], length: usize) {
    enter!(simd, {
        let count = length.div_ceil(S::LANES);
        let fours = &mut simd.vectors(polynomial).as_chunks_mut().0[..count.div_ceil(4)];
        for (number, four) in fours.iter_mut().enumerate() {
            let (words, mut loaded) = (&sum[number * 4 * S::LANES..][..4 * S::LANES], *four);
            unrolled!(I in 0 1 2 3, loaded[I] = simd.load(&words[I * S::LANES..]));
            *four = changed(
                loaded,
                number,
                count,
                #[inline(always)]
                |vector, is_odd| reverse_if_odd(simd, reverse_odd_bytes(simd, vector), is_odd),
            );
        }
        for level in (0..fours.len().next_power_of_two().ilog2()).rev() {
            fold_fours(fours, 1 << level);
        }
        for (number, four) in fours.iter_mut().enumerate() {
            let [a, b, c, d] = *four;
            *four = changed(
                [a ^ d ^ (b ^ c), b ^ c, c ^ d, d],
                number,
                count,
                #[inline(always)]
                |vector, is_odd| {
                    let mut vector = reverse_if_odd(simd, vector, is_odd);
                    unrolled!(HALF in 32 16 8 4 2 1, vector = fold_bytes(simd, vector, HALF));
                    let even = const { ByteMap::of(&[Fold(4), Fold(2), Fold(1)]) };
                    let odd = const { ByteMap::of(&[Reverse, Fold(4), Fold(2), Fold(1)]) };
                    even.apply_with(odd, simd, vector)
                },
            );
        }
    });
}

/// Undoes [`to_polynomial_basis`], in place.
#[inline(never)]
pub fn from_polynomial_basis<S: Simd>(simd: S, words: &mut [u64], length: usize) {
    enter!(simd, {
        let count = length.div_ceil(S::LANES);
        let fours = &mut simd.vectors(words).as_chunks_mut().0[..count.div_ceil(4)];
        for (number, four) in fours.iter_mut().enumerate() {
            let [a, b, c, d] = changed(
                *four,
                number,
                count,
                #[inline(always)]
                |vector, is_odd| {
                    let even = const { ByteMap::of(&[Fold(1), Fold(2), Fold(4)]) };
                    let odd = const { ByteMap::of(&[Fold(1), Fold(2), Fold(4), Reverse]) };
                    let mut vector = even.apply_with(odd, simd, vector);
                    unrolled!(HALF in 1 2 4 8 16 32, vector = fold_bytes(simd, vector, HALF));
                    reverse_if_odd(simd, vector, is_odd)
                },
            );
            *four = [a ^ b ^ d, b ^ (c ^ d), c ^ d, d];
        }
        for level in 0..fours.len().next_power_of_two().ilog2() {
            fold_fours(fours, 1 << level);
        }
        for (number, four) in fours.iter_mut().enumerate() {
            *four = changed(
                *four,
                number,
                count,
                #[inline(always)]
                |vector, is_odd| reverse_odd_bytes(simd, reverse_if_odd(simd, vector, is_odd)),
            );
        }
    });
}
