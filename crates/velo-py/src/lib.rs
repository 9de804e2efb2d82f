//! `velo._native`: the private half of the Python package, whose public names are in `python/velo`.

mod command;
mod curves;
mod errors;
mod files;
mod keys;
mod point;
mod pool;
mod rare;
mod run;
mod vet;
mod watch;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        command::command,
        curves::{Curve, Fit, read_curves, save_plot},
        errors::printable,
        files::{Output, join_records, merge_files},
        keys::{PublicKey, SecretKey, backend, scheme, schemes},
        point::{Point, is_admissible, points, read_schedule},
        pool::work,
        rare::{RareRecord, estimate},
        run::{Record, simulate},
        vet::vet,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
