//! Running statements.

use super::Interpreter;
use crate::data::Value;
use crate::halt::{Halt, Run};
use crate::syntax::tree::{Action, Case, Comparison, Expr, Loop, Place, Statement};

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Onward,
    Break,
    Continue,
    Return,
}

impl Flow {
    /// How a loop ends after a turn that went this way, if it does.
    fn out_of_loop(self) -> Option<Self> {
        match self {
            Self::Onward | Self::Continue => None,
            Self::Break => Some(Self::Onward),
            Self::Return => Some(Self::Return),
        }
    }
}

impl Interpreter<'_, '_> {
    #[inline]
    pub(super) fn run_block(&mut self, statements: &[Statement]) -> Run<Flow> {
        for statement in statements {
            let flow = self.run_statement(statement)?;
            if flow != Flow::Onward {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    #[inline(always)]
    fn run_statement(&mut self, statement: &Statement) -> Run<Flow> {
        let budget = self.budget;
        budget.poll()?;
        self.position = Some(statement.position);
        match &statement.action {
            Action::Evaluate(expr) => self.perform(expr).map(|()| Flow::Onward),
            Action::If(branches, otherwise) => self.run_if(branches, otherwise),
            Action::Return(value) => self.run_return(value.as_ref()),
            action => self.run_action(action),
        }
    }

    /// Apart from the other actions, since it is quicker without their large frame.
    #[inline(never)]
    fn run_if(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) -> Run<Flow> {
        let mut chosen = otherwise;
        for (condition, body) in branches {
            if self.truth(condition)? {
                chosen = body;
                break;
            }
        }
        if chosen.is_empty() { Ok(Flow::Onward) } else { self.budget.nest(|| self.run_block(chosen)) }
    }

    #[inline(never)]
    fn run_return(&mut self, value: Option<&Expr>) -> Run<Flow> {
        // A recursive function tends to end in `return a ? b : c`.
        let value = match value {
            Some(Expr::Choose(parts)) => Some(if self.truth(&parts[0])? { &parts[1] } else { &parts[2] }),
            value => value,
        };
        match value {
            Some(number) if self.is_surely_number(number) => {
                let number = self.number(number)?;
                self.return_value.set_number(number);
            }
            Some(value) => self.return_value = self.value(value)?,
            None => self.return_value = Value::Unset,
        }
        Ok(Flow::Return)
    }

    #[inline(never)]
    fn run_action(&mut self, action: &Action) -> Run<Flow> {
        self.budget.nest(|| self.act(action))
    }

    #[inline(always)]
    fn act(&mut self, action: &Action) -> Run<Flow> {
        match action {
            Action::Evaluate(expr) => self.perform(expr)?,
            Action::Print(arguments, redirection) => self.print(arguments, redirection.as_ref())?,
            Action::Printf(arguments, redirection) => self.printf(arguments, redirection.as_ref())?,
            Action::Delete(array, None) => self.array(array)?.borrow_mut().clear(),
            Action::Delete(array, Some(subscripts)) => {
                let key = self.key(subscripts)?;
                self.array(array)?.borrow_mut().remove(&key);
            }
            Action::Block(statements) => return self.run_block(statements),
            Action::If(branches, otherwise) => return self.run_if(branches, otherwise),
            Action::Loop(parts) => return self.run_loop(parts),
            Action::ForIn { variable, array, body } => return self.run_for_in(variable, array, body),
            Action::Switch(subject, cases) => return self.run_switch(subject, cases),
            Action::Break => return Ok(Flow::Break),
            Action::Continue => return Ok(Flow::Continue),
            Action::Next => return Err(Halt::Next),
            Action::NextFile => return Err(Halt::NextFile),
            Action::Exit(status) => {
                if let Some(status) = status {
                    self.exit_status = self.number(status)? as i64 as u8;
                }
                return Err(Halt::Exit);
            }
            Action::Return(value) => return self.run_return(value.as_ref()),
        }
        Ok(Flow::Onward)
    }

    #[inline(never)]
    fn run_loop(&mut self, parts: &Loop) -> Run<Flow> {
        let mut skips_test = !parts.tests_first;
        while std::mem::take(&mut skips_test) || self.truth(&parts.condition)? {
            self.budget.poll()?;
            if let Some(flow) = self.run_block(&parts.body)?.out_of_loop() {
                return Ok(flow);
            }
            if let Some(step) = &parts.step {
                self.run_statement(step)?;
            }
        }
        Ok(Flow::Onward)
    }

    #[inline(never)]
    fn run_for_in(&mut self, variable: &Place, array: &Place, body: &[Statement]) -> Run<Flow> {
        let array = self.array(array)?;
        let has_text_keys = array.borrow().began_with_text;
        for key in self.keys_in_order(&array)? {
            self.budget.poll()?;
            self.assign(variable, if has_text_keys { Value::Text(key.to_text()) } else { key.into() })?;
            if let Some(flow) = self.run_block(body)?.out_of_loop() {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    #[inline(never)]
    fn run_switch(&mut self, subject: &Expr, cases: &[Case]) -> Run<Flow> {
        let subject = self.value(subject)?;
        let mut start = cases.iter().position(|case| case.label.is_none()).unwrap_or(cases.len());
        for (index, case) in cases.iter().enumerate() {
            self.budget.poll()?;
            if case.label.as_ref().map_or(Ok(false), |label| self.fits_label(&subject, label))? {
                start = index;
                break;
            }
        }
        for case in &cases[start..] {
            match self.run_block(&case.body)? {
                Flow::Onward => {}
                Flow::Break => break,
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Onward)
    }

    fn fits_label(&mut self, subject: &Value, label: &Expr) -> Run<bool> {
        if let Expr::Regex(_) | Expr::TypedRegex(_) = label {
            return Ok(self.regex(label)?.is_match(&self.to_text(subject.clone())?)?);
        }
        let label = self.value(label)?;
        self.compare(Comparison::Equal, subject.clone(), label)
    }
}
