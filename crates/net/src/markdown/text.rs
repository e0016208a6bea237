//! Markdown as it is put together: white space collapses, and what would read as markup is escaped.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Result};

/// What is to come between the text so far and the next. The widest that was asked for wins.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    Space,
    HardBreak,
    Line,
    Paragraph,
}

#[derive(Default)]
pub struct Text {
    pub before: Gap,
    pub bytes: Vec<u8>,
    pub after: Gap,
    pub has_paragraphs: bool,
}

impl Text {
    pub fn gap(&mut self, gap: Gap) {
        let own = if self.bytes.is_empty() { &mut self.before } else { &mut self.after };
        if gap > *own {
            *own = gap;
        }
    }

    pub fn markup(&mut self, pieces: &[&[u8]], budget: &Budget) -> Result<()> {
        if pieces.iter().all(|piece| piece.is_empty()) {
            return Ok(());
        }
        self.has_paragraphs |= self.after == Gap::Paragraph;
        let gap: &[u8] = match std::mem::take(&mut self.after) {
            Gap::None => b"",
            Gap::Space => b" ",
            Gap::HardBreak => b"  \n",
            Gap::Line => b"\n",
            Gap::Paragraph => b"\n\n",
        };
        for piece in [gap].iter().chain(pieces) {
            budget.grow(&mut self.bytes, piece.len())?;
            self.bytes.extend_from_slice(piece);
        }
        Ok(budget.poll()?)
    }

    pub fn block(&mut self, gap: Gap, pieces: &[&[u8]], budget: &Budget) -> Result<()> {
        self.gap(gap);
        self.markup(pieces, budget)?;
        self.gap(gap);
        Ok(())
    }

    pub fn prose(&mut self, prose: &[u8], budget: &Budget) -> Result<()> {
        for (index, word) in prose.split(u8::is_ascii_whitespace).enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            let starts_line = self.bytes.is_empty() || self.after >= Gap::HardBreak;
            budget.reserve(word.len().saturating_mul(2))?;
            self.markup(&[&escape(word, starts_line)], budget)?;
        }
        Ok(())
    }
}

fn escape(word: &[u8], starts_line: bool) -> Vec<u8> {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let starts_block = |index| match word {
        [b'>', ..] => index == 0,
        _ if digits > 0 => index == digits && matches!(&word[digits..], b"." | b")"),
        _ => index == 0 && word.find_not_byteset(b"#+=-").is_none(),
    };
    let is_in_word = |index: usize| {
        index > 0
            && word
                .get(index - 1..index + 2)
                .is_some_and(|around| around[0].is_ascii_alphanumeric() && around[2].is_ascii_alphanumeric())
    };
    let mut escaped = Vec::with_capacity(word.len());
    for (index, &byte) in word.iter().enumerate() {
        let is_markup = match byte {
            b'\\' | b'*' | b'`' | b'[' | b']' => true,
            b'_' => !is_in_word(index),
            b'<' => word.get(index + 1).is_some_and(|next| next.is_ascii_alphabetic() || b"/!?".contains(next)),
            _ => starts_line && starts_block(index),
        };
        if is_markup {
            escaped.push(b'\\');
        }
        escaped.push(byte);
    }
    escaped
}

/// Puts `first` before the first line and `others` before the rest, with no space at the end of an empty one.
pub fn indent(text: &[u8], first: &[u8], others: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let mut indented = Vec::new();
    for (index, line) in text.split_str("\n").enumerate() {
        let prefix = if index == 0 { first } else { others };
        budget.poll()?;
        budget.grow(&mut indented, prefix.len() + line.len() + 1)?;
        indented.extend_from_slice(if line.is_empty() { prefix.trim_ascii_end() } else { prefix });
        indented.extend_from_slice(line);
        indented.push(b'\n');
    }
    indented.pop();
    Ok(indented)
}

pub fn on_one_line(text: &[u8]) -> Vec<u8> {
    bstr::join(" ", text.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()))
}

/// A run of `mark` that is at least `least` long, and longer than any in `code`.
pub fn fence(code: &[u8], mark: u8, least: usize) -> Vec<u8> {
    let longest = code.split(|&byte| byte != mark).map(<[u8]>::len).max().unwrap_or(0);
    vec![mark; least.max(longest + 1)]
}
