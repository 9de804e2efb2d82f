//! `velo._native`: the private half of the Python package, whose public names are in `python/velo`.

mod arrays;
mod command;
mod curves;
mod decoding;
mod errors;
mod files;
mod keys;
mod point;
mod pool;
mod rare;
mod run;
mod simulator;
mod vet;
mod watch;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command::command,
        curves::{Curve, Fit, Plot, join_curves, read_curves},
        decoding::Decoding,
        errors::printable,
        files::{Output, join_records, merge_files},
        keys::{PublicKey, SecretKey, backend, scheme, schemes},
        point::{Point, is_admissible, key_positions, parse_key, points, read_schedule},
        pool::work,
        rare::{RareRecord, estimate},
        run::{Record, simulate},
        simulator::Simulator,
        vet::vet,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
