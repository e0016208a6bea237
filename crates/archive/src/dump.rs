//! `od`, `hexdump` and `xxd`, which show bytes as numbers.

mod blocks;
mod hexdump;
mod od;
mod xxd;

pub use hexdump::{hd, hexdump};
pub use od::od;
use tenantbox_format::size::{self, SizeError};
pub use xxd::xxd;

use crate::transfer::little_endian;

/// ASCII's names for the bytes up to 31.
const CONTROL_NAMES: [&str; 32] = [
    "nul", "soh", "stx", "etx", "eot", "enq", "ack", "bel", "bs", "ht", "lf", "vt", "ff", "cr", "so", "si", "dle",
    "dc1", "dc2", "dc3", "dc4", "nak", "syn", "etb", "can", "em", "sub", "esc", "fs", "gs", "rs", "us",
];

fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

fn printable_or_dot(byte: u8) -> u8 {
    if is_printable(byte) { byte } else { b'.' }
}

/// The byte itself, its escape in C, or three octal digits. The spelling is the end of the array, after any blanks.
fn c_spelling(byte: u8) -> [u8; 3] {
    match byte {
        0 => *b" \\0",
        7..=13 => [b' ', b'\\', b"abtnvfr"[usize::from(byte) - 7]],
        _ if is_printable(byte) => [b' ', b' ', byte],
        _ => [6, 3, 0].map(|shift| b'0' + (byte >> shift & 7)),
    }
}

fn signed(bytes: &[u8]) -> i64 {
    let unused_bits = 64 - 8 * bytes.len();
    (little_endian(bytes) << unused_bits) as i64 >> unused_bits
}

/// A count of bytes as C writes it (`0x10`, `020`), or in decimal with a unit (`4k`).
fn parse_count(text: &[u8]) -> Result<u64, SizeError> {
    let in_radix = |digits, radix| u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    let prefixed = match text {
        [b'0', b'x' | b'X', digits @ ..] => in_radix(digits, 16),
        [b'0', digits @ ..] => in_radix(digits, 8),
        _ => None,
    };
    prefixed.map_or_else(|| size::parse(text), Ok)
}
