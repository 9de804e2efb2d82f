//! The experiments of the two papers of Drucker, Gueron and Kostic, on a budget of the user's choice.

mod block_sizes;
mod estimates;
mod families;
mod papers;
mod report;
mod tables;
mod weak_keys;

pub use tables::PaperTable;

use std::collections::HashSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use crate::error::{Error, Result, require};
use crate::point::Point;
use crate::rare::{Rare, RareRecord, Schedule};
use crate::run::Run;
use crate::store::{Record, ResultFile};

/// A point stops here, with its rate known to about 6%, so that the budget goes to the low rates.
const ENOUGH_FAILURES: u64 = 1000;

/// The papers' tables of block sizes, for B, BG, BGB, BGF and Backflip+, and their weak keys.
#[derive(Clone, Debug)]
pub struct Reproduction {
    seed: u64,
    experiments: Vec<(Point, Run)>,
    rare: Option<(Rare, Vec<Point>)>,
}

/// The tables to run, and the budgets of their points. With no budget, only the report is written.
#[derive(Default)]
pub struct ReproductionOptions {
    /// All of them, if it is empty.
    pub tables: Vec<PaperTable>,
    pub trials: Option<u64>,
    pub rare: Option<Rare>,
    pub seed: u64,
    pub threads: Option<usize>,
}

/// How far the current point of a reproduction has come.
pub enum Stage<'a> {
    Plain(&'a Run, &'a Record),
    Rare(&'a Schedule),
}

impl ReproductionOptions {
    pub fn plan(self) -> Result<Reproduction> {
        let Self { tables, trials, rare, seed, threads } = self;
        require!(trials != Some(0), "the budget must be at least one trial");
        let run = |trials| threads.into_iter().fold(Run::new(trials).seed(seed), Run::threads);
        let (mut experiments, mut rare_points) = (Vec::new(), Vec::new());
        for table in PaperTable::all().filter(|table| tables.is_empty() || tables.contains(table)) {
            let (mut plain, rates) = (Vec::new(), table.rates()?);
            if let Some(trials) = trials {
                let on_curve = |point| (point, run(trials).until_failures(ENOUGH_FAILURES));
                plain.extend(table.curve_points()?.into_iter().map(on_curve));
                if table == PaperTable::WeakKeys {
                    let weak = weak_keys::experiments(trials)?.into_iter();
                    plain.extend(weak.map(|(point, trials)| (point, run(trials))));
                }
            }
            let has_work = !plain.is_empty() || rare.is_some() && !rates.is_empty();
            require!(
                has_work || tables.is_empty(),
                "the table {table} needs {}",
                if table == PaperTable::Recommended {
                    "a rare-event budget"
                } else {
                    "a number of trials"
                }
            );
            experiments.append(&mut plain);
            rare_points.extend(rates.into_iter().map(|rate| rate.point));
        }
        let (mut plain_seen, mut rare_seen) = (HashSet::new(), HashSet::new());
        experiments.retain(|(point, _)| plain_seen.insert(point.identity()));
        rare_points.retain(|point| rare_seen.insert(point.identity()));
        let rare = rare.map(|rare| (rare.seed(seed), rare_points));
        // A bad budget is refused now, and not after all the plain runs.
        if let Some((rare, points)) = &rare
            && let Some(point) = points.first()
        {
            rare.schedule(RareRecord::new(point, seed))?;
        }
        Ok(Reproduction { seed, experiments, rare })
    }
}

impl Reproduction {
    /// Plans up to `trials` trials for each point of a curve, a fiftieth as many for each histogram of
    /// error weights, and half as many for each histogram of failures per key.
    pub fn new(trials: u64, seed: u64, threads: Option<usize>) -> Result<Self> {
        ReproductionOptions { trials: Some(trials), seed, threads, ..Default::default() }.plan()
    }

    /// The points, each with the run that it gets.
    pub fn experiments(&self) -> &[(Point, Run)] {
        &self.experiments
    }

    /// Runs what `results.json` in the folder does not hold yet, then writes `report.md` and the plots.
    ///
    /// `watch` sees the number of the current experiment and its record. If it stops the run, no
    /// report is written.
    pub fn run(
        &self,
        folder: impl AsRef<Path>,
        mut watch: impl FnMut(usize, &Record) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.run_stages(folder.as_ref(), &mut |index, stage| match stage {
            Stage::Plain(_, record) => watch(index, record),
            Stage::Rare(_) => ControlFlow::Continue(()),
        })
    }

    /// The number of plain runs and rare-event runs.
    #[doc(hidden)]
    pub fn stages(&self) -> usize {
        self.experiments.len() + self.rare.as_ref().map_or(0, |(_, points)| points.len())
    }

    /// Like [`run`](Self::run), with a watch that also sees the rare-event runs, which come last.
    #[doc(hidden)]
    pub fn run_stages(
        &self,
        folder: &Path,
        watch: &mut dyn FnMut(usize, Stage) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        require!(
            folder != Path::new("-"),
            "a reproduction needs a folder; write ./- for one of that name"
        );
        let path = folder.join("results.json");
        if self.stages() == 0 {
            fs::metadata(&path).map_err(Error::io(&path))?;
        }
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let mut file = ResultFile::open(path)?;
        let page = report::claim(folder)?;
        let mut flow = ControlFlow::Continue(());
        for (index, (point, run)) in self.experiments.iter().enumerate() {
            run.simulate_with(point, Some(&mut file), |record| {
                flow = watch(index, Stage::Plain(run, record));
                flow
            })?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        if let Some((rare, points)) = &self.rare {
            for (index, point) in (self.experiments.len()..).zip(points) {
                rare.run_with(point, Some(&mut file), |schedule| {
                    flow = watch(index, Stage::Rare(schedule));
                    flow
                })?;
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        report::write(file.results(), self.seed, folder, &page).map(ControlFlow::Continue)
    }
}
