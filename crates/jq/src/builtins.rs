//! The functions that every filter can call.

mod collections;
mod dates;
mod formats;
mod math;
mod prelude;
mod regex;
mod sorting;
mod strings;
mod strptime;
mod system;

pub use self::formats::format;
pub use self::regex::RegexCache;
pub use self::system::{environment, raise};
use crate::exception::Result;
use crate::program::{Node, NodeId};
use crate::run::{Emit, Filter, Machine};
use crate::value::Value;

pub const TABLES: &[&[Builtin]] = &[
    prelude::BUILTINS,
    collections::BUILTINS,
    strings::BUILTINS,
    sorting::BUILTINS,
    regex::BUILTINS,
    system::BUILTINS,
    formats::BUILTINS,
    dates::BUILTINS,
    math::BUILTINS,
];

/// A name that starts with `_` serves other builtins, and is not listed.
pub struct Builtin {
    name: &'static str,
    arity: usize,
    pub implementation: Implementation,
}

pub enum Implementation {
    Function(Function),
    Generator(Generator),
    HigherOrder(HigherOrder),
    /// The evaluator has a node for it, usually because it works as a path too.
    Node(fn(&[NodeId]) -> Node),
    /// Written in jq.
    Defined {
        parameters: &'static [&'static str],
        body: &'static str,
    },
}

/// Padded with nulls.
pub type Arguments = [Value; 3];
pub type Generator = fn(&Machine, Value, Arguments, Emit) -> Result<()>;
pub type HigherOrder = fn(&Machine, Value, Filter) -> Result<Value>;

/// From the input and so many arguments to one output.
#[derive(Clone, Copy)]
pub enum Function {
    Of0(fn(&Machine, Value) -> Result<Value>),
    Of1(fn(&Machine, Value, Value) -> Result<Value>),
    Of2(fn(&Machine, Value, Value, Value) -> Result<Value>),
    Of3(fn(&Machine, Value, Arguments) -> Result<Value>),
}

impl Function {
    #[inline]
    pub fn call(self, machine: &Machine, input: Value, [first, second, third]: Arguments) -> Result<Value> {
        match self {
            Self::Of0(function) => function(machine, input),
            Self::Of1(function) => function(machine, input, first),
            Self::Of2(function) => function(machine, input, first, second),
            Self::Of3(function) => function(machine, input, [first, second, third]),
        }
    }
}

pub const fn of0(name: &'static str, function: fn(&Machine, Value) -> Result<Value>) -> Builtin {
    Builtin { name, arity: 0, implementation: Implementation::Function(Function::Of0(function)) }
}

pub const fn of1(name: &'static str, function: fn(&Machine, Value, Value) -> Result<Value>) -> Builtin {
    Builtin { name, arity: 1, implementation: Implementation::Function(Function::Of1(function)) }
}

pub const fn of2(name: &'static str, function: fn(&Machine, Value, Value, Value) -> Result<Value>) -> Builtin {
    Builtin { name, arity: 2, implementation: Implementation::Function(Function::Of2(function)) }
}

pub const fn of3(name: &'static str, function: fn(&Machine, Value, Arguments) -> Result<Value>) -> Builtin {
    Builtin { name, arity: 3, implementation: Implementation::Function(Function::Of3(function)) }
}

pub const fn generator(name: &'static str, arity: usize, generator: Generator) -> Builtin {
    Builtin { name, arity, implementation: Implementation::Generator(generator) }
}

pub const fn higher_order(name: &'static str, function: HigherOrder) -> Builtin {
    Builtin { name, arity: 1, implementation: Implementation::HigherOrder(function) }
}

pub const fn node(name: &'static str, arity: usize, make: fn(&[NodeId]) -> Node) -> Builtin {
    Builtin { name, arity, implementation: Implementation::Node(make) }
}

/// The body must not lead back to the builtin itself. For a loop, it defines a function of its own.
pub const fn defined(name: &'static str, parameters: &'static [&'static str], body: &'static str) -> Builtin {
    Builtin { name, arity: parameters.len(), implementation: Implementation::Defined { parameters, body } }
}

pub fn find(tables: &[&'static [Builtin]], name: &str, arity: usize) -> Option<&'static Builtin> {
    tables.iter().find_map(|table| table.iter().find(|builtin| builtin.arity == arity && builtin.name == name))
}

fn signatures() -> Value {
    let listed = TABLES.iter().copied().flatten().filter(|builtin| !builtin.name.starts_with('_'));
    listed.map(|builtin| format!("{}/{}", builtin.name, builtin.arity).into()).collect()
}
