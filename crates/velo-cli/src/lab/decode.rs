//! `velo dfr decode`.

use std::path::PathBuf;

use serde_json::json;
use velo_lab::front::{self, Word};
use velo_lab::{Backend, Simulator};

use super::point::PointArgs;
use super::report::print_lines;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "A word that does not decode is a result, so the exit status is still 0.

Examples:
  velo dfr decode failures.jsonl --level 1 --decoder bike-flip
  velo dfr replay bgf.json --json | velo dfr decode - --r 9803 --schedule mine.schedule --json")]
pub struct Args {
    /// JSON lines of h0, h1 and error, or the output of `replay --json`; - is standard input
    file: PathBuf,
    /// Print one JSON object for each word
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    point: PointArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let [point] = &self.point.points(&[])?[..] else {
            return Err(Error::usage("decode takes one block size, one t and one decoder"));
        };
        let words = front::read_words(&self.file, point)?;
        let (mut simulator, mut failures) = (Simulator::new(point, Backend::selected()), 0);
        for Word { line, instance } in &words {
            let outcome = simulator.decode(instance)?;
            let (iterations, wrong) = (outcome.iterations, outcome.error_weight);
            failures += usize::from(!outcome.succeeded());
            print_lines(&[if self.json {
                let mut object = json!(outcome);
                object["line"] = json!(line);
                object["failed"] = json!(!outcome.succeeded());
                object.to_string()
            } else if outcome.succeeded() {
                format!("line {line}: decoded by iteration {iterations}")
            } else {
                format!("line {line}: failed, with {wrong} wrong after iteration {iterations}")
            }])?;
        }
        if self.json {
            return Ok(());
        }
        print_lines(&[format!("{point}: {failures} of {} failed", words.len())])
    }
}
