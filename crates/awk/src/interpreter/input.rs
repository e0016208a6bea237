//! The main input, which runs through the operands, and `getline`.

use bstr::ByteSlice;
use tenantbox_command::{Errno, Error, Reader};

use super::Interpreter;
use crate::data::{Text, Value};
use crate::halt::{Failure, Halt, Run, fatal};
use crate::io::{RecordReader, Replacement};
use crate::syntax::tree::{Channel, Place, Redirection};
use crate::syntax::{Predefined, is_name};

#[derive(Default)]
pub struct MainInput {
    reader: Option<RecordReader>,
    replacement: Option<Replacement>,
    /// The index in `ARGV` of the operand that was taken last.
    argument: usize,
    has_had_file: bool,
}

impl Interpreter<'_, '_> {
    /// Reads into `target`, or into `$0`. Says whether there was a record.
    #[inline]
    pub(super) fn read_main_record(&mut self, target: Option<&Place>) -> Run<bool> {
        while !self.read_record(None, target)? {
            self.finish_file()?;
            if !self.open_next_file()? {
                return Ok(false);
            }
        }
        for counter in [Predefined::Nr, Predefined::Fnr] {
            let count = &mut self.variables[counter as usize];
            count.set_number(count.to_number() + 1.0);
        }
        Ok(true)
    }

    /// Reads from a named source, or from the current file of the main input.
    #[inline(always)]
    fn read_record(&mut self, source: Option<(&Text, Channel)>, target: Option<&Place>) -> Run<bool> {
        self.budget.poll()?;
        let reader = match (source, &mut self.input.reader) {
            (Some((name, channel)), _) => self.redirections.reader(self.context, name, channel)?,
            (None, Some(reader)) => reader,
            (None, None) => return Ok(false),
        };
        let Some((text, terminator)) = reader.next_record(&self.settings.terminator)? else { return Ok(false) };
        if self.program.uses_terminator {
            self.variables[Predefined::Rt as usize] = Value::Text(Text::within(self.budget, terminator)?);
        }
        match target {
            None => self.record.set(text)?,
            Some(place) => {
                let value = Value::Input(Text::within(self.budget, text)?);
                self.assign(place, value)?;
            }
        }
        Ok(true)
    }

    /// Gives 1 for a record, 0 at the end, and -1 if the source cannot be read.
    #[inline(never)]
    pub(super) fn getline(&mut self, target: Option<&Place>, source: Option<&Redirection>) -> Run<f64> {
        let outcome = match source {
            Some(source) => self.read_redirected(source, target)?,
            None => self.read_main_record(target)?.into(),
        };
        // The subscripts of `getline line[++count]` are evaluated even when there is no record.
        if let Some(place) = target.filter(|_| outcome == 0.0) {
            self.with_holder(place, |_| ())?;
        }
        Ok(outcome)
    }

    fn read_redirected(&mut self, source: &Redirection, target: Option<&Place>) -> Run<f64> {
        let name = self.redirection_name(source)?;
        match self.read_record(Some((&name, source.channel)), target) {
            Err(Halt::Failed(failure)) if let Failure::Command(Error::Os(errno)) = *failure => {
                self.set(Predefined::Errno, errno.to_string().as_str());
                Ok(-1.0)
            }
            outcome => outcome.map(f64::from),
        }
    }

    pub(super) fn finish_file(&mut self) -> Run<()> {
        if self.input.reader.take().is_some() {
            self.run_special_rule(&self.program.end_file, "ENDFILE")?;
        }
        self.commit_replacement()
    }

    pub(super) fn commit_replacement(&mut self) -> Run<()> {
        let Some(replacement) = self.input.replacement.take() else { return Ok(()) };
        let slots = ["inplace::suffix", "INPLACE_SUFFIX"].map(|name| self.program.globals.slot(name.as_bytes()));
        let suffix = slots.into_iter().flatten().map(|slot| &self.variables[slot]).find(|value| value.is_true());
        let suffix = self.to_text(suffix.cloned().unwrap_or_default())?;
        Ok(replacement.commit(self.context, &suffix).map_err(|error| error.about("fatal: inplace::end"))?)
    }

    /// Says whether there was another file.
    #[inline(never)]
    fn open_next_file(&mut self) -> Run<bool> {
        while let Some(name) = self.next_file_name()? {
            self.input.has_had_file = true;
            self.set(Predefined::Filename, Value::Text(name.clone()));
            self.set(Predefined::Fnr, 0);
            let opened = self.open_operand(&name)?;
            self.set(Predefined::Errno, opened.as_ref().err().map(Errno::to_string).unwrap_or_default().as_str());
            if self.program.edits_in_place && opened.is_ok() && *name != *b"-" {
                let begun = Replacement::begin(self.context, &name);
                self.input.replacement = Some(begun.map_err(|error| error.about("fatal: inplace::begin"))?);
            }
            let is_skipped = match self.run_special_rule(&self.program.begin_file, "BEGINFILE") {
                Err(Halt::NextFile) => true,
                outcome => outcome.map(|()| false)?,
            };
            let name = name.as_bstr();
            match opened {
                Ok(reader) => self.input.reader = Some(RecordReader::new(reader, self.budget)),
                Err(_) if is_skipped => {}
                Err(Errno::IsDirectory) => {
                    self.warn(format_args!("command line argument `{name}' is a directory: skipped"))
                }
                Err(errno) => return Err(fatal(format_args!("cannot open file `{name}' for reading: {errno}"))),
            }
            if is_skipped {
                self.finish_file()?;
            } else if self.input.reader.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn open_operand(&self, name: &[u8]) -> Run<Result<Reader, Errno>> {
        let opened = self.context.open_input(name);
        self.budget.check()?;
        let is_directory = |reader: &Reader| Some(reader.stream().file()?.metadata().ok()?.is_dir());
        Ok(opened
            .and_then(|reader| if is_directory(&reader) == Some(true) { Err(Errno::IsDirectory) } else { Ok(reader) }))
    }

    /// Carries out the assignments on the way. Standard input stands in if no operand names a file.
    fn next_file_name(&mut self) -> Run<Option<Text>> {
        while ((self.input.argument + 1) as f64) < self.get(Predefined::Argc).to_number() {
            self.budget.poll()?;
            self.input.argument += 1;
            let operand = self.predefined_array(Predefined::Argv)?.borrow().get(&self.input.argument.into()).cloned();
            let operand = self.to_text(operand.unwrap_or_default())?;
            match operand.split_once_str("=") {
                _ if operand.is_empty() => {}
                Some((name, value)) if is_name(name) => self.assign_from_command_line(name, value)?,
                _ => {
                    self.set(Predefined::Argind, self.input.argument);
                    return Ok(Some(operand));
                }
            }
        }
        Ok((!self.input.has_had_file).then(|| "-".into()))
    }
}
