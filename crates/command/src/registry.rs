use std::sync::Arc;

use hashbrown::HashMap;

use crate::{Context, Result, Status};

/// Anything that can be run by name.
pub trait Runnable: Send + Sync {
    fn run(&self, context: &mut Context) -> Result<Status>;

    /// The exit status after an [`Error`](crate::Error) that names none.
    fn failure_status(&self) -> Status {
        1
    }
}

/// A command that comes with the sandbox.
#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    main: fn(&mut Context) -> Result<Status>,
    failure_status: Status,
}

impl Command {
    pub const fn new(name: &'static str, main: fn(&mut Context) -> Result<Status>) -> Self {
        Self { name, main, failure_status: 1 }
    }

    /// For commands such as `grep`, where 1 is an answer and trouble is something else.
    pub const fn failing_with(self, failure_status: Status) -> Self {
        Self { failure_status, ..self }
    }
}

impl Runnable for Command {
    fn run(&self, context: &mut Context) -> Result<Status> {
        (self.main)(context)
    }

    fn failure_status(&self) -> Status {
        self.failure_status
    }
}

/// The programs in `/usr/bin`: the sandbox's own, shared by all homes, under those that one host added.
#[derive(Clone, Default)]
pub struct Registry {
    standard: Arc<HashMap<&'static [u8], Arc<dyn Runnable>>>,
    custom: HashMap<Vec<u8>, Arc<dyn Runnable>>,
}

impl Registry {
    pub fn new(commands: impl IntoIterator<Item = Command>) -> Self {
        let entry = |command: Command| (command.name.as_bytes(), Arc::new(command) as Arc<dyn Runnable>);
        Self { standard: Arc::new(commands.into_iter().map(entry).collect()), custom: HashMap::new() }
    }

    /// It wins over a standard command, or a shell builtin, of the same name.
    pub fn add_custom(&mut self, name: &str, command: Arc<dyn Runnable>) {
        self.custom.insert(name.into(), command);
    }

    pub fn is_custom(&self, name: &[u8]) -> bool {
        !self.custom.is_empty() && self.custom.contains_key(name)
    }

    pub fn get(&self, name: &[u8]) -> Option<&Arc<dyn Runnable>> {
        self.custom.get(name).or_else(|| self.standard.get(name))
    }

    /// In byte order.
    pub fn names(&self) -> Vec<&[u8]> {
        let mut names: Vec<_> = self.standard.keys().copied().chain(self.custom.keys().map(Vec::as_slice)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
