//! `velo decaps`.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, Contents};
use crate::scheme::{self, Scheme};

#[derive(clap::Args)]
#[command(
    after_help = "Prints the shared secret as 64 hex digits. A ciphertext that was altered, \
or made for another key\nof the same level, is not an error: it gives a secret that the sender does \
not have.

Examples:
  velo decaps --secret-key alice.key --ciphertext message.ct
  cat message.ct | velo decaps --secret-key alice.key --ciphertext -"
)]
pub struct Args {
    /// Refuse files of any other scheme
    #[arg(long, value_parser = scheme::parse)]
    scheme: Option<&'static dyn Scheme>,
    /// The secret key in any format and layout, or - for standard input
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The ciphertext as raw bytes, hex or base64, or - for standard input
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    /// The decoder: bgf (Black-Gray-Flip)
    #[arg(long, value_name = "NAME", value_parser = decoder, default_value = "bgf")]
    decoder: Decoder,
}

#[derive(Clone, Copy)]
enum Decoder {
    BlackGrayFlip,
}

fn decoder(name: &str) -> std::result::Result<Decoder, &'static str> {
    match &*name.to_ascii_lowercase() {
        "bgf" => Ok(Decoder::BlackGrayFlip),
        "bike-flip" => Err("this version cannot decapsulate with bike-flip, expected bgf"),
        _ => Err("no such decoder, expected bgf"),
    }
}

pub fn run(args: Args) -> Result {
    if input::is_standard(&args.secret_key) && input::is_standard(&args.ciphertext) {
        return Err(Error::usage("only one of --secret-key and --ciphertext can be -"));
    }
    let (scheme, ciphertext) = input::ciphertext(&args.ciphertext, args.scheme)?;
    let (key_scheme, key) = input::secret_key(&args.secret_key, args.scheme, Some(scheme))?;
    if key_scheme.name() != scheme.name() {
        let (found, wanted) = (scheme.name(), key_scheme.name());
        let key = input::name(&args.secret_key);
        return Err(Error::file(
            input::name(&args.ciphertext),
            format_args!("is a {found} ciphertext, expected {wanted} to match the key in {key}"),
        ));
    }
    let secret = match args.decoder {
        Decoder::BlackGrayFlip => key.decapsulate(&ciphertext)?,
    };
    let outputs = [(Path::new("-"), &Contents::shared_secret(&secret))];
    output::write_all(&outputs, &[&args.secret_key, &args.ciphertext], false)
}
