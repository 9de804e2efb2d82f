//! NIST's known-answer files. Everything here is public test data.

use alloc::{vec, vec::Vec};
use core::fmt::{self, Write};

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

use crate::{Layout, ParameterSet, SecretKey, hazmat};

/// Writes the `.rsp` text of the first `count` entries, and checks that each decapsulates.
///
/// # Errors
/// If `out` fails, or an entry's two secrets differ.
pub fn write_rsp<P: ParameterSet>(
    out: &mut dyn Write,
    count: usize,
    layout: Layout,
) -> fmt::Result {
    let mut entry_seeds = CtrDrbg::new(&core::array::from_fn(|i| i as u8));
    out.write_str("# BIKE\n\n")?;
    for entry in 0..count {
        let seed = entry_seeds.draw::<48>();
        let mut generator = CtrDrbg::new(&seed);
        let key = SecretKey::<P>::from_seed(&generator.draw());
        // The reference code draws 64 bytes, and uses the first half.
        let drawn = generator.draw::<64>();
        let (ciphertext, secret) =
            hazmat::encapsulate_with_seed(key.public_key(), &core::array::from_fn(|i| drawn[i]));
        let mut key_bytes: Vec<u8> = vec![0; layout.length::<P>()];
        if key.write_bytes(layout, &mut key_bytes).is_err()
            || key.decapsulate(&ciphertext) != secret
        {
            return Err(fmt::Error);
        }

        writeln!(out, "count = {entry}")?;
        let fields: [(_, &[u8]); 5] = [
            ("seed", &seed),
            ("pk", key.public_key().as_bytes()),
            ("sk", &key_bytes),
            ("ct", ciphertext.as_bytes()),
            ("ss", secret.as_bytes()),
        ];
        for (name, bytes) in fields {
            write!(out, "{name} = ")?;
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?;
            out.write_char('\n')?;
        }
        out.write_char('\n')?;
    }
    Ok(())
}

/// CTR_DRBG with AES-256 and no derivation function (NIST SP 800-90A).
struct CtrDrbg {
    key: [u8; 32],
    counter: u128,
}

impl CtrDrbg {
    fn new(seed: &[u8; 48]) -> Self {
        let mut generator = Self { key: [0; 32], counter: 0 };
        generator.update(seed);
        generator
    }

    fn draw<const N: usize>(&mut self) -> [u8; N] {
        let bytes = self.key_stream();
        self.update(&[0; 48]);
        bytes
    }

    fn update(&mut self, data: &[u8; 48]) {
        let stream = self.key_stream::<48>();
        self.key = core::array::from_fn(|i| stream[i] ^ data[i]);
        self.counter = u128::from_be_bytes(core::array::from_fn(|i| stream[32 + i] ^ data[32 + i]));
    }

    fn key_stream<const N: usize>(&mut self) -> [u8; N] {
        let cipher = Aes256::new(&self.key.into());
        let mut stream = [0; N];
        for bytes in stream.chunks_mut(16) {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            bytes.copy_from_slice(&block[..bytes.len()]);
        }
        stream
    }
}
