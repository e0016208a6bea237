//! How diffs write a range of lines, given one that counts from 0.

use std::ops::Range;

/// `first,last`. An empty range is named by the line before it.
pub fn first_and_last(range: &Range<usize>) -> String {
    if range.len() > 1 { format!("{},{}", range.start + 1, range.end) } else { range.end.to_string() }
}

/// The `@@ -first,count +first,count @@` of a unified hunk.
pub fn unified_heading(ranges: &[Range<usize>; 2]) -> String {
    let [old, new] = ranges.each_ref().map(|range| match range.len() {
        0 => format!("{},0", range.start),
        1 => range.end.to_string(),
        count => format!("{},{count}", range.start + 1),
    });
    format!("@@ -{old} +{new} @@")
}

/// The line above one side of a context hunk.
pub fn context_heading(range: &Range<usize>, is_old: bool) -> String {
    let (opening, closing) = if is_old { ("***", "****") } else { ("---", "----") };
    format!("{opening} {} {closing}", first_and_last(range))
}
