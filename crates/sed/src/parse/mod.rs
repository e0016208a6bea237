//! Reads a script. It takes just as many bytes as GNU sed does before each error, since messages give the position.

mod address;
mod escapes;
mod source;
mod substitution;

use std::collections::HashMap;
use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error};

use self::escapes::Purpose;
use self::source::ParseError;
pub(crate) use self::source::Source;
use crate::script::{Action, Address, Instruction, RangeEnd, Scope, Script, When};

type Result<T> = std::result::Result<T, ParseError>;

const NEWEST_VERSION: [u64; 2] = [4, 9];

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub(crate) is_extended: bool,
    pub(crate) is_sandboxed: bool,
    pub(crate) utf8: bool,
}

pub(crate) fn parse(source: &Source, dialect: Dialect, budget: &Budget) -> Result<Script> {
    let mut parser = Parser {
        source,
        position: 0,
        dialect,
        budget,
        script: Script::default(),
        open_blocks: Vec::new(),
        labels: Vec::new(),
        branches: Vec::new(),
    };
    loop {
        budget.poll()?;
        match parser.peek() {
            None => return parser.finish(),
            Some(b';' | b' ' | b'\t'..=b'\r') => parser.position += 1,
            Some(_) => parser.instruction()?,
        }
    }
}

struct Parser<'a> {
    source: &'a Source<'a>,
    position: usize,
    dialect: Dialect,
    budget: &'a Budget,
    script: Script,
    /// The index of each `{` that is not closed yet, and its position in the text.
    open_blocks: Vec<(usize, usize)>,
    /// Each label with the index that it marks.
    labels: Vec<(&'a [u8], usize)>,
    /// Each branch's label and its own index.
    branches: Vec<(&'a [u8], usize)>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<u8> {
        self.source.text.get(self.position).copied()
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.position += 1)
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.source.text[self.position..];
        let length = rest.iter().take_while(|&&byte| test(byte)).count();
        self.position += length;
        &rest[..length]
    }

    fn skip_blanks(&mut self) -> Option<u8> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
        self.peek()
    }

    fn eat_after_blanks(&mut self, byte: u8) -> bool {
        self.skip_blanks() == Some(byte) && self.next().is_some()
    }

    fn number(&mut self) -> Option<u64> {
        self.skip_blanks();
        let digits = self.take_while(|byte| byte.is_ascii_digit()).iter().map(|digit| u64::from(digit - b'0'));
        digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    fn error(&self, message: impl Display) -> ParseError {
        ParseError::At(self.position, message.to_string())
    }

    /// An error about the byte that comes next.
    fn error_at_next(&mut self, message: &str) -> ParseError {
        self.next();
        self.error(message)
    }

    fn resolve(&self, text: &[u8], purpose: Purpose) -> Result<Vec<u8>> {
        escapes::resolve(text, purpose).map_err(|message| self.error(message))
    }

    fn finish(mut self) -> Result<Script> {
        if let Some(&(_, position)) = self.open_blocks.last() {
            return Err(ParseError::UnmatchedBrace(position));
        }
        let end = self.script.instructions.len();
        let labels: HashMap<_, _> = self.labels.into_iter().chain([(&b""[..], end)]).collect();
        for (label, index) in self.branches.into_iter().rev() {
            let missing = || Error::failed(format_args!("can't find label for jump to `{}'", label.as_bstr()));
            if let Action::Branch(_, target) = &mut self.script.instructions[index].action {
                *target = *labels.get(label).ok_or_else(|| ParseError::Other(missing()))?;
            }
        }
        self.script.end_location = self.source.location(self.position, true);
        Ok(self.script)
    }

    fn instruction(&mut self) -> Result<()> {
        let mut scope = self.scope()?;
        let is_before_input = matches!(scope, Scope::At(Address::Line(0)));
        let misuses_zero = match scope {
            Scope::Range(Address::Line(0), RangeEnd::At(Address::Matching(_))) => false,
            Scope::Range(Address::Line(0), _) => true,
            _ => is_before_input && self.skip_blanks() != Some(b'r'),
        };
        if misuses_zero {
            self.skip_blanks();
            return Err(self.error_at_next("invalid usage of line address 0"));
        }
        let is_negated = self.eat_after_blanks(b'!');
        if self.eat_after_blanks(b'!') {
            return Err(self.error("multiple `!'s"));
        }
        let letter = if self.source.ends_a_piece(self.position) { None } else { self.next() };
        let letter = letter.ok_or_else(|| self.error("missing command"))?;
        self.check_scope(letter, &scope)?;
        let action = match self.action(letter)? {
            Some(Action::AppendFile(file)) if is_before_input => {
                scope = Scope::At(Address::Line(1));
                Action::InsertFile(file)
            }
            Some(action) => action,
            None => return Ok(()),
        };
        self.budget.grow(&mut self.script.instructions, 1)?;
        self.script.instructions.push(Instruction { scope, is_negated, action });
        Ok(())
    }

    fn check_scope(&self, letter: u8, scope: &Scope) -> Result<()> {
        Err(self.error(match (letter, scope) {
            (b'}', _) if self.open_blocks.is_empty() => "unexpected `}'",
            (_, Scope::Everywhere) => return Ok(()),
            (b'#', _) => "comments don't accept any addresses",
            (b':', _) => ": doesn't want any addresses",
            (b'}', _) => "`}' doesn't want any addresses",
            (b'q' | b'Q', Scope::Range(..)) => "command only uses one address",
            _ => return Ok(()),
        }))
    }

    /// `None` for what leaves no instruction.
    fn action(&mut self, letter: u8) -> Result<Option<Action>> {
        let index = self.script.instructions.len();
        Ok(Some(match letter {
            b'#' | b':' | b'}' | b'v' => return self.marker(letter, index).map(|()| None),
            b'{' => {
                self.open_blocks.push((index, self.position));
                Action::Block(0)
            }
            b'b' => self.branch(When::Always, index),
            b't' => self.branch(When::Replaced, index),
            b'T' => self.branch(When::NotReplaced, index),
            b's' => Action::Substitute(Box::new(self.substitution()?)),
            b'a' => Action::Append(self.text()?),
            b'i' => Action::Insert(self.text()?),
            b'c' => Action::Change(self.text()?),
            b'e' => {
                self.refuse_in_sandbox()?;
                Action::Execute(if matches!(self.skip_blanks(), None | Some(b'\n')) {
                    Vec::new()
                } else {
                    self.text()?
                })
            }
            b'r' => Action::AppendFile(self.file_name()?.to_vec()),
            b'R' => {
                let name = self.file_name()?;
                Action::AppendLineOf(index_of(name, &mut self.script.read_files))
            }
            b'w' => Action::Write(self.written_file()?),
            b'W' => Action::WriteFirstLine(self.written_file()?),
            _ => {
                let action = self.short_action(letter)?;
                self.end_of_command()?;
                action
            }
        }))
    }

    /// One that a `;` may follow.
    fn short_action(&mut self, letter: u8) -> Result<Action> {
        Ok(match letter {
            b'y' => Action::Transliterate(Box::new(self.transliteration()?)),
            b'l' => Action::List(self.number().map(|width| width as usize)),
            b'q' | b'Q' => Action::Quit { status: self.number().unwrap_or(0) as u8, prints: letter == b'q' },
            b'd' => Action::Delete,
            b'D' => Action::DeleteFirstLine,
            b'p' => Action::Print,
            b'P' => Action::PrintFirstLine,
            b'=' => Action::PrintLineNumber,
            b'F' => Action::PrintFileName,
            b'n' => Action::Next,
            b'N' => Action::AppendNext,
            b'g' => Action::Get,
            b'G' => Action::AppendHeld,
            b'h' => Action::Hold,
            b'H' => Action::AppendToHold,
            b'x' => Action::Exchange,
            b'z' => Action::Clear,
            _ => return Err(self.error(format_args!("unknown command: `{}'", [letter].as_bstr()))),
        })
    }

    fn marker(&mut self, letter: u8, index: usize) -> Result<()> {
        match letter {
            b':' => match self.label() {
                b"" => return Err(self.error("\":\" lacks a label")),
                label => self.labels.push((label, index)),
            },
            b'}' => {
                if let Some((opener, _)) = self.open_blocks.pop() {
                    self.script.instructions[opener].action = Action::Block(index);
                }
                self.end_of_command()?;
            }
            b'v' if is_too_new(self.label()) => return Err(self.error("expected newer version of sed")),
            b'v' => {}
            _ => _ = self.take_while(|byte| byte != b'\n'),
        }
        Ok(())
    }

    fn end_of_command(&mut self) -> Result<()> {
        match self.skip_blanks() {
            None | Some(b'}' | b'#' | b'\n' | b';') => Ok(()),
            Some(_) => Err(self.error_at_next("extra characters after command")),
        }
    }

    fn label(&mut self) -> &'a [u8] {
        self.skip_blanks();
        self.take_while(|byte| !b"\n \t;}#".contains(&byte))
    }

    fn branch(&mut self, when: When, index: usize) -> Action {
        let label = self.label();
        self.branches.push((label, index));
        Action::Branch(when, 0)
    }

    /// The text of `a`, `i` or `c`: the rest of the line or, after a backslash, the next line.
    fn text(&mut self) -> Result<Vec<u8>> {
        self.skip_blanks();
        if self.source.ends_a_piece(self.position) {
            return Err(self.error("expected \\ after `a', `c' or `i'"));
        }
        let mut text = Vec::new();
        if self.eat_after_blanks(b'\\') {
            let Some(first) = self.next() else { return Ok(text) };
            text.extend((first != b'\n').then_some(first));
        }
        while let Some(byte) = self.next().filter(|&byte| byte != b'\n') {
            match byte {
                b'\\' => text.extend(self.next().into_iter().flat_map(|quoted| [byte, quoted])),
                _ => text.push(byte),
            }
        }
        text.push(b'\n');
        self.resolve(&text, Purpose::Text)
    }

    fn refuse_in_sandbox(&self) -> Result<()> {
        if self.dialect.is_sandboxed { Err(self.error("e/r/w commands disabled in sandbox mode")) } else { Ok(()) }
    }

    fn file_name(&mut self) -> Result<&'a [u8]> {
        self.refuse_in_sandbox()?;
        self.skip_blanks();
        match self.take_while(|byte| byte != b'\n') {
            b"" => Err(self.error_at_next("missing filename in r/R/w/W commands")),
            name => Ok(name),
        }
    }

    fn written_file(&mut self) -> Result<usize> {
        let name = self.file_name()?;
        Ok(index_of(name, &mut self.script.written_files))
    }
}

/// Adds the name if it is new.
fn index_of(name: &[u8], names: &mut Vec<Vec<u8>>) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_vec());
        names.len() - 1
    })
}

fn is_too_new(version: &[u8]) -> bool {
    let part = |digits: &[u8]| digits.to_str_lossy().parse().unwrap_or(u64::MAX);
    !version.is_empty() && version.split_str(".").map(part).gt(NEWEST_VERSION)
}
