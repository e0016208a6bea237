//! Chooses the line breaks of a paragraph that cost least in all, working back from its last word.

use std::ops::Range;

use tenantbox_command::{Result, Writer};

use super::{Style, write_gap};

// GNU's weights, on which its exact breaks depend.
const LINE_COST: i64 = 70 * 70;
const SENTENCE_END_BONUS: i64 = 50 * 50;
const PUNCTUATION_BONUS: i64 = 40 * 40;
const PARENTHESIS_BONUS: i64 = 40 * 40;
/// For a break after a full stop that ends no sentence, as in "Dr. No".
const ABBREVIATION_COST: i64 = 600 * 600;
/// For a break after the first word of a sentence.
const WIDOW_COST: i64 = 200 * 200;
/// For a break before the last word of a sentence.
const ORPHAN_COST: i64 = 150 * 150;
/// When only the start of a paragraph is written, how much each further line is worth.
const LINE_CREDIT: i64 = 3 * 3;

/// Of a longer paragraph, the start is written before more is read.
const MOST_WORDS: usize = 998;
const MOST_BYTES: usize = 5000;

#[derive(Default)]
struct Word {
    text: Range<usize>,
    spaces_after: usize,
    opens: bool,
    ends_in_punctuation: bool,
    has_full_stop: bool,
    ends_sentence: bool,
    best: Layout,
}

/// The best way to set the rest of the paragraph, if a line starts at some word.
#[derive(Clone, Copy, Default)]
struct Layout {
    cost: i64,
    line_length: usize,
    next_line: usize,
}

pub struct Paragraph<'a> {
    style: &'a Style<'a>,
    pub line_count: usize,
    pub prefix_column: usize,
    pub first_indent: usize,
    pub other_indent: usize,
    /// Whether the input has had a tab so far.
    pub uses_tabs: bool,
    text: Vec<u8>,
    words: Vec<Word>,
    last_line_length: usize,
}

impl<'a> Paragraph<'a> {
    pub fn new(style: &'a Style<'a>) -> Self {
        Self {
            style,
            line_count: 0,
            prefix_column: 0,
            first_indent: 0,
            other_indent: 0,
            uses_tabs: false,
            text: Vec::new(),
            words: Vec::new(),
            last_line_length: 0,
        }
    }

    /// `gap` is how many columns follow the word, or `None` at the end of a line.
    pub fn add_word(&mut self, mut text: &[u8], gap: Option<usize>, out: &mut Writer) -> Result<()> {
        while self.text.len() + text.len() > MOST_BYTES {
            if self.words.is_empty() {
                out.write(text.split_off(..MOST_BYTES).unwrap_or_default())?;
            } else {
                self.write_start(out)?;
            }
        }
        if self.words.len() == MOST_WORDS {
            self.write_start(out)?;
        }
        let has_full_stop =
            text.iter().rfind(|byte| !b")]'\"\0".contains(byte)).is_some_and(|byte| b".?!".contains(byte));
        let ends_sentence = has_full_stop && gap.is_none_or(|gap| gap > 1);
        self.words.push(Word {
            text: self.text.len()..self.text.len() + text.len(),
            spaces_after: gap.filter(|_| !self.style.has_uniform_spacing).unwrap_or(1 + usize::from(ends_sentence)),
            opens: text.first().is_some_and(|byte| b"(['`\"".contains(byte)),
            ends_in_punctuation: text.last().is_some_and(u8::is_ascii_punctuation),
            has_full_stop,
            ends_sentence,
            best: Layout::default(),
        });
        self.text.extend_from_slice(text);
        Ok(())
    }

    pub fn finish(&mut self, out: &mut Writer) -> Result<()> {
        if let Some(last) = self.words.last_mut() {
            (last.has_full_stop, last.ends_sentence) = (true, true);
            self.choose_breaks();
            self.write_words(self.words.len(), out)?;
        }
        (self.line_count, self.last_line_length) = (0, 0);
        Ok(())
    }

    /// Writes up to a cheap break near the end.
    fn write_start(&mut self, out: &mut Writer) -> Result<()> {
        self.choose_breaks();
        let (mut end, mut least) = (self.words.len(), i64::MAX);
        let mut start = self.words[0].best.next_line;
        while let Some(Word { best, .. }) = self.words.get(start) {
            let cost = best.cost - self.words.get(best.next_line).map_or(0, |next| next.best.cost);
            if cost < least {
                (end, least) = (start, cost);
            }
            least = least.saturating_add(LINE_CREDIT);
            start = best.next_line;
        }
        self.write_words(end, out)
    }

    fn choose_breaks(&mut self) {
        for start in (0..self.words.len()).rev() {
            let mut best = Layout { cost: i64::MAX, line_length: 0, next_line: start + 1 };
            let indent = if start == 0 { self.first_indent } else { self.other_indent };
            let mut line_length = indent + self.words[start].text.len();
            for next_line in start + 1.. {
                let mut cost = self.cost_from(next_line, line_length);
                if start == 0 && self.last_line_length > 0 {
                    cost += difference_cost(line_length, self.last_line_length) / 2;
                }
                if cost < best.cost {
                    best = Layout { cost, line_length, next_line };
                }
                let Some(next) = self.words.get(next_line) else { break };
                line_length += self.words[next_line - 1].spaces_after + next.text.len();
                if line_length >= self.style.width {
                    break;
                }
            }
            best.cost += self.cost_of_break_before(start);
            self.words[start].best = best;
        }
    }

    /// The cost of a line of this length and of all after it. The last line may be of any length.
    fn cost_from(&self, next_line: usize, line_length: usize) -> i64 {
        let Some(Word { best: next, .. }) = self.words.get(next_line) else { return 0 };
        let raggedness =
            if next.next_line < self.words.len() { difference_cost(line_length, next.line_length) / 2 } else { 0 };
        difference_cost(line_length, self.style.goal) + raggedness + next.cost
    }

    fn cost_of_break_before(&self, index: usize) -> i64 {
        let per_length = |cost: i64, word: &Word| cost / (word.text.len() as i64 + 2);
        let for_previous = match &self.words[..index] {
            [.., previous] if previous.ends_sentence => -SENTENCE_END_BONUS,
            [.., previous] if previous.has_full_stop => ABBREVIATION_COST,
            [.., previous] if previous.ends_in_punctuation => -PUNCTUATION_BONUS,
            [.., earlier, previous] if earlier.ends_sentence => per_length(WIDOW_COST, previous),
            _ => 0,
        };
        let for_word = match &self.words[index] {
            word if word.opens => -PARENTHESIS_BONUS,
            word if word.ends_sentence => per_length(ORPHAN_COST, word),
            _ => 0,
        };
        LINE_COST + for_previous + for_word
    }

    /// Writes the lines before word `end`, and forgets their words.
    fn write_words(&mut self, end: usize, out: &mut Writer) -> Result<()> {
        let mut start = 0;
        while start < end {
            let next_line = self.words[start].best.next_line;
            let indent = if start == 0 { self.first_indent } else { self.other_indent };
            self.last_line_length = self.write_line(&self.words[start..next_line], indent, out)?;
            start = next_line;
        }
        let written = self.words.get(end).map_or(self.text.len(), |word| word.text.start);
        self.text.drain(..written);
        self.words.drain(..end);
        self.words.iter_mut().for_each(|word| word.text = word.text.start - written..word.text.end - written);
        Ok(())
    }

    /// Returns its length.
    fn write_line(&self, words: &[Word], indent: usize, out: &mut Writer) -> Result<usize> {
        write_gap(0, self.prefix_column, self.uses_tabs, out)?;
        out.write(self.style.prefix)?;
        let (mut column, mut next_column) = (self.prefix_column + self.style.prefix.len(), indent);
        for word in words {
            write_gap(column, next_column, self.uses_tabs, out)?;
            out.write(&self.text[word.text.clone()])?;
            column = column.max(next_column) + word.text.len();
            next_column = column + word.spaces_after;
        }
        out.write_byte(b'\n').map(|()| column)
    }
}

/// Capped, so that no sum over a paragraph can overflow.
fn difference_cost(one: usize, other: usize) -> i64 {
    (one.abs_diff(other).min(1 << 20) as i64 * 10).pow(2)
}
