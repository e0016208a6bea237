//! JSON values. Clones share their content, and a change copies only what is still shared.

pub mod arithmetic;
mod array;
pub mod compare;
pub mod number;
mod object;
pub mod path;
mod release;
mod text;

use std::rc::Rc;

pub use array::Array;
pub use number::Literal;
pub use object::Object;
pub use text::Text;

use crate::exception::{Exception, error};
use crate::json;

/// How deep jq parses, prints and compares.
pub const MOST_DEPTH: usize = 10_000;

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A number that would not print as it was written, such as `1.50` or a 64-bit id.
    Literal(Rc<Literal>),
    String(Text),
    Array(Rc<Array>),
    Object(Rc<Object>),
}

const _: () = assert!(size_of::<Value>() == 16);

impl Value {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) | Self::Literal(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// Values of different ranks are ordered by rank alone.
    #[inline]
    pub fn rank(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Bool(false) => 1,
            Self::Bool(true) => 2,
            Self::Number(_) | Self::Literal(_) => 3,
            Self::String(_) => 4,
            Self::Array(_) => 5,
            Self::Object(_) => 6,
        }
    }

    pub fn object<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Object::from_entries(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    #[inline]
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Null | Self::Bool(false))
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    #[inline]
    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Literal(literal) => Some(literal.nearest),
            _ => None,
        }
    }

    #[inline]
    pub fn as_text(&self) -> Option<&Text> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    #[inline]
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// What `.[]` yields.
    pub fn children(&self) -> Result<impl Iterator<Item = &Self>, Exception> {
        let (items, entries): (&[Self], &[(Text, Self)]) = match self {
            Self::Array(array) => (array, &[]),
            Self::Object(object) => (&[], object.entries()),
            _ => return Err(self.not_iterable()),
        };
        Ok(items.iter().chain(entries.iter().map(|(_, value)| value)))
    }

    #[inline]
    pub fn member_at(&self, position: usize) -> Option<&Self> {
        match self {
            Self::Array(items) => items.get(position),
            Self::Object(object) => object.entries().get(position).map(|(_, value)| value),
            _ => None,
        }
    }

    /// The key of a container's member at `position`.
    pub fn key_at(&self, position: usize) -> Self {
        self.as_object()
            .and_then(|object| object.entries().get(position))
            .map_or(position.into(), |(key, _)| key.clone().into())
    }

    /// Whether the two are the same scalar, or share their content.
    pub fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left.to_bits() == right.to_bits(),
            (Self::Literal(left), Self::Literal(right)) => Rc::ptr_eq(left, right),
            (Self::String(left), Self::String(right)) => left == right,
            (Self::Array(left), Self::Array(right)) => Rc::ptr_eq(left, right),
            (Self::Object(left), Self::Object(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// The start of the value as JSON, short enough for a message.
    pub fn excerpt(&self) -> String {
        json::excerpt(self)
    }

    /// As in `number (1)`.
    pub fn describe(&self) -> String {
        format!("{} ({})", self.type_name(), self.excerpt())
    }

    /// An error such as "number (1) has no keys".
    #[cold]
    pub fn complaint(&self, predicate: &str) -> Exception {
        error(format_args!("{} {predicate}", self.describe()))
    }

    /// An error such as "object ({}) and number (1) cannot be added".
    #[cold]
    pub fn joint_complaint(&self, other: &Self, predicate: &str) -> Exception {
        error(format_args!("{} and {} {predicate}", self.describe(), other.describe()))
    }

    #[cold]
    pub fn not_iterable(&self) -> Exception {
        error(format_args!("Cannot iterate over {}", self.describe()))
    }

    #[inline]
    pub fn into_key(self) -> Result<Text, Exception> {
        match self {
            Self::String(key) => Ok(key),
            other => Err(error(format_args!("Cannot use {} as object key", other.describe()))),
        }
    }
}

macro_rules! conversions {
    ($($source:ty: $convert:expr,)*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )*};
}

conversions! {
    bool: Value::Bool,
    f64: Value::Number,
    usize: |count| Value::Number(count as f64),
    Text: Value::String,
    &str: |text| Value::String(Text::from(text)),
    String: |text| Value::String(Text::from(text)),
    Vec<Value>: |items| Value::Array(Rc::new(Array::from(items))),
    Object: |object| Value::Object(Rc::new(object)),
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}
