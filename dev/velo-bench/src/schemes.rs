//! Each scheme and each constant-time decoder beside `bike-l1`, from bytes to bytes.

use velo_kem::options::{
    AesSha2, Binding, Bound, FisherYates, Level, Sha3, Unbound, Uniform, Variant,
};
use velo_kem::{BikeL1, BikeL3, BikeL5, ParameterSet};
use velo_variants::{Decoder, Family, Kem, QcBits, Round2, Round4, Security, Submission, Tuning};

use crate::race::{contestant, print_header, race};

type Named = (String, Box<dyn Kem>);

/// The times of key generation, encapsulation and decapsulation, over those of `base`.
fn ratios(scheme: &dyn Kem, base: &dyn Kem, rounds: usize) -> [f64; 3] {
    let both = [scheme, base].map(|kem| (kem, kem.generate().unwrap()));
    let both =
        both.each_ref().map(|(kem, keys)| (*kem, keys, kem.encapsulate(&keys.public).unwrap().0));
    let both = both.each_ref();
    [
        both.map(|(kem, ..)| contestant(|| kem.generate().unwrap())),
        both.map(|(kem, keys, _)| contestant(|| kem.encapsulate(&keys.public).unwrap())),
        both.map(|(kem, keys, sent)| contestant(|| kem.decapsulate(&keys.secret, sent).unwrap())),
    ]
    .map(|contestants| race(rounds, contestants))
    .map(|[time, base]| time / base)
}

pub fn schemes(rounds: usize) {
    print_header(&["Scheme", "keygen", "encaps", "decaps"]);
    let options = [options::<BikeL1>(), options::<BikeL3>(), options::<BikeL5>()];
    let qcbits = [QcBits::r4801(), QcBits::r32749()].map(|kem| named(kem.name(), kem));
    for (name, scheme) in options.into_iter().flatten().chain(round_2()).chain(qcbits) {
        let [keygen, encaps, decaps] = ratios(&*scheme, &Round4::of::<BikeL1>(), rounds);
        println!("| {name} | {keygen:.2} | {encaps:.2} | {decaps:.2} |");
    }
}

/// Decapsulation with each decoder, over that with BGF at the same level.
pub fn decoders(rounds: usize) {
    print_header(&["Decoder", "Level 1", "Level 3", "Level 5"]);
    for &decoder in Decoder::ALL {
        let levels = [Round4::of::<BikeL1>(), Round4::of::<BikeL3>(), Round4::of::<BikeL5>()];
        let [first, third, fifth] = levels.map(|level| {
            let base = level.with(Tuning::new().decoder(Decoder::Bgf)).unwrap();
            ratios(&base.with(Tuning::new().decoder(decoder)).unwrap(), &base, rounds)[2]
        });
        println!("| {decoder} | {first:.2} | {third:.2} | {fifth:.2} |");
    }
}

fn named(name: impl Into<String>, kem: impl Kem + 'static) -> Named {
    (name.into(), Box::new(kem))
}

fn options<L: Level>() -> Vec<Named> {
    fn one<P: ParameterSet>() -> Named {
        named(P::NAME, Round4::of::<P>())
    }
    fn four<L: Level, B: Binding>() -> [Named; 4] {
        [
            one::<Variant<L, Sha3, FisherYates, B>>(),
            one::<Variant<L, Sha3, Uniform, B>>(),
            one::<Variant<L, AesSha2, FisherYates, B>>(),
            one::<Variant<L, AesSha2, Uniform, B>>(),
        ]
    }
    four::<L, Unbound>().into_iter().chain(four::<L, Bound>()).collect()
}

fn round_2() -> Vec<Named> {
    let mut schemes = Vec::new();
    for (security, word) in [(Security::Cpa, "cpa"), (Security::Cca, "cca")] {
        for level in [1, 3] {
            schemes.push(named(
                format!("r2-bike1-{word}-l{level}"),
                Round2::new(security, level).unwrap(),
            ));
        }
        for (family, number) in [Family::Bike1, Family::Bike2, Family::Bike3].into_iter().zip(1..) {
            for level in [1, 3, 5] {
                let kem = Submission::new(family, security, level).unwrap();
                schemes.push(named(format!("r2sub-bike{number}-{word}-l{level}"), kem));
            }
        }
    }
    schemes
}
