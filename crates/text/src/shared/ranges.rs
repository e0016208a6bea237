//! Lists of positions, such as `1,3-5,9-`.

use std::ops::Range;

use tenantbox_command::{Error, Result, quote};

use super::argument;

/// What a list counts, which shows in its messages.
#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Bytes,
    Fields,
}

/// Ranges counted from 0, in order. Those that overlap are merged, and those that only touch are not.
pub fn parse(list: &[u8], counted: Counted) -> Result<Vec<Range<usize>>> {
    let mut ranges = Vec::new();
    let mut rest = list;
    loop {
        let (range, after) = parse_range(rest, counted)?;
        ranges.push(range);
        match after {
            [] => break,
            [_separator, more @ ..] => rest = more,
        }
    }
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, merged| {
        let overlaps = next.start < merged.end;
        if overlaps {
            merged.end = merged.end.max(next.end);
        }
        overlaps
    });
    Ok(ranges)
}

pub fn complement(ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([usize::MAX]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
}

fn parse_range(text: &[u8], counted: Counted) -> Result<(Range<usize>, &[u8])> {
    let wording = |for_bytes, for_fields| if counted == Counted::Bytes { for_bytes } else { for_fields };
    let numbered_from_one =
        || Error::usage(format!("{} are numbered from 1", wording("byte/character positions", "fields")));
    let position = |text| match argument::leading_number(text) {
        Some((usize::MAX, _)) => {
            let digits = quote::curly(argument::split_digits(text).0);
            Err(Error::usage(format!("{} {digits} is too large", wording("byte/character offset", "field number"))))
        }
        Some((number, rest)) => Ok((Some(number), rest)),
        None => Ok((None, text)),
    };
    let (first, rest) = position(text)?;
    let is_span = rest.starts_with(b"-");
    if is_span && first == Some(0) {
        return Err(numbered_from_one());
    }
    let (last, rest) = if is_span { position(&rest[1..])? } else { (first, rest) };
    match rest {
        [] | [b',' | b' ' | b'\t', ..] => {}
        [b'-', ..] => return Err(Error::usage(format!("invalid {} range", wording("byte or character", "field")))),
        _ => {
            let what = wording("byte/character position", "field value");
            return Err(Error::usage(format!("invalid {what} {}", quote::curly(rest))));
        }
    }
    match (first, last) {
        (None | Some(0), _) if !is_span => Err(numbered_from_one()),
        (None, None) => Err(Error::usage("invalid range with no endpoint: -")),
        (_, Some(last)) if last < first.unwrap_or(1) => Err(Error::usage("invalid decreasing range")),
        _ => Ok((first.unwrap_or(1) - 1..last.unwrap_or(usize::MAX), rest)),
    }
}
