//! The reader of key files. The command's tests have more forms and refusals.

use velo_kem::Layout;
use velo_schemes::files::{Expected, FileLayout, Format, Kind, Object, read};
use velo_schemes::{Scheme, SecretKey};

fn key(seed: u8) -> SecretKey {
    Scheme::default().generate(Some(&[seed; 64])).unwrap()
}

/// The public and the secret block.
fn pem(key: &SecretKey) -> [String; 2] {
    let form = key.scheme().form(Some(Format::Pem), None).unwrap();
    let secret = key.to_file(FileLayout::Plain(Layout::Compact), form, None).unwrap();
    [key.public_key().unwrap().to_file(form), secret]
        .map(|block| String::from_utf8(block.to_vec()).unwrap())
}

/// The raw bytes that a file was taken for, or the refusal.
fn raw(file: impl AsRef<[u8]>, kind: Option<Kind>) -> Result<Vec<u8>, String> {
    let found = read(file.as_ref(), &Expected { kind, ..Expected::default() });
    Ok(match found.map_err(|error| error.to_string())?.object {
        Object::PublicKey(key) => key.as_bytes().to_vec(),
        Object::SecretKey(key, layout) => key.to_bytes(layout).unwrap().to_vec(),
        Object::Seed(seed) => seed.to_vec(),
        Object::Ciphertext(_, bytes) => bytes,
    })
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, kind: Option<Kind>, cause: &str) {
    let message = raw(file, kind).map(drop).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_bundle_gives_the_key_that_is_wanted() {
    let ([public, secret], [other_public, _]) = (pem(&key(1)), pem(&key(2)));
    let certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    for bundle in [format!("{public}{secret}"), format!("{certificate}{secret}\n{public}")] {
        assert_eq!(raw(&bundle, Some(Kind::PublicKey)).unwrap(), raw(&public, None).unwrap());
        assert_eq!(raw(&bundle, Some(Kind::SecretKey)).unwrap(), raw(&secret, None).unwrap());
        assert_eq!(raw(&bundle, None).unwrap(), raw(&secret, None).unwrap());
    }
    assert_refused(format!("{other_public}{secret}"), None, "not a pair");
    assert_refused(format!("{other_public}{public}"), Some(Kind::PublicKey), "more than one");
    assert_refused(format!("{}{secret}", &public[..99]), None, "stops before its END line");
    assert_refused(secret.replace("PRIVATE", "RSA PRIVATE"), None, "PEM \"RSA PRIVATE KEY\"");
}

#[test]
fn only_the_visible_ascii_of_pem_counts() {
    let [_, secret] = pem(&key(1));
    let latin_1 =
        [b"Cl\xe9\n", &secret.as_bytes()[..99], b"\xa0", &secret.as_bytes()[99..]].concat();
    let unmarked = secret.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [latin_1, unmarked, secret.replace(' ', "\r\n").into()] {
        assert_eq!(raw(saved, None).unwrap(), raw(&secret, None).unwrap());
    }
}

#[test]
fn hex_in_utf_16_needs_its_byte_order_mark() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let hex = "5a".repeat(64);
    assert_eq!(raw(utf_16(&format!("\u{feff}{hex}")), None).unwrap(), [0x5a; 64]);
    assert_refused(utf_16(&hex), None, "UTF-16 with a byte-order mark");
}

#[test]
fn raw_bytes_may_start_like_text() {
    for start in [&b"\xff\xfe"[..], b"\xfe\xff", b"\xef\xbb\xbf", b"0x", b"\x30\x82", b"\0"] {
        for filling in [0, 0x9c] {
            let mut seed = [filling; 64];
            seed[..start.len()].copy_from_slice(start);
            assert_eq!(raw(seed, None).unwrap(), seed);
        }
    }
}

#[test]
fn a_newline_after_raw_bytes_is_named() {
    let key = key(1);
    let public = key.public_key().unwrap();
    for (bytes, kind, noun) in [
        (key.to_bytes(Layout::Compact).unwrap().to_vec(), Kind::SecretKey, "bike-l1 secret key"),
        (key.to_bytes(Layout::Seed).unwrap().to_vec(), Kind::SecretKey, "seed"),
        (public.as_bytes().to_vec(), Kind::PublicKey, "bike-l1 public key"),
        (public.encapsulate(None).unwrap().0, Kind::Ciphertext, "bike-l1 ciphertext"),
    ] {
        for (end, kind) in [("\n", None), ("\n", Some(kind)), ("\r\n", Some(kind))] {
            let cause = format!("is a raw {noun} with a newline added");
            assert_refused([&bytes, end.as_bytes()].concat(), kind, &cause);
        }
    }
    // A Level-3 ciphertext is as long as the first of those with its newline, and may end alike.
    let public = Scheme::named("bike-l3").unwrap().generate(None).unwrap().public_key().unwrap();
    let (mut ciphertext, _) = public.encapsulate(None).unwrap();
    ciphertext[3114] = b'\n';
    assert_eq!(raw(&ciphertext, None).unwrap(), ciphertext);
}
