//! Matches any pattern, by carrying the set of all the positions that the tokens so far can end at.

use std::collections::BTreeSet;
use std::ops::Range;

use tenantbox_budget::Stop;

use super::{GroupKind, Subject, Token};

type Positions = BTreeSet<usize>;

pub(super) struct General<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) subject: Subject<'a>,
}

impl General<'_> {
    pub(super) fn matches_from(&self, start: usize) -> Result<bool, Stop> {
        Ok(self.end_from(start, true)? == Some(self.subject.text.len()))
    }

    pub(super) fn end_from(&self, start: usize, longest: bool) -> Result<Option<usize>, Stop> {
        let ends = self.after_sequence(self.tokens, &Positions::from([start]))?;
        Ok(if longest { ends.last() } else { ends.first() }.copied())
    }

    pub(super) fn suffix(&self, longest: bool) -> Result<Option<usize>, Stop> {
        let subject = &self.subject;
        let attempt = |start| Ok(self.matches_from(start)?.then_some(start));
        if longest {
            subject.first_of(subject.positions_from(0), attempt)
        } else {
            subject.first_of(subject.positions_back_from(subject.text.len()), attempt)
        }
    }

    pub(super) fn find(&self, from: usize) -> Result<Option<Range<usize>>, Stop> {
        let attempt = |start| Ok(self.end_from(start, true)?.map(|end| start..end));
        self.subject.first_of(self.subject.positions_from(from), attempt)
    }

    fn after_sequence(&self, tokens: &[Token], starts: &Positions) -> Result<Positions, Stop> {
        let Some((first, rest)) = tokens.split_first() else { return Ok(starts.clone()) };
        rest.iter().try_fold(self.after_token(first, starts)?, |starts, token| self.after_token(token, &starts))
    }

    fn after_token(&self, token: &Token, starts: &Positions) -> Result<Positions, Stop> {
        if let Token::Group(kind, alternatives) = token {
            return self.after_group(*kind, alternatives, starts);
        }
        let mut ends = Positions::new();
        for &start in starts {
            self.subject.budget.poll()?;
            match token {
                Token::AnyRun if ends.contains(&start) => {}
                Token::AnyRun => self.add_run(start, &Positions::new(), &mut ends)?,
                Token::Literal(_) => ends.extend(self.subject.step(token, start)),
                _ if self.is_hidden(start) || self.is_separator(start) => {}
                _ => ends.extend(self.subject.step(token, start)),
            }
        }
        Ok(ends)
    }

    fn after_group(&self, kind: GroupKind, alternatives: &[Vec<Token>], starts: &Positions) -> Result<Positions, Stop> {
        let may_be_absent = matches!(kind, GroupKind::Optional | GroupKind::AnyNumber);
        let mut ends = if may_be_absent { starts.clone() } else { Positions::new() };
        match kind {
            GroupKind::One | GroupKind::Optional => ends.extend(self.after_any(alternatives, starts)?),
            GroupKind::AnyNumber | GroupKind::AtLeastOne => {
                let mut fresh = starts.clone();
                while !fresh.is_empty() {
                    fresh = self.after_any(alternatives, &fresh)?;
                    fresh.retain(|&end| ends.insert(end));
                }
            }
            GroupKind::Not => {
                for &start in starts {
                    self.add_run(start, &self.after_any(alternatives, &Positions::from([start]))?, &mut ends)?;
                }
            }
        }
        Ok(ends)
    }

    fn after_any(&self, alternatives: &[Vec<Token>], starts: &Positions) -> Result<Positions, Stop> {
        let mut ends = Positions::new();
        for alternative in alternatives {
            self.subject.budget.poll()?;
            ends.extend(self.after_sequence(alternative, starts)?);
        }
        Ok(ends)
    }

    /// Adds each position that a `*` at `start` can end at, but for the `excluded`.
    fn add_run(&self, start: usize, excluded: &Positions, ends: &mut Positions) -> Result<(), Stop> {
        if self.is_hidden(start) {
            return Ok(());
        }
        for end in self.subject.positions_from(start) {
            self.subject.budget.poll()?;
            if !excluded.contains(&end) {
                ends.insert(end);
            }
            if self.is_separator(end) {
                break;
            }
        }
        Ok(())
    }

    fn is_separator(&self, position: usize) -> bool {
        self.subject.options.pathname && self.subject.text.get(position) == Some(&b'/')
    }

    fn is_hidden(&self, position: usize) -> bool {
        self.subject.options.explicit_period
            && self.subject.text.get(position) == Some(&b'.')
            && position.checked_sub(1).is_none_or(|previous| self.is_separator(previous))
    }
}
