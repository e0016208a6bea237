//! Calling the program's own functions.

use bstr::ByteSlice;

use super::Interpreter;
use super::statements::Flow;
use crate::data::{ArrayRef, Value};
use crate::halt::{Run, fatal};
use crate::syntax::Builtin;
use crate::syntax::tree::{Expr, Function, Place};

impl<'a> Interpreter<'a, '_> {
    #[inline(never)]
    pub(super) fn call(&mut self, slot: usize, arguments: &[Expr]) -> Run<Value> {
        self.run_call(slot, arguments).map(|()| std::mem::take(&mut self.return_value))
    }

    #[inline(never)]
    pub(super) fn call_for_number(&mut self, slot: usize, arguments: &[Expr]) -> Run<f64> {
        self.run_call(slot, arguments).map(|()| self.return_value.to_number())
    }

    /// Leaves the result in `return_value`.
    #[inline(always)]
    fn run_call(&mut self, slot: usize, arguments: &[Expr]) -> Run<()> {
        let program = self.program;
        let name = || &program.function_names.all()[slot];
        let function =
            program.function(slot).ok_or_else(|| fatal(format_args!("function `{}' not defined", name())))?;
        if arguments.len() > function.parameters.all().len() {
            self.warn(format_args!("function `{}' called with more arguments than declared", name()));
        }
        self.with_stack(|this, frame| {
            for argument in arguments {
                if this.is_surely_number(argument) {
                    let number = this.number(argument)?;
                    this.variables.push(Value::Number(number));
                } else {
                    let value = this.argument(argument)?;
                    this.variables.push(value);
                }
            }
            this.enter(function, frame)
        })
    }

    #[inline(never)]
    pub(super) fn call_by_name(&mut self, variable: &Place, arguments: &[Expr]) -> Run<Value> {
        let value = self.read(variable)?;
        let name = self.to_text(value)?;
        match (self.program.function_names.slot(&name), name.to_str().ok().and_then(Builtin::named)) {
            (Some(slot), _) => self.call(slot, arguments),
            (_, Some((builtin, _))) => self.call_builtin(builtin, arguments),
            _ => Err(fatal(format_args!("`{}' is not a function, so it cannot be called indirectly", name.as_bstr()))),
        }
    }

    pub(super) fn call_with(&mut self, function: &'a Function, arguments: [Value; 4]) -> Run<Value> {
        self.with_stack(|this, frame| {
            this.variables.extend(arguments);
            this.budget.nest(|| this.enter(function, frame))?;
            Ok(std::mem::take(&mut this.return_value))
        })
    }

    /// Tells `work` where the top of the stack is, and drops all that it pushes, however it ends.
    #[inline]
    pub(super) fn with_stack<T>(&mut self, work: impl FnOnce(&mut Self, usize) -> Run<T>) -> Run<T> {
        let top = self.variables.len();
        let outcome = work(self, top);
        self.variables.truncate(top);
        outcome
    }

    #[inline(always)]
    fn enter(&mut self, function: &'a Function, frame: usize) -> Run<()> {
        let (count, position) = (function.parameters.all().len(), self.position);
        if self.variables.len() != frame + count {
            self.budget.grow(&mut self.variables, count)?;
            self.variables.resize_with(frame + count, Value::default);
        }
        let caller = (self.function.replace(function), std::mem::replace(&mut self.frame, frame));
        let flow = self.run_block(&function.body);
        (self.function, self.frame) = caller;
        if flow? != Flow::Return {
            self.return_value = Value::Unset;
        }
        self.position = position;
        Ok(())
    }

    /// Arrays go by reference. So must an unset variable, in case the function makes an array of it.
    #[inline]
    fn argument(&mut self, argument: &Expr) -> Run<Value> {
        self.value_or_array(argument, |value| {
            if let Value::Unset = value {
                let array = ArrayRef::default();
                array.borrow_mut().is_tentative = true;
                *value = Value::Array(array);
            }
        })
    }

    /// Evaluates an expression that may name an array. If it is a variable or an element, `prepare` sees it first.
    #[inline]
    pub(super) fn value_or_array(&mut self, expr: &Expr, prepare: impl FnOnce(&mut Value)) -> Run<Value> {
        let Expr::Read(place) = expr else { return self.value(expr) };
        let held = self.with_holder(place, |value| {
            prepare(value);
            value.clone()
        })?;
        held.map_or_else(|| self.read(place), Ok)
    }
}
