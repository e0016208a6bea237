//! Brackets, and the escapes that stand for a character or a class.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex_syntax::hir::{self, HirKind};

use super::{Parser, Result};
use crate::class::{ByteSet, Class, WORD_BYTES};
use crate::regex::{RegexError, Syntax};
use crate::text::Unit;

/// Each takes kilobytes.
const MOST_UNICODE_TABLES: usize = 256;
const UNCLOSED_BRACKET: &str = "missing terminating ] for character class";
const BAD_RANGE: &str = "invalid range in character class";

pub(super) fn vertical_space() -> Class {
    let mut class = Class::default();
    class.add_range(Unit::Narrow(b'\n'), Unit::Narrow(b'\r'), false);
    class
}

fn unicode_property(name: &str, utf8: bool) -> Option<Class> {
    match regex_syntax::parse(&format!("[\\p{{{name}}}]")).ok().map(hir::Hir::into_kind)? {
        HirKind::Class(hir::Class::Unicode(table)) => Some(Class::from_table(table, utf8)),
        _ => None,
    }
}

fn is_decimal_digit(character: char) -> bool {
    static DIGITS: LazyLock<Class> = LazyLock::new(|| unicode_property("Nd", true).unwrap_or_default());
    DIGITS.contains(Unit::Wide(character))
}

impl Parser<'_> {
    /// After a `[`.
    pub(super) fn bracket(&mut self) -> Result<Class> {
        let mut probe = self.cursor;
        if !self.is_rust() && probe.eat(":") && probe.name_until(":]").is_some_and(|name| !name.contains(&b']')) {
            return Err("POSIX named classes are supported only within a class".into());
        }
        let is_negated = self.cursor.eat("^");
        Ok(self.set_operations()?.ignoring_case_if(self.flags.ignore_case).negated_if(is_negated, self.cursor.utf8))
    }

    /// Reads to the closing bracket. Only Rust has the operators `&&` and `--`.
    fn set_operations(&mut self) -> Result<Class> {
        let utf8 = self.cursor.utf8;
        let first = self.union()?;
        let mut excluded = None;
        while !self.cursor.eat("]") {
            let is_intersection = self.cursor.eat("&&") || !self.cursor.eat("--");
            excluded.get_or_insert_with(Class::default).add(self.union()?.negated_if(is_intersection, utf8));
        }
        let Some(mut excluded) = excluded else { return Ok(first) };
        excluded.add(first.negated(utf8));
        Ok(excluded.negated(utf8))
    }

    fn union(&mut self) -> Result<Class> {
        let mut class = Class::default();
        loop {
            self.add_bracket_item(&mut class)?;
            if self.cursor.sees("]") || self.is_rust() && (self.cursor.sees("&&") || self.cursor.sees("--")) {
                return Ok(class);
            }
        }
    }

    fn add_bracket_item(&mut self, class: &mut Class) -> Result<()> {
        let sees_range = |parser: &Self| {
            let cursor = &parser.cursor;
            cursor.sees("-") && !cursor.sees("-]") && !(parser.is_rust() && cursor.sees("--"))
        };
        if let Some(members) = self.inner_class()? {
            class.add(members);
            return if sees_range(self) && self.syntax == Syntax::Perl { Err(BAD_RANGE.into()) } else { Ok(()) };
        }
        let first = self.bracket_unit()?;
        let mut last = first;
        if sees_range(self) && self.cursor.eat("-") {
            if self.inner_class()?.is_some() {
                return Err(BAD_RANGE.into());
            }
            last = self.bracket_unit()?;
        }
        if last.code() < first.code() {
            return Err("range out of order in character class".into());
        }
        class.add_range(first, last, self.cursor.utf8);
        Ok(())
    }

    fn inner_class(&mut self) -> Result<Option<Class>> {
        let before = self.cursor;
        if self.cursor.eat("[:") {
            let is_negated = self.cursor.eat("^");
            if let Some(name) = self.cursor.name_until(":]").filter(|name| !name.contains(&b']')) {
                let class = Class::named(name, self.syntax == Syntax::Oniguruma).ok_or("unknown POSIX class name")?;
                return Ok(Some(class.negated_if(is_negated, self.cursor.utf8)));
            }
            self.cursor = before;
        }
        if self.is_rust() && self.cursor.eat("[") {
            // Case is folded once, by the outermost bracket.
            let is_negated = self.cursor.eat("^");
            return Ok(Some(self.nested(Self::set_operations)?.negated_if(is_negated, self.cursor.utf8)));
        }
        let class = if self.cursor.eat("\\") { self.escaped_class()? } else { None };
        if class.is_none() {
            self.cursor = before;
        }
        Ok(class)
    }

    fn bracket_unit(&mut self) -> Result<Unit> {
        if self.cursor.eat("\\b") {
            Ok(Unit::Narrow(8))
        } else if self.cursor.eat("\\") {
            self.escaped_unit()
        } else {
            Ok(self.cursor.next_unit().ok_or(UNCLOSED_BRACKET)?)
        }
    }

    /// After a backslash, a class such as `\d` or `\p{Greek}`.
    pub(super) fn escaped_class(&mut self) -> Result<Option<Class>> {
        let Some(letter) = self.cursor.peek() else { return Ok(None) };
        let before = self.cursor;
        self.cursor.next_unit();
        let unicode = self.syntax != Syntax::Perl && self.cursor.utf8;
        let class = match letter.to_ascii_lowercase() {
            b'd' => Some(Class::new(ByteSet::of_ranges(b"09"), unicode.then_some(is_decimal_digit))),
            b'w' => Some(Class::new(WORD_BYTES, self.syntax.wide_words(self.cursor.utf8))),
            b's' => Class::named(b"space", unicode),
            b'h' => Class::named(b"blank", self.cursor.utf8),
            b'v' if !self.is_rust() => Some(vertical_space()),
            b'p' => Some(self.property()?),
            _ => None,
        };
        if class.is_none() {
            self.cursor = before;
        }
        Ok(class.map(|class| class.negated_if(letter.is_ascii_uppercase(), self.cursor.utf8)))
    }

    fn property(&mut self) -> Result<Class> {
        self.notes.unicode_tables += 1;
        if self.notes.unicode_tables > MOST_UNICODE_TABLES {
            return Err(RegexError::too_big());
        }
        let is_braced = self.cursor.eat("{");
        let is_negated = is_braced && self.cursor.eat("^");
        let name = if is_braced { self.cursor.name_until("}") } else { self.cursor.rest.split_off(..1) };
        let name = name.ok_or("malformed \\P or \\p sequence")?.to_str_lossy().replace("L&", "LC");
        if self.syntax == Syntax::Oniguruma
            && let Some(class) = Class::named(name.to_ascii_lowercase().as_bytes(), true)
        {
            return Ok(class.negated_if(is_negated, self.cursor.utf8));
        }
        let class = unicode_property(&name, self.cursor.utf8).ok_or("unknown property after \\P or \\p")?;
        Ok(class.negated_if(is_negated, self.cursor.utf8))
    }

    /// After a backslash, a single character.
    pub(super) fn escaped_unit(&mut self) -> Result<Unit> {
        let code = match self.cursor.number(8, 3) {
            Some(code) => code,
            None => match self.cursor.next_unit().ok_or("\\ at end of pattern")? {
                Unit::Narrow(letter) if letter.is_ascii_alphabetic() => self.code_of_escape(letter)?,
                unit => return Ok(unit),
            },
        };
        Ok(Unit::from_code(code, self.cursor.utf8)
            .ok_or("character code point value in \\x{} or \\o{} is too large")?)
    }

    fn code_of_escape(&mut self, letter: u8) -> Result<u32> {
        Ok(match letter {
            b'a' => 0x07,
            b't' => 0x09,
            b'n' => 0x0a,
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'r' => 0x0d,
            b'e' => 0x1b,
            b'c' => match self.cursor.next_unit() {
                Some(Unit::Narrow(byte)) => (byte.to_ascii_uppercase() ^ 0x40).into(),
                _ => return Err("\\c at end of pattern".into()),
            },
            b'o' => self.code(8, 0)?,
            b'x' => self.code(16, 2)?,
            b'u' if self.is_rust() => self.code(16, 4)?,
            b'U' if self.is_rust() => self.code(16, 8)?,
            b'F' | b'L' | b'l' | b'U' | b'u' => {
                return Err("PCRE2 does not support \\F, \\L, \\l, \\N{name}, \\U, or \\u".into());
            }
            _ => return Err("unrecognized character follows \\".into()),
        })
    }

    /// Digits between braces, or up to `bare_digits` without them.
    fn code(&mut self, radix: u32, bare_digits: usize) -> Result<u32> {
        if !self.cursor.eat("{") {
            return Ok(self.cursor.number(radix, bare_digits).unwrap_or(0));
        }
        let code = self.cursor.number(radix, usize::MAX).filter(|_| self.cursor.eat("}"));
        Ok(code.ok_or("non-hex character in \\x{} (closing brace missing?)")?)
    }
}
