//! The reader of `velo dfr decode`, whose every word must be fit to decode.

#![no_main]

use velo_lab::{Backend, Decoder, Settings, Simulator, front};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut settings = Settings::new(11, 3, 1, Decoder::Simple);
    settings.threshold = "max".parse().unwrap();
    let point = settings.point().unwrap();
    for word in front::parse_words(text, &point).into_iter().flatten() {
        Simulator::new(&point, Backend::selected()).decode(&word.instance).unwrap();
    }
});
