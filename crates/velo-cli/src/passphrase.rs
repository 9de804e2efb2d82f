//! Passphrases, from a file, the environment or the terminal. No option takes one as its value,
//! because other users can see a command line.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use velo_schemes::files::{Bytes, MAX_PASSPHRASE_BYTES};
use zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::input;

/// The options of a command that reads a secret key.
#[derive(clap::Args, Default)]
pub struct Unlock {
    /// Decrypt the key with the passphrase in this file, or - for standard input [default: ask]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
    /// Decrypt the key with the passphrase in this environment variable
    #[arg(long, value_name = "NAME", conflicts_with = "passphrase_file")]
    passphrase_env: Option<String>,
}

impl Unlock {
    pub fn source(&self) -> Source<'_> {
        Source::new("--passphrase", &self.passphrase_file, &self.passphrase_env)
    }

    pub fn passphrase_of(&self, key: &Path) -> Result<Bytes> {
        let (source, name) = (self.source(), input::name(key));
        match source.given()? {
            Some(passphrase) => Ok(passphrase),
            None if can_ask() => ask(&format!("Passphrase of {name}: ")),
            None => {
                Err(Error::file(name, format_args!("is an encrypted key: {}", source.advice())))
            }
        }
    }
}

/// Where a passphrase is to come from.
pub struct Source<'a> {
    /// The start of the names of its two options.
    option: &'static str,
    pub file: Option<&'a Path>,
    variable: Option<&'a str>,
}

impl<'a> Source<'a> {
    pub fn new(
        option: &'static str,
        file: &'a Option<PathBuf>,
        variable: &'a Option<String>,
    ) -> Self {
        Self { option, file: file.as_deref(), variable: variable.as_deref() }
    }

    pub fn is_given(&self) -> bool {
        self.file.is_some() || self.variable.is_some()
    }

    pub fn check_stdin_is_free(&self, other: &Path) -> Result {
        if self.file.is_some_and(input::is_standard) && input::is_standard(other) {
            let option = self.option;
            return Err(Error::usage(format_args!(
                "only one of {option}-file and another input can be -"
            )));
        }
        Ok(())
    }

    /// A passphrase to encrypt with. On a terminal it is typed twice.
    pub fn new_passphrase(&self) -> Result<Bytes> {
        if let Some(passphrase) = self.given()? {
            return Ok(passphrase);
        }
        if !can_ask() {
            let advice = self.advice();
            return Err(Error::usage(format_args!(
                "--encrypt has no terminal to ask on: {advice}"
            )));
        }
        let passphrase = ask("New passphrase: ")?;
        if passphrase != ask("The same again: ")? {
            return Err(Error::failure("the two passphrases differ"));
        }
        Ok(passphrase)
    }

    fn advice(&self) -> String {
        format!("give the passphrase with {0}-file or {0}-env", self.option)
    }

    // No message repeats an option's value, which may be the passphrase itself by mistake.
    fn given(&self) -> Result<Option<Bytes>> {
        let option = self.option;
        if let Some(variable) = self.variable {
            let value = std::env::var_os(variable).ok_or_else(|| {
                Error::file(format_args!("{option}-env"), "no such variable is set")
            })?;
            return Ok(Some(value.into_encoded_bytes().into()));
        }
        let passphrase = self.file.map(|path| only_line(&input::read(path)?));
        passphrase.transpose().map_err(|cause| Error::file(format_args!("{option}-file"), cause))
    }
}

/// The one line of a file, without a byte-order mark or a line end.
pub fn only_line(file: &[u8]) -> std::result::Result<Bytes, String> {
    let text = Zeroizing::new(match encoding_rs::Encoding::for_bom(file) {
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&file[mark..])
            .ok_or("has a byte-order mark, but is not valid text")?
            .into_owned()
            .into_bytes(),
        None => file.to_vec(),
    });
    let end = text.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(text.len());
    let (line, rest) = text.split_at(end);
    // Other programs would stop at either, and so silently use less than the file holds.
    if text.contains(&0) {
        Err("has a zero byte, expected UTF-8, or UTF-16 with a byte-order mark".into())
    } else if !rest.trim_ascii().is_empty() {
        Err("has more than one line, expected only the passphrase".into())
    } else if line.len() > MAX_PASSPHRASE_BYTES {
        Err(format!("has a line of more than {MAX_PASSPHRASE_BYTES} bytes"))
    } else {
        Ok(line.to_vec().into())
    }
}

fn can_ask() -> bool {
    io::stderr().is_terminal()
}

fn ask(prompt: &str) -> Result<Bytes> {
    let typed = rpassword::prompt_password(velo_lab::front::printable(prompt));
    let typed =
        typed.map_err(|error| Error::file("the terminal", format_args!("cannot read: {error}")))?;
    Ok(typed.into_bytes().into())
}

#[test]
fn a_passphrase_is_read_as_editors_save_it() {
    let utf_16: Vec<_> = "\u{feff}clé 1 \r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["clé 1 ", "clé 1 \n", "clé 1 \r\n\r\n", "\u{feff}clé 1 \r"].map(str::as_bytes)
    {
        assert_eq!(*only_line(saved).unwrap(), "clé 1 ".as_bytes());
    }
    assert_eq!(*only_line(&utf_16).unwrap(), "clé 1 ".as_bytes());
    for (saved, cause) in [
        (&utf_16[2..], "zero byte"),
        (&utf_16[..5], "not valid text"),
        (b"\nsecret", "more than one line"),
        (&[b'x'; 1024], "more than 1023 bytes"),
    ] {
        assert!(only_line(saved).unwrap_err().contains(cause), "{cause}");
    }
}
