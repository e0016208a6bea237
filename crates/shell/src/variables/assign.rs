//! Assigning to variables, with all that their attributes ask for.

use std::borrow::Cow;
use std::sync::Arc;

use bstr::ByteSlice;

use super::{Attributes, Key, Value, Where};
use crate::flow::{Flow, Unwind};
use crate::name::{Name, known};
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Arithmetic, CaseChange, Reference};
use crate::text::decimal;

/// A variable or one of its elements, with namerefs and the subscript worked out.
pub(crate) struct Place<'a> {
    pub name: Cow<'a, Name>,
    pub key: Option<Key>,
    pub scope: Where,
}

/// An expanded element of `name=(...)`. The key is text, since what it means depends on the array.
#[derive(Clone)]
pub(crate) struct Element {
    pub key: Option<Vec<u8>>,
    pub append: bool,
    pub value: Vec<u8>,
}

impl Element {
    pub(crate) fn plain(value: Vec<u8>) -> Self {
        Self { key: None, append: false, value }
    }
}

impl Shell {
    pub(crate) fn place<'a>(&mut self, name: &'a Name, subscript: Option<&Arithmetic>) -> Flow<Place<'a>> {
        let name = match (self.nameref_target(name)?, subscript) {
            (None, _) => Cow::Borrowed(name),
            (Some(Reference::Variable(target)), _) => Cow::Owned(target),
            (Some(Reference::Element(target, subscript)), None) => {
                let key = self.deeper(|shell| shell.key(&target, Where::Visible, &subscript))?;
                return Ok(Place { name: Cow::Owned(target), key: Some(key), scope: Where::Visible });
            }
            (Some(_), _) => {
                let target = self.variables.text(name).unwrap_or_default().as_bstr();
                return Err(self.fail(format_args!("`{target}': not a valid identifier")));
            }
        };
        let key = subscript.map(|subscript| self.key(&name, Where::Visible, subscript)).transpose()?;
        Ok(Place { name, key, scope: Where::Visible })
    }

    /// Like `place`, but an element that cannot exist is an error, which quotes the subscript as written.
    pub(crate) fn writable_place<'a>(&mut self, name: &'a Name, subscript: Option<&Arithmetic>) -> Flow<Place<'a>> {
        let place = self.place(name, subscript)?;
        match subscript.filter(|_| place.key.as_ref().is_some_and(Key::is_impossible)) {
            Some(subscript) => {
                Err(self.fail_plainly(format_args!("{name}[{}]: bad array subscript", subscript.source.as_bstr())))
            }
            None => Ok(place),
        }
    }

    /// The place that a builtin's argument names, such as `a[i]` in `read 'a[i]'`.
    pub(crate) fn place_named(&mut self, text: &[u8]) -> Flow<Place<'static>> {
        let (name, subscript) = match self.parse_reference(text)? {
            Some(Reference::Variable(name)) => (name, None),
            Some(Reference::Element(name, subscript)) => (name, Some(subscript)),
            _ => return Err(self.invalid_identifier(text)),
        };
        let Place { name, key, scope } = self.writable_place(&name, subscript.as_ref())?;
        Ok(Place { name: Cow::Owned(name.into_owned()), key, scope })
    }

    /// `name=text`
    #[inline]
    pub(crate) fn set(&mut self, name: &Name, text: &[u8]) -> Flow<()> {
        self.set_spelling(name, text, None)
    }

    pub(crate) fn set_number(&mut self, name: &Name, number: i64) -> Flow<()> {
        self.set_spelling(name, itoa::Buffer::new().format(number).as_bytes(), Some(number))
    }

    #[inline]
    fn set_spelling(&mut self, name: &Name, text: &[u8], number: Option<i64>) -> Flow<()> {
        let is_done = self.assigns_plainly(name) && self.variables.replace_text(name, text, number);
        if is_done { Ok(()) } else { self.set_generally(name, text, false) }
    }

    /// `name+=text`
    pub(crate) fn append(&mut self, name: &Name, text: &[u8]) -> Flow<()> {
        if self.assigns_plainly(name)
            && let Some(old) = self.variables.growing_text(name)
        {
            self.budget.grow(old, text.len())?;
            old.extend_from_slice(text);
            return Ok(());
        }
        self.set_generally(name, text, true)
    }

    #[inline]
    pub(crate) fn assigns_plainly(&self, name: &Name) -> bool {
        !self.options.has(Flag::ALL_EXPORT) && !is_watched(name)
    }

    fn set_generally(&mut self, name: &Name, text: &[u8], append: bool) -> Flow<()> {
        let place = self.place(name, None)?;
        self.store(&place, self.buffers.copy(text), append)
    }

    pub(crate) fn store(&mut self, place: &Place, text: Vec<u8>, append: bool) -> Flow<()> {
        let name = &*place.name;
        let existing = self.variables.get_at(name, place.scope);
        let attributes = existing.map_or(Attributes::NONE, |variable| variable.attributes);
        self.check_writable(name, attributes)?;
        if let Some(&Value::Dynamic(dynamic)) = existing.map(|variable| &variable.value) {
            self.assign_dynamic(name, dynamic, &text);
            return Ok(());
        }
        match &place.key {
            Some(key) if key.is_impossible() => return Err(self.fail(format_args!("{name}: bad array subscript"))),
            _ if attributes.has(Attributes::NAMEREF) && !append && !text.is_empty() => {
                self.check_nameref_target(&text)?
            }
            _ => {}
        }
        let is_integer = attributes.has(Attributes::INTEGER);
        let text = match () {
            () if is_integer => {
                let old = append.then(|| self.read_place(place)).flatten();
                let old = old.map_or(Ok(0), |old| self.evaluate_text(&old))?;
                decimal(old.wrapping_add(self.evaluate_text(&text)?))
            }
            () if attributes.has(Attributes::UPPERCASE) => self.change_case(text, CaseChange::Upper)?,
            () if attributes.has(Attributes::LOWERCASE) => self.change_case(text, CaseChange::Lower)?,
            () => text,
        };
        let variable = self.variables.bind(name, place.scope);
        variable.attributes = attributes.without(Attributes::DECLARED_ONLY);
        if let Some(slot) = variable.value.element_mut(place.key.as_ref()) {
            if append && !is_integer {
                self.budget.grow(slot, text.len())?;
                slot.extend_from_slice(&text);
            } else {
                self.buffers.give_back(std::mem::replace(slot, text));
            }
        }
        if self.options.has(Flag::ALL_EXPORT) && place.key.is_none() {
            self.variables.change_attributes(name, place.scope, Attributes::EXPORT, Attributes::NONE);
        }
        self.note_change(name);
        Ok(())
    }

    /// `name=(...)`, or with `append`, `name+=(...)`.
    pub(crate) fn store_array(&mut self, name: &Name, scope: Where, elements: Vec<Element>, append: bool) -> Flow<()> {
        let attributes = self.variables.get_at(name, scope).map_or(Attributes::NONE, |variable| variable.attributes);
        self.check_writable(name, attributes)?;
        let variable = self.variables.bind(name, scope);
        variable.attributes = attributes.without(Attributes::DECLARED_ONLY.with(Attributes::NAMEREF));
        match &mut variable.value {
            Value::Associative(array) => {
                if !append {
                    *array = Arc::default();
                }
                return self.store_associative(name, scope, elements);
            }
            value if append => value.make_array(),
            value => *value = Value::list([]),
        }
        let mut next = variable.value.end();
        for element in elements {
            self.budget.poll()?;
            let key = match &element.key {
                Some(text) => self.evaluate_text(text).map(|index| self.index_key(name, index))?,
                None => Key::Index(next),
            };
            if let Key::Index(index) = key {
                next = index.saturating_add(1);
            }
            self.store(&Place { name: Cow::Borrowed(name), key: Some(key), scope }, element.value, element.append)?;
        }
        Ok(())
    }

    /// Without keys, the elements are keys and values in turn.
    fn store_associative(&mut self, name: &Name, scope: Where, elements: Vec<Element>) -> Flow<()> {
        let is_pairs = elements.first().is_some_and(|element| element.key.is_none());
        let mut elements = elements.into_iter();
        while let Some(Element { key, append, value }) = elements.next() {
            self.budget.poll()?;
            let (key, value) = match key {
                Some(key) => (key, value),
                None if is_pairs => (value, elements.next().map(|element| element.value).unwrap_or_default()),
                None => {
                    self.report(format_args!(
                        "{name}: {}: must use subscript when assigning associative array",
                        value.as_bstr()
                    ));
                    continue;
                }
            };
            self.store(&Place { name: Cow::Borrowed(name), key: Some(Key::Text(key)), scope }, value, append)?;
        }
        Ok(())
    }

    pub(crate) fn check_writable(&self, name: &Name, attributes: Attributes) -> Flow<()> {
        match () {
            // The empty name is where a circle of namerefs leads, and has been reported.
            () if name.as_bytes().is_empty() => Err(Unwind::Failed),
            () if attributes.has(Attributes::READONLY) => {
                Err(self.fail_plainly(format_args!("{name}: readonly variable")))
            }
            () => Ok(()),
        }
    }

    pub(crate) fn check_nameref_target(&mut self, text: &[u8]) -> Flow<()> {
        match self.parse_reference(text)? {
            Some(Reference::Positional(_) | Reference::Special(_)) | None => {
                Err(self.fail(format_args!("`{}': invalid variable name for name reference", text.as_bstr())))
            }
            Some(_) => Ok(()),
        }
    }

    /// What follows from setting or unsetting a variable that the shell keeps state about.
    pub(crate) fn note_change(&mut self, name: &Name) {
        if *name == known::OPTIND {
            self.getopts_offset = 0;
        } else if *name == known::PATH {
            self.hashed = Default::default();
        } else if *name == known::GLOBIGNORE {
            self.options.set(Flag::DOT_GLOB, self.variables.text(name).is_some_and(|patterns| !patterns.is_empty()));
        }
    }
}

#[inline]
fn is_watched(name: &Name) -> bool {
    [&known::OPTIND, &known::PATH, &known::GLOBIGNORE].iter().any(|watched| watched.hash() == name.hash())
}

impl Value {
    /// Made empty if it is unset. `None` if evaluating the key changed the kind of array.
    fn element_mut(&mut self, key: Option<&Key>) -> Option<&mut Vec<u8>> {
        match key {
            Some(_) => self.make_array(),
            None if matches!(self, Self::Unset) => *self = Self::Scalar(Vec::new()),
            None => {}
        }
        match (self, key) {
            (Self::Scalar(text), _) => Some(text),
            (Self::Indexed(array), None) => Some(Arc::make_mut(array).entry(0)),
            (Self::Indexed(array), Some(Key::Index(index))) => Some(Arc::make_mut(array).entry(*index)),
            (Self::Associative(array), None) => Some(Arc::make_mut(array).entry(b"0")),
            (Self::Associative(array), Some(Key::Text(key))) => Some(Arc::make_mut(array).entry(key)),
            _ => None,
        }
    }

    pub(crate) fn remove(&mut self, key: &Key) {
        match (self, key) {
            (Self::Indexed(array), Key::Index(index)) => Arc::make_mut(array).remove(*index),
            (Self::Associative(array), Key::Text(key)) => Arc::make_mut(array).remove(key),
            _ => {}
        }
    }
}
