//! A page as PNG. Every shape becomes outlines, which the font's rasterizer fills.

use std::f64::consts::TAU;

use ab_glyph::{Font, OutlineCurve};
use ab_glyph_rasterizer::{Rasterizer, point};

use super::chart::Place;
use super::failed;
use super::page::{Colour, EM, FONT, Page, SOFTWARE, Shape, Text, advance};
use crate::error::Result;

const DOTS_PER_INCH: f64 = 300.0;
const SCALE: f64 = DOTS_PER_INCH / 72.0;

type Edge = [Place; 2];

pub(super) fn write(page: &Page) -> Result<Vec<u8>> {
    let [width, height] = [page.width, page.height].map(|length| (length * SCALE).round() as usize);
    let mut canvas = Canvas { width, height, pixels: vec![255; 3 * width * height] };
    for (shape, colour, opacity) in &page.shapes {
        let mut fill = |edges: &[Edge]| canvas.fill(edges, *colour, *opacity as f32);
        match shape {
            Shape::Polygon(corners) => fill(&closed(corners)),
            &Shape::Disc { centre: (x, y), radius } => {
                let angles = (0..48).map(|step| f64::from(step) * TAU / 48.0);
                let rim = angles.map(|angle| (x + radius * angle.cos(), y + radius * angle.sin()));
                fill(&closed(&Vec::from_iter(rim)));
            }
            Shape::Line { path, width, dashes } => {
                let strokes = strokes(path, *dashes);
                let edges = strokes.into_iter().flat_map(|stroke| closed(&widened(stroke, *width)));
                fill(&Vec::from_iter(edges));
            }
            Shape::Text(text) => fill(&letters(text)),
        }
    }

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
    let per_metre = (DOTS_PER_INCH / 0.0254).round() as u32;
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit }));
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_text_chunk("Software".into(), SOFTWARE.into()).map_err(failed)?;
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&canvas.pixels))
        .map_err(failed)?;
    Ok(png)
}

struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl Canvas {
    fn fill(&mut self, edges: &[Edge], colour: Colour, opacity: f32) {
        let (most_x, most_y) = ((self.width - 1) as f64, (self.height - 1) as f64);
        let pixel =
            |(x, y): Place| ((x * SCALE).clamp(1.0, most_x), (y * SCALE).clamp(1.0, most_y));
        let (mut low, mut high) = ((self.width, self.height), (0, 0));
        for (x, y) in edges.iter().flatten().copied().map(pixel) {
            low = (low.0.min(x as usize - 1), low.1.min(y as usize - 1));
            high = (high.0.max(x as usize + 2), high.1.max(y as usize + 1));
        }
        let mut rasterizer =
            Rasterizer::new(high.0.saturating_sub(low.0), high.1.saturating_sub(low.1));
        for edge in edges {
            let within =
                |(x, y): Place| point((x - low.0 as f64) as f32, (y - low.1 as f64) as f32);
            let [from, to] = edge.map(pixel).map(within);
            rasterizer.draw_line(from, to);
        }
        rasterizer.for_each_pixel_2d(|x, y, cover| {
            let (x, y) = (low.0 + x as usize, low.1 + y as usize);
            if cover > 0.01 && x < self.width {
                let share = cover.min(1.0) * opacity;
                for (old, new) in self.pixels[3 * (y * self.width + x)..].iter_mut().zip(colour) {
                    *old = (f32::from(*old) * (1.0 - share) + f32::from(new) * share + 0.5) as u8;
                }
            }
        });
    }
}

fn closed(corners: &[Place]) -> Vec<Edge> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to]).collect()
}

/// The straight pieces of a line that are inked.
fn strokes(path: &[Place], dashes: Option<(f64, f64)>) -> Vec<Edge> {
    let (mut strokes, mut travelled) = (Vec::new(), 0.0);
    for pair in path.windows(2).filter(|pair| pair[0] != pair[1]) {
        let (dx, dy) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        let length = dx.hypot(dy);
        let at = |along: f64| (pair[0].0 + dx * along / length, pair[0].1 + dy * along / length);
        let (on, off) = dashes.unwrap_or((f64::MAX, 0.0));
        let mut start = -(travelled % (on + off));
        while start < length {
            let (from, to) = (start.max(0.0), (start + on).min(length));
            strokes.extend((to > from + 1e-6).then(|| [at(from), at(to)]));
            start += on + off;
        }
        travelled += length;
    }
    strokes
}

fn widened([(x0, y0), (x1, y1)]: Edge, width: f64) -> [Place; 4] {
    let half = width / (2.0 * (x1 - x0).hypot(y1 - y0));
    let (dx, dy) = ((y0 - y1) * half, (x1 - x0) * half);
    [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)]
}

fn letters(text: &Text) -> Vec<Edge> {
    let ((x, y), mut before, mut edges) = (text.start(), 0.0, Vec::new());
    for character in text.text.chars() {
        let place = |own: ab_glyph::Point| {
            let along = text.size * (before + f64::from(own.x) / EM);
            let up = text.size * f64::from(own.y) / EM;
            if text.is_upward { (x - up, y - along) } else { (x + along, y - up) }
        };
        for curve in FONT.outline(FONT.glyph_id(character)).iter().flat_map(|own| &own.curves) {
            // TrueType has no cubic curves.
            let (from, control, to) = match *curve {
                OutlineCurve::Line(from, to) => (from, from, to),
                OutlineCurve::Quad(from, control, to)
                | OutlineCurve::Cubic(from, control, _, to) => (from, control, to),
            };
            let [from, control, to] = [from, control, to].map(place);
            let at = |step: u8| {
                let (s, t) = (1.0 - f64::from(step) / 4.0, f64::from(step) / 4.0);
                let mix = |a: f64, b: f64, c: f64| s * s * a + 2.0 * s * t * b + t * t * c;
                (mix(from.0, control.0, to.0), mix(from.1, control.1, to.1))
            };
            edges.extend((0..4).map(|step| [at(step), at(step + 1)]));
        }
        before += advance(character);
    }
    edges
}
