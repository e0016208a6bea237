//! The programs that a script starts. Each is a task of the call, under the same guard and limits.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tenantbox_command::budget::Task;
use tenantbox_command::{Budget, DEFAULT_PATH, Errno, Pid, Process, Result, Status, Stop};

/// The highest number that `PidTable` takes.
const LAST_SIGNAL: u8 = 63;

pub struct Children {
    /// The interpreter's own id.
    pub parent: Rc<Pid>,
    running: HashMap<u32, Child>,
}

struct Child {
    task: Task<std::result::Result<Status, Stop>>,
    budget: Budget,
}

impl Children {
    pub fn of(process: &Process) -> Self {
        Self { parent: process.system.pids.adopt(process.budget()), running: HashMap::new() }
    }

    /// Fails as `execvp` would, before there is a child.
    pub fn spawn(&mut self, process: Process, program: &[u8], argv: Vec<Vec<u8>>) -> Result<u32> {
        let (system, budget) = (process.system.clone(), process.budget().clone());
        system.guard.check(&argv, &process.files)?;
        let search_path = process.env.get("PATH").unwrap_or(DEFAULT_PATH.as_bytes());
        let program = process.load(&process.locate(program, search_path).ok_or(Errno::NotFound)?, argv)?;
        let pid = system.pids.issue(&budget);
        let held = pid.clone();
        let run = move || {
            let _alive = held;
            process.run(program)
        };
        let task = budget.spawn(run).map_err(|_| Errno::TryAgain)?;
        pid.own(task.id());
        pid.vacate();
        self.running.insert(pid.number, Child { task, budget });
        Ok(pid.number)
    }

    /// The status as `waitpid` encodes it, or `None` if the child is still running.
    pub fn wait(&mut self, number: u32, timeout: Option<Duration>) -> Result<Option<u16>> {
        let child = self.running.get(&number).ok_or(Errno::NotFound)?;
        child.budget.yield_now()?;
        if !child.task.wait(timeout.map(|timeout| Instant::now() + timeout))? {
            return Ok(None);
        }
        match self.running.remove(&number).ok_or(Errno::NotFound)?.task.join()? {
            Ok(status) => Ok(Some(u16::from(status) << 8)),
            Err(Stop::Killed(signal)) => Ok(Some(signal.into())),
            Err(stop) => Err(stop.into()),
        }
    }

    pub fn kill(&self, process: &Process, number: u32, signal: u8) -> Result<()> {
        if signal > LAST_SIGNAL {
            return Err(Errno::Invalid.into());
        }
        if process.system.pids.send(process.budget(), number, signal) { Ok(()) } else { Err(Errno::NotFound.into()) }
    }
}
