//! Reading and replacing whole files, within one size limit.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use same_file::Handle;

use crate::error::{Error, Result, bad_data};

/// The size of the largest file that the lab reads, and so of the largest that it writes.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// Enough of a plot or a report to tell who wrote it.
const HEAD_BYTES: u64 = 4096;

/// Whether standard input has been read, after which it would look like an empty file.
static IS_STDIN_USED: AtomicBool = AtomicBool::new(false);

/// Reads UTF-8, or UTF-16 with a byte-order mark. `-` is standard input.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_FILE_BYTES, "a file")
}

/// The same with a lower limit, for a kind of file that is named in the error.
pub(crate) fn read_text_within(path: &Path, most_bytes: u64, kind: &str) -> Result<String> {
    let too_large = || {
        let cause = format!("over {} MiB, the limit for {kind}", most_bytes >> 20);
        Error::Data(cause).in_file(path)
    };
    let source: Box<dyn Read> = if path == Path::new("-") {
        if IS_STDIN_USED.swap(true, Ordering::Relaxed) {
            return Err(Error::Parameter("only one input can be -".into()));
        }
        Box::new(io::stdin())
    } else if fs::metadata(path).is_ok_and(|found| found.len() > most_bytes) {
        return Err(too_large());
    } else {
        Box::new(File::open(path).map_err(Error::io(path))?)
    };
    let mut bytes = Vec::new();
    source.take(most_bytes + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    if bytes.len() as u64 > most_bytes {
        return Err(too_large());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The right to replace one file, which no other process has until this is dropped.
#[derive(Debug)]
pub struct Claim {
    /// With links resolved, because a new file is renamed into this place.
    path: PathBuf,
    _lock: Handle,
}

impl Claim {
    pub(crate) fn take(named: &Path) -> Result<Self> {
        let busy =
            || Error::Data("another run is writing this file; give each shard its own".into());
        Self::try_take(named)?.ok_or_else(|| busy().in_file(named))
    }

    /// `None` if another process has the claim.
    pub fn try_take(named: &Path) -> Result<Option<Self>> {
        if named == Path::new("-") {
            bad_data!("- is not a file here; write ./- for a file of that name");
        }
        let path = match fs::metadata(named) {
            Ok(found) if !found.is_file() => bad_data!("{}: not a regular file", named.display()),
            Err(_) if named.is_symlink() => bad_data!("{}: a broken link", named.display()),
            Ok(_) if named.is_symlink() => fs::canonicalize(named).map_err(Error::io(named))?,
            _ => named.to_owned(),
        };
        let lock = lock(&beside(&path, "lock")).map_err(Error::io(named))?;
        Ok(lock.map(|lock| Self { path, _lock: lock }))
    }

    /// The same for a file that will be written anew, which must be empty, absent or Velo's own.
    pub(crate) fn take_own(named: &Path, is_ours: impl Fn(&[u8]) -> bool) -> Result<Self> {
        let (claim, mut head) = (Self::take(named)?, Vec::new());
        if !claim.is_empty() {
            File::open(&claim.path)
                .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head))
                .map_err(Error::io(named))?;
            if !is_ours(&head) {
                bad_data!(
                    "{}: Velo did not write this file, so it will not replace it; move it away or choose another name",
                    named.display()
                );
            }
        }
        Ok(claim)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_empty(&self) -> bool {
        match fs::metadata(&self.path) {
            Ok(found) => found.len() == 0,
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }

    /// Replaces the contents all at once or not at all, and keeps the file's mode and owner.
    pub(crate) fn replace(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.replace_as(false, write)
    }

    /// The same, but only its owner can read a secret file, from the moment that it is made.
    pub(crate) fn replace_as(
        &self,
        is_secret: bool,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let old = fs::metadata(&self.path).ok();
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            bad_data!("{}: the file is read-only", self.path.display());
        }
        // The name is fixed, so that drafts of killed runs do not pile up.
        let draft = beside(&self.path, "part");
        let _ = fs::remove_file(&draft);
        let attempt = || -> io::Result<()> {
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(
                &mut options,
                if is_secret { 0o600 } else { 0o666 },
            );
            let file = options.write(true).create_new(true).open(&draft)?;
            if let Some(old) = old {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may give a file away, but a member of its group may keep that.
                    let _ = fchown(&file, None, Some(old.gid()));
                    let _ = fchown(&file, Some(old.uid()), None);
                }
                // This fails on file systems that have no modes to keep.
                if !is_secret {
                    let _ = file.set_permissions(old.permissions());
                }
            }
            let mut out = BufWriter::new(Limited { out: &file, room: MAX_FILE_BYTES });
            write(&mut out).and_then(|()| out.flush())?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        attempt().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(Error::io(&self.path))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // The lock is released only afterwards, when the fields are dropped.
        let _ = fs::remove_file(beside(&self.path, "lock"));
    }
}

/// Locks a file, unless another process has. The system releases it however the process ends.
fn lock(path: &Path) -> io::Result<Option<Handle>> {
    loop {
        let file = File::options().append(true).create(true).open(path)?;
        // Other errors mean that the file system has no locks, as on some clusters.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(None);
        }
        // The last holder may have removed the file since it was opened, and then it guards nothing.
        let held = Handle::from_file(file)?;
        match Handle::from_path(path) {
            Ok(named) if named == held => return Ok(Some(held)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), ".".as_ref(), suffix.as_ref()]);
    path.with_file_name(name)
}

/// Refuses to write more than `read_text` would read.
struct Limited<W> {
    out: W,
    room: u64,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() as u64 > self.room {
            let cause = format!(
                "it would grow over {} MiB, the limit for a file, so it is left as it was; write to another file",
                MAX_FILE_BYTES >> 20
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        self.out.write(bytes).inspect(|&written| self.room -= written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_too_large_to_read_is_not_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("large");
        fs::write(&path, "kept").unwrap();
        let claim = Claim::take(&path).unwrap();
        let error = claim.replace(|out| out.write_all(&vec![0; MAX_FILE_BYTES as usize + 1]));
        assert!(error.unwrap_err().to_string().contains("256 MiB"));
        assert_eq!(read_text(&path).unwrap(), "kept");

        File::create(&path).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
        assert!(read_text(&path).unwrap_err().to_string().contains("256 MiB"));
    }

    #[test]
    fn no_two_claims_on_one_file_overlap() {
        use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        let folder = tempfile::tempdir().unwrap();
        let (path, holders) = (folder.path().join("contested"), AtomicU32::new(0));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _claim in (0..20_000).filter_map(|_| Claim::take(&path).ok()) {
                        assert_eq!(holders.fetch_add(1, SeqCst), 0);
                        let _ = fs::metadata(&path);
                        holders.fetch_sub(1, SeqCst);
                    }
                });
            }
        });
    }
}
