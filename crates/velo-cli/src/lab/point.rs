//! The options that describe a point.

use std::collections::HashSet;
use std::path::PathBuf;

use velo_lab::front::{self, DecoderChanges, KeyPositions, PointOptions};
use velo_lab::{Decoder, ErrorClass, KeyClass, MAX_R, Point, Strata, Threshold, is_admissible};

use super::report::warn;
use super::values::{self, BlockSizes, Weights};
use crate::error::{Error, Result};

/// Twice the admissible block sizes that there are.
const MAX_POINTS: usize = 20_000;

#[derive(clap::Args)]
#[command(next_help_heading = "The point")]
pub struct PointArgs {
    /// Security level that gives r, d and t their defaults: 1, 3 or 5
    #[arg(long, default_value_t = 1)]
    pub level: u8,
    /// Use the level's BIKE-3 code, with noise of weight t/2 in the syndrome
    #[arg(long)]
    bike3: bool,
    /// Block sizes. LO..HI means the admissible ones from LO to HI
    #[arg(long, short, value_name = "R,...|LO..HI", value_delimiter = ',', value_parser = values::block_sizes)]
    pub r: Vec<BlockSizes>,
    /// Weight of each half of the key
    #[arg(long, short)]
    d: Option<u32>,
    /// Weights of the error
    #[arg(long, short, value_name = "T,...|LO..HI[:STEP]", value_delimiter = ',', value_parser = values::weights)]
    t: Vec<Weights>,
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help = decoder_help())]
    pub decoder: Vec<Decoder>,
    /// File that describes the decoder, as `velo dfr tune` writes it
    #[arg(long, value_name = "FILE")]
    schedule: Option<PathBuf>,
    /// Most iterations [default: the decoder's own]
    #[arg(long, value_name = "X")]
    iterations: Option<u32>,
    #[arg(long, value_name = "RULE", help = format!("{} [default: standard]", front::THRESHOLDS))]
    threshold: Option<Threshold>,
    /// Width of the gray band; also the delta of bike-flip and the buckets of one-round
    #[arg(long, value_name = "DELTA", alias = "delta")]
    gray_margin: Option<u32>,
    /// Threshold of the black and gray steps [default: (d + 1)/2 + 1], or for undoing a flip in pickyfix
    #[arg(long, value_name = "T")]
    masked_threshold: Option<u32>,
    /// Backflip's time to live: floor(ALPHA * (counter - T) + BETA)
    #[arg(long, value_name = "ALPHA,BETA", value_parser = values::ttl)]
    ttl: Option<(f64, f64)>,
    /// After each iteration, remove a near-codeword if the syndrome is exactly that of one
    #[arg(long, alias = "look-up")]
    lookup: bool,
    /// Weight of the noise in the syndrome
    #[arg(long, value_name = "WEIGHT")]
    noise: Option<u32>,
    /// uniform, run:F, type1:F, type2:M, type3:M, gathering:M,E, filter:K or weak:K
    #[arg(long, value_name = "CLASS", default_value = "uniform")]
    keys: KeyClass,
    /// uniform, balanced, gathering:M,E, near-n:L, near-2n:L or near-c:L
    #[arg(long, value_name = "CLASS", default_value = "uniform")]
    errors: ErrorClass,
    /// Trials that share each key
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::positive_count)]
    errors_per_key: u64,
}

impl PointArgs {
    /// The options that a result file settles.
    pub const SETTLED: [&str; 3] = ["level", "bike3", "errors_per_key"];

    /// Checks all the points before any is run, and prints each warning once.
    pub fn points(&self, strata: &[Strata]) -> Result<Vec<Point>> {
        self.points_on(None, strata)
    }

    pub fn points_on(&self, key: Option<KeyPositions>, strata: &[Strata]) -> Result<Vec<Point>> {
        let schedule = self.schedule.as_deref().map(front::read_schedule).transpose()?;
        let usual = if schedule.is_some() { Decoder::Schedule } else { Decoder::Bgf };
        let decoders = if self.decoder.is_empty() { &[usual][..] } else { &self.decoder };
        // Beside other decoders, the file describes only the one that is named for it.
        let is_shared = !decoders.contains(&Decoder::Schedule);
        let options = |decoder: Decoder, t| PointOptions {
            level: self.level,
            bike3: self.bike3,
            d: self.d,
            t,
            decoder,
            schedule: schedule.filter(|_| is_shared || decoder == Decoder::Schedule),
            iterations: self.iterations,
            threshold: self.threshold.clone().unwrap_or(Threshold::Standard),
            gray_margin: self.gray_margin,
            masked_threshold: self.masked_threshold,
            ttl: self.ttl,
            lookup: self.lookup,
            noise: self.noise,
            keys: self.keys,
            errors: self.errors,
            errors_per_key: self.errors_per_key,
            function: None,
            key: key.clone(),
        };
        let weights = self.t.iter().flat_map(Weights::iter).map(Some).take(MAX_POINTS + 1);
        let weights: Vec<_> = weights.chain(self.t.is_empty().then_some(None)).collect();
        let sizes = self.block_sizes()?;
        if decoders.len() * weights.len() * sizes.len().max(1) > MAX_POINTS {
            return Err(Error::usage(format!(
                "--r, --t and --decoder make more than {MAX_POINTS} points, which is the limit"
            )));
        }
        let (mut points, mut seen) = (Vec::new(), HashSet::new());
        for &decoder in decoders {
            for &t in weights.iter().filter(|&&t| seen.insert((decoder.to_string(), t))) {
                points.append(&mut options(decoder, t).points(&sizes, strata)?);
            }
        }
        front::warnings(&points).iter().for_each(|warning| warn(warning));
        Ok(points)
    }

    /// What the options change of a saved point's decoder.
    pub fn changes(&self, decoder: Option<Decoder>) -> Result<DecoderChanges> {
        Ok(DecoderChanges {
            decoder,
            schedule: self.schedule.as_deref().map(front::read_schedule).transpose()?,
            function: None,
            iterations: self.iterations,
            threshold: self.threshold.clone(),
            gray_margin: self.gray_margin,
            masked_threshold: self.masked_threshold,
            ttl: self.ttl,
            lookup: self.lookup.then_some(true),
        })
    }

    /// Whether a saved point has the code and the classes that the options name.
    pub fn selects(&self, saved: &Point) -> bool {
        let saved = saved.settings();
        (self.r.is_empty() || self.r.iter().any(|sizes| sizes.range.contains(&saved.r)))
            && self.d.is_none_or(|d| d == saved.d)
            && (self.t.is_empty() || self.t.iter().any(|weights| weights.contains(saved.t)))
            && self.noise.is_none_or(|noise| noise == saved.noise)
            && [KeyClass::Uniform, saved.keys].contains(&self.keys)
            && [ErrorClass::Uniform, saved.errors].contains(&self.errors)
    }

    pub fn block_sizes(&self) -> Result<Vec<u32>> {
        let mut sizes = Vec::new();
        for BlockSizes { range, is_single } in &self.r {
            let (low, high) = (range.start(), range.end());
            if *high > MAX_R {
                return Err(Error::usage(format!("r = {high} is over the limit of {MAX_R}")));
            }
            let mut chosen: Vec<u32> =
                range.clone().filter(|&r| *is_single || is_admissible(r)).collect();
            if chosen.is_empty() {
                return Err(Error::usage(format!(
                    "no r from {low} to {high} is a prime with 2 as a primitive root"
                )));
            }
            sizes.append(&mut chosen);
        }
        Ok(sizes)
    }
}

fn decoder_help() -> String {
    let names: Vec<String> = Decoder::all().map(|decoder| decoder.to_string()).collect();
    format!("{}, recall [default: bgf]", names.join(", "))
}
