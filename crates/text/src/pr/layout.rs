//! The shape of a page of `pr`, as its options settle it.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use tenantbox_command::{Args, Error, Result, quote};

use crate::shared::argument;

pub const TAB_WIDTH: usize = 8;
/// The footer has as many.
const HEADER_LINES: usize = 5;

#[derive(Clone, Copy)]
pub struct Numbering {
    pub digits: usize,
    pub separator: u8,
}

impl Numbering {
    fn parse(form: &[u8]) -> Result<Self> {
        let (separator, digits) = match form {
            [separator, digits @ ..] if !separator.is_ascii_digit() => (*separator, digits),
            digits => (b'\t', digits),
        };
        match if digits.is_empty() { Some(5) } else { argument::saturating(digits) } {
            Some(digits @ 1..=0xffff) => Ok(Self { digits, separator }),
            _ => {
                Err(Error::usage(argument::invalid("'-n' extra characters or invalid number in the argument", digits)))
            }
        }
    }

    pub fn width(self) -> usize {
        if self.separator == b'\t' { (self.digits + 1).next_multiple_of(TAB_WIDTH) } else { self.digits + 1 }
    }
}

pub struct Layout<'a> {
    pub pages: RangeInclusive<usize>,
    pub has_headers: bool,
    pub ends_with_form_feed: bool,
    pub keeps_form_feeds: bool,
    pub lines_after_header: usize,
    pub rows: usize,
    pub is_double_spaced: bool,
    pub width: usize,
    pub indent: usize,
    pub columns: usize,
    pub fills_rows: bool,
    /// `None` if columns are not aligned, and lines not cut short.
    pub column_width: Option<usize>,
    pub separator: &'a [u8],
    pub numbering: Option<Numbering>,
    /// How much wider the first column is, when only it has numbers.
    pub number_margin: usize,
    pub first_number: Option<i64>,
}

impl<'a> Layout<'a> {
    pub fn from_args(args: &Args<'a>, file_count: usize) -> Result<Self> {
        let number = |option, least, complaint| {
            args.value(option).map(|text| argument::within(text, least..=i32::MAX.into(), complaint)).transpose()
        };
        let size = |option, least, default, complaint| {
            number(option, least, complaint).map(|size| size.map_or(default, |size| size as usize))
        };
        if args.has("-m") && args.has("--columns") {
            return Err(Error::failed("cannot specify number of columns when printing in parallel"));
        }
        if args.has("-m") && args.has("-a") {
            return Err(Error::failed("cannot specify both printing across and printing in parallel"));
        }
        let columns = size("--columns", 1, file_count, "invalid number of columns")?;
        let length = size("-l", 1, 66, "'-l PAGE_LENGTH' invalid number of lines")?;
        let width = size("-w", 1, 72, "'-w PAGE_WIDTH' invalid number of characters")?;
        let width = size("-W", 1, width, "'-W PAGE_WIDTH' invalid number of characters")?;
        let has_headers = !args.has("-t") && !args.has("-T") && length > 2 * HEADER_LINES;
        let spacing = 1 + usize::from(args.has("-d"));
        let rows = (if has_headers { length - 2 * HEADER_LINES } else { length } / spacing).max(1);
        let numbering = args.has("-n").then(|| Numbering::parse(args.value("-n").unwrap_or_default())).transpose()?;
        let number_margin = numbering.filter(|_| args.has("-m")).map_or(0, Numbering::width);
        let (is_aligned, separator) = alignment(args, columns);
        let column_width = width.saturating_sub(number_margin + (columns - 1) * separator.len()) / columns;
        if column_width == 0 {
            return Err(Error::failed("page width too narrow"));
        }
        Ok(Self {
            pages: args.value("--pages").map_or(Ok(1..=usize::MAX), parse_pages)?,
            has_headers,
            ends_with_form_feed: args.has("-F"),
            keeps_form_feeds: !args.has("-T"),
            lines_after_header: rows * spacing + HEADER_LINES,
            rows,
            is_double_spaced: args.has("-d"),
            width,
            indent: size("-o", 0, 0, "'-o MARGIN' invalid line offset")?,
            columns,
            fills_rows: args.has("-a") || args.has("-m") || columns == 1,
            column_width: is_aligned.then_some(column_width),
            separator,
            numbering,
            number_margin,
            first_number: number("-N", i32::MIN.into(), "'-N NUMBER' invalid starting line number")?,
        })
    }
}

/// Whether columns have a fixed width, and what stands between them.
fn alignment<'a>(args: &Args<'a>, columns: usize) -> (bool, &'a [u8]) {
    let has_width = args.has("-W") || args.has("-w") && (args.has("-m") || args.has("--columns"));
    let has_plain_separator = args.has("-s") && !args.has("-S");
    let is_aligned = !args.has("-J") && (has_width || columns > 1 && !has_plain_separator);
    let given = match args.has("-S") {
        true => Some(args.value("-S").unwrap_or_default()),
        false => args.value("-s").or((has_plain_separator && has_width).then_some(b"")),
    };
    match given {
        None | Some(b"\t") => (is_aligned, if is_aligned { b" " } else { b"\t" }),
        Some(separator) => (is_aligned, separator),
    }
}

fn parse_pages(text: &[u8]) -> Result<RangeInclusive<usize>> {
    let pages = match text.split_once_str(":") {
        Some((first, last)) => argument::saturating(first).zip(argument::saturating(last)),
        None => argument::saturating(text).zip(Some(usize::MAX)),
    };
    let range = pages.map(|(first, last)| first..=last).filter(|range| *range.start() > 0 && !range.is_empty());
    range.ok_or_else(|| Error::failed(format_args!("invalid page range {}", quote::curly(text))))
}
