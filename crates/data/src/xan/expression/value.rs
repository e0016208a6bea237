use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Error, Result};
use tenantbox_pattern::Regex;

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = text.to_str().ok()?;
        text.parse()
            .map(Self::Integer)
            .ok()
            .or_else(|| text.parse().ok().filter(|value: &f64| value.is_finite()).map(Self::Float))
    }

    pub fn to_float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Rounded towards zero.
    pub fn to_integer(self) -> i64 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) => value as i64,
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.cmp(&right),
            // Adding zero makes a negative zero positive.
            _ => (self.to_float() + 0.0).total_cmp(&(other.to_float() + 0.0)),
        }
    }

    /// In integers where that is possible.
    pub fn combine(self, other: Self, exact: fn(i64, i64) -> Option<i64>, rounded: fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) if let Some(result) = exact(left, right) => {
                Self::Integer(result)
            }
            _ => Self::Float(rounded(self.to_float(), other.to_float())),
        }
    }
}

/// A cell is text, and becomes a number where one is needed.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Number(Number),
    Text(Rc<[u8]>),
    /// Never of lists.
    List(Rc<[Value]>),
    Regex(Rc<Regex>),
}

impl Value {
    pub fn list(items: impl Iterator<Item = Self>, budget: &Budget) -> Result<Self> {
        let (mut all, mut text_bytes) = (Vec::new(), 0);
        for item in items {
            budget.poll()?;
            match &item {
                Self::List(_) => return Err(Error::failed("this sandbox has no lists within lists")),
                Self::Text(text) => text_bytes += text.len(),
                _ => {}
            }
            budget.grow(&mut all, 1)?;
            all.push(item);
        }
        // Items may share their text, which printing the list would multiply.
        budget.reserve(text_bytes)?;
        Ok(Self::List(all.into()))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::None) || matches!(self, Self::Text(text) if text.is_empty())
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Bool(value) => *value,
            Self::Number(number) => number.to_float() != 0.0,
            Self::List(items) => !items.is_empty(),
            other => !other.is_empty(),
        }
    }

    /// A list's items, or else the value itself.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn as_number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Bool(value) => Some(Number::Integer((*value).into())),
            Self::Text(text) => Number::parse(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Result<Number> {
        self.as_number().ok_or_else(|| {
            let cure = if self.is_empty() {
                "(column || 0) gives empty cells a value"
            } else {
                "text is compared with eq and ne"
            };
            Error::failed(format_args!("cannot cast \"{}\" to a number; {cure}", self.text().as_bstr()))
        })
    }

    /// As it goes into a cell.
    pub fn text(&self) -> Cow<'_, [u8]> {
        match self {
            Self::None | Self::Regex(_) => Cow::Borrowed(&[]),
            Self::Bool(value) => value.to_string().into_bytes().into(),
            Self::Number(Number::Integer(value)) => value.to_string().into_bytes().into(),
            Self::Number(Number::Float(value)) => value.to_string().into_bytes().into(),
            Self::Text(text) => Cow::Borrowed(text),
            Self::List(items) => bstr::join("|", items.iter().map(Self::text)).into(),
        }
    }
}

impl From<&[u8]> for Value {
    fn from(text: &[u8]) -> Self {
        Self::Text(text.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(Number::Integer(count as i64))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Option<Number>> for Value {
    fn from(number: Option<Number>) -> Self {
        number.map_or(Self::None, Self::Number)
    }
}
