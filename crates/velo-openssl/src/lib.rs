//! An OpenSSL provider with BIKE's TLS 1.3 groups and keys. The manual is `docs/openssl.md`.

mod algorithms;
mod error;
mod files;
mod key;

// The boundary: OpenSSL's calls come in, and calls to its curves go out.
#[allow(unsafe_code)]
mod boundary;
