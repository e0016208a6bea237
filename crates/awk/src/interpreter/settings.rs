//! The variables that change how awk behaves, kept in a form that is ready to use.

use std::rc::Rc;

use tenantbox_command::Error;

use super::Interpreter;
use crate::data::{NumberFormat, Splitter, Text, Value};
use crate::halt::{Run, fatal};
use crate::io::Terminator;
use crate::regex::Regex;
use crate::syntax::Predefined;

pub struct Settings {
    pub conversion_format: NumberFormat,
    pub output_format: NumberFormat,
    pub output_field_separator: Text,
    pub output_record_separator: Text,
    pub subscript_separator: Text,
    pub terminator: Terminator,
    pub ignore_case: bool,
    /// Whichever of `FS`, `FPAT` and `FIELDWIDTHS` was assigned last.
    splits_by: Predefined,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            conversion_format: NumberFormat::default(),
            output_format: NumberFormat::default(),
            output_field_separator: " ".into(),
            output_record_separator: "\n".into(),
            subscript_separator: "\x1c".into(),
            terminator: Terminator::Byte(b'\n'),
            ignore_case: false,
            splits_by: Predefined::Fs,
        }
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn set_defaults(&mut self) {
        use Predefined::*;
        let texts = [(Convfmt, "%.6g"), (Ofmt, "%.6g"), (Fs, " "), (Ofs, " "), (Rs, "\n"), (Ors, "\n")];
        texts.into_iter().for_each(|(variable, text)| self.set(variable, text));
        [Errno, Fieldwidths, Filename, Rt].into_iter().for_each(|variable| self.set(variable, ""));
        [Argind, Fnr, Ignorecase, Nr, Rlength, Rstart].into_iter().for_each(|variable| self.set(variable, 0));
        self.set(Subsep, "\x1c");
        self.set(Fpat, "[^[:space:]]+");
    }

    pub(super) fn read_setting(&mut self, setting: Predefined) -> Run<Value> {
        Ok(if setting == Predefined::Nf { self.record.field_count()?.into() } else { self.get(setting).clone() })
    }

    pub(super) fn change_setting(&mut self, setting: Predefined, value: Value) -> Run<()> {
        let text = self.to_text(value.clone())?;
        self.set(setting, value);
        match setting {
            Predefined::Nf => match self.get(setting).to_number() {
                ..=-1.0 => return Err(fatal("NF set to negative value")),
                count => self.record.set_field_count(count as usize)?,
            },
            Predefined::Convfmt => self.settings.conversion_format = NumberFormat(text),
            Predefined::Ofs => {
                self.whole_record()?;
                self.settings.output_field_separator = text;
            }
            Predefined::Ofmt => self.settings.output_format = NumberFormat(text),
            Predefined::Ors => self.settings.output_record_separator = text,
            Predefined::Subsep => self.settings.subscript_separator = text,
            Predefined::Rs => self.update_separators()?,
            Predefined::Ignorecase => {
                self.settings.ignore_case = self.get(setting).is_true();
                self.compile_literal_regexes()?;
                self.update_separators()?;
            }
            _ => {
                self.settings.splits_by = setting;
                let facts = self.predefined_array(Predefined::Procinfo)?;
                facts.borrow_mut().insert("FS", Predefined::ALL[setting as usize].1.into(), self.budget)?;
                self.update_separators()?;
            }
        }
        Ok(())
    }

    fn update_separators(&mut self) -> Run<()> {
        let separator = self.to_text(self.get(Predefined::Rs).clone())?;
        self.settings.terminator = match *separator {
            [] => Terminator::BlankLines,
            [byte] => Terminator::Byte(byte),
            _ => Terminator::Regex(self.compile(separator)?),
        };
        let value = self.get(self.settings.splits_by).clone();
        let splitter = match self.settings.splits_by {
            Predefined::Fieldwidths => Splitter::from_widths(&self.to_text(value)?, self.encoding, self.budget)?,
            Predefined::Fpat => Splitter::Content(self.compile(self.to_text(value)?)?, self.encoding),
            _ => match (self.splitter_for(value)?, &self.settings.terminator) {
                (Splitter::Byte(byte), Terminator::BlankLines) => Splitter::ByteOrNewline(byte),
                (splitter, _) => splitter,
            },
        };
        self.record.set_splitter(splitter)
    }

    /// What a value means as `FS`.
    pub(super) fn splitter_for(&mut self, separator: Value) -> Run<Splitter> {
        let is_regex = matches!(separator, Value::Regex(_));
        let text = self.to_text(separator)?;
        Ok(match *text {
            [] => Splitter::Characters(self.encoding),
            [b' '] if !is_regex => Splitter::Blanks,
            [byte] if !is_regex => Splitter::Byte(byte),
            _ => Splitter::Separator(self.compile(text)?),
        })
    }

    pub(super) fn compile(&mut self, source: Text) -> Run<Rc<Regex>> {
        let compiled = self.regex_cache.get(source, self.settings.ignore_case);
        self.warn_of_escapes();
        compiled.map_err(|fault| fatal(format_args!("invalid regexp: {fault}")))
    }

    fn warn_of_escapes(&mut self) {
        while let Some(warning) = self.regex_cache.next_warning() {
            self.warn(warning);
        }
    }

    pub(super) fn compile_literal_regexes(&mut self) -> Run<()> {
        let running = self.position;
        self.literal_regexes.clear();
        for (source, position) in &self.program.regexes {
            self.budget.poll()?;
            self.position = Some(*position);
            let regex = self.regex_cache.get(source.clone(), self.settings.ignore_case).map_err(|fault| {
                self.say(format_args!("error: {fault}"));
                Error::Exit(1)
            })?;
            self.warn_of_escapes();
            self.literal_regexes.push(regex);
        }
        self.position = running;
        Ok(())
    }
}
