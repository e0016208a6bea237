use std::sync::Arc;

use super::{Associative, Dynamic, Indexed};

#[derive(Clone, Default)]
pub(crate) struct Variable {
    pub value: Value,
    pub attributes: Attributes,
}

#[derive(Clone, Default)]
pub(crate) enum Value {
    /// Declared, but never assigned.
    #[default]
    Unset,
    Scalar(Vec<u8>),
    Indexed(Arc<Indexed>),
    Associative(Arc<Associative>),
    /// Worked out on each read, as `$RANDOM` is. Lookups never return one.
    Dynamic(Dynamic),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Attributes(u16);

impl Attributes {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const INTEGER: Self = Self(1);
    pub(crate) const NAMEREF: Self = Self(1 << 1);
    pub(crate) const READONLY: Self = Self(1 << 2);
    pub(crate) const TRACE: Self = Self(1 << 3);
    pub(crate) const EXPORT: Self = Self(1 << 4);
    pub(crate) const LOWERCASE: Self = Self(1 << 5);
    pub(crate) const UPPERCASE: Self = Self(1 << 6);
    /// An array that was declared and never assigned, which `declare -p` shows without `=()`.
    pub(crate) const DECLARED_ONLY: Self = Self(1 << 7);

    /// In the order that `declare -p` shows them.
    pub(crate) const LETTERS: [(u8, Self); 7] = [
        (b'i', Self::INTEGER),
        (b'n', Self::NAMEREF),
        (b'r', Self::READONLY),
        (b't', Self::TRACE),
        (b'x', Self::EXPORT),
        (b'l', Self::LOWERCASE),
        (b'u', Self::UPPERCASE),
    ];

    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// Whether it has any of `other`.
    pub(crate) const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Variable {
    pub(crate) fn has(&self, attributes: Attributes) -> bool {
        self.attributes.has(attributes)
    }

    /// The flags that would declare it, such as `ar`.
    pub(crate) fn letters(&self) -> Vec<u8> {
        let kind = match self.value {
            Value::Indexed(_) => Some(b'a'),
            Value::Associative(_) => Some(b'A'),
            _ => None,
        };
        let attributes = Attributes::LETTERS.into_iter().filter(|&(_, attribute)| self.has(attribute));
        kind.into_iter().chain(attributes.map(|(letter, _)| letter)).collect()
    }
}

impl Value {
    pub(crate) fn list(items: impl IntoIterator<Item = Vec<u8>>) -> Self {
        Self::Indexed(Arc::new(items.into_iter().collect()))
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self, Self::Indexed(_) | Self::Associative(_))
    }

    /// What `$name` gives: of an array, element 0.
    #[inline]
    pub(crate) fn as_scalar(&self) -> Option<&[u8]> {
        match self {
            Self::Scalar(text) => Some(text),
            Self::Indexed(array) => array.get(0),
            Self::Associative(array) => array.get(b"0"),
            Self::Unset | Self::Dynamic(_) => None,
        }
    }

    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Indexed(array) => array.len(),
            Self::Associative(array) => array.len(),
            other => usize::from(other.as_scalar().is_some()),
        }
    }

    pub(crate) fn values(&self) -> Vec<&[u8]> {
        match self {
            Self::Indexed(array) => array.entries_from(0).map(|(_, value)| value).collect(),
            Self::Associative(array) => array.entries().map(|(_, value)| value).collect(),
            other => other.as_scalar().into_iter().collect(),
        }
    }

    pub(crate) fn keys(&self) -> Vec<Vec<u8>> {
        match self {
            Self::Indexed(array) => array.entries_from(0).map(|(index, _)| crate::text::decimal(index)).collect(),
            Self::Associative(array) => array.entries().map(|(key, _)| key.to_vec()).collect(),
            other => other.as_scalar().map(|_| b"0".to_vec()).into_iter().collect(),
        }
    }

    pub(crate) fn held_bytes(&self) -> usize {
        match self {
            Self::Scalar(text) => text.capacity(),
            Self::Indexed(array) => array.held_bytes(),
            Self::Associative(array) => array.held_bytes(),
            Self::Unset | Self::Dynamic(_) => 0,
        }
    }

    /// One past the highest index.
    pub(crate) fn end(&self) -> i64 {
        match self {
            Self::Indexed(array) => array.end(),
            other => other.count() as i64,
        }
    }

    /// Makes a scalar element 0 of an indexed array. An array of either kind stays as it is.
    pub(crate) fn make_array(&mut self) {
        match self {
            Self::Scalar(text) => *self = Self::list([std::mem::take(text)]),
            Self::Unset | Self::Dynamic(_) => *self = Self::list([]),
            Self::Indexed(_) | Self::Associative(_) => {}
        }
    }

    pub(crate) fn make_associative(&mut self) {
        if !self.is_array() {
            let mut array = Associative::default();
            self.as_scalar().into_iter().for_each(|text| text.clone_into(array.entry(b"0")));
            *self = Self::Associative(Arc::new(array));
        }
    }
}
