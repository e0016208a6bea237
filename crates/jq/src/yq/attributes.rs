//! Reading and setting what a node has beside its value: its place, tag, style, anchor and comments.

use std::rc::Rc;

use tenantbox_command::Budget;

use super::documents::detach;
use crate::builtins::{Builtin, defined, higher_order, node, of0, of2, of3};
use crate::exception::{Result, error};
use crate::program::Node;
use crate::run::{Filter, Machine, Trail};
use crate::value::{Object, Text, Value, path};
use crate::yaml::{Layout, Look, Slot, Style, default_tag, refresh_aliases, resolve, text_of};

/// Those that can be assigned to.
pub const ATTRIBUTES: [&str; 11] = [
    "style",
    "tag",
    "type",
    "anchor",
    "comments",
    "line_comment",
    "lineComment",
    "head_comment",
    "headComment",
    "foot_comment",
    "footComment",
];

/// Not an attribute, but set like one: it removes anchors, and writes out aliases.
const EXPLODE: &str = "_explode";

const STYLES: [(&str, Style); 6] = [
    ("", Style::Plain),
    ("single", Style::Single),
    ("double", Style::Double),
    ("literal", Style::Literal),
    ("folded", Style::Folded),
    ("flow", Style::Flow),
];

pub const BUILTINS: &[Builtin] = &[
    node("_located", 1, |arguments| Node::Located(arguments[0])),
    node("parent", 0, |_| Node::Parent),
    defined("parent", &["$levels"], "reduce range($levels) as $_ (.; parent)"),
    of0("path", |machine, _| Ok(machine.location.borrow().as_ref().map_or(Vec::new(), Trail::keys).into())),
    defined("key", &[], "path[-1:][]"),
    of0("tag", |machine, input| inspect(machine, &input, tag)),
    defined("type", &[], "tag"),
    defined("kind", &[], r#"{object: "map", array: "seq"}[type] // "scalar""#),
    of0("style", |machine, input| inspect(machine, &input, style)),
    of0("anchor", |machine, input| inspect(machine, &input, |value, slot| look(value, slot).anchor.clone())),
    of0("alias", |machine, input| inspect(machine, &input, |_, slot| slot.alias.clone())),
    of0("line_comment", |machine, input| inspect(machine, &input, line_comment)),
    of0("head_comment", |machine, input| inspect(machine, &input, head_comment)),
    of0("foot_comment", |_, input| Ok(uncomment(Layout::of(&input).map_or(&[], |layout| &layout.foot_comment)).into())),
    defined("lineComment", &[], "line_comment"),
    defined("headComment", &[], "head_comment"),
    defined("footComment", &[], "foot_comment"),
    defined("_assign_attribute", &["paths", "$name", "$value"], "_update_attribute(paths; $name; $value)"),
    defined(
        "_update_attribute",
        &["paths", "$name", "update"],
        "_documents
         | reduce path(paths) as $path (.;
             _set_attribute($path; $name; first(_located(getpath($path) | update), null)))",
    ),
    of3("_set_attribute", |machine, mut root, [keys, name, value]| {
        let setting = if value.is_null() { Text::default() } else { text_of(&value) };
        set_attribute(machine.budget, &mut root, path::keys(&keys)?, text_of(&name).as_str(), setting.as_str())?;
        Ok(root)
    }),
    defined("_assign_key", &["paths", "$new"], "_update_key(paths; $new)"),
    defined(
        "_update_key",
        &["paths", "update"],
        "_documents
         | reduce ([path(paths) | select(.[-1] | strings)] | reverse[]) as $path (.;
             getpath($path[:-1]) |= _rename($path[-1]; first($path[-1] | update | to_string)))",
    ),
    of2("_rename", |_, container, old, new| Ok(rename(container, &text_of(&old), &text_of(&new)))),
    defined("explode", &["paths"], r#"_documents | _refresh | _update_attribute(paths | ..; "_explode"; null)"#),
    of0("_refresh", |machine, input| refresh_aliases(machine.budget, &input)),
    higher_order("_collect", collect),
    higher_order("_styled", styled),
];

/// The slot that the trail ends at, unless `value` has been computed since.
pub fn slot_at<'a>(trail: &'a Trail, value: &Value) -> Option<&'a Slot> {
    let step = trail.steps().next()?;
    let member = match (&step.container, &step.key) {
        (Value::Object(object), Value::String(key)) => object.get(key)?,
        (Value::Array(items), Value::Number(index)) => items.get(index.rem_euclid(items.len() as f64) as usize)?,
        _ => return None,
    };
    Layout::slot(&step.container, &step.key).filter(|_| member.is_identical(value))
}

/// An attribute that is not there is the empty string.
fn inspect(machine: &Machine, input: &Value, read: fn(&Value, &Slot) -> Option<Text>) -> Result<Value> {
    let (location, blank) = (machine.location.borrow(), Slot::default());
    let slot = location.as_ref().and_then(|trail| slot_at(trail, input)).unwrap_or(&blank);
    Ok(read(input, slot).unwrap_or_default().into())
}

fn look<'a>(value: &'a Value, slot: &'a Slot) -> &'a Look {
    Layout::of(value).map_or(&slot.look, |layout| &layout.look)
}

fn tag(value: &Value, slot: &Slot) -> Option<Text> {
    let written = look(value, slot).tag.clone().filter(|tag| !tag.starts_with(b"!!") || slot.holds(value));
    written.or_else(|| Some(default_tag(value, slot.spelling.is_some() && slot.holds(value)).into()))
}

fn style(value: &Value, slot: &Slot) -> Option<Text> {
    STYLES.iter().find(|(_, style)| *style == look(value, slot).style).map(|(name, _)| Text::from(*name))
}

fn line_comment(_: &Value, slot: &Slot) -> Option<Text> {
    Some(uncomment(slot.line_comment.as_slice()))
}

fn head_comment(value: &Value, slot: &Slot) -> Option<Text> {
    let of_document = Layout::of(value).map(|layout| layout.leading_comment()).filter(|lines| !lines.is_empty());
    Some(uncomment(of_document.as_ref().unwrap_or(&slot.head_comment)))
}

fn uncomment(lines: &[Text]) -> Text {
    let bare = |line: &Text| line.as_str().trim_start().trim_start_matches('#').trim_start().to_string();
    lines.iter().map(bare).collect::<Vec<_>>().join("\n").trim_end().into()
}

fn comment(text: &str) -> Vec<Text> {
    text.lines().map(|line| if line.starts_with('#') { line.into() } else { format!("# {line}").into() }).collect()
}

fn set_attribute(budget: &Budget, root: &mut Value, keys: &[Value], name: &str, setting: &str) -> Result<()> {
    let Some((key, parents)) = keys.split_last() else {
        let mut slot = Slot::default();
        change(root, &mut slot, name, setting)?;
        if let Some(layout) =
            Layout::of_mut(root).filter(|_| matches!(name, "comments" | "head_comment" | "headComment"))
        {
            layout.preamble = slot.head_comment.iter().map(|line| format!("{line}\n")).collect::<String>().into();
        }
        return Ok(());
    };
    if name != EXPLODE && is_within_alias(budget, root, keys)? {
        return Ok(());
    }
    path::modify(budget, root, keys, &mut |_| Ok(()))?;
    path::modify(budget, root, parents, &mut |container| {
        let not_a_node = || error(format_args!("cannot set the {name} of a slice"));
        let mut value = path::index(budget, container, key)?;
        change(&mut value, slot_mut(container, key).ok_or_else(not_a_node)?, name, setting)?;
        path::set(budget, container, std::slice::from_ref(key), value)
    })
}

/// What an alias stands for gets its attributes where its anchor is.
fn is_within_alias(budget: &Budget, root: &Value, keys: &[Value]) -> Result<bool> {
    let mut container = root.clone();
    for key in keys {
        let member = path::index(budget, &container, key)?;
        let is_copy = |slot: &Slot| (slot.alias.is_some() || slot.is_inherited) && slot.holds(&member);
        if member.is_container() && Layout::slot(&container, key).is_some_and(is_copy) {
            return Ok(true);
        }
        container = member;
    }
    Ok(false)
}

/// The slot of a member that exists.
fn slot_mut<'a>(container: &'a mut Value, key: &Value) -> Option<&'a mut Slot> {
    let Some(items) = container.as_array() else { return Some(Layout::of_mut(container)?.field_mut(key.as_text()?)) };
    let position = key.as_number()?.rem_euclid(items.len() as f64) as usize;
    let layout = Layout::of(container).map(Rc::as_ref);
    let is_aligned =
        layout.is_some_and(|layout| layout.slots.len() == items.len()) && Layout::slot(container, key).is_some();
    let realigned = (!is_aligned).then(|| Layout::slots_for(layout, items));
    let layout = Layout::of_mut(container)?;
    layout.slots = realigned.unwrap_or_else(|| std::mem::take(&mut layout.slots));
    layout.slots.get_mut(position)
}

fn change(value: &mut Value, slot: &mut Slot, name: &str, setting: &str) -> Result<()> {
    let given = (!setting.is_empty()).then(|| Text::from(setting));
    match name {
        "style" => {
            let style = STYLES
                .iter()
                .find(|(name, _)| *name == setting)
                .ok_or_else(|| error(format_args!("unknown style {setting}")))?;
            change_look(value, slot, |look| look.style = style.1);
            slot.key_look.style = if setting.is_empty() { Style::Plain } else { slot.key_look.style };
        }
        "tag" | "type" => retag(value, slot, given),
        "anchor" => change_look(value, slot, |look| look.anchor.clone_from(&given)),
        "line_comment" | "lineComment" => slot.line_comment = comment(&setting.replace('\n', " ")).pop(),
        "head_comment" | "headComment" => slot.head_comment = comment(setting),
        "foot_comment" | "footComment" | "comments" => {
            if name == "comments" {
                (slot.head_comment, slot.line_comment) = (comment(setting), comment(&setting.replace('\n', " ")).pop());
            }
            Layout::edit(value, |layout| layout.foot_comment = comment(setting));
        }
        _ => {
            change_look(value, slot, |look| look.anchor = None);
            Layout::edit(value, |layout| layout.merge = None);
            (slot.alias, slot.is_inherited) = (None, false);
        }
    }
    slot.hold(value);
    Ok(())
}

fn change_look(value: &mut Value, slot: &mut Slot, change: impl Fn(&mut Look)) {
    change(&mut slot.look);
    Layout::edit(value, |layout| change(&mut layout.look));
}

/// A standard tag converts a scalar, and needs no writing.
fn retag(value: &mut Value, slot: &mut Slot, tag: Option<Text>) {
    let converted = match tag.as_ref().map(Text::as_str) {
        _ if value.is_container() => None,
        Some("!!str") => Some(text_of(value).into()),
        Some("!!int" | "!!float" | "!!bool" | "!!null") => Some(resolve(text_of(value).as_str())),
        _ => None,
    };
    let Some(converted) = converted else { return change_look(value, slot, |look| look.tag.clone_from(&tag)) };
    (*value, slot.look.style, slot.look.tag, slot.spelling) = (converted, Style::Plain, None, None);
}

/// The entry keeps its place and its comments.
fn rename(container: Value, old: &Text, new: &Text) -> Value {
    let Some(object) = container.as_object() else { return container };
    let mut layout = object.layout.as_deref().cloned().unwrap_or_default();
    let slot = layout.field(old).cloned().unwrap_or_default();
    *layout.field_mut(new) = Slot { has_plain_key: false, ..slot };
    let entries =
        object.entries().iter().map(|(key, value)| (if key == old { new } else { key }.clone(), value.clone()));
    layout.attach(entries.collect::<Object>().into())
}

/// `[filter]`, in which each item keeps its style and comments.
fn collect(machine: &Machine, input: Value, filter: Filter) -> Result<Value> {
    let (mut items, mut slots) = (Vec::new(), Vec::new());
    filter.each_located(input, &mut |item, trail| {
        machine.budget.grow(&mut slots, 1)?;
        let mut slot = slot_at(&trail, &item).cloned().unwrap_or_default();
        slot.hold(&item);
        slot.is_inherited = false;
        if trail.steps().next().is_some_and(|step| step.container.as_array().is_none()) {
            slot.head_comment.clear();
        }
        slots.push(slot);
        items.push(item);
        Ok(())
    })?;
    detach(machine);
    Ok(Layout { slots, ..Layout::default() }.attach(items.into()))
}

/// Runs a filter that rebuilds a container, and gives the result the input's layout.
fn styled(_: &Machine, input: Value, filter: Filter) -> Result<Value> {
    let (layout, type_name) = (Layout::of(&input).cloned(), input.type_name());
    let mut output = filter.collect(input)?.pop().unwrap_or_default();
    if output.type_name() == type_name {
        Layout::set(&mut output, layout);
    }
    Ok(output)
}
