//! The variables that bash defines itself.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::time::Instant;

use tenantbox_command::fs::{Timestamp, USER_ID};
use tenantbox_command::{DEFAULT_PATH, Env};

use super::{Attributes, Value, Variables, Where};
use crate::exec::{Frame, exported_function_name};
use crate::name::{Name, known};
use crate::shell::Shell;
use crate::syntax::print;
use crate::text::decimal;

#[derive(Clone, Copy)]
pub(crate) enum Dynamic {
    LastArgument,
    Command,
    CallerLines,
    Sources,
    Functions,
    Subshell,
    Pid,
    ShellOptions,
    BashOptions,
    DirectoryStack,
    EpochSeconds,
    EpochMicroseconds,
    Line,
    PipeStatus,
    Random,
    SecureRandom,
    /// Counts up from this value at that time.
    Seconds(i64, Instant),
}

static DEFAULTS: LazyLock<Variables> = LazyLock::new(|| {
    let text = |text: &str| Value::Scalar(text.into());
    let constant = Attributes::READONLY;
    let constant_number = constant.with(Attributes::INTEGER);
    let user = Value::Scalar(decimal(USER_ID));
    let machine = "x86_64-pc-linux-gnu";
    let version = Value::list(["5", "2", "15", "1", "release", machine].map(Vec::from));
    let plain = [
        ("BASH", text("/usr/bin/bash")),
        ("BASH_VERSION", text("5.2.15(1)-release")),
        ("GROUPS", Value::list([decimal(USER_ID)])),
        ("HOSTNAME", text("sandbox")),
        ("HOSTTYPE", text("x86_64")),
        ("IFS", text(" \t\n")),
        ("MACHTYPE", text(machine)),
        ("OPTERR", text("1")),
        ("OSTYPE", text("linux-gnu")),
        ("PATH", text(DEFAULT_PATH)),
        ("PS4", text("+ ")),
        ("SHELL", text("/bin/bash")),
        ("TERM", text("dumb")),
        ("_", Value::Dynamic(Dynamic::LastArgument)),
        ("BASH_COMMAND", Value::Dynamic(Dynamic::Command)),
        ("BASH_LINENO", Value::Dynamic(Dynamic::CallerLines)),
        ("BASH_SOURCE", Value::Dynamic(Dynamic::Sources)),
        ("BASH_SUBSHELL", Value::Dynamic(Dynamic::Subshell)),
        ("BASHPID", Value::Dynamic(Dynamic::Pid)),
        ("DIRSTACK", Value::Dynamic(Dynamic::DirectoryStack)),
        ("EPOCHREALTIME", Value::Dynamic(Dynamic::EpochMicroseconds)),
        ("EPOCHSECONDS", Value::Dynamic(Dynamic::EpochSeconds)),
        ("FUNCNAME", Value::Dynamic(Dynamic::Functions)),
        ("LINENO", Value::Dynamic(Dynamic::Line)),
        ("PIPESTATUS", Value::Dynamic(Dynamic::PipeStatus)),
        ("RANDOM", Value::Dynamic(Dynamic::Random)),
        ("SRANDOM", Value::Dynamic(Dynamic::SecureRandom)),
    ];
    let marked = [
        ("BASH_VERSINFO", version, constant),
        ("BASHOPTS", Value::Dynamic(Dynamic::BashOptions), constant),
        ("SHELLOPTS", Value::Dynamic(Dynamic::ShellOptions), constant),
        ("EUID", user.clone(), constant_number),
        ("UID", user, constant_number),
        ("PPID", text("1"), constant_number),
        ("OPTIND", text("1"), Attributes::INTEGER),
        ("OLDPWD", Value::Unset, Attributes::EXPORT),
    ];
    let mut variables = Variables::default();
    for (name, value, attributes) in
        plain.into_iter().map(|(name, value)| (name, value, Attributes::NONE)).chain(marked)
    {
        let name = Name::fixed(name);
        variables.force(&name, value);
        variables.change_attributes(&name, Where::Global, attributes, Attributes::NONE);
    }
    variables.share();
    variables
});

impl Variables {
    /// What a new shell starts with. A name that no script could spell is kept too, for its children.
    pub(crate) fn inheriting(env: &Env) -> Self {
        let mut variables = DEFAULTS.clone();
        variables.force(&Name::fixed("SECONDS"), Value::Dynamic(Dynamic::Seconds(0, Instant::now())));
        for (name, value) in env.iter().filter(|(name, _)| exported_function_name(name).is_none()) {
            let name = Name::new(name);
            let is_computed = variables
                .get(&name)
                .is_some_and(|own| own.has(Attributes::READONLY) || matches!(own.value, Value::Dynamic(_)));
            if !is_computed && name != known::IFS && name != known::OPTIND {
                variables.export(&name, Where::Global, value);
            }
        }
        let level = env.get("SHLVL").and_then(crate::text::parse_integer).unwrap_or(0);
        variables.export(&known::SHLVL, Where::Global, &decimal(level.saturating_add(1)));
        variables
    }
}

impl Shell {
    pub(super) fn dynamic_value(&self, dynamic: Dynamic) -> Value {
        let frames = || self.frames.iter().rev();
        Value::Scalar(match dynamic {
            Dynamic::CallerLines => return Value::list(frames().map(|frame| decimal(frame.caller_line))),
            Dynamic::Sources => return self.list_of(frames().map(|frame| &frame.source[..])),
            Dynamic::Functions if !self.is_in_function() => return Value::Unset,
            Dynamic::Functions => return self.list_of(frames().map(Frame::name)),
            Dynamic::DirectoryStack => return Value::list(self.directory_stack()),
            Dynamic::PipeStatus => return Value::list(self.pipe_statuses.iter().copied().map(decimal)),
            Dynamic::LastArgument => self.last_argument.clone(),
            Dynamic::Command => self.current_command.as_deref().map(print::head).unwrap_or_default(),
            Dynamic::Subshell => decimal(self.subshell_depth),
            Dynamic::Pid => decimal(self.pid.number),
            Dynamic::ShellOptions => self.options.enabled_names(crate::options::SET_OPTIONS),
            Dynamic::BashOptions => self.options.enabled_names(crate::options::SHOPT_OPTIONS),
            Dynamic::EpochSeconds => decimal(Timestamp::now().seconds()),
            Dynamic::EpochMicroseconds => {
                let microseconds = Timestamp::now().0 / 1000;
                format!("{}.{:06}", microseconds / 1_000_000, microseconds % 1_000_000).into()
            }
            Dynamic::Line => decimal(self.line),
            Dynamic::Random => decimal(self.next_random()),
            Dynamic::SecureRandom => decimal(entropy()),
            Dynamic::Seconds(start, since) => decimal(start.saturating_add(since.elapsed().as_secs() as i64)),
        })
    }

    /// Thousands of frames may share one long name. If its copies do not fit, the call ends at its next poll.
    fn list_of<'a>(&self, items: impl Iterator<Item = &'a [u8]> + Clone) -> Value {
        let fits = self.budget.reserve(items.clone().map(<[u8]>::len).sum()).is_ok();
        if fits { Value::list(items.map(<[u8]>::to_vec)) } else { Value::Unset }
    }

    /// Most ignore what is assigned to them.
    pub(super) fn assign_dynamic(&mut self, name: &Name, dynamic: Dynamic, text: &[u8]) {
        let number = crate::text::parse_integer(text).unwrap_or(0);
        match dynamic {
            Dynamic::Random => self.random.set(Some((number as u32, 0))),
            Dynamic::Seconds(..) => {
                self.variables.force(name, Value::Dynamic(Dynamic::Seconds(number, Instant::now())))
            }
            _ => {}
        }
    }

    /// The Park-Miller generator, folded as bash folds it, so that a seeded script draws the same numbers.
    fn next_random(&self) -> u32 {
        let (mut seed, previous) = self.random.get().unwrap_or_else(|| (entropy(), 0));
        loop {
            let state = if seed == 0 { 123_459_876 } else { u64::from(seed) };
            seed = (state * 16807 % 0x7fff_ffff) as u32;
            let number = ((seed >> 16) ^ (seed & 0xffff)) & 0x7fff;
            if number != previous {
                self.random.set(Some((seed, number)));
                return number;
            }
        }
    }
}

fn entropy() -> u32 {
    RandomState::new().hash_one(()) as u32
}
