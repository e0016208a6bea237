#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tenantbox_fuzz::run_command("sed", input));
