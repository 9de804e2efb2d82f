//! One level of Karatsuba's method, on coefficients of any kind.

use core::ops::BitXor;

/// What Karatsuba's method needs of a coefficient.
pub trait Coefficient: Copy + BitXor<Output = Self> {}

impl<T: Copy + BitXor<Output = T>> Coefficient for T {}

/// `product = a * b` by three products of half the length. `middle` is room for one of them.
#[inline(always)]
pub fn step<T: Coefficient>(
    product: &mut [T],
    a: &[T],
    b: &[T],
    middle: &mut [T],
    mut multiply: impl FnMut(&mut [T], &[T], &[T]),
) {
    let half = a.len().div_ceil(2);
    let (low, high) = product.split_at_mut(2 * half);
    // The sums borrow the room of the low product, which is computed after them.
    let (a_sum, b_sum) = low.split_at_mut(half);
    add_halves(a_sum, a);
    add_halves(b_sum, b);
    multiply(middle, a_sum, b_sum);
    multiply(low, &a[..half], &b[..half]);
    multiply(high, &a[half..], &b[half..]);
    add_middle(product, middle);
}

/// Sets `sum`, which is half as long as `operand` rounded up, to the sum of its halves.
#[inline(always)]
pub fn add_halves<T: Coefficient>(sum: &mut [T], operand: &[T]) {
    let (low, high) = operand.split_at(sum.len());
    for i in 0..high.len() {
        sum[i] = low[i] ^ high[i];
    }
    if high.len() < low.len() {
        sum[high.len()] = low[high.len()];
    }
}

/// Completes `product`, which holds the low product and then the high one.
#[inline(always)]
pub fn add_middle<T: Coefficient>(product: &mut [T], middle: &[T]) {
    let half = middle.len() / 2;
    let (first, rest) = product.split_at_mut(half);
    let (second, rest) = rest.split_at_mut(half);
    let (third, fourth) = rest.split_at_mut(half);
    let (middle_low, middle_high) = middle[..2 * half].split_at(half);
    // With an odd length, the high product is two coefficients short.
    let whole = fourth.len().min(half);
    for i in 0..whole {
        [_, second[i], third[i], _] =
            combine([first[i], second[i]], [third[i], fourth[i]], [middle_low[i], middle_high[i]]);
    }
    for i in whole..half {
        let shared = second[i] ^ third[i];
        (second[i], third[i]) = (shared ^ first[i] ^ middle_low[i], shared ^ middle_high[i]);
    }
}

/// The four quarters of a product from the halves of its three parts, in five additions.
#[inline(always)]
pub fn combine<T: Coefficient>(low: [T; 2], high: [T; 2], middle: [T; 2]) -> [T; 4] {
    let shared = low[1] ^ high[0];
    [low[0], shared ^ low[0] ^ middle[0], shared ^ high[1] ^ middle[1], high[1]]
}
