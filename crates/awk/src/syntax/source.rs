//! Program text, and places in it.

use bstr::ByteSlice;
use tenantbox_command::Bytes;

pub struct Source {
    /// `None` for text from the command line.
    pub file: Option<String>,
    pub text: Bytes,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub source: u32,
    pub offset: u32,
}

impl Source {
    /// The place as messages name it, such as `cmd. line:3`.
    pub fn locate(&self, offset: usize) -> String {
        let line = 1 + memchr::memchr_iter(b'\n', &self.text[..offset]).count();
        format!("{}:{line}", self.file.as_deref().unwrap_or("cmd. line"))
    }

    /// The line that holds `offset`, and the blanks that would put a caret under that byte.
    pub fn excerpt(&self, offset: usize) -> (&[u8], String) {
        let start = self.text[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = self.text[offset..].find_byte(b'\n').map_or(self.text.len(), |length| offset + length);
        let indent = self.text[start..offset].iter().map(|&byte| if byte == b'\t' { '\t' } else { ' ' }).collect();
        (&self.text[start..end], indent)
    }
}
