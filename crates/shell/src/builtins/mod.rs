//! The commands that are part of the shell.

mod alias;
mod control;
mod declare;
mod directories;
mod getopts;
mod jobs;
mod limits;
mod listing;
mod lookup;
mod mapfile;
mod options;
mod printf;
mod read;
mod set;
mod test;
mod trap;
mod unset;

use std::sync::LazyLock;

use bstr::ByteSlice;
use hashbrown::HashMap;
use tenantbox_command::Status;

pub(crate) use self::set::SetOptions;
use crate::flow::Flow;
use crate::shell::Shell;

type Args<'a> = &'a [Vec<u8>];

pub(crate) struct Builtin {
    name: &'static str,
    main: fn(&mut Shell, Args) -> Flow<Status>,
    /// What follows the name in its usage line.
    synopsis: &'static str,
    summary: &'static str,
}

const fn builtin(
    name: &'static str,
    main: fn(&mut Shell, Args) -> Flow<Status>,
    synopsis: &'static str,
    summary: &'static str,
) -> Builtin {
    Builtin { name, main, synopsis, summary }
}

#[rustfmt::skip]
static BUILTINS: &[Builtin] = &[
    builtin(".", control::source, "filename [arguments]", "Run a file's commands in this shell."),
    builtin(":", |_, _| Ok(0), "", "Do nothing."),
    builtin("[", test::bracket, "arg... ]", "Test a condition."),
    builtin("alias", alias::alias, "[-p] [name[=value] ... ]", "Define or show aliases."),
    builtin("bg", jobs::no_job_control, "[job_spec ...]", "Fails: a script has no job control."),
    builtin("break", control::break_loop, "[n]", "Leave a loop."),
    builtin("builtin", lookup::builtin, "[shell-builtin [arg ...]]", "Run a builtin, even if a function has its name."),
    builtin("caller", control::caller, "[expr]", "Show where the current function was called from."),
    builtin("cd", directories::cd, "[-L|[-P [-e]] [-@]] [dir]", "Change the working directory."),
    builtin("command", lookup::command, "[-pVv] command [arg ...]", "Run or describe a command, passing over functions."),
    builtin("compgen", listing::compgen, "[-abcdefkv] [-A action] [-W wordlist] [-G globpat] [-P prefix] [-S suffix] [word]", "List names of a kind."),
    builtin("continue", control::continue_loop, "[n]", "Go on to a loop's next round."),
    builtin("declare", declare::declare, "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]", "Set or show variables and their attributes."),
    builtin("dirs", directories::dirs, "[-clpv] [+N] [-N]", "Show the directory stack."),
    builtin("disown", jobs::disown, "[-h] [-ar] [jobspec ... | pid ...]", "Take jobs off the list."),
    builtin("echo", printf::echo, "[-neE] [arg ...]", "Write the arguments."),
    builtin("eval", control::eval, "[arg ...]", "Run the arguments as shell commands."),
    builtin("exec", control::exec, "[-cl] [-a name] [command [argument ...]] [redirection ...]", "Replace the shell with a command, or keep redirections."),
    builtin("exit", control::exit, "[n]", "End the shell."),
    builtin("export", declare::export, "[-fn] [name[=value] ...] or export -p", "Put variables in the environment."),
    builtin("false", |_, _| Ok(1), "", "Fail."),
    builtin("fg", jobs::no_job_control, "[job_spec]", "Fails: a script has no job control."),
    builtin("getopts", getopts::getopts, "optstring name [arg ...]", "Take the next option from the arguments."),
    builtin("hash", lookup::hash, "[-lr] [-p pathname] [-dt] [name ...]", "Remember or show where programs are."),
    builtin("help", help, "[-s] [pattern ...]", "Describe builtins."),
    builtin("history", listing::history, "[-c] [n]", "Shows nothing: a script has no history."),
    builtin("jobs", jobs::jobs, "[-lprs] [jobspec ...]", "List background jobs."),
    builtin("kill", jobs::kill, "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]", "Send a signal."),
    builtin("let", control::evaluate, "arg [arg ...]", "Evaluate arithmetic."),
    builtin("local", declare::local, "[option] name[=value] ...", "Make variables that belong to the function."),
    builtin("mapfile", mapfile::mapfile, mapfile::SYNOPSIS, "Read lines into an array."),
    builtin("popd", directories::popd, "[-n] [+N | -N]", "Take a directory off the stack."),
    builtin("printf", printf::printf, "[-v var] format [arguments]", "Write the arguments in a format."),
    builtin("pushd", directories::pushd, "[-n] [+N | -N | dir]", "Put a directory on the stack and go there."),
    builtin("pwd", directories::pwd, "[-LP]", "Show the working directory."),
    builtin("read", read::read, "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]", "Read a line into variables."),
    builtin("readarray", mapfile::mapfile, mapfile::SYNOPSIS, "Read lines into an array."),
    builtin("readonly", declare::readonly, "[-aAf] [name[=value] ...] or readonly -p", "Make variables unchangeable."),
    builtin("return", control::leave_function, "[n]", "Leave a function or a sourced file."),
    builtin("set", set::set, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]", "Set options and positional parameters."),
    builtin("shift", control::shift, "[n]", "Drop the first positional parameters."),
    builtin("shopt", set::shopt, "[-pqsu] [-o] [optname ...]", "Set or show shell options."),
    builtin("source", control::source, "filename [arguments]", "Run a file's commands in this shell."),
    builtin("test", test::test, "[expr]", "Test a condition."),
    builtin("times", limits::times, "", "Show processor times, which are not measured."),
    builtin("trap", trap::trap, "[-lp] [[arg] signal_spec ...]", "Run a command on a signal or an event."),
    builtin("true", |_, _| Ok(0), "", "Succeed."),
    builtin("type", lookup::describe, "[-afptP] name [name ...]", "Say what kind of command a name is."),
    builtin("typeset", declare::declare, "[-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]", "The same as declare."),
    builtin("ulimit", limits::ulimit, "[-SHacdfnstuv]", "Show resource limits."),
    builtin("umask", limits::umask, "[-p] [-S] [mode]", "Set or show the mask for new files' modes."),
    builtin("unalias", alias::unalias, "[-a] name [name ...]", "Remove aliases."),
    builtin("unset", unset::unset, "[-f] [-v] [-n] [name ...]", "Remove variables or functions."),
    builtin("wait", jobs::wait, "[-fn] [-p var] [id ...]", "Wait for background jobs."),
];

#[inline]
pub(crate) fn find(name: &[u8]) -> Option<&'static Builtin> {
    static BY_NAME: LazyLock<HashMap<&[u8], &Builtin>> =
        LazyLock::new(|| BUILTINS.iter().map(|builtin| (builtin.name.as_bytes(), builtin)).collect());
    BY_NAME.get(name).copied()
}

impl Builtin {
    pub(crate) fn run(&self, shell: &mut Shell, args: Args) -> Flow<Status> {
        let asks_for_help = args.first().is_some_and(|first| first == b"--help");
        shell.as_builtin(self.name, |shell| {
            if asks_for_help && ![":", "[", "echo", "false", "test", "true"].contains(&self.name) {
                return shell.print(self.help().as_bytes()).map(|()| 2);
            }
            (self.main)(shell, args)
        })
    }

    /// POSIX's special builtins.
    pub(crate) fn is_special(&self) -> bool {
        self.failure_is_fatal()
            || [".", ":", "eval", "exec", "exit", "shift", "source", "times", "trap"].contains(&self.name)
    }

    /// In POSIX mode.
    pub(crate) fn failure_is_fatal(&self) -> bool {
        ["break", "continue", "export", "readonly", "return", "set", "unset"].contains(&self.name)
    }

    fn usage(&self) -> String {
        format!("{} {}", self.name, self.synopsis).trim_end().into()
    }

    pub(crate) fn help(&self) -> String {
        format!("{}: {}\n    {}\n", self.name, self.usage(), self.summary)
    }
}

fn help(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "s")?;
    if options.operands.is_empty() {
        return BUILTINS.iter().try_for_each(|builtin| shell.print_line(&[builtin.usage().as_bytes()])).map(|()| 0);
    }
    shell.for_each(options.operands, |shell, topic| {
        let builtin =
            find(topic).ok_or_else(|| shell.fail(format_args!("no help topics match `{}'.", topic.as_bstr())))?;
        let help = builtin.help();
        shell.print(
            if options.has(b's') { help.split_inclusive('\n').next().unwrap_or_default() } else { &help }.as_bytes(),
        )
    })
}
