use tenantbox_budget::Stop;

use super::{GlobOptions, GroupKind, Token};
use crate::class::Class;
use crate::text::{Cursor, Unit};

const MOST_TOKENS: usize = 1 << 18;
const DEEPEST_GROUP: usize = 64;
/// Each opener without a closer costs a scan to the end. After this many, openers are plain text.
const MOST_UNCLOSED: usize = 64;

pub(super) fn parse(pattern: &[u8], options: GlobOptions) -> Result<Vec<Token>, Stop> {
    Parser { cursor: Cursor { rest: pattern, utf8: options.utf8 }, options, tokens: 0, unclosed: 0 }.sequence(0)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    options: GlobOptions,
    tokens: usize,
    unclosed: usize,
}

impl<'a> Parser<'a> {
    /// Reads to the end of the pattern or, inside a group, of one alternative.
    fn sequence(&mut self, depth: usize) -> Result<Vec<Token>, Stop> {
        let mut tokens = Vec::new();
        let mut plain_parentheses = 0usize;
        while let Some(byte) = self.cursor.peek() {
            if depth > 0 && plain_parentheses == 0 && matches!(byte, b'|' | b')') {
                break;
            }
            match self.wildcard(depth)? {
                Some(Token::AnyRun) if matches!(tokens.last(), Some(Token::AnyRun)) => {}
                Some(token) => {
                    self.count_token()?;
                    tokens.push(token);
                }
                None => {
                    plain_parentheses += usize::from(byte == b'(');
                    plain_parentheses = plain_parentheses.saturating_sub(usize::from(byte == b')'));
                    self.push_literal(&mut tokens);
                }
            }
        }
        Ok(tokens)
    }

    fn count_token(&mut self) -> Result<(), Stop> {
        self.tokens += 1;
        if self.tokens > MOST_TOKENS { Err(Stop::OutOfMemory) } else { Ok(()) }
    }

    fn push_literal(&mut self, tokens: &mut Vec<Token>) {
        if !matches!(tokens.last(), Some(Token::Literal(_))) {
            tokens.push(Token::Literal(Vec::new()));
        }
        if let (Some(unit), Some(Token::Literal(literal))) = (self.quoted_unit(), tokens.last_mut()) {
            unit.append_to(literal);
        }
    }

    fn quoted_unit(&mut self) -> Option<Unit> {
        if self.cursor.rest.len() > 1 {
            self.cursor.eat("\\");
        }
        self.cursor.next_unit()
    }

    fn wildcard(&mut self, depth: usize) -> Result<Option<Token>, Stop> {
        let before = self.cursor;
        if self.unclosed < MOST_UNCLOSED {
            let enclosed = match self.group_opener() {
                Some(kind) => Some(self.group(kind, depth + 1)?),
                None => self.cursor.eat("[").then(|| self.bracket()),
            };
            match enclosed {
                Some(Some(token)) => return Ok(Some(token)),
                Some(None) => (self.cursor, self.unclosed) = (before, self.unclosed + 1),
                None => {}
            }
        }
        Ok(if self.cursor.eat("*") { Some(Token::AnyRun) } else { self.cursor.eat("?").then_some(Token::AnyOne) })
    }

    fn group_opener(&mut self) -> Option<GroupKind> {
        let [operator, b'(', rest @ ..] = self.cursor.rest else { return None };
        let kind = match operator {
            _ if !self.options.extended => return None,
            b'?' => GroupKind::Optional,
            b'*' => GroupKind::AnyNumber,
            b'+' => GroupKind::AtLeastOne,
            b'@' => GroupKind::One,
            b'!' => GroupKind::Not,
            _ => return None,
        };
        self.cursor.rest = rest;
        Some(kind)
    }

    fn group(&mut self, kind: GroupKind, depth: usize) -> Result<Option<Token>, Stop> {
        if depth > DEEPEST_GROUP {
            return Err(Stop::TooDeep);
        }
        let mut alternatives = vec![self.sequence(depth)?];
        while self.cursor.eat("|") {
            self.count_token()?;
            alternatives.push(self.sequence(depth)?);
        }
        Ok(self.cursor.eat(")").then_some(Token::Group(kind, alternatives)))
    }

    fn bracket(&mut self) -> Option<Token> {
        let is_negated = self.cursor.eat("!") || self.cursor.eat("^");
        // Unlike letters and ranges, `[:upper:]` keeps its meaning when case is ignored.
        let (mut listed, mut named) = (Class::default(), Class::default());
        for _ in 0..MOST_TOKENS {
            if let Some(name) = self.delimited("[:", ":]") {
                named.add(Class::named(name, self.options.utf8).unwrap_or_default());
            } else {
                let first = self.bracket_unit()?;
                let is_range = !self.cursor.sees("-]") && self.cursor.eat("-");
                listed.add_range(first, if is_range { self.bracket_unit()? } else { first }, self.options.utf8);
            }
            if self.cursor.eat("]") {
                named.add(listed.ignoring_case_if(self.options.ignore_case));
                return Some(Token::Bracket { members: Box::new(named), is_negated });
            }
        }
        None
    }

    fn bracket_unit(&mut self) -> Option<Unit> {
        match self.delimited("[.", ".]").or_else(|| self.delimited("[=", "=]")) {
            Some(name) => Unit::first(name, self.options.utf8),
            None => self.quoted_unit(),
        }
    }

    fn delimited(&mut self, opener: &str, closer: &str) -> Option<&'a [u8]> {
        let mut cursor = self.cursor;
        let name = cursor.eat(opener).then(|| cursor.name_until(closer))??;
        self.cursor = cursor;
        Some(name)
    }
}
