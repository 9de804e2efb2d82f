//! Certificates. What is read must survive being written, and its replicas must be safe to start.

#![no_main]

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering};

use velo_lab::Certificate;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(certificate) = Certificate::from_json(text) {
        assert_eq!(Certificate::from_json(&certificate.to_json()).unwrap(), certificate);
        // A large code or many iterations would only make the fuzzer slow.
        let point = certificate.point();
        if point.r() <= 2000 && point.d() <= 50 && point.iterations() <= 20 {
            let calls = AtomicU32::new(0);
            let _ = certificate.verify(1, &|_, _| match calls.fetch_add(1, Ordering::Relaxed) {
                ..20 => ControlFlow::Continue(()),
                _ => ControlFlow::Break(()),
            });
        }
    }
});
