#![no_main]

libfuzzer_sys::fuzz_target!(init: taskyard_fuzz::write_seeds(), |input: &[u8]| taskyard_fuzz::check(input));
