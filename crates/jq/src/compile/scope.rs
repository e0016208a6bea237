//! What each name means at one point of a filter.

use crate::program::{NodeId, ParameterId};
use crate::value::{Text, Value};

/// A `depth` is how many bindings there are at run time, at the point where the name is defined.
#[derive(Clone)]
pub enum Meaning {
    Variable {
        depth: u32,
    },
    Constant(Value),
    Label {
        depth: u32,
    },
    /// A parameter is `None` if it takes a value.
    Function {
        body: NodeId,
        depth: u32,
        parameters: Vec<Option<ParameterId>>,
    },
    Closure {
        depth: u32,
        parameter: ParameterId,
    },
    /// An argument of a builtin, whose definition is compiled afresh for each call.
    Argument {
        node: NodeId,
        depth: u32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    Variables,
    Labels,
    Functions { arity: usize },
}

impl Meaning {
    fn namespace(&self) -> Namespace {
        match self {
            Self::Variable { .. } | Self::Constant(_) => Namespace::Variables,
            Self::Label { .. } => Namespace::Labels,
            Self::Function { parameters, .. } => Namespace::Functions { arity: parameters.len() },
            Self::Closure { .. } | Self::Argument { .. } => Namespace::Functions { arity: 0 },
        }
    }
}

#[derive(Default)]
pub struct Scope {
    pub names: Vec<(Text, Meaning)>,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub struct Mark {
    names: usize,
    depth: u32,
}

impl Scope {
    pub fn define(&mut self, name: Text, meaning: Meaning) {
        self.names.push((name, meaning));
    }

    /// Accounts for one more binding at run time, and returns its depth.
    pub fn bind(&mut self) -> u32 {
        self.depth += 1;
        self.depth
    }

    pub fn bind_variable(&mut self, name: Text) {
        let depth = self.bind();
        self.define(name, Meaning::Variable { depth });
    }

    pub fn find(&self, name: &str, namespace: Namespace) -> Option<&Meaning> {
        let mut namesakes = self.names.iter().rev().filter(|(defined, _)| **defined == *name.as_bytes());
        namesakes.find(|(_, meaning)| meaning.namespace() == namespace).map(|(_, meaning)| meaning)
    }

    pub fn mark(&self) -> Mark {
        Mark { names: self.names.len(), depth: self.depth }
    }

    /// Goes back to `mark`, and returns what was added since.
    pub fn leave(&mut self, mark: Mark) -> Self {
        Self { names: self.names.split_off(mark.names), depth: std::mem::replace(&mut self.depth, mark.depth) }
    }

    pub fn reenter(&mut self, inner: Self) {
        self.names.extend(inner.names);
        self.depth = inner.depth;
    }
}
