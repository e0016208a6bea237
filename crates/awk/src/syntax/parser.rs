//! Loading sources, and parsing their rules and functions.

use std::fmt::Display;

use bstr::ByteSlice;
use hashbrown::HashSet;
use tenantbox_command::{Budget, Context, Errno, Error, Result, Stop};

use super::lexer::{Token, tokenize};
use super::tree::{Action, Expr, Function, Names, Program, Statement};
use super::{Builtin, Position, Predefined, Source};

/// These two bound the height of the tree, which is dropped by recursion.
const MOST_NESTING: usize = 1000;
const MOST_OPERATORS_IN_STATEMENT: usize = 3000;
/// More than the tree takes for any one token.
const TREE_BYTES_PER_TOKEN: usize = 128;

pub(super) type Parsed<T> = std::result::Result<T, Rejection>;

pub(super) enum Rejection {
    /// Shown under its line, with a caret.
    Syntax(usize, String),
    Plain(usize, String),
    Stopped(Stop),
}

impl Rejection {
    pub fn syntax(offset: usize, message: impl Display) -> Self {
        Self::Syntax(offset, message.to_string())
    }
}

impl From<Stop> for Rejection {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Gathers any number of sources into one program. It reports their faults itself.
pub struct Compiler<'a, 'c> {
    context: &'a mut Context<'c>,
    program: Program,
    included: HashSet<Vec<u8>>,
    warnings: HashSet<String>,
}

impl<'a, 'c> Compiler<'a, 'c> {
    pub fn new(context: &'a mut Context<'c>) -> Self {
        let mut program = Program::default();
        Predefined::ALL.iter().for_each(|(_, name)| _ = program.globals.intern(name));
        Self { context, program, included: HashSet::new(), warnings: HashSet::new() }
    }

    pub fn add_file(&mut self, path: &[u8]) -> Result<()> {
        let read = match self.context.read_input(path) {
            Err(Error::Os(Errno::NotFound)) => self.context.read_input(&[path, b".awk"].concat()),
            read => read,
        };
        let subject = format!("fatal: cannot open source file `{}' for reading", path.as_bstr());
        self.add(Source { file: Some(path.as_bstr().to_string()), text: read.map_err(|error| error.about(subject))? })
    }

    /// Adds a file unless it was included before.
    pub fn include(&mut self, name: &[u8]) -> Result<()> {
        if matches!(name, b"inplace" | b"inplace.awk") {
            self.program.edits_in_place = true;
            self.program.globals.intern("inplace::suffix");
            self.program.globals.intern("INPLACE_SUFFIX");
        } else if self.included.insert(name.to_vec()) {
            self.add_file(name)?;
        }
        Ok(())
    }

    pub fn add(&mut self, source: Source) -> Result<()> {
        let (text, index, budget) = (source.text.clone(), self.program.sources.len(), self.context.budget);
        u32::try_from(text.len()).map_err(|_| Error::failed("fatal: the program is too long"))?;
        self.program.sources.push(source);
        let tokens = tokenize(&text, budget).map_err(|rejection| self.report(index, rejection))?;
        budget.reserve(tokens.len().saturating_mul(TREE_BYTES_PER_TOKEN))?;
        let mut rest = &tokens[..];
        loop {
            let mut parser = Parser::new(rest, index, &mut self.program, budget);
            let outcome = parser.items_up_to_include();
            rest = parser.tokens;
            for (offset, warning) in parser.warnings {
                if self.warnings.insert(warning.clone()) {
                    self.say(index, offset, format_args!("warning: {warning}"));
                }
            }
            match outcome.map_err(|rejection| self.report(index, rejection))? {
                Some(name) => budget.nest(|| self.include(name))?,
                None => return Ok(()),
            }
        }
    }

    pub fn finish(mut self) -> Result<Program> {
        for (slot, name) in self.program.function_names.all().iter().enumerate() {
            if let Some(&Function { position, .. }) = self.program.function(slot)
                && self.program.globals.slot(name.as_bytes()).is_some()
            {
                let misuse = "called with space between name and `(',\nor used as a variable or an array";
                let rejection =
                    Rejection::Plain(position.offset as usize, format!("error: function `{name}' {misuse}"));
                return Err(self.report(position.source as usize, rejection));
            }
        }
        Ok(self.program)
    }

    fn report(&mut self, source: usize, rejection: Rejection) -> Error {
        match rejection {
            Rejection::Stopped(stop) => return stop.into(),
            Rejection::Plain(offset, message) => self.say(source, offset, message),
            Rejection::Syntax(offset, message) => {
                let (line, indent) = self.program.sources[source].excerpt(offset);
                // gawk has counted a newline by the time that it trips over it.
                let place = offset + usize::from(self.program.sources[source].text.get(offset) == Some(&b'\n'));
                self.say(source, place, line.as_bstr().to_string());
                self.say(source, place, format_args!("{indent}^ {message}"));
            }
        }
        Error::Exit(1)
    }

    fn say(&mut self, source: usize, offset: usize, message: impl Display) {
        self.context.warn(format_args!("{}: {message}", self.program.sources[source].locate(offset)));
    }
}

pub(super) struct Parser<'p, 's> {
    /// Those not yet used. The closing `End` is never removed.
    pub tokens: &'s [(Token<'s>, usize)],
    source: usize,
    pub program: &'p mut Program,
    budget: &'p Budget,
    pub warnings: Vec<(usize, String)>,
    /// Those of the function being parsed.
    pub parameters: Option<Names>,
    /// The keyword of the special rule being parsed, such as `BEGIN`.
    pub section: Option<&'static str>,
    pub can_break: bool,
    pub can_continue: bool,
    /// Among the arguments of `print`, where `>` and `|` redirect.
    pub in_print: bool,
    depth: usize,
    pub operator_count: usize,
}

impl<'p, 's> Parser<'p, 's> {
    fn new(tokens: &'s [(Token<'s>, usize)], source: usize, program: &'p mut Program, budget: &'p Budget) -> Self {
        Self {
            tokens,
            source,
            program,
            budget,
            warnings: Vec::new(),
            parameters: None,
            section: None,
            can_break: false,
            can_continue: false,
            in_print: false,
            depth: 0,
            operator_count: 0,
        }
    }

    /// Parses to the end, or to an `@include`, whose file it returns.
    fn items_up_to_include(&mut self) -> Parsed<Option<&'s [u8]>> {
        loop {
            self.skip_terminators();
            self.operator_count = 0;
            match (self.peek(), self.peek_at(1), self.peek_at(2)) {
                (Token::End, ..) => return Ok(None),
                (Token::Fixed("@"), Token::Name("include"), Token::String(name)) => {
                    self.tokens = &self.tokens[3..];
                    return Ok(Some(name));
                }
                (Token::Fixed("@"), Token::Name(directive), _) => {
                    return Err(self.error(format_args!("@{directive} is not supported")));
                }
                (Token::Fixed("function" | "func"), ..) => self.function()?,
                (Token::Fixed(keyword @ ("BEGIN" | "BEGINFILE" | "ENDFILE" | "END")), ..) => {
                    self.special_rule(keyword)?
                }
                _ => self.rule()?,
            }
        }
    }

    fn special_rule(&mut self, keyword: &'static str) -> Parsed<()> {
        self.advance();
        if matches!(self.peek(), Token::End | Token::Fixed("\n" | ";")) {
            return Err(Rejection::Plain(self.offset(), format!("{keyword} blocks must have an action part")));
        }
        self.section = Some(keyword);
        let body = self.block()?;
        self.section = None;
        self.program.reads_input |= keyword != "BEGIN";
        match keyword {
            "BEGIN" => self.program.begin.extend(body),
            "BEGINFILE" => self.program.begin_file.extend(body),
            "ENDFILE" => self.program.end_file.extend(body),
            _ => self.program.end.extend(body),
        }
        Ok(())
    }

    fn rule(&mut self) -> Parsed<()> {
        self.program.reads_input = true;
        if self.is_at("{") {
            let body = self.block()?;
            self.program.main.extend(body);
            return Ok(());
        }
        let position = self.position();
        let mut pattern = self.expression()?;
        if self.accept(",") {
            pattern = Expr::Range(self.program.range_count, Box::new([pattern, self.expression()?]));
            self.program.range_count += 1;
        }
        let body = match self.peek() {
            Token::End | Token::Fixed("\n" | ";") => vec![Statement { position, action: Action::Print(vec![], None) }],
            _ => self.block()?,
        };
        self.program.main.push(Statement { position, action: Action::If(vec![(pattern, body)], Vec::new()) });
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        self.advance();
        let position = self.position();
        let (Token::Name(name) | Token::Callee(name)) = self.peek() else { return Err(self.unexpected()) };
        if Builtin::named(name).is_some() {
            let message = format!("`{name}' is a built-in function, it cannot be redefined");
            return Err(Rejection::syntax(self.offset(), message));
        }
        let slot = self.program.function_names.intern(name);
        if self.program.function(slot).is_some() {
            return Err(self.error(format_args!("function name `{name}' previously defined")));
        }
        self.advance();
        self.parameters = Some(self.parameter_list(name)?);
        self.accept("\n");
        let body = self.block()?;
        let parameters = self.parameters.take().unwrap_or_default();
        self.program.functions.resize_with(self.program.function_names.all().len(), || None);
        self.program.functions[slot] = Some(Function { parameters, body, position });
        Ok(())
    }

    fn parameter_list(&mut self, function: &str) -> Parsed<Names> {
        let mut parameters = Names::default();
        self.expect("(")?;
        while !self.accept(")") {
            let count = parameters.all().len();
            if count > 0 {
                self.expect(",")?;
            }
            let Token::Name(name) = self.peek() else { return Err(self.unexpected()) };
            let slot = parameters.intern(name);
            let fault = if name == function {
                "cannot use function name as parameter name".into()
            } else if Predefined::ALL.iter().any(|(_, predefined)| *predefined == name) {
                format!("cannot use special variable `{name}' as a function parameter")
            } else if slot < count {
                format!("parameter #{}, `{name}', duplicates parameter #{}", count + 1, slot + 1)
            } else {
                self.advance();
                continue;
            };
            return Err(self.error(format_args!("function `{function}': {fault}")));
        }
        Ok(parameters)
    }

    pub fn peek(&self) -> Token<'s> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> Token<'s> {
        self.tokens.get(distance).map_or(Token::End, |&(token, _)| token)
    }

    pub fn advance(&mut self) {
        if self.tokens.len() > 1 {
            self.tokens = &self.tokens[1..];
        }
    }

    pub fn is_at(&self, fixed: &'static str) -> bool {
        self.peek() == Token::Fixed(fixed)
    }

    pub fn accept(&mut self, fixed: &'static str) -> bool {
        let is_there = self.is_at(fixed);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, fixed: &'static str) -> Parsed<()> {
        if self.accept(fixed) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn skip_terminators(&mut self) {
        while self.accept("\n") || self.accept(";") {}
    }

    pub fn offset(&self) -> usize {
        self.tokens.first().map_or(0, |&(_, offset)| offset)
    }

    pub fn position(&self) -> Position {
        Position { source: self.source as u32, offset: self.offset() as u32 }
    }

    pub fn unexpected(&self) -> Rejection {
        let is_at_end = matches!(self.peek(), Token::End | Token::Fixed("\n"));
        Rejection::syntax(self.offset(), if is_at_end { "unexpected newline or end of string" } else { "syntax error" })
    }

    pub fn error(&self, message: impl Display) -> Rejection {
        Rejection::Plain(self.offset(), format!("error: {message}"))
    }

    /// Runs one level of the parser's recursion.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MOST_NESTING {
            return Err(self.error("the program is nested too deeply"));
        }
        let budget = self.budget;
        budget.poll()?;
        self.depth += 1;
        let parsed = budget.nest(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// Accounts for an operator that makes the tree taller with no recursion here.
    pub fn count_operator(&mut self) -> Parsed<()> {
        self.operator_count += 1;
        if self.operator_count > MOST_OPERATORS_IN_STATEMENT {
            return Err(self.error("too many operators in one statement"));
        }
        Ok(())
    }
}
