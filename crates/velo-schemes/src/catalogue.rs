//! Every scheme, one to a row.

use std::ffi::CStr;

use velo_kem::{BikeL1, BikeL3, BikeL5, BikeV52L1, BikeV52L3, BikeV52L5};

use crate::engine::{Engine, Hybrid, Typed};

/// What a scheme's authors say of it.
#[derive(Clone, Copy)]
pub struct Claims {
    pub specification: &'static str,
    pub security: &'static str,
    pub constant_time: bool,
}

pub struct Row {
    pub name: &'static CStr,
    /// Other names, which differ by more than letter case and punctuation.
    pub aliases: &'static [&'static str],
    /// Its `VELO_*` constant in C, which has only the schemes [`FOR_USE`].
    pub number: Option<i32>,
    /// NIST's category, or 0 for less than any.
    pub level: u8,
    pub claims: Claims,
    pub engine: &'static dyn Engine,
}

const V5_1: Claims =
    Claims { specification: "BIKE v5.1", security: "IND-CPA", constant_time: true };
const V5_2: Claims = Claims { specification: "BIKE v5.2", ..V5_1 };
/// It is IND-CCA while ML-KEM is, but the hedge claims no more than BIKE does.
const HYBRID: Claims = Claims { specification: "Velo hybrid", ..V5_1 };

/// The schemes to protect data with. The first is the default, and bare bytes are taken for the
/// first that they fit. This needs no setting up, and so no lock that `fork` could leave held.
#[rustfmt::skip]
pub static FOR_USE: &[Row] = &[
    Row { name: c"bike-l1", aliases: &["bike-l1-sha3-fy"], number: Some(1), level: 1, claims: V5_1, engine: &Typed::<BikeL1>::NEW },
    Row { name: c"bike-l3", aliases: &["bike-l3-sha3-fy"], number: Some(3), level: 3, claims: V5_1, engine: &Typed::<BikeL3>::NEW },
    Row { name: c"bike-l5", aliases: &["bike-l5-sha3-fy"], number: Some(5), level: 5, claims: V5_1, engine: &Typed::<BikeL5>::NEW },
    Row { name: c"bike-v52-l1", aliases: &["bike-v5.2-l1"], number: Some(521), level: 1, claims: V5_2, engine: &Typed::<BikeV52L1>::NEW },
    Row { name: c"bike-v52-l3", aliases: &["bike-v5.2-l3"], number: Some(523), level: 3, claims: V5_2, engine: &Typed::<BikeV52L3>::NEW },
    Row { name: c"bike-v52-l5", aliases: &["bike-v5.2-l5"], number: Some(525), level: 5, claims: V5_2, engine: &Typed::<BikeV52L5>::NEW },
    Row { name: c"mlkem768-x25519-bike-l1", aliases: &[], number: Some(7681), level: 1, claims: HYBRID, engine: &Hybrid::<BikeL1>::NEW },
    Row { name: c"mlkem768-x25519-bike-l3", aliases: &[], number: Some(7683), level: 3, claims: HYBRID, engine: &Hybrid::<BikeL3>::NEW },
];

/// The schemes for study and compatibility. They are set up when one is first needed.
pub fn for_study() -> &'static [Row] {
    #[cfg(feature = "full")]
    return &study::ROWS;
    #[cfg(not(feature = "full"))]
    &[]
}

#[cfg(feature = "full")]
mod study {
    use std::ffi::CString;
    use std::sync::LazyLock;

    use velo_kem::ParameterSet;
    use velo_kem::options::{AesSha2, Bound, FisherYates, Level, Sha3, Unbound, Uniform, Variant};
    use velo_variants::{Family, QcBits, Round2, Round4, Security, Submission};

    use super::{BikeL1, BikeL3, BikeL5, Claims, Row};
    use crate::engine::Untyped;

    pub static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
        let options = [options::<BikeL1>(1), options::<BikeL3>(3), options::<BikeL5>(5)];
        options.into_iter().flatten().chain(round_2()).chain(submission()).chain(qcbits()).collect()
    });

    const SECURITY: [(Security, &str, &str); 2] =
        [(Security::Cpa, "cpa", "IND-CPA"), (Security::Cca, "cca", "IND-CCA")];

    fn row(name: &str, level: u8, claims: Claims, engine: Untyped) -> Row {
        let name = Box::leak(CString::new(name).expect("a name is ASCII").into_boxed_c_str());
        Row { name, aliases: &[], number: None, level, claims, engine: Box::leak(Box::new(engine)) }
    }

    fn options<L: Level>(level: u8) -> [Row; 7] {
        fn option<P: ParameterSet>(level: u8, specification: &'static str) -> Row {
            let claims = Claims { specification, security: "IND-CPA", constant_time: true };
            row(P::NAME, level, claims, Untyped::Round4(Round4::of::<P>()))
        }
        let unpublished = "bike-kem option";
        [
            option::<Variant<L, Sha3, FisherYates, Bound>>(level, unpublished),
            option::<Variant<L, Sha3, Uniform, Unbound>>(level, "BIKE v4.2"),
            option::<Variant<L, Sha3, Uniform, Bound>>(level, unpublished),
            option::<Variant<L, AesSha2, FisherYates, Unbound>>(level, unpublished),
            option::<Variant<L, AesSha2, FisherYates, Bound>>(level, unpublished),
            option::<Variant<L, AesSha2, Uniform, Unbound>>(level, "BIKE v4.1"),
            option::<Variant<L, AesSha2, Uniform, Bound>>(level, unpublished),
        ]
    }

    fn round_2() -> impl Iterator<Item = Row> {
        SECURITY.into_iter().flat_map(|(kind, word, security)| {
            let claims = Claims { specification: "BIKE v3.2", security, constant_time: true };
            [1, 3].map(|level| {
                let kem = Round2::new(kind, level).expect("the level exists");
                row(&format!("r2-bike1-{word}-l{level}"), level, claims, Untyped::Round2(kem))
            })
        })
    }

    fn submission() -> impl Iterator<Item = Row> {
        let families = [Family::Bike1, Family::Bike2, Family::Bike3].into_iter().zip(1..);
        families.flat_map(|(family, number)| {
            SECURITY.into_iter().flat_map(move |(kind, word, security)| {
                let specification = "Round-2 submission";
                let claims = Claims { specification, security, constant_time: false };
                [1, 3, 5].map(|level| {
                    let kem = Submission::new(family, kind, level).expect("the level exists");
                    let name = format!("r2sub-bike{number}-{word}-l{level}");
                    let decoder = if kind == Security::Cpa { "bg" } else { "backflip" };
                    row(&name, level, claims, Untyped::fixed(kem, decoder))
                })
            })
        })
    }

    fn qcbits() -> [Row; 2] {
        [(QcBits::r4801(), 0, "IND-CPA, 80 bits"), (QcBits::r32749(), 5, "IND-CPA")].map(
            |(kem, level, security)| {
                let claims = Claims { specification: "QcBits", security, constant_time: true };
                row(kem.name(), level, claims, Untyped::fixed(kem, "qcbits"))
            },
        )
    }
}
