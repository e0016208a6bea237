//! The program that runs inside a machine. It uses only the standard library, so that `rustc` alone can build it.

#[path = "../src/frame.rs"]
mod frame;
mod host;
mod listen;
mod os;
mod run;
#[path = "../src/tree.rs"]
mod tree;

use std::process::ExitCode;
use std::time::Duration;
use std::{env, io};

const USAGE: &str = "usage: relay listen PORT | run LIFETIME_MS [MOST_TASKS] | script SCRIPT [MOST_TASKS]";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let Err(error) = start(&arguments) else { return ExitCode::SUCCESS };
    eprintln!("relay: {error}");
    ExitCode::from(run::CANNOT_RUN)
}

fn start(arguments: &[String]) -> io::Result<()> {
    let [mode, operand, rest @ ..] = arguments else { return Err(io::Error::other(USAGE)) };
    let most_tasks = rest.first().map(|count| number(count)).transpose()?;
    match mode.as_str() {
        "listen" => listen::main(number(operand)?),
        "run" => run::main(Duration::from_millis(number(operand)?), most_tasks),
        "script" => Err(run::become_script(operand, most_tasks)),
        _ => Err(io::Error::other(USAGE)),
    }
}

fn number<T: std::str::FromStr>(text: &str) -> io::Result<T> {
    text.parse().map_err(|_| io::Error::other(USAGE))
}

/// A panic ends the program, so no lock is ever poisoned.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Unlike `thread::spawn`, it survives a machine that is at its limit of processes.
fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).map(drop)
}
