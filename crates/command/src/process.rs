use std::rc::Rc;
use std::sync::Arc;

use tenantbox_budget::{Budget, Stop};
use tenantbox_fs::{self as fs, Device, Errno, FileKind, Files, Metadata, OpenOptions, Opened};

use crate::stream::Kind;
use crate::{Descriptors, Env, PidTable, Registry, Stream};

/// Sees each command, builtins too, once its arguments are expanded and before it runs.
pub trait CommandGuard {
    fn check(&self, argv: &[Vec<u8>], files: &Files) -> Result<(), Stop>;

    /// Sees a command that the shell has expanded. `variables` gives the names of those that went into it.
    fn check_variables(&self, argv: &[Vec<u8>], variables: &dyn Fn() -> Vec<Vec<u8>>) -> Result<(), Stop>;
}

/// What all the processes of one call share.
pub struct System {
    pub budget: Budget,
    pub registry: Arc<Registry>,
    pub guard: Rc<dyn CommandGuard>,
    pub pids: PidTable,
}

impl System {
    pub fn new(budget: Budget, registry: Arc<Registry>, guard: Rc<dyn CommandGuard>) -> Rc<Self> {
        Rc::new(Self { budget, registry, guard, pids: PidTable::default() })
    }
}

/// What a child inherits. To run a command with other streams or variables, change a clone and [`exec`](Self::exec).
#[derive(Clone)]
pub struct Process {
    pub system: Rc<System>,
    pub files: Files,
    pub env: Env,
    pub descriptors: Descriptors,
}

impl Process {
    pub fn budget(&self) -> &Budget {
        &self.system.budget
    }

    /// A closed descriptor gives a stream that fails each read and write.
    pub fn stream(&self, number: i32) -> Stream {
        self.descriptors.get(number).cloned().unwrap_or_else(|| Stream::new(Kind::Closed))
    }

    /// Opens a file or a device, such as `/dev/null` or the `/dev/fd/63` of a process substitution.
    pub fn open(&self, path: &[u8], options: OpenOptions) -> fs::Result<Stream> {
        Ok(match self.files.open(path, options)? {
            Opened::File(file) => file.into(),
            Opened::Device(Device::Null) => Stream::null(),
            Opened::Device(Device::Zero) => Stream::new(Kind::Zero),
            Opened::Device(Device::Full) => Stream::new(Kind::Full),
            Opened::Device(Device::Random) => Stream::new(Kind::Random),
            Opened::Device(Device::Descriptor(number)) => self.descriptors.get(number).ok_or(Errno::NotFound)?.clone(),
        })
    }

    /// Like `Files::stat`, but `/dev/stdin` and `/dev/fd/N` describe what this process has open there.
    pub fn stat(&self, path: &[u8]) -> fs::Result<Metadata> {
        let metadata = self.files.stat(path)?;
        if metadata.kind != FileKind::Fifo {
            return Ok(metadata);
        }
        let stream = self.open(path, OpenOptions::READ)?;
        match stream.file() {
            Some(file) => file.metadata(),
            None if stream.is_pipe() => Ok(metadata),
            None => self.files.stat(b"/dev/null"),
        }
    }
}
