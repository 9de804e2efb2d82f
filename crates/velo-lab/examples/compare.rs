//! Compares the lab with every reference rate that a budget of trials for each point can reach.
//!
//! `cargo run --release -p velo-lab --example compare -- 20000`
//!
//! With `pickyfix` after the number, it compares that decoder's published rates instead.

#[path = "../tests/reference/mod.rs"]
mod reference;

use std::process::ExitCode;

use reference::MAX_DEVIATIONS;
use velo_lab::Decoder;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let budget = arguments.first().and_then(|text| text.parse().ok());
    let Some(budget) = budget.filter(|_| arguments.len() == 1 || arguments[1..] == ["pickyfix"])
    else {
        eprintln!("usage: compare TRIALS [pickyfix]");
        return ExitCode::from(2);
    };
    let (measured, decoder) = match arguments.len() {
        1 => (reference::measured(), Decoder::Bgf),
        _ => (Some(Vec::new()), Decoder::PickyFix),
    };
    let Some((measured, published)) = measured.zip(reference::published(decoder, budget)) else {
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
