//! The near-codeword look-up: the error x^i·h_b in block b has the syndrome x^i·h_b², of weight only d.

use super::cyclic::Cyclic;
use crate::code::Code;

/// The positions of the near-codeword whose syndrome this is, if there is one.
pub(super) fn near_codeword(
    code: Code,
    key: &[Vec<u32>; 2],
    syndrome: &Cyclic,
) -> Option<Vec<u32>> {
    let Code { r, d, .. } = code;
    if syndrome.weight() != d {
        return None;
    }
    let checks: Vec<u32> = (0..r).filter(|&check| syndrome.get(check)).collect();
    [0, r].into_iter().zip(key).find_map(|(first, half)| {
        let square = |shift: u32| half.iter().map(move |one| (2 * one + shift) % r);
        // With an even r, two ones can meet in the square, so `all` alone does not show equality.
        let is_syndrome = |&shift: &u32| {
            square(shift).all(|check| syndrome.get(check))
                && checks.iter().all(|&check| square(shift).any(|own| own == check))
        };
        // Some one of the square must land on the first unsatisfied check.
        let shifts = square(0).map(|one| (checks[0] + r - one) % r);
        let shift = shifts.filter(is_syndrome).min()?;
        Some(half.iter().map(|one| first + (one + shift) % r).collect())
    })
}
