//! Inversion beside NTL and OpenSSL, bytes in and bytes out, at the block sizes of Drucker, Gueron
//! and Kostic's table.

#[cfg(feature = "ntl-openssl")]
#[allow(unsafe_code)]
mod peers;
mod plot;

use std::path::Path;

use velo_ring::CyclicRing;

use crate::fallible::sparse_element;
use crate::race::{contestant, print_header, race};

const BLOCK_SIZES: [usize; 17] = [
    11779, 11789, 11821, 11933, 12149, 12157, 12323, 12347, 24509, 24533, 24547, 24659, 24677,
    24733, 24821, 25453, 25603,
];

pub fn beside_peers(rounds: usize, plot_file: Option<&Path>) {
    print_header(&["r", "Velo (µs)", "NTL (µs)", "Speed-up", "OpenSSL (µs)", "Speed-up"]);
    let mut times = Vec::new();
    for r in BLOCK_SIZES {
        // That of half a key, at Level 1 or 3.
        let weight = if r < 20_000 { 71 } else { 103 };
        let ring = CyclicRing::new(r).unwrap();
        let bytes = sparse_element(&ring, weight).to_bytes();
        let velo = || ring.invert(&ring.element_from_bytes(&bytes).unwrap()).unwrap().to_bytes();

        #[cfg(feature = "ntl-openssl")]
        {
            let (ntl, openssl) = (|| peers::ntl(&bytes, r), || peers::openssl(&bytes, r));
            assert!(*velo() == ntl(), "Velo and NTL disagree at r = {r}");
            assert!(*velo() == openssl(), "Velo and OpenSSL disagree at r = {r}");
            let [velo, ntl, openssl] =
                race(rounds, [contestant(velo), contestant(ntl), contestant(openssl)]);
            println!(
                "| {r} | {velo:.1} | {ntl:.0} | {:.1}x | {openssl:.0} | {:.0}x |",
                ntl / velo,
                openssl / velo
            );
            times.push(vec![velo, ntl, openssl]);
        }
        #[cfg(not(feature = "ntl-openssl"))]
        {
            let [velo] = race(rounds, [contestant(velo)]);
            println!("| {r} | {velo:.1} | - | - | - | - |");
            times.push(vec![velo]);
        }
    }
    if let Some(file) = plot_file
        && let Err(error) = plot::draw(file, &times)
    {
        eprintln!("cannot write {}: {error}", file.display());
        std::process::exit(1);
    }
    println!(
        "\n{}",
        if cfg!(feature = "ntl-openssl") {
            "OpenSSL's time is for an Itoh-Tsujii chain on its products and squarings, because \
             BN_GF2m_mod_inv refuses a degree over 661."
        } else {
            "SKIPPED: NTL and OpenSSL, which need `--features ntl-openssl`."
        }
    );
}
