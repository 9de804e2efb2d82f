//! `velo dfr explain`.

use std::fmt::Display;

use serde_json::json;
use velo_lab::front::{Diagnosis, FURTHER_ITERATIONS, Kind};

use super::cases::{CaseArgs, Cases};
use super::report::print_lines;
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = format!(
    "Each failure is decoded again, and then for {FURTHER_ITERATIONS} more iterations. It is stuck if they change
nothing, oscillating if they go round a cycle, and otherwise unfinished.

Examples:
  velo dfr explain bgf.json
  velo dfr explain bgf.json --r 9803 --decoder bg --iterations 20 --json"
))]
pub struct Args {
    #[command(flatten)]
    cases: CaseArgs,
}

impl Args {
    pub fn run(self) -> Result {
        self.cases.for_each(|cases| explain(&cases, self.cases.json))
    }
}

fn explain(cases: &Cases, as_json: bool) -> Result {
    let Cases { point, origin, unit, instances, .. } = cases;
    let mut diagnoses = Vec::new();
    for (number, instance) in instances {
        let diagnosis = Diagnosis::new(point, instance)?;
        if diagnoses.is_empty() && !as_json {
            print_lines(origin.as_slice())?;
            let near = "nearest near-codeword";
            print_lines(&[row([unit, &"kind", &"wrong", &"syndrome", &near, &"if it goes on"])])?;
        }
        print_lines(&[match as_json {
            true => cases.placed(json!(diagnosis), *number),
            false => describe(*number, &diagnosis, point.d()),
        }])?;
        diagnoses.push(diagnosis);
    }
    if as_json {
        return Ok(());
    }
    let count = |kind| format!("{} {kind}", diagnoses.iter().filter(|it| it.kind == kind).count());
    let counts = [Kind::Stuck, Kind::Oscillating, Kind::Unfinished, Kind::Decoded].map(count);
    let mended = diagnoses.iter().filter(|it| it.failed && it.fate == Kind::Decoded).count();
    print_lines(&[format!("{point}: {}; more iterations would decode {mended}", counts.join(", "))])
}

fn describe(number: u64, diagnosis: &Diagnosis, d: u32) -> String {
    let &Diagnosis { kind, error_weight, syndrome_weight, fate_iteration: at, .. } = diagnosis;
    let near = diagnosis.near_codeword.map_or(String::new(), |near| {
        let name = format!("x^{} h{},", near.shift, near.block);
        format!("{name:<12} shares {} of {d}", near.overlap)
    });
    let fate = match (diagnosis.fate, diagnosis.period) {
        (Kind::Decoded, _) => format!("decoded by iteration {at}"),
        (Kind::Unfinished, _) => format!("still moving at iteration {at}"),
        (_, Some(period)) => format!("a cycle of {period} from iteration {at}"),
        (_, None) => format!("no change after iteration {at}"),
    };
    row([&number, &kind, &error_weight, &syndrome_weight, &near, &fate])
}

fn row([number, kind, wrong, syndrome, near, fate]: [&dyn Display; 6]) -> String {
    format!("{number:>9}  {kind:<11}  {wrong:>6}  {syndrome:>8}  {near:<30}  {fate}")
}
