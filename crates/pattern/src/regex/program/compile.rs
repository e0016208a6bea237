use super::{Program, Run, Step, trie};
use crate::class::Class;
use crate::regex::tree::{Enclosure, Node, Repetition, UNBOUNDED};
use crate::regex::{Pace, RegexError};
use crate::text::Unit;

type Result<T = ()> = std::result::Result<T, RegexError>;

/// How much work counted repetitions may add to what the pattern's own length explains.
const MOST_EXPANSION: usize = 200_000;
/// Stands where a step will go once its target is known.
const HOLE: Step = Step::Accept;

pub(super) fn compile(
    tree: &Node,
    program: &mut Program,
    has_back_references: bool,
    pattern_length: usize,
    pace: Pace,
) -> Result {
    let mut compiler = Compiler {
        allowance: MOST_EXPANSION + 2 * pattern_length,
        pace,
        // What follows a back-reference depends on more than the position.
        remembers: !has_back_references,
        allows_empty_iteration: has_back_references || !program.wants_longest,
        is_in_trie: false,
        called: Vec::new(),
        program,
    };
    compiler.node(tree)?;
    compiler.push(Step::Accept);
    compiler.remembers = false;
    while let Some(&group) = compiler.called.get(compiler.program.subroutines.len()) {
        let body = tree.find(&|node| group == 0 || matches!(node, Node::Group(number, _) if *number == group));
        compiler.program.subroutines.push((group, compiler.here()));
        compiler.node(body.unwrap_or(tree))?;
        compiler.push(Step::Accept);
    }
    Ok(())
}

struct Compiler<'a> {
    program: &'a mut Program,
    allowance: usize,
    pace: Pace<'a>,
    /// Whether a second visit to a step at one position is sure to be in vain.
    remembers: bool,
    allows_empty_iteration: bool,
    is_in_trie: bool,
    called: Vec<usize>,
}

impl Compiler<'_> {
    fn here(&self) -> usize {
        self.program.steps.len()
    }

    fn push(&mut self, step: Step) -> usize {
        self.program.steps.push(step);
        self.here() - 1
    }

    fn spend(&mut self, work: usize) -> Result {
        self.allowance = self.allowance.checked_sub(work).ok_or_else(RegexError::too_big)?;
        self.pace.poll()
    }

    fn memo(&mut self) -> Option<usize> {
        let memo = (self.remembers && !self.is_in_trie).then_some(self.program.memos)?;
        self.program.memos += 1;
        Some(memo)
    }

    /// Fills the hole at `index` with a choice between the step after it and the one about to be pushed.
    fn fill_fork(&mut self, index: usize, prefers_to_skip: bool) {
        let (preferred, other) = if prefers_to_skip { (self.here(), index + 1) } else { (index + 1, self.here()) };
        self.program.steps[index] = Step::Fork { preferred, other, memo: self.memo() };
    }

    fn node(&mut self, node: &Node) -> Result {
        self.spend(1)?;
        let step = match node {
            Node::Literal { bytes, ignore_case } => match bytes[..] {
                [] => return Ok(()),
                [byte] if !(*ignore_case && byte.is_ascii_alphabetic()) => Step::Byte(byte),
                _ => {
                    self.spend(bytes.len() / 16)?;
                    Step::Literal { bytes: bytes[..].into(), ignore_case: *ignore_case }
                }
            },
            Node::Class(class) => {
                self.spend(class.weight())?;
                Step::One(class.clone())
            }
            Node::Look(look) => Step::Look(*look),
            Node::Sequence(nodes) => return nodes.iter().try_for_each(|node| self.node(node)),
            Node::Alternation(branches) => return self.alternation(branches),
            Node::Repeat(body, repetition) => return self.repeat(body, *repetition),
            Node::Group(number, body) => {
                self.push(Step::Save(2 * number));
                self.node(body)?;
                Step::Save(2 * number + 1)
            }
            Node::BackReference { group, ignore_case } => {
                Step::BackReference { group: *group, ignore_case: *ignore_case }
            }
            Node::Enclosed(enclosure, body) => return self.enclosed(*enclosure, body),
            Node::Retreat(count) => Step::Retreat(*count),
            Node::SearchStart => Step::SearchStart,
            Node::NotEmpty => Step::NotEmpty,
            Node::ResetStart => Step::Save(0),
            Node::Call(group) => {
                self.spend(1000)?;
                self.called.extend((!self.called.contains(group)).then_some(group));
                Step::Call(*group)
            }
        };
        self.push(step);
        Ok(())
    }

    fn alternation(&mut self, branches: &[Node]) -> Result {
        self.spend(branches.len() / 2)?;
        if !self.is_in_trie
            && let Some(trie) = trie::of(branches)
        {
            self.is_in_trie = true;
            self.node(&trie)?;
            self.is_in_trie = false;
            return Ok(());
        }
        let Some((last, others)) = branches.split_last() else { return Ok(()) };
        let mut jumps = Vec::with_capacity(others.len());
        for branch in others {
            let fork = self.push(HOLE);
            self.node(branch)?;
            jumps.push(self.push(HOLE));
            self.fill_fork(fork, false);
        }
        self.node(last)?;
        jumps.into_iter().for_each(|jump| self.program.steps[jump] = Step::Jump(self.here()));
        Ok(())
    }

    fn enclosed(&mut self, enclosure: Enclosure, body: &Node) -> Result {
        let start = self.push(HOLE);
        let remembered = std::mem::replace(&mut self.remembers, false);
        self.node(body)?;
        self.remembers = remembered;
        self.push(Step::Accept);
        self.program.steps[start] = Step::Enclosed { enclosure, next: self.here() };
        Ok(())
    }

    fn repeat(&mut self, body: &Node, repetition: Repetition) -> Result {
        let Repetition { min, max, is_lazy } = repetition;
        if let Some(class) = self.as_class(body) {
            self.spend(class.weight())?;
            let run = Run::new(class, repetition, self.memo());
            self.push(Step::Run(Box::new(run)));
            return Ok(());
        }
        (0..min).try_for_each(|_| self.node(body))?;
        if max == UNBOUNDED {
            return self.endless_loop(body, is_lazy);
        }
        let mut forks = Vec::new();
        for _ in min..max {
            forks.push(self.push(HOLE));
            self.node(body)?;
        }
        forks.into_iter().for_each(|fork| self.fill_fork(fork, is_lazy));
        Ok(())
    }

    fn endless_loop(&mut self, body: &Node, is_lazy: bool) -> Result {
        let fork = self.push(HOLE);
        if body.may_be_empty() {
            let slot = self.program.slots;
            self.program.slots += 1;
            self.push(Step::Save(slot));
            self.node(body)?;
            self.push(Step::EndIteration { slot, exit: self.allows_empty_iteration.then(|| self.here() + 2) });
        } else {
            self.node(body)?;
        }
        self.push(Step::Jump(fork));
        self.fill_fork(fork, is_lazy);
        Ok(())
    }

    /// The characters that `node` matches, if it always matches just one.
    fn as_class(&self, node: &Node) -> Option<Class> {
        match node {
            Node::Class(class) => Some(Class::clone(class)),
            Node::Literal { bytes, ignore_case } => match bytes[..] {
                [byte] if byte.is_ascii() || !self.program.utf8 => {
                    Some(Class::of(Unit::Narrow(byte), false).ignoring_case_if(*ignore_case))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
