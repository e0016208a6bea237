//! The parsed form of a script.

use std::sync::{Arc, OnceLock};

use tenantbox_pattern::{Glob, GlobOptions};

use crate::arithmetic::Tree;
use crate::name::Name;

#[derive(Default)]
pub(crate) struct List(pub Vec<Statement>);

pub(crate) enum Statement {
    Foreground(AndOr),
    Background(Arc<AndOr>),
}

pub(crate) struct AndOr {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Connector {
    And,
    Or,
}

pub(crate) struct Pipeline {
    pub negated: bool,
    pub timing: Option<Timing>,
    pub stages: Vec<Arc<Command>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Bash,
    Posix,
}

pub(crate) struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    pub line: u32,
}

pub(crate) enum CommandKind {
    Simple(Simple),
    Group(List),
    Subshell(List),
    If { branches: Vec<(List, List)>, otherwise: Option<List> },
    While { until: bool, condition: List, body: List },
    For(Iteration),
    Select(Iteration),
    CountingFor { clauses: Box<[Arithmetic; 3]>, body: List },
    Case { subject: Word, arms: Vec<CaseArm> },
    Arithmetic(Arithmetic),
    Condition(Condition),
    Function(Arc<Function>),
    Coprocess { name: Name, body: Arc<Command> },
}

pub(crate) struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
}

pub(crate) struct Iteration {
    pub variable: Name,
    /// `None` goes over the positional parameters.
    pub words: Option<Vec<Word>>,
    pub body: List,
}

pub(crate) struct CaseArm {
    pub patterns: Vec<(Pattern, Vec<u8>)>,
    pub body: List,
    pub ending: ArmEnding,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ArmEnding {
    /// `;;`
    Stop,
    /// `;&`
    FallThrough,
    /// `;;&`
    KeepTesting,
}

pub(crate) struct Function {
    pub name: Word,
    pub body: Command,
    /// About how much memory the tree takes.
    pub held_bytes: usize,
}

pub(crate) enum Condition {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    Grouped(Box<Condition>),
    Unary(u8, Word),
    Binary(Word, Vec<u8>, Word),
    Glob { subject: Word, operator: Vec<u8>, pattern: Pattern, source: Vec<u8> },
    Regex(Word, Word),
}

pub(crate) struct Assignment {
    pub name: Name,
    pub subscript: Option<Arithmetic>,
    pub append: bool,
    pub value: AssignedValue,
    pub source: Vec<u8>,
}

pub(crate) enum AssignedValue {
    Scalar(Vec<Part>),
    Array(Vec<ArrayElement>),
}

pub(crate) enum ArrayElement {
    Plain(Word),
    Keyed { key: Arithmetic, append: bool, value: Vec<Part> },
}

pub(crate) struct Redirect {
    pub descriptor: Descriptor,
    pub operator: RedirectOperator,
    /// The file, the descriptor to copy, the here-string or the here-document's delimiter.
    pub target: Word,
}

pub(crate) enum Descriptor {
    Default,
    Number(i32),
    /// `{name}>file` picks a free descriptor and stores its number.
    Variable(Vec<u8>),
}

#[derive(Clone)]
pub(crate) enum RedirectOperator {
    Read,
    Write,
    Clobber,
    Append,
    ReadWrite,
    WriteBoth,
    AppendBoth,
    CopyInput,
    CopyOutput,
    HereString,
    /// The body comes after the end of the line, when the tree above it is already built.
    HereDocument {
        strip_tabs: bool,
        body: Arc<OnceLock<HereBody>>,
    },
}

pub(crate) struct HereBody {
    pub parts: Vec<Part>,
    pub source: Vec<u8>,
    pub delimiter: Vec<u8>,
}

pub(crate) struct Word {
    pub parts: Vec<Part>,
    pub source: Vec<u8>,
    pub role: Role,
}

pub(crate) enum Role {
    /// One literal part that no expansion can change.
    Fixed,
    Ordinary,
    /// May be a brace expansion. Holds where the unquoted `{`, `,` and `}` are in the source.
    Braces(Vec<usize>),
    /// `name=value` after `declare` and its like, which is neither split nor globbed.
    Assignment,
    /// `name=(...)` after `declare` and its like.
    Array(Box<Assignment>),
}

pub(crate) enum Part {
    Literal(Vec<u8>),
    Quoted(Vec<u8>),
    DoubleQuoted(Vec<Part>),
    /// What follows the `~`.
    Tilde(Vec<u8>),
    /// `$name`, the commonest expansion by far.
    Variable(Name),
    Parameter(Box<Parameter>),
    Arithmetic(Box<Arithmetic>),
    Command(List),
    /// Bash parses what is between backquotes only when it runs.
    Backquoted(Vec<u8>),
    Process {
        is_input: bool,
        body: Arc<List>,
    },
    /// An error that bash reports only on expansion.
    Invalid(String),
}

pub(crate) struct Parameter {
    pub reference: Reference,
    pub indirect: bool,
    pub operation: Operation,
}

pub(crate) enum Reference {
    Variable(Name),
    Element(Name, Arithmetic),
    /// `name[@]`, or with `joined`, `name[*]`.
    Elements {
        name: Name,
        joined: bool,
    },
    Positional(usize),
    Special(u8),
}

pub(crate) enum Operation {
    Value,
    Length,
    /// `${!name[@]}`
    Keys,
    /// `${!prefix@}`, or with `joined`, `${!prefix*}`.
    Names {
        joined: bool,
    },
    Fallback {
        kind: Fallback,
        if_empty: bool,
        word: Vec<Part>,
    },
    Strip {
        suffix: bool,
        longest: bool,
        pattern: Pattern,
    },
    Replace {
        scope: ReplaceScope,
        pattern: Pattern,
        replacement: Vec<Part>,
    },
    Slice {
        offset: Arithmetic,
        length: Option<Arithmetic>,
    },
    Case {
        change: CaseChange,
        all: bool,
        pattern: Pattern,
    },
    /// `${name@Q}` and its like.
    Transform(u8),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fallback {
    Default,
    Assign,
    Error,
    Alternative,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReplaceScope {
    First,
    All,
    Prefix,
    Suffix,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CaseChange {
    Upper,
    Lower,
    Toggle,
}

pub(crate) struct Pattern {
    pub parts: Vec<Part>,
    /// Filled on first use, if the parts hold no expansion.
    pub compiled: OnceLock<(GlobOptions, Box<Glob>)>,
}

/// An expression, or a subscript, which is one unless the array turns out to be associative.
pub(crate) struct Arithmetic {
    pub parts: Vec<Part>,
    /// The expression with a hole for each expansion. It serves whenever they all give plain numbers.
    pub tree: Option<Tree>,
    pub source: Vec<u8>,
}

impl List {
    /// The command, if the list is nothing more than one.
    pub(crate) fn sole_command(&self) -> Option<&Command> {
        match &self.0[..] {
            [Statement::Foreground(and_or)] => and_or.sole_command(),
            _ => None,
        }
    }
}

impl Statement {
    pub(crate) fn and_or(&self) -> &AndOr {
        match self {
            Self::Foreground(and_or) => and_or,
            Self::Background(and_or) => and_or,
        }
    }
}

impl AndOr {
    pub(crate) fn sole_command(&self) -> Option<&Command> {
        match &self.first {
            Pipeline { negated: false, timing: None, stages } if stages.len() == 1 && self.rest.is_empty() => {
                Some(&stages[0])
            }
            _ => None,
        }
    }

    pub(crate) fn pipelines(&self) -> impl Iterator<Item = &Pipeline> {
        std::iter::once(&self.first).chain(self.rest.iter().map(|(_, pipeline)| pipeline))
    }
}

impl Word {
    pub(crate) fn fixed(text: &[u8]) -> Self {
        Self { parts: vec![Part::Literal(text.to_vec())], source: text.to_vec(), role: Role::Fixed }
    }

    /// The text of a word that has no quotes and no expansions.
    pub(crate) fn as_literal(&self) -> Option<&[u8]> {
        match &self.parts[..] {
            [Part::Literal(text)] => Some(text),
            _ => None,
        }
    }
}

impl Reference {
    pub(crate) fn name(&self) -> Option<&Name> {
        match self {
            Self::Variable(name) | Self::Element(name, _) | Self::Elements { name, .. } => Some(name),
            Self::Positional(_) | Self::Special(_) => None,
        }
    }
}

impl Pattern {
    pub(crate) fn new(parts: Vec<Part>) -> Self {
        Self { parts, compiled: OnceLock::new() }
    }
}

/// The text of `parts` without its quotes, if it holds no expansion.
pub(crate) fn constant_text(parts: &[Part]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    for part in parts {
        match part {
            Part::Literal(piece) | Part::Quoted(piece) => text.extend_from_slice(piece),
            Part::DoubleQuoted(inner) => text.extend(constant_text(inner)?),
            _ => return None,
        }
    }
    Some(text)
}
