//! BF-Max, PickyFix, min-sum and the near-codeword look-up.

use std::cmp::Reverse;

use super::{State, weight};

/// Flips the positions with the largest counters. Among equals, the lowest positions come first.
pub(super) fn flip_largest(state: &mut State, name: &'static str, count: usize) {
    let (counters, mut positions) = (state.counters(), state.all());
    positions.sort_by_key(|&j| (Reverse(counters[j]), j));
    positions.truncate(count);
    let least = positions.last().map(|&j| counters[j]);
    positions.sort_unstable();
    state.flip(name, least, positions);
}

pub(super) fn picky_fix(state: &mut State, fixed: usize, undo: usize) {
    if state.iteration == 1 {
        flip_largest(state, "fix", fixed);
        picky(state, undo);
    }
    picky(state, undo);
}

fn picky(state: &mut State, undo: usize) {
    let threshold = state.threshold();
    let flips = |&j: &usize| state.counter(j) >= if state.estimate[j] { undo } else { threshold };
    state.flip("picky", Some(threshold), state.all().into_iter().filter(flips).collect());
}

pub(super) fn min_sum(state: &mut State) {
    const LAMBDA: i32 = 5;
    let scaled = |sum: i32| (3.0 / 16.0 * f64::from(sum)).round() as i32;
    let (r, w) = (state.r, 2 * state.d);
    if state.iteration == 1 {
        state.messages = vec![vec![LAMBDA; w]; r];
    }
    let from_check = |check: usize| -> Vec<i32> {
        let epsilon = if state.first_syndrome[check] { -1 } else { 1 };
        let to_slot = |slot: usize| {
            let others =
                state.messages[check][..slot].iter().chain(&state.messages[check][slot + 1..]);
            let sign: i32 = others.clone().map(|v| v.signum()).product();
            epsilon * sign * others.map(|v| v.abs()).min().unwrap()
        };
        (0..w).map(to_slot).collect()
    };
    let u: Vec<Vec<i32>> = (0..r).map(from_check).collect();

    let mut sums = vec![0; 2 * r];
    for (check, u) in u.iter().enumerate() {
        state.row(check).into_iter().zip(u).for_each(|(j, u)| sums[j] += u);
    }
    for (check, u) in u.iter().enumerate() {
        let v = |(j, u): (usize, &i32)| (LAMBDA + scaled(sums[j] - u)).clamp(-15, 15);
        state.messages[check] = state.row(check).into_iter().zip(u).map(v).collect();
    }
    let changes = |&j: &usize| (LAMBDA + scaled(sums[j]) < 0) != state.estimate[j];
    state.flip("messages", None, state.all().into_iter().filter(changes).collect());
}

/// Tries every member of N, and flips the first that has the present syndrome.
pub(super) fn look_up(state: &mut State) {
    let r = state.r;
    if weight(&state.syndrome) != state.d {
        return;
    }
    for (block, shift) in state.all().into_iter().map(|j| (j / r, j % r)) {
        let ones = state.problem.key[block].iter();
        let mut member: Vec<usize> = ones.map(|one| block * r + (one + shift) % r).collect();
        let mut syndrome = vec![false; r];
        member.iter().flat_map(|&j| state.column(j)).for_each(|check| syndrome[check] ^= true);
        if syndrome == state.syndrome {
            member.sort_unstable();
            return state.flip("look-up", None, member);
        }
    }
}
