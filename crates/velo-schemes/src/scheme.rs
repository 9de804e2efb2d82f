//! A scheme as a value: finding one, and what is known of it.

use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use velo_kem::Layout;

use crate::catalogue::{self, Claims, FOR_USE, Row};
use crate::engine::{Dimensions, Engine};
use crate::{Error, Result};

const LAYOUTS: [(Layout, &str); 3] =
    [(Layout::Seed, "seed"), (Layout::Compact, "compact"), (Layout::Long, "long")];

pub fn layout_name(layout: Layout) -> &'static str {
    LAYOUTS.iter().find(|known| known.0 == layout).expect("every layout is listed").1
}

pub fn layout_named(name: &str) -> Result<Layout> {
    let found = LAYOUTS.iter().find(|known| known.1.eq_ignore_ascii_case(name));
    found.map(|known| known.0).ok_or_else(|| {
        Error::Choice(format!("there is no layout {name:?}, expected compact, long or seed"))
    })
}

/// A name without its letter case, spaces, hyphens and underscores.
fn plain(name: &[u8]) -> impl Iterator<Item = u8> {
    let is_kept = |byte: &&u8| !byte.is_ascii_whitespace() && !b"-_".contains(byte);
    name.iter().filter(is_kept).map(u8::to_ascii_lowercase)
}

/// A row of the catalogue, perhaps with another block size or decoder.
///
/// Two are equal if they have the same keys and ciphertexts, whatever their decoders.
#[derive(Clone)]
pub struct Scheme {
    pub(crate) row: &'static Row,
    pub(crate) tuned: Option<Arc<dyn Engine>>,
}

impl Scheme {
    fn of(row: &'static Row) -> Self {
        Self { row, tuned: None }
    }

    /// The schemes to protect data with.
    pub fn for_use() -> impl Iterator<Item = Self> {
        FOR_USE.iter().map(Self::of)
    }

    /// The schemes for study and compatibility.
    pub fn for_study() -> impl Iterator<Item = Self> {
        std::iter::once_with(catalogue::for_study).flatten().map(Self::of)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::for_use().chain(Self::for_study())
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all().find(|scheme| scheme.is_named(name.as_bytes())).ok_or_else(|| {
            let names: Vec<_> = Self::for_use().map(|scheme| scheme.name()).collect();
            Error::Choice(format!(
                "there is no scheme {name:?}, expected one of {}",
                names.join(", ")
            ))
        })
    }

    /// Letter case, spaces, hyphens and underscores do not matter.
    pub fn is_named(&self, name: &[u8]) -> bool {
        let mut names = self.row.aliases.iter().copied().chain([self.name()]);
        names.any(|own| plain(own.as_bytes()).eq(plain(name)))
    }

    /// The row's name. `Display` adds a block size that was changed.
    pub fn name(&self) -> &'static str {
        self.row.name.to_str().expect("a name is ASCII")
    }

    pub fn c_name(&self) -> &'static CStr {
        self.row.name
    }

    pub fn c_number(&self) -> Option<i32> {
        self.row.number
    }

    pub fn level(&self) -> u8 {
        self.row.level
    }

    pub fn claims(&self) -> Claims {
        self.row.claims
    }

    /// Whether it is one of [`Scheme::for_use`], with its own block size.
    pub fn is_for_use(&self) -> bool {
        Self::for_use().any(|scheme| scheme == *self)
    }

    /// Whether it joins BIKE with ML-KEM and X25519. Its r, d and t are then those of BIKE.
    pub fn is_hybrid(&self) -> bool {
        self.engine().is_hybrid()
    }

    pub fn dimensions(&self) -> Dimensions {
        self.engine().dimensions()
    }

    /// The name of its decoder, as the lab has it.
    pub fn decoder(&self) -> &'static str {
        self.engine().decoder()
    }

    /// `None` for a layout that the scheme lacks.
    pub fn secret_key_bytes(&self, layout: Layout) -> Option<usize> {
        self.engine().secret_key_bytes(layout)
    }

    /// The layouts of its secret keys with their lengths, shortest first.
    pub fn layouts(&self) -> impl Iterator<Item = (Layout, usize)> {
        LAYOUTS.into_iter().filter_map(|(layout, _)| Some((layout, self.secret_key_bytes(layout)?)))
    }

    /// The layout that holds the most, and so is the quickest to read.
    pub fn longest_layout(&self) -> (Layout, usize) {
        self.layouts().last().expect("every scheme has a layout")
    }

    /// The layout that was asked for, or else `usual` if the scheme has it, with its length.
    pub fn layout(&self, asked: Option<Layout>, usual: Layout) -> Result<(Layout, usize)> {
        let wanted = asked.unwrap_or(usual);
        match (self.secret_key_bytes(wanted), asked) {
            (Some(length), _) => Ok((wanted, length)),
            (None, None) => Ok(self.longest_layout()),
            (None, Some(_)) => {
                let names: Vec<_> = self.layouts().map(|(layout, _)| layout_name(layout)).collect();
                let (wanted, names) = (layout_name(wanted), names.join(" or "));
                Err(Error::Choice(format!("{self} has no {wanted} layout, expected {names}")))
            }
        }
    }

    pub(crate) fn engine(&self) -> &dyn Engine {
        self.tuned.as_deref().unwrap_or(self.row.engine)
    }

    pub(crate) fn is_resized(&self) -> bool {
        self.dimensions().r != self.row.engine.dimensions().r
    }
}

#[cfg(feature = "full")]
impl Scheme {
    /// The identifier in its PEM and DER files, if it has those.
    pub fn oid(&self) -> Option<velo_kem::pkcs8::ObjectIdentifier> {
        self.row.engine.oid().filter(|_| !self.is_resized())
    }

    pub(crate) fn with_oid(oid: velo_kem::pkcs8::ObjectIdentifier) -> Option<Self> {
        Self::for_use().find(|scheme| scheme.oid() == Some(oid))
    }

    /// An entry of `velo schemes --json`, which is also Python's `velo.Scheme`.
    pub fn record(&self) -> serde_json::Value {
        let (claims, dimensions) = (self.claims(), self.dimensions());
        let layouts = self.layouts().map(|(layout, length)| (layout_name(layout), length));
        serde_json::json!({
            "name": self.name(),
            "specification": claims.specification,
            "level": self.level(),
            "security": claims.security,
            "constant_time": claims.constant_time,
            "r": dimensions.r,
            "d": dimensions.d,
            "t": dimensions.t,
            "decoder": self.decoder(),
            "oid": self.oid().map(|oid| oid.to_string()),
            "public_key_bytes": dimensions.public_key,
            "ciphertext_bytes": dimensions.ciphertext,
            "secret_key_bytes": layouts.collect::<serde_json::Value>(),
        })
    }
}

impl Default for Scheme {
    fn default() -> Self {
        Self::of(&FOR_USE[0])
    }
}

impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        self.row.name == other.row.name && self.dimensions().r == other.dimensions().r
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        if self.is_resized() { write!(f, " (r = {})", self.dimensions().r) } else { Ok(()) }
    }
}
