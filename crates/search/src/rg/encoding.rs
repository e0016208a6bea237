//! Turns input into UTF-8, by its byte order mark or as `-E` says.

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Error, Reader, Result, Stream};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    /// Not even a byte order mark means anything.
    Raw,
    Utf8,
    Utf16Little,
    Utf16Big,
    Latin1,
}

const MARKS: [(&[u8], Encoding); 3] =
    [(b"\xef\xbb\xbf", Encoding::Utf8), (b"\xff\xfe", Encoding::Utf16Little), (b"\xfe\xff", Encoding::Utf16Big)];

impl Encoding {
    pub(super) fn new(args: &Args) -> Result<Self> {
        let name = args.value("-E").unwrap_or(b"auto");
        Ok(match &name.to_ascii_lowercase()[..] {
            b"none" => Self::Raw,
            b"auto" | b"utf-8" | b"utf8" => Self::Utf8,
            b"utf-16" | b"utf-16le" => Self::Utf16Little,
            b"utf-16be" => Self::Utf16Big,
            b"latin1" | b"iso-8859-1" => Self::Latin1,
            _ => return Err(Error::failed(format_args!("grep config error: unknown encoding: {}", name.as_bstr()))),
        })
    }

    pub(super) fn decode(mut self, mut reader: Reader, budget: &Budget) -> Result<Reader> {
        let start = reader.peek()?;
        if let Some((mark, marked)) = MARKS.into_iter().find(|(mark, _)| self != Self::Raw && start.starts_with(mark)) {
            reader.advance(mark.len());
            self = marked;
        }
        if matches!(self, Self::Raw | Self::Utf8) {
            return Ok(reader);
        }
        let bytes = reader.read_to_end()?;
        budget.reserve(bytes.len().saturating_mul(2))?;
        let unit = if self == Self::Utf16Big { u16::from_be_bytes } else { u16::from_le_bytes };
        let text: String = if self == Self::Latin1 {
            bytes.iter().copied().map(char::from).collect()
        } else {
            let characters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
            characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        };
        Ok(Reader::new(Stream::from_bytes(text), budget))
    }
}
