//! `file`, for the formats that turn up in a workspace.

mod binary;
mod encoding;
mod source;
mod structured;

use std::io::SeekFrom;

use bstr::ByteSlice;
use encoding::Text;
use source::Languages;
use tenantbox_command::fs::{FileKind, Metadata};
use tenantbox_command::{Args, Context, Error, Reader, Result, Status, Usage};

use crate::arguments::{read_names, require_operand};
use crate::attributes::device_numbers;
use crate::escape::{self, replace_unprintable};
use crate::report::Explain;

/// As much of a file as libmagic reads.
const MOST_BYTES: usize = 7 << 20;

const USAGE: Usage = Usage::new(
    "[OPTION]... FILE...",
    "Say what kind of content each file has.",
    &[
        ("-b, --brief", "leave out the names"),
        ("-E", "fail if a file cannot be looked up"),
        ("-f, --files-from=FILE", "take more names from the lines of FILE"),
        ("-F, --separator=TEXT", "put TEXT after each name, not a colon"),
        ("-h, --no-dereference", "describe symlinks themselves (the default)"),
        ("-i, --mime", "give the MIME type and the encoding"),
        ("--mime-type", "give the MIME type"),
        ("--mime-encoding", "give the encoding"),
        ("-L, --dereference", "follow symlinks"),
        ("-N, --no-pad", "do not line up the descriptions"),
        ("-r, --raw", "write odd characters in names as they are"),
        ("-0, --print0", "put NUL after each name"),
    ],
);

/// A format, in words and as a MIME type.
struct Format {
    description: String,
    mime_type: &'static str,
}

impl Format {
    fn new(description: impl Into<String>, mime_type: &'static str) -> Self {
        Self { description: description.into(), mime_type }
    }
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut paths = Vec::new();
    for list in args.values("-f") {
        paths.extend(read_names(context, list, b'\n').about(list)?);
    }
    if !args.has("-f") {
        require_operand(&args, "operand")?;
    }
    paths.extend(args.operands.iter().map(|operand| operand.to_vec()));
    let label = |path: &[u8]| match path {
        b"-" => b"/dev/stdin".to_vec(),
        _ if args.has("-r") => path.to_vec(),
        _ => replace_unprintable(path, context.env.is_utf8(), b"", escape::spell_in_octal),
    };
    let labels: Vec<_> = paths.iter().map(|path| label(path)).collect();
    let widest = labels.iter().map(|label| escape::width(label)).max().filter(|_| !args.has("-N")).unwrap_or(0);
    let mut examiner = Examiner { args: &args, languages: Languages::default(), status: 0 };
    for (path, label) in paths.iter().zip(labels) {
        context.budget.poll()?;
        let answer = examiner.answer(context, path)?;
        if !args.has("-b") {
            let end: &[u8] = if args.has("-0") { b"\0" } else { b"" };
            context.stdout.write(&[&label, end, args.value("-F").unwrap_or(b":")].concat())?;
            context.stdout.write_repeated(b' ', widest.saturating_sub(escape::width(&label)) + 1)?;
        }
        context.stdout.write_line(answer.as_bytes())?;
    }
    Ok(examiner.status)
}

struct Examiner<'a> {
    args: &'a Args<'a>,
    languages: Languages,
    status: Status,
}

impl Examiner<'_> {
    fn answer(&mut self, context: &Context, path: &[u8]) -> Result<String> {
        let (format, charset) = match self.examine(context, path) {
            Ok(found) => found,
            Err(Error::Failed(message)) => return Ok(message.into()),
            Err(error) if self.args.has("-E") => {
                self.status = 1;
                return Ok(format!("ERROR: cannot stat `{}' ({})", path.as_bstr(), error.errno()?));
            }
            Err(error) => return Ok(format!("cannot open `{}' ({})", path.as_bstr(), error.errno()?)),
        };
        let wants = |option| self.args.has(option) || self.args.has("-i");
        Ok(match (wants("--mime-type"), wants("--mime-encoding")) {
            (false, false) => format.description,
            (true, false) => format.mime_type.into(),
            (false, true) => charset.into(),
            (true, true) => format!("{}; charset={charset}", format.mime_type),
        })
    }

    /// The format and the character set.
    fn examine(&mut self, context: &Context, path: &[u8]) -> Result<(Format, &'static str)> {
        if path != b"-" {
            let follows = self.args.last_of(&["-L", "-h"]) == Some("-L");
            let metadata = if follows { context.files.stat(path) } else { context.files.lstat(path) }?;
            if let Some(format) = by_metadata(context, path, &metadata)? {
                return Ok((format, "binary"));
            }
        }
        let mut reader = context.open_input(path)?;
        let head = read_head(context, &mut reader)?;
        if head.len() < 2 {
            let format = match head[..] {
                [] => Format::new("empty", "application/x-empty"),
                _ => Format::new("very short file (no magic)", binary::UNKNOWN),
            };
            return Ok((format, "binary"));
        }
        let text = Text::decode(&head);
        let charset = text.as_ref().map_or("binary", |text| text.charset);
        let is_text = text.is_some();
        // Padding makes the character set binary, but not the description.
        let text = text.or_else(|| Text::decode(head.trim_end_with(|it| it == '\0')).filter(|it| it.content.len() > 1));
        let format = match structured::identify(&head, is_text, context.budget)? {
            Some(format) => format,
            None => match binary::identify(&head, last_word(&mut reader)) {
                Some(format) => format,
                None => self.languages.identify(&head, text.as_ref(), context.budget)?,
            },
        };
        Ok((format, charset))
    }
}

/// `None` for a file that has to be read.
fn by_metadata(context: &Context, path: &[u8], metadata: &Metadata) -> Result<Option<Format>> {
    let (description, mime_type) = match metadata.kind {
        FileKind::Directory => ("directory".into(), "inode/directory"),
        FileKind::Fifo => ("fifo (named pipe)".into(), "inode/fifo"),
        FileKind::CharDevice => {
            let (major, minor) = device_numbers(path, metadata);
            (format!("character special ({major}/{minor})"), "inode/chardevice")
        }
        FileKind::Symlink => {
            let state = if context.files.stat(path).is_ok() { "" } else { "broken " };
            (format!("{state}symbolic link to {}", context.files.read_link(path)?.as_bstr()), "inode/symlink")
        }
        FileKind::File if metadata.size == 0 => ("empty".into(), "inode/x-empty"),
        FileKind::File if !metadata.permits(4) => return Err(Error::failed("regular file, no read permission")),
        FileKind::File => return Ok(None),
    };
    let special = [(0o4000, "setuid, "), (0o2000, "setgid, "), (0o1000, "sticky, ")];
    let special: String = special.iter().filter(|(bit, _)| metadata.mode & bit != 0).map(|(_, word)| *word).collect();
    Ok(Some(Format::new(special + &description, mime_type)))
}

fn read_head(context: &Context, reader: &mut Reader) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    while head.len() < MOST_BYTES
        && let Some(chunk) = reader.chunk()?
    {
        let piece = &chunk[..chunk.len().min(MOST_BYTES - head.len())];
        context.budget.grow(&mut head, piece.len())?;
        head.extend_from_slice(piece);
    }
    Ok(head)
}

/// The last four bytes, where gzip keeps the original size.
fn last_word(reader: &mut Reader) -> Option<u32> {
    let mut word = [0; 4];
    reader.seek(SeekFrom::End(-4)).ok()?;
    std::io::Read::read_exact(reader, &mut word).ok()?;
    Some(u32::from_le_bytes(word))
}
