//! Metropolis proposals. Each is as likely as its reverse and stays in the classes, so taking it
//! exactly when decoding still fails keeps a chain uniform over the failures.

use super::guide::Guide;
use super::loads::Slot;
use super::particle::{Particle, Region, Space};
use crate::classes::{KeyClass, Pattern};
use crate::instance::Instance;
use crate::random::Stream;

/// The shares of guided moves in the error and in the key. Blind ones are accepted far less often,
/// but can cross to another threshold.
const GUIDED_SHARES: [f64; 2] = [0.55, 0.3];

impl Space {
    /// The number of positions that a move chooses from.
    pub fn slots(self) -> u32 {
        self.code.w() + self.code.t + self.level.extra + self.noise
    }

    /// Changes `to`, a copy of `from`, and says whether the result is a new member of the space.
    pub fn propose(
        self,
        from: &Particle,
        to: &mut Particle,
        guide: Option<&mut Guide>,
        stream: &mut Stream,
    ) -> bool {
        let (d, weight) = (self.code.d as usize, from.instance.error.len());
        let (slot, guide) = match stream.fraction() - GUIDED_SHARES[0] {
            ..0.0 if guide.is_some() => (2 * d + stream.index(weight), guide),
            rest if guide.is_some() && rest < GUIDED_SHARES[1] => (stream.index(2 * d), guide),
            _ => (stream.below(self.slots() + u32::from(self.uses_coins)) as usize, None),
        };
        if slot < 2 * d {
            return self.move_key(to, (slot / d, slot % d), guide, stream)
                && self.follow_key(from, to);
        }
        if slot < 2 * d + weight {
            return self.move_error(to, slot - 2 * d, guide, stream);
        }
        let Instance { noise, coins, .. } = &mut to.instance;
        match slot - 2 * d - weight {
            slot if slot < noise.len() => replace(noise, slot, stream.below(self.code.r)),
            _ => {
                *coins = stream.word();
                true
            }
        }
    }

    fn move_error(
        self,
        particle: &mut Particle,
        slot: usize,
        guide: Option<&mut Guide>,
        stream: &mut Stream,
    ) -> bool {
        let instance = &particle.instance;
        let position = if slot < self.level.shared() {
            let member = particle.placement.positions(self.code.r, &instance.key);
            Some(member[stream.index(member.len())])
        } else {
            let region = self.error_region(&instance.error, slot);
            let position =
                region.and_then(|region| draw(instance, Slot::Error(slot), region, guide, stream));
            position.filter(|&position| self.is_free(particle, position))
        };
        position.is_some_and(|position| replace(&mut particle.instance.error, slot, position))
    }

    fn move_key(
        self,
        particle: &mut Particle,
        (half, one): (usize, usize),
        guide: Option<&mut Guide>,
        stream: &mut Stream,
    ) -> bool {
        let (r, pattern) = (self.code.r, particle.pattern);
        // The guide takes the error as fixed, and would waste its time on keys that a filter rejects.
        let guide = guide.filter(|_| {
            !self.is_copied(particle, half, one) && !matches!(self.keys, KeyClass::Filter(_))
        });
        let (key, is_marked) = (&mut particle.instance.key, half == pattern.block as usize);
        let region = match self.keys {
            KeyClass::Run(length) | KeyClass::Type1(length)
                if is_marked && one < length as usize =>
            {
                None
            }
            KeyClass::Gathering(window, outside) if is_marked => {
                Region::gathering(r, &key[0], one, (window, outside))
            }
            KeyClass::Type2(_) if is_marked => {
                return move_in_type_2(r, &mut key[half], one, pattern, stream);
            }
            KeyClass::Type3(_) => return move_in_type_3(r, key, (half, one), pattern, stream),
            _ => Some(Region::whole(0, r)),
        };
        let new = region.and_then(|region| {
            draw(&particle.instance, Slot::Key { half, one }, region, guide, stream)
        });
        let key = &mut particle.instance.key;
        new.is_some_and(|new| replace(&mut key[half], one, new)) && self.keys.passes(r, key)
    }

    /// Whether a shared position of the error copies this one of the key.
    fn is_copied(self, particle: &Particle, half: usize, one: usize) -> bool {
        let (r, Instance { key, error, .. }) = (self.code.r, &particle.instance);
        [0, r].into_iter().zip(particle.placement.0).any(|(first, copy)| {
            copy.is_some_and(|(copied, shift)| {
                copied == half && error.contains(&(first + (key[half][one] + shift) % r))
            })
        })
    }

    /// Moves the shared positions of the error with the ones of the key that they copy.
    fn follow_key(self, from: &Particle, to: &mut Particle) -> bool {
        let r = self.code.r;
        let (shared, free) = from.instance.error.split_at(self.level.shared());
        for (first, copy) in [0, r].into_iter().zip(from.placement.0) {
            let Some((half, shift)) = copy else { continue };
            let place = |one: u32| first + (one + shift) % r;
            let ones = from.instance.key[half].iter().zip(&to.instance.key[half]);
            for (&old, &new) in ones.filter(|(old, new)| old != new) {
                if free.contains(&place(new)) {
                    return false;
                }
                if let Some(slot) = shared.iter().position(|&position| position == place(old)) {
                    to.instance.error[slot] = place(new);
                }
            }
        }
        true
    }
}

fn draw(
    instance: &Instance,
    slot: Slot,
    region: Region,
    guide: Option<&mut Guide>,
    stream: &mut Stream,
) -> Option<u32> {
    match guide {
        Some(guide) => guide.draw_alike(instance, slot, region, stream),
        None => Some(region.draw(stream)),
    }
}

fn replace(list: &mut [u32], slot: usize, value: u32) -> bool {
    let is_new = !list.contains(&value);
    list[slot] = value;
    is_new
}

/// The number of ones of `from` that have a one of `to` at this distance after them.
fn links(r: u32, from: &[u32], to: &[u32], distance: u32) -> usize {
    from.iter().filter(|&one| to.contains(&((one + distance) % r))).count()
}

/// Keeps the multiplicity of the pattern's distance. Either a whole progression moves, or one of its
/// ones joins another: the ways to choose its new place are then as many as for its old one.
fn move_in_type_2(
    r: u32,
    block: &mut [u32],
    slot: usize,
    pattern: Pattern,
    stream: &mut Stream,
) -> bool {
    let steps = [pattern.distance, r - pattern.distance];
    let before = links(r, block, block, pattern.distance);
    let is_new = if stream.below(4) == 0 {
        let other = stream.index(block.len());
        other != slot && replace(block, slot, (block[other] + steps[stream.index(2)]) % r)
    } else {
        let mut progression = vec![slot];
        for step in steps {
            let next =
                |&last: &usize| block.iter().position(|&one| one == (block[last] + step) % r);
            let others = std::iter::successors(next(&slot), next);
            progression.extend(others.take_while(|&other| other != slot));
        }
        progression.sort_unstable();
        progression.dedup();
        let shift = stream.below(r);
        progression.iter().for_each(|&slot| block[slot] = (block[slot] + shift) % r);
        progression.iter().all(|&slot| block.iter().filter(|&&one| one == block[slot]).count() == 1)
    };
    is_new && links(r, block, block, pattern.distance) == before
}

/// Keeps the overlap at the pattern's shift: a one moves together with its partner in the other half.
fn move_in_type_3(
    r: u32,
    key: &mut [Vec<u32>; 2],
    (half, slot): (usize, usize),
    pattern: Pattern,
    stream: &mut Stream,
) -> bool {
    let before = links(r, &key[0], &key[1], pattern.distance);
    let across = |one: u32| (one + [pattern.distance, r - pattern.distance][half]) % r;
    let partner = key[1 - half].iter().position(|&one| one == across(key[half][slot]));
    let one = stream.below(r);
    replace(&mut key[half], slot, one)
        && partner.is_none_or(|partner| replace(&mut key[1 - half], partner, across(one)))
        && links(r, &key[0], &key[1], pattern.distance) == before
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::classes::Urn;
    use crate::random::Purpose;
    use crate::rare::plan::Level;
    use crate::rare::walker::space;
    use crate::{Backend, Decoder, Settings, Simulator};

    /// Moves that ignore the decoder must leave a class's own distribution as it is. Any fault of
    /// symmetry would show as a drift in the syndrome weight or in the first flips.
    #[test]
    fn moves_keep_each_class_uniform() {
        for (keys, errors) in [
            ("uniform", "uniform"),
            ("type1:4", "near-n:3"),
            ("type2:3", "near-c:4"),
            ("type3:3", "balanced"),
            ("gathering:30,1", "gathering:25,1"),
            ("weak:3", "near-2n:5"),
        ] {
            let mut settings = Settings::new(101, 7, 9, Decoder::Bgf);
            (settings.keys, settings.errors) = (keys.parse().unwrap(), errors.parse().unwrap());
            (settings.gray_margin, settings.noise) = (Some(1), 1);
            let point = settings.point().unwrap();
            let space = space(&point, Level::of(settings.errors));
            let (mut urn, mut stream) =
                (Urn::new(202), Stream::new(1, space.code, Purpose::Splitting, 0));
            let mut guide = Guide::new(&point, Backend::selected());
            let mut simulator = Simulator::new(&point, Backend::selected());
            let mut drifts = BTreeMap::<&str, Vec<f64>>::new();
            let mut moved = 0;
            for _ in 0..1000 {
                let mut here = Particle::default();
                space.draw_key(&mut here, &mut urn, &mut stream);
                space.draw_error(&mut here, &mut urn, &mut stream);
                let before = simulator.trace(&here.instance).unwrap();
                for _ in 0..40 {
                    let mut next = here.clone();
                    if space.propose(&here, &mut next, Some(&mut guide), &mut stream) {
                        (here, moved) = (next, moved + 1);
                    }
                }
                assert!(space.admits(&here), "{keys}, {errors}: {here:?}");
                let after = simulator.trace(&here.instance).unwrap();
                let left =
                    |trace: &crate::Trace| trace.steps.first().map_or(0, |step| step.error_weight);
                for (name, before, after) in [
                    ("syndrome", before.syndrome_weight, after.syndrome_weight),
                    ("left", left(&before), left(&after)),
                ] {
                    drifts.entry(name).or_default().push(f64::from(after) - f64::from(before));
                }
            }
            assert!(moved > 15_000, "{keys}, {errors}: {moved} moves");
            for (name, drifts) in drifts {
                let deviation = drifts.iter().map(|drift| drift * drift).sum::<f64>().sqrt();
                let z = drifts.iter().sum::<f64>() / deviation;
                assert!(z.abs() < 3.5, "{keys}, {errors}: {name} drifts by {z:.1} deviations");
            }
        }
    }
}
