//! Words, and the quotes in them.

use bstr::ByteSlice;

use super::ast::{Part, Role, Word};
use super::parser::{Parse, Parser, is_metacharacter};
use super::simple::looks_like_assignment;
use super::tilde;

/// The rules for quotes and backslashes at some place in a word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    None,
    Double,
    /// The word of `"${name:-word}"`: as in double quotes, but more of them may open.
    DoubleInBraces,
    /// As in double quotes, but `"` is an ordinary character.
    HereDocument,
    /// As in a here-document, but double quotes are removed.
    Arithmetic,
}

impl Quoting {
    /// Whether the byte is only text to every rule that reads with this quoting.
    fn is_inert(self, byte: u8) -> bool {
        match self {
            Self::Double | Self::HereDocument => !matches!(byte, b'$' | b'`' | b'\\' | b'"'),
            _ => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | 0x80..),
        }
    }

    fn is_escapable(self, byte: u8) -> bool {
        match byte {
            b'$' | b'`' | b'\\' => true,
            b'"' => self != Self::HereDocument,
            b'}' => matches!(self, Self::None | Self::DoubleInBraces),
            _ => self == Self::None,
        }
    }
}

impl Parser {
    pub(crate) fn word(&mut self) -> Parse<Option<Word>> {
        self.skip_blanks();
        self.word_here()
    }

    /// Unlike `word`, takes a leading `#` as text.
    pub(crate) fn word_here(&mut self) -> Parse<Option<Word>> {
        let start = self.position;
        let mut braces = Vec::new();
        let parts = self.parts_of_word(|position| braces.push(position - start))?;
        if self.position == start {
            return Ok(None);
        }
        let source = self.source_since(start)?;
        let parts =
            if looks_like_assignment(&source) { tilde::in_assignment_argument(parts) } else { tilde::at_start(parts) };
        let has = |brace: u8| braces.iter().any(|&offset| source[offset] == brace);
        let role = match &parts[..] {
            _ if has(b'{') && has(b'}') && (has(b',') || source.contains_str("..")) => Role::Braces(braces),
            [Part::Literal(text)]
                if text == b"[" || !text.iter().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'(')) =>
            {
                Role::Fixed
            }
            [Part::Quoted(_)] => Role::Fixed,
            _ => Role::Ordinary,
        };
        Ok(Some(Word { parts, source, role }))
    }

    pub(super) fn required_word(&mut self) -> Parse<Word> {
        self.word()?.ok_or_else(|| self.unexpected_token())
    }

    pub(super) fn word_parts(&mut self) -> Parse<Vec<Part>> {
        self.parts_of_word(|_| {})
    }

    /// `on_brace` is told where each unquoted `{`, `,` and `}` is.
    fn parts_of_word(&mut self, mut on_brace: impl FnMut(usize)) -> Parse<Vec<Part>> {
        let start = self.position;
        let mut parts = Vec::new();
        let mut open_groups = 0usize;
        while let Some(byte) = self.peek() {
            let opens = self.peek_at(1) == Some(b'(');
            match byte {
                b'<' | b'>' if opens && open_groups == 0 => {
                    parts.push(self.process_substitution()?);
                    continue;
                }
                b'?' | b'*' | b'+' | b'@' | b'!' if opens && self.dialect.extglob => {
                    self.has_met_extglob.set(true);
                    self.piece(&mut parts, Quoting::None)?;
                    open_groups += 1;
                }
                b'(' if open_groups > 0 => open_groups += 1,
                b')' if open_groups > 0 => open_groups -= 1,
                b'{' | b',' | b'}' => on_brace(self.position),
                _ if open_groups == 0 && is_metacharacter(byte) => break,
                _ => {}
            }
            self.piece(&mut parts, Quoting::None)?;
        }
        self.budget.reserve(tilde::most_bytes(self.since(start)))?;
        if open_groups > 0 { Err(self.unclosed(')', start)) } else { Ok(parts) }
    }

    /// A word in which parentheses, all within them, and the operators that `is_text` accepts, are text.
    pub(super) fn parenthesized_word(&mut self, is_text: impl Fn(u8) -> bool) -> Parse<Vec<Part>> {
        let mut groups = 0usize;
        self.parts_until(Quoting::None, |byte| {
            match byte {
                b'(' => groups += 1,
                b')' if groups > 0 => groups -= 1,
                _ => return groups == 0 && is_metacharacter(byte) && !is_text(byte),
            }
            false
        })
    }

    /// All that is left, as one word in which blanks and operators are text.
    pub(crate) fn whole_text(&mut self, quoting: Quoting) -> Parse<Vec<Part>> {
        self.parts_until(quoting, |_| false)
    }

    /// Stops at the end of the text, or before an unquoted byte that `is_end` accepts.
    pub(super) fn parts_until(&mut self, quoting: Quoting, mut is_end: impl FnMut(u8) -> bool) -> Parse<Vec<Part>> {
        let mut parts = Vec::new();
        while self.peek().is_some_and(|byte| !is_end(byte)) {
            self.piece(&mut parts, quoting)?;
        }
        Ok(parts)
    }

    /// Reads some plain text, one quoted string or one expansion.
    pub(super) fn piece(&mut self, parts: &mut Vec<Part>, quoting: Quoting) -> Parse<()> {
        self.budget.poll()?;
        let Some(byte) = self.peek() else { return Ok(()) };
        match (byte, self.peek_at(1)) {
            (b'\\', Some(b'\n')) => self.position += 2,
            (b'\\', Some(escaped)) if quoting.is_escapable(escaped) => {
                self.position += 2;
                push_quoted(parts, &[escaped]);
            }
            (b'\\', Some(b'\'')) if quoting == Quoting::DoubleInBraces => {
                self.position += 2;
                push_literal(parts, b"\\'");
            }
            (b'\'', _) if quoting == Quoting::None => push_quoted(parts, &self.single_quoted()?),
            (b'"', _) if quoting != Quoting::HereDocument => parts.push(self.double_quoted()?),
            (b'`', _) => parts.push(self.backquoted(quoting)?),
            (b'$', _) => match self.dollar(quoting)? {
                Some(Part::Quoted(text)) => push_quoted(parts, &text),
                Some(part) => parts.push(part),
                None => push_literal(parts, b"$"),
            },
            _ => {
                let length = 1 + self.rest()[1..].iter().take_while(|&&next| quoting.is_inert(next)).count();
                push_literal(parts, &self.rest()[..length]);
                self.position += length;
            }
        }
        Ok(())
    }

    fn single_quoted(&mut self) -> Parse<Vec<u8>> {
        let start = self.position;
        let Some(length) = self.rest()[1..].find_byte(b'\'') else { return Err(self.unclosed('\'', start)) };
        self.position += length + 2;
        Ok(self.text[start + 1..=start + length].to_vec())
    }

    pub(super) fn double_quoted(&mut self) -> Parse<Part> {
        let start = self.position;
        self.position += 1;
        let parts = self.nested(|parser| parser.parts_until(Quoting::Double, |byte| byte == b'"'))?;
        if !self.eat("\"") {
            return Err(self.unclosed('"', start));
        }
        Ok(super::ast::constant_text(&parts).map_or(Part::DoubleQuoted(parts), Part::Quoted))
    }
}

fn push_literal(parts: &mut Vec<Part>, more: &[u8]) {
    match parts.last_mut() {
        Some(Part::Literal(text)) => text.extend_from_slice(more),
        _ => parts.push(Part::Literal(more.to_vec())),
    }
}

fn push_quoted(parts: &mut Vec<Part>, more: &[u8]) {
    match parts.last_mut() {
        Some(Part::Quoted(text)) => text.extend_from_slice(more),
        _ => parts.push(Part::Quoted(more.to_vec())),
    }
}
