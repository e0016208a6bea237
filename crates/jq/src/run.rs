//! Runs a [`Program`].
//!
//! A filter that may yield many values hands each to a callback ([`many`]). One that yields at most one just returns
//! it ([`single`]), which is faster and lets it consume its input, and so change it in place. Both loop on tail calls.

mod assign;
mod bindings;
mod control;
mod many;
mod place;
mod single;

use std::cell::{Cell, RefCell};

use tenantbox_command::{Budget, Process, Writer};

pub use self::bindings::Bindings;
pub use self::place::Trail;
use crate::builtins::RegexCache;
use crate::exception::Result;
use crate::program::{NodeId, Program};
use crate::value::{Text, Value};
use crate::yq::Documents;

/// Takes each value that a filter yields, and where it is if the filter runs as a path.
pub type Emit<'a, P = ()> = &'a mut dyn FnMut(Value, P) -> Result<()>;

/// The values that a command reads.
pub trait Inputs {
    fn next(&self) -> Result<Option<Value>>;
    fn file_name(&self) -> Value;
    fn line_number(&self) -> usize;
}

pub struct Machine<'a> {
    program: &'a Program,
    pub process: &'a Process,
    pub budget: &'a Budget,
    pub inputs: &'a dyn Inputs,
    pub stdout: RefCell<Writer>,
    /// Where `modulemeta` looks.
    pub search_list: &'a [Text],
    pub regexes: RefCell<RegexCache>,
    /// What yq reads.
    pub documents: Option<&'a Documents>,
    /// Where the value is that was last followed as a path.
    pub location: RefCell<Option<Trail>>,
    labels_made: Cell<usize>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, process: &'a Process, inputs: &'a dyn Inputs) -> Self {
        let budget = process.budget();
        Self {
            program,
            process,
            budget,
            inputs,
            stdout: RefCell::new(Writer::new(process.stream(1), budget)),
            search_list: &[],
            regexes: RefCell::default(),
            documents: None,
            location: RefCell::default(),
            labels_made: Cell::new(0),
        }
    }

    pub fn start(&self, node: NodeId, input: Value, emit: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.each_value(node, &Bindings::default(), input, emit)
    }

    pub fn start_located(&self, node: NodeId, input: Value, emit: Emit<Trail>) -> Result<()> {
        self.location.take();
        self.locate(node, &Bindings::default(), input, emit)
    }

    /// Flushes stdout first, so that the two keep their order in one file.
    pub fn write_stderr(&self, text: &[u8]) -> Result<()> {
        self.stdout.borrow_mut().flush()?;
        _ = self.process.stream(2).write(text);
        Ok(self.budget.poll()?)
    }
}

/// A filter that was passed to a builtin.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    machine: &'a Machine<'a>,
    node: NodeId,
    bindings: &'a Bindings,
}

impl Filter<'_> {
    pub fn each(self, input: Value, then: impl FnMut(Value) -> Result<()>) -> Result<()> {
        self.machine.each_value(self.node, self.bindings, input, then)
    }

    pub fn each_located(self, input: Value, emit: Emit<Trail>) -> Result<()> {
        self.machine.locate(self.node, self.bindings, input, emit)
    }

    pub fn collect_into(self, input: Value, items: &mut Vec<Value>) -> Result<()> {
        self.machine.collect_into(self.node, self.bindings, input, items)
    }

    pub fn collect(self, input: Value) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        self.collect_into(input, &mut items).map(|()| items)
    }

    pub fn paths(self, input: &Value) -> Result<Vec<Vec<Value>>> {
        self.machine.paths(self.node, self.bindings, input)
    }
}
