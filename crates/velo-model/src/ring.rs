//! The ring F2\[x\]/(x^r - 1), one byte for each coefficient.

/// A ring element: coefficient `i`, 0 or 1, is at index `i`, and r is the length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial(pub Vec<u8>);

impl Polynomial {
    /// The sum of x^i over the distinct `positions`.
    pub fn from_support(r: usize, positions: &[usize]) -> Self {
        let mut coefficients = vec![0; r];
        for &position in positions {
            coefficients[position] = 1;
        }
        Self(coefficients)
    }

    /// Reads the first r bits, least significant first.
    pub fn from_bytes(r: usize, bytes: &[u8]) -> Self {
        Self((0..r).map(|i| bytes[i / 8] >> (i % 8) & 1).collect())
    }

    /// Reads the first r bits, least significant first.
    pub fn from_words(r: usize, words: &[u64]) -> Self {
        Self((0..r).map(|i| (words[i / 64] >> (i % 64) & 1) as u8).collect())
    }

    /// The wire encoding, with zero padding.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect()
    }

    /// The coefficients, 64 to a word, with zero padding.
    pub fn to_words(&self) -> Vec<u64> {
        let pack = |bits: &[u8]| bits.iter().rfold(0, |word, &bit| word << 1 | u64::from(bit));
        self.0.chunks(64).map(pack).collect()
    }

    /// The block size.
    pub fn r(&self) -> usize {
        self.0.len()
    }

    /// The exponents whose coefficient is 1, ascending.
    pub fn support(&self) -> Vec<usize> {
        (0..self.r()).filter(|&i| self.0[i] == 1).collect()
    }

    /// The Hamming weight.
    pub fn weight(&self) -> usize {
        self.support().len()
    }

    /// The sum.
    pub fn add(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a ^ b).collect())
    }

    /// The schoolbook product.
    pub fn mul(&self, other: &Self) -> Self {
        let r = self.r();
        let mut product = vec![0; 2 * r];
        for i in self.support() {
            add_into(&mut product[i..], &other.0);
        }
        Self((0..r).map(|i| product[i] ^ product[i + r]).collect())
    }

    /// The 2^k-th power, for odd r: squaring sends x^i to x^2i.
    pub fn k_square(&self, k: usize) -> Self {
        let factor = (0..k).fold(1, |factor, _| 2 * factor % self.r() as u64);
        let image = |i: usize| (i as u64 * factor % self.r() as u64) as usize;
        Self::from_support(self.r(), &self.support().into_iter().map(image).collect::<Vec<_>>())
    }

    /// The inverse by Euclid's algorithm, if there is one.
    pub fn inverse(&self) -> Option<Self> {
        let r = self.r();
        let degree = |p: &mut Vec<u8>| {
            p.truncate(p.iter().rposition(|&coefficient| coefficient == 1)? + 1);
            Some(p.len() - 1)
        };
        // Each pair is a remainder and its cofactor: remainder = cofactor * self in the ring.
        let mut large = (Self::from_support(r + 1, &[0, r]).0, vec![0; r + 1]);
        let mut small = ([&self.0[..], &[0]].concat(), Self::from_support(r + 1, &[0]).0);
        loop {
            match (degree(&mut large.0)?, degree(&mut small.0)?) {
                (_, 0) => return Some(Self(small.1[..r].to_vec())),
                (high, low) if high < low => std::mem::swap(&mut large, &mut small),
                (high, low) => {
                    add_into(&mut large.0[high - low..], &small.0);
                    add_into(&mut large.1[high - low..], &small.1);
                }
            }
        }
    }

    /// For each position j, how many of the coefficients at j + k are 1, over k in `support`.
    pub fn counters(&self, support: &[usize]) -> Vec<usize> {
        let twice = self.0.repeat(2);
        let mut counters = vec![0_u16; self.r()];
        for &k in support {
            for (counter, &bit) in counters.iter_mut().zip(&twice[k..]) {
                *counter = counter.wrapping_add(bit.into());
            }
        }
        counters.into_iter().map(usize::from).collect()
    }
}

fn add_into(sum: &mut [u8], term: &[u8]) {
    sum.iter_mut().zip(term).for_each(|(a, b)| *a ^= b);
}
