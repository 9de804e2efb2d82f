//! Keccak-f\[1600\] (FIPS 202), with one state in each vector lane.
//!
//! It is written here because the `keccak` crate has no parallel form for x86.

use velo_cpu::{Simd, Vector, unrolled};

/// Word x + 5y of each state.
pub type State<V> = [V; 25];

/// The rotations of rho, along the walk (x, y) -> (y, 2x + 3y).
const RHO: [u32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// The constants of iota, from the standard's 8-bit shift register.
const IOTA: [[u64; 2]; 12] = {
    let (mut constants, mut register, mut step) = ([[0; 2]; 12], 1_u64, 0);
    while step < 7 * 24 {
        constants[step / 14][step / 7 % 2] |= (register & 1) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x171);
        step += 1;
    }
    constants
};

/// Applies the 24 rounds.
#[inline(always)]
pub fn permute<S: Simd>(simd: S, state: &mut State<S::Vector>) {
    let mut other = [simd.splat(0); 25];
    for &[even, odd] in &IOTA {
        round(&mut other, state, simd.splat(even));
        round(state, &other, simd.splat(odd));
    }
}

#[inline(always)]
fn round<V: Vector>(output: &mut State<V>, input: &State<V>, iota: V) {
    let (mut parities, mut mixed, mut row) = ([iota; 5], *input, [iota; 5]);
    unrolled!(X in 0 1 2 3 4, {
        parities[X] = input[X].xor3(input[X + 5], input[X + 10]).xor3(input[X + 15], input[X + 20]);
    });
    unrolled!(X in 0 1 2 3 4, {
        let (left, right) = (parities[(X + 4) % 5], parities[(X + 1) % 5].rotate_left(1));
        unrolled!(Y in 0 1 2 3 4, mixed[X + 5 * Y] = input[X + 5 * Y].xor3(left, right));
    });
    unrolled!(Y in 0 1 2 3 4, {
        // Pi brings word (x + 3y, x) to (x, y).
        unrolled!(X in 0 1 2 3 4, {
            const PLACE: usize = (X + 3 * Y) % 5 + 5 * X;
            row[X] = if RHO[PLACE] == 0 { mixed[PLACE] } else { mixed[PLACE].rotate_left(RHO[PLACE]) };
        });
        unrolled!(X in 0 1 2 3 4, {
            output[X + 5 * Y] = row[X] ^ (!row[(X + 1) % 5] & row[(X + 2) % 5]);
        });
    });
    output[0] = output[0] ^ iota;
}
