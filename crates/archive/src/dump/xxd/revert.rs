//! `xxd -r`: from a dump back to bytes.

use std::io::SeekFrom;

use bstr::ByteSlice;
use tenantbox_command::{Context, Reader, Result, Status};

use super::give_up_with;

fn hex_value(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

/// White space may fall anywhere. Anything else that is no digit parts the digits around it.
pub fn plain(context: &mut Context, reader: &mut Reader) -> Result<Status> {
    let mut high = None;
    while let Some(chunk) = reader.chunk()? {
        for &byte in chunk.iter().filter(|byte| !byte.is_ascii_whitespace()) {
            match (high.take(), hex_value(byte)) {
                (Some(high), Some(low)) => context.stdout.write_byte(high << 4 | low)?,
                (_, digit) => high = digit,
            }
        }
    }
    Ok(0)
}

/// Each line says where its bytes go, and `added` moves them all.
pub fn dump(context: &mut Context, reader: &mut Reader, columns: usize, added: i64) -> Result<Status> {
    let mut position = 0;
    while let Some(line) = reader.line(b'\n')? {
        let line = line.trim_start_with(|character| !character.is_ascii_hexdigit());
        let (digits, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
        let offset = digits.to_str().ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let Some(offset) = offset.and_then(|offset| offset.checked_add_signed(added)) else { continue };
        for (place, byte) in (offset..u64::MAX).zip(line_bytes(rest.get(1..).unwrap_or_default())).take(columns) {
            if place != position {
                move_to(context, position, place)?;
            }
            context.stdout.write_byte(byte)?;
            position = place + 1;
        }
    }
    Ok(0)
}

/// The pairs of digits up to the two blanks that come before the text.
fn line_bytes(text: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = text.trim_ascii_start();
    std::iter::from_fn(move || {
        let [high, low, after @ ..] = rest.strip_prefix(b" ").unwrap_or(rest) else { return None };
        rest = after;
        Some(hex_value(*high)? << 4 | hex_value(*low)?)
    })
}

fn move_to(context: &mut Context, from: u64, to: u64) -> Result<()> {
    context.stdout.flush()?;
    if let Some(file) = context.stdout.stream().file() {
        return Ok(file.seek(SeekFrom::Current(to.wrapping_sub(from) as i64)).map(drop)?);
    }
    let gap = to.checked_sub(from).ok_or_else(|| give_up_with(context, "Sorry, cannot seek backwards.", 5))?;
    context.stdout.write_repeated(0, gap as usize)
}
