//! Reading a key from DER, whose object identifier tells the scheme unless it is foreign.

use velo_kem::Layout;
use velo_kem::key_files::Envelope;
use velo_kem::pkcs8::ObjectIdentifier;

use super::encryption::{PBES2, WRONG_PASSPHRASE};
use super::read::refuse;
use super::shape::Shape;
use super::structure::Structure;
use super::{Container, Expected, Format, Found, Kind, Object};
use crate::{Error, Result, Scheme};

const BAD_DER: &str = "has DER that is damaged, cut short or followed by other bytes";

/// NIST's algorithms. ML-KEM is among them, and its seeds are as long as ours.
const NIST: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4");

/// Whether a seed under this identifier is another algorithm's. Nothing else can tell.
pub fn has_other_seeds(oid: ObjectIdentifier) -> bool {
    oid.starts_with(NIST)
}

/// Whether bytes are for [`read`]. DER that was cut to just the right length must not pass for a
/// raw key.
pub fn is_meant_as_der(bytes: &[u8]) -> bool {
    let mut oids = Scheme::for_use().filter_map(|scheme| scheme.oid()).chain([PBES2]);
    Structure::of(bytes).is_some() || oids.any(|oid| starts_by_naming(bytes, oid))
}

fn starts_by_naming(bytes: &[u8], oid: ObjectIdentifier) -> bool {
    let (header, oid) = (&bytes[..bytes.len().min(32)], oid.as_bytes());
    let differences = |window: &[u8]| window.iter().zip(oid).fold(0, |bits, (a, b)| bits | (a ^ b));
    header.windows(oid.len()).any(|window| differences(window) == 0)
}

/// Whether a public key, valid or not, has the identifier or the length of some scheme's.
pub fn is_meant_as_bike(envelope: Envelope<'_>, expected: &Expected) -> bool {
    let mut schemes = Scheme::all().chain(expected.scheme.clone());
    Scheme::with_oid(envelope.algorithm.oid).is_some()
        || schemes.any(|scheme| fit(envelope, Kind::PublicKey, scheme).is_some())
}

/// Reads DER, which must be what its PEM `label` says, if it has one.
pub fn read(
    der: &[u8],
    format: Format,
    label: Option<Container>,
    expected: &Expected,
    passphrase: Option<&[u8]>,
) -> Result<Found> {
    let structure = Structure::of(der).ok_or_else(|| refuse(BAD_DER, expected))?;
    let container = structure.container();
    if label.is_some_and(|label| label != container) {
        let cause = format!("has the wrong PEM label, which should be {}", container.label());
        return Err(refuse(&cause, expected));
    }
    match structure {
        Structure::Clear(_, envelope) => open(envelope, container, format, expected),
        Structure::Encrypted(_) if expected.kind.is_some_and(|kind| kind != Kind::SecretKey) => {
            Err(refuse("is an encrypted secret key", expected))
        }
        Structure::Encrypted(encrypted) => match Structure::of(&encrypted.decrypt(passphrase)?) {
            Some(Structure::Clear(Container::Pkcs8, envelope)) => {
                open(envelope, container, format, expected)
            }
            // One wrong passphrase in 256 gives good padding.
            _ => Err(Error::Refused(WRONG_PASSPHRASE.into())),
        },
    }
}

fn open(
    envelope: Envelope<'_>,
    container: Container,
    format: Format,
    expected: &Expected,
) -> Result<Found> {
    let (oid, kind) = (envelope.algorithm.oid, container.kind());
    let scheme = Scheme::with_oid(oid).or(expected.scheme.clone());
    let Some((shape, envelope, bytes)) = scheme.and_then(|scheme| fit(envelope, kind, scheme))
    else {
        return Err(misfit(envelope, kind, expected));
    };
    if !shape.is(expected) {
        return Err(refuse(&format!("is a {}", shape.noun()), expected));
    }
    let object = shape.read(bytes)?;
    if let Object::SecretKey(key, _) = &object
        && let Ok(public) = key.public_key()
    {
        envelope.check_public_key(public.as_bytes()).map_err(|error| shape.invalid(error))?;
    }
    Ok(Found {
        container: Some(container),
        oid: Some(oid),
        is_oqs_provider: envelope.appends_public_key(),
        ..Found::bare(object, format, shape.length)
    })
}

/// The envelope's key, if its length is one of the scheme's.
fn fit(envelope: Envelope<'_>, kind: Kind, scheme: Scheme) -> Option<(Shape, Envelope<'_>, &[u8])> {
    let long = scheme.secret_key_bytes(Layout::Long).unwrap_or(0);
    let envelope = envelope.sized(scheme.dimensions().public_key, long);
    let oid = envelope.algorithm.oid;
    let bytes = envelope.key(oid).ok()?;
    let mut shapes = Shape::of(scheme).into_iter();
    let shape = shapes.find(|shape| shape.kind == kind && shape.length == bytes.len())?;
    (!(shape.is_seed() && has_other_seeds(oid))).then_some((shape, envelope, bytes))
}

/// Why an envelope holds no key of the scheme that it declares, or that was named.
fn misfit(envelope: Envelope<'_>, kind: Kind, expected: &Expected) -> Error {
    let (oid, noun) = (envelope.algorithm.oid, kind.name());
    if let Some(scheme) = Scheme::with_oid(oid) {
        let clash = if scheme == Scheme::default() {
            " (oqs-provider uses the same OID for x25519_mlkem512)"
        } else {
            ""
        };
        let cause =
            format!("declares a {scheme} {noun}, but has the wrong length or structure{clash}");
        return refuse(&cause, expected);
    }
    match Scheme::all().find_map(|scheme| fit(envelope, kind, scheme)) {
        None => refuse(&format!("is a {noun} of another algorithm (OID {oid})"), expected),
        Some((shape, ..)) if expected.scheme.is_some() => {
            refuse(&format!("has the length of a {} (OID {oid})", shape.noun()), expected)
        }
        Some((shape, ..)) => {
            let like = if shape.is_seed() { "seed".into() } else { shape.noun() };
            Error::Ambiguous(format!(
                "has the length of a {like}, but its OID {oid} stands for no scheme"
            ))
        }
    }
}
