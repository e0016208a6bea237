use super::{Fault, Machine, Result};
use crate::bc::decimal::Decimal;
use crate::bc::syntax::{Arithmetic, Expression, Name, Operator, Place, Setting};

const LARGEST_INDEX: u32 = (1 << 24) - 1;
const LARGEST_SETTING: i64 = i32::MAX as i64;

/// A [`Place`] whose index has been evaluated.
#[derive(Clone, Copy)]
enum Location {
    Variable(Name),
    Element(Name, u32),
    Setting(Setting),
    Last,
}

fn truth(value: bool) -> Decimal {
    u64::from(value).into()
}

fn fault(message: &str) -> Fault {
    Fault::Runtime(message.into())
}

impl Machine<'_, '_> {
    pub(super) fn is_true(&mut self, expression: &Expression) -> Result<bool> {
        Ok(!self.evaluate(expression)?.is_zero())
    }

    pub(super) fn evaluate(&mut self, expression: &Expression) -> Result<Decimal> {
        self.budget.poll()?;
        self.budget.nest(|| match expression {
            Expression::Number(digits, value) => match self.frame.map_or(self.input_base, |(_, base)| base) {
                10 => Ok(value.clone()),
                base => Ok(Decimal::parse(digits, base, self.budget)?),
            },
            Expression::Load(place) => self.locate(place).map(|location| self.load(location)),
            Expression::Assign(place, combining, value) => self.assign(place, *combining, value),
            Expression::Step { place, by, gives_old_value } => {
                let location = self.locate(place)?;
                let old = self.load(location);
                let new = self.calculate(*by, &old, &1.into())?;
                self.store(location, new.clone());
                Ok(if *gives_old_value { old } else { new })
            }
            Expression::Negate(operand) => self.evaluate(operand).map(Decimal::negated),
            Expression::Not(operand) => Ok(truth(!self.is_true(operand)?)),
            Expression::Chain(first, rest) => {
                let first = self.evaluate(first)?;
                rest.iter().try_fold(first, |left, (operator, right)| self.apply(*operator, &left, right))
            }
            Expression::Call(name, _) if self.is_void(*name) => Err(fault("void function used as a value")),
            Expression::Call(name, arguments) => self.call(*name, arguments),
            Expression::Length(operand) => Ok((self.evaluate(operand)?.length() as u64).into()),
            Expression::ScaleOf(operand) => Ok((self.evaluate(operand)?.scale() as u64).into()),
            Expression::SquareRoot(operand) => {
                let root = self.evaluate(operand)?.square_root(self.scale as usize, self.budget)?;
                root.ok_or_else(|| fault("Square root of a negative number"))
            }
            Expression::Read => self.read(),
        })
    }

    fn apply(&mut self, operator: Operator, left: &Decimal, right: &Expression) -> Result<Decimal> {
        match operator {
            Operator::Or => Ok(truth(!left.is_zero() || self.is_true(right)?)),
            Operator::And => Ok(truth(!left.is_zero() && self.is_true(right)?)),
            Operator::Compare(comparison) => {
                Ok(truth(comparison.holds(left.compare(&self.evaluate(right)?, self.budget)?)))
            }
            Operator::Arithmetic(operation) => {
                let right = self.evaluate(right)?;
                self.calculate(operation, left, &right)
            }
        }
    }

    fn calculate(&mut self, operation: Arithmetic, left: &Decimal, right: &Decimal) -> Result<Decimal> {
        let (scale, budget) = (self.scale as usize, self.budget);
        match operation {
            Arithmetic::Add => Ok(left.add(right, budget)?),
            Arithmetic::Subtract => Ok(left.subtract(right, budget)?),
            Arithmetic::Multiply => Ok(left.multiply(right, scale, budget)?),
            Arithmetic::Divide => left.divide(right, scale, budget)?.ok_or_else(|| fault("Divide by zero")),
            Arithmetic::Remainder => left.remainder(right, scale, budget)?.ok_or_else(|| fault("Modulo by zero")),
            Arithmetic::Power => {
                if right.scale() > 0 {
                    self.report("warning", "non-zero scale in exponent");
                }
                let exponent = right.to_i64().ok_or_else(|| fault("exponent too large in raise"))?;
                left.power(exponent, scale, budget)?.ok_or_else(|| fault("divide by zero"))
            }
        }
    }

    fn read(&mut self) -> Result<Decimal> {
        self.context.stdout.flush()?;
        let line = self.stdin.line(b'\n')?.unwrap_or_default().trim_ascii();
        let digits = line.strip_prefix(b"-").or(line.strip_prefix(b"+")).unwrap_or(line);
        if digits.is_empty() || !digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'Z' | b'.')) {
            return Err(fault("read() found no number"));
        }
        let value = Decimal::parse(digits, self.input_base, self.budget)?;
        Ok(if line.starts_with(b"-") { value.negated() } else { value })
    }

    fn assign(&mut self, place: &Place, combining: Option<Arithmetic>, value: &Expression) -> Result<Decimal> {
        let location = self.locate(place)?;
        let value = match combining {
            Some(operation) => self.apply(Operator::Arithmetic(operation), &self.load(location), value)?,
            None => self.evaluate(value)?,
        };
        self.store(location, value.clone());
        Ok(value)
    }

    fn locate(&mut self, place: &Place) -> Result<Location> {
        Ok(match *place {
            Place::Variable(name) => Location::Variable(name),
            Place::Setting(setting) => Location::Setting(setting),
            Place::Last => Location::Last,
            Place::Element(name, ref index) => match self.evaluate(index)?.to_i64().map(u32::try_from) {
                Some(Ok(index @ ..=LARGEST_INDEX)) => Location::Element(name, index),
                _ => return Err(Fault::Runtime(format!("Array {} subscript out of bounds.", self.names[name]))),
            },
        })
    }

    fn load(&self, location: Location) -> Decimal {
        match location {
            Location::Variable(name) => self.meanings[name].variable.clone(),
            Location::Element(name, index) => {
                self.meanings[name].array.borrow().get(&index).cloned().unwrap_or_default()
            }
            Location::Setting(Setting::Scale) => u64::from(self.scale).into(),
            Location::Setting(Setting::InputBase) => u64::from(self.input_base).into(),
            Location::Setting(Setting::OutputBase) => u64::from(self.output_base).into(),
            Location::Last => self.last.clone(),
        }
    }

    fn store(&mut self, location: Location, value: Decimal) {
        match location {
            Location::Variable(name) => self.meanings[name].variable = value,
            Location::Element(name, index) => _ = self.meanings[name].array.borrow_mut().insert(index, value),
            Location::Setting(Setting::Scale) => self.scale = self.clamp("scale", &value, 0, LARGEST_SETTING),
            Location::Setting(Setting::InputBase) => self.input_base = self.clamp("ibase", &value, 2, 36),
            Location::Setting(Setting::OutputBase) => {
                self.output_base = self.clamp("obase", &value, 2, LARGEST_SETTING)
            }
            Location::Last => self.last = value,
        }
    }

    fn clamp(&mut self, setting: &str, value: &Decimal, least: i64, most: i64) -> u32 {
        let wanted = value.to_i64().unwrap_or(if value.is_negative() { i64::MIN } else { i64::MAX });
        if wanted > most {
            self.report("warning", &format!("{setting} too large, set to {most}"));
        } else if wanted < least && least == 0 {
            self.report("warning", &format!("negative {setting}, set to 0"));
        } else if wanted < least {
            self.report("warning", &format!("{setting} too small, set to {least}"));
        }
        wanted.clamp(least, most) as u32
    }
}
