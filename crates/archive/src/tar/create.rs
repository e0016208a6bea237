//! `-c`, `-r` and `-u`: storing files.

use std::collections::HashMap;
use std::io::SeekFrom;

use tenantbox_command::fs::{FileKind, Metadata, TreeChange, path};
use tenantbox_command::{Errno, Error, OpenOptions, Process, Reader, Result, Writer};
use tenantbox_files::{Follow, Step, Walk};

use super::header::{Account, BLOCK_BYTES, Member, kind, padding};
use super::names::Name;
use super::{Tar, cannot, shown};
use crate::transfer;

/// An archive is a whole number of these, as tapes wanted.
const RECORD_BYTES: u64 = 20 * BLOCK_BYTES as u64;

struct Output {
    writer: Writer,
    position: u64,
    itself: Option<Metadata>,
    /// The name under which each file was first stored, by device and inode.
    first_names: HashMap<(u64, u64), Vec<u8>>,
    /// For `-u`: the latest time of each member that is already there.
    stored_times: HashMap<Vec<u8>, i64>,
    /// For `--remove-files`: absolute paths, each with whether it is a directory.
    stored_files: Vec<(Vec<u8>, bool)>,
}

impl Output {
    fn new(writer: Writer, position: u64, itself: Option<Metadata>) -> Self {
        Self {
            writer,
            position,
            itself,
            first_names: HashMap::new(),
            stored_times: HashMap::new(),
            stored_files: Vec::new(),
        }
    }
}

/// Ends an archive of `length` bytes so far, and returns its final length.
pub fn write_end(writer: &mut Writer, length: u64) -> Result<u64> {
    let end = (length + 2 * BLOCK_BYTES as u64).next_multiple_of(RECORD_BYTES);
    writer.write_repeated(0, (end - length) as usize)?;
    writer.flush().and(Ok(end))
}

impl Tar<'_, '_> {
    pub(super) fn create(&mut self) -> Result<()> {
        let names = &self.options.names;
        if names.given.is_empty() && !names.has_list {
            return Err(Error::usage("Cowardly refusing to create an empty archive"));
        }
        let mut stored_files = Vec::new();
        self.write_archive(|tar, writer, itself| {
            stored_files = tar.store_all(Output::new(writer, 0, itself))?;
            Ok(())
        })?;
        self.remove(&stored_files)
    }

    pub(super) fn append(&mut self, only_newer: bool) -> Result<()> {
        let mut archive = self.open_in_place(OpenOptions::READ_WRITE)?;
        let mut stored_times = HashMap::new();
        while !archive.input.peek()?.is_empty()
            && let Some(member) = self.next_member(&mut archive)?
        {
            if only_newer {
                let latest =
                    stored_times.entry(path::trim_trailing_slashes(&member.name).to_vec()).or_insert(member.modified);
                *latest = member.modified.max(*latest);
            }
            archive.member_start = archive.member_end();
        }
        if self.status != 0 {
            return Ok(());
        }
        archive.input.seek(SeekFrom::Start(archive.member_start))?;
        let stream = archive.input.stream();
        let itself = stream.file().and_then(|file| file.metadata().ok());
        let output = Output::new(Writer::new(stream.clone(), self.context.budget), archive.member_start, itself);
        let stored_files = self.store_all(Output { stored_times, ..output })?;
        self.remove(&stored_files)
    }

    fn store_all(&mut self, mut output: Output) -> Result<Vec<(Vec<u8>, bool)>> {
        let names = &self.options.names;
        names.given.iter().try_for_each(|name| self.store_tree(&mut output, name))?;
        write_end(&mut output.writer, output.position)?;
        if !names.idle_options.is_empty() && !names.given.is_empty() {
            self.fail(
                "The following options were used after any non-optional arguments in archive create or update mode.  \
                 These options are positional and affect only arguments that follow them.  \
                 Please, rearrange them properly.",
            );
            names.idle_options.iter().for_each(|option| self.fail(format_args!("{option} has no effect")));
        }
        Ok(output.stored_files)
    }

    fn store_tree(&mut self, output: &mut Output, root: &Name) -> Result<()> {
        let (options, budget) = (self.options, self.context.budget);
        let process = self.process_in(&root.scope.directory)?;
        let start = path::trim_trailing_slashes(&root.text);
        if options.storing.removes_files {
            process
                .files
                .check_tree_change(start, TreeChange::Whole)
                .map_err(|errno| cannot("unlink", start, errno))?;
        }
        let follow = if options.storing.follows_symlinks { Follow::Always } else { Follow::Never };
        let mut walk =
            Walk::new(&process.files, budget, start, follow).staying_on_device(options.storing.stays_on_device);
        while let Some(step) = walk.step()? {
            match step {
                Step::Leave => {}
                _ if options.names.excludes(walk.path(), &root.scope, budget)? => walk.skip_content(),
                Step::Visit => {
                    match walk.metadata() {
                        Ok(metadata)
                            if metadata.is_dir() && !metadata.permits(4) && !root.scope.stops_at_directories => {}
                        Ok(metadata) => self.store(output, &process, walk.path(), &metadata, walk.depth() > 0)?,
                        Err(errno) => self.cannot_read("stat", walk.path(), errno),
                    }
                    if root.scope.stops_at_directories {
                        walk.skip_content();
                    }
                }
                Step::Unreadable(errno) => self.cannot_read("open", walk.path(), errno),
                Step::Inaccessible(errno) => self.cannot_read("stat", walk.path(), errno),
                Step::Loop { .. } => self.cannot_read("stat", walk.path(), Errno::SymlinkLoop),
            }
        }
        Ok(())
    }

    fn cannot_read(&mut self, action: &str, path: &[u8], cause: Errno) {
        if self.options.storing.tolerates_unreadable {
            self.context.warn(format_args!("{}: Warning: Cannot {action}: {cause}", shown(path)));
        } else {
            self.fail_to(action, path, cause);
        }
    }

    fn store(
        &mut self,
        output: &mut Output,
        process: &Process,
        path: &[u8],
        metadata: &Metadata,
        found_by_walk: bool,
    ) -> Result<()> {
        let storing = &self.options.storing;
        let modified = metadata.modified.seconds();
        let is_old = storing.changed_since.is_some_and(|since| modified < since) && !metadata.is_dir();
        if is_old || output.stored_times.get(path).is_some_and(|&stored| modified <= stored) {
            return Ok(());
        }
        if output.itself.is_some_and(|archive| archive.is_same_file(metadata)) {
            self.context.warn(format_args!("{}: file is the archive; not dumped", shown(path)));
            return Ok(());
        }
        let mut member = self.describe(path, metadata);
        let identity = (metadata.device, metadata.inode);
        let mut content = None;
        if let Some(first_name) = output.first_names.get(&identity) {
            (member.kind, member.link, member.size) = (kind::HARD_LINK, first_name.clone(), 0);
        } else if metadata.is_symlink() {
            member.link = process.files.read_link(path)?;
        } else if metadata.is_file() {
            match process.open(path, OpenOptions { found_by_walk, ..OpenOptions::READ }) {
                Ok(stream) => content = Some(Reader::new(stream, self.context.budget)),
                Err(errno) => {
                    self.cannot_read("open", path, errno);
                    return Ok(());
                }
            }
        }
        if !self.write_member(output, member, content)? {
            return Ok(());
        }
        // With several names, one file can come twice even if it has only one link.
        if !metadata.is_dir()
            && !storing.copies_hard_links
            && (metadata.links > 1 || self.options.names.given.len() > 1)
        {
            output.first_names.entry(identity).or_insert_with(|| path.to_vec());
        }
        if storing.removes_files {
            output.stored_files.push((path::join(process.files.cwd(), path), metadata.is_dir()));
        }
        Ok(())
    }

    fn describe(&self, path: &[u8], metadata: &Metadata) -> Member {
        let storing = &self.options.storing;
        let account = |chosen: &Option<Account>| {
            let account = chosen.clone().unwrap_or_else(|| Account::with_id(metadata.owner.into()));
            if self.options.uses_ids { Account { name: Vec::new(), ..account } } else { account }
        };
        let (modified, umask) = (metadata.modified.seconds(), self.context.files.umask());
        Member {
            name: path.to_vec(),
            kind: match metadata.kind {
                FileKind::File => kind::FILE,
                FileKind::Directory => kind::DIRECTORY,
                FileKind::Symlink => kind::SYMLINK,
                FileKind::CharDevice => kind::CHARACTER_DEVICE,
                FileKind::Fifo => kind::FIFO,
            },
            link: Vec::new(),
            mode: storing
                .mode
                .as_ref()
                .map_or(metadata.mode, |change| change.apply(metadata.mode, umask, metadata.is_dir())),
            size: if metadata.is_file() { metadata.size } else { 0 },
            modified: storing
                .modified
                .filter(|&chosen| !storing.only_clamps_time || chosen < modified)
                .unwrap_or(modified),
            owner: account(&storing.owner),
            group: account(&storing.group),
        }
    }

    /// Says whether the format had room for the member.
    fn write_member(&mut self, output: &mut Output, mut member: Member, content: Option<Reader>) -> Result<bool> {
        let stored = self.renamed_for_storing(&member)?;
        if member.kind == kind::DIRECTORY && !member.name.ends_with(b"/") {
            member.name.push(b'/');
        }
        let Some(header) = stored.encode(self.options.storing.format) else {
            self.fail(format_args!("{}: file name is too long (cannot be split); not dumped", shown(&member.name)));
            return Ok(false);
        };
        self.list(&stored, &member.name)?;
        output.writer.write(&header)?;
        let copied =
            content.map_or(Ok(0), |mut content| transfer::copy(&mut content, &mut output.writer, member.size))?;
        if copied < member.size {
            let (name, lost) = (shown(&member.name), member.size - copied);
            self.context.warn(format_args!("{name}: File shrank by {lost} bytes; padding with zeros"));
            self.status = self.status.max(1);
        }
        output.writer.write_repeated(0, (member.size - copied + padding(member.size)) as usize)?;
        output.position += header.len() as u64 + member.size + padding(member.size);
        Ok(true)
    }

    /// Only once the archive is whole.
    fn remove(&mut self, stored_files: &[(Vec<u8>, bool)]) -> Result<()> {
        let files = self.context.files;
        for (path, is_directory) in stored_files.iter().rev() {
            self.context.budget.poll()?;
            match if *is_directory { files.rmdir(path) } else { files.unlink(path) } {
                Ok(()) | Err(Errno::NotFound) => {}
                Err(errno) => self.fail_to(if *is_directory { "rmdir" } else { "unlink" }, path, errno),
            }
        }
        Ok(())
    }
}
