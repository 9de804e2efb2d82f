//! Printing a rare-event estimate, for people or as JSON.

use velo_lab::front::rare_json;
use velo_lab::{Component, Estimate, Pooled, RareRecord, RungReport, Stratum};

use super::report::{percent, time};

pub fn lines(record: &RareRecord, confidence: f64, as_json: bool, with_rungs: bool) -> Vec<String> {
    if as_json {
        return vec![rare_json(record, confidence).to_string()];
    }
    let estimate = record.estimate(confidence);
    let mut lines = vec![format!("{}, seed {}", record.point(), record.seed())];
    lines.extend(summary(&estimate));
    if let (unfinished @ 1.., all) = record.unfinished_replicas() {
        lines.push(format!(
            "  {unfinished} of the last round's {all} replicas are unfinished; resume the run, or merge it with its other shards"
        ));
    }
    if let Some(floor) = estimate.floor.filter(|_| !estimate.found_failure) {
        lines.push(format!(
            "  near-codewords alone, which are only a part of the DFR: {}",
            describe(floor)
        ));
    } else if let Some(floor) = estimate.floor {
        lines.push(format!("  of which the main ladder: {}", describe(estimate.main)));
        lines.push(format!("  and near-codewords:       {}", describe(floor)));
    }
    for band in &estimate.bands {
        let (low, high) = band.syndrome_weights;
        lines.push(format!(
            "  syndrome weights {:<15} {}",
            format!("{low} to {high}:"),
            describe(band.rate)
        ));
    }
    if let Some(rival) = estimate.rival {
        lines.push(format!("  check by a rival ladder:  {}", describe(rival)));
    }
    lines.push(format!("  threshold: {}", record.point().threshold_rule()));
    if !estimate.strata.is_empty() {
        lines.push(format!(
            "  {:<16} {:<16} {:>9} {:>15}  rate in the stratum",
            "keys", "errors", "density", "density x rate"
        ));
        lines.extend(estimate.strata.iter().map(stratum));
    }
    if with_rungs {
        lines.push(format!(
            "  {:<6} {:<11} {:>4} {:>6} {:>9} {:>7} {:>9} {:>8} {:>9} {:>8} {:>10} {:>5}  {}",
            "ladder",
            "errors",
            "t",
            "score",
            "rate",
            "spread",
            "accepted",
            "renewal",
            "survived",
            "parents",
            "ancestors",
            "tilt",
            "syndrome weights"
        ));
        lines.extend(estimate.rungs.iter().map(rung));
    }
    lines
}

/// The report of a record among others. The last seed of a point also gives the pool of all of them.
pub fn with_pool(
    mut lines: Vec<String>,
    records: &[RareRecord],
    index: usize,
    confidence: f64,
    as_json: bool,
) -> Vec<String> {
    let point = records[index].point();
    if records[index + 1..].iter().any(|later| later.point() == point) {
        return lines;
    }
    let Some(pooled) = Pooled::new(point, records, confidence) else { return lines };
    if as_json {
        let mut object = rare_json(&records[index], confidence);
        object["pooled"] = serde_json::json!(pooled);
        return vec![object.to_string()];
    }
    let Pooled { seeds, replicas, rate, reasons, .. } = pooled;
    lines.push(format!("{point}, {} seeds pooled", seeds.len()));
    lines.push(format!("  {replicas} replicas: DFR {}", describe(rate)));
    lines.extend(reasons.iter().map(|reason| format!("  - {reason}")));
    lines
}

fn summary(estimate: &Estimate) -> Vec<String> {
    let &Estimate { dfr, ci: (low, high), decodes, seconds, ancestors, .. } = estimate;
    let confidence = percent(estimate.confidence);
    let mut lines = Vec::new();
    if estimate.converged {
        lines.push(format!(
            "  converged: DFR {dfr:.3e} = {}, {confidence} interval [{low:.3e}, {high:.3e}] = [{}, {}]",
            power(dfr), power(low), power(high)
        ));
    } else {
        let unknown = if estimate.found_failure { "" } else { ", and the DFR is unknown" };
        lines.push(format!("  NOT CONVERGED{unknown}; a larger budget may help"));
        lines.extend(estimate.reasons.iter().map(|reason| format!("  - {reason}")));
        if low > 0.0 {
            lines.push(format!(
                "  the DFR is at least {} with {confidence} confidence; the replicas' mean, {}, may be far too low",
                power(low), power(dfr)
            ));
        }
    }
    let mut facts =
        format!("  {decodes} decodings ({}), {} replicas", time(seconds), estimate.replicas.len());
    if let Some(spread) = estimate.spread {
        facts += &format!(" with a deviation of {spread:.2} bits");
    }
    if let Some(acceptance) = estimate.acceptance {
        facts += &format!(
            ", lowest acceptance {:.2}%, {ancestors} distinct ancestors",
            100.0 * acceptance
        );
    }
    lines.push(facts);
    lines
}

fn power(rate: f64) -> String {
    if rate > 0.0 { format!("2^{:.2}", rate.log2()) } else { "0".into() }
}

fn describe(Component { dfr, ci: (low, high), converged, .. }: Component) -> String {
    match (converged, dfr > 0.0) {
        (true, _) => format!("{dfr:.3e} = {} [{low:.3e}, {high:.3e}]", power(dfr)),
        (false, true) => format!("{dfr:.3e} = {}, not converged; at least {low:.3e}", power(dfr)),
        (false, false) => "no failure found".into(),
    }
}

fn stratum(stratum: &Stratum) -> String {
    format!(
        "  {:<16} {:<16} {:>9} {:>15}  {}",
        stratum.keys.to_string(),
        stratum.errors.to_string(),
        format!("2^{:.2}", stratum.log2_density),
        stratum.log2_contribution.map_or(String::new(), |log2| format!("2^{log2:.2}")),
        describe(stratum.rate)
    )
}

fn rung(rung: &RungReport) -> String {
    format!(
        "  {:<6} {:<11} {:>4} {:>6} {:>9} {:>7} {:>9} {:>8.2} {:>8.2}% {:>8.1} {:>10.1} {:>5}  {}",
        format!("{:?}", rung.ladder).to_lowercase(),
        rung.errors.to_string(),
        rung.t,
        rung.score.map_or(String::new(), |score| score.to_string()),
        power(rung.dfr),
        rung.spread.map_or(String::new(), |spread| format!("{spread:.2}")),
        rung.acceptance.map_or("direct".into(), |share| format!("{:.2}%", 100.0 * share)),
        rung.renewal,
        100.0 * rung.survival,
        rung.parents,
        rung.ancestors,
        rung.tilt.map_or(String::new(), |tilt| format!("{tilt:.2}")),
        rung.syndrome_weights.map_or(String::new(), |(low, high)| format!("{low} to {high}"))
    )
    .trim_end()
    .into()
}
