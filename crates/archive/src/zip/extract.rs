//! `unzip`. No file is made outside the directory of extraction.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Context, Errno, Error, Reader, Result, Status, Stream, Usage, Writer};
use tenantbox_format::time::{self, TimeZone};

use super::directory::Content;
use super::entry::{DEFLATED, Entry, IS_ENCRYPTED, STORED};
use super::open::{Opened, for_each_archive};
use super::{listing, spread_lists};
use crate::transfer;
use crate::unpack::{self, Postponed};

static USAGE: Usage = Usage::new(
    "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
    "Extract, list or test the entries of a zip archive. With -Z as the first option, act as zipinfo.",
    &[
        ("-d DIR", "extract into DIR"),
        ("-x PATTERN", "leave out what matches"),
        ("-l", "list the entries"),
        ("-v", "list them at length"),
        ("-t", "test them"),
        ("-p", "extract to standard output"),
        ("-c", "like -p, with each name"),
        ("-z", "print the archive's comment"),
        ("-o", "overwrite files without asking"),
        ("-n", "never overwrite a file"),
        ("-u", "overwrite only older files"),
        ("-f", "like -u, and make no new files"),
        ("-j", "leave out the directories"),
        ("-C", "patterns ignore case"),
        ("-D", "do not restore the times of directories; twice, of anything"),
        ("-q", "say less; twice, less still"),
    ],
);

const MOST_PATH_BYTES: usize = 4096;

const WARNING: Status = 1;
const DAMAGED: Status = 2;
const CANNOT_WRITE: Status = 50;
const UNSUPPORTED: Status = 81;

struct Unzip<'a, 'b> {
    context: &'b mut Context<'a>,
    args: &'b Args<'b>,
    content: &'b mut Content,
    zone: TimeZone,
    is_quiet: bool,
    /// Whether to overwrite, or `None` to ask.
    overwrites: Option<bool>,
    answers: Reader,
    postponed: Postponed,
    /// What is said of the symlinks once they have been made.
    symlink_report: String,
    status: Status,
}

pub fn unzip(context: &mut Context) -> Result<Status> {
    if let Some(letters) = context.args.first().and_then(|first| first.strip_prefix(b"-Z")) {
        let first = (!letters.is_empty()).then(|| [b"-", letters].concat());
        return listing::zipinfo_with(context, &[first.as_slice(), &context.args[1..]].concat());
    }
    let words = spread_lists(context.args, &["-x"]);
    let args = context.parse_from(&USAGE, &words)?;
    for_each_archive(context, &args, |context, archive| run(context, &args, archive))
}

fn run(context: &mut Context, args: &Args, archive: &[u8]) -> Result<Status> {
    let quietness = if args.has("-p") { 2 } else { times_given(args, "-q") };
    let mut opened = Opened::new(context, args, archive, quietness == 0)?;
    if !opened.archive.comment.is_empty() && (quietness == 0 || args.has("-z")) {
        context.stdout.write_line(opened.archive.comment.trim_ascii_end())?;
    }
    if args.has("-z") {
        return Ok(0);
    } else if opened.archive.entries.is_empty() {
        context.write_stderr(format!("warning [{}]:  zipfile is empty\n", opened.path).as_bytes());
        return Ok(WARNING);
    } else if (args.has("-l") || args.has("-v")) && !args.has("-t") {
        return listing::list(context, &opened.picked, args.has("-v"), quietness < 2);
    }
    let (cautions, status) = opened.cautions();
    let mut unzip = Unzip {
        zone: time::zone(context.env.get("TZ")),
        answers: context.stdin(),
        context,
        args,
        content: &mut opened.archive.content,
        is_quiet: quietness > 0,
        overwrites: if args.has("-n") { Some(false) } else { args.has("-o").then_some(true) },
        postponed: Postponed::default(),
        symlink_report: String::new(),
        status,
    };
    if args.has("-t") {
        unzip.test_all(&opened.picked, &opened.path, &cautions, quietness)?;
    } else {
        unzip.extract_all(&opened.picked)?;
        unzip.context.write_stderr(cautions.as_bytes());
    }
    Ok(unzip.status)
}

fn times_given(args: &Args, option: &str) -> usize {
    args.options().filter(|(name, _)| *name == option).count()
}

/// Padded by bytes, as C does it.
fn padded(name: &[u8]) -> String {
    format!("{}{}", name.as_bstr(), " ".repeat(22usize.saturating_sub(name.len())))
}

fn verb(entry: &Entry) -> &'static str {
    if entry.method == STORED { " extracting" } else { "  inflating" }
}

impl Unzip<'_, '_> {
    fn say(&mut self, text: &str) -> Result<()> {
        if self.is_quiet { Ok(()) } else { self.context.stdout.write(text.as_bytes()) }
    }

    fn complain(&mut self, status: Status, text: &str) {
        self.context.write_stderr(text.as_bytes());
        self.status = self.status.max(status);
    }

    /// Says so if not.
    fn can_unpack(&mut self, entry: &Entry) -> bool {
        let lack = match entry.method {
            _ if entry.flags & IS_ENCRYPTED != 0 => "encrypted (not supported)".into(),
            STORED | DEFLATED => return true,
            other => format!("unsupported compression method {other}"),
        };
        self.complain(UNSUPPORTED, &format!("   skipping: {}  {lack}\n", padded(&entry.name)));
        false
    }

    fn test_all(&mut self, entries: &[Entry], path: &str, cautions: &str, quietness: usize) -> Result<()> {
        let budget = self.context.budget;
        for entry in entries {
            if !self.can_unpack(entry) {
                continue;
            }
            let name = padded(&entry.name);
            match self.content.unpack(entry, &mut transfer::discard(budget), budget) {
                Err(Error::Failed(damage)) => {
                    self.status = self.status.max(DAMAGED);
                    let start = if self.is_quiet { format!("{name} ") } else { format!("    testing: {name}  ") };
                    writeln!(self.context.stdout, "{start}{damage}")?;
                }
                outcome => outcome.and_then(|()| self.say(&format!("    testing: {name}   OK\n")))?,
            }
        }
        let output = &mut self.context.stdout;
        output.write(cautions.as_bytes())?;
        match (self.status, self.args.operands.len() > 1 || self.args.has("-x")) {
            (1.., _) => writeln!(output, "At least one error was detected in {path}."),
            _ if quietness > 1 => Ok(()),
            (_, false) => writeln!(output, "No errors detected in compressed data of {path}."),
            (_, true) => {
                writeln!(output, "No errors detected in {path} for the {} tested.", listing::count_of_files(entries))
            }
        }
    }

    fn extract_all(&mut self, entries: &[Entry]) -> Result<()> {
        let (files, budget) = (self.context.files, self.context.budget);
        if self.args.has("-p") || self.args.has("-c") {
            return entries.iter().filter(|entry| !entry.is_dir()).try_for_each(|entry| self.print(entry));
        }
        let directory = self.args.value("-d").unwrap_or_default();
        if !directory.is_empty()
            && !files.stat(directory).is_ok_and(|found| found.is_dir())
            && let Err(errno) = files.mkdir(directory, 0o777)
        {
            let directory = directory.as_bstr();
            self.complain(
                DAMAGED,
                &format!("checkdir:  cannot create extraction directory: {directory}\n           {errno}\n"),
            );
            return Err(Error::Exit(DAMAGED));
        }
        for entry in entries {
            budget.poll()?;
            let name = self.confined_name(entry)?;
            if !name.is_empty() && self.can_unpack(entry) {
                let target = path::join(directory, &name);
                self.extract(entry, &target)
                    .or_else(|error| error.errno().map(|errno| self.cannot_create(&target, errno)))?;
            }
        }
        if !self.symlink_report.is_empty() {
            self.say(&format!("finishing deferred symbolic links:\n{}", self.symlink_report))?;
        }
        std::mem::take(&mut self.postponed).apply()?.iter().for_each(|(name, errno)| self.cannot_create(name, *errno));
        Ok(())
    }

    fn cannot_create(&mut self, name: &[u8], cause: Errno) {
        self.complain(CANNOT_WRITE, &format!("error:  cannot create {}\n        {cause}\n", name.as_bstr()));
    }

    fn print(&mut self, entry: &Entry) -> Result<()> {
        if self.can_unpack(entry) {
            self.say(&format!("{}: {}  \n", verb(entry), padded(&entry.name)))?;
            let outcome = self.content.unpack(entry, &mut self.context.stdout, self.context.budget);
            self.conclude(&entry.name, outcome)?;
        }
        Ok(())
    }

    /// Ends an entry's line.
    fn conclude(&mut self, name: &[u8], outcome: Result<()>) -> Result<()> {
        let Err(Error::Failed(damage)) = outcome else { return outcome.and_then(|()| self.say("\n")) };
        let start = if self.is_quiet { padded(name) + " " } else { String::new() };
        self.complain(DAMAGED, &format!("{start}{damage}\n"));
        Ok(())
    }

    /// Without the parts that could lead elsewhere. Empty if nothing is left.
    fn confined_name(&mut self, entry: &Entry) -> Result<Vec<u8>> {
        let name = entry.name.as_bstr();
        if self.args.has("-j") {
            return Ok(name
                .rsplit_str("/")
                .next()
                .filter(|last| !matches!(*last, b"." | b".."))
                .unwrap_or_default()
                .into());
        }
        if name.starts_with(b"/") {
            self.complain(WARNING, &format!("warning:  stripped absolute path spec from {name}\n"));
        }
        if path::components(name).any(|component| component == b"..") {
            self.status = self.status.max(WARNING);
            self.say(&format!("warning:  skipped \"../\" path component(s) in {name}\n"))?;
        }
        Ok(bstr::join("/", path::components(name).filter(|component| !matches!(*component, b"." | b".."))))
    }

    fn extract(&mut self, entry: &Entry, target: &[u8]) -> Result<()> {
        let (process, budget) = (self.context.process, self.context.budget);
        let files = &process.files;
        let mode = entry.mode().map(|mode| mode & 0o777);
        let restores_time = times_given(self.args, "-D") < if entry.is_dir() { 1 } else { 2 };
        let modified = restores_time.then(|| entry.timestamp(&self.zone));
        if entry.is_dir() {
            if files.stat(target).is_err() && !self.args.has("-f") {
                files.mkdir_all(target)?;
                self.postponed.directory(process, target, mode.unwrap_or(0o777 & !files.umask()), modified);
                self.say(&format!("   creating: {}/\n", target.as_bstr()))?;
            }
            return Ok(());
        }
        if !self.make_room(entry, target)? {
            return Ok(());
        }
        if entry.is_symlink() {
            return self.extract_symlink(entry, target);
        }
        let mut file = unpack::create_file(process, target, 0o666)?;
        self.say(&format!("{}: {}  ", verb(entry), padded(target)))?;
        let outcome = self.content.unpack(entry, &mut file, budget);
        match file.flush().and(outcome) {
            Err(Error::Write(errno)) => {
                self.cannot_create(target, errno);
                return Err(Error::Exit(CANNOT_WRITE));
            }
            outcome => self.conclude(target, outcome)?,
        }
        files.set_times(target, modified, modified, false)?;
        Ok(mode.map_or(Ok(()), |mode| files.chmod(target, mode))?)
    }

    fn extract_symlink(&mut self, entry: &Entry, name: &[u8]) -> Result<()> {
        let budget = self.context.budget;
        let (output, pipe) = Stream::capture(budget);
        let mut writer = Writer::new(pipe, budget);
        let outcome = self.content.unpack(entry, &mut writer, budget).and_then(|()| writer.flush());
        drop(writer);
        if outcome.is_ok() {
            let target = Reader::new(output, budget).read_to_end()?;
            if target.len() > MOST_PATH_BYTES {
                return Err(Errno::NameTooLong.into());
            }
            self.postponed.symlink(self.context.process, name, &target, None)?;
            self.say(&format!("    linking: {}  -> {} ", padded(name), target.as_bstr()))?;
            self.symlink_report += &format!("  {} -> {}\n", padded(name), target.as_bstr());
        }
        self.conclude(name, outcome)
    }

    /// Removes a file that may be replaced, and says whether to go on.
    fn make_room(&mut self, entry: &Entry, target: &[u8]) -> Result<bool> {
        let files = self.context.files;
        let Ok(existing) = files.lstat(target) else { return Ok(!self.args.has("-f")) };
        let is_current = existing.modified.seconds() >= entry.timestamp(&self.zone).seconds();
        if (is_current && (self.args.has("-u") || self.args.has("-f"))) || !self.may_overwrite(target)? {
            return Ok(false);
        }
        files.unlink(target)?;
        Ok(true)
    }

    fn may_overwrite(&mut self, target: &[u8]) -> Result<bool> {
        loop {
            if let Some(overwrites) = self.overwrites {
                return Ok(overwrites);
            }
            self.complain(0, &format!("replace {}? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", target.as_bstr()));
            match self.answers.line(b'\n')? {
                Some([b'y' | b'Y', ..]) => return Ok(true),
                Some([b'n', ..]) => return Ok(false),
                Some([answer @ (b'A' | b'N'), ..]) => self.overwrites = Some(*answer == b'A'),
                Some(other) => {
                    let complaint = format!("error:  invalid response [{}]\n", other.trim_ascii().as_bstr());
                    self.complain(0, &complaint);
                }
                None => {
                    self.complain(WARNING, " NULL\n(EOF or read error, treating as \"[N]one\" ...)\n");
                    self.overwrites = Some(false);
                }
            }
        }
    }
}
