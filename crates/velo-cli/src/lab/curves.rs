//! The options with which `fit`, `which-r` and `plot` choose their data.

use std::path::PathBuf;

use velo_lab::{Curve, Curves, RareRecord};

use super::report::warn;
use super::values::{self, BlockSizes, Weights};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct CurveArgs {
    /// Result files, or tables with the columns r, failures and trials; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Use only these block sizes
    #[arg(long, short, value_name = "R,...|LO..HI", value_delimiter = ',', value_parser = values::block_sizes)]
    r: Vec<BlockSizes>,
    /// Use only these error weights
    #[arg(long, short, value_name = "T,...|LO..HI[:STEP]", value_delimiter = ',', value_parser = values::weights)]
    t: Vec<Weights>,
    /// Use only these decoders
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    decoder: Vec<String>,
    /// Use the rates at these iteration limits, which may be below the one that was run
    #[arg(long, value_name = "X,...", value_delimiter = ',')]
    iterations: Vec<u32>,
    /// Use only the curves whose labels contain this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    curve: Vec<String>,
}

impl CurveArgs {
    /// The curves, each with its rare-event estimates.
    pub fn read(&self) -> Result<Vec<Curve>> {
        let (curves, rare) = self.read_with_rare()?;
        Ok(Curve::join(curves, &rare))
    }

    pub fn read_with_rare(&self) -> Result<(Vec<Curve>, Vec<RareRecord>)> {
        let Curves { curves, mut rare, warnings, .. } =
            Curves::read(&self.files, &self.iterations)?;
        warnings.iter().for_each(|warning| warn(warning));
        let is_named = |label: &str, t: Option<u32>| {
            let label = label.to_lowercase();
            let has_word =
                |name: &String| label.split([',', ' ']).any(|word| word == name.to_lowercase());
            self.curve.iter().all(|text| label.contains(&text.to_lowercase()))
                && (self.decoder.is_empty() || self.decoder.iter().any(has_word))
                && (self.t.is_empty()
                    || self.t.iter().any(|own| t.is_some_and(|t| own.contains(t))))
        };
        let is_chosen =
            |r| self.r.is_empty() || self.r.iter().any(|sizes| sizes.range.contains(&r));
        let named = curves.into_iter().filter(|curve| is_named(curve.label(), curve.t()));
        let mut chosen: Vec<Curve> = named.map(|curve| curve.only(is_chosen)).collect();
        chosen.retain(|curve| !curve.block_sizes().is_empty());
        rare.retain(|record| {
            let point = record.point();
            is_named(&point.to_string(), Some(point.t())) && is_chosen(point.r())
        });
        if chosen.is_empty() && rare.is_empty() {
            return Err(self.error("no point is left by --r, --t, --decoder and --curve"));
        }
        Ok((chosen, rare))
    }

    /// Fits each curve that can be fitted, and prints the warnings. It is an error if none can be.
    pub fn fit<T>(
        &self,
        curves: &[Curve],
        fit: impl Fn(&Curve) -> std::result::Result<T, velo_lab::Error>,
        warnings: impl Fn(&T) -> &[String],
    ) -> Result<Vec<Option<T>>> {
        let fits: Vec<_> = curves.iter().map(fit).collect();
        if let Some(Err(error)) = fits.first().filter(|_| fits.iter().all(|fit| fit.is_err())) {
            return Err(self.error(&match curves {
                [first, _, ..] => {
                    format!(
                        "none of the {} curves can be fitted; {}: {error}",
                        curves.len(),
                        first.label()
                    )
                }
                _ => error.to_string(),
            }));
        }
        for (curve, fit) in curves.iter().zip(&fits) {
            match fit {
                Ok(fit) => warn_about(curves, curve, warnings(fit)),
                Err(error) => warn_about(curves, curve, &[error.to_string()]),
            }
        }
        Ok(fits.into_iter().map(|fit| fit.ok()).collect())
    }

    fn error(&self, cause: &str) -> Error {
        let names: Vec<_> = self.files.iter().map(|path| path.display().to_string()).collect();
        Error::failure(format!("{}: {cause}", names.join(", ")))
    }
}

/// Names the curve if it is one of several.
pub fn warn_about(all: &[Curve], curve: &Curve, warnings: &[String]) {
    let subject = if all.len() > 1 { format!("{}: ", curve.label()) } else { String::new() };
    warnings.iter().for_each(|warning| warn(&format!("{subject}{warning}")));
}
