//! Puts together the commands that start and follow a job.

use tenantbox_machine::quote;

use super::input::Delivery;
use crate::shell::{Command, Limits, compact};

/// What one read of a pipe can give.
const MOST_CHUNK_BYTES: usize = 64 << 10;
const BYTES_PER_BASE64_LINE: usize = 57;
const FEWEST_FILES_PER_REPLY: usize = 16;

/// The number of the next file of each stream.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub stdout: u64,
    pub stderr: u64,
}

pub struct Commands {
    /// The path that the job's files start with.
    pub job: String,
    pub limits: Limits,
}

impl Commands {
    /// Also follows the job from its start. `finished` are the names of jobs whose files can go.
    pub fn launch(&self, script: &str, input: Delivery, finished: &[String]) -> Command {
        let (input, parts) = match input {
            Delivery::Inline(input) => (input, 0),
            Delivery::Uploaded(parts) => (String::new(), parts),
        };
        let (job, chunk, window) = (quote(&self.job), self.chunk_bytes(), 2 * self.files_per_reply());
        let supervise = compact(include_str!("supervise.sh"));
        let supervisor = format!("job={job} parts={parts} chunk={chunk} window={window}\n{supervise}");
        let arguments: Vec<_> = [&supervisor, script].into_iter().chain(finished.iter().map(String::as_str)).collect();
        let steps = compact(concat!(include_str!("launch.sh"), include_str!("follow.sh")));
        Command { input, ..Command::new(self.variables(Position::default()) + &steps, &arguments) }
    }

    pub fn follow(&self, from: Position) -> Command {
        Command::new(self.variables(from) + &compact(include_str!("follow.sh")), &[])
    }

    fn variables(&self, Position { stdout, stderr }: Position) -> String {
        let (job, files) = (quote(&self.job), self.files_per_reply());
        let room = self.limits.reply_bytes.div_ceil(BYTES_PER_BASE64_LINE);
        let [patience, linger] = [self.limits.wait, self.limits.linger].map(|time| time.as_millis() / 10);
        format!("job={job} out={stdout} err={stderr} room={room} files={files} patience={patience} linger={linger}\n")
    }

    fn chunk_bytes(&self) -> usize {
        self.limits.reply_bytes.min(MOST_CHUNK_BYTES)
    }

    fn files_per_reply(&self) -> usize {
        (self.limits.reply_bytes / self.chunk_bytes()).max(FEWEST_FILES_PER_REPLY)
    }
}
