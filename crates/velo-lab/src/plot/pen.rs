//! How each mark looks.

use super::chart::{Mark, Place};
use super::page::{Colour, Shape, Text};

pub(super) const BLACK: Colour = [0; 3];
pub(super) const WHITE: Colour = [255; 3];
const GREY: Colour = [90; 3];
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [Colour; 7] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
];

/// A rectangle on the page.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn corners(self) -> Vec<Place> {
        let Self { left, top, right, bottom } = self;
        vec![(left, top), (right, top), (right, bottom), (left, bottom)]
    }

    fn nearest(self, (x, y): Place) -> Place {
        (x.clamp(self.left, self.right), y.clamp(self.top, self.bottom))
    }

    fn holds(self, place: Place) -> bool {
        let (x, y) = self.nearest(place);
        (x - place.0).hypot(y - place.1) < 1e-6
    }

    /// The stretches of a path that lie inside, by Liang and Barsky's method.
    fn clip(self, path: &[Place]) -> Vec<Vec<Place>> {
        let mut stretches: Vec<Vec<Place>> = Vec::new();
        for pair in path.windows(2) {
            let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
            let (mut enter, mut leave) = (0.0f64, 1.0f64);
            for (from, to, low, high) in
                [(x0, x1, self.left, self.right), (y0, y1, self.top, self.bottom)]
            {
                let [one, other] =
                    [low - 1e-6, high + 1e-6].map(|edge| (edge - from) / (to - from));
                (enter, leave) = (enter.max(one.min(other)), leave.min(one.max(other)));
            }
            let at = |share: f64| (x0 + share * (x1 - x0), y0 + share * (y1 - y0));
            match stretches.last_mut() {
                _ if enter >= leave => {}
                Some(last) if enter == 0.0 => last.push(at(leave)),
                _ => stretches.push(vec![at(enter), at(leave)]),
            }
        }
        stretches
    }
}

/// Collects the shapes of a page. Marks grow with the font.
pub(super) struct Pen {
    pub font_size: f64,
    pub shapes: Vec<(Shape, Colour, f64)>,
}

impl Pen {
    fn unit(&self) -> f64 {
        self.font_size / 10.0
    }

    /// `at` is halfway up the capitals.
    pub fn text(&mut self, text: &str, at: Place, anchor: f64, size: f64, is_upward: bool) {
        let drop = 0.36 * size;
        let at = if is_upward { (at.0 + drop, at.1) } else { (at.0, at.1 + drop) };
        let text = Text { text: text.into(), at, anchor, size, is_upward };
        self.shapes.push((Shape::Text(text), BLACK, 1.0));
    }

    pub fn line(&mut self, path: Vec<Place>, width: f64, colour: Colour) {
        self.shapes.push((
            Shape::Line { path, width: width * self.unit(), dashes: None },
            colour,
            1.0,
        ));
    }

    /// Draws what is inside the frame.
    pub fn mark(&mut self, mark: Mark, style: Option<usize>, places: &[Place], frame: Frame) {
        let (colour, unit) =
            (style.map_or(GREY, |style| COLOURS[style % COLOURS.len()]), self.unit());
        let mut stroke = |path: &[Place], width: f64, dashes: Option<(f64, f64)>, opacity| {
            let (width, dashes) = (width * unit, dashes.map(|(on, off)| (on * unit, off * unit)));
            let line = |path| (Shape::Line { path, width, dashes }, colour, opacity);
            self.shapes.extend(frame.clip(path).into_iter().map(line));
        };
        match mark {
            Mark::Solid => stroke(places, 0.9, None, 1.0),
            Mark::Fitted => stroke(places, 3.0, None, 0.35),
            Mark::Dashed => stroke(places, 1.0, Some((5.0, 3.0)), 1.0),
            Mark::Dotted => stroke(places, 0.9, Some((1.0, 2.0)), 1.0),
            Mark::Level => places.iter().for_each(|&(_, y)| {
                stroke(&[(frame.left, y), (frame.right, y)], 0.9, Some((2.5, 1.5)), 1.0);
            }),
            Mark::Upright => places.iter().for_each(|&(x, _)| {
                stroke(&[(x, frame.top), (x, frame.bottom)], 0.9, Some((2.5, 1.5)), 1.0);
            }),
            Mark::Bars => {
                for bar in places.chunks(2) {
                    stroke(bar, 0.8, None, 1.0);
                    for &(x, y) in bar {
                        stroke(&[(x - 2.0 * unit, y), (x + 2.0 * unit, y)], 0.8, None, 1.0);
                    }
                }
            }
            Mark::Band => {
                let outline = places.iter().map(|&place| frame.nearest(place)).collect();
                self.shapes.push((Shape::Polygon(outline), colour, 0.15));
            }
            Mark::UpperLimit | Mark::LowerLimit | Mark::Ring | Mark::Dot => {
                for &place in places.iter().filter(|&&place| frame.holds(place)) {
                    self.marker(mark, style.unwrap_or(0), colour, place);
                }
            }
        }
    }

    /// The dots differ in shape, so that the curves stay apart in black and white.
    fn marker(&mut self, mark: Mark, style: usize, colour: Colour, centre: Place) {
        let unit = self.unit();
        let down = if mark == Mark::LowerLimit { -unit } else { unit };
        let path = |offsets: &[Place]| {
            Vec::from_iter(offsets.iter().map(|(x, y)| (centre.0 + x * unit, centre.1 + y * down)))
        };
        let disc = |radius: f64| Shape::Disc { centre, radius: radius * unit };
        let polygon = |offsets: &[Place]| Shape::Polygon(path(offsets));
        let shape = match (mark, style % 4) {
            (Mark::Ring, _) => {
                self.shapes.extend([(disc(3.5), colour, 1.0), (disc(2.5), WHITE, 1.0)]);
                return;
            }
            (Mark::Dot, 0) => disc(2.4),
            (Mark::Dot, 1) => polygon(&[(-2.1, -2.1), (2.1, -2.1), (2.1, 2.1), (-2.1, 2.1)]),
            (Mark::Dot, 2) => polygon(&[(0.0, -3.1), (2.9, 2.1), (-2.9, 2.1)]),
            (Mark::Dot, _) => polygon(&[(0.0, -3.0), (3.0, 0.0), (0.0, 3.0), (-3.0, 0.0)]),
            _ => {
                self.line(path(&[(-3.0, 0.0), (3.0, 0.0)]), 0.9, colour);
                self.line(path(&[(0.0, 0.0), (0.0, 5.0)]), 0.9, colour);
                polygon(&[(-2.3, 4.5), (2.3, 4.5), (0.0, 8.5)])
            }
        };
        self.shapes.push((shape, colour, 1.0));
    }
}
