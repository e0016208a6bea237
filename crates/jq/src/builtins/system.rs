//! Errors, input, diagnostics and the environment.

use tenantbox_command::{Error, Process};

use super::{Builtin, defined, generator, of0, of1, signatures};
use crate::compile::module_metadata;
use crate::exception::{Cause, Exception, Result, error};
use crate::json;
use crate::run::Machine;
use crate::value::{Object, Text, Value};

pub const BUILTINS: &[Builtin] = &[
    of0("error", raise),
    of1("error", |machine, _, message| raise(machine, message)),
    of0("halt", |_, _| Err(Error::Exit(0).into())),
    defined("halt_error", &[], "halt_error(5)"),
    of1("halt_error", halt_error),
    of0("input", |machine, _| machine.inputs.next()?.ok_or_else(|| error("break"))),
    generator("inputs", 0, |machine, _, _, emit| {
        while let Some(value) = machine.inputs.next()? {
            machine.budget.poll()?;
            emit(value, ())?;
        }
        Ok(())
    }),
    of0("input_filename", |machine, _| Ok(machine.inputs.file_name())),
    of0("input_line_number", |machine, _| Ok(machine.inputs.line_number().into())),
    of0("debug", |machine, input| {
        write_line(machine, &vec!["DEBUG:".into(), input.clone()].into())?;
        Ok(input)
    }),
    defined("debug", &["messages"], "(messages | debug | empty), ."),
    of0("stderr", |machine, input| machine.write_stderr(&json::to_string(machine.budget, &input)?).map(|()| input)),
    of0("env", |machine, _| Ok(environment(machine.process))),
    of0("builtins", |_, _| Ok(signatures())),
    defined("have_decnum", &[], "true"),
    defined("have_literal_numbers", &[], "true"),
    of0("get_search_list", |machine, _| Ok(machine.search_list.iter().cloned().map(Value::from).collect())),
    defined("get_jq_origin", &[], r#""/usr/bin""#),
    of0("get_prog_origin", |machine, _| Ok(Text::lossy(machine.process.files.cwd()).into())),
    of0("modulemeta", |machine, input| {
        let name = input.as_text().ok_or_else(|| error("modulemeta input module name must be a string"))?;
        module_metadata(machine.process, machine.search_list, name.clone())
    }),
];

pub fn raise(_: &Machine, value: Value) -> Result<Value> {
    Err(Exception::new(Cause::Error(value)))
}

pub fn environment(process: &Process) -> Value {
    process.env.iter().map(|(name, value)| (Text::lossy(name), Text::lossy(value).into())).collect::<Object>().into()
}

fn write_line(machine: &Machine, value: &Value) -> Result<()> {
    let mut line = json::to_string(machine.budget, value)?;
    line.append(b"\n", machine.budget)?;
    machine.write_stderr(&line)
}

fn halt_error(machine: &Machine, input: Value, status: Value) -> Result<Value> {
    let status = status.as_number().ok_or_else(|| input.complaint("halt_error/1: number required"))?;
    match &input {
        Value::Null => {}
        Value::String(text) => machine.write_stderr(text)?,
        _ => write_line(machine, &input)?,
    }
    Err(Error::Exit(status.max(0.0) as i64 as u8).into())
}
