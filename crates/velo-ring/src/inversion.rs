//! Itoh-Tsujii inversion, carried out on the norm.
//!
//! Drucker, Gueron and Kostic ("Fast polynomial inversion for post quantum QC-MDPC cryptography")
//! raise a to the power 2^(r-1) - 2. We depart from that in one way: 1/a = conj(a) / N, where the
//! norm N = a conj(a) is symmetric. With r = 2n + 1, 1/N = N^(2^n - 2), and every product of that
//! chain is the cheap one of the symmetric subring.

use velo_cpu::Scratch;

use crate::ring::element_blocks;
use crate::{KSquaring, Ring};

const MAX_DOUBLINGS: usize = Ring::MAX_R.ilog2() as usize;

/// The addition chain for one prime r: the binary expansion of n - 1, and its k-squarings.
#[derive(Clone, Debug)]
pub struct Inversion {
    exponent: usize,
    /// Indexed by the bit of the exponent that each doubling makes room for.
    doublings: [KSquaring; MAX_DOUBLINGS],
}

impl Inversion {
    /// Plans the inversion.
    pub const fn new(r: usize) -> Self {
        let exponent = if r > 3 { r / 2 - 1 } else { 1 };
        let mut doublings = [KSquaring::new(r, 0); MAX_DOUBLINGS];
        let mut bit = 0;
        while bit < exponent.ilog2() as usize {
            doublings[bit] = KSquaring::of_symmetric(r, exponent >> (bit + 1));
            bit += 1;
        }
        Self { exponent, doublings }
    }
}

impl Ring {
    /// `inverse = 1 / unit`. If `unit` is not one, the result is some other element.
    pub fn invert(
        self,
        inverse: &mut [u64],
        unit: &[u64],
        chain: &Inversion,
        mut scratch: Scratch<'_>,
    ) {
        let (conjugate, norm) = (scratch.take(self.words()), scratch.take(self.words()));
        self.conjugate(conjugate, unit, scratch.lend());
        self.mul(norm, unit, conjugate, scratch.lend());

        // A unit has odd weight. Adding 1 + x + ... + x^(r-1) makes it even, as the symmetric
        // product needs, and changes nothing modulo that factor of x^r - 1.
        self.complement(norm);
        self.invert_symmetric(norm, inverse, chain, scratch.lend());
        self.complement(norm);
        self.mul(inverse, conjugate, norm, scratch);
    }

    /// The scratch of [`Ring::invert`].
    pub const fn invert_blocks(r: usize) -> usize {
        let (full, half) =
            (Self::mul_blocks(r), Self::mul_symmetric_blocks(r) + Self::k_square_blocks(r));
        3 * element_blocks(r) + if full > half { full } else { half }
    }

    /// Before each step, `power` is base^(2^k - 1), where k is the exponent's bits so far.
    fn invert_symmetric(
        self,
        power: &mut [u64],
        base: &mut [u64],
        chain: &Inversion,
        mut scratch: Scratch<'_>,
    ) {
        base.copy_from_slice(power);
        let previous = scratch.take(self.words());
        for bit in (0..chain.exponent.ilog2() as usize).rev() {
            previous.copy_from_slice(power);
            self.k_square(power, &chain.doublings[bit], scratch.lend());
            self.mul_symmetric(power, previous, scratch.lend());
            if chain.exponent >> bit & 1 == 1 {
                self.square(power, scratch.lend());
                self.mul_symmetric(power, base, scratch.lend());
            }
        }
        self.square(power, scratch);
    }

    fn complement(self, element: &mut [u64]) {
        element.iter_mut().for_each(|word| *word = !*word);
        self.clear_padding(element);
    }
}
