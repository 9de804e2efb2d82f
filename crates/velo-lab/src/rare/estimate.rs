//! The estimate that a record supports.

use std::ops::Range;

use super::bands::Band;
use super::diagnostics::{LEAST_REPLICAS, Sample, banded_margin, stalls};
use super::harvest::Measure;
use super::plan::{Ladder, TILT};
use super::record::{RareRecord, Replica, Round};
use super::report::{BandReport, Component, Estimate, RungReport, Stratum};
use super::walker::space;
use crate::classes::{ErrorClass, KeyClass};
use crate::stats::Rate;

/// The faults of a ladder are forgiven if it can hardly have this share of the whole rate.
pub(super) const MINOR: f64 = 1.0 / 8.0;

fn component(sample: &Sample, round: &Round, confidence: f64, is_sound: bool) -> Component {
    let interval = sample.interval(confidence).filter(|_| is_sound && sample.doubts().is_empty());
    // Replicas agree exactly when every try fails, but one more try might have succeeded.
    let tries = |rung| round.measures(rung).map(|one| one.tries).fold(0, u64::saturating_add);
    let tries = (0..round.plan.len()).map(tries).filter(|&tries| tries > 0).min().unwrap_or(1);
    let (all_but_one, _) = Rate::of(tries - 1, tries).interval(confidence);
    let ci = interval.unwrap_or_else(|| (sample.lower_limit(confidence), 1.0));
    Component { dfr: sample.mean().min(1.0), ci, converged: interval.is_some() }
        .widened(1.0 / all_but_one)
}

/// The replicas' estimates of a band's part of the rate.
fn own_sample(round: &Round, span: &Range<usize>) -> Sample {
    Sample(round.measures(span.end - 1).map(|measure| measure.own_rate).collect())
}

impl RareRecord {
    /// The estimate of the last round that has enough complete replicas, with intervals at a
    /// confidence such as 0.95. One that is not between 0 and 1 is moved to the nearer end.
    pub fn estimate(&self, confidence: f64) -> Estimate {
        let confidence = if confidence > 0.0 { confidence.min(1.0 - 1e-12) } else { 1e-12 };
        let is_enough = |round: &Round| round.complete().len() >= LEAST_REPLICAS;
        let chosen = self.rounds.iter().rposition(is_enough).unwrap_or(0);
        let nothing = Sample(Vec::new());
        let mut estimate = Estimate {
            dfr: 0.0,
            ci: (0.0, 1.0),
            confidence,
            converged: false,
            found_failure: false,
            reasons: nothing.doubts(),
            lower_limit: 0.0,
            decodes: self.decodes(),
            seconds: self.seconds,
            replicas: Vec::new(),
            spread: None,
            acceptance: None,
            ancestors: 0,
            main: Component { dfr: 0.0, ci: (0.0, 1.0), converged: false },
            floor: None,
            rival: None,
            bands: Vec::new(),
            strata: Vec::new(),
            rungs: Vec::new(),
        };
        if let Some(round) = self.rounds.get(chosen).filter(|round| !round.complete().is_empty()) {
            self.fill(&mut estimate, round, &self.rounds[..chosen]);
        }
        estimate
    }

    fn fill(&self, estimate: &mut Estimate, round: &Round, earlier: &[Round]) {
        let (confidence, plan) = (estimate.confidence, &round.plan);
        let rungs: Vec<_> = (0..plan.len()).map(|index| self.report(round, index)).collect();
        let whole = self.sample(round, &[Ladder::Main, Ladder::Floor]);
        let own = |ladder| {
            let span = plan.span(ladder);
            let is_sound = self.faults(round, &rungs, ladder).is_empty();
            (!span.is_empty())
                .then(|| component(&self.sample(round, &[ladder]), round, confidence, is_sound))
        };

        let mut reasons = whole.doubts();
        let (done, planned) = (round.complete().len(), round.replicas.len());
        if round.allowance.is_some() && (LEAST_REPLICAS..planned).contains(&done) {
            reasons.push(format!("only {done} of the {planned} planned replicas finished"));
        }
        // Many kinds of failure can hide in the main ladder, and only one in the floor.
        for (ladder, name, minor) in
            [(Ladder::Main, "main ladder", MINOR), (Ladder::Floor, "floor", 2.0 * MINOR)]
        {
            let sample = self.sample(round, &[ladder]);
            if sample.generous_mean() >= minor * whole.mean() {
                // The steadier part must not hide the scatter of the other.
                let doubts = sample
                    .doubts()
                    .into_iter()
                    .filter(|_| !plan.floor.is_empty() && whole.doubts().is_empty());
                reasons.extend(doubts.map(|doubt| format!("in the {name}, {doubt}")));
                reasons.extend(self.faults(round, &rungs, ladder));
            }
        }
        reasons.extend(self.lost_waterfall(round, &whole));
        reasons.extend(self.lost_bands(round, &whole));
        reasons.extend(self.rising_floor(round, &whole));
        reasons.extend(self.outdone(round, earlier, &whole));

        let has_hits = |&index: &usize| round.sample(index).mean() > 0.0;
        let mut reached = plan.span(Ladder::Main).filter(has_hits);
        estimate.found_failure = reached.clone().any(|index| plan.is_bottom(index));
        // The floor alone says nothing of the whole rate.
        let whole =
            if estimate.found_failure { whole } else { self.sample(round, &[Ladder::Main]) };
        if !estimate.found_failure {
            let deepest =
                reached.by_ref().map(|index| round.sample(index).mean()).fold(1.0, f64::min);
            reasons = vec![format!(
                "the main ladder found no failure: its rarest rung had a rate of 2^{:.1}",
                deepest.log2()
            )];
        }

        let margin = if plan.is_banded() { banded_margin(done, confidence) } else { 1.0 };
        let total = component(&whole, round, confidence, reasons.is_empty()).widened(margin);
        (estimate.dfr, estimate.ci, estimate.converged) = (total.dfr, total.ci, total.converged);
        estimate.reasons = reasons;
        estimate.lower_limit = whole.lower_limit(confidence);
        if round.allowance.is_some() && done < planned {
            // Which replicas finished in time depends on what they found, so the others count as zero.
            let all = whole.0.iter().copied().chain(std::iter::repeat_n(0.0, planned - done));
            estimate.lower_limit = Sample(all.collect()).lower_limit(confidence);
            estimate.ci.0 = estimate.ci.0.min(estimate.lower_limit);
        }
        estimate.spread = whole.spread();
        estimate.replicas = whole.0;
        let main = &rungs[plan.span(Ladder::Main)];
        estimate.acceptance = main.iter().filter_map(|rung| rung.acceptance).reduce(f64::min);
        let bottoms = plan.span(Ladder::Main).filter(|&index| plan.is_bottom(index));
        let ancestors = bottoms.flat_map(|index| round.measures(index)).map(|one| one.ancestors);
        estimate.ancestors = ancestors.fold(0, u32::saturating_add);
        (estimate.floor, estimate.rival) = (own(Ladder::Floor), own(Ladder::Rival));
        estimate.main =
            estimate.floor.and(own(Ladder::Main)).map_or(total, |main| main.widened(margin));
        let band = |(band, span): (Band, Range<usize>)| {
            let (sample, is_sound) = (own_sample(round, &span), stalls(&rungs[span]).is_empty());
            let rate = component(&sample, round, confidence, is_sound).widened(margin);
            BandReport { syndrome_weights: self.weights(band), rate }
        };
        estimate.bands = plan.bands().map(band).collect();
        estimate.strata = self.strata(round, &rungs, total, confidence);
        estimate.rungs = rungs;
    }

    fn weights(&self, Band(low, high): Band) -> (u32, u32) {
        (low, high.min(self.point().r()))
    }

    fn name(&self, band: Band) -> String {
        let (low, high) = self.weights(band);
        format!("with syndrome weights from {low} to {high}")
    }

    /// What is wrong with a ladder, besides the scatter of its sum. Each band that may matter is
    /// judged on its own, so that a steady one cannot vouch for another.
    fn faults(&self, round: &Round, rungs: &[RungReport], ladder: Ladder) -> Vec<String> {
        if ladder != Ladder::Main || !round.plan.is_banded() {
            return stalls(&rungs[round.plan.span(ladder)]);
        }
        let whole = self.sample(round, &[ladder]);
        let faults = |(band, span): (Band, Range<usize>)| {
            let sample = own_sample(round, &span);
            let (share, mut faults) = (sample.generous_mean() / whole.mean(), Vec::new());
            if share >= 4.0 * MINOR && whole.doubts().is_empty() {
                faults.extend(sample.doubts());
            }
            // A stall lowers the band's own estimate, so the rung above it must be minor too.
            let stalled = span.clone().find(|&last| !stalls(&rungs[span.start..=last]).is_empty());
            let above = stalled.map_or(0.0, |index| rungs[index.saturating_sub(1)].dfr);
            if share >= MINOR || above >= MINOR * whole.mean() {
                faults.extend(stalls(&rungs[span]));
            }
            faults.into_iter().map(move |fault| format!("{}, {fault}", self.name(band)))
        };
        round.plan.bands().flat_map(faults).collect()
    }

    /// A band in which most replicas found no failure is forgiven only if they got far enough down.
    fn lost_bands(&self, round: &Round, whole: &Sample) -> Vec<String> {
        let lost = |(band, span): (Band, Range<usize>)| {
            let last = span.clone().rfind(|&index| round.sample(index).is_mostly_alive())?;
            let rate = round.sample(last).mean();
            (last + 1 < span.end && rate >= MINOR * whole.mean()).then(|| {
                format!(
                    "{}, most replicas got no further than a rate of 2^{:.1}, so failures may hide there",
                    self.name(band),
                    rate.log2()
                )
            })
        };
        round.plan.bands().filter_map(lost).collect()
    }

    /// What a rung adds to its ladder's part of the failure rate.
    fn term(&self, round: &Round, index: usize, replica: &Replica) -> f64 {
        let (level, rate) = (round.plan.rung(index).level, replica.measures[index].own_rate);
        match round.plan.ladder(index) {
            Ladder::Floor if level.is_stratum() => {
                libm::exp2(level.errors.log2_density(self.point().code())) * rate
            }
            Ladder::Main | Ladder::Rival if round.plan.is_bottom(index) => rate,
            _ => 0.0,
        }
    }

    /// Each replica's estimate of the sum of these ladders' parts.
    pub(super) fn sample(&self, round: &Round, ladders: &[Ladder]) -> Sample {
        let sum = |replica| {
            let indices = ladders.iter().flat_map(|&ladder| round.plan.span(ladder));
            indices.fold(0.0, |sum, index| sum + self.term(round, index, replica))
        };
        Sample(round.complete().iter().map(sum).collect())
    }

    /// The floor's terms, and a guess at what lies below the rung where most replicas died out.
    pub(super) fn floor_found_and_unseen(&self, round: &Round) -> (f64, f64) {
        let (span, replicas) = (round.plan.span(Ladder::Floor), round.complete());
        let is_reached = |&index: &usize| round.sample(index).is_mostly_alive();
        let mean = |index| {
            Sample(replicas.iter().map(|replica| self.term(round, index, replica)).collect()).mean()
        };
        let terms: Vec<f64> = span.clone().take_while(is_reached).map(mean).collect();
        let left = (span.len() - terms.len()) as f64;
        // The terms are taken to go on rising, by ever less, until the last rung.
        let unseen = match terms[..] {
            [.., earlier, _, _, last] if earlier > 0.0 && left > 0.0 => {
                last * libm::pow(last / earlier, left / 6.0)
            }
            _ => 0.0,
        };
        (self.sample(round, &[Ladder::Floor]).mean(), unseen)
    }

    /// A floor that has converged must not vouch for ladders that never got down to it.
    fn lost_waterfall(&self, round: &Round, whole: &Sample) -> Option<String> {
        let gets_down = |ladder| {
            round.plan.span(ladder).any(|index| {
                let sample = round.sample(index);
                sample.is_rough_guide()
                    && (round.plan.is_bottom(index) || sample.mean() < whole.mean())
            })
        };
        let is_lost =
            !round.plan.floor.is_empty() && !gets_down(Ladder::Main) && !gets_down(Ladder::Rival);
        is_lost.then(|| {
            "the main ladder did not get down to the rate of the near-codewords, so commoner failures may be missed".into()
        })
    }

    fn rising_floor(&self, round: &Round, whole: &Sample) -> Option<String> {
        let (_, unseen) = self.floor_found_and_unseen(round);
        (unseen > whole.mean()).then(|| {
            "the near-codewords' part was still growing at the smallest overlap that was reached".into()
        })
    }

    /// The rival and the smaller rounds cannot be too high but by chance, so they can expose a main
    /// ladder that misses some kind of failure.
    fn outdone(&self, round: &Round, earlier: &[Round], whole: &Sample) -> Option<String> {
        let (_, high) = whole.interval(0.95)?;
        let rounds = std::iter::once(round).chain(earlier);
        let mut others =
            rounds.flat_map(|other| [Ladder::Rival, Ladder::Main].map(|ladder| (other, ladder)));
        others.find_map(|(other, ladder)| {
            let sample = self.sample(other, &[ladder, Ladder::Floor]);
            // Markov's inequality, for the median and for the mean. A far larger round outweighs one
            // lucky replica, or no budget could ever clear the doubt.
            let outweighed = round.decodes() as f64 / (other.decodes() as f64 + 1.0);
            let too_high = high * f64::max(8.0, 2.0 * outweighed);
            (sample.lower_limit(0.9) > high || sample.mean() > too_high).then(|| {
                format!(
                    "another ladder or an earlier round found a far higher rate, 2^{:.1}",
                    sample.mean().log2()
                )
            })
        })
    }

    fn report(&self, round: &Round, index: usize) -> RungReport {
        let rung = round.plan.rung(index);
        let reached = round.measures(index).filter(|measure| measure.tries > 0);
        let count = reached.clone().count().max(1) as f64;
        let mean = |value: fn(&Measure) -> f64| {
            reached.clone().fold(0.0, |sum, measure| sum + value(measure)) / count
        };
        let accepted = mean(|measure| measure.accepted as f64);
        let sample = round.sample(index);
        RungReport {
            ladder: round.plan.ladder(index),
            errors: rung.level.errors,
            score: rung.level.score,
            t: self.point().t() + rung.level.extra,
            syndrome_weights: rung.level.focus.map(|focus| self.weights(focus.band)),
            tilt: rung.level.focus.map(|focus| f64::from(focus.tilt) / TILT as f64),
            dfr: sample.mean().min(1.0),
            spread: sample.spread(),
            acceptance: (!rung.is_direct())
                .then(|| accepted / mean(|measure| measure.moves as f64).max(1.0)),
            renewal: accepted / f64::from(space(self.point(), rung.level).slots()),
            survival: mean(|measure| measure.hits as f64)
                / mean(|measure| measure.tries as f64).max(1.0),
            parents: mean(|measure| measure.parents),
            ancestors: mean(|measure| measure.ancestors.into()),
            truncated: mean(|measure| measure.truncated),
        }
    }

    fn strata(
        &self,
        round: &Round,
        rungs: &[RungReport],
        total: Component,
        confidence: f64,
    ) -> Vec<Stratum> {
        let (point, bottom) = (self.point(), round.plan.main.len() - 1);
        let keys = point.settings().keys;
        let stratum = |index: usize| {
            let errors = rungs[index].errors;
            let rate = if index == bottom {
                (keys != KeyClass::Uniform || errors != ErrorClass::Uniform).then_some(total)?
            } else {
                (round.plan.rung(index).level.is_stratum() && errors != point.settings().errors)
                    .then_some(())?;
                let top = round.plan.span(rungs[index].ladder).start;
                let sample = round.sample(index);
                component(&sample, round, confidence, stalls(&rungs[top..=index]).is_empty())
            };
            let log2_density = point.log2_key_density() + errors.log2_density(point.code());
            let log2_contribution = (rate.dfr > 0.0).then(|| log2_density + rate.dfr.log2());
            Some(Stratum { keys, errors, log2_density, rate, log2_contribution })
        };
        // Below the rung where every replica died out, nothing was tried.
        let was_tried = |&index: &usize| {
            index == bottom || round.measures(index).any(|measure| measure.tries > 0)
        };
        let mut strata: Vec<_> = (0..rungs.len()).filter(was_tried).filter_map(stratum).collect();
        strata.sort_by_key(|stratum| std::cmp::Reverse(stratum.errors.overlap()));
        strata
    }
}
