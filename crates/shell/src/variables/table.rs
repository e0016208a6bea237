//! Dynamic scope with lookups that do not depend on its depth: each name has a stack of bindings.

use std::sync::Arc;

use tenantbox_command::Env;
use tenantbox_command::characters::Ruler;

use super::slots::{Notes, Slot, Slots};
use super::{Attributes, Value, Variable};
use crate::name::Name;
use crate::options::Options;
use crate::text::plain_number;

#[derive(Clone, Default)]
pub(crate) struct Variables {
    slots: Slots,
    scopes: Arc<Vec<Scope>>,
    /// Kept until an exported variable changes.
    exported: Option<Env>,
}

#[derive(Clone)]
struct Scope {
    kind: ScopeKind,
    names: Vec<Name>,
    /// What `local -` saved.
    options: Option<Options>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ScopeKind {
    Function,
    /// The `name=value` words in front of a command.
    Prefix,
    /// The variables that the host gave for one call.
    Call,
}

/// Which binding of a name is meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Where {
    /// The one in sight, or else a new global one.
    Visible,
    Global,
    /// The one in the innermost scope of this kind.
    Innermost(ScopeKind),
}

impl Variables {
    /// For any change, so it drops what was worked out from the slot.
    #[inline]
    fn slot_mut(&mut self, name: &Name) -> &mut Slot {
        let slot = self.slots.get_mut(name);
        if slot.bindings.iter().rev().take(2).any(|(_, variable)| variable.has(Attributes::EXPORT)) {
            self.exported = None;
        }
        slot.notes = Notes::default();
        slot
    }

    #[inline]
    pub(crate) fn get(&self, name: &Name) -> Option<&Variable> {
        self.slots.get(name)?.bindings.last().map(|(_, variable)| variable)
    }

    pub(crate) fn get_at(&self, name: &Name, place: Where) -> Option<&Variable> {
        let Some(level) = self.level(place) else { return self.get(name) };
        let bindings = &self.slots.get(name)?.bindings;
        bindings.binary_search_by_key(&level, |(level, _)| *level).ok().map(|index| &bindings[index].1)
    }

    /// The text of a plain variable that the shell itself consults, such as `IFS`.
    #[inline]
    pub(crate) fn text(&self, name: &Name) -> Option<&[u8]> {
        self.get(name)?.value.as_scalar()
    }

    /// The value of an ordinary variable that holds a plain number.
    #[inline]
    pub(crate) fn number(&self, name: &Name) -> Option<i64> {
        let slot = self.slots.get(name)?;
        slot.notes.number.or_else(|| match slot.bindings.last()? {
            (_, Variable { value: Value::Scalar(text), attributes }) if !attributes.has(Attributes::NAMEREF) => {
                plain_number(text)
            }
            _ => None,
        })
    }

    /// Does nothing, and says so, unless the variable has text and no attributes. `number` is what `text` spells.
    #[inline]
    pub(crate) fn replace_text(&mut self, name: &Name, text: &[u8], number: Option<i64>) -> bool {
        let slot = self.slots.get_mut(name);
        let Some(old) = plain_text(&mut slot.bindings) else { return false };
        old.clear();
        old.extend_from_slice(text);
        slot.notes = Notes { number, ..Notes::default() };
        true
    }

    /// The text of a variable that has no attributes, to add to.
    #[inline]
    pub(crate) fn growing_text(&mut self, name: &Name) -> Option<&mut Vec<u8>> {
        let slot = self.slots.get_mut(name);
        slot.notes.number = None;
        plain_text(&mut slot.bindings)
    }

    /// What is known of the characters in the variable's text.
    pub(crate) fn ruler(&self, name: &Name) -> Ruler {
        self.slots.get(name).map(|slot| slot.notes.ruler).unwrap_or_default()
    }

    pub(crate) fn keep_ruler(&mut self, name: &Name, ruler: Ruler) {
        self.slots.get_mut(name).notes.ruler = ruler;
    }

    /// The binding, made if there is none. To change its attributes, use `change_attributes`.
    #[inline]
    pub(crate) fn bind(&mut self, name: &Name, place: Where) -> &mut Variable {
        let level = self.level(place);
        if let Some(level @ 1..) = level
            && self.get_at(name, place).is_none()
        {
            Arc::make_mut(&mut self.scopes)[level - 1].names.push(name.clone());
        }
        let bindings = &mut self.slot_mut(name).bindings;
        let found = match level {
            Some(level) => bindings.binary_search_by_key(&level, |(level, _)| *level),
            None => bindings.len().checked_sub(1).ok_or(0),
        };
        let index = found.unwrap_or_else(|index| {
            bindings.insert(index, (level.unwrap_or(0), Variable::default()));
            index
        });
        &mut bindings[index].1
    }

    /// Does nothing, and says so, unless the local is new and the bindings that it hides have no attributes.
    pub(crate) fn add_plain_local(&mut self, name: &Name, text: Vec<u8>) -> bool {
        let level = self.scopes.len();
        let slot = self.slots.get_mut(name);
        let is_hidden_plainly =
            |(bound_at, outer): &(usize, Variable)| *bound_at < level && outer.attributes == Attributes::NONE;
        let is_plain = slot.bindings.iter().rev().take(2).chain(slot.bindings.first()).all(is_hidden_plainly);
        match Arc::make_mut(&mut self.scopes).last_mut() {
            Some(scope) if is_plain && scope.kind == ScopeKind::Function => scope.names.push(name.clone()),
            _ => return false,
        }
        slot.bindings.push((level, Variable { value: Value::Scalar(text), attributes: Attributes::NONE }));
        slot.notes = Notes::default();
        true
    }

    pub(crate) fn change_attributes(&mut self, name: &Name, place: Where, add: Attributes, remove: Attributes) {
        if add.has(Attributes::EXPORT) {
            self.exported = None;
        }
        let variable = self.bind(name, place);
        variable.attributes = variable.attributes.without(remove).with(add);
    }

    /// Sets a variable whatever its attributes say.
    pub(crate) fn force(&mut self, name: &Name, value: Value) {
        let variable = self.bind(name, Where::Visible);
        variable.attributes = variable.attributes.without(Attributes::DECLARED_ONLY);
        variable.value = value;
    }

    pub(crate) fn export(&mut self, name: &Name, place: Where, text: &[u8]) {
        self.bind(name, place).value = Value::Scalar(text.to_vec());
        self.change_attributes(name, place, Attributes::EXPORT, Attributes::NONE);
    }

    /// A local of the running function stays local. Any other binding goes, and uncovers the one beneath.
    pub(crate) fn unset(&mut self, name: &Name) {
        let local_level = self.level(Where::Innermost(ScopeKind::Function)).filter(|&level| level > 0);
        let bindings = &mut self.slot_mut(name).bindings;
        match bindings.pop() {
            Some((level, _)) if Some(level) == local_level => bindings.push((level, Variable::default())),
            _ if bindings.is_empty() => self.slots.forget(name),
            _ => {}
        }
    }

    fn level(&self, place: Where) -> Option<usize> {
        match place {
            Where::Visible => None,
            Where::Global => Some(0),
            Where::Innermost(kind) => {
                Some(self.scopes.iter().rposition(|scope| scope.kind == kind).map_or(0, |index| index + 1))
            }
        }
    }

    /// Whether the visible binding comes from a `name=value` in front of a command.
    pub(crate) fn is_from_prefix(&self, name: &Name) -> bool {
        self.prefix_level(name).is_some()
    }

    /// Whether that command is within the running function, as in `name=value eval ...`.
    pub(crate) fn is_from_inner_prefix(&self, name: &Name) -> bool {
        self.prefix_level(name) > self.level(Where::Innermost(ScopeKind::Function))
    }

    /// Removes the binding that was put in front of the running function's call, for a local to replace.
    pub(crate) fn take_call_prefix(&mut self, name: &Name) -> Option<Variable> {
        let is_from_call =
            self.prefix_level(name).map(|level| level + 1) == self.level(Where::Innermost(ScopeKind::Function));
        is_from_call.then(|| self.slot_mut(name).bindings.pop()).flatten().map(|(_, variable)| variable)
    }

    fn prefix_level(&self, name: &Name) -> Option<usize> {
        let (level, _) = self.slots.get(name)?.bindings.last()?;
        (self.scopes.get(level.checked_sub(1)?)?.kind == ScopeKind::Prefix).then_some(*level)
    }

    pub(crate) fn push_scope(&mut self, kind: ScopeKind) {
        Arc::make_mut(&mut self.scopes).push(Scope { kind, names: Vec::new(), options: None });
    }

    /// Returns the options that were saved in it.
    pub(crate) fn pop_scope(&mut self) -> Option<Options> {
        let level = self.scopes.len();
        let scope = Arc::make_mut(&mut self.scopes).pop()?;
        for name in &scope.names {
            self.slot_mut(name).bindings.pop_if(|(bound_at, _)| *bound_at == level);
        }
        scope.options
    }

    pub(crate) fn save_options(&mut self, options: Options) {
        if let Some(scope) = Arc::make_mut(&mut self.scopes).iter_mut().rfind(|scope| scope.kind == ScopeKind::Function)
        {
            scope.options.get_or_insert(options);
        }
    }

    /// Moves a prefix binding down to the binding that it hides, so that it outlasts its command.
    pub(crate) fn keep_prefix_binding(&mut self, name: &Name) {
        if self.is_from_prefix(name)
            && let Some((_, kept)) = self.slot_mut(name).bindings.pop()
        {
            self.force(name, kept.value);
            self.change_attributes(name, Where::Visible, kept.attributes, Attributes::NONE);
        }
    }

    /// The visible bindings, by name.
    pub(crate) fn sorted(&self) -> Vec<(&Name, &Variable)> {
        let mut all: Vec<_> =
            self.slots.iter().filter_map(|slot| Some((&slot.name, &slot.bindings.last()?.1))).collect();
        all.sort_unstable_by_key(|(name, _)| name.as_bytes());
        all
    }

    pub(crate) fn held_bytes(&self) -> usize {
        let of_slot = |slot: &Slot| {
            let of_binding = |(_, variable): &(usize, Variable)| size_of::<Variable>() + variable.value.held_bytes();
            size_of::<Slot>() + slot.name.as_bytes().len() + slot.bindings.iter().map(of_binding).sum::<usize>()
        };
        let environment = self.exported.iter().flat_map(Env::iter).map(|(name, value)| name.len() + value.len());
        self.slots.iter().map(of_slot).chain(environment).sum()
    }

    /// Makes a clone cheap.
    pub(crate) fn share(&mut self) {
        self.slots.share();
    }

    /// Also works out the environment now, so that each clone need not.
    pub(crate) fn settle(&mut self) {
        self.share();
        self.exported();
    }

    pub(crate) fn exported(&mut self) -> &Env {
        let slots = &self.slots;
        self.exported.get_or_insert_with(|| {
            let mut entries: Vec<_> = slots.iter().filter_map(Slot::exported_entry).collect();
            entries.sort_unstable();
            entries.into_iter().collect()
        })
    }
}

#[inline]
fn plain_text(bindings: &mut [(usize, Variable)]) -> Option<&mut Vec<u8>> {
    match bindings.last_mut()? {
        (_, Variable { value: Value::Scalar(text), attributes: Attributes::NONE }) => Some(text),
        _ => None,
    }
}

impl Slot {
    /// A local with no value leaves the exported variable beneath it in the environment.
    fn exported_entry(&self) -> Option<(Vec<u8>, Vec<u8>)> {
        match self.bindings.iter().rfind(|(_, variable)| !matches!(variable.value, Value::Unset))? {
            (_, variable @ Variable { value: Value::Scalar(text), .. }) if variable.has(Attributes::EXPORT) => {
                Some((self.name.as_bytes().to_vec(), text.clone()))
            }
            _ => None,
        }
    }
}
