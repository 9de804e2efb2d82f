//! CT's weak keys, whose h0 starts with a run of f ones: its Figures 6 and 7, and the densities.

use super::families::BIKE_1_L1;
use super::papers;
use super::report::Report;
use crate::classes::KeyClass;
use crate::decoder::Decoder;
use crate::error::Result;
use crate::plot::save_histograms;
use crate::point::{Point, Settings};
use crate::store::Record;
use crate::tally::Histogram;

/// Each point with its trials, given those of a point of a curve.
pub(super) fn experiments(trials: u64) -> Result<Vec<(Point, u64)>> {
    let mut experiments = Vec::new();
    for r in papers::WEAK_KEY_R {
        for length in papers::RUN_LENGTHS {
            experiments.push((point(r, length, 1)?, (trials / 50).max(1)));
        }
    }
    // A deviation needs two keys. Only a tiny budget has fewer errors for each than the paper.
    let errors = trials.clamp(2, papers::ERRORS_PER_KEY);
    let keys = (trials / 2 / errors).max(2);
    for (length, ..) in papers::FAILURES_PER_KEY {
        experiments.push((point(papers::WEAK_KEY_R[0], length, errors)?, keys * errors));
    }
    Ok(experiments)
}

fn point(r: u32, length: u32, errors_per_key: u64) -> Result<Point> {
    let settings = BIKE_1_L1.settings(Decoder::Bg, 4, r)?;
    Settings { keys: KeyClass::Run(length), errors_per_key, ..settings }.point()
}

impl Report<'_> {
    pub fn weak_keys(&mut self) -> Result<()> {
        // Each budget has its own number of errors for a key. The largest that has finished is shown.
        let is_finished = |&errors: &u64| {
            papers::FAILURES_PER_KEY.iter().all(|&(length, ..)| {
                point(papers::WEAK_KEY_R[0], length, errors)
                    .is_ok_and(|point| self.record(&point).tally().failures_per_key().total() > 1)
            })
        };
        let counts = self.results.records().iter().map(|it| it.point().settings().errors_per_key);
        let Some(errors) = counts.filter(|&errors| errors > 1).filter(is_finished).max() else {
            return Ok(());
        };
        self.paragraph("## Weak keys");
        self.error_weights()?;
        self.failures_per_key(errors)?;
        self.densities()
    }

    fn error_weights(&mut self) -> Result<()> {
        self.paragraph("BG on keys whose h0 starts with f ones: the mean number of wrong positions after each iteration (Figure 6 of CT).");
        let mut by_size = Vec::new();
        for r in papers::WEAK_KEY_R {
            let records = papers::RUN_LENGTHS
                .iter()
                .map(|&length| Ok((length, self.record(&point(r, length, 1)?))));
            by_size.push((r, records.collect::<Result<Vec<_>>>()?));
        }
        let row = |r: u32, (length, record): &(u32, Record)| {
            let means = record
                .tally()
                .error_weights()
                .iter()
                .map(|weights| format!("{:.2}", weights.mean()));
            let rate = record.tally().rate();
            [r.to_string(), length.to_string()]
                .into_iter()
                .chain(means)
                .chain([format!("{} in {}", rate.failures(), rate.trials())])
                .collect()
        };
        let rows = by_size
            .iter()
            .flat_map(|(r, records)| records.iter().map(|record| row(*r, record)))
            .collect();
        self.table(&["r", "f", "After 1", "After 2", "After 3", "After 4", "Failures"], rows);

        for (r, records) in &by_size {
            for iteration in 1..=4 {
                let histograms: Vec<(String, &Histogram)> = records
                    .iter()
                    .map(|(length, record)| {
                        (format!("f = {length}"), &record.tally().error_weights()[iteration - 1])
                    })
                    .collect();
                let title = format!("BG at r = {r}, after iteration {iteration}");
                self.figure(&format!("weak-keys-{r}-{iteration}"), |path| {
                    save_histograms(path, &title, ("wrong positions", "trials"), &histograms)
                })?;
            }
        }
        Ok(())
    }

    fn failures_per_key(&mut self, errors: u64) -> Result<()> {
        let r = papers::WEAK_KEY_R[0];
        let mut records = Vec::new();
        let mut rows = Vec::new();
        for (length, mean, deviation) in papers::FAILURES_PER_KEY {
            let record = self.record(&point(r, length, errors)?);
            let ours = record.tally().failures_per_key();
            rows.push(vec![
                length.to_string(),
                ours.total().to_string(),
                format!("{:.2} / {mean}", ours.mean()),
                format!("{:.2} / {deviation}", ours.deviation()),
            ]);
            records.push((length, record));
        }
        self.paragraph(&format!(
            "The failures of each key with 4 iterations of BG at r = {r}: ours in {errors} errors / Figure 7 of CT, in {}.",
            papers::ERRORS_PER_KEY
        ));
        self.table(&["f", "Keys", "Mean", "Deviation"], rows);
        records.iter().try_for_each(|(length, record)| {
            let (title, axis) =
                (format!("BG at r = {r}, f = {length}"), format!("failures in {errors} errors"));
            let histogram = [(String::new(), record.tally().failures_per_key())];
            self.figure(&format!("failures-per-key-{length}"), |path| {
                save_histograms(path, &title, (&axis, "keys"), &histogram)
            })
        })
    }

    fn densities(&mut self) -> Result<()> {
        let r = papers::WEAK_KEY_R[0];
        let row = |&(length, published): &(u32, i32)| {
            Ok(vec![
                length.to_string(),
                format!("{:.2} / {published}", point(r, length, 1)?.log2_key_density()),
            ])
        };
        let rows = papers::DENSITIES.iter().map(row).collect::<Result<_>>()?;
        self.paragraph(&format!(
            "The share of keys at r = {r} whose h0 starts with f ones: ours / CT."
        ));
        self.table(&["f", "log2 of the density"], rows);
        Ok(())
    }
}
