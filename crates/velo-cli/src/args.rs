//! The options that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use velo_schemes::files::{self, FileLayout, Format};
use velo_schemes::{Decoder, DecoderSchedule, Scheme, Tuning};
use zeroize::Zeroizing;

use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Report {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct SchemeChoice {
    /// The scheme (see `velo schemes`) [default: that of the files, or bike-l1]
    #[arg(long, value_parser = scheme)]
    scheme: Option<Scheme>,
    /// Another block size, for bike-* and r2-*. Every command on the key needs it
    #[arg(long, value_name = "R")]
    r: Option<usize>,
}

impl SchemeChoice {
    /// The scheme, unless the files are to tell it.
    pub fn named(&self) -> Result<Option<Scheme>> {
        Ok(Scheme::chosen(self.scheme.clone(), self.r)?)
    }

    pub fn or_default(&self) -> Result<Scheme> {
        Ok(self.named()?.unwrap_or_default())
    }
}

pub fn scheme(name: &str) -> std::result::Result<Scheme, String> {
    Scheme::named(name).map_err(|error| {
        if name.to_ascii_lowercase().ends_with("compact") {
            return "`compact` is a layout: leave it off the name, and pass --layout compact"
                .into();
        }
        format!("{error}, or see `velo schemes`")
    })
}

#[derive(clap::Args)]
pub struct DecoderChoice {
    #[arg(long, value_name = "NAME", help = decoder_help())]
    decoder: Option<Decoder>,
    /// A file that describes the decoder, as `velo dfr tune` writes it
    #[arg(long, value_name = "FILE", conflicts_with = "decoder")]
    pub schedule: Option<PathBuf>,
    /// The decoder's iterations, from 1 to 100. Alone, this brings in the specification's decoder
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
}

impl DecoderChoice {
    pub fn tuning(&self) -> Result<Tuning> {
        Ok(self.read()?.0)
    }

    /// The named scheme, or else the one that the schedule is for, or else the `usual` ones, each
    /// with this decoder.
    pub fn schemes(&self, named: &SchemeChoice, usual: Vec<Scheme>) -> Result<Vec<Scheme>> {
        let (named, (tuning, schedule)) = (named.named()?, self.read()?);
        let schemes = match named {
            Some(scheme) => vec![scheme],
            None => schedule.map(scheme_of).transpose()?.map_or(usual, |scheme| vec![scheme]),
        };
        schemes.iter().map(|scheme| Ok(scheme.tuned(tuning)?)).collect()
    }

    fn read(&self) -> Result<(Tuning, Option<DecoderSchedule>)> {
        let schedule = self.schedule.as_deref().map(velo_lab::front::read_schedule).transpose()?;
        let tuning = velo_schemes::decoding(self.decoder, self.iterations);
        Ok((schedule.into_iter().fold(tuning, Tuning::schedule), schedule))
    }
}

/// The level of BIKE v5.1 that has the schedule's d, at the schedule's r.
fn scheme_of(schedule: DecoderSchedule) -> Result<Scheme> {
    let (r, d) = (schedule.r() as usize, schedule.d() as usize);
    let level = Scheme::for_use().find(|scheme| scheme.dimensions().d == d).ok_or_else(|| {
        Error::usage(format_args!("the schedule is for d = {d}, which no level of BIKE v5.1 has"))
    })?;
    Ok(Scheme::chosen(Some(level), Some(r))?.unwrap_or_default())
}

fn decoder_help() -> String {
    let names: Vec<_> = Decoder::ALL.iter().map(|decoder| decoder.name()).collect();
    format!(
        "For bike-* and r2-*: one of {}, recall [default: see `velo schemes`]",
        names.join(", ")
    )
}

pub fn format() -> impl TypedValueParser<Value = Format> {
    one_of(&[
        ("pem", "DER, as text"),
        ("der", "SubjectPublicKeyInfo or PKCS#8"),
        ("raw", "The bare bytes"),
        ("hex", "The bare bytes, as one line of hex digits"),
    ])
    .try_map(|name| name.parse())
}

pub fn layout() -> impl TypedValueParser<Value = FileLayout> {
    one_of(&[
        ("compact", "h0, h1 and sigma, as Bouncy Castle has it"),
        ("long", "With the indices and the public key too, as liboqs has it"),
        ("seed", "The 64 bytes that the key is made from"),
        ("oqs-provider", "The long layout and the public key again, in PEM or DER"),
    ])
    .try_map(|name| name.parse())
}

fn one_of(values: &[(&'static str, &'static str)]) -> PossibleValuesParser {
    values.iter().map(|&(name, help)| PossibleValue::new(name).help(help)).into()
}

/// Decodes `--seed`, which has the `usual` length or the scheme's `own`. Clap does not do it,
/// because it quotes the values that it refuses.
pub fn seed(text: Option<String>, usual: usize, own: usize) -> Result<Option<Zeroizing<Vec<u8>>>> {
    let Some(text) = text.map(Zeroizing::new) else { return Ok(None) };
    let refuse = |cause: &str| {
        let other = if own == usual { String::new() } else { format!(", or {own} bytes") };
        let digits = 2 * usual;
        Error::usage(format_args!(
            "--seed {cause}, expected {usual} bytes as {digits} hex digits{other}"
        ))
    };
    let digits = files::hex_digits(text.as_bytes());
    if ![2 * usual, 2 * own].contains(&digits.len()) {
        return Err(refuse(&format!("has {} characters", digits.len())));
    }
    let mut seed = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(&*digits, &mut seed).map_err(|_| refuse("is not hex"))?;
    Ok(Some(seed))
}
