//! Brace expansion. As in bash it works on the word's text, and each result is then parsed as a word.

use std::ops::Range;

use bstr::ByteSlice;
use tenantbox_command::{Budget, Stop};

use crate::flow::Flow;
use crate::shell::Shell;
use crate::syntax::ast::Word;

type Words = Vec<Vec<u8>>;

/// About what a short word costs to hold.
const WORD_BYTES: usize = 48;

impl Shell {
    pub(super) fn expand_braces(&mut self, word: &Word, marks: &[usize], fields: &mut Vec<Vec<u8>>) -> Flow<()> {
        let texts = Braces { source: &word.source, marks, budget: &self.budget }.expand(0..word.source.len())?;
        self.budget.grow(fields, texts.len())?;
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            self.budget.poll()?;
            if !text
                .iter()
                .any(|byte| matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$' | b'*' | b'?' | b'[' | b'(' | b'~'))
            {
                fields.push(text);
            } else if let Some(Some(word)) = self.parse_whole(&text, |parser| parser.word_here())? {
                self.expand_fields(&word.parts, fields)?;
            } else {
                return Err(self.fail_plainly(format_args!("{}: bad substitution", text.as_bstr())));
            }
        }
        Ok(())
    }
}

struct Braces<'a> {
    source: &'a [u8],
    /// Where the unquoted `{`, `,` and `}` are, in order.
    marks: &'a [usize],
    budget: &'a Budget,
}

impl Braces<'_> {
    fn expand(&self, range: Range<usize>) -> Result<Words, Stop> {
        let mut words = vec![Vec::new()];
        let mut done = range.start;
        let marks = &self.marks[self.marks.partition_point(|&mark| mark < range.start)
            ..self.marks.partition_point(|&mark| mark < range.end)];
        for (index, &open) in marks.iter().enumerate() {
            self.budget.poll()?;
            if open >= done
                && self.source[open] == b'{'
                && let Some((alternatives, close)) = self.group(open, &marks[index + 1..])?
            {
                words = self.product(&words, &self.source[done..open], alternatives)?;
                done = close + 1;
            }
        }
        if done == range.end {
            Ok(words)
        } else {
            self.product(&words, &self.source[done..range.end], vec![Vec::new()])
        }
    }

    /// What the braces that open at `open` stand for, and where they close. `None` if they are only text.
    fn group(&self, open: usize, later_marks: &[usize]) -> Result<Option<(Words, usize)>, Stop> {
        let mut depth = 0usize;
        let mut bounds = vec![open];
        for &mark in later_marks {
            match self.source[mark] {
                b'{' => depth += 1,
                b'}' if depth > 0 => depth -= 1,
                b',' if depth == 0 => bounds.push(mark),
                b'}' if bounds.len() > 1 => {
                    bounds.push(mark);
                    let mut alternatives = Vec::new();
                    for pair in bounds.windows(2) {
                        alternatives.append(&mut self.budget.nest(|| self.expand(pair[0] + 1..pair[1]))?);
                    }
                    return Ok(Some((alternatives, mark)));
                }
                b'}' => {
                    let sequence = Sequence::parse(&self.source[open + 1..mark]);
                    return sequence.map(|sequence| Ok((sequence.words(self.budget)?, mark))).transpose();
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn product(&self, starts: &[Vec<u8>], middle: &[u8], ends: Vec<Vec<u8>>) -> Result<Words, Stop> {
        if middle.is_empty() && matches!(starts, [only] if only.is_empty()) {
            return Ok(ends);
        }
        let mut words = Vec::new();
        self.budget.grow(&mut words, starts.len().saturating_mul(ends.len()))?;
        for start in starts {
            for end in &ends {
                self.budget.poll()?;
                words.push([start, middle, end].concat());
            }
        }
        Ok(words)
    }
}

/// `{1..10..2}` or `{a..z}`.
struct Sequence {
    first: i64,
    last: i64,
    step: u64,
    /// `None` for letters.
    width: Option<usize>,
}

impl Sequence {
    fn parse(text: &[u8]) -> Option<Self> {
        let mut pieces = text.to_str().ok()?.splitn(3, "..");
        let (first, last) = (pieces.next()?, pieces.next()?);
        let step = pieces.next().map_or(Ok(1), str::parse::<i64>).ok()?.unsigned_abs().max(1);
        if let ([first], [last]) = (first.as_bytes(), last.as_bytes())
            && first.is_ascii_alphabetic()
            && last.is_ascii_alphabetic()
        {
            return Some(Self { first: (*first).into(), last: (*last).into(), step, width: None });
        }
        let is_padded = |number: &str| matches!(number.trim_start_matches('-').as_bytes(), [b'0', _, ..]);
        let width = if is_padded(first) || is_padded(last) { first.len().max(last.len()) } else { 0 };
        Some(Self { first: first.parse().ok()?, last: last.parse().ok()?, step, width: Some(width) })
    }

    fn words(&self, budget: &Budget) -> Result<Words, Stop> {
        let steps = self.first.abs_diff(self.last) / self.step;
        budget.reserve(usize::try_from(steps).unwrap_or(usize::MAX).saturating_mul(WORD_BYTES))?;
        let word = |index: u64| {
            let distance = index * self.step;
            let value = if self.first <= self.last {
                self.first.wrapping_add_unsigned(distance)
            } else {
                self.first.wrapping_sub_unsigned(distance)
            };
            budget.poll().map(|()| match self.width {
                None if value as u8 == b'`' => b"\\`".to_vec(),
                None if value as u8 == b'\\' => b"''".to_vec(),
                None => vec![value as u8],
                Some(0) => crate::text::decimal(value),
                Some(width) => {
                    let digits = value.unsigned_abs().to_string();
                    let sign = if value < 0 { "-" } else { "" };
                    [sign, &"0".repeat(width.saturating_sub(sign.len() + digits.len())), &digits].concat().into()
                }
            })
        };
        (0..=steps).map(word).collect()
    }
}
