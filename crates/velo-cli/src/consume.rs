//! Deleting a secret key's file after its one use.
//!
//! The file is renamed before the key is used. Of several commands that race for it, only one can
//! do that, and a key whose file cannot be deleted is not used at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{Builder, TempPath};
use velo_schemes::Scheme;
use velo_schemes::files::{Container, Found, Kind, Object};

use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, directory_of};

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
        if output::is_stdout_discarded() {
            let cause = "standard output is closed or /dev/null, so the secret would be lost";
            return Err(cannot_consume(name, cause));
        }
        let path = fs::canonicalize(name).map_err(failed)?;
        Ok(Self { name, identity: Handle::from_path(&path).map_err(failed)?, path })
    }

    /// Refuses a file whose deletion would lose more than a key that was rightly used.
    pub fn check(&self, key: &Found, ciphertext_scheme: &Scheme) -> Result {
        // Only a hybrid's ciphertext has a length that no other scheme's shares.
        if matches!(key.object, Object::Seed(_)) && !ciphertext_scheme.is_hybrid() {
            let cause = "it is a bare seed, which fits every scheme: name one with --scheme";
            return Err(cannot_consume(self.name, cause));
        }
        if key.pem_blocks > 1 && !(key.pem_blocks == 2 && self.holds_public_half(&key.object)) {
            let cause = "it also holds other PEM blocks: move the key to a file of its own";
            return Err(cannot_consume(self.name, cause));
        }
        Ok(())
    }

    fn holds_public_half(&self, key: &Object) -> bool {
        let Object::SecretKey(key, _) = key else { return false };
        match input::load(&self.path, Kind::PublicKey, Some(key.scheme().clone())) {
            Ok(Found {
                object: Object::PublicKey(public),
                container: Some(Container::PublicKeyInfo),
                ..
            }) => key.public_key().is_ok_and(|own| own.as_bytes() == public.as_bytes()),
            _ => false,
        }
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
        // Otherwise a power cut could bring back a key that has been used.
        if let Err(error) = sync_folder_of(&taken.home) {
            taken.put_back()?;
            return Err(cannot_consume(self.name, format_args!("cannot sync its folder: {error}")));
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
        self.aside.close().map_err(|error| left_at(self.name, &aside, error))?;
        // The key's own name is gone for good either way.
        let _ = sync_folder_of(&aside);
        Ok(())
    }

    pub fn put_back(self) -> Result {
        self.aside.persist_noclobber(&self.home).map_err(|mut failure| {
            failure.path.disable_cleanup(true);
            left_at(self.name, &failure.path, failure.error)
        })
    }
}

fn sync_folder_of(file: &Path) -> io::Result<()> {
    // Windows does not open a folder as a file.
    if cfg!(unix) { output::sync(&fs::File::open(directory_of(file))?) } else { Ok(()) }
}

fn left_at(name: &Path, aside: &Path, error: io::Error) -> Error {
    Error::file(name.display(), format_args!("the key is left in {}: {error}", aside.display()))
}
