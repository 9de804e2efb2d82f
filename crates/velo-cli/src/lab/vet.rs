//! `velo vet`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use velo_lab::front::{spectra, vet_json};
use velo_lab::{Decoder, Feature, Settings, Verdict, Vetting};
use velo_schemes::Dimensions;
use velo_schemes::files::Kind;

use super::report::{describe, print_lines};
use super::values;
use crate::args::SchemeChoice;
use crate::error::Result;
use crate::input;
use crate::output::print_json;

const CAUTION: &str = "Vetting is variable-time and is for offline use: run it where nobody can observe \
                       the machine, and keep its report as secret as the key.";
const CONFIDENCE: f64 = 0.95;

#[derive(clap::Args)]
#[command(after_help = format!("{CAUTION}\n\nExamples:\n  velo vet --secret-key alice.key --trials 1M"))]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    /// The secret key in any format and layout, or - for standard input
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// Random errors to decode with the key
    #[arg(long, value_name = "N", default_value = "10000", value_parser = values::positive_count)]
    trials: u64,
    /// Seed of those errors
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Also print the distance spectrum, from which the key can be worked out
    #[arg(long)]
    spectrum: bool,
    #[command(flatten)]
    unlock: crate::passphrase::Unlock,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let found = input::load_any(
            &self.secret_key,
            Some(Kind::SecretKey),
            self.scheme.named()?,
            &self.unlock,
        )?;
        let key = found.object.into_secret_key(None).map_err(input::about(&self.secret_key))?;
        let halves = key.supports_vartime().map_err(input::about(&self.secret_key))?;
        let (name, Dimensions { r, d, t, .. }) =
            (key.scheme().to_string(), key.scheme().dimensions());
        let point = Settings::new(r as u32, d as u32, t as u32, Decoder::Bgf).point()?;

        let vetting = Vetting::new_vartime(&point, &halves, self.trials, self.seed)?;
        let spectra = self.spectrum.then(|| spectra(point.r(), &halves));
        if self.json {
            let mut object = vet_json(&name, &vetting, CONFIDENCE);
            object["caution"] = CAUTION.into();
            if let Some(spectra) = spectra {
                object["spectrum"] = serde_json::json!(spectra);
            }
            print_json(&object)
        } else {
            print_lines(&lines(&name, &vetting))?;
            spectra.iter().try_for_each(|spectra| print_lines(&spectrum_lines(spectra)))
        }
    }
}

/// How many distances have each multiplicity, and then every distance that occurs.
fn spectrum_lines([h0, h1]: &[Vec<u16>; 2]) -> Vec<String> {
    let row =
        |first: usize, in_h0: usize, in_h1: usize| format!("{first:>12}  {in_h0:>6}  {in_h1:>6}");
    let mut lines = vec![String::new(), "multiplicity   in h0   in h1".into()];
    for multiplicity in BTreeSet::from_iter(h0[1..].iter().chain(&h1[1..])) {
        let count = |half: &[u16]| half[1..].iter().filter(|&it| it == multiplicity).count();
        lines.push(row((*multiplicity).into(), count(h0), count(h1)));
    }
    lines.extend([String::new(), "    distance   in h0   in h1".into()]);
    let occurring = (1..h0.len()).filter(|&distance| h0[distance] + h1[distance] > 0);
    lines.extend(occurring.map(|distance| row(distance, h0[distance].into(), h1[distance].into())));
    lines
}

fn lines(scheme: &str, vetting: &Vetting) -> Vec<String> {
    let feature = |Feature { class, log2_share, .. }| {
        let share = if log2_share > -7.0 {
            "common".into()
        } else {
            format!("about 2^{log2_share:.1} of keys")
        };
        format!("{class} ({share})")
    };
    let advice = match vetting.verdict() {
        Verdict::Ordinary => {
            "Nothing sets this key apart from a random one. That does not prove a low failure rate."
        }
        Verdict::Weak => "BGF fails with this key, and failures reveal it. Replace it.",
        _ => {
            "Fewer than one key in a million has this much structure. Replace it, and check its source."
        }
    };
    let [in_h0, in_h1] = vetting.multiplicities;
    vec![
        format!("scheme        {scheme}"),
        format!("multiplicity  {in_h0} in h0 and {in_h1} in h1: {}", feature(vetting.multiplicity)),
        format!("overlap       {}", feature(vetting.overlap)),
        format!("gathering     {}", feature(vetting.gathering)),
        format!("decoding      by BGF, {}", describe(vetting.rate, CONFIDENCE)),
        format!("verdict       {}. {advice}", vetting.verdict()),
        String::new(),
        CAUTION.into(),
    ]
}
