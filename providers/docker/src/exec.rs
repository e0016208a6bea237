//! One script in a container.

use std::io::ErrorKind;
use std::pin::Pin;
use std::time::Duration;

use bollard::container::LogOutput;
use bollard::errors::Error as DockerError;
use bollard::exec::{StartExecOptions, StartExecResults};
use bollard::models::ExecConfig;
use futures_util::stream::{self, BoxStream, StreamExt};
use tenantbox_machine::{Error, Event, Events, Fault, Input, Result};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::engine::{Engine, io_kind, refusal};

const READ_BUFFER_BYTES: usize = 64 << 10;
/// An engine may close the stream a moment before it has the exit code.
const EXIT_WAITS_MS: [u64; 7] = [0, 2, 10, 50, 200, 500, 1000];

pub async fn start(engine: &Engine, container: &str, user_id: u32, script: &str, input: Input) -> Result<Events> {
    let config = ExecConfig {
        cmd: Some(vec!["sh".into(), "-c".into(), script.into()]),
        user: Some(format!("{user_id}:{user_id}")),
        attach_stdin: Some(true),
        attach_stdout: Some(true),
        attach_stderr: Some(true),
        ..Default::default()
    };
    let id = engine.api.create_exec(container, config).await.map_err(|error| explain(engine, &error))?.id;
    let options = StartExecOptions { output_capacity: Some(READ_BUFFER_BYTES), ..Default::default() };
    let started = engine.api.start_exec(&id, Some(options)).await.map_err(|error| explain(engine, &error))?;
    let StartExecResults::Attached { output, input: stdin } = started else { return Err(broke_off()) };

    let _feeding = AbortOnDropHandle::new(tokio::spawn(feed(input, stdin)));
    let exec = Exec { engine: engine.clone(), id, output, _feeding };
    let events = stream::unfold(Some(exec), |exec| async move {
        let mut exec = exec?;
        let event = exec.next().await;
        let goes_on = matches!(event, Ok(Event::Stdout(_) | Event::Stderr(_)));
        Some((event, goes_on.then_some(exec)))
    });
    Ok(events.boxed())
}

/// A failure only means that the script has stopped reading. Its output tells the rest.
async fn feed(mut input: Input, mut stdin: Pin<Box<dyn AsyncWrite + Send>>) -> std::io::Result<()> {
    while let Some(bytes) = input.next().await {
        stdin.write_all(&bytes).await?;
        stdin.flush().await?;
    }
    stdin.shutdown().await
}

struct Exec {
    engine: Engine,
    id: String,
    output: BoxStream<'static, std::result::Result<LogOutput, DockerError>>,
    _feeding: AbortOnDropHandle<std::io::Result<()>>,
}

impl Exec {
    async fn next(&mut self) -> Result<Event> {
        match self.output.next().await {
            Some(Ok(LogOutput::StdOut { message })) => Ok(Event::Stdout(message)),
            Some(Ok(LogOutput::StdErr { message })) => Ok(Event::Stderr(message)),
            None => exit_code(&self.engine, &self.id).await.map(Event::Exit),
            // A close looks like a reset if input was left unread, and is cut short by some TLS proxies.
            Some(Err(error))
                if matches!(io_kind(&error), Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof)) =>
            {
                exit_code(&self.engine, &self.id).await.map(Event::Exit)
            }
            Some(_) => Err(broke_off()),
        }
    }
}

async fn exit_code(engine: &Engine, id: &str) -> Result<i32> {
    for wait in EXIT_WAITS_MS {
        if wait > 0 {
            sleep(Duration::from_millis(wait)).await;
        }
        let exec = engine.api.inspect_exec(id).await.map_err(|error| explain(engine, &error))?;
        match (exec.running, exec.exit_code, exec.pid) {
            // The engine reports its own failure to start a process as that process's exit code.
            (Some(false), Some(126), Some(0)) => return Err(not_started()),
            (Some(false), Some(code), _) => return i32::try_from(code).map_err(|_| broke_off()),
            _ => {}
        }
    }
    Err(broke_off())
}

fn explain(engine: &Engine, error: &DockerError) -> Error {
    match refusal(error) {
        Some((404 | 409, _)) => {
            Error::new(Fault::Gone, "The sandbox is gone: its container no longer runs. Call again.")
        }
        _ => engine.explain(error),
    }
}

fn not_started() -> Error {
    let message = "The sandbox could not start a shell: it has used up its processes or its memory, or lost its sh. \
                   Raise pidsLimit or memory, or close the session to get a new one.";
    Error::new(Fault::ResourceLimit, message)
}

fn broke_off() -> Error {
    Error::new(Fault::Unreachable, "The connection to the Docker engine broke off. Check that the daemon still runs.")
}
