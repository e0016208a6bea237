//! Finds text that every match must contain, which SIMD can look for much faster than any automaton runs.

use std::ops::Range;

use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};

use super::tree::{Enclosure, Node};
use crate::class::ByteSet;

/// Beyond this many, the SIMD search gives way to a slower one.
const MOST_VARIANTS: usize = 64;
/// Once they are this long, literals are rare enough, and variants would only slow the search.
const LONG_ENOUGH: usize = 4;
const LONGEST: usize = 32;
const LARGEST_CLASS: usize = 10;
const MOST_PLACES_TRIED: usize = 16;
/// The searcher cannot be stopped while it is built. For a longer list of words, the program's own trie must do.
const MOST_BRANCHES: usize = 10_000;

pub(super) struct Literals {
    searcher: Prefilter,
    lead: Lead,
}

/// Where a match starts, seen from the literal that it needs.
enum Lead {
    /// Before it, with only these bytes in between.
    MadeOf(ByteSet),
    /// Just after it: the literal is a lookbehind of this length.
    Behind(usize),
    Unknown,
}

impl Literals {
    pub(super) fn of(tree: &Node) -> Option<Self> {
        let mut parts = Vec::new();
        flatten(tree, &mut parts);
        let starting_at = |place: usize| {
            let mut heads = vec![Vec::new()];
            parts[place..].iter().all(|part| extend(&mut heads, part));
            (place, heads)
        };
        // Of equals, `max_by_key` takes the last, which is here the earliest.
        let places = (0..parts.len().min(MOST_PLACES_TRIED)).rev().map(starting_at);
        let merit = |heads: &[Vec<u8>]| (shortest(heads).min(LONG_ENOUGH), heads.len() == 1, shortest(heads));
        let (place, heads) = places.max_by_key(|(_, heads)| merit(heads))?;
        let (lead, heads) = match text_behind(parts[0]) {
            _ if tree.has_search_start() => (Lead::Unknown, heads),
            Some(text) if text.len() >= shortest(&heads) => (Lead::Behind(text.len()), vec![text.to_vec()]),
            _ => (Node::alphabet(&parts[..place]).map_or(Lead::Unknown, Lead::MadeOf), heads),
        };
        if shortest(&heads) == 0 || shortest(&heads) == 1 && heads.len() > 3 {
            return None;
        }
        Some(Self { searcher: Prefilter::new(MatchKind::LeftmostFirst, &heads)?, lead })
    }

    /// Where the first of them at or after `from` starts.
    #[inline]
    pub(super) fn find(&self, text: &[u8], from: usize) -> Option<usize> {
        self.searcher.find(text, Span { start: from, end: text.len() }).map(|found| found.start)
    }

    /// The next positions at or after `from` at which a match could start. Later ones need another literal.
    #[inline]
    pub(super) fn next_starts(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        let behind = if let Lead::Behind(length) = self.lead { length } else { 0 };
        self.find(text, from.saturating_sub(behind)).map(|found| self.starts_for(text, from, found))
    }

    /// The same, given where the first literal was `found`.
    #[inline]
    pub(super) fn starts_for(&self, text: &[u8], from: usize, found: usize) -> Range<usize> {
        match &self.lead {
            Lead::MadeOf(bytes) => bytes.span_back(&text[..found], from)..found + 1,
            Lead::Behind(length) => text.len().min(found + length)..found + length + 1,
            Lead::Unknown => from..usize::MAX,
        }
    }
}

/// The text of a lookbehind such as `(?<=id=)`.
fn text_behind(node: &Node) -> Option<&[u8]> {
    let Node::Enclosed(Enclosure::Assert, body) = node else { return None };
    let Node::Sequence(parts) = &**body else { return None };
    if let [Node::Retreat(_), Node::Literal { bytes, ignore_case: false }] = &parts[..] { Some(bytes) } else { None }
}

fn flatten<'a>(node: &'a Node, parts: &mut Vec<&'a Node>) {
    match node {
        Node::Sequence(_) | Node::Group(..) => node.children().iter().for_each(|child| flatten(child, parts)),
        Node::Look(_) => {}
        _ => parts.push(node),
    }
}

fn shortest(heads: &[Vec<u8>]) -> usize {
    heads.iter().map(Vec::len).min().unwrap_or(0)
}

/// Adds to each head how a match of `node` can start. Says whether that is all of the match, so that more may follow.
fn extend(heads: &mut Vec<Vec<u8>>, node: &Node) -> bool {
    match node {
        Node::Literal { bytes, ignore_case } => bytes.iter().all(|&byte| match byte.to_ascii_uppercase() {
            upper if *ignore_case && upper != byte => multiply(heads, &[byte, upper]),
            _ => multiply(heads, &[byte]),
        }),
        Node::Class(class) if !class.has_wide_members() => multiply(heads, &class.narrow.iter().collect::<Vec<_>>()),
        Node::Look(_) | Node::ResetStart | Node::Enclosed(Enclosure::Assert | Enclosure::Deny, _) => true,
        Node::Sequence(_) | Node::Group(..) | Node::Enclosed(Enclosure::Atomic, _) => {
            node.children().iter().all(|child| extend(heads, child))
        }
        Node::Alternation(branches) => extend_by_any(heads, branches),
        Node::Repeat(body, repetition) => {
            (0..repetition.min.min(LONG_ENOUGH)).all(|_| extend(heads, body) && body.children().is_empty())
                && repetition.min == repetition.max
                && repetition.min <= LONG_ENOUGH
        }
        _ => false,
    }
}

fn multiply(heads: &mut Vec<Vec<u8>>, bytes: &[u8]) -> bool {
    if let [byte] = bytes {
        let has_room = heads.iter().all(|head| head.len() < LONGEST);
        heads.iter_mut().filter(|_| has_room).for_each(|head| head.push(*byte));
        return has_room;
    }
    let is_worthwhile = (1..=LARGEST_CLASS).contains(&bytes.len())
        && heads.len() * bytes.len() <= MOST_VARIANTS
        && shortest(heads) < LONG_ENOUGH;
    if is_worthwhile {
        *heads = heads.iter().flat_map(|head| bytes.iter().map(|&byte| [head, &[byte][..]].concat())).collect();
    }
    is_worthwhile
}

fn extend_by_any(heads: &mut Vec<Vec<u8>>, branches: &[Node]) -> bool {
    if shortest(heads) >= LONG_ENOUGH || branches.len() > MOST_BRANCHES {
        return false;
    }
    let (mut all, mut is_whole) = (Vec::new(), true);
    for branch in branches {
        let mut variants = heads.clone();
        is_whole &= extend(&mut variants, branch);
        all.append(&mut variants);
        if all.len() > MOST_VARIANTS + branches.len() {
            return false;
        }
    }
    *heads = all;
    is_whole
}
