//! Encrypted PKCS#8, with PBES2 of RFC 8018.

use pkcs5::pbes2::{Kdf, Parameters};
use velo_cpu::scrubbed_to;
use velo_kem::pkcs8::der::asn1::OctetStringRef;
use velo_kem::pkcs8::der::{AnyRef, Decode, Encode, Reader};
use velo_kem::pkcs8::spki::AlgorithmIdentifierRef;
use velo_kem::pkcs8::{self, ObjectIdentifier};
use zeroize::Zeroizing;

use super::Bytes;
use crate::{Error, Result};

pub const PBES2: ObjectIdentifier = pkcs5::pbes2::PBES2_OID;

/// The longest passphrase that OpenSSL and pyca/cryptography take.
pub const MAX_PASSPHRASE_BYTES: usize = 1023;

/// What Velo writes. OpenSSL would refuse scrypt of like strength, which is over its memory limit.
const ITERATIONS: u32 = 600_000;

// The most that a file may demand, which is a few seconds of work.
const MAX_ITERATIONS: u32 = 10_000_000;
/// N r, in blocks of 128 bytes: 256 MiB.
const MAX_SCRYPT_MEMORY: u128 = 1 << 21;
/// N r p.
const MAX_SCRYPT_WORK: u128 = 1 << 23;
/// r p, in blocks of 128 bytes, which PBKDF2 must fill.
const MAX_SCRYPT_INPUT: u128 = 1 << 12;

/// The libraries leave the derived key and its schedule on the stack.
const STACK_BYTES: usize = 48 * 1024;
const AES_BLOCK_BYTES: usize = 16;

pub const WRONG_PASSPHRASE: &str =
    "cannot be decrypted: the passphrase is wrong (spaces count), or the file is damaged";
const UNSUPPORTED: &str = "is encrypted in a way that Velo cannot read, expected PBES2 with AES, and scrypt or PBKDF2 with SHA-2";

/// An EncryptedPrivateKeyInfo, whatever its algorithm.
pub struct Encrypted<'a> {
    algorithm: AlgorithmIdentifierRef<'a>,
    ciphertext: &'a OctetStringRef,
}

impl<'a> Encrypted<'a> {
    pub fn from_der(der: &'a [u8]) -> pkcs8::der::Result<Self> {
        AnyRef::from_der(der)?.sequence(|fields| {
            Ok(Self { algorithm: fields.decode()?, ciphertext: fields.decode()? })
        })
    }

    /// The parameters are checked first, so that nobody types a passphrase in vain.
    pub fn decrypt(&self, passphrase: Option<&[u8]>) -> Result<Bytes> {
        let unsupported = || Error::Refused(UNSUPPORTED.into());
        let parameters = self.algorithm.parameters.filter(|_| self.algorithm.oid == PBES2);
        let parameters = parameters.and_then(|any| Parameters::try_from(any).ok());
        let parameters = parameters.ok_or_else(unsupported)?;
        check_work(&parameters.kdf).map_err(Error::Refused)?;
        let passphrase = passphrase.ok_or(Error::NoPassphrase)?;

        let mut bytes = Zeroizing::new(self.ciphertext.as_bytes().to_vec());
        let length = scrubbed_to::<STACK_BYTES, _>(|| {
            parameters.decrypt_in_place(passphrase, &mut bytes).map(<[u8]>::len)
        });
        bytes.truncate(length.map_err(|error| match error {
            pkcs5::Error::DecryptFailed => Error::Refused(WRONG_PASSPHRASE.into()),
            _ => unsupported(),
        })?);
        Ok(bytes)
    }
}

fn check_work(kdf: &Kdf) -> std::result::Result<(), String> {
    match kdf {
        Kdf::Pbkdf2(pbkdf2) => match pbkdf2.iteration_count {
            1..=MAX_ITERATIONS => Ok(()),
            count => Err(format!(
                "asks for {count} iterations of PBKDF2, expected 1 to {MAX_ITERATIONS}"
            )),
        },
        Kdf::Scrypt(scrypt) => {
            let n = u128::from(scrypt.cost_parameter);
            let [r, p] = [scrypt.block_size, scrypt.parallelization].map(u128::from);
            let asks = format!("asks for scrypt with N = {n}, r = {r} and p = {p}");
            if n < 2 || !n.is_power_of_two() || r * p == 0 {
                Err(format!("{asks}, which is not valid"))
            } else if n * r > MAX_SCRYPT_MEMORY
                || n * r * p > MAX_SCRYPT_WORK
                || r * p > MAX_SCRYPT_INPUT
            {
                Err(format!(
                    "{asks}, expected at most 2^21 for N r, 2^23 for N r p and 2^12 for r p"
                ))
            } else {
                Ok(())
            }
        }
        _ => Err(UNSUPPORTED.into()),
    }
}

/// Encrypts PKCS#8 with PBKDF2-HMAC-SHA256 and AES-256-CBC.
pub fn encrypt(der: &[u8], passphrase: &[u8]) -> Result<Vec<u8>> {
    if !(1..=MAX_PASSPHRASE_BYTES).contains(&passphrase.len()) {
        let length = passphrase.len();
        return Err(Error::Refused(format!(
            "the passphrase has {length} bytes, expected 1 to {MAX_PASSPHRASE_BYTES}"
        )));
    }
    let [mut salt, mut iv] = [[0; AES_BLOCK_BYTES]; 2];
    velo_kem::kernels::system_randomness(&mut salt)?;
    velo_kem::kernels::system_randomness(&mut iv)?;
    let parameters = Parameters::generate_pbkdf2_sha256_aes256cbc(ITERATIONS, &salt, iv)
        .expect("the parameters are in range");

    let mut bytes = Zeroizing::new(vec![0; (der.len() + 1).next_multiple_of(AES_BLOCK_BYTES)]);
    scrubbed_to::<STACK_BYTES, _>(|| {
        bytes[..der.len()].copy_from_slice(der);
        parameters.encrypt_in_place(passphrase, &mut bytes, der.len()).expect("the padding fits");
    });
    let fields = OctetStringRef::new(&bytes).and_then(|ciphertext| {
        let algorithm = pkcs5::EncryptionScheme::from(parameters).to_der()?;
        let fields = [algorithm, ciphertext.to_der()?].concat();
        AnyRef::new(pkcs8::der::Tag::Sequence, &fields)?.to_der()
    });
    Ok(fields.expect("a key is far below DER's length limit"))
}
