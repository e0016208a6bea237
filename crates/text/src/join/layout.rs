//! How `join` splits lines into fields, and which fields it prints.

use std::ops::Range;

use tenantbox_command::{Args, Budget, Error, Result, Writer, quote};

use crate::shared::argument;
use crate::shared::input::{self, field_length, skip_blanks, skip_field};

#[derive(Default)]
pub struct Record {
    pub text: Vec<u8>,
    fields: Vec<Range<usize>>,
    key: Range<usize>,
}

impl Record {
    pub fn key(&self) -> &[u8] {
        &self.text[self.key.clone()]
    }

    fn field(&self, index: usize) -> &[u8] {
        self.fields.get(index).map_or(&[], |range| &self.text[range.clone()])
    }
}

#[derive(Clone, Copy)]
enum Column {
    Key,
    Field { file: usize, index: usize },
}

pub struct Layout<'a> {
    pub line_end: u8,
    separator: Option<u8>,
    key_fields: [usize; 2],
    /// Empty for the key and then all other fields.
    columns: Vec<Column>,
    is_automatic: bool,
    filler: &'a [u8],
}

impl<'a> Layout<'a> {
    pub fn from_args(args: &Args<'a>) -> Result<Self> {
        let separator = match args.value("-t") {
            None => None,
            Some([]) => Some(b'\n'),
            Some(&[byte]) => Some(byte),
            Some(b"\\0") => Some(0),
            Some(text) => return Err(Error::failed(format_args!("multi-character tab {}", quote::curly(text)))),
        };
        let lists = args.values("-o").filter(|&list| list != b"auto");
        let columns = lists.flat_map(|list| list.split(|byte| b", \t".contains(byte))).map(parse_column);
        Ok(Self {
            line_end: argument::line_end(args),
            separator,
            key_fields: [key_field(args, "-1")?, key_field(args, "-2")?],
            columns: columns.collect::<Result<_>>()?,
            is_automatic: args.values("-o").any(|list| list == b"auto"),
            filler: args.value("-e").unwrap_or_default(),
        })
    }

    /// Under `-o auto`, every line gets the fields that the first lines have.
    pub fn fit_to(&mut self, firsts: [Option<&Record>; 2]) {
        if self.is_automatic && self.columns.is_empty() {
            self.columns = self.all_columns(firsts).collect();
        }
    }

    fn all_columns(&self, pair: [Option<&Record>; 2]) -> impl Iterator<Item = Column> + use<> {
        let others = |file: usize| {
            let (count, key) = (pair[file].map_or(0, |record| record.fields.len()), self.key_fields[file]);
            (0..count).filter(move |&index| index != key).map(move |index| Column::Field { file, index })
        };
        [Column::Key].into_iter().chain(others(0)).chain(others(1))
    }

    pub fn split(&self, line: &[u8], file: usize, record: &mut Record, budget: &Budget) -> Result<()> {
        input::hold(&mut record.text, line, budget)?;
        record.fields.clear();
        let skip_gap = |text| if self.separator.is_some() { text } else { skip_blanks(text) };
        let mut next = Some(skip_gap(line)).filter(|rest| !rest.is_empty());
        while let Some(rest) = next {
            let after = match self.separator {
                Some(b'\n') => &[],
                Some(separator) => &rest[field_length(rest, separator)..],
                None => skip_field(rest),
            };
            budget.grow(&mut record.fields, 1)?;
            record.fields.push(line.len() - rest.len()..line.len() - after.len());
            next = after.get(1..).map(skip_gap);
        }
        record.key = record.fields.get(self.key_fields[file]).cloned().unwrap_or_default();
        Ok(())
    }

    pub fn write(&self, pair: [Option<&Record>; 2], out: &mut Writer) -> Result<()> {
        let mut write_column = |(position, column)| {
            let text = match column {
                Column::Key => pair[0].or(pair[1]).map(Record::key),
                Column::Field { file, index } => pair[file].map(|record| record.field(index)),
            };
            if position > 0 {
                out.write_byte(self.separator.unwrap_or(b' '))?;
            }
            out.write(text.filter(|text| !text.is_empty()).unwrap_or(self.filler))
        };
        if self.columns.is_empty() {
            self.all_columns(pair).enumerate().try_for_each(&mut write_column)?;
        } else {
            self.columns.iter().copied().enumerate().try_for_each(&mut write_column)?;
        }
        out.write_byte(self.line_end)
    }
}

fn field_index(text: &[u8]) -> Result<usize> {
    let index = argument::saturating(text).and_then(|number| number.checked_sub(1));
    index.ok_or_else(|| argument::invalid("invalid field number", text))
}

fn key_field(args: &Args, option: &str) -> Result<usize> {
    let mut chosen = None;
    for (_, text) in args.options().filter(|&(name, _)| name == option || name == "-j") {
        let index = field_index(text.unwrap_or_default())?;
        if let Some(earlier) = chosen.replace(index).filter(|&earlier| earlier != index) {
            return Err(Error::failed(format_args!("incompatible join fields {}, {}", index + 1, earlier + 1)));
        }
    }
    Ok(chosen.unwrap_or(0))
}

fn parse_column(text: &[u8]) -> Result<Column> {
    match text {
        b"0" => Ok(Column::Key),
        [file @ (b'1' | b'2'), b'.', field @ ..] => {
            Ok(Column::Field { file: (file - b'1').into(), index: field_index(field)? })
        }
        [b'0'..=b'2', ..] => Err(argument::invalid("invalid field specifier", text)),
        _ => Err(argument::invalid("invalid file number in field spec", text)),
    }
}
