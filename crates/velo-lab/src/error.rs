//! The one error type of the lab.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// Why the lab could not do what was asked. The message names the cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is impossible, or a name is unknown.
    Parameter(String),
    /// A table or result file is malformed, or cannot support what was asked of it.
    Data(String),
    /// A file could not be read or written.
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: io::Error,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    /// Says which file a complaint about data is about.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Data(message) => Self::Data(format!("{}: {message}", path.display())),
            other => other,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter(message) | Self::Data(message) => f.write_str(message),
            Self::Io { path, source } => write!(f, "{}: {source}", path.display()),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Parameter`] with the given message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Parameter(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// Returns an [`Error::Data`] with the given message.
macro_rules! bad_data {
    ($($message:tt)+) => {
        return Err($crate::Error::Data(format!($($message)+)))
    };
}
pub(crate) use bad_data;
