//! The `s` and `y` commands.

use super::address::Modifiers;
use super::escapes::Purpose;
use super::{Parser, Result};
use crate::script::{Case, Piece, Substitution, Transliteration, bad_group_message, characters};

impl Parser<'_> {
    /// The two parts of `s/a/b/` or `y/a/b/`.
    fn two_parts(&mut self, letter: char) -> Result<(Vec<u8>, Vec<u8>)> {
        let unterminated = if letter == 's' { "unterminated `s' command" } else { "unterminated `y' command" };
        let delimiter = self.delimiter(unterminated)?;
        let parts =
            self.delimited(delimiter, letter == 's').and_then(|from| Some((from, self.delimited(delimiter, false)?)));
        parts.ok_or_else(|| self.error(unterminated))
    }

    pub(super) fn substitution(&mut self) -> Result<Substitution> {
        let (regex, replacement) = self.two_parts('s')?;
        self.budget.reserve(replacement.len().saturating_mul(size_of::<Piece>()))?;
        let replacement = pieces(&self.resolve(&replacement, Purpose::Replacement)?);
        let group = |piece: &Piece| if let Piece::Group(group) = piece { *group } else { 0 };
        let highest_group = replacement.iter().map(group).max().unwrap_or(0);
        let mut substitution = Substitution { replacement, highest_group, ..Substitution::default() };
        let modifiers = self.flags(&mut substitution)?;
        substitution.pattern = self.pattern(&regex, modifiers)?;
        if substitution.pattern.as_ref().is_some_and(|regex| regex.group_count() < highest_group) {
            return Err(self.error(bad_group_message(highest_group)));
        }
        if substitution.executes {
            self.refuse_in_sandbox()?;
        }
        Ok(substitution)
    }

    fn flags(&mut self, substitution: &mut Substitution) -> Result<Modifiers> {
        let (mut modifiers, mut has_number) = (Modifiers::default(), false);
        let repeated = |parser: &Self, flag| parser.error(format_args!("multiple {flag} options to `s' command"));
        while let Some(flag) = self.skip_blanks().filter(|flag| !b"}#".contains(flag)) {
            self.next();
            match flag {
                b'\n' | b';' => break,
                b'\r' if self.next() == Some(b'\n') => break,
                b'i' | b'I' => modifiers.ignore_case = true,
                b'm' | b'M' => modifiers.multiline = true,
                b'g' if substitution.is_global => return Err(repeated(self, "`g'")),
                b'g' => substitution.is_global = true,
                b'p' if substitution.prints => return Err(repeated(self, "`p'")),
                b'p' => substitution.prints = true,
                b'e' if substitution.executes => {}
                b'e' => {
                    substitution.executes = true;
                    substitution.prints_before_executing = std::mem::take(&mut substitution.prints);
                }
                b'w' => substitution.written_file = Some(self.written_file()?),
                b'0'..=b'9' if has_number => return Err(repeated(self, "number")),
                b'0'..=b'9' => {
                    self.position -= 1;
                    let skipped = self.number().and_then(|number| number.checked_sub(1));
                    substitution.skipped =
                        skipped.ok_or_else(|| self.error("number option to `s' command may not be zero"))?;
                    has_number = true;
                }
                _ => return Err(self.error("unknown option to `s'")),
            }
        }
        Ok(modifiers)
    }

    pub(super) fn transliteration(&mut self) -> Result<Transliteration> {
        let (from, to) = self.two_parts('y')?;
        let (from, to) = (self.resolve(&from, Purpose::Text)?, self.resolve(&to, Purpose::Text)?);
        let utf8 = self.dialect.utf8;
        if characters(&from, utf8).count() != characters(&to, utf8).count() {
            return Err(self.error("strings for `y' command are different lengths"));
        }
        // Of two pairs for one character, the first counts in UTF-8 and the last does in bytes.
        if !utf8 || from.is_ascii() && to.is_ascii() {
            let mut table = Box::new(std::array::from_fn(|byte| byte as u8));
            let set = |(&from, &to): (&u8, &u8)| table[usize::from(from)] = to;
            let pairs = from.iter().zip(&to);
            if utf8 {
                pairs.rev().for_each(set)
            } else {
                pairs.for_each(set)
            }
            return Ok(Transliteration::Bytes(table));
        }
        self.budget.reserve(from.len().saturating_mul(4 * size_of::<Vec<u8>>()))?;
        let pairs = characters(&from, utf8).zip(characters(&to, utf8));
        let mut pairs: Vec<_> = pairs.map(|(from, to)| (from.to_vec(), to.to_vec())).collect();
        pairs.sort_by(|one, other| one.0.cmp(&other.0));
        pairs.dedup_by(|later, earlier| later.0 == earlier.0);
        Ok(Transliteration::Characters(pairs))
    }
}

fn pieces(mut replacement: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(&byte) = replacement.split_off_first() {
        let quoted = if byte == b'\\' { replacement.split_off_first().copied() } else { None };
        let piece = match (byte, quoted) {
            (b'&', _) => Piece::Group(0),
            (_, Some(digit @ b'0'..=b'9')) => Piece::Group(usize::from(digit - b'0')),
            (_, Some(b'U')) => Piece::CaseFromHere(Some(Case::Upper)),
            (_, Some(b'L')) => Piece::CaseFromHere(Some(Case::Lower)),
            (_, Some(b'E')) => Piece::CaseFromHere(None),
            (_, Some(b'u')) => Piece::CaseOfNext(Case::Upper),
            (_, Some(b'l')) => Piece::CaseOfNext(Case::Lower),
            _ => {
                let byte = quoted.unwrap_or(byte);
                let Some(Piece::Text(text)) = pieces.last_mut() else {
                    pieces.push(Piece::Text(vec![byte]));
                    continue;
                };
                text.push(byte);
                continue;
            }
        };
        pieces.push(piece);
    }
    pieces
}
