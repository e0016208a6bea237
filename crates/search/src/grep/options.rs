use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result, Usage, choose};
use tenantbox_pattern::Syntax;

use crate::select::Selection;

pub(super) const SYNOPSIS: &str = "[OPTION]... PATTERNS [FILE]...";

pub(super) static USAGE: Usage = Usage::new(
    SYNOPSIS,
    "Print the lines that match any of PATTERNS, given one to a line. Exit 0 if any does, 1 if none, 2 on trouble.",
    &[
        ("-E, --extended-regexp", "patterns are extended regular expressions"),
        ("-F, --fixed-strings, --fixed-regexp", "patterns are plain text"),
        ("-G, --basic-regexp", "patterns are basic regular expressions (the default)"),
        ("-P, --perl-regexp", "the pattern is a Perl regular expression"),
        ("-e, --regexp=PATTERNS", "add PATTERNS"),
        ("-f, --file=FILE", "add the patterns in FILE"),
        ("-i, -y, --ignore-case", "let upper and lower case match each other"),
        ("--no-ignore-case", "undo -i"),
        ("-w, --word-regexp", "a match must be whole words"),
        ("-x, --line-regexp", "a match must be the whole line"),
        ("-v, --invert-match", "select the lines that do not match"),
        ("-z, --null-data", "lines end in NUL"),
        ("-c, --count", "print how many lines each file has selected"),
        ("-l, --files-with-matches", "print the names of files with a selected line"),
        ("-L, --files-without-match", "print the names of files with none"),
        ("-o, --only-matching", "print each match on a line of its own"),
        ("-q, --quiet, --silent", "print nothing, and stop at the first selected line"),
        ("-s, --no-messages", "say nothing of unreadable files"),
        ("-m, --max-count=NUM", "leave a file after NUM selected lines"),
        ("-n, --line-number", "prefix the line number"),
        ("-b, --byte-offset", "prefix the byte offset"),
        ("-H, --with-filename", "prefix the file name"),
        ("-h, --no-filename", "never prefix the file name"),
        ("--label=NAME", "call standard input NAME"),
        ("-T, --initial-tab", "start the text of each line at a tab stop"),
        ("-Z, --null", "end file names with NUL"),
        ("--color[=WHEN], --colour[=WHEN]", "mark matches: always, never or auto"),
        ("--line-buffered", "write each line at once"),
        ("-A, --after-context=NUM", "also print NUM lines after each"),
        ("-B, --before-context=NUM", "also print NUM lines before each"),
        ("-C, --context=NUM", "both of those; -NUM is the same"),
        ("--group-separator=TEXT", "print TEXT between groups of context"),
        ("--no-group-separator", "print nothing between them"),
        ("-r, --recursive", "search directories"),
        ("-R, --dereference-recursive", "the same, following every symlink"),
        ("-d, --directories=ACTION", "read, recurse or skip"),
        ("-D, --devices=ACTION", "read or skip"),
        ("--include=GLOB", "search only files that match GLOB"),
        ("--exclude=GLOB", "leave out files that match GLOB"),
        ("--exclude-from=FILE", "leave out files that match a glob in FILE"),
        ("--exclude-dir=GLOB", "leave out directories that match GLOB"),
        ("--binary-files=TYPE", "treat them as binary, text or without-match"),
        ("-a, --text", "treat binary files as text"),
        ("-I", "binary files never match"),
        ("-U, --binary", "keep carriage returns, as is always done"),
        ("-V", "the same as --version"),
    ],
);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Report {
    Lines,
    Count,
    FilesWithMatch,
    FilesWithoutMatch,
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BinaryFiles {
    Announce,
    Text,
    Skip,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directories {
    Read,
    Recurse,
    Skip,
}

pub(super) struct Options<'a> {
    pub(super) selection: Selection,
    pub(super) report: Report,
    pub(super) binary_files: BinaryFiles,
    pub(super) directories: Directories,
    pub(super) follows_symlinks: bool,
    /// `None` reads a device that is named, and skips one that is found.
    pub(super) reads_devices: Option<bool>,
    /// `None` leaves it to the number of files.
    pub(super) shows_names: Option<bool>,
    pub(super) shows_offsets: bool,
    pub(super) only_matching: bool,
    pub(super) initial_tab: bool,
    pub(super) null_after_name: bool,
    pub(super) is_colored: bool,
    pub(super) is_line_buffered: bool,
    pub(super) hides_errors: bool,
    pub(super) stdin_label: &'a [u8],
    pub(super) group_separator: Option<&'a [u8]>,
}

impl<'a> Options<'a> {
    pub(super) fn new(args: &Args<'a>) -> Result<Self> {
        let report = match args.last_of(&["-l", "-L"]) {
            _ if args.has("-q") => Report::Nothing,
            Some("-l") => Report::FilesWithMatch,
            Some(_) => Report::FilesWithoutMatch,
            None if args.has("-c") => Report::Count,
            None => Report::Lines,
        };
        let has_context = args.last_of(&["-A", "-B", "-C"]).is_some();
        let group_separator = match args.last_of(&["--group-separator", "--no-group-separator"]) {
            Some("--no-group-separator") => None,
            _ => has_context.then(|| args.value("--group-separator").unwrap_or(b"--")),
        };
        Ok(Self {
            selection: selection(args, report)?,
            report,
            binary_files: binary_files(args)?,
            directories: directories(args)?,
            follows_symlinks: args.has("-R"),
            reads_devices: match args.value("-D") {
                None => None,
                Some(action @ (b"read" | b"skip")) => Some(action == b"read"),
                Some(_) => return Err(Error::failed("unknown devices method")),
            },
            shows_names: args.last_of(&["-H", "-h"]).map(|name| name == "-H"),
            shows_offsets: args.has("-b"),
            only_matching: args.has("-o"),
            initial_tab: args.has("-T"),
            null_after_name: args.has("-Z"),
            is_colored: is_colored(args)?,
            is_line_buffered: args.has("--line-buffered"),
            hides_errors: args.has("-s"),
            stdin_label: args.value("--label").unwrap_or(b"(standard input)"),
            group_separator,
        })
    }
}

pub(super) fn syntax(args: &Args, mut chosen: Option<Syntax>) -> Result<Syntax> {
    for (name, _) in args.options() {
        let syntax = match name {
            "-E" => Syntax::GrepExtended,
            "-F" => Syntax::Fixed,
            "-G" => Syntax::GrepBasic,
            "-P" => Syntax::Perl,
            _ => continue,
        };
        if *chosen.get_or_insert(syntax) != syntax {
            return Err(Error::failed("conflicting matchers specified"));
        }
    }
    Ok(chosen.unwrap_or(Syntax::GrepBasic))
}

fn selection(args: &Args, report: Report) -> Result<Selection> {
    let context = |name| {
        let Some(text) = args.value(name).or_else(|| args.value("-C")) else { return Ok(0) };
        let lines = integer(text).and_then(|lines| usize::try_from(lines).ok());
        let lines = lines.map(|lines| if report == Report::Lines { lines } else { 0 });
        lines.ok_or_else(|| Error::failed(format_args!("{}: invalid context length argument", text.as_bstr())))
    };
    let most = args.value("-m").map_or(Some(-1), integer).ok_or_else(|| Error::failed("invalid max count"))?;
    let most = u64::try_from(most).unwrap_or(u64::MAX);
    Ok(Selection {
        terminator: if args.has("-z") { 0 } else { b'\n' },
        invert: args.has("-v"),
        before: context("-B")?,
        after: context("-A")?,
        shows_all: false,
        most: if matches!(report, Report::Lines | Report::Count) { most } else { most.min(1) },
        counts_lines: args.has("-n") && report == Report::Lines,
    })
}

/// One that is too large is as good as the largest.
fn integer(text: &[u8]) -> Option<i64> {
    match text.to_str().ok()?.trim_start().parse::<i64>() {
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Some(i64::MAX),
        parsed => parsed.ok(),
    }
}

fn binary_files(args: &Args) -> Result<BinaryFiles> {
    Ok(match (args.last_of(&["-a", "-I", "--binary-files"]), args.value("--binary-files")) {
        (Some("-a"), _) => BinaryFiles::Text,
        (Some("-I"), _) | (_, Some(b"without-match")) => BinaryFiles::Skip,
        (_, Some(b"text")) => BinaryFiles::Text,
        (_, None | Some(b"binary")) => BinaryFiles::Announce,
        _ => return Err(Error::failed("unknown binary-files type")),
    })
}

fn directories(args: &Args) -> Result<Directories> {
    let actions = [("read", Directories::Read), ("recurse", Directories::Recurse), ("skip", Directories::Skip)];
    match args.last_of(&["-r", "-R", "-d"]) {
        Some("-r" | "-R") => Ok(Directories::Recurse),
        _ => choose("--directories", args.value("-d").unwrap_or(b"read"), &actions),
    }
}

fn is_colored(args: &Args) -> Result<bool> {
    let always = ["always", "yes", "force"].map(|word| (word, true));
    let never = ["never", "no", "none", "auto", "tty", "if-tty"].map(|word| (word, false));
    let Some(when) = args.value("--color") else { return Ok(false) };
    choose("--color", &when.to_ascii_lowercase(), &[&always[..], &never].concat())
}

/// The arguments with each `-NUM`, alone or among letters, spelled `-C NUM`, and `-V` spelled out.
pub(super) fn with_modern_spellings(words: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let takes_value = |letter: &u8| b"ABCDdefm".contains(letter);
    let mut rewritten = Vec::with_capacity(words.len());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let letters = match &word[..] {
            b"--" => {
                rewritten.push(word.clone());
                break;
            }
            b"-V" => {
                rewritten.push(b"--version".to_vec());
                continue;
            }
            b"--regexp" | b"--label" | b"--max-count" | b"--group-separator" => {
                rewritten.extend([word].into_iter().chain(words.next()).cloned());
                continue;
            }
            [b'-', letters @ ..] if letters.first().is_some_and(|&first| first != b'-') => letters,
            _ => {
                rewritten.push(word.clone());
                continue;
            }
        };
        let (flags, valued) = letters.split_at(letters.iter().position(takes_value).unwrap_or(letters.len()));
        for run in flags.chunk_by(|one, other| one.is_ascii_digit() == other.is_ascii_digit()) {
            rewritten.push([if run[0].is_ascii_digit() { &b"-C"[..] } else { b"-" }, run].concat());
        }
        rewritten.extend((!valued.is_empty()).then(|| [b"-", valued].concat()));
        rewritten.extend(if valued.len() == 1 { words.next().cloned() } else { None });
    }
    rewritten.extend(words.cloned());
    rewritten
}
