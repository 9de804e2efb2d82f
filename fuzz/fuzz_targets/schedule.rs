//! The reader of decoder schedules, and a decoding by what it reads.

#![no_main]

use velo_lab::{Backend, Decoder, DecoderSchedule, Settings, Simulator};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let schedule = match text.parse::<DecoderSchedule>() {
        Ok(schedule) => schedule,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    assert_eq!(schedule.to_string().parse(), Ok(schedule));
    let mut settings = Settings::new(269, schedule.d(), 5, Decoder::Schedule);
    settings.schedule = Some(schedule);
    if let Ok(point) = settings.point() {
        let mut simulator = Simulator::new(&point, Backend::selected());
        let instance = simulator.instance(0, 0);
        simulator.confirm(&instance).unwrap();
    }
});
