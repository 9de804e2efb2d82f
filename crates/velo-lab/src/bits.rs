//! A set of small integers, one bit each.

#[derive(Clone, Debug)]
pub(crate) struct BitSet {
    words: Vec<u64>,
    len: u32,
}

impl BitSet {
    pub fn new(capacity: u32) -> Self {
        Self { words: vec![0; capacity.div_ceil(64) as usize], len: 0 }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
        self.len = 0;
    }

    #[inline]
    pub fn contains(&self, value: u32) -> bool {
        self.words[value as usize / 64] >> (value % 64) & 1 == 1
    }

    pub fn toggle_all(&mut self, values: &[u32]) {
        let mut len = self.len;
        for &value in values {
            let word = &mut self.words[value as usize / 64];
            *word ^= 1 << (value % 64);
            len = len + 2 * (*word >> (value % 64) & 1) as u32 - 1;
        }
        self.len = len;
    }

    /// The members, in increasing order.
    pub fn to_vec(&self) -> Vec<u32> {
        let mut members = Vec::with_capacity(self.len as usize);
        for (base, &word) in (0..).step_by(64).zip(&self.words) {
            if members.len() == self.len as usize {
                break;
            }
            members.extend(ones(word).map(|bit| base + bit));
        }
        members
    }
}

/// The indices of the set bits of a word, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}
