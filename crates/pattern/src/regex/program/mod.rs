//! The steps that the backtracker follows, and what is known about them ahead of any text.

mod compile;
mod outlook;
mod run;
mod trie;

pub(super) use self::outlook::Outlook;
pub(super) use self::run::Run;
use super::look::Look;
use super::tree::{Enclosure, Node, Notes, UNBOUNDED};
use super::{Pace, RegexError, RegexOptions};
use crate::class::{ByteSet, Class, WideTest};

/// Each goes on to the next one, unless it names another.
pub(super) enum Step {
    Byte(u8),
    Literal {
        bytes: Box<[u8]>,
        ignore_case: bool,
    },
    One(Box<Class>),
    Run(Box<Run>),
    Look(Look),
    Fork {
        preferred: usize,
        other: usize,
        memo: Option<usize>,
    },
    Jump(usize),
    /// Keeps the position in a slot.
    Save(usize),
    /// Ends an iteration that began at the position in `slot`. An empty one fails, or leaves the loop for `exit`.
    EndIteration {
        slot: usize,
        exit: Option<usize>,
    },
    BackReference {
        group: usize,
        ignore_case: bool,
    },
    /// The body comes next, and ends in its own `Accept`.
    Enclosed {
        enclosure: Enclosure,
        next: usize,
    },
    Retreat(usize),
    SearchStart,
    NotEmpty,
    Call(usize),
    Accept,
}

/// What a search with no backtracker could tell.
pub(super) enum Glance {
    Found([usize; 2]),
    Absent,
    Unsure,
}

pub(super) struct Program {
    pub(super) steps: Vec<Step>,
    /// One for each step.
    pub(super) outlooks: Vec<Outlook>,
    /// The first step of each group that is called.
    pub(super) subroutines: Vec<(usize, usize)>,
    /// Two for each group, then one for each loop that could be empty.
    pub(super) slots: usize,
    /// How many steps may note that they have been tried at a position.
    pub(super) memos: usize,
    pub(super) wants_longest: bool,
    pub(super) utf8: bool,
    pub(super) wide_words: WideTest,
    /// It matches only at the start of the text.
    pub(super) is_anchored: bool,
    pub(super) may_be_empty: bool,
    /// If it matches only at the end of the text, the bytes that a match is made of.
    ending: Option<ByteSet>,
    /// The step of a `.*` or the like that every match starts with. A failure then rules out all that it covered.
    pub(super) leading_run: Option<usize>,
}

impl Program {
    pub(super) fn new(
        tree: &Node,
        options: RegexOptions,
        notes: &Notes,
        length: usize,
        pace: Pace,
    ) -> Result<Self, RegexError> {
        let mut program = Self {
            steps: Vec::with_capacity(16),
            outlooks: Vec::new(),
            subroutines: Vec::new(),
            slots: 2 * (notes.groups + 1),
            memos: 0,
            wants_longest: options.longest || !options.syntax.is_like_perl(),
            utf8: options.utf8,
            wide_words: options.syntax.wide_words(options.utf8),
            is_anchored: is_anchored(tree),
            may_be_empty: tree.may_be_empty(),
            ending: (ends_with_text(tree) && !tree.has_search_start()).then(|| Node::alphabet(&[tree])).flatten(),
            leading_run: None,
        };
        compile::compile(tree, &mut program, notes.has_back_references, length, pace)?;
        program.outlooks = outlook::of_each(&program.steps, pace)?;
        for (step, next) in program.steps.iter_mut().zip(&program.outlooks[1..]) {
            if let Step::Run(run) = step {
                run.gives_back &= run.class.first_bytes().overlaps(next.bytes);
            }
        }
        let first = program.steps.iter().position(|step| !matches!(step, Step::Save(_)));
        let is_open_run =
            |&first: &usize| matches!(&program.steps[first], Step::Run(run) if run.repetition.max == UNBOUNDED);
        program.leading_run = first.filter(is_open_run).filter(|_| !notes.has_back_references);
        Ok(program)
    }

    /// Answers for a pattern that is one class, such as `[0-9]+` or `\s`, as far as the text is ASCII.
    #[inline]
    pub(super) fn glance(&self, text: &[u8], from: usize) -> Glance {
        let run = match &self.steps[..] {
            [Step::One(_), Step::Accept] => None,
            [Step::Run(run), Step::Accept] if run.repetition.min == 1 && !run.repetition.is_lazy => Some(run),
            _ => return Glance::Unsure,
        };
        let first_bytes = &self.outlooks[0].bytes;
        let Some(skipped) = text[from..].iter().position(|&byte| first_bytes.contains(byte)) else {
            return Glance::Absent;
        };
        let start = from + skipped;
        let end = start + run.map_or(1, |run| run.narrow_span(&text[start..], run.repetition.max));
        let is_sure = text[start].is_ascii() && text.get(end).is_none_or(u8::is_ascii);
        if is_sure { Glance::Found([start, end]) } else { Glance::Unsure }
    }

    /// No match at or after `from` starts before this.
    #[inline]
    pub(super) fn earliest_start(&self, text: &[u8], from: usize) -> usize {
        self.ending.as_ref().filter(|_| !self.is_anchored).map_or(from, |bytes| bytes.span_back(text, from))
    }
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Look(look) => *look == Look::TextStart,
        Node::Sequence(_) | Node::Group(..) => node.children().first().is_some_and(is_anchored),
        Node::Alternation(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}

fn ends_with_text(node: &Node) -> bool {
    match node {
        Node::Look(look) => *look == Look::TextEnd,
        Node::Sequence(_) | Node::Group(..) => node.children().last().is_some_and(ends_with_text),
        Node::Alternation(branches) => branches.iter().all(ends_with_text),
        _ => false,
    }
}
