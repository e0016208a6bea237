//! What a script evidently does, for a guard to judge before any of it runs.

use tenantbox_command::Budget;

use crate::source::Source;
use crate::syntax::ast::{
    ArrayElement, AssignedValue, Assignment, Command, CommandKind, Condition, List, Operation, Part, Redirect,
    RedirectOperator, Role, Simple, Statement, Word, constant_text,
};
use crate::syntax::{Dialect, Parser};

/// A simple command as written, or the redirections of a compound one.
#[derive(Clone, Debug, Default)]
pub struct CommandOutline {
    /// Without their quotes, and a glob as written. `None` for a word that is known only at run time, and as the one
    /// word of `[[ ]]` and `(( ))`.
    pub words: Vec<Option<Vec<u8>>>,
    /// The redirection targets that are known.
    pub reads: Vec<Vec<u8>>,
    pub writes: Vec<Vec<u8>>,
    /// The names of the variables that it expands, in nested commands too.
    pub variables: Vec<Vec<u8>>,
    /// The function whose body it is in.
    pub function: Option<Vec<u8>>,
    /// Whether it is in a pipeline or a background job, within that function.
    pub concurrent: bool,
}

/// Every command of `script` up to its first syntax error, nested ones too.
pub fn outline(script: &[u8], budget: &Budget) -> Vec<CommandOutline> {
    Source::from(script).outline(budget)
}

/// The names of the variables that a simple command expands.
pub(crate) fn variables(simple: &Simple, redirects: &[Redirect], budget: &Budget) -> Vec<Vec<u8>> {
    let mut walker = Walker::new(budget);
    redirects.iter().for_each(|redirect| walker.redirect(redirect));
    walker.simple(simple);
    walker.variables
}

pub(crate) struct Walker<'a> {
    pub found: Vec<CommandOutline>,
    variables: Vec<Vec<u8>>,
    function: Option<Vec<u8>>,
    concurrent: bool,
    budget: &'a Budget,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self { found: Vec::new(), variables: Vec::new(), function: None, concurrent: false, budget }
    }

    fn script(&mut self, script: &[u8]) {
        let mut parser = Parser::new(script, 1, Dialect::WIDEST, self.budget);
        while let Ok(Some(list)) = parser.next_line() {
            self.list(&list);
        }
    }

    fn concurrently(&mut self, concurrent: bool, walk: impl FnOnce(&mut Self)) {
        let outer = self.concurrent;
        self.concurrent |= concurrent;
        walk(self);
        self.concurrent = outer;
    }

    pub(crate) fn list(&mut self, list: &List) {
        for statement in &list.0 {
            for pipeline in statement.and_or().pipelines() {
                let concurrent = matches!(statement, Statement::Background(_)) || pipeline.stages.len() > 1;
                self.concurrently(concurrent, |walker| pipeline.stages.iter().for_each(|stage| walker.command(stage)));
            }
        }
    }

    fn command(&mut self, command: &Command) {
        // A stop needs no report here: the shell meets it again as soon as it starts.
        if self.budget.poll().is_err() {
            return;
        }
        let mut outline =
            CommandOutline { function: self.function.clone(), concurrent: self.concurrent, ..Default::default() };
        let first_variable = self.variables.len();
        for redirect in &command.redirects {
            self.redirect(redirect);
            let target = constant_word(&redirect.target);
            match &redirect.operator {
                RedirectOperator::Read => outline.reads.extend(target),
                RedirectOperator::ReadWrite => {
                    outline.reads.extend(target.clone());
                    outline.writes.extend(target);
                }
                RedirectOperator::HereDocument { .. }
                | RedirectOperator::HereString
                | RedirectOperator::CopyInput
                | RedirectOperator::CopyOutput => {}
                _ => outline.writes.extend(target),
            }
        }
        outline.words = match &command.kind {
            CommandKind::Simple(simple) => simple.words.iter().map(constant_word).collect(),
            CommandKind::Arithmetic(_) | CommandKind::Condition(_) => vec![None],
            _ => Vec::new(),
        };
        let index = self.found.len();
        if !(outline.words.is_empty() && outline.reads.is_empty() && outline.writes.is_empty()) {
            self.found.push(outline);
        }
        _ = self.budget.nest(|| self.budget.check().map(|()| self.command_kind(&command.kind)));
        let has_words = matches!(&command.kind, CommandKind::Simple(simple) if !simple.words.is_empty());
        if has_words && self.budget.poll().is_ok() {
            self.found[index].variables = self.variables[first_variable..].to_vec();
        }
    }

    fn redirect(&mut self, redirect: &Redirect) {
        self.word(&redirect.target);
        if let RedirectOperator::HereDocument { body, .. } = &redirect.operator {
            body.get().into_iter().for_each(|body| self.parts(&body.parts));
        }
    }

    fn simple(&mut self, simple: &Simple) {
        simple.assignments.iter().for_each(|assignment| self.assignment(assignment));
        simple.words.iter().for_each(|word| self.word(word));
    }

    fn command_kind(&mut self, kind: &CommandKind) {
        match kind {
            CommandKind::Simple(simple) => self.simple(simple),
            CommandKind::Group(body) | CommandKind::Subshell(body) | CommandKind::CountingFor { body, .. } => {
                self.list(body)
            }
            CommandKind::If { branches, otherwise } => {
                branches
                    .iter()
                    .flat_map(|(condition, body)| [condition, body])
                    .chain(otherwise)
                    .for_each(|list| self.list(list));
            }
            CommandKind::While { condition, body, .. } => {
                [condition, body].into_iter().for_each(|list| self.list(list))
            }
            CommandKind::For(iteration) | CommandKind::Select(iteration) => {
                iteration.words.iter().flatten().for_each(|word| self.word(word));
                self.list(&iteration.body);
            }
            CommandKind::Case { subject, arms } => {
                self.word(subject);
                arms.iter().for_each(|arm| self.list(&arm.body));
            }
            CommandKind::Arithmetic(expression) => self.parts(&expression.parts),
            CommandKind::Condition(condition) => self.condition(condition),
            CommandKind::Function(function) => {
                let outer = (self.function.replace(function.name.source.clone()), std::mem::take(&mut self.concurrent));
                self.command(&function.body);
                (self.function, self.concurrent) = outer;
            }
            CommandKind::Coprocess { body, .. } => self.concurrently(true, |walker| walker.command(body)),
        }
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Any(operands) | Condition::All(operands) => {
                operands.iter().for_each(|operand| self.condition(operand))
            }
            Condition::Not(inner) | Condition::Grouped(inner) => self.condition(inner),
            Condition::Unary(_, word) | Condition::Glob { subject: word, .. } => self.word(word),
            Condition::Binary(left, _, right) | Condition::Regex(left, right) => {
                [left, right].into_iter().for_each(|word| self.word(word))
            }
        }
    }

    fn assignment(&mut self, assignment: &Assignment) {
        match &assignment.value {
            AssignedValue::Scalar(parts) => self.parts(parts),
            AssignedValue::Array(elements) => elements.iter().for_each(|element| match element {
                ArrayElement::Plain(word) => self.word(word),
                ArrayElement::Keyed { value, .. } => self.parts(value),
            }),
        }
    }

    fn word(&mut self, word: &Word) {
        match &word.role {
            Role::Array(assignment) => self.assignment(assignment),
            _ => self.parts(&word.parts),
        }
    }

    fn parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::DoubleQuoted(inner) => self.parts(inner),
                Part::Arithmetic(expression) => self.parts(&expression.parts),
                Part::Command(list) => self.list(list),
                Part::Backquoted(script) => self.script(script),
                Part::Process { body, .. } => self.concurrently(true, |walker| walker.list(body)),
                Part::Variable(name) => self.variables.push(name.as_bytes().to_vec()),
                Part::Parameter(parameter) => {
                    self.variables.extend(parameter.reference.name().map(|name| name.as_bytes().to_vec()));
                    if let Operation::Fallback { word, .. } = &parameter.operation {
                        self.parts(word);
                    }
                }
                _ => {}
            }
        }
    }
}

fn constant_word(word: &Word) -> Option<Vec<u8>> {
    if matches!(word.role, Role::Braces(_) | Role::Array(_)) { None } else { constant_text(&word.parts) }
}
