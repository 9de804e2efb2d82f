//! Writing keys.

use std::str::FromStr;

use velo_kem::pkcs8::der::pem;
use velo_kem::pkcs8::{LineEnding, ObjectIdentifier};
use velo_kem::{Layout, key_files};
use zeroize::Zeroizing;

use super::{Bytes, Container, Format, encryption, wrapped};
use crate::{Error, PublicKey, Result, Scheme, SecretKey, layout_name, layout_named};

/// How a file lays a secret key out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileLayout {
    Plain(Layout),
    /// The long layout and then the public key again. It exists only inside PKCS#8.
    OqsProvider,
}

impl FileLayout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain(layout) => layout_name(layout),
            Self::OqsProvider => "oqs-provider",
        }
    }
}

impl FromStr for FileLayout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case(Self::OqsProvider.name()) {
            return Ok(Self::OqsProvider);
        }
        layout_named(name).map(Self::Plain).map_err(|_| {
            let known = "compact, long, seed or oqs-provider";
            Error::Choice(format!("there is no layout {name:?}, expected {known}"))
        })
    }
}

/// Reads an object identifier in dotted form.
pub fn oid_named(text: &str) -> Result<ObjectIdentifier> {
    // The text must come back as it was, so that no slip in it is read as another identifier.
    let oid = ObjectIdentifier::new(text.trim()).ok().filter(|oid| oid.to_string() == text.trim());
    oid.ok_or_else(|| {
        let form = "one like 1.3.9999.1, with a second number below 40 and the rest below 2^32";
        Error::Choice(format!("{text:?} is not an object identifier, expected {form}"))
    })
}

/// A format that a scheme's keys can have, with the identifier that it needs.
#[derive(Clone, Copy)]
pub struct Form {
    pub format: Format,
    oid: Option<ObjectIdentifier>,
}

impl Scheme {
    /// Checks a choice of format and identifier. The default is PEM if there is an identifier.
    pub fn form(&self, format: Option<Format>, oid: Option<ObjectIdentifier>) -> Result<Form> {
        let refuse = |cause| Err(Error::Choice(cause));
        if let Some(owner) = oid.and_then(Scheme::with_oid).filter(|owner| owner != self) {
            return refuse(format!("that object identifier stands for {owner}, not for {self}"));
        }
        match (format, oid.or(self.oid())) {
            (Some(Format::Pem | Format::Der), None) => refuse(format!(
                "{self} has no object identifier, and so no PEM or DER form: use raw or hex, or choose an OID"
            )),
            (None | Some(Format::Pem | Format::Der), oid @ Some(_)) => {
                Ok(Form { format: format.unwrap_or(Format::Pem), oid })
            }
            _ if oid.is_some() => refuse("only PEM and DER hold an object identifier".into()),
            _ => Ok(Form { format: format.unwrap_or(Format::Raw), oid: None }),
        }
    }

    /// The layout that was asked for, or else compact if the scheme has it.
    pub fn file_layout(&self, asked: Option<FileLayout>) -> Result<FileLayout> {
        let plain = asked.map(|asked| match asked {
            FileLayout::Plain(layout) => layout,
            FileLayout::OqsProvider => Layout::Long,
        });
        let (layout, _) = self.layout(plain, Layout::Compact)?;
        Ok(asked.unwrap_or(FileLayout::Plain(layout)))
    }
}

impl Form {
    pub fn is_wrapped(self) -> bool {
        self.oid.is_some()
    }

    /// Refuses a layout or an encryption that the form cannot hold.
    pub fn check(self, layout: FileLayout, is_encrypted: bool) -> Result<()> {
        let needs_pkcs8 = |what| {
            format!("{what} needs PEM or DER, with an OID of your choice if the scheme has none")
        };
        Err(Error::Choice(match (self.oid, layout) {
            (None, _) if is_encrypted => needs_pkcs8("encryption"),
            (None, FileLayout::OqsProvider) => needs_pkcs8("the layout oqs-provider"),
            (Some(oid), FileLayout::Plain(Layout::Seed)) if wrapped::has_other_seeds(oid) => {
                format!("{oid} is one of NIST's, so a seed would be taken for another algorithm's")
            }
            _ => return Ok(()),
        }))
    }
}

impl PublicKey {
    /// `form` must be of this key's scheme.
    pub fn to_file(&self, form: Form) -> Bytes {
        let der = form.oid.map(|oid| key_files::wrap_public_key(oid, self.as_bytes()));
        encode(der.as_deref().unwrap_or(self.as_bytes()), form.format, Container::PublicKeyInfo)
    }
}

impl SecretKey {
    /// `form` must be of this key's scheme.
    pub fn to_file(
        &self,
        layout: FileLayout,
        form: Form,
        passphrase: Option<&[u8]>,
    ) -> Result<Bytes> {
        form.check(layout, passphrase.is_some())?;
        let raw = match layout {
            FileLayout::Plain(layout) => self.to_bytes(layout)?,
            FileLayout::OqsProvider => {
                let (long, public) = (self.to_bytes(Layout::Long)?, self.public_key()?);
                Zeroizing::new([&long, public.as_bytes()].concat())
            }
        };
        let der = form.oid.map(|oid| key_files::wrap_secret_key(oid, &raw)).transpose()?;
        let bytes = der.as_deref().unwrap_or(&raw);
        Ok(match passphrase {
            Some(passphrase) => {
                let encrypted = encryption::encrypt(bytes, passphrase)?;
                encode(&encrypted, form.format, Container::EncryptedPkcs8)
            }
            None => encode(bytes, form.format, Container::Pkcs8),
        })
    }
}

fn encode(bytes: &[u8], format: Format, container: Container) -> Bytes {
    match format {
        Format::Raw | Format::Der => Zeroizing::new(bytes.to_vec()),
        Format::Hex => hex_line(bytes),
        Format::Pem => pem_block(container.label(), bytes),
        Format::Base64 => unreachable!("no name gives this format"),
    }
}

pub fn hex_line(bytes: &[u8]) -> Bytes {
    let mut line = Zeroizing::new(vec![b'\n'; 2 * bytes.len() + 1]);
    base16ct::lower::encode(bytes, &mut line).expect("two digits fit for each byte");
    line
}

fn pem_block(label: &str, der: &[u8]) -> Bytes {
    let room = pem::encoded_len(label, LineEnding::LF, der).expect("a key is short");
    let mut block = Zeroizing::new(vec![0; room]);
    let length = pem::encode(label, LineEnding::LF, der, &mut block).expect("the block fits").len();
    block.truncate(length);
    block
}
