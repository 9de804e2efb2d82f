//! `velo exchange`.

use std::time::Duration;

use serde_json::json;
use velo_kem::Backend;

use crate::args::Report;
use crate::error::{Error, Result};
use crate::output::{self, Contents};
use crate::scheme::{self, CAUTION, Exchange, Scheme};

#[derive(clap::Args)]
#[command(after_help = "Both sides run in this process, with a key that is then thrown away. \
The times are of one cold run:\n`velo bench` gives medians.

Examples:
  velo exchange
  velo exchange --scheme bike-l5 --json")]
pub struct Args {
    /// The scheme (see `velo schemes`)
    #[arg(long, value_parser = scheme::parse, default_value = scheme::DEFAULT)]
    scheme: &'static dyn Scheme,
    #[command(flatten)]
    report: Report,
}

/// An exchange whose two secrets are the same.
pub fn checked(scheme: &dyn Scheme) -> Result<Exchange> {
    let exchange = scheme.exchange()?;
    if exchange.sent != exchange.received {
        let (scheme, backend) = (scheme.name(), Backend::selected());
        return Err(Error::failure(format_args!("the secrets differ ({scheme} on {backend})")));
    }
    Ok(exchange)
}

pub fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

pub fn run(args: Args) -> Result {
    let Exchange { times, sent, received } = checked(args.scheme)?;
    let [keygen, encaps, decaps] = times.map(microseconds);
    let (facts, backend) = (args.scheme.facts(), Backend::selected());
    if args.report.json {
        return output::print_json(&json!({
            "scheme": facts.name,
            "specification": facts.specification,
            "backend": backend.name(),
            "public_key_bytes": facts.public_key_bytes,
            "ciphertext_bytes": facts.ciphertext_bytes,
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
    output::print(format!(
        "{} ({}, level {}) on the {backend} back end\n\n\
         Alice  keygen {keygen:8.1} us   sends a public key of {} bytes\n\
         Bob    encaps {encaps:8.1} us   sends a ciphertext of {} bytes\n\
         Alice  decaps {decaps:8.1} us\n\n\
         Bob's secret    {sent}\
         Alice's secret  {received}\
         The secrets match.\n\n\
         {CAUTION}\n",
        facts.name,
        facts.specification,
        facts.level,
        facts.public_key_bytes,
        facts.ciphertext_bytes,
    ))
}
