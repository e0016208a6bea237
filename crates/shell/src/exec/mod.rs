//! Running the tree.

mod compound;
mod condition;
mod external;
mod function;
mod jobs;
mod list;
mod pipeline;
mod redirect;
mod script;
mod simple;
mod trace;
mod traps;

pub(crate) use condition::RegexCache;
pub(crate) use external::Hashed;
pub(crate) use function::{Frame, Functions, exported_function_name};
pub(crate) use jobs::{Job, Jobs};
pub(crate) use redirect::MOST_DESCRIPTORS;
pub(crate) use script::Text;
pub(crate) use traps::{Traps, condition_name, parse_condition};
