//! The inside of the `velo` command, for the Python package, tests and fuzz targets. Not a stable API.

#![doc(hidden)]
#![forbid(unsafe_code)]

mod args;
mod command_line;
mod commands;
mod consume;
mod error;
mod input;
mod lab;
mod output;
mod passphrase;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser};
use velo_kem::{Backend, BackendError};
use velo_lab::front::printable;

use command_line::{Cli, Command};
use error::{Error, Result};
pub use passphrase::only_line as passphrase_in;

/// Runs the command line of this process.
pub fn run() -> std::process::ExitCode {
    run_words(std::env::args_os().collect()).into()
}

/// Runs a command line whose first word is the program, and returns its exit status.
pub fn run_words(words: Vec<OsString>) -> u8 {
    let result = match Cli::try_parse_from(words) {
        Ok(cli) => dispatch(cli),
        Err(usage) if usage.use_stderr() => {
            // The message quotes the command line, which may hold anything.
            let _ = io::stderr().write_all(printable(&usage.to_string()).as_bytes());
            return error::USAGE_STATUS;
        }
        Err(help) => help.print().map_err(Error::stdout),
    };
    result.map_or_else(Error::report, |()| 0)
}

/// Parses a command line without running it.
///
/// # Errors
/// The usage message.
pub fn parse_only<'a>(words: impl Iterator<Item = &'a str>) -> std::result::Result<(), String> {
    Cli::try_parse_from(words).map(drop).map_err(|usage| usage.to_string())
}

fn dispatch(cli: Cli) -> Result {
    if let Some(name) = &cli.backend {
        select_backend(name)?;
    }
    match cli.command {
        Command::Exchange(args) => commands::exchange::run(args),
        Command::Keygen(args) => commands::keygen::run(args),
        Command::Encaps(args) => commands::encaps::run(args),
        Command::Decaps(args) => commands::decaps::run(args),
        Command::Inspect(args) => commands::inspect::run(args),
        Command::Convert(args) => commands::convert::run(args),
        Command::Schemes(args) => commands::lists::schemes(args),
        Command::Backends(args) => commands::lists::backends(args),
        Command::Kat(args) => commands::kat::run(args),
        Command::Bench(args) => commands::bench::run(args),
        Command::Vet(args) => args.run(),
        Command::Dfr(command) => command.run(),
        Command::Completions(args) => commands::completions::run(args, Cli::command()),
    }
}

fn select_backend(name: &str) -> Result {
    Backend::from_name(name).map(Backend::select).map_err(|error| {
        let message = format!("--backend {name}: {error}");
        if error == BackendError::Unknown { Error::usage(message) } else { Error::failure(message) }
    })
}
