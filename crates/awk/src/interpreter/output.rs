//! `print`, `printf`, `close` and `fflush`.

use bstr::ByteSlice;
use tenantbox_command::Error;

use super::Interpreter;
use crate::data::{Text, Value};
use crate::halt::{Halt, Run, fatal};
use crate::printf::Formatter;
use crate::syntax::Predefined;
use crate::syntax::tree::{Channel, Expr, Redirection};

/// The descriptor that a name stands for, if output to it goes to awk's own stdout or stderr.
fn standard_descriptor(name: &[u8]) -> Option<i32> {
    match name {
        b"-" | b"/dev/stdout" | b"/dev/fd/1" => Some(1),
        b"/dev/stderr" | b"/dev/fd/2" => Some(2),
        _ => None,
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn print(&mut self, arguments: &[Expr], redirection: Option<&Redirection>) -> Run<()> {
        self.emit("print", redirection, |this| {
            if arguments.is_empty() {
                let record = this.whole_record()?;
                this.push_text(&record)?;
            }
            for (index, argument) in arguments.iter().enumerate() {
                if index > 0 {
                    this.push_text(&this.settings.output_field_separator.clone())?;
                }
                this.append_with(argument, |settings| &settings.output_format)?;
            }
            this.push_text(&this.settings.output_record_separator.clone())
        })
    }

    pub(super) fn printf(&mut self, arguments: &[Expr], redirection: Option<&Redirection>) -> Run<()> {
        self.emit("printf", redirection, |this| this.append_formatted(arguments))
    }

    pub(super) fn append_formatted(&mut self, arguments: &[Expr]) -> Run<()> {
        let [format, arguments @ ..] = arguments else { return Err(fatal("printf: no arguments")) };
        let format = self.text(format)?;
        self.with_stack(|this, start| {
            for argument in arguments {
                let value = this.value(argument)?;
                this.variables.push(value);
            }
            let number_format = &this.settings.conversion_format;
            let formatter = Formatter { number_format, encoding: this.encoding, budget: this.budget };
            formatter.write(&mut this.scratch, &format, &this.variables[start..])
        })
    }

    /// Writes what `fill` adds to the scratch stack.
    #[inline]
    fn emit(
        &mut self,
        statement: &str,
        redirection: Option<&Redirection>,
        fill: impl FnOnce(&mut Self) -> Run<()>,
    ) -> Run<()> {
        let start = self.scratch.len();
        if let Some(redirection) = redirection {
            let name = self.redirection_name(redirection)?;
            fill(self)?;
            let written = self.write_redirected(&name, redirection.channel, start);
            written.map_err(|error| explain(error, statement, &name))?;
        } else {
            fill(self)?;
            self.context.stdout.write(&self.scratch[start..])?;
        }
        self.scratch.truncate(start);
        Ok(())
    }

    pub(super) fn redirection_name(&mut self, redirection: &Redirection) -> Run<Text> {
        let (name, symbol) = (self.text(&redirection.target)?, redirection.channel.symbol());
        if name.is_empty() {
            return Err(fatal(format_args!("expression for `{symbol}' redirection has null string value")));
        }
        Ok(name)
    }

    fn write_redirected(&mut self, name: &Text, channel: Channel, start: usize) -> Result<(), Error> {
        let text = &self.scratch[start..];
        match standard_descriptor(name).filter(|_| matches!(channel, Channel::WriteFile | Channel::AppendFile)) {
            Some(1) => self.context.stdout.write(text),
            Some(descriptor) => self.context.process.stream(descriptor).write(text),
            None => match self.redirections.writer(self.context, name, channel)?.write(text) {
                Err(Error::BrokenPipe) => Err(Error::failed(Error::BrokenPipe)),
                written => written,
            },
        }
    }

    pub(super) fn close(&mut self, name: &Expr, direction: Option<&Expr>) -> Run<f64> {
        let (name, direction) = (self.text(name)?, direction.map(|direction| self.text(direction)).transpose()?);
        self.context.stdout.flush()?;
        match direction.as_deref() {
            Some(b"to") if self.redirections.close_input_of(&name)? => return Ok(0.0),
            None | Some(b"to" | b"from") => {}
            Some(_) => return Err(fatal("close: second argument must be `to' or `from'")),
        }
        Ok(match self.redirections.close(&name)? {
            Some(status) => status.into(),
            None if standard_descriptor(&name).is_some() => 0.0,
            None => {
                self.set(Predefined::Errno, Value::from("close of redirection that was never opened"));
                -1.0
            }
        })
    }

    pub(super) fn flush(&mut self, name: Option<&Expr>) -> Run<f64> {
        let name = name.map_or(Ok(Text::EMPTY), |name| self.text(name))?;
        if name.is_empty() {
            self.redirections.flush_all(self.context)?;
        } else if standard_descriptor(&name) == Some(1) {
            self.context.stdout.flush()?;
        } else if standard_descriptor(&name).is_none() && !self.redirections.flush(&name)? {
            self.warn(format_args!("fflush: `{}' is not an open file, pipe or co-process", name.as_bstr()));
            return Ok(-1.0);
        }
        Ok(0.0)
    }
}

fn explain(error: Error, statement: &str, name: &[u8]) -> Halt {
    let failed = |cause: String| fatal(format_args!("{statement} to \"{}\" failed: {cause}", name.as_bstr()));
    match error {
        Error::Os(errno) => fatal(format_args!("cannot redirect to `{}': {errno}", name.as_bstr())),
        Error::Write(errno) => failed(errno.to_string()),
        Error::Failed(cause) => failed(cause.into()),
        error => error.into(),
    }
}
