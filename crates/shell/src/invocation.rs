//! The programs that this crate puts in `/usr/bin`: `bash` itself, and the builtins that are also programs.

use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Command, Context, Errno, Reader, Result, Status};

use crate::builtins::{self, SetOptions};
use crate::exec::{Frame, Text};
use crate::flow::{Flow, Unwind};
use crate::name::{Name, known};
use crate::options::{Flag, SET_OPTIONS, SHOPT_OPTIONS};
use crate::shell::{Origin, Script, Shell};
use crate::text::decimal;
use crate::variables::{Attributes, Value, Variables, Where};

pub const COMMANDS: &[Command] = &[
    Command::new("bash", bash),
    Command::new("sh", bash),
    Command::new("[", builtin),
    Command::new("echo", builtin),
    Command::new("false", builtin),
    Command::new("kill", builtin),
    Command::new("printf", builtin),
    Command::new("pwd", builtin),
    Command::new("test", builtin),
    Command::new("true", builtin),
];

const VERSION: &str = "GNU bash, version 5.2.15(1)-release (x86_64-pc-linux-gnu), as tenantbox implements it\n";
const HELP: &str = "\
Usage: bash [OPTION]... [FILE [ARGUMENT]...]
       bash [OPTION]... -c COMMANDS [NAME [ARGUMENT]...]
Run the commands in FILE, in COMMANDS, or on standard input.

  -c             run COMMANDS
  -s             read standard input, and take the operands as arguments
  -i             expand aliases; there is no terminal to prompt at
  -n             only check the syntax
  -o, -O OPTION  turn on an option of `set' or of `shopt'; +o and +O turn it off
  -l, --login, --noprofile, --norc, --noediting
                 accepted: there are no start-up files
  --posix        as -o posix
The letters of `set', such as -e, -u and -x, work too.
";

fn new_shell(context: &Context) -> Shell {
    let mut shell =
        Shell::new(context.process.clone(), context.argv0, Origin::Stdin, Variables::inheriting(context.env));
    let is_here = |logical: &&[u8]| {
        logical.starts_with(b"/") && context.files.realpath(logical).is_ok_and(|real| real == context.files.cwd())
    };
    shell.settle_in(context.env.get("PWD").filter(is_here).unwrap_or(context.files.cwd()).into());
    shell
}

fn builtin(context: &mut Context) -> Result<Status> {
    let name = path::basename(context.argv0);
    let builtin = builtins::find(name).ok_or(Errno::NotFound)?;
    Ok(new_shell(context).run_to_exit(|shell| match context.args {
        [only] if only == b"--help" && name != b"test" => shell.print(builtin.help().as_bytes()).map(|()| 0),
        args => builtin.run(shell, args),
    })?)
}

fn bash(context: &mut Context) -> Result<Status> {
    let mut shell = new_shell(context);
    Ok(shell.finish(|shell| {
        shell.import(context)?;
        shell.start(context.args)
    })?)
}

impl Shell {
    fn import(&mut self, context: &Context) -> Flow<()> {
        let parent = self.process.system.pids.launcher.get().filter(|&parent| parent != self.pid.number);
        self.variables.force(&Name::fixed("PPID"), Value::Scalar(decimal(parent.unwrap_or(1))));
        for (variable, kind) in [("SHELLOPTS", SET_OPTIONS), ("BASHOPTS", SHOPT_OPTIONS)] {
            let Some(names) = context.env.get(variable) else { continue };
            names
                .split_str(":")
                .filter_map(|name| Flag::find(kind.clone(), name))
                .for_each(|flag| self.options.set(flag, true));
            self.variables.change_attributes(
                &Name::fixed(variable),
                Where::Global,
                Attributes::EXPORT,
                Attributes::NONE,
            );
        }
        context.env.iter().try_for_each(|(name, value)| self.import_function(name, value))
    }

    fn start(&mut self, mut args: &[Vec<u8>]) -> Flow<Status> {
        while let [option, rest @ ..] = args
            && let Some(long @ [_, ..]) = option.strip_prefix(b"--")
        {
            match long {
                b"help" => return self.print(HELP.as_bytes()).map(|()| 0),
                b"version" => return self.print(VERSION.as_bytes()).map(|()| 0),
                b"posix" => self.set_option(Flag::POSIX, true)?,
                b"verbose" => self.set_option(Flag::VERBOSE, true)?,
                b"login" | b"noprofile" | b"norc" | b"noediting" => {}
                _ => return Err(self.misused(format_args!("{}: invalid option", option.as_bstr()))),
            }
            args = rest;
        }
        let SetOptions { operands, startup_letters, .. } = self.apply_options(args, b"cilsO")?;
        if startup_letters.contains(&b'i') {
            self.options.set(Flag::EXPAND_ALIASES, true);
        }
        if let Some(file) = self.variables.text(&Name::fixed("BASH_ENV")).map(<[u8]>::to_vec)
            && let Ok(text) = self.read_file(&file)?
        {
            self.run_sourced(&file, &text)?;
        }
        let own_name = self.script.name.clone();
        match operands {
            [commands, rest @ ..] if startup_letters.contains(&b'c') => {
                let (name, args) = rest.split_first().unwrap_or((&own_name, &[]));
                self.become_script(name, Origin::Argument, args);
                self.variables.force(&Name::fixed("BASH_EXECUTION_STRING"), Value::Scalar(commands.clone()));
                self.run_text(commands, Text::Script)
            }
            [] if startup_letters.contains(&b'c') => Err(self.misused("-c: option requires an argument")),
            [file, args @ ..] if !startup_letters.contains(&b's') => {
                let text = self.read_script(file)?;
                self.become_script(file, Origin::File, args);
                self.run_text(&text, Text::Script)
            }
            args => {
                self.become_script(&own_name, Origin::Stdin, args);
                let text = Reader::new(self.process.stream(0), &self.budget)
                    .read_to_end()
                    .map_err(|error| self.unwind_for(error))?;
                self.run_stdin(text)
            }
        }
    }

    fn become_script(&mut self, name: &[u8], origin: Origin, args: &[Vec<u8>]) {
        self.script = Rc::new(Script { name: name.to_vec(), pid: self.pid.number, origin });
        self.positional = Rc::new(args.iter().cloned().collect());
        if origin == Origin::File {
            self.frames = Rc::new(vec![Frame::main(name)]);
        }
    }

    fn read_script(&mut self, file: &[u8]) -> Flow<tenantbox_command::Bytes> {
        let is_elsewhere = !file.contains(&b'/') && self.process.files.stat(file).is_err();
        let found = is_elsewhere.then(|| self.process.locate(file, self.variables.text(&known::PATH)?)).flatten();
        let (complaint, status) = match self.read_file(found.as_deref().unwrap_or(file))? {
            Ok(text) if !text.iter().take(80).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) => {
                return Ok(text);
            }
            Ok(_) => ("cannot execute binary file".into(), 126),
            Err(errno) => (errno.to_string(), if errno == Errno::NotFound { 127 } else { 126 }),
        };
        self.report(format_args!("{}: {complaint}", file.as_bstr()));
        Err(Unwind::Exit(status))
    }
}
