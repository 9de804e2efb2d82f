//! Compares the lab with every reference rate that a budget of trials for each point can reach.
//!
//! `cargo run --release -p velo-lab --example compare -- 20000`

#[path = "../tests/reference/mod.rs"]
mod reference;

use std::process::ExitCode;

use reference::MAX_DEVIATIONS;

fn main() -> ExitCode {
    let Some(budget) = std::env::args().nth(1).and_then(|text| text.parse().ok()) else {
        eprintln!("usage: compare TRIALS");
        return ExitCode::from(2);
    };
    let Some((measured, published)) = reference::measured().zip(reference::published(budget))
    else {
        return ExitCode::FAILURE;
    };
    let (mut compared, mut disagreeing) = (0, 0);
    println!("point\titerations\tours\ttheirs\tdeviations");
    for reference in measured.iter().chain(&published) {
        for comparison in reference.compare(budget) {
            let [ours, theirs] = [comparison.ours, comparison.theirs]
                .map(|rate| format!("{}/{}", rate.failures(), rate.trials()));
            println!(
                "{}\t{}\t{ours}\t{theirs}\t{:+.1}",
                reference.point,
                comparison.iterations,
                comparison.deviations()
            );
            compared += 1;
            disagreeing += usize::from(comparison.deviations().abs() > MAX_DEVIATIONS);
        }
    }
    eprintln!(
        "{disagreeing} of {compared} rates differ by more than {MAX_DEVIATIONS} standard deviations"
    );
    if disagreeing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
