//! Parses one line of bc at a time, which an open brace extends over further lines.

mod expression;
mod statement;

use tenantbox_command::{Budget, Error, Reader, Stop};

use super::lexer::{Lexer, Token};
use super::syntax::{Name, Names, Statement};

/// Bounds the recursion of dropping a tree.
const DEEPEST_NESTING: usize = 400;

pub enum Failure {
    /// The line is dropped, and the next one runs.
    Syntax {
        line: usize,
        message: String,
    },
    /// `quit` acts when it is read, even in a branch that would not run.
    Quit,
    Fatal(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Fatal(stop.into())
    }
}

type Result<T> = std::result::Result<T, Failure>;

pub struct Parser<'a> {
    lexer: &'a mut Lexer,
    input: &'a mut Reader,
    names: &'a mut Names,
    budget: &'a Budget,
    /// Never lies beyond the newline that ends the line.
    peeked: Option<Token>,
    open_braces: usize,
    depth: usize,
    open_loops: usize,
    is_in_function: bool,
}

impl<'a> Parser<'a> {
    pub fn new(lexer: &'a mut Lexer, input: &'a mut Reader, names: &'a mut Names, budget: &'a Budget) -> Self {
        Self {
            lexer,
            input,
            names,
            budget,
            peeked: None,
            open_braces: 0,
            depth: 0,
            open_loops: 0,
            is_in_function: false,
        }
    }

    /// `None` at the end of the input.
    pub fn line(mut self) -> Result<Option<Vec<Statement>>> {
        if *self.peek()? == Token::End {
            return Ok(None);
        }
        let parsed = self.statements_until("\n");
        if let Err(Failure::Syntax { .. }) = parsed {
            self.skip_line()?;
        }
        parsed.map(Some)
    }

    fn skip_line(&mut self) -> Result<()> {
        loop {
            match self.take()? {
                Token::End => return Ok(()),
                Token::Fixed("\n") if self.open_braces == 0 => return Ok(()),
                _ => {}
            }
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            return Err(self.complaint("nesting is too deep"));
        }
        self.depth += 1;
        let parsed = self.budget.nest(|| parse(self));
        self.depth -= 1;
        parsed
    }

    fn peek(&mut self) -> Result<&Token> {
        let token = match self.peeked.take() {
            Some(token) => token,
            None => {
                self.budget.poll()?;
                self.lexer.next(self.input)?
            }
        };
        Ok(self.peeked.insert(token))
    }

    /// The next token's spelling, if it is an operator or a keyword.
    fn peek_fixed(&mut self) -> Result<&'static str> {
        Ok(if let Token::Fixed(spelling) = self.peek()? { spelling } else { "" })
    }

    fn take(&mut self) -> Result<Token> {
        match self.peek_fixed()? {
            "{" => self.open_braces += 1,
            "}" => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        Ok(self.peeked.take().unwrap_or(Token::End))
    }

    fn accept(&mut self, spelling: &str) -> Result<bool> {
        let is_next = self.peek_fixed()? == spelling;
        if is_next {
            self.take()?;
        }
        Ok(is_next)
    }

    fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.accept(spelling)? { Ok(()) } else { Err(self.unexpected()) }
    }

    fn name(&mut self) -> Result<Name> {
        let Token::Name(spelling) = self.peek()? else { return Err(self.unexpected()) };
        let spelling = spelling.clone();
        self.take()?;
        Ok(self.names.insert_full(spelling).0)
    }

    /// Items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(",")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What comes before `end`, which is taken too.
    fn optional<T>(&mut self, end: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let parsed = if self.peek_fixed()? == end { None } else { Some(parse(self)?) };
        self.expect(end).map(|()| parsed)
    }

    /// For the token that has been peeked at.
    fn unexpected(&self) -> Failure {
        let illegal = |shown| self.complaint(&format!("illegal character: {shown}"));
        match self.peeked {
            Some(Token::Illegal(byte @ ..b' ')) => illegal(format!("^{}", char::from(byte + b'@'))),
            Some(Token::Illegal(byte @ 0x7f..)) => illegal(format!("\\{byte:03o}")),
            Some(Token::Illegal(byte)) => illegal(char::from(byte).into()),
            _ => self.complaint("syntax error"),
        }
    }

    fn complaint(&self, message: &str) -> Failure {
        Failure::Syntax { line: self.lexer.line_number(), message: message.into() }
    }
}
