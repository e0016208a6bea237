//! `zip`, `unzip` and `zipinfo`, as Info-ZIP has them.

mod create;
mod directory;
mod entry;
mod extract;
mod listing;
mod open;
mod write;

pub use create::zip;
pub use extract::unzip;
pub use listing::zipinfo;
use tenantbox_command::{Budget, Result};
use tenantbox_pattern::{Glob, GlobOptions};

/// Patterns for the names of entries, in which `*` also matches a slash.
struct Patterns<'a> {
    globs: Vec<Glob>,
    /// Each pattern's text, until it has matched.
    unmatched: Vec<Option<&'a [u8]>>,
}

impl<'a> Patterns<'a> {
    fn new(texts: impl IntoIterator<Item = &'a [u8]>, ignore_case: bool) -> Self {
        let options = GlobOptions { ignore_case, utf8: true, ..GlobOptions::default() };
        let (globs, unmatched) = texts.into_iter().map(|text| (Glob::new(text, options), Some(text))).unzip();
        Self { globs, unmatched }
    }

    fn matches(&mut self, name: &[u8], budget: &Budget) -> Result<bool> {
        let mut is_match = false;
        for (glob, unmatched) in self.globs.iter().zip(&mut self.unmatched) {
            budget.poll()?;
            if glob.matches(name, budget)? {
                (is_match, *unmatched) = (true, None);
            }
        }
        Ok(is_match)
    }

    fn unmatched(&self) -> impl Iterator<Item = &'a [u8]> {
        self.unmatched.iter().copied().flatten()
    }
}

/// Takes what matches any of `included`, or anything if there are none, unless it matches one of `excluded`.
struct Filter<'a> {
    included: Patterns<'a>,
    excluded: Patterns<'a>,
}

impl Filter<'_> {
    fn takes(&mut self, name: &[u8], budget: &Budget) -> Result<bool> {
        let is_included = self.included.globs.is_empty() || self.included.matches(name, budget)?;
        Ok(is_included && !self.excluded.matches(name, budget)?)
    }
}

/// Turns `-x a b` into `-x a -x b`: each of the `list_options` takes all the words up to the next option.
fn spread_lists(words: &[Vec<u8>], list_options: &[&str]) -> Vec<Vec<u8>> {
    let mut spread = Vec::new();
    let (mut list, mut has_value) = (None, false);
    for word in words {
        if word.starts_with(b"-") || word == b"@" {
            let last_option = match &word[..] {
                [b'-', letters @ .., last] if letters.iter().all(u8::is_ascii_alphanumeric) => &[b'-', *last],
                word => word,
            };
            (list, has_value) = (list_options.iter().find(|option| option.as_bytes() == last_option), false);
        } else if std::mem::replace(&mut has_value, true) {
            spread.extend(list.map(|option| option.as_bytes().to_vec()));
        }
        spread.extend((word != b"@").then(|| word.clone()));
    }
    spread
}

/// How much smaller `packed` is than `size`, in thousandths.
fn saving(size: u64, packed: u64) -> i64 {
    if size == 0 { 0 } else { (1000.0 * (size as f64 - packed as f64) / size as f64).round() as i64 }
}
