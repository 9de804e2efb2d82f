//! Failures, and the exit status of each.

use std::fmt::Display;
use std::io::{self, Write};

use velo_lab::front::printable;

pub const USAGE_STATUS: u8 = 2;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The command line is wrong.
    Usage(String),
    /// An input is bad, or I/O failed.
    Failure(String),
    /// Whoever read standard output has gone, as `head` does, and wants no message.
    ClosedPipe,
}

impl Error {
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    pub fn failure(message: impl Display) -> Self {
        Self::Failure(message.to_string())
    }

    /// A failure that concerns one file.
    pub fn file(name: impl Display, cause: impl Display) -> Self {
        Self::Failure(format!("{name}: {cause}"))
    }

    /// A failure to write to standard output.
    pub fn stdout(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::file("standard output", format_args!("cannot write: {error}")),
        }
    }

    pub fn report(self) -> u8 {
        if let Self::Usage(message) | Self::Failure(message) = &self {
            // `eprintln!` would panic if standard error were closed or full.
            let _ = writeln!(io::stderr(), "error: {}", printable(message));
        }
        match self {
            Self::Usage(_) => USAGE_STATUS,
            _ => 1,
        }
    }
}

impl From<velo_schemes::Error> for Error {
    fn from(error: velo_schemes::Error) -> Self {
        match error {
            velo_schemes::Error::Choice(_) => Self::usage(error),
            _ => Self::failure(error),
        }
    }
}
