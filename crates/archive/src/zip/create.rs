//! `zip`: writing a new archive, and putting it in the old one's place.

mod plan;

use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::fs::{Metadata, Timestamp, path};
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Result, Status, Usage, Writer};

use self::plan::Change;
use super::directory::Archive;
use super::entry::{Entry, STORED};
use super::spread_lists;
use super::write::{Output, Source};
use crate::{deflate, transfer};

static USAGE: Usage = Usage::new(
    "[OPTION]... ARCHIVE [FILE]... [-x PATTERN...]",
    "Add FILEs to a zip archive, or replace their entries. An ARCHIVE or a FILE of - is a standard stream.",
    &[
        ("-r, --recurse-paths", "go through directories"),
        ("-x, --exclude=PATTERN", "leave out what matches"),
        ("-i, --include=PATTERN", "take only what matches"),
        ("-@, --names-stdin", "read more names from standard input"),
        ("-j, --junk-paths", "store names without their directories"),
        ("-D, --no-dir-entries", "store no entries for directories"),
        ("-y, --symlinks", "store symlinks, not what they point to"),
        ("-X, --strip-extra, --no-extra", "store no owner, and times only to two seconds"),
        ("-u, --update", "replace only the entries of newer files"),
        ("-f, --freshen", "like -u, and add no entries"),
        ("--filesync", "also -FS: make the archive match the FILEs"),
        ("-d, --delete", "remove the entries that match the FILEs"),
        ("-m, --move", "remove the files once they are stored"),
        ("-g, --grow", "accepted: an archive is always written anew"),
        ("-T, --test", "test the archive"),
        ("--show-files", "also -sf: list the entries"),
        ("-q, --quiet", "report only errors"),
        ("-0, --store", "do not compress"),
        ("-1", "compress fastest"),
        ("-2", "level 2"),
        ("-3", "level 3"),
        ("-4", "level 4"),
        ("-5", "level 5"),
        ("-6", "level 6 (the default)"),
        ("-7", "level 7"),
        ("-8", "level 8"),
        ("-9", "compress most"),
    ],
);

const INVALID_ARCHIVE: Status = 3;
const TEST_FAILED: Status = 8;
const NOTHING_TO_DO: Status = 12;
const CANNOT_WRITE: Status = 14;
const CANNOT_CREATE: Status = 15;
const BAD_ARGUMENTS: Status = 16;
const CANNOT_READ: Status = 18;

struct Zip<'a, 'b> {
    context: &'b mut Context<'a>,
    args: &'b Args<'b>,
    /// `-` is standard output.
    path: Vec<u8>,
    /// The files that are now in the archive, each with whether it is a directory.
    stored: Vec<(Vec<u8>, bool)>,
    status: Status,
}

pub fn zip(context: &mut Context) -> Result<Status> {
    let mut words = spread_lists(context.args, &["-x", "--exclude", "-i", "--include"]);
    for word in &mut words {
        match &word[..] {
            b"-sf" => *word = "--show-files".into(),
            b"-FS" => *word = "--filesync".into(),
            _ => {}
        }
    }
    let args = context.parse_from(&USAGE, &words)?;
    let (&given, operands) = args.operands.split_first().unwrap_or((&b"-".as_slice(), const { &[b"-".as_slice()] }));
    let path = [given, if given == b"-" || path::basename(given).contains(&b'.') { b"" } else { b".zip" }].concat();
    let mut names: Vec<_> = operands.iter().map(|name| name.to_vec()).collect();
    if args.has("-@") {
        let mut list = context.stdin();
        while let Some(line) = list.line(b'\n')? {
            names.extend(line.lines().filter(|name| !name.is_empty()).map(Vec::from));
        }
    }
    Zip { context, args: &args, path, stored: Vec::new(), status: 0 }.run(&names)
}

impl Zip<'_, '_> {
    fn report(&mut self, line: impl Display) -> Result<()> {
        if self.path != b"-" {
            return writeln!(self.context.stdout, "{line}");
        }
        self.context.write_stderr(format!("{line}\n").as_bytes());
        Ok(())
    }

    fn say(&mut self, line: impl Display) -> Result<()> {
        if self.args.has("-q") { Ok(()) } else { self.report(line) }
    }

    fn warn(&mut self, what: &str, name: &[u8]) -> Result<()> {
        self.say(format_args!("\tzip warning: {what}{}", name.as_bstr()))
    }

    fn give_up(&mut self, status: Status, what: &str, detail: impl Display) -> Error {
        self.report(format_args!("\nzip error: {what} ({detail})")).err().unwrap_or(Error::Exit(status))
    }

    fn give_up_writing(&mut self, status: Status, what: &str, cause: Errno) -> Error {
        let text = format!("zip I/O error: {cause}\nzip error: {what} ({})", self.path.as_bstr());
        self.report(text).err().unwrap_or(Error::Exit(status))
    }

    fn run(mut self, names: &[Vec<u8>]) -> Result<Status> {
        let args = self.args;
        let mut old = self.read_existing()?;
        let entries = old.as_mut().map(|old| std::mem::take(&mut old.entries)).unwrap_or_default();
        if old.is_none() && ["-d", "-u", "-f"].iter().any(|option| args.has(option)) {
            self.warn("", &[&self.path[..], b" not found or empty"].concat())?;
        }
        let refreshes_all = names.is_empty() && (args.has("-u") || args.has("-f"));
        let stored_names = entries.iter().filter(|_| refreshes_all).map(|entry| entry.name.clone());
        let names: Vec<_> =
            stored_names.filter(|name| self.context.files.lstat(name).is_ok()).chain(names.to_vec()).collect();
        let sources = if args.has("-d") { Vec::new() } else { self.find_sources(&names)? };
        if args.has("--show-files") {
            return self.show(&entries, &sources);
        }
        let changes =
            if args.has("-d") { self.plan_deletion(&entries, &names)? } else { self.plan(&entries, &sources) };
        if changes.iter().any(|change| !matches!(change, Change::Keep(_))) {
            self.write(&changes, old)?;
        } else if !(args.has("-T") && old.is_some()) {
            return self.nothing_to_do(&names, old.is_some());
        }
        if args.has("-T") {
            self.test()?;
        }
        if args.has("-m") {
            self.remove_stored()?;
        }
        Ok(self.status)
    }

    fn read_existing(&mut self) -> Result<Option<Archive>> {
        if self.path == b"-" || !self.context.files.stat(&self.path).is_ok_and(|file| file.is_file()) {
            return Ok(None);
        }
        let path = self.path.as_bstr().to_string();
        let reader =
            self.context.open_reader(&self.path, OpenOptions::READ).map_err(|errno| Error::from(errno).about(&path))?;
        let archive = Archive::read(reader, self.context.budget)?;
        if archive.is_none() {
            self.warn("missing end signature--probably not a zip file (did you", b"")?;
            self.warn("remember to use binary mode when you transferred it?)", b"")?;
            self.warn("(if you are trying to read a damaged archive try -F)", b"")?;
            return Err(self.give_up(INVALID_ARCHIVE, "Zip file structure invalid", path));
        }
        Ok(archive)
    }

    fn nothing_to_do(&mut self, names: &[Vec<u8>], has_archive: bool) -> Result<Status> {
        if has_archive && self.args.has("--filesync") {
            return self.say("Archive is current").and(Ok(0));
        } else if has_archive && (self.args.has("-u") || self.args.has("-f")) {
            return Ok(NOTHING_TO_DO);
        }
        let hint = if self.args.has("-r") && !names.is_empty() && !self.args.has("-i") && !self.args.has("-x") {
            let start = bstr::join(" ", &self.context.args[..self.context.args.len().saturating_sub(names.len())]);
            format!("try: zip {} . -i {}", start.as_bstr(), bstr::join(" ", names).as_bstr())
        } else {
            self.path.as_bstr().to_string()
        };
        Err(self.give_up(NOTHING_TO_DO, "Nothing to do!", hint))
    }

    fn show(&mut self, entries: &[Entry], sources: &[Source]) -> Result<Status> {
        let (heading, listed): (_, Vec<_>) = if sources.is_empty() {
            ("Archive contains:", entries.iter().map(|entry| (&entry.name, entry.totals.size)).collect())
        } else {
            let size = |file: Metadata| if file.is_dir() { 0 } else { file.size };
            ("Would Add/Update:", sources.iter().map(|source| (&source.name, size(source.metadata))).collect())
        };
        self.say(heading)?;
        listed.iter().try_for_each(|(name, _)| self.say(format_args!("  {}", name.as_bstr())))?;
        let size = listed.iter().map(|(_, size)| *size).fold(0, u64::saturating_add);
        self.report(format_args!("Total {} entries ({size} bytes)", listed.len())).and(Ok(0))
    }

    /// An old archive stays as it is until the new one is whole.
    fn write(&mut self, changes: &[Change], old: Option<Archive>) -> Result<()> {
        let (process, files) = (self.context.process, self.context.files);
        if self.path == b"-" {
            return self.write_to(Writer::new(process.stream(1), self.context.budget), changes, None);
        }
        let replaced = old.as_ref().map(|_| files.realpath(&self.path)).transpose()?;
        let draft = replaced
            .as_ref()
            .map_or(self.path.clone(), |path| [path, format!(".{}", Timestamp::now().0).as_bytes()].concat());
        let writer = self.context.open_writer(&draft, OpenOptions::WRITE);
        let writer =
            writer.map_err(|errno| self.give_up_writing(CANNOT_CREATE, "Could not create output file", errno))?;
        let outcome = self.write_to(writer, changes, old).and_then(|()| {
            let Some(replaced) = replaced else { return Ok(()) };
            files.chmod(&draft, files.stat(&replaced)?.mode)?;
            Ok(files.rename(&draft, &replaced)?)
        });
        match outcome.inspect_err(|_| _ = files.unlink(&draft)) {
            Err(Error::Write(errno) | Error::Os(errno)) => {
                Err(self.give_up_writing(CANNOT_WRITE, "Output file write failure", errno))
            }
            other => other,
        }
    }

    fn write_to(&mut self, writer: Writer, changes: &[Change], mut old: Option<Archive>) -> Result<()> {
        let mut output = Output::new(writer);
        for change in changes {
            self.context.budget.poll()?;
            let kept = match *change {
                Change::Keep(entry) => Some(entry),
                Change::Delete(entry) => self.say(format_args!("deleting: {}", entry.name.as_bstr())).and(Ok(None))?,
                Change::Add(source) => self.store(&mut output, source, "  adding").and(Ok(None))?,
                Change::Replace(entry, source) => {
                    let verb = if self.args.has("-f") { "freshening" } else { "updating" };
                    (!self.store(&mut output, source, verb)?).then_some(entry)
                }
            };
            if let (Some(entry), Some(old)) = (kept, &mut old) {
                output.keep(entry, &mut old.content)?;
            }
        }
        if changes.iter().all(|change| matches!(change, Change::Delete(_))) {
            self.warn("zip file empty", b"")?;
        }
        output.finish(&old.map(|old| old.comment).unwrap_or_default())
    }

    /// Says whether the file could be read.
    fn store(&mut self, output: &mut Output, source: &Source, verb: &str) -> Result<bool> {
        let name = source.name.as_bstr();
        let level = if self.args.has("-0") || name.ends_with(b".zip") { 0 } else { deflate::level(self.args) };
        let mut packed = match source.pack(self.context, level, !self.args.has("-X")) {
            Ok(packed) => packed,
            Err(error) => {
                let cause: Errno = error.errno()?;
                self.say(format_args!("{verb}: {name}"))?;
                self.context.write_stderr(format!("zip warning: {cause}\n").as_bytes());
                self.status = CANNOT_READ;
                return self.warn("could not open for reading: ", name).and(Ok(false));
            }
        };
        output.add(&mut packed)?;
        self.stored.push((source.path.clone(), source.metadata.is_dir()));
        let (size, packed_size) = (packed.entry.totals.size, packed.entry.totals.packed_size);
        let percent = (200 * (size - packed_size)).checked_div(size).unwrap_or(0).div_ceil(2);
        let method = if packed.entry.method == STORED { "stored" } else { "deflated" };
        self.say(format_args!("{verb}: {name} ({method} {percent}%)")).and(Ok(true))
    }

    fn test(&mut self) -> Result<()> {
        let (budget, path) = (self.context.budget, self.path.as_bstr().to_string());
        let Some(Archive { mut content, entries, .. }) = self.read_existing()? else { return Ok(()) };
        match entries.iter().try_for_each(|entry| content.unpack(entry, &mut transfer::discard(budget), budget)) {
            Err(Error::Failed(_)) => {
                self.say(format_args!("test of {path} FAILED"))?;
                Err(self.give_up(TEST_FAILED, "Zip file invalid, could not spawn unzip, or wrong unzip", path))
            }
            outcome => outcome.and_then(|()| self.say(format_args!("test of {path} OK"))),
        }
    }

    /// A directory that still holds something stays.
    fn remove_stored(&mut self) -> Result<()> {
        let files = self.context.files;
        for (path, is_directory) in std::mem::take(&mut self.stored).into_iter().rev() {
            self.context.budget.poll()?;
            if is_directory {
                _ = files.rmdir(&path);
            } else if path != b"-" && files.unlink(&path).is_err() {
                self.warn("error deleting ", &path)?;
            }
        }
        Ok(())
    }
}
