//! What `diff` was asked to do.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Usage, quote};
use tenantbox_pattern::{Glob, GlobOptions, Regex, RegexOptions, Syntax};

use super::equality::Equality;
use super::templates::Templates;
use crate::engine::Effort;

pub const USAGE: Usage = Usage::new(
    "[OPTION]... FILE1 FILE2",
    "Compare files or directories line by line. The status is 0 if they are the same, 1 if not, and 2 for trouble.",
    &[
        ("--normal", "print a normal diff, which is the default"),
        ("-u, --unified[=NUM]", "print a unified diff, with 3 or NUM lines of context"),
        ("-U NUM", "print a unified diff, with NUM lines of context"),
        ("-c, --context[=NUM]", "print a context diff, with 3 or NUM lines of context"),
        ("-C NUM", "print a context diff, with NUM lines of context"),
        ("-e, --ed", "print an ed script"),
        ("-n, --rcs", "print an RCS diff"),
        ("-y, --side-by-side", "print two columns"),
        ("-W, --width=NUM", "fit two columns in NUM characters, not 130"),
        ("--left-column", "print common lines on the left only"),
        ("--suppress-common-lines", "leave common lines out of the columns"),
        ("-q, --brief", "say only whether the files differ"),
        ("-s, --report-identical-files", "say so when files are the same"),
        ("-p, --show-c-function", "name the function that each hunk is in"),
        ("-F, --show-function-line=REGEX", "show the last line before each hunk that matches"),
        ("-L, --label=LABEL", "show LABEL for a file's name and time; may be given twice"),
        ("-t, --expand-tabs", "print tabs as spaces"),
        ("-T, --initial-tab", "put a tab before each line, to keep its tabs aligned"),
        ("--tabsize=NUM", "have a tab stop every NUM columns, not 8"),
        ("--suppress-blank-empty", "print no blank before an empty line"),
        ("--color[=WHEN]", "use colour: never, always or auto"),
        ("-r, --recursive", "compare subdirectories too"),
        ("--no-dereference", "compare symbolic links, not what they point to"),
        ("-N, --new-file", "take a missing file as empty"),
        ("-P, --unidirectional-new-file", "take a missing first file as empty"),
        ("-x, --exclude=PATTERN", "skip files whose names match"),
        ("-X, --exclude-from=FILE", "skip files whose names match a line of FILE"),
        ("--from-file=FILE", "compare FILE with each operand"),
        ("--to-file=FILE", "compare each operand with FILE"),
        ("-i, --ignore-case", "take upper and lower case as equal"),
        ("-E, --ignore-tab-expansion", "take tabs as equal to the spaces that they fill"),
        ("-Z, --ignore-trailing-space", "ignore white space at the end of a line"),
        ("-b, --ignore-space-change", "ignore how much white space there is"),
        ("-w, --ignore-all-space", "ignore all white space"),
        ("-B, --ignore-blank-lines", "ignore changes whose lines are all blank"),
        ("-I, --ignore-matching-lines=REGEX", "ignore changes whose lines all match"),
        ("--strip-trailing-cr", "drop a carriage return before a newline"),
        ("-a, --text", "take every file as text"),
        ("-D, --ifdef=NAME", "print one merged file, with #ifdef NAME around the changes"),
        ("--line-format=FORMAT", "print every line through FORMAT, which takes %L, %l and %dn"),
        ("--old-line-format=FORMAT", "the same for lines of the first file only"),
        ("--new-line-format=FORMAT", "the same for lines of the second file only"),
        ("--unchanged-line-format=FORMAT", "the same for common lines"),
        ("--changed-group-format=FORMAT", "print each change through FORMAT, which takes %<, %> and %df"),
        ("--old-group-format=FORMAT", "the same for deletions"),
        ("--new-group-format=FORMAT", "the same for insertions"),
        ("--unchanged-group-format=FORMAT", "the same for runs of common lines, which are %="),
        ("-d, --minimal", "find the shortest diff, however long that takes"),
        ("--horizon-lines=NUM", "let changes slide NUM lines into the common start and end"),
        ("-H, --speed-large-files", "has no effect"),
        ("--binary", "has no effect"),
    ],
);

const DEFAULT_CONTEXT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Normal,
    Unified,
    Context,
    Ed,
    Rcs,
    SideBySide,
    Merged,
}

pub struct Options<'a> {
    pub style: Style,
    pub context_lines: usize,
    pub effort: Effort,
    pub equality: Equality,
    pub ignores_blank_lines: bool,
    pub ignored_lines: Option<Regex>,
    pub function_lines: Option<Regex>,
    pub strips_carriage_returns: bool,
    pub forces_text: bool,
    pub is_brief: bool,
    pub reports_identical: bool,
    pub labels: Vec<&'a [u8]>,
    pub width: usize,
    pub tab_size: usize,
    pub expands_tabs: bool,
    pub has_initial_tab: bool,
    pub trims_empty_lines: bool,
    pub has_color: bool,
    pub has_left_column_only: bool,
    pub hides_common_lines: bool,
    pub templates: Templates,
    pub is_recursive: bool,
    pub follows_links: bool,
    /// For each side, whether a missing file counts as empty.
    pub may_be_missing: [bool; 2],
    pub excluded: Vec<Glob>,
    /// The options as they were typed, for the line that starts each file of a directory.
    pub as_typed: String,
}

impl<'a> Options<'a> {
    pub fn new(context: &Context, words: &[Vec<u8>], args: &Args<'a>) -> Result<Self> {
        let style = style(args)?;
        let context_lines = context_lines(args, style)?;
        let labels: Vec<_> = args.values("-L").collect();
        if labels.len() > 2 {
            return Err(Error::failed("too many file label options"));
        }
        let positive = |option, what, default| args.value(option).map_or(Ok(default), |text| number(text, what, 1));
        let tab_size = positive("--tabsize", "tabsize", 8)?;
        let horizon = args.value("--horizon-lines").map_or(Ok(0), |text| number(text, "horizon length", 0))?;
        let c_function = args.has("-p").then_some(&b"^[[:alpha:]$_]"[..]);
        let is_operand = |word: &[u8]| args.operands.iter().any(|operand| std::ptr::eq(*operand, word));
        let typed = context.args.iter().zip(words).filter(|(_, word)| !is_operand(word));
        Ok(Self {
            style,
            context_lines,
            effort: Effort { horizon: horizon.max(context_lines), is_minimal: args.has("-d") },
            equality: Equality::new(args, tab_size),
            ignores_blank_lines: args.has("-B"),
            ignored_lines: any_regex(context, args.values("-I").collect())?,
            function_lines: any_regex(context, args.values("-F").chain(c_function).collect())?,
            strips_carriage_returns: args.has("--strip-trailing-cr"),
            forces_text: args.has("-a"),
            is_brief: args.has("-q"),
            reports_identical: args.has("-s"),
            labels,
            width: positive("-W", "width", 130)?,
            tab_size,
            expands_tabs: args.has("-t"),
            has_initial_tab: args.has("-T"),
            trims_empty_lines: args.has("--suppress-blank-empty"),
            has_color: has_color(args)?,
            has_left_column_only: args.has("--left-column"),
            hides_common_lines: args.has("--suppress-common-lines"),
            templates: Templates::new(args)?,
            is_recursive: args.has("-r"),
            follows_links: !args.has("--no-dereference"),
            may_be_missing: [args.has("-N") || args.has("-P"), args.has("-N")],
            excluded: excluded(context, args)?,
            as_typed: typed.map(|(word, _)| format!(" {}", quote::for_shell(word))).collect(),
        })
    }

    /// Whether files with different bytes are sure to count as different.
    pub fn is_exact(&self) -> bool {
        self.equality.is_exact()
            && !self.ignores_blank_lines
            && self.ignored_lines.is_none()
            && !self.strips_carriage_returns
    }

    /// Whether there is something to print even for files that are the same.
    pub fn prints_common_lines(&self) -> bool {
        !self.is_brief && (self.style == Style::Merged || (self.style == Style::SideBySide && !self.hides_common_lines))
    }
}

fn style(args: &Args) -> Result<Style> {
    let mut styles = args.options().filter_map(|(option, _)| match option {
        "--normal" => Some(Style::Normal),
        "-u" | "-U" => Some(Style::Unified),
        "-c" | "-C" => Some(Style::Context),
        "-e" => Some(Style::Ed),
        "-n" => Some(Style::Rcs),
        "-y" => Some(Style::SideBySide),
        _ => (option == "-D" || option.ends_with("-format")).then_some(Style::Merged),
    });
    let style = styles.next().unwrap_or(if args.has("-p") { Style::Context } else { Style::Normal });
    if styles.all(|other| other == style) { Ok(style) } else { Err(Error::usage("conflicting output style options")) }
}

/// The largest that was asked for.
fn context_lines(args: &Args, style: Style) -> Result<usize> {
    let mut most = None;
    for (_, value) in args.options().filter(|(option, _)| matches!(*option, "-u" | "-U" | "-c" | "-C")) {
        most = most.max(Some(value.map_or(Ok(DEFAULT_CONTEXT), |text| number(text, "context length", 0))?));
    }
    Ok(most.unwrap_or(if style == Style::Context { DEFAULT_CONTEXT } else { 0 }))
}

fn number(text: &[u8], what: &str, least: u64) -> Result<usize> {
    let number = text.to_str().ok().and_then(|digits| digits.parse().ok()).filter(|&number: &u64| number >= least);
    let number = number.ok_or_else(|| Error::usage(format_args!("invalid {what} '{}'", text.as_bstr())))?;
    // No file has more lines, and sums of such numbers cannot overflow.
    Ok(number.min(1 << 30) as usize)
}

fn has_color(args: &Args) -> Result<bool> {
    match args.value("--color") {
        None | Some(b"never" | b"auto") => Ok(false),
        Some(b"always") => Ok(true),
        Some(other) => Err(Error::usage(format_args!("invalid color '{}'", other.as_bstr()))),
    }
}

fn any_regex(context: &Context, patterns: Vec<&[u8]>) -> Result<Option<Regex>> {
    let options = RegexOptions { syntax: Syntax::GrepBasic, utf8: context.env.is_utf8(), ..RegexOptions::default() };
    let explain = |error| Error::failed(format_args!("{}: {error}", patterns.join(&b"\\|"[..]).as_bstr()));
    (!patterns.is_empty()).then(|| Regex::any_of(&patterns, options, context.budget).map_err(explain)).transpose()
}

fn excluded(context: &Context, args: &Args) -> Result<Vec<Glob>> {
    let options = GlobOptions { utf8: context.env.is_utf8(), ..GlobOptions::default() };
    let mut globs: Vec<_> = args.values("-x").map(|pattern| Glob::new(pattern, options)).collect();
    for file in args.values("-X") {
        for line in context.read_input(file).map_err(|error| error.about(file.as_bstr()))?.lines() {
            context.budget.poll()?;
            context.budget.grow(&mut globs, 1)?;
            globs.push(Glob::new(line.trim_ascii_end(), options));
        }
    }
    Ok(globs)
}

/// Rewrites the old spelling `-u5` as `-U5`, and `-c5` as `-C5`.
pub fn modernize(words: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let modern = |word: &Vec<u8>| match &word[..] {
        [b'-', letter @ (b'u' | b'c'), digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
            [&[b'-', letter.to_ascii_uppercase()], digits].concat()
        }
        _ => word.clone(),
    };
    words.iter().map(modern).collect()
}
