//! `velo decaps`.

use std::path::{Path, PathBuf};

use velo_schemes::Tuning;
use velo_schemes::files::{Kind, Object};

use crate::args::{DecoderChoice, SchemeChoice};
use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, Contents};

#[derive(clap::Args)]
#[command(
    after_help = "Prints the shared secret as 64 hex digits. A ciphertext that was altered, \
or made for another key\nof the same level, is not an error: it gives a secret that the sender does \
not have. Only the CPA schemes of Round 2 and QcBits report a failure.

Examples:
  velo decaps --secret-key alice.key --ciphertext message.ct
  cat message.ct | velo decaps --secret-key alice.key --ciphertext -"
)]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    /// The secret key in any format and layout, or - for standard input
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The ciphertext as raw bytes, hex or base64, or - for standard input
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    #[command(flatten)]
    decoder: DecoderChoice,
}

pub fn run(args: Args) -> Result {
    if input::is_standard(&args.secret_key) && input::is_standard(&args.ciphertext) {
        return Err(Error::usage("only one of --secret-key and --ciphertext can be -"));
    }
    let named = args.scheme.named()?;
    let key = input::load(&args.secret_key, Some(Kind::SecretKey), named.clone())?.object;
    // Other schemes' ciphertexts share their lengths, so the key may tell what they do not.
    let told = match &key {
        Object::SecretKey(key, _) if key.scheme().oid().is_none() => Some(key.scheme().clone()),
        _ => named,
    };
    let found = input::load(&args.ciphertext, Some(Kind::Ciphertext), told)?.object;
    let Object::Ciphertext(found, ciphertext) = found else { unreachable!("the kind was checked") };
    let key = key.into_secret_key(Some(&found)).map_err(input::about(&args.secret_key))?;
    let wanted = key.scheme();
    if *wanted != found {
        let key = input::name(&args.secret_key);
        return Err(Error::file(
            input::name(&args.ciphertext),
            format_args!("is a {found} ciphertext, expected {wanted} to match the key in {key}"),
        ));
    }
    let tuning = args.decoder.tuning()?;
    let key = if tuning == Tuning::new() { key } else { key.tuned(tuning)? };
    let secret = key.decapsulate(&ciphertext).map_err(input::about(&args.ciphertext))?;
    let outputs = [(Path::new("-"), &Contents::shared_secret(&secret))];
    output::write_all(&outputs, &[&args.secret_key, &args.ciphertext], false)
}
