//! Cutting the input into items, at a delimiter or at blanks outside quotes.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Reader, Result};

use super::options::{Grouping, Options};

pub struct Item {
    pub text: Vec<u8>,
    /// A line that ends with a blank runs on into the next.
    pub ends_line: bool,
}

pub struct Items<'a> {
    reader: Reader,
    options: &'a Options<'a>,
    has_warned_of_nul: bool,
}

impl<'a> Items<'a> {
    pub fn new(reader: Reader, options: &'a Options<'a>) -> Self {
        Self { reader, options, has_warned_of_nul: false }
    }

    pub fn next(&mut self, context: &mut Context) -> Result<Option<Item>> {
        let mut item = match self.options.delimiter {
            Some(delimiter) => self.next_delimited(delimiter)?,
            None => self.next_quoted()?.filter(|item| Some(&item.text[..]) != self.options.end_marker),
        };
        if let Some(item) = &mut item
            && let Some(nul) = item.text.find_byte(0)
        {
            item.text.truncate(nul);
            if self.options.delimiter.is_none() && !std::mem::replace(&mut self.has_warned_of_nul, true) {
                context.warn(
                    "WARNING: a NUL character occurred in the input.  It cannot be passed through in the argument \
                     list.  Did you mean to use the --null option?",
                );
            }
        }
        Ok(item)
    }

    fn next_delimited(&mut self, delimiter: u8) -> Result<Option<Item>> {
        match self.reader.line(delimiter)? {
            Some(line) if line.len() > self.options.most_bytes => Err(too_long()),
            Some(line) => {
                Ok(Some(Item { text: line.strip_suffix(&[delimiter]).unwrap_or(line).to_vec(), ends_line: true }))
            }
            None => Ok(None),
        }
    }

    fn next_byte(&mut self) -> Result<Option<u8>> {
        let byte = self.reader.peek()?.first().copied();
        self.reader.advance(1);
        Ok(byte)
    }

    fn next_quoted(&mut self) -> Result<Option<Item>> {
        while matches!(self.reader.peek()?, [b' ' | b'\t'..=b'\r', ..]) {
            self.reader.advance(1);
        }
        let splits_at_blanks = !matches!(self.options.grouping, Grouping::Replace(_));
        let mut text = Vec::new();
        let mut quote = None;
        while text.len() <= self.options.most_bytes {
            match (self.next_byte()?, quote) {
                (None | Some(b'\n'), Some(quote)) => return Err(unmatched(quote)),
                (None, None) if text.is_empty() => return Ok(None),
                (None | Some(b'\n'), None) => return Ok(Some(Item { text, ends_line: true })),
                (Some(b' ' | b'\t'), None) if splits_at_blanks => return Ok(Some(Item { text, ends_line: false })),
                (Some(b'\\'), None) => text.extend(self.next_byte()?),
                (opening @ Some(b'\'' | b'"'), None) => quote = opening,
                (closing, Some(_)) if closing == quote => quote = None,
                (Some(byte), _) => text.push(byte),
            }
        }
        Err(too_long())
    }
}

fn too_long() -> Error {
    Error::failed("argument line too long")
}

fn unmatched(quote: u8) -> Error {
    let kind = if quote == b'"' { "double" } else { "single" };
    Error::failed(format_args!(
        "unmatched {kind} quote; by default quotes are special to xargs unless you use the -0 option"
    ))
}
