//! The `s` and `y` commands.

use tenantbox_command::{Budget, Result};
use tenantbox_pattern::Captures;

use super::{Editor, Space};
use crate::script::{Case, Piece, Substitution, Transliteration, bad_group_message, character_length, characters};

impl<'a> Editor<'a, '_> {
    pub(super) fn substitute(&mut self, substitution: &'a Substitution) -> Result<()> {
        if !self.replace_matches(substitution)? {
            return Ok(());
        }
        self.has_replaced = true;
        if substitution.prints_before_executing {
            self.print()?;
        }
        if substitution.executes {
            self.execute_pattern_space()?;
        }
        if substitution.prints {
            self.print()?;
        }
        let Some(file) = substitution.written_file else { return Ok(()) };
        self.streams.write_to(file, &self.pattern.text, self.pattern.is_terminated)
    }

    /// Says whether it replaced any.
    fn replace_matches(&mut self, substitution: &'a Substitution) -> Result<bool> {
        let regex = self.regex(&substitution.pattern)?;
        if regex.group_count() < substitution.highest_group {
            return Err(self.script_error(&bad_group_message(substitution.highest_group)));
        }
        let (text, budget, utf8) = (&self.pattern.text[..], self.budget, self.options.utf8);
        let (mut from, mut copied, mut count, mut previous_end) = (0, 0, 0, None);
        self.spare.text.clear();
        while regex.captures_at(text, from, &mut self.captures, budget)?
            && let Some(found) = self.captures.get(0)
        {
            from = found.end + if found.is_empty() { character_length(&text[found.end..], utf8) } else { 0 };
            // An empty match right after another does not count.
            if previous_end.replace(found.end) == Some(found.end) {
                continue;
            }
            count += 1;
            if count > substitution.skipped {
                self.spare.append(&text[copied..found.start], budget)?;
                expand(&substitution.replacement, text, &self.captures, &mut self.spare, utf8, budget)?;
                copied = found.end;
                if !substitution.is_global {
                    break;
                }
            }
        }
        let has_replaced = count > substitution.skipped;
        if has_replaced {
            self.spare.append(&text[copied..], budget)?;
            std::mem::swap(&mut self.pattern.text, &mut self.spare.text);
        }
        Ok(has_replaced)
    }

    pub(super) fn transliterate(&mut self, transliteration: &Transliteration) -> Result<()> {
        match transliteration {
            Transliteration::Bytes(table) => {
                self.pattern.text.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)])
            }
            Transliteration::Characters(pairs) => {
                self.spare.text.clear();
                for character in characters(&self.pattern.text, true) {
                    self.budget.poll()?;
                    let index = pairs.binary_search_by_key(&character, |(from, _)| from);
                    self.spare.append(index.map_or(character, |index| &pairs[index].1), self.budget)?;
                }
                std::mem::swap(&mut self.pattern.text, &mut self.spare.text);
            }
        }
        Ok(())
    }
}

#[inline]
fn expand(
    pieces: &[Piece],
    text: &[u8],
    captures: &Captures,
    into: &mut Space,
    utf8: bool,
    budget: &Budget,
) -> Result<()> {
    let (mut case, mut case_of_next) = (None, None);
    for piece in pieces {
        let mut part = match piece {
            Piece::Text(literal) => &literal[..],
            Piece::Group(group) => captures.get(*group).map_or(&[][..], |span| &text[span]),
            Piece::CaseFromHere(chosen) => {
                case = *chosen;
                continue;
            }
            Piece::CaseOfNext(chosen) => {
                case_of_next = Some(*chosen);
                continue;
            }
        };
        while !part.is_empty()
            && let Some(case) = case_of_next.take().or(case)
            && let Some(character) = part.split_off(..character_length(part, utf8))
        {
            budget.poll()?;
            into.append(in_case(character, case, &mut [0; 4]), budget)?;
        }
        into.append(part, budget)?;
    }
    Ok(())
}

fn in_case<'a>(character: &'a [u8], case: Case, buffer: &'a mut [u8; 4]) -> &'a [u8] {
    /// `ß` stays as it is, where a full conversion would give two letters.
    fn only(mut converted: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if converted.len() == 1 { converted.next() } else { None }
    }
    let converted = bstr::decode_utf8(character).0.and_then(|letter| match case {
        Case::Upper => only(letter.to_uppercase()),
        Case::Lower => only(letter.to_lowercase()),
    });
    converted.map_or(character, |letter| letter.encode_utf8(buffer).as_bytes())
}
