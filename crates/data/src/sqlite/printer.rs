//! The output modes.

use std::borrow::Cow;

use bstr::ByteSlice;
use rusqlite::types::ValueRef;
use tenantbox_command::{Budget, Result, Writer};

use super::columns::{Frame, Grid};
use super::values::{exact_real, plain_name, text_of, write_literal, write_literal_on_one_line};
use crate::csv::write_quoted;
use crate::json;

#[derive(Clone, PartialEq)]
pub enum Mode {
    List,
    Csv,
    Quote,
    Line,
    Html,
    Json,
    /// Into this table.
    Insert(String),
    Columns(Frame),
}

#[derive(Clone)]
pub struct Style {
    pub mode: Mode,
    /// `None` until it has been set.
    pub headers: Option<bool>,
    pub column_separator: Vec<u8>,
    pub row_separator: Vec<u8>,
    pub null_text: Vec<u8>,
    /// A negative width aligns to the right, and 0 is as wide as needed.
    pub widths: Vec<i32>,
    /// Where a column without a width wraps. 0 is nowhere.
    pub wrap: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            mode: Mode::List,
            headers: None,
            column_separator: "|".into(),
            row_separator: "\n".into(),
            null_text: Vec::new(),
            widths: Vec::new(),
            wrap: 0,
        }
    }
}

impl Style {
    /// Says whether there is such a mode.
    pub fn set_mode(&mut self, name: &str) -> bool {
        let (mode, separators) = match name {
            "list" => (Mode::List, Some(("|", "\n"))),
            "tabs" => (Mode::List, Some(("\t", "\n"))),
            "ascii" => (Mode::List, Some(("\x1f", "\x1e"))),
            "csv" => (Mode::Csv, Some((",", "\r\n"))),
            "quote" => (Mode::Quote, Some((",", "\n"))),
            "line" | "lines" => (Mode::Line, None),
            "html" => (Mode::Html, None),
            "json" => (Mode::Json, None),
            "insert" => (Mode::Insert("table".into()), None),
            "column" | "columns" => (Mode::Columns(Frame::Plain), None),
            "table" => (Mode::Columns(Frame::Table), None),
            "box" => (Mode::Columns(Frame::Box), None),
            "markdown" => (Mode::Columns(Frame::Markdown), None),
            _ => return false,
        };
        if let Some((column, row)) = separators {
            (self.column_separator, self.row_separator) = (column.into(), row.into());
        } else if self.row_separator == b"\r\n" {
            self.row_separator = "\n".into();
        }
        self.mode = mode;
        true
    }

    pub fn has_headers(&self) -> bool {
        self.headers == Some(true)
    }

    /// Up to the first NUL, as C prints it.
    pub fn display<'a>(&'a self, value: ValueRef<'a>) -> Cow<'a, [u8]> {
        match value {
            ValueRef::Null => Cow::Borrowed(&self.null_text),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                Cow::Borrowed(&bytes[..bytes.find_byte(0).unwrap_or(bytes.len())])
            }
            number => text_of(number),
        }
    }
}

/// Prints the rows of one statement. Without a row it prints nothing, not even the headers.
pub struct Printer<'a> {
    out: &'a mut Writer,
    style: &'a Style,
    budget: &'a Budget,
    names: Vec<String>,
    has_rows: bool,
    /// The modes that align columns need all rows first.
    grid: Grid,
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a mut Writer, style: &'a Style, budget: &'a Budget, names: Vec<String>) -> Self {
        Self { out, style, budget, names, has_rows: false, grid: Grid::default() }
    }

    pub fn row(&mut self, values: &[ValueRef]) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.has_rows, true);
        if is_first {
            self.header()?;
        }
        match &self.style.mode {
            Mode::List | Mode::Csv | Mode::Quote => self.separated(values),
            Mode::Line => self.lines(values, is_first),
            Mode::Html => self.html("TD", values),
            Mode::Json => self.json(values, is_first),
            Mode::Insert(table) => self.insert(table, values),
            Mode::Columns(_) => self.grid.push(values, self.style, self.budget),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.style.mode {
            Mode::Json if self.has_rows => self.out.write(b"]\n"),
            Mode::Columns(frame) if self.has_rows => self.grid.print(self.out, frame, self.style),
            _ => Ok(()),
        }
    }

    fn header(&mut self) -> Result<()> {
        let names = self.names.clone();
        let names: Vec<_> = names.iter().map(|name| ValueRef::Text(name.as_bytes())).collect();
        match self.style.mode {
            Mode::Columns(_) => self.grid.push(&names, self.style, self.budget),
            Mode::List | Mode::Csv | Mode::Quote if self.style.has_headers() => self.separated(&names),
            Mode::Html if self.style.has_headers() => self.html("TH", &names),
            _ => Ok(()),
        }
    }

    fn separated(&mut self, values: &[ValueRef]) -> Result<()> {
        let Style { mode, column_separator, row_separator, .. } = self.style;
        for (index, &value) in values.iter().enumerate() {
            self.out.write(if index > 0 { column_separator } else { &[] })?;
            let text = self.style.display(value);
            match mode {
                Mode::Quote => write_literal(self.out, value)?,
                Mode::Csv if value != ValueRef::Null && needs_csv_quotes(&text, column_separator) => {
                    write_quoted(self.out, &text, b'"')?
                }
                _ => self.out.write(&text)?,
            }
        }
        self.out.write(row_separator)
    }

    fn lines(&mut self, values: &[ValueRef], is_first: bool) -> Result<()> {
        let width = self.names.iter().map(String::len).fold(5, usize::max);
        self.out.write(if is_first { &[] } else { &self.style.row_separator })?;
        for (name, &value) in self.names.iter().zip(values) {
            self.out.write_repeated(b' ', width - name.len())?;
            write!(self.out, "{name} = ")?;
            self.out.write(&self.style.display(value))?;
            self.out.write(&self.style.row_separator)?;
        }
        Ok(())
    }

    fn html(&mut self, tag: &str, values: &[ValueRef]) -> Result<()> {
        self.out.write(b"<TR>")?;
        for &value in values {
            write!(self.out, "<{tag}>")?;
            for byte in self.style.display(value).iter() {
                self.out.write(match byte {
                    b'<' => b"&lt;",
                    b'>' => b"&gt;",
                    b'&' => b"&amp;",
                    b'"' => b"&quot;",
                    b'\'' => b"&#39;",
                    other => std::slice::from_ref(other),
                })?;
            }
            writeln!(self.out, "</{tag}>")?;
        }
        self.out.write(b"</TR>\n")
    }

    fn json(&mut self, values: &[ValueRef], is_first: bool) -> Result<()> {
        self.out.write(if is_first { b"[" } else { b",\n" })?;
        for (index, (name, &value)) in self.names.iter().zip(values).enumerate() {
            self.out.write_byte(if index == 0 { b'{' } else { b',' })?;
            json::write_string(self.out, name.as_bytes())?;
            self.out.write_byte(b':')?;
            match value {
                ValueRef::Null => self.out.write(b"null")?,
                ValueRef::Integer(value) => write!(self.out, "{value}")?,
                ValueRef::Real(value) => self.out.write(&exact_real(value))?,
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => json::write_string(self.out, bytes)?,
            }
        }
        self.out.write_byte(b'}')
    }

    fn insert(&mut self, table: &str, values: &[ValueRef]) -> Result<()> {
        write!(self.out, "INSERT INTO {}", plain_name(table))?;
        if self.style.has_headers() {
            write!(self.out, "({})", self.names.iter().map(|name| plain_name(name)).collect::<Vec<_>>().join(","))?;
        }
        for (index, &value) in values.iter().enumerate() {
            self.out.write(if index == 0 { b" VALUES(" } else { b"," })?;
            write_literal_on_one_line(self.out, value)?;
        }
        self.out.write(b");\n")
    }
}

fn needs_csv_quotes(text: &[u8], separator: &[u8]) -> bool {
    text.is_empty()
        || text.iter().any(|byte| matches!(byte, 0..=b' ' | b'"' | b'\'' | 0x7f..))
        || text.contains_str(separator)
}
