//! JSON and CSV, which have no signature and are told by their grammar.

use tenantbox_command::{Budget, Result};

use super::Format;

const MOST_JSON_DEPTH: usize = 500;
const CSV_LINES_CHECKED: usize = 10;

pub fn identify(bytes: &[u8], is_text: bool, budget: &Budget) -> Result<Option<Format>> {
    let mut json = Json { rest: bytes.trim_ascii(), budget };
    let opening = json.rest.first().copied().filter(|byte| b"[{".contains(byte));
    if opening.is_some() && json.value(0)? {
        if json.rest.is_empty() {
            return Ok(Some(Format::new("JSON text data", "application/json")));
        } else if json.rest.trim_ascii_start().first().copied() == opening && json.value(0)? {
            return Ok(Some(Format::new("New Line Delimited JSON text data", "application/x-ndjson")));
        }
    }
    Ok((is_text && is_csv(bytes)).then(|| Format::new("CSV text", "text/csv")))
}

/// At least three lines, which all have as many commas.
fn is_csv(bytes: &[u8]) -> bool {
    let (mut commas, mut expected, mut lines, mut is_quoted) = (0, None, 0, false);
    for &byte in bytes {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b',' if !is_quoted => commas += 1,
            b'\n' if !is_quoted => {
                if commas == 0 || *expected.get_or_insert(commas) != commas {
                    return false;
                }
                (commas, lines) = (0, lines + 1);
            }
            _ => {}
        }
        if lines == CSV_LINES_CHECKED {
            break;
        }
    }
    lines > 2
}

struct Json<'a> {
    rest: &'a [u8],
    budget: &'a Budget,
}

impl Json<'_> {
    /// Passes over one value, and says whether it was well formed.
    fn value(&mut self, depth: usize) -> Result<bool> {
        self.budget.poll()?;
        let closing = match self.rest.trim_ascii_start().first() {
            Some(b'[') if depth < MOST_JSON_DEPTH => b']',
            Some(b'{') if depth < MOST_JSON_DEPTH => b'}',
            _ => return Ok(self.string() || self.word()),
        };
        self.rest = &self.rest.trim_ascii_start()[1..];
        while !self.take(closing) {
            let has_key = closing == b']' || (self.string() && self.take(b':'));
            if !has_key || !self.budget.nest(|| self.value(depth + 1))? {
                return Ok(false);
            } else if !self.take(b',') {
                return Ok(self.take(closing));
            }
        }
        Ok(true)
    }

    fn take(&mut self, byte: u8) -> bool {
        self.rest.trim_ascii_start().strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn string(&mut self) -> bool {
        if !self.take(b'"') {
            return false;
        }
        while let Some(index) = memchr::memchr2(b'"', b'\\', self.rest) {
            let is_end = self.rest[index] == b'"';
            self.rest = self.rest.get(index + if is_end { 1 } else { 2 }..).unwrap_or_default();
            if is_end {
                return true;
            }
        }
        false
    }

    fn word(&mut self) -> bool {
        let start = self.rest.trim_ascii_start();
        let length = start.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        let word;
        (word, self.rest) = start.split_at(length);
        matches!(word, b"true" | b"false" | b"null")
            || (matches!(word, [b'-' | b'0'..=b'9', ..]) && crate::arguments::parse_number::<f64>(word).is_some())
    }
}
