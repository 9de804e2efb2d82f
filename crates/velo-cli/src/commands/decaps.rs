//! `velo decaps`.

use std::path::{Path, PathBuf};

use velo_schemes::Tuning;
use velo_schemes::files::{Kind, Object};

use crate::args::{DecoderChoice, SchemeChoice};
use crate::consume::KeyFile;
use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, Contents};
use crate::passphrase::Unlock;

#[derive(clap::Args)]
#[command(
    after_help = "Prints the shared secret as 64 hex digits. A ciphertext that was altered, \
or made for another key\nof the same level, is not an error: it gives a secret that the sender does \
not have. Only the CPA schemes of Round 2 and QcBits report a failure.

Examples:
  velo decaps --secret-key alice.key --ciphertext message.ct
  velo decaps --secret-key alice.key --ciphertext message.ct --consume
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
    /// Delete the secret key's file, so that the key is used only once
    #[arg(long)]
    consume: bool,
    #[command(flatten)]
    unlock: Unlock,
    #[command(flatten)]
    decoder: DecoderChoice,
}

pub fn run(args: Args) -> Result {
    let mut inputs = vec![&args.secret_key, &args.ciphertext];
    inputs.extend(&args.decoder.schedule);
    if inputs.iter().filter(|path| input::is_standard(path)).count() > 1 {
        return Err(Error::usage("only one of --secret-key, --ciphertext and --schedule can be -"));
    }
    let named = args.scheme.named()?;
    inputs.iter().try_for_each(|path| args.unlock.source().check_stdin_is_free(path))?;
    let file = args.consume.then(|| KeyFile::open(&args.secret_key)).transpose()?;
    let key =
        input::load_any(&args.secret_key, Some(Kind::SecretKey), named.clone(), &args.unlock)?;
    // Other schemes' ciphertexts share their lengths, so the key may tell what they do not.
    let told = match &key.object {
        Object::SecretKey(key, _) if key.scheme().oid().is_none() => Some(key.scheme().clone()),
        _ => named,
    };
    let found = input::load(&args.ciphertext, Kind::Ciphertext, told)?.object;
    let Object::Ciphertext(found, ciphertext) = found else { unreachable!("the kind was checked") };
    file.as_ref().map_or(Ok(()), |file| file.check(&key, &found))?;
    let key = key.object.into_secret_key(Some(&found)).map_err(input::about(&args.secret_key))?;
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

    let taken = file.map(KeyFile::take).transpose()?;
    let outcome = match key.decapsulate(&ciphertext) {
        // A reported failure tells about the key, so it counts as the key's one use.
        Err(error) => Err(input::about(&args.ciphertext)(error)),
        Ok(secret) => {
            let key_path = taken.as_ref().map_or(&*args.secret_key, |taken| taken.path());
            let mut inputs = vec![key_path, &args.ciphertext];
            inputs.extend(args.unlock.source().file);
            let outputs = [(Path::new("-"), &Contents::shared_secret(&secret))];
            let printed = output::write_all(&outputs, &inputs, false)
                .and_then(|()| if args.consume { output::sync_stdout() } else { Ok(()) });
            if let Err(error) = printed {
                // Nobody has the secret, and without the key it would be lost.
                return taken.map_or(Ok(()), |taken| taken.put_back()).and(Err(error));
            }
            Ok(())
        }
    };
    taken.map_or(Ok(()), |taken| taken.delete()).and(outcome)
}
