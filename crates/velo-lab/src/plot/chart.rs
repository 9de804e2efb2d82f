//! What a plot shows, in the units of its data. The files and Python's Matplotlib draw the same chart.

use serde::Serialize;

use super::axis::Axis;

pub(crate) type Place = (f64, f64);

/// A way to draw places. Marks are stacked in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Mark {
    /// The outline of a lightly filled region.
    Band,
    /// A line across the plot, at the height of each place.
    Level,
    /// A line up the plot, through each place.
    Upright,
    /// A broad, pale line.
    Fitted,
    Dashed,
    Dotted,
    Solid,
    /// Pairs of places, as error bars.
    Bars,
    /// Arrows that point down.
    UpperLimit,
    /// Arrows that point up.
    LowerLimit,
    Ring,
    Dot,
}

#[derive(Serialize)]
pub(super) struct Layer {
    /// Layers with the same number share a colour and a marker. Those with none are grey.
    pub style: Option<usize>,
    pub mark: Mark,
    pub places: Vec<Place>,
}

/// One line of the legend.
#[derive(PartialEq, Serialize)]
pub(super) struct Entry {
    pub label: String,
    pub style: Option<usize>,
    pub marks: Vec<Mark>,
}

#[derive(Default, Serialize)]
pub(super) struct Drawing {
    pub layers: Vec<Layer>,
    /// What each colour stands for.
    pub names: Vec<Entry>,
    /// What each kind of mark stands for.
    pub key: Vec<Entry>,
}

impl Drawing {
    pub fn add(&mut self, style: Option<usize>, mark: Mark, mut places: Vec<Place>) {
        places.retain(|(x, y)| x.is_finite() && y.is_finite());
        if !places.is_empty() {
            self.layers.push(Layer { style, mark, places });
        }
    }

    pub fn name(&mut self, label: &str, style: usize, marks: &[Mark]) {
        if !label.is_empty() {
            self.names.push(Entry { label: shown(label), style: Some(style), marks: marks.into() });
        }
    }

    /// Adds a line to the key, if the last of the marks has been drawn.
    pub fn explain(&mut self, label: &str, marks: &[Mark]) {
        let entry = Entry { label: shown(label), style: None, marks: marks.into() };
        let is_drawn = self.layers.iter().any(|layer| Some(&layer.mark) == marks.last());
        if is_drawn && !self.key.contains(&entry) {
            self.key.push(entry);
        }
    }

    /// The places that the x axis must hold. A band may be far wider than the data.
    pub fn widths(&self) -> impl Iterator<Item = f64> {
        self.places_without([Mark::Band, Mark::Level]).map(|&(x, _)| x)
    }

    pub fn heights(&self) -> impl Iterator<Item = f64> {
        self.places_without([Mark::Band, Mark::Upright]).map(|&(_, y)| y)
    }

    fn places_without(&self, marks: [Mark; 2]) -> impl Iterator<Item = &Place> {
        let layers = self.layers.iter().filter(move |layer| !marks.contains(&layer.mark));
        layers.flat_map(|layer| &layer.places)
    }
}

#[derive(Serialize)]
pub(super) struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    #[serde(flatten)]
    pub drawing: Drawing,
    /// Width and height in inches, with the legend. Without a size, the height grows with the legend.
    pub size: Option<(f64, f64)>,
    pub font_size: Option<f64>,
}

/// A user's text on one line. XML has no way to write most control characters.
pub(super) fn shown(text: &str) -> String {
    const LONGEST: usize = 300;
    let printable =
        |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    let ellipsis = text.chars().nth(LONGEST).map(|_| '…');
    text.chars().take(LONGEST).map(printable).chain(ellipsis).collect()
}
