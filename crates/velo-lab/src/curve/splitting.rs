//! The rare-event estimates on a curve.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Class, Curve};
use crate::classes::{ErrorClass, KeyClass};
use crate::point::Settings;
use crate::rare::{Component, Pooled, RareRecord};
use crate::stats::normal_reach;

/// What splitting found at one point.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Splitting {
    /// One run for each seed.
    Runs(Vec<RareRecord>),
    /// A row of a table, with the confidence of its interval.
    Row(Component, f64),
}

impl Splitting {
    pub fn rate(&self, confidence: f64) -> Component {
        match self {
            Self::Runs(runs) => match Pooled::new(runs[0].point(), runs, confidence) {
                Some(pooled) => pooled.rate,
                None => {
                    let estimate = runs[0].estimate(confidence);
                    Component { dfr: estimate.dfr, ci: estimate.ci, converged: estimate.converged }
                }
            },
            // The logarithm of a converged estimate is about normal. A lower limit has no such rule.
            Self::Row(rate, own) if rate.converged => {
                let stretch = normal_reach(confidence) / normal_reach(*own);
                let end = |end: f64| (rate.dfr * (end / rate.dfr).powf(stretch)).min(1.0);
                Component { ci: (end(rate.ci.0), end(rate.ci.1)), ..*rate }
            }
            Self::Row(rate, _) => *rate,
        }
    }
}

impl Curve {
    pub(crate) fn has_only_estimates(&self) -> bool {
        self.points.is_empty() && !self.estimates.is_empty()
    }

    /// Puts each rare-event run on the curve of its settings, or on a new curve if there is none.
    /// The seeds of a point are pooled. A run that is only a stratum of another makes no new curve.
    ///
    /// ```no_run
    /// use velo_lab::{Curve, Curves, Fit, Method};
    ///
    /// let read = Curves::read(&["bgf.json"], &[])?;
    /// let fit = Fit::new(&Curve::join(read.curves, &read.rare)[0], Method::Weighted)?;
    /// # Ok::<(), velo_lab::Error>(())
    /// ```
    pub fn join(curves: Vec<Self>, rare: &[RareRecord]) -> Vec<Self> {
        // Settings hold floats, which have no hash.
        let name = |settings: &Settings| format!("{settings:?}");
        let all: HashSet<_> = rare.iter().map(|run| name(run.point().settings())).collect();
        let is_stratum = |own: &Settings| {
            let wider = [
                Settings { keys: KeyClass::Uniform, ..own.clone() },
                Settings { errors: ErrorClass::Uniform, ..own.clone() },
            ];
            wider.iter().any(|wider| wider != own && all.contains(&name(wider)))
        };
        let labels: HashSet<_> = curves.iter().map(|curve| curve.label.clone()).collect();
        let mut first_of_label = HashMap::new();
        let mut points = BTreeMap::<_, Vec<RareRecord>>::new();
        for (index, run) in rare.iter().enumerate() {
            let point = run.point();
            let label = point.curve_label(point.iterations());
            if labels.contains(&label) || !is_stratum(point.settings()) {
                let first = *first_of_label.entry(label.clone()).or_insert(index);
                points.entry((first, label, point.r())).or_default().push(run.clone());
            }
        }
        let alone = points.into_iter().map(|((_, label, r), runs)| {
            let &Settings { keys, errors, d, t, .. } = runs[0].point().settings();
            Self {
                label,
                points: Vec::new(),
                estimates: vec![(r, Splitting::Runs(runs))],
                weights: (Some(d), Some(t)),
                class: Class::new(keys, errors, d, t),
                shares_keys: false,
            }
        });
        absorbed(curves.into_iter().chain(alone).map(|curve| ((), curve)).collect())
            .into_iter()
            .map(|((), curve)| curve)
            .collect()
    }
}

/// Moves the estimates of each curve that has no counts to the first curve with its label.
pub(super) fn absorbed<T>(curves: Vec<(T, Curve)>) -> Vec<(T, Curve)> {
    let (mut all, alone): (Vec<_>, Vec<_>) =
        curves.into_iter().partition(|(_, curve)| !curve.has_only_estimates());
    let mut places: HashMap<String, usize> = all
        .iter()
        .enumerate()
        .rev()
        .map(|(place, (_, curve))| (curve.label.clone(), place))
        .collect();
    for (tag, mut curve) in alone {
        let place = *places.entry(curve.label.clone()).or_insert(all.len());
        match all.get_mut(place) {
            Some((_, host)) if host.weights.1.zip(curve.weights.1).is_none_or(|(a, b)| a == b) => {
                host.estimates.append(&mut curve.estimates);
            }
            _ => all.push((tag, curve)),
        }
    }
    for (_, curve) in &mut all {
        curve.estimates.sort_by(|(r, one), (other_r, other)| {
            let mean = |estimate: &Splitting| estimate.rate(0.95).dfr;
            r.cmp(other_r).then_with(|| mean(one).total_cmp(&mean(other)))
        });
        // The same run, read twice, is no more evidence.
        curve.estimates.dedup_by(|(r, one), (other_r, other)| {
            r == other_r && one.rate(0.95).dfr == other.rate(0.95).dfr
        });
    }
    all
}
