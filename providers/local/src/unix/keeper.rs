//! The thread that starts a machine's process, watches it, and clears up after it.
//!
//! It is a thread of its own because all of that blocks, and because bubblewrap dies with the thread that started it.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use tenantbox_machine::{Error, Fault, Folders, Result, Spec};
use tokio::sync::{oneshot, watch};

use super::folder::Folder;
use super::launch::Confinement;
use super::memory::Limit;
use super::os;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// For killed processes to go. One that waits on a dead disk never does.
const KILL_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_COMPLAINT_BYTES: u64 = 2000;

/// Dropping it ends the machine.
pub struct Keeper {
    stop: mpsc::Sender<()>,
    ending: watch::Receiver<Option<Ending>>,
}

pub struct Started {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub folders: Folders,
    pub limit: Option<Arc<Limit>>,
}

#[derive(Clone, Default)]
pub struct Ending {
    /// It ended by itself, and memory had run out.
    pub is_out_of_memory: bool,
    /// Its stderr.
    pub complaint: String,
}

struct Kept {
    child: Child,
    limit: Option<Arc<Limit>>,
    _folder: Folder,
}

impl Keeper {
    pub async fn start(path: PathBuf, spec: Spec, confinement: Confinement) -> Result<(Self, Started)> {
        let (stop, stopped) = mpsc::channel();
        let (ended, ending) = watch::channel(None);
        let (report, reported) = oneshot::channel();
        let keep = move || match Kept::start(path, &spec, &confinement) {
            Ok((kept, started)) => {
                _ = report.send(Ok(started));
                _ = ended.send(Some(kept.keep(&stopped)));
            }
            Err(error) => _ = report.send(Err(error)),
        };
        let thread = thread::Builder::new().name("tenantbox-local".into()).spawn(keep);
        thread.map_err(|error| os::failure("start a thread", &error))?;
        let started = reported.await.map_err(|_| Error::new(Fault::Unreachable, "The local sandbox did not start."))?;
        Ok((Self { stop, ending }, started?))
    }

    /// Returns once nothing of the machine is left.
    pub async fn end(&self) -> Ending {
        _ = self.stop.send(());
        let mut ending = self.ending.clone();
        ending.wait_for(Option::is_some).await.ok().and_then(|ending| ending.clone()).unwrap_or_default()
    }
}

impl Kept {
    fn start(path: PathBuf, spec: &Spec, confinement: &Confinement) -> Result<(Self, Started)> {
        let unsupported = "The local provider does not support this system or processor. Use the docker provider.";
        let relay = tenantbox_relay::program_for_host().ok_or_else(|| Error::new(Fault::Unsupported, unsupported))?;
        let folder = Folder::create(&path, relay).map_err(|error| os::failure("make a sandbox's folder", &error))?;
        let limit = spec.memory_bytes.map(|bytes| Limit::new(bytes, folder.path()).map(Arc::new)).transpose()?;
        let (mut command, folders) =
            confinement.command(&folder, spec, |command| limit.iter().for_each(|limit| limit.impose_on(command)))?;
        // In the host's group, Ctrl-C would end it before the host could close it.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| os::failure("start the local sandbox", &error))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| confinement.failure("it has no pipes"))?;
        Ok((Self { child, limit: limit.clone(), _folder: folder }, Started { stdin, stdout, folders, limit }))
    }

    fn keep(mut self, stopped: &mpsc::Receiver<()>) -> Ending {
        while stopped.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) && self.is_running() {
            if let Some(limit) = &self.limit {
                limit.enforce(self.child.id());
            }
        }
        let has_ended = self.kill();
        let mut complaint = Vec::new();
        if let Some(stderr) = self.child.stderr.take().filter(|_| has_ended) {
            _ = stderr.take(MOST_COMPLAINT_BYTES).read_to_end(&mut complaint);
        }
        Ending {
            is_out_of_memory: self.was_killed() && self.limit.as_ref().is_some_and(|limit| limit.kills() > 0),
            complaint: String::from_utf8_lossy(&complaint).trim().into(),
        }
    }

    /// The process itself ends once it has nothing left to wait for, so its end says that all have gone.
    fn kill(&mut self) -> bool {
        let deadline = Instant::now() + KILL_TIMEOUT;
        // The relay ends by itself with its stdin. A relay that a script has starved or stopped gets help.
        let patience = Instant::now() + WATCH_INTERVAL;
        while self.is_running() {
            if Instant::now() > deadline {
                _ = self.child.kill().and_then(|()| self.child.wait());
                return false;
            }
            if Instant::now() > patience {
                tenantbox_relay::descendants(self.child.id()).into_iter().for_each(os::kill);
            }
            thread::sleep(Duration::from_millis(2));
        }
        true
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn was_killed(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|status| status.is_some_and(|status| !status.success()))
    }
}
