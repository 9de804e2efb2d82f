//! `velo keygen`.

use std::path::PathBuf;

use velo_kem::pkcs8::ObjectIdentifier;
use velo_schemes::files::{self, FileLayout, Format};

use crate::args::{self, SchemeChoice};
use crate::error::{Error, Result};
use crate::input::is_standard;
use crate::output::{self, Contents};
use crate::passphrase::Source;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  velo keygen --public-key alice.pub --secret-key alice.key
  velo keygen --scheme bike-l3 --format raw --layout long --public-key pk.bin --secret-key sk.bin
  velo keygen --public-key alice.pub --secret-key alice.key --encrypt

Bare bytes do not say which scheme they are of. For any but BIKE v5.1, give the same --scheme and --r
to encaps and decaps. Without it, a public key of BIKE v5.2 is taken for v5.1, and the two sides get
different secrets with no error.")]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    /// Where to write the public key, or - for standard output
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Where to write the secret key, or - for standard output
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The format of both keys [default: pem for BIKE v5.1, or else raw]
    #[arg(long, value_parser = args::format(), ignore_case = true)]
    format: Option<Format>,
    /// The layout of the secret key [default: compact, if the scheme has it]
    #[arg(long, value_parser = args::layout(), ignore_case = true)]
    layout: Option<FileLayout>,
    /// Write PEM or DER with this object identifier. Reading the keys then needs --scheme
    #[arg(long, value_parser = files::oid_named)]
    oid: Option<ObjectIdentifier>,
    /// Encrypt the secret key, with a passphrase that is asked for unless an option gives it
    #[arg(long)]
    encrypt: bool,
    /// Encrypt with the passphrase in this file, or - for standard input
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Encrypt with the passphrase in this environment variable
    #[arg(long, value_name = "NAME", conflicts_with = "passphrase_file")]
    passphrase_env: Option<String>,
    /// Make the key from these 64 bytes. For tests: other users can see a command line
    #[arg(long, value_name = "HEX")]
    seed: Option<String>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result {
    let scheme = args.scheme.or_default()?;
    let source = Source::new("--passphrase", &args.passphrase_file, &args.passphrase_env);
    let is_encrypted = args.encrypt || source.is_given();
    let (form, layout) = (scheme.form(args.format, args.oid)?, scheme.file_layout(args.layout)?);
    form.check(layout, is_encrypted)?;
    let seed = args::seed(args.seed, 64, scheme.dimensions().key_seed)?;
    if is_standard(&args.public_key) && is_standard(&args.secret_key) {
        return Err(Error::usage("only one of --public-key and --secret-key can be -"));
    }
    let passphrase = is_encrypted.then(|| source.new_passphrase()).transpose()?;
    let key = scheme.generate(seed.as_deref().map(Vec::as_slice))?;
    let secret =
        Contents::secret_key(&key, layout, form, passphrase.as_deref().map(Vec::as_slice))?;
    let public = Contents::public_key(&key.public_key()?, form);
    // If the process is killed between the two, most secret keys can give the public one again.
    let outputs = [(&*args.secret_key, &secret), (&*args.public_key, &public)];
    output::write_all(&outputs, source.file.as_slice(), args.force)
}
