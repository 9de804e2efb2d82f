//! Inversion in GF(2^101), which lies in the ring of Level 1 because r - 1 = 2 * 61 * 101.
//!
//! Put position j in the class log2(j) mod 101. An element of the subfield has one coefficient for
//! each class, so the sums eta_c of the classes are a basis of it (Gauss periods). So are the powers
//! of eta_0, and on those an inverse is a binary extended GCD of 101 bits.

use velo_cpu::ct::{self, LowBit};
use velo_cpu::{Simd, Vector, dispatch, unrolled};

use crate::Ring;

pub const R: usize = crate::words::LEVEL_1;
pub const DEGREE: usize = 101;

/// The class of each nonzero position.
const CLASSES: [u8; R] = {
    let (mut classes, mut position, mut exponent) = ([0; R], 1, 0);
    while exponent < R - 1 {
        classes[position] = (exponent % DEGREE) as u8;
        (position, exponent) = (2 * position % R, exponent + 1);
    }
    classes
};

/// Position 2^c, which is in class c.
const REPRESENTATIVES: [u16; DEGREE] = {
    let (mut positions, mut class) = ([1; DEGREE], 1);
    while class < DEGREE {
        positions[class] = 2 * positions[class - 1] % R as u16;
        class += 1;
    }
    positions
};

const HALF_WORDS: usize = Ring::half_words(R);
/// Classes are looked up by two digits, of which this is the base.
const DIGIT: usize = 8;

/// For each bit of a class's number, the places of a half at which it is set. The padding has all.
static CLASS_BITS: [[u64; HALF_WORDS]; 7] = {
    let (mut planes, mut place) = ([[u64::MAX; HALF_WORDS]; 7], 0);
    while place < R / 2 {
        let mut bit = 0;
        while bit < planes.len() {
            planes[bit][place / 64] ^=
                ((!CLASSES[R / 2 + 1 + place] >> bit & 1) as u64) << (place % 64);
            bit += 1;
        }
        place += 1;
    }
    planes
};

/// eta_0^i as a set of classes, for i up to the degree.
const POWERS: [u128; DEGREE + 1] = {
    let (mut times_eta, mut position) = ([0_u128; DEGREE], 1);
    while position < R {
        let mut class = 0;
        while CLASSES[position] == 0 && class < DEGREE {
            let other = (REPRESENTATIVES[class] as usize + R - position) % R;
            if other != 0 {
                times_eta[CLASSES[other] as usize] ^= 1 << class;
            }
            class += 1;
        }
        position += 1;
    }
    // The subfield's one is the sum of all classes.
    let (mut powers, mut i) = ([(1 << DEGREE) - 1; DEGREE + 1], 1);
    while i <= DEGREE {
        powers[i] = sum_of_rows_vartime(&times_eta, powers[i - 1]);
        i += 1;
    }
    powers
};

/// eta_c as a polynomial in eta_0, by Gauss-Jordan elimination on the powers.
const POLYNOMIALS: [u128; DEGREE] = {
    let (mut powers, mut polynomials, mut i) = (POWERS, [0_u128; DEGREE], 0);
    while i < DEGREE {
        (polynomials[i], i) = (1 << i, i + 1);
    }
    let mut class = 0;
    while class < DEGREE {
        let mut row = class;
        while powers[row] >> class & 1 == 0 {
            row += 1;
        }
        powers.swap(row, class);
        polynomials.swap(row, class);
        row = 0;
        while row < DEGREE {
            if row != class && powers[row] >> class & 1 == 1 {
                powers[row] ^= powers[class];
                polynomials[row] ^= polynomials[class];
            }
            row += 1;
        }
        class += 1;
    }
    polynomials
};

/// The minimal polynomial of eta_0.
const MODULUS: u128 = 1 << DEGREE | sum_of_rows_vartime(&POLYNOMIALS, POWERS[DEGREE]);

const fn sum_of_rows_vartime(rows: &[u128], mut chosen: u128) -> u128 {
    let mut sum = 0;
    while chosen != 0 {
        sum ^= rows[chosen.trailing_zeros() as usize];
        chosen &= chosen - 1;
    }
    sum
}

/// A polynomial as its even bits and its odd ones, so that a shift by one bit takes one instruction.
#[derive(Clone, Copy)]
struct Split(u64, u64);

impl Split {
    /// The first `length` bits of `bits`, backwards.
    const fn reversed(bits: u128, length: usize) -> Self {
        let (mut words, mut i) = ([0; 2], 0);
        while i < length {
            words[i % 2] |= ((bits >> (length - 1 - i) & 1) as u64) << (i / 2);
            i += 1;
        }
        Self(words[0], words[1])
    }

    #[inline(always)]
    fn add_if(&mut self, mask: u64, term: Self) {
        *self = Self(self.0 ^ mask & term.0, self.1 ^ mask & term.1);
    }
}

/// For each class, a place of the half that is in it, and its polynomial, reversed.
const ROWS: [(u16, Split); DEGREE] = {
    let (mut rows, mut class) = ([(0, Split(0, 0)); DEGREE], 0);
    while class < DEGREE {
        let position = REPRESENTATIVES[class] as usize;
        let place = if position > R / 2 { position - R / 2 - 1 } else { R / 2 - position };
        rows[class] = (place as u16, Split::reversed(POLYNOMIALS[class], DEGREE));
        class += 1;
    }
    rows
};

/// Inverts the half of a nonzero element of the subfield, in place.
pub fn invert(ring: Ring, half: &mut [u64]) {
    let (mut polynomial, low_bit) = (Split(0, 0), LowBit::new());
    for &(place, row) in &ROWS {
        polynomial.add_if(low_bit.mask(half[usize::from(place / 64)] >> (place % 64)), row);
    }
    let (mut inverse, mut classes) = (invert_polynomial(polynomial), Split(0, 0));
    for &power in POWERS[..DEGREE].iter().rev() {
        classes.add_if(low_bit.mask(inverse.0), Split(power as u64, (power >> 64) as u64));
        inverse = Split(inverse.1, inverse.0 >> 1);
    }

    let mut coefficients = [0; DEGREE.next_multiple_of(DIGIT)];
    for (class, coefficient) in (0..).zip(&mut coefficients[..DEGREE]) {
        *coefficient = low_bit.mask(if class < 64 { classes.0 } else { classes.1 } >> (class % 64));
    }
    ct::still_secret(&mut coefficients);
    dispatch!(ring.backend(), |simd| spread(simd, half, &coefficients));
}

/// Gives each place of the half the coefficient, which is a mask, of its class.
#[inline(always)]
fn spread<S: Simd>(
    simd: S,
    half: &mut [u64],
    coefficients: &[u64; DEGREE.next_multiple_of(DIGIT)],
) {
    #[inline(always)]
    fn having<V: Vector>(bits: &[V], value: usize) -> V {
        let mut places = if value & 1 == 1 { bits[0] } else { !bits[0] };
        for (bit, &plane) in bits.iter().enumerate().skip(1) {
            places = places & if value >> bit & 1 == 1 { plane } else { !plane };
        }
        places
    }
    for start in (0..(R / 2).div_ceil(64 * S::LANES)).map(|step| step * S::LANES) {
        let mut bits = [simd.splat(0); 7];
        unrolled!(BIT in 0 1 2 3 4 5 6, bits[BIT] = simd.load(&CLASS_BITS[BIT][start..]));
        let (mut by_low_digit, mut sum) = ([simd.splat(0); DIGIT], simd.splat(0));
        unrolled!(LOW in 0 1 2 3 4 5 6 7, by_low_digit[LOW] = having(&bits[..3], LOW));
        unrolled!(HIGH in 0 1 2 3 4 5 6 7 8 9 10 11 12, {
            let mut chosen = simd.splat(0);
            for (&places, &coefficient) in by_low_digit.iter().zip(&coefficients[DIGIT * HIGH..]) {
                chosen = chosen | places & simd.splat(coefficient);
            }
            sum = sum | chosen & having(&bits[3..], HIGH);
        });
        sum.store(&mut half[start..]);
    }
}

/// The division steps of Bernstein and Yang, on reversed polynomials as in their section 6.
fn invert_polynomial(polynomial: Split) -> Split {
    let (mut f, mut g) = (const { Split::reversed(MODULUS, DEGREE + 1) }, polynomial);
    let (mut v, mut r, mut minus_delta) = (Split(0, 0), Split(1, 0), u64::MAX);
    let low_bit = LowBit::new();
    for _ in 0..2 * DEGREE - 1 {
        v = Split(v.1 << 1, v.0);
        let odd = low_bit.mask(g.0);
        let swap = odd & low_bit.mask(minus_delta >> 32);
        minus_delta = (minus_delta ^ swap).wrapping_add(!swap);
        g.add_if(odd, f);
        r.add_if(odd, v);
        f.add_if(swap, g);
        v.add_if(swap, r);
        g = Split(g.1, g.0 >> 1);
    }
    v
}
