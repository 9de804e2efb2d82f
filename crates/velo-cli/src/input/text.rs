//! Telling text from binary, and undoing PEM, hex and base64.
//!
//! The text may be a secret key. It is scanned only for separators and markers, and the digits'
//! values are left to the constant-time decoders. No buffer grows, so none leaves a copy behind.

use base64ct::{Base64Unpadded, Encoding as _};
use zeroize::Zeroizing;

use super::Kind;

type Bytes = Zeroizing<Vec<u8>>;

const BEGIN: &[u8] = b"-----BEGIN ";
const END: &[u8] = b"-----END ";
const DASHES: &[u8] = b"-----";
pub const ENCRYPTED: &str = "is an encrypted key (Velo cannot decrypt it)";

/// Stands for any character outside ASCII.
const FOREIGN: u8 = b'?';

/// Text with no more non-hex characters than this is mistyped hex. Base64 has dozens.
const MOST_TYPOS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Binary,
    Hex,
    Base64,
    /// With the kind that its label declares.
    Pem(Kind),
}

/// The bytes that a file stands for.
pub fn decode(file: &[u8]) -> Result<(Encoding, Bytes), String> {
    let (text, is_text) = narrow(file);
    if let Some(start) = find(&text, BEGIN) {
        return pem(&text[start + BEGIN.len()..]);
    }
    if !is_text {
        return Ok((Encoding::Binary, Zeroizing::new(file.to_vec())));
    }
    if find(&text, END).is_some() {
        return Err("is PEM without its BEGIN line".into());
    }
    let digits = hex_digits(&text);
    if digits.is_empty() {
        return Err("is empty".into());
    }
    let typos: usize = digits.iter().map(|&byte| usize::from(!is_hex(byte))).sum();
    if typos == 0 {
        let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
        base16ct::mixed::decode(&*digits, &mut bytes)
            .map_err(|_| format!("has an odd number of hex digits ({})", digits.len()))?;
        return Ok((Encoding::Hex, bytes));
    }
    if typos <= MOST_TYPOS && digits.len() > 8 * MOST_TYPOS && !digits.ends_with(b"=") {
        let has_typo = |line| !hex_digits(line).iter().all(|&byte| is_hex(byte));
        let line = 1 + text.split(|&byte| byte == b'\n').take_while(|line| !has_typo(line)).count();
        return Err(format!("has a character that is not a hex digit on line {line}"));
    }
    let bytes = base64(&text).ok_or("is text, but not PEM, hex or base64")?;
    Ok((Encoding::Base64, bytes))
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

/// The file as one byte a character, and whether it is text throughout.
fn narrow(file: &[u8]) -> (Bytes, bool) {
    let mut text = Zeroizing::new(Vec::with_capacity(file.len()));
    let mut has_control = false;
    let mut has_foreign = false;
    let mut push = |character: u32| {
        has_control |= (character < 0x20) & (character.wrapping_sub(9) > 4);
        let is_ascii = character < 0x7f;
        let is_blank = !is_ascii && is_unicode_blank(character);
        has_foreign |= !is_ascii & !is_blank;
        text.push(match (is_ascii, is_blank) {
            (true, _) => character as u8,
            (_, true) => b' ',
            _ => FOREIGN,
        });
    };
    // A raw key may begin like a byte-order mark by chance, but is never UTF-8 throughout.
    let mut is_utf8 = false;
    if let Some(unit) = utf16_order(file) {
        file.as_chunks().0.iter().for_each(|&pair| push(unit(pair).into()));
    } else if let Ok(string) = str::from_utf8(file) {
        is_utf8 = true;
        string.chars().for_each(|character| push(character.into()));
    } else {
        file.iter().for_each(|&byte| push(byte.into()));
    }
    (text, !has_control & (is_utf8 | !has_foreign))
}

/// The spaces and invisible marks that editors and web pages add, the byte-order mark among them.
fn is_unicode_blank(character: u32) -> bool {
    matches!(character, 0xa0 | 0x2000..=0x200f | 0x2028..=0x202f | 0x2060 | 0x3000 | 0xfeff)
}

/// How to read a code unit, if the file has a UTF-16 byte-order mark or mostly zero high bytes.
fn utf16_order(file: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    let (pairs, []) = file.as_chunks::<2>() else { return None };
    let orders: [fn([u8; 2]) -> u16; 2] = [u16::from_le_bytes, u16::from_be_bytes];
    orders.into_iter().find(|unit| {
        let printable: usize =
            pairs.iter().map(|&pair| usize::from(unit(pair).wrapping_sub(9) < 0x76)).sum();
        pairs.first().is_some_and(|&pair| unit(pair) == 0xfeff) || 2 * printable > pairs.len()
    })
}

fn find(text: &[u8], marker: &[u8]) -> Option<usize> {
    text.windows(marker.len()).position(|window| window[0] == b'-' && window == marker)
}

/// Decodes the block whose label starts `text`, however its lines were wrapped or indented.
fn pem(text: &[u8]) -> Result<(Encoding, Bytes), String> {
    if find(text, BEGIN).is_some() {
        return Err("has more than one PEM block".into());
    }
    let (label, rest) = split(text, DASHES).ok_or("has a damaged PEM BEGIN line")?;
    let kind = match label {
        b"PUBLIC KEY" => Kind::PublicKey,
        b"PRIVATE KEY" => Kind::SecretKey,
        _ if label.starts_with(b"ENCRYPTED") || split(rest, b",ENCRYPTED").is_some() => {
            return Err(ENCRYPTED.into());
        }
        // Anything else could be a line of the key, which a message must not quote.
        _ if label.len() < 40 && label.iter().all(|byte| matches!(byte, b' '..=b'Z')) => {
            return Err(format!("is a PEM \"{}\", not a BIKE key", label.escape_ascii()));
        }
        _ => return Err("has a damaged PEM BEGIN line".into()),
    };
    let end = find(rest, END).ok_or("is PEM that stops before its END line")?;
    if !rest[end + END.len()..].starts_with(label) {
        return Err("has PEM BEGIN and END lines that disagree".into());
    }
    let bytes = base64(&rest[..end]).ok_or("is PEM with damaged base64")?;
    Ok((Encoding::Pem(kind), bytes))
}

fn split<'a>(text: &'a [u8], marker: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = text.windows(marker.len()).position(|window| window == marker)?;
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
