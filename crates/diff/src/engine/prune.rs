//! Picks lines that count as changed without any search.
//!
//! A line with no equal on the other side is surely changed. A very common one, such as a blank line, is best taken as
//! changed too when it lies deep among such lines: matching it would cut one rewritten block into many small changes.

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ordinary,
    Unmatched,
    Common,
}

pub fn lines_to_skip(classes: &[usize], other_side: &[usize], class_count: usize) -> Vec<bool> {
    let mut matches = vec![0usize; class_count];
    other_side.iter().for_each(|&class| matches[class] += 1);
    let many = 5 * rough_square_root(classes.len() / 64);
    let kind_of = |&class: &usize| match matches[class] {
        0 => Kind::Unmatched,
        count if count > many => Kind::Common,
        _ => Kind::Ordinary,
    };
    let mut kinds: Vec<_> = classes.iter().map(kind_of).collect();
    kinds.split_mut(|kind| *kind == Kind::Ordinary).for_each(settle_stretch);
    kinds.into_iter().map(|kind| kind != Kind::Ordinary).collect()
}

/// Turns the common lines that should be searched after all into ordinary ones.
fn settle_stretch(stretch: &mut [Kind]) {
    let start = stretch.iter().position(|&kind| kind == Kind::Unmatched).unwrap_or(stretch.len());
    let end = stretch.iter().rposition(|&kind| kind == Kind::Unmatched).map_or(start, |last| last + 1);
    stretch[..start].fill(Kind::Ordinary);
    stretch[end..].fill(Kind::Ordinary);
    let core = &mut stretch[start..end];
    let is_mostly_unmatched = core.iter().filter(|&&kind| kind == Kind::Common).count() * 4 <= core.len();
    let longest_skipped = if is_mostly_unmatched { rough_square_root(core.len() / 4) } else { 0 };
    for run in core.split_mut(|kind| *kind == Kind::Unmatched).filter(|run| run.len() > longest_skipped) {
        run.fill(Kind::Ordinary);
    }
    settle_edge(core.iter_mut());
    settle_edge(core.iter_mut().rev());
}

/// The edge of a stretch reaches to three unmatched lines in a row, or to the first one past eight lines.
fn settle_edge<'k>(kinds: impl Iterator<Item = &'k mut Kind>) {
    let mut in_a_row = 0;
    for (depth, kind) in kinds.enumerate() {
        match *kind {
            Kind::Unmatched if depth >= 8 || in_a_row == 2 => return,
            Kind::Unmatched => in_a_row += 1,
            _ => (*kind, in_a_row) = (Kind::Ordinary, 0),
        }
    }
}

/// The largest power of two whose square is at most `number`, and at least 1.
fn rough_square_root(number: usize) -> usize {
    1 << (number.max(1).ilog2() / 2)
}
