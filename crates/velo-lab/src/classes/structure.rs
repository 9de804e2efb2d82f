//! The regularities that make a key weak.

/// The largest multiplicity of a distance in a block.
pub(crate) fn multiplicity(r: u32, block: &[u32]) -> u32 {
    differences(r, block, block)[1..].iter().fold(0, |most, &count| count.max(most)).into()
}

/// The most positions that h0 shares with a shift of h1.
pub(crate) fn overlap(r: u32, [h0, h1]: &[Vec<u32>; 2]) -> u32 {
    differences(r, h0, h1).into_iter().fold(0, u16::max).into()
}

/// The multiplicity of each distance from 0 to r/2 in a block. The block size must be odd.
pub(crate) fn spectrum(r: u32, block: &[u32]) -> Vec<u16> {
    let mut counts = differences(r, block, block);
    counts.truncate(r as usize / 2 + 1);
    counts[0] = 0;
    counts
}

/// The most positions that an error shares with a member of N, and how many members share so many.
pub(crate) fn nearest_in_n(r: u32, key: &[Vec<u32>; 2], error: &[u32]) -> (u32, u32) {
    let overlaps = overlaps_with_n(r, key, error);
    let most = overlaps.iter().flatten().copied().fold(0, u16::max);
    (most.into(), overlaps.iter().flatten().filter(|&&count| count == most).count() as u32)
}

/// The block and the shift of the first such member, and the positions that it shares.
pub(crate) fn nearest_near_codeword(r: u32, key: &[Vec<u32>; 2], error: &[u32]) -> (u32, u32, u32) {
    let members = (0..).zip(overlaps_with_n(r, key, error).into_iter().flatten());
    let (member, shared) = members.fold((0, 0), |best, it| if it.1 > best.1 { it } else { best });
    (member / r, member % r, shared.into())
}

/// The positions that an error shares with each shift of h0, and with each of h1.
fn overlaps_with_n(r: u32, key: &[Vec<u32>; 2], error: &[u32]) -> [Vec<u16>; 2] {
    [0, 1].map(|block| {
        let half = error.iter().filter(|&&position| position / r == block);
        differences(r, &half.map(|position| position % r).collect::<Vec<_>>(), &key[block as usize])
    })
}

/// How often each value occurs as a difference modulo r.
fn differences(r: u32, left: &[u32], right: &[u32]) -> Vec<u16> {
    let mut counts = vec![0; r as usize];
    for &a in left {
        for &b in right {
            counts[if a >= b { a - b } else { a + r - b } as usize] += 1;
        }
    }
    counts
}

/// For each ε in 0..=most_outside, the shortest cyclic window that holds all but ε ones of an image
/// of the block under x -> x^Δ. The block size must be prime, and ε below the block's weight.
pub(crate) fn tightest_window(r: u32, block: &[u32], most_outside: usize) -> Vec<u32> {
    let mut shortest = vec![r; most_outside + 1];
    let mut image = vec![0; block.len()];
    let mut sorted = Vec::new();
    for _multiplier in 1..=r / 2 {
        for (place, &one) in image.iter_mut().zip(block) {
            *place = (*place + one) % r;
        }
        sorted.clone_from(&image);
        sorted.sort_unstable();
        sorted.extend_from_within(..);
        sorted[block.len()..].iter_mut().for_each(|place| *place += r);
        for (outside, best) in shortest.iter_mut().enumerate() {
            for window in sorted.windows(block.len() - outside).take(block.len()) {
                *best = (*best).min(window[window.len() - 1] - window[0] + 1);
            }
        }
    }
    shortest
}
