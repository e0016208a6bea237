//! A parsed script: a flat list of instructions, in which blocks and labels have become jumps.

use tenantbox_command::Status;
use tenantbox_pattern::Regex;

#[derive(Default)]
pub(crate) struct Script {
    pub(crate) instructions: Vec<Instruction>,
    /// The files of `w` and `W`, each once.
    pub(crate) written_files: Vec<Vec<u8>>,
    /// The files of `R`, each once.
    pub(crate) read_files: Vec<Vec<u8>>,
    /// It has an empty regex somewhere.
    pub(crate) reuses_regex: bool,
    /// How an error that shows only once the script runs says where it is.
    pub(crate) end_location: String,
}

pub(crate) struct Instruction {
    pub(crate) scope: Scope,
    pub(crate) is_negated: bool,
    pub(crate) action: Action,
}

pub(crate) enum Scope {
    Everywhere,
    At(Address),
    Range(Address, RangeEnd),
}

pub(crate) enum Address {
    Line(u64),
    /// `first~step`
    Every {
        first: u64,
        step: u64,
    },
    Last,
    Matching(Pattern),
}

pub(crate) enum RangeEnd {
    At(Address),
    /// `+N`
    After(u64),
    /// `~N`
    MultipleOf(u64),
}

/// `None` is the empty regex, which stands for the last one used.
pub(crate) type Pattern = Option<Regex>;

pub(crate) enum Action {
    /// `{`, with the index of what follows its `}`.
    Block(usize),
    Branch(When, usize),
    Substitute(Box<Substitution>),
    Transliterate(Box<Transliteration>),
    /// The text of these three ends in a newline, unless it is empty.
    Append(Vec<u8>),
    Insert(Vec<u8>),
    Change(Vec<u8>),
    AppendFile(Vec<u8>),
    /// `0r`
    InsertFile(Vec<u8>),
    AppendLineOf(usize),
    Write(usize),
    WriteFirstLine(usize),
    /// `e`, which runs the pattern space if it has no command.
    Execute(Vec<u8>),
    List(Option<usize>),
    Quit {
        status: Status,
        prints: bool,
    },
    Delete,
    DeleteFirstLine,
    Print,
    PrintFirstLine,
    PrintLineNumber,
    PrintFileName,
    Next,
    AppendNext,
    Get,
    AppendHeld,
    Hold,
    AppendToHold,
    Exchange,
    Clear,
}

#[derive(Clone, Copy)]
pub(crate) enum When {
    Always,
    Replaced,
    NotReplaced,
}

#[derive(Default)]
pub(crate) struct Substitution {
    pub(crate) pattern: Pattern,
    pub(crate) replacement: Vec<Piece>,
    pub(crate) highest_group: usize,
    /// How many matches stay as they are, before the first that is replaced.
    pub(crate) skipped: u64,
    pub(crate) is_global: bool,
    pub(crate) executes: bool,
    pub(crate) prints_before_executing: bool,
    pub(crate) prints: bool,
    pub(crate) written_file: Option<usize>,
}

pub(crate) enum Piece {
    Text(Vec<u8>),
    Group(usize),
    /// `\U`, `\L` or `\E`
    CaseFromHere(Option<Case>),
    /// `\u` or `\l`
    CaseOfNext(Case),
}

#[derive(Clone, Copy)]
pub(crate) enum Case {
    Upper,
    Lower,
}

pub(crate) enum Transliteration {
    Bytes(Box<[u8; 256]>),
    /// Sorted by the character to replace.
    Characters(Vec<(Vec<u8>, Vec<u8>)>),
}

/// The length of the character that `text` starts with. An invalid byte is one on its own.
pub(crate) fn character_length(text: &[u8], utf8: bool) -> usize {
    if utf8 { bstr::decode_utf8(text).0.map_or(1, char::len_utf8) } else { 1 }
}

pub(crate) fn characters(mut text: &[u8], utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || text.split_off(..character_length(text, utf8)))
}

pub(crate) fn bad_group_message(group: usize) -> String {
    format!("invalid reference \\{group} on `s' command's RHS")
}
