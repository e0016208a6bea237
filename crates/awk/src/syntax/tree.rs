//! A parsed program, with every name resolved to a slot.

use hashbrown::HashMap;

use super::{Builtin, Position, Predefined, Source};
use crate::data::Text;

#[derive(Default)]
pub struct Program {
    pub begin: Vec<Statement>,
    pub begin_file: Vec<Statement>,
    /// The rules, each as a statement that tests its own pattern.
    pub main: Vec<Statement>,
    pub end_file: Vec<Statement>,
    pub end: Vec<Statement>,
    /// Whether there is any rule but `BEGIN`, even an empty one.
    pub reads_input: bool,
    /// Keeping `RT` costs time on each record, so it is done only for programs that mention it.
    pub uses_terminator: bool,
    pub edits_in_place: bool,
    pub globals: Names,
    pub function_names: Names,
    /// By slot. A function may be called and never defined.
    pub functions: Vec<Option<Function>>,
    pub regexes: Vec<(Text, Position)>,
    pub range_count: usize,
    pub sources: Vec<Source>,
}

impl Program {
    pub fn function(&self, slot: usize) -> Option<&Function> {
        self.functions.get(slot)?.as_ref()
    }

    pub fn locate(&self, position: Position) -> String {
        self.sources[position.source as usize].locate(position.offset as usize)
    }
}

/// Names, numbered in the order in which they were met.
#[derive(Default)]
pub struct Names {
    slots: HashMap<Vec<u8>, usize>,
    names: Vec<String>,
}

impl Names {
    pub fn intern(&mut self, name: &str) -> usize {
        *self.slots.entry_ref(name.as_bytes()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    pub fn slot(&self, name: &[u8]) -> Option<usize> {
        self.slots.get(name).copied()
    }

    pub fn all(&self) -> &[String] {
        &self.names
    }
}

pub struct Function {
    pub parameters: Names,
    pub body: Vec<Statement>,
    pub position: Position,
}

pub struct Statement {
    pub position: Position,
    pub action: Action,
}

#[repr(u8)]
pub enum Action {
    Evaluate(Expr),
    Print(Vec<Expr>, Option<Redirection>),
    Printf(Vec<Expr>, Option<Redirection>),
    Block(Vec<Statement>),
    /// The first branch whose condition holds, or else the last part. Flat, so a long `else if` chain is not deep.
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    ForIn {
        variable: Place,
        array: Place,
        body: Vec<Statement>,
    },
    Switch(Expr, Vec<Case>),
    Delete(Place, Option<Vec<Expr>>),
    Break,
    Continue,
    Next,
    NextFile,
    Exit(Option<Expr>),
    Return(Option<Expr>),
}

/// `while`, `do` and `for`.
pub struct Loop {
    pub tests_first: bool,
    pub condition: Expr,
    pub step: Option<Statement>,
    pub body: Vec<Statement>,
}

pub struct Case {
    /// `None` for `default`.
    pub label: Option<Expr>,
    pub body: Vec<Statement>,
}

pub struct Redirection {
    pub channel: Channel,
    pub target: Expr,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    ReadFile,
    WriteFile,
    AppendFile,
    FromCommand,
    ToCommand,
    Coprocess,
}

impl Channel {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::ReadFile => "<",
            Self::WriteFile => ">",
            Self::AppendFile => ">>",
            Self::FromCommand | Self::ToCommand => "|",
            Self::Coprocess => "|&",
        }
    }
}

/// The tag is a plain byte, which is quicker to branch on than one folded into a field.
#[repr(u8)]
pub enum Expr {
    Number(f64),
    Text(Text),
    /// An index into [`Program::regexes`]. As a value, it matches against `$0`.
    Regex(usize),
    /// `@/.../`
    TypedRegex(Text),
    Read(Place),
    Assign(Place, Box<Expr>),
    /// `+=` and its like, and `++` and `--` in front.
    Update(Place, Arithmetic, Box<Expr>),
    /// `++` and `--` behind, with the amount.
    PostIncrement(Place, f64),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Matches(Box<[Expr; 2]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    ToNumber(Box<Expr>),
    Concatenate(Vec<Expr>),
    Choose(Box<[Expr; 3]>),
    Contains(Box<Element>),
    /// `first, last`, with the index of the flag that says whether it is under way.
    Range(usize, Box<[Expr; 2]>),
    Builtin(Builtin, Vec<Expr>),
    Call(usize, Vec<Expr>),
    /// `@variable(...)`
    CallByName(Place, Vec<Expr>),
    Getline(Option<Place>, Option<Box<Redirection>>),
}

/// Something that can be assigned to.
#[repr(u8)]
pub enum Place {
    Variable(Variable),
    /// A variable whose assignment changes how awk behaves, such as `FS`.
    Setting(Predefined),
    Field(Box<Expr>),
    Element(Box<Element>),
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub slot: u32,
    pub is_local: bool,
}

pub struct Element {
    pub array: Place,
    pub subscripts: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Expr {
    /// `$0`
    pub fn record() -> Self {
        Self::Read(Place::Field(Box::new(Self::Number(0.0))))
    }
}

impl Place {
    pub fn global(slot: usize) -> Self {
        let variable = Variable { slot: slot as u32, is_local: false };
        Predefined::setting_in(slot).map_or(Self::Variable(variable), Self::Setting)
    }
}
