//! `velo exchange`.

use std::time::{Duration, Instant};

use serde_json::json;
use velo_kem::{Backend, SharedSecret};
use velo_schemes::Scheme;

use super::CAUTION;
use crate::args::{DecoderChoice, Report, SchemeChoice};
use crate::error::{Error, Result};
use crate::output::{self, Contents};

pub const OPERATIONS: [&str; 3] = ["keygen", "encaps", "decaps"];

#[derive(clap::Args)]
#[command(after_help = "Both sides run in this process, with a key that is then thrown away. \
The times are of one cold run:\n`velo bench` gives medians.

Examples:
  velo exchange
  velo exchange --scheme bike-l5 --json
  velo exchange --scheme r2-bike1-cca-l1 --r 12829 --decoder bg --iterations 3")]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    decoder: DecoderChoice,
    #[command(flatten)]
    report: Report,
}

pub struct Exchange {
    /// The time of each of the [`OPERATIONS`].
    pub times: [Duration; 3],
    sent: SharedSecret,
    received: SharedSecret,
}

/// A timed exchange with a fresh key, whose two secrets are the same.
pub fn checked(scheme: &Scheme) -> Result<Exchange> {
    let start = Instant::now();
    let key = scheme.generate(None)?;
    let public = key.public_key()?;
    let generated = Instant::now();
    let (ciphertext, sent) = public.encapsulate(None)?;
    let encapsulated = Instant::now();
    let received = key.decapsulate(&ciphertext)?;
    drop(key);
    let times = [generated - start, encapsulated - generated, encapsulated.elapsed()];
    if sent != received {
        let backend = Backend::selected();
        return Err(Error::failure(format_args!(
            "decoding failed, so the secrets differ ({scheme} on {backend})"
        )));
    }
    Ok(Exchange { times, sent, received })
}

pub fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

pub fn run(args: Args) -> Result {
    let scheme = args.decoder.schemes(&args.scheme, vec![Scheme::default()])?.remove(0);
    let Exchange { times, sent, received } = checked(&scheme)?;
    let [keygen, encaps, decaps] = times.map(microseconds);
    let (claims, sizes, backend) = (scheme.claims(), scheme.dimensions(), Backend::selected());
    if args.report.json {
        return output::print_json(&json!({
            "scheme": scheme.to_string(),
            "specification": claims.specification,
            "decoder": scheme.decoder(),
            "backend": backend.name(),
            "public_key_bytes": sizes.public_key,
            "ciphertext_bytes": sizes.ciphertext,
            "shared_secret_bytes": sent.as_bytes().len(),
            "keygen_us": keygen,
            "encaps_us": encaps,
            "decaps_us": decaps,
            "secrets_match": sent == received,
        }));
    }
    // These protect nothing, so they may pass through buffers that are not wiped.
    let [sent, received] = [sent, received].map(|secret| {
        String::from_utf8_lossy(&Contents::shared_secret(&secret).bytes).into_owned()
    });
    let study = match (scheme.is_for_use(), claims.constant_time) {
        (true, _) => "",
        (_, true) => "This scheme is for study and compatibility.\n",
        (_, false) => "This scheme is for study and compatibility, and is not constant-time.\n",
    };
    output::print(format!(
        "{scheme} ({}, level {}) on the {backend} back end\n\n\
         Alice  keygen {keygen:8.1} us   sends a public key of {} bytes\n\
         Bob    encaps {encaps:8.1} us   sends a ciphertext of {} bytes\n\
         Alice  decaps {decaps:8.1} us   decodes with {}\n\n\
         Bob's secret    {sent}\
         Alice's secret  {received}\
         The secrets match.\n\n\
         {study}{CAUTION}\n",
        claims.specification,
        scheme.level(),
        sizes.public_key,
        sizes.ciphertext,
        scheme.decoder(),
    ))
}
