//! `echo` and `printf`.

use std::ops::ControlFlow;

use bstr::ByteSlice;
use tenantbox_command::Status;
use tenantbox_format::number::{Directive, Spec, parse_float_prefix};
use tenantbox_format::time;

use super::Args;
use crate::escape::{self, Escapes};
use crate::flow::{Flow, Unwind};
use crate::options::Flag;
use crate::quoting;
use crate::shell::Shell;
use crate::text::plain_number;

/// `printf` writes what it has once that is this much, and so needs no memory for the whole of its output.
const FLUSH_BYTES: usize = 32 << 10;

pub(super) fn echo(shell: &mut Shell, mut args: Args) -> Flow<Status> {
    let (mut ends_line, mut decodes) = (true, shell.options.has(Flag::XPG_ECHO));
    while let Some([b'-', letters @ ..]) = args.first().map(Vec::as_slice)
        && !letters.is_empty()
        && letters.iter().all(|letter| b"neE".contains(letter))
    {
        ends_line &= !letters.contains(&b'n');
        decodes = letters.iter().rfind(|&&letter| letter != b'n').map_or(decodes, |&letter| letter == b'e');
        args = &args[1..];
    }
    let mut line = shell.buffers.take();
    shell.budget.grow(&mut line, args.iter().map(|word| word.len() + 1).sum())?;
    for (index, word) in args.iter().enumerate() {
        line.extend((index > 0).then_some(b' '));
        if !decodes {
            line.extend_from_slice(word);
        } else if escape::decode(word, Escapes::Echo, &mut line) {
            return shell.print(&line).map(|()| 0);
        }
    }
    line.extend(ends_line.then_some(b'\n'));
    shell.print(&line)?;
    shell.buffers.give_back(line);
    Ok(0)
}

pub(super) fn printf(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "v:")?;
    let Some((format, args)) = options.operands.split_first() else { return Err(shell.show_usage()) };
    let place = options.value(b'v').map(|name| shell.place_named(name).map_err(|_| Unwind::Misused)).transpose()?;
    let mut printer = Printer { shell, args, out: shell.buffers.take(), status: 0 };
    // The format is used again for as long as it takes arguments and some are left.
    while printer.pass(format)?.is_continue() && !printer.args.is_empty() && printer.args.len() < args.len() {
        if place.is_none() && printer.out.len() >= FLUSH_BYTES {
            shell.print(&printer.out)?;
            printer.out.clear();
        }
    }
    let Printer { mut out, status, .. } = printer;
    match place {
        Some(place) => {
            out.truncate(memchr::memchr(0, &out).unwrap_or(out.len()));
            shell.store(&place, out, false)?;
        }
        None => {
            shell.print(&out)?;
            shell.buffers.give_back(out);
        }
    }
    Ok(status)
}

struct Printer<'a> {
    shell: &'a Shell,
    args: Args<'a>,
    out: Vec<u8>,
    status: Status,
}

impl<'a> Printer<'a> {
    fn pass(&mut self, mut format: &[u8]) -> Flow<ControlFlow<()>> {
        while let Some(&byte) = format.split_off_first() {
            self.shell.budget.poll()?;
            match byte {
                b'\\' => {
                    format = &format
                        [escape::decode_one(format, Escapes::Format, &mut self.out).continue_value().unwrap_or(0)..]
                }
                b'%' if format.starts_with(b"%") => self.out.extend(format.split_off_first()),
                b'%' if self.convert(&mut format)?.is_break() => return Ok(ControlFlow::Break(())),
                b'%' => {}
                _ => self.out.push(byte),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Writes the conversion that `format` starts with, and passes it.
    fn convert(&mut self, format: &mut &[u8]) -> Flow<ControlFlow<()>> {
        let Directive { mut spec, width_from_argument, precision_from_argument, conversion, length } =
            Directive::parse(format);
        let written = format.split_off(..length).unwrap_or_default();
        if width_from_argument {
            spec.set_width(self.signed());
        }
        if precision_from_argument {
            spec.set_precision(self.signed());
        }
        let is_text = matches!(conversion, Some(b's' | b'b' | b'q' | b'Q'));
        self.shell.budget.grow(&mut self.out, if is_text { spec.width } else { spec.size_bound() })?;
        match conversion {
            Some(b'd' | b'i') => {
                let value = self.signed();
                spec.write_signed(&mut self.out, value);
            }
            Some(conversion @ (b'o' | b'u' | b'x' | b'X')) => {
                let value = self.integer(-i128::from(u64::MAX), u64::MAX.into());
                spec.write_unsigned(&mut self.out, conversion, value as u64);
            }
            Some(conversion @ (b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'a' | b'A')) => {
                let (value, text) = self.float();
                spec.write_long_float(&mut self.out, conversion, value, text);
            }
            Some(b'c') => {
                let byte = self.text().first().copied().unwrap_or(0);
                Spec { precision: None, ..spec }.write_bytes(&mut self.out, &[byte]);
            }
            Some(conversion) if is_text => return self.write_text(spec, conversion),
            Some(b'(') if let Some((layout, rest)) = format.split_once_str(")T") => {
                *format = rest;
                self.write_time(spec, if layout.is_empty() { b"%X" } else { layout });
            }
            _ => {
                match conversion {
                    Some(byte) => self.complain(format_args!("`{}': invalid format character", [byte].as_bstr())),
                    None => self.complain(format_args!("`%{}': missing format character", written.as_bstr())),
                }
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn write_text(&mut self, mut spec: Spec, conversion: u8) -> Flow<ControlFlow<()>> {
        let text = self.text();
        let budget = &self.shell.budget;
        let mut converted = Vec::new();
        let mut is_cut = false;
        match conversion {
            b'b' => is_cut = escape::decode(text, Escapes::Argument, &mut converted),
            b'q' => converted = quoting::backslashed(text, budget)?,
            b'Q' => {
                let length = spec.precision.take().unwrap_or(usize::MAX).min(text.len());
                converted = quoting::backslashed(&text[..length], budget)?;
            }
            _ => {}
        }
        let text = if conversion == b's' { text } else { &converted };
        budget.grow(&mut self.out, text.len())?;
        spec.write_bytes(&mut self.out, text);
        Ok(if is_cut { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn write_time(&mut self, spec: Spec, layout: &[u8]) {
        /// Bash's buffer. A longer result is dropped.
        const LONGEST: usize = 127;
        let zone = self.shell.time_zone();
        let moment = match if self.args.is_empty() { -1 } else { self.signed() } {
            -2 | -1 => Some(time::now(&zone)),
            seconds => time::at_seconds(seconds, &zone),
        };
        let text = moment.map(|moment| time::strftime(layout, &moment)).filter(|text| text.len() <= LONGEST);
        spec.write_bytes(&mut self.out, &text.unwrap_or_default());
    }

    fn complain(&mut self, message: impl std::fmt::Display) {
        self.shell.complain(message);
        self.status = 1;
    }

    fn text(&mut self) -> &'a [u8] {
        self.args.split_off_first().map_or(&[], |text| text)
    }

    /// `'a` stands for the code of `a`.
    fn character_code(&self, text: &[u8]) -> Option<u32> {
        let [b'\'' | b'"', rest @ ..] = text else { return None };
        let decoded = bstr::decode_utf8(rest).0.filter(|_| self.shell.is_utf8());
        Some(decoded.map_or(rest.first().copied().unwrap_or(0).into(), u32::from))
    }

    fn signed(&mut self) -> i64 {
        self.integer(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// As `strtol` reads it. What is wrong is reported, and as much as could be read is used.
    fn integer(&mut self, least: i128, most: i128) -> i128 {
        let text = self.text();
        if let Some(value) = plain_number(text).or_else(|| self.character_code(text).map(i64::from)) {
            return value.into();
        }
        let (sign, unsigned) = match text.trim_ascii_start() {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let (radix, digits) = match unsigned {
            [b'0', b'x' | b'X', rest @ ..] if !rest.is_empty() => (16, rest),
            [b'0', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        let values = digits.iter().map_while(|&byte| char::from(byte).to_digit(radix));
        let (value, length) = values.fold((0i128, 0), |(value, length), digit| {
            (value.saturating_mul(radix.into()).saturating_add(digit.into()), length + 1)
        });
        let value = sign * value;
        if !text.is_empty() && (length == 0 || length < digits.len()) {
            let kind = match text {
                [b'0', b'0'..=b'9', ..] => "octal ",
                [b'0', b'x', ..] => "hex ",
                _ => "",
            };
            self.complain(format_args!("{}: invalid {kind}number", text.as_bstr()));
        } else if !(least..=most).contains(&value) {
            self.shell.complain(format_args!("warning: {}: Numerical result out of range", text.as_bstr()));
            return if value < 0 && least == i64::MIN.into() { least } else { most };
        }
        value.clamp(least, most)
    }

    /// The value, and the text that it was read from.
    fn float(&mut self) -> (f64, &'a [u8]) {
        let text = self.text();
        if let Some(code) = self.character_code(text) {
            return (code.into(), &[]);
        }
        let number = text.trim_ascii_start();
        let (value, length) = parse_float_prefix(number).unwrap_or((0.0, 0));
        if length < number.len() {
            self.complain(format_args!("{}: invalid number", text.as_bstr()));
        }
        (value, &number[..length])
    }
}
