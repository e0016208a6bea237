//! Shares the prefixes of a long list of words, so that `grep -f` does not try each word at each position.

use crate::regex::tree::Node;

const FEWEST_WORDS: usize = 8;
const DEEPEST_BRANCHING: usize = 32;

/// An equivalent of the alternation of `branches`, if they are many and all literal.
pub(super) fn of(branches: &[Node]) -> Option<Node> {
    let [Node::Literal { ignore_case, .. }, ..] = *branches else { return None };
    let mut words = Vec::new();
    for branch in branches {
        match branch {
            Node::Literal { bytes, ignore_case: same } if *same == ignore_case => words.push(&bytes[..]),
            _ => return None,
        }
    }
    (words.len() >= FEWEST_WORDS).then(|| branch_out(&mut words, ignore_case, 0))
}

fn branch_out(words: &mut [&[u8]], ignore_case: bool, depth: usize) -> Node {
    let literal = |bytes: &[u8]| Node::Literal { bytes: bytes.to_vec(), ignore_case };
    if depth == DEEPEST_BRANCHING {
        return Node::alternation(words.iter().map(|word| literal(word)).collect());
    }
    let mut branches = Vec::new();
    // Words with different first bytes never compete, so only the empty word must keep its place in the order.
    let first_empty = words.iter().position(|word| word.is_empty());
    let (before, after) = words.split_at_mut(first_empty.unwrap_or(0));
    for part in [before, after] {
        part.sort_by_key(|word| word.first().copied());
        for family in part.chunk_by_mut(|one, other| one.first() == other.first()) {
            let shared = family.iter().fold(family[0], |shared, word| common_prefix(shared, word));
            family.iter_mut().for_each(|word| *word = &word[shared.len()..]);
            branches.push(if family.iter().all(|word| word.is_empty()) {
                literal(shared)
            } else {
                Node::Sequence(vec![literal(shared), branch_out(family, ignore_case, depth + 1)])
            });
        }
    }
    Node::alternation(branches)
}

fn common_prefix<'a>(one: &'a [u8], other: &[u8]) -> &'a [u8] {
    &one[..one.iter().zip(other).take_while(|(one, other)| one == other).count()]
}
