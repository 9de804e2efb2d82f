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
        let (plain, rare) = (results.records(), results.rare_records());
        let points = plain.iter().map(|record| record.point());
        let mut table = self.report.table(points.chain(rare.iter().map(|record| record.point())));
        for record in plain {
            let lines = match &mut table {
                Some(table) => table.lines(record),
                None => self.report.lines(record),
            };
            out.report(record, &lines)?;
        }
        for (index, record) in rare.iter().enumerate() {
            let lines = match &mut table {
                Some(table) => table.rare_lines(record),
                None => self.report.rare_lines(rare, index),
            };
            out.report_rare(record, &lines)?;
        }
        out.finish()
    }
}
