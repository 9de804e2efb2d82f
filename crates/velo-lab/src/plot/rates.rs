//! Failure rates against r or t, counted and estimated, with their fits.

use super::chart::{Drawing, Mark, Place};
use super::{Plot, check_count, percent, samples};
use crate::curve::Curve;
use crate::error::{Result, bad_data, require};
use crate::rare::Component;
use crate::stats::Fit;

/// One rate, in the units of the axes.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    x: f64,
    /// The rate, or the limit if there is no more.
    y: f64,
    interval: Option<(f64, f64)>,
    mark: Mark,
}

impl Spot {
    /// An estimate that has not even a lower limit has no spot.
    pub fn estimated(x: u32, rate: Component, height: impl Fn(f64) -> f64) -> Option<Self> {
        let (x, low, high) = (x.into(), height(rate.ci.0), height(rate.ci.1));
        (rate.ci.0 > 0.0).then(|| match rate.converged {
            true => Self { x, y: height(rate.dfr), interval: Some((low, high)), mark: Mark::Ring },
            false => Self { x, y: low, interval: None, mark: Mark::LowerLimit },
        })
    }
}

/// The spots of one colour.
pub(super) struct Series {
    pub label: String,
    pub spots: Vec<Spot>,
}

/// The series with this label, which is added if it is new.
pub(super) fn series_of(all: &mut Vec<Series>, label: String) -> &mut Series {
    let index = all.iter().position(|series| series.label == label).unwrap_or(all.len());
    all.extend((index == all.len()).then(|| Series { label, spots: Vec::new() }));
    &mut all[index]
}

impl Plot {
    /// `unit` is the number of bits in one step of the y axis.
    pub(super) fn draw_rates(&self, unit: f64) -> Result<Drawing> {
        let confidence = self.level();
        // Joining puts the curves of nothing but estimates last, and each fit must keep its colour.
        let mut own: Vec<_> = self.curves.iter().collect();
        own.sort_by_key(|(curve, _)| curve.has_only_estimates());
        let curves = own.iter().map(|(curve, _)| curve.clone()).collect();
        let mut all = Vec::new();
        for curve in Curve::join(curves, &self.rare) {
            let spots = spots(&curve, confidence, unit);
            if !self.is_against_t {
                all.push(Series { label: curve.label().into(), spots });
                continue;
            }
            let Some(t) = curve.t() else {
                bad_data!("a plot against t needs the error weights; give the table a column t");
            };
            for spot in spots {
                let label = label_without_t(curve.label(), t, spot.x);
                series_of(&mut all, label).spots.push(Spot { x: t.into(), ..spot });
                check_count(all.len())?;
            }
        }
        let has_data = !self.curves.is_empty() || !self.rare.is_empty();
        if has_data && all.iter().all(|series| series.spots.is_empty()) {
            bad_data!("there is nothing to plot: no point has a count or even a lower limit");
        }
        let labels: Vec<_> = all.iter().map(|series| series.label.clone()).collect();
        let mut drawing = self.draw_series(all)?;
        for (index, (curve, fit)) in own.into_iter().enumerate() {
            let host = labels.iter().position(|label| label == curve.label());
            let style = host.filter(|_| curve.has_only_estimates()).unwrap_or(index);
            if let Some(fit) = fit {
                require!(
                    !self.is_against_t,
                    "a fit is a function of r, so a plot against t has none"
                );
                self.draw_fit(&mut drawing, style, fit, unit);
            }
        }
        drawing.explain("extrapolated", &[Mark::Dashed]);
        drawing.explain(&format!("{} interval of the fit", percent(confidence)), &[Mark::Band]);
        Ok(drawing)
    }

    /// Draws each series as one joined curve.
    pub(super) fn draw_series(&self, all: Vec<Series>) -> Result<Drawing> {
        check_count(all.len())?;
        let named = all.iter().filter(|series| !series.spots.is_empty());
        require!(
            self.labels.is_empty() || self.labels.len() == named.clone().count(),
            "there are {} labels for these curves: {}",
            self.labels.len(),
            Vec::from_iter(named.map(|series| format!("{:?}", series.label))).join(", ")
        );
        let (mut drawing, mut labels) = (Drawing::default(), self.labels.iter());
        for (style, Series { label, mut spots }) in all.into_iter().enumerate() {
            // Where an x has several spots, the line takes the most precise.
            let doubt = |spot: &Spot| spot.interval.map_or(f64::INFINITY, |(low, high)| high - low);
            spots.sort_by(|a, b| a.x.total_cmp(&b.x).then(doubt(a).total_cmp(&doubt(b))));
            let mut joined = spots.clone();
            joined.retain(|spot| spot.mark != Mark::UpperLimit);
            joined.dedup_by_key(|spot| spot.x);
            let is_sure = |pair: &[Spot]| pair.iter().all(|spot| spot.interval.is_some());
            let pairs: Vec<_> = joined.windows(2).collect();
            for stretch in pairs.chunk_by(|a, b| is_sure(a) == is_sure(b)) {
                let mark = if is_sure(stretch[0]) { Mark::Solid } else { Mark::Dotted };
                let path = [stretch[0][0]].into_iter().chain(stretch.iter().map(|pair| pair[1]));
                drawing.add(Some(style), mark, path.map(|spot| (spot.x, spot.y)).collect());
            }
            let ends =
                |spot: &Spot| spot.interval.map(|(low, high)| [(spot.x, low), (spot.x, high)]);
            drawing.add(Some(style), Mark::Bars, spots.iter().filter_map(ends).flatten().collect());
            for mark in [Mark::UpperLimit, Mark::LowerLimit, Mark::Ring, Mark::Dot] {
                let own = spots.iter().filter(|spot| spot.mark == mark);
                drawing.add(Some(style), mark, own.map(|spot| (spot.x, spot.y)).collect());
            }
            if let Some(best) = spots.iter().map(|spot| spot.mark).max() {
                let marks = if best < Mark::Ring { &[best][..] } else { &[Mark::Solid, best] };
                drawing.name(labels.next().unwrap_or(&label), style, marks);
            }
        }
        let interval = format!("{} interval", percent(self.level()));
        drawing.explain(&format!("counted, {interval}"), &[Mark::Bars, Mark::Dot]);
        drawing.explain("no failure: upper limit", &[Mark::UpperLimit]);
        drawing.explain(&format!("splitting, converged, {interval}"), &[Mark::Bars, Mark::Ring]);
        drawing.explain("splitting, not converged: lower limit", &[Mark::Dotted, Mark::LowerLimit]);
        Ok(drawing)
    }

    fn draw_fit(&self, drawing: &mut Drawing, style: usize, fit: &Fit, unit: f64) {
        let sizes = fit.block_sizes();
        let (first, last) = (sizes[0], sizes[sizes.len() - 1]);
        let goals =
            self.reach.into_iter().chain(self.log2_target.and_then(|rate| fit.least_r(rate)));
        let (start, end) = goals.fold((first, last), |(start, end), r| (start.min(r), end.max(r)));
        let sampled = |from: u32, to: u32, log2: &dyn Fn(u32) -> f64| -> Vec<Place> {
            let sizes = samples(from.into(), to.into()).map(f64::round).filter(|_| from < to);
            let mut places: Vec<_> = sizes.map(|r| (r, log2(r as u32) / unit)).collect();
            places.dedup();
            places
        };
        for (mark, from, to) in
            [(Mark::Fitted, first, last), (Mark::Dashed, start, first), (Mark::Dashed, last, end)]
        {
            drawing.add(Some(style), mark, sampled(from, to, &|r| fit.log2_dfr(r)));
        }
        let mut band = sampled(start, end, &|r| fit.interval(r, self.level()).0);
        band.extend(sampled(start, end, &|r| fit.interval(r, self.level()).1).into_iter().rev());
        drawing.add(Some(style), Mark::Band, band);

        let label = format!("{} fit", fit.method());
        let mut fits = self.curves.iter().filter_map(|(_, fit)| fit.as_ref());
        if fits.all(|other| other.method() == fit.method()) {
            drawing.explain(&label, &[Mark::Fitted]);
        } else {
            drawing.name(&label, style, &[Mark::Fitted]);
        }
    }
}

/// A point with no failure shows only the upper end of its interval.
fn spots(curve: &Curve, confidence: f64, unit: f64) -> Vec<Spot> {
    let height = |rate: f64| rate.log2() / unit;
    let counted = curve.points().iter().map(|&(r, rate)| {
        let (x, (low, high)) = (r.into(), rate.interval(confidence));
        let interval = Some((height(low), height(high)));
        match rate.failures() {
            0 => Spot { x, y: height(high), interval: None, mark: Mark::UpperLimit },
            _ => Spot { x, y: height(rate.estimate()), interval, mark: Mark::Dot },
        }
    });
    let estimated = curve.estimates().iter();
    counted
        .chain(estimated.filter_map(|(r, one)| Spot::estimated(*r, one.rate(confidence), height)))
        .collect()
}

/// The label that a curve shares with those that differ from it only in t.
fn label_without_t(label: &str, t: u32, r: f64) -> String {
    let is_weight = |part: &str| part.to_lowercase().starts_with("t = ");
    let noise = format!("noise {}", t / 2);
    let parts = label.split(", ").filter(|part| !part.is_empty() && !is_weight(part));
    // BIKE-3's noise follows t.
    let parts =
        parts.map(|part| if part.replace(" = ", " ") == noise { "noise t/2" } else { part });
    Vec::from_iter(parts.chain([format!("r = {r}").as_str()])).join(", ")
}
