//! `${...}`: finding the parameter's value, and the operations that depend on whether it has one.

use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::Budget;

use super::Context;
use super::output::Output;
use crate::flow::{Flow, Unwind};
use crate::name::Name;
use crate::options::Flag;
use crate::shell::Shell;
use crate::syntax::ast::{Fallback, Operation, Parameter, Part, Reference};
use crate::text::decimal;
use crate::variables::{Attributes, Key, Value, Where};

/// What a parameter stands for.
pub(super) enum Expansion {
    Unset,
    One(Vec<u8>),
    /// `joined` is for `$*` and `${name[*]}`.
    Many {
        items: Vec<Vec<u8>>,
        joined: bool,
    },
}

impl From<Option<Vec<u8>>> for Expansion {
    fn from(text: Option<Vec<u8>>) -> Self {
        text.map_or(Self::Unset, Self::One)
    }
}

impl Expansion {
    pub(super) fn try_map(self, budget: &Budget, mut change: impl FnMut(Vec<u8>) -> Flow<Vec<u8>>) -> Flow<Self> {
        let mut change = |text| {
            budget.poll()?;
            change(text)
        };
        Ok(match self {
            Self::Unset => Self::Unset,
            Self::One(text) => Self::One(change(text)?),
            Self::Many { items, joined } => {
                Self::Many { items: items.into_iter().map(change).collect::<Flow<_>>()?, joined }
            }
        })
    }

    fn write_to(self, shell: &Shell, output: &mut Output, context: Context) -> Flow<()> {
        match self {
            Self::Unset => Ok(()),
            Self::One(text) => output.push(shell, &text, context).map(|()| shell.buffers.give_back(text)),
            Self::Many { items, joined } => output.push_list(shell, items.into_iter(), joined, context),
        }
    }
}

impl Shell {
    pub(super) fn expand_variable(&mut self, name: &Name, context: Context, output: &mut Output) -> Flow<()> {
        match self.fetch_variable(name)? {
            Expansion::Unset if self.options.has(Flag::NO_UNSET) => Err(self.unbound(name)),
            value => value.write_to(self, output, context),
        }
    }

    pub(super) fn expand_parameter(
        &mut self,
        parameter: &Parameter,
        context: Context,
        output: &mut Output,
    ) -> Flow<()> {
        let target = if parameter.indirect { self.indirect_reference(&parameter.reference)? } else { None };
        let reference = target.as_ref().unwrap_or(&parameter.reference);
        let has_no_target = parameter.indirect && target.is_none();
        let value = match (&parameter.operation, reference) {
            (Operation::Value, Reference::Variable(name)) if has_no_target && self.is_nameref(name) => {
                self.nameref_name(name)?
            }
            (Operation::Value, Reference::Elements { name, joined }) if !has_no_target => {
                let name = self.resolve_name(name)?;
                let variable = self.variable(&name);
                let items = variable.as_ref().map(|variable| variable.value.values()).unwrap_or_default();
                return output.push_list(self, items.into_iter(), *joined, context);
            }
            (Operation::Value, Reference::Special(sigil @ (b'@' | b'*'))) if !has_no_target => {
                return output.push_list(self, self.positional.iter(), *sigil == b'*', context);
            }
            (Operation::Names { joined: true }, Reference::Variable(prefix)) => {
                Expansion::One(bstr::join(self.ifs().joiner(), self.names_starting(prefix)))
            }
            (Operation::Keys, Reference::Elements { name, joined: true })
                if self.ifs().joiner().is_empty() && context != Context::Quoted =>
            {
                Expansion::One(bstr::join(" ", self.with_value(name, Value::keys)?))
            }
            (Operation::Names { joined }, Reference::Variable(prefix)) => {
                Expansion::Many { items: self.names_starting(prefix), joined: *joined }
            }
            (Operation::Keys, Reference::Elements { name, joined }) => {
                Expansion::Many { items: self.with_value(name, Value::keys)?, joined: *joined }
            }
            (Operation::Length, _) => {
                let length = self.length(reference)?;
                return output.push(self, itoa::Buffer::new().format(length).as_bytes(), context);
            }
            (Operation::Slice { offset, length }, _) if !has_no_target => {
                self.slice(reference, offset, length.as_ref())?
            }
            (Operation::Fallback { kind, if_empty, word }, _) => {
                let value = if has_no_target { Expansion::Unset } else { self.fetch(reference)? };
                let is_missing = self.is_missing(&value, *if_empty, context);
                match (kind, is_missing) {
                    (Fallback::Default, true) | (Fallback::Alternative, false) => {
                        return self.expand_parts(
                            word,
                            if context == Context::Quoted { context } else { Context::Substituted },
                            output,
                        );
                    }
                    (Fallback::Assign, true) => self.assign_fallback(reference, word)?,
                    (Fallback::Error, true) => return Err(self.missing_parameter(reference, word, *if_empty)?),
                    (Fallback::Alternative, true) if !matches!(&value, Expansion::Many { items, .. } if items.is_empty()) => {
                        Expansion::Unset
                    }
                    _ => value,
                }
            }
            _ if has_no_target && self.options.has(Flag::NO_UNSET) => {
                return Err(self.unbound(format_args!("!{}", describe(reference))));
            }
            _ if has_no_target => Expansion::Unset,
            (operation, _) => {
                let value = self.fetch_set(reference)?;
                self.operate(operation, reference, value)?
            }
        };
        value.write_to(self, output, context)
    }

    /// What `${!reference}` refers to. `None` for a nameref, and for a parameter that has no value.
    fn indirect_reference(&mut self, reference: &Reference) -> Flow<Option<Reference>> {
        if matches!(reference, Reference::Variable(name) if self.is_nameref(name)) {
            return Ok(None);
        }
        let text = match (self.fetch(reference)?, reference) {
            (Expansion::One(text), _) => text,
            (Expansion::Many { items, .. }, _) if !items.is_empty() => bstr::join(" ", items),
            (_, Reference::Variable(name) | Reference::Element(name, _) | Reference::Elements { name, .. })
                if self.variables.get(name).is_none() =>
            {
                return Err(self.fail_plainly(format_args!("{}: invalid indirect expansion", describe(reference))));
            }
            _ => return Ok(None),
        };
        let target = self.parse_reference(&text)?;
        target.map(Some).ok_or_else(|| self.fail_plainly(format_args!("{}: invalid variable name", text.as_bstr())))
    }

    fn nameref_name(&mut self, name: &Name) -> Flow<Expansion> {
        Ok(self.nameref_target(name)?.map(|target| describe(&target).into_bytes()).into())
    }

    fn names_starting(&self, prefix: &Name) -> Vec<Vec<u8>> {
        let variables =
            self.variables.sorted().into_iter().filter(|(_, variable)| !matches!(variable.value, Value::Unset));
        variables
            .map(|(name, _)| name.as_bytes())
            .filter(|name| name.starts_with(prefix.as_bytes()))
            .map(<[u8]>::to_vec)
            .collect()
    }

    /// Looks at the value that `name` stands for, without copying it.
    pub(crate) fn with_value<T>(&mut self, name: &Name, look: impl FnOnce(&Value) -> T) -> Flow<T> {
        let name = self.resolve_name(name)?;
        let variable = self.variable(&name);
        Ok(look(variable.as_ref().map_or(&Value::Unset, |variable| &variable.value)))
    }

    fn fetch_variable(&mut self, name: &Name) -> Flow<Expansion> {
        match self.nameref_target(name)? {
            Some(target) => self.deeper(|shell| shell.fetch(&target)),
            None => {
                Ok(self.variable(name).and_then(|variable| Some(self.buffers.copy(variable.value.as_scalar()?))).into())
            }
        }
    }

    pub(super) fn fetch(&mut self, reference: &Reference) -> Flow<Expansion> {
        Ok(match reference {
            Reference::Variable(name) => self.fetch_variable(name)?,
            Reference::Element(name, subscript) => {
                let name = self.resolve_name(name)?;
                let place = self.place(&name, Some(subscript))?;
                self.read_place(&place).into()
            }
            Reference::Elements { name, joined } => {
                let items = self.with_value(name, |value| value.values().into_iter().map(<[u8]>::to_vec).collect())?;
                Expansion::Many { items, joined: *joined }
            }
            Reference::Positional(0) => Expansion::One(self.script.name.clone()),
            Reference::Positional(number) => self.positional.get(number - 1).map(|text| self.buffers.copy(text)).into(),
            Reference::Special(sigil @ (b'@' | b'*')) => {
                Expansion::Many { items: self.positional.iter().cloned().collect(), joined: *sigil == b'*' }
            }
            Reference::Special(b'#') => Expansion::One(decimal(self.positional.len())),
            Reference::Special(b'?') => Expansion::One(decimal(self.status)),
            Reference::Special(b'$') => Expansion::One(decimal(self.script.pid)),
            Reference::Special(b'!') => self.last_background.map(decimal).into(),
            Reference::Special(_) => {
                Expansion::One([self.options.letters(), self.script.origin.letter().into()].concat())
            }
        })
    }

    /// Like `fetch`, but with `set -u` an unset parameter is an error.
    pub(super) fn fetch_set(&mut self, reference: &Reference) -> Flow<Expansion> {
        match self.fetch(reference)? {
            Expansion::Unset if self.options.has(Flag::NO_UNSET) => Err(self.unbound(match reference {
                Reference::Positional(_) | Reference::Special(_) => format!("${}", describe(reference)),
                _ => describe(reference),
            })),
            value => Ok(value),
        }
    }

    pub(crate) fn is_set(&mut self, reference: &Reference) -> Flow<bool> {
        match reference {
            Reference::Special(_) => Ok(false),
            // In an associative array, `@` is a key like any other.
            Reference::Elements { name, joined } if self.is_associative(name, Where::Visible) => self
                .with_value(name, |value| value.element(&Key::Text(vec![if *joined { b'*' } else { b'@' }])).is_some()),
            _ => self.fetch(reference).map(|value| !self.is_missing(&value, false, Context::Bare)),
        }
    }

    pub(crate) fn length(&mut self, reference: &Reference) -> Flow<usize> {
        let value = match reference {
            Reference::Variable(name) if self.plain_text(name).is_some() => return self.length_of_variable(name),
            Reference::Special(b'@' | b'*') => return Ok(self.positional.len()),
            Reference::Elements { name, .. }
                if self.variables.get(name).is_none_or(|variable| variable.has(Attributes::DECLARED_ONLY))
                    && self.options.has(Flag::NO_UNSET) =>
            {
                return Err(self.unbound(name));
            }
            Reference::Elements { name, .. } => return self.with_value(name, Value::count),
            Reference::Element(name, subscript) if self.variables.get(name).is_some() => {
                let place = self.writable_place(name, Some(subscript))?;
                self.read_place(&place).into()
            }
            _ => self.fetch_set(reference)?,
        };
        Ok(match value {
            Expansion::Unset => 0,
            Expansion::One(text) => self.length_of(&text)?,
            Expansion::Many { items, .. } => items.len(),
        })
    }

    fn is_missing(&self, value: &Expansion, if_empty: bool, context: Context) -> bool {
        match value {
            Expansion::Unset => true,
            Expansion::One(text) => if_empty && text.is_empty(),
            Expansion::Many { items, joined } => {
                let joins_to_nothing =
                    items.len() == 1 || (*joined && context == Context::Quoted && self.ifs().joiner().is_empty());
                items.is_empty() || (if_empty && joins_to_nothing && items.iter().all(Vec::is_empty))
            }
        }
    }

    fn assign_fallback(&mut self, reference: &Reference, word: &[Part]) -> Flow<Expansion> {
        let text = self.expand_text(word)?;
        let place = match reference {
            Reference::Variable(name) => self.place(name, None)?,
            Reference::Element(name, subscript) => self.writable_place(name, Some(subscript))?,
            Reference::Elements { .. } => {
                return Err(self.fail_plainly(format_args!("{}: bad array subscript", describe(reference))));
            }
            _ => return Err(self.fail_plainly(format_args!("${}: cannot assign in this way", describe(reference)))),
        };
        self.store(&place, text, false)?;
        Ok(self.read_place(&place).into())
    }

    fn missing_parameter(&mut self, reference: &Reference, word: &[Part], if_empty: bool) -> Flow<Unwind> {
        let message = match () {
            () if !word.is_empty() => self.expand_text(word)?,
            () if if_empty => b"parameter null or not set".to_vec(),
            () => b"parameter not set".to_vec(),
        };
        Ok(self.fatal(format_args!("{}: {}", describe(reference), message.as_bstr())))
    }

    pub(crate) fn unbound(&self, name: impl Display) -> Unwind {
        self.fatal(format_args!("{name}: unbound variable"))
    }
}

fn describe(reference: &Reference) -> String {
    match reference {
        Reference::Variable(name) => name.to_string(),
        Reference::Element(name, subscript) => format!("{name}[{}]", subscript.source.as_bstr()),
        Reference::Elements { name, joined } => format!("{name}[{}]", if *joined { '*' } else { '@' }),
        Reference::Positional(number) => number.to_string(),
        Reference::Special(sigil) => char::from(*sigil).to_string(),
    }
}
