//! From a filter's text to a [`Program`], in one pass: the parser has the [`Compiler`] resolve each name it meets.

mod definitions;
mod diagnostic;
mod expressions;
mod lexer;
mod modules;
mod nodes;
mod objects;
mod parser;
mod patterns;
mod scope;
mod terms;
mod yq;

use tenantbox_command::{Budget, Process};

pub use self::modules::{DEFAULT_SEARCH_LIST, module_metadata};
use self::parser::{Parser, Source};
use self::scope::{Meaning, Scope};
use crate::builtins::Builtin;
use crate::exception::{Exception, Result, error};
use crate::program::{NodeId, Program};
use crate::value::{Text, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Jq,
    Yq,
}

pub struct Compiler<'a> {
    process: &'a Process,
    budget: &'a Budget,
    program: Program,
    scope: Scope,
    /// Where modules are looked for.
    search_list: &'a [Text],
    /// The modules being read, outermost first.
    open_modules: Vec<Vec<u8>>,
    /// Mistakes that do not keep the parser from going on, such as a name that is not defined.
    mistakes: Vec<String>,
    /// yq has builtins of its own, in either language.
    extra_builtins: &'static [&'static [Builtin]],
    /// For yq's `eval-all`.
    reads_all_documents: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(process: &'a Process, search_list: &'a [Text]) -> Self {
        Self {
            process,
            budget: process.budget(),
            program: Program::default(),
            scope: Scope::default(),
            search_list,
            open_modules: Vec::new(),
            mistakes: Vec::new(),
            extra_builtins: &[],
            reads_all_documents: false,
        }
    }

    pub fn for_yq(process: &'a Process, reads_all_documents: bool) -> Self {
        Self { extra_builtins: crate::yq::BUILTINS, reads_all_documents, ..Self::new(process, &[]) }
    }

    pub fn define_constant(&mut self, name: Text, value: Value) {
        self.scope.define(name, Meaning::Constant(value));
    }

    /// Gives the program and the node to start at. A catchable error holds the whole report for stderr.
    /// `directory` is where the filter's own imports start from.
    pub fn compile(mut self, text: &str, language: Language, directory: &[u8]) -> Result<(Program, NodeId)> {
        let source = Source { name: "<top-level>", text, language, directory };
        let outcome = Parser::new(&mut self, source).and_then(Parser::main_program);
        self.finish(outcome)
    }

    fn finish(mut self, outcome: Result<NodeId>) -> Result<(Program, NodeId)> {
        match outcome {
            Ok(start) if self.mistakes.is_empty() => {
                self.program.find_single_nodes(self.budget)?;
                return Ok((self.program, start));
            }
            Ok(_) => {}
            Err(fatal) => self.mistakes = vec![fatal.message()?.to_string()],
        }
        Err(self.report())
    }

    fn report(&self) -> Exception {
        if !self.extra_builtins.is_empty() {
            return error(self.mistakes.join("\n"));
        }
        let lines: String = self.mistakes.iter().flat_map(|mistake| ["jq: error: ", mistake, "\n"]).collect();
        let plural = if self.mistakes.len() == 1 { "" } else { "s" };
        error(format_args!("{lines}jq: {} compile error{plural}\n", self.mistakes.len()))
    }
}
