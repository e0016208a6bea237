//! `printf` and `sprintf`.

use bstr::ByteSlice;
use tenantbox_command::Budget;
use tenantbox_format::number::{Directive, Spec};

use crate::data::{Encoding, NumberFormat, Value};
use crate::halt::{Run, fatal};

pub struct Formatter<'a> {
    /// For numbers given to `%s`.
    pub number_format: &'a NumberFormat,
    pub encoding: Encoding,
    pub budget: &'a Budget,
}

impl Formatter<'_> {
    pub fn write(&self, out: &mut Vec<u8>, format: &[u8], arguments: &[Value]) -> Run<()> {
        let (mut offset, mut used) = (0, 0);
        self.budget.grow(out, format.len())?;
        while let Some(length) = format[offset..].iter().position(|&byte| byte == b'%') {
            self.budget.poll()?;
            let percent = offset + length;
            out.extend_from_slice(&format[offset..percent]);
            let (explicit_index, rest) = split_argument_number(&format[percent + 1..]);
            let directive = Directive::parse(rest);
            offset = format.len() - rest.len() + directive.length;
            let mut take = |explicit_index: Option<usize>| {
                used += usize::from(explicit_index.is_none());
                arguments.get(explicit_index.unwrap_or_else(|| used - 1)).ok_or_else(|| {
                    let (format, indent) = (format.as_bstr(), " ".repeat(offset - 2));
                    fatal(format_args!(
                        "not enough arguments to satisfy format string\n\t`{format}'\n\t{indent} ^ ran out for this one"
                    ))
                })
            };
            let mut spec = directive.spec;
            if directive.width_from_argument {
                spec.set_width(take(None)?.to_number() as i64);
            }
            if directive.precision_from_argument {
                spec.set_precision(take(None)?.to_number() as i64);
            }
            match directive.conversion {
                Some(b'%') => out.push(b'%'),
                Some(conversion) if b"sdfcigGeEFxXouaA".contains(&conversion) => {
                    self.convert(out, spec, conversion, take(explicit_index)?)?;
                }
                _ => out.extend_from_slice(&format[percent..offset]),
            }
        }
        out.extend_from_slice(&format[offset..]);
        Ok(())
    }

    fn convert(&self, out: &mut Vec<u8>, spec: Spec, conversion: u8, value: &Value) -> Run<()> {
        match (conversion, value.as_number().filter(|_| conversion == b'c')) {
            (b'c', Some(code)) => {
                match char::from_u32(code as i64 as u32).filter(|_| self.encoding == Encoding::Utf8) {
                    Some(character) => self.write_text(out, spec, character.encode_utf8(&mut [0; 4]).as_bytes(), None),
                    None => self.write_text(out, spec, &[code as i64 as u8], None),
                }
            }
            (b'c' | b's', _) => {
                let text = value.clone().into_text(self.number_format, self.budget)?;
                match conversion {
                    b'c' => self.write_text(out, spec, if text.is_empty() { b"\0" } else { &text }, Some(1)),
                    _ => self.write_text(out, spec, &text, spec.precision),
                }
            }
            _ => {
                self.budget.grow(out, spec.size_bound())?;
                write_number(out, spec, conversion, value.to_number());
                Ok(())
            }
        }
    }

    fn write_text(&self, out: &mut Vec<u8>, spec: Spec, text: &[u8], most_characters: Option<usize>) -> Run<()> {
        let text = &text[..self.encoding.prefix_length(text, most_characters.unwrap_or(usize::MAX), self.budget)?];
        self.budget.grow(out, spec.width.saturating_add(text.len()))?;
        spec.write_padded(out, text, if spec.width == 0 { 0 } else { self.encoding.count(text, self.budget)? });
        Ok(())
    }
}

/// Takes the `2$` from the front of `%2$s`, as an index from 0.
fn split_argument_number(directive: &[u8]) -> (Option<usize>, &[u8]) {
    match directive.split_at(directive.iter().take_while(|byte| byte.is_ascii_digit()).count()) {
        (digits @ [_, ..], [b'$', rest @ ..]) => {
            let number: Option<usize> = digits.to_str().ok().and_then(|digits| digits.parse().ok());
            (Some(number.unwrap_or(0).wrapping_sub(1)), rest)
        }
        _ => (None, directive),
    }
}

fn write_number(out: &mut Vec<u8>, spec: Spec, conversion: u8, number: f64) {
    const SIGNED_LIMIT: f64 = i64::MAX as f64;
    match conversion {
        _ if !number.is_finite() => Spec { plus_sign: true, ..Spec::default() }.write_float(out, conversion, number),
        b'd' | b'i' if number.abs() < SIGNED_LIMIT => spec.write_signed(out, number as i64),
        b'd' | b'i' => spec.write_digits(out, number < 0.0, format!("{:.0}", number.abs()).as_bytes()),
        b'o' | b'u' | b'x' | b'X' if (-SIGNED_LIMIT..2.0 * SIGNED_LIMIT).contains(&number) => {
            spec.write_unsigned(out, conversion, if number < 0.0 { number as i64 as u64 } else { number as u64 });
        }
        b'o' | b'u' | b'x' | b'X' => spec.write_float(out, b'g', number),
        _ => spec.write_float(out, conversion, number),
    }
}
