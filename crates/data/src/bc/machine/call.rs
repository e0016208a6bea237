use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use super::{Array, Fault, Flow, Machine, Result};
use crate::bc::decimal::Decimal;
use crate::bc::syntax::{Argument, Local, LocalKind, Name};

/// A local's value before a call, and the value that it hides during the call.
enum Binding {
    Variable(Name, Decimal),
    Array(Name, Array),
}

impl Machine<'_, '_> {
    pub(super) fn is_void(&self, name: Name) -> bool {
        self.meanings[name].function.as_ref().is_some_and(|function| function.is_void)
    }

    pub(super) fn call(&mut self, name: Name, arguments: &[Argument]) -> Result<Decimal> {
        let function = self.meanings[name].function.clone();
        let function = function.ok_or_else(|| Fault::Runtime(format!("Function {} not defined.", self.names[name])))?;
        if arguments.len() != function.parameters.len() {
            return Err(Fault::Runtime("Parameter number mismatch".into()));
        }
        let passed =
            function.parameters.iter().zip(arguments).map(|(&parameter, argument)| self.bind(parameter, argument));
        let mut bindings = passed.collect::<Result<Vec<_>>>()?;
        bindings.extend(function.autos.iter().map(|auto| match auto.kind {
            LocalKind::Variable => Binding::Variable(auto.name, Decimal::default()),
            LocalKind::Array | LocalKind::ArrayReference => Binding::Array(auto.name, Array::default()),
        }));
        bindings.iter_mut().for_each(|binding| self.swap(binding));
        let caller = self.frame.replace((name, self.input_base));
        let outcome = self.run(&function.body);
        bindings.iter_mut().rev().for_each(|binding| self.swap(binding));
        // After a fault the frame stays, so that the message can name the function.
        let flow = outcome?;
        self.frame = caller;
        Ok(if let Flow::Return(value) = flow { value } else { Decimal::default() })
    }

    fn bind(&mut self, Local { name, kind }: Local, argument: &Argument) -> Result<Binding> {
        self.budget.poll()?;
        match (kind, argument) {
            (LocalKind::Variable, Argument::Value(value)) => Ok(Binding::Variable(name, self.evaluate(value)?)),
            (LocalKind::ArrayReference, &Argument::Array(array)) => {
                Ok(Binding::Array(name, self.meanings[array].array.clone()))
            }
            (LocalKind::Array, &Argument::Array(array)) => {
                let elements = self.meanings[array].array.borrow();
                self.budget
                    .reserve(elements.values().map(|value| 2 * size_of::<Decimal>() + value.length() / 2).sum())?;
                Ok(Binding::Array(name, Rc::new(RefCell::new(elements.clone()))))
            }
            _ => Err(Fault::Runtime(format!("Parameter type mismatch parameter {}.", self.names[name]))),
        }
    }

    fn swap(&mut self, binding: &mut Binding) {
        match binding {
            Binding::Variable(name, value) => mem::swap(&mut self.meanings[*name].variable, value),
            Binding::Array(name, array) => mem::swap(&mut self.meanings[*name].array, array),
        }
    }
}
