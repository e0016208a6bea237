//! `.dump`: the database as SQL that makes it again.

use rusqlite::types::ValueRef;
use tenantbox_command::Writer;

use super::database::Database;
use super::failure::{Failure, Result};
use super::meter::metered;
use super::printer::{Mode, Style};
use super::schema::{column_names, creation};
use super::shell::{Shell, print_rows};
use super::values::{quoted_name, write_literal};

/// Tables come first, so that no trigger fires while they fill. A virtual table brings those that hold its data.
const OBJECTS: &str = "
    SELECT name, type, sql FROM sqlite_schema AS object
    WHERE sql IS NOT NULL AND EXISTS (
      SELECT 1 FROM json_each(?) AS pattern WHERE object.name LIKE pattern.value ESCAPE '\\' OR EXISTS (
        SELECT 1 FROM sqlite_schema AS owner WHERE owner.name LIKE pattern.value ESCAPE '\\'
          AND owner.sql LIKE 'CREATE VIRTUAL TABLE%' AND substr(object.name, 1, length(owner.name) + 1) = owner.name || '_'))
    ORDER BY type != 'table', name = 'sqlite_sequence', rowid";

pub fn dump(shell: &mut Shell, args: &[&str]) -> Result<()> {
    let (options, patterns): (Vec<&str>, Vec<&str>) = args.iter().partition(|word| word.starts_with("--"));
    if let Some(unknown) = options.iter().find(|&&option| option != "--data-only") {
        return Err(Failure::Message(format!("Unknown option \"{unknown}\" on \".dump\"")));
    }
    let patterns = if patterns.is_empty() { vec!["%"] } else { patterns };
    let (out, database) = shell.parts();
    let objects =
        database.query(OBJECTS, [format!("{patterns:?}")], |row| <(String, String, String)>::try_from(row))?;
    let mut dumper = Dumper { out, database, has_schema: options.is_empty(), is_schema_writable: false };
    dumper.schema("PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;")?;
    for (name, kind, sql) in objects {
        match kind.as_str() {
            "table" => dumper.table(&name, &sql)?,
            _ => dumper.schema(&format!("{};", creation(&sql)))?,
        }
    }
    dumper.schema(if dumper.is_schema_writable { "PRAGMA writable_schema=OFF;\nCOMMIT;" } else { "COMMIT;" })
}

struct Dumper<'a> {
    out: &'a mut Writer,
    database: &'a Database,
    has_schema: bool,
    is_schema_writable: bool,
}

impl Dumper<'_> {
    fn schema(&mut self, text: &str) -> Result<()> {
        Ok(if self.has_schema { self.out.write_line(text.as_bytes()) } else { Ok(()) }?)
    }

    fn table(&mut self, name: &str, sql: &str) -> Result<()> {
        match name {
            "sqlite_sequence" => self.schema("DELETE FROM sqlite_sequence;")?,
            _ if name.starts_with("sqlite_stat") => self.schema("ANALYZE sqlite_schema;")?,
            _ if sql.starts_with("CREATE VIRTUAL TABLE") => return self.virtual_table(name, sql),
            _ => self.schema(&format!("{};", creation(sql)))?,
        }
        let Database { connection, budget, .. } = self.database;
        let columns: Vec<_> = column_names(self.database, name)?.iter().map(|column| quoted_name(column)).collect();
        let select = format!("SELECT {} FROM {}", columns.join(","), quoted_name(name));
        let style = Style { mode: Mode::Insert(name.into()), ..Style::default() };
        print_rows(connection, &mut metered(budget, || connection.prepare(&select))??, self.out, &style, budget)
    }

    /// Creating it would also fill the tables that hold its data, so it goes straight into the schema.
    fn virtual_table(&mut self, name: &str, sql: &str) -> Result<()> {
        if !self.has_schema {
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_schema_writable, true) {
            self.schema("PRAGMA writable_schema=ON;")?;
        }
        self.out.write(b"INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table'")?;
        for value in [name.into(), name.into(), ValueRef::Integer(0), sql.into()] {
            self.out.write_byte(b',')?;
            write_literal(self.out, value)?;
        }
        self.schema(");")
    }
}
