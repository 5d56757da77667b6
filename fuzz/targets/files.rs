#![no_main]

use agents_fuzz::{checks::FILES, seed};

libfuzzer_sys::fuzz_target!(init: seed(&FILES), |input: &[u8]| (FILES.check)(input));
