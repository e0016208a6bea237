//! Reads what the host passed, with errors that name the argument or option at fault and never quote a string.

use std::borrow::Cow;

use tenantbox_command::Env;

use crate::error::{Error, Result};

/// The largest integer that JavaScript holds exactly.
pub const LARGEST_INTEGER: u64 = (1 << 53) - 1;

/// A copy of a JavaScript value.
#[derive(Clone)]
pub enum Value {
    /// `undefined` or `null`.
    Missing,
    Boolean(bool),
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    RegExp {
        source: String,
        flags: String,
    },
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// Anything else, by what to call it.
    Other(&'static str),
}

impl Value {
    pub fn record<K: Into<String>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Record(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

/// A value, and the name that the host knows it by.
pub struct Input {
    name: Cow<'static, str>,
    pub value: Value,
}

pub type Entries = Vec<(String, Input)>;

impl Input {
    pub fn new(name: impl Into<Cow<'static, str>>, value: Value) -> Self {
        Self { name: name.into(), value }
    }

    /// Its fields go by their own names, as in `timeoutMs`.
    pub fn options(value: Value) -> Self {
        Self::new("options", value)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn must_be(&self, expected: &str) -> Error {
        let found = match &self.value {
            Value::Missing => "missing".into(),
            Value::Boolean(boolean) => boolean.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => format!("a string of {} bytes", text.len()),
            Value::Bytes(_) => "bytes".into(),
            Value::RegExp { .. } => "a RegExp".into(),
            Value::List(_) => "an array".into(),
            Value::Record(_) => "an object".into(),
            Value::Other(description) => (*description).into(),
        };
        Error::invalid(format_args!("{} must be {expected}, but it is {found}.", self.name))
    }

    pub fn is_given(&self) -> bool {
        !matches!(self.value, Value::Missing)
    }

    /// Leaves it missing.
    pub fn take(&mut self) -> Self {
        Self::new(self.name.clone(), std::mem::replace(&mut self.value, Value::Missing))
    }

    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        if self.is_given() { read(self).map(Some) } else { Ok(None) }
    }

    /// Whether an optional function was given. JavaScript keeps the function itself.
    pub fn is_callback(&self) -> Result<bool> {
        match self.value {
            Value::Missing => Ok(false),
            Value::Other("a function") => Ok(true),
            _ => Err(self.must_be("a function")),
        }
    }

    pub fn text(self) -> Result<String> {
        match self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.must_be("a string")),
        }
    }

    pub fn id(self) -> Result<String> {
        match self.value {
            Value::Text(text) if (1..=200).contains(&text.len()) => Ok(text),
            _ => Err(self.must_be("a non-empty string of up to 200 bytes")),
        }
    }

    pub fn path(self) -> Result<String> {
        match self.value {
            Value::Text(text) if !text.is_empty() && !text.contains('\0') => Ok(text),
            _ => Err(self.must_be("a non-empty string with no NUL character")),
        }
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        match self.value {
            Value::Text(text) => Ok(text.into_bytes()),
            Value::Bytes(bytes) => Ok(bytes),
            _ => Err(self.must_be("a string or a Uint8Array")),
        }
    }

    pub fn integer(self, least: u64, most: u64) -> Result<u64> {
        match self.value {
            Value::Number(number) if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) => {
                Ok(number as u64)
            }
            _ if most == LARGEST_INTEGER => Err(self.must_be(&format!("an integer of at least {least}"))),
            _ => Err(self.must_be(&format!("an integer from {least} to {most}"))),
        }
    }

    /// For a limit: a fraction is rounded up, and `Infinity` is as good as none.
    pub fn positive(self) -> Result<u64> {
        match self.value {
            Value::Number(number) if number > 0.0 => Ok((number.ceil() as u64).min(LARGEST_INTEGER)),
            _ => Err(self.must_be("a positive number")),
        }
    }

    /// Empty if it is missing.
    pub fn list(self) -> Result<Vec<Self>> {
        let item = |(index, value)| Self::new(format!("{}[{index}]", self.name), value);
        match self.value {
            Value::Missing => Ok(Vec::new()),
            Value::List(items) => Ok(items.into_iter().enumerate().map(item).collect()),
            _ => Err(self.must_be("an array")),
        }
    }

    /// An object with any keys. Empty if it is missing.
    pub fn entries(self) -> Result<Entries> {
        let entry = |(key, value): (String, Value)| {
            let name = if self.name == "options" { key.clone() } else { format!("{}.{key}", self.name) };
            (key, Self::new(name, value))
        };
        match self.value {
            Value::Missing => Ok(Vec::new()),
            Value::Record(entries) => Ok(entries.into_iter().map(entry).collect()),
            _ => Err(self.must_be("an object")),
        }
    }

    /// An object with no keys but the `known` ones, whose values come back in that order.
    pub fn fields<const N: usize>(self, known: [&'static str; N]) -> Result<[Self; N]> {
        let (fields, others) = self.split(known)?;
        let Some((_, unknown)) = others.first() else { return Ok(fields) };
        let cure = if N == 0 { "Remove it".into() } else { format!("Use one of: {}", known.join(", ")) };
        Err(Error::invalid(format_args!("Unknown option {}. {cure}.", unknown.name)))
    }

    /// An object's `known` fields in that order, and the others that have a value.
    pub fn split<const N: usize>(self, known: [&'static str; N]) -> Result<([Self; N], Entries)> {
        let (mut fields, mut others) = (known.map(|name| Self::new(name, Value::Missing)), Vec::new());
        for (key, input) in self.entries()? {
            match known.iter().position(|name| *name == key) {
                Some(index) => fields[index] = input,
                None => others.extend(input.is_given().then_some((key, input))),
            }
        }
        Ok((fields, others))
    }

    pub fn json(self) -> Result<serde_json::Value> {
        Ok(match self.value {
            Value::Missing => serde_json::Value::Null,
            Value::Boolean(boolean) => boolean.into(),
            Value::Number(number) if number == (number as i64) as f64 => (number as i64).into(),
            Value::Number(number) if number.is_finite() => number.into(),
            Value::Text(text) => text.into(),
            Value::List(_) => self.list()?.into_iter().map(Self::json).collect::<Result<_>>()?,
            Value::Record(_) => {
                let given = self.entries()?.into_iter().filter(|(_, value)| value.is_given());
                given.map(|(key, value)| Ok((key, value.json()?))).collect::<Result<_>>()?
            }
            _ => return Err(self.must_be("something that JSON can hold")),
        })
    }

    /// Adds an object's variables to `env`. One that is undefined is left out, as is usual for `process.env`.
    pub fn extend_env(self, mut env: Env) -> Result<Env> {
        for (name, variable) in self.entries()? {
            if name.is_empty() || name.contains(['=', '\0']) {
                return Err(Error::invalid(format_args!("{} is not a valid name for a variable.", variable.name)));
            }
            match variable.value {
                Value::Missing => {}
                Value::Text(text) if !text.contains('\0') => env.set(name, text),
                _ => return Err(variable.must_be("a string with no NUL character")),
            }
        }
        Ok(env)
    }
}
