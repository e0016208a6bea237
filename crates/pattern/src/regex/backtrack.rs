//! Follows a program's steps, keeping the choices not yet tried on a stack of its own.
//!
//! For the longest match it goes on after the first, through every choice left. When an attempt backtracks a lot,
//! it starts to note which steps it has tried where, so only back-references and lookaround can take exponential time.

use std::ops::Range;

use tenantbox_budget::{Budget, Stop};

use super::literals::Literals;
use super::program::{Program, Run, Step};
use super::tree::Enclosure;
use super::{UNSET, span};
use crate::text::Unit;

type Result<T> = std::result::Result<T, Stop>;

const BACKTRACKS_BEFORE_MEMO: usize = 500;
const MOST_MEMO_WORDS: usize = 4 << 20;

/// The memory of a search, kept for the next one.
#[derive(Default)]
pub(super) struct Storage {
    /// After a match, where its groups start and end.
    pub(super) slots: Vec<usize>,
    best_slots: Vec<usize>,
    stack: Vec<Choice>,
    memo: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Choice {
    Resume {
        step: usize,
        position: usize,
    },
    /// A run that ends at `position` may end earlier, as far back as `floor`.
    GiveBack {
        step: usize,
        floor: usize,
        position: usize,
    },
    /// A lazy run that ends at `position` may take `left` more characters.
    TakeMore {
        step: usize,
        left: usize,
        position: usize,
    },
    Restore {
        slot: usize,
        value: usize,
    },
    /// Where the choices of an enclosed body end.
    Barrier,
}

/// The positions at which to try for a match.
pub(super) struct Starts<'a> {
    pub(super) first: Range<usize>,
    /// Finds those after the first range.
    pub(super) later: Option<&'a Literals>,
}

impl From<usize> for Starts<'_> {
    fn from(position: usize) -> Self {
        Self { first: position..usize::MAX, later: None }
    }
}

/// A step and a position in the text.
type Thread = (usize, usize);

pub(super) struct Backtracker<'a> {
    program: &'a Program,
    text: &'a [u8],
    storage: &'a mut Storage,
    budget: &'a Budget,
    search_start: usize,
    backtracks: usize,
    /// The position that the memo starts at, once it is in use.
    memo_start: Option<usize>,
}

impl<'a> Backtracker<'a> {
    #[inline]
    pub(super) fn new(program: &'a Program, text: &'a [u8], storage: &'a mut Storage, budget: &'a Budget) -> Self {
        storage.stack.clear();
        storage.slots.resize(program.slots, UNSET);
        Self { program, text, storage, budget, search_start: 0, backtracks: 0, memo_start: None }
    }

    /// Says whether there is a match, and leaves it in the slots.
    #[inline]
    pub(super) fn search(&mut self, starts: Starts, wants_longest: bool) -> Result<bool> {
        let Range { mut start, mut end } = starts.first;
        if self.program.is_anchored {
            return Ok(start == 0 && self.attempt(0, wants_longest)?);
        }
        let (outlook, text) = (&self.program.outlooks[0], self.text);
        self.search_start = start;
        loop {
            if start >= end {
                let Some(next) = starts.later.and_then(|later| later.next_starts(text, start)) else {
                    return Ok(false);
                };
                Range { start, end } = next;
            }
            if !outlook.accepts {
                start += text[start..].iter().take_while(|&&byte| !outlook.bytes.contains(byte)).count();
                if start == text.len() && !self.program.may_be_empty {
                    return Ok(false);
                }
            }
            if self.attempt(start, wants_longest)? {
                return Ok(true);
            }
            let Some(unit) = Unit::first(&text[start..], self.program.utf8) else { return Ok(false) };
            start = match self.program.leading_run.map(|step| &self.program.steps[step]) {
                Some(Step::Run(run)) => self.take(run, start, usize::MAX)?.0.max(start + unit.len()),
                _ => start + unit.len(),
            };
        }
    }

    #[inline(always)]
    fn attempt(&mut self, start: usize, wants_longest: bool) -> Result<bool> {
        self.budget.poll()?;
        self.backtracks = 0;
        if self.program.slots > 2 {
            self.storage.slots.fill(UNSET);
        }
        self.storage.slots[0] = start;
        let Some(mut end) = self.follow((0, start))? else { return Ok(false) };
        if wants_longest && end < self.text.len() && !self.storage.stack.is_empty() {
            end = self.lengthen(end)?;
        }
        let slots = &mut self.storage.slots;
        (slots[0], slots[1]) = (slots[0].min(end), end);
        Ok(true)
    }

    /// Tries the choices that the first match left, for one that ends later.
    fn lengthen(&mut self, mut best_end: usize) -> Result<usize> {
        self.storage.best_slots.clone_from(&self.storage.slots);
        while best_end < self.text.len()
            && let Some(thread) = self.backtrack()?
            && let Some(end) = self.follow(thread)?
        {
            if end > best_end {
                best_end = end;
                self.storage.best_slots.clone_from(&self.storage.slots);
            }
        }
        std::mem::swap(&mut self.storage.slots, &mut self.storage.best_slots);
        Ok(best_end)
    }

    /// Where the next match ends. `None` once the choices run out, or reach a barrier.
    fn follow(&mut self, (mut step, mut position): Thread) -> Result<Option<usize>> {
        let (program, text) = (self.program, self.text);
        loop {
            let here = step;
            step += 1;
            let reached = match &program.steps[here] {
                Step::Byte(byte) => (text.get(position) == Some(byte)).then_some(position + 1),
                Step::Literal { bytes, ignore_case } => {
                    let end = position + bytes.len();
                    let is_same = |found: &&[u8]| {
                        if *ignore_case {
                            found.eq_ignore_ascii_case(bytes)
                        } else {
                            found[0] == bytes[0] && **found == **bytes
                        }
                    };
                    text.get(position..end).filter(is_same).map(|_| end)
                }
                Step::One(class) => class.member_length(&text[position..]).map(|length| position + length),
                Step::Run(run) if self.was_tried(run.memo, position) => None,
                Step::Run(run) => self.run(run, here, position)?,
                Step::Look(look) => look.holds(text, position, program.wide_words).then_some(position),
                Step::Fork { memo, .. } if self.was_tried(*memo, position) => None,
                Step::Fork { preferred, other, .. } => {
                    step = self.fork(*preferred, *other, position)?;
                    Some(position)
                }
                Step::Jump(target) => {
                    self.budget.poll()?;
                    step = *target;
                    Some(position)
                }
                Step::Save(slot) => {
                    self.save(*slot, position)?;
                    Some(position)
                }
                Step::EndIteration { slot, .. } if self.storage.slots[*slot] != position => Some(position),
                Step::EndIteration { exit, .. } => exit.map(|exit| step = exit).map(|()| position),
                Step::BackReference { group, ignore_case } => self.repeat_group(*group, *ignore_case, position)?,
                Step::Enclosed { enclosure, next } => {
                    step = *next;
                    self.enclosed(*enclosure, (here + 1, position))?
                }
                Step::Retreat(count) => (0..*count).try_fold(position, |position, _| self.before(position)),
                Step::SearchStart => (position == self.search_start).then_some(position),
                Step::NotEmpty => (position != self.storage.slots[0]).then_some(position),
                Step::Call(group) => self.call(*group, position)?,
                Step::Accept => return Ok(Some(position)),
            };
            match reached {
                Some(reached) => position = reached,
                None if self.storage.stack.is_empty() => return Ok(None),
                None => match self.backtrack()? {
                    Some(thread) => (step, position) = thread,
                    None => return Ok(None),
                },
            }
        }
    }

    fn backtrack(&mut self) -> Result<Option<Thread>> {
        while let Some(choice) = self.storage.stack.pop() {
            self.budget.poll()?;
            let thread = match choice {
                Choice::Barrier => break,
                Choice::Restore { slot, value } => {
                    self.storage.slots[slot] = value;
                    continue;
                }
                Choice::Resume { step, position } => Some((step, position)),
                Choice::GiveBack { step, floor, position } => self.give_back(step, floor, position),
                Choice::TakeMore { step, left, position } => self.take_more(step, left, position),
            };
            if thread.is_some() {
                self.count_backtrack();
                return Ok(thread);
            }
        }
        Ok(None)
    }

    fn count_backtrack(&mut self) {
        self.backtracks += 1;
        if self.backtracks == BACKTRACKS_BEFORE_MEMO && self.memo_start.is_none() {
            self.storage.memo.clear();
            self.memo_start = Some(self.storage.slots[0]);
        }
    }

    /// Notes a visit, and says whether there was one before.
    #[inline]
    fn was_tried(&mut self, memo: Option<usize>, position: usize) -> bool {
        let (Some(start), Some(memo)) = (self.memo_start, memo) else { return false };
        let Some(offset) = position.checked_sub(start) else { return false };
        let bit = offset.saturating_mul(self.program.memos).saturating_add(memo);
        let (words, word, mask) = (&mut self.storage.memo, bit / 64, 1 << (bit % 64));
        if word >= MOST_MEMO_WORDS {
            return false;
        }
        if word >= words.len() {
            words.resize(word + 1, 0);
        }
        let before = words[word];
        words[word] |= mask;
        before & mask != 0
    }

    #[inline]
    fn push(&mut self, choice: Choice) -> Result<()> {
        self.budget.grow(&mut self.storage.stack, 1)?;
        self.storage.stack.push(choice);
        Ok(())
    }

    #[inline]
    fn save(&mut self, slot: usize, position: usize) -> Result<()> {
        let value = std::mem::replace(&mut self.storage.slots[slot], position);
        if self.storage.stack.is_empty() { Ok(()) } else { self.push(Choice::Restore { slot, value }) }
    }

    #[inline]
    fn fork(&mut self, preferred: usize, other: usize, position: usize) -> Result<usize> {
        let outlooks = &self.program.outlooks;
        if !outlooks[preferred].allows(self.text, position) {
            return Ok(other);
        }
        if outlooks[other].allows(self.text, position) {
            self.push(Choice::Resume { step: other, position })?;
        }
        Ok(preferred)
    }

    #[inline(always)]
    fn run(&mut self, run: &Run, step: usize, start: usize) -> Result<Option<usize>> {
        let (min, max) = (run.repetition.min, run.repetition.max);
        let (end, count) = self.take(run, start, if run.repetition.is_lazy { min } else { max })?;
        if count < min {
            return Ok(None);
        }
        if run.repetition.is_lazy {
            self.push(Choice::TakeMore { step, left: max - min, position: end })?;
        } else if run.gives_back && count > min {
            let floor = if end - start == count { start + min } else { self.take(run, start, min)?.0 };
            self.push(Choice::GiveBack { step, floor, position: end })?;
        }
        Ok(Some(end))
    }

    /// Goes over up to `most` members of the run's class. Returns where they end, and how many they are.
    #[inline(always)]
    fn take(&self, run: &Run, start: usize, most: usize) -> Result<(usize, usize)> {
        let count = run.narrow_span(&self.text[start..], most);
        match self.text.get(start + count) {
            Some(byte) if !byte.is_ascii() => self.take_wide(run, start + count, count, most),
            _ => Ok((start + count, count)),
        }
    }

    /// Carries on where `take` met a byte beyond ASCII.
    #[inline(never)]
    fn take_wide(&self, run: &Run, mut position: usize, mut count: usize, most: usize) -> Result<(usize, usize)> {
        while count < most
            && let Some(length) = run.class.member_length(&self.text[position..])
        {
            self.budget.poll()?;
            let narrow = run.narrow_span(&self.text[position + length..], most - count - 1);
            (position, count) = (position + length + narrow, count + 1 + narrow);
        }
        Ok((position, count))
    }

    fn give_back(&mut self, step: usize, floor: usize, end: usize) -> Option<Thread> {
        let (next, utf8) = (&self.program.outlooks[step + 1], self.program.utf8);
        let is_continuation = |byte: u8| utf8 && byte & 0xc0 == 0x80;
        let is_promising = |&byte: &u8| (next.accepts || next.bytes.contains(byte)) && !is_continuation(byte);
        let position = floor + self.text[floor..end].iter().rposition(is_promising)?;
        self.storage.stack.push(Choice::GiveBack { step, floor, position });
        Some((step + 1, position))
    }

    fn take_more(&mut self, step: usize, left: usize, end: usize) -> Option<Thread> {
        let Step::Run(run) = &self.program.steps[step] else { return None };
        let (left, position) = (left.checked_sub(1)?, end + run.class.member_length(&self.text[end..])?);
        self.storage.stack.push(Choice::TakeMore { step, left, position });
        Some((step + 1, position))
    }

    fn before(&self, position: usize) -> Option<usize> {
        Some(position - Unit::last(&self.text[..position], self.program.utf8)?.len())
    }

    fn repeat_group(&self, group: usize, ignore_case: bool, mut position: usize) -> Result<Option<usize>> {
        let Some(mut wanted) = span(&self.storage.slots, group).map(|span| &self.text[span]) else { return Ok(None) };
        if !ignore_case {
            return Ok(self.text[position..].starts_with(wanted).then_some(position + wanted.len()));
        }
        while let Some(unit) = Unit::first(wanted, self.program.utf8) {
            self.budget.poll()?;
            match Unit::first(&self.text[position..], self.program.utf8) {
                Some(found) if found.folded() == unit.folded() => position += found.len(),
                _ => return Ok(None),
            }
            wanted = &wanted[unit.len()..];
        }
        Ok(Some(position))
    }

    /// Matches a body on its own. Returns where the text goes on after it.
    fn enclosed(&mut self, enclosure: Enclosure, thread: Thread) -> Result<Option<usize>> {
        self.budget.poll()?;
        let base = self.storage.stack.len();
        self.push(Choice::Barrier)?;
        let end = self.budget.nest(|| self.follow(thread))?;
        if end.is_some() {
            let is_choice = |choice: &mut Choice| !matches!(choice, Choice::Restore { .. });
            self.storage.stack.extract_if(base.., is_choice).for_each(drop);
        }
        Ok(match enclosure {
            Enclosure::Atomic => end,
            Enclosure::Assert => end.and(Some(thread.1)),
            Enclosure::Deny if end.is_none() => Some(thread.1),
            Enclosure::Deny => None,
        })
    }

    /// The groups that a call sets are forgotten when it returns.
    fn call(&mut self, group: usize, position: usize) -> Result<Option<usize>> {
        let Some(&(_, step)) = self.program.subroutines.iter().find(|(known, _)| *known == group) else {
            return Ok(None);
        };
        let outer_slots = self.storage.slots.clone();
        let end = self.enclosed(Enclosure::Atomic, (step, position))?;
        self.storage.slots = outer_slots;
        Ok(end)
    }
}
