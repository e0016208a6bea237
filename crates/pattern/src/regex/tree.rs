//! What a pattern means, whichever syntax it was written in.

use super::RegexOptions;
use super::look::Look;
use crate::class::{ByteSet, Class};
use crate::text::{Cursor, Unit, lowercase, uppercase};

/// Bounds every recursion over a tree, its `Drop` too.
pub(super) const DEEPEST_NESTING: usize = 100;
pub(super) const UNBOUNDED: usize = usize::MAX;

#[derive(Debug)]
pub(super) enum Node {
    /// With `ignore_case`, which concerns ASCII alone, the bytes are in lower case.
    Literal {
        bytes: Vec<u8>,
        ignore_case: bool,
    },
    Class(Box<Class>),
    Look(Look),
    Sequence(Vec<Node>),
    Alternation(Vec<Node>),
    Repeat(Box<Node>, Repetition),
    Group(usize, Box<Node>),
    BackReference {
        group: usize,
        ignore_case: bool,
    },
    /// Matches the body once, and never comes back for another way.
    Enclosed(Enclosure, Box<Node>),
    /// Goes back this many characters, to start a lookbehind.
    Retreat(usize),
    /// Perl's `\G`.
    SearchStart,
    /// Fails where the match started.
    NotEmpty,
    /// Perl's `\K`.
    ResetStart,
    /// Perl's `(?1)`: matches what a group's pattern does.
    Call(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Repetition {
    pub(super) min: usize,
    pub(super) max: usize,
    pub(super) is_lazy: bool,
}

impl Repetition {
    pub(super) fn greedy(min: usize, max: usize) -> Self {
        Self { min, max, is_lazy: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Enclosure {
    Atomic,
    Assert,
    Deny,
}

/// What the parsers learn besides the tree.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) groups: usize,
    pub(super) names: Vec<(Vec<u8>, usize)>,
    pub(super) warnings: Vec<&'static str>,
    pub(super) has_bare_class_name: bool,
    pub(super) has_back_references: bool,
    pub(super) unicode_tables: usize,
}

impl Notes {
    pub(super) fn group_named(&self, name: &[u8]) -> Option<usize> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, group)| *group)
    }
}

impl Node {
    pub(super) const EMPTY: Self = Self::Literal { bytes: Vec::new(), ignore_case: false };

    pub(super) fn class(class: Class) -> Self {
        Self::Class(Box::new(class))
    }

    pub(super) fn unit(unit: Unit, ignore_case: bool) -> Self {
        if let Unit::Wide(character) = unit
            && ignore_case
            && lowercase(character) != uppercase(character)
        {
            let mut cases = Class::of(unit, true);
            cases.add(Class::of(unit.folded(), true));
            return Self::class(cases.ignoring_case_if(true));
        }
        let mut bytes = Vec::new();
        if ignore_case { unit.folded() } else { unit }.append_to(&mut bytes);
        Self::Literal { bytes, ignore_case }
    }

    pub(super) fn text(text: &[u8], options: RegexOptions) -> Self {
        if !options.ignore_case {
            return Self::Literal { bytes: text.to_vec(), ignore_case: false };
        }
        let mut cursor = Cursor { rest: text, utf8: options.utf8 };
        Self::sequence(std::iter::from_fn(|| cursor.next_unit()).map(|unit| Self::unit(unit, true)))
    }

    /// Joins neighbouring literals.
    pub(super) fn sequence(nodes: impl IntoIterator<Item = Self>) -> Self {
        let mut joined = Vec::new();
        for node in nodes {
            match (joined.last_mut(), node) {
                (Some(Self::Literal { bytes, ignore_case }), Self::Literal { bytes: more, ignore_case: same })
                    if *ignore_case == same =>
                {
                    bytes.extend(more)
                }
                (_, node) => joined.push(node),
            }
        }
        if joined.len() > 1 { Self::Sequence(joined) } else { joined.pop().unwrap_or(Self::EMPTY) }
    }

    /// With no branches, it matches nothing.
    pub(super) fn alternation(mut branches: Vec<Self>) -> Self {
        if branches.len() > 1 {
            return Self::Alternation(branches);
        }
        branches.pop().unwrap_or_else(|| Self::class(Class::default()))
    }

    pub(super) fn children(&self) -> &[Self] {
        match self {
            Self::Sequence(nodes) | Self::Alternation(nodes) => nodes,
            Self::Repeat(node, _) | Self::Group(_, node) | Self::Enclosed(_, node) => std::slice::from_ref(node),
            _ => &[],
        }
    }

    /// This node or the first one under it that passes the test.
    pub(super) fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) { Some(self) } else { self.children().iter().find_map(|child| child.find(test)) }
    }

    pub(super) fn height(&self) -> usize {
        1 + self.children().iter().map(Self::height).max().unwrap_or(0)
    }

    /// The bytes that a match of these nodes is made of. `None` if that rules out no more than `.` does.
    pub(super) fn alphabet(nodes: &[&Self]) -> Option<ByteSet> {
        const WIDE: ByteSet = ByteSet::of_ranges(b"\x80\xff");
        const LINE: ByteSet = ByteSet::of_ranges(b"\0\t\x0b\x7f");
        let bytes = nodes.iter().fold(ByteSet::default(), |bytes, node| bytes.union(node.covered_bytes()));
        // With all or none of the bytes beyond ASCII, a run of members never ends within a character.
        (bytes.union(LINE) != bytes).then(|| if bytes.overlaps(WIDE) { bytes.union(WIDE) } else { bytes })
    }

    fn covered_bytes(&self) -> ByteSet {
        match self {
            Self::Literal { bytes, ignore_case } => {
                let mut set = ByteSet::default();
                bytes.iter().for_each(|&byte| set.insert(byte));
                if *ignore_case { set.with_both_cases() } else { set }
            }
            Self::Class(class) => class.first_bytes(),
            Self::Enclosed(Enclosure::Assert | Enclosure::Deny, _) => ByteSet::default(),
            Self::BackReference { .. } | Self::Call(_) => ByteSet::ALL,
            _ => self.children().iter().fold(ByteSet::default(), |bytes, child| bytes.union(child.covered_bytes())),
        }
    }

    /// Whether it matters where the search began, so that no text may be skipped ahead of it.
    pub(super) fn has_search_start(&self) -> bool {
        self.find(&|node| matches!(node, Self::SearchStart)).is_some()
    }

    pub(super) fn may_be_empty(&self) -> bool {
        match self {
            Self::Literal { bytes, .. } => bytes.is_empty(),
            Self::Class(_) => false,
            Self::Sequence(nodes) => nodes.iter().all(Self::may_be_empty),
            Self::Alternation(nodes) => nodes.iter().any(Self::may_be_empty),
            Self::Repeat(node, repetition) => repetition.min == 0 || node.may_be_empty(),
            Self::Group(_, node) | Self::Enclosed(Enclosure::Atomic, node) => node.may_be_empty(),
            _ => true,
        }
    }
}
