//! `ls`. This file decides what is listed, and [`printer`] how it looks.

mod columns;
mod entry;
mod options;
mod printer;
mod quoting;

use entry::Entry;
use options::{Dereference, Dotted, Options};
use printer::Printer;
use tenantbox_command::fs::{self, DirEntry, FileKind, Metadata, path};
use tenantbox_command::{Context, Errno, Result, Status, quote};

use crate::arguments::matches_any;

/// An operand or an option is at fault. Trouble further down gives 1.
pub const SERIOUS_TROUBLE: Status = 2;

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&options::USAGE)?;
    let options = Options::new(&args, context.env)?;
    let operands = if args.operands.is_empty() { &[&b"."[..]] } else { &args.operands[..] };
    let printer = Printer::new(&options, context.env);
    let mut lister = Lister { context, options: &options, printer, has_printed: false, status: 0 };
    lister.list_operands(operands)?;
    Ok(lister.status)
}

struct Lister<'a, 'call> {
    context: &'a mut Context<'call>,
    options: &'a Options,
    printer: Printer<'a>,
    has_printed: bool,
    status: Status,
}

impl Lister<'_, '_> {
    fn list_operands(&mut self, operands: &[&[u8]]) -> Result<()> {
        let mut entries = Vec::new();
        for &operand in operands {
            self.context.budget.poll()?;
            self.context.budget.grow(&mut entries, 1)?;
            match self.look_up_operand(operand) {
                Ok(metadata) => {
                    let entry = Entry::described(operand.to_vec(), metadata);
                    entries.push(entry.with_link(self.context.files, operand, self.options));
                }
                Err(errno) => self.complain("cannot access", operand, errno, true),
            }
        }
        entry::sort(&mut entries, self.options);
        let is_opened = |entry: &Entry| entry.is_dir() && self.options.lists_content;
        self.has_printed = !entries.iter().all(is_opened);
        self.printer.print(self.context, &entries, |entry| !is_opened(entry))?;
        let directories: Vec<_> = entries.into_iter().filter(is_opened).collect();
        let has_headings = operands.len() > 1 || self.options.is_recursive;
        directories.into_iter().try_for_each(|directory| self.list_tree(directory.name, has_headings))
    }

    fn look_up_operand(&self, operand: &[u8]) -> fs::Result<Metadata> {
        let files = self.context.files;
        match self.options.dereference {
            Dereference::Never => files.lstat(operand),
            Dereference::Operands | Dereference::Always => files.stat(operand),
            Dereference::OperandsToDirectories => match files.stat(operand) {
                Ok(metadata) if metadata.is_dir() => Ok(metadata),
                _ => files.lstat(operand),
            },
        }
    }

    /// Each directory is listed whole before those within it, which is not the order of a `Walk`.
    fn list_tree(&mut self, root: Vec<u8>, has_headings: bool) -> Result<()> {
        let mut pending = vec![(root, 0)];
        let mut ancestors: Vec<Metadata> = Vec::new();
        while let Some((directory, depth)) = pending.pop() {
            self.context.budget.poll()?;
            let files = self.context.files;
            let (metadata, listing) = match files.stat(&directory).and_then(|it| Ok((it, files.read_dir(&directory)?)))
            {
                Ok(found) => found,
                Err(errno) => {
                    self.complain("cannot open directory", &directory, errno, depth == 0);
                    continue;
                }
            };
            ancestors.truncate(depth);
            if ancestors.iter().any(|ancestor| ancestor.is_same_file(&metadata)) {
                let name = quote::if_needed(&directory);
                self.context.warn(format_args!("{name}: not listing already-listed directory"));
                self.status = SERIOUS_TROUBLE;
                continue;
            }
            ancestors.push(metadata);
            if has_headings {
                self.printer.print_heading(self.context, &directory, std::mem::replace(&mut self.has_printed, true))?;
            }
            let entries = self.entries(&directory, listing)?;
            self.printer.print_total(self.context, &entries)?;
            self.printer.print(self.context, &entries, |_| true)?;
            let is_entered = |entry: &&Entry| self.options.is_recursive && entry.is_dir() && !is_dots(&entry.name);
            pending.extend(
                entries.iter().rev().filter(is_entered).map(|it| (path::join(&directory, &it.name), depth + 1)),
            );
        }
        Ok(())
    }

    fn entries(&mut self, directory: &[u8], listing: Vec<DirEntry>) -> Result<Vec<Entry>> {
        let (options, budget) = (self.options, self.context.budget);
        let dots = [&b"."[..], b".."].into_iter().filter(|_| options.dotted == Dotted::All);
        let mut entries = Vec::new();
        budget.grow(&mut entries, listing.len() + 2)?;
        for found in dots.map(|name| DirEntry { name: name.to_vec(), kind: FileKind::Directory }).chain(listing) {
            budget.poll()?;
            let is_hidden = options.dotted == Dotted::Hidden && found.name.starts_with(b".");
            if !is_hidden && !matches_any(&options.ignored, &found.name, budget)? {
                entries.push(self.describe(directory, found));
            }
        }
        entry::sort(&mut entries, options);
        Ok(entries)
    }

    fn describe(&mut self, directory: &[u8], DirEntry { name, kind }: DirEntry) -> Entry {
        let (files, options) = (self.context.files, self.options);
        if !options.needs_metadata() && kind != FileKind::Symlink {
            return Entry::bare(name, kind);
        }
        let path = path::join(if directory == b"." { b"" } else { directory }, &name);
        let look_up =
            || if options.dereference == Dereference::Always { files.stat(&path) } else { files.lstat(&path) };
        match options.needs_metadata().then(look_up) {
            None => Entry::bare(name, kind).with_link(files, &path, options),
            Some(Ok(metadata)) => Entry::described(name, metadata).with_link(files, &path, options),
            Some(Err(errno)) => {
                self.complain("cannot access", &path, errno, false);
                Entry::bare(name, kind)
            }
        }
    }

    fn complain(&mut self, what: &str, path: &[u8], errno: Errno, is_operand: bool) {
        self.context.warn(format_args!("{what} {}: {errno}", quote::always(path)));
        self.status = self.status.max(if is_operand { SERIOUS_TROUBLE } else { 1 });
    }
}

fn is_dots(name: &[u8]) -> bool {
    matches!(name, b"." | b"..")
}
