//! Writing to standard output and to files, without ever panicking.

mod contents;
mod destination;
mod transaction;

use std::fs::File;
use std::io::{self, Write};

use same_file::Handle;

use crate::error::{Error, Result};
pub use contents::Contents;
pub use destination::directory_of;
pub use transaction::write_all;

/// Prints text that is not secret.
pub fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()).map_err(Error::stdout)
}

/// Prints one JSON value on one line.
pub fn print_json(value: &serde_json::Value) -> Result {
    print(format!("{value}\n"))
}

/// Prints past the buffer of `io::stdout`, which is never wiped.
pub fn print_secret(bytes: &[u8]) -> Result {
    unbuffered_stdout().and_then(|mut stdout| stdout.write_all(bytes)).map_err(Error::stdout)
}

/// Waits until what was printed is on the disk, if standard output is a regular file.
pub fn sync_stdout() -> Result {
    let stdout = unbuffered_stdout().map_err(Error::stdout)?;
    let is_file = stdout.metadata().is_ok_and(|found| found.is_file());
    if is_file { sync(&stdout).map_err(Error::stdout) } else { Ok(()) }
}

/// `File::sync_all`, for which a file system that cannot sync is no error.
pub fn sync(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    })
}

/// Whether standard output is `/dev/null`, which Rust also puts in place of a closed one.
pub fn is_stdout_discarded() -> bool {
    cfg!(unix)
        && matches!((Handle::stdout(), Handle::from_path("/dev/null")), (Ok(a), Ok(b)) if a == b)
}

/// Rows as lines of left-aligned columns.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let copy = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let copy = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    copy.map(File::from)
}
