//! `${...}`

use bstr::ByteSlice;
use tenantbox_command::abridged;

use super::ast::{CaseChange, Fallback, Operation, Parameter, Part, Pattern, Reference, ReplaceScope};
use super::parser::{Parse, Parser};
use super::substitution::SPECIAL_PARAMETERS;
use super::tilde;
use super::word::Quoting;

impl Parser {
    /// At the `{` of an expansion whose `$` is at `start`.
    pub(super) fn braced_parameter(&mut self, start: usize, quoting: Quoting) -> Parse<Part> {
        self.position += 1;
        let parameter = self.parameter(quoting)?.filter(|_| self.at("}"));
        self.parts_until(Quoting::None, |byte| byte == b'}')?;
        if !self.eat("}") {
            return Err(self.unclosed('}', start));
        }
        Ok(match parameter {
            Some(Parameter { reference: Reference::Variable(name), indirect: false, operation: Operation::Value }) => {
                Part::Variable(name)
            }
            Some(parameter) => Part::Parameter(Box::new(parameter)),
            None => Part::Invalid(abridged(format_args!("{}: bad substitution", self.since(start).as_bstr()))),
        })
    }

    fn parameter(&mut self, quoting: Quoting) -> Parse<Option<Parameter>> {
        let start = self.position;
        // `#` and `!` are prefixes if a parameter follows, and otherwise parameters themselves.
        if self.eat("#")
            && let Some(reference) = self.reference()?
        {
            if self.at("}") {
                return Ok(Some(Parameter { reference, indirect: false, operation: Operation::Length }));
            }
            if !matches!(reference, Reference::Special(_)) {
                return Ok(None);
            }
        }
        self.position = start;
        let indirect = self.at("!")
            && self.peek_at(1).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_@*#?".contains(&byte));
        self.position += usize::from(indirect);
        let Some(reference) = self.reference()? else { return Ok(None) };
        let listing = match reference {
            Reference::Elements { .. } if indirect && self.at("}") => Some(Operation::Keys),
            Reference::Variable(_) if indirect && (self.at("@}") || self.at("*}")) => {
                let joined = self.at("*");
                self.position += 1;
                Some(Operation::Names { joined })
            }
            _ => None,
        };
        Ok(match listing {
            Some(operation) => Some(Parameter { reference, indirect: false, operation }),
            None => self.operation(quoting)?.map(|operation| Parameter { reference, indirect, operation }),
        })
    }

    /// `name`, `name[subscript]`, a number or a special parameter.
    pub(crate) fn reference(&mut self) -> Parse<Option<Reference>> {
        let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0 {
            let number = self.rest()[..digits].to_str_lossy().parse().unwrap_or(usize::MAX);
            self.position += digits;
            return Ok(Some(Reference::Positional(number)));
        }
        if let Some(special) = self.peek().filter(|byte| SPECIAL_PARAMETERS.contains(byte)) {
            self.position += 1;
            return Ok(Some(Reference::Special(special)));
        }
        let Some(name) = self.identifier() else { return Ok(None) };
        Ok(if self.eat("[@]") {
            Some(Reference::Elements { name, joined: false })
        } else if self.eat("[*]") {
            Some(Reference::Elements { name, joined: true })
        } else if self.at("[]") {
            None
        } else if self.at("[") {
            Some(Reference::Element(name, self.subscript()?))
        } else {
            Some(Reference::Variable(name))
        })
    }

    fn operation(&mut self, quoting: Quoting) -> Parse<Option<Operation>> {
        self.skip_continuations();
        let if_empty = self.at(":") && self.peek_at(1).is_some_and(|byte| b"-=?+".contains(&byte));
        self.position += usize::from(if_empty);
        let Some(operator) = self.peek().filter(|&byte| byte != b'}') else { return Ok(Some(Operation::Value)) };
        self.position += 1;
        let is_doubled = b"#%/^,~".contains(&operator) && self.peek() == Some(operator);
        self.position += usize::from(is_doubled);
        let mut fallback = |kind| Ok(Some(Operation::Fallback { kind, if_empty, word: self.fallback_word(quoting)? }));
        let change = match operator {
            b'-' => return fallback(Fallback::Default),
            b'=' => return fallback(Fallback::Assign),
            b'?' => return fallback(Fallback::Error),
            b'+' => return fallback(Fallback::Alternative),
            b'#' | b'%' => {
                let pattern = Pattern::new(self.operand(b"}")?);
                return Ok(Some(Operation::Strip { suffix: operator == b'%', longest: is_doubled, pattern }));
            }
            b'/' => return self.replacement(is_doubled).map(Some),
            b':' => return self.slice(),
            b'@' => {
                let letter = self.peek().filter(|letter| b"QEPAKaUuLk".contains(letter));
                self.position += usize::from(letter.is_some());
                return Ok(letter.map(Operation::Transform));
            }
            b'^' => CaseChange::Upper,
            b',' => CaseChange::Lower,
            b'~' => CaseChange::Toggle,
            _ => {
                self.position -= 1;
                return Ok(None);
            }
        };
        Ok(Some(Operation::Case { change, all: is_doubled, pattern: Pattern::new(self.operand(b"}")?) }))
    }

    /// Quotes work in a pattern or a replacement even when the whole expansion is in double quotes.
    fn operand(&mut self, enders: &[u8]) -> Parse<Vec<Part>> {
        self.parts_until(Quoting::None, |byte| enders.contains(&byte)).map(tilde::at_start)
    }

    fn fallback_word(&mut self, quoting: Quoting) -> Parse<Vec<Part>> {
        if quoting == Quoting::None {
            return self.operand(b"}");
        }
        // Single quotes stay in the result, yet still hide a brace.
        let mut in_single_quotes = false;
        self.parts_until(Quoting::DoubleInBraces, |byte| {
            in_single_quotes ^= byte == b'\'';
            byte == b'}' && !in_single_quotes
        })
    }

    fn replacement(&mut self, all: bool) -> Parse<Operation> {
        let scope = match () {
            () if all => ReplaceScope::All,
            () if self.eat("#") => ReplaceScope::Prefix,
            () if self.eat("%") => ReplaceScope::Suffix,
            () => ReplaceScope::First,
        };
        let mut pattern = if all && self.eat("/") { vec![Part::Literal(b"/".to_vec())] } else { Vec::new() };
        pattern.extend(self.operand(b"/}")?);
        let replacement = if self.eat("/") { self.operand(b"}")? } else { Vec::new() };
        Ok(Operation::Replace { scope, pattern: Pattern::new(pattern), replacement })
    }

    fn slice(&mut self) -> Parse<Option<Operation>> {
        if self.at("}") {
            return Ok(None);
        }
        let offset = self.arithmetic(b":}")?;
        let length = if self.eat(":") { Some(self.arithmetic(b"}")?) } else { None };
        Ok(Some(Operation::Slice { offset, length }))
    }
}
