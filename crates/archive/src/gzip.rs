//! `gzip`, `gunzip` and `zcat`.

mod listing;
mod member;

use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Metadata, Timestamp, path};
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Reader, Result, Status, Usage, Writer};
use tenantbox_files::{Follow, Step, Walk};

use self::listing::Listing;
pub use self::member::MAGIC;
use self::member::{Decoder, Header, Summary};
use crate::{deflate, transfer};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Replace each FILE with FILE.gz, or the other way round. With no FILE, filter standard input.",
    &[
        ("-d, --decompress, --uncompress", "decompress"),
        ("-c, --stdout, --to-stdout", "write to standard output, and keep the files"),
        ("-k, --keep", "keep the files"),
        ("-f, --force", "overwrite, follow links, and with -dc pass on what is not compressed"),
        ("-r, --recursive", "go through directories"),
        ("-t, --test", "check compressed files"),
        ("-l, --list", "print the sizes of compressed files"),
        ("-n, --no-name", "store no name and no time"),
        ("-N, --name", "restore the stored name and time"),
        ("-S, --suffix=SUFFIX", "use SUFFIX instead of .gz"),
        ("-q, --quiet, --silent", "give no warnings"),
        ("-v, --verbose", "report on each file"),
        ("-1, --fast", "compress fastest"),
        ("-2", "level 2"),
        ("-3", "level 3"),
        ("-4", "level 4"),
        ("-5", "level 5"),
        ("-6", "level 6 (the default)"),
        ("-7", "level 7"),
        ("-8", "level 8"),
        ("-9, --best", "compress most"),
    ],
);

const WARNING: Status = 2;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Compress,
    Decompress,
    Test,
    List,
}

struct Gzip<'a, 'b> {
    context: &'b mut Context<'a>,
    args: Args<'a>,
    action: Action,
    /// Otherwise the result goes to standard output, or nowhere.
    replaces_files: bool,
    listing: Listing,
    status: Status,
}

/// What is being read. Standard input has no path.
struct Source<'a> {
    path: Option<&'a [u8]>,
    metadata: Option<Metadata>,
}

pub fn gzip(context: &mut Context) -> Result<Status> {
    run(context, Action::Compress, false)
}

pub fn gunzip(context: &mut Context) -> Result<Status> {
    run(context, Action::Decompress, false)
}

pub fn zcat(context: &mut Context) -> Result<Status> {
    run(context, Action::Decompress, true)
}

fn run(context: &mut Context, usual_action: Action, uses_stdout: bool) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let actions = [("-l", Action::List), ("-t", Action::Test), ("-d", Action::Decompress)];
    let action = actions.into_iter().find(|(name, _)| args.has(name)).map_or(usual_action, |(_, action)| action);
    let replaces_files = matches!(action, Action::Compress | Action::Decompress) && !uses_stdout && !args.has("-c");
    let verbosity = args.last_of(&["-q", "-v"]);
    let listing = Listing { is_verbose: verbosity == Some("-v"), is_quiet: verbosity == Some("-q"), rows: Vec::new() };
    let operands = if args.operands.is_empty() { vec![b"-".as_slice()] } else { args.operands.clone() };
    let mut gzip = Gzip { context, args, action, replaces_files, listing, status: 0 };
    if gzip.suffix().is_empty() {
        gzip.fail("invalid suffix ''");
        return Ok(1);
    }
    operands.into_iter().try_for_each(|operand| gzip.operand(operand))?;
    gzip.listing.finish(gzip.context)?;
    Ok(gzip.status)
}

impl<'a> Gzip<'a, '_> {
    /// All three commands speak as `gzip`.
    fn say(&mut self, message: impl Display) {
        self.context.write_stderr(format!("gzip: {message}\n").as_bytes());
    }

    fn fail(&mut self, message: impl Display) {
        self.say(message);
        self.status = 1;
    }

    fn warn(&mut self, message: impl Display) {
        if !self.listing.is_quiet {
            self.say(message);
        }
        self.note_warning();
    }

    fn note_warning(&mut self) {
        self.status = if self.status == 0 { WARNING } else { self.status };
    }

    /// Reports a failure that concerns only this input.
    fn settle(&mut self, name: &[u8], outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(Error::Os(errno)) => self.fail(format_args!("{}: {errno}", name.as_bstr())),
            Err(Error::Failed(fault)) => {
                self.context.write_stderr(b"\n");
                self.fail(format_args!("{}: {fault}", name.as_bstr()));
            }
            other => return other,
        }
        Ok(())
    }

    fn suffix(&self) -> &'a [u8] {
        self.args.value("-S").unwrap_or(b".gz")
    }

    /// The name without its suffix, and the suffix, if it has one of a compressed file.
    fn split_suffix<'p>(&self, name: &'p [u8]) -> Option<(&'p [u8], &'p [u8])> {
        [self.suffix(), b".gz", b".z", b".tgz", b".taz", b"-gz", b"-z", b"_z"].into_iter().find_map(|suffix| {
            let (stem, end) = name.split_at(name.len().checked_sub(suffix.len())?);
            (end.eq_ignore_ascii_case(suffix) && !matches!(stem, [] | [.., b'/'])).then_some((stem, end))
        })
    }

    fn plain_name(&self, name: &[u8]) -> Option<Vec<u8>> {
        let (stem, suffix) = self.split_suffix(name)?;
        Some([stem, if matches!(suffix, b".tgz" | b".taz") { b".tar" } else { b"" }].concat())
    }

    fn operand(&mut self, operand: &[u8]) -> Result<()> {
        let (files, budget) = (self.context.files, self.context.budget);
        if operand == b"-" {
            let reader = self.context.stdin();
            let metadata = reader.stream().file().and_then(|file| file.metadata().ok());
            let outcome = self.convert(reader, &Source { path: None, metadata });
            return self.settle(b"stdin", outcome);
        }
        let needs_suffix = self.action != Action::Compress && self.split_suffix(operand).is_none();
        let is_missing = files.lstat(operand).is_err_and(|errno| errno == Errno::NotFound);
        let root = [operand, if needs_suffix && is_missing { self.suffix() } else { b"" }].concat();
        let follows = self.args.has("-f") || !self.replaces_files;
        let mut walk = Walk::new(files, budget, &root, if follows { Follow::Always } else { Follow::Never });
        while let Some(step) = walk.step()? {
            let outcome = match step {
                Step::Visit if !walk.is_dir() => self.file(walk.path(), walk.kind(), walk.depth() > 0),
                Step::Visit if !self.args.has("-r") => {
                    self.warn(format_args!("{} is a directory -- ignored", walk.path().as_bstr()));
                    break;
                }
                Step::Visit | Step::Leave => Ok(()),
                Step::Unreadable(errno) | Step::Inaccessible(errno) => Err(errno.into()),
                Step::Loop { .. } => Err(Errno::SymlinkLoop.into()),
            };
            self.settle(walk.path(), outcome)?;
        }
        Ok(())
    }

    fn file(&mut self, path: &[u8], kind: FileKind, found_by_walk: bool) -> Result<()> {
        let metadata = self.context.process.stat(path)?;
        if kind == FileKind::Symlink {
            return Err(Errno::SymlinkLoop.into());
        }
        if self.is_passed_over(path, &metadata) {
            return Ok(());
        }
        let reader = self.context.open_reader(path, OpenOptions { found_by_walk, ..OpenOptions::READ })?;
        self.convert(reader, &Source { path: Some(path), metadata: Some(metadata) })
    }

    /// Says why, unless it is the usual lot of a file met in a directory.
    fn is_passed_over(&mut self, path: &[u8], metadata: &Metadata) -> bool {
        let (name, is_forced) = (path.as_bstr(), self.args.has("-f"));
        let is_chatty = self.listing.is_verbose || !(self.args.has("-r") || self.listing.is_quiet);
        match (self.action, self.split_suffix(path)) {
            (Action::Test | Action::List, None) if self.args.has("-r") => {}
            _ if !self.replaces_files => return false,
            _ if !metadata.is_file() => {
                self.warn(format_args!("{name} is not a directory or a regular file - ignored"))
            }
            _ if metadata.links > 1 && !is_forced => {
                let (others, plural) = (metadata.links - 1, if metadata.links > 2 { "s" } else { "" });
                self.warn(format_args!("{name} has {others} other link{plural} -- file ignored"));
            }
            (Action::Compress, Some((_, suffix))) if !is_forced => {
                if is_chatty {
                    self.say(format_args!("{name} already has {} suffix -- unchanged", suffix.as_bstr()));
                }
            }
            (Action::Decompress, None) if is_chatty => self.warn(format_args!("{name}: unknown suffix -- ignored")),
            (Action::Decompress, None) => {}
            _ => return false,
        }
        true
    }

    fn convert(&mut self, reader: Reader, source: &Source) -> Result<()> {
        if self.action == Action::Compress { self.compress(reader, source) } else { self.decompress(reader, source) }
    }

    fn compress(&mut self, mut reader: Reader, source: &Source) -> Result<()> {
        let mut header = Header::default();
        if self.args.last_of(&["-n", "-N"]) != Some("-n") {
            header.name = source.path.map(|name| path::basename(name).to_vec());
            header.modified = source.metadata.and_then(|file| file.modified.seconds().try_into().ok()).unwrap_or(0);
        }
        let (level, budget) = (deflate::level(&self.args), self.context.budget);
        let target = source.path.map(|path| [path, self.suffix()].concat());
        self.deliver(source, target, None, |output| member::write(&mut reader, output, &header, level, budget))
    }

    fn decompress(&mut self, reader: Reader, source: &Source) -> Result<()> {
        let mut decoder = Decoder::new(reader)?;
        let uses_stdout = self.action == Action::Decompress && (!self.replaces_files || source.path.is_none());
        let passes_on = uses_stdout && self.args.has("-f");
        if passes_on && !decoder.is_at_member() {
            return decoder.copy_rest(&mut self.context.stdout);
        }
        let stored =
            Some(decoder.header()?).filter(|_| self.args.last_of(&["-n", "-N"]) == Some("-N")).unwrap_or_default();
        let target = source.path.map(|path| match &stored.name {
            Some(name) => {
                [&path[..path.len() - path::basename(path).len()], path::basename(name).trim_start_with(|c| c == '/')]
                    .concat()
            }
            None => self.plain_name(path).unwrap_or_else(|| path.to_vec()),
        });
        let modified = (stored.modified > 0).then(|| Timestamp::from_seconds(stored.modified.into()));
        let (budget, mut has_garbage) = (self.context.budget, false);
        self.deliver(source, target, modified, |output| {
            decoder.unpack(output, budget)?;
            if passes_on {
                decoder.copy_rest(output)?;
            } else {
                has_garbage = decoder.is_rest_garbage()?;
            }
            Ok(decoder.summary)
        })?;
        if has_garbage {
            self.context.write_stderr(if self.listing.is_quiet { b"" } else { b"\n" });
            self.warn(format_args!(
                "{}: decompression OK, trailing garbage ignored",
                source.path.unwrap_or(b"stdin").as_bstr()
            ));
        }
        Ok(())
    }

    /// Lets `convert` write to wherever the result belongs, and reports on it.
    fn deliver(
        &mut self,
        source: &Source,
        target: Option<Vec<u8>>,
        stored_time: Option<Timestamp>,
        convert: impl FnOnce(&mut Writer) -> Result<Summary>,
    ) -> Result<()> {
        let modified = stored_time.or(source.metadata.map(|file| file.modified)).unwrap_or_else(Timestamp::now);
        let verb = if self.args.has("-k") { "created" } else { "replaced with" };
        let report = match (self.action, source.path.zip(source.metadata).zip(target.as_deref())) {
            (Action::List, _) => {
                let summary = convert(&mut transfer::discard(self.context.budget))?;
                return self.listing.add(self.context, summary, target.as_deref().unwrap_or(b"stdout"), modified);
            }
            (Action::Test, _) => convert(&mut transfer::discard(self.context.budget)).map(|_| " OK".to_string())?,
            (_, Some(((path, metadata), target))) if self.replaces_files => {
                let Some(summary) = self.replace(path, target, &Metadata { modified, ..metadata }, convert)? else {
                    return Ok(());
                };
                format!("{} -- {verb} {}", summary.saving(), target.as_bstr())
            }
            (_, Some(_)) => format!("{} -- {verb} stdout", convert(&mut self.context.stdout)?.saving()),
            (_, None) => convert(&mut self.context.stdout)?.saving(),
        };
        if self.listing.is_verbose {
            let subject = source.path.map(|path| format!("{}:\t", path.as_bstr())).unwrap_or_default();
            self.context.write_stderr(format!("{subject}{report}\n").as_bytes());
        }
        Ok(())
    }

    /// The original goes only once the target is whole. `None` if the target could not be made.
    fn replace(
        &mut self,
        original: &[u8],
        target: &[u8],
        metadata: &Metadata,
        convert: impl FnOnce(&mut Writer) -> Result<Summary>,
    ) -> Result<Option<Summary>> {
        let files = self.context.files;
        if self.args.has("-f") && target != original {
            _ = files.unlink(target);
        }
        let mut output = match self.context.open_writer(target, OpenOptions::CREATE_NEW) {
            Ok(output) => output,
            Err(Errno::Exists) => {
                self.say(format_args!("{} already exists;\tnot overwritten", target.as_bstr()));
                self.note_warning();
                return Ok(None);
            }
            Err(errno) => return self.settle(target, Err(errno.into())).and(Ok(None)),
        };
        let summary = convert(&mut output).and_then(|summary| output.flush().and(Ok(summary)));
        let summary = summary.inspect_err(|_| _ = files.unlink(target))?;
        files.chmod(target, metadata.mode)?;
        files.set_times(target, Some(metadata.accessed), Some(metadata.modified), true)?;
        if !self.args.has("-k") {
            files.unlink(original)?;
        }
        Ok(Some(summary))
    }
}
