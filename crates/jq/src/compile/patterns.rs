//! Destructuring. A pattern becomes a row of bindings, each picked out of an earlier one.

use super::lexer::Token;
use super::parser::Parser;
use super::scope::Meaning;
use crate::exception::Result;
use crate::program::{Choice, Node, NodeId, Pattern};
use crate::value::{Object, Value};

impl Parser<'_, '_, '_> {
    /// Leaves the variables in scope.
    pub fn patterns(&mut self) -> Result<Pattern> {
        let outside = self.compiler.scope.mark();
        let mut choices = self.separated("?//", |parser| {
            let mut steps = Vec::new();
            parser.pattern(&mut steps)?;
            Ok((steps, parser.compiler.scope.leave(outside)))
        })?;
        if choices.len() == 1
            && let Some((steps, variables)) = choices.pop()
        {
            self.compiler.scope.reenter(variables);
            return Ok(Pattern::Steps(steps));
        }
        let defined = choices.iter().flat_map(|(_, scope)| &scope.names);
        let names: Object = defined.map(|(name, _)| (name.clone(), Value::Null)).collect();
        names.keys().for_each(|name| self.compiler.scope.bind_variable(name.clone()));
        let choices = choices.into_iter().map(|(steps, scope)| {
            self.compiler.budget.poll()?;
            let mut variables = vec![None; names.len()];
            for (name, meaning) in &scope.names {
                if let (Some(position), Meaning::Variable { depth }) = (names.position(name), meaning) {
                    variables[position] = Some(scope.depth - depth);
                }
            }
            Ok(Choice { steps, variables })
        });
        choices.collect::<Result<_>>().map(Pattern::Choices)
    }

    /// Matches the value that is bound next.
    fn pattern(&mut self, steps: &mut Vec<NodeId>) -> Result<()> {
        let depth = self.compiler.scope.bind();
        self.pattern_at(depth, steps)
    }

    fn pattern_at(&mut self, depth: u32, steps: &mut Vec<NodeId>) -> Result<()> {
        if self.accept("[") {
            let mut position = 0usize;
            self.separated(",", |parser| {
                let key = parser.compiler.constant(position);
                position += 1;
                steps.push(parser.member(depth, key));
                parser.nested(|parser| parser.pattern(steps))
            })?;
            self.expect("]")
        } else if self.accept("{") {
            self.separated(",", |parser| parser.nested(|parser| parser.entry_pattern(depth, steps)))?;
            self.expect("}")
        } else {
            let name = self.expect_variable()?;
            self.compiler.scope.define(name.into(), Meaning::Variable { depth });
            Ok(())
        }
    }

    fn entry_pattern(&mut self, depth: u32, steps: &mut Vec<NodeId>) -> Result<()> {
        let &Token::Variable(name) = self.peek() else {
            let key = self.key()?;
            self.expect(":")?;
            steps.push(self.member(depth, key));
            return self.pattern(steps);
        };
        let key = self.compiler.constant(name);
        steps.push(self.member(depth, key));
        self.pattern(steps)?;
        if self.accept(":") { self.pattern_at(self.compiler.scope.depth, steps) } else { Ok(()) }
    }

    /// Indexes the binding at `depth`, which is also the input of `key`.
    fn member(&mut self, depth: u32, key: NodeId) -> NodeId {
        let container = self.add(Node::Variable { up: self.compiler.scope.depth - depth });
        let input = self.add(Node::Identity);
        let member = self.compiler.index(input, key);
        self.compiler.pipe(container, member)
    }
}
