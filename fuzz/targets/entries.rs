#![no_main]

use agents_fuzz::{checks::ENTRIES, seed};

libfuzzer_sys::fuzz_target!(init: seed(&ENTRIES), |input: &[u8]| (ENTRIES.check)(input));
