//! Whether bytes are text, in which encoding, and how its lines look.

use std::borrow::Cow;

use bstr::ByteSlice;

/// libmagic judges text by this much of its start.
const MOST_BYTES: usize = 64 << 10;
const LONGEST_ORDINARY_LINE: usize = 300;
const NEXT_LINE: char = '\u{85}';

pub struct Text<'a> {
    /// Such as `Unicode text, UTF-8`.
    pub encoding: &'static str,
    pub charset: &'static str,
    /// Without a byte order mark.
    pub content: Cow<'a, str>,
    is_cut: bool,
}

impl<'a> Text<'a> {
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let is_cut = bytes.len() > MOST_BYTES;
        let bytes = &bytes[..bytes.len().min(MOST_BYTES)];
        let text = |encoding, charset, content| Self { encoding, charset, content, is_cut };
        let latin = || bytes.iter().map(|&byte| char::from(byte)).collect();
        let decoded = match bytes {
            [0xff, 0xfe, rest @ ..] => {
                text("Unicode text, UTF-16, little-endian", "utf-16le", utf16(rest, u16::from_le_bytes)?)
            }
            [0xfe, 0xff, rest @ ..] => {
                text("Unicode text, UTF-16, big-endian", "utf-16be", utf16(rest, u16::from_be_bytes)?)
            }
            _ => match (utf8(bytes), bytes.iter().filter(|byte| !byte.is_ascii() && **byte != 0x85).min()) {
                (Some(content), None) => text("ASCII", "us-ascii", content.into()),
                (None, None) => text("ASCII", "us-ascii", latin()),
                (Some(content), _) => match content.strip_prefix('\u{feff}').filter(|rest| !rest.is_empty()) {
                    Some(rest) => text("Unicode text, UTF-8 (with BOM)", "utf-8", rest.into()),
                    None => text("Unicode text, UTF-8", "utf-8", content.into()),
                },
                (None, Some(0xa0..)) => text("ISO-8859", "iso-8859-1", latin()),
                (None, Some(_)) => text("Non-ISO extended-ASCII", "unknown-8bit", latin()),
            },
        };
        let is_binary = |byte| matches!(byte, 0..=6 | 14..=26 | 28..=31 | 127);
        (!decoded.content.bytes().any(is_binary)).then_some(decoded)
    }

    /// Such as ", with CRLF line terminators".
    pub fn remarks(&self) -> String {
        let content = &*self.content;
        let mut remarks = String::new();
        let longest = content.split(['\n', '\r', NEXT_LINE]).map(|line| line.chars().count()).max().unwrap_or(0);
        if longest > LONGEST_ORDINARY_LINE {
            remarks += &format!(", with very long lines ({longest})");
        }
        let pairs = content.as_bytes().find_iter("\r\n").count();
        // A return at the cut may be half of a pair.
        let returns = content.strip_suffix('\r').filter(|_| self.is_cut).unwrap_or(content).matches('\r').count();
        let present = [
            ("CRLF", pairs > 0),
            ("CR", returns > pairs),
            ("LF", content.matches('\n').count() > pairs),
            ("NEL", content.contains(NEXT_LINE)),
        ];
        match present.iter().filter(|(_, is_present)| *is_present).map(|(name, _)| *name).collect::<Vec<_>>()[..] {
            ["LF"] => {}
            [] => remarks += ", with no line terminators",
            ref names => remarks += &format!(", with {} line terminators", names.join(", ")),
        }
        for (character, remark) in [('\x1b', ", with escape sequences"), ('\x08', ", with overstriking")] {
            remarks += if content.contains(character) { remark } else { "" };
        }
        remarks
    }
}

/// The last character may be cut short.
fn utf8(bytes: &[u8]) -> Option<&str> {
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => {
            str::from_utf8(&bytes[..error.valid_up_to()]).ok().filter(|valid| !valid.is_ascii())
        }
        decoded => decoded.ok(),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<Cow<'static, str>> {
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .map(Cow::Owned)
}
