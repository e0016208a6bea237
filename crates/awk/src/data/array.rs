//! Associative arrays.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use hashbrown::{Equivalent, HashMap};
use tenantbox_command::{Budget, Stop};

use super::{Text, Value, order};

/// Small enough to keep for the next `split`, and not to mind gaps in.
const SMALL_CAPACITY: usize = 1024;

pub type ArrayRef = Rc<RefCell<Array>>;

/// A subscript. Text that spells an integer is always held as one, so each subscript has one form.
#[derive(Clone, PartialEq, Eq)]
pub enum Key {
    Integer(i32),
    Text(Text),
}

impl Key {
    pub fn to_text(&self) -> Text {
        match self {
            Self::Integer(integer) => itoa::Buffer::new().format(*integer).into(),
            Self::Text(text) => text.clone(),
        }
    }
}

impl From<Key> for Value {
    fn from(key: Key) -> Self {
        match key {
            Key::Integer(integer) => Self::Index(integer),
            Key::Text(text) => Self::Text(text),
        }
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Integer(integer) => state.write_i32(*integer),
            Self::Text(text) => Spelling(text).hash(state),
        }
    }
}

/// Looks up a `Key::Text` without making one.
struct Spelling<'t>(&'t [u8]);

impl Hash for Spelling<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0);
    }
}

impl Equivalent<Key> for Spelling<'_> {
    #[inline]
    fn equivalent(&self, key: &Key) -> bool {
        matches!(key, Key::Text(text) if **text == *self.0)
    }
}

impl From<Text> for Key {
    #[inline]
    fn from(text: Text) -> Self {
        let integer = match *text {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if text.len() <= 11 => {
                str::from_utf8(&text).ok().and_then(|digits| digits.parse().ok())
            }
            _ => None,
        };
        integer.map_or(Self::Text(text), Self::Integer)
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        Text::from(text).into()
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        i32::try_from(index).map_or_else(|_| index.to_string().as_str().into(), Self::Integer)
    }
}

/// While its subscripts arrive as consecutive integers, an array is a vector. The rest go in a hash table.
#[derive(Default)]
pub struct Array {
    /// The subscript of `run[0]`.
    first: i32,
    run: Vec<Option<Value>>,
    run_count: usize,
    /// Each value with the number of its arrival, from which gawk's order is worked out.
    table: HashMap<Key, (u64, Value)>,
    arrivals: u64,
    /// gawk then keeps all its subscripts as strings.
    pub began_with_text: bool,
    /// It stands for an unset variable that was passed to a function, which may yet use it as a scalar.
    pub is_tentative: bool,
}

impl Array {
    pub fn len(&self) -> usize {
        self.run_count + self.table.len()
    }

    /// Where the key would be in `run`, which may be past its end.
    #[inline]
    fn run_index(&self, key: &Key) -> usize {
        let Key::Integer(integer) = key else { return usize::MAX };
        usize::try_from(i64::from(*integer) - i64::from(self.first)).unwrap_or(usize::MAX)
    }

    pub fn get(&self, key: &Key) -> Option<&Value> {
        match self.run.get(self.run_index(key)) {
            Some(slot) => slot.as_ref(),
            None => self.table.get(key).map(|(_, value)| value),
        }
    }

    /// The element with this subscript, if it exists and the subscript is not an integer.
    #[inline]
    pub fn find_spelled(&mut self, text: &[u8]) -> Option<&mut Value> {
        self.table.get_mut(&Spelling(text)).map(|(_, value)| value)
    }

    /// The element, which is made if it is missing.
    #[inline]
    pub fn entry(&mut self, key: Key, budget: &Budget) -> Result<&mut Value, Stop> {
        if self.run.is_empty() && self.table.is_empty() {
            self.began_with_text = matches!(key, Key::Text(_));
            self.first = if let Key::Integer(integer @ 0..) = key { integer } else { 0 };
        }
        let index = self.run_index(&key);
        if index == self.run.len() && self.table.is_empty() {
            budget.grow(&mut self.run, 1)?;
            self.run.push(None);
        }
        if let Some(slot) = self.run.get_mut(index) {
            self.run_count += usize::from(slot.is_none());
            return Ok(slot.get_or_insert_default());
        }
        if self.table.len() == self.table.capacity() {
            budget.reserve(self.table.allocation_size() * 2)?;
        }
        self.arrivals += 1;
        Ok(&mut self.table.entry(key).or_insert((self.arrivals, Value::Unset)).1)
    }

    pub fn insert(&mut self, key: impl Into<Key>, value: Value, budget: &Budget) -> Result<(), Stop> {
        *self.entry(key.into(), budget)? = value;
        Ok(())
    }

    pub fn remove(&mut self, key: &Key) {
        let index = self.run_index(key);
        match self.run.get_mut(index) {
            Some(slot) => self.run_count -= usize::from(slot.take().is_some()),
            None => _ = self.table.remove(key),
        }
        if self.len() == 0 {
            self.clear();
        } else if index < self.run.len() && self.run.len() > SMALL_CAPACITY + self.run_count * 8 {
            self.dissolve_run();
        }
    }

    /// Keeps a sliding window, such as `delete line[NR - 5]`, from holding a slot for all that it ever had.
    fn dissolve_run(&mut self) {
        for (index, slot) in std::mem::take(&mut self.run).into_iter().enumerate() {
            self.arrivals += 1;
            self.table.extend(slot.map(|value| (Key::Integer(self.first + index as i32), (self.arrivals, value))));
        }
        self.run_count = 0;
    }

    pub fn clear(&mut self) {
        self.run_count = 0;
        self.run.clear();
        self.run.shrink_to(SMALL_CAPACITY);
        self.table.clear();
        self.table.shrink_to(SMALL_CAPACITY);
    }

    /// The subscripts in the order that gawk gives them.
    pub fn keys(&self, budget: &Budget) -> Result<Vec<Key>, Stop> {
        budget.reserve(self.len() * 3 * size_of::<Key>())?;
        let in_run = self.run.iter().enumerate().filter(|(_, slot)| slot.is_some());
        let mut keys: Vec<_> = in_run.map(|(index, _)| Key::Integer(self.first + index as i32)).collect();
        if self.table.is_empty() {
            return Ok(keys);
        }
        let mut in_table: Vec<_> = self.table.iter().map(|(key, (arrival, _))| (*arrival, key)).collect();
        in_table.sort_unstable_by_key(|&(arrival, _)| arrival);
        keys.extend(in_table.into_iter().map(|(_, key)| key.clone()));
        order::as_gawk(keys, budget)
    }

    pub fn entries(&self, budget: &Budget) -> Result<Vec<(Key, Value)>, Stop> {
        let keys = self.keys(budget)?;
        budget.reserve(keys.len() * size_of::<(Key, Value)>())?;
        let with_value = |key| {
            let value = self.get(&key).cloned().unwrap_or_default();
            (key, value)
        };
        Ok(keys.into_iter().map(with_value).collect())
    }

    fn take_subarrays(&mut self, into: &mut Vec<ArrayRef>) {
        let in_table = self.table.drain().map(|(_, (_, value))| value);
        for value in self.run.drain(..).flatten().chain(in_table) {
            if let Value::Array(subarray) = value {
                into.push(subarray);
            }
        }
    }
}

/// Arrays nest as deep as a script likes, so they are taken apart in a loop.
impl Drop for Array {
    fn drop(&mut self) {
        let mut pending = Vec::new();
        self.take_subarrays(&mut pending);
        while let Some(subarray) = pending.pop() {
            if let Some(last_holder) = Rc::into_inner(subarray) {
                last_holder.into_inner().take_subarrays(&mut pending);
            }
        }
    }
}
