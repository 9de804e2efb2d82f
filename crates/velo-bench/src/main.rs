//! Times Velo beside liboqs in one process, and prints Markdown tables. Run it on an idle machine.

mod kem;
mod kernels;
mod race;

use clap::{Parser, ValueEnum};
use oqs::kem::{Algorithm, Kem};
use velo_kem::{Backend, BikeL1, BikeL3, BikeL5, ParameterSet};

/// Times Velo beside liboqs, interleaved in one process.
#[derive(Parser)]
struct Arguments {
    /// The tables to print [default: all]
    tables: Vec<Table>,
    /// Velo's back end. liboqs always picks its own fastest [default: the fastest]
    #[arg(long, value_parser = Backend::from_name)]
    backend: Option<Backend>,
    /// The levels to time
    #[arg(long, value_delimiter = ',', default_value = "1,3,5", value_parser = ["1", "3", "5"])]
    levels: Vec<String>,
    /// The turns that each contestant gets
    #[arg(long, default_value_t = 101, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// The three operations beside liboqs, bytes in and bytes out
    Peer,
    /// Batches and parsed keys beside single calls
    Batch,
    /// The cost of each kernel
    Kernels,
}

fn main() {
    let arguments = Arguments::parse();
    let backend = arguments.backend.unwrap_or_else(Backend::selected);
    backend.select();
    oqs::init();
    println!("Back end {backend}. Medians of {} interleaved rounds.", arguments.rounds);

    let tables =
        if arguments.tables.is_empty() { Table::value_variants() } else { &arguments.tables };
    for &table in tables {
        race::print_header(match table {
            Table::Peer => &["Scheme", "Operation", "Velo (µs)", "liboqs (µs)", "Speed-up"],
            Table::Batch => {
                &["Scheme", "Each", "Time (µs)", "Single call (µs)", "Share", "Speed-up"]
            }
            Table::Kernels => &["Scheme", "Kernel", "Time (µs)"],
        });
        for level in &arguments.levels {
            let rounds = arguments.rounds.into();
            match level.as_str() {
                "1" => print_rows::<BikeL1>(table, Algorithm::BikeL1, rounds),
                "3" => print_rows::<BikeL3>(table, Algorithm::BikeL3, rounds),
                _ => print_rows::<BikeL5>(table, Algorithm::BikeL5, rounds),
            }
        }
    }
}

fn print_rows<P: ParameterSet>(table: Table, peer: Algorithm, rounds: usize) {
    match table {
        Table::Peer => {
            kem::beside_peer::<P>(&Kem::new(peer).expect("liboqs is built with BIKE"), rounds)
        }
        Table::Batch => kem::beside_single_calls::<P>(rounds),
        Table::Kernels => kernels::costs::<P>(rounds),
    }
}
