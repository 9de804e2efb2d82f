//! A threshold rule with its constants worked out for one decoder and one code.

use std::collections::BTreeMap;
use std::fmt;

use velo_model::lab as model;
use velo_ring::published;

use super::binomial::{self, CounterModel};
use super::{Line, MAX_TTL, Threshold};
use crate::code::Code;
use crate::decoder::Decoder;
use crate::engine::first_message_threshold;
use crate::error::{Error, Result, require};

/// What a rule may look at.
pub(crate) struct Situation {
    /// Counted from 1.
    pub iteration: u32,
    pub syndrome_weight: u32,
    pub estimate_weight: u32,
    /// The true weight of the remaining error. Only the oracle uses it.
    pub error_weight: u32,
}

#[derive(Clone, Copy)]
enum Rounding {
    Floor,
    Ceiling,
    FloorPlusTwo,
}

enum Kind {
    Affine { line: Line, minimum: u32, round: Rounding },
    Model,
    Model2019,
    ModelA22 { excess: f64 },
    Oracle,
    Multi,
    Max(u32),
    Fixed(Vec<u32>),
}

/// Where a rule's constants come from.
#[derive(Clone, Copy)]
enum Origin {
    /// The user gave them, or it has none.
    Plain,
    Published(Code),
    Refit,
}

pub(crate) struct Rule {
    code: Code,
    kind: Kind,
    origin: Origin,
    /// ξ for each τ met so far. It costs more than the rest of the model.
    xi: BTreeMap<u32, f64>,
}

impl Rule {
    pub fn new(threshold: &Threshold, decoder: Decoder, code: Code, noise: u32) -> Result<Self> {
        let Code { r, d, t } = code;
        require!(
            decoder.has_threshold() || *threshold == Threshold::Standard,
            "the decoder {decoder} has no threshold, so it cannot take {threshold}"
        );
        let mut is_refit = false;
        let mut or_refit = |published: Option<Line>| {
            is_refit = published.is_none();
            published.or_else(|| super::line::refit(code, noise)).ok_or_else(|| {
                Error::Parameter(format!(
                    "the binomial model gives no threshold line for r = {r}, d = {d} and t = {t}; \
                     choose a threshold such as affine:A,B, fixed:T or max"
                ))
            })
        };
        let round = match decoder {
            Decoder::OneRound | Decoder::BikeFlip => Rounding::Ceiling,
            _ => Rounding::Floor,
        };
        let affine = |line, minimum| Kind::Affine { line, minimum, round };
        let majority = code.majority();
        let kind = match threshold {
            Threshold::Standard => match decoder {
                // These two never ask for T. The rare-event estimator does, to steer its moves.
                Decoder::BfMax => Kind::Max(0),
                Decoder::MinSum => Kind::Fixed(vec![first_message_threshold(code)]),
                Decoder::Backflip => Kind::Model,
                Decoder::BackflipPlus => Kind::Model2019,
                Decoder::QcBits if d == 45 => Kind::Fixed(published::QCBITS_THRESHOLDS.into()),
                Decoder::QcBits => {
                    let line = or_refit(Line::round_2(d))?;
                    Kind::Affine { line, minimum: 0, round: Rounding::FloorPlusTwo }
                }
                Decoder::OneRound => affine(or_refit(Line::round_2(d))?, 0),
                Decoder::BikeFlip => affine(or_refit(Line::bike_flip(d))?, majority),
                _ => affine(or_refit(Line::round_4(d))?, majority),
            },
            Threshold::NoMinimum => affine(or_refit(Line::round_2(d))?, 0),
            Threshold::Refit => affine(or_refit(None)?, majority),
            &Threshold::Affine { slope, intercept, minimum } => {
                require!(
                    slope.abs() < 1.0 && intercept.is_finite(),
                    "{threshold} needs a slope between -1 and 1 and a finite intercept"
                );
                affine(Line { slope, intercept }, minimum.unwrap_or(majority))
            }
            Threshold::Model => Kind::Model,
            Threshold::Model2019 => Kind::Model2019,
            Threshold::ModelA22 => Kind::ModelA22 { excess: binomial::total_excess(code) },
            Threshold::Oracle => Kind::Oracle,
            Threshold::Multi => Kind::Multi,
            &Threshold::Max(margin) => Kind::Max(margin),
            Threshold::Fixed(list) => {
                require!(
                    !list.is_empty() && list.iter().all(|value| (1..=d).contains(value)),
                    "{threshold} needs thresholds from 1 to d = {d}"
                );
                Kind::Fixed(list.clone())
            }
        };
        let origin = match (threshold, &kind) {
            _ if is_refit => Origin::Refit,
            _ if !decoder.has_threshold() => Origin::Plain,
            (Threshold::Standard | Threshold::NoMinimum, Kind::Affine { .. } | Kind::Fixed(_)) => {
                Code::published(d).map_or(Origin::Plain, Origin::Published)
            }
            _ => Origin::Plain,
        };
        let rule = Self { code, kind, origin, xi: BTreeMap::new() };
        require!(
            decoder != Decoder::BikeFlip || rule.line().is_some(),
            "bike-flip needs a threshold line (standard, refit or affine:A,B), not {threshold}"
        );
        Ok(rule)
    }

    pub fn line(&self) -> Option<Line> {
        match self.kind {
            Kind::Affine { line, .. } => Some(line),
            _ => None,
        }
    }

    /// The code that its constants were published for, if they were.
    pub fn published_for(&self) -> Option<Code> {
        match self.origin {
            Origin::Published(code) => Some(code),
            _ => None,
        }
    }

    /// The same rule in the slow model.
    pub fn twin(&self) -> model::Threshold {
        use model::Threshold as Twin;
        match self.kind {
            Kind::Affine { line: Line { slope, intercept }, minimum, round } => match round {
                Rounding::Floor => Twin::Floor(slope, intercept, minimum as usize),
                Rounding::Ceiling => Twin::Ceiling(slope, intercept, minimum as usize),
                Rounding::FloorPlusTwo => Twin::FloorPlusTwo(slope, intercept),
            },
            Kind::Model => Twin::Model2021,
            Kind::Model2019 => Twin::Model2019,
            Kind::ModelA22 { .. } => Twin::Arpin,
            Kind::Oracle => Twin::Oracle,
            Kind::Multi => Twin::Multiple,
            Kind::Max(margin) => Twin::Max(margin as usize),
            Kind::Fixed(ref list) => {
                Twin::Fixed(list.iter().map(|&value| value as usize).collect())
            }
        }
    }

    /// T, which is at least 1 so that a zero syndrome stays zero.
    pub fn threshold(&mut self, now: &Situation, largest_counter: impl FnOnce() -> u32) -> u32 {
        let code = self.code;
        let threshold = match self.kind {
            Kind::Affine { line, minimum, round } => {
                let value = line.at(now.syndrome_weight);
                minimum.max(match round {
                    Rounding::Floor => value.floor(),
                    Rounding::Ceiling => value.ceil(),
                    Rounding::FloorPlusTwo => value.floor() + f64::from(published::QCBITS_OFFSET),
                } as u32)
            }
            Kind::Model => self.assumed_counters(now).ceiling_rule(code.majority()),
            Kind::Model2019 => self.assumed_counters(now).rule_2019(),
            Kind::ModelA22 { excess } => {
                CounterModel::a22(code, now.syndrome_weight.into(), excess).ceiling_rule(1)
            }
            Kind::Oracle => self.counters(now, now.error_weight).ceiling_rule(code.majority()),
            Kind::Multi => self.assumed_counters(now).ladder()[0],
            Kind::Max(margin) => largest_counter().saturating_sub(margin),
            Kind::Fixed(ref list) => list[list.len().min(now.iteration as usize) - 1],
        };
        threshold.max(1)
    }

    /// All the thresholds of multiple-threshold Backflip, if that is the rule.
    pub fn ladder(&mut self, now: &Situation) -> Option<[u32; MAX_TTL as usize]> {
        matches!(self.kind, Kind::Multi).then(|| self.assumed_counters(now).ladder())
    }

    fn assumed_counters(&mut self, now: &Situation) -> CounterModel {
        self.counters(now, self.code.t.saturating_sub(now.estimate_weight))
    }

    fn counters(&mut self, now: &Situation, tau: u32) -> CounterModel {
        let (code, tau, weight) = (self.code, tau.max(1), f64::from(now.syndrome_weight));
        // The sums stop where Vasseur's do, because the published rates depend on it.
        let xi = *self.xi.entry(tau).or_insert_with(|| binomial::xi(code, tau, tau.min(10)));
        CounterModel::new(code, weight, tau, xi * weight).with_exact_ties()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::Affine { line: Line { slope, intercept }, minimum, round } => {
                let line = format!("{slope} |s| + {intercept}");
                let rounded = match round {
                    Rounding::Floor => format!("floor({line})"),
                    Rounding::Ceiling => format!("ceil({line})"),
                    Rounding::FloorPlusTwo => format!("floor({line}) + 2"),
                };
                if minimum > 0 { format!("max({minimum}, {rounded})") } else { rounded }
            }
            Kind::Model => Threshold::Model.to_string(),
            Kind::Model2019 => Threshold::Model2019.to_string(),
            Kind::ModelA22 { .. } => Threshold::ModelA22.to_string(),
            Kind::Oracle => Threshold::Oracle.to_string(),
            Kind::Multi => Threshold::Multi.to_string(),
            Kind::Max(margin) => Threshold::Max(margin).to_string(),
            Kind::Fixed(ref list) => Threshold::Fixed(list.clone()).to_string(),
        };
        match self.origin {
            Origin::Plain => f.write_str(&name),
            Origin::Published(Code { d, t, .. }) => {
                write!(f, "{name}, published for d = {d}, t = {t}")
            }
            Origin::Refit => write!(f, "{name}, refitted to this point"),
        }
    }
}
