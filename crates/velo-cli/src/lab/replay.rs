//! `velo dfr replay`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;
use velo_lab::{Backend, Decoder, Instance, Point, RareRecord, Record, Results, Simulator, Trace};

use super::point::PointArgs;
use super::report::print_lines;
use super::values;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  velo dfr replay bgf.json --r 9803\n  velo dfr replay bgf.json --r 9803 --with bg --iterations 20\n  velo dfr replay --r 9803 --decoder bgf --seed 1 --trial 19"
)]
pub struct Args {
    /// Result file that holds the point; --r, --decoder, --seed and --record choose among its records
    #[arg(conflicts_with_all = PointArgs::SETTLED)]
    file: Option<PathBuf>,
    /// Number of the trial, from 0 [default: the file's first failure]
    #[arg(long, value_name = "I", required_unless_present = "file", value_parser = values::count)]
    trial: Option<u64>,
    /// Number of a failure that `rare` saved, from 1 [default: all, if the file has no other failure]
    #[arg(long, value_name = "K", requires = "file", conflicts_with = "trial")]
    failure: Option<NonZeroUsize>,
    /// Decode the file's trial with this decoder. --iterations and the like change the decoder too
    #[arg(long, value_name = "NAME", requires = "file")]
    with: Option<Decoder>,
    /// Skip the slow model
    #[arg(long)]
    no_confirm: bool,
    /// Seed of the run [default: the file's, or 0]
    #[arg(long, value_parser = values::seed)]
    seed: Option<u64>,
    /// Number of the record in the file, from 1. Those of `rare` come last
    #[arg(long, value_name = "K", requires = "file")]
    record: Option<usize>,
    /// Print one JSON object for each, with the key, the error and every flipped position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    point: PointArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (point, seed, trial) = match &self.file {
            Some(path) => {
                let results = Results::read(path)?;
                match self.trial_in(path, &results) {
                    Ok((saved, seed, trial)) if self.failure.is_none() => {
                        (self.point.changes(self.with)?.apply(&saved)?, seed, trial)
                    }
                    Err(error)
                        if self.trial.is_some()
                            || self.failure.is_none() && results.rare_records().is_empty() =>
                    {
                        return Err(error);
                    }
                    _ => return self.replay_saved(path, &results),
                }
            }
            None => match &self.point.points(&[])?[..] {
                [point] => (point.clone(), self.seed.unwrap_or(0), self.trial.unwrap_or(0)),
                _ => return Err(Error::usage("a replay takes one r, one t and one decoder")),
            },
        };
        let instance = Simulator::new(&point, Backend::selected()).instance(seed, trial);
        let trace = self.trace(&point, &instance)?;
        self.show((&point, seed), ("trial", trial), &instance, &trace)
    }

    fn trace(&self, point: &Point, instance: &Instance) -> Result<Trace> {
        let decode = if self.no_confirm { Simulator::trace } else { Simulator::confirm };
        Ok(decode(&mut Simulator::new(point, Backend::selected()), instance)?)
    }

    fn show(
        &self,
        (point, seed): (&Point, u64),
        (kind, number): (&str, u64),
        instance: &Instance,
        trace: &Trace,
    ) -> Result {
        if self.json {
            let object = json!({
                "point": point, "seed": seed, kind: number, "failed": !trace.outcome.succeeded(),
                "confirmed": !self.no_confirm, "instance": instance, "trace": trace,
            });
            return print_lines(&[object.to_string()]);
        }
        let confirmed = if self.no_confirm { "" } else { ", confirmed on the slow model" };
        print_lines(&[format!("{point}, seed {seed}, {kind} {number}{confirmed}")])?;
        print_lines(&table(instance, trace))
    }

    /// Shows the first of the chosen failures, or with `--json` each, and checks them all.
    fn replay_saved(&self, path: &Path, results: &Results) -> Result {
        let records = (results.records().len() + 1..).zip(results.rare_records());
        let records =
            records.filter(|&(number, record)| self.selects(number, record.point(), record.seed()));
        let saved = records
            .flat_map(|(_, record)| record.failures().map(move |instance| (record, instance)));
        let is_chosen = |&(number, _): &(usize, (&RareRecord, &Instance))| {
            self.failure.is_none_or(|wanted| wanted.get() == number)
        };
        let (changes, mut count, mut mended) = (self.point.changes(self.with)?, 0, 0);
        for (number, (record, instance)) in (1..).zip(saved).filter(is_chosen) {
            let point = changes.apply(record.point())?;
            let trace = self.trace(&point, instance)?;
            mended += usize::from(trace.outcome.succeeded());
            if trace.outcome.succeeded() && point == *record.point() {
                return Err(Error::file(
                    path.display(),
                    format!("saved failure {number} decodes, so the file was altered"),
                ));
            }
            if self.json || count == 0 {
                self.show((&point, record.seed()), ("failure", number as u64), instance, &trace)?;
            }
            count += 1;
        }
        let place = if self.no_confirm { "" } else { ", also on the slow model" };
        match count {
            0 => Err(Error::file(path.display(), "no saved failure matches")),
            2.. if !self.json => {
                let which =
                    if mended == 0 { "all".into() } else { format!("{} of", count - mended) };
                print_lines(&[format!(
                    "{which} {count} saved failures fail{place}; --failure K shows another"
                )])
            }
            _ => Ok(()),
        }
    }

    fn trial_in(&self, path: &Path, results: &Results) -> Result<(Point, u64, u64)> {
        let candidates: Vec<(usize, &Record, u64)> = (1..)
            .zip(results.records())
            .filter(|&(number, record)| self.selects(number, record.point(), record.seed()))
            .filter_map(|(number, record)| {
                Some((
                    number,
                    record,
                    self.trial.or(record.tally().first_failures().first().copied())?,
                ))
            })
            .collect();
        match candidates[..] {
            [] if !self.point.decoder.is_empty() => Err(Error::file(
                path.display(),
                "no matching record has a failure. --decoder chooses among the records, and --with decodes with another",
            )),
            [] if self.trial.is_some() => {
                Err(Error::failure(format!("{}: no record matches", path.display())))
            }
            [] => Err(Error::failure(format!(
                "{}: no matching record has a failure; name a trial with --trial",
                path.display()
            ))),
            [_, _, ..] if self.trial.is_some() => {
                let choice = |(number, record, _): &(usize, &Record, u64)| {
                    format!("\n  --record {number}: {}, seed {}", record.point(), record.seed())
                };
                let choices: String = candidates.iter().map(choice).collect();
                Err(Error::usage(format!(
                    "{}: several records match; choose one{choices}",
                    path.display()
                )))
            }
            [(_, record, trial), ..] => Ok((record.point().clone(), record.seed(), trial)),
        }
    }

    fn selects(&self, number: usize, point: &Point, seed: u64) -> bool {
        self.record.is_none_or(|wanted| wanted == number)
            && self.point.selects(point)
            && (self.point.decoder.is_empty() || self.point.decoder.contains(&point.decoder()))
            && self.seed.is_none_or(|wanted| wanted == seed)
    }
}

fn table(instance: &Instance, trace: &Trace) -> Vec<String> {
    let row = |[iteration, step, threshold, flips, good, syndrome, wrong]: [&dyn std::fmt::Display;
                   7]| {
        format!(
            "{iteration:>9}  {step:<8}  {threshold:>9}  {flips:>7}  {good:>7}  {syndrome:>8}  {wrong:>7}"
        )
    };
    let mut wrong = instance.error.len();
    let mut lines = vec![
        row([&"iteration", &"step", &"threshold", &"flipped", &"rightly", &"syndrome", &"wrong"]),
        row([&0, &"start", &"", &"", &"", &trace.syndrome_weight, &wrong]),
    ];
    for step in &trace.steps {
        let (flips, threshold) =
            (step.flipped.len(), step.threshold.map_or(String::new(), |value| value.to_string()));
        let rightly = (flips + wrong - step.error_weight as usize) / 2;
        wrong = step.error_weight as usize;
        lines.push(row([
            &step.iteration,
            &step.name,
            &threshold,
            &flips,
            &rightly,
            &step.syndrome_weight,
            &wrong,
        ]));
    }
    lines.push(match wrong {
        0 => "decoded: the estimate is the error".into(),
        _ => format!("failed: the estimate is wrong in {wrong} positions"),
    });
    lines
}
