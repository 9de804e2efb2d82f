//! What every replica of a round does: the rungs of its ladders, and the effort for each.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::bands::Band;
use super::drift::{FIELD_RUNS, Stride};
use super::loads::Loads;
use super::statistic::Statistic;
use crate::classes::ErrorClass;
use crate::code::Code;
use crate::error::{Result, bad_data};
use crate::point::Point;

pub(super) const MAX_CHAINS: u32 = 32;
pub(super) const MAX_EXTRA: u32 = 4096;
pub(super) const MAX_RUNGS: usize = 8192;
/// Keeps every count of a replica far from overflow.
pub(super) const MAX_STEPS: u64 = 1 << 40;
pub(super) const MAX_REDRAWS: u32 = 256;
/// The tilt at which a statistic counts in full.
pub(super) const TILT: i64 = 1024;
pub(super) const MAX_TILT: u32 = 4 * TILT as u32;

/// Narrows a level to a band, and weighs each member by 2^(statistic · tilt / [`TILT`]).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Focus {
    pub band: Band,
    pub tilt: u32,
}

impl Focus {
    pub const NONE: Self = Self { band: Band::ALL, tilt: 0 };
}

/// Errors of a class, made harder by further positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Level {
    pub errors: ErrorClass,
    /// The positions beyond t. They avoid the near-codeword, if there is one.
    pub extra: u32,
    /// If given, a success with at least this score counts as well as a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
}

impl Level {
    pub fn of(errors: ErrorClass) -> Self {
        Self { errors, extra: 0, score: None, focus: None }
    }

    pub fn focus(self) -> Focus {
        self.focus.unwrap_or(Focus::NONE)
    }

    /// Whether its members can be told without decoding.
    pub fn is_cheap(self) -> bool {
        self.score == Some(0)
    }

    /// Whether a decoding with this score, which is `None` for a failure, counts here.
    pub fn counts(self, score: Option<u32>) -> bool {
        score.is_none_or(|score| self.score.is_some_and(|least| score >= least))
    }

    /// The number of positions in the near-codeword.
    pub fn shared(self) -> usize {
        self.errors.overlap().unwrap_or(0) as usize
    }

    /// The next level up: more overlap while there is room for it, then more weight.
    pub fn above(self, code: Code) -> Option<Self> {
        let most = self.errors.member_weight(code).min(code.t);
        let above = match self.errors.overlap() {
            Some(overlap) if overlap < most && self.extra == 0 => {
                Self::of(self.errors.with_overlap(overlap + 1))
            }
            _ => Self { extra: self.extra + 1, ..self },
        };
        above.is_possible(code).then_some(above)
    }

    fn is_possible(self, code: Code) -> bool {
        self.extra <= MAX_EXTRA
            && self.errors.check(code).is_ok()
            && code.t + self.extra - self.shared() as u32
                <= code.n() - self.errors.member_weight(code)
    }

    /// Whether it is a class of errors of the real weight near a set.
    pub fn is_stratum(self) -> bool {
        self == Self::of(self.errors) && self.errors.overlap().is_some()
    }
}

/// How each chain finds failures at a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Effort {
    /// By plain simulation.
    Direct { trials: u64 },
    /// By moving among the failures of the level above, and trying to descend on the way.
    Split { moves: u64, descents: u64 },
    /// By moving within the level above, which holds this one.
    Narrow { moves: u64 },
    /// The same, steered by the statistic of its band.
    Drift { moves: u64, stride: Stride },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rung {
    pub level: Level,
    pub effort: Effort,
}

impl Rung {
    pub fn is_direct(self) -> bool {
        matches!(self.effort, Effort::Direct { .. })
    }

    fn follows(self, above: Option<Level>, code: Code) -> bool {
        let (level, is_count) = (self.level, |count| (1..=MAX_STEPS).contains(&count));
        let plain = |level| Level { score: None, focus: None, ..level };
        let holds = |above: Level| plain(above) == plain(level) && above.counts(level.score);
        level.is_possible(code)
            && match self.effort {
                Effort::Direct { trials } => is_count(trials) && level.focus() == Focus::NONE,
                Effort::Split { moves, descents } => {
                    let is_next = above.is_some() && above == level.above(code);
                    is_count(moves) && is_count(descents) && level.score.is_none() && is_next
                }
                Effort::Narrow { moves } => {
                    is_count(moves) && above.is_some_and(holds) && level.focus.is_none()
                }
                Effort::Drift { moves, stride } => {
                    let is_within = |above: Level| above.focus().band.covers(level.focus().band);
                    is_count(moves)
                        && above.is_some_and(|above| holds(above) && is_within(above))
                        && level.focus.is_some_and(|focus| focus.tilt <= MAX_TILT)
                        && (1..=MAX_REDRAWS).contains(&stride.redraws)
                        && stride.runs <= FIELD_RUNS
                }
            }
    }
}

/// What a ladder is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ladder {
    /// It ends at the point, and gives the estimate.
    Main,
    /// It ends there too, by another route, as a check.
    Rival,
    /// It passes through the overlaps with N whose failures the other two leave out.
    Floor,
}

/// Each ladder is listed from its top. Only `main` is never empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub chains: u32,
    pub main: Vec<Rung>,
    pub rival: Vec<Rung>,
    pub floor: Vec<Rung>,
    /// If there are any, `main` is one ladder for each band, and each has one of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub statistics: Vec<Statistic>,
}

impl Plan {
    pub fn len(&self) -> usize {
        self.span(Ladder::Floor).end
    }

    /// The numbers of a ladder's rungs. A replica does the three ladders one after another.
    pub fn span(&self, ladder: Ladder) -> Range<usize> {
        let (main, both) = (self.main.len(), self.main.len() + self.rival.len());
        match ladder {
            Ladder::Main => 0..main,
            Ladder::Rival => main..both,
            Ladder::Floor => both..both + self.floor.len(),
        }
    }

    pub fn ladder(&self, index: usize) -> Ladder {
        let holds = |&ladder: &Ladder| self.span(ladder).contains(&index);
        [Ladder::Main, Ladder::Rival].into_iter().find(holds).unwrap_or(Ladder::Floor)
    }

    pub fn rung(&self, index: usize) -> Rung {
        *self.main.iter().chain(&self.rival).chain(&self.floor).nth(index).expect("a rung's number")
    }

    /// The trials, moves and descents of a replica that does not die out.
    pub fn steps(&self) -> f64 {
        let steps = |index| match self.rung(index).effort {
            Effort::Direct { trials: steps } | Effort::Narrow { moves: steps } => steps,
            Effort::Split { moves, descents } => moves + descents,
            Effort::Drift { moves, stride } => moves * u64::from(stride.redraws),
        };
        f64::from(self.chains) * (0..self.len()).map(|index| steps(index) as f64).sum::<f64>()
    }

    /// Whether it counts suspects or forecasts with a field, which files of version 5 cannot say.
    pub fn has_forecasts(&self) -> bool {
        let has_field =
            |rung: &Rung| matches!(rung.effort, Effort::Drift { stride, .. } if stride.runs > 0);
        self.statistics.iter().any(Statistic::has_suspects) || self.main.iter().any(has_field)
    }

    pub fn is_banded(&self) -> bool {
        !self.statistics.is_empty()
    }

    /// Each band of the main ladder, with the numbers of its rungs.
    pub fn bands(&self) -> impl Iterator<Item = (Band, Range<usize>)> + '_ {
        let parts = self.main.chunk_by(|_, below| !below.is_direct()).filter(|_| self.is_banded());
        parts.scan(0, |end, part| {
            *end += part.len();
            Some((part[part.len() - 1].level.focus().band, *end - part.len()..*end))
        })
    }

    pub fn statistic(&self, index: usize) -> Option<&Statistic> {
        self.statistics.get(self.bands().position(|(_, span)| span.contains(&index))?)
    }

    /// Whether a rung is the last of its ladder or of its band.
    pub fn is_bottom(&self, index: usize) -> bool {
        index + 1 == self.span(self.ladder(index)).end
            || self.is_banded() && self.main.get(index + 1).is_some_and(|next| next.is_direct())
    }

    /// Whether the bands are apart, and each leads from all instances to its untilted failures.
    fn has_sound_bands(&self, point: &Point) -> bool {
        let (code, bottom) = (point.code(), Level::of(point.settings().errors));
        let is_sound = |(band, span): (Band, Range<usize>)| {
            let (top, rest) = self.main[span].split_first().expect("a band has a rung");
            let focus = Some(Focus { band, tilt: 0 });
            top.level.is_cheap()
                && rest.iter().all(|rung| matches!(rung.effort, Effort::Drift { .. }))
                && rest.last().is_some_and(|rung| rung.level == Level { focus, ..bottom })
        };
        let bands: Vec<Band> = self.bands().map(|(band, _)| band).collect();
        Loads::suits(code)
            && bottom.errors.overlap().is_none()
            && Band::are_apart(&bands)
            && bands.len() == self.statistics.len()
            && self.statistics.iter().all(|statistic| statistic.fits(code))
            && self.bands().all(is_sound)
    }

    pub fn floor_overlaps(&self) -> Option<RangeInclusive<u32>> {
        let overlap = |rung: &Rung| rung.level.errors.overlap();
        Some(overlap(self.floor.last()?)?..=overlap(self.floor.first()?)?)
    }

    pub fn check(&self, point: &Point) -> Result<()> {
        let (code, bottom) = (point.code(), Level::of(point.settings().errors));
        let is_ladder = |rungs: &&Vec<Rung>| {
            let above = std::iter::once(None).chain(rungs.iter().map(|rung| Some(rung.level)));
            rungs.len() <= MAX_RUNGS
                && rungs.iter().zip(above).all(|(rung, above)| rung.follows(above, code))
        };
        let floor_fits = self.floor.iter().all(|rung| {
            bottom.errors == ErrorClass::Uniform
                && matches!(rung.level, Level { errors: ErrorClass::NearN(_), score: None, .. })
        });
        let is_plain = |rungs: &[Rung]| rungs.iter().all(|rung| rung.level.focus.is_none());
        let main_fits = match self.is_banded() {
            true => self.has_sound_bands(point),
            false => {
                is_plain(&self.main) && self.main.last().is_some_and(|rung| rung.level == bottom)
            }
        };
        if !((1..=MAX_CHAINS).contains(&self.chains)
            && main_fits
            && is_plain(&self.rival)
            && is_plain(&self.floor)
            && self.rival.last().is_none_or(|rung| rung.level == bottom)
            && floor_fits
            && [&self.main, &self.rival, &self.floor].iter().all(is_ladder))
        {
            bad_data!("the ladders of a rare-event run do not fit {point}");
        }
        Ok(())
    }
}
