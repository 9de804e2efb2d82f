//! The bytes on the wire, against a peer put together by hand: `openssl` for the curve, and
//! `velo-kem` for BIKE. Two copies of this crate would agree on a wrong layout.

use std::path::PathBuf;
use std::process::Command;

use velo_kem::{BikeL1, BikeL3, BikeL5, Ciphertext, ParameterSet, PublicKey, SecretKey};
use velo_rustls::Group;

use crate::loopback::only;
use crate::openssl::is_installed;

/// oqs-provider's name and code point, the options of `openssl genpkey`, and the curve's share.
const GROUPS: [(&str, u16, &str, usize); 8] = [
    ("bikel1", 65040, "", 0),
    ("p256_bikel1", 65041, "EC -pkeyopt ec_paramgen_curve:P-256", 65),
    ("x25519_bikel1", 65042, "X25519", 32),
    ("bikel3", 65043, "", 0),
    ("p384_bikel3", 65044, "EC -pkeyopt ec_paramgen_curve:P-384", 97),
    ("x448_bikel3", 65045, "X448", 56),
    ("bikel5", 65046, "", 0),
    ("p521_bikel5", 65047, "EC -pkeyopt ec_paramgen_curve:P-521", 133),
];

/// The groups with ML-KEM, and their code points.
pub const HEDGES: [(Group, u16); 2] =
    [(Group::MlKem768X25519BikeL1, 65201), (Group::MlKem768X25519BikeL3, 65203)];

/// The length of the curve's part, if the shares start with one.
pub fn curve_bytes(group: Group) -> usize {
    GROUPS.iter().find(|(name, ..)| *name == group.name()).map_or(0, |row| row.3)
}

/// An OpenSSL key. With no curve, its share and secrets are empty.
#[derive(Default)]
struct CurveKey {
    folder: PathBuf,
    /// What precedes the share in a SubjectPublicKeyInfo.
    header: Vec<u8>,
    share: Vec<u8>,
}

impl CurveKey {
    fn generate(algorithm: &str, share_bytes: usize) -> Self {
        let mut key = Self::default();
        if share_bytes > 0 {
            key.folder = env!("CARGO_TARGET_TMPDIR").into();
            key.openssl(&format!("genpkey -algorithm {algorithm} -out wire-own.pem"));
            key.header = key.openssl("pkey -in wire-own.pem -pubout -outform DER");
            key.share = key.header.split_off(key.header.len() - share_bytes);
        }
        key
    }

    fn agree(&self, point: &[u8]) -> Vec<u8> {
        if self.share.is_empty() {
            return Vec::new();
        }
        std::fs::write(self.folder.join("wire-peer.der"), [&self.header, point].concat()).unwrap();
        self.openssl("pkeyutl -derive -inkey wire-own.pem -peerkey wire-peer.der -peerform DER")
    }

    fn openssl(&self, arguments: &str) -> Vec<u8> {
        let mut command = Command::new("openssl");
        let output = command.args(arguments.split(' ')).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}

fn exchange_both_ways<P: ParameterSet>(group: Group, curve: &CurveKey) {
    let ours = only(&[group]).kx_groups[0];

    let offer = ours.start().unwrap();
    let (point, key) = offer.pub_key().split_at(curve.share.len());
    let (ciphertext, secret) = PublicKey::<P>::from_bytes(key).unwrap().encapsulate().unwrap();
    let expected = [&curve.agree(point), secret.as_ref()].concat();
    let found = offer.complete(&[&curve.share, ciphertext.as_bytes()].concat()).unwrap();
    assert_eq!(found.secret_bytes(), expected, "{group} as the client");

    let key = SecretKey::<P>::generate().unwrap();
    let share = [&curve.share, key.public_key().as_bytes()].concat();
    let reply = ours.start_and_complete(&share).unwrap();
    let (point, ciphertext) = reply.pub_key.split_at(curve.share.len());
    let secret = key.decapsulate(&Ciphertext::from_bytes(ciphertext).unwrap());
    let expected = [&curve.agree(point), secret.as_ref()].concat();
    assert_eq!(reply.secret.secret_bytes(), expected, "{group} as the server");
}

#[test]
fn the_curve_comes_first_in_shares_and_secrets() {
    if !is_installed() {
        return;
    }
    for (name, _, algorithm, share_bytes) in GROUPS {
        let (group, curve) = (name.parse().unwrap(), CurveKey::generate(algorithm, share_bytes));
        match name.chars().last() {
            Some('1') => exchange_both_ways::<BikeL1>(group, &curve),
            Some('3') => exchange_both_ways::<BikeL3>(group, &curve),
            _ => exchange_both_ways::<BikeL5>(group, &curve),
        }
    }
}

#[test]
fn code_points_are_those_of_oqs_provider() {
    assert_eq!(Group::ALL.len(), GROUPS.len() + HEDGES.len());
    for (name, code_point, ..) in GROUPS {
        assert_eq!(u16::from(only(&[name.parse().unwrap()]).kx_groups[0].name()), code_point);
    }
}

#[test]
fn no_key_is_offered_twice() {
    for &group in Group::ALL {
        let ours = only(&[group]).kx_groups[0];
        let offers = [(); 2].map(|()| ours.start().unwrap());
        let [first, second] =
            offers.each_ref().map(|offer| offer.pub_key().split_at(curve_bytes(group)));
        assert!(first.1 != second.1 && (first.0 != second.0 || first.0.is_empty()), "{group}");
    }
}

#[test]
fn the_groups_with_ml_kem_send_the_bytes_of_the_hybrid_kem() {
    fn check<L: velo_hybrid::Level>((group, code_point): (Group, u16)) {
        let ours = only(&[group]).kx_groups[0];
        assert_eq!(u16::from(ours.name()), code_point);

        let offer = ours.start().unwrap();
        let key = velo_hybrid::PublicKey::<L>::from_bytes(offer.pub_key()).unwrap();
        let (ciphertext, secret) = key.encapsulate().unwrap();
        assert_eq!(offer.complete(&ciphertext).unwrap().secret_bytes(), secret.as_ref());

        let key = velo_hybrid::SecretKey::<L>::generate().unwrap();
        let reply = ours.start_and_complete(key.public_key().as_bytes()).unwrap();
        assert_eq!(reply.secret.secret_bytes(), key.decapsulate(&reply.pub_key).unwrap().as_ref());
    }
    check::<BikeL1>(HEDGES[0]);
    check::<BikeL3>(HEDGES[1]);
}
