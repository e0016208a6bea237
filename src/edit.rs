//! Replaces one piece of a file's text.

use bstr::ByteSlice;

use crate::error::{Error, Result};
use crate::input::{Input, Value};

pub struct Edit {
    pub old_text: Vec<u8>,
    new_text: Vec<u8>,
}

impl Edit {
    /// One edit, or a list of them.
    pub fn read_all(given: Input) -> Result<Vec<Self>> {
        let edits = if matches!(given.value, Value::List(_)) { given.list()? } else { vec![given] };
        edits.into_iter().map(Self::read).collect()
    }

    fn read(texts: Input) -> Result<Self> {
        let [old_text, new_text] = texts.fields(["oldText", "newText"])?;
        let edit = Self { old_text: old_text.text()?.into(), new_text: new_text.text()?.into() };
        if edit.old_text.is_empty() {
            return Err(Error::invalid("The old text is empty. Give the text to replace, or write the whole file."));
        }
        Ok(edit)
    }

    /// Fails unless the old text is in `content` exactly once. `path` is for the message.
    pub fn apply(&self, path: &[u8], content: &[u8]) -> Result<Vec<u8>> {
        let path = path.as_bstr();
        let for_crlf = self.for_crlf(content);
        let Self { old_text, new_text } = for_crlf.as_ref().unwrap_or(self);
        let Some(start) = content.find(old_text) else {
            let cure = "Read the file again, and copy the text exactly, with its spaces.";
            return Err(Error::invalid(format_args!("The old text is not in {path}. {cure}")));
        };
        // From the next byte on, since a second match may overlap the first.
        if let Some(gap) = content[start + 1..].find(old_text) {
            let [first, second] = [start, start + 1 + gap].map(|at| content[..at].find_iter("\n").count() + 1);
            return Err(Error::invalid(format_args!(
                "The old text is in {path} more than once, first on lines {first} and {second}. \
                 Add the text around it, so that it matches exactly once."
            )));
        }
        Ok([&content[..start], new_text, &content[start + old_text.len()..]].concat())
    }

    /// Models write `\n`, whatever the file has. Where all its lines end in CRLF, so should those of the edit.
    fn for_crlf(&self, content: &[u8]) -> Option<Self> {
        let line_ends = content.find_iter("\r\n").count();
        let is_crlf = line_ends > 0 && line_ends == content.find_iter("\n").count();
        let convert = |text: &[u8]| text.replace("\n", "\r\n");
        (is_crlf && !self.old_text.contains(&b'\r') && !self.new_text.contains(&b'\r'))
            .then(|| Self { old_text: convert(&self.old_text), new_text: convert(&self.new_text) })
    }
}
