//! `velo encaps`.

use std::path::{Path, PathBuf};

use velo_schemes::files::{Format, Kind, Object};

use crate::args::{self, SchemeChoice};
use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, Contents};

#[derive(clap::Args)]
#[command(after_help = "Prints the shared secret as 64 hex digits.

Nothing in a raw public key tells BIKE v5.2 from v5.1, and v5.1 is assumed. For a key of v5.2, give
--scheme, or the two sides get different secrets with no error.

Examples:
  velo encaps --public-key alice.pub --ciphertext message.ct
  cat alice.pub | velo encaps --public-key - --ciphertext message.ct")]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    /// The public key in any format, or a certificate, which is not verified, or - for standard input
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Where to write the raw ciphertext
    #[arg(long, value_name = "FILE")]
    ciphertext: PathBuf,
    /// Encapsulate these 32 bytes. For tests: whoever knows them has the secret
    #[arg(long, value_name = "HEX")]
    seed: Option<String>,
    /// Replace the ciphertext's file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result {
    let scheme = args.scheme.named()?;
    let own = scheme.as_ref().map_or(32, |scheme| scheme.dimensions().encapsulation_seed);
    let seed = args::seed(args.seed, 32, own)?;
    if input::is_standard(&args.ciphertext) {
        return Err(Error::usage(
            "--ciphertext cannot be -, because the shared secret goes to standard output: name a file",
        ));
    }
    let found = input::load(&args.public_key, Kind::PublicKey, scheme)?.object;
    let Object::PublicKey(key) = found else { unreachable!("the kind was checked") };
    let (ciphertext, secret) = key.encapsulate(seed.as_deref().map(Vec::as_slice))?;
    let ciphertext = Contents::ciphertext(&ciphertext, Format::Raw).expect("ciphertexts are raw");
    let secret = Contents::shared_secret(&secret);
    let outputs = [(&*args.ciphertext, &ciphertext), (Path::new("-"), &secret)];
    output::write_all(&outputs, &[&args.public_key], args.force)
}
