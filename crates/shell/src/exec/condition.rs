//! `[[ ... ]]`

use std::rc::Rc;

use tenantbox_command::Status;
use tenantbox_pattern::{Captures, GlobOptions, Regex, RegexOptions, Syntax};

use crate::flow::{Flow, Unwind};
use crate::name::known;
use crate::options::Flag;
use crate::predicates::integer_comparison;
use crate::shell::Shell;
use crate::syntax::ast::Condition;
use crate::variables::Value;

/// A loop seldom tries more regexes than this on each line.
const MOST_CACHED_REGEXES: usize = 32;

/// The regexes last compiled, shared with subshells.
#[derive(Clone, Default)]
pub(crate) struct RegexCache(Rc<std::cell::RefCell<Vec<CachedRegex>>>);

type CachedRegex = (Vec<u8>, RegexOptions, Rc<Regex>);

impl RegexCache {
    fn compile(&self, pattern: &[u8], options: RegexOptions) -> Option<Rc<Regex>> {
        let mut cache = self.0.borrow_mut();
        if let Some((.., regex)) =
            cache.iter().find(|(known, known_options, _)| known == pattern && *known_options == options)
        {
            return Some(regex.clone());
        }
        let regex = Rc::new(Regex::new(pattern, options).ok()?);
        cache.truncate(MOST_CACHED_REGEXES - 1);
        cache.insert(0, (pattern.to_vec(), options, regex.clone()));
        Some(regex)
    }
}

impl Shell {
    pub(super) fn run_condition(&mut self, condition: &Condition) -> Flow<Status> {
        match self.holds(condition, false) {
            Err(Unwind::Misused) => Ok(2),
            outcome => outcome.map(|holds| Status::from(!holds)),
        }
    }

    /// `is_negated` only shows in the trace.
    fn holds(&mut self, condition: &Condition, is_negated: bool) -> Flow<bool> {
        match condition {
            Condition::Any(operands) => self.any_is(true, operands),
            Condition::All(operands) => self.any_is(false, operands).map(|has_false| !has_false),
            Condition::Not(inner) => self.deeper(|shell| shell.holds(inner, !is_negated)).map(|holds| !holds),
            Condition::Grouped(inner) => self.deeper(|shell| shell.holds(inner, false)),
            Condition::Unary(letter, operand) => {
                let expand = if *letter == b'v' { Self::expand_around_subscripts } else { Self::expand_text };
                let operand = expand(self, &operand.parts)?;
                self.trace_test(is_negated, &[&[b'-', *letter], &operand])?;
                self.test_unary(*letter, &operand).inspect(|_| self.buffers.give_back(operand))
            }
            Condition::Binary(left, operator, right) => {
                let (left, right) = (self.expand_text(&left.parts)?, self.expand_text(&right.parts)?);
                self.trace_test(is_negated, &[&left, operator, &right])?;
                let holds = self.compare(&left, operator, &right);
                self.buffers.give_back_all([left, right]);
                holds
            }
            Condition::Glob { subject, operator, pattern, .. } => {
                let subject = self.expand_text(&subject.parts)?;
                let options = GlobOptions { extended: true, ..self.glob_options(Some(Flag::NO_CASE_MATCH)) };
                let fits = if self.options.has(Flag::XTRACE) {
                    let text = self.expand_glob(&pattern.parts)?;
                    self.trace_test(is_negated, &[&subject, operator, &text])?;
                    self.glob(&text, options)?.matches(&subject, &self.budget)?
                } else {
                    self.fits_pattern(&subject, pattern, options)?
                };
                self.buffers.give_back(subject);
                Ok(fits != (operator == b"!="))
            }
            Condition::Regex(subject, pattern) => {
                let (subject, pattern) = (self.expand_text(&subject.parts)?, self.expand_regex(&pattern.parts)?);
                self.trace_test(is_negated, &[&subject, b"=~", &pattern])?;
                let is_match = self.match_regex(&subject, &pattern);
                self.buffers.give_back_all([subject, pattern]);
                is_match
            }
        }
    }

    fn compare(&mut self, left: &[u8], operator: &[u8], right: &[u8]) -> Flow<bool> {
        let Some(accepts) = integer_comparison(operator) else { return Ok(self.test_binary(left, operator, right)) };
        let compare =
            |shell: &mut Self| Ok(Status::from(!accepts(shell.evaluate_text(left)?.cmp(&shell.evaluate_text(right)?))));
        self.as_builtin("[[", compare).map(|status| status == 0)
    }

    fn any_is(&mut self, wanted: bool, operands: &[Condition]) -> Flow<bool> {
        for operand in operands {
            if self.holds(operand, false)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn trace_test(&mut self, is_negated: bool, words: &[&[u8]]) -> Flow<()> {
        self.trace(|| {
            let words = words.iter().map(|&word| if word.is_empty() { b"''" } else { word });
            [if is_negated { &b"[[ ! "[..] } else { b"[[ " }, &bstr::join(" ", words), b" ]]"].concat()
        })
    }

    fn match_regex(&mut self, subject: &[u8], pattern: &[u8]) -> Flow<bool> {
        let ignore_case = self.options.has(Flag::NO_CASE_MATCH);
        let options =
            RegexOptions { syntax: Syntax::Extended, ignore_case, utf8: self.is_utf8(), ..RegexOptions::default() };
        let regex = self.regexes.compile(pattern, options).ok_or(Unwind::Misused)?;
        let mut captures = Captures::default();
        let is_match = regex.captures_at(subject, 0, &mut captures, &self.budget)?;
        let groups = (0..regex.group_count() + 1).take_while(|_| is_match);
        let groups = groups.map(|index| &subject[captures.get(index).unwrap_or_default()]);
        self.budget.reserve(groups.clone().map(<[u8]>::len).sum())?;
        self.variables.force(&known::BASH_REMATCH, Value::list(groups.map(<[u8]>::to_vec)));
        Ok(is_match)
    }
}
