//! A quick, seeded comparison with other people's failure rates. The `compare` example does it in full.

mod reference;

use reference::{MAX_DEVIATIONS, Reference};
use velo_lab::KeyClass;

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
    let Some(mut rows) = reference::published(400) else { return };
    // Each of these keys takes thousands of draws.
    rows.retain(|row| row.point.settings().keys != KeyClass::Filter(3));
    rows.iter().filter(|row| row.point.d() == 15).for_each(|row| assert_agrees(row, 2000));
    for d in [71, 103, 137] {
        let level: Vec<_> = rows.iter().filter(|row| row.point.d() == d).collect();
        assert!(level.len() >= 5, "d = {d}");
        level.iter().step_by(level.len() / 5).for_each(|row| assert_agrees(row, 400));
    }
}
