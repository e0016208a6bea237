//! Parsing statements.

use super::expression::Precedence;
use super::lexer::Token;
use super::parser::{Parsed, Parser, Rejection};
use super::tree::{Action, Case, Channel, Expr, Loop, Place, Redirection, Statement};

impl Parser<'_, '_> {
    pub fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        let statements = self.statements()?;
        self.expect("}")?;
        Ok(statements)
    }

    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        self.skip_terminators();
        while !matches!(self.peek(), Token::Fixed("}" | "case" | "default")) {
            statements.push(self.statement()?);
            self.skip_terminators();
        }
        Ok(statements)
    }

    /// What an `if`, an `else` or a loop governs.
    fn body(&mut self) -> Parsed<Vec<Statement>> {
        self.accept("\n");
        if self.accept(";") {
            return Ok(Vec::new());
        }
        let body = match self.statement()? {
            Statement { action: Action::Block(statements), .. } => statements,
            statement => vec![statement],
        };
        self.accept("\n");
        Ok(body)
    }

    fn loop_body(&mut self) -> Parsed<Vec<Statement>> {
        let outer = (self.can_break, self.can_continue);
        (self.can_break, self.can_continue) = (true, true);
        let body = self.body();
        (self.can_break, self.can_continue) = outer;
        body
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let position = self.position();
        self.operator_count = 0;
        let action = self.nested(|parser| match parser.peek() {
            Token::Fixed("{") => parser.block().map(Action::Block),
            Token::Fixed("if") => parser.conditional(),
            Token::Fixed("while") => parser.while_loop(),
            Token::Fixed("do") => parser.do_loop(),
            Token::Fixed("for") => parser.for_loop(),
            Token::Fixed("switch") => parser.switch(),
            _ => {
                let action = parser.jump()?.map_or_else(|| parser.simple_action(), Ok)?;
                let is_ended = parser.accept(";") || parser.accept("\n") || parser.is_at("}");
                if is_ended { Ok(action) } else { Err(parser.unexpected()) }
            }
        })?;
        Ok(Statement { position, action })
    }

    /// A keyword and the expression in parentheses after it.
    fn header(&mut self, keyword: &'static str) -> Parsed<Expr> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")")?;
        Ok(expression)
    }

    fn conditional(&mut self) -> Parsed<Action> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.header("if")?, self.body()?));
            if !self.accept("else") {
                return Ok(Action::If(branches, Vec::new()));
            }
            if !self.is_at("if") {
                return Ok(Action::If(branches, self.body()?));
            }
        }
    }

    fn while_loop(&mut self) -> Parsed<Action> {
        let condition = self.header("while")?;
        Ok(Action::Loop(Box::new(Loop { tests_first: true, condition, step: None, body: self.loop_body()? })))
    }

    fn do_loop(&mut self) -> Parsed<Action> {
        self.advance();
        let (body, condition) = (self.loop_body()?, self.header("while")?);
        self.accept(";");
        Ok(Action::Loop(Box::new(Loop { tests_first: false, condition, step: None, body })))
    }

    fn for_loop(&mut self) -> Parsed<Action> {
        self.advance();
        self.expect("(")?;
        if let (Token::Name(name), Token::Fixed("in")) = (self.peek(), self.peek_at(1)) {
            let variable = self.variable(name)?;
            self.advance();
            let array = self.array()?;
            self.expect(")")?;
            return Ok(Action::ForIn { variable, array, body: self.loop_body()? });
        }
        let position = self.position();
        let start = self.loop_clause(";")?;
        let condition = if self.is_at(";") { Expr::Number(1.0) } else { self.expression()? };
        self.expect(";")?;
        let step = self.loop_clause(")")?;
        let action = Action::Loop(Box::new(Loop { tests_first: true, condition, step, body: self.loop_body()? }));
        Ok(Action::Block(start.into_iter().chain([Statement { position, action }]).collect()))
    }

    fn loop_clause(&mut self, closer: &'static str) -> Parsed<Option<Statement>> {
        if self.accept(closer) {
            return Ok(None);
        }
        let clause = Statement { position: self.position(), action: self.simple_action()? };
        self.expect(closer)?;
        Ok(Some(clause))
    }

    fn switch(&mut self) -> Parsed<Action> {
        let subject = self.header("switch")?;
        self.accept("\n");
        self.expect("{")?;
        let could_break = std::mem::replace(&mut self.can_break, true);
        let mut cases = Vec::new();
        while !self.accept("}") {
            let label = if self.accept("default") { None } else { Some(self.case_label()?) };
            self.expect(":")?;
            cases.push(Case { label, body: self.statements()? });
        }
        self.can_break = could_break;
        Ok(Action::Switch(subject, cases))
    }

    fn case_label(&mut self) -> Parsed<Expr> {
        self.expect("case")?;
        let unexpected = self.unexpected();
        match self.expression_from(Precedence::Unary)? {
            label @ (Expr::Number(_) | Expr::Text(_) | Expr::Regex(_) | Expr::TypedRegex(_)) => Ok(label),
            _ => Err(unexpected),
        }
    }

    fn jump(&mut self) -> Parsed<Option<Action>> {
        let Token::Fixed(keyword @ ("break" | "continue" | "next" | "nextfile" | "exit" | "return")) = self.peek()
        else {
            return Ok(None);
        };
        let offset = self.offset();
        self.advance();
        Ok(Some(match (keyword, self.section) {
            ("break", _) if self.can_break => Action::Break,
            ("break", _) => return Err(self.error("`break' is not allowed outside a loop or switch")),
            ("continue", _) if self.can_continue => Action::Continue,
            ("continue", _) => return Err(self.error("`continue' is not allowed outside a loop")),
            ("next", None) => Action::Next,
            ("nextfile", None | Some("BEGINFILE")) => Action::NextFile,
            ("next" | "nextfile", Some(section)) => {
                return Err(self.error(format_args!("`{keyword}' used in {section} action")));
            }
            ("exit", _) => Action::Exit(self.optional_expression()?),
            _ if self.parameters.is_some() => Action::Return(self.optional_expression()?),
            _ => return Err(Rejection::syntax(offset, "`return' used outside function context")),
        }))
    }

    fn optional_expression(&mut self) -> Parsed<Option<Expr>> {
        if matches!(self.peek(), Token::Fixed(";" | "\n" | "}")) { Ok(None) } else { self.expression().map(Some) }
    }

    fn simple_action(&mut self) -> Parsed<Action> {
        if self.accept("print") {
            return Ok(Action::Print(self.print_arguments()?, self.output_redirection()?));
        }
        if self.accept("printf") {
            return Ok(Action::Printf(self.print_arguments()?, self.output_redirection()?));
        }
        if !self.accept("delete") {
            return self.expression().map(Action::Evaluate);
        }
        let has_parentheses = self.accept("(");
        let target = self.array()?;
        if has_parentheses {
            self.expect(")")?;
        }
        Ok(match target {
            Place::Element(element) => Action::Delete(element.array, Some(element.subscripts)),
            array => Action::Delete(array, None),
        })
    }

    fn print_arguments(&mut self) -> Parsed<Vec<Expr>> {
        if ends_print_arguments(self.peek()) {
            return Ok(Vec::new());
        }
        if self.token_after_group().is_some_and(ends_print_arguments) {
            self.advance();
            return self.enclosed_list(")");
        }
        self.with_print_mode(true, Self::expression_list)
    }

    /// If a `(` comes next, what follows its `)`.
    fn token_after_group(&self) -> Option<Token<'_>> {
        let mut depth = 0;
        let last = self.tokens.iter().position(|(token, _)| {
            depth += i64::from(*token == Token::Fixed("(")) - i64::from(*token == Token::Fixed(")"));
            depth == 0
        })?;
        self.is_at("(").then(|| self.peek_at(last + 1))
    }

    fn output_redirection(&mut self) -> Parsed<Option<Redirection>> {
        let channels = [Channel::WriteFile, Channel::AppendFile, Channel::ToCommand, Channel::Coprocess];
        let Some(channel) = channels.into_iter().find(|channel| self.accept(channel.symbol())) else { return Ok(None) };
        Ok(Some(Redirection { channel, target: self.expression_from(Precedence::Concatenation)? }))
    }
}

fn ends_print_arguments(token: Token) -> bool {
    matches!(token, Token::End | Token::Fixed(";" | "\n" | "}" | ")" | ">" | ">>" | "|" | "|&"))
}
