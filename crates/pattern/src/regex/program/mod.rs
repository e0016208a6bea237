//! The steps that the backtracker follows, and what is known about them ahead of any text.

mod compile;
mod outlook;
mod trie;

pub(super) use self::outlook::Outlook;
use super::look::Look;
use super::tree::{Enclosure, Node, Notes, Repetition, UNBOUNDED};
use super::{RegexError, RegexOptions};
use crate::class::{Class, WideTest};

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

/// The repetition of a single character, which needs no fork for each time round.
pub(super) struct Run {
    pub(super) class: Class,
    pub(super) repetition: Repetition,
    /// Whether taking fewer characters can ever help.
    pub(super) gives_back: bool,
    pub(super) memo: Option<usize>,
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
    /// The step of a `.*` or the like that every match starts with. A failure then rules out all that it covered.
    pub(super) leading_run: Option<usize>,
}

impl Program {
    pub(super) fn new(tree: &Node, options: RegexOptions, notes: &Notes, length: usize) -> Result<Self, RegexError> {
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
            leading_run: None,
        };
        compile::compile(tree, &mut program, notes.has_back_references, length)?;
        program.outlooks = outlook::of_each(&program.steps);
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
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Look(look) => *look == Look::TextStart,
        Node::Sequence(_) | Node::Group(..) => node.children().first().is_some_and(is_anchored),
        Node::Alternation(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}
