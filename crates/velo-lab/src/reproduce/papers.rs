//! What the papers report.
//!
//! - Shades: Drucker, Gueron and Kostic, "QC-MDPC decoders with several shades of gray".
//! - CT: the same authors, "On constant-time QC-MDPC decoding with negligible failure rate".

use crate::decoders::Decoder::{self, B, BackflipPlus, Bg, Bgb, Bgf};

/// The block sizes that Shades simulated. It gave 3.84 million trials to each up to 9901, and 384
/// million to each of the rest.
pub(super) const SHADES_R: [u32; 19] = [
    9349, 9547, 9749, 9803, 9859, 9883, 9901, 9907, 9923, 9941, 9949, 10037, 10067, 10069, 10091,
    10093, 10099, 10133, 10139,
];

/// The targets of Shades' Table 2, as log2 DFR.
pub(super) const TARGETS: [f64; 3] = [-23.0, -64.0, -128.0];

/// Shades, Table 2: for each decoder and iteration count, the r that reaches each target.
pub(super) const SHADES_TABLE: [(Decoder, [(u32, [u32; 3]); 3]); 4] = [
    (Bg, [(3, [10253, 11213, 12739]), (4, [10163, 11003, 12347]), (5, [10133, 10909, 12107])]),
    (Bgb, [(4, [10253, 11093, 12491]), (5, [10163, 10973, 12227]), (6, [10133, 10973, 12269])]),
    (Bgf, [(5, [10301, 11171, 12539]), (6, [10253, 11027, 12277]), (7, [10181, 10949, 12149])]),
    (B, [(4, [10259, 11699, 13901]), (5, [10133, 11437, 13229]), (6, [10067, 11213, 13037])]),
];

/// CT, Table 4: the r at which so many iterations reach 2^-23, for Backflip+.
pub(super) const BACKFLIP_TABLE: (Decoder, [(u32, u32); 3]) =
    (BackflipPlus, [(7, 10973), (8, 10499), (9, 10253)]);
/// The same for BG on BIKE-3.
pub(super) const BIKE3_TABLE: (Decoder, [(u32, u32); 3]) =
    (Bg, [(3, 11437), (4, 11261), (5, 11261)]);

/// CT, Figure 6: the block sizes, and the lengths f of the run of ones in h0.
pub(super) const WEAK_KEY_R: [u32; 2] = [9803, 10163];
pub(super) const RUN_LENGTHS: [u32; 4] = [0, 20, 30, 40];

/// CT, Figure 7: for each f, the mean and deviation of the failures of a key, at r = 9803.
pub(super) const FAILURES_PER_KEY: [(u32, f64, f64); 2] =
    [(0, 119.06, 10.91), (30, 9900.14, 40.68)];
pub(super) const ERRORS_PER_KEY: u64 = 10_000;

/// CT: for each f, log2 of the density of the class at r = 9803.
pub(super) const DENSITIES: [(u32, i32); 4] = [(10, -72), (20, -146), (30, -223), (40, -304)];
