//! `velo bench`.

use serde_json::json;
use velo_kem::Backend;
use velo_schemes::Scheme;

use super::exchange::{OPERATIONS, checked, microseconds};
use crate::args::{DecoderChoice, Report, SchemeChoice};
use crate::error::Result;
use crate::output;

const WARM_UP_RUNS: u32 = 5;

#[derive(clap::Args)]
#[command(
    after_help = "Each run is an exchange with a fresh key, on one thread. The times include \
the system's randomness,\nand no reading or writing of keys. Without --scheme it measures the three levels of BIKE v5.1,\nor the level that --schedule is for.

Examples:
  velo bench
  velo bench --scheme bike-l1 --backend portable --json"
)]
pub struct Args {
    #[command(flatten)]
    scheme: SchemeChoice,
    #[command(flatten)]
    decoder: DecoderChoice,
    /// The number of exchanges to time for each scheme
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    runs: u32,
    #[command(flatten)]
    report: Report,
}

pub fn run(args: Args) -> Result {
    let specification = Scheme::default().claims().specification;
    let levels = Scheme::for_use().filter(|scheme| scheme.claims().specification == specification);
    let schemes = args.decoder.schemes(&args.scheme, levels.collect())?;
    let backend = Backend::selected().name();
    let mut rows = vec![["scheme", "keygen", "encaps", "decaps", "decoder"].map(String::from)];
    let mut records = Vec::new();
    for scheme in schemes {
        let medians = medians(&scheme, args.runs)?;
        let [keygen, encaps, decaps] = medians.map(|median| format!("{median:.1}"));
        rows.push([scheme.to_string(), keygen, encaps, decaps, scheme.decoder().into()]);
        records.extend(OPERATIONS.iter().zip(medians).map(|(operation, median)| {
            json!({
                "scheme": scheme.to_string(),
                "decoder": scheme.decoder(),
                "backend": backend,
                "operation": operation,
                "runs": args.runs,
                "median_us": median,
            })
        }));
    }
    if args.report.json {
        return output::print_json(&records.into());
    }
    let (runs, table) = (args.runs, output::table(&rows));
    output::print(format!(
        "Median microseconds of {runs} runs on the {backend} back end\n\n{table}"
    ))
}

fn medians(scheme: &Scheme, runs: u32) -> Result<[f64; 3]> {
    (0..WARM_UP_RUNS).try_for_each(|_| checked(scheme).map(drop))?;
    let mut samples = (0..runs).map(|_| Ok(checked(scheme)?.times)).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|operation| {
        samples.sort_unstable_by_key(|times| times[operation]);
        microseconds(samples[samples.len() / 2][operation])
    }))
}
