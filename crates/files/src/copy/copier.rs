//! Copies one file or tree, for `cp`, for `install`, and for `mv` between devices.

use std::collections::HashMap;

use tenantbox_command::fs::{FileKind, Metadata, path};
use tenantbox_command::{Context, Errno, Error, Files, OpenOptions, Reader, Result, Stream, quote};

use super::backup::arrow;
use super::overwrite::{Found, Overwrite, is_same_directory, same_file};
use crate::report::{Explain, carry_on, pair};
use crate::{Follow, Step, Walk};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Content,
    AttributesOnly,
    HardLink,
    Symlink,
}

/// Whose messages to use, where they differ.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Wording {
    #[default]
    Copy,
    Move,
    Install,
}

#[derive(Clone, Copy, Default)]
pub struct Preserve {
    pub mode: bool,
    pub times: bool,
    pub links: bool,
    /// `--no-preserve=mode`: a new file's mode owes nothing to its source.
    pub default_mode: bool,
}

impl Preserve {
    pub const ALL: Self = Self { mode: true, times: true, links: true, default_mode: false };

    pub fn apply(self, files: &Files, source: &Metadata, copy: &[u8]) -> Result<()> {
        if self.times {
            let outcome = files.set_times(copy, Some(source.accessed), Some(source.modified), !source.is_symlink());
            outcome.explain("preserving times for", copy)?;
        }
        if self.mode && !source.is_symlink() {
            files.chmod(copy, source.mode).explain("preserving permissions for", copy)?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Options {
    pub method: Method,
    pub follow: Follow,
    pub preserve: Preserve,
    pub is_recursive: bool,
    pub stays_on_device: bool,
    /// Remove a destination that cannot be opened.
    pub forces: bool,
    /// Remove any destination before trying.
    pub removes_destination: bool,
    pub is_verbose: bool,
    pub wording: Wording,
}

pub struct Copier {
    pub options: Options,
    overwrite: Overwrite,
    /// The first copy of each file that has other names, by device and inode.
    first_copies: HashMap<(u64, u64), Vec<u8>>,
}

/// A directory that is being filled.
struct Unfinished {
    source: Metadata,
    /// The mode that it gets once it is full, if the user could not have written to it with that.
    final_mode: Option<u32>,
}

impl Copier {
    pub fn new(options: Options, overwrite: Overwrite) -> Self {
        Self { options, overwrite, first_copies: HashMap::new() }
    }

    /// Reports its own failures, and says whether there was none.
    pub fn copy(&mut self, context: &mut Context, source: &[u8], destination: &[u8]) -> Result<bool> {
        let files = context.files;
        let mut walk = Walk::new(files, context.budget, source, self.options.follow)
            .staying_on_device(self.options.stays_on_device);
        let mut unfinished = Vec::new();
        let mut top_copy: Option<Metadata> = None;
        let mut is_complete = true;
        while let Some(step) = walk.step()? {
            let copy = match walk.relative_path() {
                b"" => destination.to_vec(),
                below => path::join(destination, below),
            };
            let outcome = match step {
                Step::Visit if !walk.is_dir() => self.copy_leaf(context, &mut walk, &copy),
                Step::Visit if top_copy.is_some_and(|top| walk.metadata().is_ok_and(|it| it.is_same_file(&top))) => {
                    Err(Error::failed(pair("cannot copy a directory, ", source, ", into itself, ", destination)))
                }
                Step::Visit => self.start_directory(context, &mut walk, &copy).map(|directory| {
                    top_copy = top_copy.or_else(|| files.stat(&copy).ok());
                    unfinished.push(directory);
                }),
                Step::Leave => unfinished.pop().map_or(Ok(()), |it| self.finish_directory(files, &it, &copy)),
                Step::Unreadable(errno) => Err(errno).explain("cannot access", walk.path()),
                Step::Inaccessible(errno) => Err(errno).explain("cannot stat", walk.path()),
                Step::Loop { .. } => {
                    Err(Error::failed(format_args!("cannot copy cyclic symbolic link {}", quote::always(walk.path()))))
                }
            };
            if carry_on(context, outcome)?.is_none() {
                walk.skip_content();
                is_complete = false;
            }
        }
        Ok(is_complete)
    }

    fn start_directory(&mut self, context: &mut Context, walk: &mut Walk, copy: &[u8]) -> Result<Unfinished> {
        let files = context.files;
        let metadata = walk.metadata().explain("cannot stat", walk.path())?;
        let source = Found { path: walk.path(), metadata };
        if !self.options.is_recursive {
            let hint = if self.options.wording == Wording::Install { "" } else { "-r not specified; " };
            return Err(Error::failed(format_args!("{hint}omitting directory {}", quote::always(source.path))));
        }
        if let Some(old) = look_at(files, copy, false)? {
            if old.metadata.is_same_file(&metadata) {
                return Err(same_file(source.path, copy));
            }
            self.overwrite.check_kinds(source, old)?;
            return Ok(Unfinished { source: metadata, final_mode: None });
        }
        let mode = if self.options.preserve.default_mode { 0o777 } else { metadata.mode & 0o1777 } & !files.umask();
        files.mkdir(copy, mode).explain("cannot create directory", copy)?;
        let final_mode = (mode & 0o700 != 0o700).then_some(mode);
        if final_mode.is_some() {
            files.chmod(copy, mode | 0o700).explain("setting permissions for", copy)?;
        }
        if self.options.is_verbose && self.options.wording == Wording::Move {
            writeln!(context.stdout, "created directory {}", quote::always(copy))?;
        } else if self.options.is_verbose {
            writeln!(context.stdout, "{}", arrow(source.path, copy, None))?;
        }
        Ok(Unfinished { source: metadata, final_mode })
    }

    fn finish_directory(&self, files: &Files, directory: &Unfinished, copy: &[u8]) -> Result<()> {
        if let Some(mode) = directory.final_mode {
            files.chmod(copy, mode).explain("setting permissions for", copy)?;
        }
        self.options.preserve.apply(files, &directory.source, copy)
    }

    fn copy_leaf(&mut self, context: &mut Context, walk: &mut Walk, copy: &[u8]) -> Result<()> {
        let files = context.files;
        let metadata = walk.metadata().explain("cannot stat", walk.path())?;
        let source = Found { path: walk.path(), metadata };
        let is_operand = walk.depth() == 0;
        if metadata.is_symlink() && self.options.follow.applies_at(walk.depth()) {
            return Err(Errno::NotFound).explain("cannot stat", source.path);
        }
        let mut backup = None;
        let replaces_name = self.replaces_name(&metadata);
        if let Some(old) = look_at(files, copy, !replaces_name)? {
            if !self.may_replace(context, source, old)? {
                return Ok(());
            }
            backup = self.overwrite.back_up(files, source, copy, "copied")?;
            let is_link = matches!(self.options.method, Method::HardLink | Method::Symlink);
            let insists = self.options.forces || self.options.removes_destination;
            // Writing to a file with other names would change them too.
            let is_shared = self.options.preserve.links && old.metadata.links > 1;
            if backup.is_none() && (replaces_name || is_shared) && (insists || !is_link) {
                self.remove_old(context, copy)?;
            }
        }
        if self.options.is_verbose {
            let verb = if self.options.wording == Wording::Move { "copied " } else { "" };
            writeln!(context.stdout, "{verb}{}", arrow(source.path, copy, backup.as_deref()))?;
        }
        let outcome = self.create(context, source, copy, is_operand);
        match (&outcome, backup) {
            (Err(_), Some(backup)) => files.rename(&backup, copy).explain("cannot un-backup", copy)?,
            (Ok(()), _) if is_operand => self.overwrite.remember_created(copy),
            _ => {}
        }
        outcome
    }

    /// Whether the copy takes the place of an existing destination, rather than being written into it.
    fn replaces_name(&self, source: &Metadata) -> bool {
        source.is_symlink()
            || self.options.removes_destination
            || self.overwrite.backup.is_some()
            || matches!(self.options.method, Method::HardLink | Method::Symlink)
            || (self.options.preserve.links && self.first_copies.contains_key(&(source.device, source.inode)))
    }

    fn may_replace(&mut self, context: &mut Context, source: Found, old: Found) -> Result<bool> {
        let is_linked_already = self.options.method == Method::HardLink && source.metadata.is_same_file(&old.metadata);
        if self.overwrite.never || is_linked_already {
            return Ok(false);
        }
        self.overwrite.check_distinct(context.files, source, old, self.replaces_name(&source.metadata))?;
        let unlinks = self.options.forces || self.options.removes_destination;
        let is_wanted = self.overwrite.is_wanted(context, source, old, unlinks)?;
        if is_wanted {
            self.overwrite.check_kinds(source, old)?;
        }
        Ok(is_wanted)
    }

    fn remove_old(&self, context: &mut Context, old: &[u8]) -> Result<()> {
        context.files.unlink(old).explain("cannot remove", old)?;
        if self.options.is_verbose {
            writeln!(context.stdout, "removed {}", quote::always(old))?;
        }
        Ok(())
    }

    fn create(&mut self, context: &mut Context, source: Found, copy: &[u8], is_operand: bool) -> Result<()> {
        let files = context.files;
        let identity = (source.metadata.device, source.metadata.inode);
        if let Some(first) = self.first_copies.get(&identity) {
            return hard_link(files, first, copy);
        }
        match (self.options.method, source.metadata.kind) {
            (Method::Symlink, _) => return symlink_to(files, source.path, copy),
            (Method::HardLink, FileKind::Symlink) => return hard_link(files, source.path, copy),
            (Method::HardLink, _) => return hard_link(files, &follow_last(files, source.path)?, copy),
            (_, FileKind::Symlink) => {
                let target = files.read_link(source.path).explain("cannot read symbolic link", source.path)?;
                files.symlink(&target, copy).explain("cannot create symbolic link", copy)?;
            }
            (_, FileKind::CharDevice | FileKind::Fifo) if self.options.is_recursive => {
                return Err(Errno::NotPermitted).explain("cannot create special file", copy);
            }
            _ => self.copy_content(context, source, copy, is_operand)?,
        }
        if self.options.preserve.links && source.metadata.links > 1 {
            self.first_copies.insert(identity, copy.to_vec());
        }
        self.options.preserve.apply(files, &source.metadata, copy)
    }

    fn copy_content(&self, context: &mut Context, source: Found, copy: &[u8], is_operand: bool) -> Result<()> {
        let reading = if is_operand { OpenOptions::READ } else { OpenOptions::READ_IN_WALK };
        let input = context.process.open(source.path, reading);
        let input = input.explain_with(|| format!("cannot open {} for reading", quote::always(source.path)))?;
        let output = self.open_copy(context, &source.metadata, copy)?;
        if self.options.method == Method::AttributesOnly {
            return Ok(());
        }
        if let (Some(input), Some(output)) = (input.file(), output.file()) {
            return output.copy_from(input).explain("error writing", copy);
        }
        let mut reader = Reader::new(input, context.budget);
        context.stdout.flush()?;
        while let Some(chunk) = reader.chunk().explain("error reading", source.path)? {
            output.write_chunk(chunk).explain("error writing", copy)?;
        }
        Ok(())
    }

    fn open_copy(&self, context: &mut Context, source: &Metadata, copy: &[u8]) -> Result<Stream> {
        let (files, process) = (context.files, context.process);
        let mode = if self.options.preserve.default_mode { 0o666 } else { source.mode & 0o777 };
        let truncate = self.options.method != Method::AttributesOnly;
        let opened = match process.open(copy, OpenOptions { create: false, truncate, ..OpenOptions::WRITE }) {
            Err(Errno::NotFound) if files.lstat(copy).is_ok() => {
                let name = quote::always(copy);
                return Err(Error::failed(format_args!("not writing through dangling symlink {name}")));
            }
            Err(Errno::NotFound) if copy.ends_with(b"/") => Err(Errno::NotDirectory),
            Err(Errno::NotFound) => process.open(copy, OpenOptions { mode, ..OpenOptions::CREATE_NEW }),
            Err(Errno::PermissionDenied) if self.options.forces => {
                context.budget.check()?;
                self.remove_old(context, copy)?;
                process.open(copy, OpenOptions { mode, ..OpenOptions::CREATE_NEW })
            }
            opened => opened,
        };
        opened.explain("cannot create regular file", copy)
    }
}

/// What is at a destination, if anything.
pub fn look_at<'a>(files: &Files, path: &'a [u8], follows: bool) -> Result<Option<Found<'a>>> {
    match if follows { files.stat(path) } else { files.lstat(path) } {
        Ok(metadata) => Ok(Some(Found { path, metadata })),
        Err(Errno::NotFound) => Ok(None),
        Err(errno) => Err(errno).explain("cannot stat", path),
    }
}

/// The path itself, unless it names a symlink.
pub fn follow_last(files: &Files, path: &[u8]) -> Result<Vec<u8>> {
    if files.read_link(path).is_ok() {
        files.realpath(path).explain("failed to access", path)
    } else {
        Ok(path.to_vec())
    }
}

fn hard_link(files: &Files, existing: &[u8], new: &[u8]) -> Result<()> {
    files.link(existing, new).explain_with(|| pair("cannot create hard link ", new, " to ", existing))
}

fn symlink_to(files: &Files, source: &[u8], new: &[u8]) -> Result<()> {
    if !source.starts_with(b"/") && !is_same_directory(files, path::dirname(new), b".") {
        let name = quote::if_needed(new);
        return Err(Error::failed(format_args!("{name}: can make relative symbolic links only in current directory")));
    }
    files.symlink(source, new).explain_with(|| pair("cannot create symbolic link ", new, " to ", source))
}
