//! The first counter pass alone, over a syndrome that changes a few checks at a time.

use velo_cpu::Backend;

use super::cyclic::Cyclic;
use super::scan::Scanner;
use crate::code::Code;

pub(crate) struct FirstPass {
    r: u32,
    syndrome: Cyclic,
    scanner: Scanner,
}

impl FirstPass {
    pub fn new(code: Code, backend: Backend) -> Self {
        Self { r: code.r, syndrome: Cyclic::new(code.r), scanner: Scanner::new(code, backend) }
    }

    /// A half may have fewer than d ones.
    pub fn set_key(&mut self, key: &[Vec<u32>; 2]) {
        self.scanner.set_key(key);
    }

    #[inline]
    pub fn toggle(&mut self, check: u32) {
        self.syndrome.add_sparse(&[check], 0);
    }

    /// Every position whose counter is at least `threshold`, with its counter. That is from 1 to d.
    pub fn at_least(&mut self, threshold: u32) -> Vec<(u32, u32)> {
        self.scanner.scan(&self.syndrome, self.r, threshold)
    }
}
