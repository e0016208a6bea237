//! The documents that yq reads, and which of them a filter is on.

use std::cell::Cell;

use bstr::ByteSlice;
use tenantbox_command::{Context, Errno, Error, OpenOptions, Process, Reader};

use super::formats::{self, Format};
use super::options::{FrontMatter, Options};
use crate::builtins::{Builtin, defined, generator, of0, of1};
use crate::compile::Language;
use crate::exception::{Exception, Result, error};
use crate::program::Program;
use crate::run::{Inputs, Machine};
use crate::value::{Text, Value};
use crate::yaml::{Document, text_of};

pub const BUILTINS: &[Builtin] = &[
    of0("document_index", |machine, _| Ok(origin(machine)?.document_index.into())),
    defined("documentIndex", &[], "document_index"),
    defined("di", &[], "document_index"),
    of0("file_index", |machine, _| Ok(origin(machine)?.file_index.into())),
    defined("fileIndex", &[], "file_index"),
    defined("fi", &[], "file_index"),
    defined("filename", &[], "input_filename"),
    of0("split_doc", |machine, input| {
        documents(machine)?.splits.update(|count| count + 1);
        Ok(input)
    }),
    of0("_detach", |machine, input| {
        detach(machine);
        Ok(input)
    }),
    defined("splitDoc", &[], "split_doc"),
    defined("_documents", &[], "if _is_all_documents then _each_document end"),
    of0("_is_all_documents", |machine, input| Ok(documents(machine)?.all.is_identical(&input).into())),
    generator("_each_document", 0, |machine, _, _, emit| {
        documents(machine)?.each(|value| machine.budget.poll().map_err(Exception::from).and_then(|()| emit(value, ())))
    }),
    of1("load_str", |machine, _, file| read(machine.process, &text_of(&file)).map(Value::from)),
    defined("strload", &["file"], "load_str(file)"),
    of1("load", |machine, _, file| {
        let file = text_of(&file);
        let mut values: Vec<_> = decode(machine.process, &file, &read(machine.process, &file)?, Format::Yaml)?
            .into_iter()
            .map(|document| document.value)
            .collect();
        Ok(if values.len() == 1 { values.swap_remove(0) } else { values.into() })
    }),
];

#[derive(Default)]
struct Origin {
    document: Document,
    file: Text,
    file_index: usize,
    document_index: usize,
}

pub struct Documents {
    /// Never empty: with no input, there is one that is null.
    origins: Vec<Origin>,
    /// The input of `eval-all`.
    all: Value,
    current: Cell<usize>,
    /// How often `split_doc` has started a new document.
    splits: Cell<usize>,
    /// Whether the filter has made something from scratch since its last output.
    has_detached: Cell<bool>,
    /// What follows the front matter.
    pub trailing_text: Text,
}

fn documents<'a>(machine: &Machine<'a>) -> Result<&'a Documents> {
    machine.documents.ok_or_else(|| error("there are no documents"))
}

fn origin<'a>(machine: &Machine<'a>) -> Result<&'a Origin> {
    documents(machine).map(Documents::origin)
}

pub fn detach(machine: &Machine) {
    if let Some(documents) = machine.documents {
        documents.has_detached.set(true);
    }
}

impl Documents {
    pub fn read(context: &Context, options: &Options) -> Result<Self> {
        let (mut origins, mut trailing_text) = (Vec::new(), Text::default());
        let stdin_only = [b"-".to_vec()];
        let files = if options.files.is_empty() && !options.is_null_input { &stdin_only[..] } else { &options.files };
        for (file_index, file) in files.iter().enumerate() {
            let mut text = read(context.process, file)?;
            if let Some(action) = options.front_matter.filter(|_| file_index == 0) {
                let end = text.find("\n---").map_or(text.len(), |newline| newline + 1);
                trailing_text = Text::new(if action == FrontMatter::Process { &text[end..] } else { b"" });
                text = Text::new(&text[..end]);
            }
            for (document_index, mut document) in
                decode(context.process, file, &text, options.input)?.into_iter().enumerate()
            {
                if options.language == Language::Jq {
                    formats::standardize_numbers(context.budget, &mut document.value, false)?;
                }
                origins.push(Origin { document, file: Text::lossy(file), file_index, document_index });
            }
        }
        origins.resize_with(origins.len().max(1), Origin::default);
        let all = origins.iter().map(|origin| origin.document.value.clone()).collect();
        Ok(Self {
            origins,
            all,
            current: Cell::new(0),
            splits: Cell::new(0),
            has_detached: Cell::new(false),
            trailing_text,
        })
    }

    pub fn machine<'a>(&'a self, program: &'a Program, process: &'a Process) -> Machine<'a> {
        let mut machine = Machine::new(program, process, self);
        machine.documents = Some(self);
        machine
    }

    pub fn each_input(&self, is_all_at_once: bool, mut then: impl FnMut(Value) -> Result<()>) -> Result<()> {
        if is_all_at_once {
            return then(self.all.clone());
        }
        then(self.current().value.clone())?;
        while let Some(value) = self.next()? {
            then(value)?;
        }
        Ok(())
    }

    fn each(&self, mut then: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.origins.iter().enumerate().try_for_each(|(position, origin)| {
            self.current.set(position);
            then(origin.document.value.clone())
        })
    }

    fn origin(&self) -> &Origin {
        &self.origins[self.current.get()]
    }

    pub fn current(&self) -> &Document {
        &self.origin().document
    }

    /// A number that changes whenever the output moves on to another document. What was made from scratch belongs
    /// to the first, so that a line of text for each document has no markers in between.
    pub fn output_document(&self, is_from_input: bool) -> usize {
        let position = if self.has_detached.take() && !is_from_input { 0 } else { self.current.get() };
        position + self.splits.get() * self.origins.len()
    }
}

impl Inputs for Documents {
    fn next(&self) -> Result<Option<Value>> {
        let next = self.origins.get(self.current.get() + 1);
        self.current.update(|current| current + usize::from(next.is_some()));
        Ok(next.map(|origin| origin.document.value.clone()))
    }

    fn file_name(&self) -> Value {
        self.origin().file.clone().into()
    }

    fn line_number(&self) -> usize {
        0
    }
}

/// As Go words it.
pub fn file_error(action: &str, file: &[u8], errno: Errno) -> Exception {
    error(format_args!("{action} {}: {}", file.as_bstr(), errno.to_string().to_lowercase()))
}

fn read(process: &Process, file: &[u8]) -> Result<Text> {
    let stream = if file == b"-" { Ok(process.stream(0)) } else { process.open(file, OpenOptions::READ) };
    let stream = stream.map_err(|errno| file_error("open", file, errno))?;
    match Reader::new(stream, process.budget()).read_to_end() {
        Ok(content) if content.is_utf8() => Ok(Text::decode(&content, process.budget())?),
        Ok(_) => Err(error(format_args!("bad file '{}': invalid UTF-8", file.as_bstr()))),
        Err(Error::Os(errno)) => Err(file_error("read", file, errno)),
        Err(other) => Err(other.into()),
    }
}

fn decode(process: &Process, file: &[u8], text: &Text, format: Format) -> Result<Vec<Document>> {
    formats::decode(process.budget(), text, format)
        .or_else(|exception| Err(error(format_args!("bad file '{}': {}", file.as_bstr(), exception.message()?))))
}
