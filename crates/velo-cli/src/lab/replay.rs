//! `velo dfr replay`.

use std::path::{Path, PathBuf};

use serde_json::json;
use velo_lab::{Backend, Instance, Point, Record, Results, Simulator, Trace};

use super::point::PointArgs;
use super::report::print_lines;
use super::values;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  velo dfr replay bgf.json --r 9803\n  velo dfr replay --r 9803 --decoder bgf --seed 1 --trial 19"
)]
pub struct Args {
    /// Result file that holds the point; --r, --decoder, --seed and --record choose among its records
    #[arg(conflicts_with_all = PointArgs::DETAILS)]
    file: Option<PathBuf>,
    /// Number of the trial, from 0 [default: the file's first failure]
    #[arg(long, value_name = "I", required_unless_present = "file", value_parser = values::count)]
    trial: Option<u64>,
    /// Seed of the run [default: the file's, or 0]
    #[arg(long, value_parser = values::seed)]
    seed: Option<u64>,
    /// Number of the record in the file, from 1
    #[arg(long, value_name = "K", requires = "file")]
    record: Option<usize>,
    /// Print one JSON object, with the key, the error and every flipped position
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    point: PointArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let (point, seed, trial) = match &self.file {
            Some(path) => self.trial_in(path)?,
            None => match &self.point.points()?[..] {
                [point] => (point.clone(), self.seed.unwrap_or(0), self.trial.unwrap_or(0)),
                _ => return Err(Error::usage("a replay takes one block size")),
            },
        };
        let mut simulator = Simulator::new(&point, Backend::selected());
        let instance = simulator.instance(seed, trial);
        let trace = simulator.trace(&instance)?;
        if self.json {
            let failed = !trace.outcome.succeeded();
            let object = json!({"point": point, "seed": seed, "trial": trial, "failed": failed, "instance": instance, "trace": trace});
            return print_lines(&[object.to_string()]);
        }
        print_lines(&[format!("{point}, seed {seed}, trial {trial}")])?;
        print_lines(&table(&instance, &trace))
    }

    fn trial_in(&self, path: &Path) -> Result<(Point, u64, u64)> {
        let results = Results::read(path)?;
        let candidates: Vec<(usize, &Record, u64)> = (1..)
            .zip(results.records())
            .filter(|&(number, record)| {
                self.record.is_none_or(|wanted| wanted == number) && self.selects(record)
            })
            .filter_map(|(number, record)| {
                Some((
                    number,
                    record,
                    self.trial.or(record.tally().first_failures().first().copied())?,
                ))
            })
            .collect();
        match candidates[..] {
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

    fn selects(&self, record: &Record) -> bool {
        let (point, sizes) = (record.point(), &self.point.r);
        (sizes.is_empty() || sizes.iter().any(|sizes| sizes.range.contains(&point.r())))
            && self.point.decoder.is_none_or(|decoder| decoder == point.decoder())
            && self.seed.is_none_or(|seed| seed == record.seed())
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
