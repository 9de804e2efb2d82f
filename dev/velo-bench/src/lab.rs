//! The lab's whole trials: a fresh key and error, and five iterations of BGF at r = 12323.

use oqs::kem::{Algorithm, Kem};
use velo_lab::{Backend, Decoder, Run, Settings, Simulator};

use crate::race::{contestant, print_header, race};

const TRIALS_A_TURN: u64 = 100;
/// Enough that starting threads costs little.
const TRIALS_A_RUN: u64 = 20_000;

pub fn beside_peer(rounds: usize) {
    print_header(&["Lab", "Time (µs)", "Other (µs)", "Speed-up"]);
    let peer = Kem::new(Algorithm::BikeL1).expect("liboqs is built with BIKE");
    let point = Settings::level(1, Decoder::Bgf).and_then(|settings| settings.point()).unwrap();
    let (public_key, secret_key) = peer.keypair().unwrap();
    let (ciphertext, _) = peer.encapsulate(&public_key).unwrap();

    let (mut simulator, mut done) = (Simulator::new(&point, Backend::selected()), 0);
    let trials = || {
        done += TRIALS_A_TURN;
        simulator.run(1, done - TRIALS_A_TURN..done)
    };
    let [turn, decapsulation] = race(
        rounds,
        [contestant(trials), contestant(|| peer.decapsulate(&secret_key, &ciphertext).unwrap())],
    );
    let trial = turn / TRIALS_A_TURN as f64;
    println!(
        "| One trial, beside a liboqs decapsulation | {trial:.1} | {decapsulation:.1} | {:.1}x |",
        decapsulation / trial
    );

    let on_threads = |threads| {
        let (run, point) = (Run::new(TRIALS_A_RUN).seed(1).threads(threads), &point);
        contestant(move || run.simulate(point).unwrap())
    };
    let [two, one] = race(rounds.div_ceil(10), [on_threads(2), on_threads(1)])
        .map(|run| run / TRIALS_A_RUN as f64);
    println!(
        "| A trial on two threads, beside one thread | {two:.1} | {one:.1} | {:.2}x |",
        one / two
    );
}
