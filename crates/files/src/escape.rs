//! Backslash escapes, as formats have them and as listings show names.

/// For the bytes from 7 on.
const LETTERS: &[u8] = b"abtnvfr";

/// The byte that `\` and the start of `text` stand for, and how much of `text` that took.
pub fn parse(text: &[u8]) -> Option<(u8, usize)> {
    match *text.first()? {
        b'0'..=b'7' => parse_digits(text, 8, 3),
        b'\\' => Some((b'\\', 1)),
        letter => LETTERS.iter().position(|&known| known == letter).map(|index| (7 + index as u8, 1)),
    }
}

/// Reads at least one digit and at most `most`.
pub fn parse_digits(text: &[u8], radix: u32, most: usize) -> Option<(u8, usize)> {
    let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (value, length) = digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1));
    (length > 0).then_some((value as u8, length))
}

/// `\n` or `\303`.
pub fn spell(byte: u8) -> String {
    match LETTERS.get(usize::from(byte).wrapping_sub(7)) {
        Some(&letter) => format!("\\{}", char::from(letter)),
        None => format!("\\{byte:03o}"),
    }
}
