//! From a chart to a page: the title, the frame with its axes, and the legend below.

use super::chart::{Chart, Entry, Mark, Place};
use super::page::{Page, Shape, width_of, wrapped};
use super::pen::{BLACK, Frame, Pen, WHITE};
use crate::error::{Result, require};

/// In inches. The height leaves out the legend.
const USUAL_SIZE: (f64, f64) = (8.0, 4.8);
/// These are in units of the font size.
const PADDING: f64 = 0.5;
const LINE: f64 = 1.3;
const LEGEND_TEXT: f64 = 0.9;
const SAMPLE: f64 = 2.2;
const SAMPLE_ROOM: f64 = SAMPLE + 0.5;
const COLUMN_GAP: f64 = 1.2;
const LEAST_FRAME: f64 = 5.0;

pub(super) fn page(chart: &Chart) -> Result<Page> {
    let inches = chart.size.unwrap_or(USUAL_SIZE);
    let em = chart.font_size.unwrap_or((4.6 + 0.8 * inches.0).clamp(7.0, 11.0));
    let (width, padding) = (72.0 * inches.0, PADDING * em);

    let room = width - 2.0 * padding;
    let title = wrapped(&chart.title, 1.1 * em, room);
    let blocks = [&chart.drawing.names, &chart.drawing.key].map(|all| Block::new(all, em, room));
    let legend: f64 = blocks.iter().map(|block| block.height).sum();
    let height = 72.0 * inches.1 + if chart.size.is_none() { legend } else { 0.0 };

    let top = padding + em * (0.5 + 1.1 * LINE * title.len() as f64);
    let bottom = height - padding - legend - 3.4 * em;
    let y_ticks = chart.y.ticks((bottom - top) / (2.2 * em));
    let widest = y_ticks.iter().map(|(_, label)| width_of(label, em)).fold(0.0, f64::max);
    let x_label = width_of(&format!("{:.0}", chart.x.high), em);
    let (left, right) = (padding + 2.1 * em + widest, width - padding - x_label / 2.0);
    require!(
        (bottom - top).min(right - left) >= LEAST_FRAME * em,
        "{:.1} x {:.1} inches leave the plot no room beside its text; make it larger, or choose a \
         smaller font, shorter labels or fewer curves",
        inches.0,
        inches.1
    );
    let frame = Frame { left, top, right, bottom };
    let place = |&(x, y): &Place| {
        (left + (right - left) * chart.x.share(x), bottom - (bottom - top) * chart.y.share(y))
    };

    let paper = Frame { left: 0.0, top: 0.0, right: width, bottom: height };
    let mut pen =
        Pen { font_size: em, shapes: vec![(Shape::Polygon(paper.corners()), WHITE, 1.0)] };
    for (row, line) in title.iter().enumerate() {
        let half = width_of(line, 1.1 * em) / 2.0;
        let x = ((left + right) / 2.0).min(width - padding - half);
        pen.text(line, (x, padding + 1.1 * em * (0.5 + LINE * row as f64)), 0.5, 1.1 * em, false);
    }
    let grid = [228; 3];
    for (value, label) in chart.x.ticks((right - left) / (x_label + 1.5 * em)) {
        let (x, _) = place(&(value, 0.0));
        pen.line(vec![(x, top), (x, bottom)], 0.6, grid);
        pen.line(vec![(x, bottom), (x, bottom + 0.3 * em)], 0.7, BLACK);
        pen.text(&label, (x, bottom + em), 0.5, em, false);
    }
    for (value, label) in y_ticks {
        let (_, y) = place(&(0.0, value));
        pen.line(vec![(left, y), (right, y)], 0.6, grid);
        pen.line(vec![(left - 0.3 * em, y), (left, y)], 0.7, BLACK);
        pen.text(&label, (left - 0.5 * em, y), 1.0, em, false);
    }
    let corners = frame.corners();
    for index in 0..4 {
        pen.line(vec![corners[index], corners[(index + 1) % 4]], 0.7, BLACK);
    }
    let fitting = |text: &str, room: f64| em.min(room / width_of(text, 1.0));
    let (x_title, y_title) = (&chart.x.title, &chart.y.title);
    let below = ((left + right) / 2.0, bottom + 2.4 * em);
    pen.text(x_title, below, 0.5, fitting(x_title, right - left), false);
    let beside = (padding + 0.5 * em, (top + bottom) / 2.0);
    pen.text(y_title, beside, 0.5, fitting(y_title, bottom - top + em), true);

    for layer in &chart.drawing.layers {
        pen.mark(layer.mark, layer.style, &Vec::from_iter(layer.places.iter().map(place)), frame);
    }
    let widest = blocks.iter().map(|block| block.width).fold(0.0, f64::max);
    let mut corner = (left.min(width - padding - widest), height - padding - legend);
    for block in &blocks {
        block.draw(&mut pen, corner);
        corner.1 += block.height;
    }
    Ok(Page { width, height, shapes: pen.shapes })
}

/// Entries of the legend, in as many columns as fit.
struct Block<'a> {
    /// Each with its lines and its offset.
    entries: Vec<(&'a Entry, Vec<String>, Place)>,
    width: f64,
    height: f64,
}

impl<'a> Block<'a> {
    fn new(entries: &'a [Entry], em: f64, room: f64) -> Self {
        let mut blocks = (1..=4).rev().map(|columns| Self::in_columns(entries, em, room, columns));
        let fitting = blocks.find(|block| block.width <= room);
        fitting.unwrap_or_else(|| Self::in_columns(entries, em, room, 1))
    }

    fn in_columns(all: &'a [Entry], em: f64, room: f64, columns: usize) -> Self {
        let (size, mut block) =
            (LEGEND_TEXT * em, Self { entries: Vec::new(), width: 0.0, height: 0.0 });
        let mut left = 0.0;
        for column in all.chunks(all.len().div_ceil(columns).max(1)) {
            let mut top = 0.3 * em;
            for entry in column {
                let lines = wrapped(&entry.label, size, room - SAMPLE_ROOM * em);
                let widest = lines.iter().map(|line| width_of(line, size)).fold(0.0, f64::max);
                block.width = block.width.max(left + SAMPLE_ROOM * em + widest);
                let offset = (left, top);
                top += LINE * em * lines.len() as f64;
                block.entries.push((entry, lines, offset));
            }
            block.height = block.height.max(top);
            left = block.width + COLUMN_GAP * em;
        }
        block
    }

    fn draw(&self, pen: &mut Pen, corner: Place) {
        let em = pen.font_size;
        for (entry, lines, offset) in &self.entries {
            let (left, y) = (corner.0 + offset.0, corner.1 + offset.1 + LINE * em / 2.0);
            let (right, top, bottom) = (left + SAMPLE * em, y - 0.5 * em, y + 0.5 * em);
            let (frame, x) = (Frame { left, top, right, bottom }, (left + right) / 2.0);
            // An arrow starts off the middle, and takes its line along.
            let level = match entry.marks.last() {
                Some(Mark::UpperLimit) => y - 0.4 * em,
                Some(Mark::LowerLimit) => y + 0.4 * em,
                _ => y,
            };
            for &mark in &entry.marks {
                let places = match mark {
                    Mark::Band => frame.corners(),
                    Mark::Bars => vec![(x, top), (x, bottom)],
                    Mark::Fitted | Mark::Dashed | Mark::Dotted | Mark::Solid => {
                        vec![(left, level), (right, level)]
                    }
                    _ => vec![(x, level)],
                };
                pen.mark(mark, entry.style, &places, frame);
            }
            for (row, line) in lines.iter().enumerate() {
                let at = (left + SAMPLE_ROOM * em, y + LINE * em * row as f64);
                pen.text(line, at, 0.0, LEGEND_TEXT * em, false);
            }
        }
    }
}
