//! Times Velo beside liboqs in one process, and prints Markdown tables. Run it on an idle machine.

mod cold;
mod fallible;
mod inversion;
mod kem;
mod kernels;
#[cfg(feature = "lab")]
mod lab;
#[cfg(target_os = "linux")]
mod peer_cpu;
mod qcbits;
mod race;
mod schemes;

use clap::{Parser, ValueEnum};
use oqs::kem::{Algorithm, Kem};
use velo_kem::{Backend, BikeL1, BikeL3, BikeL5, ParameterSet};

/// Times Velo beside liboqs, interleaved in one process.
#[derive(Parser)]
struct Arguments {
    /// The tables to print [default: all]
    tables: Vec<Table>,
    /// Velo's back end. liboqs picks its own fastest [default: the fastest]
    #[arg(long, value_parser = Backend::from_name)]
    backend: Option<Backend>,
    /// Keep liboqs on its AVX2 path
    #[cfg(target_os = "linux")]
    #[arg(long)]
    peer_without_avx512: bool,
    /// The levels to time
    #[arg(long, value_delimiter = ',', default_value = "1,3,5", value_parser = ["1", "3", "5"])]
    levels: Vec<String>,
    /// Time only the kernels whose name starts with this
    #[arg(long, default_value = "", hide_default_value = true)]
    kernel: String,
    /// Also draw the inversion table, as this SVG file
    #[arg(long)]
    plot: Option<std::path::PathBuf>,
    /// The turns that each contestant gets
    #[arg(long, default_value_t = 101, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// The three operations beside liboqs, bytes in and bytes out
    Peer,
    /// The same with cold caches
    Cold,
    /// Batches and parsed keys beside single calls
    Batch,
    /// Decapsulation with BIKE-flip and with Recall beside that with BGF
    Recall,
    /// The cost of each kernel
    Kernels,
    /// The decoder lab's trials beside a liboqs decapsulation
    #[cfg(feature = "lab")]
    Lab,
    /// Inversion beside NTL and OpenSSL
    Inversion,
    /// The arithmetic with a chosen failure rate beside the default routines
    FailureRate,
    /// The options of QcBits
    Qcbits,
    /// Each scheme's times over those of bike-l1
    Schemes,
    /// The time of a decapsulation with each decoder, over that with BGF
    Decoders,
}

fn main() {
    let arguments = Arguments::parse();
    let backend = arguments.backend.unwrap_or_else(Backend::selected);
    backend.select();
    #[cfg(target_os = "linux")]
    if arguments.peer_without_avx512 {
        peer_cpu::hide_avx512();
    }
    oqs::init();
    println!("Back end {backend}. Medians of {} interleaved rounds.", arguments.rounds);

    let tables =
        if arguments.tables.is_empty() { Table::value_variants() } else { &arguments.tables };
    for &table in tables {
        match table {
            Table::Inversion => {
                inversion::beside_peers(arguments.rounds.into(), arguments.plot.as_deref())
            }
            Table::FailureRate => fallible::beside_defaults(arguments.rounds.into()),
            Table::Qcbits => qcbits::options(arguments.rounds.into()),
            Table::Schemes => schemes::schemes(arguments.rounds.into()),
            Table::Decoders => schemes::decoders(arguments.rounds.into()),
            #[cfg(feature = "lab")]
            Table::Lab => lab::beside_peer(arguments.rounds.into()),
            _ => print_by_level(table, &arguments),
        }
    }
}

fn print_by_level(table: Table, arguments: &Arguments) {
    race::print_header(match table {
        Table::Peer | Table::Cold => {
            &["Scheme", "Operation", "Velo (µs)", "liboqs (µs)", "Speed-up"]
        }
        Table::Batch => &["Scheme", "Each", "Time (µs)", "Single call (µs)", "Share", "Speed-up"],
        Table::Recall => &["Scheme", "Key", "BGF (µs)", "BIKE-flip over BGF", "Recall over BGF"],
        Table::Kernels => &["Scheme", "Kernel", "Time (µs)"],
        _ => unreachable!("the other tables have no levels"),
    });
    for level in &arguments.levels {
        match level.as_str() {
            "1" => print_rows::<BikeL1>(table, Algorithm::BikeL1, arguments),
            "3" => print_rows::<BikeL3>(table, Algorithm::BikeL3, arguments),
            _ => print_rows::<BikeL5>(table, Algorithm::BikeL5, arguments),
        }
    }
}

fn print_rows<P: ParameterSet>(table: Table, peer: Algorithm, arguments: &Arguments) {
    let rounds = arguments.rounds.into();
    let peer = Kem::new(peer).expect("liboqs is built with BIKE");
    match table {
        Table::Peer | Table::Cold => kem::beside_peer::<P>(&peer, rounds, table == Table::Cold),
        Table::Batch => kem::beside_single_calls::<P>(rounds),
        Table::Recall => kem::beside_bgf::<P>(rounds),
        Table::Kernels => kernels::costs::<P>(rounds, &arguments.kernel),
        _ => unreachable!("the other tables have no levels"),
    }
}
