//! Reading variables: through namerefs, and by subscript.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::{Attributes, Place, Value, Variable, Where};
use crate::flow::Flow;
use crate::name::Name;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, Reference};

const MOST_NAMEREFS: usize = 8;

/// An evaluated subscript.
#[derive(Clone)]
pub(crate) enum Key {
    Index(i64),
    Text(Vec<u8>),
}

impl Key {
    /// Before the first index, or the empty key.
    pub(super) fn is_impossible(&self) -> bool {
        match self {
            Self::Index(index) => *index < 0,
            Self::Text(text) => text.is_empty(),
        }
    }
}

impl Value {
    pub(crate) fn element(&self, key: &Key) -> Option<&[u8]> {
        match (self, key) {
            (Self::Indexed(array), Key::Index(index)) => array.get(*index),
            (Self::Associative(array), Key::Text(key)) => array.get(key),
            (Self::Scalar(text), Key::Index(0)) => Some(text),
            _ => None,
        }
    }
}

impl Shell {
    /// The variable of this very name: a nameref is not followed.
    #[inline]
    pub(crate) fn variable(&self, name: &Name) -> Option<Cow<'_, Variable>> {
        self.variables.get(name).map(|variable| self.settled(variable))
    }

    #[inline]
    pub(crate) fn settled<'a>(&self, variable: &'a Variable) -> Cow<'a, Variable> {
        match variable.value {
            Value::Dynamic(dynamic) => {
                Cow::Owned(Variable { value: self.dynamic_value(dynamic), attributes: variable.attributes })
            }
            _ => Cow::Borrowed(variable),
        }
    }

    /// The text of an ordinary, set variable. `None` says only that the general way must be taken.
    #[inline]
    pub(crate) fn plain_text(&self, name: &Name) -> Option<&[u8]> {
        match self.variables.get(name)? {
            Variable { value: Value::Scalar(text), attributes } if !attributes.has(Attributes::NAMEREF) => Some(text),
            _ => None,
        }
    }

    /// What the chain of namerefs from `name` ends in. `None` if `name` is no nameref, or one with no target yet.
    #[inline]
    pub(crate) fn nameref_target(&mut self, name: &Name) -> Flow<Option<Reference>> {
        if self.is_nameref(name) { self.follow_namerefs(name) } else { Ok(None) }
    }

    #[inline]
    pub(crate) fn is_nameref(&self, name: &Name) -> bool {
        self.variables.get(name).is_some_and(|variable| variable.has(Attributes::NAMEREF))
    }

    fn follow_namerefs(&mut self, name: &Name) -> Flow<Option<Reference>> {
        let mut target = None;
        for _ in 0..=MOST_NAMEREFS {
            let current = match &target {
                None => name,
                Some(Reference::Variable(name)) => name,
                Some(_) => return Ok(target),
            };
            let nameref = self.variables.get(current).filter(|variable| variable.has(Attributes::NAMEREF));
            let Some(text) = nameref.and_then(|variable| variable.value.as_scalar()).filter(|text| !text.is_empty())
            else {
                return Ok(target);
            };
            let text = self.buffers.copy(text);
            match self.parse_reference(&text)? {
                Some(Reference::Positional(_) | Reference::Special(_)) | None => {
                    return Err(self.fail(format_args!("`{}': not a valid identifier", text.as_bstr())));
                }
                reference => target = reference,
            }
        }
        self.report(format_args!("warning: {name}: circular name reference"));
        Ok(Some(Reference::Variable(Name::fixed(""))))
    }

    /// The name of the variable that `name` stands for, as an array.
    #[inline]
    pub(crate) fn resolve_name<'a>(&mut self, name: &'a Name) -> Flow<Cow<'a, Name>> {
        Ok(match self.nameref_target(name)? {
            None => Cow::Borrowed(name),
            Some(Reference::Variable(target)) => Cow::Owned(target),
            Some(_) => Cow::Owned(Name::fixed("")),
        })
    }

    /// Reads `name`, `name[subscript]` and the like out of a string.
    pub(crate) fn parse_reference(&mut self, text: &[u8]) -> Flow<Option<Reference>> {
        if let Some(name) = Name::parse(text) {
            return Ok(Some(Reference::Variable(name)));
        }
        Ok(self.parse_whole(text, |parser| parser.reference())?.flatten())
    }

    /// Evaluates a subscript of `name`. A negative index is counted from the end, and stays negative if too far.
    pub(crate) fn key(&mut self, name: &Name, scope: Where, subscript: &Arithmetic) -> Flow<Key> {
        if self.is_associative(name, scope) {
            return self.expand_text(&subscript.parts).map(Key::Text);
        }
        let index = self.evaluate(subscript)?;
        Ok(self.index_key(name, index))
    }

    pub(crate) fn index_key(&self, name: &Name, index: i64) -> Key {
        let end = || self.variable(name).map_or(0, |variable| variable.value.end());
        Key::Index(if index < 0 { index + end() } else { index })
    }

    pub(crate) fn is_associative(&self, name: &Name, scope: Where) -> bool {
        self.variables.get_at(name, scope).is_some_and(|variable| matches!(variable.value, Value::Associative(_)))
    }

    pub(crate) fn read_place(&self, place: &Place) -> Option<Vec<u8>> {
        let variable = self.settled(self.variables.get_at(&place.name, place.scope)?);
        match &place.key {
            None => variable.value.as_scalar(),
            Some(key) if key.is_impossible() => {
                self.report(format_args!("{}: bad array subscript", place.name));
                None
            }
            Some(key) => variable.value.element(key),
        }
        .map(|text| self.buffers.copy(text))
    }
}
