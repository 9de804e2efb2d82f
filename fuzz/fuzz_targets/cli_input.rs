//! The command's recognition of raw, DER, PEM, base64 and hex input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(reason) = velo_cli::recognise(bytes) {
        assert!(!reason.is_empty());
    }
});
