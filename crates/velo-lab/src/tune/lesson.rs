//! The words of one round, on which every candidate is scored.

use std::thread;

use velo_cpu::Backend;

use super::ladder::Ladder;
use crate::algorithms;
use crate::classes::Urn;
use crate::code::Code;
use crate::engine::Decoding;
use crate::instance::{Instance, Outcome};
use crate::point::Point;
use crate::random::{Purpose, Stream};

/// A ladder's *edge* is the height near which this share of the words fail.
const EDGE_RATE: f64 = 0.02;
/// Words near the edge are at most this much lower, as a share of its height.
const EDGE_DEPTH: f64 = 0.08;
/// One word in so many is from anywhere below, so that no height is ever neglected.
const LOWER_WORDS: usize = 5;
/// The most that an edge rises in a round, as a share of its height.
const EDGE_STEP: f64 = 0.01;
pub(super) const LOWEST_EDGE: f64 = 1e-3;
/// Even the rarest class gets this share of the words that a dense one gets.
const LEAST_SHARE: f64 = 0.15;
/// Few words tell candidates apart. The hardest tenth is kept, and a fifteenth of the rest.
const HARD_WORDS: usize = 10;
const EASY_WORDS: usize = 15;

pub(super) type Edges = [f64; Ladder::ALL.len()];

/// What draws and decodes the words.
#[derive(Clone, Copy)]
pub(super) struct Bench {
    pub code: Code,
    pub seed: u64,
    pub threads: usize,
}

/// Words, each with the cost of failing on it.
#[derive(Default)]
pub(super) struct Lesson(Vec<(Instance, f64)>);

impl Bench {
    /// Finds each ladder's edge roughly, by bisection.
    pub fn first_edges(self, decoder: &Point) -> Edges {
        Ladder::ALL.map(|ladder| {
            let (mut low, mut high) = (0.0, 1.0);
            for _ in 0..8 {
                let middle = f64::midpoint(low, high);
                let words = self.draw(ladder, 0, &[middle; 32]);
                let outcomes = self.decode(decoder, &words, |word| word);
                *(if outcomes.iter().all(|it| it.0.succeeded()) { &mut low } else { &mut high }) =
                    middle;
            }
            high
        })
    }

    /// Draws about `count` words for a round, and moves the edges by how `decoder` does on them.
    pub fn lesson(self, round: u32, count: usize, edges: &mut Edges, decoder: &Point) -> Lesson {
        let share =
            |ladder: Ladder, edge| ladder.weight(self.code, edge, edge).clamp(LEAST_SHARE, 1.0);
        let total: f64 =
            Ladder::ALL.into_iter().zip(*edges).map(|(it, edge)| share(it, edge)).sum();
        let mut lesson = Lesson::default();
        for (ladder, edge) in Ladder::ALL.into_iter().zip(edges) {
            let count = (count as f64 * share(ladder, *edge) / total).ceil() as usize;
            let heights = Vec::from_iter((0..count).map(|index| {
                let depth = if index % LOWER_WORDS == LOWER_WORDS - 1 { 1.0 } else { EDGE_DEPTH };
                *edge * (1.0 - depth * (index as f64 + 0.5) / count as f64)
            }));
            let words = self.draw(ladder, round + 1, &heights);
            let outcomes = self.decode(decoder, &words, |word| word);
            let mut ranked = Vec::from_iter(words.into_iter().zip(heights).zip(&outcomes));
            ranked.sort_by_key(|(_, (outcome, effort))| (outcome.succeeded(), u64::MAX - effort));
            for (rank, ((word, height), _)) in ranked.into_iter().enumerate() {
                let stands_for = match rank.checked_sub(count.div_ceil(HARD_WORDS)) {
                    None => 1,
                    Some(easy) if easy % EASY_WORDS == EASY_WORDS / 2 => EASY_WORDS,
                    Some(_) => continue,
                };
                let weight =
                    ladder.weight(self.code, height, *edge) * stands_for as f64 / count as f64;
                lesson.0.push((word, weight));
            }
            let failures = outcomes.iter().filter(|(outcome, _)| !outcome.succeeded()).count();
            let slack = (1.0 - failures as f64 / count as f64 / EDGE_RATE).max(-3.0);
            *edge = (*edge * (1.0 + EDGE_STEP * slack)).clamp(LOWEST_EDGE, 1.0);
        }
        lesson
    }

    /// The weighted failures of a decoder. A near miss costs less, which gives the search a slope.
    pub fn cost(self, decoder: &Point, lesson: &Lesson) -> f64 {
        let outcomes = self.decode(decoder, &lesson.0, |(word, _)| word);
        let failed =
            outcomes.iter().zip(&lesson.0).filter(|((outcome, _), _)| !outcome.succeeded());
        failed
            .map(|((outcome, _), (_, weight))| {
                weight * (1.0 + f64::from(outcome.error_weight).ln() / 2.0)
            })
            .sum()
    }

    /// These streams are the tuner's own, so no trial of a run is ever among its words.
    fn draw(self, ladder: Ladder, round: u32, heights: &[f64]) -> Vec<Instance> {
        let first = u64::from(round) << 32 | (ladder as u64) << 28;
        let numbered = Vec::from_iter((first..).zip(heights));
        self.map(
            &numbered,
            || Urn::new(self.code.n()),
            |urn, &(number, &height)| {
                let mut stream = Stream::new(self.seed, self.code, Purpose::Tuning, number);
                ladder.rung(self.code, height).draw(urn, &mut stream)
            },
        )
    }

    /// Each outcome, with the wrong positions summed over the iterations, later ones counting more.
    fn decode<T: Sync>(
        self,
        decoder: &Point,
        items: &[T],
        word: fn(&T) -> &Instance,
    ) -> Vec<(Outcome, u64)> {
        self.map(
            items,
            || Decoding::new(decoder, Backend::selected()),
            |decoding, item| {
                decoding.start(word(item), false);
                algorithms::decode(decoding, decoder);
                let weights = (1..).zip(decoding.error_weights());
                (
                    decoding.outcome(),
                    weights.map(|(number, &wrong)| number * u64::from(wrong)).sum(),
                )
            },
        )
    }

    /// The results in order, so that the threads change nothing.
    fn map<T: Sync, W, U: Send>(
        self,
        items: &[T],
        worker: impl Fn() -> W + Sync,
        work: impl Fn(&mut W, &T) -> U + Sync,
    ) -> Vec<U> {
        let serve = |part: &[T]| {
            let mut worker = worker();
            Vec::from_iter(part.iter().map(|item| work(&mut worker, item)))
        };
        // A thread's start must be small beside its work.
        let mut parts = items.chunks(items.len().div_ceil(self.threads).max(16));
        thread::scope(|scope| {
            let own = parts.next().unwrap_or_default();
            let others = Vec::from_iter(parts.map(|part| {
                thread::Builder::new().spawn_scoped(scope, || serve(part)).map_err(|_| part)
            }));
            let mut results = serve(own);
            for other in others {
                results.extend(other.map_or_else(serve, |thread| thread.join().expect("no panic")));
            }
            results
        })
    }
}

impl Lesson {
    /// Adds the next of the user's words, which together weigh as much as the failures of four ladders.
    pub fn add_given(&mut self, round: u32, given: &[Instance]) {
        let count = given.len().min(self.0.len().div_ceil(8));
        let words = (0..count).map(|index| &given[(round as usize * count + index) % given.len()]);
        self.0.extend(words.map(|word| (word.clone(), 4.0 * EDGE_RATE / count as f64)));
    }
}
