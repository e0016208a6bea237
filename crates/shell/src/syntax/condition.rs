//! `[[ ... ]]`

use super::ast::{Condition, Pattern, Role, Word};
use super::parser::{Parse, ParseError, Parser};
use super::tilde;
use crate::predicates::{is_binary_operator, unary_operator};

impl Parser {
    pub(super) fn condition_command(&mut self) -> Parse<Condition> {
        self.eat("[[");
        let condition = self.any_of()?;
        if self.eat_word("]]") {
            Ok(condition)
        } else {
            Err(self.bad_condition("syntax error in conditional expression"))
        }
    }

    fn any_of(&mut self) -> Parse<Condition> {
        self.joined("||", |parser| parser.joined("&&", Self::term, Condition::All), Condition::Any)
    }

    fn joined(
        &mut self,
        operator: &str,
        operand: impl Fn(&mut Self) -> Parse<Condition>,
        join: fn(Vec<Condition>) -> Condition,
    ) -> Parse<Condition> {
        let first = operand(self)?;
        if !self.eat_operator(operator) {
            return Ok(first);
        }
        let mut operands = vec![first, operand(self)?];
        while self.eat_operator(operator) {
            operands.push(operand(self)?);
        }
        Ok(join(operands))
    }

    fn term(&mut self) -> Parse<Condition> {
        self.skip_newlines()?;
        let term = self.nested(|parser| {
            if parser.eat_word("!") {
                return Ok(Condition::Not(Box::new(parser.term()?)));
            }
            if !parser.eat_operator("(") {
                return parser.comparison();
            }
            let inner = parser.any_of()?;
            if parser.eat_operator(")") {
                Ok(Condition::Grouped(Box::new(inner)))
            } else {
                Err(parser.bad_condition("expected `)'"))
            }
        })?;
        self.skip_newlines()?;
        Ok(term)
    }

    fn comparison(&mut self) -> Parse<Condition> {
        let left = self.condition_word("syntax error in conditional expression")?;
        if let Some(letter) = left.as_literal().and_then(unary_operator) {
            return Ok(Condition::Unary(
                letter,
                self.condition_word("unexpected argument to conditional unary operator")?,
            ));
        }
        self.skip_blanks();
        let operator = match self.operator() {
            Some("&&" | "||" | ")") => return Ok(Condition::Unary(b'n', left)),
            Some(operator) => operator.as_bytes().to_vec(),
            None if self.bare_word() == b"]]" => return Ok(Condition::Unary(b'n', left)),
            None => self.bare_word().to_vec(),
        };
        if operator != b"=~" && !is_binary_operator(&operator) {
            return Err(self.bad_condition("conditional binary operator expected"));
        }
        self.position += operator.len();
        let missing = "unexpected argument to conditional binary operator";
        Ok(match &operator[..] {
            b"=~" => Condition::Regex(left, self.regex_word()?.ok_or_else(|| self.bad_condition(missing))?),
            b"=" | b"==" | b"!=" => {
                let extglob = std::mem::replace(&mut self.dialect.extglob, true);
                let word = self.condition_word(missing);
                self.dialect.extglob = extglob;
                let Word { parts, source, .. } = word?;
                Condition::Glob { subject: left, operator, pattern: Pattern::new(parts), source }
            }
            _ => Condition::Binary(left, operator, self.condition_word(missing)?),
        })
    }

    fn condition_word(&mut self, complaint: &str) -> Parse<Word> {
        self.skip_blanks();
        let word = if self.bare_word() == b"]]" { None } else { self.word()? };
        word.ok_or_else(|| self.bad_condition(complaint))
    }

    /// In a regex, `|` is text, and so is everything within parentheses.
    fn regex_word(&mut self) -> Parse<Option<Word>> {
        self.skip_blanks();
        let start = self.position;
        if self.bare_word() == b"]]" {
            return Ok(None);
        }
        let parts = self.parenthesized_word(|byte| byte == b'|')?;
        let source = self.source_since(start)?;
        Ok((!source.is_empty()).then(|| Word { parts: tilde::at_start(parts), source, role: Role::Ordinary }))
    }

    fn bad_condition(&mut self, complaint: &str) -> ParseError {
        if self.peek().is_none() {
            return self.error("unexpected EOF while looking for `]]'");
        }
        let token = self.token();
        self.error(format!("{complaint} near `{token}'"))
    }
}
