//! The input is a script. It is outlined for the guard and run, and then a second call prints what it left.
#![no_main]

use tenantbox_shell::{Source, State};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let script = input.to_vec();
    tenantbox_fuzz::in_sandbox(b"one two\nthree\\\n\xc3\xa9\xff".to_vec(), move |process| {
        let mut source = Source::from(&script);
        source.outline(process.budget());
        let (_, state) = tenantbox_shell::run(source, State::new(&process.env, b"/tmp"), process.clone());
        tenantbox_shell::run(b"declare -f; declare -p", state, process);
    });
});
