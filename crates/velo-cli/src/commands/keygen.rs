//! `velo keygen`.

use std::path::PathBuf;

use crate::args::{self, Format, Layout};
use crate::error::{Error, Result};
use crate::input::is_standard;
use crate::output::{self, Contents};
use crate::scheme::{self, Scheme};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  velo keygen --public-key alice.pub --secret-key alice.key
  velo keygen --scheme bike-l3 --format raw --layout long --public-key pk.bin --secret-key sk.bin")]
pub struct Args {
    /// The scheme (see `velo schemes`)
    #[arg(long, value_parser = scheme::parse, default_value = scheme::DEFAULT)]
    scheme: &'static dyn Scheme,
    /// Where to write the public key, or - for standard output
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Where to write the secret key, or - for standard output
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The format of both keys
    #[arg(long, value_enum, ignore_case = true, default_value = "pem")]
    format: Format,
    /// The layout of the secret key
    #[arg(long, value_enum, ignore_case = true, default_value = "compact")]
    layout: Layout,
    /// Make the key from these 64 bytes. For tests: other users can see a command line
    #[arg(long, value_name = "HEX")]
    seed: Option<String>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result {
    let seed = args::seed(args.seed)?;
    if is_standard(&args.public_key) && is_standard(&args.secret_key) {
        return Err(Error::usage("only one of --public-key and --secret-key can be -"));
    }
    let key = args.scheme.generate(seed.as_deref())?;
    let secret = Contents::secret_key(&*key, args.layout, args.format)?;
    let public = Contents::public_key(key.public_key(), args.format);
    // If the process is killed between the two, the secret key can give the public one again.
    output::write_all(&[(&args.secret_key, &secret), (&args.public_key, &public)], &[], args.force)
}
