//! Keys, ciphertexts and shared secrets in the formats that Velo writes.

use velo_kem::SharedSecret;
use velo_schemes::files::{FileLayout, Form, Format, hex_line};
use velo_schemes::{PublicKey, Result, SecretKey};
use zeroize::Zeroizing;

/// Everything that one output will hold.
pub struct Contents {
    pub bytes: Zeroizing<Vec<u8>>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has file modes"))]
    pub is_secret: bool,
    pub is_binary: bool,
}

impl Contents {
    pub fn public_key(key: &PublicKey, form: Form) -> Self {
        Self::new(key.to_file(form), form.format, false)
    }

    pub fn secret_key(
        key: &SecretKey,
        layout: FileLayout,
        form: Form,
        passphrase: Option<&[u8]>,
    ) -> Result<Self> {
        Ok(Self::new(key.to_file(layout, form, passphrase)?, form.format, true))
    }

    /// `None` in the formats that only keys have.
    pub fn ciphertext(bytes: &[u8], format: Format) -> Option<Self> {
        match format {
            Format::Raw => Some(Self::new(bytes.to_vec().into(), format, false)),
            Format::Hex => Some(Self::new(hex_line(bytes), format, false)),
            _ => None,
        }
    }

    pub fn shared_secret(secret: &SharedSecret) -> Self {
        Self::new(hex_line(secret.as_bytes()), Format::Hex, true)
    }

    fn new(bytes: Zeroizing<Vec<u8>>, format: Format, is_secret: bool) -> Self {
        Self { bytes, is_secret, is_binary: matches!(format, Format::Raw | Format::Der) }
    }
}
