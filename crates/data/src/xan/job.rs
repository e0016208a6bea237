//! What every subcommand starts from: its options, its input and its output.

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, OpenOptions, Reader, Result};

use super::selection::Selection;
use crate::csv::{CsvReader, Dialect, Record, write_quoted};

pub struct Job<'a, 'b> {
    pub context: &'b mut Context<'a>,
    pub args: Args<'a>,
    pub budget: &'a Budget,
    pub output_delimiter: u8,
    pub quotes_always: bool,
}

impl<'a, 'b> Job<'a, 'b> {
    pub fn new(context: &'b mut Context<'a>, args: Args<'a>) -> Result<Self> {
        let output = args.value("-o").filter(|path| path != b"-");
        if let Some(path) = output {
            context.stdout = context
                .open_writer(path, OpenOptions::WRITE)
                .map_err(|errno| Error::from(errno).about(path.as_bstr()))?;
        }
        let output_delimiter = output.map_or(b',', delimiter_for);
        Ok(Self { budget: context.budget, context, args, output_delimiter, quotes_always: false })
    }

    pub fn operand(&self, index: usize, what: &str) -> Result<&'a [u8]> {
        self.args.operands.get(index).copied().ok_or_else(|| Error::usage(format_args!("missing {what}")))
    }

    pub fn count(&self, option: &str) -> Result<Option<usize>> {
        self.args.value(option).map(parse_count).transpose()
    }

    pub fn delimiter(&self, option: &str) -> Result<Option<u8>> {
        match self.args.value(option) {
            None => Ok(None),
            Some(b"\\t") => Ok(Some(b'\t')),
            Some(&[byte]) => Ok(Some(byte)),
            Some(other) => {
                Err(Error::usage(format_args!("a delimiter is one ASCII character, not '{}'", other.as_bstr())))
            }
        }
    }

    /// The operand at `index`, or standard input without one.
    pub fn path(&self, index: usize) -> &'a [u8] {
        self.args.operands.get(index).copied().unwrap_or(b"-")
    }

    pub fn open(&self, index: usize) -> Result<Reader> {
        self.context.open_input(self.path(index)).map_err(|errno| Error::from(errno).about(self.path(index).as_bstr()))
    }

    pub fn input(&self, index: usize) -> Result<Input> {
        let delimiter = self.delimiter("-d")?.unwrap_or_else(|| delimiter_for(self.path(index)));
        Input::new(
            CsvReader::new(self.open(index)?, Dialect::with_delimiter(delimiter), self.budget),
            !self.args.has("-n"),
        )
    }

    /// The columns that `option` names, or all of them.
    pub fn selection(&self, option: &str, input: &Input) -> Result<Selection> {
        Selection::parse(self.args.value(option).unwrap_or_default(), &input.headers, self.budget)
    }

    /// The columns that `-g` names, or none.
    pub fn grouping(&self, input: &Input) -> Result<Selection> {
        if self.args.has("-g") { self.selection("-g", input) } else { Ok(Selection::default()) }
    }

    /// Writes `names` if the input had headers.
    pub fn write_headers<T: AsRef<[u8]>>(&mut self, input: &Input, names: impl IntoIterator<Item = T>) -> Result<()> {
        if input.has_headers { self.write(names) } else { Ok(()) }
    }

    /// Opens an input and passes its headers on.
    pub fn input_with_same_headers(&mut self, index: usize) -> Result<Input> {
        let input = self.input(index)?;
        self.write_headers(&input, input.headers.fields())?;
        Ok(input)
    }

    pub fn write<T: AsRef<[u8]>>(&mut self, fields: impl IntoIterator<Item = T>) -> Result<()> {
        let (out, delimiter) = (&mut self.context.stdout, self.output_delimiter);
        let mut is_blank = true;
        for (index, field) in fields.into_iter().enumerate() {
            let field = field.as_ref();
            if index > 0 {
                out.write_byte(delimiter)?;
            }
            let is_quoted = self.quotes_always
                || field.iter().any(|&byte| byte == delimiter || matches!(byte, b'"' | b'\n' | b'\r'));
            is_blank = index == 0 && field.is_empty() && !is_quoted;
            if is_quoted { write_quoted(out, field, b'"') } else { out.write(field) }?;
        }
        // A reader would skip a blank line.
        out.write(if is_blank { b"\"\"\n" } else { b"\n" })
    }

    pub fn write_all<'r>(&mut self, records: impl IntoIterator<Item = &'r Record>) -> Result<()> {
        records.into_iter().try_for_each(|record| self.write(record.fields()))
    }
}

pub fn parse_count(text: &[u8]) -> Result<usize> {
    let count = text.to_str().ok().and_then(|text| text.parse().ok());
    count.ok_or_else(|| Error::usage(format_args!("invalid count '{}'", text.as_bstr())))
}

fn delimiter_for(path: &[u8]) -> u8 {
    match path.rsplit_once_str(".").unwrap_or_default().1 {
        b"tsv" | b"tab" => b'\t',
        b"ssv" | b"scsv" => b';',
        b"psv" => b'|',
        _ => b',',
    }
}

/// A table whose rows all have the same length.
pub struct Input {
    reader: CsvReader,
    /// The columns' indices, if there are no headers.
    pub headers: Record,
    pub has_headers: bool,
    /// The row that [`advance`](Self::advance) came to.
    pub row: Record,
    pub rows_read: usize,
    is_row_ahead: bool,
}

impl Input {
    pub fn new(reader: CsvReader, wants_headers: bool) -> Result<Self> {
        let (headers, row) = Default::default();
        let mut input = Self { reader, headers, has_headers: false, row, rows_read: 0, is_row_ahead: false };
        let has_rows = input.read()?;
        (input.has_headers, input.is_row_ahead) = (has_rows && wants_headers, has_rows && !wants_headers);
        input.headers = if wants_headers {
            input.row.clone()
        } else {
            (0..input.row.len()).map(|index| index.to_string()).collect()
        };
        Ok(input)
    }

    fn read(&mut self) -> Result<bool> {
        while self.reader.read(&mut self.row)? {
            if !self.reader.was_blank {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Says whether there was another row.
    pub fn advance(&mut self) -> Result<bool> {
        if !(std::mem::take(&mut self.is_row_ahead) || self.read()?) {
            return Ok(false);
        }
        self.rows_read += 1;
        let (line, found, expected) = (self.reader.lines_read, self.row.len(), self.headers.len());
        if found != expected {
            return Err(Error::failed(format_args!(
                "CSV error: line {line}: found record with {found} fields, but the previous record has {expected} fields"
            )));
        }
        Ok(true)
    }

    /// At most `limit` more rows.
    pub fn take_rows(&mut self, limit: usize, budget: &Budget) -> Result<Vec<Record>> {
        let mut rows = Vec::new();
        while rows.len() < limit && self.advance()? {
            budget.grow(&mut rows, 1)?;
            rows.push(self.row.clone());
        }
        Ok(rows)
    }
}
