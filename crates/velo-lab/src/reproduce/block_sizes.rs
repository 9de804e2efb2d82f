//! The block sizes that our curves give, beside the papers'.

use super::PaperTable;
use super::families::{self, BIKE_1_L1, Scheme};
use super::papers::{self, NONE, SIZE_TABLES, SizeTable, TARGETS};
use super::report::{Report, label, name};
use crate::curve::Curve;
use crate::decoder::Decoder;
use crate::error::Result;
use crate::plot::Plot;
use crate::point::Point;
use crate::stats::{Fit, Method, Rate};

/// Fewer failures than this say too little about a rate to steer a fit.
const FEWEST_FAILURES: u64 = 10;
/// Above this rate the curves bend towards 1, and a line is only rough.
const HIGHEST_STRAIGHT_RATE: f64 = 0.02;
/// Two points any closer would turn the ripple of the rounded threshold into a slope.
const LEAST_SPAN: u32 = 100;
/// The iteration limits of one decoder that a plot has room for.
const PLOTTED_LIMITS: usize = 3;

impl Report<'_> {
    pub fn block_sizes(&mut self) -> Result<()> {
        let mut is_explained = false;
        for sizes in &SIZE_TABLES {
            if !self.has_curves_of(sizes.table)? {
                continue;
            }
            if !std::mem::replace(&mut is_explained, true) {
                self.explain_fits();
            }
            self.size_table(sizes)?;
            if sizes.table == PaperTable::Shades {
                self.beside_lines(sizes)?;
            } else {
                self.decoders_together(sizes)?;
            }
        }
        if self.has_curves_of(PaperTable::Checks)? { self.checks() } else { Ok(()) }
    }

    fn explain_fits(&mut self) {
        self.paragraph("## Extrapolated block sizes");
        self.paragraph(&format!(
            "Each cell gives the least admissible r at which a fit reaches the rate: ours / the paper's. \
             Our fits take the points with at least {FEWEST_FAILURES} failures. A fit whose lowest rate is \
             far above its target is rough, and a line then tends to give too large an r, because the \
             curves steepen. More trials mend that. A ~ marks the roughest: \
             fewer than three of its curve's points have a rate of at most {HIGHEST_STRAIGHT_RATE}, \
             where the curve no longer bends towards 1. A dash means that there \
             were too few failures for any fit, \"none\" that the fit never reaches the rate, and ? that \
             the paper's figure is not legible in our copy."
        ));
    }

    fn size_table(&mut self, sizes: &SizeTable) -> Result<()> {
        let mut rows = Vec::new();
        for &(decoder, iterations, by_fit) in sizes.rows {
            let curve = self.curve(sizes.scheme, decoder, iterations)?;
            for (method, published) in sizes.fits().into_iter().zip(by_fit) {
                let fit = fit(&curve, method);
                let mut row = vec![curve.label().into(), method.to_string()];
                for (index, target) in TARGETS.into_iter().enumerate() {
                    let ours = match fit.as_ref().map(|fit| fit.least_r(target)) {
                        None => "-".into(),
                        Some(None) => "none".into(),
                        Some(Some(r)) => format!("{}{r}", roughness(&curve)),
                    };
                    row.push(match published.get(index) {
                        None => format!("{ours} / ?"),
                        Some(&NONE) => format!("{ours} / none"),
                        Some(theirs) => format!("{ours} / {theirs}"),
                    });
                }
                row.push(lowest_rate(fit.as_ref()));
                rows.push(row);
            }
        }
        self.paragraph(&format!("### {} ({}, `{}`)", sizes.title, sizes.paper, sizes.table));
        self.table(&["Decoder", "Fit", "2^-23", "2^-64", "2^-128", "Lowest rate in our fit"], rows);
        Ok(())
    }

    /// Shades prints its lines too, so the rates themselves can be compared.
    fn beside_lines(&mut self, sizes: &SizeTable) -> Result<()> {
        let (mut rates, mut plots) = (Vec::new(), Vec::new());
        for (rows, lines) in sizes.rows.chunks(3).zip(papers::SHADES_LINES_AT_9901) {
            let decoder = rows[0].0;
            let mut plot =
                Plot::new().title(format!("{} with no minimum threshold", name(decoder)));
            for (&(_, iterations, [published, _]), at_9901) in rows.iter().zip(lines) {
                let curve = self.curve(sizes.scheme, decoder, iterations)?;
                let line = [(9901.0, at_9901 * 10f64.log2()), (published[2].into(), TARGETS[2])];
                let beside_line = [9901, 10037, 10139].map(|r| {
                    let on_line = line[0].1
                        + (line[1].1 - line[0].1) * (f64::from(r) - line[0].0)
                            / (line[1].0 - line[0].0);
                    format!("{} / {:.2}", log10_rate(rate_at(&curve, r)), on_line / 10f64.log2())
                });
                rates.push([curve.label().into()].into_iter().chain(beside_line).collect());
                plot = plot.curve(curve, None).reference("the paper's line".into(), line);
            }
            plots.push((format!("{}-{decoder}", sizes.plot), plot));
        }
        self.paragraph(
            "log10 of the rate: measured / on the paper's line, which its printed digits fix to about 0.15.",
        );
        self.table(&["Decoder", "r = 9901", "r = 10037", "r = 10139"], rates);
        plots.iter().try_for_each(|(stem, plot)| self.figure(stem, |path| plot.save(path)))
    }

    fn decoders_together(&mut self, sizes: &SizeTable) -> Result<()> {
        let mut plot = Plot::new().title(sizes.title);
        for rows in sizes.rows.chunk_by(|one, next| one.0 == next.0) {
            for &(decoder, iterations, _) in rows.iter().take(PLOTTED_LIMITS) {
                let curve = self.curve(sizes.scheme, decoder, iterations)?;
                let fit = fit(&curve, Method::BestLinear);
                plot = plot.curve(curve, fit);
            }
        }
        self.figure(sizes.plot, |path| plot.save(path))
    }

    fn checks(&mut self) -> Result<()> {
        let curve = self.curve(BIKE_1_L1, Decoder::Bg, 3)?;
        let fit = fit(&curve, Method::BestLinear);
        let row = |&(r, published): &(u32, f64)| {
            let on_line =
                |fit: &Fit| format!("{}{:.2}", roughness(&curve), fit.log2_dfr(r) / 10f64.log2());
            let ours = fit.as_ref().map_or("-".into(), on_line);
            vec![r.to_string(), format!("{ours} / {published:.2}")]
        };
        self.paragraph("## Table 2 of CT (`checks`)");
        self.paragraph(
            "log10 of the rate of BG with 3 iterations: extrapolated by our best linear fit / simulated \
             by CT. A ~ marks a rough fit. A rare-event budget measures these points too.",
        );
        self.table(&["r", "log10 of the rate"], papers::CHECKS.iter().map(row).collect());
        Ok(())
    }

    fn curve(&self, scheme: Scheme, decoder: Decoder, iterations: u32) -> Result<Curve> {
        let rate = |point: &Point| (point.r(), self.record(point).tally().rate_within(iterations));
        let points = families::points(scheme, decoder, iterations)?;
        Curve::new(label(decoder, iterations), points.iter().map(rate))
    }
}

fn rate_at(curve: &Curve, r: u32) -> Rate {
    curve.points().iter().find(|point| point.0 == r).map_or_else(Rate::default, |point| point.1)
}

/// The block sizes that have enough failures, at a rate no higher than this.
fn usable(curve: &Curve, highest_rate: f64) -> Vec<u32> {
    let is_usable =
        |rate: Rate| rate.failures() >= FEWEST_FAILURES && rate.estimate() <= highest_rate;
    curve.points().iter().filter(|&&(_, rate)| is_usable(rate)).map(|&(r, _)| r).collect()
}

fn is_rough(curve: &Curve) -> bool {
    usable(curve, HIGHEST_STRAIGHT_RATE).len() < 3
}

fn roughness(curve: &Curve) -> &'static str {
    if is_rough(curve) { "~" } else { "" }
}

fn fit(curve: &Curve, method: Method) -> Option<Fit> {
    let all = usable(curve, 1.0);
    let &[.., last] = &all[..] else { return None };
    let sizes = match method {
        Method::TwoPoint => vec![*all.iter().rfind(|&&r| r + LEAST_SPAN <= last)?, last],
        // CT's parabola also follows the bend.
        Method::Quadratic => all,
        _ if is_rough(curve) => all.last_chunk::<3>()?.to_vec(),
        _ => usable(curve, HIGHEST_STRAIGHT_RATE),
    };
    Fit::new(&curve.clone().only(|r| sizes.contains(&r)), method).ok()
}

fn lowest_rate(fit: Option<&Fit>) -> String {
    let lowest =
        fit.and_then(|fit| fit.points().iter().map(|(_, rate)| rate.log2()).min_by(f64::total_cmp));
    lowest.map_or("-".into(), |log2| format!("2^{log2:.1}"))
}

fn log10_rate(rate: Rate) -> String {
    let (low, high) = rate.interval(0.95);
    if rate.failures() == 0 {
        return format!("below {:.2}", high.log10());
    }
    format!("{:.2} [{:.2}, {:.2}]", rate.estimate().log10(), low.log10(), high.log10())
}
