//! Finds the `~` prefixes in a parsed word.

use bstr::ByteSlice;

use super::ast::{Operation, Part};

/// The most memory that marking the prefixes of this word takes.
pub(super) fn most_bytes(source: &[u8]) -> usize {
    source.iter().filter(|&&byte| byte == b'~').count().saturating_mul(4 * size_of::<Part>())
}

/// At the start of the word.
pub(super) fn at_start(parts: Vec<Part>) -> Vec<Part> {
    mark(parts, |part, before| part == 0 && before.is_empty())
}

/// At the start of the value, and after each `:`.
pub(super) fn in_assignment(mut parts: Vec<Part>) -> Vec<Part> {
    for part in &mut parts {
        if let Part::Parameter(parameter) = part
            && let Operation::Fallback { word, .. } = &mut parameter.operation
        {
            *word = in_assignment(std::mem::take(word));
        }
    }
    mark(parts, |part, before| (part == 0 && before.is_empty()) || before.ends_with(b":"))
}

/// In an argument that looks like an assignment: after the first `=`, and after each `:`.
pub(super) fn in_assignment_argument(parts: Vec<Part>) -> Vec<Part> {
    mark(parts, |part, before| {
        before.ends_with(b":")
            || (part == 0 && before.ends_with(b"=") && before[..before.len() - 1].rfind_byte(b'=').is_none())
    })
}

/// `may_start` is given the index of a literal part, and its text before a `~`.
fn mark(parts: Vec<Part>, may_start: impl Fn(usize, &[u8]) -> bool) -> Vec<Part> {
    if !parts.iter().any(|part| matches!(part, Part::Literal(text) if text.contains(&b'~'))) {
        return parts;
    }
    let count = parts.len();
    let mut marked = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        let Part::Literal(text) = part else {
            marked.push(part);
            continue;
        };
        let mut done = 0;
        for tilde in text.find_iter("~").filter(|&tilde| may_start(index, &text[..tilde])) {
            // A prefix that runs on into a quote or an expansion is no prefix.
            let Some(length) = text[tilde..].find_byteset("/:").or((index + 1 == count).then_some(text.len() - tilde))
            else {
                continue;
            };
            if let Some(before) = text.get(done..tilde) {
                marked.extend((!before.is_empty()).then(|| Part::Literal(before.to_vec())));
                marked.push(Part::Tilde(text[tilde + 1..tilde + length].to_vec()));
                done = tilde + length;
            }
        }
        marked.extend((done < text.len()).then(|| Part::Literal(text[done..].to_vec())));
    }
    marked
}
