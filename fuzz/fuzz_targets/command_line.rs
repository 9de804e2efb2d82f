//! The parsers of option values: counts, ranges, rates, seeds, classes and thresholds.

#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    if let Err(reason) = velo_cli::parse_only(line.split_ascii_whitespace()) {
        assert!(!reason.is_empty());
    }
});
