//! `.import`: rows from delimited text.

use bstr::ByteSlice;
use foldhash::HashMap;
use rusqlite::params_from_iter;
use rusqlite::types::ValueRef;
use tenantbox_command::Context;

use super::database::Database;
use super::dot::number;
use super::failure::{Failure, Result, message_of};
use super::meter::metered;
use super::printer::Style;
use super::schema::column_names;
use super::shell::Shell;
use super::values::quoted_name;
use crate::csv::{CsvReader, Dialect, Record};

const ASCII: Dialect = Dialect { delimiter: 0x1f, terminator: 0x1e, has_quotes: false };

pub fn import(shell: &mut Shell, args: &[&str]) -> Result<()> {
    let (mut dialect, mut skipped, mut operands) = (None, 0, Vec::new());
    let mut words = args.iter().copied();
    while let Some(word) = words.next() {
        match word.strip_prefix("--").or(word.strip_prefix('-')) {
            None => operands.push(word),
            Some("csv") => dialect = Some(Dialect::with_delimiter(b',')),
            Some("ascii") => dialect = Some(ASCII),
            Some("skip") => skipped = number(words.next().unwrap_or_default())?,
            Some(_) => return Err(Failure::Message(format!("ERROR: unknown option: \"{word}\"."))),
        }
    }
    let [path, table] = operands[..] else { return Err(Failure::Message("Usage: .import FILE TABLE".into())) };
    let dialect = dialect.map_or_else(|| dialect_of(&mut shell.style), Ok)?;
    let reader = CsvReader::new(shell.open_input(path.as_bytes())?, dialect, shell.context.budget);
    let mut import =
        Import { context: shell.context, database: &shell.database, path, reader, record: Record::default() };
    while skipped > 0u64 && import.reader.read(&mut import.record)? {
        skipped -= 1;
    }
    import.fill(table)
}

/// As in the usual shell, importing in CSV mode also makes later output end its rows with a plain newline.
fn dialect_of(style: &mut Style) -> Result<Dialect> {
    if style.row_separator == b"\r\n" {
        style.row_separator = "\n".into();
    }
    match (&style.column_separator[..], &style.row_separator[..]) {
        (b"\x1f", b"\x1e") => Ok(ASCII),
        (&[delimiter], &[terminator]) => Ok(Dialect { delimiter, terminator, has_quotes: true }),
        ([_], _) => Err(Failure::error("multi-character row separators not allowed for import")),
        _ => Err(Failure::error("multi-character column separators not allowed for import")),
    }
}

struct Import<'a, 'b> {
    context: &'b mut Context<'a>,
    database: &'b Database,
    path: &'b str,
    reader: CsvReader,
    record: Record,
}

impl Import<'_, '_> {
    fn fill(&mut self, table: &str) -> Result<()> {
        let width = match column_names(self.database, table)?.len() {
            0 => self.create(table)?,
            width => width,
        };
        self.database.execute("SAVEPOINT import")?;
        let has_last_row = self.insert_rows(table, width)?;
        // A conflict clause may have rolled the savepoint back.
        if !self.database.connection.is_autocommit() {
            self.database.execute("RELEASE import")?;
        }
        if has_last_row { Ok(()) } else { Err(Failure::Message(String::new())) }
    }

    /// The first record names the columns. Returns their number.
    fn create(&mut self, table: &str) -> Result<usize> {
        if !self.reader.read(&mut self.record)? {
            return Err(Failure::Message(format!("{}: empty file", self.path)));
        }
        let mut columns = String::new();
        for (index, name) in self.distinct_names().iter().enumerate() {
            let separator = match index {
                0 => "",
                _ if index % 4 == 0 => ",\n ",
                _ => ", ",
            };
            columns += &format!("{separator}{} TEXT", quoted_name(name));
        }
        self.database.execute(&format!("CREATE TABLE {}(\n{columns})", quoted_name(table)))?;
        Ok(self.record.len())
    }

    /// A name that occurs twice gets its column's number.
    fn distinct_names(&mut self) -> Vec<String> {
        let name = |field: &[u8]| if field.is_empty() { "?".into() } else { field.to_str_lossy().into_owned() };
        let mut names: Vec<String> = self.record.fields().map(name).collect();
        let mut counts = HashMap::<_, usize>::default();
        names.iter().for_each(|name| *counts.entry(name.to_ascii_lowercase()).or_default() += 1);
        let mut renamings = Vec::new();
        for (number, name) in (1u64..).zip(&mut names).filter(|(_, name)| counts[&name.to_ascii_lowercase()] > 1) {
            renamings.push(format!("\"{name}\" to \"{name}_{number}\""));
            *name = format!("{name}_{number}");
        }
        if !renamings.is_empty() {
            let text =
                format!("Columns renamed during .import {} due to duplicates:\n{}\n", self.path, renamings.join(",\n"));
            self.context.write_stderr(text.as_bytes());
        }
        names
    }

    /// Says whether the last row went in, which decides the status in the usual shell too.
    fn insert_rows(&mut self, table: &str, width: usize) -> Result<bool> {
        let Database { connection, budget, .. } = self.database;
        let sql = format!("INSERT INTO {} VALUES({})", quoted_name(table), vec!["?"; width].join(","));
        let mut insert = metered(budget, || connection.prepare(&sql))??;
        let mut is_inserted = true;
        while let line = self.reader.lines_read + 1
            && self.reader.read(&mut self.record)?
        {
            let found = self.record.len();
            if self.reader.is_unterminated {
                self.warn(line, "unterminated \"-quoted field");
            }
            if found != width {
                let remedy = if found < width { "filling the rest with NULL" } else { "extras ignored" };
                self.warn(line, &format!("expected {width} columns but found {found} - {remedy}"));
            }
            let values = self.record.fields().map(ValueRef::Text).chain(std::iter::repeat(ValueRef::Null)).take(width);
            let outcome = metered(budget, || insert.execute(params_from_iter(values)))?;
            is_inserted =
                outcome.map_err(|error| self.warn(line, &format!("INSERT failed: {}", message_of(&error)))).is_ok();
        }
        Ok(is_inserted)
    }

    fn warn(&mut self, line: u64, message: &str) {
        self.context.write_stderr(format!("{}:{line}: {message}\n", self.path).as_bytes());
    }
}
