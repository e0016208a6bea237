//! The dot-commands that describe the database.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::database::Database;
use super::failure::{Failure, Result};
use super::shell::Shell;
use super::values::plain_name;

const SCREEN_WIDTH: usize = 80;

/// The main and the temporary schema, the temporary first.
const ALL_OBJECTS: &str =
    "(SELECT 'temp.' AS prefix, * FROM temp.sqlite_schema UNION ALL SELECT '', * FROM main.sqlite_schema)";

pub fn databases(shell: &mut Shell, _: &[&str]) -> Result<()> {
    let (out, database) = shell.parts();
    for name in database.query("SELECT name FROM pragma_database_list", (), |row| row.get::<_, String>(0))? {
        match database.source.as_ref().filter(|_| name == "main") {
            Some(source) => {
                writeln!(out, "{name}: {} r/{}", source.path.as_bstr(), if source.is_writable { 'w' } else { 'o' })?
            }
            None => writeln!(out, "{name}: \"\" r/w")?,
        }
    }
    Ok(())
}

pub fn tables(shell: &mut Shell, args: &[&str]) -> Result<()> {
    list_names(shell, "type IN ('table', 'view') AND name NOT LIKE 'sqlite_%' AND name LIKE ?", args)
}

pub fn indexes(shell: &mut Shell, args: &[&str]) -> Result<()> {
    list_names(shell, "type = 'index' AND tbl_name LIKE ?", args)
}

/// In columns, downwards.
fn list_names(shell: &mut Shell, condition: &str, args: &[&str]) -> Result<()> {
    let (out, database) = shell.parts();
    let sql = format!("SELECT prefix || name FROM {ALL_OBJECTS} WHERE {condition} ORDER BY 1");
    let names: Vec<String> = database.query(&sql, [args.first().unwrap_or(&"%")], |row| row.get(0))?;
    let width = names.iter().map(String::len).max().unwrap_or(0);
    let rows = names.len().div_ceil((SCREEN_WIDTH / (width + 2)).max(1));
    for row in 0..rows {
        for (column, name) in names[row..].iter().step_by(rows).enumerate() {
            write!(out, "{}{name}", if column > 0 { "  " } else { "" })?;
            out.write_repeated(b' ', width - name.len())?;
        }
        out.write_byte(b'\n')?;
    }
    Ok(())
}

pub fn schema(shell: &mut Shell, args: &[&str]) -> Result<()> {
    let pattern = args.first().unwrap_or(&"%");
    if pattern.starts_with("--") {
        return Err(Failure::Message(format!("Unknown option: \"{pattern}\"")));
    }
    let test = if pattern.contains(['*', '?', '[']) { "GLOB lower(?)" } else { "LIKE ?" };
    let sql = format!("SELECT name, sql FROM {ALL_OBJECTS} WHERE sql IS NOT NULL AND lower(tbl_name) {test}");
    let (out, database) = shell.parts();
    for (name, sql) in database.query(&sql, [pattern], |row| <(String, String)>::try_from(row))? {
        let is_opaque = sql.starts_with("CREATE VIEW") || sql.starts_with("CREATE VIRTUAL");
        let comment = if is_opaque { describe_columns(database, &name) } else { None };
        writeln!(out, "{}{};", creation(&sql), comment.unwrap_or_default())?;
    }
    Ok(())
}

/// `None` for a view that is broken.
fn describe_columns(database: &Database, name: &str) -> Option<String> {
    let columns = column_names(database, name).ok()?;
    let columns: Vec<_> = columns.iter().map(|column| plain_name(column)).collect();
    Some(format!("\n/* {}({}) */", plain_name(name), columns.join(",")))
}

/// Without generated and hidden columns. Empty if there is no such table.
pub fn column_names(database: &Database, table: &str) -> Result<Vec<String>> {
    database.query("SELECT name FROM pragma_table_info(?)", [table], |row| row.get(0))
}

/// A stored `CREATE` statement, ready for a semicolon. A quoted table may be one that a virtual table makes itself.
pub fn creation(sql: &str) -> Cow<'_, str> {
    let sql = match sql.strip_prefix("CREATE TABLE ") {
        Some(rest) if rest.starts_with(['"', '\'']) => format!("CREATE TABLE IF NOT EXISTS {rest}").into(),
        _ => Cow::Borrowed(sql),
    };
    if sql.lines().next_back().is_some_and(|line| line.contains("--")) { sql + "\n" } else { sql }
}
