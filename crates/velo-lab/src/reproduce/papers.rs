//! What the papers report.
//!
//! - Shades: Drucker, Gueron and Kostic, "QC-MDPC decoders with several shades of gray".
//! - CT: the same authors, "On constant-time QC-MDPC decoding with negligible failure rate".

use super::PaperTable;
use super::families::{BIKE_1_L1, BIKE_1_L3, BIKE_3_L1, BIKE_3_L3, Scheme};
use crate::decoder::Decoder::{self, B, BackflipPlus, Bg, Bgb, Bgf};
use crate::stats::Method;

/// The targets of the tables of block sizes, as log2 DFR.
pub(super) const TARGETS: [f64; 3] = [-23.0, -64.0, -128.0];
/// In place of a block size: the paper found none.
pub(super) const NONE: u32 = 0;

/// A decoder, its iterations, and for each of two fits the r that reaches each target.
pub(super) type Row = (Decoder, u32, [&'static [u32]; 2]);

/// The block sizes that one paper gives for one scheme.
pub(super) struct SizeTable {
    pub table: PaperTable,
    pub paper: &'static str,
    pub title: &'static str,
    /// The stem of its plots' files.
    pub plot: &'static str,
    pub scheme: Scheme,
    /// The first is always the best linear fit.
    pub second_fit: Method,
    pub rows: &'static [Row],
}

impl SizeTable {
    pub fn fits(&self) -> [Method; 2] {
        [Method::BestLinear, self.second_fit]
    }
}

/// CT's quadratic fits lack the last target, which is not legible in our copy.
pub(super) const SIZE_TABLES: [SizeTable; 5] = [
    SizeTable {
        table: PaperTable::Shades,
        paper: "Shades",
        title: "B, BG, BGB and BGF",
        plot: "shades",
        scheme: BIKE_1_L1,
        second_fit: Method::TwoPoint,
        rows: &[
            (Bg, 3, [&[10253, 11213, 12739], &[10253, 11171, 12619]]),
            (Bg, 4, [&[10163, 11003, 12347], &[10163, 10909, 12107]]),
            (Bg, 5, [&[10133, 10909, 12107], &[10133, 10853, 11987]]),
            (Bgb, 4, [&[10253, 11093, 12491], &[10253, 11083, 12491]]),
            (Bgb, 5, [&[10163, 10973, 12227], &[10163, 11027, 12413]]),
            (Bgb, 6, [&[10133, 10973, 12269], &[10133, 10949, 12197]]),
            (Bgf, 5, [&[10301, 11171, 12539], &[10301, 11131, 12491]]),
            (Bgf, 6, [&[10253, 11027, 12277], &[10253, 10973, 12197]]),
            (Bgf, 7, [&[10181, 10949, 12149], &[10181, 10949, 12107]]),
            (B, 4, [&[10259, 11699, 13901], &[10301, 11813, 14221]]),
            (B, 5, [&[10133, 11437, 13229], &[10133, 11437, 13451]]),
            (B, 6, [&[10067, 11213, 13037], &[10067, 11437, 13397]]),
        ],
    },
    SizeTable {
        table: PaperTable::Bike1Level1,
        paper: "CT",
        title: "Backflip+ against BG",
        plot: "backflip-against-bg",
        scheme: BIKE_1_L1,
        second_fit: Method::Quadratic,
        rows: &[
            (Bg, 3, [&[10253, 11261, 12757], &[10253, 10837]]),
            (Bg, 4, [&[10163, 11069, 12437], &[10163, 10691]]),
            (Bg, 5, [&[10139, 11003, 12347], &[10133, 10667]]),
            (BackflipPlus, 7, [&[10973, 14107, NONE], &[10909, 13451]]),
            (BackflipPlus, 8, [&[10499, 12763, NONE], &[10477, 12301]]),
            (BackflipPlus, 9, [&[10253, 11987, 14771], &[10253, 11621]]),
            (BackflipPlus, 10, [&[10069, 11779, 14387], &[10069, 11437]]),
            (BackflipPlus, 11, [&[9907, 12899, NONE], &[10037, 11779]]),
        ],
    },
    SizeTable {
        table: PaperTable::Bike3Level1,
        paper: "CT",
        title: "BIKE-3",
        plot: "bike3",
        scheme: BIKE_3_L1,
        second_fit: Method::Quadratic,
        rows: &[
            (Bg, 3, [&[11437, 12821, 15053], &[11317, 12107]]),
            (Bg, 4, [&[11261, 12491, 14461], &[11213, 11933]]),
            (Bg, 5, [&[11261, 12437, 14341], &[11197, 11909]]),
            (Bg, 6, [&[11213, 12413, 14341], &[11197, 11909]]),
            (Bg, 7, [&[11213, 12413, 14243], &[11197, 11909]]),
            (BackflipPlus, 7, [&[12251, 15859, NONE], &[12197, 15107]]),
            (BackflipPlus, 8, [&[11699, 14387, NONE], &[11677, 13691]]),
            (BackflipPlus, 9, [&[11437, 13691, NONE], &[11437, 13331]]),
            (BackflipPlus, 10, [&[11171, 12979, 15739], &[11171, 12739]]),
            (BackflipPlus, 11, [&[11027, 12637, 15139], &[11027, 12347]]),
        ],
    },
    SizeTable {
        table: PaperTable::Bike1Level3,
        paper: "CT",
        title: "Level 3",
        plot: "level3",
        scheme: BIKE_1_L3,
        second_fit: Method::Quadratic,
        rows: &[
            (Bg, 3, [&[20107, 21893, 24691], &[19949, 20899]]),
            (Bg, 4, [&[19853, 21317, 23627], &[19813, 20693]]),
            (Bg, 5, [&[19813, 21211, 23459], &[19763, 20611]]),
            (BackflipPlus, 7, [&[20323, 23459, 28181], &[20219, 22003]]),
            (BackflipPlus, 8, [&[19891, 22349, 26099], &[19867, 21661]]),
            (BackflipPlus, 9, [&[19661, 21661, 24851], &[19661, NONE]]),
            (BackflipPlus, 10, [&[19469, 20939, 23189], &[19469, 20323]]),
            (BackflipPlus, 11, [&[19219, 24029, 31547], &[19373, NONE]]),
        ],
    },
    SizeTable {
        table: PaperTable::Bike3Level3,
        paper: "CT",
        title: "BIKE-3 at Level 3",
        plot: "bike3-level3",
        scheme: BIKE_3_L3,
        second_fit: Method::Quadratic,
        rows: &[
            (Bg, 3, [&[25867, NONE, NONE], &[NONE, NONE]]),
            (Bg, 4, [&[22229, 25469, 30539], &[NONE, NONE]]),
            (Bg, 5, [&[21773, 24197, 28019], &[21803, NONE]]),
            (Bg, 6, [&[21661, 24733, 29587], &[21661, NONE]]),
            (Bg, 7, [&[21563, 23813, 27299], &[21563, NONE]]),
            (BackflipPlus, 7, [&[22739, 26947, 33547], &[23189, NONE]]),
            (BackflipPlus, 8, [&[22013, 24907, 29333], &[22003, 24229]]),
            (BackflipPlus, 9, [&[21701, 24371, 28493], &[21683, 23899]]),
            (BackflipPlus, 10, [&[21397, 25579, 32059], &[19013, 19013]]),
            (BackflipPlus, 11, [&[21467, 23021, 25523], &[19013, 19013]]),
        ],
    },
];

/// log10 DFR at r = 9901 on the lines of Shades, in the order of its table. The paper's coefficients
/// are too coarse to use alone, so each is the middle of the range, about ±0.15, of the lines that
/// round to them and give its table. For B with 4 iterations no line does, and this is as printed.
pub(super) const SHADES_LINES_AT_9901: [[f64; 3]; 4] =
    [[-2.64, -3.36, -3.28], [-2.87, -3.22, -3.63], [-1.66, -2.28, -2.56], [-3.64, -4.71, -5.24]];

/// CT, Table 2: log10 of the rate that it simulated at each r, for BG with 3 iterations.
pub(super) const CHECKS: [(u32, f64); 3] = [(10267, -7.26), (10301, -7.56), (10459, -9.20)];

/// The r that CT recommends for the same decoder, each with its target as log2 DFR.
pub(super) const RECOMMENDED: [(u32, f64); 2] = [(11261, -64.0), (12757, -128.0)];

/// CT, Figure 6: the block sizes, and the lengths f of the run of ones in h0.
pub(super) const WEAK_KEY_R: [u32; 2] = [9803, 10163];
pub(super) const RUN_LENGTHS: [u32; 4] = [0, 20, 30, 40];

/// CT, Figure 7: for each f, the mean and deviation of the failures of a key, at r = 9803.
pub(super) const FAILURES_PER_KEY: [(u32, f64, f64); 2] =
    [(0, 119.06, 10.91), (30, 9900.14, 40.68)];
pub(super) const ERRORS_PER_KEY: u64 = 10_000;

/// CT: for each f, log2 of the density of the class at r = 9803.
pub(super) const DENSITIES: [(u32, i32); 4] = [(10, -72), (20, -146), (30, -223), (40, -304)];
