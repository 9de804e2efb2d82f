//! A finished picture, as shapes that every format can draw. Lengths are in points, and y grows downward.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

use super::chart::Place;

/// Marks an image as the lab's own, which it may replace.
pub(super) const SOFTWARE: &str = "velo-lab";
pub(super) const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
pub(super) static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("the bundled font is valid")
});
/// The font's own units in one em.
pub(super) const EM: f64 = 2048.0;

pub(super) type Colour = [u8; 3];

pub(super) struct Page {
    pub width: f64,
    pub height: f64,
    /// Each with its colour and opacity, from the back to the front.
    pub shapes: Vec<(Shape, Colour, f64)>,
}

pub(super) enum Shape {
    /// `dashes` has the lengths of a dash and of a gap.
    Line {
        path: Vec<Place>,
        width: f64,
        dashes: Option<(f64, f64)>,
    },
    Polygon(Vec<Place>),
    Disc {
        centre: Place,
        radius: f64,
    },
    Text(Text),
}

pub(super) struct Text {
    pub text: String,
    /// A place on the baseline.
    pub at: Place,
    /// The share of the text that comes before that place: 0, 0.5 or 1.
    pub anchor: f64,
    pub size: f64,
    pub is_upward: bool,
}

impl Text {
    /// The left end of the baseline.
    pub fn start(&self) -> Place {
        let ((x, y), before) = (self.at, self.anchor * width_of(&self.text, self.size));
        if self.is_upward { (x, y + before) } else { (x - before, y) }
    }
}

pub(super) fn advance(character: char) -> f64 {
    f64::from(FONT.h_advance_unscaled(FONT.glyph_id(character))) / EM
}

pub(super) fn width_of(text: &str, size: f64) -> f64 {
    size * text.chars().map(advance).sum::<f64>()
}

/// Breaks a text into lines: after a comma if it can, or else at a space, or else anywhere.
pub(super) fn wrapped(mut text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let mut used = 0.0;
        let full = text.char_indices().find(|&(index, character)| {
            used += size * advance(character);
            index > 0 && used > room + 1e-6
        });
        let end = full.map_or(text.len(), |(full, _)| {
            let comma = text[..full].rfind(", ").map(|comma| comma + 1);
            comma.or(text[..full].rfind(' ')).filter(|&end| end > 0).unwrap_or(full)
        });
        lines.push(text[..end].to_owned());
        text = text[end..].trim_start();
    }
    lines
}
