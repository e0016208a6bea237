//! The built-in functions: which is which, and the simple ones.

use bstr::ByteSlice;
use tenantbox_command::characters::Ruler;

use super::Interpreter;
use crate::data::{Field, Text, Value};
use crate::halt::{Run, fatal};
use crate::random::Random;
use crate::syntax::tree::{Expr, Place};
use crate::syntax::{Builtin, parse_constant};

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub(super) fn call_builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<Value> {
        use Builtin::*;
        Ok(match (builtin, arguments) {
            (Length, [subject]) => self.length(subject)?.into(),
            (Substr, [subject, start, count @ ..]) => Value::Text(self.substr(subject, start, count.first())?),
            (Index, [subject, wanted]) => self.index(subject, wanted)?.into(),
            (Sprintf, _) => Value::Text(self.build_text(|this| this.append_formatted(arguments))?),
            (Tolower | Toupper, [subject]) => {
                let text = self.text(subject)?;
                Value::Text(self.build_text(|this| {
                    Ok(this.encoding.change_case(&text, builtin == Toupper, &mut this.scratch, this.budget)?)
                })?)
            }
            (Split | Patsplit, [subject, array, rest @ ..]) => self.split(builtin, subject, array, rest)?.into(),
            (Match, [subject, regex, groups @ ..]) => self.find_match(subject, regex, groups.first())?.into(),
            (Sub | Gsub, [regex, replacement, target]) => self.sub(regex, replacement, target, builtin == Gsub)?.into(),
            (Gensub, [regex, replacement, which, subject]) => {
                Value::Text(self.gensub(regex, replacement, which, subject)?)
            }
            (Asort | Asorti, [array, rest @ ..]) => self.sort_array(array, rest, builtin == Asorti)?.into(),
            (Isarray, [subject]) => self.value_or_array(subject, |_| ())?.as_array().is_some().into(),
            (Typeof, [subject]) => self.type_name(subject)?.into(),
            (Strftime, _) => Value::Text(self.strftime(arguments)?),
            _ => Value::Number(self.call_numeric_builtin(builtin, arguments)?),
        })
    }

    fn call_numeric_builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<f64> {
        use Builtin::*;
        Ok(match (builtin, arguments) {
            (Int, [operand]) => self.number(operand)?.trunc(),
            (Sin, [angle]) => self.number(angle)?.sin(),
            (Cos, [angle]) => self.number(angle)?.cos(),
            (Atan2, [y, x]) => self.number(y)?.atan2(self.number(x)?),
            (Exp, [operand]) => self.number(operand)?.exp(),
            (Log, [operand]) => self.expect_positive(operand, "log", f64::ln)?,
            (Sqrt, [operand]) => self.expect_positive(operand, "sqrt", f64::sqrt)?,
            (Rand, []) => self.random.get_or_insert_with(|| Box::new(Random::new(self.seed as i64 as u32))).fraction(),
            (Srand, seed) => {
                let seed = seed.first().map_or_else(|| Ok(super::time::now() as f64), |seed| self.number(seed))?;
                self.random = None;
                std::mem::replace(&mut self.seed, seed.trunc())
            }
            (And, _) => self.combine_bits("and", arguments, |left, right| left & right)?,
            (Or, _) => self.combine_bits("or", arguments, |left, right| left | right)?,
            (Xor, _) => self.combine_bits("xor", arguments, |left, right| left ^ right)?,
            (Lshift, _) => self.combine_bits("lshift", arguments, |bits, by| bits.unbounded_shl(by.min(64) as u32))?,
            (Rshift, _) => self.combine_bits("rshift", arguments, |bits, by| bits.unbounded_shr(by.min(64) as u32))?,
            (Compl, [operand]) => from_bits(!self.bits("compl", 0, operand)?),
            (Strtonum, [operand]) => match self.value(operand)? {
                Value::Text(text) | Value::Input(text) if text.starts_with(b"0") => parse_constant(&text).0,
                value => value.to_number(),
            },
            (Systime, []) => super::time::now() as f64,
            (Mktime, [fields, is_utc @ ..]) => self.mktime(fields, is_utc.first())?,
            (System, [command]) => {
                let command = self.text(command)?;
                self.redirections.run_command(self.context, &command)?.into()
            }
            (Close, [name, direction @ ..]) => self.close(name, direction.first())?,
            (Fflush, name) => self.flush(name.first())?,
            _ => return Err(fatal("indirect call of a built-in function with the wrong number of arguments")),
        })
    }

    pub(super) fn length(&mut self, subject: &Expr) -> Run<usize> {
        let value = self.value_or_array(subject, |_| ())?;
        if let Some(array) = value.as_array() {
            return Ok(array.borrow().len());
        }
        let text = self.to_text(value)?;
        Ok(match self.rulers.get(&text, self.encoding) {
            Some(ruler) => ruler.count(&text, self.budget)?,
            None => self.encoding.count(&text, self.budget)?,
        })
    }

    fn substr(&mut self, subject: &Expr, start: &Expr, count: Option<&Expr>) -> Run<Text> {
        let text = self.text(subject)?;
        let skipped = (self.number(start)? as usize).saturating_sub(1);
        let count = count.map_or(Ok(f64::INFINITY), |count| self.number(count))? as usize;
        let budget = self.budget;
        let start = match self.rulers.get(&text, self.encoding).filter(|_| skipped >= Ruler::WORTHWHILE_BYTES) {
            Some(ruler) => ruler.offset(&text, skipped, budget)?,
            None => self.encoding.prefix_length(&text, skipped, budget)?,
        };
        let rest = &text[start..];
        Ok(Text::within(budget, &rest[..self.encoding.prefix_length(rest, count, budget)?])?)
    }

    fn index(&mut self, subject: &Expr, wanted: &Expr) -> Run<usize> {
        let (mut text, mut wanted) = (self.text(subject)?, self.text(wanted)?);
        if self.settings.ignore_case {
            (text, wanted) = (self.fold_case(&text)?.into(), self.fold_case(&wanted)?.into());
        }
        let Some(offset) = text.find(&*wanted) else { return Ok(0) };
        Ok(1 + self.encoding.count(&text[..offset], self.budget)?)
    }

    pub(super) fn fold_case(&self, text: &[u8]) -> Run<Vec<u8>> {
        let mut changed = Vec::new();
        self.encoding.change_case(text, false, &mut changed, self.budget)?;
        Ok(changed)
    }

    fn type_name(&mut self, subject: &Expr) -> Run<&'static str> {
        let value = match subject {
            Expr::Read(Place::Field(number)) => match self.field_number(number)? {
                number @ 1.. if matches!(self.record.field(number)?, Field::Missing) => return Ok("unassigned"),
                number => self.read_field(number)?,
            },
            _ => self.value_or_array(subject, |_| ())?,
        };
        Ok(match value {
            Value::Array(_) if value.as_array().is_some() => "array",
            Value::Array(_) | Value::Unset => "untyped",
            Value::Number(_) => "number",
            Value::Input(_) if value.as_number().is_some() => "strnum",
            Value::Input(_) | Value::Text(_) | Value::Index(_) => "string",
            Value::Regex(_) => "regexp",
        })
    }

    fn expect_positive(&mut self, operand: &Expr, name: &str, function: fn(f64) -> f64) -> Run<f64> {
        let number = self.number(operand)?;
        if number < 0.0 {
            self.warn(format_args!("{name}: received negative argument {number}"));
            return Ok(-f64::NAN);
        }
        Ok(function(number))
    }

    fn combine_bits(&mut self, name: &str, arguments: &[Expr], combine: fn(u64, u64) -> u64) -> Run<f64> {
        let mut combined = 0;
        for (index, argument) in arguments.iter().enumerate() {
            let bits = self.bits(name, index, argument)?;
            combined = if index == 0 { bits } else { combine(combined, bits) };
        }
        Ok(from_bits(combined))
    }

    fn bits(&mut self, name: &str, index: usize, argument: &Expr) -> Run<u64> {
        match self.number(argument)? {
            number @ ..0.0 => {
                Err(fatal(format_args!("{name}: argument {} negative value {number} is not allowed", index + 1)))
            }
            number => Ok(number as u64),
        }
    }
}

/// Drops the high bits that a double could not hold along with the low ones.
fn from_bits(bits: u64) -> f64 {
    let fitting = ((1u64 << f64::MANTISSA_DIGITS) - 1).unbounded_shl(bits.trailing_zeros());
    (bits & fitting) as f64
}
