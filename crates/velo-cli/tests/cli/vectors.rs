//! Agreement with other implementations.

use sha2::{Digest, Sha256};

use crate::Folder;

/// The level, the layout, and the SHA-256 of the 100-entry file of awslabs/bike-kem (long) or of
/// the Round-4 submission (compact).
const DIGESTS: [(u8, &str, &str); 6] = [
    (1, "", "b87120db2b3d9a5e03633d92e2a3e59a7a9ea51ff71342a85d4be02a5e057f93"),
    (1, "--layout compact", "77853f4831ce668ed3a620218ad7d1dc9eeb920d5c33c9c4c4011fafe773699c"),
    (3, "", "5595ca0cf2d56125ea22ad2ce2c90e72dddb4c32af63f2ba6887b75a47a71028"),
    (3, "--layout compact", "4af64774c8152072bcbdb9f916f04848079a4b119d1a6b4b96fd5371b1addec3"),
    (5, "", "8c3a6e9fae8134c8ffed9d5c06f6dbe24ee16d3b28f467dc907a251d0d13b386"),
    (5, "--layout compact", "568188a47b53d35ed9622d53b094aa7ddf814ce43d5c503190d5910d4bc1824f"),
];

#[test]
fn known_answers_hold_on_every_back_end() {
    let folder = Folder::new();
    let check = |backend| {
        for (level, layout, digest) in DIGESTS {
            let line = format!("kat --scheme bike-l{level} {layout} --backend {backend}");
            let found = Sha256::digest(folder.run(&line));
            assert_eq!(base16ct::lower::encode_str(&found, &mut [0; 64]), Ok(digest), "{line}");
        }
    };
    std::thread::scope(|scope| {
        for backend in velo_vectors::backends() {
            scope.spawn(move || check(backend));
        }
    });
}

#[test]
fn bouncy_castle_files_are_reproduced() {
    let Some(cases) = velo_vectors::json_lines("vectors/decaps/bouncycastle.jsonl") else { return };
    assert_eq!(cases.len(), 9);
    for case in cases {
        let folder = Folder::new();
        let key = format!("--scheme bike-l{} --seed {}", case.text("level"), case.text("seed"));
        folder.run(&format!("keygen {key} --format der --public-key p --secret-key s"));
        assert_eq!(folder.read("p"), case.bytes("spki"));
        assert_eq!(folder.read("s"), case.bytes("pkcs8"));
        let secret = format!("{}\n", case.text("ss"));
        let line = format!("encaps --public-key p --ciphertext c --seed {}", case.text("m"));
        assert_eq!(folder.run(&line), secret);
        assert_eq!(folder.read("c"), case.bytes("ct"));
        assert_eq!(folder.run("decaps --secret-key s --ciphertext c"), secret);
    }
}
