use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::{Value, release};
use crate::yaml::Layout;

#[derive(Clone, Default)]
pub struct Array {
    items: Vec<Value>,
    pub layout: Option<Rc<Layout>>,
}

impl From<Vec<Value>> for Array {
    fn from(items: Vec<Value>) -> Self {
        Self { items, layout: None }
    }
}

impl Deref for Array {
    type Target = Vec<Value>;

    fn deref(&self) -> &Vec<Value> {
        &self.items
    }
}

impl DerefMut for Array {
    fn deref_mut(&mut self) -> &mut Vec<Value> {
        &mut self.items
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        release::all(self.items.iter_mut());
    }
}
