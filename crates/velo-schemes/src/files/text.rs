//! Telling text from binary, and undoing PEM, hex and base64.
//!
//! The text may be a secret key. It is scanned only for separators and markers, and the digits'
//! values are left to the constant-time decoders. No buffer here grows, which would leave a copy.

use base64ct::{Base64Unpadded, Encoding as _};
use zeroize::Zeroizing;

use super::{Bytes, Container, Format, Kind, sieve};

// PEM is read with its spaces taken out, since a mail program may break a line anywhere.
const BEGIN: &[u8] = b"-----BEGIN";
const END: &[u8] = b"-----END";
const DASHES: &[u8] = b"-----";
const NO_BEGIN: &str = "has no PEM BEGIN line";
const DAMAGED_LABEL: &str = "has a damaged PEM BEGIN line";

/// Stands for any visible character outside ASCII.
const FOREIGN: u8 = 0x80;

/// Text with no more non-hex characters than this is mistyped hex. Base64 has dozens.
const MOST_TYPOS: usize = 4;

pub enum Text {
    /// One key, a secret key and then a public key, or only certificates. Then the number of
    /// blocks in the file, with those that were passed over.
    Pem(Vec<Block>, usize),
    /// Hex or base64, and the bytes that it stands for.
    Digits(Format, Bytes),
    Binary,
}

pub struct Block {
    /// What its label declares.
    pub container: Container,
    pub der: Bytes,
}

/// What a file's text stands for. Of several PEM blocks, those of the `wanted` kind are taken.
pub fn decode(file: &[u8], wanted: Option<Kind>, must_be_pem: bool) -> Result<Text, String> {
    if sieve::may_have_text(file) {
        decode_vartime(file, wanted, must_be_pem)
    } else if must_be_pem {
        Err(NO_BEGIN.into())
    } else {
        Ok(Text::Binary)
    }
}

/// The same by way of the file's characters, which would branch on the bytes of a raw key.
pub fn decode_vartime(
    file: &[u8],
    wanted: Option<Kind>,
    must_be_pem: bool,
) -> Result<Text, String> {
    let (text, is_text) = ascii(file);
    let mut visible = Zeroizing::new(Vec::with_capacity(text.len()));
    visible.extend(text.iter().filter(|&&byte| !is_space(byte) & (byte != FOREIGN)));
    if split(&visible, BEGIN).is_some() {
        pem(&visible, wanted)
    } else if must_be_pem || split(&visible, END).is_some() {
        Err(NO_BEGIN.into())
    } else if is_text {
        digits(&text)
    } else {
        Ok(Text::Binary)
    }
}

/// The file as one byte a character, and whether it is text throughout.
fn ascii(file: &[u8]) -> (Bytes, bool) {
    let (string, encoding, is_malformed) = encoding_rs::UTF_8.decode(file);
    let string = Zeroizing::new(string.into_owned());
    let mut text = Zeroizing::new(Vec::with_capacity(string.len()));
    text.extend(string.chars().map(|character| match u32::from(character) {
        0..0x7f => character as u8,
        // The spaces and invisible marks that editors and web pages add.
        // `sieve` lists their high bytes.
        0xa0 | 0x2000..=0x200f | 0x2028..=0x202f | 0x2060 | 0x3000 | 0xfeff => b' ',
        _ => FOREIGN,
    }));
    let is_control = |byte: u8| (byte < b' ') & (byte.wrapping_sub(b'\t') > 4);
    let has_control = text.iter().fold(false, |found, &byte| found | is_control(byte));
    // A raw key may start like a byte-order mark, and most pairs of bytes are valid UTF-16.
    let is_by_chance = encoding != encoding_rs::UTF_8 && text.contains(&FOREIGN);
    (text, !(is_malformed | has_control | is_by_chance))
}

fn digits(text: &[u8]) -> Result<Text, String> {
    let digits = hex_digits(text);
    if digits.is_empty() {
        return Err("is empty".into());
    }
    let typos: usize = digits.iter().map(|&byte| usize::from(!is_hex(byte))).sum();
    if typos == 0 {
        let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
        base16ct::mixed::decode(&*digits, &mut bytes)
            .map_err(|_| format!("has an odd number of hex digits ({})", digits.len()))?;
        return Ok(Text::Digits(Format::Hex, bytes));
    }
    if typos <= MOST_TYPOS && digits.len() > 8 * MOST_TYPOS && !digits.ends_with(b"=") {
        let has_typo = |line| !hex_digits(line).iter().all(|&byte| is_hex(byte));
        let line = 1 + text.split(|&byte| byte == b'\n').take_while(|line| !has_typo(line)).count();
        return Err(format!("has a character that is not a hex digit on line {line}"));
    }
    let bytes = base64(text).ok_or("is text, but not PEM, hex or base64")?;
    Ok(Text::Digits(Format::Base64, bytes))
}

/// Hex text without its spaces, colons, commas and `0x` prefixes.
pub fn hex_digits(text: &[u8]) -> Bytes {
    let mut digits = Zeroizing::new(Vec::with_capacity(text.len()));
    for group in text.split(|&byte| is_space(byte) | (byte == b':') | (byte == b',')) {
        digits.extend_from_slice(match group {
            [zero, x, rest @ ..] if (x | 0x20 == b'x') & (*zero == b'0') => rest,
            _ => group,
        });
    }
    digits
}

fn is_hex(byte: u8) -> bool {
    (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 6)
}

fn is_space(byte: u8) -> bool {
    byte <= b' '
}

/// Decodes the keys among the blocks of `text`, which has only visible characters. Certificates
/// count only where no key will do.
fn pem(mut text: &[u8], wanted: Option<Kind>) -> Result<Text, String> {
    let mut count = 0;
    let (mut keys, mut certificates, mut first_other) = (Vec::new(), Vec::new(), None);
    while let Some((_, rest)) = split(text, BEGIN) {
        let (label, rest) = split(rest, DASHES).ok_or(DAMAGED_LABEL)?;
        let is_labelled = |container: &Container| {
            container.label().bytes().filter(|&byte| byte != b' ').eq(label.iter().copied())
        };
        match Container::ALL.into_iter().find(is_labelled) {
            Some(Container::Certificate) => {
                certificates.push((Container::Certificate, label, rest))
            }
            Some(container) => keys.push((container, label, rest)),
            None => first_other = first_other.or(Some((label, rest))),
        }
        text = rest;
        count += 1;
    }
    let is_wanted = |container: Container| wanted.is_none_or(|kind| kind == container.kind());
    let has_wanted = keys.iter().any(|key| is_wanted(key.0));
    let takes_certificates =
        !certificates.is_empty() && (is_wanted(Container::Certificate) || keys.is_empty());
    match first_other {
        _ if has_wanted => keys.retain(|key| is_wanted(key.0)),
        _ if takes_certificates => keys.clear(),
        Some((label, rest)) => return Err(describe_other(label, rest)),
        // The caller says what it is instead.
        None => keys.truncate(1),
    }
    keys.sort_by_key(|key| key.0.kind() != Kind::SecretKey);
    if let Some(pair) = keys.windows(2).find(|pair| pair[0].0.kind() == pair[1].0.kind()) {
        return Err(format!("has more than one PEM block with a {}", pair[0].0.kind().name()));
    }
    let decode = |(container, label, rest): (Container, &[u8], &[u8])| {
        let (body, end) = split(rest, END)
            .filter(|(body, _)| split(body, BEGIN).is_none())
            .ok_or("is PEM that stops before its END line")?;
        if !end.starts_with(label) {
            return Err("has PEM BEGIN and END lines that disagree".into());
        }
        Ok(Block { container, der: base64(body).ok_or("is PEM with damaged base64")? })
    };
    let blocks = if keys.is_empty() { certificates } else { keys }.into_iter().map(decode);
    Ok(Text::Pem(blocks.collect::<Result<_, String>>()?, count))
}

fn describe_other(label: &[u8], rest: &[u8]) -> String {
    if rest.starts_with(b"Proc-Type:4,ENCRYPTED") {
        "is an encrypted key in OpenSSL's traditional format, not PKCS#8".into()
    } else if label.len() < 40 && label.iter().all(|byte| matches!(byte, b'!'..=b'Z')) {
        let label = label.escape_ascii().to_string();
        let label = label.replace("PRIVATEKEY", " PRIVATE KEY").replace("PUBLICKEY", " PUBLIC KEY");
        format!("is a PEM \"{label}\", not a BIKE key")
    } else {
        // It could be a line of the key, which a message must not quote.
        DAMAGED_LABEL.into()
    }
}

/// What is before and after the first marker, which starts with a dash as no digit does.
fn split<'a>(text: &'a [u8], marker: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let is_marker = |window: &[u8]| window[0] == b'-' && window == marker;
    let start = text.windows(marker.len()).position(is_marker)?;
    Some((&text[..start], &text[start + marker.len()..]))
}

fn base64(text: &[u8]) -> Option<Bytes> {
    let mut digits = Zeroizing::new(Vec::with_capacity(text.len()));
    digits.extend(text.iter().filter(|&&byte| !is_space(byte)));
    let unpadded = digits.strip_suffix(b"==").or(digits.strip_suffix(b"=")).unwrap_or(&digits);
    let mut bytes = Zeroizing::new(vec![0; unpadded.len()]);
    let length = Base64Unpadded::decode(unpadded, &mut bytes).ok()?.len();
    bytes.truncate(length);
    Some(bytes)
}
