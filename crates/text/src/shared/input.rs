//! Opening operands and reading their lines.

use tenantbox_command::{Budget, Context, Error, Reader, Result, quote};

use super::marks::Marks;

pub fn or_stdin<'a, 'b>(operands: &'b [&'a [u8]]) -> &'b [&'a [u8]] {
    if operands.is_empty() { &[b"-"] } else { operands }
}

/// Opens an operand that the command cannot do without.
pub fn open(context: &Context, operand: &[u8]) -> Result<Reader> {
    context.open_input(operand).map_err(|errno| Error::from(errno).about(quote::if_needed(operand)))
}

/// The next line without its `line_end`.
#[inline]
pub fn next_line(reader: &mut Reader, line_end: u8) -> Result<Option<&[u8]>> {
    Ok(reader.line(line_end)?.map(|line| line.strip_suffix(&[line_end]).unwrap_or(line)))
}

/// Hands `each` all the lines that are left, without their `line_end`. It is faster than asking for one at a time.
#[inline]
pub fn for_each_line(
    reader: &mut Reader,
    line_end: u8,
    budget: &Budget,
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    while let Some(lines) = reader.lines(line_end)? {
        let (mut marks, mut start) = (Marks::new(&lines, line_end, None), 0);
        while start < lines.len() {
            budget.poll()?;
            let end = marks.next_mark();
            each(&lines[start..end])?;
            start = end + 1;
        }
    }
    Ok(())
}

/// The file names in `list`, as `--files0-from` gives them.
pub fn names_from(context: &Context, list: &[u8], operands: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    if let Some(extra) = operands.first() {
        let extra = quote::always(extra);
        return Err(Error::usage(format_args!(
            "extra operand {extra}\nfile operands cannot be combined with --files0-from"
        )));
    }
    let cannot_open = |errno| Error::failed(format_args!("cannot open {} for reading: {errno}", quote::always(list)));
    let mut reader = context.open_input(list).map_err(cannot_open)?;
    let mut names = Vec::new();
    while let Some(name) = next_line(&mut reader, 0)? {
        context.budget.grow(&mut names, 1)?;
        names.push(name.to_vec());
    }
    Ok(names)
}

/// What separates fields where no delimiter is given. A newline is inside a line only under `-z`.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

#[inline]
pub fn skip_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().position(|&byte| !is_blank(byte)).unwrap_or(text.len())..]
}

/// What follows the first field of `text`, where a field is blanks and then other bytes.
#[inline]
pub fn skip_field(text: &[u8]) -> &[u8] {
    let field = skip_blanks(text);
    &field[distance_to_any(field, *b" \t\n")..]
}

/// How far it is to the next `delimiter`, or to the end.
#[inline]
pub fn field_length(text: &[u8], delimiter: u8) -> usize {
    distance_to_any(text, [delimiter])
}

/// Fields are short, so a call of `memchr` would cost more than looking at eight bytes at a time in place.
#[inline(always)]
fn distance_to_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let (words, rest) = text.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let differences = wanted.map(|byte| u64::from_le_bytes(*word) ^ (ONES * u64::from(byte)));
        // The lowest bit that is set here is in the first byte of a difference that was zero.
        let zeros = differences.iter().fold(0, |zeros, bits| zeros | bits.wrapping_sub(ONES) & !bits) & (ONES << 7);
        if zeros != 0 {
            return index * 8 + zeros.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| wanted.iter().all(|&other| other != byte)).count()
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Replaces `held` with a copy of `line`, to keep it past the next read.
#[inline]
pub fn hold(held: &mut Vec<u8>, line: &[u8], budget: &Budget) -> Result<()> {
    held.clear();
    budget.grow(held, line.len())?;
    held.extend_from_slice(line);
    Ok(())
}
