//! JSON's grammar, without recursion. A [`Builder`] makes either whole values or the events of `--stream` from it.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Bytes};

use super::cursor::{Chunks, Cursor};
use super::lexer::{RECORD_SEPARATOR, is_space};
use crate::exception::{Exception, Result, error};
use crate::value::{MOST_DEPTH, Object, Text, Value};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const NO_SEPARATOR: &str = "Expected separator between values";

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Array,
    Object,
}

pub trait Builder: Default {
    fn open(&mut self, container: Container);
    fn item(&mut self, value: Value, budget: &Budget) -> Result<()>;
    fn key(&mut self, key: Text, budget: &Budget) -> Result<()>;
    /// The value for the last key.
    fn field(&mut self, value: Value);
    fn close(&mut self, container: Container) -> Value;
    /// What to hand out for a value at the top level.
    fn finish(&mut self, value: Value) -> Option<Value>;
    /// What can be handed out before the value at the top level is over.
    fn take_ready(&mut self) -> Option<Value>;
}

/// Members wait on shared stacks until their container closes, so that each is allocated once, at its exact size.
#[derive(Default)]
pub struct Tree {
    items: Vec<Value>,
    entries: Vec<(Text, Value)>,
    starts: Vec<usize>,
}

impl Builder for Tree {
    #[inline]
    fn open(&mut self, container: Container) {
        self.starts.push(if container == Container::Array { self.items.len() } else { self.entries.len() });
    }

    #[inline(always)]
    fn item(&mut self, value: Value, budget: &Budget) -> Result<()> {
        budget.grow(&mut self.items, 1)?;
        self.items.push(value);
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, key: Text, budget: &Budget) -> Result<()> {
        budget.grow(&mut self.entries, 1)?;
        self.entries.push((key, Value::Null));
        Ok(())
    }

    #[inline]
    fn field(&mut self, value: Value) {
        if let Some(entry) = self.entries.last_mut() {
            entry.1 = value;
        }
    }

    #[inline]
    fn close(&mut self, container: Container) -> Value {
        let start = self.starts.pop().unwrap_or_default();
        match container {
            Container::Array => self.items.split_off(start).into(),
            Container::Object => Object::from_entries(self.entries.split_off(start)).into(),
        }
    }

    fn finish(&mut self, value: Value) -> Option<Value> {
        Some(value)
    }

    #[inline]
    fn take_ready(&mut self) -> Option<Value> {
        None
    }
}

/// What the next value would be.
#[derive(Clone, Copy, PartialEq, Default)]
enum Role {
    #[default]
    TopLevel,
    FirstItem,
    Item,
    FirstKey,
    Key,
    Field,
}

/// Its errors are the catchable kind, with the message alone.
#[derive(Default)]
pub struct Parser<B> {
    pub builder: B,
    role: Role,
    outer_roles: Vec<Role>,
    /// A value that waits for the punctuation after it.
    pending: Option<Value>,
    has_started: bool,
    /// For `--seq`: texts follow record separators, and an error spoils only its own.
    is_sequence: bool,
    is_abandoned: bool,
}

impl<B: Builder> Parser<B> {
    pub fn new(is_sequence: bool) -> Self {
        Self { is_sequence, is_abandoned: is_sequence, ..Self::default() }
    }

    /// After an error, a sequence goes on with its next record, and any other input is over.
    pub fn next(&mut self, cursor: &mut Cursor<impl Chunks>) -> Result<Option<Value>> {
        let is_first = !std::mem::replace(&mut self.has_started, true);
        if is_first && cursor.peek()?.is_some() && cursor.rest().starts_with(BYTE_ORDER_MARK) {
            cursor.advance(BYTE_ORDER_MARK.len());
        }
        if self.is_abandoned {
            let has_input = self.is_sequence && cursor.peek()?.is_some();
            if !has_input || !cursor.skip_past(RECORD_SEPARATOR)? {
                return if has_input && is_first {
                    Err(cursor.error_at_end("Unfinished abandoned text"))
                } else {
                    Ok(None)
                };
            }
            (self.builder, self.role, self.pending) = Default::default();
            self.outer_roles.clear();
        }
        let outcome = self.read(cursor);
        self.is_abandoned = outcome.is_err();
        outcome
    }

    fn read(&mut self, cursor: &mut Cursor<impl Chunks>) -> Result<Option<Value>> {
        loop {
            if let Some(ready) = self.builder.take_ready() {
                return Ok(Some(ready));
            }
            let Some(byte) = cursor.skip_space()? else {
                return if self.role == Role::TopLevel {
                    Ok(None)
                } else {
                    Err(cursor.error_at_end("Unfinished JSON term"))
                };
            };
            match byte {
                b'"' => {
                    cursor.advance(1);
                    let text = cursor.string()?;
                    if self.pending.is_some() {
                        return Err(cursor.error_here(NO_SEPARATOR));
                    }
                    self.scalar(text.into(), cursor)?;
                }
                b'[' | b'{' | b']' | b'}' | b':' | b',' => {
                    cursor.advance(1);
                    self.punctuation(byte, cursor)?;
                }
                RECORD_SEPARATOR if self.is_sequence && self.role == Role::TopLevel => cursor.advance(1),
                RECORD_SEPARATOR if self.is_sequence => return Err(truncated(cursor, "Truncated value")),
                RECORD_SEPARATOR => return Err(cursor.error_after_word("Invalid numeric literal")),
                _ => self.word(cursor)?,
            }
            if self.role == Role::TopLevel
                && let Some(value) = self.pending.take().and_then(|value| self.builder.finish(value))
            {
                return Ok(Some(value));
            }
        }
    }

    #[inline]
    fn word(&mut self, cursor: &mut Cursor<impl Chunks>) -> Result<()> {
        let value = cursor.word()?;
        if self.role == Role::TopLevel {
            match cursor.rest().first() {
                Some(b',') => return Err(cursor.error_after_word("Expected value before ','")),
                Some(b':') => return Err(cursor.error_after_word("':' not as part of an object")),
                next if self.is_sequence
                    && value.as_number().is_some()
                    && !next.is_some_and(|byte| is_space(*byte)) =>
                {
                    return Err(truncated(cursor, "Potentially truncated top-level numeric value"));
                }
                _ => {}
            }
        }
        if self.pending.is_some() { Err(cursor.error_after_word(NO_SEPARATOR)) } else { self.scalar(value, cursor) }
    }

    /// Most values have their colon or comma right after them, and need not wait for it.
    #[inline(always)]
    fn scalar(&mut self, value: Value, cursor: &mut Cursor<impl Chunks>) -> Result<()> {
        match (cursor.rest().first(), self.role, value) {
            (Some(b':'), Role::FirstKey | Role::Key, Value::String(key)) => self.key(key, &cursor.budget)?,
            (Some(b','), Role::Field, value) => self.field(value),
            (Some(b','), Role::FirstItem | Role::Item, value) => self.item(value, &cursor.budget)?,
            (_, _, value) => {
                self.pending = Some(value);
                return Ok(());
            }
        }
        cursor.advance(1);
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self, key: Text, budget: &Budget) -> Result<()> {
        self.role = Role::Field;
        self.builder.key(key, budget)
    }

    #[inline(always)]
    fn field(&mut self, value: Value) {
        self.role = Role::Key;
        self.builder.field(value);
    }

    #[inline(always)]
    fn item(&mut self, value: Value, budget: &Budget) -> Result<()> {
        self.role = Role::Item;
        budget.poll()?;
        self.builder.item(value, budget)
    }

    #[inline]
    fn punctuation(&mut self, byte: u8, cursor: &Cursor<impl Chunks>) -> Result<()> {
        use Role::{Field, FirstItem, FirstKey, Item, Key};
        match (byte, self.role, self.pending.take()) {
            (b':', FirstKey | Key, Some(Value::String(key))) => self.key(key, &cursor.budget)?,
            (b',' | b'}', Field, Some(value)) => self.field(value),
            (b',' | b']', FirstItem | Item, Some(value)) => self.item(value, &cursor.budget)?,
            (b'[' | b'{', role, None) if self.outer_roles.len() < MOST_DEPTH => {
                self.outer_roles.push(role);
                self.role = if byte == b'[' { FirstItem } else { FirstKey };
                self.builder.open(if byte == b'[' { Container::Array } else { Container::Object });
            }
            (b']', FirstItem, None) | (b'}', FirstKey, None) => {}
            (_, role, pending) => return Err(cursor.error_here(misplaced(byte, role, pending.is_some()))),
        }
        if matches!(byte, b']' | b'}') {
            self.role = self.outer_roles.pop().unwrap_or_default();
            self.pending = Some(self.builder.close(if byte == b']' { Container::Array } else { Container::Object }));
        }
        Ok(())
    }
}

fn misplaced(byte: u8, role: Role, follows_value: bool) -> &'static str {
    match (byte, role, follows_value) {
        (b'[' | b'{', _, true) => NO_SEPARATOR,
        (b'[' | b'{', _, false) => "Exceeds depth limit for parsing",
        (b':', _, false) => "Expected string key before ':'",
        (b':', Role::FirstKey | Role::Key, true) => "Object keys must be strings",
        (b':', _, true) => "':' not as part of an object",
        (b',', _, false) => "Expected value before ','",
        (b']', Role::Item, false) => "Expected another array element",
        (b']', _, _) => "Unmatched ']'",
        (_, Role::Key, false) => "Expected another key-value pair",
        (_, _, false) => "Unmatched '}'",
        (_, _, true) => "Objects must consist of key:value pairs",
    }
}

/// An error at a record separator, which stays unused since it starts the next record.
fn truncated(cursor: &Cursor<impl Chunks>, message: &str) -> Exception {
    if cursor.rest().is_empty() {
        return cursor.error_at_end(message);
    }
    let position = cursor.position();
    error(format_args!("{message} at line {}, column {}", position.line, position.column + 1))
}

/// Reads text that holds exactly one value.
pub fn parse(budget: &Budget, text: &[u8]) -> Result<Value> {
    budget.reserve(text.len())?;
    let mut cursor = Cursor::new(Bytes::copy_from_slice(text), budget);
    let mut parser = Parser::<Tree>::new(false);
    let outcome = parser.next(&mut cursor).and_then(|first| match (first, parser.next(&mut cursor)?) {
        (Some(value), None) => Ok(value),
        (None, _) => Err(error("Expected JSON value")),
        (Some(_), Some(_)) => Err(error("Unexpected extra JSON values")),
    });
    outcome.or_else(|exception| {
        let message = exception.message()?;
        budget.reserve(text.len().saturating_mul(3))?;
        Err(error(format_args!("{message} (while parsing '{}')", text.as_bstr())))
    })
}

pub fn parse_all(budget: &Budget, text: Bytes) -> Result<Vec<Value>> {
    let (mut cursor, mut parser) = (Cursor::new(text, budget), Parser::<Tree>::new(false));
    let mut values = Vec::new();
    while let Some(value) = parser.next(&mut cursor)? {
        budget.poll()?;
        budget.grow(&mut values, 1)?;
        values.push(value);
    }
    Ok(values)
}
