//! What `-d`, `--json`, `-F` and their kin send.

use std::hash::{BuildHasher, RandomState};

use bstr::ByteSlice;
use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use tenantbox_command::fs::path;
use tenantbox_command::{Args, Context, Error, Result};

use super::problem::READ_ERROR;
use crate::Client;
use crate::download::FORM_TYPE;

pub const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const TYPES_BY_SUFFIX: [(&str, &str); 10] = [
    (".gif", "image/gif"),
    (".htm", "text/html"),
    (".html", "text/html"),
    (".jpeg", "image/jpeg"),
    (".jpg", "image/jpeg"),
    (".pdf", "application/pdf"),
    (".png", "image/png"),
    (".svg", "image/svg+xml"),
    (".txt", "text/plain"),
    (".xml", "application/xml"),
];

pub struct Body {
    pub content: Bytes,
    pub content_type: String,
}

/// Reads the files that options name.
pub struct Sources<'s, 'a> {
    pub context: &'s mut Context<'a>,
    pub client: &'s Client,
}

impl Sources<'_, '_> {
    pub fn read(&mut self, name: &[u8]) -> Result<Bytes> {
        self.context.read_input(name).or_else(|error| {
            let errno = error.errno()?;
            self.context
                .warn(format_args!("({READ_ERROR}) Failed to open/read local data from {}: {errno}", name.as_bstr()));
            Err(Error::Exit(READ_ERROR))
        })
    }

    /// `value` itself, or the content of `@FILE`.
    pub fn text_or_file(&mut self, value: &[u8]) -> Result<Bytes> {
        value.strip_prefix(b"@").map_or_else(|| Ok(Bytes::copy_from_slice(value)), |name| self.read(name))
    }

    pub fn data(&mut self, args: &Args) -> Result<Option<Body>> {
        let mut content: Option<Vec<u8>> = None;
        for (option, value) in args.options().filter_map(|(option, value)| Some((option, value?))) {
            let piece = match option {
                "-d" if value.starts_with(b"@") => {
                    let text = self.text_or_file(value)?;
                    // A secret of several lines would not be found without its line breaks.
                    self.client.screen(&text)?;
                    text.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect()
                }
                "-d" | "--data-raw" => Bytes::copy_from_slice(value),
                "--data-binary" | "--json" => self.text_or_file(value)?,
                "--data-urlencode" => self.url_encoded(value)?.into(),
                _ => continue,
            };
            let separator: &[u8] = if content.is_some() && option != "--json" { b"&" } else { b"" };
            self.append(content.get_or_insert_default(), &[separator, &piece])?;
        }
        let content_type = if args.has("--json") { "application/json" } else { FORM_TYPE };
        Ok(content.map(|content| Body { content: content.into(), content_type: content_type.into() }))
    }

    pub fn url_encoded(&mut self, value: &[u8]) -> Result<Vec<u8>> {
        let (name, text) = match (value.split_once_str("="), value.split_once_str("@")) {
            (Some((name, text)), _) => (name, Bytes::copy_from_slice(text)),
            (None, Some((name, file))) => (name, self.read(file)?),
            (None, None) => (&b""[..], Bytes::copy_from_slice(value)),
        };
        let mut encoded = if name.is_empty() { Vec::new() } else { [name, b"="].concat() };
        for piece in percent_encode(&text, RESERVED) {
            self.append(&mut encoded, &[if piece == "%20" { b"+" } else { piece.as_bytes() }])?;
        }
        Ok(encoded)
    }

    pub fn form(&mut self, args: &Args) -> Result<Option<Body>> {
        let boundary = format!("{:->24}{:016x}", "", RandomState::new().hash_one(()));
        let mut content = Vec::new();
        for (option, value) in args.options().filter(|(option, _)| matches!(*option, "-F" | "--form-string")) {
            let badly_used = || Error::usage(format_args!("option {option}: is badly used here"));
            let (name, value) = value.and_then(|value| value.split_once_str("=")).ok_or_else(badly_used)?;
            let field = if option == "-F" { Field::parse(value) } else { Field { value, ..Field::default() } };
            let data = if field.is_in_file { self.read(field.value)? } else { Bytes::copy_from_slice(field.value) };
            self.append(&mut content, &[b"--", boundary.as_bytes(), &field.head(name), &data, b"\r\n"])?;
        }
        if content.is_empty() {
            return Ok(None);
        }
        self.append(&mut content, &[b"--", boundary.as_bytes(), b"--\r\n"])?;
        Ok(Some(Body { content: content.into(), content_type: format!("multipart/form-data; boundary={boundary}") }))
    }

    fn append(&self, content: &mut Vec<u8>, pieces: &[&[u8]]) -> Result<()> {
        for piece in pieces {
            self.context.budget.grow(content, piece.len())?;
            content.extend_from_slice(piece);
        }
        Ok(self.context.budget.poll()?)
    }
}

#[derive(Default)]
struct Field<'a> {
    /// The text, or the name of the file that holds it.
    value: &'a [u8],
    is_in_file: bool,
    file_name: Option<&'a [u8]>,
    content_type: Option<&'a [u8]>,
}

impl<'a> Field<'a> {
    fn parse(text: &'a [u8]) -> Self {
        let is_in_file = text.starts_with(b"@") || text.starts_with(b"<");
        let (value, mut rest) = split_word(&text[usize::from(is_in_file)..]);
        let file_name = text.starts_with(b"@").then(|| path::basename(value));
        let mut field = Self { value, is_in_file, file_name, content_type: None };
        while !rest.is_empty() {
            rest = rest.trim_ascii_start();
            if let Some(after) = rest.strip_prefix(b"type=") {
                // A type has parameters of its own, as in `text/plain;charset=utf-8`.
                let end = after.find(";filename=").unwrap_or(after.len());
                (field.content_type, rest) = (Some(&after[..end]), after.get(end + 1..).unwrap_or_default());
            } else if let Some((name, after)) = rest.strip_prefix(b"filename=").map(split_word) {
                (field.file_name, rest) = (Some(name), after);
            } else {
                rest = split_word(rest).1;
            }
        }
        field
    }

    fn head(&self, name: &[u8]) -> Vec<u8> {
        let quoted = |text: &[u8]| text.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A");
        let mut head = [b"\r\nContent-Disposition: form-data; name=\"", &quoted(name)[..], b"\""].concat();
        if let Some(file_name) = self.file_name {
            head.extend([b"; filename=\"", &quoted(file_name)[..], b"\""].concat());
        }
        if let Some(content_type) = self.content_type.or_else(|| self.guess_type()) {
            head.extend([b"\r\nContent-Type: ", content_type].concat());
        }
        head.extend(b"\r\n\r\n");
        head
    }

    fn guess_type(&self) -> Option<&'static [u8]> {
        let by_suffix = |name: &[u8]| {
            let name = name.to_ascii_lowercase();
            TYPES_BY_SUFFIX.iter().find(|(suffix, _)| name.ends_with_str(suffix)).map(|(_, known)| known.as_bytes())
        };
        let of_file = || self.is_in_file.then(|| by_suffix(self.value).unwrap_or(b"application/octet-stream"));
        by_suffix(self.file_name?).or_else(of_file)
    }
}

/// A word, quoted or not, and what follows the semicolon after it.
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let quoted = text.strip_prefix(b"\"").and_then(|inside| inside.split_once_str("\""));
    match quoted {
        Some((word, rest)) => (word, rest.split_once_str(";").map_or(&[], |(_, rest)| rest)),
        None => text.split_once_str(";").unwrap_or((text, b"")),
    }
}
