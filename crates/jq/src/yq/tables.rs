//! The flat formats: CSV, TSV, Java's properties and shell variables.

use tenantbox_command::Budget;

use crate::exception::{Result, error};
use crate::value::{Object, Text, Value};
use crate::yaml::{Layout, Slot, default_tag, resolve, spelling, text_of};

/// An object for each row after the first, which has the keys.
pub fn read_records(budget: &Budget, text: &str, separator: char) -> Result<Value> {
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (mut header, mut records) = (None, Vec::new());
    while let Some(start) = rest.find(|character| !matches!(character, '\r' | '\n')) {
        rest = &rest[start..];
        let cells = read_row(budget, &mut rest, separator)?;
        let Some(keys) = &header else {
            header = Some(cells.into_iter().map(Text::from).collect::<Vec<_>>());
            continue;
        };
        if cells.len() != keys.len() {
            return Err(error(format_args!("record {}: wrong number of fields", records.len() + 2)));
        }
        budget.grow(&mut records, 1)?;
        records.push(Value::from(keys.iter().cloned().zip(cells.iter().map(|cell| resolve(cell))).collect::<Object>()));
    }
    Ok(records.into())
}

fn read_row(budget: &Budget, rest: &mut &str, separator: char) -> Result<Vec<String>> {
    let mut cells = Vec::new();
    loop {
        let mut cell = String::new();
        while let Some(inside) = rest.strip_prefix('"') {
            let (quoted, after) = inside.split_once('"').ok_or_else(|| error("missing \" in quoted field"))?;
            cell.extend([quoted, if after.starts_with('"') { "\"" } else { "" }]);
            *rest = after;
        }
        let (bare, after) = rest.split_at(rest.find([separator, '\n']).unwrap_or(rest.len()));
        budget.poll()?;
        budget.grow(&mut cells, 1)?;
        cells.push(cell + bare.strip_suffix('\r').unwrap_or(bare));
        *rest = after.strip_prefix(separator).unwrap_or(after);
        if rest.len() == after.len() {
            return Ok(cells);
        }
    }
}

/// Takes one row, an array of rows, or an array of objects, the first of which gives the header.
pub fn write_records(budget: &Budget, value: &Value, separator: char) -> Result<String> {
    let rows = value
        .as_array()
        .ok_or_else(|| error(format_args!("csv encoding only works for arrays, got: {}", default_tag(value, false))))?;
    let mut out = Output { budget, text: String::new() };
    match rows.first() {
        Some(Value::Object(first)) => {
            let keys: Vec<Value> = first.keys().cloned().map(Value::from).collect();
            out.row(keys.iter(), separator)?;
            let missing = &Value::from("");
            for row in rows {
                let record = row.as_object().ok_or_else(|| row.complaint("is not an object, as the first row is"))?;
                out.row(first.keys().map(|key| record.get(key).unwrap_or(missing)), separator)?;
            }
        }
        Some(Value::Array(_)) => rows.iter().try_for_each(|row| out.row(row.children()?, separator))?,
        Some(_) => out.row(rows.iter(), separator)?,
        None => {}
    }
    Ok(out.text)
}

pub fn write_properties(budget: &Budget, value: &Value) -> Result<String> {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t");
    let line = |keys: &[Text], leaf: &str| {
        let name = keys.iter().map(|key| escape(key.as_str())).collect::<Vec<_>>().join(".");
        format!("{} = {}\n", name.replace(' ', "\\ ").replace(':', "\\:").replace('=', "\\="), escape(leaf))
    };
    write_leaves(budget, value, &line)
}

pub fn write_variables(budget: &Budget, value: &Value) -> Result<String> {
    let line = |keys: &[Text], leaf: &str| {
        let name =
            if keys.is_empty() { "value".into() } else { keys.iter().map(Text::as_str).collect::<Vec<_>>().join("_") };
        let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        let is_bare = leaf.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        format!("{lead}{name}={}\n", if is_bare { leaf.into() } else { format!("'{}'", leaf.replace('\'', "'\"'\"'")) })
    };
    write_leaves(budget, value, &line)
}

/// Quotes start only at the first character that needs them.
pub fn shell_word(text: &str) -> String {
    let quote = |piece: &str| {
        let is_safe = |character: char| character.is_ascii_alphanumeric() || "_@%+=:,./-".contains(character);
        let rest = piece.trim_start_matches(is_safe);
        if rest.is_empty() { piece.into() } else { format!("{}'{rest}'", &piece[..piece.len() - rest.len()]) }
    };
    text.split('\'').map(quote).collect::<Vec<_>>().join("\\'")
}

type Line<'a> = &'a dyn Fn(&[Text], &str) -> String;

fn write_leaves(budget: &Budget, value: &Value, line: Line) -> Result<String> {
    let mut out = Output { budget, text: String::new() };
    out.leaves(value, None, &mut Vec::new(), line)?;
    Ok(out.text)
}

struct Output<'a> {
    budget: &'a Budget,
    text: String,
}

impl Output<'_> {
    fn push(&mut self, piece: &str) -> Result<()> {
        self.budget.poll()?;
        if self.text.capacity() - self.text.len() < piece.len() {
            self.budget.reserve(self.text.len() + piece.len())?;
        }
        self.text.push_str(piece);
        Ok(())
    }

    fn row<'v>(&mut self, cells: impl Iterator<Item = &'v Value>, separator: char) -> Result<()> {
        for (position, cell) in cells.enumerate() {
            if cell.is_container() {
                return Err(cell.complaint("is not valid in a csv row"));
            }
            let text = text_of(cell);
            let text = text.as_str();
            self.text.extend((position > 0).then_some(separator));
            if text.contains([separator, '"', '\n', '\r']) || text.starts_with([' ', '\t']) {
                self.push(&format!("\"{}\"", text.replace('"', "\"\"")))?;
            } else {
                self.push(text)?;
            }
        }
        self.push("\n")
    }

    fn leaves(&mut self, value: &Value, slot: Option<&Slot>, keys: &mut Vec<Text>, line: Line) -> Result<()> {
        if !value.is_container() {
            return self.push(&line(keys, spelling(value, slot).as_str()));
        }
        for (position, child) in value.children()?.enumerate() {
            self.budget.poll()?;
            let key = value.key_at(position);
            keys.push(text_of(&key));
            self.budget.nest(|| self.leaves(child, Layout::slot(value, &key), keys, line))?;
            keys.pop();
        }
        Ok(())
    }
}
