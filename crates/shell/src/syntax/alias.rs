//! Alias expansion, by splicing the alias's text over its name.

use super::parser::{Parse, Parser};

/// An alias is not expanded again within its own text.
pub(super) struct ActiveAlias {
    name: Vec<u8>,
    end: usize,
}

impl Parser {
    /// Expands the word here, and the word that replaces it, for as long as they are aliases. Says if it did.
    pub(super) fn expand_aliases(&mut self) -> Parse<bool> {
        let Some(aliases) = self.dialect.aliases.clone() else { return Ok(false) };
        let mut has_expanded = false;
        loop {
            self.budget.poll()?;
            self.skip_blanks();
            let start = self.position;
            self.active_aliases.retain(|alias| alias.end > start);
            let name = self.bare_word().to_vec();
            let is_active = self.active_aliases.iter().any(|alias| alias.name == name);
            let Some(replacement) = aliases.get(&name).filter(|_| !is_active) else { return Ok(has_expanded) };

            self.budget.grow(&mut self.text, replacement.len())?;
            let line = self.line();
            self.text.splice(start..start + name.len(), replacement.iter().copied());
            let end = start + replacement.len();
            let added_lines = memchr::memchr_iter(b'\n', replacement).count() as u32;
            self.counted = (start, line.saturating_sub(added_lines));
            let moved = |position: usize| (position + replacement.len()).saturating_sub(name.len());
            self.active_aliases.iter_mut().for_each(|alias| alias.end = moved(alias.end));
            self.alias_continues_at = match replacement.last() {
                Some(b' ' | b'\t') => Some(end),
                _ => self.alias_continues_at.filter(|&position| position > start).map(moved),
            };
            self.active_aliases.push(ActiveAlias { name, end });
            has_expanded = true;
        }
    }

    /// Whether the word here follows an alias that ended in a blank.
    pub(super) fn follows_open_alias(&mut self) -> bool {
        let position = self.position;
        self.alias_continues_at.take_if(|end| *end <= position).is_some()
    }
}
