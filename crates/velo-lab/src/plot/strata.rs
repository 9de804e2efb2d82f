//! The strata of rare-event estimates: each class's part of the failure rate.

use super::Plot;
use super::chart::{Drawing, Mark};
use super::rates::{Spot, series_of};
use crate::classes::{ErrorClass, KeyClass};
use crate::error::{Result, bad_data};
use crate::point::Settings;
use crate::rare::{RareRecord, Stratum};

impl Plot {
    /// The drawing, in log2, and a title if all the strata are of one point.
    pub(super) fn draw_strata(&self) -> Result<(Drawing, String)> {
        let whole = |record: &RareRecord| {
            let settings = record.point().settings().clone();
            let plain =
                Settings { keys: KeyClass::Uniform, errors: ErrorClass::Uniform, ..settings };
            plain.point().map(|point| point.to_string())
        };
        let wholes = self.rare.iter().map(whole).collect::<Result<Vec<_>>>()?;
        let is_one_point = wholes.iter().all(|whole| *whole == wholes[0]);
        let (mut all, mut levels) = (Vec::new(), Vec::new());
        for (record, whole) in self.rare.iter().zip(&wholes) {
            let estimate = record.estimate(self.level());
            let prefix = if is_one_point { String::new() } else { format!("{whole}; ") };
            for stratum in &estimate.strata {
                let Some((family, size)) = family(stratum) else { continue };
                let height = |rate: f64| rate.log2() + stratum.log2_density;
                if let Some(spot) = Spot::estimated(size, stratum.rate, height) {
                    series_of(&mut all, format!("{prefix}{family}")).spots.push(spot);
                }
            }
            if record.point().to_string() == *whole && estimate.ci.0 > 0.0 {
                let (kind, rate) = if estimate.converged {
                    ("", estimate.dfr)
                } else {
                    (", lower limit", estimate.ci.0)
                };
                levels.push((format!("{prefix}all keys and errors{kind}"), rate.log2()));
            }
        }
        if all.is_empty() {
            bad_data!("there are no strata to plot; measure some with `velo dfr rare --strata`");
        }
        let styles = all.len()..;
        let mut drawing = self.draw_series(all)?;
        for (style, (label, level)) in styles.zip(levels) {
            drawing.add(Some(style), Mark::Level, vec![(0.0, level)]);
            drawing.name(&label, style, &[Mark::Level]);
        }
        Ok((drawing, if is_one_point { wholes[0].clone() } else { String::new() }))
    }
}

/// A stratum's classes without the number that varies along the axis, and that number.
fn family(stratum: &Stratum) -> Option<(String, u32)> {
    let (keys, errors) = (stratum.keys.to_string(), stratum.errors.to_string());
    let (varied, other) = if errors.contains(':') { (errors, keys) } else { (keys, errors) };
    let (name, numbers) = varied.split_once(':')?;
    let (size, rest) = numbers.split_once(',').unwrap_or((numbers, ""));
    let mut family = if rest.is_empty() { name.to_owned() } else { format!("{name}:M,{rest}") };
    if other != "uniform" {
        family += &format!(" with {other}");
    }
    Some((family, size.parse().ok()?))
}
