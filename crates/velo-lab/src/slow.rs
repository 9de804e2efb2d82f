//! Checking a decoding against the slow model.

use velo_model::lab as model;

use crate::algorithms::{fixed_flips, handover_weight};
use crate::decoder::{Decoder, Pick};
use crate::error::{Result, bad_data, require};
use crate::instance::{Instance, Step, Trace};
use crate::point::Point;

pub(crate) fn confirm(point: &Point, instance: &Instance, trace: &Trace) -> Result<()> {
    let (t, noise) = (point.t() as usize, point.settings().noise as usize);
    require!(
        instance.error.len() == t && instance.noise.len() == noise,
        "the slow model needs an error of weight {t} and noise of weight {noise}"
    );
    let problem = model::Problem {
        r: point.r() as usize,
        key: instance.key.each_ref().map(|half| widen(half)),
        error: widen(&instance.error),
        noise: widen(&instance.noise),
        coins: instance.coins,
    };
    let (expected, _) =
        model::decode(&problem, &twin(point), &point.rule()?.twin(), point.iterations() as usize);
    let steps: Vec<model::Step> = trace.steps.iter().map(step).collect();
    if steps != expected {
        let agreed =
            steps.iter().zip(&expected).take_while(|(ours, theirs)| ours == theirs).count();
        bad_data!(
            "the lab and its slow model differ after {agreed} steps of {point}; please report it"
        );
    }
    Ok(())
}

fn widen(list: &[u32]) -> Vec<usize> {
    list.iter().map(|&value| value as usize).collect()
}

fn step(step: &Step) -> model::Step {
    model::Step {
        iteration: step.iteration as usize,
        name: step.name,
        threshold: step.threshold.map(|threshold| threshold as usize),
        flipped: widen(&step.flipped),
        syndrome_weight: step.syndrome_weight as usize,
        error_weight: step.error_weight as usize,
    }
}

fn twin(point: &Point) -> model::Decoder {
    use model::Decoder as Twin;
    let (delta, masked) = (point.margin() as usize, point.masked_threshold() as usize);
    let black_gray = |steps| Twin::BlackGray { steps, delta, masked };
    let decoder = match point.decoder() {
        Decoder::Simple | Decoder::QcBits => Twin::Simple,
        Decoder::StepByStep(pick) => Twin::StepByStep(match pick {
            Pick::Index => model::Pick::Index,
            Pick::Uniform => model::Pick::Uniform,
            Pick::Check => model::Pick::Check,
            Pick::TwoChecks => model::Pick::TwoChecks,
        }),
        Decoder::OneRound => {
            let handover = handover_weight(point.code()) as usize;
            Twin::OneRound { buckets: delta, handover, test: masked }
        }
        Decoder::B => black_gray((2, 2)),
        Decoder::Bg => black_gray((3, 3)),
        Decoder::Bgb => black_gray((3, 2)),
        Decoder::Bgf => black_gray((3, 1)),
        Decoder::Backflip | Decoder::BackflipPlus => Twin::Backflip(point.ttl().0, point.ttl().1),
        Decoder::BikeFlip => Twin::BikeFlip(delta),
        Decoder::BfMax => Twin::BfMax,
        Decoder::PickyFix => {
            Twin::PickyFix { fixed: fixed_flips(point.code()) as usize, undo: masked }
        }
        Decoder::MinSum => Twin::MinSum,
        Decoder::Python => unreachable!("a function gives no trace to confirm"),
        Decoder::Schedule | Decoder::Recall => {
            let passes = point.schedule().into_iter().flat_map(|schedule| schedule.listed());
            Twin::Schedule(passes.map(|pass| pass.values()).collect())
        }
    };
    if point.settings().lookup { Twin::WithLookup(Box::new(decoder)) } else { decoder }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Settings, Simulator};

    #[test]
    fn every_decoder_is_confirmed_and_a_wrong_trace_is_not() {
        for decoder in Decoder::all() {
            let point = Settings::new(523, 15, 22, decoder).point().unwrap();
            let mut simulator = Simulator::new(&point, Backend::selected());
            for trial in 0..4 {
                let instance = simulator.instance(1, trial);
                let mut trace = simulator.confirm(&instance).unwrap();
                trace.steps[0].flipped.push(0);
                assert!(confirm(&point, &instance, &trace).is_err(), "{decoder}");
            }
        }
    }
}
