//! The `yq` command: Mike Farah's version 4, which also takes the flags of the Python program of the same name.

mod attributes;
mod builtins;
mod documents;
mod formats;
mod operators;
mod options;
mod tables;

use tenantbox_command::{self as command, Context, Error, OpenOptions, Status};

pub use self::attributes::ATTRIBUTES;
pub use self::documents::Documents;
use self::formats::Format;
pub use self::operators::operator;
use self::options::Options;
use crate::builtins::Builtin;
use crate::compile::{Compiler, Language};
use crate::exception::{Result, error};
use crate::run::{Machine, Trail};
use crate::value::Value;

pub const BUILTINS: &[&[Builtin]] =
    &[builtins::BUILTINS, attributes::BUILTINS, formats::BUILTINS, operators::BUILTINS, documents::BUILTINS];

pub fn main(context: &mut Context) -> command::Result<Status> {
    match Options::parse(context).and_then(|options| Ok(run(context, &options)?)) {
        Err(Error::Failed(message) | Error::Usage(message)) => {
            context.write_stderr(format!("Error: {message}\n").as_bytes());
            Ok(1)
        }
        outcome => outcome.map(|()| 0),
    }
}

fn run(context: &Context, options: &Options) -> Result<()> {
    let mut compiler =
        Compiler::for_yq(context.process, options.reads_all_documents && options.language == Language::Yq);
    for (name, value) in options.variables.entries() {
        compiler.define_constant(name.clone(), value.clone());
    }
    let (program, start) = compiler.compile(options.expression.as_str(), options.language, b".")?;
    let documents = Documents::read(context, options)?;
    let mut machine = Machine::new(&program, context.process, &documents);
    machine.documents = Some(&documents);
    let mut printer = Printer {
        machine: &machine,
        documents: &documents,
        options,
        held: Vec::new(),
        last_document: None,
        has_match: false,
    };
    let outcome = documents.each_input(options.reads_all_documents, |input| {
        machine.start_located(start, input, &mut |value, trail| printer.print(&value, &trail))
    });
    let outcome = outcome.and_then(|()| printer.finish(context));
    machine.stdout.borrow_mut().flush()?;
    outcome
}

struct Printer<'a> {
    machine: &'a Machine<'a>,
    documents: &'a Documents,
    options: &'a Options,
    /// With `--inplace`, the file is written only once all has gone well.
    held: Vec<u8>,
    last_document: Option<usize>,
    has_match: bool,
}

impl Printer<'_> {
    fn print(&mut self, value: &Value, trail: &Trail) -> Result<()> {
        let (options, document) = (self.options, self.documents.current());
        let is_root = trail.steps().next().is_none() && !options.reads_all_documents;
        let is_as_read = is_root && document.slot.holds(value);
        let slot = if is_as_read { Some(&document.slot) } else { attributes::slot_at(trail, value) };
        let mut text = formats::encode(self.machine.budget, value, slot, options.output)?;
        if options.output.format == Format::Yaml {
            let keeps_preamble = is_as_read || is_root && document.value.is_null() && value.is_container();
            if keeps_preamble && !document.preamble.is_empty() {
                text = format!("{}{}", document.preamble, if text == "\n" { "" } else { &text });
            }
            text = self.with_separator(text);
        }
        if options.ends_with_nul {
            text = format!("{}\0", text.strip_suffix('\n').unwrap_or(&text));
        }
        self.has_match |= value.is_truthy();
        self.write(text.as_bytes())
    }

    /// Outputs that come from different documents have a marker between them.
    fn with_separator(&mut self, text: String) -> String {
        let current = self.documents.output_document();
        let follows_another = self.last_document.replace(current).is_some_and(|last| last != current);
        let is_preamble = |line: &&str| line.starts_with('#') || line.trim().is_empty();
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
        self.machine.budget.grow(&mut self.held, text.len())?;
        self.held.extend_from_slice(text);
        Ok(())
    }

    fn finish(&mut self, context: &Context) -> Result<()> {
        if self.options.sets_exit_status && !self.has_match {
            return Err(error("no matches found"));
        }
        self.write(&self.documents.trailing_text)?;
        if let Some(file) = self.options.files.first().filter(|_| self.options.is_in_place) {
            let mut writer = context
                .open_writer(file, OpenOptions::WRITE)
                .map_err(|errno| documents::file_error("open", file, errno))?;
            writer.write(&self.held)?;
            writer.flush()?;
        }
        Ok(())
    }
}
