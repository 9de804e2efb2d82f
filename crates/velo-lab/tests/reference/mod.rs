//! Other people's failure rates, as points of the lab. The tests and the `compare` example share it.

use velo_lab::{Decoder, Point, Rate, Run, Settings, Threshold};
use velo_vectors::Record;

/// Among some 700 comparisons, chance alone exceeds this once in twenty runs.
pub const MAX_DEVIATIONS: f64 = 4.0;

/// Here Paiva and Terada's rates are those of counters that ignore bit 15 of the key's indices.
const MISCOUNTED_R: std::ops::RangeInclusive<u32> = 32769..=33280;

/// One point, with its reference rates at one or more iteration limits.
pub struct Reference {
    pub point: Point,
    pub rates: Vec<(u32, Rate)>,
}

/// Our rate beside a reference.
pub struct Comparison {
    pub iterations: u32,
    pub ours: Rate,
    pub theirs: Rate,
}

impl Comparison {
    /// The difference in standard deviations, on Anscombe's scale, which also suits small counts.
    pub fn deviations(&self) -> f64 {
        let angle = |rate: Rate| {
            ((rate.failures() as f64 + 0.375) / (rate.trials() as f64 + 0.75)).sqrt().asin()
        };
        let variance = |rate: Rate| 0.25 / (rate.trials() as f64 + 0.5);
        (angle(self.ours) - angle(self.theirs))
            / (variance(self.ours) + variance(self.theirs)).sqrt()
    }
}

impl Reference {
    /// Runs no more trials than the reference did, nor than give about 1000 failures at the last limit.
    pub fn compare(&self, budget: u64) -> Vec<Comparison> {
        let (_, last) = self.rates[self.rates.len() - 1];
        let trials = budget.min(last.trials()).min((1000.0 / last.estimate()) as u64);
        let record = Run::new(trials).seed(1).simulate(&self.point).unwrap();
        let beside = |&(iterations, theirs)| Comparison {
            iterations,
            ours: record.tally().rate_within(iterations),
            theirs,
        };
        self.rates.iter().map(beside).collect()
    }
}

fn settings(row: &Record, decoder: &str) -> Settings {
    Settings::new(
        row.parse("r"),
        row.parse::<u32>("w") / 2,
        row.parse("t"),
        decoder.parse().unwrap(),
    )
}

fn rate(row: &Record, failures: &str) -> Option<Rate> {
    Some(Rate::new(row.get(failures)?.parse().ok()?, row.parse("trials")).unwrap())
}

/// Every row of the measurements made with Vasseur's simulator.
pub fn measured() -> Option<Vec<Reference>> {
    let reference = |row: &Record| {
        let is_oracle = row.text("decoder") == "classic-oracle";
        let mut settings = settings(row, if is_oracle { "simple" } else { row.text("decoder") });
        match row.text("variant") {
            "standard" if is_oracle => settings.threshold = Threshold::Oracle,
            "standard" => {}
            "delta=4" => settings.gray_margin = Some(4),
            "masked>=36" => settings.masked_threshold = Some(36),
            "near-N(overlap=34)" => settings.errors = "near-n:34".parse().unwrap(),
            "no-minimum" => settings.threshold = Threshold::NoMinimum,
            "noisy-syndrome" => settings.noise = 77,
            "threshold-rule-2019" => settings.threshold = Threshold::Model2019,
            line => settings.threshold = line.replace('(', ":").replace(')', "").parse().unwrap(),
        }
        let rates: Vec<_> = (2..=11)
            .filter_map(|limit| Some((limit, rate(row, &format!("fail_{limit}"))?)))
            .collect();
        settings.iterations = rates.last().map(|&(limit, _)| limit);
        Reference { point: settings.point().unwrap(), rates }
    };
    Some(velo_vectors::table("dfr/measured-dfr.tsv")?.iter().map(reference).collect())
}

/// A decoder's published rates at which `budget` trials should see ten failures and ten successes.
pub fn published(decoder: Decoder, budget: u64) -> Option<Vec<Reference>> {
    let reference = |row: &Record| {
        let rate =
            rate(row, "failures").filter(|_| row.text("decoder").parse().ok() == Some(decoder))?;
        let mut settings = settings(row, row.text("decoder"));
        if row.text("source") == "PT22" && MISCOUNTED_R.contains(&settings.r) {
            return None;
        }
        settings.iterations = Some(row.parse("iterations"));
        if row.text("source") == "A22" {
            let keys = row.text("keys").replace("(T=", ":").replace(')', "").replace("-any", "");
            // That paper's three kinds of weak key are not classes of the lab.
            settings.keys = keys.parse().ok()?;
            (settings.threshold, settings.masked_threshold) = (Threshold::ModelA22, Some(8));
        }
        let is_reachable = rate.estimate().min(1.0 - rate.estimate()) * budget as f64 >= 10.0;
        is_reachable.then(|| Reference {
            point: settings.point().unwrap(),
            rates: vec![(row.parse("iterations"), rate)],
        })
    };
    Some(velo_vectors::table("dfr/published-dfr.tsv")?.iter().filter_map(reference).collect())
}
