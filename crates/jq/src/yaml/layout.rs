//! How a container and its members were written. A filter changes values freely, and members are matched with their
//! slots only afterwards.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::value::{Object, Text, Value};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Style {
    #[default]
    Plain,
    Single,
    Double,
    Literal,
    Folded,
    Flow,
}

#[derive(Clone, Default)]
pub struct Look {
    pub style: Style,
    pub tag: Option<Text>,
    pub anchor: Option<Text>,
}

/// One member of a container. Comments are whole lines, each with its `#`, and may include empty ones.
#[derive(Clone, Default)]
pub struct Slot {
    pub key_look: Look,
    /// The key needs no quotes even if it looks like a number, since it had none.
    pub has_plain_key: bool,
    /// A container has a look of its own, in its layout. But an anchor stays with the slot.
    pub look: Look,
    pub head_comment: Vec<Text>,
    pub line_comment: Option<Text>,
    /// The scalar that was here, or what the alias stood for.
    pub original: Value,
    /// Of a plain scalar, such as `~` or `True`.
    pub spelling: Option<Text>,
    /// Of the container that was here.
    pub identity: Option<Rc<()>>,
    pub alias: Option<Text>,
    /// It came through a merge key.
    pub is_inherited: bool,
}

/// `<<: *defaults`
#[derive(Clone)]
pub struct Merge {
    pub key: Text,
    pub slot: Slot,
    pub aliases: Vec<Text>,
    /// How many entries come before it.
    pub position: usize,
}

#[derive(Clone, Default)]
pub struct Layout {
    /// The same in all versions of one container.
    pub identity: Rc<()>,
    pub look: Look,
    /// What comes before a document's content, as it was written.
    pub preamble: Text,
    pub foot_comment: Vec<Text>,
    pub slots: Vec<Slot>,
    /// For a mapping, the key of each slot.
    pub keys: Object,
    pub merge: Option<Merge>,
}

/// What tells an item of a sequence from the others.
#[derive(PartialEq, Eq, Hash)]
enum Fingerprint {
    Container(*const ()),
    Text(Text),
    Other(String),
}

impl Fingerprint {
    fn of(value: &Value) -> Self {
        match (Layout::of(value), value) {
            (Some(layout), _) => Self::Container(Rc::as_ptr(&layout.identity)),
            (_, Value::String(text)) => Self::Text(text.clone()),
            _ => Self::Other(value.excerpt()),
        }
    }
}

impl Slot {
    /// Takes `value` as what was written here.
    pub fn hold(&mut self, value: &Value) {
        if !self.holds(value) {
            (self.spelling, self.alias, self.is_inherited) = (None, None, false);
            self.original = if value.is_container() { Value::Null } else { value.clone() };
        }
        self.identity = Layout::of(value).map(|layout| layout.identity.clone());
    }

    /// Whether `value` is the scalar or the alias that was written here.
    pub fn holds(&self, value: &Value) -> bool {
        self.original.is_identical(value) && (self.identity.is_none() || value.is_container())
    }

    pub fn has_comments(&self) -> bool {
        !self.head_comment.is_empty() || self.line_comment.is_some()
    }

    fn fingerprint(&self) -> Fingerprint {
        self.identity
            .as_ref()
            .map_or_else(|| Fingerprint::of(&self.original), |id| Fingerprint::Container(Rc::as_ptr(id)))
    }
}

impl Layout {
    pub fn of(value: &Value) -> Option<&Rc<Self>> {
        match value {
            Value::Array(array) => array.layout.as_ref(),
            Value::Object(object) => object.layout.as_ref(),
            _ => None,
        }
    }

    /// Where a container keeps its layout.
    fn place_in(value: &mut Value) -> Option<&mut Option<Rc<Self>>> {
        match value {
            Value::Array(array) => Some(&mut Rc::make_mut(array).layout),
            Value::Object(object) => Some(&mut Rc::make_mut(object).layout),
            _ => None,
        }
    }

    pub fn of_mut(value: &mut Value) -> Option<&mut Self> {
        Self::place_in(value).map(|layout| Rc::make_mut(layout.get_or_insert_default()))
    }

    /// Does nothing to a scalar.
    pub fn edit(value: &mut Value, change: impl FnOnce(&mut Self)) {
        if let Some(layout) = Self::of_mut(value) {
            change(layout);
        }
    }

    /// Does nothing to a scalar.
    pub fn set(value: &mut Value, layout: Option<Rc<Self>>) {
        if let Some(place) = Self::place_in(value) {
            *place = layout;
        }
    }

    pub fn attach(self, mut container: Value) -> Value {
        Self::set(&mut container, Some(Rc::new(self)));
        container
    }

    /// The comments of the preamble.
    pub fn leading_comment(&self) -> Vec<Text> {
        self.preamble.as_str().lines().filter(|line| line.starts_with('#')).map(Text::from).collect()
    }

    pub fn field(&self, key: &Text) -> Option<&Slot> {
        self.slots.get(self.keys.position(key)?)
    }

    /// Adds a slot for the key if there is none.
    pub fn field_mut(&mut self, key: &Text) -> &mut Slot {
        self.keys.slot(key.clone());
        self.slots.resize_with(self.keys.len(), Slot::default);
        let position = self.keys.position(key).unwrap_or_default();
        &mut self.slots[position]
    }

    /// The slot of a member, if the container has not been rearranged.
    pub fn slot<'a>(container: &'a Value, key: &Value) -> Option<&'a Slot> {
        let layout = Self::of(container)?;
        let Some(items) = container.as_array() else { return layout.field(key.as_text()?) };
        let index = key.as_number()?;
        let position = if index < 0.0 { index + items.len() as f64 } else { index } as usize;
        layout
            .slots
            .get(position)
            .filter(|slot| items.get(position).is_some_and(|item| slot.fingerprint() == Fingerprint::of(item)))
    }

    /// The slot of each item of a sequence, wherever it has moved. An item that was replaced hands on its slot.
    pub fn align(&self, items: &[Value]) -> Vec<Option<&Slot>> {
        let stayed =
            |(item, slot): (&Value, _)| Some(slot).filter(|slot: &&Slot| slot.fingerprint() == Fingerprint::of(item));
        let mut aligned: Vec<_> = items.iter().zip(&self.slots).map(stayed).collect();
        aligned.resize(items.len(), None);
        let mut vacant: Vec<_> = (self.slots.iter().enumerate())
            .map(|(position, slot)| Some(slot).filter(|_| aligned.get(position).is_none_or(Option::is_none)))
            .collect();
        let moved: HashMap<_, _> = (vacant.iter().enumerate().rev())
            .filter_map(|(position, slot)| Some((slot.as_ref()?.fingerprint(), position)))
            .collect();
        for (item, slot) in items.iter().zip(&mut aligned).filter(|(_, slot)| slot.is_none()) {
            *slot = moved.get(&Fingerprint::of(item)).and_then(|&position| vacant[position].take());
        }
        if items.len() >= self.slots.len() {
            aligned.iter_mut().zip(vacant).for_each(|(slot, replaced)| *slot = slot.or(replaced));
        }
        aligned
    }

    /// A slot for each item, in their present order.
    pub fn slots_for(layout: Option<&Self>, items: &[Value]) -> Vec<Slot> {
        let aligned = layout.map_or_else(|| vec![None; items.len()], |layout| layout.align(items));
        let renew = |(slot, item): (Option<&Slot>, &Value)| {
            let mut slot = slot.cloned().unwrap_or_default();
            slot.hold(item);
            slot
        };
        aligned.into_iter().zip(items).map(renew).collect()
    }
}
