//! The two hashes that join the three KEMs. Call them under the guard.

use sha3::{Digest, Sha3_256};
use shake::{ExtendableOutput, Shake256, Update, XofReader};
use velo_kem::SharedSecret;

/// Stretches one seed into one for each KEM: ML-KEM's, X25519's and BIKE's.
pub fn expand<const N: usize>(seed: &[u8; N], label: &str) -> ([u8; N], [u8; 32], [u8; N]) {
    let mut stream = Shake256::default().chain(seed).chain(label).finalize_xof();
    let mut seeds = ([0; N], [0; 32], [0; N]);
    stream.read(&mut seeds.0);
    stream.read(&mut seeds.1);
    stream.read(&mut seeds.2);
    seeds
}

/// The UniversalCombiner of draft-irtf-cfrg-hybrid-kems, over three KEMs.
///
/// It hashes every ciphertext and public key, so it assumes nothing of a KEM that is broken. Each
/// input has a fixed length, so none needs a prefix.
pub fn combine(
    secrets: [&[u8; 32]; 3],
    ciphertext: &[u8],
    public_key: &[u8],
    label: &str,
) -> SharedSecret {
    let [ml_kem, x25519, bike] = secrets;
    let inputs = [ml_kem, x25519, bike, ciphertext, public_key, label.as_bytes()];
    let hash = inputs.into_iter().fold(Sha3_256::new(), Digest::chain_update);
    SharedSecret::copy_of(&hash.finalize().0)
}
