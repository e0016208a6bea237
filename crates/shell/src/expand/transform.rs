//! `${name@Q}` and its like, and prompts.

use tenantbox_command::Budget;
use tenantbox_command::fs::path;
use tenantbox_format::time;

use super::parameter::Expansion;
use crate::escape::{self, Escapes};
use crate::flow::{Flow, Unwind};
use crate::name::Name;
use crate::quoting;
use crate::shell::Shell;
use crate::syntax::Quoting;
use crate::syntax::ast::{CaseChange, Reference};
use crate::variables::Variable;

impl Shell {
    pub(super) fn transform(&mut self, letter: u8, reference: &Reference, value: Expansion) -> Flow<Expansion> {
        let budget = &self.budget.clone();
        match letter {
            b'U' => value.try_map(budget, |text| self.change_case_where(text, CaseChange::Upper, true, None)),
            b'u' => value.try_map(budget, |text| self.change_case_where(text, CaseChange::Upper, false, None)),
            b'L' => value.try_map(budget, |text| self.change_case_where(text, CaseChange::Lower, true, None)),
            b'P' => value.try_map(budget, |text| self.expand_prompt(&text)),
            b'E' => value.try_map(budget, |text| {
                let mut decoded = Vec::new();
                escape::decode(&text, Escapes::AnsiC, &mut decoded);
                Ok(decoded)
            }),
            b'Q' => quote_each(value, budget),
            _ => {
                let Some(name) = reference.name() else {
                    return describe_positional(letter, value, budget);
                };
                let name = self.resolve_name(name)?;
                match self.variable(&name) {
                    Some(variable) => describe_variable(letter, &name, &variable, value, budget),
                    None => Ok(value),
                }
            }
        }
    }

    /// A prompt's escapes, and then its expansions. A prompt that cannot be expanded is shown as it is.
    pub(crate) fn expand_prompt(&mut self, prompt: &[u8]) -> Flow<Vec<u8>> {
        let text = self.decode_prompt(prompt)?;
        let Some(parts) = self.parse_whole(&text, |parser| parser.whole_text(Quoting::HereDocument))? else {
            return Ok(text);
        };
        let status = self.status;
        let expanded = self.expand_quoted(&parts);
        self.status = status;
        if matches!(expanded, Err(Unwind::Failed)) { Ok(text) } else { expanded }
    }

    fn decode_prompt(&self, mut prompt: &[u8]) -> Flow<Vec<u8>> {
        let mut text = Vec::new();
        while let Some((&byte, rest)) = prompt.split_first() {
            self.budget.poll()?;
            prompt = rest;
            let (b'\\', Some((&letter, after))) = (byte, rest.split_first()) else {
                text.push(byte);
                continue;
            };
            prompt = after;
            let clock = |format: &[u8]| time::strftime(format, &time::now(&self.time_zone()));
            let piece = match letter {
                b'u' => b"user".to_vec(),
                b'h' | b'H' => b"sandbox".to_vec(),
                b's' => path::basename(&self.script.name).to_vec(),
                b'v' => b"5.2".to_vec(),
                b'V' => b"5.2.15".to_vec(),
                b'w' => self.abbreviate_home(&self.cwd),
                b'W' => path::basename(&self.abbreviate_home(&self.cwd)).to_vec(),
                b'd' => clock(b"%a %b %d"),
                b't' => clock(b"%H:%M:%S"),
                b'T' => clock(b"%I:%M:%S"),
                b'@' => clock(b"%I:%M %p"),
                b'A' => clock(b"%H:%M"),
                b'D' if let (Some(b'{'), Some(end)) = (after.first(), memchr::memchr(b'}', after)) => {
                    prompt = &after[end + 1..];
                    clock(if end == 1 { b"%X" } else { &after[1..end] })
                }
                b'[' | b']' => Vec::new(),
                b'$' => b"$".to_vec(),
                b'a' | b'e' | b'n' | b'r' | b'\\' | b'0'..=b'7' => {
                    let length = escape::decode_one(rest, Escapes::Format, &mut text).continue_value();
                    prompt = &rest[length.unwrap_or(1)..];
                    continue;
                }
                _ => {
                    text.extend([byte, letter]);
                    continue;
                }
            };
            self.budget.grow(&mut text, piece.len())?;
            text.extend(
                piece.into_iter().flat_map(|byte| b"$`\\".contains(&byte).then_some(b'\\').into_iter().chain([byte])),
            );
        }
        Ok(text)
    }
}

fn quote_each(value: Expansion, budget: &Budget) -> Flow<Expansion> {
    value.try_map(budget, |text| Ok(quoting::reusable(&text, budget)?))
}

fn describe_positional(letter: u8, value: Expansion, budget: &Budget) -> Flow<Expansion> {
    Ok(match (letter, quote_each(value, budget)?) {
        (b'a', value) => value.try_map(budget, |_| Ok(Vec::new()))?,
        (b'A', Expansion::Many { items, joined }) if !items.is_empty() => {
            Expansion::Many { items: [vec![b"set".to_vec(), b"--".to_vec()], items].concat(), joined }
        }
        (b'A', Expansion::One(_)) => Expansion::Unset,
        (_, value) => value,
    })
}

/// `@a`, `@A`, `@K` and `@k`.
fn describe_variable(
    letter: u8,
    name: &Name,
    variable: &Variable,
    value: Expansion,
    budget: &Budget,
) -> Flow<Expansion> {
    let letters = variable.letters();
    let entries = || variable.value.keys().into_iter().zip(variable.value.values());
    Ok(match (letter, value) {
        (b'a', Expansion::Unset) => Expansion::One(letters),
        (b'a', value) => value.try_map(budget, |_| Ok(letters.clone()))?,
        (b'A', Expansion::Many { .. }) if variable.value.is_array() => {
            Expansion::One(quoting::declaration(name, variable, budget)?)
        }
        (b'A', value) => {
            let command = if letters.is_empty() { Vec::new() } else { [b"declare -", &letters[..], b" "].concat() };
            match value {
                Expansion::Unset if !letters.is_empty() => Expansion::One([&command, name.as_bytes()].concat()),
                value => value.try_map(budget, |text| {
                    Ok([&command, name.as_bytes(), b"=", &quoting::reusable(&text, budget)?].concat())
                })?,
            }
        }
        (b'K', Expansion::Many { .. }) if variable.value.is_array() => {
            let words =
                entries().flat_map(|(key, value)| [quoting::array_key(&key, budget), quoting::double(value, budget)]);
            let mut text = bstr::join(" ", words.collect::<Result<Vec<_>, _>>()?);
            text.extend((letters.starts_with(b"A") && !text.is_empty()).then_some(b' '));
            Expansion::One(text)
        }
        (b'k', Expansion::Many { joined, .. }) if variable.value.is_array() => {
            Expansion::Many { items: entries().flat_map(|(key, value)| [key, value.to_vec()]).collect(), joined }
        }
        (_, value) => quote_each(value, budget)?,
    })
}
