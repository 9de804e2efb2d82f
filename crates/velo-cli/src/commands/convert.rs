//! `velo convert`.

use std::path::PathBuf;

use velo_kem::Layout;
use velo_kem::pkcs8::ObjectIdentifier;
use velo_schemes::files::{self, FileLayout, Format, Found, Kind, Object};
use velo_schemes::{PublicKey, SecretKey};

use crate::args::{self, SchemeChoice};
use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, Contents};
use crate::passphrase::{Source, Unlock};

#[derive(clap::Args)]
#[command(after_help = "OUT is encrypted only if you ask for that, even if IN was.

Examples:
  velo convert liboqs.sk alice.key --layout compact
  velo convert alice.key liboqs.sk --format raw --layout long
  velo convert alice.key alice.pub --public
  velo convert alice.key locked.key --encrypt
  velo convert alice.key oqs.key --layout oqs-provider --oid 1.3.9999.1
  velo convert message.ct - --format hex")]
pub struct Args {
    /// A key or a ciphertext in any format, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where to write it, or - for standard output
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    scheme: SchemeChoice,
    /// The format to write [default: pem for a key of BIKE v5.1, or else raw]
    #[arg(long, value_parser = args::format(), ignore_case = true)]
    format: Option<Format>,
    /// The layout to write a secret key in [default: that of IN]
    #[arg(long, value_parser = args::layout(), ignore_case = true)]
    layout: Option<FileLayout>,
    /// Write PEM or DER with this object identifier [default: the scheme's own]
    #[arg(long, value_parser = files::oid_named)]
    oid: Option<ObjectIdentifier>,
    /// Write only the public key
    #[arg(long, conflicts_with_all = ["layout", "encrypt", "new_passphrase_file", "new_passphrase_env"])]
    public: bool,
    #[command(flatten)]
    unlock: Unlock,
    /// Encrypt OUT, with a passphrase that is asked for unless an option gives it
    #[arg(long)]
    encrypt: bool,
    /// Encrypt OUT with the passphrase in this file, or - for standard input
    #[arg(long, value_name = "FILE")]
    new_passphrase_file: Option<PathBuf>,
    /// Encrypt OUT with the passphrase in this environment variable
    #[arg(long, value_name = "NAME", conflicts_with = "new_passphrase_file")]
    new_passphrase_env: Option<String>,
    /// Replace OUT if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result {
    let (old, new) = (args.unlock.source(), args.new_source());
    let mut inputs = vec![&*args.input];
    inputs.extend(old.file);
    inputs.iter().try_for_each(|input| new.check_stdin_is_free(input))?;
    inputs.extend(new.file);

    let kind = (args.layout.is_some() || args.encrypts()).then_some(Kind::SecretKey);
    let found = input::load_any(&args.input, kind, args.scheme.named()?, &args.unlock)?;
    // Whoever meant this passphrase for OUT must not get a key in the clear.
    if old.is_given() && !found.is_encrypted() && !args.encrypts() && !args.public {
        let advice = "to encrypt it, use --new-passphrase-file or --new-passphrase-env";
        return Err(args.refuse(&format!("is not encrypted, so it takes no passphrase: {advice}")));
    }
    let may_be_secret = found.or_kind == Some(Kind::SecretKey);
    let mut contents = args.convert(found)?;
    contents.is_secret |= may_be_secret;
    output::write_all(&[(&args.output, &contents)], &inputs, args.force)
}

impl Args {
    fn new_source(&self) -> Source<'_> {
        Source::new("--new-passphrase", &self.new_passphrase_file, &self.new_passphrase_env)
    }

    fn encrypts(&self) -> bool {
        self.encrypt || self.new_source().is_given()
    }

    fn refuse(&self, cause: &str) -> Error {
        Error::file(input::name(&self.input), cause)
    }

    fn convert(&self, found: Found) -> Result<Contents> {
        let (layout, about) = (found.layout(), input::about(&self.input));
        match found.object {
            Object::PublicKey(key) => self.public_key(&key),
            Object::Ciphertext(..) if self.public || self.oid.is_some() => {
                Err(self.refuse("is a ciphertext, expected a key for --public or --oid"))
            }
            Object::Ciphertext(_, bytes) => {
                let cause =
                    "is a ciphertext, which has no PEM or DER form: use --format raw or hex";
                Contents::ciphertext(&bytes, self.format.unwrap_or(Format::Raw))
                    .ok_or_else(|| self.refuse(cause))
            }
            secret => {
                let key = secret.into_secret_key(None).map_err(&about)?;
                if self.public {
                    return self.public_key(&key.public_key().map_err(about)?);
                }
                self.secret_key(&key, layout.expect("a secret key has a layout"))
            }
        }
    }

    fn public_key(&self, key: &PublicKey) -> Result<Contents> {
        Ok(Contents::public_key(key, key.scheme().form(self.format, self.oid)?))
    }

    fn secret_key(&self, key: &SecretKey, read_as: FileLayout) -> Result<Contents> {
        let form = key.scheme().form(self.format, self.oid)?;
        let layout = self.layout.unwrap_or(match read_as {
            FileLayout::OqsProvider if !form.is_wrapped() => FileLayout::Plain(Layout::Long),
            _ => read_as,
        });
        form.check(layout, self.encrypts())?;
        let passphrase = self.encrypts().then(|| self.new_source().new_passphrase()).transpose()?;
        Contents::secret_key(key, layout, form, passphrase.as_deref().map(Vec::as_slice))
            .map_err(input::about(&self.input))
    }
}
