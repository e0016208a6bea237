//! `hexdump`'s formats. Each is a list of units, and goes over the whole of every block.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Context, Error, Result};
use tenantbox_format::number::{Directive, Spec};

use crate::dump::{CONTROL_NAMES, c_spelling, is_printable, printable_or_dot, signed};
use crate::parse_integer;
use crate::transfer::little_endian;

pub struct Formats {
    formats: Vec<Vec<Unit>>,
    /// The unit with `%_A`, which is printed once, after the input.
    end: Option<Unit>,
    pub block_size: usize,
}

/// `COUNT/BYTES "text"`.
struct Unit {
    count: Option<usize>,
    fields: Vec<Field>,
    /// What follows the last field.
    tail: Vec<u8>,
}

struct Field {
    prefix: Vec<u8>,
    spec: Spec,
    conversion: Conversion,
    size: usize,
}

/// A letter is that of `printf`.
#[derive(Clone, Copy)]
enum Conversion {
    Offset(u8),
    EndOffset(u8),
    Signed,
    Unsigned(u8),
    Float(u8),
    Text,
    Byte,
    Escaped,
    Printable,
    Named,
}

impl Formats {
    pub fn parse(sources: &[Vec<u8>], budget: &Budget) -> Result<Self> {
        let mut formats = sources.iter().map(|source| parse_units(source, budget)).collect::<Result<Vec<_>>>()?;
        let size_of = |units: &[Unit]| {
            units
                .iter()
                .fold(0usize, |sum, unit| sum.saturating_add(unit.size().saturating_mul(unit.count.unwrap_or(1))))
        };
        let block_size = formats.iter().map(|units| size_of(units)).max().unwrap_or(0);
        let mut end = None;
        for units in &mut formats {
            // A format that is shorter than the block repeats its last unit, unless that has a count of its own.
            let shortage = block_size - size_of(units);
            if let Some(last) = units.last_mut().filter(|last| last.count.is_none()) {
                last.count = Some(shortage.checked_div(last.size()).unwrap_or(0).saturating_add(1));
            }
            if let Some(index) = units.iter().position(Unit::is_for_end) {
                end = units.drain(index..).next();
            }
        }
        Ok(Self { formats, end, block_size })
    }

    pub fn print_block(&self, context: &mut Context, offset: u64, block: &[u8], length: usize) -> Result<()> {
        let mut text = Vec::new();
        for units in &self.formats {
            let mut position = 0;
            for unit in units {
                let count = unit.count.unwrap_or(1);
                for round in 1..=count {
                    context.budget.poll()?;
                    for field in &unit.fields {
                        let bytes = block.get(position..position + field.size).filter(|_| position < length);
                        field.print(context, &mut text, offset + position as u64, bytes)?;
                        position += field.size;
                    }
                    let ends_run = count > 1 && round == count && unit.tail.last().is_some_and(u8::is_ascii_whitespace);
                    context.stdout.write(&unit.tail[..unit.tail.len() - usize::from(ends_run)])?;
                }
            }
        }
        Ok(())
    }

    pub fn print_end(&self, context: &mut Context, offset: u64) -> Result<()> {
        let Some(unit) = &self.end else { return Ok(()) };
        for field in unit.fields.iter().filter(|field| field.size == 0) {
            field.print(context, &mut Vec::new(), offset, Some(&[]))?;
        }
        context.stdout.write(&unit.tail)
    }
}

impl Unit {
    fn size(&self) -> usize {
        self.fields.iter().fold(0, |sum, field| sum.saturating_add(field.size))
    }

    fn is_for_end(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.conversion, Conversion::EndOffset(_)))
    }
}

impl Field {
    /// Past the end of the input there are no `bytes`, and the field is blank.
    fn print(&self, context: &mut Context, text: &mut Vec<u8>, offset: u64, bytes: Option<&[u8]>) -> Result<()> {
        context.stdout.write(&self.prefix)?;
        let Some(bytes) = bytes else { return context.stdout.write_repeated(b' ', self.spec.width) };
        text.clear();
        context.budget.grow(text, self.spec.size_bound())?;
        let (spec, first) = (&self.spec, bytes.first().copied().unwrap_or(0));
        match self.conversion {
            Conversion::Offset(letter) | Conversion::EndOffset(letter) => spec.write_unsigned(text, letter, offset),
            Conversion::Signed => spec.write_signed(text, signed(bytes)),
            Conversion::Unsigned(letter) => spec.write_unsigned(text, letter, little_endian(bytes)),
            Conversion::Float(letter) if self.size == 4 => {
                spec.write_float(text, letter, f32::from_bits(little_endian(bytes) as u32).into());
            }
            Conversion::Float(letter) => spec.write_float(text, letter, f64::from_bits(little_endian(bytes))),
            Conversion::Text => spec.write_bytes(text, &bytes[..bytes.find_byte(0).unwrap_or(bytes.len())]),
            Conversion::Printable => spec.write_bytes(text, &[printable_or_dot(first)]),
            Conversion::Escaped if !is_printable(first) => spec.write_bytes(text, c_spelling(first).trim_ascii()),
            Conversion::Named if first < b' ' => spec.write_bytes(text, CONTROL_NAMES[usize::from(first)].as_bytes()),
            Conversion::Named if first == 0x7f => spec.write_bytes(text, b"del"),
            Conversion::Named if first > 0x7f => spec.write_unsigned(text, b'x', first.into()),
            Conversion::Byte | Conversion::Escaped | Conversion::Named => spec.write_bytes(text, bytes),
        }
        context.stdout.write(text)
    }
}

fn parse_units(source: &[u8], budget: &Budget) -> Result<Vec<Unit>> {
    let bad_format = || Error::failed(format_args!("bad format {{{}}}", source.as_bstr()));
    let number = |text: &[u8]| match text.trim_ascii() {
        [] => Ok(None),
        digits => parse_integer(digits).map(Some).ok_or_else(bad_format),
    };
    let mut units = Vec::new();
    let mut rest = source.trim_ascii();
    while !rest.is_empty() {
        let (numbers, quoted) = rest.split_once_str("\"").ok_or_else(bad_format)?;
        let (text, after) = quoted.split_once_str("\"").ok_or_else(bad_format)?;
        let (count, size) = numbers.split_once_str("/").unwrap_or((numbers, b""));
        units.push(parse_unit(number(count)?, number(size)?.filter(|&size| size > 0), &unescape(text), budget)?);
        budget.poll()?;
        rest = after;
    }
    Ok(units)
}

fn unescape(text: &[u8]) -> Vec<u8> {
    let mut bytes = text.iter().copied();
    let escaped = |letter| b"abtnvfr".find_byte(letter).map_or(letter, |index| 7 + index as u8);
    std::iter::from_fn(|| {
        bytes.next().map(|byte| if byte == b'\\' { bytes.next().map_or(byte, escaped) } else { byte })
    })
    .collect()
}

fn parse_unit(count: Option<usize>, size: Option<usize>, mut text: &[u8], budget: &Budget) -> Result<Unit> {
    let mut fields = Vec::new();
    while let Some((prefix, after_percent)) = text.split_once_str("%") {
        budget.poll()?;
        let directive = Directive::parse(after_percent);
        let spelling = &after_percent[directive.length.saturating_sub(1)..];
        let (conversion, length) = parse_conversion(spelling)?;
        let size = field_size(conversion, size, &directive.spec, &spelling[..length])?;
        fields.push(Field { prefix: prefix.to_vec(), spec: directive.spec, conversion, size });
        text = &spelling[length..];
    }
    if size.is_some() && fields.iter().filter(|field| field.size > 0).count() > 1 {
        return Err(Error::failed("byte count with multiple conversion characters"));
    }
    Ok(Unit { count, fields, tail: text.to_vec() })
}

/// Also returns how many bytes spell it.
fn parse_conversion(text: &[u8]) -> Result<(Conversion, usize)> {
    Ok(match *text {
        [b'_', b'a', letter @ (b'd' | b'o' | b'x'), ..] => (Conversion::Offset(letter), 3),
        [b'_', b'A', letter @ (b'd' | b'o' | b'x'), ..] => (Conversion::EndOffset(letter), 3),
        [b'_', b'c', ..] => (Conversion::Escaped, 2),
        [b'_', b'p', ..] => (Conversion::Printable, 2),
        [b'_', b'u', ..] => (Conversion::Named, 2),
        [b'c', ..] => (Conversion::Byte, 1),
        [b's', ..] => (Conversion::Text, 1),
        [b'd' | b'i', ..] => (Conversion::Signed, 1),
        [letter @ (b'o' | b'u' | b'x' | b'X'), ..] => (Conversion::Unsigned(letter), 1),
        [letter @ (b'e' | b'E' | b'f' | b'g' | b'G'), ..] => (Conversion::Float(letter), 1),
        _ => {
            let spelling = &text[..text.len().min(if text.starts_with(b"_") { 2 } else { 1 })];
            return Err(Error::failed(format_args!("bad conversion character %{}", spelling.as_bstr())));
        }
    })
}

fn field_size(conversion: Conversion, given: Option<usize>, spec: &Spec, spelling: &[u8]) -> Result<usize> {
    // The usual size comes first.
    let sizes: &[usize] = match conversion {
        Conversion::Offset(_) | Conversion::EndOffset(_) => return Ok(0),
        Conversion::Text => {
            return given.or(spec.precision).ok_or_else(|| Error::failed("%s requires a precision or a byte count"));
        }
        Conversion::Signed | Conversion::Unsigned(_) => &[4, 1, 2, 8],
        Conversion::Float(_) => &[8, 4],
        Conversion::Byte | Conversion::Escaped | Conversion::Printable | Conversion::Named => &[1],
    };
    let size = Some(given.unwrap_or(sizes[0])).filter(|size| sizes.contains(size));
    size.ok_or_else(|| Error::failed(format_args!("bad byte count for conversion character {}", spelling.as_bstr())))
}
