//! The reader of raw, DER, PEM, base64 and hex files, with certificates and encrypted keys, as the
//! command and Python call it. Also the readers of passphrase files and object identifiers.

#![no_main]

use velo_schemes::Scheme;
use velo_schemes::files::{Expected, Format, Kind, oid_named, read_with_passphrase};

/// A file is decrypted only if it has these parameters, of PBKDF2 with one iteration or of scrypt
/// with N = 16, r = 1 and p = 1. The most that others may demand would stall the fuzzer.
const CHEAP: [&[u8]; 2] = [
    b"\x04\x08saltsalt\x02\x01\x01\x30",
    b"\x30\x13\x04\x08saltsalt\x02\x01\x10\x02\x01\x01\x02\x01\x01",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_cheap = CHEAP.iter().any(|cheap| bytes.windows(cheap.len()).any(|it| it == *cheap));
    let passphrase = is_cheap.then_some(&b"correct horse"[..]);
    for expected in [
        Expected::default(),
        Expected { kind: Some(Kind::PublicKey), scheme: None, format: Some(Format::Pem) },
        Expected { scheme: Some(Scheme::default()), ..Expected::default() },
    ] {
        if let Err(reason) = read_with_passphrase(bytes, &expected, passphrase) {
            let reason = reason.to_string();
            assert!(!reason.is_empty() && reason.bytes().all(|byte| matches!(byte, b' '..=b'~')));
        }
    }
    if let Ok(line) = velo_cli::passphrase_in(bytes) {
        assert!(!line.iter().any(|byte| b"\0\r\n".contains(byte)));
    }
    if let Ok(text) = str::from_utf8(bytes)
        && let Ok(oid) = oid_named(text)
    {
        assert_eq!(oid.to_string(), text.trim());
    }
});
