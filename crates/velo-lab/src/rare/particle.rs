//! A key and an error that remember why they are in their classes, and their steps between levels.

use serde::{Deserialize, Serialize};

use super::plan::Level;
use crate::classes::{ErrorClass, KeyClass, Pattern, Placement, Urn};
use crate::code::Code;
use crate::instance::Instance;
use crate::random::Stream;

/// The lists of the instance keep the order of drawing, so an index says what role a position has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Particle {
    pub instance: Instance,
    pub pattern: Pattern,
    pub placement: Placement,
    /// Tells apart the descendants of different failures of the last plain simulation.
    pub ancestor: u32,
}

impl Particle {
    /// Like `clone_from`, without allocating.
    pub fn copy(&mut self, other: &Self) {
        let Instance { key, error, noise, coins } = &other.instance;
        self.instance.key.clone_from(key);
        self.instance.error.clone_from(error);
        self.instance.noise.clone_from(noise);
        self.instance.coins = *coins;
        (self.pattern, self.placement, self.ancestor) =
            (other.pattern, other.placement, other.ancestor);
    }
}

/// A cyclic window in which one position of a key or an error is uniform.
#[derive(Clone, Copy)]
pub(super) struct Region {
    first: u32,
    modulus: u32,
    start: u32,
    length: u32,
}

impl Region {
    pub fn whole(first: u32, length: u32) -> Self {
        Self { first, modulus: length, start: 0, length }
    }

    /// For a gathering block. Its first position starts the window, and has no region.
    pub fn gathering(
        r: u32,
        block: &[u32],
        slot: usize,
        (window, outside): (u32, u32),
    ) -> Option<Self> {
        let (start, length) = if slot < block.len() - outside as usize {
            (block[0], window)
        } else {
            ((block[0] + window) % r, r - window)
        };
        (slot > 0).then_some(Self { first: 0, modulus: r, start, length })
    }

    pub fn draw(self, stream: &mut Stream) -> u32 {
        let offset = self.start + stream.below(self.length);
        self.first + offset.min(offset.wrapping_sub(self.modulus))
    }

    pub fn holds(self, position: u32) -> bool {
        let offset = position.wrapping_sub(self.first);
        offset < self.modulus && (offset + self.modulus - self.start) % self.modulus < self.length
    }
}

/// The keys and errors of one level.
#[derive(Clone, Copy)]
pub(super) struct Space {
    pub code: Code,
    pub noise: u32,
    pub uses_coins: bool,
    pub keys: KeyClass,
    pub level: Level,
}

impl Space {
    pub fn draw_key(self, particle: &mut Particle, urn: &mut Urn, stream: &mut Stream) {
        particle.pattern = self.keys.draw(self.code, &mut particle.instance.key, urn, stream);
    }

    pub fn draw_error(self, particle: &mut Particle, urn: &mut Urn, stream: &mut Stream) {
        let Instance { key, error, noise, coins } = &mut particle.instance;
        particle.placement = self.level.errors.draw(self.code, key, error, urn, stream);
        noise.clear();
        urn.uniform(noise, self.noise, self.code.r, stream);
        *coins = stream.word();
        for _ in 0..self.level.extra {
            let position = self.fresh(particle, stream);
            particle.instance.error.push(position);
        }
    }

    /// Whether a position is outside both the error and the near-codeword.
    pub fn is_free(self, particle: &Particle, position: u32) -> bool {
        let Instance { key, error, .. } = &particle.instance;
        !error.contains(&position) && !particle.placement.holds(self.code.r, key, position)
    }

    fn fresh(self, particle: &Particle, stream: &mut Stream) -> u32 {
        loop {
            let position = stream.below(self.code.n());
            if self.is_free(particle, position) {
                return position;
            }
        }
    }

    /// The region of a position of the error that is not in the near-codeword.
    pub fn error_region(self, error: &[u32], slot: usize) -> Option<Region> {
        let Code { r, t, .. } = self.code;
        let (t, half) = (t as usize, t as usize / 2);
        match self.level.errors {
            ErrorClass::Gathering(window, outside) if slot < half => {
                Region::gathering(r, &error[..half], slot, (window, outside))
            }
            ErrorClass::Balanced | ErrorClass::Gathering(..) if slot < t => {
                Some(Region::whole(if slot < half { 0 } else { r }, r))
            }
            _ => Some(Region::whole(0, self.code.n())),
        }
    }

    /// From this level to the one below. A uniform particle stays uniform.
    pub fn descend(self, particle: &mut Particle, stream: &mut Stream) {
        let shared = self.level.shared();
        if self.level.extra == 0 {
            let position = self.fresh(particle, stream);
            particle.instance.error.swap(stream.index(shared), shared - 1);
            particle.instance.error[shared - 1] = position;
            return;
        }
        // Any position may go whose role the last one can take.
        let error = &mut particle.instance.error;
        let (slot, last) = (shared + stream.index(error.len() - shared), error.len() - 1);
        if self.error_region(error, slot).is_some_and(|region| region.holds(error[last])) {
            error.swap(slot, last);
        }
        error.pop();
    }

    /// From the level below to this one: the reverse of [`Self::descend`].
    pub fn ascend(self, particle: &mut Particle, stream: &mut Stream) {
        if self.level.extra > 0 {
            let position = self.fresh(particle, stream);
            return particle.instance.error.push(position);
        }
        let Instance { key, error, .. } = &mut particle.instance;
        let shared = self.level.shared() - 1;
        let mut member = particle.placement.positions(self.code.r, key);
        member.retain(|position| !error[..shared].contains(position));
        let slot = shared + stream.index(error.len() - shared);
        error.swap(slot, shared);
        error[shared] = member[stream.index(member.len())];
    }

    /// Whether a particle that was read from outside is safe to walk from.
    pub fn admits(self, particle: &Particle) -> bool {
        let Particle { instance, pattern, placement, .. } = particle;
        let (r, copies) = (self.code.r, || placement.0.iter().flatten());
        let role_fits = |(slot, &position): (usize, &u32)| {
            let is_shared = slot < self.level.shared();
            placement.holds(r, &instance.key, position) == is_shared
                && self
                    .error_region(&instance.error, slot)
                    .map_or(position < r, |region| region.holds(position))
        };
        instance.check(self.code).is_ok()
            && instance.error.len() == (self.code.t + self.level.extra) as usize
            && instance.noise.len() == self.noise as usize
            && pattern.block < 2
            && pattern.distance < r
            && copies().all(|&(half, shift)| half < 2 && shift < r)
            && copies().count() as u32 * self.code.d == self.level.errors.member_weight(self.code)
            && instance.error.iter().enumerate().all(role_fits)
    }
}
