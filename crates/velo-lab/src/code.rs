//! The sizes of a QC-MDPC code, and the block sizes that BIKE admits.

/// The largest block size r that the lab simulates.
pub const MAX_R: u32 = 1 << 18;
/// The largest column weight d that the lab simulates.
pub const MAX_D: u32 = 1023;

/// Block size, column weight and error weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Code {
    pub r: u32,
    pub d: u32,
    pub t: u32,
}

impl Code {
    /// The length n.
    pub fn n(self) -> u32 {
        2 * self.r
    }

    /// The row weight w.
    pub fn w(self) -> u32 {
        2 * self.d
    }

    /// M = (d + 1)/2: the least counter at which a flip lowers the syndrome weight.
    pub fn majority(self) -> u32 {
        self.d.div_ceil(2)
    }
}

/// Whether r is an odd prime with 2 as a primitive root, as BIKE requires.
///
/// ```
/// assert!(velo_lab::is_admissible(12323));
/// assert!(!velo_lab::is_admissible(4801)); // prime, but 2 has order 1200
/// ```
pub fn is_admissible(r: u32) -> bool {
    r > 2
        && prime_factors(r) == [r]
        && prime_factors(r - 1).iter().all(|factor| power_of_two((r - 1) / factor, r) != 1)
}

fn prime_factors(mut value: u32) -> Vec<u32> {
    let mut factors = Vec::new();
    let mut candidate = 2;
    while candidate <= value / candidate {
        if value.is_multiple_of(candidate) {
            factors.push(candidate);
            value /= candidate;
        } else {
            candidate += 1;
        }
    }
    factors.push(value);
    factors
}

fn power_of_two(exponent: u32, modulus: u32) -> u64 {
    let modulus = u64::from(modulus);
    (0..u32::BITS)
        .rev()
        .fold(1, |power, bit| ((power * power % modulus) << (exponent >> bit & 1)) % modulus)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn admissible_means_that_two_has_full_order() {
        for r in 0..3000 {
            let mut power = 1;
            let order = (1..r).find(|_| {
                power = power * 2 % r;
                power == 1
            });
            assert_eq!(is_admissible(r), r > 2 && order == Some(r - 1), "r = {r}");
        }
    }
}
