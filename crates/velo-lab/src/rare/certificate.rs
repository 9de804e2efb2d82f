//! Evidence that a failure rate is at least some bound, which anyone can check by repeating it.
//!
//! A replica is unbiased whatever its plan, so the product of k replicas has the mean p^k, where p is
//! the true rate. By Markov's inequality it exceeds 2^129 · p^k with a chance under 2^-129. The seeds
//! come from a hash of the point and the plan, so nobody can choose lucky ones.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use velo_cpu::Backend;

use super::plan::{Effort, Plan, Rung};
use super::record::{RareRecord, Replica, Round};
use super::task::{Found, Job, Task};
use crate::error::{Error, Result, bad_data};
use crate::instance::Instance;
use crate::point::Point;
use crate::run::{check_threads, spawn_error};
use crate::simulator::Simulator;
use crate::store::Claim;

const FORMAT: &str = "velo-dfr-certificate";
/// Covers the layout, and everything that a replica does with its seed.
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_REPLICAS: usize = 64;
/// The trials and moves of all replicas together. At BIKE's sizes, so many take days on one core.
const MAX_STEPS: f64 = 4e9;
/// r · d · iterations, above which a step counts as several. BIKE's decoders stay below it.
const USUAL_DECODING: f64 = 4e7;
const REPLICAS: usize = 32;
/// A bound gains little from precise replicas, so they share this part of a round's work.
const WORK_DIVISOR: u64 = 3;
/// One more than 128, because there are two ways to be lucky: with every replica, or with some.
const SECURITY_BITS: f64 = 129.0;

/// A lower bound on a failure rate, with all that is needed to check it.
///
/// A false bound passes [`verify`](Self::verify) with a chance of at most 2^-128 for each certificate
/// that its maker tries. It says nothing about how much higher the rate may be.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    text: Text,
    subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Text {
    format: String,
    version: u32,
    log2_lower_bound: f64,
    /// Kept as it was written, so that its hash survives new fields of a point.
    subject: Value,
    replicas: Vec<Walk>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Subject {
    point: Point,
    plan: Plan,
    replicas: usize,
}

/// What a replica found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Walk {
    rate: f64,
    failure: Option<Instance>,
}

/// Sees the replicas that are done and all there are, many times a second and from any thread, and may stop the work.
type Watch<'a> = &'a (dyn Fn(usize, usize) -> ControlFlow<()> + Sync);

impl Certificate {
    /// Runs new replicas of a record's best ladder. That takes about a third of the work of its last round.
    pub fn new(record: &RareRecord, threads: usize, watch: Watch<'_>) -> Result<Self> {
        let point = record.point().clone();
        let Some(plan) = record.rounds.iter().rev().find_map(best_ladder) else {
            bad_data!("the run of {point} has found no failure, so there is nothing to certify");
        };
        let subject = Subject { point, plan, replicas: REPLICAS };
        subject.check()?;
        let (format, replicas) = (FORMAT.into(), Vec::new());
        let text = Text {
            format,
            version: VERSION,
            log2_lower_bound: 0.0,
            subject: json!(subject),
            replicas,
        };
        let mut certificate = Self { text, subject };
        certificate.text.replicas = certificate.repeat(threads, watch)?;
        let Some(bound) = log2_bound(&certificate.text.replicas) else {
            bad_data!(
                "no replica of the certificate found a failure; give the run a larger budget"
            );
        };
        certificate.text.log2_lower_bound = bound;
        Ok(certificate)
    }

    /// Reads a certificate of up to 1 MiB. It proves nothing until it is verified.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::io(path))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::Data("over 1 MiB, the limit for a certificate".into()).in_file(path));
        }
        Self::from_json(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| error.in_file(path))
    }

    /// Parses the text of a certificate, and checks that its bound follows from its replicas.
    pub fn from_json(text: &str) -> Result<Self> {
        let damaged = |error| Error::Data(format!("damaged certificate: {error}"));
        let whole = match serde_json::from_str::<Value>(text) {
            Ok(whole) if whole["format"] == FORMAT => whole,
            Err(error) if text.contains(FORMAT) => return Err(damaged(error)),
            _ => bad_data!(
                "not a certificate; expected one written by `velo dfr rare --certificate`"
            ),
        };
        if let Some(version) =
            whole["version"].as_u64().filter(|&found| found != u64::from(VERSION))
        {
            bad_data!("certificate of version {version}; this release reads version {VERSION}");
        }
        // From the text again, because only then is a repeated field an error.
        let text: Text = serde_json::from_str(text).map_err(damaged)?;
        let subject = Subject::deserialize(&text.subject).map_err(damaged)?;
        subject.check()?;
        let is_sound =
            |walk: &Walk| walk.rate >= 0.0 && (walk.rate > 0.0) == walk.failure.is_some();
        if !(text.replicas.len() == subject.replicas
            && text.replicas.iter().all(is_sound)
            && log2_bound(&text.replicas) == Some(text.log2_lower_bound))
        {
            bad_data!("the certificate was changed: its bound does not follow from its replicas");
        }
        Ok(Self { text, subject })
    }

    /// The text of a certificate: JSON, with one replica on each line.
    pub fn to_json(&self) -> String {
        let text = serde_json::to_string(&self.text).expect("a certificate is plain data");
        text.replace("{\"rate\":", "\n{\"rate\":") + "\n"
    }

    /// Says whether [`save`](Self::save) would take a path, so that a long run need not end in a refusal.
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        claim(path.as_ref()).map(drop)
    }

    /// Writes the certificate, in place of an earlier one. Any other kind of file is left alone.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        claim(path.as_ref())?.replace(|out| out.write_all(self.to_json().as_bytes()))
    }

    /// The point.
    pub fn point(&self) -> &Point {
        &self.subject.point
    }

    /// log2 of the rate that the point's is claimed to reach.
    pub fn log2_lower_bound(&self) -> f64 {
        self.text.log2_lower_bound
    }

    /// The number of replicas.
    pub fn replicas(&self) -> usize {
        self.subject.replicas
    }

    /// A key and an error that fail to decode, from each replica that found any.
    pub fn failures(&self) -> impl Iterator<Item = &Instance> {
        self.text.replicas.iter().filter_map(|walk| walk.failure.as_ref())
    }

    /// Repeats every replica, and refuses the certificate unless each gives exactly what it lists.
    pub fn verify(&self, threads: usize, watch: Watch<'_>) -> Result<()> {
        let mut simulator = Simulator::new(self.point(), Backend::selected());
        for failure in self.failures() {
            if !simulator.decode(failure).is_ok_and(|outcome| !outcome.succeeded()) {
                bad_data!("the certificate was changed: one of its failures is not a failure");
            }
        }
        self.repeat(threads, watch).map(drop)
    }

    /// Stops at the first replica that differs from one that is listed.
    fn repeat(&self, threads: usize, watch: Watch<'_>) -> Result<Vec<Walk>> {
        check_threads(threads)?;
        let (next, done, failed) =
            (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
        let watch = |_| match failed.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => watch(done.load(Ordering::Relaxed), self.replicas()),
        };
        let work = || {
            let (mut walks, indices) = (Vec::new(), || next.fetch_add(1, Ordering::Relaxed));
            for index in std::iter::repeat_with(indices).take_while(|&i| i < self.replicas()) {
                let Some(walk) = self.walk(index, &watch)? else { break };
                if self.text.replicas.get(index).is_some_and(|listed| *listed != walk) {
                    bad_data!(
                        "the certificate was changed: replica {} does not give what it lists",
                        index + 1
                    );
                }
                done.fetch_add(1, Ordering::Relaxed);
                walks.push((index, walk));
            }
            Ok(walks)
        };
        let stop = |_: &Error| failed.store(true, Ordering::Relaxed);
        let parts: Result<Vec<_>> = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || work().inspect_err(stop));
            let workers: std::io::Result<Vec<_>> =
                (0..threads.min(self.replicas())).map(spawn).collect();
            let workers = workers.map_err(spawn_error(threads)).inspect_err(stop)?;
            workers
                .into_iter()
                .map(|worker| worker.join().expect("a replica does not panic"))
                .collect()
        });
        let mut walks = parts?.concat();
        if walks.len() < self.replicas() {
            bad_data!("the replicas of the certificate were interrupted");
        }
        walks.sort_by_key(|&(index, _)| index);
        Ok(walks.into_iter().map(|(_, walk)| walk).collect())
    }

    fn seed(&self, index: usize) -> u64 {
        let mut subject = self.text.subject.clone();
        subject.sort_all_objects();
        let digest = Sha256::digest(format!("{FORMAT} {VERSION} {index} {subject}"));
        u64::from_le_bytes(*digest.first_chunk().expect("32 bytes"))
    }

    fn walk(&self, index: usize, watch: &dyn Fn(u64) -> ControlFlow<()>) -> Result<Option<Walk>> {
        let (Subject { point, plan, .. }, seed) = (&self.subject, self.seed(index));
        let mut replica = Replica::default();
        while !replica.is_complete(plan) {
            let job = Job::Replica { round: 0, index: 0, plan: plan.clone(), replica };
            let result =
                Task { point: point.clone(), seed, job }.run(Backend::selected(), watch)?;
            let Some(Found::Replica { replica: further, .. }) = result.map(|result| result.found)
            else {
                return Ok(None);
            };
            replica = further;
        }
        let rate = replica.measures.last().map_or(0.0, |measure| measure.rate);
        Ok(Some(Walk { rate, failure: replica.failures.pop().filter(|_| rate > 0.0) }))
    }
}

impl Subject {
    fn check(&self) -> Result<()> {
        let Self { point, plan, replicas } = self;
        point.check_splittable()?;
        plan.check(point)?;
        let decoding = [point.r(), point.d(), point.iterations()].map(f64::from);
        let weight = (decoding.iter().product::<f64>() / USUAL_DECODING).max(1.0);
        if plan.len() > plan.main.len() || plan.statistics.len() > 1 {
            bad_data!("a certificate has one ladder, and this has more");
        } else if point.settings().errors_per_key != 1 {
            bad_data!("a certificate takes no errors per key");
        } else if !(1..=MAX_REPLICAS).contains(replicas) {
            bad_data!("a certificate has 1 to {MAX_REPLICAS} replicas, and this has {replicas}");
        } else if weight * plan.steps() * *replicas as f64 > MAX_STEPS {
            bad_data!(
                "the certificate takes the work of over {MAX_STEPS:e} moves, which is the limit"
            );
        }
        Ok(())
    }
}

fn claim(path: &Path) -> Result<Claim> {
    Claim::take_own(path, |head| String::from_utf8_lossy(head).contains(FORMAT))
}

/// The main ladder of a round, or its leading band, at the effort of a certificate's replica.
fn best_ladder(round: &Round) -> Option<Plan> {
    let plan = &round.plan;
    let rate = |span: &std::ops::Range<usize>| round.sample(span.end - 1).mean();
    let leading = plan.bands().map(|(_, span)| span).max_by(|a, b| rate(a).total_cmp(&rate(b)));
    let span = Some(leading.unwrap_or(0..plan.main.len()));
    let span = span.filter(|span| round.is_complete() && rate(span) > 0.0)?;
    let less =
        |count: u64| (count * round.replicas.len() as u64).div_ceil(WORK_DIVISOR * REPLICAS as u64);
    let lighter = |&Rung { level, effort }: &Rung| {
        let effort = match effort {
            Effort::Direct { trials } => Effort::Direct { trials: less(trials) },
            Effort::Split { moves, descents } => {
                Effort::Split { moves: less(moves), descents: less(descents) }
            }
            Effort::Narrow { moves } => Effort::Narrow { moves: less(moves) },
            Effort::Drift { moves, stride } => Effort::Drift { moves: less(moves), stride },
        };
        Rung { level, effort }
    };
    let statistics = plan.statistic(span.start).cloned().into_iter().collect();
    let main = plan.main[span].iter().map(lighter).collect();
    Some(Plan { chains: plan.chains, main, statistics, ..Plan::default() })
}

/// Rounded down to a hundredth. Leaving out the replicas that found nothing is a choice among up to
/// 2^k products, so it costs k bits more.
fn log2_bound(walks: &[Walk]) -> Option<f64> {
    let alive = walks.iter().filter(|walk| walk.rate > 0.0);
    let (count, sum) =
        (alive.clone().count(), alive.map(|walk| libm::log2(walk.rate)).sum::<f64>());
    let choices = if count < walks.len() { walks.len() as f64 } else { 0.0 };
    (count > 0).then(|| (100.0 * (sum - SECURITY_BITS - choices) / count as f64).floor() / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_pays_for_luck_and_for_replicas_left_out() {
        let walks = |rates: &[f64]| -> Vec<_> {
            rates.iter().map(|&rate| Walk { rate, failure: None }).collect()
        };
        assert_eq!(log2_bound(&walks(&[0.5, 0.25])), Some((-3.0 - 129.0) / 2.0));
        assert_eq!(log2_bound(&walks(&[0.5, 0.0, 0.25])), Some((-3.0 - 132.0) / 2.0));
        assert_eq!(log2_bound(&walks(&[0.0])), None);
    }
}
