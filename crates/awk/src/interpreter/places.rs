//! Reading and changing variables, fields and array elements.

use super::Interpreter;
use crate::data::{ArrayRef, Field, Key, Text, Value};
use crate::halt::{Halt, Run, fatal};
use crate::syntax::Predefined;
use crate::syntax::tree::{Element, Expr, Place, Variable};

impl Interpreter<'_, '_> {
    #[inline(always)]
    pub(super) fn slot(&self, variable: Variable) -> usize {
        variable.slot as usize + if variable.is_local { self.frame } else { 0 }
    }

    #[inline]
    pub(super) fn read(&mut self, place: &Place) -> Run<Value> {
        let value = match place {
            Place::Variable(variable) => self.variables[self.slot(*variable)].clone(),
            Place::Element(element) => self.with_element(element, |value| value.clone())?,
            Place::Setting(setting) => return self.read_setting(*setting),
            Place::Field(number) => return self.field_number(number).and_then(|number| self.read_field(number)),
        };
        match value {
            Value::Array(_) if value.as_array().is_some() => Err(self.not_a_scalar(place)),
            Value::Array(_) => Ok(Value::Unset),
            scalar => Ok(scalar),
        }
    }

    #[inline]
    pub(super) fn assign(&mut self, place: &Place, value: Value) -> Run<()> {
        match place {
            Place::Field(number) => self.field_number(number).and_then(|number| self.assign_field(number, value)),
            Place::Setting(setting) => self.change_setting(*setting, value),
            _ => self.modify(place, |old| {
                *old = value;
                Ok(())
            }),
        }
    }

    /// Lets `change` read and write the scalar at `place`, whose subscripts are evaluated once.
    #[inline(always)]
    pub(super) fn modify<T>(&mut self, place: &Place, change: impl FnOnce(&mut Value) -> Run<T>) -> Run<T> {
        let change_scalar = |value: &mut Value| value.as_array().is_none().then(|| change(value));
        let outcome = match place {
            Place::Variable(variable) => {
                let slot = self.slot(*variable);
                change_scalar(&mut self.variables[slot])
            }
            Place::Element(element) => self.with_element(element, change_scalar)?,
            Place::Field(number) => {
                let number = self.field_number(number)?;
                let mut value = self.read_field(number)?;
                let outcome = change_scalar(&mut value);
                self.assign_field(number, value)?;
                outcome
            }
            Place::Setting(setting) => {
                let mut value = self.read_setting(*setting)?;
                let outcome = change_scalar(&mut value);
                self.change_setting(*setting, value)?;
                outcome
            }
        };
        outcome.unwrap_or_else(|| Err(self.not_a_scalar(place)))
    }

    #[inline(always)]
    pub(super) fn field_number(&mut self, expr: &Expr) -> Run<usize> {
        let number = self.number(expr)? as i64;
        usize::try_from(number).map_err(|_| fatal(format_args!("attempt to access field {number}")))
    }

    #[inline]
    pub(super) fn read_field(&mut self, number: usize) -> Run<Value> {
        if number == 0 {
            return self.whole_record().map(if self.record.is_made { Value::Text } else { Value::Input });
        }
        Ok(match self.record.field(number)? {
            Field::Unchanged(text) => Value::Input(Text::within(self.budget, text)?),
            Field::Assigned(value) => value.clone(),
            Field::Missing => Value::Text(Text::EMPTY),
        })
    }

    pub(super) fn assign_field(&mut self, number: usize, value: Value) -> Run<()> {
        if number > 0 {
            return self.record.set_field(number, value);
        }
        let is_made = matches!(value, Value::Text(_));
        self.record.set(&self.to_text(value)?)?;
        self.record.is_made = is_made;
        Ok(())
    }

    #[inline]
    pub(super) fn whole_record(&mut self) -> Run<Text> {
        self.record.whole(&self.settings.output_field_separator, &self.settings.conversion_format)
    }

    #[inline]
    pub(super) fn key(&mut self, subscripts: &[Expr]) -> Run<Key> {
        let [subscript] = subscripts else { return self.joined_key(subscripts) };
        let value = self.value(subscript)?;
        self.to_key(value)
    }

    #[inline]
    fn to_key(&self, value: Value) -> Run<Key> {
        Ok(match value {
            Value::Number(number) if f64::from(number as i32) == number => Key::Integer(number as i32),
            Value::Index(index) => Key::Integer(index),
            value => self.to_text(value)?.into(),
        })
    }

    fn joined_key(&mut self, subscripts: &[Expr]) -> Run<Key> {
        let separator = self.settings.subscript_separator.clone();
        let joined = self.build_text(|this| {
            subscripts.iter().enumerate().try_for_each(|(index, subscript)| {
                this.push_text(if index > 0 { &separator } else { b"" })?;
                this.append(subscript)
            })
        });
        joined.map(Key::from)
    }

    /// Hands `visit` the element, which is made if it is missing.
    #[inline]
    fn with_element<T>(&mut self, element: &Element, visit: impl FnOnce(&mut Value) -> T) -> Run<T> {
        let budget = self.budget;
        let key = match &element.subscripts[..] {
            // Grouping by a field is what awk does most, so the field is looked up where it lies.
            [Expr::Read(Place::Field(number))] => {
                let number = self.field_number(number)?;
                if let (1.., Place::Variable(variable)) = (number, &element.array)
                    && let Value::Array(array) = &self.variables[self.slot(*variable)]
                    && let Field::Unchanged(text) = self.record.field(number)?
                    && let Some(value) = array.borrow_mut().find_spelled(text)
                {
                    return Ok(visit(value));
                }
                self.read_field(number).and_then(|value| self.to_key(value))?
            }
            subscripts => budget.nest(|| self.key(subscripts))?,
        };
        let array = self.array(&element.array)?;
        let mut array = array.borrow_mut();
        Ok(visit(array.entry(key, budget)?))
    }

    /// Hands `visit` what a variable or an element holds, be it a scalar or an array. `None` for any other place.
    pub(super) fn with_holder<T>(&mut self, place: &Place, visit: impl FnOnce(&mut Value) -> T) -> Run<Option<T>> {
        match place {
            Place::Variable(variable) => {
                let slot = self.slot(*variable);
                Ok(Some(visit(&mut self.variables[slot])))
            }
            Place::Element(element) => self.with_element(element, visit).map(Some),
            Place::Field(_) | Place::Setting(_) => Ok(None),
        }
    }

    /// The array at `place`, which becomes one if it is unset.
    #[inline]
    pub(super) fn array(&mut self, place: &Place) -> Run<ArrayRef> {
        if let Place::Variable(variable) = place
            && let Some(array) = self.variables[self.slot(*variable)].as_array()
        {
            return Ok(array.clone());
        }
        self.budget.nest(|| self.optional_array(place))?.ok_or_else(|| {
            let kind =
                if matches!(place, Place::Variable(Variable { is_local: true, .. })) { " parameter" } else { "" };
            fatal(format_args!("attempt to use scalar{kind} `{}' as an array", self.describe(place)))
        })
    }

    #[inline(never)]
    fn optional_array(&mut self, place: &Place) -> Run<Option<ArrayRef>> {
        let array = self.with_holder(place, |value| {
            if let Value::Unset = value {
                *value = Value::Array(ArrayRef::default());
            }
            if let Value::Array(array) = value { Some(array.clone()) } else { None }
        })?;
        Ok(array.flatten().inspect(|array| array.borrow_mut().is_tentative = false))
    }

    /// An argument that a built-in function needs to be an array. `role` is as in "split: second".
    pub(super) fn array_argument(&mut self, argument: &Expr, role: &str) -> Run<ArrayRef> {
        let array = if let Expr::Read(place) = argument { self.optional_array(place)? } else { None };
        array.ok_or_else(|| fatal(format_args!("{role} argument is not an array")))
    }

    #[cold]
    pub(super) fn not_a_scalar(&self, place: &Place) -> Halt {
        fatal(format_args!("attempt to use array `{}' in a scalar context", self.describe(place)))
    }

    fn describe(&self, mut place: &Place) -> String {
        let mut subscripts = String::new();
        while let Place::Element(element) = place {
            subscripts += "[...]";
            place = &element.array;
        }
        let name = match (place, self.function) {
            (Place::Variable(Variable { slot, is_local: true }), Some(function)) => {
                &function.parameters.all()[*slot as usize]
            }
            (Place::Variable(variable), _) => &self.program.globals.all()[variable.slot as usize],
            (Place::Setting(setting), _) => Predefined::ALL[*setting as usize].1,
            _ => "$",
        };
        format!("{name}{subscripts}")
    }
}
