//! Deleting a secret key's file after its one use.
//!
//! The file is renamed before the key is used. Of several commands that race for it, only one can
//! do that, and a key whose file cannot be deleted is not used at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{Builder, TempPath};

use crate::error::{Error, Result};
use crate::input;
use crate::output::directory_of;

/// A key's file, opened before the key is read.
pub struct KeyFile<'a> {
    /// The path as it was typed.
    name: &'a Path,
    /// The path with links resolved, since deleting a link would leave the key.
    path: PathBuf,
    identity: Handle,
}

/// A key's file that no other command can find.
pub struct Taken<'a> {
    name: &'a Path,
    home: PathBuf,
    aside: TempPath,
}

fn cannot_consume(name: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(name.display(), format_args!("cannot consume: {cause}"))
}

impl<'a> KeyFile<'a> {
    pub fn open(name: &'a Path) -> Result<Self> {
        if input::is_standard(name) {
            return Err(Error::usage("--consume deletes a file, so --secret-key cannot be -"));
        }
        let failed = |error| cannot_consume(name, error);
        let found = fs::metadata(name).map_err(failed)?;
        if !found.is_file() {
            return Err(cannot_consume(name, "it is not a regular file"));
        }
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::nlink(&found) > 1 {
            return Err(cannot_consume(name, "it has another hard link, which would keep the key"));
        }
        let path = fs::canonicalize(name).map_err(failed)?;
        Ok(Self { name, identity: Handle::from_path(&path).map_err(failed)?, path })
    }

    pub fn take(self) -> Result<Taken<'a>> {
        let failed = |error| cannot_consume(self.name, error);
        let aside = Builder::new().prefix(".velo-old-").tempfile_in(directory_of(&self.path));
        let aside = aside.map_err(failed)?.into_temp_path();
        fs::rename(&self.path, &aside).map_err(failed)?;
        let is_same = Handle::from_path(&aside).is_ok_and(|taken| taken == self.identity);
        let taken = Taken { name: self.name, home: self.path, aside };
        if !is_same {
            taken.put_back()?;
            return Err(cannot_consume(self.name, "it was replaced while it was being read"));
        }
        Ok(taken)
    }
}

impl Taken<'_> {
    pub fn path(&self) -> &Path {
        &self.aside
    }

    pub fn delete(self) -> Result {
        let aside = self.aside.to_path_buf();
        self.aside.close().map_err(|error| left_at(self.name, &aside, error))
    }

    pub fn put_back(self) -> Result {
        self.aside.persist_noclobber(&self.home).map_err(|mut failure| {
            failure.path.disable_cleanup(true);
            left_at(self.name, &failure.path, failure.error)
        })
    }
}

fn left_at(name: &Path, aside: &Path, error: io::Error) -> Error {
    Error::file(name.display(), format_args!("the key is left in {}: {error}", aside.display()))
}
