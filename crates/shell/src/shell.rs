//! The state of one shell process.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use tenantbox_command::{Budget, Pid, Process, Status, is_utf8_locale};
use tenantbox_format::time::{self, TimeZone};

use crate::buffers::Buffers;
use crate::exec::{Frame, Functions, Hashed, Jobs, MOST_DESCRIPTORS, RegexCache, Traps};
use crate::name::known;
use crate::options::Options;
use crate::syntax::Aliases;
use crate::syntax::ast::Command;
use crate::variables::{Attributes, Element, Variables};

/// What a subshell has in common with its parent for good.
pub(crate) struct Script {
    /// `$0`
    pub name: Vec<u8>,
    /// `$$`
    pub pid: u32,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    File,
    Argument,
    Stdin,
}

impl Origin {
    /// How it shows in `$-`.
    pub(crate) fn letter(self) -> &'static str {
        match self {
            Self::File => "",
            Self::Argument => "c",
            Self::Stdin => "s",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Shell {
    pub process: Process,
    pub budget: Budget,
    pub pid: Rc<Pid>,
    pub script: Rc<Script>,
    pub buffers: Buffers,

    // What a script sets.
    pub variables: Variables,
    pub functions: Functions,
    pub aliases: Arc<Aliases>,
    pub options: Options,
    pub traps: Traps,
    pub positional: Rc<VecDeque<Vec<u8>>>,
    /// As `cd` was given it, with its symlinks.
    pub cwd: Arc<[u8]>,
    /// Below the working directory, the top first.
    pub pushed_directories: Vec<Vec<u8>>,

    // What commands leave behind.
    pub status: Status,
    pub pipe_statuses: Vec<Status>,
    pub last_argument: Vec<u8>,
    pub last_background: Option<u32>,
    pub jobs: Jobs,
    pub hashed: Rc<Hashed>,
    pub regexes: RegexCache,
    /// The seed and the last number drawn, once `$RANDOM` has been used.
    pub random: Cell<Option<(u32, u32)>>,
    /// How far `getopts` is into a cluster such as `-abc`.
    pub getopts_offset: usize,
    /// `ulimit -n`
    pub descriptor_limit: i32,

    // Where the interpreter is.
    pub line: u32,
    pub frames: Rc<Vec<Frame>>,
    pub current_command: Option<Arc<Command>>,
    pub builtin_name: Option<&'static str>,
    pub loop_depth: u32,
    pub subshell_depth: u32,
    pub arithmetic_depth: u32,
    /// How often `set -x` repeats its prefix.
    pub trace_depth: usize,
    /// The status is being tested, so `set -e` and the ERR trap do not apply.
    pub is_tested: bool,
    /// Otherwise a background job reads from `/dev/null`.
    pub has_redirected_stdin: bool,
    /// This process is a job that runs one command, which therefore takes its id.
    pub execs_directly: bool,

    // What the command being run has gathered.
    pub has_substituted: bool,
    /// The descriptors of its process substitutions.
    pub substitutions: Vec<i32>,
    /// The `name=(...)` arguments of `declare`, by the text that stands for them.
    pub array_arguments: VecDeque<(Vec<u8>, Vec<Element>)>,
}

impl Shell {
    pub(crate) fn new(process: Process, name: &[u8], origin: Origin, variables: Variables) -> Self {
        let budget = process.budget().clone();
        let pid = process.system.pids.adopt(&budget);
        Self {
            script: Rc::new(Script { name: name.to_vec(), pid: pid.number, origin }),
            frames: Rc::new(if origin == Origin::File { vec![Frame::main(name)] } else { Vec::new() }),
            cwd: process.files.cwd().into(),
            process,
            budget,
            pid,
            buffers: Buffers::default(),
            variables,
            functions: Functions::default(),
            aliases: Arc::default(),
            options: Options::default(),
            traps: Traps::default(),
            positional: Rc::default(),
            pushed_directories: Vec::new(),
            status: 0,
            pipe_statuses: Vec::new(),
            last_argument: name.to_vec(),
            last_background: None,
            jobs: Jobs::default(),
            hashed: Rc::default(),
            regexes: RegexCache::default(),
            random: Cell::new(None),
            getopts_offset: 0,
            descriptor_limit: MOST_DESCRIPTORS,
            line: 0,
            current_command: None,
            builtin_name: None,
            loop_depth: 0,
            subshell_depth: 0,
            arithmetic_depth: 0,
            trace_depth: 1,
            is_tested: false,
            has_redirected_stdin: false,
            execs_directly: false,
            has_substituted: false,
            substitutions: Vec::new(),
            array_arguments: VecDeque::new(),
        }
    }

    /// A subshell.
    pub(crate) fn fork(&mut self) -> Self {
        self.variables.share();
        let mut child = self.clone();
        child.pid = self.process.system.pids.issue(&self.budget);
        child.traps.enter_subshell(self.options, &child.pid);
        child.jobs.enter_subshell();
        child.random.set(None);
        child.subshell_depth += 1;
        child.builtin_name = None;
        child.execs_directly = false;
        child
    }

    /// Whether text is UTF-8 characters, and not bytes.
    pub(crate) fn is_utf8(&self) -> bool {
        is_utf8_locale(
            [&known::LC_ALL, &known::LC_CTYPE, &known::LANG].into_iter().filter_map(|name| self.variables.text(name)),
        )
    }

    /// As for any program, only an exported `TZ` counts.
    pub(crate) fn time_zone(&self) -> TimeZone {
        let exported = self.variables.get(&known::TZ).filter(|variable| variable.has(Attributes::EXPORT));
        time::zone(exported.and_then(|variable| variable.value.as_scalar()))
    }
}
