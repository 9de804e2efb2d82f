//! What the chains of a rung found, and the choice of those from which the next rung starts.

use serde::{Deserialize, Serialize};

use super::particle::Particle;
use crate::random::Stream;

/// The particles that a chain keeps, so that several heirs need not start from the same one.
const HEIRS: usize = 3;

const SAFE_FLOATS: std::ops::Range<f64> = 1e-290..1e290;

/// What one replica saw at one rung.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Measure {
    /// The estimate of the level's rate.
    pub rate: f64,
    /// The part of it that no other stratum counts.
    pub own_rate: f64,
    pub decodes: u64,
    pub moves: u64,
    pub accepted: u64,
    /// The chances to reach the level, those that did, and those of them that are real failures.
    pub tries: u64,
    pub hits: u64,
    pub failures: u64,
    /// The share of the weight whose ascents were given up.
    pub truncated: f64,
    /// The effective number of chains that had hits.
    pub parents: f64,
    /// The number of chains of the plain simulation from which the heirs descend.
    pub ancestors: u32,
}

/// The hits of one chain: their weights, and a sample drawn by weight.
#[derive(Default)]
pub(super) struct Harvest {
    weight: f64,
    own_weight: f64,
    heirs: [Particle; HEIRS],
}

impl Harvest {
    pub fn add(&mut self, particle: &Particle, weight: f64, own_share: f64, stream: &mut Stream) {
        self.weight += weight;
        self.own_weight += weight * own_share;
        for heir in &mut self.heirs {
            // A draw of 0 would take any weight, and a forger could search for one.
            if stream.fraction().max(f64::EPSILON / 2.0) * self.weight <= weight {
                heir.copy(particle);
            }
        }
    }
}

/// Completes a measure, whose weights are in units of `scale`, and gives one heir for each chain.
pub(super) fn gather(
    harvests: &[Harvest],
    scale: f64,
    measure: &mut Measure,
    stream: &mut Stream,
) -> Vec<Particle> {
    let sum = |term: fn(&Harvest) -> f64| harvests.iter().map(term).sum::<f64>();
    let total = sum(|harvest| harvest.weight);
    // Near the ends of a float's range, rounding could raise a rate. To die out only lowers it.
    if !SAFE_FLOATS.contains(&total)
        || !SAFE_FLOATS.contains(&(scale * total / measure.tries as f64))
    {
        return Vec::new();
    }
    let heirs = resample(harvests, total, stream);
    measure.rate = scale * total / measure.tries as f64;
    measure.own_rate = scale * sum(|harvest| harvest.own_weight) / measure.tries as f64;
    measure.truncated /= total;
    measure.parents = total * total / sum(|harvest| harvest.weight * harvest.weight);
    // Resampling keeps the order, so relatives are neighbours.
    measure.ancestors = heirs.chunk_by(|a, b| a.ancestor == b.ancestor).count() as u32;
    heirs
}

/// Systematic resampling: each chain has heirs in proportion to its weight.
fn resample(harvests: &[Harvest], total: f64, stream: &mut Stream) -> Vec<Particle> {
    let (count, offset, mut passed, mut heirs) =
        (harvests.len() as f64, stream.fraction(), 0.0, Vec::new());
    for harvest in harvests.iter().filter(|harvest| harvest.weight > 0.0) {
        passed += harvest.weight;
        let due = (passed / total * count + offset).min(count) as usize;
        heirs.extend(harvest.heirs.iter().cycle().take(due - heirs.len()).cloned());
    }
    heirs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Code;
    use crate::random::Purpose;

    /// Otherwise a forged certificate could hold its rate at the least float while its weights fall.
    #[test]
    fn a_rate_that_would_be_rounded_up_dies_out() {
        let stream = &mut Stream::new(0, Code { r: 11, d: 3, t: 2 }, Purpose::Splitting, 0);
        let mut rate_after = |scale: f64, weight: f64| {
            let (mut harvest, mut measure) =
                (Harvest::default(), Measure { tries: 1, ..Measure::default() });
            harvest.add(&Particle::default(), weight, 1.0, stream);
            (gather(&[harvest], scale, &mut measure, stream).len(), measure.rate)
        };
        assert_eq!(rate_after(0.5, 0.75), (1, 0.375));
        let least = f64::from_bits(1);
        for (scale, weight) in [(least, 0.75), (1e280, least), (1e280, 1e280)] {
            assert_eq!(rate_after(scale, weight), (0, 0.0));
        }
    }
}
