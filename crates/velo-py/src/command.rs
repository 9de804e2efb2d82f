//! The `velo` command, which the package installs as a script.

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

/// Runs a command line, and returns its exit status.
#[pyfunction]
pub fn command(words: Vec<OsString>) -> u8 {
    let status = velo_cli::run_words(words);
    // Python's exit knows nothing of Rust's buffer.
    let _ = std::io::stdout().flush();
    status
}
