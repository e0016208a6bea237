//! Runs a [`Program`]: its state, and the course of a run from `BEGIN` to `END`.

mod builtins;
mod calls;
mod conditions;
mod expressions;
mod input;
mod matching;
mod output;
mod places;
mod settings;
mod sorting;
mod statements;
mod time;

use std::fmt::Display;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::fs::USER_ID;
use tenantbox_command::{Budget, Context, Error, Result, Status, abridged};
use tenantbox_format::time::TimeZone;

use self::input::MainInput;
use self::settings::Settings;
use crate::data::{ArrayRef, Encoding, Record, Rulers, Text, Value};
use crate::halt::{Failure, Halt, Run, fatal};
use crate::io::Redirections;
use crate::random::Random;
use crate::regex::{Regex, RegexCache};
use crate::syntax::tree::{Function, Place, Program, Statement};
use crate::syntax::{Position, Predefined, is_name, unescape};

/// What the command line gives a program.
pub struct Invocation<'a> {
    pub assignments: Vec<(&'a [u8], &'a [u8])>,
    pub operands: &'a [&'a [u8]],
}

pub struct Interpreter<'a, 'c> {
    context: &'a mut Context<'c>,
    budget: &'c Budget,
    program: &'a Program,
    encoding: Encoding,
    rulers: Rulers,
    /// The globals, and on top of them a stack of parameters and of arguments to `printf`.
    variables: Vec<Value>,
    /// The running function, and where its parameters start in `variables`.
    function: Option<&'a Function>,
    frame: usize,
    /// A stack of strings under construction: note the length, append, and cut back to that length.
    scratch: Vec<u8>,
    return_value: Value,
    record: Record,
    settings: Settings,
    input: MainInput,
    redirections: Redirections,
    regex_cache: RegexCache,
    /// [`Program::regexes`], compiled as `IGNORECASE` now asks.
    literal_regexes: Vec<Rc<Regex>>,
    ranges_under_way: Vec<bool>,
    seed: f64,
    /// Made at the first `rand` after a seed.
    random: Option<Box<Random>>,
    /// The last value of `TZ`, and what it means.
    zone: Option<(Text, TimeZone)>,
    /// Of the running statement, for messages.
    position: Option<Position>,
    exit_status: Status,
}

impl<'a, 'c> Interpreter<'a, 'c> {
    pub fn new(context: &'a mut Context<'c>, program: &'a Program, encoding: Encoding) -> Self {
        let budget = context.budget;
        let environment = ArrayRef::default();
        let mut variables = vec![Value::Unset; program.globals.all().len()];
        variables[Predefined::Environ as usize] = Value::Array(environment.clone());
        Self {
            context,
            budget,
            program,
            encoding,
            rulers: Rulers::default(),
            variables,
            function: None,
            frame: 0,
            scratch: Vec::new(),
            return_value: Value::Unset,
            record: Record::new(budget),
            settings: Settings::default(),
            input: MainInput::default(),
            redirections: Redirections::new(environment),
            regex_cache: RegexCache::new(encoding, budget),
            literal_regexes: Vec::new(),
            ranges_under_way: vec![false; program.range_count],
            seed: 1.0,
            random: None,
            zone: None,
            position: None,
            exit_status: 0,
        }
    }

    pub fn run(mut self, invocation: &Invocation) -> Result<Status> {
        let outcome = match self.prepare(invocation).and_then(|()| self.run_rules()) {
            Err(Halt::Failed(failure)) => Err(match *failure {
                Failure::Command(error) => error,
                Failure::Fatal(message) => {
                    self.say(format_args!("fatal: {message}"));
                    Error::Exit(2)
                }
            }),
            _ => Ok(self.exit_status),
        };
        let closed = self.redirections.close_all(self.budget);
        outcome.and_then(|status| closed.map(|()| status))
    }

    fn prepare(&mut self, invocation: &Invocation) -> Run<()> {
        self.compile_literal_regexes()?;
        self.set_defaults();
        self.fill_arrays(invocation.operands)?;
        invocation.assignments.iter().try_for_each(|(name, value)| self.assign_from_command_line(name, value))
    }

    fn fill_arrays(&mut self, operands: &[&[u8]]) -> Run<()> {
        let (budget, name) = (self.budget, self.context.name());
        let arguments = self.predefined_array(Predefined::Argv)?;
        for (index, word) in [name.as_bytes()].iter().chain(operands).enumerate() {
            arguments.borrow_mut().insert(index, Value::Input(Text::within(budget, word)?), budget)?;
        }
        self.set(Predefined::Argc, operands.len() + 1);
        let environment = self.predefined_array(Predefined::Environ)?;
        for (name, value) in self.context.env.iter() {
            environment.borrow_mut().insert(Text::new(name), Value::Input(Text::within(budget, value)?), budget)?;
        }
        let texts = [("FS", "FS"), ("platform", "posix"), ("strftime", time::DEFAULT_FORMAT), ("version", "5.2.1")];
        let ids = ["uid", "euid", "gid", "egid"].map(|name| (name, Value::Number(USER_ID.into())));
        let pid = ("pid", Value::Number(budget.task_id().map_or(1, |task| task.0) as f64));
        let facts = self.predefined_array(Predefined::Procinfo)?;
        for (name, value) in texts.map(|(name, text)| (name, text.into())).into_iter().chain(ids).chain([pid]) {
            facts.borrow_mut().insert(name, value, budget)?;
        }
        Ok(())
    }

    fn assign_from_command_line(&mut self, name: &[u8], written: &[u8]) -> Run<()> {
        self.position = None;
        if !is_name(name) {
            return Err(fatal(format_args!("`{}' is not a legal variable name", name.as_bstr())));
        }
        let value = match written {
            [b'@', b'/', source @ .., b'/'] => Value::Regex(Text::new(source)),
            // A lone backslash is a usual field separator.
            b"\\" => Value::Input(Text::new(written)),
            _ => Value::Input(unescape(written, |warning| self.warn(warning)).into()),
        };
        self.program.globals.slot(name).map_or(Ok(()), |slot| self.assign(&Place::global(slot), value))
    }

    fn run_rules(&mut self) -> Run<()> {
        let program = self.program;
        let mut outcome = self.run_special_rule(&program.begin, "BEGIN");
        if outcome.is_ok() && program.reads_input {
            outcome = self.run_main_rules();
        }
        if let Ok(()) | Err(Halt::Exit) = outcome {
            self.commit_replacement()?;
            outcome = self.run_special_rule(&program.end, "END");
        }
        outcome
    }

    fn run_main_rules(&mut self) -> Run<()> {
        while self.read_main_record(None)? {
            match self.run_block(&self.program.main) {
                Ok(_) | Err(Halt::Next) => {}
                Err(Halt::NextFile) => self.finish_file()?,
                Err(halt) => return Err(halt),
            }
            // A `next` inside a function can leave an expression half done.
            self.scratch.clear();
        }
        Ok(())
    }

    fn run_special_rule(&mut self, body: &[Statement], name: &str) -> Run<()> {
        match self.run_block(body) {
            Err(Halt::Next) => Err(fatal(format_args!("`next' cannot be called from a `{name}' rule"))),
            Err(Halt::NextFile) if name != "BEGINFILE" => {
                Err(fatal(format_args!("`nextfile' cannot be called from a `{name}' rule")))
            }
            outcome => outcome.map(drop),
        }
    }

    fn get(&self, variable: Predefined) -> &Value {
        &self.variables[variable as usize]
    }

    fn set(&mut self, variable: Predefined, value: impl Into<Value>) {
        self.variables[variable as usize] = value.into();
    }

    fn predefined_array(&mut self, variable: Predefined) -> Run<ArrayRef> {
        self.array(&Place::global(variable as usize))
    }

    /// An element of `PROCINFO` or `ENVIRON`, as text.
    fn look_up(&mut self, array: Predefined, key: &str) -> Run<Option<Text>> {
        let value = self.predefined_array(array)?.borrow().get(&key.into()).cloned();
        value.map(|value| self.to_text(value)).transpose()
    }

    fn warn(&mut self, message: impl Display) {
        self.say(format_args!("warning: {message}"));
    }

    /// Writes a message, with where the program and its input are.
    fn say(&mut self, message: impl Display) {
        let place = self.position.map(|position| format!("{}: ", self.program.locate(position))).unwrap_or_default();
        let input = match (self.get(Predefined::Filename), self.get(Predefined::Fnr).to_number()) {
            (Value::Text(name) | Value::Input(name), count @ 1.0..) => {
                abridged(format_args!("(FILENAME={} FNR={count}) ", name.as_bstr()))
            }
            _ => String::new(),
        };
        self.context.warn(format_args!("{place}{input}{message}"));
    }
}
