//! Where yq's outputs go, and what comes between them.

use tenantbox_command::fs::path;
use tenantbox_command::{Context, OpenOptions};

use super::attributes::slot_at;
use super::documents::{Documents, file_error};
use super::formats::{self, Format};
use super::options::Options;
use crate::compile::{Compiler, Language};
use crate::exception::{Result, error};
use crate::run::{Machine, Trail};
use crate::value::{Text, Value};
use crate::yaml::{Layout, text_of};

pub struct Printer<'a> {
    context: &'a Context<'a>,
    machine: &'a Machine<'a>,
    documents: &'a Documents,
    options: &'a Options,
    /// With `--inplace`, the file is written only once all has gone well.
    held: Vec<u8>,
    last_document: Option<usize>,
    files_written: usize,
    has_match: bool,
}

impl<'a> Printer<'a> {
    pub fn new(context: &'a Context, machine: &'a Machine, documents: &'a Documents, options: &'a Options) -> Self {
        Self {
            context,
            machine,
            documents,
            options,
            held: Vec::new(),
            last_document: None,
            files_written: 0,
            has_match: false,
        }
    }

    pub fn print(&mut self, value: &Value, trail: &Trail) -> Result<()> {
        let mut text = self.encode(value, trail)?;
        if self.options.ends_with_nul {
            text = format!("{}\0", text.strip_suffix('\n').unwrap_or(&text));
        }
        self.has_match |= value.is_truthy();
        match &self.options.split_expression {
            Some(expression) => self.write_own_file(expression, value, &text),
            None => self.write(text.as_bytes()),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.options.sets_exit_status && !self.has_match {
            return Err(error("no matches found"));
        }
        self.write(&self.documents.trailing_text)?;
        let file =
            self.options.files.first().filter(|_| self.options.is_in_place && self.options.split_expression.is_none());
        file.map_or(Ok(()), |file| self.write_file(file, &self.held))
    }

    fn encode(&mut self, value: &Value, trail: &Trail) -> Result<String> {
        let document = self.documents.current();
        let is_root = trail.steps().next().is_none() && !self.options.reads_all_documents;
        let is_as_read = is_root && document.slot.holds(value);
        let slot = if is_as_read { Some(&document.slot) } else { slot_at(trail, value) };
        let mut text = formats::encode(self.context.budget, value, slot, self.options.output)?;
        if self.options.output.format != Format::Yaml {
            return Ok(text);
        }
        let keeps_preamble = is_as_read || is_root && document.value.is_null() && value.is_container();
        if keeps_preamble && !document.preamble.is_empty() {
            text = format!("{}{}", document.preamble, if text == "\n" { "" } else { &text });
        }
        let is_mapping_from_input = value.as_object().is_some() && Layout::of(value).is_some();
        Ok(self.with_separator(text, slot.is_some() || is_mapping_from_input))
    }

    /// Outputs that come from different documents have a marker between them.
    fn with_separator(&mut self, text: String, is_from_input: bool) -> String {
        let current = self.documents.output_document(is_from_input);
        let follows_another = self.last_document.replace(current).is_some_and(|last| last != current);
        let is_preamble = |line: &&str| line.starts_with(['#', '%']) || line.trim().is_empty();
        let marker = text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum::<usize>();
        match text[marker..].strip_prefix("---\n") {
            Some(rest) if self.options.omits_separators => [&text[..marker], rest].concat(),
            None if follows_another && !self.options.omits_separators => format!("---\n{text}"),
            _ => text,
        }
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        if !self.options.is_in_place {
            return Ok(self.machine.stdout.borrow_mut().write(text)?);
        }
        self.context.budget.grow(&mut self.held, text.len())?;
        self.held.extend_from_slice(text);
        Ok(())
    }

    fn write_own_file(&mut self, expression: &Text, value: &Value, text: &str) -> Result<()> {
        let mut compiler = Compiler::for_yq(self.context.process, false);
        compiler.define_constant("index".into(), self.files_written.into());
        self.files_written += 1;
        let (program, start) = compiler.compile(expression.as_str(), Language::Yq, b".")?;
        let mut name = None;
        self.documents.machine(&program, self.context.process).start(start, value.clone(), |output| {
            name.get_or_insert(output);
            Ok(())
        })?;
        let mut file = text_of(&name.unwrap_or_default()).to_vec();
        if !path::basename(&file).contains(&b'.') {
            file.extend_from_slice(if self.options.output.format == Format::Json { b".json" } else { b".yml" });
        }
        self.context.files.mkdir_all(path::dirname(&file)).map_err(|errno| file_error("mkdir", &file, errno))?;
        self.write_file(&file, text.as_bytes())
    }

    fn write_file(&self, file: &[u8], content: &[u8]) -> Result<()> {
        let mut writer =
            self.context.open_writer(file, OpenOptions::WRITE).map_err(|errno| file_error("open", file, errno))?;
        writer.write(content)?;
        Ok(writer.flush()?)
    }
}
