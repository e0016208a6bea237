//! Regular expressions as awk uses them, and a cache for those that are built as the program runs.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::HashMap;
use tenantbox_command::{Budget, Stop, abridged};
use tenantbox_pattern::{self as pattern, Captures, RegexOptions, Syntax};

use crate::data::{Encoding, Text};

const MOST_CACHED: usize = 512;
/// What means something after a backslash.
const KNOWN_ESCAPES: &[u8] = b"{}()|*+?.^$\\[]/-<>`'BywWsSabfnrtvx01234567";

pub struct Regex {
    compiled: pattern::Regex,
    encoding: Encoding,
    budget: Budget,
}

impl Regex {
    #[inline]
    pub fn is_match(&self, text: &[u8]) -> Result<bool, Stop> {
        self.compiled.is_match(text, &self.budget)
    }

    #[inline]
    pub fn find(&self, text: &[u8], from: usize) -> Result<Option<Range<usize>>, Stop> {
        self.compiled.find_at(text, from, &self.budget)
    }

    /// As a separator, a regex never matches the empty string.
    pub fn find_nonempty(&self, text: &[u8], mut from: usize) -> Result<Option<Range<usize>>, Stop> {
        loop {
            match self.find(text, from)? {
                Some(found) if found.is_empty() => from = self.step_past(text, found.end),
                found => return Ok(found),
            }
        }
    }

    /// Finds the groups too, which is slower.
    pub fn capture(&self, text: &[u8], from: usize, captures: &mut Captures) -> Result<Option<Range<usize>>, Stop> {
        self.compiled.captures_at(text, from, captures, &self.budget)?;
        Ok(captures.get(0))
    }

    pub fn group_count(&self) -> usize {
        self.compiled.group_count()
    }

    /// Where to search after an empty match: one character on, or past the end.
    pub fn step_past(&self, text: &[u8], offset: usize) -> usize {
        offset + self.encoding.first_length(&text[offset..]).max(1)
    }
}

pub struct RegexCache {
    compiled: HashMap<(Text, bool), Rc<Regex>>,
    /// The unknown escapes that have been met, and how many of them have been warned of.
    unknown_escapes: Vec<u8>,
    warned: usize,
    encoding: Encoding,
    budget: Budget,
}

impl RegexCache {
    pub fn new(encoding: Encoding, budget: &Budget) -> Self {
        Self { compiled: HashMap::new(), unknown_escapes: Vec::new(), warned: 0, encoding, budget: budget.clone() }
    }

    /// Fails with what is wrong, followed by the regex.
    pub fn get(&mut self, source: Text, ignore_case: bool) -> Result<Rc<Regex>, String> {
        let key = (source, ignore_case);
        if let Some(regex) = self.compiled.get(&key) {
            return Ok(regex.clone());
        }
        let utf8 = self.encoding == Encoding::Utf8;
        let options = RegexOptions { syntax: Syntax::Awk, ignore_case, utf8, ..RegexOptions::default() };
        let compiled = pattern::Regex::new(&key.0, options)
            .map_err(|error| abridged(format_args!("{error}: /{}/", key.0.as_bstr())))?;
        let regex = Rc::new(Regex { compiled, encoding: self.encoding, budget: self.budget.clone() });
        if self.compiled.len() == MOST_CACHED {
            self.compiled.clear();
        }
        self.note_unknown_escapes(&key.0);
        self.compiled.insert(key, regex.clone());
        Ok(regex)
    }

    fn note_unknown_escapes(&mut self, source: &[u8]) {
        let mut bytes = source.iter();
        while bytes.any(|&byte| byte == b'\\') {
            let is_new = |byte: &&u8| !KNOWN_ESCAPES.contains(byte) && !self.unknown_escapes.contains(byte);
            self.unknown_escapes.extend(bytes.next().filter(is_new));
        }
    }

    /// An escape such as `\d` is only its letter, which is rarely what was meant. Each is warned of once.
    pub fn next_warning(&mut self) -> Option<String> {
        let letter = char::from(*self.unknown_escapes.get(self.warned)?);
        self.warned += 1;
        Some(format!("regexp escape sequence `\\{letter}' is not a known regexp operator"))
    }
}
