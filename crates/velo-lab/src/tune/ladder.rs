//! The classes that a tuner trains on, each as a ladder from ordinary words to impossible ones.

use crate::classes::{ErrorClass, KeyClass, Urn};
use crate::code::Code;
use crate::instance::Instance;
use crate::random::Stream;

/// The height at which a tilt has reached its full strength, of 1/√d.
const FULL_TILT: f64 = 0.1;
/// How often a tilt revisits each position of the error, and the places that it then tries.
const SWEEPS: usize = 2;
const PROPOSALS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ladder {
    /// Uniform errors of more than t positions.
    Heavier,
    /// The same with unusually low counters, and so with syndromes as light as those of t positions.
    Tilted,
    NearN,
    Near2N,
    NearC,
    Type1,
    Type2,
    Type3,
    GatheringKeys,
    GatheringBoth,
}

/// The words at one height of a ladder.
pub(super) struct Rung {
    code: Code,
    keys: KeyClass,
    errors: ErrorClass,
    tilt: f64,
}

impl Ladder {
    pub const ALL: [Self; 10] = [
        Self::Heavier,
        Self::Tilted,
        Self::NearN,
        Self::Near2N,
        Self::NearC,
        Self::Type1,
        Self::Type2,
        Self::Type3,
        Self::GatheringKeys,
        Self::GatheringBoth,
    ];

    /// The rung at a height from 0 to 1. Where a small code has no such words, they are uniform.
    pub fn rung(self, code: Code, height: f64) -> Rung {
        let Code { r, d, t } = code;
        let part = |most: u32| (height * f64::from(most)).round() as u32;
        let heavier = (t + part(2 * t)).min(code.n());
        let narrowing = (f64::from(2 * d.max(t / 2)) / f64::from(r)).powf(height);
        let window = ((f64::from(r) * narrowing) as u32).min(r - 1);
        let plain =
            || Rung { code, keys: KeyClass::Uniform, errors: ErrorClass::Uniform, tilt: 0.0 };
        let mut rung = plain();
        match self {
            Self::Heavier => rung.code.t = heavier,
            Self::Tilted => {
                (rung.code.t, rung.tilt) =
                    (heavier, (height / FULL_TILT).min(1.0) / f64::from(d).sqrt());
            }
            Self::NearN => rung.errors = ErrorClass::NearN(part(d.min(t))),
            Self::Near2N => rung.errors = ErrorClass::Near2N(part(code.w().min(t))),
            Self::NearC => rung.errors = ErrorClass::NearC(part(code.w().min(t))),
            Self::Type1 => rung.keys = KeyClass::Type1(part(d)),
            Self::Type2 => rung.keys = KeyClass::Type2(part(d - 1)),
            Self::Type3 => rung.keys = KeyClass::Type3(part(d)),
            Self::GatheringKeys => rung.keys = KeyClass::Gathering(window, 1),
            Self::GatheringBoth => {
                (rung.keys, rung.errors) =
                    (KeyClass::Gathering(window, 1), ErrorClass::Gathering(window, 0));
            }
        }
        if rung.keys.check(code).and(rung.errors.check(code)).is_ok() { rung } else { plain() }
    }

    /// What a failure at this height costs: 4 for uniform words, and half as much for each t/2 bits
    /// of density. The densities themselves would leave only the words that never fail.
    pub fn weight(self, code: Code, height: f64, edge: f64) -> f64 {
        let (rung, t) = (self.rung(code, height), f64::from(code.t));
        let log2_density = match self {
            // These stand in for the failures of uniform words, near a design goal of about 2^-t.
            Self::Heavier | Self::Tilted => -t * height / edge,
            _ => rung.keys.log2_density(code) + rung.errors.log2_density(code),
        };
        (2.0 + 2.0 * log2_density / t).exp2()
    }
}

impl Rung {
    pub fn error_weight(&self) -> u32 {
        self.code.t
    }

    pub fn draw(&self, urn: &mut Urn, stream: &mut Stream) -> Instance {
        let mut word = Instance::default();
        self.keys.draw(self.code, &mut word.key, urn, stream);
        self.errors.draw(self.code, &word.key, &mut word.error, urn, stream);
        word.coins = stream.word();
        if self.tilt > 0.0 {
            lower_counters(&mut word, self.code.r, self.tilt, stream);
        }
        word
    }
}

/// Metropolis moves of the error's positions, under the weight exp(-tilt × the sum of their counters).
fn lower_counters(word: &mut Instance, r: u32, tilt: f64, stream: &mut Stream) {
    let Instance { key, error, .. } = word;
    let mut checks = Checks { r, key, loads: vec![0; r as usize], gains: vec![1; 2 * r as usize] };
    error.iter().for_each(|&position| checks.load(position, 1));
    for slot in (0..error.len()).cycle().take(SWEEPS * error.len()) {
        checks.load(error[slot], -1);
        let mut gain = checks.gain(error[slot]);
        for _ in 0..PROPOSALS {
            let other = stream.below(2 * r);
            let other_gain = checks.gain(other);
            let chance = (tilt * f64::from(gain - other_gain)).exp();
            if stream.fraction() < chance && !error.contains(&other) {
                (error[slot], gain) = (other, other_gain);
            }
        }
        checks.load(error[slot], 1);
    }
}

struct Checks<'a> {
    r: u32,
    key: &'a [Vec<u32>; 2],
    /// The positions in error that each check holds. An odd load adds itself to the sum of counters.
    loads: Vec<i32>,
    /// What one more would add to that sum, written out twice.
    gains: Vec<i32>,
}

impl<'a> Checks<'a> {
    /// The checks of a position, without the reduction modulo r.
    fn column(&self, position: u32) -> impl Iterator<Item = usize> + use<'a> {
        let (half, index) = (&self.key[(position / self.r) as usize], position % self.r);
        half.iter().map(move |one| (one + index) as usize)
    }

    fn gain(&self, position: u32) -> i32 {
        self.column(position).map(|check| self.gains[check]).sum()
    }

    fn load(&mut self, position: u32, change: i32) {
        let r = self.r as usize;
        for check in self.column(position).map(|check| check.min(check.wrapping_sub(r))) {
            self.loads[check] += change;
            let load = self.loads[check];
            let gain = if load % 2 == 1 { -load } else { load + 1 };
            (self.gains[check], self.gains[check + r]) = (gain, gain);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Purpose;

    #[test]
    fn every_rung_gives_valid_words_and_higher_ones_weigh_less() {
        for code in
            [Code { r: 523, d: 15, t: 18 }, Code { r: 5, d: 3, t: 1 }, Code { r: 11, d: 1, t: 22 }]
        {
            let (mut urn, mut stream) =
                (Urn::new(code.n()), Stream::new(1, code, Purpose::Tuning, 0));
            for (ladder, height) in
                Ladder::ALL.into_iter().flat_map(|it| [0.0, 0.3, 0.7, 1.0].map(|at| (it, at)))
            {
                ladder.rung(code, height).draw(&mut urn, &mut stream).check(code).unwrap();
                assert!((0.0..=4.0).contains(&ladder.weight(code, height, 1.0)));
            }
        }
        for ladder in Ladder::ALL {
            let weight = |height| ladder.weight(Code::BIKE[0], height, 0.5);
            assert!(weight(0.5) < weight(0.3), "{ladder:?}");
        }
    }

    #[test]
    fn a_tilt_lowers_the_counters_of_the_error() {
        let code = Code { r: 2053, d: 25, t: 40 };
        let [plain, tilted] = [Ladder::Heavier, Ladder::Tilted].map(|ladder| {
            let mut stream = Stream::new(1, code, Purpose::Tuning, 0);
            let word = ladder.rung(code, 0.1).draw(&mut Urn::new(code.n()), &mut stream);
            let column = |&position: &u32| {
                word.key[(position / code.r) as usize]
                    .iter()
                    .map(move |one| (one + position) % code.r)
            };
            let checks: Vec<u32> = word.error.iter().flat_map(column).collect();
            let is_unsatisfied =
                |check: &&u32| checks.iter().filter(|other| other == check).count() % 2 == 1;
            checks.iter().filter(is_unsatisfied).count()
        });
        assert!(10 * tilted < 9 * plain, "{tilted} against {plain}");
    }
}
