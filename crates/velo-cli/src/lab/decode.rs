//! `velo dfr decode`.

use serde_json::json;
use velo_lab::{Backend, Simulator};

use super::cases::{CaseArgs, Cases};
use super::report::print_lines;
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "A word that does not decode is a result, so the exit status is still 0.

Examples:
  velo dfr decode failures.jsonl --level 1 --decoder bike-flip
  velo dfr decode bgf.json --r 9803 --iterations 20
  velo dfr decode bgf.json --r 9803 --schedule mine.schedule --json")]
pub struct Args {
    #[command(flatten)]
    cases: CaseArgs,
}

impl Args {
    pub fn run(self) -> Result {
        self.cases.for_each(|cases| decode(&cases, self.cases.json))
    }
}

fn decode(cases: &Cases, as_json: bool) -> Result {
    let Cases { point, origin, unit, instances, .. } = cases;
    if !as_json {
        print_lines(origin.as_slice())?;
    }
    let (mut simulator, mut failures) = (Simulator::new(point, Backend::selected()), 0);
    for (number, instance) in instances {
        let outcome = simulator.decode(instance)?;
        let (iterations, wrong) = (outcome.iterations, outcome.error_weight);
        failures += usize::from(!outcome.succeeded());
        print_lines(&[if as_json {
            let mut object = json!(outcome);
            object["failed"] = json!(!outcome.succeeded());
            cases.placed(object, *number)
        } else if outcome.succeeded() {
            format!("{unit} {number}: decoded by iteration {iterations}")
        } else {
            format!("{unit} {number}: failed, with {wrong} wrong after iteration {iterations}")
        }])?;
    }
    if as_json {
        return Ok(());
    }
    print_lines(&[format!("{point}: {failures} of {} failed", instances.len())])
}
