//! Fitting a decoder's constants to a code, by differential evolution (Storn and Price).
//!
//! Each round draws fresh words from every [`Ladder`](ladder::Ladder), at the heights where the
//! decoder now begins to fail, and evolves the population on them for a few generations.

mod ladder;
mod lesson;
mod shape;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use metaheuristics_nature::{Bounded, De, ObjFunc, Pool, Solver, Strategy};
use serde::{Deserialize, Serialize};
use velo_ring::DecoderSchedule;
use velo_ring::counters::MAX_WEIGHT;
use velo_ring::schedule::{MAX_PASSES, Pass};

use crate::decoder::Decoder;
use crate::error::{Error, Result, bad_data, require};
use crate::front::read_failures;
use crate::instance::Instance;
use crate::point::{Point, Settings};
use crate::random::{Purpose, Stream};
use crate::run::MAX_THREADS;
use crate::schedules::fingerprint_of;
use crate::store::{Claim, read_text};
use crate::threshold::Threshold;
use lesson::{Bench, Edges, LOWEST_EDGE, Lesson};
use shape::{Form, Gene, Shape};

const FORMAT: &str = "velo-tune";
/// Covers the checkpoint's layout, and everything that decides a round.
const VERSION: u32 = 1;
/// How every file of a result begins.
const HEADING: &str = "# Made by velo dfr tune";
const WORDS: std::ops::RangeInclusive<u64> = 100..=1_000_000;
const MAX_ROUNDS: u32 = 1_000_000;
/// As many as BGF and BIKE-flip make.
const USUAL_PASSES: u32 = 7;
/// The generations of a round. More would learn its words by heart.
const GENERATIONS: u64 = 3;
const EVOLUTION: De = De { strategy: Strategy::C2F3, f: 0.6, cross: 0.7 };
/// The final choice takes the words of this many rounds.
const FINAL_ROUNDS: usize = 6;

/// What to tune, and for how long.
pub struct Tune {
    pub level: u8,
    pub r: Option<u32>,
    pub d: Option<u32>,
    pub t: Option<u32>,
    /// The passes of a schedule, or the iterations of a line's decoder.
    pub passes: Option<u32>,
    /// The decoder whose threshold line is fitted, in place of a schedule.
    pub line: Option<Decoder>,
    pub start: Option<DecoderSchedule>,
    /// Files of words that the decoder should learn too.
    pub failures: Vec<PathBuf>,
    pub rounds: u32,
    /// The words that a round draws.
    pub words: u64,
    pub seed: u64,
    pub threads: Option<usize>,
    pub checkpoint: Option<PathBuf>,
    pub out: Option<PathBuf>,
}

/// How far a search has come.
pub struct TuneProgress {
    pub round: u32,
    /// The weight of uniform errors at which the decoder begins to fail.
    pub reach: u32,
}

/// A finished search.
pub struct Tuned {
    pub point: Point,
    /// A schedule file, or a value of `--threshold`.
    pub text: String,
}

/// Everything that decides the rounds.
#[derive(PartialEq, Serialize, Deserialize)]
struct Task {
    form: Form,
    point: Point,
    has_start: bool,
    failures: String,
    words: u64,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
struct State {
    format: String,
    version: u32,
    task: Task,
    round: u32,
    edges: Edges,
    population: Vec<Vec<f64>>,
}

impl Tune {
    /// Runs the rounds that the checkpoint lacks. It gives `None` if `watch` stops it.
    pub fn run(
        &self,
        mut watch: impl FnMut(TuneProgress) -> ControlFlow<()>,
    ) -> Result<Option<Tuned>> {
        let threads =
            self.threads.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from));
        require!(
            (1..=MAX_THREADS).contains(&threads),
            "{threads} threads is out of range: the lab takes 1 to {MAX_THREADS}"
        );
        require!(
            WORDS.contains(&self.words),
            "{} words is out of range: a round takes {} to {}",
            self.words,
            WORDS.start(),
            WORDS.end()
        );
        require!(
            self.rounds <= MAX_ROUNDS,
            "{} rounds is over the limit of {MAX_ROUNDS}",
            self.rounds
        );
        let (form, point) = self.point()?;
        let mut given = Vec::new();
        for path in &self.failures {
            given.append(&mut read_failures(path, &point)?);
        }
        let shape = Shape::new(form, &point)?;
        let genes = shape.genes(self.start.as_ref());
        let bench = Bench { code: point.code(), seed: self.seed, threads };
        let search =
            Search { limits: genes.iter().map(|gene| gene.limits).collect(), shape, bench, given };
        let failures = fingerprint_of(&serde_json::to_string(&search.given).expect("plain data"));
        let task = Task {
            form,
            point,
            has_start: self.start.is_some(),
            failures,
            words: self.words,
            seed: self.seed,
        };

        let is_ours = |head: &[u8]| head.starts_with(HEADING.as_bytes());
        let out = self.out.as_deref().map(|path| Claim::take_own(path, is_ours)).transpose()?;
        let checkpoint = self.checkpoint.as_deref().map(Claim::take).transpose()?;
        let mut state = match checkpoint.as_ref().filter(|claim| !claim.is_empty()) {
            Some(claim) => search.resume(claim.path(), &task, self.rounds)?,
            None => search.begin(task, &genes),
        };
        loop {
            let reach = ladder::Ladder::Heavier.rung(bench.code, state.edges[0]).error_weight();
            if watch(TuneProgress { round: state.round, reach }).is_break() {
                return Ok(None);
            }
            if state.round == self.rounds {
                break;
            }
            search.advance(&mut state);
            if let Some(claim) = &checkpoint {
                claim.replace(|file| Ok(serde_json::to_writer(file, &state)?))?;
            }
        }
        let tuned = self.result(search.best(&state));
        if let Some(claim) = out {
            claim.replace(|file: &mut dyn Write| writeln!(file, "{}", tuned.text))?;
        }
        Ok(Some(tuned))
    }

    /// The point whose constants are then varied.
    fn point(&self) -> Result<(Form, Point)> {
        let mut settings = Settings::level(self.level, self.line.unwrap_or(Decoder::Schedule))?;
        settings.r = self.r.or(self.start.map(|start| start.r())).unwrap_or(settings.r);
        (settings.d, settings.t) = (self.d.unwrap_or(settings.d), self.t.unwrap_or(settings.t));
        if let Some(decoder) = self.line {
            require!(!decoder.has_schedule(), "the decoder {decoder} has no single line to fit");
            (settings.iterations, settings.threshold) = (self.passes, Threshold::Refit);
            return Ok((Form::Line, settings.point()?));
        }
        let (d, passes) =
            (settings.d, self.passes.or(self.start.map(|it| it.passes())).unwrap_or(USUAL_PASSES));
        require!(d as usize <= MAX_WEIGHT, "d = {d} is over a schedule's limit of {MAX_WEIGHT}");
        require!(
            (1..=MAX_PASSES).contains(&(passes as usize)),
            "{passes} passes is out of range: a schedule has 1 to {MAX_PASSES}"
        );
        let blank = DecoderSchedule::new(settings.r, d as u8, &[Pass::default()]);
        (settings.iterations, settings.schedule) =
            (Some(passes), Some(self.start.unwrap_or(blank)));
        Ok((Form::Schedule, settings.point()?))
    }

    fn result(&self, point: Point) -> Tuned {
        let (Settings { r, d, t, decoder, threshold, schedule, .. }, passes) =
            (point.settings(), point.iterations());
        let Self { rounds, words, seed, .. } = self;
        let mut text = format!(
            "{HEADING} --r {r} --d {d} --t {t} --passes {passes} --rounds {rounds} --words {words} --seed {seed}"
        );
        text += if self.start.is_some() { " --start ..." } else { "" };
        text += if self.failures.is_empty() { "" } else { " --failures ..." };
        text += &match schedule {
            Some(schedule) => format!("\n{schedule}"),
            None => format!(" --line {decoder}\n{threshold}"),
        };
        Tuned { point, text }
    }
}

struct Search {
    shape: Shape,
    limits: Vec<[f64; 2]>,
    bench: Bench,
    given: Vec<Instance>,
}

impl Search {
    fn stream(&self, round: u32) -> Stream {
        Stream::new(self.bench.seed, self.bench.code, Purpose::Evolution, round.into())
    }

    fn begin(&self, task: Task, genes: &[Gene]) -> State {
        let mut stream = self.stream(0);
        let mut vary = |&Gene { start, spread, limits: [low, high] }: &Gene| {
            (start + spread * 3f64.sqrt() * (2.0 * stream.fraction() - 1.0)).clamp(low, high)
        };
        let members =
            (0..population_size(genes.len())).map(|_| genes.iter().map(&mut vary).collect());
        let population: Vec<_> = members.collect();
        let edges = self.bench.first_edges(&self.shape.point(&centre(&population)));
        State { format: FORMAT.into(), version: VERSION, task, round: 0, edges, population }
    }

    fn resume(&self, path: &Path, task: &Task, rounds: u32) -> Result<State> {
        self.checked(&read_text(path)?, task, rounds).map_err(|error| error.in_file(path))
    }

    fn checked(&self, text: &str, task: &Task, rounds: u32) -> Result<State> {
        let state: State = serde_json::from_str(text).map_err(|error| {
            Error::Data(format!("not a checkpoint of `velo dfr tune`, or a damaged one: {error}"))
        })?;
        if state.format != FORMAT || state.version != VERSION {
            bad_data!("not a checkpoint of version {VERSION}, which is what this release resumes");
        }
        if state.task != *task {
            bad_data!(
                "the checkpoint is of a search with other options; only --rounds and --threads may change"
            );
        }
        if state.round > rounds {
            bad_data!("the checkpoint is already at round {}, past --rounds {rounds}", state.round);
        }
        let is_whole = |genes: &Vec<f64>| {
            genes.len() == self.limits.len()
                && genes
                    .iter()
                    .zip(&self.limits)
                    .all(|(gene, [low, high])| (low..=high).contains(&gene))
        };
        if state.population.len() != population_size(self.limits.len())
            || !state.population.iter().all(is_whole)
            || !state.edges.iter().all(|edge| (LOWEST_EDGE..=1.0).contains(edge))
        {
            bad_data!("the checkpoint is damaged");
        }
        Ok(state)
    }

    fn exam(&self, state: &State, words: usize, edges: &mut Edges) -> Exam<'_> {
        let usual = self.shape.point(&centre(&state.population));
        let mut lesson = self.bench.lesson(state.round, words, edges, &usual);
        lesson.add_given(state.round, &self.given);
        Exam { search: self, lesson }
    }

    fn advance(&self, state: &mut State) {
        let mut edges = state.edges;
        let exam = self.exam(state, state.task.words as usize, &mut edges);
        (state.round, state.edges) = (state.round + 1, edges);
        let pool = std::mem::take(&mut state.population);
        let pool_y = pool.iter().map(|genes| exam.fitness(genes)).collect();
        let solver = Solver::build(EVOLUTION, exam)
            .seed(self.stream(state.round).word())
            .init_pool(Pool::Ready { pool, pool_y })
            .task(|context| context.r#gen == GENERATIONS);
        state.population = solver.solve().pool().to_vec();
    }

    /// The best of the members and their mean, on words that none of them has seen.
    fn best(&self, state: &State) -> Point {
        let exam = self.exam(state, FINAL_ROUNDS * state.task.words as usize, &mut { state.edges });
        let candidates = std::iter::once(centre(&state.population)).chain(state.population.clone());
        let scored = candidates.map(|genes| (exam.fitness(&genes), genes));
        let (_, genes) = scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a population");
        self.shape.point(&genes)
    }
}

fn population_size(genes: usize) -> usize {
    (genes + 5).clamp(10, 40)
}

fn centre(population: &[Vec<f64>]) -> Vec<f64> {
    let mean =
        |index| population.iter().map(|genes| genes[index]).sum::<f64>() / population.len() as f64;
    (0..population[0].len()).map(mean).collect()
}

/// The function that one round minimises.
struct Exam<'a> {
    search: &'a Search,
    lesson: Lesson,
}

impl Bounded for Exam<'_> {
    fn bound(&self) -> &[[f64; 2]] {
        &self.search.limits
    }
}

impl ObjFunc for Exam<'_> {
    type Ys = f64;

    fn fitness(&self, genes: &[f64]) -> f64 {
        self.search.bench.cost(&self.search.shape.point(genes), &self.lesson)
    }
}
