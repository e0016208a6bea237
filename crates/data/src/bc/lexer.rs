//! Cuts bc's input into tokens. It reads a line only when it needs one.

use tenantbox_command::{Reader, Result};

/// The longer first.
const SYMBOLS: [&str; 32] = [
    "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "<=", ">=", "!=", "&&", "||", "+", "-", "*", "/", "%", "^",
    "=", "<", ">", "!", "(", ")", "[", "]", "{", "}", ",", ";",
];

const KEYWORDS: [&str; 19] = [
    "auto", "break", "continue", "define", "else", "for", "halt", "ibase", "if", "last", "length", "obase", "print",
    "quit", "read", "return", "scale", "sqrt", "while",
];

#[derive(PartialEq)]
pub enum Token {
    /// An operator, a keyword or a newline.
    Fixed(&'static str),
    Name(String),
    Number(Vec<u8>),
    Text(Vec<u8>),
    Illegal(u8),
    End,
}

#[derive(Default)]
pub struct Lexer {
    line: Vec<u8>,
    used: usize,
    newlines: usize,
}

impl Lexer {
    /// A newline that has been taken already counts, as in GNU's messages.
    pub fn line_number(&self) -> usize {
        self.newlines + 1
    }

    pub fn next(&mut self, input: &mut Reader) -> Result<Token> {
        loop {
            return Ok(match self.rest(input)? {
                [] => Token::End,
                [b' ' | b'\t', ..] => {
                    self.advance(1);
                    continue;
                }
                [b'\\', b'\n'] => {
                    self.advance(2);
                    continue;
                }
                [b'#', ..] => {
                    self.take_while(|byte| byte != b'\n');
                    continue;
                }
                [b'/', b'*', ..] => {
                    self.advance(2);
                    match self.take_through(b"*/", input)? {
                        Some(_) => continue,
                        None => Token::End,
                    }
                }
                [b'"', ..] => {
                    self.advance(1);
                    self.take_through(b"\"", input)?.map_or(Token::Illegal(b'"'), Token::Text)
                }
                [b'a'..=b'z', ..] => self.word(),
                [b'0'..=b'9' | b'A'..=b'Z' | b'.', ..] => self.number(input)?,
                &[first, ..] => self.symbol(first),
            });
        }
    }

    fn word(&mut self) -> Token {
        let word = self.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        let keyword = KEYWORDS.into_iter().find(|keyword| keyword.as_bytes() == word);
        keyword.map_or_else(|| Token::Name(String::from_utf8_lossy(word).into()), Token::Fixed)
    }

    /// A number may go on after a backslash, as the long ones that bc prints do.
    fn number(&mut self, input: &mut Reader) -> Result<Token> {
        let (mut text, mut has_point) = (Vec::new(), false);
        loop {
            text.extend_from_slice(self.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()));
            match self.line[self.used..] {
                [b'.', ..] if !has_point => {
                    has_point = true;
                    text.extend_from_slice(self.advance(1));
                }
                [b'\\', b'\n'] => {
                    self.advance(2);
                    self.rest(input)?;
                }
                _ => return Ok(if text == b"." { Token::Fixed("last") } else { Token::Number(text) }),
            }
        }
    }

    fn symbol(&mut self, first: u8) -> Token {
        let symbol =
            SYMBOLS.into_iter().chain(["\n"]).find(|symbol| self.line[self.used..].starts_with(symbol.as_bytes()));
        self.advance(symbol.map_or(1, str::len));
        symbol.map_or(Token::Illegal(first), Token::Fixed)
    }

    /// What comes before `end`, over any number of lines. `None` if the input ends first.
    fn take_through(&mut self, end: &[u8], input: &mut Reader) -> Result<Option<Vec<u8>>> {
        let mut text = Vec::new();
        loop {
            let rest = self.rest(input)?;
            let (found, length) = (memchr::memmem::find(rest, end), rest.len());
            text.extend_from_slice(self.advance(found.unwrap_or(length)));
            if found.is_some() || length == 0 {
                return Ok(found.map(|_| {
                    self.advance(end.len());
                    text
                }));
            }
        }
    }

    /// The rest of the line, or the next line if there is no rest. Empty at the end of the input.
    fn rest(&mut self, input: &mut Reader) -> Result<&[u8]> {
        if self.used == self.line.len() {
            self.used = 0;
            input.line(b'\n')?.unwrap_or_default().clone_into(&mut self.line);
        }
        Ok(&self.line[self.used..])
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &[u8] {
        self.advance(self.line[self.used..].iter().take_while(|&&byte| is_wanted(byte)).count())
    }

    fn advance(&mut self, count: usize) -> &[u8] {
        let taken = &self.line[self.used..self.used + count];
        self.used += count;
        self.newlines += usize::from(taken.ends_with(b"\n"));
        taken
    }
}
