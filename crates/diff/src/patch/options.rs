//! What `patch` was asked to do.

use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result, Usage, choose};

use super::fatal;
use super::reader::Format;

pub const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE [PATCH]]",
    "Apply a diff to files. The status is 0 if all of it applied, 1 if some did not, and 2 for trouble.",
    &[
        ("-p, --strip=NUM", "drop NUM leading directories from file names; without it, all are dropped"),
        ("-i, --input=PATCH", "read the patch from PATCH, not standard input"),
        ("-d, --directory=DIR", "work in DIR"),
        ("-o, --output=FILE", "write the result to FILE, or with - to standard output"),
        ("-r, --reject-file=FILE", "write failed hunks to FILE, or with - nowhere"),
        ("--reject-format=FORMAT", "write failed hunks as unified or context"),
        ("-R, --reverse", "undo the patch"),
        ("-N, --forward", "skip a patch that seems reversed or applied"),
        ("-t, --batch", "reverse a patch that seems reversed"),
        ("-f, --force", "never take a patch for reversed"),
        ("-F, --fuzz=NUM", "let NUM lines of context at each end differ, not 2"),
        ("-l, --ignore-whitespace", "let the amount of white space differ"),
        ("-E, --remove-empty-files", "remove a file that ends up empty"),
        ("--dry-run", "say what would happen, and change nothing"),
        ("-b, --backup", "keep each original"),
        ("--backup-if-mismatch", "keep the original if the patch did not fit exactly, which is the default"),
        ("--no-backup-if-mismatch", "keep no original unless -b asks for it"),
        ("-z, --suffix=SUFFIX", "name originals with SUFFIX, not .orig"),
        ("-B, --prefix=PREFIX", "name originals with PREFIX"),
        ("-V, --version-control=METHOD", "name originals by METHOD: simple or numbered"),
        ("-s, --quiet, --silent", "say nothing unless something fails"),
        ("--verbose", "say what happens to each hunk"),
        ("--binary", "keep carriage returns in the patch"),
        ("-u, --unified", "the patch is a unified diff, which is detected anyway"),
        ("-c, --context", "the patch is a context diff, which is detected anyway"),
        ("-n, --normal", "the patch is a normal diff, which is detected anyway"),
    ],
);

#[derive(Clone, Copy, PartialEq)]
pub enum Verbosity {
    Silent,
    Normal,
    Verbose,
}

pub struct Options<'a> {
    pub target: Option<&'a [u8]>,
    pub input: &'a [u8],
    pub output: Option<&'a [u8]>,
    pub reject_file: Option<&'a [u8]>,
    pub reject_format: Option<Format>,
    pub strip: Option<usize>,
    pub fuzz: usize,
    pub is_reversed: bool,
    pub is_forward_only: bool,
    pub is_batch: bool,
    pub is_forced: bool,
    pub is_dry_run: bool,
    pub ignores_whitespace: bool,
    pub removes_empty_files: bool,
    pub always_backs_up: bool,
    pub backs_up_on_mismatch: bool,
    pub numbers_backups: bool,
    /// What goes before and after a file's name to name its backup.
    pub backup_affixes: [&'a [u8]; 2],
    pub verbosity: Verbosity,
}

impl<'a> Options<'a> {
    pub fn new(args: &Args<'a>) -> Result<Self> {
        if let Some(extra) = args.operands.get(2) {
            return Err(Error::usage(format_args!("{}: extra operand", extra.as_bstr())));
        }
        let prefix = args.value("-B");
        Ok(Self {
            target: args.operands.first().copied(),
            input: args.operands.get(1).copied().or(args.value("-i")).unwrap_or(b"-"),
            output: args.value("-o"),
            reject_file: args.value("-r"),
            reject_format: args.value("--reject-format").map(reject_format).transpose()?,
            strip: args.value("-p").map(|text| number(text, "strip count")).transpose()?,
            fuzz: args.value("-F").map_or(Ok(2), |text| number(text, "fuzz factor"))?,
            is_reversed: args.has("-R"),
            is_forward_only: args.has("-N"),
            is_batch: args.has("-t"),
            is_forced: args.has("-f"),
            is_dry_run: args.has("--dry-run"),
            ignores_whitespace: args.has("-l"),
            removes_empty_files: args.has("-E"),
            always_backs_up: args.has("-b"),
            backs_up_on_mismatch: args.last_of(&["--backup-if-mismatch", "--no-backup-if-mismatch"])
                != Some("--no-backup-if-mismatch"),
            numbers_backups: args.value("-V").map_or(Ok(false), is_numbered)?,
            backup_affixes: [
                prefix.unwrap_or_default(),
                args.value("-z").unwrap_or(if prefix.is_some() { b"" } else { b".orig" }),
            ],
            verbosity: match args.last_of(&["-s", "--verbose"]) {
                None => Verbosity::Normal,
                Some("-s") => Verbosity::Silent,
                Some(_) => Verbosity::Verbose,
            },
        })
    }
}

fn number(text: &[u8], what: &str) -> Result<usize> {
    match text.to_str().ok().and_then(|digits| digits.parse::<i32>().ok()) {
        Some(number) => number.try_into().map_err(|_| fatal(format_args!("{what} {number} is negative"))),
        None => Err(fatal(format_args!("{what} {} is not a number", text.as_bstr()))),
    }
}

fn reject_format(name: &[u8]) -> Result<Format> {
    match name {
        b"unified" => Ok(Format::Unified),
        b"context" => Ok(Format::Context),
        _ => Err(Error::usage(format_args!("invalid reject format '{}'", name.as_bstr()))),
    }
}

fn is_numbered(method: &[u8]) -> Result<bool> {
    let simple = ["none", "off", "simple", "never", "existing", "nil"].map(|name| (name, false));
    choose("--version-control or -V option", method, &[&simple[..], &[("numbered", true), ("t", true)]].concat())
}
