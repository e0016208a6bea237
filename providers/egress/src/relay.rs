//! Puts the relay into a machine, and starts it there.

use std::future::ready;
use std::io;
use std::time::Duration;

use futures_util::StreamExt;
use tenantbox_machine::container::excerpt;
use tenantbox_machine::{Error, Event, Fault, Input, Machine, Result, input_of, quote, run};
use tenantbox_relay::{Channel, Link, program_for_linux};
use tokio::time::timeout;
use tokio_util::io::StreamReader;

/// The relay takes another if this one is in use.
const PORT: u16 = 3128;
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Gives the link, and the port on the machine's loopback. `accept` is given each connection to that.
pub async fn start(machine: &dyn Machine, accept: impl FnMut(Channel) + Send + 'static) -> Result<(Link, u16)> {
    let starting = async {
        let path = install(machine).await?;
        listen(machine, &path, accept).await
    };
    let too_slow = "The relay for allowedHosts did not start in a minute. Check the load of the sandbox's host.";
    timeout(START_TIMEOUT, starting).await.map_err(|_| Error::new(Fault::TimedOut, too_slow))?
}

/// Gives its path, quoted.
async fn install(machine: &dyn Machine) -> Result<String> {
    let architecture = output_of(machine, "uname -m", input_of("")).await?;
    let program = program_for_linux(&architecture).ok_or_else(|| {
        let cure = "Use an image for the host's own processor.";
        Error::new(Fault::Unsupported, format_args!("This build cannot enforce allowedHosts on {architecture}. {cure}"))
    })?;
    let folder = quote(&machine.folders().state);
    let path = format!("{folder}/relay");
    // An earlier relay may still be running, and then its file cannot be written to.
    let script = format!("mkdir -p {folder} && rm -f {path} && cat >{path} && chmod 700 {path}");
    output_of(machine, &script, input_of(program)).await.map(|_| path)
}

async fn listen(
    machine: &dyn Machine,
    path: &str,
    accept: impl FnMut(Channel) + Send + 'static,
) -> Result<(Link, u16)> {
    let (link, frames) = Link::new();
    let events = machine.start(&format!("cd / && exec {path} listen {PORT}"), frames).await?;
    let stdout = events.filter_map(|event| {
        ready(match event {
            Ok(Event::Stdout(bytes)) => Some(Ok(bytes)),
            Ok(Event::Stderr(_) | Event::Exit(_)) => None,
            Err(error) => Some(Err(io::Error::other(error))),
        })
    });
    match link.attach(StreamReader::new(stdout), accept).await.as_deref() {
        Ok(&[high, low]) => Ok((link, u16::from_be_bytes([high, low]))),
        _ => Err(failure("it ended at once")),
    }
}

async fn output_of(machine: &dyn Machine, script: &str, input: Input) -> Result<String> {
    let finished = run(machine, script, input).await?;
    let text = |bytes: &[u8]| excerpt(&String::from_utf8_lossy(bytes));
    if finished.exit_code == 0 { Ok(text(&finished.stdout)) } else { Err(failure(&text(&finished.stderr))) }
}

fn failure(cause: &str) -> Error {
    let cure = "The sandbox needs uname, mkdir, rm, cat and chmod, and a /tmp that has room and may run programs.";
    Error::new(Fault::Unsupported, format_args!("The relay for allowedHosts could not start ({cause}). {cure}"))
}
