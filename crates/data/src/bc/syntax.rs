//! A parsed bc program.

use std::rc::Rc;

use indexmap::IndexSet;

use super::decimal::Decimal;
use crate::comparison::Comparison;

/// Every name seen so far. A variable, an array and a function may share one.
pub type Names = IndexSet<String, foldhash::fast::RandomState>;
/// An index into [`Names`].
pub type Name = usize;

pub enum Expression {
    /// The digits, which mean what `ibase` says when they are evaluated, and their value in base ten.
    Number(Vec<u8>, Decimal),
    Load(Place),
    Assign(Place, Option<Arithmetic>, Box<Expression>),
    /// `++` and `--`.
    Step {
        place: Place,
        by: Arithmetic,
        gives_old_value: bool,
    },
    Negate(Box<Expression>),
    Not(Box<Expression>),
    /// Applied from left to right. A sum of a million terms is one level deep.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Call(Name, Vec<Argument>),
    Length(Box<Expression>),
    ScaleOf(Box<Expression>),
    SquareRoot(Box<Expression>),
    Read,
}

pub enum Place {
    Variable(Name),
    Element(Name, Box<Expression>),
    Setting(Setting),
    Last,
}

#[derive(Clone, Copy)]
pub enum Setting {
    Scale,
    InputBase,
    OutputBase,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Or,
    And,
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

pub enum Argument {
    Value(Expression),
    Array(Name),
}

pub enum Statement {
    /// Prints the value on a line of its own.
    Show(Expression),
    Evaluate(Expression),
    /// Prints the value with no newline.
    Print(Expression),
    Text(Vec<u8>),
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    Loop {
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Box<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expression>),
    Halt,
    Define(Name, Rc<Function>),
}

pub struct Function {
    pub parameters: Vec<Local>,
    pub autos: Vec<Local>,
    pub body: Statement,
    pub is_void: bool,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub name: Name,
    pub kind: LocalKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LocalKind {
    Variable,
    Array,
    ArrayReference,
}
