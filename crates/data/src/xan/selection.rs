//! The notation for columns: `name`, `0`, `-1`, `a:c`, `name[1]`, `"odd:name"`, `prefix*`, `*suffix`, `!excluded`.

use bstr::ByteSlice;
use foldhash::HashSet;
use tenantbox_command::{Budget, Error, Result};

use crate::csv::Record;

/// Indices of columns, in the order asked for.
#[derive(Default)]
pub struct Selection(pub Vec<usize>);

impl Selection {
    /// An empty `text` selects all.
    pub fn parse(text: &[u8], headers: &Record, budget: &Budget) -> Result<Self> {
        let wanted = text.strip_prefix(b"!").unwrap_or(text);
        let mut indices = Vec::new();
        for item in split_outside_quotes(wanted, b',') {
            budget.poll()?;
            budget.grow(&mut indices, headers.len())?;
            indices.extend(expand(item, headers)?);
        }
        Ok(if wanted.len() < text.len() { Self(indices).complement(headers) } else { Self(indices) })
    }

    pub fn complement(&self, headers: &Record) -> Self {
        let selected: HashSet<_> = self.0.iter().collect();
        Self((0..headers.len()).filter(|index| !selected.contains(index)).collect())
    }

    pub fn of<'a>(&'a self, record: &'a Record) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.0.iter().map(|&index| record.field(index))
    }

    /// `record` with each selected field replaced by the field of `replacements` at the same place.
    pub fn replace(&self, record: &Record, replacements: &Record) -> Record {
        let mut fields: Vec<_> = record.fields().collect();
        self.0.iter().zip(replacements.fields()).for_each(|(&index, field)| fields[index] = field);
        fields.into_iter().collect()
    }
}

fn split_outside_quotes(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_in_quotes = false;
    text.split(move |&byte| {
        is_in_quotes ^= byte == b'"';
        byte == separator && !is_in_quotes
    })
}

fn expand(item: &[u8], headers: &Record) -> Result<Vec<usize>> {
    let matching = |test: &dyn Fn(&[u8]) -> bool| {
        let found: Vec<_> = (0..headers.len()).filter(|&index| test(headers.field(index))).collect();
        if found.is_empty() { Err(no_column(item, headers)) } else { Ok(found) }
    };
    match split_outside_quotes(item, b':').collect::<Vec<_>>()[..] {
        [b"" | b"*"] => Ok((0..headers.len()).collect()),
        [[b'*', suffix @ ..]] => matching(&|name| name.ends_with(suffix)),
        [[prefix @ .., b'*']] => matching(&|name| name.starts_with(prefix)),
        [first, last] => {
            let first = locate(if first.is_empty() { b"0" } else { first }, headers)?;
            let last = locate(if last.is_empty() { b"-1" } else { last }, headers)?;
            Ok(if first <= last { (first..=last).collect() } else { (last..=first).rev().collect() })
        }
        _ => Ok(vec![locate(item, headers)?]),
    }
}

fn locate(column: &[u8], headers: &Record) -> Result<usize> {
    let number = |text: &[u8]| text.to_str().ok()?.parse::<i64>().ok();
    let with_occurrence = column.strip_suffix(b"]").and_then(|rest| rest.rsplit_once_str("["));
    let (name, occurrence) = with_occurrence.and_then(|(name, nth)| Some((name, number(nth)?))).unwrap_or((column, 0));
    let name = match name {
        [b'"', inner @ .., b'"'] => inner.replace("\"\"", "\""),
        bare => bare.to_vec(),
    };
    let named: Vec<_> = (0..headers.len()).filter(|&index| headers.field(index) == name).collect();
    let by_index = number(column).and_then(|index| from_either_end(index, headers.len()));
    by_index
        .or_else(|| from_either_end(occurrence, named.len()).map(|nth| named[nth]))
        .ok_or_else(|| no_column(column, headers))
}

/// A negative index counts from the end.
pub fn from_either_end(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|&index| index < length)
}

pub fn no_column(name: &[u8], headers: &Record) -> Error {
    let known = bstr::join(", ", headers.fields().take(50));
    Error::failed(format_args!("'{}' does not exist as a column; the columns are: {}", name.as_bstr(), known.as_bstr()))
}
