//! One key, on which all the trials of a point run.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The ones of h0 and of h1. Reports and `Debug` show only its digest, but a result file holds it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "[Vec<u32>; 2]")]
pub struct FixedKey([Vec<u32>; 2]);

impl FixedKey {
    /// The ones of h0 and of h1, in increasing order.
    pub fn halves(&self) -> &[Vec<u32>; 2] {
        &self.0
    }

    /// Sixteen hex digits that tell keys apart: the start of SHA-256 of the positions, each as four
    /// bytes with the lowest first.
    pub fn digest(&self) -> String {
        let bytes = Vec::from_iter(self.0.iter().flatten().flat_map(|one| one.to_le_bytes()));
        Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl From<[Vec<u32>; 2]> for FixedKey {
    fn from(mut halves: [Vec<u32>; 2]) -> Self {
        halves.iter_mut().for_each(|half| half.sort_unstable());
        Self(halves)
    }
}

impl fmt::Debug for FixedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FixedKey({})", self.digest())
    }
}
