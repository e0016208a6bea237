//! Runs bc's statements.

mod call;
mod evaluate;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use tenantbox_command::{Budget, Context, Error, Reader, Stop};

use super::decimal::Decimal;
use super::output::LineWrapper;
use super::syntax::{Expression, Function, Name, Names, Statement};

type Array = Rc<RefCell<HashMap<u32, Decimal>>>;

/// All that one name stands for. A call swaps its locals in, so scope is dynamic.
#[derive(Default)]
struct Meanings {
    variable: Decimal,
    array: Array,
    function: Option<Rc<Function>>,
}

enum Fault {
    /// The rest of the line is dropped, and the next one runs.
    Runtime(String),
    Fatal(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Fatal(stop.into())
    }
}

type Result<T> = std::result::Result<T, Fault>;

enum Flow {
    Next,
    Break,
    Continue,
    Return(Decimal),
}

pub struct Machine<'a, 'b> {
    pub context: &'b mut Context<'a>,
    pub stdin: Reader,
    pub names: Names,
    budget: &'a Budget,
    meanings: Vec<Meanings>,
    wrapper: LineWrapper,
    last: Decimal,
    scale: u32,
    input_base: u32,
    output_base: u32,
    /// The function that is running, and `ibase` when it was called, which its constants are read in.
    frame: Option<(Name, u32)>,
}

impl<'a, 'b> Machine<'a, 'b> {
    pub fn new(context: &'b mut Context<'a>) -> Self {
        Self {
            stdin: context.stdin(),
            names: Names::default(),
            budget: context.budget,
            meanings: Vec::new(),
            wrapper: LineWrapper::new(context.env),
            last: Decimal::default(),
            scale: 0,
            input_base: 10,
            output_base: 10,
            frame: None,
            context,
        }
    }

    pub fn run_line(&mut self, line: Vec<Statement>) -> tenantbox_command::Result<()> {
        self.meanings.resize_with(self.names.len(), Meanings::default);
        match self.run(&Statement::Block(line)) {
            Ok(_) => {}
            Err(Fault::Runtime(message)) => self.report("error", &message),
            Err(Fault::Fatal(error)) => return Err(error),
        }
        self.frame = None;
        Ok(())
    }

    fn report(&mut self, severity: &str, message: &str) {
        let function = self.frame.map_or("(main)", |(name, _)| &self.names[name]);
        self.context.write_stderr(format!("Runtime {severity} (func={function}): {message}\n").as_bytes());
    }

    fn run(&mut self, statement: &Statement) -> Result<Flow> {
        self.budget.poll()?;
        match statement {
            Statement::Show(Expression::Call(name, arguments)) if self.is_void(*name) => {
                _ = self.call(*name, arguments)?
            }
            Statement::Show(expression) => self.print(expression).and_then(|()| self.write(b"\n"))?,
            Statement::Print(expression) => self.print(expression)?,
            Statement::Evaluate(expression) => _ = self.evaluate(expression)?,
            Statement::Text(text) => self.write(text)?,
            Statement::Block(statements) => return self.budget.nest(|| self.run_block(statements)),
            Statement::If(condition, then, otherwise) => {
                if let Some(branch) = if self.is_true(condition)? { Some(then) } else { otherwise.as_ref() } {
                    return self.budget.nest(|| self.run(branch));
                }
            }
            Statement::Loop { condition, step, body } => {
                return self.budget.nest(|| self.run_loop(condition.as_ref(), step.as_ref(), body));
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return(None) => return Ok(Flow::Return(Decimal::default())),
            Statement::Return(Some(value)) => return self.evaluate(value).map(Flow::Return),
            Statement::Halt => return Err(Error::Exit(0).into()),
            Statement::Define(name, function) => self.meanings[*name].function = Some(function.clone()),
        }
        Ok(Flow::Next)
    }

    fn run_block(&mut self, statements: &[Statement]) -> Result<Flow> {
        for statement in statements {
            match self.run(statement)? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn run_loop(
        &mut self,
        condition: Option<&Expression>,
        step: Option<&Expression>,
        body: &Statement,
    ) -> Result<Flow> {
        while condition.map_or(Ok(true), |condition| self.is_true(condition))? {
            match self.run(body)? {
                Flow::Break => break,
                Flow::Next | Flow::Continue => _ = step.map(|step| self.evaluate(step)).transpose()?,
                done @ Flow::Return(_) => return Ok(done),
            }
        }
        Ok(Flow::Next)
    }

    fn print(&mut self, expression: &Expression) -> Result<()> {
        self.last = self.evaluate(expression)?;
        self.write(self.last.format(self.output_base, self.budget)?.as_bytes())
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        Ok(self.wrapper.write(&mut self.context.stdout, text)?)
    }
}
