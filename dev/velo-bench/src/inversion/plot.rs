//! The times of all block sizes as one SVG plot.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;

use super::BLOCK_SIZES;

const CONTESTANTS: [(&str, RGBColor); 3] = [
    ("Velo", RGBColor(0, 114, 178)),
    ("NTL", RGBColor(213, 94, 0)),
    ("OpenSSL's products", RGBColor(0, 158, 115)),
];

/// `times` has the microseconds of the first few contestants at each block size.
pub fn draw(file: &Path, times: &[Vec<f64>]) -> Result<(), Box<dyn Error>> {
    let canvas = SVGBackend::new(file, (900, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(76)
        .build_cartesian_2d((0..BLOCK_SIZES.len() - 1).into_segmented(), (10.0..1e6).log_scale())?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 15))
        .x_labels(BLOCK_SIZES.len())
        .x_label_formatter(&|place| match place {
            SegmentValue::CenterOf(i) => BLOCK_SIZES[*i].to_string(),
            _ => String::new(),
        })
        .y_label_formatter(&|time| format!("{time:.0}"))
        .x_desc("Block size r")
        .y_desc("One inversion (µs)")
        .draw()?;
    for (column, &(name, colour)) in CONTESTANTS[..times[0].len()].iter().enumerate() {
        let at = |i: usize| (SegmentValue::CenterOf(i), times[i][column]);
        chart.draw_series((0..times.len()).map(|i| Circle::new(at(i), 5, colour.filled())))?;
        let label = Text::new(name, (-14, -26), ("sans-serif", 17).into_font().color(&colour));
        chart.draw_series([EmptyElement::at(at(0)) + label])?;
    }
    Ok(canvas.present()?)
}
