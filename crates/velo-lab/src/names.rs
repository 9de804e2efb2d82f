//! The `name:argument,argument` notation shared by decoders, thresholds and classes.

use std::str::FromStr;

use crate::error::{Error, Result};

/// A name in its plain spelling, with its arguments still as text.
pub(crate) struct Named<'a> {
    text: &'a str,
    pub name: String,
    arguments: Vec<&'a str>,
}

impl<'a> Named<'a> {
    pub fn new(text: &'a str) -> Self {
        let (name, list) = text.split_once([':', '=']).unwrap_or((text, ""));
        Self {
            text,
            name: name.trim().to_lowercase().replace(['_', ' '], "-"),
            arguments: list.split(',').map(str::trim).filter(|part| !part.is_empty()).collect(),
        }
    }

    /// The arguments, if all of them are numbers of the wanted type.
    pub fn numbers<T: FromStr>(&self) -> Option<Vec<T>> {
        self.arguments.iter().map(|part| part.parse().ok()).collect()
    }

    pub fn unknown<T>(&self, kind: &str, expected: &str) -> Result<T> {
        Err(Error::Parameter(format!("{:?} is not {kind}; expected {expected}", self.text)))
    }
}

/// Stores a type in files as the text that a user would type.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(
                &self,
                out: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(
                input: D,
            ) -> std::result::Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
