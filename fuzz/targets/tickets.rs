#![no_main]

use agents_fuzz::{checks::TICKETS, seed};

libfuzzer_sys::fuzz_target!(init: seed(&TICKETS), |input: &[u8]| (TICKETS.check)(input));
