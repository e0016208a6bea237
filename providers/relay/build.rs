//! Compiles `program/` for each system that this toolchain can, for the library to embed. The others get an empty file.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const FLAGS: [&str; 5] = ["--edition=2024", "--crate-name=relay", "-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols"];
const STATIC: &str = "-Ctarget-feature=+crt-static";
/// Set for a release, whose addon must serve containers of either architecture.
const REQUIRES_ALL: &str = "TENANTBOX_ALL_RELAYS";

fn main() -> io::Result<()> {
    for source in ["program", "src/frame.rs", "src/tree.rs"] {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rerun-if-env-changed={REQUIRES_ALL}");
    let own_system = format!("{}-{}", variable("CARGO_CFG_TARGET_OS"), variable("CARGO_CFG_TARGET_ARCH"));

    for architecture in ["x86_64", "aarch64"] {
        let system = format!("linux-{architecture}");
        let output = Path::new(&variable("OUT_DIR")).join(&system);
        let musl = format!("{architecture}-unknown-linux-musl");
        if is_installed(&musl) && compile(&musl, &[STATIC, "-Clinker=rust-lld"], &output).is_ok() {
            continue;
        }
        if system == own_system {
            compile_for_own_linux(&output)?;
        } else if variable(REQUIRES_ALL).is_empty() {
            fs::write(output, [])?;
        } else {
            return Err(io::Error::other(format!("No relay for {system}. Run `rustup target add {musl}`.")));
        }
    }
    if own_system.starts_with("macos") {
        compile(&variable("TARGET"), &[], &Path::new(&variable("OUT_DIR")).join("macos"))?;
    }
    Ok(())
}

fn compile_for_own_linux(output: &Path) -> io::Result<()> {
    let linker = env::var("RUSTC_LINKER").ok().map(|linker| format!("-Clinker={linker}"));
    let flags: Vec<&str> = linker.as_deref().into_iter().collect();
    compile(&variable("TARGET"), &[&flags[..], &[STATIC]].concat(), output).or_else(|_| {
        println!("cargo::warning=With no static C library, allowedHosts works only in images that have the host's.");
        compile(&variable("TARGET"), &flags, output)
    })
}

fn compile(target: &str, flags: &[&str], output: &Path) -> io::Result<()> {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["program/main.rs", "--target", target]).args(FLAGS).args(flags).arg("-o").arg(output);
    if rustc.status()?.success() { Ok(()) } else { Err(io::Error::other(format!("The relay for {target} failed."))) }
}

fn is_installed(target: &str) -> bool {
    let printed = Command::new(variable("RUSTC")).args(["--print", "target-libdir", "--target", target]).output();
    printed.is_ok_and(|printed| Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
