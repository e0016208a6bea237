//! Picks the cheapest way to answer each question about a pattern that is more than plain text.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::hybrid::dfa::Cache;
use regex_automata::util::pool::Pool;
use tenantbox_budget::{Budget, Stop};

use super::backtrack::{Backtracker, Starts, Storage};
use super::dfa::Dfa;
use super::literals::Literals;
use super::program::{Glance, Program};
use super::tree::{Node, Notes};
use super::{Pace, RegexError, RegexOptions, line_around};

/// The backtracker gets through about this much in the time it takes to build the faster searchers.
const BYTES_BEFORE_SPEEDING_UP: usize = 8 << 10;
/// The backtracker can take quadratic time to find no match, which from this length on is worth ruling out first.
const LONG_TEXT: usize = 1 << 10;

pub(super) struct Engine {
    tree: Node,
    program: Program,
    literals: OnceLock<Option<Literals>>,
    dfa: OnceLock<Option<Dfa>>,
    /// A pool holds no lock while its value is out, so a search may poll the budget.
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    storage: Storage,
    dfa_cache: Option<Box<Cache>>,
    bytes_seen: usize,
}

impl Scratch {
    fn has_seen_enough(&self) -> bool {
        self.bytes_seen > BYTES_BEFORE_SPEEDING_UP
    }
}

impl Engine {
    pub(super) fn new(
        tree: Node,
        options: RegexOptions,
        notes: &Notes,
        length: usize,
        pace: Pace,
    ) -> Result<Self, RegexError> {
        let program = Program::new(&tree, options, notes, length, pace)?;
        Ok(Self {
            tree,
            program,
            literals: OnceLock::new(),
            dfa: OnceLock::new(),
            scratch: Pool::new(Scratch::default),
        })
    }

    /// The search for literals, if it is worth having now that there are `length` more bytes to look through.
    #[inline]
    fn literals(&self, scratch: &mut Scratch, length: usize) -> Option<&Literals> {
        scratch.bytes_seen = scratch.bytes_seen.saturating_add(length);
        scratch.has_seen_enough().then(|| self.literals.get_or_init(|| Literals::of(&self.tree)).as_ref())?
    }

    /// The first positions at or after `from` at which a match could start, if there could be one.
    #[inline]
    fn first_starts(&self, text: &[u8], from: usize, scratch: &mut Scratch) -> Option<Starts<'_>> {
        let from = self.program.earliest_start(text, from);
        match self.literals(scratch, text.len() - from) {
            Some(literals) if !self.program.is_anchored => {
                literals.next_starts(text, from).map(|first| Starts { first, later: Some(literals) })
            }
            _ => Some(Starts::from(from)),
        }
    }

    pub(super) fn is_match(&self, text: &[u8], budget: &Budget) -> Result<bool, Stop> {
        budget.poll()?;
        let scratch = &mut *self.scratch.get();
        let Some(starts) = self.first_starts(text, 0, scratch) else { return Ok(false) };
        self.is_match_from(text, starts.first.start, scratch, budget)
    }

    #[inline]
    fn is_match_from(&self, text: &[u8], from: usize, scratch: &mut Scratch, budget: &Budget) -> Result<bool, Stop> {
        if (scratch.has_seen_enough() || text.len() > LONG_TEXT)
            && let Some(answer) = self.ask_dfa(text, from, scratch, budget)?
        {
            return Ok(answer);
        }
        Backtracker::new(&self.program, text, &mut scratch.storage, budget).search(Starts::from(from), false)
    }

    #[inline]
    fn ask_dfa(&self, text: &[u8], from: usize, scratch: &mut Scratch, budget: &Budget) -> Result<Option<bool>, Stop> {
        let Some(dfa) = self.dfa.get_or_init(|| Dfa::new(&self.tree, &self.program)) else { return Ok(None) };
        dfa.is_match(text, from, scratch.dfa_cache.get_or_insert_with(|| Box::new(dfa.new_cache())), budget)
    }

    #[inline]
    pub(super) fn search<T>(
        &self,
        text: &[u8],
        from: usize,
        budget: &Budget,
        read_slots: impl FnOnce(&[usize]) -> T,
    ) -> Result<Option<T>, Stop> {
        match self.program.glance(text, from) {
            Glance::Found(slots) => Ok(Some(read_slots(&slots))),
            Glance::Absent => Ok(None),
            Glance::Unsure => self.backtrack(text, from, budget, read_slots),
        }
    }

    fn backtrack<T>(
        &self,
        text: &[u8],
        from: usize,
        budget: &Budget,
        read_slots: impl FnOnce(&[usize]) -> T,
    ) -> Result<Option<T>, Stop> {
        let scratch = &mut *self.scratch.get();
        let Some(starts) = self.first_starts(text, from, scratch) else { return Ok(None) };
        if from == 0
            && text.len() > LONG_TEXT
            && self.ask_dfa(text, starts.first.start, scratch, budget)? == Some(false)
        {
            return Ok(None);
        }
        let mut backtracker = Backtracker::new(&self.program, text, &mut scratch.storage, budget);
        Ok(backtracker.search(starts, self.program.wants_longest)?.then(|| read_slots(&scratch.storage.slots)))
    }

    pub(super) fn find_line(
        &self,
        lines: &[u8],
        terminator: u8,
        budget: &Budget,
    ) -> Result<Option<Range<usize>>, Stop> {
        let scratch = &mut *self.scratch.get();
        let literals = self.literals(scratch, lines.len());
        let mut start = 0;
        while start < lines.len() {
            budget.poll()?;
            let Some(candidate) = literals.map_or(Some(start), |literals| literals.find(lines, start)) else { break };
            let line = line_around(lines, start, candidate, terminator);
            let text = &lines[line.clone()];
            let from = match literals {
                Some(literals) => literals.starts_for(text, 0, candidate - line.start).start,
                None => self.program.earliest_start(text, 0),
            };
            if self.is_match_from(text, from, scratch, budget)? {
                return Ok(Some(line));
            }
            start = line.end + 1;
        }
        Ok(None)
    }
}
