//! The types that `od -t` names, and how each writes a field.

use std::io::Write;

use bstr::ByteSlice;
use tenantbox_command::{Error, Result, quote};
use tenantbox_format::number::Spec;

use crate::dump::{CONTROL_NAMES, c_spelling, signed};
use crate::parse_integer;
use crate::transfer::little_endian;

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Name,
    Character,
    Signed,
    Unsigned,
    Octal,
    Hexadecimal,
    Float,
}

pub struct Type {
    notation: Notation,
    /// 1, 2, 4 or 8 bytes.
    pub size: usize,
    pub adds_text: bool,
}

impl Type {
    pub fn parse_list(text: &[u8]) -> Result<Vec<Self>> {
        let mut types = Vec::new();
        let mut rest = text;
        while let Some(letter) = rest.split_off_first() {
            let notation = match letter {
                b'a' => Notation::Name,
                b'c' => Notation::Character,
                b'd' => Notation::Signed,
                b'u' => Notation::Unsigned,
                b'o' => Notation::Octal,
                b'x' => Notation::Hexadecimal,
                b'f' => Notation::Float,
                _ => {
                    let (letter, text) = ([*letter], quote::curly(text));
                    return Err(Error::failed(format_args!(
                        "invalid character '{}' in type string {text}",
                        letter.as_bstr()
                    )));
                }
            };
            let (size, length) = parse_size(notation, rest);
            if ![1, 2, 4, 8].contains(&size) || (notation == Notation::Float && size < 4) {
                let family = if notation == Notation::Float { "floating point" } else { "integral" };
                return Err(Error::failed(format_args!(
                    "invalid type string {};\nthis system doesn't provide a {size}-byte {family} type",
                    quote::curly(text)
                )));
            }
            let adds_text = rest.get(length) == Some(&b'z');
            rest = &rest[length + usize::from(adds_text)..];
            types.push(Self { notation, size, adds_text });
        }
        Ok(types)
    }

    /// The most that a field can take.
    pub fn width(&self) -> usize {
        let by_size = match self.notation {
            Notation::Name | Notation::Character => [3; 4],
            Notation::Signed => [4, 6, 11, 20],
            Notation::Unsigned => [3, 5, 10, 20],
            Notation::Octal => [3, 6, 11, 22],
            Notation::Hexadecimal => [2, 4, 8, 16],
            Notation::Float => [0, 0, 15, 24],
        };
        by_size[self.size.ilog2() as usize]
    }

    pub fn write(&self, output: &mut Vec<u8>, field: &[u8], is_big_endian: bool) {
        let mut ordered = [0; 8];
        let ordered = &mut ordered[..field.len()];
        ordered.copy_from_slice(field);
        if is_big_endian {
            ordered.reverse();
        }
        let value = little_endian(ordered);
        let digits = |bits: usize| {
            let digit = move |place: usize| b"0123456789abcdef"[(value >> (place * bits)) as usize & ((1 << bits) - 1)];
            (0..self.width()).rev().map(digit)
        };
        match self.notation {
            Notation::Name => match value as u8 & 0x7f {
                b'\n' => output.extend(b"nl"),
                b' ' => output.extend(b"sp"),
                0x7f => output.extend(b"del"),
                control @ ..b' ' => output.extend(CONTROL_NAMES[usize::from(control)].as_bytes()),
                printable => output.push(printable),
            },
            Notation::Character => output.extend(c_spelling(value as u8)),
            Notation::Signed => _ = write!(output, "{}", signed(ordered)),
            Notation::Unsigned => _ = write!(output, "{value}"),
            Notation::Octal => output.extend(digits(3)),
            Notation::Hexadecimal => output.extend(digits(4)),
            Notation::Float if self.size == 4 => {
                let number = f32::from_bits(value as u32);
                write_shortest(output, number.into(), &format!("{number:e}"), if number.is_normal() { 6 } else { 1 });
            }
            Notation::Float => {
                let number = f64::from_bits(value);
                write_shortest(output, number, &format!("{number:e}"), if number.is_normal() { 15 } else { 1 });
            }
        }
    }
}

/// The size that `text` starts with, or the usual one, and how many bytes said so.
fn parse_size(notation: Notation, text: &[u8]) -> (usize, usize) {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match (notation, text.first()) {
        (Notation::Name | Notation::Character, _) => (1, 0),
        _ if digits > 0 => (parse_integer(&text[..digits]).unwrap_or(usize::MAX), digits),
        (Notation::Float, Some(b'F')) => (4, 1),
        (Notation::Float, Some(b'D')) => (8, 1),
        (Notation::Float, _) => (8, 0),
        (_, Some(b'C')) => (1, 1),
        (_, Some(b'S')) => (2, 1),
        (_, Some(b'I')) => (4, 1),
        (_, Some(b'L')) => (8, 1),
        _ => (4, 0),
    }
}

/// `%g` with as many digits as `scientific` has, which are the fewest that read back as the same number.
fn write_shortest(output: &mut Vec<u8>, number: f64, scientific: &str, least_digits: usize) {
    let digits = scientific.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    Spec::with_precision(digits.max(least_digits)).write_float(output, b'g', number);
}
