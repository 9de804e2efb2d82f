//! Single words times many, for what is left over from Karatsuba's method.

use velo_cpu::{Carryless, Simd, Vector, inlined};

/// For each `(word, factor)` and each i below `length`, adds the low word of `word * factor[i]` to
/// `lows[i]`, and the high word to `highs[i]`.
#[inline(always)]
pub fn add_rows<M: Simd<Vector: Carryless>>(
    multiplier: M,
    lows: &mut [u64],
    highs: &mut [u64],
    rows: &[(u64, &[u64])],
    length: usize,
) {
    let (lows, highs) = (&mut lows[..length], &mut highs[..length]);
    let mut step = inlined(
        #[inline(always)]
        |start: usize| {
            let mut sum = [multiplier.splat(0); 2];
            for &(word, factor) in rows {
                let product = multiplier
                    .splat(word)
                    .carryless_mul(multiplier.load_padded(&factor[..length], start));
                sum = [sum[0] ^ product[0], sum[1] ^ product[1]];
            }
            let [low, high] = Carryless::split_products(sum);
            (multiplier.load_padded(lows, start) ^ low).store_clipped(lows, start);
            (multiplier.load_padded(highs, start) ^ high).store_clipped(highs, start);
        },
    );
    // In this loop the compiler sees that nothing is padded or clipped.
    let mut start = 0;
    while start + M::LANES <= length {
        step(start);
        start += M::LANES;
    }
    if start < length {
        step(start);
    }
}
