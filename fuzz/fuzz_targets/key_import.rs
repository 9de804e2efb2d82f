//! The library's readers of keys and ciphertexts. What they accept must be written back unchanged.

#![no_main]

use velo_kem::{BikeL1, BikeL3, BikeL5, Ciphertext, Layout, ParameterSet, PublicKey, SecretKey};

fn import<P: ParameterSet>(bytes: &[u8]) {
    if let Ok(key) = PublicKey::<P>::from_bytes(bytes) {
        assert_eq!(key.as_bytes(), bytes);
    }
    if let Ok(key) = PublicKey::<P>::from_der(bytes) {
        // Bouncy Castle's old form has one more header, of four bytes.
        let is_old = bytes.len() == key.to_der().len() + 4 && bytes.ends_with(key.as_bytes());
        assert!(is_old || key.to_der() == bytes);
    }
    if let Ok(key) = SecretKey::<P>::from_bytes(bytes) {
        assert_eq!(*key.to_bytes(Layout::of_length::<P>(bytes.len()).unwrap()).unwrap(), *bytes);
    }
    if let Ok(key) = SecretKey::<P>::from_der(bytes) {
        SecretKey::<P>::from_bytes(&key.to_bytes(Layout::Long).unwrap()).unwrap();
    }
    if let Ok(ciphertext) = Ciphertext::<P>::from_bytes(bytes) {
        SecretKey::<P>::from_seed(&[0; 64]).decapsulate(&ciphertext);
    }
}

fn import_hybrid<L: velo_hybrid::Level>(bytes: &[u8]) {
    if let Ok(key) = velo_hybrid::PublicKey::<L>::from_bytes(bytes) {
        assert_eq!(key.as_bytes(), bytes);
        key.encapsulate_with_seed(&[0; 32]);
    }
    if bytes.len() == velo_hybrid::PublicKey::<L>::CIPHERTEXT_BYTES {
        velo_hybrid::SecretKey::<L>::from_seed(&[0; 64]).decapsulate(bytes).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    import::<BikeL1>(bytes);
    import::<BikeL3>(bytes);
    import::<BikeL5>(bytes);
    import_hybrid::<BikeL1>(bytes);
    import_hybrid::<BikeL3>(bytes);
});
