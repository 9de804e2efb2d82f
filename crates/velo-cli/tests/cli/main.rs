//! Runs the `velo` command as a user would.

mod files;
mod forms;
mod key_files;
mod refusals;
mod reports;
mod schemes;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");

/// A scratch folder that starts with a copy of the stored Level-1 files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for entry in fs::read_dir(DATA).unwrap().map(Result::unwrap) {
            folder.write(entry.file_name(), fs::read(entry.path()).unwrap());
        }
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn snapshot(&self) -> std::collections::BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_velo"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// The standard output of a command that must succeed without a word on standard error.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let done = self.command(line).assert().success().stderr("");
        String::from_utf8(done.get_output().stdout.clone()).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a command fails as described and changes no file, and returns its message.
    #[track_caller]
    fn refuses(&self, line: &str, status: i32, cause: &str) -> String {
        let before = self.snapshot();
        let done = self.command(line).assert().code(status).stdout("");
        let message = String::from_utf8(done.get_output().stderr.clone()).unwrap();
        assert!(message.contains(cause), "`{line}` said: {message}");
        assert!(before == self.snapshot(), "`{line}` changed a file");
        message
    }
}
