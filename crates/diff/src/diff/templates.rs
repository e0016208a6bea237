//! The merged format: `-D`, and the line and group formats that it is a case of.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result};
use tenantbox_format::number::Directive;

use super::report::{NEW, OLD, Report, Stretch};

const UNCHANGED: usize = 2;
const CHANGED: usize = 3;

type Template = Vec<Part>;

enum Part {
    Byte(u8),
    /// `%L`, `%l`, `%<`, `%>` or `%=`.
    Text(u8),
    /// A conversion such as `%d`, and the letter that says which number it takes.
    Number(Directive, u8),
}

pub struct Templates {
    /// For old, new and unchanged lines.
    lines: [Template; 3],
    /// For deletions, insertions, unchanged runs and changes.
    groups: [Template; 4],
}

impl Templates {
    pub fn new(args: &Args) -> Result<Self> {
        let line = |option| parse(args.value(option).or(args.value("--line-format")).unwrap_or(b"%l\n"), b"Ll", b"n");
        let group = |format: &[u8]| parse(format, b"<>=", b"eflmnEFLMN");
        let given = |option, with_ifdef: &str| {
            let from_ifdef =
                || args.value("-D").map(|name| with_ifdef.as_bytes().replace("@", name.replace("%", "%%")));
            args.value(option).map(<[u8]>::to_vec).or_else(from_ifdef)
        };
        let changed = given("--changed-group-format", "#ifndef @\n%<#else /* @ */\n%>#endif /* @ */\n");
        let old =
            given("--old-group-format", "#ifndef @\n%<#endif /* ! @ */\n").or(changed.clone()).unwrap_or("%<".into());
        let new =
            given("--new-group-format", "#ifdef @\n%>#endif /* @ */\n").or(changed.clone()).unwrap_or("%>".into());
        let changed = changed.unwrap_or_else(|| [&old[..], &new].concat());
        let unchanged = args.value("--unchanged-group-format").unwrap_or(b"%=");
        Ok(Self {
            lines: [line("--old-line-format")?, line("--new-line-format")?, line("--unchanged-line-format")?],
            groups: [group(&old)?, group(&new)?, group(unchanged)?, group(&changed)?],
        })
    }
}

fn parse(mut format: &[u8], text_letters: &[u8], number_letters: &[u8]) -> Result<Template> {
    let mut template = Vec::new();
    while let [first, rest @ ..] = format {
        let (part, length) = match rest {
            _ if *first != b'%' => (Part::Byte(*first), 0),
            [b'%', ..] => (Part::Byte(b'%'), 1),
            [letter, ..] if text_letters.contains(letter) => (Part::Text(*letter), 1),
            [b'(', ..] => return Err(Error::failed("conditions in a group format are not supported")),
            _ => parse_character(rest).or_else(|| parse_number(rest, number_letters)).unwrap_or((Part::Byte(b'%'), 0)),
        };
        template.push(part);
        format = &rest[length..];
    }
    Ok(template)
}

/// `c'x'` or `c'\012'`.
fn parse_character(text: &[u8]) -> Option<(Part, usize)> {
    let (inner, _) = text.strip_prefix(b"c'")?.split_once_str("'")?;
    let byte = match inner {
        [b'\\', digits @ ..] => u8::from_str_radix(digits.to_str().ok()?, 8).ok()?,
        [byte] => *byte,
        _ => return None,
    };
    Some((Part::Byte(byte), inner.len() + 3))
}

fn parse_number(text: &[u8], letters: &[u8]) -> Option<(Part, usize)> {
    let directive = Directive::parse(text);
    let letter = *text.get(directive.length).filter(|letter| letters.contains(letter))?;
    matches!(directive.conversion?, b'd' | b'o' | b'x' | b'X')
        .then_some((Part::Number(directive, letter), directive.length + 1))
}

impl Report<'_> {
    pub fn print_merged(&mut self, (common, edit): Stretch) -> Result<()> {
        if !common.iter().all(Range::is_empty) {
            self.print_group(UNCHANGED, &common)?;
        }
        let Some(edit) = edit else { return Ok(()) };
        let only_side = [OLD, NEW].into_iter().find(|side| edit.lines[1 - side].is_empty());
        self.print_group(only_side.unwrap_or(CHANGED), &edit.lines)
    }

    fn print_group(&mut self, kind: usize, ranges: &[Range<usize>; 2]) -> Result<()> {
        self.options.templates.groups[kind].iter().try_for_each(|part| match *part {
            Part::Byte(byte) => self.out.write_byte(byte),
            Part::Text(b'<') => self.print_lines(OLD, OLD, ranges),
            Part::Text(b'>') => self.print_lines(NEW, NEW, ranges),
            Part::Text(_) => self.print_lines(UNCHANGED, OLD, ranges),
            Part::Number(directive, letter) => {
                let range = &ranges[usize::from(letter.is_ascii_uppercase())];
                let number = match letter.to_ascii_lowercase() {
                    b'e' => range.start,
                    b'f' => range.start + 1,
                    b'l' => range.end,
                    b'm' => range.end + 1,
                    _ => range.len(),
                };
                self.print_number(directive, number)
            }
        })
    }

    fn print_lines(&mut self, kind: usize, side: usize, ranges: &[Range<usize>; 2]) -> Result<()> {
        for index in ranges[side].clone() {
            self.budget.poll()?;
            let line = self.lines[side][index];
            self.options.templates.lines[kind].iter().try_for_each(|part| match *part {
                Part::Byte(byte) => self.out.write_byte(byte),
                Part::Text(b'L') => self.text(line),
                Part::Text(_) => self.text(line.strip_suffix(b"\n").unwrap_or(line)),
                Part::Number(directive, _) => self.print_number(directive, index + 1),
            })?;
        }
        Ok(())
    }

    fn print_number(&mut self, directive: Directive, number: usize) -> Result<()> {
        let mut text = Vec::new();
        self.budget.grow(&mut text, directive.spec.size_bound())?;
        directive.spec.write_unsigned(&mut text, directive.conversion.unwrap_or(b'd'), number as u64);
        self.out.write(&text)
    }
}
