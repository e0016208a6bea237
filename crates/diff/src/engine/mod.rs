//! Finds the changes between two lists of lines.
//!
//! Many answers are equally short, and people know the one that GNU diff gives. So this takes the same four steps:
//! set aside the common start and end, set aside lines that would only mislead the search, find a shortest edit of the
//! rest, and slide each change to where it reads best.

mod myers;
mod prune;
mod slide;

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use hashbrown::HashMap;
use tenantbox_command::{Budget, Stop};

/// More than all the tables here take for one line.
const BYTES_PER_LINE: usize = 160;

/// The lines `old` became the lines `new`. Both count from 0, and one may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Effort {
    /// How far a change may slide into the common start and end. GNU diff uses the size of the context.
    pub horizon: usize,
    /// Find a shortest edit, however long that takes.
    pub is_minimal: bool,
}

/// Each line with its newline, which only the last can lack.
pub fn split_lines<'t>(text: &'t [u8], budget: &Budget) -> Result<Vec<&'t [u8]>, Stop> {
    let mut lines = Vec::new();
    budget.grow(&mut lines, memchr::memchr_iter(b'\n', text).count() + 1)?;
    lines.extend(text.lines_with_terminator());
    Ok(lines)
}

/// Two lines count as equal if `normalize` gives the same for both. For an exact comparison, pass `Cow::Borrowed`.
pub fn compare<'t>(
    [old, new]: [&[&'t [u8]]; 2],
    normalize: impl FnMut(&'t [u8]) -> Cow<'t, [u8]>,
    effort: Effort,
    budget: &Budget,
) -> Result<Vec<Change>, Stop> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count().saturating_sub(effort.horizon);
    let (old, new) = (&old[start..], &new[start..]);
    let from_end = old.iter().rev().zip(new.iter().rev());
    let tail = from_end.take_while(|(old, new)| old == new).count().saturating_sub(effort.horizon);
    budget.reserve((old.len() + new.len() - 2 * tail) * BYTES_PER_LINE)?;

    let (classes, count) = classify([&old[..old.len() - tail], &new[..new.len() - tail]], normalize, budget)?;
    let [mut old_changed, mut new_changed] = mark_changes(&classes, count, effort, budget)?;
    slide::tidy(&classes[0], &mut old_changed, &new_changed, budget)?;
    slide::tidy(&classes[1], &mut new_changed, &old_changed, budget)?;
    Ok(collect_changes(&old_changed, &new_changed, start))
}

/// Gives equal lines one number: the place of the first of them, in both sides end to end. All are below the count.
fn classify<'t>(
    [old, new]: [&[&'t [u8]]; 2],
    mut normalize: impl FnMut(&'t [u8]) -> Cow<'t, [u8]>,
    budget: &Budget,
) -> Result<([Vec<usize>; 2], usize), Stop> {
    let mut known = HashMap::with_capacity(old.len());
    let (mut old_classes, mut new_classes) = (Vec::with_capacity(old.len()), Vec::with_capacity(new.len()));
    for (place, &line) in old.iter().enumerate() {
        budget.poll()?;
        old_classes.push(*known.entry(normalize(line)).or_insert(place));
    }
    // Most new lines carry on where the last one was found among the old, which spares looking them up.
    let mut expected = 0;
    for (place, &line) in (old.len()..).zip(new) {
        budget.poll()?;
        let is_expected = old.get(expected) == Some(&line);
        let class = if is_expected { old_classes[expected] } else { *known.entry(normalize(line)).or_insert(place) };
        expected = 1 + if is_expected || class >= old.len() { expected } else { class };
        new_classes.push(class);
    }
    Ok(([old_classes, new_classes], old.len() + new.len()))
}

/// For each side, whether each line is changed.
fn mark_changes(
    classes: &[Vec<usize>; 2],
    count: usize,
    effort: Effort,
    budget: &Budget,
) -> Result<[Vec<bool>; 2], Stop> {
    let mut changed = [0, 1].map(|side| match effort.is_minimal {
        true => vec![false; classes[side].len()],
        false => prune::lines_to_skip(&classes[side], &classes[1 - side], count),
    });
    let kept = changed.each_ref().map(|skipped| (0..skipped.len()).filter(|&line| !skipped[line]).collect::<Vec<_>>());
    let [old, new] = [0, 1].map(|side| kept[side].iter().map(|&line| classes[side][line]).collect::<Vec<_>>());
    myers::edit(&old, &new, effort.is_minimal, budget, |change| {
        for (side, range) in [change.old, change.new].into_iter().enumerate() {
            kept[side][range].iter().for_each(|&line| changed[side][line] = true);
        }
    })?;
    Ok(changed)
}

fn collect_changes(old_changed: &[bool], new_changed: &[bool], first_line: usize) -> Vec<Change> {
    let (mut changes, mut old, mut new) = (Vec::new(), 0, 0);
    while old < old_changed.len() || new < new_changed.len() {
        let (old_end, new_end) = (run_end(old_changed, old), run_end(new_changed, new));
        if (old_end, new_end) != (old, new) {
            changes.push(Change {
                old: first_line + old..first_line + old_end,
                new: first_line + new..first_line + new_end,
            });
        }
        (old, new) = (old_end + 1, new_end + 1);
    }
    changes
}

/// The first unchanged line at or after `from`.
fn run_end(changed: &[bool], from: usize) -> usize {
    from + changed.iter().skip(from).take_while(|&&is_changed| is_changed).count()
}
