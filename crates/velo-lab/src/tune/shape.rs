//! What a tuner varies: a decoder's constants as real numbers of like effect, called genes.

use serde::{Deserialize, Serialize};
use velo_ring::DecoderSchedule;
use velo_ring::schedule::{Pass, SLOPE_BITS};

use crate::decoder::Decoder;
use crate::error::Result;
use crate::point::{Point, Settings};
use crate::threshold::Threshold;

/// The later passes of a hard word see about this share of the first syndrome's weight.
const LATER_WEIGHT: f64 = 0.8;
/// A slope of one counter for each check, as a schedule writes it.
const UNIT_SLOPE: f64 = (8 << SLOPE_BITS) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Form {
    Schedule,
    Line,
}

/// One gene's first guess, the deviation of the first population from it, and its limits.
pub(super) struct Gene {
    pub start: f64,
    pub spread: f64,
    pub limits: [f64; 2],
}

/// A threshold is two genes: its height at a usual weight of the syndrome, which hardly depends
/// on the other, and its slope as a multiple of the binomial model's.
///
/// A line has just those. A schedule has those of its first pass, a minimum that all passes share,
/// and then the height, slope, hold and memory of each later pass.
pub(super) struct Shape {
    form: Form,
    settings: Settings,
    first_weight: f64,
    model_height: f64,
    model_slope: f64,
}

impl Shape {
    pub fn new(form: Form, point: &Point) -> Result<Self> {
        let (r, d, t) = (point.r(), point.d(), point.t());
        let model =
            Settings { threshold: Threshold::Refit, ..Settings::new(r, d, t, Decoder::Simple) };
        let (slope, intercept) = model.point()?.threshold_line().expect("refit gives a line");
        let even_less_odd = (1.0 - 2.0 * f64::from(d) / f64::from(r)).powf(t.into());
        let first_weight = f64::from(r) * (1.0 - even_less_odd) / 2.0;
        Ok(Self {
            form,
            settings: point.settings().clone(),
            first_weight,
            model_height: intercept + slope * first_weight,
            model_slope: slope,
        })
    }

    fn passes(&self) -> u32 {
        self.settings.iterations.unwrap_or_default()
    }

    /// With a schedule, the search starts closely around it.
    pub fn genes(&self, start: Option<&DecoderSchedule>) -> Vec<Gene> {
        let d = f64::from(self.settings.d);
        // That of a counter.
        let deviation = d.sqrt() / 2.0;
        let gene = |start, spread, limits| Gene { start, spread, limits };
        let height = |start| gene(start, 0.3 * deviation, [0.0, d]);
        // Left free, a slope lets a pass ignore the words whose weights the training lacks.
        let slope = |start| gene(start, 0.15, [0.0, 1.5]);
        if self.form == Form::Line {
            return vec![height(self.model_height), slope(1.0)];
        }
        let minimum = gene(0.45 * d, 0.3 * deviation, [0.3 * d, d]);
        let mut genes = vec![height(self.model_height + 0.5 * deviation), slope(0.7), minimum];
        for number in 1..self.passes() {
            let memory = (8.5 - 1.3 * f64::from(number)).max(1.5);
            genes.extend([
                height(d / 2.0 + 0.5),
                slope(0.3),
                gene(0.0, 0.6 * deviation, [-d.min(64.0), d.min(64.0)]),
                gene(memory, 1.2, [-0.49, 8.49]),
            ]);
        }
        for (gene, value) in genes.iter_mut().zip(start.map_or(Vec::new(), |it| self.genes_of(it)))
        {
            (gene.start, gene.spread) = (value, gene.spread / 2.0);
        }
        genes
    }

    fn usual_weight(&self, number: u32) -> f64 {
        self.first_weight * if number == 0 { 1.0 } else { LATER_WEIGHT }
    }

    fn genes_of(&self, schedule: &DecoderSchedule) -> Vec<f64> {
        let mut genes = Vec::new();
        for number in 0..self.passes() {
            let [intercept, slope, _, hold, memory] = schedule.pass(number).values().map(f64::from);
            let slope = slope / UNIT_SLOPE;
            genes.extend([
                intercept / 8.0 + slope * self.usual_weight(number),
                slope / self.model_slope,
            ]);
            match number {
                0 => genes.push(f64::from(schedule.pass(u32::MAX).minimum) / 8.0),
                _ => genes.extend([hold, memory]),
            }
        }
        genes
    }

    /// The decoder that has these genes.
    pub fn point(&self, genes: &[f64]) -> Point {
        let mut settings = self.settings.clone();
        match self.form {
            Form::Line => settings.threshold = self.line(genes[0], genes[1]),
            Form::Schedule => settings.schedule = Some(self.schedule(genes)),
        }
        settings.point().expect("only constants within their limits have changed")
    }

    fn line(&self, height: f64, slope: f64) -> Threshold {
        let rounded = |value: f64, scale: f64| (value * scale).round() / scale;
        let slope = rounded(slope * self.model_slope, 1e7).clamp(-0.999, 0.999);
        let intercept = rounded(height - slope * self.first_weight, 1e3);
        Threshold::Affine { slope, intercept, minimum: None }
    }

    fn schedule(&self, genes: &[f64]) -> DecoderSchedule {
        let (first, minimum) = ([genes[0], genes[1], 0.0, 0.0], genes[2]);
        let pass = |(number, &[height, slope, hold, memory]): (u32, &[f64; 4])| {
            let slope = (slope * self.model_slope * UNIT_SLOPE).round();
            let intercept = 8.0 * (height - slope / UNIT_SLOPE * self.usual_weight(number));
            Pass::nearest(
                [intercept, slope, 8.0 * minimum, hold, memory].map(|it| it.round() as i32),
            )
        };
        let all = std::iter::once(&first).chain(genes[3..].as_chunks().0);
        let passes: Vec<Pass> = (0..).zip(all).map(pass).collect();
        DecoderSchedule::new(self.settings.r, self.settings.d as u8, &passes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_schedule_is_the_decoder_of_its_own_genes() {
        let text =
            "velo-schedule 1; r 12323; d 71; passes 2; pass 159 139 260 0 0; pass 225 74 260 -2 7";
        let schedule = Some(text.parse().unwrap());
        let point = Settings { schedule, ..Settings::level(1, Decoder::Schedule).unwrap() }
            .point()
            .unwrap();
        let shape = Shape::new(Form::Schedule, &point).unwrap();
        let genes: Vec<f64> =
            shape.genes(schedule.as_ref()).iter().map(|gene| gene.start).collect();
        assert_eq!(shape.point(&genes), point);
    }
}
