//! What a round says about the rungs of a ladder, and where the next round should put them.

use super::harvest::Measure;
use super::plan::{Effort, Ladder, Level, MAX_RUNGS};
use super::record::Round;
use super::walker::ASCENTS;

/// The accepted moves that are worth one independent descent.
const MOVES_TO_FORGET: f64 = 12.0;
/// The fall in rate from one score to the next. Subset simulation is best near a third.
const STEP_BITS: f64 = 1.6;
/// A ladder of scores ends where this share of its members really fail.
const FAILING_SHARE: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub level: Level,
    pub rate: f64,
    acceptance: f64,
    /// The share of tries that reach the level.
    survival: f64,
    /// The share of those that really fail.
    failing: f64,
}

impl Guess {
    pub fn blind(level: Level) -> Self {
        Self { level, rate: 0.0, acceptance: 0.3, survival: 0.1, failing: 0.0 }
    }

    /// An effort at this scale, and the decodings that it takes. Rungs of one ladder that share a
    /// scale have about the least variance for their cost.
    pub fn effort(self, is_nested: bool, scale: impl Fn(f64) -> u64) -> (Effort, f64) {
        if is_nested {
            let moves = ((1.0 / self.survival - 0.9) / self.acceptance).sqrt();
            return (Effort::Narrow { moves: scale(moves) }, moves);
        }
        // Where few moves are accepted, few ascents fail.
        let descent_cost =
            1.0 + f64::from(ASCENTS) * (self.survival / self.acceptance).min(1.0) / 2.0;
        let moves = (MOVES_TO_FORGET / self.acceptance).sqrt();
        let descents = (self.survival * descent_cost).sqrt().recip();
        (
            Effort::Split { moves: scale(moves), descents: scale(descents) },
            moves + descents * descent_cost,
        )
    }

    fn bits(self) -> f64 {
        -libm::log2(self.survival)
    }
}

/// Scores from `first` up in steps of about 4%, and then the failures themselves.
pub(super) fn blind_scores(bottom: Level, first: u32, last: u32) -> Vec<Guess> {
    let scores =
        std::iter::successors(Some(first.max(1)), |score| score.checked_add(1 + score / 28));
    let levels = scores
        .take_while(|&score| score < last)
        .map(|score| Level { score: Some(score), ..bottom });
    levels.chain([bottom]).map(|level| Guess { survival: 0.5, ..Guess::blind(level) }).collect()
}

pub(super) fn guesses(round: &Round, ladder: Ladder) -> Vec<Guess> {
    let (mut acceptance, mut survival) = (0.3, 0.3);
    let guess = |index: usize| {
        let rung = round.plan.rung(index);
        let sum = |count: fn(&Measure) -> u64| {
            round.measures(index).map(|measure| count(measure) as f64).sum::<f64>()
        };
        // A few counts of the rung above steady a rung that has few of its own, or none.
        let steadied =
            |hits: f64, tries: f64, above: f64| ((hits + 3.0) / (tries + 3.0 / above)).max(1e-9);
        let (hits, tries) = (sum(|measure| measure.hits), sum(|measure| measure.tries));
        if !matches!(rung.effort, Effort::Direct { .. }) {
            acceptance =
                steadied(sum(|measure| measure.accepted), sum(|measure| measure.moves), acceptance);
            survival = steadied(hits, tries, survival);
            // Scores that nobody reached are thinned out, until a larger round can tell.
            if tries == 0.0 && rung.level.score.is_some() {
                survival = survival.max(0.6);
            }
        }
        let rate = round.measures(index).map(|measure| measure.rate).sum::<f64>()
            / round.complete().len() as f64;
        // One stalled chain can sit on a failure, so the share is that of the typical replica.
        let shares = round
            .measures(index)
            .map(|measure| measure.failures as f64 / measure.hits.max(1) as f64);
        let failing = shares.sum::<f64>() / round.complete().len() as f64;
        Guess { level: rung.level, rate, acceptance, survival, failing }
    };
    let guesses: Vec<Guess> = round.plan.span(ladder).map(guess).collect();
    if guesses.first().is_some_and(|top| top.level.score.is_some()) {
        respace(&guesses)
    } else {
        guesses
    }
}

/// Ends a ladder of scores where failures are common, and evens out its steps.
fn respace(old: &[Guess]) -> Vec<Guess> {
    let (&(mut bottom), scored) = old.split_last().expect("a ladder");
    let end = scored.iter().position(|guess| guess.failing >= FAILING_SHARE);
    let mut new = vec![scored[0]];
    for &guess in &scored[1..end.map_or(scored.len(), |end| end + 1)] {
        let count = new.len();
        let above = &mut new[count - 1];
        if count > 1 && above.bits() + guess.bits() < 1.25 * STEP_BITS {
            *above = Guess {
                acceptance: above.acceptance,
                survival: above.survival * guess.survival,
                ..guess
            };
            continue;
        }
        let (from, to) = (above.level.score.unwrap_or(0), guess.level.score.unwrap_or(0));
        let width = to.saturating_sub(from);
        let room = if count + old.len() < MAX_RUNGS / 2 { width.clamp(1, 3) } else { 1 };
        let parts = ((guess.bits() / STEP_BITS).round() as u32).clamp(1, room);
        new.extend((0..parts).rev().map(|left| Guess {
            level: Level { score: Some(to - width / parts * left), ..guess.level },
            survival: libm::pow(guess.survival, f64::from(parts).recip()),
            ..guess
        }));
    }
    let last = new[new.len() - 1];
    if end.is_some() {
        (bottom.acceptance, bottom.survival) = (last.acceptance, last.failing);
    } else if bottom.survival < FAILING_SHARE / 2.0 {
        let score = last.level.score.map(|score| score.saturating_add(1 + score / 8));
        new.push(Guess {
            level: Level { score, ..last.level },
            rate: 0.0,
            survival: 0.3,
            ..bottom
        });
    }
    new.push(bottom);
    new
}
