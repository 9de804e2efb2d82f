//! The messages of scaled min-sum, with λ = 5, α = 3/16 and a clamp at ±15.
//!
//! Each one of the key has a row of r edges, kept in the order of their checks. The positions of a
//! row are then a rotation of its block, so every loop runs over whole slices and is vectorised.
//! The arithmetic cannot overflow, and wraps only so that a check for that does not stop this.

use velo_cpu::{Backend, dispatch};

use crate::code::Code;

/// λ, the belief in every position before any check has spoken.
const PRIOR: i16 = 5;
/// α, in sixteenths.
const SCALE: i16 = 3;
const CLAMP: i16 = 15;
/// A sum beyond this saturates every message anyway.
const LARGEST_SUM: i16 = 1024;

/// The most edges, 2·d·r, which take a byte each on every thread. Level 5 has a sixth as many.
pub(crate) const MAX_EDGES: u32 = 1 << 26;

/// The least counter that puts a position in the first estimate, when all messages are still ±λ.
pub(crate) fn first_message_threshold(Code { d, .. }: Code) -> u32 {
    let sum = |counter: u32| PRIOR * (d as i16 - 2 * counter as i16);
    (1..d).find(|&counter| belief(sum(counter).clamp(-LARGEST_SUM, LARGEST_SUM)) < 0).unwrap_or(d)
}

pub(super) struct Messages {
    backend: Backend,
    r: usize,
    /// v between iterations, and u within one.
    edges: Vec<i8>,
    /// ε for each check.
    syndrome: Vec<i8>,
    checks: Checks,
    /// U for each position.
    sums: Vec<i16>,
}

/// All that a check needs of its messages v to answer any one of them.
#[derive(Default)]
struct Checks {
    /// Negative if ε times the product of their signs is.
    signs: Vec<i8>,
    least: Vec<i8>,
    second_least: Vec<i8>,
}

impl Messages {
    /// It takes no memory until it is started.
    pub fn new(r: u32, backend: Backend) -> Self {
        let (edges, syndrome, checks, sums) = Default::default();
        Self { backend, r: r as usize, edges, syndrome, checks, sums }
    }

    pub fn start(&mut self, key: &[Vec<u32>], is_unsatisfied: impl Fn(u32) -> bool) {
        let r = self.r;
        refill(&mut self.edges, r * key.iter().map(Vec::len).sum::<usize>(), PRIOR as i8);
        self.syndrome.clear();
        self.syndrome.extend((0..r as u32).map(|check| 1 - 2 * i8::from(is_unsatisfied(check))));
        self.checks.reset(&self.syndrome, PRIOR as i8);
    }

    /// One iteration. Gives the new estimate, in increasing order.
    pub fn update(&mut self, key: &[Vec<u32>]) -> Vec<u32> {
        refill(&mut self.sums, self.r * key.len(), 0);
        dispatch!(self.backend, |_simd| self.exchange(key));
        (0..).zip(&self.sums).filter(|&(_, &sum)| belief(sum) < 0).map(|(at, _)| at).collect()
    }

    #[inline(always)]
    fn exchange(&mut self, key: &[Vec<u32>]) {
        let Self { r, edges, syndrome, checks, sums, .. } = self;
        let (r, block_edges) = (*r, edges.len() / key.len());
        for ((half, rows), sums) in
            key.iter().zip(edges.chunks_exact_mut(block_edges)).zip(sums.chunks_exact_mut(r))
        {
            for (&one, row) in half.iter().zip(rows.chunks_exact_mut(r)) {
                answer(row, &checks.signs, &checks.least, &checks.second_least);
                let (wrapped, straight) = row.split_at(one as usize);
                add(&mut sums[..straight.len()], straight);
                add(&mut sums[straight.len()..], wrapped);
            }
        }
        for sum in sums.iter_mut() {
            *sum = (*sum).clamp(-LARGEST_SUM, LARGEST_SUM);
        }
        checks.reset(syndrome, CLAMP as i8);
        for ((half, rows), sums) in
            key.iter().zip(edges.chunks_exact_mut(block_edges)).zip(sums.chunks_exact(r))
        {
            for (&one, row) in half.iter().zip(rows.chunks_exact_mut(r)) {
                let (wrapped, straight) = row.split_at_mut(one as usize);
                reply(wrapped, &sums[straight.len()..]);
                reply(straight, sums);
                hear(row, &mut checks.signs, &mut checks.least, &mut checks.second_least);
            }
        }
    }
}

impl Checks {
    fn reset(&mut self, syndrome: &[i8], magnitude: i8) {
        syndrome.clone_into(&mut self.signs);
        refill(&mut self.least, syndrome.len(), magnitude);
        refill(&mut self.second_least, syndrome.len(), magnitude);
    }
}

fn refill<T: Copy>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}

/// λ + round(α·sum), with halves rounded away from zero.
#[inline(always)]
fn belief(sum: i16) -> i16 {
    let half = (sum >> 15).wrapping_add(8);
    (sum.wrapping_mul(SCALE).wrapping_add(half) >> 4).wrapping_add(PRIOR)
}

/// Turns each v into u.
#[inline(always)]
fn answer(row: &mut [i8], signs: &[i8], least: &[i8], second_least: &[i8]) {
    let r = row.len();
    let (signs, least, second_least) = (&signs[..r], &least[..r], &second_least[..r]);
    for check in 0..r {
        let (v, first, second) = (row[check], least[check], second_least[check]);
        let others = if v.wrapping_abs() == first { second } else { first };
        row[check] = if signs[check] ^ v < 0 { others.wrapping_neg() } else { others };
    }
}

#[inline(always)]
fn add(sums: &mut [i16], row: &[i8]) {
    let sums = &mut sums[..row.len()];
    for index in 0..row.len() {
        sums[index] = sums[index].wrapping_add(row[index].into());
    }
}

/// Turns each u into v.
#[inline(always)]
fn reply(row: &mut [i8], sums: &[i16]) {
    let sums = &sums[..row.len()];
    for index in 0..row.len() {
        row[index] = belief(sums[index].wrapping_sub(row[index].into())).clamp(-CLAMP, CLAMP) as i8;
    }
}

#[inline(always)]
fn hear(row: &[i8], signs: &mut [i8], least: &mut [i8], second_least: &mut [i8]) {
    let r = row.len();
    let (signs, least, second_least) = (&mut signs[..r], &mut least[..r], &mut second_least[..r]);
    for check in 0..r {
        let (v, first) = (row[check], least[check]);
        signs[check] ^= v;
        second_least[check] = second_least[check].min(first.max(v.wrapping_abs()));
        least[check] = first.min(v.wrapping_abs());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classes::Urn;
    use crate::random::{Purpose, Stream};

    /// The failures of seven iterations on a code of three blocks, which no point of the lab has.
    fn failures_on_three_blocks(r: u32, trials: u64) -> usize {
        let code = Code { r, d: 35, t: 263 };
        let (mut messages, mut urn) = (Messages::new(r, Backend::selected()), Urn::new(3 * r));
        let fails = |&trial: &u64| {
            let mut stream = Stream::new(1, code, Purpose::Key, trial);
            let mut draw = |weight, bound| {
                let mut ones = Vec::new();
                urn.uniform(&mut ones, weight, bound, &mut stream);
                ones.sort_unstable();
                ones
            };
            let (key, error) = ([(); 3].map(|()| draw(code.d, r)), draw(code.t, 3 * r));
            let mut syndrome = vec![false; r as usize];
            for position in &error {
                for one in &key[(position / r) as usize] {
                    syndrome[((position + one) % r) as usize] ^= true;
                }
            }
            messages.start(&key, |check| syndrome[check as usize]);
            (0..7).all(|_| messages.update(&key) != error)
        };
        (0..trials).filter(fails).count()
    }

    fn assert_near(r: u32, trials: u64, (failures, of): (f64, f64)) {
        let (ours, rate) = (failures_on_three_blocks(r, trials), failures / of);
        let variance = rate * (1.0 - rate) * (1.0 / of + 1.0 / trials as f64);
        let deviations = (ours as f64 / trials as f64 - rate) / variance.sqrt();
        println!("r = {r}: {ours}/{trials} against {failures}/{of}, {deviations:+.1} deviations");
        assert!(deviations.abs() < 4.0);
    }

    #[test]
    fn the_highest_published_rate() {
        assert_near(10900, 200, (155.0, 1000.0));
    }

    #[test]
    #[ignore = "takes half a minute"]
    fn every_published_rate() {
        assert_near(10900, 1000, (155.0, 1000.0));
        assert_near(11000, 2000, (81.0, 2000.0));
        assert_near(11100, 6000, (44.0, 6000.0));
    }
}
