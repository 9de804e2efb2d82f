//! Level 1's k-squarings as Beneš networks: fixed layers of exchanges, switched by a public table.
//!
//! With wide vectors this is several times as fast as tiles, for 125 KiB of tables. Those of the
//! higher levels would not fit in a cache, and other architectures do not have the tables at all.

use velo_cpu::{Backend, Simd, dispatch_gfni, unrolled};

use super::by_bytes::exchange_bits;

include!("network_shape.rs");

const WORDS: usize = (1 << INDEX_BITS) / 64;
const IS_BUILT: bool = cfg!(all(target_arch = "x86_64", target_feature = "sse2"));

type Layer = [u8; 8 * WORDS];

#[repr(align(64))]
struct Aligned<T>(T);

static TABLES: Aligned<[u8; EXPONENTS.len() * LAYERS * size_of::<Layer>()]> =
    Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/networks")));

/// The number of the network for the 2^k-th power, if there is one.
pub const fn find(r: usize, k: usize) -> Option<usize> {
    let mut number = 0;
    while IS_BUILT && r == R && number < EXPONENTS.len() {
        if EXPONENTS[number] == k {
            return Some(number);
        }
        number += 1;
    }
    None
}

/// Permutes a half and returns true, unless this back end is too narrow to gain by it.
pub fn apply(backend: Backend, number: usize, half: &mut [u64]) -> bool {
    dispatch_gfni!(backend, |simd| apply_on(simd, number, half))
}

#[inline(always)]
fn apply_on<S: Simd>(simd: S, number: usize, half: &mut [u64]) -> bool {
    if const { !IS_BUILT || S::LANES < 4 } {
        return false;
    }
    let layers: &[Layer; LAYERS] = &TABLES.0.as_chunks().0.as_chunks().0[number];
    let vectors = simd.vectors(&mut half[..WORDS]);
    unrolled!(LAYER in 0 1 2 3 4, across_vectors::<S, LAYER>(simd, vectors, layers));
    // Four vectors at a time hide the length of each one's chain.
    for (i, four) in vectors.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut kept = *four;
        unrolled!(LAYER in 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20, {
            unrolled!(J in 0 1 2 3, kept[J] = within_vector::<S, LAYER>(simd, kept[J], 4 * i + J, layers));
        });
        *four = kept;
    }
    unrolled!(LAYER in 20 21 22 23 24, across_vectors::<S, LAYER>(simd, vectors, layers));
    true
}

/// log2 of the distance, in bits, between the ends of a layer's exchanges.
const fn level(layer: usize) -> usize {
    layer.abs_diff(INDEX_BITS - 1)
}

#[inline(always)]
fn across_vectors<S: Simd, const LAYER: usize>(
    simd: S,
    vectors: &mut [S::Vector],
    layers: &[Layer; LAYERS],
) {
    let distance = (1 << level(LAYER)) / (64 * S::LANES);
    if distance == 0 {
        return;
    }
    for pair in 0..WORDS / S::LANES / 2 {
        let low = pair + (pair & !(distance - 1));
        let switches = simd.load_bytes(&layers[LAYER][8 * S::LANES * low..]);
        let moved = (vectors[low] ^ vectors[low + distance]) & switches;
        (vectors[low], vectors[low + distance]) =
            (vectors[low] ^ moved, vectors[low + distance] ^ moved);
    }
}

#[inline(always)]
fn within_vector<S: Simd, const LAYER: usize>(
    simd: S,
    vector: S::Vector,
    index: usize,
    layers: &[Layer; LAYERS],
) -> S::Vector {
    let switches = simd.load_bytes(&layers[LAYER][8 * S::LANES * index..]);
    let mut partners = vector;
    unrolled!(LEVEL in 0 1 2 3 4 5 6 7 8, if const { LEVEL == level(LAYER) && 1 << LEVEL < 64 * S::LANES } {
        partners = exchange_bits::<S, LEVEL>(simd, vector);
    });
    vector ^ (vector ^ partners) & switches
}
