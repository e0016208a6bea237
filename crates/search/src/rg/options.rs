use bstr::{ByteSlice, ByteVec};
use tenantbox_command::{Args, Error, Result, Usage};

use crate::select::Selection;

pub(super) static USAGE: Usage = Usage::new(
    "[OPTIONS] PATTERN [PATH ...]",
    "Search files and directories for a regex, leaving out hidden, ignored and binary files.",
    &[
        ("-e, --regexp=PATTERN", "add PATTERN"),
        ("-f, --file=FILE", "add the patterns in FILE"),
        ("-F, --fixed-strings", "patterns are plain text"),
        ("-P, --pcre2", "patterns are Perl's, with lookaround and back-references"),
        ("--engine=ENGINE", "default, pcre2 or auto"),
        ("-i, --ignore-case", "let upper and lower case match each other"),
        ("-S, --smart-case", "the same, unless a pattern has an upper-case letter"),
        ("-s, --case-sensitive", "undo -i and -S"),
        ("-w, --word-regexp", "a match must be whole words"),
        ("-x, --line-regexp", "a match must be the whole line"),
        ("-v, --invert-match", "select the lines that do not match"),
        ("-U, --multiline", "a match may span lines"),
        ("--multiline-dotall", "with -U, . matches a newline"),
        ("--no-unicode", "each byte is a character"),
        ("--crlf", "lines may end in CRLF"),
        ("--null-data", "lines end in NUL"),
        ("-E, --encoding=NAME", "auto, none, utf-8, utf-16le, utf-16be or latin1"),
        ("-m, --max-count=NUM", "leave a file after NUM selected lines"),
        ("-g, --glob=GLOB", "search only what matches GLOB or, after !, leave it out"),
        ("--iglob=GLOB", "the same, ignoring case"),
        ("--glob-case-insensitive", "treat each -g as --iglob"),
        ("-t, --type=TYPE", "search only files of TYPE"),
        ("-T, --type-not=TYPE", "leave out files of TYPE"),
        ("--type-add=TYPE:GLOB", "define or extend a type"),
        ("--type-list", "print the types"),
        ("-., --hidden", "search hidden files too"),
        ("--no-hidden", "undo --hidden"),
        ("--no-ignore", "heed no .gitignore, .ignore or .rgignore"),
        ("--no-ignore-vcs", "heed none of git's rules"),
        ("--no-ignore-dot", "heed no .ignore or .rgignore"),
        ("--no-ignore-exclude", "heed no .git/info/exclude"),
        ("--no-ignore-global", "heed no ~/.config/git/ignore"),
        ("--no-ignore-parent", "heed no ignore file above a PATH"),
        ("--no-require-git", "heed .gitignore outside a repository too"),
        ("--ignore-file=FILE", "heed the rules in FILE"),
        ("-u, --unrestricted", "once: --no-ignore; twice: also --hidden; three times: also --binary"),
        ("-L, --follow", "follow symlinks"),
        ("-d, --max-depth=NUM, --maxdepth=NUM", "go at most NUM directories deep"),
        ("--max-filesize=SIZE", "leave out larger files; SIZE may end in K, M or G"),
        ("--binary", "search binary files, and say if they match"),
        ("-a, --text", "treat binary files as text"),
        ("--sort=KEY", "order files by path, modified, accessed or created"),
        ("--sortr=KEY", "the same, in reverse"),
        ("--sort-files", "the same as --sort=path"),
        ("--files", "print the files that would be searched"),
        ("-l, --files-with-matches", "print the names of files with a selected line"),
        ("--files-without-match", "print the names of files with none"),
        ("-c, --count", "print how many lines each file has selected"),
        ("--count-matches", "print how many matches each file has"),
        ("--include-zero", "print counts of 0 too"),
        ("-q, --quiet", "print nothing, and stop at the first selected line"),
        ("--json", "print JSON Lines"),
        ("--stats", "end with totals"),
        ("-o, --only-matching", "print each match on a line of its own"),
        ("-r, --replace=TEXT", "print TEXT for each match, with $1 or ${name} for a group"),
        ("--passthru, --passthrough", "print the other lines too"),
        ("-A, --after-context=NUM", "also print NUM lines after each"),
        ("-B, --before-context=NUM", "also print NUM lines before each"),
        ("-C, --context=NUM", "both of those"),
        ("--context-separator=TEXT", "print TEXT between groups of context"),
        ("--no-context-separator", "print nothing between them"),
        ("--field-match-separator=TEXT", "print TEXT for the : after a prefix"),
        ("--field-context-separator=TEXT", "print TEXT for the - after a prefix"),
        ("-n, --line-number", "prefix the line number"),
        ("-N, --no-line-number", "do not"),
        ("--column", "prefix the line and column numbers"),
        ("-b, --byte-offset", "prefix the byte offset"),
        ("-H, --with-filename", "print the file name"),
        ("-I, --no-filename", "do not"),
        ("--heading", "print a file's name once, above its lines"),
        ("--no-heading", "print it on each line (the default)"),
        ("--vimgrep", "print name, line and column for each match"),
        ("-0, --null", "end file names with NUL"),
        ("-M, --max-columns=NUM", "leave out the text of longer lines"),
        ("--max-columns-preview", "print how such lines start"),
        ("--trim", "drop the blanks that start a line"),
        ("--color=WHEN", "mark matches: always, ansi, never or auto"),
        ("-p, --pretty", "the same as --color=always --heading -n"),
        ("--line-buffered", "write each line at once"),
        ("--no-messages", "say nothing of unreadable files"),
        ("-j, --threads=NUM", "changes nothing: files are searched in order"),
        ("--no-config, --mmap, --no-mmap", "change nothing"),
        ("-h", "the same as --help"),
        ("-V", "the same as --version"),
    ],
);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Report {
    Lines,
    Json,
    CountLines,
    CountMatches,
    FilesWithMatch,
    FilesWithoutMatch,
    Nothing,
}

pub(super) struct Options<'a> {
    pub(super) selection: Selection,
    pub(super) report: Report,
    pub(super) is_multiline: bool,
    pub(super) is_crlf: bool,
    pub(super) detects_binary: bool,
    /// Otherwise only a binary file that is named is searched.
    pub(super) searches_binary: bool,
    pub(super) includes_zero: bool,
    pub(super) shows_totals: bool,
    pub(super) layout: Layout<'a>,
}

/// How lines are printed.
pub(super) struct Layout<'a> {
    /// `None` leaves it to the number of files.
    pub(super) shows_names: Option<bool>,
    pub(super) shows_columns: bool,
    pub(super) shows_offsets: bool,
    pub(super) has_headings: bool,
    pub(super) only_matching: bool,
    pub(super) is_line_per_match: bool,
    pub(super) replacement: Option<&'a [u8]>,
    pub(super) null_after_name: bool,
    pub(super) most_columns: Option<usize>,
    pub(super) previews_long_lines: bool,
    pub(super) trims: bool,
    pub(super) is_colored: bool,
    pub(super) is_line_buffered: bool,
    pub(super) group_separator: Option<Vec<u8>>,
    pub(super) match_separator: Vec<u8>,
    pub(super) context_separator: Vec<u8>,
}

impl<'a> Options<'a> {
    pub(super) fn new(args: &Args<'a>) -> Result<Self> {
        let report = match args.last_of(&["--json", "-c", "--count-matches", "-l", "--files-without-match"]) {
            _ if args.has("-q") => Report::Nothing,
            Some("--json") => Report::Json,
            Some("-l") => Report::FilesWithMatch,
            Some("--files-without-match") => Report::FilesWithoutMatch,
            Some("-c") if !args.has("-o") => Report::CountLines,
            Some(_) if args.has("-v") => Report::CountLines,
            Some(_) => Report::CountMatches,
            None => Report::Lines,
        };
        let selection = selection(args, report)?;
        Ok(Self {
            selection,
            report,
            is_multiline: args.has("-U"),
            is_crlf: args.has("--crlf"),
            detects_binary: !args.has("-a") && selection.terminator != 0,
            searches_binary: args.has("--binary") || unrestrictedness(args) > 2,
            includes_zero: args.has("--include-zero"),
            shows_totals: args.has("--stats") || report == Report::Json,
            layout: Layout::new(args, selection)?,
        })
    }
}

impl<'a> Layout<'a> {
    fn new(args: &Args<'a>, selection: Selection) -> Result<Self> {
        let is_vimgrep = args.has("--vimgrep");
        let separator = |name, default: &[u8]| Vec::unescape_bytes(args.value(name).unwrap_or(default).to_str_lossy());
        let has_groups = (selection.before > 0 || selection.after > 0) && !selection.shows_all;
        let is_separated =
            args.last_of(&["--context-separator", "--no-context-separator"]) != Some("--no-context-separator");
        Ok(Self {
            shows_names: args.last_of(&["-H", "-I"]).map(|name| name == "-H").or(is_vimgrep.then_some(true)),
            shows_columns: args.has("--column") || is_vimgrep,
            shows_offsets: args.has("-b"),
            has_headings: !is_vimgrep
                && args.last_of(&["--heading", "-p", "--no-heading"]).is_some_and(|name| name != "--no-heading"),
            only_matching: args.has("-o"),
            is_line_per_match: is_vimgrep,
            replacement: args.value("-r"),
            null_after_name: args.has("-0"),
            most_columns: number(args, "-M")?.filter(|&columns| columns > 0),
            previews_long_lines: args.has("--max-columns-preview"),
            trims: args.has("--trim"),
            is_colored: match choice(args, "--color", &["never", "auto", "always", "ansi"])? {
                Some(when) => matches!(when, "always" | "ansi"),
                None => args.has("-p"),
            },
            is_line_buffered: args.has("--line-buffered"),
            group_separator: (has_groups && is_separated).then(|| separator("--context-separator", b"--")),
            match_separator: separator("--field-match-separator", b":"),
            context_separator: separator("--field-context-separator", b"-"),
        })
    }
}

fn selection(args: &Args, report: Report) -> Result<Selection> {
    let prints_lines = matches!(report, Report::Lines | Report::Json);
    let shows_all = prints_lines && args.last_of(&["--passthru", "-A", "-B", "-C"]) == Some("--passthru");
    let both = number(args, "-C")?;
    let context = |name| -> Result<usize> { Ok(number(args, name)?.or(both).filter(|_| prints_lines).unwrap_or(0)) };
    let most = number(args, "-m")?.map_or(u64::MAX, |most| most as u64);
    let needs_only_one = matches!(report, Report::FilesWithMatch | Report::FilesWithoutMatch | Report::Nothing);
    let is_numbered = match args.last_of(&["-n", "-N"]) {
        Some(name) => name == "-n",
        None => report == Report::Json || args.last_of(&["--column", "--vimgrep", "-p"]).is_some(),
    };
    Ok(Selection {
        terminator: if args.has("--null-data") { 0 } else { b'\n' },
        invert: args.has("-v"),
        before: context("-B")?,
        after: context("-A")?,
        shows_all,
        most: if needs_only_one && !args.has("--stats") { most.min(1) } else { most },
        counts_lines: is_numbered && prints_lines,
    })
}

/// How many times `-u` was given.
pub(super) fn unrestrictedness(args: &Args) -> usize {
    args.options().filter(|(name, _)| *name == "-u").count()
}

pub(super) fn number(args: &Args, name: &str) -> Result<Option<usize>> {
    let parse = |text: &[u8]| text.to_str_lossy().parse();
    let invalid = |error| Error::failed(format_args!("error: Invalid value for '{name} <NUM>': {error}"));
    args.value(name).map(parse).transpose().map_err(invalid)
}

pub(super) fn choice(args: &Args, name: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
    let Some(given) = args.value(name) else { return Ok(None) };
    let chosen = choices.iter().find(|choice| choice.as_bytes() == given).ok_or_else(|| {
        let (given, choices) = (given.as_bstr(), choices.join(", "));
        Error::failed(format_args!("error: '{given}' isn't a valid value for '{name}'\n\t[possible values: {choices}]"))
    })?;
    Ok(Some(chosen))
}
