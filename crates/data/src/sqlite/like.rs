//! `LIKE` and `GLOB`. SQLite's own take time for the product of two lengths, during which they cannot be stopped, so
//! a pattern is translated for the shell's matcher.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use rusqlite::functions::Context;
use rusqlite::{Connection, Error, Result};
use tenantbox_pattern::{Glob, GlobOptions};

use super::functions::{PURE, has_null};
use super::meter::with_budget;
use super::values::text_of;

/// As in SQLite.
const LONGEST_PATTERN: usize = 50_000;

/// What `PRAGMA case_sensitive_like` sets. If SQLite ran that pragma, it would put its own `LIKE` back.
#[derive(Clone, Default)]
pub struct CaseSensitivity(Arc<AtomicBool>);

impl CaseSensitivity {
    pub fn set(&self, value: &str) {
        let is_on = ["on", "yes", "true"].iter().any(|word| word.eq_ignore_ascii_case(value));
        self.0.store(is_on || value.parse::<i64>().is_ok_and(|number| number != 0), Ordering::Relaxed);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Like { escape: Option<char>, ignores_case: bool },
    Glob,
}

/// Spares translating the same pattern for each row. Its glob is `None` if nothing can match.
#[derive(Default)]
struct Recent(Vec<(Vec<u8>, Dialect, Option<Glob>)>);

pub fn register(connection: &Connection, case: &CaseSensitivity) -> Result<()> {
    for arity in [2, 3] {
        let (case, recent) = (case.clone(), RefCell::default());
        connection.create_scalar_function("like", arity, PURE, move |call| {
            if has_null(call) {
                return Ok(None);
            }
            let dialect = Dialect::Like { escape: escape_of(call)?, ignores_case: !case.0.load(Ordering::Relaxed) };
            matches(call, dialect, &mut recent.borrow_mut()).map(Some)
        })?;
    }
    let recent = RefCell::default();
    connection.create_scalar_function("glob", 2, PURE, move |call| {
        (!has_null(call)).then(|| matches(call, Dialect::Glob, &mut recent.borrow_mut())).transpose()
    })
}

fn escape_of(call: &Context) -> Result<Option<char>> {
    if call.len() < 3 {
        return Ok(None);
    }
    let text = text_of(call.get_raw(2));
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(escape), None) => Ok(Some(escape)),
        _ => Err(Error::UserFunctionError("ESCAPE expression must be a single character".into())),
    }
}

fn matches(call: &Context, dialect: Dialect, recent: &mut Recent) -> Result<bool> {
    let (pattern, subject) = (text_of(call.get_raw(0)), text_of(call.get_raw(1)));
    if pattern.len() > LONGEST_PATTERN {
        return Err(Error::UserFunctionError("LIKE or GLOB pattern too complex".into()));
    }
    let Some(glob) = recent.glob_for(until_nul(&pattern), dialect) else { return Ok(false) };
    let (mut text, lowered);
    text = until_nul(&subject);
    if matches!(dialect, Dialect::Like { ignores_case: true, .. }) {
        lowered = text.to_ascii_lowercase();
        text = &lowered;
    }
    let outcome = with_budget(|budget| glob.matches(text, budget)).unwrap_or(Ok(false));
    outcome.map_err(|stop| Error::UserFunctionError(stop.into()))
}

fn until_nul(text: &[u8]) -> &[u8] {
    &text[..text.find_byte(0).unwrap_or(text.len())]
}

impl Recent {
    const MOST: usize = 8;

    fn glob_for(&mut self, pattern: &[u8], dialect: Dialect) -> Option<&Glob> {
        let known = self.0.iter().position(|known| known.0 == pattern && known.1 == dialect);
        if known.is_none() {
            let translated = match dialect {
                Dialect::Like { escape, ignores_case } => translate_like(pattern, escape, ignores_case),
                Dialect::Glob => translate_glob(pattern),
            };
            let options = GlobOptions { utf8: true, ..GlobOptions::default() };
            self.0.truncate(Self::MOST - 1);
            self.0.insert(0, (pattern.to_vec(), dialect, translated.map(|glob| Glob::new(&glob, options))));
        }
        self.0.get(known.unwrap_or(0))?.2.as_ref()
    }
}

/// Each character, and the bytes that spell it.
fn characters(pattern: &[u8]) -> impl Iterator<Item = (char, &[u8])> {
    pattern.char_indices().map(|(start, end, character)| (character, &pattern[start..end]))
}

fn push_quoted(spelling: &[u8], glob: &mut Vec<u8>) {
    glob.push(b'\\');
    glob.extend_from_slice(spelling);
}

fn translate_like(pattern: &[u8], escape: Option<char>, ignores_case: bool) -> Option<Vec<u8>> {
    let (mut rest, mut glob) = (characters(pattern), Vec::new());
    while let Some((character, spelling)) = rest.next() {
        match character {
            _ if Some(character) == escape => push_quoted(rest.next()?.1, &mut glob),
            '%' => glob.push(b'*'),
            '_' => glob.push(b'?'),
            _ => push_quoted(spelling, &mut glob),
        }
    }
    if ignores_case {
        glob.make_ascii_lowercase();
    }
    Some(glob)
}

fn translate_glob(pattern: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut glob) = (characters(pattern).peekable(), Vec::new());
    while let Some((character, spelling)) = rest.next() {
        match character {
            '*' | '?' => glob.extend_from_slice(spelling),
            '[' => {
                glob.extend_from_slice(if rest.next_if(|next| next.0 == '^').is_some() { b"[^" } else { b"[" });
                push_quoted(rest.next()?.1, &mut glob);
                while let (member, spelling) = rest.next()?
                    && member != ']'
                {
                    if member == '-' { glob.push(b'-') } else { push_quoted(spelling, &mut glob) }
                }
                glob.push(b']');
            }
            _ => push_quoted(spelling, &mut glob),
        }
    }
    Some(glob)
}
