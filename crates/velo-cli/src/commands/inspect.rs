//! `velo inspect`.

use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};
use velo_schemes::files::{Container, FileLayout, Kind, Object};
use velo_schemes::{PublicKey, Scheme};

use crate::args::{Report, SchemeChoice};
use crate::error::Result;
use crate::input;
use crate::output;
use crate::passphrase::Unlock;

#[derive(clap::Args)]
#[command(
    after_help = "Nothing secret is printed. Of a ciphertext, only the length can be checked.
The fingerprint is the SHA-256 of the raw public key, so both keys of a pair have the same one.
A bare seed has none until --scheme names its scheme.

Examples:
  velo inspect alice.key
  velo inspect --json message.ct"
)]
pub struct Args {
    /// A key or a ciphertext in any format, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    unlock: Unlock,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result {
    let named = args.scheme.named()?;
    let found = input::load_any(&args.file, None, named.clone(), &args.unlock)?;
    let (kind, scheme, fingerprint) = match &found.object {
        Object::PublicKey(key) => (Kind::PublicKey, Some(key.scheme()), Some(fingerprint(key))),
        Object::SecretKey(key, _) => {
            (Kind::SecretKey, Some(key.scheme()), key.public_key().ok().as_ref().map(fingerprint))
        }
        Object::Seed(_) => (Kind::SecretKey, None, None),
        Object::Ciphertext(scheme, _) => (Kind::Ciphertext, Some(scheme), None),
    };
    let is_assumed = named.is_none() && found.oid.is_none() && kind != Kind::SecretKey;
    let has_twin = |scheme: &Scheme| scheme.is_for_use() && !scheme.is_hybrid();
    let note = if found.container == Some(Container::Certificate) {
        Some("the certificate's signature, names and dates are not checked")
    } else if matches!(found.object, Object::Seed(_)) {
        Some("a bare seed has no fingerprint until --scheme names its scheme")
    } else {
        (is_assumed && scheme.is_some_and(has_twin))
            .then_some("v5.1 is assumed: these bytes would look the same in BIKE v5.2")
    };
    let (scheme, layout) = (scheme.map(ToString::to_string), found.layout().map(FileLayout::name));
    let container = found.container.map(Container::name);
    let oid = found.oid.map(|oid| oid.to_string());
    if args.report.json {
        let hyphenated = |kind: Kind| kind.name().replace(' ', "-");
        let mut report = json!({
            "kind": hyphenated(kind),
            "scheme": scheme,
            "format": found.format.name(),
            "container": container,
            "layout": layout,
            "oid": oid,
            "bytes": found.length,
            "fingerprint": fingerprint,
        });
        if let Some(other) = found.or_kind {
            report["or_kind"] = hyphenated(other).into();
        }
        return output::print_json(&report);
    }
    let size = format!("{} bytes", found.length);
    let rows = [
        ("kind", Some(kind.name())),
        ("or", found.or_kind.map(Kind::name)),
        ("scheme", scheme.as_deref().or(Some("unknown: a bare seed fits every level"))),
        ("format", Some(found.format.name())),
        ("container", container),
        ("layout", layout),
        ("oid", oid.as_deref()),
        ("raw size", Some(&size)),
        ("fingerprint", fingerprint.as_deref()),
        ("note", note),
    ];
    let present = rows.into_iter().filter_map(|(name, value)| Some([name.into(), value?.into()]));
    output::print(output::table(&present.collect::<Vec<_>>()))
}

fn fingerprint(key: &PublicKey) -> String {
    format!("sha256:{:x}", base16ct::HexDisplay(&Sha256::digest(key.as_bytes())))
}
