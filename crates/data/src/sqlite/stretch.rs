//! Bounds what a statement can do between two looks at the budget.
//!
//! SQLite reports progress only where its program jumps back, and each instruction on the way may read a whole value.
//! So the more such instructions a statement has in a row, the shorter its values must be.

use bstr::ByteSlice;
use rusqlite::limits::Limit;
use rusqlite::{Connection, Result, Statement, StatementStatus};

use super::values::text_of;

pub const LONGEST_VALUE: i32 = 32 << 20;
/// SQLite reads about a gigabyte in a second.
const MOST_BYTES_READ: i32 = 1 << 29;
/// A statement that takes less memory has too few instructions to be worth counting.
const SMALL_STATEMENT_BYTES: i32 = 8 << 10;

/// These only move a value about, or work on what the statement itself spells out.
const CHEAP: [&str; 16] = [
    "AggFinal",
    "Blob",
    "CollSeq",
    "Column",
    "Copy",
    "Goto",
    "IdxInsert",
    "Int64",
    "Integer",
    "IsNull",
    "MakeRecord",
    "NotNull",
    "Null",
    "Real",
    "SCopy",
    "String8",
];

/// Limits the length of values to what `statement` can afford, until it is dropped.
pub struct ValueLimit<'a>(&'a Connection);

impl<'a> ValueLimit<'a> {
    pub fn new(connection: &'a Connection, statement: &Statement) -> Result<Self> {
        if statement.get_status(StatementStatus::MemUsed) > SMALL_STATEMENT_BYTES
            && statement.is_explain() == 0
            && let Some(sql) = statement.expanded_sql()
        {
            let longest = MOST_BYTES_READ / longest_stretch(connection, &sql)?.max(1);
            connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, longest.min(LONGEST_VALUE))?;
        }
        Ok(Self(connection))
    }
}

impl Drop for ValueLimit<'_> {
    fn drop(&mut self) {
        _ = self.0.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    }
}

/// A `Yield` ends a stretch: it hands a row, as of a long `VALUES`, to a loop.
fn longest_stretch(connection: &Connection, sql: &str) -> Result<i32> {
    let mut listing = connection.prepare(&format!("EXPLAIN {}", without_empty_statements(sql)))?;
    let mut instructions = listing.raw_query();
    let (mut current, mut longest) = (Stretch::default(), 0);
    while let Some(instruction) = instructions.next()? {
        match instruction.get_ref(1)?.as_str()? {
            "Yield" => current = Stretch::default(),
            opcode => current.add(opcode, &text_of(instruction.get_ref(5)?)),
        }
        longest = longest.max(current.reads());
    }
    Ok(longest)
}

#[derive(Default)]
struct Stretch {
    all: i32,
    costly: i32,
    follows_many_paths: bool,
}

impl Stretch {
    fn add(&mut self, opcode: &str, operand: &[u8]) {
        self.all += 1;
        self.costly += i32::from(!CHEAP.contains(&opcode));
        self.follows_many_paths |= opcode == "Function" && operand.starts_with(b"json") && operand.ends_with(b"(-1)");
    }

    /// A function such as `json_extract` reads its document once for each argument, and any instruction may load one.
    fn reads(&self) -> i32 {
        if self.follows_many_paths { self.all } else { self.costly }
    }
}

/// A statement's text starts with any lone semicolons before it.
fn without_empty_statements(mut sql: &str) -> &str {
    while let Some(rest) = after_comments(sql.as_bytes()).strip_prefix(b";") {
        sql = &sql[sql.len() - rest.len()..];
    }
    sql
}

/// What follows the white space and whole comments that `sql` starts with.
pub fn after_comments(mut sql: &[u8]) -> &[u8] {
    loop {
        sql = match sql.trim_ascii_start() {
            [b'-', b'-', rest @ ..] => rest.split_once_str("\n").unwrap_or_default().1,
            [b'/', b'*', rest @ ..] if let Some((_, after)) = rest.split_once_str("*/") => after,
            other => return other,
        };
    }
}
