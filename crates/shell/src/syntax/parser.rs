//! The parser's place in the text, and the small moves that every rule is made of.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Stop, abridged};

use super::alias::ActiveAlias;
use super::redirect::PendingHereDocument;

/// Bounds the depth of the tree, and so of everything that walks or drops it.
const MOST_NESTING: usize = 400;

pub(crate) const KEYWORDS: [&str; 22] = [
    "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done", "in",
    "function", "time", "{", "}", "!", "[[", "]]", "coproc",
];

/// Longest first.
const OPERATORS: [&str; 23] = [
    ";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", "<&", ">&", "<>", ">|", "&>", ";", "&", "|",
    "(", ")", "<", ">",
];

pub(crate) type Aliases = BTreeMap<Vec<u8>, Vec<u8>>;

/// The settings that change how text reads.
#[derive(Clone, Default)]
pub(crate) struct Dialect {
    pub extglob: bool,
    pub aliases: Option<Arc<Aliases>>,
}

impl Dialect {
    /// For reading a script ahead of its run, when it is not known whether it will turn `extglob` on.
    pub(crate) const WIDEST: Self = Self { extglob: true, aliases: None };
}

pub(crate) enum ParseError {
    /// `quoted_line` is shown after the message, as bash does for an unexpected token.
    Syntax {
        line: u32,
        message: String,
        quoted_line: Option<String>,
    },
    Stopped(Stop),
}

impl From<Stop> for ParseError {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub(super) type Parse<T> = Result<T, ParseError>;

pub(crate) struct Parser {
    /// Owned, since an alias is expanded by splicing its text in.
    pub(super) text: Vec<u8>,
    pub(super) position: usize,
    pub(super) dialect: Dialect,
    pub(super) budget: Budget,
    pub(super) depth: usize,
    /// Once set, no rule backtracks, which would only meet the limit again at each level.
    pub(super) is_too_deep: bool,
    pub(super) open_substitutions: usize,
    pub(super) has_failed_in_array: bool,
    pub(super) here_documents: Vec<PendingHereDocument>,
    pub(super) active_aliases: Vec<ActiveAlias>,
    /// Where an alias that ended in a blank stops: the next word may be an alias too.
    pub(super) alias_continues_at: Option<usize>,
    /// Some text so far would have read differently without `extglob`.
    pub(crate) has_met_extglob: Cell<bool>,
    /// Each with its line.
    pub(crate) warnings: Vec<(u32, String)>,
    /// A position and its line, to count on from.
    pub(super) counted: (usize, u32),
}

impl Parser {
    pub(crate) fn new(text: &[u8], first_line: u32, dialect: Dialect, budget: &Budget) -> Self {
        Self {
            text: if text.contains(&0) {
                text.iter().copied().filter(|&byte| byte != 0).collect()
            } else {
                text.to_vec()
            },
            position: 0,
            dialect,
            budget: budget.clone(),
            depth: 0,
            is_too_deep: false,
            open_substitutions: 0,
            has_failed_in_array: false,
            here_documents: Vec::new(),
            active_aliases: Vec::new(),
            alias_continues_at: None,
            has_met_extglob: Cell::new(false),
            warnings: Vec::new(),
            counted: (0, first_line),
        }
    }

    pub(crate) fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.dialect.aliases.is_some()
    }

    /// After a syntax error within `name=(...)`, and only there, bash goes on with the next line.
    pub(crate) fn recover(&mut self) -> bool {
        self.position += self.rest().find_byte(b'\n').unwrap_or(self.rest().len());
        std::mem::take(&mut self.has_failed_in_array)
    }

    pub(crate) fn skip(&mut self, count: usize) {
        self.position += count;
    }

    pub(crate) fn position(&self) -> usize {
        self.position
    }

    pub(crate) fn since(&self, start: usize) -> &[u8] {
        self.text.get(start..self.position).unwrap_or_default()
    }

    /// Each level of nesting keeps a copy of the text within it.
    pub(super) fn source_since(&self, start: usize) -> Parse<Vec<u8>> {
        let source = self.since(start);
        self.budget.reserve(source.len())?;
        Ok(source.to_vec())
    }

    pub(crate) fn rest(&self) -> &[u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    pub(super) fn peek_at(&self, offset: usize) -> Option<u8> {
        self.text.get(self.position + offset).copied()
    }

    #[inline]
    pub(super) fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        self.position += if is_there { text.len() } else { 0 };
        is_there
    }

    pub(super) fn line(&mut self) -> u32 {
        let (from, line) = self.counted;
        let to = self.position.min(self.text.len());
        let newlines = |range: std::ops::Range<usize>| memchr::memchr_iter(b'\n', &self.text[range]).count() as u32;
        let line =
            if from <= to { line.saturating_add(newlines(from..to)) } else { line.saturating_sub(newlines(to..from)) };
        self.counted = (to, line);
        line
    }

    pub(super) fn skip_continuations(&mut self) {
        while self.eat("\\\n") {}
    }

    /// Skips blanks, line continuations and a comment, but not the newline that ends it.
    pub(super) fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.at("#") {
            self.position += self.rest().find_byte(b'\n').unwrap_or(self.rest().len());
        }
    }

    /// Passes a newline, and the here-documents that wait for it.
    pub(super) fn eat_newline(&mut self) -> Parse<bool> {
        let is_there = self.eat("\n");
        if is_there {
            self.read_here_documents()?;
        }
        Ok(is_there)
    }

    pub(super) fn skip_newlines(&mut self) -> Parse<()> {
        self.skip_blanks();
        while self.eat_newline()? {
            self.budget.poll()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub(super) fn operator(&self) -> Option<&'static str> {
        let first = self.peek().filter(|&byte| is_metacharacter(byte) && !byte.is_ascii_whitespace())?;
        if self.at("<(") || self.at(">(") {
            return None;
        }
        OPERATORS.iter().copied().find(|operator| operator.as_bytes()[0] == first && self.at(operator))
    }

    pub(super) fn eat_operator(&mut self, operator: &str) -> bool {
        self.skip_blanks();
        self.peek() == operator.bytes().next() && self.operator() == Some(operator) && self.eat(operator)
    }

    pub(super) fn expect_operator(&mut self, operator: &str) -> Parse<()> {
        if self.eat_operator(operator) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// The text up to the next metacharacter, with no regard for quotes.
    pub(super) fn bare_word(&self) -> &[u8] {
        let rest = self.rest();
        let word = &rest[..rest.iter().position(|&byte| is_metacharacter(byte)).unwrap_or(rest.len())];
        let continues =
            rest.get(word.len()) == Some(&b'\n') && rest.get(word.len() + 1).is_none_or(|&next| is_metacharacter(next));
        word.strip_suffix(b"\\").filter(|_| continues).unwrap_or(word)
    }

    pub(super) fn keyword(&self) -> Option<&'static str> {
        let word = self.bare_word();
        if self.dialect.extglob && self.at("!(") {
            self.has_met_extglob.set(true);
            return None;
        }
        KEYWORDS
            .iter()
            .copied()
            .find(|keyword| keyword.as_bytes().first() == word.first() && keyword.as_bytes() == word)
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.bare_word() == word.as_bytes() && self.eat(word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parse<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Runs a rule that may contain itself.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= MOST_NESTING {
            self.is_too_deep = true;
            return Err(self.error(format!("syntax error: nested more than {MOST_NESTING} levels deep")));
        }
        let budget = self.budget.clone();
        budget.poll()?;
        self.depth += 1;
        let outcome = budget.nest(|| rule(self));
        self.depth -= 1;
        outcome
    }

    pub(super) fn error(&mut self, message: impl Display) -> ParseError {
        ParseError::Syntax { line: self.line(), message: abridged(message), quoted_line: None }
    }

    pub(super) fn unclosed(&mut self, closer: char, opened_at: usize) -> ParseError {
        self.position = opened_at;
        self.error(format!("unexpected EOF while looking for matching `{closer}'"))
    }

    /// The next token, as a message shows it.
    pub(super) fn token(&self) -> String {
        match self.operator() {
            Some(operator) => operator.into(),
            None if self.peek().is_none_or(|byte| byte == b'\n') => "newline".into(),
            None => abridged(self.bare_word().as_bstr()),
        }
    }

    pub(super) fn unexpected(&mut self) -> ParseError {
        if self.peek().is_none() {
            let line = self.line().saturating_add(u32::from(!self.text.ends_with(b"\n")));
            return ParseError::Syntax {
                line,
                message: "syntax error: unexpected end of file".into(),
                quoted_line: None,
            };
        }
        self.unexpected_token()
    }

    /// Like `unexpected`, where the end of the text counts as the end of a line.
    pub(super) fn unexpected_token(&mut self) -> ParseError {
        let before = &self.text[..self.position.min(self.text.len())];
        let from_line_start = &self.text[before.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..];
        let quoted_line = from_line_start.split_str("\n").next().map(|line| abridged(line.as_bstr()));
        let message = format!("syntax error near unexpected token `{}'", self.token());
        ParseError::Syntax { line: self.line(), message, quoted_line }
    }
}

pub(super) fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}
