//! Simple commands and assignments.

use super::ast::{Arithmetic, ArrayElement, AssignedValue, Assignment, Command, CommandKind, Role, Simple, Word};
use super::parser::{Parse, ParseError, Parser, is_metacharacter};
use super::tilde;
use crate::name::{Name, identifier_length};

/// After these, `name=value` is not split and `name=(...)` is an array.
const DECLARATION_COMMANDS: [&[u8]; 6] = [b"declare", b"typeset", b"local", b"export", b"readonly", b"alias"];
/// After these, `name=(...)` is allowed but is only text.
const EVALUATING_COMMANDS: [&[u8]; 2] = [b"eval", b"let"];

impl Parser {
    pub(super) fn simple_command(&mut self) -> Parse<Command> {
        let mut line = self.line();
        let mut simple = Simple { assignments: Vec::new(), words: Vec::new() };
        let mut redirects = Vec::new();
        loop {
            self.budget.poll()?;
            self.skip_blanks();
            if self.follows_open_alias() || simple.words.is_empty() {
                self.expand_aliases()?;
            }
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if simple.words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                simple.assignments.push(assignment);
            } else if let Some(word) = self.argument(simple.words.first().and_then(Word::as_literal))? {
                simple.words.push(word);
            } else {
                break;
            }
            // Bash takes the line when it knows that this is no function definition.
            if simple.assignments.len() * 2 + simple.words.len() + redirects.len() <= 2 {
                line = self.line();
            }
        }
        let is_bare = simple.assignments.is_empty() && redirects.is_empty();
        if is_bare
            && simple.words.len() == 1
            && self.eat_operator("(")
            && let Some(name) = simple.words.pop()
        {
            if !self.eat_operator(")") {
                return Err(self.unexpected_token());
            }
            return Ok(Command { kind: self.function_body(name)?, redirects, line });
        }
        if is_bare && simple.words.is_empty() {
            return Err(self.unexpected());
        }
        Ok(Command { kind: CommandKind::Simple(simple), redirects, line })
    }

    fn argument(&mut self, command: Option<&[u8]>) -> Parse<Option<Word>> {
        let declares = command.is_some_and(|name| DECLARATION_COMMANDS.contains(&name));
        let evaluates = command.is_some_and(|name| EVALUATING_COMMANDS.contains(&name));
        let start = self.position;
        let Some(mut word) = self.word()? else { return Ok(None) };
        if !(declares || evaluates) || !looks_like_assignment(&word.source) {
            return Ok(Some(word));
        }
        if word.source.ends_with(b"=") && self.at("(") {
            self.position = start;
            if evaluates {
                let parts = self.parenthesized_word(|_| false)?;
                return Ok(Some(Word { parts, source: self.source_since(start)?, role: Role::Assignment }));
            }
            let assignment = self.assignment()?.ok_or_else(|| self.unexpected())?;
            return Ok(Some(Word {
                parts: Vec::new(),
                source: assignment.source.clone(),
                role: Role::Array(Box::new(assignment)),
            }));
        }
        if declares && matches!(word.role, Role::Ordinary) {
            word.role = Role::Assignment;
        }
        Ok(Some(word))
    }

    fn assignment(&mut self) -> Parse<Option<Assignment>> {
        let start = self.position;
        let length = identifier_length(self.rest());
        if length == 0 || !matches!(self.peek_at(length), Some(b'=' | b'+' | b'[')) {
            return Ok(None);
        }
        let name = Name::new(&self.rest()[..length]);
        self.position += length;
        let subscript = if self.at("[") { Some(self.subscript()?) } else { None };
        let Some(append) = self.assignment_operator() else {
            self.position = start;
            return Ok(None);
        };
        let value = if self.at("(") {
            self.array_value()?
        } else {
            AssignedValue::Scalar(tilde::in_assignment(self.word_parts()?))
        };
        Ok(Some(Assignment { name, subscript, append, value, source: self.source_since(start)? }))
    }

    /// With more after the closing parenthesis, it is only text.
    fn array_value(&mut self) -> Parse<AssignedValue> {
        let start = self.position;
        let elements = self.array_elements()?;
        if self.peek().is_none_or(is_metacharacter) {
            return Ok(AssignedValue::Array(elements));
        }
        self.position = start;
        self.parenthesized_word(|_| false).map(AssignedValue::Scalar)
    }

    /// Passes `=` or `+=`, and says whether it was the latter.
    fn assignment_operator(&mut self) -> Option<bool> {
        if self.eat("+=") { Some(true) } else { self.eat("=").then_some(false) }
    }

    /// `[...]`
    pub(crate) fn subscript(&mut self) -> Parse<Arithmetic> {
        let start = self.position;
        self.eat("[");
        let subscript = self.subscript_expression()?;
        if self.eat("]") { Ok(subscript) } else { Err(self.unclosed(']', start)) }
    }

    /// `(...)`
    pub(crate) fn array_elements(&mut self) -> Parse<Vec<ArrayElement>> {
        let start = self.position;
        self.eat("(");
        let mut elements = Vec::new();
        loop {
            self.budget.poll()?;
            self.skip_newlines()?;
            if self.eat(")") {
                return Ok(elements);
            }
            if self.peek().is_none() {
                return Err(self.unclosed(')', start));
            }
            elements.push(match self.keyed_element()? {
                Some(element) => element,
                None => ArrayElement::Plain(
                    self.required_word().inspect_err(|_| self.has_failed_in_array = self.operator().is_some())?,
                ),
            });
        }
    }

    fn keyed_element(&mut self) -> Parse<Option<ArrayElement>> {
        let start = self.position;
        if self.at("[") {
            match self.subscript() {
                Ok(key) => {
                    if let Some(append) = self.assignment_operator() {
                        let value = tilde::in_assignment(self.word_parts()?);
                        return Ok(Some(ArrayElement::Keyed { key, append, value }));
                    }
                }
                Err(stopped @ ParseError::Stopped(_)) => return Err(stopped),
                Err(ParseError::Syntax { .. }) => {}
            }
        }
        self.position = start;
        Ok(None)
    }
}

/// Whether `source` starts with `name=`, `name+=` or `name[...]=`.
pub(super) fn looks_like_assignment(source: &[u8]) -> bool {
    let length = identifier_length(source);
    match &source[length..] {
        _ if length == 0 => false,
        [b'=', ..] | [b'+', b'=', ..] => true,
        [b'[', rest @ ..] => rest.windows(2).any(|pair| pair == b"]=") || rest.windows(3).any(|three| three == b"]+="),
        _ => false,
    }
}
