//! An alias is read as a copy of its anchor's value. Before aliases are written out, the copies catch up with edits.

use std::rc::Rc;

use tenantbox_command::Budget;

use super::layout::Layout;
use crate::exception::Result;
use crate::value::{Object, Text, Value, path};

pub fn refresh_aliases(budget: &Budget, value: &Value) -> Result<Value> {
    Ok(refresh(budget, value, &mut Object::default())?.unwrap_or_else(|| value.clone()))
}

/// The container with its aliases brought up to date, if any was not.
fn refresh(budget: &Budget, container: &Value, anchors: &mut Object) -> Result<Option<Value>> {
    let mut fresh = None;
    for (position, member) in container.children().into_iter().flatten().enumerate() {
        budget.poll()?;
        let key = container.key_at(position);
        let slot = Layout::slot(container, &key);
        let new = match slot.filter(|slot| slot.holds(member)) {
            Some(slot) if slot.is_inherited => None,
            Some(slot) if let Some(alias) = &slot.alias => {
                anchors.get(alias).filter(|new| !new.is_identical(member)).cloned()
            }
            _ if member.is_container() => budget.nest(|| refresh(budget, member, anchors))?,
            _ => None,
        };
        if let Some(anchor) = slot.and_then(|slot| slot.look.anchor.clone()) {
            anchors.insert(anchor, new.as_ref().unwrap_or(member).clone());
        }
        if let Some(new) = new {
            path::set(budget, fresh.get_or_insert_with(|| container.clone()), &[key], new)?;
        }
    }
    Ok(inherit_again(fresh.as_ref().unwrap_or(container), anchors).or(fresh))
}

fn inherit_again(container: &Value, anchors: &Object) -> Option<Value> {
    let (object, layout) = (container.as_object()?, Layout::of(container)?);
    let sources = layout.merge.as_ref()?.aliases.iter().map(|alias| anchors.get(alias)?.as_object());
    let sources: Vec<&Object> = sources.collect::<Option<_>>()?;
    let inherited = |key: &Text| sources.iter().find_map(|source| source.get(key));
    let kept = object.entries().iter().filter_map(|(key, value)| {
        let is_own = !layout.field(key).is_some_and(|slot| slot.is_inherited && slot.holds(value));
        Some((key.clone(), if is_own { value } else { inherited(key)? }.clone()))
    });
    let is_new = |key: &&Text| object.get(key).is_none() && layout.field(key).is_none();
    let added = sources.iter().flat_map(|source| source.keys()).filter(is_new);
    let mut fresh: Object = kept.chain(added.filter_map(|key| Some((key.clone(), inherited(key)?.clone())))).collect();
    fresh.layout = Some(Rc::clone(layout));
    Some(fresh.into())
}
