//! The schedule file. The decoders' tests cover what a schedule does.

use velo_ring::DecoderSchedule;
use velo_ring::schedule::Pass;

const SAMPLE: &str = include_str!("data/v1.schedule");

fn sample() -> DecoderSchedule {
    SAMPLE.parse().unwrap()
}

#[test]
fn the_sample_of_version_1_reads_and_writes_alike() {
    let schedule = sample();
    assert_eq!((schedule.r(), schedule.d(), schedule.passes()), (12323, 71, 7));
    assert_eq!(schedule.pass(5).values(), [310, -20, 280, 4, 5]);
    assert_eq!(schedule.pass(99), schedule.pass(6));
    assert!(SAMPLE.trim_end().ends_with(&schedule.to_string()));
    assert_eq!(format!("{schedule:#}").parse(), Ok(schedule));
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    for text in [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace('\n', " # note; pass 1\n\n  "),
        SAMPLE.replace(' ', "\t"),
        SAMPLE.replace(' ', "\u{a0}"),
        SAMPLE.to_uppercase(),
        format!("\u{feff}{}", SAMPLE.trim_end()),
    ] {
        assert_eq!(text.parse(), Ok(sample()), "{text:?}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (from, to, message) in [
        (SAMPLE, "", "not a schedule"),
        ("velo-schedule 1", "{", "line 2: not a schedule"),
        ("velo-schedule 1", "velo-schedule 2", "line 2: a schedule of version 2"),
        ("r 12323", "r=12323", "line 3: expected r, d, passes or pass"),
        ("r 12323", "r 12 323", "line 3: `r` has 2 values"),
        ("r 12323", "", "the schedule has no line `r N`"),
        ("d 71", "d 71; d 71", "line 4: `d` is given twice"),
        ("d 71", "d 257", "line 4: d must be a plain integer from 1 to 255"),
        ("passes 7", "passes 21", "line 5: passes must be a plain integer from 1 to 20"),
        ("passes 7", "passes 8", "the schedule says `passes 8` but lists 7"),
        ("159", "15.9", "line 7: intercept must be a plain integer"),
        ("159", "", "line 7: `pass` has 4 values"),
        ("2         8", "2 9", "line 8: memory must be a plain integer from 0 to 8"),
        ("2         8", "-65 8", "line 8: hold must be a plain integer from -64 to 64"),
        ("passes 7", &"pass 0 0 0 0 0\n".repeat(30), "the schedule has no line `passes N`"),
        ("#", &"#".repeat(1 << 20), "over 1 MiB"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = SAMPLE.replace(from, to).replace('\n', end);
            let error = text.parse::<DecoderSchedule>().unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}

#[test]
fn a_schedule_cannot_be_built_beyond_the_limits() {
    let builds = |pass| std::panic::catch_unwind(|| DecoderSchedule::new(523, 15, &[pass])).is_ok();
    let (least, most) = (Pass::nearest([i32::MIN; 5]), Pass::nearest([i32::MAX; 5]));
    assert!(builds(least) && builds(most));
    for pass in [
        Pass { intercept: i16::MIN, ..least },
        Pass { slope: i16::MIN, ..least },
        Pass { minimum: -1, ..least },
        Pass { minimum: 2049, ..most },
        Pass { hold: -65, ..least },
        Pass { memory: 9, ..most },
    ] {
        assert!(!builds(pass), "{pass:?}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for end in 0..SAMPLE.trim_end().len() {
        assert!(SAMPLE[..end].parse::<DecoderSchedule>().is_err(), "{end}");
    }
}
