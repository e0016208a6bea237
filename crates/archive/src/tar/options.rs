use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Context, Error, Result, Usage, choose, quote};
use tenantbox_format::mode::ModeChange;
use tenantbox_format::time;

use super::header::{Account, Format};
use super::names::Names;
use super::transform::Transform;
use super::{cannot, refuse_usage, shown};
use crate::parse_integer;

static USAGE: Usage = Usage::new(
    "OPERATION [OPTION]... [NAME]...",
    "Store files in an archive, or get them back. The first word may be letters without a dash, as in 'tar czf'.",
    &[
        ("-c, --create", "make an archive"),
        ("-t, --list", "list the members"),
        ("-x, --extract, --get", "extract the members"),
        ("-r, --append", "add files at the end"),
        ("-u, --update", "add the files that are newer than their members"),
        ("-d, --diff, --compare", "compare the members with the files"),
        ("--delete", "remove members"),
        ("-f, --file=ARCHIVE", "the archive; - is standard input or output"),
        ("-v, --verbose", "name each member; twice, describe it"),
        ("-z, --gzip, --gunzip, --ungzip", "compress with gzip"),
        ("-j, --bzip2", "compress with bzip2, if there is such a command"),
        ("-J, --xz", "compress with xz, if there is such a command"),
        ("--zstd", "compress with zstd, if there is such a command"),
        ("-I, --use-compress-program=COMMAND", "compress with COMMAND, which must know -d"),
        ("-a, --auto-compress", "compress as the archive's suffix says"),
        ("-C, --directory=DIR", "work in DIR for the names that follow"),
        ("-T, --files-from=FILE", "read names from FILE"),
        ("--null", "the names that -T reads end with NUL"),
        ("--verbatim-files-from", "accepted: -T never reads options"),
        ("--exclude=PATTERN", "leave out what matches"),
        ("-X, --exclude-from=FILE", "leave out what matches a line of FILE"),
        ("--exclude-vcs", "leave out .git and its like"),
        ("--exclude-backups", "leave out editors' backups"),
        ("--wildcards", "names that follow are patterns"),
        ("--no-wildcards", "patterns that follow are plain names"),
        ("--wildcards-match-slash", "let * match a slash (the default)"),
        ("--no-wildcards-match-slash", "do not let * match a slash"),
        ("--anchored", "patterns match from the start of a name"),
        ("--no-anchored", "patterns match after any slash"),
        ("--ignore-case", "patterns ignore case"),
        ("--no-recursion", "do not go into directories"),
        ("--recursion", "go into directories (the default)"),
        ("-h, --dereference", "store what symlinks point to"),
        ("--hard-dereference", "store each hard link as a file"),
        ("--one-file-system", "stay on one filesystem"),
        ("--ignore-failed-read", "only warn of a file that cannot be read"),
        ("--remove-files", "remove the files once they are stored"),
        ("-N, --newer=DATE, --newer-mtime=DATE", "store only files changed since DATE"),
        ("-H, --format=FORMAT", "gnu (the default), ustar, or pax (posix)"),
        ("--sort=ORDER", "accepted: files are always stored by name"),
        ("--mtime=DATE", "store DATE as each member's time"),
        ("--clamp-mtime", "with --mtime, only where the time is later"),
        ("--owner=NAME[:ID]", "store this owner"),
        ("--group=NAME[:ID]", "store this group"),
        ("--mode=CHANGES", "change the stored modes, as chmod would"),
        ("--numeric-owner", "store and show ids, not names"),
        ("--transform=EXPRESSION, --xform=EXPRESSION", "change names with sed's s command"),
        ("--show-transformed-names, --show-stored-names", "list the changed names"),
        ("--strip-components=N", "drop N directories from each extracted name"),
        ("--one-top-level[=DIR]", "extract under DIR, or under the archive's name without its suffix"),
        ("-P, --absolute-names", "keep a leading / or .."),
        ("-O, --to-stdout", "extract to standard output"),
        ("-k, --keep-old-files", "fail for a file that exists"),
        ("--skip-old-files", "pass over a file that exists"),
        ("--keep-newer-files", "pass over a file that is not older"),
        ("--overwrite", "replace a file that exists (the default)"),
        ("--no-overwrite-dir", "keep the mode and time of a directory that exists"),
        ("-m, --touch", "do not restore times"),
        ("-p, --preserve-permissions, --same-permissions", "do not apply the umask"),
        ("--no-same-permissions", "apply the umask (the default)"),
        ("-o, --no-same-owner", "accepted: all files belong to the user"),
        ("--no-xattrs, --no-acls, --no-selinux", "accepted: files have none"),
        ("--pax-option=KEYWORDS", "accepted if they only delete or name pax records"),
        ("--warning=KEYWORD", "accepted, and changes nothing"),
        ("-i, --ignore-zeros", "read on past the end of one archive"),
        ("--full-time", "list times with their seconds"),
        ("--utc", "list times in UTC"),
    ],
)
.stopping_at_operand();

const LETTERS_WITH_VALUE: &[u8] = b"fCTXIHN";
const BAD_OPTION: u8 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Create,
    List,
    Extract,
    Append,
    Update,
    Compare,
    Delete,
}

/// What extraction does about a file that exists.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Existing {
    #[default]
    Replace,
    Fail,
    Skip,
    SkipIfNewer,
}

#[derive(Default)]
pub struct Options {
    operation: Option<Operation>,
    pub archive: Vec<u8>,
    pub names: Names,
    pub verbosity: usize,
    pub compressor: Option<Vec<u8>>,
    pub compresses_by_suffix: bool,
    pub keeps_absolute_names: bool,
    pub transforms: Vec<Transform>,
    pub reads_past_zeros: bool,
    pub uses_ids: bool,
    pub storing: Storing,
    pub extracting: Extracting,
    pub shows_transformed: bool,
    pub shows_seconds: bool,
    pub shows_utc: bool,
}

#[derive(Default)]
pub struct Storing {
    pub format: Format,
    pub follows_symlinks: bool,
    pub copies_hard_links: bool,
    pub stays_on_device: bool,
    pub tolerates_unreadable: bool,
    pub removes_files: bool,
    pub changed_since: Option<i64>,
    pub modified: Option<i64>,
    pub only_clamps_time: bool,
    pub owner: Option<Account>,
    pub group: Option<Account>,
    pub mode: Option<ModeChange>,
}

#[derive(Default)]
pub struct Extracting {
    pub stripped_components: usize,
    pub to_stdout: bool,
    pub existing: Existing,
    pub skips_times: bool,
    pub ignores_umask: bool,
    pub spares_directories: bool,
    /// Empty to take it from the archive's name.
    top_directory: Option<Vec<u8>>,
}

impl Options {
    /// Some options hold only for the names after them, so this goes from one run of names to the next.
    pub fn parse(context: &mut Context) -> Result<(Operation, Self)> {
        let words = respell_old_style(context)?;
        let mut options = Self { archive: b"-".to_vec(), ..Self::default() };
        let mut rest = &words[..];
        while !rest.is_empty() {
            context.budget.poll()?;
            let args = context.parse_from(&USAGE, rest).map_err(|error| match error {
                Error::Usage(_) => refuse_usage(context, &error, BAD_OPTION),
                other => other,
            })?;
            args.options().try_for_each(|(name, value)| options.apply(context, name, value.unwrap_or_default()))?;
            let (taken, operands) = rest.split_at(rest.len() - args.operands.len());
            let is_name =
                |word: &&Vec<u8>| taken.last().is_some_and(|last| last == b"--") || !matches!(word[..], [b'-', _, ..]);
            let (names, after) = operands.split_at(operands.iter().take_while(is_name).count());
            names.iter().for_each(|name| options.names.add(name));
            rest = after;
        }
        let missing = || Error::usage("You must specify one of the '-Acdtrux', '--delete' or '--test-label' options");
        Ok((options.operation.ok_or_else(missing)?, options))
    }

    pub fn top_directory(&self) -> Option<&[u8]> {
        let given = self.extracting.top_directory.as_deref()?;
        let file = path::basename(&self.archive);
        let stem = file.rsplit_once_str(".tar").or(file.rsplit_once_str(".")).map_or(file, |(stem, _)| stem);
        Some(if given.is_empty() { stem } else { given })
    }

    fn apply(&mut self, context: &mut Context, name: &'static str, value: &[u8]) -> Result<()> {
        context.budget.poll()?;
        match name {
            "-c" => self.choose(Operation::Create)?,
            "-t" => self.choose(Operation::List)?,
            "-x" => self.choose(Operation::Extract)?,
            "-r" => self.choose(Operation::Append)?,
            "-u" => self.choose(Operation::Update)?,
            "-d" => self.choose(Operation::Compare)?,
            "--delete" => self.choose(Operation::Delete)?,
            "-f" => self.archive = value.to_vec(),
            "-v" => self.verbosity += 1,
            "-z" => self.compress_with(b"gzip")?,
            "-j" => self.compress_with(b"bzip2")?,
            "-J" => self.compress_with(b"xz")?,
            "--zstd" => self.compress_with(b"zstd")?,
            "-I" => self.compress_with(value)?,
            "-a" => self.compresses_by_suffix = true,
            "-P" => self.keeps_absolute_names = true,
            "--transform" => self.transforms.extend(Transform::parse_list(value)?),
            "-i" => self.reads_past_zeros = true,
            "--numeric-owner" => self.uses_ids = true,
            "--show-transformed-names" => self.shows_transformed = true,
            "--full-time" => self.shows_seconds = true,
            "--utc" => self.shows_utc = true,
            _ => {
                self.storing.apply(context, name, value)?;
                self.extracting.apply(name, value)?;
                self.names.apply(context, name, value)?;
            }
        }
        Ok(())
    }

    fn choose(&mut self, operation: Operation) -> Result<()> {
        if self.operation.replace(operation).is_some_and(|earlier| earlier != operation) {
            return Err(Error::usage(
                "You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option",
            ));
        }
        Ok(())
    }

    fn compress_with(&mut self, command: &[u8]) -> Result<()> {
        if self.compressor.replace(command.to_vec()).is_some_and(|earlier| earlier != command) {
            return Err(Error::usage("Conflicting compression options"));
        }
        Ok(())
    }
}

impl Storing {
    fn apply(&mut self, context: &Context, name: &str, value: &[u8]) -> Result<()> {
        match (name, value) {
            ("-H", b"gnu" | b"oldgnu") => self.format = Format::Gnu,
            ("-H", b"ustar") => self.format = Format::Ustar,
            ("-H", b"pax" | b"posix") => self.format = Format::Pax,
            ("-H", _) => return Err(Error::usage(format_args!("{}: Invalid archive format", shown(value)))),
            ("--sort", _) => _ = choose(name, value, &[("none", 0), ("name", 1), ("inode", 2)])?,
            ("--pax-option", _)
                if !value.split_str(",").all(|key| key.starts_with(b"delete=") || key.starts_with(b"exthdr.name=")) =>
            {
                return Err(Error::usage(format_args!("--pax-option={} is not supported", shown(value))));
            }
            ("-h", _) => self.follows_symlinks = true,
            ("--hard-dereference", _) => self.copies_hard_links = true,
            ("--one-file-system", _) => self.stays_on_device = true,
            ("--ignore-failed-read", _) => self.tolerates_unreadable = true,
            ("--remove-files", _) => self.removes_files = true,
            ("-N", _) => self.changed_since = Some(parse_date(context, value)?),
            ("--mtime", _) => self.modified = Some(parse_date(context, value)?),
            ("--clamp-mtime", _) => self.only_clamps_time = true,
            ("--owner", _) => self.owner = Some(Account::parse(value)),
            ("--group", _) => self.group = Some(Account::parse(value)),
            ("--mode", _) => {
                self.mode =
                    Some(ModeChange::parse(value).ok_or_else(|| Error::failed("Invalid mode given on option"))?);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Extracting {
    fn apply(&mut self, name: &str, value: &[u8]) -> Result<()> {
        match name {
            "--strip-components" => {
                let invalid = || Error::usage(format_args!("{}: Invalid number of elements", shown(value)));
                self.stripped_components = parse_integer(value).ok_or_else(invalid)?;
            }
            "-O" => self.to_stdout = true,
            "-k" => self.existing = Existing::Fail,
            "--skip-old-files" => self.existing = Existing::Skip,
            "--keep-newer-files" => self.existing = Existing::SkipIfNewer,
            "--overwrite" => self.existing = Existing::Replace,
            "-m" => self.skips_times = true,
            "--no-overwrite-dir" => self.spares_directories = true,
            "--one-top-level" => self.top_directory = Some(path::trim_trailing_slashes(value).to_vec()),
            "-p" | "--no-same-permissions" => self.ignores_umask = name == "-p",
            _ => {}
        }
        Ok(())
    }
}

/// Seconds since the epoch. A text that starts with `/` or `.` names a file that has the time.
fn parse_date(context: &Context, text: &[u8]) -> Result<i64> {
    if matches!(text, [b'/' | b'.', ..]) {
        return Ok(context.files.stat(text).map_err(|errno| cannot("stat", text, errno))?.modified.seconds());
    }
    let date = time::parse(text, &time::now(&time::zone(context.env.get("TZ"))));
    let date = date.ok_or_else(|| Error::usage(format_args!("unknown date format {}", quote::curly(text))))?;
    Ok(date.timestamp().as_second())
}

/// Turns `czf archive` into `-c -z -f archive`.
fn respell_old_style(context: &Context) -> Result<Vec<Vec<u8>>> {
    let words = context.args;
    let Some((letters, rest)) = words.split_first().filter(|(first, _)| !first.starts_with(b"-")) else {
        return Ok(words.to_vec());
    };
    let mut rest = rest.iter().cloned();
    let mut respelled = Vec::new();
    for &letter in letters {
        context.budget.grow(&mut respelled, 2)?;
        respelled.push(vec![b'-', letter]);
        if LETTERS_WITH_VALUE.contains(&letter) {
            let missing = || Error::usage(format_args!("Old option '{}' requires an argument.", [letter].as_bstr()));
            respelled.push(rest.next().ok_or_else(missing)?);
        }
    }
    respelled.extend(rest);
    Ok(respelled)
}
