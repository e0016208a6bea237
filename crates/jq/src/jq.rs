//! The `jq` command.

mod inputs;
mod options;

use std::cell::RefCell;

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{self as command, Context, Error, Status};

use self::inputs::InputFiles;
use self::options::Options;
pub use self::options::{define_variable, read_text};
use crate::compile::{Compiler, Language};
use crate::exception::{Result, error};
use crate::json;
use crate::program::{NodeId, Program};
use crate::run::{Inputs, Machine};
use crate::value::{Text, Value};

pub const USAGE_FAILURE: Status = 2;
const COMPILE_FAILURE: Status = 3;
const NO_OUTPUT: Status = 4;
const RUN_FAILURE: Status = 5;

pub fn main(context: &mut Context) -> command::Result<Status> {
    let options = Options::parse(context)?;
    let (program, start) = compile(context, &options)?;
    let inputs = RefCell::new(InputFiles::new(context.process, &options));
    let mut machine = Machine::new(&program, context.process, &inputs);
    machine.search_list = &options.search_list;
    let mut run = Run { machine: &machine, start, options: &options, buffer: Vec::new(), last_output: None };
    let outcome = run.all_inputs(&inputs);
    machine.stdout.borrow_mut().flush()?;
    let status = outcome?;
    Ok(if inputs.borrow().has_unreadable_file() { USAGE_FAILURE } else { status })
}

fn compile(context: &mut Context, options: &Options) -> command::Result<(Program, NodeId)> {
    let (text, directory) = match options.filter {
        Some(file) if options.is_filter_in_file => (read_text(context, file)?, path::dirname(file)),
        filter => (Text::lossy(filter.unwrap_or(b".")), &b"."[..]),
    };
    let mut compiler = Compiler::new(context.process, &options.search_list);
    for (name, value) in options.named.entries() {
        compiler.define_constant(name.clone(), value.clone());
    }
    let arguments = [("positional", options.positional.clone().into()), ("named", options.named.clone().into())];
    compiler.define_constant("ARGS".into(), Value::object(arguments));
    compiler.compile(text.as_str(), Language::Jq, directory).or_else(|exception| {
        context.write_stderr(&exception.message()?);
        Err(Error::Exit(COMPILE_FAILURE))
    })
}

struct Run<'a> {
    machine: &'a Machine<'a>,
    start: NodeId,
    options: &'a Options<'a>,
    buffer: Vec<u8>,
    /// Whether it was true, for `--exit-status`.
    last_output: Option<bool>,
}

impl Run<'_> {
    /// The status is that of the last input.
    fn all_inputs(&mut self, inputs: &RefCell<InputFiles>) -> Result<Status> {
        let mut has_failed = self.options.is_null_input && !self.one_input(Value::Null, inputs)?;
        while !self.options.is_null_input {
            match inputs.next() {
                Ok(Some(input)) => has_failed = !self.one_input(input, inputs)?,
                Ok(None) => break,
                Err(exception) => {
                    let ignoring = if self.options.is_sequence { "ignoring " } else { "" };
                    self.machine
                        .write_stderr(format!("jq: {ignoring}parse error: {}\n", exception.message()?).as_bytes())?;
                    if !self.options.is_sequence {
                        return Ok(RUN_FAILURE);
                    }
                }
            }
        }
        Ok(match self.last_output {
            _ if has_failed => RUN_FAILURE,
            None if self.options.sets_exit_status => NO_OUTPUT,
            Some(false) if self.options.sets_exit_status => 1,
            _ => 0,
        })
    }

    /// Says whether the filter ran without an error.
    fn one_input(&mut self, input: Value, inputs: &RefCell<InputFiles>) -> Result<bool> {
        let machine = self.machine;
        let Err(exception) = machine.start(self.start, input, |output| self.print(&output)) else { return Ok(true) };
        let raised = exception.caught()?;
        let remark = if raised.as_text().is_some() { "" } else { " (not a string)" };
        let lead = format!("jq: error (at {}){remark}: ", inputs.borrow().position());
        machine.write_stderr(&[lead.as_bytes(), &json::to_string(machine.budget, &raised)?, b"\n"].concat())?;
        Ok(false)
    }

    fn print(&mut self, output: &Value) -> Result<()> {
        let (options, stdout) = (self.options, &mut *self.machine.stdout.borrow_mut());
        match output {
            Value::String(text) if options.is_raw_output && !options.style.is_ascii => {
                if options.terminator == b"\0" && text.find_byte(0).is_some() {
                    return Err(error("Cannot dump a string containing NUL with --raw-output0 option"));
                }
                stdout.write(text)?;
            }
            _ => {
                if options.is_sequence {
                    stdout.write_byte(json::RECORD_SEPARATOR)?;
                }
                json::print(self.machine.budget, output, &options.style, &mut self.buffer, stdout)?;
            }
        }
        self.last_output = Some(output.is_truthy());
        stdout.write(options.terminator)?;
        if options.is_unbuffered {
            stdout.flush()?;
        }
        Ok(())
    }
}
