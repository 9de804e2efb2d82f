//! `velo dfr run --key`.

use std::path::{Path, PathBuf};

use velo_lab::Point;
use velo_lab::front::{self, KeyPositions};
use velo_schemes::files::Kind;
use velo_schemes::{Dimensions, Scheme};

use super::point::PointArgs;
use crate::error::{Error, Result};
use crate::passphrase::Unlock;
use crate::{args, input};

const POSITIONS: &str = r#"To give a key as positions, write JSON: {"h0": [...], "h1": [...]}"#;

#[derive(clap::Args)]
#[command(next_help_heading = "One key")]
pub struct KeyArgs {
    /// Measure this key, in variable time: a secret key, or JSON with the positions h0 and h1.
    /// A result file will hold it
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The scheme of the secret key [default: that of the file]
    #[arg(long, requires = "key", value_parser = args::scheme)]
    scheme: Option<Scheme>,
    #[command(flatten)]
    unlock: Unlock,
}

impl KeyArgs {
    /// The points of the options, on the key if there is one.
    pub fn points(&self, point: &PointArgs) -> Result<Vec<Point>> {
        let key = self.key.as_deref().map(|path| self.read(path, point)).transpose()?;
        point.points_on(key, &[])
    }

    fn read(&self, path: &Path, point: &PointArgs) -> Result<KeyPositions> {
        self.unlock.source().check_stdin_is_free(path)?;
        let bytes = input::read(path).map_err(|cause| Error::file(input::name(path), cause))?;
        let positions = front::parse_key(&bytes);
        if let Some(key) = positions.map_err(|cause| Error::file(input::name(path), cause))? {
            return Ok(key);
        }
        let r = point.block_sizes()?.first().map(|&r| r as usize);
        let of_level = r.and_then(|_| Scheme::named(&format!("bike-l{}", point.level)).ok());
        let scheme = Scheme::chosen(self.scheme.clone().or(of_level), r)?;
        let found = input::recognise(&bytes, path, Some(Kind::SecretKey), scheme, &self.unlock)
            .map_err(|error| match error {
                Error::Failure(cause) => Error::Failure(format!("{cause}\n{POSITIONS}")),
                other => other,
            })?;
        let key = found.object.into_secret_key(None).map_err(input::about(path))?;
        let Dimensions { r, t, .. } = key.scheme().dimensions();
        let halves = key.supports_vartime().map_err(input::about(path))?;
        Ok(KeyPositions { halves, r: Some(r as u32), t: Some(t as u32) })
    }
}
