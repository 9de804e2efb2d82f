//! `velo dfr tune`.

use std::path::PathBuf;

use serde_json::json;
use velo_lab::Decoder;
use velo_lab::front::{self, Tune};

use super::progress::Progress;
use super::report::print_lines;
use super::values;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(
    after_help = "The result is fitted to words that are far harder than usual. Judge it with `run` and `rare`.

Examples:
  velo dfr tune --level 1 --passes 5 --checkpoint five.tune --out five.schedule
  velo dfr tune --r 10253 --line bgf --rounds 10"
)]
pub struct Args {
    /// Security level that gives r, d and t their defaults: 1, 3 or 5
    #[arg(long, default_value_t = 1)]
    level: u8,
    /// Block size
    #[arg(long, short, value_parser = values::block_size)]
    r: Option<u32>,
    /// Weight of each half of the key
    #[arg(long, short)]
    d: Option<u32>,
    /// Weight of the error
    #[arg(long, short)]
    t: Option<u32>,
    /// Passes of the schedule, or iterations of the line's decoder [default: 7, or the decoder's own]
    #[arg(long, value_name = "X", alias = "iterations")]
    passes: Option<u32>,
    /// Fit only the threshold line of this decoder, such as bgf or bike-flip
    #[arg(long, value_name = "DECODER", alias = "decoder")]
    line: Option<Decoder>,
    /// Schedule to start from [default: a guess from the binomial model]
    #[arg(long, value_name = "FILE", conflicts_with = "line")]
    start: Option<PathBuf>,
    /// Words to learn too: a result file of `rare`, or a file as for `decode`. May be repeated
    #[arg(long, value_name = "FILE")]
    failures: Vec<PathBuf>,
    /// Rounds of the search, each on fresh words
    #[arg(long, value_name = "N", default_value_t = 50)]
    rounds: u32,
    /// Words that each round draws
    #[arg(long, value_name = "N", default_value = "4000", value_parser = values::positive_count)]
    words: u64,
    /// Seed of the words and of the search
    #[arg(long, default_value = "0", value_parser = values::seed)]
    seed: u64,
    /// Threads, which change no result [default: all cores]
    #[arg(long, value_name = "K")]
    threads: Option<usize>,
    /// File to save the search to after each round, and to resume from
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// File to write the result to, as well as printing it
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the tuned point as a JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let Self {
            level,
            r,
            d,
            t,
            passes,
            line,
            start,
            failures,
            rounds,
            words,
            seed,
            threads,
            checkpoint,
            out,
            json,
        } = self;
        let start = start.as_deref().map(front::read_schedule).transpose()?;
        let out = out.filter(|path| !crate::input::is_standard(path));
        let tune = Tune {
            level,
            r,
            d,
            t,
            passes,
            line,
            start,
            failures,
            rounds,
            words,
            seed,
            threads,
            checkpoint,
            out,
        };
        let mut progress = Progress::new(1);
        let tuned = tune.run(|now| progress.watch_tuning(&now, rounds))?;
        drop(progress);
        let tuned = tuned.ok_or_else(|| {
            Error::failure(match tune.checkpoint {
                Some(_) => "the search was interrupted; the same command resumes it",
                None => "the search was interrupted; with --checkpoint FILE it could be resumed",
            })
        })?;
        let text = if json { json!(tuned.point).to_string() } else { tuned.text };
        print_lines(&Vec::from_iter(text.lines().map(String::from)))
    }
}
