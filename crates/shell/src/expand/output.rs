//! Where the pieces of an expanding word go.

use std::ops::Range;

use super::Context;
use super::ifs::Separator;
use crate::flow::Flow;
use crate::options::Flag;
use crate::shell::Shell;

const REGEX_SPECIALS: &[u8] = b"\\.[]{}()*+?^$|";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Split and globbed.
    Fields,
    Text,
    /// These three escape what was quoted.
    Glob,
    Regex,
    Replacement,
}

pub(super) struct Output {
    mode: Mode,
    fields: Vec<Vec<u8>>,
    text: Vec<u8>,
    /// Whether a field has begun: it may be empty, if it had quotes.
    has_field: bool,
    /// Blanks ended the last field, so another separator right after them ends no second one.
    follows_blanks: bool,
    /// The unquoted stretches of `text`, from the first that has a wildcard on.
    wild: Vec<Range<usize>>,
    /// An empty `$@` in the open double quotes, which then make no field of their own.
    saw_empty_list: bool,
}

impl Output {
    pub(super) fn new(mode: Mode, fields: Vec<Vec<u8>>) -> Self {
        Self {
            mode,
            fields,
            text: Vec::new(),
            has_field: false,
            follows_blanks: false,
            wild: Vec::new(),
            saw_empty_list: false,
        }
    }

    pub(super) fn splits(&self) -> bool {
        self.mode == Mode::Fields
    }

    pub(super) fn into_text(self) -> Vec<u8> {
        self.text
    }

    pub(super) fn finish_fields(mut self, shell: &Shell) -> Flow<Vec<Vec<u8>>> {
        if self.has_field {
            self.end_field(shell)?;
        }
        Ok(self.fields)
    }

    /// The result of an expansion.
    #[inline]
    pub(super) fn push(&mut self, shell: &Shell, text: &[u8], context: Context) -> Flow<()> {
        match (context, self.mode) {
            (Context::Quoted, _) => self.quoted(shell, text),
            (_, Mode::Fields) => self.split(shell, text),
            _ => self.append(shell, text),
        }
    }

    /// The items of `$@` or an array. `joined` is for `$*`.
    pub(super) fn push_list(
        &mut self,
        shell: &Shell,
        items: impl ExactSizeIterator<Item = impl AsRef<[u8]>>,
        joined: bool,
        context: Context,
    ) -> Flow<()> {
        let joiner = if joined || self.splits() { shell.ifs().joiner() } else { b" " };
        let keeps_apart = self.splits() && context == Context::Quoted && !joined;
        self.saw_empty_list |= keeps_apart && items.len() == 0;
        for (index, item) in items.enumerate() {
            shell.budget.poll()?;
            match () {
                () if index == 0 => {}
                () if keeps_apart => self.end_field(shell)?,
                () if !self.splits() || context == Context::Quoted || !joiner.is_empty() => {
                    self.push(shell, joiner, context)?
                }
                () if self.has_field => self.end_field(shell)?,
                () => {}
            }
            self.push(shell, item.as_ref(), context)?;
            self.has_field |= keeps_apart;
        }
        Ok(())
    }

    /// Unquoted text that is not split.
    pub(super) fn literal(&mut self, shell: &Shell, text: &[u8]) -> Flow<()> {
        let has_wildcard =
            || text.iter().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'(' | b'\\' | b'!' | b'@' | b'+'));
        if self.splits() && (!self.wild.is_empty() || has_wildcard()) {
            self.wild.push(self.text.len()..self.text.len() + text.len());
        }
        self.append(shell, text)
    }

    /// Quoted text, which makes a field even if it is empty.
    pub(super) fn quoted_field(&mut self, shell: &Shell, text: &[u8]) -> Flow<()> {
        self.has_field = true;
        self.quoted(shell, text)
    }

    pub(super) fn open_quotes(&mut self) -> bool {
        std::mem::take(&mut self.saw_empty_list)
    }

    pub(super) fn close_quotes(&mut self, outer: bool) {
        self.has_field |= !self.saw_empty_list;
        self.saw_empty_list = outer;
    }

    #[inline]
    fn quoted(&mut self, shell: &Shell, text: &[u8]) -> Flow<()> {
        let is_special: fn(&u8) -> bool = match self.mode {
            Mode::Fields | Mode::Text => return self.append(shell, text),
            Mode::Glob => u8::is_ascii_punctuation,
            // In brackets a backslash would stand for itself.
            Mode::Regex if ends_in_brackets(&self.text) => return self.append(shell, text),
            Mode::Regex => |byte| REGEX_SPECIALS.contains(byte),
            Mode::Replacement => |byte| matches!(byte, b'\\' | b'&'),
        };
        self.make_room(shell, text.len().saturating_mul(2))?;
        escape(text, is_special, &mut self.text);
        Ok(())
    }

    #[inline]
    fn append(&mut self, shell: &Shell, text: &[u8]) -> Flow<()> {
        self.make_room(shell, text.len())?;
        self.text.extend_from_slice(text);
        self.has_field |= !text.is_empty();
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, shell: &Shell, bytes: usize) -> Flow<()> {
        if self.text.capacity() == 0 {
            self.text = shell.buffers.take();
        }
        Ok(shell.budget.grow(&mut self.text, bytes)?)
    }

    fn split(&mut self, shell: &Shell, mut text: &[u8]) -> Flow<()> {
        let ifs = shell.ifs();
        while let Some((start, separator, length)) = ifs.find(text) {
            shell.budget.poll()?;
            self.literal(shell, &text[..start])?;
            text = &text[start + length..];
            let had_field = self.has_field;
            if had_field || (separator == Separator::Other && !self.follows_blanks) {
                self.end_field(shell)?;
            }
            self.follows_blanks = separator == Separator::Blank && (had_field || self.follows_blanks);
        }
        self.literal(shell, text)
    }

    fn end_field(&mut self, shell: &Shell) -> Flow<()> {
        let text = std::mem::take(&mut self.text);
        (self.has_field, self.follows_blanks) = (false, false);
        if !self.wild.is_empty() {
            shell.budget.reserve(text.len().saturating_mul(2))?;
            let pattern = pattern(&text, std::mem::take(&mut self.wild));
            if !shell.options.has(Flag::NO_GLOB) && shell.expand_pathnames(&pattern, &text, &mut self.fields)? {
                return Ok(());
            }
        }
        shell.budget.grow(&mut self.fields, 1)?;
        self.fields.push(text);
        Ok(())
    }
}

/// `text` with all but the `wild` stretches escaped.
fn pattern(text: &[u8], wild: Vec<Range<usize>>) -> Vec<u8> {
    let is_special = |byte: &u8| byte.is_ascii_punctuation() && !matches!(byte, b'/' | b'.');
    let mut pattern = Vec::with_capacity(text.len());
    let mut done = 0;
    for stretch in wild {
        escape(&text[done..stretch.start], is_special, &mut pattern);
        done = stretch.end;
        pattern.extend_from_slice(&text[stretch]);
    }
    escape(&text[done..], is_special, &mut pattern);
    pattern
}

fn ends_in_brackets(mut regex: &[u8]) -> bool {
    loop {
        regex = match regex {
            [] => return false,
            [b'\\', _, rest @ ..] => rest,
            [b'[', b'^', _, members @ ..] | [b'[', _, members @ ..] => {
                let closes = |&index: &usize| members[index] == b']' && !members[..index].ends_with(b":");
                let Some(end) = (0..members.len()).find(closes) else { return true };
                &members[end + 1..]
            }
            [b'['] => return true,
            [_, rest @ ..] => rest,
        }
    }
}

fn escape(text: &[u8], is_special: fn(&u8) -> bool, out: &mut Vec<u8>) {
    for byte in text {
        out.extend(is_special(byte).then_some(b'\\'));
        out.push(*byte);
    }
}
