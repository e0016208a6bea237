//! Shell patterns, by bash's rules.

mod general;
mod parse;
mod segments;

use std::ops::Range;

use tenantbox_budget::{Budget, Stop};

use self::general::General;
use self::segments::Segments;
use crate::class::Class;
use crate::text::Unit;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GlobOptions {
    /// `?(a|b)`, `*(a|b)`, `+(a|b)`, `@(a|b)` and `!(a|b)` are groups.
    pub extended: bool,
    pub ignore_case: bool,
    /// `?` and brackets match a character, not a byte.
    pub utf8: bool,
    /// Only a `/` in the pattern matches one in the text.
    pub pathname: bool,
    /// Only a `.` in the pattern matches one that starts the text or, with `pathname`, follows a `/`.
    pub explicit_period: bool,
}

#[derive(Clone, Debug)]
pub struct Glob {
    /// Or why the pattern is too much to match.
    tokens: Result<Vec<Token>, Stop>,
    options: GlobOptions,
    has_groups: bool,
}

#[derive(Clone, Debug)]
enum Token {
    Literal(Vec<u8>),
    AnyOne,
    AnyRun,
    Bracket { members: Box<Class>, is_negated: bool },
    Group(GroupKind, Vec<Vec<Token>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum GroupKind {
    Optional,
    AnyNumber,
    AtLeastOne,
    One,
    Not,
}

enum Matcher<'a> {
    Segments(Segments<'a>),
    General(General<'a>),
}

impl Glob {
    /// A backslash quotes the next character. What is malformed stands for itself.
    pub fn new(pattern: &[u8], options: GlobOptions) -> Self {
        let tokens = parse::parse(pattern, options);
        let has_groups = tokens.iter().flatten().any(|token| matches!(token, Token::Group(..)));
        Self { tokens, options, has_groups }
    }

    /// The text that the pattern spells, without its backslashes, if it has no wildcard.
    pub fn literal(&self) -> Option<&[u8]> {
        match self.tokens.as_deref() {
            Ok([]) => Some(b""),
            Ok([Token::Literal(literal)]) => Some(literal),
            _ => None,
        }
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &[u8], budget: &Budget) -> Result<bool, Stop> {
        match self.matcher(text, budget)? {
            Matcher::Segments(segments) => segments.matches(),
            Matcher::General(general) => general.matches_from(0),
        }
    }

    /// The length of the shortest or longest start of `text` that matches.
    pub fn prefix(&self, text: &[u8], longest: bool, budget: &Budget) -> Result<Option<usize>, Stop> {
        match self.matcher(text, budget)? {
            Matcher::Segments(segments) => segments.end_from(0, longest),
            Matcher::General(general) => general.end_from(0, longest),
        }
    }

    /// Where the shortest or longest end of `text` that matches starts.
    pub fn suffix(&self, text: &[u8], longest: bool, budget: &Budget) -> Result<Option<usize>, Stop> {
        match self.matcher(text, budget)? {
            Matcher::Segments(segments) => segments.suffix(longest),
            Matcher::General(general) => general.suffix(longest),
        }
    }

    /// The longest of the leftmost matches at or after `from`. It may be empty.
    pub fn find(&self, text: &[u8], from: usize, budget: &Budget) -> Result<Option<Range<usize>>, Stop> {
        match self.matcher(text, budget)? {
            _ if from > text.len() => Ok(None),
            Matcher::Segments(segments) => segments.find(from),
            Matcher::General(general) => general.find(from),
        }
    }

    fn matcher<'a>(&'a self, text: &'a [u8], budget: &'a Budget) -> Result<Matcher<'a>, Stop> {
        let tokens = self.tokens.as_deref().map_err(|&reason| budget.stop(reason))?;
        let options = self.options;
        let subject = Subject { text, options, budget };
        let restricts_wildcards =
            options.pathname && text.contains(&b'/') || options.explicit_period && text.starts_with(b".");
        Ok(if self.has_groups || restricts_wildcards {
            Matcher::General(General { tokens, subject })
        } else {
            Matcher::Segments(Segments { tokens, subject })
        })
    }
}

/// The text being matched.
#[derive(Clone, Copy)]
struct Subject<'a> {
    text: &'a [u8],
    options: GlobOptions,
    budget: &'a Budget,
}

impl Subject<'_> {
    fn unit_at(&self, position: usize) -> Option<Unit> {
        Unit::first(&self.text[position..], self.options.utf8)
    }

    /// The boundaries between characters, from `start` to the end of the text.
    fn positions_from(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&position| Some(position + self.unit_at(position)?.len()))
    }

    /// The boundaries between characters, from `end` back to the start of the text.
    fn positions_back_from(&self, end: usize) -> impl Iterator<Item = usize> {
        let before = |&position: &usize| Some(position - Unit::last(&self.text[..position], self.options.utf8)?.len());
        std::iter::successors(Some(end), before)
    }

    /// Where a token of fixed length ends, if it matches at `position`.
    fn step(&self, token: &Token, position: usize) -> Option<usize> {
        match token {
            Token::Literal(literal) if self.options.ignore_case => self.step_ignoring_case(literal, position),
            Token::Literal(literal) => self.text[position..].starts_with(literal).then(|| position + literal.len()),
            Token::AnyOne => Some(position + self.unit_at(position)?.len()),
            Token::Bracket { members, is_negated } => {
                let unit = self.unit_at(position)?;
                (members.contains(unit) != *is_negated).then(|| position + unit.len())
            }
            Token::AnyRun | Token::Group(..) => None,
        }
    }

    fn step_ignoring_case(&self, mut literal: &[u8], mut position: usize) -> Option<usize> {
        while let Some(expected) = Unit::first(literal, self.options.utf8) {
            position += self.unit_at(position).filter(|unit| unit.folded() == expected.folded())?.len();
            literal = &literal[expected.len()..];
        }
        Some(position)
    }

    /// The first answer that `attempt` gives for any of `positions`.
    fn first_of<T>(
        &self,
        positions: impl Iterator<Item = usize>,
        mut attempt: impl FnMut(usize) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        for position in positions {
            self.budget.poll()?;
            if let Some(answer) = attempt(position)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }
}
