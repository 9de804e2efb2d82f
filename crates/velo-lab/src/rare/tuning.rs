//! Choosing a round's ladders and effort from the round before it.
//!
//! A plan is fixed before its replicas start, so nothing here can bias them.

use super::estimate::MINOR;
use super::guess::{Guess, blind_scores, guesses};
use super::plan::{Effort, Ladder, Level, MAX_CHAINS, MAX_STEPS, Plan, Rung};
use super::record::{RareRecord, Round, Survey};
use super::routes;
use crate::classes::ErrorClass;
use crate::point::Point;

/// The decodings of one replica at each rung of the first round.
const FIRST_EFFORT: f64 = 160.0;
/// Plain simulation needs no mixing, so a ladder starts at the lowest level at which this share of
/// its effort has this many hits.
const DIRECT_SHARE: f64 = 0.15;
const DIRECT_HITS: f64 = 30.0;
/// The rival's share of the effort, in a round that only tunes the next and in one that counts.
const RIVAL_SHARES: [f64; 2] = [0.4, 0.1];
/// The rival takes over when its lower quartile is this many times that of the main ladder.
const RIVAL_LEAD: f64 = 1.5;
/// A stratum is rare if it holds under 2^this of all errors.
const LOG2_RARE_STRATUM: f64 = -6.0;
/// A floor this far below the whole is left to the main ladder.
const NEGLIGIBLE: f64 = 1.0 / 256.0;

/// The chains of a plan with bands. Its deep rungs mix slowly, so they are few and long.
const BANDED_CHAINS: u32 = 4;

/// The level at which a floor ladder ends, if the point can have one.
pub(super) fn lowest_stratum(point: &Point) -> Option<Level> {
    let code = point.code();
    let is_rare = |class: &ErrorClass| {
        class.check(code).is_ok() && class.log2_density(code) < LOG2_RARE_STRATUM
    };
    let strata = (1..=code.d.min(code.t)).rev().map(ErrorClass::NearN);
    let lowest = strata.take_while(is_rare).last();
    lowest.filter(|_| point.settings().errors == ErrorClass::Uniform).map(Level::of)
}

/// The first plan, in which a replica takes at most about `limit` decodings.
pub(super) fn first_plan(record: &RareRecord, survey: Survey, limit: f64) -> Plan {
    let (point, bottom) = (record.point(), record.bottom());
    let ladder = |bottom: Level, height: u32| {
        let levels = std::iter::successors(Some(bottom), |level| level.above(point.code()));
        let mut guesses: Vec<Guess> = levels.take(height as usize + 1).map(Guess::blind).collect();
        guesses.reverse();
        guesses
    };
    let harder = ladder(bottom, survey.main);
    let scores = blind_scores(bottom, survey.score, point.iterations().saturating_mul(point.t()));
    // An overlap ladder measures many strata at once. Elsewhere scores are usually the better.
    let (main, rival) = match (harder.len(), scores.len()) {
        (1, _) | (_, 1) => (harder, Vec::new()),
        _ if bottom.is_stratum() => (harder, scores),
        _ => (scores, harder),
    };
    let floor = lowest_stratum(point).zip(survey.floor).filter(|_| main.len() > 1);
    let floor = floor.map_or(Vec::new(), |(bottom, height)| ladder(bottom, height));
    let effort = FIRST_EFFORT.min(limit / (main.len() + rival.len() + floor.len()) as f64);
    assemble(
        point,
        [&main, &rival, &floor].map(|ladder| (&ladder[..], effort * ladder.len() as f64)),
    )
}

/// Whether the rival of a round did so much better that it is to be the main ladder.
fn has_rival_won(record: &RareRecord, last: &Round) -> bool {
    let [ours, theirs] = [Ladder::Main, Ladder::Rival].map(|ladder| record.sample(last, &[ladder]));
    // A ladder of overlaps also gives the strata above, so it gives way only to a much better one.
    let is_of_strata = last.plan.main[0].level.is_stratum();
    let lead = if is_of_strata {
        (RIVAL_LEAD * RIVAL_LEAD) * (RIVAL_LEAD * RIVAL_LEAD)
    } else {
        RIVAL_LEAD
    };
    theirs.lower_quartile() > lead * ours.lower_quartile()
        && theirs.lower_quartile() > ours.mean() / 64.0
}

/// The higher of the main ladder's rate and the rival's.
fn best_rate(record: &RareRecord, last: &Round) -> f64 {
    f64::max(
        record.sample(last, &[Ladder::Main]).mean(),
        record.sample(last, &[Ladder::Rival]).mean(),
    )
}

fn is_direct(record: &RareRecord, last: &Round, effort: f64) -> bool {
    let rate = best_rate(record, last) + record.sample(last, &[Ladder::Floor]).mean();
    last.plan.main.len() == 1 || rate * effort >= DIRECT_HITS
}

/// Whether the next round, whose replicas take `effort` decodings, is to try a ladder for each band.
pub(super) fn wants_bands(record: &RareRecord, last: &Round, effort: f64) -> bool {
    !(is_direct(record, last, effort) || last.plan.is_banded() && has_rival_won(record, last))
}

/// A plan in which a replica takes about `effort` decodings.
pub(super) fn next_plan(
    record: &RareRecord,
    last: &Round,
    effort: f64,
    is_for_tuning: bool,
) -> Plan {
    let [mut rival, mut floor] = [Ladder::Rival, Ladder::Floor].map(|ladder| guesses(last, ladder));
    let mut main = if last.plan.is_banded() { Vec::new() } else { guesses(last, Ladder::Main) };
    if has_rival_won(record, last) {
        std::mem::swap(&mut main, &mut rival);
    }
    let (found, unseen) = record.floor_found_and_unseen(last);
    let (ours, mut rate) = (record.sample(last, &[Ladder::Main]), best_rate(record, last));
    // A floor is the easier to measure, so it gets much only beside a main ladder that is surely small.
    let is_all_floor = ours.is_rough_guide() && ours.generous_mean() < MINOR * found;
    let mut floor_share = if is_all_floor { 0.6 } else { 0.15 };
    let is_direct = is_direct(record, last, effort);
    // Scouts that found no failure are followed only if no other ladder found one either.
    let pass = record.passes.last().filter(|pass| {
        let is_fresh = pass.round == record.rounds.len();
        !is_direct && (main.is_empty() || is_fresh && (pass.log2_best().is_some() || rate == 0.0))
    });
    if let Some(pass) = pass {
        let others =
            if main.is_empty() { record.sample(last, &[Ladder::Rival]).mean() } else { rate };
        rate = rate.max(pass.log2_best().map_or(0.0, libm::exp2));
        if !main.is_empty() {
            rival = std::mem::take(&mut main);
        }
        if others <= NEGLIGIBLE * rate {
            rival.clear();
        }
    } else if main.is_empty() {
        main.push(Guess::blind(record.bottom()));
    }
    if is_direct {
        rival.clear();
        if !main[0].level.is_stratum() {
            main.drain(..main.len() - 1);
        }
    }
    if is_direct || floor.is_empty() || found.max(unseen) < NEGLIGIBLE * rate {
        (floor, floor_share) = (Vec::new(), 0.0);
    }
    let is_contest = is_for_tuning && pass.is_none();
    let rival_share = if rival.is_empty() { 0.0 } else { RIVAL_SHARES[usize::from(!is_contest)] };
    let (steps, rest) = (effort / decodes_for_planned(last), 1.0 - floor_share);
    let mut plan = assemble(
        record.point(),
        [
            (&main, steps * rest * (1.0 - rival_share)),
            (&rival, steps * rest * rival_share),
            (&floor, steps * floor_share),
        ],
    );
    if let Some(pass) = pass {
        routes::lay(&mut plan, record, pass, effort * rest * (1.0 - rival_share));
    }
    plan
}

/// A proposal that leaves a class costs no decoding.
fn decodes_for_planned(round: &Round) -> f64 {
    let is_narrow = |&index: &usize| matches!(round.plan.rung(index).effort, Effort::Narrow { .. });
    let measures = (0..round.plan.len()).filter(is_narrow).flat_map(|index| round.measures(index));
    let (decodes, moves) = measures.fold((1.0, 1.0), |(decodes, moves), measure| {
        (decodes + measure.decodes as f64, moves + measure.moves as f64)
    });
    // Trials and descents always cost one, and are about half of the effort.
    0.5 + 0.5 * f64::min(decodes / moves, 1.0)
}

fn assemble(point: &Point, ladders: [(&[Guess], f64); 3]) -> Plan {
    let (main, main_effort) = ladders[0];
    // Longer chains mix better, and more of them keep more kinds of failure. Small codes mix sooner.
    let length = (f64::from(point.code().w() + point.t()).sqrt() / 2.0).min(8.0);
    let chains = match main.len() {
        0 => BANDED_CHAINS,
        rungs => (((main_effort / rungs as f64).sqrt() / length) as u32).clamp(4, MAX_CHAINS),
    };
    let [main, rival, floor] = ladders.map(|(guesses, effort)| spread(guesses, effort, chains));
    Plan { chains, main, rival, floor, statistics: Vec::new() }
}

/// Shares the decodings of one replica among the rungs of a ladder.
fn spread(guesses: &[Guess], effort: f64, chains: u32) -> Vec<Rung> {
    let Some(first) = guesses.first() else { return Vec::new() };
    let is_nested = first.level.score.is_some();
    let steps = |count: f64| ((count / f64::from(chains)).round() as u64).clamp(1, MAX_STEPS);
    let is_easy = |guess: &Guess| guess.rate * DIRECT_SHARE * effort >= DIRECT_HITS;
    let top = guesses.iter().rposition(is_easy).unwrap_or(0);
    let (direct, split) = guesses.split_at(top + 1);
    // Levels above the top matter only if they are strata.
    let direct = &direct[direct.iter().position(|guess| guess.level.is_stratum()).unwrap_or(top)..];
    let direct_share = DIRECT_SHARE.max(1.0 / (1 + split.len()) as f64);

    let need = |guess: &Guess| guess.rate.max(1e-12).sqrt().recip();
    let trials = direct_share * effort / direct.iter().map(need).sum::<f64>();
    let cost: f64 = split.iter().map(|guess| guess.effort(is_nested, steps).1).sum();
    let scale = |count: f64| steps(count * (1.0 - direct_share) * effort / cost);
    let direct = direct.iter().map(|guess| Rung {
        level: guess.level,
        effort: Effort::Direct { trials: steps(trials * need(guess)) },
    });
    let split = split
        .iter()
        .map(|guess| Rung { level: guess.level, effort: guess.effort(is_nested, scale).0 });
    direct.chain(split).collect()
}
