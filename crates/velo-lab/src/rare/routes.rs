//! Sending out scouts, and turning their routes into the main ladder of a round.

use serde::{Deserialize, Serialize};

use super::bands::{Band, MAX_BANDS};
use super::loads::Loads;
use super::plan::{Effort, Focus, Level, MAX_STEPS, Plan, Rung};
use super::record::RareRecord;
use super::scout::{Brief, Route};
use super::statistic::Statistic;
use crate::error::Result;
use crate::point::Point;

/// Scouts pay off from a budget of so many decodings, and so many more for each position.
const LEAST_BUDGET: (f64, f64) = (200_000.0, 500.0);
/// The effort of a scout that has no statistic yet, and the least of any other.
const LEAST_EFFORT: f64 = 150.0;
/// The work of the leading band's scout, over that of a replica of the coming round.
const SCOUT_SHARE: f64 = 0.6;
/// The passes before the first round that has bands. Each learns from the one before.
const FIRST_PASSES: usize = 3;
/// The further passes that new bands may cause before a round.
const MOST_EXTRA_PASSES: usize = 3;
/// A band that is within so many bits of the leading one is cut down to a single threshold.
const LEADING_BITS: f64 = 3.0;
/// A scout turns back so many bits below the leading band, or at this rate if none leads yet.
const DEPTH_BITS: f64 = 32.0;
const LOG2_DEEPEST: f64 = -400.0;
/// The least effort of a band, over that of the leading one.
const LEAST_SHARE: f64 = 0.1;

/// One scout for each band.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pass {
    /// The number of the round that it prepares.
    pub round: usize,
    pub trips: Vec<Trip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Trip {
    pub brief: Brief,
    pub route: Option<Route>,
}

impl Pass {
    pub fn is_complete(&self) -> bool {
        self.trips.iter().all(|trip| trip.route.is_some())
    }

    pub fn routes(&self) -> impl Iterator<Item = (&Brief, &Route)> + Clone {
        self.trips.iter().filter_map(|trip| Some((&trip.brief, trip.route.as_ref()?)))
    }

    /// log2 of the highest rate of failures that a scout found.
    pub fn log2_best(&self) -> Option<f64> {
        let found = self.routes().filter(|(_, route)| route.has_failures);
        found.map(|(_, route)| route.log2_rate).reduce(f64::max)
    }

    /// See [`Plan::has_forecasts`].
    pub fn has_forecasts(&self) -> bool {
        let mut given = self.trips.iter().filter_map(|trip| trip.brief.statistic.as_ref());
        given.any(Statistic::has_suspects)
            || self.routes().any(|(_, route)| {
                route.statistic.has_suspects()
                    || route.lesson.has_suspects()
                    || route.legs.iter().any(|leg| leg.stride.runs > 0)
            })
    }

    pub fn is_sound(&self, point: &Point) -> bool {
        let bands: Vec<Band> = self.trips.iter().map(|trip| trip.brief.band).collect();
        Band::are_apart(&bands)
            && self.trips.iter().all(|trip| trip.brief.fits(point))
            && self.routes().all(|(brief, route)| check_route(point, brief, route).is_ok())
    }
}

/// Refuses a route from which no ladder could be made.
pub(super) fn check_route(point: &Point, brief: &Brief, route: &Route) -> Result<()> {
    let mut plan = Plan { chains: 1, ..Plan::default() };
    if route.fits(point, brief) {
        add_band(&mut plan, route, 1.0);
    }
    plan.check(point)
}

pub(super) fn are_worthwhile(point: &Point, budget: f64) -> bool {
    let (code, (fixed, for_each)) = (point.code(), LEAST_BUDGET);
    Loads::suits(code)
        && point.settings().errors.overlap().is_none()
        && budget >= fixed + for_each * f64::from(code.w() + code.t)
}

/// The next pass before a round whose replicas take `effort` decodings each, if it needs another.
pub(super) fn next_pass(record: &RareRecord, effort: f64) -> Option<Pass> {
    let (point, round) = (record.point(), record.rounds.len());
    let Some(last) = record.passes.last() else {
        let (effort, depth) = (LEAST_EFFORT as u64, LOG2_DEEPEST as i32);
        let trip =
            |band| Trip { brief: Brief { band, statistic: None, effort, depth }, route: None };
        let bands = Band::ALL.cut(point, usual_syndrome_weight(point));
        return Some(Pass { round, trips: bands.into_iter().map(trip).collect() });
    };
    let depth = last.log2_best().map_or(LOG2_DEEPEST, |best| best - DEPTH_BITS);
    let (mut trips, mut count, mut is_raw) = (Vec::new(), last.trips.len(), false);
    for ((brief, route), lag) in last.routes().zip(lags(record, last)) {
        let mut parts = vec![brief.band];
        if lag <= LEADING_BITS && count + 2 <= MAX_BANDS {
            parts = brief.band.cut(point, route.syndrome_weight);
            count += parts.len() - 1;
        }
        is_raw |= parts.len() > 1 || brief.statistic.is_none() && lag <= LEADING_BITS;
        trips.extend(parts.into_iter().map(|band| {
            // A minor band's few moves need well-placed rungs, so its scout gets more than its share.
            let share = if band.holds(route.syndrome_weight) { share(lag) } else { LEAST_SHARE };
            let effort =
                (SCOUT_SHARE * effort * share.sqrt() / route.need()).max(LEAST_EFFORT) as u64;
            let (statistic, effort) = (Some(route.lesson.clone()), effort.min(MAX_STEPS));
            Trip { brief: Brief { band, statistic, effort, depth: depth as i32 }, route: None }
        }));
    }
    let done = record.passes.iter().filter(|pass| pass.round == round).count();
    let due = if done == record.passes.len() { FIRST_PASSES } else { 1 };
    (done < due || is_raw && done < due + MOST_EXTRA_PASSES).then_some(Pass { round, trips })
}

/// Gives a plan the main ladder of a complete pass, on which a replica takes about `effort` decodings.
pub(super) fn lay(plan: &mut Plan, record: &RareRecord, pass: &Pass, effort: f64) {
    let shares: Vec<f64> = lags(record, pass).into_iter().map(share).collect();
    let total: f64 = shares.iter().sum();
    for ((_, route), share) in pass.routes().zip(shares) {
        add_band(plan, route, effort * share / total);
    }
}

fn add_band(plan: &mut Plan, route: &Route, effort: f64) {
    let everything = Level { score: Some(0), focus: Some(Focus::NONE), ..route.legs[0].level };
    plan.main.push(Rung { level: everything, effort: Effort::Direct { trials: 1 } });
    let scale = effort / route.need() / f64::from(plan.chains);
    plan.main.extend(route.legs.iter().map(|leg| {
        let moves = ((scale * leg.need() / leg.work) as u64).clamp(1, MAX_STEPS);
        Rung { level: leg.level, effort: Effort::Drift { moves, stride: leg.stride } }
    }));
    plan.statistics.push(route.statistic.clone());
}

/// How many bits each band is behind the leading one, by its scout or, better, by the last round.
fn lags(record: &RareRecord, pass: &Pass) -> Vec<f64> {
    let measured = |band: Band| {
        let round = record.rounds.last()?;
        let bottom = round.plan.bands().find(|(other, _)| *other == band)?.1.end - 1;
        Some(libm::log2(round.sample(bottom).mean())).filter(|log2| log2.is_finite())
    };
    let log2_rate = |(brief, route): (&Brief, &Route)| {
        // A scout that found no failure has only a rate above theirs.
        let own = route.log2_rate - if route.has_failures { 0.0 } else { 2.0 * LEADING_BITS };
        measured(brief.band).map_or(own, |measured| (2.0 * measured + own) / 3.0)
    };
    let rates: Vec<f64> = pass.routes().map(log2_rate).collect();
    let best = rates.iter().copied().fold(f64::MIN, f64::max);
    rates.iter().map(|rate| best - rate).collect()
}

/// Effort in proportion to the rate would be best, if the rates were known and no replica could die.
fn share(lag: f64) -> f64 {
    libm::exp2(-lag / 3.0).max(LEAST_SHARE)
}

fn usual_syndrome_weight(point: &Point) -> u32 {
    let (r, d) = (f64::from(point.r()), f64::from(point.d()));
    (r * (1.0 - libm::pow(1.0 - 2.0 * d / r, point.t().into())) / 2.0) as u32
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::random::{Purpose, Stream};
    use crate::rare::record::Replica;
    use crate::rare::scout::scout;
    use crate::rare::task::{Found, Job, Task};
    use crate::rare::walker::Walker;
    use crate::{Backend, Decoder, Run, Settings};

    /// Replicas are unbiased however short they are, so a fault of symmetry in a move, or of a weight,
    /// would show as a gap from plain simulation.
    #[test]
    fn tilted_bands_agree_with_plain_simulation() {
        for (r, noise, keys, errors) in
            [(269, 0, "uniform", "uniform"), (349, 2, "type2:3", "gathering:200,1")]
        {
            let mut settings = Settings::new(r, 9, 8, Decoder::Bgf);
            (settings.keys, settings.errors) = (keys.parse().unwrap(), errors.parse().unwrap());
            (settings.noise, settings.iterations) = (noise, Some(2));
            settings.threshold = "fixed:7".parse().unwrap();
            let point = settings.point().unwrap();

            let (mut plan, usual) =
                (Plan { chains: 4, ..Plan::default() }, usual_syndrome_weight(&point));
            for band in [Band(0, usual - 8), Band(usual - 7, u32::MAX)] {
                let trip = |statistic| {
                    let mut watch = |_| ControlFlow::Continue(());
                    let mut walker = Walker::new(&point, Backend::selected(), &mut watch);
                    let stream = Stream::new(1, point.code(), Purpose::Splitting, 0);
                    let brief = Brief { band, statistic, effort: 400, depth: -40 };
                    scout(&point, &brief, &mut walker, stream).ok().unwrap()
                };
                add_band(&mut plan, &trip(Some(trip(None).lesson)), 1000.0);
            }
            assert!(plan.main.iter().any(|rung| rung.level.focus().tilt > 0), "{plan:?}");

            let rate = |index| {
                let job = Job::Replica {
                    round: 0,
                    index,
                    plan: plan.clone(),
                    replica: Replica::default(),
                };
                let task = Task { point: point.clone(), seed: 1, job };
                let result = task.run(Backend::selected(), |_| ControlFlow::Continue(()));
                let Found::Replica { replica, .. } = result.unwrap().unwrap().found else {
                    panic!()
                };
                plan.bands().map(|(_, span)| replica.measures[span.end - 1].rate).sum::<f64>()
            };
            let rates: Vec<f64> = (0..400).map(rate).collect();
            let mean = rates.iter().sum::<f64>() / 400.0;
            let variance =
                rates.iter().map(|rate| (rate - mean).powi(2)).sum::<f64>() / (400.0 * 399.0);
            let plain = Run::new(100_000).simulate(&point).unwrap().tally().rate().estimate();
            let error = (variance + plain / 1e5).sqrt();
            println!("{point}: {mean:.5} ± {error:.5} against {plain:.5}");
            assert!((mean - plain).abs() < 3.5 * error && error < 0.1 * plain);
        }
    }
}
