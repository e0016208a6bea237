//! Compound commands and function definitions.

use std::sync::Arc;

use super::ast::{ArmEnding, CaseArm, Command, CommandKind, Function, Iteration, List, Pattern, Word};
use super::parser::{Parse, Parser};
use crate::name::{Name, is_identifier};

impl Parser {
    pub(super) fn compound_command(&mut self) -> Parse<Option<Command>> {
        let line = self.line();
        let kind = match self.keyword() {
            _ if self.at("(") => self.parenthesized()?,
            Some("{") => CommandKind::Group(self.enclosed("{", "}")?),
            Some("if") => self.if_command()?,
            Some(keyword @ ("while" | "until")) => {
                self.eat(keyword);
                let condition = self.list()?;
                CommandKind::While { until: keyword == "until", condition, body: self.enclosed("do", "done")? }
            }
            Some("for") => self.for_command()?,
            Some("select") => {
                self.eat("select");
                CommandKind::Select(self.iteration()?)
            }
            Some("case") => self.case_command()?,
            Some("[[") => CommandKind::Condition(self.condition_command()?),
            _ => return Ok(None),
        };
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(Some(Command { kind, redirects, line }))
    }

    fn enclosed(&mut self, opener: &str, closer: &str) -> Parse<List> {
        self.expect_word(opener)?;
        let list = self.list()?;
        self.expect_word(closer)?;
        Ok(list)
    }

    fn parenthesized(&mut self) -> Parse<CommandKind> {
        if let Some(expression) = self.double_parenthesized()? {
            return Ok(CommandKind::Arithmetic(expression));
        }
        self.eat("(");
        let list = self.list()?;
        self.expect_operator(")")?;
        Ok(CommandKind::Subshell(list))
    }

    fn if_command(&mut self) -> Parse<CommandKind> {
        let mut branches = Vec::new();
        while self.eat_word(if branches.is_empty() { "if" } else { "elif" }) {
            let condition = self.list()?;
            self.expect_word("then")?;
            branches.push((condition, self.list()?));
        }
        let otherwise = if self.eat_word("else") { Some(self.list()?) } else { None };
        self.expect_word("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    fn for_command(&mut self) -> Parse<CommandKind> {
        self.eat("for");
        self.skip_blanks();
        if !self.eat("((") {
            return Ok(CommandKind::For(self.iteration()?));
        }
        let mut clause = |ending: &str| {
            let expression = self.arithmetic(b";)")?;
            if self.eat(ending) {
                Ok(expression)
            } else {
                Err(self.error("syntax error: arithmetic expression required"))
            }
        };
        let clauses = Box::new([clause(";")?, clause(";")?, clause("))")?]);
        self.eat_operator(";");
        Ok(CommandKind::CountingFor { clauses, body: self.loop_body()? })
    }

    fn iteration(&mut self) -> Parse<Iteration> {
        let variable = Name::new(&self.required_word()?.source);
        let mut words = None;
        if !self.eat_operator(";") {
            self.skip_newlines()?;
            if self.eat_word("in") {
                let words = words.insert(Vec::new());
                while let Some(word) = self.word()? {
                    words.push(word);
                }
                if !self.eat_operator(";") && !self.at("\n") {
                    return Err(self.unexpected());
                }
            }
        }
        Ok(Iteration { variable, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Parse<List> {
        self.skip_newlines()?;
        self.expand_aliases()?;
        if self.keyword() == Some("{") { self.enclosed("{", "}") } else { self.enclosed("do", "done") }
    }

    fn case_command(&mut self) -> Parse<CommandKind> {
        self.eat("case");
        let subject = self.required_word()?;
        self.skip_newlines()?;
        self.expect_word("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_newlines()?;
            if self.eat_word("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            arms.push(self.case_arm()?);
        }
    }

    fn case_arm(&mut self) -> Parse<CaseArm> {
        if self.peek().is_none() {
            return Err(self.unexpected());
        }
        self.eat_operator("(");
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat_operator("|") {
            let word = self.required_word()?;
            patterns.push((Pattern::new(word.parts), word.source));
        }
        self.expect_operator(")")?;
        let body = self.optional_list()?;
        let ending = if self.eat_operator(";&") {
            ArmEnding::FallThrough
        } else if self.eat_operator(";;&") {
            ArmEnding::KeepTesting
        } else if self.eat_operator(";;") || self.keyword() == Some("esac") {
            ArmEnding::Stop
        } else {
            return Err(self.unexpected());
        };
        Ok(CaseArm { patterns, body, ending })
    }

    pub(super) fn keyword_function(&mut self) -> Parse<CommandKind> {
        self.eat("function");
        let name = self.required_word()?;
        let after_name = self.position;
        if !(self.eat_operator("(") && self.eat_operator(")")) {
            self.position = after_name;
        }
        self.function_body(name)
    }

    pub(super) fn function_body(&mut self, name: Word) -> Parse<CommandKind> {
        self.skip_newlines()?;
        self.expand_aliases()?;
        let memory_before = self.budget.memory_left();
        let body = self.compound_command()?.ok_or_else(|| self.unexpected())?;
        let grown = memory_before.saturating_sub(self.budget.memory_left());
        let held_bytes = size_of::<Function>() + 3 * name.source.len() + grown;
        Ok(CommandKind::Function(Arc::new(Function { name, body, held_bytes })))
    }

    pub(super) fn coprocess(&mut self) -> Parse<CommandKind> {
        self.eat("coproc");
        self.skip_blanks();
        // A first word is the coprocess's name only if a compound command follows it.
        let start = self.position;
        if is_identifier(self.bare_word()) && self.keyword().is_none() {
            let name = Name::new(self.bare_word());
            self.position += name.as_bytes().len();
            self.skip_blanks();
            if let Some(body) = self.compound_command()? {
                return Ok(CommandKind::Coprocess { name, body: Arc::new(body) });
            }
            self.position = start;
        }
        Ok(CommandKind::Coprocess { name: Name::fixed("COPROC"), body: Arc::new(self.command()?) })
    }
}
