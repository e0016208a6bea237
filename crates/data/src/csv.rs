//! Reading and writing delimited text, for `xan` and for `sqlite3`.

use tenantbox_command::{Budget, Reader, Result, Writer};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// One row's fields, in one buffer.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Record {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty beyond the last field.
    pub fn field(&self, index: usize) -> &[u8] {
        let Some(&end) = self.ends.get(index) else { return &[] };
        &self.bytes[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..end]
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.field(index))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, field: &[u8]) {
        self.bytes.extend_from_slice(field);
        self.ends.push(self.bytes.len());
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Record {
    fn from_iter<I: IntoIterator<Item = T>>(fields: I) -> Self {
        let mut record = Self::default();
        fields.into_iter().for_each(|field| record.push(field.as_ref()));
        record
    }
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// A newline may also have a carriage return before it.
    pub terminator: u8,
    pub has_quotes: bool,
}

impl Dialect {
    pub const fn with_delimiter(delimiter: u8) -> Self {
        Self { delimiter, terminator: b'\n', has_quotes: true }
    }
}

/// Lenient, as most readers are: a quote is special only at the start of a field.
pub struct CsvReader {
    input: Reader,
    dialect: Dialect,
    budget: Budget,
    pub lines_read: u64,
    /// The last record came from a line with nothing on it, and has one empty field.
    pub was_blank: bool,
    /// The input ended within quotes.
    pub is_unterminated: bool,
}

impl CsvReader {
    pub fn new(input: Reader, dialect: Dialect, budget: &Budget) -> Self {
        Self { input, dialect, budget: budget.clone(), lines_read: 0, was_blank: false, is_unterminated: false }
    }

    /// Says whether there was another record.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        record.clear();
        let mut is_in_quotes = false;
        while let Some(line) = self.input.line(self.dialect.terminator)? {
            let line = if self.lines_read == 0 { line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line) } else { line };
            self.lines_read += 1;
            self.budget.grow(&mut record.bytes, line.len())?;
            self.budget.reserve(line.len().saturating_mul(size_of::<usize>()))?;
            let (content, ending) = split_ending(line, self.dialect.terminator);
            self.was_blank = content.is_empty() && !is_in_quotes;
            is_in_quotes = split_fields(content, is_in_quotes, self.dialect, record);
            if !is_in_quotes {
                return Ok(true);
            }
            record.bytes.extend_from_slice(ending);
        }
        self.is_unterminated |= is_in_quotes;
        if is_in_quotes {
            record.push(b"");
        }
        Ok(is_in_quotes)
    }
}

fn split_ending(line: &[u8], terminator: u8) -> (&[u8], &[u8]) {
    let is_crlf = terminator == b'\n' && line.ends_with(b"\r\n");
    line.split_at(line.len() - usize::from(is_crlf) - usize::from(line.ends_with(&[terminator])))
}

/// Says whether the line ends within quotes, which leaves its last field open.
fn split_fields(mut rest: &[u8], mut is_in_quotes: bool, dialect: Dialect, record: &mut Record) -> bool {
    loop {
        if !is_in_quotes
            && dialect.has_quotes
            && let [b'"', after @ ..] = rest
        {
            (is_in_quotes, rest) = (true, after);
        }
        while is_in_quotes {
            let Some(quote) = memchr::memchr(b'"', rest) else {
                record.bytes.extend_from_slice(rest);
                return true;
            };
            // A doubled quote stands for one.
            is_in_quotes = rest.get(quote + 1) == Some(&b'"');
            let end = quote + usize::from(is_in_quotes);
            record.bytes.extend_from_slice(&rest[..end]);
            rest = &rest[end + 1..];
        }
        let end = rest.iter().position(|&byte| byte == dialect.delimiter);
        record.push(&rest[..end.unwrap_or(rest.len())]);
        let Some(end) = end else { return false };
        rest = &rest[end + 1..];
    }
}

/// Writes `text` between two of `quote`, and doubles any that it contains.
pub fn write_quoted(out: &mut Writer, text: &[u8], quote: u8) -> Result<()> {
    out.write_byte(quote)?;
    for piece in text.split_inclusive(|&byte| byte == quote) {
        out.write(piece)?;
        if piece.ends_with(&[quote]) {
            out.write_byte(quote)?;
        }
    }
    out.write_byte(quote)
}
