//! The `[path, leaf]` and closing `[path]` events of `--stream`.

use std::collections::VecDeque;

use tenantbox_command::Budget;

use super::parser::{Builder, Container};
use crate::exception::Result;
use crate::value::{Object, Text, Value};

#[derive(Default)]
pub struct Events {
    /// For each open container, the key of the member being read, and that of the last one read.
    levels: Vec<(Value, Option<Value>)>,
    ready: VecDeque<Value>,
    /// The value that comes next is a container whose events are all out.
    is_reported: bool,
}

impl Events {
    pub fn path(&self) -> Value {
        self.levels.iter().map(|(key, _)| key.clone()).collect()
    }

    fn member(&mut self, value: Value) {
        if !std::mem::take(&mut self.is_reported) {
            self.ready.push_back(vec![self.path(), value].into());
        }
        if let Some((key, last_key)) = self.levels.last_mut() {
            let next_key = key.as_number().map_or(Value::Null, |index| (index + 1.0).into());
            *last_key = Some(std::mem::replace(key, next_key));
        }
    }
}

impl Builder for Events {
    fn open(&mut self, container: Container) {
        self.levels.push((if container == Container::Array { 0.0.into() } else { Value::Null }, None));
    }

    fn item(&mut self, value: Value, _: &Budget) -> Result<()> {
        self.member(value);
        Ok(())
    }

    fn key(&mut self, key: Text, _: &Budget) -> Result<()> {
        if let Some(level) = self.levels.last_mut() {
            level.0 = key.into();
        }
        Ok(())
    }

    fn field(&mut self, value: Value) {
        self.member(value);
    }

    fn close(&mut self, container: Container) -> Value {
        if let Some((_, Some(last_key))) = self.levels.pop() {
            let path = self.levels.iter().map(|(key, _)| key.clone()).chain([last_key]).collect();
            self.ready.push_back(vec![path].into());
            self.is_reported = true;
        }
        if container == Container::Array { Vec::new().into() } else { Object::default().into() }
    }

    fn finish(&mut self, value: Value) -> Option<Value> {
        self.member(value);
        self.take_ready()
    }

    fn take_ready(&mut self) -> Option<Value> {
        self.ready.pop_front()
    }
}
