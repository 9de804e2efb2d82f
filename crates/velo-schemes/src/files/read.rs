//! From a file's bytes to a checked key or ciphertext.

use zeroize::Zeroizing;

use super::shape::Shape;
use super::structure::Structure;
use super::text::{self, Block, Text};
use super::{Container, Expected, Format, Found, Kind, MAX_BYTES, Object, wrapped};
use crate::{Error, Result};

/// Recognises and checks a file's contents. An error completes the sentence "The file ...".
pub fn read(file: &[u8], expected: &Expected) -> Result<Found> {
    read_with_passphrase(file, expected, None)
}

/// [`read`], which decrypts the file if it is encrypted.
pub fn read_with_passphrase(
    file: &[u8],
    expected: &Expected,
    passphrase: Option<&[u8]>,
) -> Result<Found> {
    if file.len() > MAX_BYTES {
        return Err(refuse("is larger than 1 MiB", expected));
    }
    let der = |bytes: &[u8], format| wrapped::read(bytes, format, None, expected, passphrase);
    match expected.format {
        Some(Format::Raw) => return bare(file, Format::Raw, expected),
        Some(Format::Der) => return der(file, Format::Der),
        None if Structure::of(file).is_some() => return der(file, Format::Der),
        _ => {}
    }
    let text = text::decode(file, expected.kind, expected.format == Some(Format::Pem))
        .map_err(|cause| refuse(&cause, expected))?;
    let (format, bytes) = match &text {
        &Text::Pem(ref blocks, pem_blocks) => {
            return Ok(Found { pem_blocks, ..pem(blocks, expected, passphrase)? });
        }
        Text::Digits(format, bytes) => (*format, &bytes[..]),
        Text::Binary => (Format::Raw, file),
    };
    if wrapped::is_meant_as_der(bytes) { der(bytes, format) } else { bare(bytes, format, expected) }
}

pub fn refuse(cause: &str, expected: &Expected) -> Error {
    Error::Refused(format!("{cause}, expected {}", expected.noun()))
}

/// Reads one key, a pair as its secret key, or the one certificate of a chain that has a BIKE key.
fn pem(blocks: &[Block], expected: &Expected, passphrase: Option<&[u8]>) -> Result<Found> {
    let read = |block: &Block| {
        wrapped::read(&block.der, Format::Pem, Some(block.container), expected, passphrase)
    };
    if blocks[0].container == Container::Certificate {
        // Keys are counted before any is checked, so that a bad one never gives way to a later one.
        let mut holders = Vec::new();
        for block in blocks {
            match Structure::of(&block.der) {
                Some(Structure::Clear(Container::Certificate, key)) => {
                    holders.extend(wrapped::is_meant_as_bike(key, expected).then_some(block));
                }
                // A damaged certificate may be the one with the key. Reading it names the fault.
                _ => return read(block),
            }
        }
        return match holders[..] {
            // The holder's own certificate comes first.
            [] => read(&blocks[0]),
            [only] => read(only),
            _ => Err(refuse("has BIKE keys in several certificates", expected)),
        };
    }
    let (found, other) = (read(&blocks[0])?, blocks.get(1).map(read).transpose()?);
    if let (Object::SecretKey(secret, _), Some(Object::PublicKey(public))) =
        (&found.object, other.map(|other| other.object))
        && secret.public_key()?.as_bytes() != public.as_bytes()
    {
        return Err(refuse("has a secret key and a public key that are not a pair", expected));
    }
    Ok(found)
}

/// Reads bytes whose length tells what they are.
fn bare(bytes: &[u8], format: Format, expected: &Expected) -> Result<Found> {
    let fitting = Shape::of_length(bytes.len(), expected)?;
    let mut admitted: Vec<_> = fitting.iter().filter(|shape| shape.is(expected)).collect();
    // Any bytes of the right length are a ciphertext, so a second scheme's would hide a bad key.
    let scheme = admitted.first().map(|shape| shape.scheme.clone());
    admitted.retain(|shape| Some(&shape.scheme) == scheme.as_ref());
    if format == Format::Raw {
        refuse_added_line_end(bytes, admitted.is_empty(), expected)?;
    }

    let mut found = Err(match fitting.first() {
        Some(shape) if shape.is_seed() => refuse("is the length of a secret seed", expected),
        Some(shape) => refuse(&format!("is a {}", shape.noun()), expected),
        None => wrong_length(bytes.len(), format, expected),
    });
    for shape in &admitted {
        found = found.or_else(|_| match expected.scheme {
            None if shape.is_seed() => Ok((Object::Seed(Zeroizing::new(bytes.into())), shape.kind)),
            _ => Ok((shape.read(bytes)?, shape.kind)),
        });
    }
    let (object, kind) = found?;
    // What passed for a ciphertext may be a damaged secret key.
    let or_kind = match kind {
        Kind::PublicKey => Some(Kind::Ciphertext),
        Kind::Ciphertext => Some(Kind::SecretKey),
        Kind::SecretKey => None,
    }
    .filter(|&other| admitted.iter().any(|shape| shape.kind == other));
    Ok(Found { or_kind, ..Found::bare(object, format, bytes.len()) })
}

/// A raw file that gained a line end has been handled as text, and not all of a key can be checked
/// for other damage. The extra byte may also make it as long as something else.
fn refuse_added_line_end(bytes: &[u8], fits_nothing: bool, expected: &Expected) -> Result<()> {
    for shape in Shape::likely(expected) {
        // No other bytes pass the checks on these by chance.
        let is_sure = match shape.kind {
            Kind::SecretKey => !shape.is_seed(),
            Kind::PublicKey => shape.scheme.is_hybrid(),
            Kind::Ciphertext => false,
        };
        // The lengths come first, so that no clean key's last byte is looked at.
        if let Some((body, end @ ([_] | [_, _]))) = bytes.split_at_checked(shape.length)
            && (fits_nothing || is_sure)
            && (end == b"\n" || end == b"\r\n")
            && shape.read(body).is_ok()
        {
            let noun = if shape.is_seed() { "seed".into() } else { shape.noun() };
            let last = if end.len() == 1 { "byte" } else { "two bytes" };
            return Err(Error::Refused(format!(
                "is a raw {noun} with a newline added: remove the last {last}"
            )));
        }
    }
    Ok(())
}

fn wrong_length(length: usize, format: Format, expected: &Expected) -> Error {
    let found = match format {
        Format::Hex if length == 32 => "is hex for 32 bytes, like a shared secret".into(),
        Format::Hex | Format::Base64 => format!("is {} for {length} bytes", format.name()),
        _ => format!("has {length} bytes"),
    };
    let shapes = Shape::likely(expected).filter(|shape| shape.is(expected));
    let mut lengths: Vec<_> = shapes.map(|shape| shape.length).collect();
    lengths.sort_unstable();
    lengths.dedup();
    let mut list = lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    if let Some(comma) = list.rfind(',') {
        list.replace_range(comma..=comma, " or");
    }
    let may_be_text = format == Format::Raw && expected.format.is_none();
    let text =
        if may_be_text { ", or text in UTF-8 or in UTF-16 with a byte-order mark" } else { "" };
    Error::Length(format!("{found}, expected {} of {list} bytes{text}", expected.noun()))
}
