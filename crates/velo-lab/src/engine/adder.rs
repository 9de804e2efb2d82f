//! A bit-sliced counter: each bit of a vector counts for one position.
//!
//! Without three-input logic, bits travel in pairs (x, x XOR y). In that form two full adders take eight
//! operations instead of ten: Demenkov, Kojevnikov, Kulikov and Yaroslavtsev's "modified double full adder".

use velo_cpu::{MAX_LANES, Simd, Vector};

/// Two bits of the same weight.
#[derive(Clone, Copy)]
struct Pair<V> {
    first: V,
    differ: V,
}

/// A count modulo 2^PLANES, and whether it has ever wrapped.
#[derive(Clone, Copy)]
pub(super) struct Adder<V, const PLANES: usize> {
    pub planes: [V; PLANES],
    pub wrapped: V,
}

impl<V: Vector, const PLANES: usize> Adder<V, PLANES> {
    /// A counter that wraps when `threshold` ones have been added. That is at most 2^PLANES.
    #[inline(always)]
    pub fn wrapping_at<S: Simd<Vector = V>>(simd: S, threshold: u32) -> Self {
        let start = (1u64 << PLANES) - u64::from(threshold);
        let mut adder = Self {
            planes: [simd.splat(0); PLANES],
            wrapped: simd.splat((start >> PLANES).wrapping_neg()),
        };
        for (place, plane) in adder.planes.iter_mut().enumerate() {
            *plane = simd.splat((start >> place & 1).wrapping_neg());
        }
        adder
    }

    /// Adds the vectors at the given offsets of `row`. Their number must be a multiple of 8.
    #[inline(always)]
    pub fn add<S: Simd<Vector = V>, O: Copy + Into<u32>>(
        &mut self,
        simd: S,
        row: &[u8],
        offsets: &[O],
    ) {
        let (sixteens, rest) = offsets.as_chunks::<8>().0.as_chunks::<2>();
        if const { S::LANES == MAX_LANES } {
            for [low, high] in sixteens {
                let (low, high) =
                    (self.full_add_eight(simd, row, low), self.full_add_eight(simd, row, high));
                let carry = self.full_add(3, low, high);
                self.carry_from(4, carry);
            }
            if let [last] = rest {
                let carry = self.full_add_eight(simd, row, last);
                self.carry_from(3, carry);
            }
            return;
        }
        for [low, high] in sixteens {
            let (low, high) = (self.add_eight(simd, row, low), self.add_eight(simd, row, high));
            let eights = self.add_pairs(2, low, high);
            self.ripple(3, eights);
        }
        if let [last] = rest {
            let fours = self.add_eight(simd, row, last);
            self.ripple(2, fours);
        }
    }

    /// Returns the carry of weight 8, by full adders, which take two operations each on AVX-512.
    #[inline(always)]
    fn full_add_eight<S: Simd<Vector = V>, O: Copy + Into<u32>>(
        &mut self,
        simd: S,
        row: &[u8],
        at: &[O; 8],
    ) -> V {
        let mut twos = [self.wrapped; 4];
        for (i, two) in twos.iter_mut().enumerate() {
            *two = self.full_add(0, load(simd, row, at[2 * i]), load(simd, row, at[2 * i + 1]));
        }
        let fours = (self.full_add(1, twos[0], twos[1]), self.full_add(1, twos[2], twos[3]));
        self.full_add(2, fours.0, fours.1)
    }

    #[inline(always)]
    fn full_add(&mut self, place: usize, a: V, b: V) -> V {
        let carry;
        (self.planes[place], carry) = self.planes[place].full_add(a, b);
        carry
    }

    /// Returns the carries of weight 4.
    #[inline(always)]
    fn add_eight<S: Simd<Vector = V>, O: Copy + Into<u32>>(
        &mut self,
        simd: S,
        row: &[u8],
        at: &[O; 8],
    ) -> Pair<V> {
        let low = self.add_pairs(0, pair(simd, row, at[0], at[1]), pair(simd, row, at[2], at[3]));
        let high = self.add_pairs(0, pair(simd, row, at[4], at[5]), pair(simd, row, at[6], at[7]));
        self.add_pairs(1, low, high)
    }

    /// Adds four bits to a plane, and returns the two carries.
    #[inline(always)]
    fn add_pairs(&mut self, place: usize, a: Pair<V>, b: Pair<V>) -> Pair<V> {
        let plane = self.planes[place];
        let halfway = plane ^ a.differ;
        // Each of these is one carry XOR `halfway`.
        let first = a.differ | (a.first ^ plane);
        let second = !b.differ & (b.first ^ halfway);
        self.planes[place] = halfway ^ b.differ;
        Pair { first: first ^ halfway, differ: first ^ second }
    }

    /// Adds two bits to a plane, and carries all the way up.
    #[inline(always)]
    fn ripple(&mut self, place: usize, pair: Pair<V>) {
        let carry = pair.first ^ (pair.differ & (pair.first ^ self.planes[place]));
        self.planes[place] = self.planes[place] ^ pair.differ;
        self.carry_from(place + 1, carry);
    }

    #[inline(always)]
    fn carry_from(&mut self, place: usize, mut carry: V) {
        for plane in &mut self.planes[place..] {
            (*plane, carry) = (*plane ^ carry, *plane & carry);
        }
        self.wrapped = self.wrapped | carry;
    }
}

#[inline(always)]
fn load<S: Simd, O: Into<u32>>(simd: S, row: &[u8], offset: O) -> S::Vector {
    let offset = offset.into() as usize;
    simd.load_bytes(&row[offset..offset + 8 * S::LANES])
}

#[inline(always)]
fn pair<S: Simd, O: Into<u32>>(simd: S, row: &[u8], x: O, y: O) -> Pair<S::Vector> {
    let first = load(simd, row, x);
    Pair { first, differ: first ^ load(simd, row, y) }
}
