//! `velo dfr merge`.

use std::path::PathBuf;

use velo_lab::front::{Merged, merge_files};

use super::out::Out;
use super::progress::Progress;
use super::report::{ReportArgs, warn};
use crate::error::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  velo dfr merge part-1.json part-2.json --out whole.json")]
pub struct Args {
    /// Result files, such as the shards of one run
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Result file to write, or - to print it. It may be one of the inputs, and never loses a trial that it holds
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Count the trials that are in two files once, which takes running them again
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    report: ReportArgs,
}

impl Args {
    pub fn run(self) -> Result {
        let mut out = Out::open(self.out.as_deref())?;
        let Merged { results, warnings } = if self.repair {
            let mut progress = Progress::new(1);
            merge_files(&self.files, Some(&mut |run, record| progress.watch(0, run, record)))?
        } else {
            merge_files(&self.files, None)?
        };
        if let Some(file) = out.file() {
            file.save_all(&results)?;
        }
        warnings.iter().for_each(|warning| warn(warning));
        for record in results.records() {
            out.report(record, &self.report.lines(record))?;
        }
        for (index, record) in results.rare_records().iter().enumerate() {
            out.report_rare(record, &self.report.rare_lines(results.rare_records(), index))?;
        }
        out.finish()
    }
}
