//! Itoh-Tsujii inversion, carried out on the norm.
//!
//! Drucker, Gueron and Kostic ("Fast polynomial inversion for post quantum QC-MDPC cryptography")
//! raise a to the power 2^(r-1) - 2. We depart from that in using subfields:
//!
//! 1. 1/a = conj(a) / N, where the norm N = a conj(a) is symmetric. Every product but the last is then
//!    the cheap one of the symmetric subring, of degree n = (r - 1) / 2.
//! 2. For a divisor m of n, let b be the product of N's other conjugates under the 2^m-th power.
//!    Then 1/N = b / (N b), and N b lies in GF(2^m). At Level 1, m is 101. Otherwise it is 1, and
//!    N b = 1.

use velo_cpu::{Block, Scratch};

use crate::Ring;
use crate::ring::element_blocks;
use crate::symmetric::{HalfSquaring, subfield};

const MAX_DOUBLINGS: usize = Ring::MAX_R.ilog2() as usize;

/// The plan for one prime r.
#[derive(Clone, Debug)]
pub struct Inversion {
    /// The number of conjugates in b is the product of these chains' counts (the factor method).
    chains: [Chain; 2],
}

/// The binary addition chain for the product of `count` conjugates, each `step` after the last.
#[derive(Clone, Debug)]
struct Chain {
    count: usize,
    step: HalfSquaring,
    /// Indexed by the bit of the count that each doubling makes room for.
    doublings: [HalfSquaring; MAX_DOUBLINGS],
}

impl Inversion {
    /// Plans the inversion.
    pub const fn new(r: usize) -> Self {
        let m = if r == subfield::R { subfield::DEGREE } else { 1 };
        let count = if r > 3 { r / 2 / m - 1 } else { 1 };
        let (mut best, mut factor) = (1, 3);
        while factor * factor <= count {
            if count % factor == 0
                && Chain::products(factor) + Chain::products(count / factor)
                    < Chain::products(best) + Chain::products(count / best)
            {
                best = factor;
            }
            factor += 2;
        }
        Self { chains: [Chain::new(r, best, m), Chain::new(r, count / best, m * best)] }
    }
}

impl Chain {
    const fn new(r: usize, count: usize, k: usize) -> Self {
        let step = HalfSquaring::new(r, k);
        let (mut doublings, mut bit) = ([step; MAX_DOUBLINGS], 0);
        while bit < count.ilog2() as usize {
            doublings[bit] = HalfSquaring::new(r, k * (count >> (bit + 1)));
            bit += 1;
        }
        Self { count, step, doublings }
    }

    const fn products(count: usize) -> u32 {
        count.ilog2() + count.count_ones() - 1
    }

    /// Before each turn, `power` is the product of as many conjugates as the count's bits so far say.
    fn apply(&self, ring: Ring, power: &mut [u64], mut scratch: Scratch<'_>) {
        let (base, previous) = (scratch.take(power.len()), scratch.take(power.len()));
        base.copy_from_slice(power);
        for bit in (0..self.count.ilog2() as usize).rev() {
            previous.copy_from_slice(power);
            ring.k_square_half(power, &self.doublings[bit], scratch.lend());
            ring.mul_halves(power, previous, scratch.lend());
            if self.count >> bit & 1 == 1 {
                ring.k_square_half(power, &self.step, scratch.lend());
                ring.mul_halves(power, base, scratch.lend());
            }
        }
    }
}

impl Ring {
    /// `inverse = 1 / unit`. If `unit` is not one, the result is some other element.
    pub fn invert(
        self,
        inverse: &mut [u64],
        unit: &[u64],
        plan: &Inversion,
        mut scratch: Scratch<'_>,
    ) {
        // Halves have even weight, so all of this is modulo 1 + x + ... + x^(r-1).
        let reciprocal = scratch.take(Self::half_words(self.r()));
        self.invert_norm(reciprocal, unit, plan, scratch.lend());
        let [conjugate, factor] = [(); 2].map(|()| scratch.take(self.words()));
        self.conjugate(conjugate, unit, scratch.lend());
        self.unfold(factor, reciprocal, scratch.lend());
        self.mul(inverse, conjugate, factor, scratch);
        // Adding that polynomial gives the odd weight of a unit.
        inverse.iter_mut().for_each(|word| *word = !*word);
        self.clear_padding(inverse);
    }

    /// Sets `b` to the half of 1/N.
    fn invert_norm(self, b: &mut [u64], unit: &[u64], plan: &Inversion, mut scratch: Scratch<'_>) {
        let norm = scratch.take(b.len());
        self.scaled_norm(norm, unit, scratch.lend());
        b.copy_from_slice(norm);
        for chain in &plan.chains {
            chain.apply(self, b, scratch.lend());
        }
        self.k_square_half(b, &plan.chains[0].step, scratch.lend());
        if self.r() == subfield::R {
            self.mul_halves(norm, b, scratch.lend());
            subfield::invert(self, norm);
            self.mul_halves(b, norm, scratch.lend());
        }
        for _ in 0..2 {
            self.times_y(b, scratch.lend());
        }
    }

    /// The scratch of [`Ring::invert`].
    pub const fn invert_blocks(r: usize) -> usize {
        let half = Block::count(Self::half_words(r));
        let halves = 3 * half + Self::half_blocks(r);
        let full = 2 * element_blocks(r) + Self::mul_blocks(r, 1);
        half + if full > halves { full } else { halves }
    }
}
