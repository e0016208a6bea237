//! `def name(parameters): body;`

use super::lexer::Token;
use super::parser::Parser;
use super::scope::Meaning;
use crate::exception::Result;
use crate::program::{Node, NodeId, ParameterId};

struct Parameter<'s> {
    name: &'s str,
    is_variable: bool,
    /// A `$name` is a filter called `name` too, but that is paid for only if the filter may be used.
    closure: Option<ParameterId>,
}

impl<'s> Parser<'_, '_, 's> {
    /// Adds to the scope all the definitions that come next.
    pub fn definitions(&mut self) -> Result<()> {
        while self.accept("def") {
            let name = self.expect_name()?;
            let mut parameters = Vec::new();
            if self.accept("(") {
                parameters = self.separated(";", Self::parameter)?;
                self.expect(")")?;
            }
            self.expect(":")?;
            let (body, depth) = (self.add(Node::Empty), self.compiler.scope.depth);
            let closures = parameters.iter().map(|parameter| parameter.closure).collect();
            self.compiler.scope.define(name.into(), Meaning::Function { body, depth, parameters: closures });
            let compiled = self.scoped(|parser| parser.function_body(&parameters))?;
            let program = &mut self.compiler.program;
            program.replace(body, program[compiled].clone());
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<Parameter<'s>> {
        self.compiler.budget.poll()?;
        let is_variable = matches!(self.peek(), Token::Variable(_));
        let name = if is_variable { self.expect_variable()? } else { self.expect_name()? };
        let is_filter =
            !is_variable || self.upcoming().any(|token| matches!(token, Token::Name(used) if *used == name));
        Ok(Parameter { name, is_variable, closure: is_filter.then(|| self.compiler.program.add_parameter()) })
    }

    fn function_body(&mut self, parameters: &[Parameter]) -> Result<NodeId> {
        let compiler = &mut *self.compiler;
        for &Parameter { name, closure, .. } in parameters {
            let depth = compiler.scope.bind();
            let meaning =
                closure.map_or(Meaning::Variable { depth }, |parameter| Meaning::Closure { depth, parameter });
            compiler.scope.define(name.into(), meaning);
        }
        let mut sources = Vec::new();
        for parameter in parameters.iter().filter(|parameter| parameter.is_variable && parameter.closure.is_some()) {
            compiler.budget.poll()?;
            sources.extend(compiler.call(parameter.name, Vec::new(), self.source.language)?);
            compiler.scope.bind_variable(parameter.name.into());
        }
        let body = self.query_until(";")?;
        Ok(self.compiler.bind_all(sources, body))
    }
}
