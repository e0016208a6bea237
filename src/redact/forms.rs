//! The host's secrets, raw and as the usual encodings write them.

use std::ops::Range;

use aho_corasick::{AhoCorasick, BuildError};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use bstr::ByteSlice;

use super::starts_one_of;

/// A shorter encoded form would turn up by chance.
const SHORTEST_ENCODED: usize = 8;
/// How far back blanks may stretch a form that is not yet complete.
const MOST_BLANKS: usize = 16 << 10;
/// Encoders wrap lines of nothing but their digits. Elsewhere, fewer digits than this before a line break are taken
/// for text, or streaming would hold back the end of every tenth line.
const FEWEST_DIGITS_AFTER_TEXT: usize = 4;

pub struct Forms {
    /// Raw, URL-encoded and JSON-escaped.
    exact: Patterns,
    /// Base64 and hex, which are found whatever blanks and line breaks lie between their digits.
    wrapped: Patterns,
}

struct Patterns {
    sorted: Vec<Vec<u8>>,
    longest: usize,
    finder: AhoCorasick,
}

impl Forms {
    pub fn new(secrets: &[String]) -> Result<Self, BuildError> {
        let is_long_enough = |form: &Vec<u8>| form.len() >= SHORTEST_ENCODED;
        let raw = secrets.iter().map(|secret| secret.as_bytes().to_vec());
        let escaped = secrets.iter().flat_map(|secret| url_forms(secret).into_iter().chain(json_forms(secret)));
        let digits = secrets.iter().flat_map(|secret| base64_forms(secret).into_iter().chain(hex_forms(secret)));
        Ok(Self { exact: Patterns::new(raw.chain(escaped))?, wrapped: Patterns::new(digits.filter(is_long_enough))? })
    }

    pub fn spans(&self, data: &[u8]) -> Vec<Range<usize>> {
        let mut spans = self.exact.spans(data);
        if data.len() < SHORTEST_ENCODED {
            return spans;
        }
        let digits: Vec<u8> = data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let mut positions = digit_positions(data).enumerate();
        let mut position_of = |digit| positions.find(|(index, _)| *index == digit).map_or(data.len(), |(_, at)| at);
        let found = self.wrapped.spans(&digits).into_iter();
        spans.extend(found.map(|span| position_of(span.start)..position_of(span.end - 1) + 1));
        spans
    }

    pub fn undecided_from(&self, data: &[u8]) -> Option<usize> {
        let window = data.len().saturating_sub(self.wrapped.longest + MOST_BLANKS);
        let mut positions: Vec<usize> = digit_positions(&data[window..]).rev().take(self.wrapped.longest).collect();
        positions.reverse();
        let digits: Vec<u8> = positions.iter().map(|position| data[window + position]).collect();
        let is_text = |&digit: &usize| {
            let line = data.trim_ascii_end().rsplit_str("\n").next().unwrap_or_default().trim_ascii_start();
            let is_short = digits.len() - digit < FEWEST_DIGITS_AFTER_TEXT;
            is_short && data.ends_with(b"\n") && line.contains(&b' ') && !line.fields().all(is_hex)
        };
        let wrapped = self.wrapped.undecided_from(&digits).filter(|digit| !is_text(digit));
        wrapped.map(|digit| window + positions[digit]).into_iter().chain(self.exact.undecided_from(data)).min()
    }
}

fn digit_positions(data: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    (0..data.len()).filter(|&position| !data[position].is_ascii_whitespace())
}

fn is_hex(word: &[u8]) -> bool {
    word.iter().all(u8::is_ascii_hexdigit)
}

impl Patterns {
    fn new(forms: impl Iterator<Item = Vec<u8>>) -> Result<Self, BuildError> {
        let mut sorted: Vec<_> = forms.collect();
        sorted.sort_unstable();
        sorted.dedup();
        Ok(Self { longest: sorted.iter().map(Vec::len).max().unwrap_or(0), finder: AhoCorasick::new(&sorted)?, sorted })
    }

    /// In order, and not overlapping.
    fn spans(&self, data: &[u8]) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in self.finder.find_overlapping_iter(data) {
            let mut span = found.range();
            while let Some(earlier) = spans.pop_if(|earlier| earlier.end > span.start) {
                span.start = span.start.min(earlier.start);
            }
            spans.push(span);
        }
        spans
    }

    fn undecided_from(&self, data: &[u8]) -> Option<usize> {
        (data.len().saturating_sub(self.longest)..data.len()).find(|&start| starts_one_of(&data[start..], &self.sorted))
    }
}

/// Encoders differ in what they leave alone, in the case of their digits, and in whether a space is `+`.
fn url_forms(secret: &str) -> Vec<Vec<u8>> {
    let mut forms = Vec::new();
    for kept in ["-_.~", "-_.~/", "-_.*", "-_.~!*'()", "-_.~!*'();/?:@&=+$,#"] {
        for escape in [|byte| format!("%{byte:02X}"), |byte: u8| format!("%{byte:02x}")] {
            let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || kept.contains(char::from(byte));
            let encoded: String =
                secret.bytes().map(|byte| if is_kept(byte) { char::from(byte).into() } else { escape(byte) }).collect();
            forms.extend([encoded.replace("%20", "+").into_bytes(), encoded.into_bytes()]);
        }
    }
    forms
}

/// Encoders differ in whether they escape `/`, and what is not ASCII.
fn json_forms(secret: &str) -> Vec<Vec<u8>> {
    let quoted = serde_json::Value::from(secret).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let in_ascii = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii)
            .map_or_else(|| format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    let ascii: String = escaped.encode_utf16().map(in_ascii).collect();
    [escaped, &ascii].into_iter().flat_map(|form| [form.into(), form.replace('/', "\\/").into()]).collect()
}

/// The secret alone, and at each of the three alignments, the digits that no neighbouring byte has a part in.
fn base64_forms(secret: &str) -> Vec<Vec<u8>> {
    let within = (0..3).map(|offset: usize| {
        let encoded = STANDARD_NO_PAD.encode([&vec![0; offset], secret.as_bytes()].concat());
        encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6).unwrap_or_default().to_owned()
    });
    let forms = within.chain([STANDARD.encode(secret), STANDARD_NO_PAD.encode(secret)]);
    forms.flat_map(|form| [form.replace('+', "-").replace('/', "_").into(), form.into()]).collect()
}

fn hex_forms(secret: &str) -> [Vec<u8>; 2] {
    let lower: Vec<u8> = secret.bytes().flat_map(|byte| format!("{byte:02x}").into_bytes()).collect();
    [lower.to_ascii_uppercase(), lower]
}
