//! Variables: their values, the scopes that hold them, and what assigning to one means.

mod assign;
mod associative;
mod dynamic;
mod indexed;
mod lookup;
mod slots;
mod table;
mod value;

pub(crate) use assign::{Element, Place};
pub(crate) use associative::Associative;
pub(crate) use dynamic::Dynamic;
pub(crate) use indexed::Indexed;
pub(crate) use lookup::Key;
pub(crate) use table::{ScopeKind, Variables, Where};
pub(crate) use value::{Attributes, Value, Variable};
