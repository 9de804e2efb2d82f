//! Histograms, for the reproduction of the papers.

use std::path::Path;

use super::axis::{Axis, Scale};
use super::chart::{Chart, Drawing, Mark};
use super::save;
use crate::error::Result;
use crate::tally::Histogram;

const MAX_BINS: u64 = 120;

/// Writes labelled histograms, as outlines on common bins.
pub(crate) fn save_histograms(
    path: &Path,
    title: &str,
    (values, counted): (&str, &str),
    histograms: &[(String, &Histogram)],
) -> Result<()> {
    let all =
        || histograms.iter().flat_map(|(_, histogram)| histogram.iter().map(|(value, _)| value));
    // A decoder that diverges leaves a few huge weights, which share the last bin.
    let bulk_end = |histogram: &Histogram| {
        let mut seen = 0;
        histogram.iter().find(|&(_, count)| {
            seen += count;
            seen >= histogram.total() - histogram.total() / 1000
        })
    };
    let low = all().min().unwrap_or(0);
    let high = histograms
        .iter()
        .filter_map(|(_, histogram)| bulk_end(histogram))
        .map(|(value, _)| value)
        .max()
        .unwrap_or(low);
    let width = (high - low + 1).div_ceil(MAX_BINS);

    let mut drawing = Drawing::default();
    for (style, (label, histogram)) in histograms.iter().enumerate() {
        let mut bins = vec![0; ((high - low) / width + 1) as usize];
        histogram
            .iter()
            .for_each(|(value, count)| bins[((value.min(high) - low) / width) as usize] += count);
        let edge = |bin: usize| (low + bin as u64 * width) as f64 - 0.5;
        let mut solid = vec![(edge(0), 0.0)];
        for (bin, &count) in bins.iter().enumerate() {
            let share = 100.0 * count as f64 / histogram.total().max(1) as f64;
            solid.extend([(edge(bin), share), (edge(bin + 1), share)]);
        }
        solid.push((edge(bins.len()), 0.0));
        solid.dedup();
        drawing.add(Some(style), Mark::Band, solid.clone());
        drawing.add(Some(style), Mark::Solid, solid);
        drawing.name(label, style, &[Mark::Band, Mark::Solid]);
    }
    let x = Axis::around(values, Scale::Whole, drawing.widths());
    let shares = format!("share of {counted}, in bins of {width}");
    let y = Axis::around(&shares, Scale::Percent, drawing.heights());
    save(&Chart { title: title.into(), x, y, drawing, size: None, font_size: None }, path)
}
