//! Every scheme and decoder of `velo-variants` that is called constant-time.

use alloc::{boxed::Box, vec::Vec};

use velo_kem::options::{
    AesSha2, Binding, Bound, FisherYates, Level, Sha3, Unbound, Uniform, Variant,
};
use velo_kem::{BikeL1, BikeL3, BikeL5, BikeV52L1};
use velo_variants::{Decoder, Kem, QcBits, Round2, Round4, Security, Tuning};

/// A scheme that can be named in a report.
pub trait NamedKem: Kem + core::fmt::Debug {}

impl<K: Kem + core::fmt::Debug> NamedKem for K {}

/// The schemes, always in the same order.
pub fn all() -> Vec<Box<dyn NamedKem>> {
    let mut all = Vec::new();
    // The very first of each level is BIKE v5.1, which the harnesses run with typed keys.
    for level in [options::<BikeL1>(), options::<BikeL3>(), options::<BikeL5>()] {
        all.extend(level.into_iter().flatten().skip(1).map(boxed));
    }
    for level in [1, 3] {
        all.extend([Security::Cpa, Security::Cca].map(|it| boxed(Round2::new(it, level).unwrap())));
    }
    for &decoder in Decoder::ALL.iter().chain(&[Decoder::Recall]) {
        all.push(boxed(Round4::of::<BikeL1>().with(Tuning::new().decoder(decoder)).unwrap()));
    }
    let tuning = Tuning::new().r(11261).decoder(Decoder::Bg).iterations(3);
    let schedule = include_str!("../../../crates/velo-ring/tests/data/v1.schedule").parse();
    let blinded = QcBits::r4801().with_blinding(true);
    all.extend([
        boxed(Round4::of::<BikeL1>().with(tuning).unwrap()),
        boxed(Round4::of::<BikeV52L1>().with(Tuning::new().r(11261)).unwrap()),
        boxed(Round2::new(Security::Cca, 1).unwrap().with(tuning).unwrap()),
        boxed(Round4::of::<BikeL1>().with(Tuning::new().schedule(schedule.unwrap())).unwrap()),
        boxed(QcBits::r4801()),
        boxed(QcBits::r32749()),
        boxed(blinded.with_sparse_product(64).unwrap().with_division_inversion(64).unwrap()),
    ]);
    all
}

fn boxed(scheme: impl NamedKem + 'static) -> Box<dyn NamedKem> {
    Box::new(scheme)
}

fn options<L: Level>() -> [[Round4; 4]; 2] {
    fn four<L: Level, B: Binding>() -> [Round4; 4] {
        [
            Round4::of::<Variant<L, Sha3, FisherYates, B>>(),
            Round4::of::<Variant<L, Sha3, Uniform, B>>(),
            Round4::of::<Variant<L, AesSha2, FisherYates, B>>(),
            Round4::of::<Variant<L, AesSha2, Uniform, B>>(),
        ]
    }
    [four::<L, Unbound>(), four::<L, Bound>()]
}
