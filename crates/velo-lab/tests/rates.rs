//! A quick, seeded comparison with other people's failure rates. The `compare` example does it in full.

mod reference;

use reference::{MAX_DEVIATIONS, Reference};
use velo_lab::{Decoder, ErrorClass, KeyClass, Rate, Run, Settings};

fn assert_agrees(reference: &Reference, budget: u64) {
    for comparison in reference.compare(budget) {
        let reference::Comparison { iterations, ours, theirs } = comparison;
        assert!(
            comparison.deviations().abs() <= MAX_DEVIATIONS,
            "{}, within {iterations}: {ours:?} against {theirs:?}",
            reference.point
        );
    }
}

#[test]
fn every_measured_row() {
    let Some(rows) = reference::measured() else { return };
    assert!(rows.len() > 40);
    rows.iter().for_each(|row| assert_agrees(row, 500));
}

#[test]
fn published_bgf_rows_at_each_level() {
    let Some(mut rows) = reference::published(Decoder::Bgf, 400) else { return };
    // Each of these keys takes thousands of draws.
    rows.retain(|row| row.point.settings().keys != KeyClass::Filter(3));
    rows.iter().filter(|row| row.point.d() == 15).for_each(|row| assert_agrees(row, 2000));
    for d in [71, 103, 137] {
        let level: Vec<_> = rows.iter().filter(|row| row.point.d() == d).collect();
        assert!(level.len() >= 5, "d = {d}");
        level.iter().step_by(level.len() / 5).for_each(|row| assert_agrees(row, 400));
    }
}

#[test]
fn published_pickyfix_rows_at_each_level() {
    let Some(rows) = reference::published(Decoder::PickyFix, 400) else { return };
    for d in [71, 103, 137] {
        let level: Vec<_> = rows.iter().filter(|row| row.point.d() == d).collect();
        assert!(level.len() >= 5, "d = {d}");
        level.iter().step_by(level.len() / 5).for_each(|row| assert_agrees(row, 400));
    }
}

#[test]
fn the_highest_published_rate_of_bf_max() {
    let point = Settings::new(9011, 71, 134, Decoder::BfMax).point().unwrap();
    let rates = vec![(201, Rate::new(3_976_071, 30_000_000).unwrap())];
    assert_agrees(&Reference { point, rates }, 600);
}

/// The published rates are those of one key, and keys differ by up to 30%.
#[test]
fn the_look_up_lowers_the_rate_near_n_as_published() {
    for (decoder, overlap, trials, published) in [
        (Decoder::BfMax, 35, 300, [0.1328, 0.0]),
        (Decoder::Bgf, 36, 3000, [0.475, 0.00985]),
        (Decoder::BikeFlip, 36, 1000, [215.0 / 402.0, 41.0 / 402.0]),
    ] {
        for (lookup, rate) in [false, true].into_iter().zip(published) {
            let mut settings = Settings::level(1, decoder).unwrap();
            (settings.errors, settings.lookup) = (ErrorClass::NearN(overlap), lookup);
            let record = Run::new(trials).seed(1).simulate(&settings.point().unwrap()).unwrap();
            let (low, high) = record.tally().rate().interval(0.999);
            assert!(low <= 1.3 * rate && 0.7 * rate <= high, "{}: {low} to {high}", record.point());
        }
    }
}
