//! Goes through the operands, and the trees under them.

use std::fmt::Display;

use tenantbox_command::fs::{DirEntry, FileKind, Metadata, path};
use tenantbox_command::{Context, Error, OpenOptions, Reader, Result, Status, Stream};
use tenantbox_pattern::{Captures, Regex};

use super::colors::Colors;
use super::filter::Filter;
use super::options::{BinaryFiles, Directories, Options, Report};
use super::print::Printer;
use crate::blocks::{Blocks, is_same_file};
use crate::select::{Discard, Selector, SingleLines};

pub(super) struct Search<'a, 'c> {
    context: &'a mut Context<'c>,
    options: &'a Options<'a>,
    regex: &'a Regex,
    filter: &'a Filter,
    colors: Colors<'c>,
    captures: Captures,
    is_utf8: bool,
    /// The directories that the walk is inside.
    ancestors: Vec<Metadata>,
    has_several_operands: bool,
    has_printed_group: bool,
    has_selected: bool,
    has_failed: bool,
}

impl<'a, 'c> Search<'a, 'c> {
    pub(super) fn new(
        context: &'a mut Context<'c>,
        options: &'a Options,
        regex: &'a Regex,
        filter: &'a Filter,
    ) -> Self {
        Self {
            options,
            regex,
            filter,
            colors: if options.is_colored {
                Colors::new(context.env, options.selection.invert)
            } else {
                Colors::default()
            },
            captures: Captures::default(),
            is_utf8: context.env.is_utf8(),
            ancestors: Vec::new(),
            has_several_operands: false,
            has_printed_group: false,
            has_selected: false,
            has_failed: false,
            context,
        }
    }

    pub(super) fn run(mut self, operands: &[&[u8]]) -> Result<Status> {
        self.has_several_operands = operands.len() > 1;
        match operands {
            [] if self.options.directories == Directories::Recurse => self.trying(b".", |search| search.walk(b""))?,
            [] => self.operand(b"-")?,
            _ => operands.iter().try_for_each(|operand| self.operand(operand))?,
        }
        Ok(if self.has_failed { 2 } else { Status::from(!self.has_selected) })
    }

    /// Reports a file that cannot be opened or read, and goes on.
    fn trying(&mut self, name: &[u8], action: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if let Err(error) = action(self) {
            self.fail(name, error.errno()?);
        }
        Ok(())
    }

    fn fail(&mut self, name: &[u8], message: impl Display) {
        self.has_failed = true;
        if !self.options.hides_errors {
            self.warn(name, message);
        }
    }

    fn warn(&mut self, name: &[u8], message: impl Display) {
        self.context.write_stderr(&[b"grep: ", name, format!(": {message}\n").as_bytes()].concat());
    }

    fn operand(&mut self, operand: &[u8]) -> Result<()> {
        if operand == b"-" {
            let label = self.options.stdin_label;
            return self.trying(label, |search| search.file(label, search.context.stdin()));
        }
        self.trying(operand, |search| {
            let kind = search.context.process.stat(operand)?.kind;
            if !search.filter.admits(operand, kind == FileKind::Directory, search.context.budget)? {
                return Ok(());
            }
            match (kind, search.options.directories) {
                (FileKind::Directory, Directories::Recurse) => search.walk(operand),
                (FileKind::Directory, Directories::Skip) => Ok(()),
                (FileKind::CharDevice | FileKind::Fifo, _) if search.options.reads_devices == Some(false) => Ok(()),
                _ => search.file(operand, search.context.open_reader(operand, OpenOptions::READ)?),
            }
        })
    }

    /// An empty `directory` is the current one, whose files are named without `./`.
    fn walk(&mut self, directory: &[u8]) -> Result<()> {
        let (files, budget) = (self.context.files, self.context.budget);
        let location = if directory.is_empty() { b"." } else { directory };
        let metadata = files.stat(location)?;
        if self.ancestors.iter().any(|ancestor| ancestor.is_same_file(&metadata)) {
            if !self.options.hides_errors {
                self.warn(directory, "warning: recursive directory loop");
            }
            return Ok(());
        }
        let entries = files.read_dir(location)?;
        self.ancestors.push(metadata);
        for entry in entries {
            budget.poll()?;
            let path = path::join(path::trim_trailing_slashes(directory), &entry.name);
            self.trying(&path, |search| budget.nest(|| search.entry(&path, &entry)))?;
        }
        self.ancestors.pop();
        Ok(())
    }

    fn entry(&mut self, path: &[u8], entry: &DirEntry) -> Result<()> {
        let Options { follows_symlinks, reads_devices, .. } = *self.options;
        let kind = match entry.kind {
            FileKind::Symlink if follows_symlinks => self.context.files.stat(path).map_or(FileKind::File, |to| to.kind),
            kind => kind,
        };
        match kind {
            _ if !self.filter.admits(&entry.name, kind == FileKind::Directory, self.context.budget)? => Ok(()),
            FileKind::Directory => self.walk(path),
            FileKind::Symlink => Ok(()),
            FileKind::CharDevice | FileKind::Fifo if !reads_devices.unwrap_or(follows_symlinks) => Ok(()),
            _ => self.file(path, self.context.open_reader(path, OpenOptions::READ_IN_WALK)?),
        }
    }

    fn file(&mut self, name: &[u8], mut reader: Reader) -> Result<()> {
        let can_feed_itself = self.options.report == Report::Lines && self.options.selection.most > 1;
        if can_feed_itself && is_same_file(reader.stream(), self.context.stdout.stream()) {
            self.fail(name, "input file is also the output");
            return Ok(());
        }
        let (options, budget) = (self.options, self.context.budget);
        let mut selector = Selector::new(options.selection, budget);
        let mut printer = self.printer(name, reader.stream());
        let outcome = scan(&mut reader, &mut selector, &mut printer);
        let announces = printer.has_withheld && options.binary_files == BinaryFiles::Announce;
        let count = if outcome == Ok(Scan::SkippedAsBinary) { 0 } else { selector.selected };
        if let Err(error) = outcome {
            self.fail(name, error.errno()?);
        }
        if announces {
            self.warn(name, "binary file matches");
        }
        self.has_selected |= count > 0;
        match options.report {
            Report::Nothing if count > 0 => Err(Error::Exit(0)),
            Report::Count => self.printer(name, reader.stream()).count(count),
            Report::FilesWithMatch if count > 0 => self.printer(name, reader.stream()).name_alone(name),
            Report::FilesWithoutMatch if count == 0 => self.printer(name, reader.stream()).name_alone(name),
            _ => Ok(()),
        }
    }

    fn printer<'p>(&'p mut self, name: &'p [u8], input: &Stream) -> Printer<'p> {
        let options = self.options;
        let shows_name = options.shows_names.unwrap_or(self.has_several_operands || !self.ancestors.is_empty());
        let largest_number = || match input.file().and_then(|file| file.metadata().ok()) {
            Some(file) => file.size + u64::from(options.selection.counts_lines),
            None => i64::MAX as u64,
        };
        Printer {
            output: &mut self.context.stdout,
            options,
            colors: &self.colors,
            regex: self.regex,
            budget: self.context.budget,
            captures: &mut self.captures,
            has_printed_group: &mut self.has_printed_group,
            name: shows_name.then_some(name),
            number_width: if options.initial_tab { largest_number().to_string().len() } else { 0 },
            is_utf8: self.is_utf8,
            is_binary: false,
            has_withheld: false,
        }
    }
}

#[derive(PartialEq)]
enum Scan {
    Finished,
    SkippedAsBinary,
}

fn scan(reader: &mut Reader, selector: &mut Selector, printer: &mut Printer) -> Result<Scan> {
    let Options { selection, report, binary_files, .. } = *printer.options;
    let mut finder = SingleLines { regex: printer.regex, terminator: selection.terminator, budget: printer.budget };
    let detects_binary = binary_files != BinaryFiles::Text && selection.terminator != 0;
    let mut blocks = Blocks::new(reader, selection.terminator, detects_binary, printer.budget);
    while selector.wants_more()
        && let Some(block) = blocks.next()?
    {
        printer.is_binary = blocks.first_nul.is_some();
        if printer.is_binary && binary_files == BinaryFiles::Skip {
            return Ok(Scan::SkippedAsBinary);
        }
        if report == Report::Lines {
            selector.feed(&block, &mut finder, printer)?;
        } else {
            selector.feed(&block, &mut finder, &mut Discard)?;
        }
    }
    // After `-m`, whoever shares the file goes on from the last selected line.
    if selector.selected == selection.most && matches!(report, Report::Lines | Report::Count) {
        blocks.rewind_to(selector.selected_end);
    }
    Ok(Scan::Finished)
}
