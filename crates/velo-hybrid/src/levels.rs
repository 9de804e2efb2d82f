//! The levels of BIKE that the hybrid is defined for.

use velo_kem::{BikeL1, BikeL3, ParameterSet};

/// [`BikeL1`] or [`BikeL3`]. This trait is sealed.
pub trait Level: ParameterSet + Sealed {}

pub trait Sealed {
    /// The scheme's name, which ends the input of each hash.
    const LABEL: &'static str;
}

impl Level for BikeL1 {}

impl Sealed for BikeL1 {
    const LABEL: &'static str = "mlkem768-x25519-bike-l1";
}

impl Level for BikeL3 {}

impl Sealed for BikeL3 {
    const LABEL: &'static str = "mlkem768-x25519-bike-l3";
}
