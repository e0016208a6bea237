//! Guards the functions that take time for the product of their arguments' sizes, and cannot be stopped.
//!
//! A function cannot call the one that it replaces. So once a call has passed, a second connection makes it.

use std::cell::OnceCell;

use memchr::memchr_iter;
use rusqlite::functions::{Context, FunctionFlags, SubType};
use rusqlite::types::{Assign, Type, ValueRef};
use rusqlite::{Connection, Error, Result, ToSql};

use super::database::open_in_memory;
use super::functions::PURE;
use super::values::text_of;

/// In bytes looked at, which SQLite gets through in a fraction of a second.
const MOST_WORK: usize = 200_000_000;
/// Marks a result as JSON, so that another function does not quote it.
const JSON: SubType = Some(b'J' as u32);

type Cost = fn(ValueRef, ValueRef) -> usize;

const GUARDED: [(&str, Cost, SubType); 3] = [
    ("json_patch", cost_of_patch, JSON),
    ("jsonb_patch", cost_of_patch, None),
    ("unhex", |digits, ignored| text_of(digits).len().saturating_mul(text_of(ignored).len()), None),
];

/// Each member of the patch is looked for in the whole document, which may have grown by the patch.
fn cost_of_patch(document: ValueRef, patch: ValueRef) -> usize {
    let members = match patch {
        ValueRef::Blob(binary) => binary.len() / 2,
        text => memchr_iter(b':', &text_of(text)).count(),
    };
    (text_of(document).len() + text_of(patch).len()).saturating_mul(members)
}

pub fn register(connection: &Connection) -> Result<()> {
    for (name, cost, subtype) in GUARDED {
        let helper = OnceCell::new();
        connection.create_scalar_function(name, 2, PURE | FunctionFlags::SQLITE_RESULT_SUBTYPE, move |call| {
            if cost(call.get_raw(0), call.get_raw(1)) > MOST_WORK {
                return Err(Error::UserFunctionError(
                    format!("{name}() is given too much at once: call it on parts").into(),
                ));
            }
            let helper = helper.get().map_or_else(|| open_in_memory().map(|new| helper.get_or_init(|| new)), Ok)?;
            Ok((delegate(helper, name, call)?, subtype))
        })?;
    }
    Ok(())
}

fn delegate(helper: &Connection, name: &str, call: &Context) -> Result<Answer> {
    helper.query_row(&format!("SELECT {name}(?, ?)"), (call.get_raw(0), call.get_raw(1)), |row| {
        row.get_ref(0).map(|value| Answer(value.data_type(), text_of(value).into_owned()))
    })
}

/// NULL, a blob, or text that need not be UTF-8.
struct Answer(Type, Vec<u8>);

impl ToSql for Answer {
    fn to_sql(&self, assign: Assign) -> Result<()> {
        match self.0 {
            Type::Null => ValueRef::Null,
            Type::Blob => ValueRef::Blob(&self.1),
            _ => ValueRef::Text(&self.1),
        }
        .to_sql(assign)
    }
}
