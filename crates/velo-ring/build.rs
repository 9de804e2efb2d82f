//! Routes the Beneš networks of `src/symmetric/network.rs`, which is too slow for `const` evaluation.

use std::path::PathBuf;

include!("src/symmetric/network_shape.rs");

const BITS: usize = 1 << INDEX_BITS;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=src/symmetric/network_shape.rs");
    let tables: Vec<u8> = EXPONENTS.iter().flat_map(|&k| route(k_squaring(k)).concat()).collect();
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo runs this"));
    std::fs::write(folder.join("networks"), tables)
}

/// Where the 2^k-th power sends each bit of a half. The padding stays in place.
fn k_squaring(k: usize) -> Vec<usize> {
    let (n, factor) = (R / 2, (0..k).fold(1, |power, _| 2 * power % R));
    let image = |bit: usize| {
        let exponent = (n + 1 + bit) * factor % R;
        exponent.max(R - exponent) - n - 1
    };
    (0..BITS).map(|bit| if bit < n { image(bit) } else { bit }).collect()
}

/// Waksman's looping algorithm, from the outermost pair of layers inwards.
fn route(mut targets: Vec<usize>) -> Vec<[u8; BITS / 8]> {
    let mut layers = vec![[0; BITS / 8]; LAYERS];
    let mut exchange = |layer: usize, place: usize| {
        let distance = 1 << layer.abs_diff(INDEX_BITS - 1);
        for end in [place & !distance, place | distance] {
            layers[layer][end / 8] |= 1 << (end % 8);
        }
    };
    for bit in (1..INDEX_BITS).rev() {
        let (distance, mut sources, mut sides) = (1 << bit, vec![0; BITS], vec![None; BITS]);
        targets.iter().enumerate().for_each(|(source, &target)| sources[target] = source);
        // Two bits that share a switch, going in or coming out, must take different sides.
        for mut place in 0..BITS {
            while sides[place].is_none() {
                (sides[place], sides[place ^ distance]) = (Some(0), Some(distance));
                place = sources[targets[place ^ distance] ^ distance];
            }
        }
        let mut inner = vec![0; BITS];
        for ((source, &target), side) in targets.iter().enumerate().zip(sides.into_iter().flatten())
        {
            if source & distance != side {
                exchange(INDEX_BITS - 1 - bit, source);
            }
            if target & distance != side {
                exchange(INDEX_BITS - 1 + bit, target);
            }
            inner[source & !distance | side] = target & !distance | side;
        }
        targets = inner;
    }
    (0..BITS)
        .filter(|&place| targets[place] != place)
        .for_each(|place| exchange(INDEX_BITS - 1, place));
    layers
}
