//! The parts of a reproduction that can be run alone, and the points of each.

use std::fmt;
use std::str::FromStr;

use super::families::{self, BIKE_1_L1};
use super::papers::{self, SIZE_TABLES, SizeTable, TARGETS};
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::names::Named;
use crate::point::Point;

/// One table of a paper, or the part of it that is about one scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaperTable {
    Recommended,
    Shades,
    Bike1Level1,
    Bike3Level1,
    Bike1Level3,
    Bike3Level3,
    Checks,
    WeakKeys,
}

const NAMES: [(&str, PaperTable); 8] = [
    ("recommended", PaperTable::Recommended),
    ("shades", PaperTable::Shades),
    ("bike1-l1", PaperTable::Bike1Level1),
    ("bike3-l1", PaperTable::Bike3Level1),
    ("bike1-l3", PaperTable::Bike1Level3),
    ("bike3-l3", PaperTable::Bike3Level3),
    ("checks", PaperTable::Checks),
    ("weak-keys", PaperTable::WeakKeys),
];

/// A rate that a paper gives for one point, and that plain simulation cannot reach.
pub(super) struct PaperRate {
    pub point: Point,
    pub log2_dfr: f64,
    /// The paper, and how it came by the rate.
    pub source: String,
}

impl PaperTable {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(_, table)| table)
    }

    pub(super) fn sizes(self) -> Option<&'static SizeTable> {
        SIZE_TABLES.iter().find(|sizes| sizes.table == self)
    }

    /// The points of its curves. A point may come more than once.
    pub(super) fn curve_points(self) -> Result<Vec<Point>> {
        let mut points = Vec::new();
        if self == Self::Checks {
            points = families::points(BIKE_1_L1, Decoder::Bg, 3)?;
        }
        if let Some(sizes) = self.sizes() {
            for &(decoder, iterations, _) in sizes.rows {
                points.extend(families::points(sizes.scheme, decoder, iterations)?);
            }
        }
        Ok(points)
    }

    /// The rates that the rare-event estimator checks.
    pub(super) fn rates(self) -> Result<Vec<PaperRate>> {
        let rate = |(decoder, iterations), (r, log2_dfr), source: &str| {
            let point = BIKE_1_L1.settings(decoder, iterations, r)?.point()?;
            Ok(PaperRate { point, log2_dfr, source: source.into() })
        };
        let of_bg = |place, source| rate((Decoder::Bg, 3), place, source);
        let simulated = |(r, log10): (u32, f64)| of_bg((r, log10 * 10f64.log2()), "CT, simulated");
        match (self, self.sizes()) {
            (Self::Recommended, _) => {
                papers::RECOMMENDED.into_iter().map(|at| of_bg(at, "CT, recommended")).collect()
            }
            (Self::Checks, _) => papers::CHECKS.into_iter().map(simulated).collect(),
            (_, Some(sizes)) if sizes.scheme == BIKE_1_L1 => {
                let mut rates = Vec::new();
                for &(decoder, iterations, by_fit) in sizes.rows {
                    for (fit, published) in sizes.fits().into_iter().zip(by_fit) {
                        let source = format!("{}, {fit}", sizes.paper);
                        rates.push(rate(
                            (decoder, iterations),
                            (published[1], TARGETS[1]),
                            &source,
                        )?);
                    }
                }
                Ok(rates)
            }
            _ => Ok(Vec::new()),
        }
    }
}

impl FromStr for PaperTable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wanted = text.trim().to_lowercase().replace(['_', ' '], "-");
        match NAMES.iter().find(|(name, _)| *name == wanted) {
            Some(&(_, table)) => Ok(table),
            None => Named::new(text).unknown("a table", &NAMES.map(|(name, _)| name).join(", ")),
        }
    }
}

impl fmt::Display for PaperTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES.iter().find(|(_, table)| table == self).ok_or(fmt::Error)?.0)
    }
}
