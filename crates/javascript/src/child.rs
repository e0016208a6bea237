//! Child processes, which are the sandbox's own commands.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use tenantbox_command::{Descriptors, Errno, Error, Process, Stop, Stream};

use crate::reply::{Answer, Failure, json};
use crate::system::System;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    argv: Vec<String>,
    cwd: String,
    env: BTreeMap<String, String>,
    /// The script's descriptor for each of the child's. `None` is `/dev/null`.
    stdio: [Option<i32>; 3],
    /// The script gives these up, so that a pipe closes when the child ends.
    hand_over: Vec<i32>,
}

impl System {
    /// Runs the command to its end, under the same guard as any other.
    pub fn run_child(&self, command: Command) -> Answer {
        let [stdin, stdout, stderr] = command.stdio.map(|fd| fd.map_or(Ok(Stream::null()), |fd| self.stream(fd)));
        command.hand_over.iter().try_for_each(|&fd| self.close(fd).map(drop))?;
        if command.argv.iter().any(|word| word.contains('\0')) {
            return Err(Errno::Invalid.into());
        }
        let mut child = Process {
            system: self.process.borrow().system.clone(),
            files: self.files(),
            env: command.env.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            descriptors: Descriptors::standard(stdin?, stdout?, stderr?),
        };
        child.files.chdir(command.cwd.as_bytes())?;
        match child.exec(command.argv.into_iter().map(String::into_bytes).collect()) {
            Ok(status) => json(json!({ "status": status })),
            Err(Error::Stopped(Stop::Killed(signal))) => json(json!({ "signal": signal })),
            Err(error) => Err(Failure::from(error)),
        }
    }
}
