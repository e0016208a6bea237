//! Starts the host's scripts, and is the parent of all that they leave running.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::frame::{CHUNK_BYTES, Kind};
use crate::host::{Channel, Chunks, Host};
use crate::{lock, os, spawn, tree};

/// The shell's exit code for a program that it found and could not run.
pub const CANNOT_RUN: u8 = 126;
/// How long a script's end waits for what it left running to let go of its output.
const LINGER: Duration = Duration::from_millis(500);
/// The most that a pipe holds.
const PIPE_BYTES: usize = 1 << 20;
/// Each round kills what was forked during the one before.
const MOST_KILLING_ROUNDS: usize = 200;

struct Scripts {
    own_program: PathBuf,
    most_tasks: Option<u64>,
    running: Mutex<HashMap<u32, Ending>>,
    started: Condvar,
}

/// The reaper's word to a script's threads.
struct Ending {
    at: Arc<OnceLock<Instant>>,
    exit_code: mpsc::Sender<u8>,
}

pub fn main(lifetime: Duration, most_tasks: Option<u64>) -> io::Result<()> {
    os::close_inherited_descriptors();
    os::restore_defaults();
    let own_program = env::current_exe()?;
    os::become_supervisor()?;
    let scripts = Arc::new(Scripts { own_program, most_tasks, running: Mutex::default(), started: Condvar::new() });
    let (reaper, timer) = (scripts.clone(), scripts.clone());
    spawn(move || reaper.reap())?;
    spawn(move || {
        thread::sleep(lifetime);
        timer.end_all()
    })?;
    Host::greet(&[])?.serve(|channel, chunks, script| {
        if let Err(error) = scripts.start(&channel, chunks, &script) {
            channel.send_chunk(Kind::Stderr, format!("The sandbox could not start a process: {error}\n").as_bytes());
            channel.signal(Kind::End, &[CANNOT_RUN]);
        }
    });
    scripts.end_all()
}

/// Puts the limits on this process, and turns it into the shell. They are not on the relay, which so can still start
/// the script that kills a fork bomb.
pub fn become_script(script: &str, most_tasks: Option<u64>) -> io::Error {
    // When memory runs out, the kernel takes any script before the relay.
    _ = fs::write("/proc/self/oom_score_adj", "1000");
    let limited = os::lead_new_session().and_then(|()| most_tasks.map_or(Ok(()), os::limit_tasks));
    limited.err().unwrap_or_else(|| Command::new("/bin/sh").arg0("sh").args(["-c", script]).exec())
}

impl Scripts {
    fn start(&self, channel: &Channel, chunks: Chunks, script: &[u8]) -> io::Result<()> {
        let (exit_code, exited) = mpsc::channel();
        let ended_at = Arc::new(OnceLock::new());
        let child = self.spawn(script, Ending { at: ended_at.clone(), exit_code })?;
        let Child { stdin: Some(stdin), stdout: Some(stdout), stderr: Some(stderr), .. } = child else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };

        let (forwarding, forwarded) = mpsc::channel();
        let output = Output { channel: channel.clone(), ended_at, _forwarding: forwarding };
        let (other_output, feeder, channel) = (output.clone(), channel.clone(), channel.clone());
        spawn(move || output.forward(stdout, Kind::Data))?;
        spawn(move || other_output.forward(stderr, Kind::Stderr))?;
        spawn(move || {
            if feeder.pour(&chunks, stdin).is_err() {
                // The script wants no more of its input, which must not hold up the host.
                feeder.signal(Kind::Taken, &[]);
                _ = feeder.pour(&chunks, io::sink());
            }
        })?;
        spawn(move || {
            _ = forwarded.recv();
            channel.signal(Kind::End, &[exited.recv().unwrap_or(CANNOT_RUN)]);
        })
    }

    /// The lock keeps the reaper from taking the child for an orphan.
    fn spawn(&self, script: &[u8], ending: Ending) -> io::Result<Child> {
        let mut command = Command::new(&self.own_program);
        command.arg("script").arg(OsStr::from_bytes(script)).args(self.most_tasks.map(|count| count.to_string()));
        let mut running = lock(&self.running);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        running.insert(child.id(), ending);
        self.started.notify_one();
        Ok(child)
    }

    fn reap(&self) {
        loop {
            let Some((id, status)) = os::wait_for_any_child() else {
                drop(self.started.wait_while(lock(&self.running), |running| running.is_empty()));
                continue;
            };
            if let Some(ending) = lock(&self.running).remove(&id) {
                ending.at.get_or_init(Instant::now);
                let exit_code = status.code().or_else(|| Some(128 + status.signal()?));
                _ = ending.exit_code.send(exit_code.and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX));
            }
        }
    }

    /// The first process of a namespace takes the others with it. Any other has to kill them.
    fn end_all(&self) -> ! {
        if process::id() != 1 {
            lock(&self.running).keys().for_each(|&leader| os::kill_group(leader));
            let rounds = (0..MOST_KILLING_ROUNDS).map(|_| tree::descendants(process::id()));
            for left in rounds.take_while(|left| !left.is_empty()) {
                left.into_iter().for_each(os::kill_process);
                thread::sleep(Duration::from_millis(5));
            }
        }
        process::exit(0)
    }
}

#[derive(Clone)]
struct Output {
    channel: Channel,
    ended_at: Arc<OnceLock<Instant>>,
    /// The exit code is sent once both copies of this are dropped.
    _forwarding: mpsc::Sender<()>,
}

impl Output {
    fn forward(self, mut pipe: impl Read + AsFd, kind: Kind) {
        let mut buffer = vec![0; CHUNK_BYTES];
        let mut late_bytes = 0;
        while late_bytes < PIPE_BYTES {
            let is_late = self.ended_at.get().is_some_and(|at| at.elapsed() >= LINGER);
            if !os::is_readable_within(pipe.as_fd(), if is_late { Duration::ZERO } else { LINGER / 2 }) {
                if is_late {
                    break;
                }
                continue;
            }
            match pipe.read(&mut buffer) {
                Ok(count @ 1..) if self.channel.send_chunk(kind, &buffer[..count]) => {
                    late_bytes += if is_late { count } else { 0 };
                }
                _ => return,
            }
        }
        // A daemon still has the pipe, and would die of SIGPIPE if nobody read it.
        drop(self);
        _ = io::copy(&mut pipe, &mut io::sink());
    }
}
