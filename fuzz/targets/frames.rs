#![no_main]

use agents_fuzz::{checks::FRAMES, seed};

libfuzzer_sys::fuzz_target!(init: seed(&FRAMES), |input: &[u8]| (FRAMES.check)(input));
