//! A point: everything that a failure rate depends on.

use std::fmt;

use serde::{Deserialize, Serialize};
use velo_ring::DecoderSchedule;
use velo_ring::schedule::{RECALL_LEVELS, recall};

use crate::classes::{ErrorClass, KeyClass};
use crate::code::{Code, MAX_D, MAX_R, is_admissible};
use crate::decoder::Decoder;
use crate::engine::MAX_EDGES;
use crate::error::{Error, Result, require};
use crate::instance::check_key;
use crate::key::FixedKey;
use crate::schedules::{fingerprint, first_threshold};
use crate::threshold::{Rule, Threshold};

/// The most iterations that a decoder may be given.
pub const MAX_ITERATIONS: u32 = 10_000;
const MAX_NAME_BYTES: usize = 256;

/// The choices that make a [`Point`]. A field left at `None` takes the decoder's published value.
///
/// ```
/// use velo_lab::{Decoder, Settings};
///
/// let mut settings = Settings::level(1, Decoder::Bg)?;
/// settings.r = 9803;
/// settings.keys = "run:30".parse()?;
/// assert_eq!(settings.point()?.d(), 71);
/// # Ok::<(), velo_lab::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The block size.
    pub r: u32,
    /// The weight of each half of the key.
    pub d: u32,
    /// The weight of the error.
    pub t: u32,
    /// The decoder.
    pub decoder: Decoder,
    /// The most iterations.
    pub iterations: Option<u32>,
    /// The threshold rule.
    pub threshold: Threshold,
    /// The gray margin δ. It is also the δ of BIKE-flip and the bucket count D of One-Round.
    pub gray_margin: Option<u32>,
    /// The threshold of the black and gray steps, of One-Round's tests, and of PickyFix's undoing.
    pub masked_threshold: Option<u32>,
    /// Backflip's (α, β): a flip lives floor(α·(σ - T) + β) iterations, from 1 to 5.
    pub ttl: Option<(f64, f64)>,
    /// The weight of the noise that BIKE-3 adds to the syndrome, and so the weight to stop at.
    pub noise: u32,
    /// The class of the keys.
    pub keys: KeyClass,
    /// The class of the errors.
    pub errors: ErrorClass,
    /// How many consecutive trials share a key.
    pub errors_per_key: u64,
    /// The passes of [`Decoder::Schedule`] or [`Decoder::Recall`]. If there are more iterations, the last pass repeats.
    #[serde(default, with = "crate::schedules", skip_serializing_if = "Option::is_none")]
    pub schedule: Option<DecoderSchedule>,
    /// Whether each iteration ends with the near-codeword look-up: if the syndrome is that of
    /// (x^i·h0, 0) or (0, x^i·h1), those d positions are flipped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lookup: bool,
    /// The name and version of the function that is [`Decoder::Python`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The key of every trial, in place of drawn ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<FixedKey>,
}

impl Settings {
    /// Any code, with uniform keys and errors and a fresh key for each trial.
    pub fn new(r: u32, d: u32, t: u32, decoder: Decoder) -> Self {
        Self {
            r,
            d,
            t,
            decoder,
            iterations: None,
            threshold: Threshold::Standard,
            gray_margin: None,
            masked_threshold: None,
            ttl: None,
            noise: 0,
            keys: KeyClass::Uniform,
            errors: ErrorClass::Uniform,
            errors_per_key: 1,
            schedule: None,
            lookup: false,
            function: None,
            key: None,
        }
    }

    /// The Round-4 code of Level 1, 3 or 5.
    pub fn level(level: u8, decoder: Decoder) -> Result<Self> {
        let Code { r, d, t } = by_level(level, Code::BIKE)?;
        Ok(Self::new(r, d, t, decoder))
    }

    /// The BIKE-3 code of Level 1, 3 or 5, with noise of weight t/2.
    pub fn bike3(level: u8, decoder: Decoder) -> Result<Self> {
        let Code { r, d, t } = by_level(level, Code::BIKE_3)?;
        Ok(Self { noise: t / 2, ..Self::new(r, d, t, decoder) })
    }

    /// Fills in the defaults, and refuses what is impossible.
    pub fn point(&self) -> Result<Point> {
        let &Self { r, d, t, decoder, noise, .. } = self;
        require!((3..=MAX_R).contains(&r), "r = {r} is out of range: the lab takes 3 to {MAX_R}");
        require!(d % 2 == 1, "d = {d} is even: each half of a key must have odd weight");
        require!(d < r, "d = {d} must be less than r = {r}");
        require!(d <= MAX_D, "d = {d} is over the limit of {MAX_D}");
        require!((1..=2 * r).contains(&t), "t = {t} must be from 1 to 2r = {}", 2 * r);
        require!(noise < r, "the noise weight {noise} must be less than r = {r}");
        require!(self.errors_per_key > 0, "there must be at least one error for each key");

        let code = Code { r, d, t };
        let masked = decoder.default_masked_threshold(code.majority());
        let schedule = self.checked_schedule()?;
        let own_iterations = schedule.map_or(decoder.default_iterations(code), |it| it.passes());
        let point = Point(Self {
            iterations: Some(self.iterations.unwrap_or(own_iterations)),
            schedule,
            gray_margin: chosen(
                self.gray_margin,
                decoder.default_margin(d),
                decoder,
                "gray margin",
            )?,
            masked_threshold: chosen(self.masked_threshold, masked, decoder, "masked threshold")?,
            ttl: chosen(self.ttl, decoder.default_ttl(d), decoder, "time to live")?,
            ..self.clone()
        });
        self.check_function_and_key(code)?;
        point.check_decoder()?;
        self.keys.check(code)?;
        self.errors.check(code)?;
        Ok(point)
    }

    fn check_function_and_key(&self, code: Code) -> Result<()> {
        require!(
            self.function.is_some() == (self.decoder == Decoder::Python),
            "the decoder python, and no other, is a function: in Python, pass it as the decoder"
        );
        require!(
            self.function.iter().all(|name| name.len() <= MAX_NAME_BYTES),
            "the name of a function may have at most {MAX_NAME_BYTES} bytes"
        );
        let Some(key) = &self.key else { return Ok(()) };
        require!(
            self.keys == KeyClass::Uniform && self.errors_per_key == 1,
            "one key serves every trial, so there is no class of keys or number of errors per key"
        );
        check_key(key.halves(), code)
    }

    fn checked_schedule(&self) -> Result<Option<DecoderSchedule>> {
        let &Self { d, decoder, ref threshold, .. } = self;
        // A result file keeps the schedule that it ran, whatever a later release calls Recall.
        let Some(schedule) = self.schedule.or(recall(d).filter(|_| decoder == Decoder::Recall))
        else {
            require!(
                decoder != Decoder::Recall,
                "recall exists only for {RECALL_LEVELS}; `velo dfr tune` makes a schedule for d = {d}"
            );
            require!(!decoder.has_schedule(), "the decoder {decoder} needs a schedule file");
            return Ok(None);
        };
        require!(
            decoder.has_schedule(),
            "the decoder {decoder} has no schedule; give one or the other"
        );
        require!(schedule.d() == d, "the schedule is for d = {}, not d = {d}", schedule.d());
        require!(
            *threshold == Threshold::Standard,
            "a schedule has its own thresholds, so it cannot take {threshold}"
        );
        Ok(Some(schedule))
    }
}

fn by_level<T>(level: u8, [first, third, fifth]: [T; 3]) -> Result<T> {
    match level {
        1 => Ok(first),
        3 => Ok(third),
        5 => Ok(fifth),
        _ => Err(Error::Parameter(format!("there is no level {level}; expected 1, 3 or 5"))),
    }
}

/// A decoder has a default for exactly the settings that it uses.
fn chosen<T>(
    given: Option<T>,
    default: Option<T>,
    decoder: Decoder,
    name: &str,
) -> Result<Option<T>> {
    require!(given.is_none() || default.is_some(), "the decoder {decoder} has no {name}");
    Ok(given.or(default))
}

/// Checked [`Settings`], with every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Settings")]
pub struct Point(Settings);

impl Point {
    fn check_decoder(&self) -> Result<()> {
        let (iterations, (alpha, beta)) = (self.iterations(), self.ttl());
        require!(
            (1..=MAX_ITERATIONS).contains(&iterations),
            "{iterations} iterations is out of range: the lab takes 1 to {MAX_ITERATIONS}"
        );
        require!(
            self.margin() <= MAX_D,
            "the gray margin {} is over the limit of {MAX_D}",
            self.margin()
        );
        require!(
            self.decoder() != Decoder::OneRound || self.margin() > 0,
            "one-round needs a gray margin of at least 1"
        );
        require!(self.0.masked_threshold != Some(0), "the masked threshold must be at least 1");
        require!(
            alpha.is_finite() && beta.is_finite(),
            "the time to live needs two finite numbers"
        );
        require!(
            !self.0.lookup || self.0.noise == 0,
            "the look-up compares whole syndromes, so it cannot work with noise"
        );
        let edges = self.code().w() * self.r();
        require!(
            self.decoder() != Decoder::MinSum || edges <= MAX_EDGES,
            "min-sum keeps 2dr = {edges} messages, which is over the limit of {MAX_EDGES}"
        );
        self.rule().map(drop)
    }

    /// Refuses a decoder that is a function, which the lab does not have.
    pub(crate) fn check_built_in(&self) -> Result<()> {
        let Some(function) = &self.0.function else { return Ok(()) };
        Err(Error::Parameter(format!(
            "the decoder is the Python function {function}, which is not here; give another"
        )))
    }

    /// Refuses what the rare-event estimator cannot do.
    pub(crate) fn check_splittable(&self) -> Result<()> {
        require!(
            self.0.function.is_none() && self.0.key.is_none(),
            "a rare-event run takes neither a Python function nor one fixed key"
        );
        Ok(())
    }

    /// All the settings.
    pub fn settings(&self) -> &Settings {
        &self.0
    }

    /// The block size.
    pub fn r(&self) -> u32 {
        self.0.r
    }

    /// The weight of each half of the key.
    pub fn d(&self) -> u32 {
        self.0.d
    }

    /// The weight of the error.
    pub fn t(&self) -> u32 {
        self.0.t
    }

    /// The decoder.
    pub fn decoder(&self) -> Decoder {
        self.0.decoder
    }

    /// The most iterations.
    pub fn iterations(&self) -> u32 {
        self.0.iterations.unwrap_or_default()
    }

    /// The slope and intercept of the threshold, if the rule is a line.
    pub fn threshold_line(&self) -> Option<(f64, f64)> {
        self.rule()
            .ok()
            .filter(|_| self.schedule().is_none())?
            .line()
            .map(|line| (line.slope, line.intercept))
    }

    /// The rule that really sets the threshold, with its constants and where they come from.
    pub fn threshold_rule(&self) -> String {
        if let Some(schedule) = self.schedule() {
            return format!("those of schedule {}", fingerprint(schedule));
        }
        if !self.decoder().has_threshold() {
            return "none".into();
        }
        let rule = self.rule().map(|rule| rule.to_string()).unwrap_or_default();
        let ttl = self.0.ttl.map(|(alpha, beta)| format!("; time to live {alpha},{beta}"));
        rule + &ttl.unwrap_or_default()
    }

    /// log2 of the key class's share of all keys: a union bound, or for the filter an estimate.
    pub fn log2_key_density(&self) -> f64 {
        self.0.keys.log2_density(self.code())
    }

    /// log2 of a union bound on the error class's share of all errors.
    pub fn log2_error_density(&self) -> f64 {
        self.0.errors.log2_density(self.code())
    }

    /// What a user should know before trusting a rate measured here.
    pub fn warnings(&self) -> Vec<String> {
        let &Settings { r, t, decoder, errors_per_key, ref threshold, .. } = &self.0;
        let mut warnings = Vec::new();
        if !is_admissible(r) {
            warnings.push(format!(
                "r = {r} is not admissible: BIKE needs a prime with 2 as a primitive root"
            ));
        }
        if let Some(own) = self.rule().ok().and_then(|rule| rule.published_for()) {
            // BIKE itself measures its lines at block sizes down to three quarters of their own.
            let is_near = (0.95..=1.05).contains(&(f64::from(t) / f64::from(own.t)))
                && (0.7..=1.2).contains(&(f64::from(r) / f64::from(own.r)));
            if decoder == Decoder::BikeFlip && *threshold == Threshold::Standard && r != own.r {
                warnings.push(
                    "the standard thresholds of bike-flip suit only the standard r; try refit"
                        .into(),
                );
            }
            if !is_near {
                warnings.push(format!(
                    "the threshold was published for t = {} and r near {}, far from this point; \
                     the threshold rule refit makes one that suits it",
                    own.t, own.r
                ));
            }
        }
        if let Some(own) = self.schedule().map(DecoderSchedule::r).filter(|&own| own != r) {
            warnings.push(format!("the schedule was made for r = {own}, and may not suit another"));
        }
        if errors_per_key > 1 {
            warnings.push(
                "trials that share a key are not independent, so the interval may be too narrow"
                    .into(),
            );
        }
        warnings
    }

    /// The settings other than r that differ from the defaults, as a label for a curve.
    pub(crate) fn curve_label(&self, iterations: u32) -> String {
        let &Settings { d, t, decoder, noise, errors_per_key, keys, errors, ref threshold, .. } =
            &self.0;
        let (alpha, beta) = self.ttl();
        let masked = decoder.default_masked_threshold(self.code().majority());
        let name = match self.schedule() {
            Some(schedule) if decoder == Decoder::Schedule || Some(*schedule) != recall(d) => {
                format!("{decoder} {}", fingerprint(schedule))
            }
            _ => match &self.0.function {
                Some(function) => format!("{decoder} {function}"),
                None => decoder.to_string(),
            },
        };
        let key = self.0.key.as_ref().map(FixedKey::digest);
        let parts = [
            (
                true,
                format!("{name}, {iterations} iteration{}", if iterations == 1 { "" } else { "s" }),
            ),
            (self.0.lookup, "look-up".into()),
            (true, format!("d = {d}, t = {t}")),
            (*threshold != Threshold::Standard, format!("threshold {threshold}")),
            (self.0.gray_margin != decoder.default_margin(d), format!("margin {}", self.margin())),
            (self.0.masked_threshold != masked, format!("masked {}", self.masked_threshold())),
            (self.0.ttl != decoder.default_ttl(d), format!("ttl {alpha},{beta}")),
            (noise > 0, format!("noise {noise}")),
            (keys != KeyClass::Uniform, format!("keys {keys}")),
            (key.is_some(), format!("key {}", key.unwrap_or_default())),
            (errors != ErrorClass::Uniform, format!("errors {errors}")),
            (errors_per_key > 1, format!("{errors_per_key} errors a key")),
        ];
        parts
            .into_iter()
            .filter_map(|(shown, part)| shown.then_some(part))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The lowest version of result file that can hold it.
    pub(crate) fn version(&self) -> u32 {
        match self.decoder() {
            Decoder::BfMax | Decoder::PickyFix | Decoder::MinSum => 6,
            _ if self.0.lookup || self.0.function.is_some() || self.0.key.is_some() => 6,
            _ if self.schedule().is_some() => 4,
            _ => 1,
        }
    }

    /// Text that two points share only if they are equal, as the key of a map.
    pub(crate) fn identity(&self) -> String {
        serde_json::to_string(self).expect("a point is plain data")
    }

    pub(crate) fn code(&self) -> Code {
        Code { r: self.0.r, d: self.0.d, t: self.0.t }
    }

    pub(crate) fn schedule(&self) -> Option<&DecoderSchedule> {
        self.0.schedule.as_ref()
    }

    /// For a schedule, this is the rule of its first pass.
    pub(crate) fn rule(&self) -> Result<Rule> {
        let first = self.schedule().map(first_threshold);
        Rule::new(
            first.as_ref().unwrap_or(&self.0.threshold),
            self.0.decoder,
            self.code(),
            self.0.noise,
        )
    }

    pub(crate) fn margin(&self) -> u32 {
        self.0.gray_margin.unwrap_or_default()
    }

    pub(crate) fn masked_threshold(&self) -> u32 {
        self.0.masked_threshold.unwrap_or_default()
    }

    pub(crate) fn ttl(&self) -> (f64, f64) {
        self.0.ttl.unwrap_or_default()
    }
}

impl TryFrom<Settings> for Point {
    type Error = Error;

    fn try_from(settings: Settings) -> Result<Self> {
        settings.point()
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r = {}, {}", self.r(), self.curve_label(self.iterations()))
    }
}
