//! The input is an expression. It is read from a value, and as part of a script.
#![no_main]

const SCRIPT: &str = r#"
    x=5 y=x+1 loop=loop a=(1 2 3); declare -A m=([k]=1); declare -n n=x; declare -i i=7; readonly r=2
    let "$1"
    eval "echo \$(($1))"
"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let argv = vec!["bash".into(), "-c".into(), SCRIPT.into(), "bash".into(), input.to_vec()];
    tenantbox_fuzz::in_sandbox(Vec::new(), move |process| _ = process.exec(argv));
});
