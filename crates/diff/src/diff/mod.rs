//! `diff`: which files to compare with which.

mod columns;
mod equality;
mod formats;
mod options;
mod report;
mod templates;
mod texts;

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Metadata, path};
use tenantbox_command::{Context, Errno, Error, Result, Status};
use tenantbox_files::kind_name;

use self::options::{Options, USAGE};
use crate::usage;

const SAME: Status = 0;
const DIFFERENT: Status = 1;
const TROUBLE: Status = 2;

/// One of the two things being compared.
struct Side {
    path: Vec<u8>,
    /// `None` for a missing file that counts as empty.
    metadata: Option<Metadata>,
}

impl Side {
    fn is_dir(&self) -> bool {
        self.metadata.is_some_and(|metadata| metadata.is_dir())
    }
}

struct Differ<'d, 'c> {
    context: &'d mut Context<'c>,
    options: &'d Options<'d>,
    /// The directories that the walk is inside.
    ancestors: Vec<[Option<Metadata>; 2]>,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let words = options::modernize(context.args);
    let args = context.parse_from(&USAGE, &words)?;
    let options = Options::new(context, &words, &args)?;
    let pairs = match (args.value("--from-file"), args.value("--to-file"), &args.operands[..]) {
        (Some(_), Some(_), _) => return Err(Error::failed("--from-file and --to-file both specified")),
        (Some(from), _, operands) => operands.iter().map(|&to| [from, to]).collect(),
        (_, Some(to), operands) => operands.iter().map(|&from| [from, to]).collect(),
        (.., &[from, to]) => vec![[from, to]],
        (.., [_, _, extra, ..]) => return Err(Error::usage(format_args!("extra operand '{}'", extra.as_bstr()))),
        _ => return Err(usage::missing_operand(context)),
    };
    let mut differ = Differ { context, options: &options, ancestors: Vec::new() };
    pairs.into_iter().try_fold(SAME, |status, pair| Ok(status.max(differ.compare_operands(pair)?)))
}

impl Differ<'_, '_> {
    fn compare_operands(&mut self, paths: [&[u8]; 2]) -> Result<Status> {
        let found = paths.map(|path| self.stat(path));
        let is_missing =
            |side: usize| self.options.may_be_missing[side] && found[side].is_err() && found[1 - side].is_ok();
        let Some(mut sides) = self.examine(paths.map(<[u8]>::to_vec), [is_missing(0), is_missing(1)]) else {
            return Ok(TROUBLE);
        };
        // A file and a directory: the file is compared with its namesake in the directory.
        if let Some(directory) = (0..2).find(|&side| sides[side].is_dir() && !sides[1 - side].is_dir())
            && sides[1 - directory].metadata.is_some()
        {
            if paths[1 - directory] == b"-" {
                return Err(Error::failed("cannot compare '-' to a directory"));
            }
            let mut paths = sides.map(|side| side.path);
            paths[directory] = path::join(&paths[directory], path::basename(&paths[1 - directory]));
            let Some(inner) = self.examine(paths, [false; 2]) else { return Ok(TROUBLE) };
            sides = inner;
        }
        self.compare(&sides)
    }

    fn stat(&self, path: &[u8]) -> std::result::Result<Metadata, Errno> {
        match path {
            b"-" => self.context.process.stat(b"/dev/stdin"),
            _ if self.options.follows_links => self.context.process.stat(path),
            _ => self.context.files.lstat(path),
        }
    }

    /// Reports a path that cannot be examined, and then gives `None`.
    fn examine(&mut self, [first, second]: [Vec<u8>; 2], is_missing: [bool; 2]) -> Option<[Side; 2]> {
        let mut side = |path: Vec<u8>, is_missing: bool| {
            let found = (!is_missing).then(|| self.stat(&path)).transpose();
            let metadata = found.map_err(|errno| self.trouble(&path, errno)).ok()?;
            Some(Side { path, metadata })
        };
        side(first, is_missing[0]).zip(side(second, is_missing[1])).map(Into::into)
    }

    fn trouble(&mut self, path: &[u8], cause: impl std::fmt::Display) -> Status {
        self.context.warn(format_args!("{}: {cause}", path.as_bstr()));
        TROUBLE
    }

    fn compare(&mut self, sides: &[Side; 2]) -> Result<Status> {
        let [first, second] = sides.each_ref().map(|side| side.path.as_slice());
        let is_inside = !self.ancestors.is_empty();
        // A missing file is of the kind that the other one is.
        let kinds = [0, 1].map(|side| sides[side].metadata.or(sides[1 - side].metadata).map(|metadata| metadata.kind));
        let is_special = |kind: Option<FileKind>| match kind {
            Some(FileKind::Directory | FileKind::Symlink) => true,
            kind => is_inside && kind != Some(FileKind::File),
        };
        match (kinds, sides[0].metadata, sides[1].metadata) {
            ([Some(FileKind::Directory), Some(FileKind::Directory)], ..) if is_inside && !self.options.is_recursive => {
                self.say(&[b"Common subdirectories: ", first, b" and ", second], SAME)
            }
            ([Some(FileKind::Directory), Some(FileKind::Directory)], ..) => {
                self.context.budget.nest(|| self.compare_directories(sides))
            }
            ([Some(FileKind::Symlink), Some(FileKind::Symlink)], Some(_), Some(_)) => {
                if self.context.files.read_link(first)? == self.context.files.read_link(second)? {
                    return Ok(SAME);
                }
                self.say(&[b"Symbolic links ", first, b" and ", second, b" differ"], DIFFERENT)
            }
            (_, Some(left), Some(right)) if kinds.into_iter().any(is_special) => {
                let [left, right] = [left, right].map(|metadata| kind_name(&metadata).as_bytes());
                self.say(&[b"File ", first, b" is a ", left, b" while file ", second, b" is a ", right], DIFFERENT)
            }
            (_, left, _) if kinds.into_iter().any(is_special) => {
                self.say_only_in(if left.is_some() { first } else { second })
            }
            _ => self.compare_files(sides),
        }
    }

    fn compare_directories(&mut self, sides: &[Side; 2]) -> Result<Status> {
        let is_revisited = |side: usize| {
            let is_among_ancestors = |metadata: Metadata| {
                self.ancestors.iter().filter_map(|pair| pair[side]).any(|ancestor| ancestor.is_same_file(&metadata))
            };
            sides[side].metadata.is_none_or(is_among_ancestors)
        };
        if is_revisited(0) && is_revisited(1) {
            return Ok(self.trouble(&sides[usize::from(sides[0].metadata.is_none())].path, "recursive directory loop"));
        }
        let (Some(left), Some(right)) = (self.list(&sides[0])?, self.list(&sides[1])?) else { return Ok(TROUBLE) };
        let mut names: Vec<_> = left.iter().chain(&right).collect();
        names.sort();
        names.dedup();
        self.ancestors.push(sides.each_ref().map(|side| side.metadata));
        let mut status = SAME;
        for name in names {
            let is_missing = [&left, &right].map(|listing| listing.binary_search(name).is_err());
            status = status.max(self.compare_entries(sides, name, is_missing)?);
        }
        self.ancestors.pop();
        Ok(status)
    }

    fn compare_entries(&mut self, directories: &[Side; 2], name: &[u8], is_missing: [bool; 2]) -> Result<Status> {
        self.context.budget.poll()?;
        if let Some(side) = (0..2).find(|&side| is_missing[side] && !self.options.may_be_missing[side]) {
            return self.say(&[b"Only in ", &directories[1 - side].path, b": ", name], DIFFERENT);
        }
        let paths =
            directories.each_ref().map(|directory| path::join(path::trim_trailing_slashes(&directory.path), name));
        self.examine(paths, is_missing).map_or(Ok(TROUBLE), |sides| self.compare(&sides))
    }

    /// The names that are not excluded, in order. Reports a directory that cannot be read, and then gives `None`.
    fn list(&mut self, directory: &Side) -> Result<Option<Vec<Vec<u8>>>> {
        let listed = directory.metadata.map_or(Ok(Vec::new()), |_| self.context.files.read_dir(&directory.path));
        let Ok(entries) = listed.map_err(|errno| self.trouble(&directory.path, errno)) else { return Ok(None) };
        let mut names = Vec::new();
        for entry in entries {
            if !self.is_excluded(&entry.name)? {
                names.push(entry.name);
            }
        }
        Ok(Some(names))
    }

    fn is_excluded(&self, name: &[u8]) -> Result<bool> {
        for glob in &self.options.excluded {
            if glob.matches(name, self.context.budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn say_only_in(&mut self, path: &[u8]) -> Result<Status> {
        self.say(&[b"Only in ", path::dirname(path), b": ", path::basename(path)], DIFFERENT)
    }

    /// Prints a line, and passes `status` on.
    fn say(&mut self, pieces: &[&[u8]], status: Status) -> Result<Status> {
        self.context.stdout.write_line(&pieces.concat()).map(|()| status)
    }
}
