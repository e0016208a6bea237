//! Lists, pipelines, and telling one kind of command from another.

use std::sync::Arc;

use super::ast::{
    AndOr, Command, CommandKind, Connector, Descriptor, List, Pipeline, Redirect, RedirectOperator, Statement, Timing,
    Word,
};
use super::parser::{Parse, Parser};

impl Parser {
    /// The commands up to the next newline that ends one. `None` at the end of the text.
    pub(crate) fn next_line(&mut self) -> Parse<Option<List>> {
        self.skip_to_command()?;
        let mut statements = Vec::new();
        while self.peek().is_some() && !self.eat_newline()? {
            let (statement, is_terminated) = self.statement()?;
            statements.push(statement);
            self.skip_blanks();
            if is_terminated {
                self.expand_aliases()?;
            } else if self.peek().is_some_and(|byte| byte != b'\n') {
                return Err(self.unexpected());
            }
        }
        self.read_here_documents()?;
        Ok((!statements.is_empty()).then_some(List(statements)))
    }

    /// Commands up to a word or operator that closes a construct. There must be at least one.
    pub(super) fn list(&mut self) -> Parse<List> {
        let list = self.optional_list()?;
        if list.0.is_empty() { Err(self.unexpected()) } else { Ok(list) }
    }

    pub(super) fn optional_list(&mut self) -> Parse<List> {
        let mut statements = Vec::new();
        loop {
            self.skip_to_command()?;
            if self.at_end_of_list() {
                return Ok(List(statements));
            }
            let (statement, is_terminated) = self.statement()?;
            statements.push(statement);
            if !is_terminated && !self.at("\n") {
                return Ok(List(statements));
            }
        }
    }

    fn skip_to_command(&mut self) -> Parse<()> {
        self.skip_newlines()?;
        while self.expand_aliases()? {
            self.skip_newlines()?;
        }
        Ok(())
    }

    fn at_end_of_list(&self) -> bool {
        self.peek().is_none()
            || matches!(self.operator(), Some(")" | ";;" | ";&" | ";;&"))
            || matches!(self.keyword(), Some("then" | "else" | "elif" | "fi" | "do" | "done" | "esac" | "}"))
    }

    /// Also says whether a `;` or `&` ended it.
    fn statement(&mut self) -> Parse<(Statement, bool)> {
        let and_or = self.and_or()?;
        if self.eat_operator("&") {
            return Ok((Statement::Background(Arc::new(and_or)), true));
        }
        Ok((Statement::Foreground(and_or), self.eat_operator(";")))
    }

    fn and_or(&mut self) -> Parse<AndOr> {
        let mut and_or = AndOr { first: self.pipeline()?, rest: Vec::new() };
        loop {
            let connector = if self.eat_operator("&&") {
                Connector::And
            } else if self.eat_operator("||") {
                Connector::Or
            } else {
                return Ok(and_or);
            };
            self.skip_to_command()?;
            and_or.rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parse<Pipeline> {
        let mut pipeline = Pipeline { negated: false, timing: None, stages: Vec::new() };
        while let Some(prefix @ ("!" | "time")) = self.keyword() {
            self.budget.poll()?;
            self.eat(prefix);
            if prefix == "!" {
                pipeline.negated = !pipeline.negated;
            } else {
                pipeline.timing = Some(if self.eat_word("-p") { Timing::Posix } else { Timing::Bash });
                self.eat_word("--");
            }
            self.skip_blanks();
            self.expand_aliases()?;
            if self.peek().is_none_or(|byte| byte == b'\n') || self.operator() == Some(";") {
                return Ok(pipeline);
            }
        }
        loop {
            let mut command = self.command()?;
            let joins_stderr = self.eat_operator("|&");
            if joins_stderr {
                let (descriptor, operator) = (Descriptor::Number(2), RedirectOperator::CopyOutput);
                command.redirects.push(Redirect { descriptor, operator, target: Word::fixed(b"1") });
            }
            pipeline.stages.push(Arc::new(command));
            if !joins_stderr && !self.eat_operator("|") {
                return Ok(pipeline);
            }
            self.skip_to_command()?;
        }
    }

    pub(super) fn command(&mut self) -> Parse<Command> {
        self.nested(|parser| {
            if let Some(command) = parser.compound_command()? {
                return Ok(command);
            }
            let line = parser.line();
            let bare = |kind: CommandKind| Command { kind, redirects: Vec::new(), line };
            match parser.keyword() {
                Some("function") => parser.keyword_function().map(bare),
                Some("coproc") => parser.coprocess().map(bare),
                Some("time") | None => parser.simple_command(),
                Some(_) => Err(parser.unexpected()),
            }
        })
    }
}
