//! The format of `-printf`.

use std::borrow::Cow;

use bstr::ByteSlice;
use tenantbox_command::fs::{FileKind, Timestamp, path};
use tenantbox_command::{Context, Errno, Error, Result};
use tenantbox_format::number::{Directive, Spec};

use super::action::Output;
use super::expression::Visit;
use super::test::type_letter;
use crate::attributes::{allocated_bytes, mode_letters, owner_name};
use crate::clock::{Clock, TimeKind};
use crate::df::file_system_type;
use crate::escape;

const FIELD_LETTERS: &[u8] = b"abcdDfFgGhHiklmMnpPsStuUyY";

pub struct Format(Vec<Piece>);

enum Piece {
    Text(Vec<u8>),
    Field(Spec, u8),
    /// `%Tk` and its kin, with the letter `k`.
    Time(Spec, TimeKind, u8),
}

impl Format {
    pub fn parse(context: &mut Context, mut text: &[u8]) -> Result<Self> {
        let mut pieces = Vec::new();
        while !text.is_empty() && !text.starts_with(b"\\c") {
            let (piece, length) = match text {
                [b'%', ..] => parse_directive(context, text)?,
                [b'\\', rest @ ..] => parse_escape(context, rest),
                _ => literal(text, text.find_byteset("%\\").unwrap_or(text.len())),
            };
            context.budget.grow(&mut pieces, 1)?;
            pieces.push(piece);
            text = &text[length..];
        }
        Ok(Self(pieces))
    }

    pub fn print(&self, visit: &mut Visit, output: Output) -> Result<()> {
        let mut line = Vec::new();
        for piece in &self.0 {
            visit.context.budget.poll()?;
            if let Piece::Field(spec, _) | Piece::Time(spec, ..) = piece {
                visit.context.budget.grow(&mut line, spec.size_bound())?;
            }
            match *piece {
                Piece::Text(ref text) => line.extend_from_slice(text),
                Piece::Field(spec, b'd') => spec.write_signed(&mut line, visit.walk.depth() as i64),
                Piece::Field(spec, b'm') => spec.write_unsigned(&mut line, b'o', visit.walk.metadata()?.mode.into()),
                Piece::Field(spec, letter) => spec.write_bytes(&mut line, &field(visit, letter)?),
                Piece::Time(spec, kind, letter) => {
                    let time = kind.of(&visit.walk.metadata()?);
                    spec.write_bytes(&mut line, &format_time(&visit.search.clock, time, letter));
                }
            }
        }
        visit.search.outputs.writer(output, visit.context).write(&line)
    }
}

fn literal(text: &[u8], length: usize) -> (Piece, usize) {
    (Piece::Text(text[..length].to_vec()), length)
}

/// The length counts the backslash that `rest` follows.
fn parse_escape(context: &mut Context, rest: &[u8]) -> (Piece, usize) {
    if let Some((byte, length)) = escape::parse(rest) {
        return (Piece::Text(vec![byte]), length + 1);
    }
    let unknown = [b"\\", &rest[..rest.len().min(1)]].concat();
    match rest {
        [] => context.warn("warning: escape `\\' followed by nothing at all"),
        _ => context.warn(format_args!("warning: unrecognized escape `{}'", unknown.as_bstr())),
    }
    literal(&unknown, unknown.len())
}

fn parse_directive(context: &mut Context, text: &[u8]) -> Result<(Piece, usize)> {
    let flags = text[1..].find_not_byteset("-+ #0123456789.").map_or(text.len(), |length| length + 1);
    let spec = Directive::parse(&text[1..flags]).spec;
    let time_kind = |letter: u8| match letter {
        b'T' => Some(TimeKind::Modified),
        b'B' => Some(TimeKind::Created),
        b'A' | b'C' => TimeKind::from_letter(letter.to_ascii_lowercase()),
        _ => None,
    };
    let Some(&letter) = text.get(flags) else { return Err(Error::failed("error: % at end of format string")) };
    let shown = char::from(letter);
    match (time_kind(letter), text.get(flags + 1)) {
        _ if letter == b'%' => return Ok((Piece::Text(b"%".to_vec()), flags + 1)),
        _ if FIELD_LETTERS.contains(&letter) => return Ok((Piece::Field(spec, letter), flags + 1)),
        (Some(kind), Some(&part)) => return Ok((Piece::Time(spec, kind, part), flags + 2)),
        (Some(_), None) => {
            context.warn(format_args!("warning: format directive `%{shown}' should be followed by another character"));
        }
        (None, _) => context.warn(format_args!("warning: unrecognized format directive `%{shown}'")),
    }
    Ok(literal(text, flags + 1))
}

fn field<'a>(visit: &'a mut Visit, letter: u8) -> Result<Cow<'a, [u8]>> {
    let files = visit.context.files;
    if !b"fFhHlpPyY".contains(&letter) {
        return metadata_field(visit, letter).map(Cow::Owned);
    }
    let walk = &*visit.walk;
    let whole = walk.path();
    // Unlike `basename`, it keeps a slash that ends the path.
    let name_start = path::trim_trailing_slashes(whole).len() - walk.name().len();
    Ok(match letter {
        b'f' => whole[name_start..whole.len().min(name_start + walk.name().len() + 1)].into(),
        b'h' if name_start > 0 => whole[..name_start - 1].into(),
        b'h' => if whole.starts_with(b"/") { &b""[..] } else { b"." }.into(),
        b'H' => visit.root.into(),
        b'P' => walk.relative_path().into(),
        b'F' => file_system_type(&files.usage(path::dirname(whole))?).as_bytes().into(),
        b'l' if walk.kind() == FileKind::Symlink => files.read_link(whole)?.into(),
        b'l' => Cow::default(),
        b'y' => vec![type_letter(walk.kind())].into(),
        b'Y' => Cow::Owned(vec![match files.stat(whole) {
            Ok(target) => type_letter(target.kind),
            Err(Errno::NotFound | Errno::NotDirectory) => b'N',
            Err(Errno::SymlinkLoop) => b'L',
            Err(_) => b'?',
        }]),
        _ => whole.into(),
    })
}

fn metadata_field(visit: &mut Visit, letter: u8) -> Result<Vec<u8>> {
    let metadata = visit.walk.metadata()?;
    let date = |time| Ok(visit.search.clock.format(b"%a %b %e %H:%M:%S.%N0 %Y", time));
    let number = match letter {
        b'a' => return date(metadata.accessed),
        b'c' => return date(metadata.changed),
        b't' => return date(metadata.modified),
        b'g' | b'u' => return Ok(owner_name(&metadata).into()),
        b'M' => return Ok(mode_letters(&metadata).into()),
        b'S' => {
            let ratio = if metadata.size == 0 { 1.0 } else { allocated_bytes(&metadata) as f64 / metadata.size as f64 };
            let mut text = Vec::new();
            Spec::default().write_float(&mut text, b'g', ratio);
            return Ok(text);
        }
        b'b' => allocated_bytes(&metadata) / 512,
        b'k' => allocated_bytes(&metadata) / 1024,
        b'D' => metadata.device,
        b'G' | b'U' => metadata.owner.into(),
        b'i' => metadata.inode,
        b'n' => metadata.links.into(),
        _ => metadata.size,
    };
    Ok(number.to_string().into())
}

/// As `strftime`, but seconds have ten decimals.
fn format_time(clock: &Clock, time: Timestamp, letter: u8) -> Vec<u8> {
    match letter {
        b'@' => clock.format(b"%s.%N0", time),
        b'+' => clock.format(b"%Y-%m-%d+%H:%M:%S.%N0", time),
        b'S' | b'T' | b'X' => clock.format(&[&[b'%', letter][..], b".%N0"].concat(), time),
        _ => clock.format(&[b'%', letter], time),
    }
}
