//! `velo dfr verify`.

use std::path::PathBuf;

use serde_json::json;
use velo_kem::{BikeL1, BikeL3, BikeL5, ParameterSet, SecretKey, hazmat};
use velo_lab::{Backend, Certificate, Decoder, Instance, Point, Settings, Simulator};

use super::progress::Progress;
use super::report::print_lines;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  velo dfr verify docs/certificates/bgf-level-1.json")]
pub struct Args {
    /// Certificates, as `velo dfr rare --certificate` writes them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Threads [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
    /// Print one JSON object a line for each certificate
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let certificates: Vec<_> =
            self.files.iter().map(Certificate::read).collect::<std::result::Result<_, _>>()?;
        let progress = Progress::new(1);
        for (path, certificate) in self.files.iter().zip(&certificates) {
            let refused = |cause: String| Error::failure(format!("{}: {cause}", path.display()));
            let (point, replicas) = (certificate.point(), certificate.replicas());
            let watch = |done, all| progress.watch_replicas(done, all);
            certificate.verify(threads(self.threads), &watch).map_err(|error| match error {
                velo_lab::Error::Parameter(_) => error.into(),
                _ => refused(error.to_string()),
            })?;
            let (witness, fails) = witness(point);
            if !certificate.failures().all(|failure| fails(point, failure)) {
                return Err(refused(format!("{witness} does not confirm one of the failures")));
            }
            let (bound, failures) =
                (certificate.log2_lower_bound(), certificate.failures().count());
            let lines = if self.json {
                let mut object = json!(point);
                object["verified"] = json!(true);
                object["log2_lower_bound"] = json!(bound);
                object["replicas"] = json!(replicas);
                object["saved_failures"] = json!(failures);
                object["confirmed_by"] = json!(witness);
                vec![object.to_string()]
            } else {
                vec![
                    point.to_string(),
                    format!("  verified: the DFR is at least 2^{bound:.2}, and may be far higher"),
                    format!(
                        "  all {replicas} replicas were repeated, and {witness} fails on all {failures} saved failures"
                    ),
                ]
            };
            progress.hidden(|| print_lines(&lines))?;
        }
        Ok(())
    }
}

pub fn threads(given: Option<usize>) -> usize {
    given.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// A decoder that shares no decoding code with the lab: the KEM's own, if the point is one of the KEM's.
fn witness(point: &Point) -> (&'static str, fn(&Point, &Instance) -> bool) {
    const KEM: &str = "the KEM's constant-time decoder";
    let is_level = |level| {
        Settings::level(level, Decoder::Bgf).and_then(|it| it.point()).is_ok_and(|it| it == *point)
    };
    match [1, 3, 5].map(is_level) {
        [true, ..] => (KEM, kem_fails::<BikeL1>),
        [_, true, _] => (KEM, kem_fails::<BikeL3>),
        [.., true] => (KEM, kem_fails::<BikeL5>),
        _ => ("the slow model", |point, failure| {
            let trace = Simulator::new(point, Backend::selected()).confirm(failure);
            trace.is_ok_and(|trace| !trace.outcome.succeeded())
        }),
    }
}

fn kem_fails<P: ParameterSet>(point: &Point, Instance { key, error, .. }: &Instance) -> bool {
    let r = point.r();
    let bytes = |ones: &mut dyn Iterator<Item = u32>| {
        let mut bytes = vec![0u8; r.div_ceil(8) as usize];
        ones.for_each(|one| bytes[one as usize / 8] ^= 1 << (one % 8));
        bytes
    };
    let [h0, h1] = key.each_ref().map(|half| bytes(&mut half.iter().copied()));
    let [e0, e1] =
        [0, 1].map(|block| bytes(&mut error.iter().filter(|&at| at / r == block).map(|at| at % r)));
    let column = |&at: &u32| key[(at / r) as usize].iter().map(move |one| (one + at) % r);
    let syndrome = bytes(&mut error.iter().flat_map(column));

    let mut estimate = vec![0; 2 * syndrome.len()];
    SecretKey::<P>::from_bytes(&[h0, h1, vec![0; 32]].concat())
        .and_then(|key| hazmat::decode(&key, &syndrome, &mut estimate))
        .is_ok_and(|()| estimate != [e0, e1].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A wrong syndrome would make every instance look like a failure.
    #[test]
    fn the_kem_decodes_an_ordinary_instance() {
        for level in [1, 3, 5] {
            let point = Settings::level(level, Decoder::Bgf).unwrap().point().unwrap();
            let mut instance = Simulator::new(&point, Backend::selected()).instance(1, 0);
            let (name, fails) = witness(&point);
            assert!(name.contains("KEM") && !fails(&point, &instance));
            instance.error = (0..2 * point.t()).map(|index| index * index % point.r()).collect();
            assert!(fails(&point, &instance));
        }
    }
}
