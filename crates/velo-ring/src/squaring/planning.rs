//! Plans for k-squarings. They depend only on r and k, and making one takes divisions.

use super::tiles::{RUN_BITS, Tiling};

/// A plan for raising to the power 2^k. The KEM's are constants.
#[derive(Clone, Copy, Debug)]
pub struct KSquaring {
    pub(crate) tiling: Option<Tiling>,
    /// Plain squarings after the tiling, which move g away from values that tile badly.
    pub(crate) squarings: usize,
}

/// By the three-distance theorem, suitable counts leave gaps of just two lengths between
/// neighbouring starts: `first_gap` after the first `first_count` of them, `second_gap` after the rest.
#[derive(Clone, Copy)]
struct Gaps {
    count: usize,
    first_count: usize,
    first_gap: usize,
    second_gap: usize,
}

const fn mul_mod(a: usize, b: usize, r: usize) -> usize {
    (a as u64 * b as u64 % r as u64) as usize
}

const fn pow_mod(base: usize, exponent: usize, r: usize) -> usize {
    if exponent == 0 {
        return 1;
    }
    let root = pow_mod(mul_mod(base, base, r), exponent / 2, r);
    if exponent % 2 == 1 { mul_mod(root, base, r) } else { root }
}

impl KSquaring {
    /// Plans the 2^k-th power of any element.
    pub const fn new(r: usize, k: usize) -> Self {
        Self::plan(r, k, false)
    }

    /// For a symmetric element, only half of the output is covered, and its conjugate supplies the rest.
    pub(crate) const fn plan(r: usize, k: usize, symmetric: bool) -> Self {
        // All costs are rough numbers of cycles.
        let squaring_cost = 50 + r / if symmetric { 100 } else { 50 };
        let mut best = Self { tiling: None, squarings: k };
        let mut least_cost = if r < 64 { 0 } else { k.saturating_mul(squaring_cost) };
        let mut squarings = 0;
        while squarings < k && (squarings + 1) * squaring_cost < least_cost {
            let tiling = Tiling::cheapest(r, k - squarings, symmetric);
            let cost = tiling.cost() + (squarings + 1) * squaring_cost;
            if cost < least_cost {
                (best, least_cost) = (Self { tiling: Some(tiling), squarings }, cost);
            }
            squarings += 1;
        }
        best
    }
}

impl Gaps {
    /// The subtractive Euclidean algorithm, past the stages at which the long gap needs as many tiles.
    const fn split(&mut self) {
        const fn steps(long: usize, short: usize) -> usize {
            let steps = (long - 1) % RUN_BITS / short;
            if steps == 0 { 1 } else { steps }
        }
        if self.first_gap > self.second_gap {
            let steps = steps(self.first_gap, self.second_gap);
            self.first_gap -= steps * self.second_gap;
            self.count += steps * self.first_count;
        } else {
            let steps = steps(self.second_gap, self.first_gap);
            let added = steps * (self.count - self.first_count);
            self.second_gap -= steps * self.first_gap;
            self.first_count += added;
            self.count += added;
        }
    }

    const fn longest(&self) -> usize {
        if self.first_gap > self.second_gap { self.first_gap } else { self.second_gap }
    }
}

impl Tiling {
    /// Each stage of Euclid's algorithm on (g, r - g) is a count with two gaps.
    const fn cheapest(r: usize, k: usize, symmetric: bool) -> Self {
        let (g, g_inverse) = (pow_mod(2, k, r), pow_mod(r.div_ceil(2), k, r));
        let mut gaps = Gaps { count: 2, first_count: 1, first_gap: g, second_gap: r - g };
        let depth = gaps.longest().div_ceil(RUN_BITS);
        let mut best = Self { r, g, g_inverse, origin: 0, source: 0, count: 2, depth };
        while gaps.first_gap != gaps.second_gap && gaps.count < best.cost() {
            gaps.split();
            let depth = gaps.longest().div_ceil(RUN_BITS);
            let whole = Self { origin: 0, source: 0, count: gaps.count, depth, ..best };
            let candidate = if symmetric { whole.halved(&gaps) } else { whole };
            if candidate.cost() < best.cost() {
                best = candidate;
            }
        }
        best
    }

    /// Centres the starts on zero. Negation then reverses the order of the gaps of each length, so
    /// the later half of the first kind and the earlier half of the second are enough.
    const fn halved(self, gaps: &Gaps) -> Self {
        let (r, skipped) = (self.r, gaps.first_count / 2);
        let source = (skipped + r - mul_mod(gaps.count - 1, r.div_ceil(2), r)) % r;
        Self {
            origin: mul_mod(source, self.g, r),
            source,
            count: gaps.first_count - skipped + (gaps.count - gaps.first_count).div_ceil(2),
            // Negation swaps the ends of a gap, so both are covered.
            depth: (gaps.longest() + 1).div_ceil(RUN_BITS),
            ..self
        }
    }

    /// Each run is scattered alone, and a transpose serves 256 or 512 of them.
    const fn cost(&self) -> usize {
        self.depth * (2 * self.count + 250 * (self.count.div_ceil(256) + self.count.div_ceil(512)))
    }
}
